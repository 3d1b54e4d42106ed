/* A row is drawn again if it repeats one before it. Where repeats are forbidden and drawing keeps
 * giving them, a finite schema is walked through by number. Otherwise the search is asked for a
 * value that is new, or for a proof that there is none.
 */
#include "instances/instance_sampler.h"

#include "formats/rows/json.h"
#include "formats/rows/write_datum.h"
#include "instances/json_values.h"
#include "instances/numbered.h"
#include "instances/rules/rules.h"

#include <inttypes.h>

enum {
    REMEMBERED_ROWS = 4096, /* where repeats are allowed, later rows are taken as they come */
    SHORT_RUN = 24,         /* rows, in which even `null` should not come twice */
    MOST_REDRAWS = 24,
    ROWS_PER_REPEAT = 25,
    /* Once so many rows, and one in so many, have failed to be new, rows come as they are. */
    MOST_FAILED_ROWS = 3,
    FAILED_SHARE = 25,
    COMMON_SHARE = 16, /* a scalar that is one draw in so many is a case, which keeps its share */
    WORK_FOR_LIST = 3000000, /* to learn whether repeats are dull */
    MISSES_PER_ROW = 4, /* excluding the rows so far costs about as much as these draws for each */
    MOST_PASSED_OVER = 10000, /* listed values with a used key, for one row */
};

struct instance_sampler {
    const instance_question *question;
    pool *pool;
    arena row_data;
    uint64_t taken; /* rows, with those that were skipped */

    map seen; /* how often each value has been drawn, by its hash */
    uint64_t draw_count;
    uint32_t failed_rows;
    uint64_t repeated_rows; /* see `has_room_for_repeat` */
    bool keeps_repeats;

    /* For unique rows */
    text used;            /* each of them as JSON, with a space after it */
    key_memory *keys;     /* or null */
    predicate source;     /* the root, less the rows and keys that were used when it was made */
    uint64_t misses;      /* draws from it that were not fresh */
    uint32_t next_listed; /* the first of its instances that has not been asked for */
    bool has_run_out;
    answer more; /* once it has: whether further rows exist */

    /* For uniform rows, and the last unique ones */
    numbered_instances *all; /* or null */
    bool has_numbered;       /* or has tried to */
    rng random;
    uint64_t position, stride, visited; /* of a walk through all of them */
};

/* ---- Drawing ---- */

static bool can_number(instance_sampler *s)
{
    if (!s->has_numbered && !s->question->rules)
        s->all = number_instances(s->question);
    s->has_numbered = true;
    return s->all != NULL;
}

static datum draw_value(instance_sampler *s)
{
    env_charge(s->pool->env, 1);
    arena_clear(&s->row_data);
    s->draw_count++;
    if (s->question->rules)
        return schema_rules_draw(s->question->rules, &s->row_data);
    if (s->all && s->question->request.question == ASK_UNIFORM && s->source == s->question->root)
        return numbered_instance(s->all, rng_below(&s->random, numbered_count(s->all)),
                                 &s->row_data);
    return instances_draw(s->question->search, s->source, INSTANCE_VARIED, &s->row_data);
}

/* Returns how often it was drawn before. */
static uint32_t tally_value(instance_sampler *s, const datum *d)
{
    uint64_t hash = json_hash(d);
    uint32_t before = map_get(&s->seen, hash);
    before = before == MAP_NONE ? 0 : before;
    map_put(s->pool, &s->seen, hash, before < UINT16_MAX ? before + 1 : before);
    return before;
}

/* ---- Rows that may repeat ---- */

static bool is_common_scalar(const instance_sampler *s, const datum *d, uint64_t times)
{
    return s->taken >= SHORT_RUN && d->kind != DATUM_LIST && d->kind != DATUM_OBJECT && times > 1 &&
           times * COMMON_SHARE > s->draw_count;
}

/* A branch with few values, such as {"kind": "none"}, must repeat to be in more than one row. */
static bool has_room_for_repeat(const instance_sampler *s, uint32_t times)
{
    return times > 1 && (s->repeated_rows + 1) * ROWS_PER_REPEAT <= s->taken;
}

static datum draw_varied(instance_sampler *s)
{
    if (s->taken >= REMEMBERED_ROWS || s->keeps_repeats ||
        s->question->request.question != ASK_SPREAD || s->question->rules)
        return draw_value(s);
    for (uint32_t redraws = 0;; redraws++) {
        datum d = draw_value(s);
        uint32_t times = tally_value(s, &d);
        if (times == 0 || is_common_scalar(s, &d, times))
            return d;
        if (has_room_for_repeat(s, times)) {
            s->repeated_rows++;
            return d;
        }
        if (redraws == MOST_REDRAWS) {
            s->failed_rows++;
            s->keeps_repeats = s->failed_rows >= MOST_FAILED_ROWS &&
                               (uint64_t)s->failed_rows * FAILED_SHARE > s->taken;
            return d;
        }
    }
}

/* Repeats have won over drawing. That is dull unless the schema has few other instances. */
static void judge_repeats(instance_sampler *s)
{
    const instance_question *q = s->question;
    uint32_t found = s->seen.count;
    if (!s->keeps_repeats)
        return;
    if (can_number(s) && numbered_count(s->all) < 2 * found + SHORT_RUN)
        return;
    work_quota quota = quota_of(s->pool->env, WORK_FOR_LIST);
    instances_limit_work(q->search, WORK_FOR_LIST);
    answer more = ANSWER_SAT;
    for (uint32_t i = 0; i < 2 * found + SHORT_RUN && more == ANSWER_SAT; i++) {
        if (quota_is_spent(s->pool->env, quota))
            break;
        instances_nth(q->search, q->root, i, &more);
    }
    if (more != ANSWER_UNSAT)
        question_give_note(q, "the rows repeat: a few values take nearly all draws, though the "
                              "schema may have many more; --unique looks for those");
}

/* ---- Rows that may not ---- */

static bool is_fresh(instance_sampler *s, const datum *d)
{
    if (s->keys && !key_memory_admits(s->keys, d))
        return false;
    return !s->question->request.unique || tally_value(s, d) == 0;
}

static bool draw_fresh(instance_sampler *s, datum *d)
{
    for (uint32_t tries = 0; tries < MOST_REDRAWS || s->misses < MISSES_PER_ROW * s->taken;
         tries++) {
        *d = draw_value(s);
        if (is_fresh(s, d))
            return true;
        s->misses++;
    }
    return false;
}

static predicate used_rows(instance_sampler *s, claim_store *claims)
{
    pool *scratch = pool_new(s->pool);
    arena data = arena_in(scratch);
    vec(datum) rows = {0};
    scanner at = scanner_of_utf8(text_string(&s->used), s->used.length);
    const char *expected;
    for (const datum *row; at.at < at.end && (row = json_read(&at, &data, &expected));) {
        vec_push(scratch, &rows, *row);
        json_skip_space(&at);
    }
    env_charge(s->pool->env, s->used.length);
    predicate used = predicate_among(claims, rows.items, rows.count);
    pool_free(scratch);
    return used;
}

static void exclude_used(instance_sampler *s)
{
    const instance_question *q = s->question;
    claim_store *claims = instances_claims(q->search);
    s->source = q->root;
    if (s->keys)
        s->source = predicate_and(claims, s->source, key_memory_unused(s->keys, claims));
    if (q->request.unique)
        s->source = predicate_and(claims, s->source, predicate_not(claims, used_rows(s, claims)));
    s->misses = s->next_listed = 0;
    s->more = instances_exist(q->search, s->source);
}

static const datum *next_listed_value(instance_sampler *s)
{
    const instance_question *q = s->question;
    uint32_t index = s->next_listed++;
    return q->rules ? schema_rules_next_value(q->rules, &s->more)
                    : instances_nth(q->search, s->source, index, &s->more);
}

static bool list_fresh(instance_sampler *s, datum *d)
{
    const datum *next;
    for (uint32_t passed = 0; (next = next_listed_value(s)); passed++) {
        *d = *next;
        if (is_fresh(s, d))
            return true;
        if (s->keys && passed == MOST_PASSED_OVER) {
            s->more = ANSWER_SAT;
            break;
        }
    }
    return false;
}

static bool are_coprime(uint64_t a, uint64_t b)
{
    while (b > 0) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a == 1;
}

/* A random stride that is coprime to the count reaches each number once. */
static bool walk_to_fresh(instance_sampler *s, datum *d)
{
    uint64_t count = numbered_count(s->all);
    while (s->stride == 0 || !are_coprime(s->stride, count)) {
        s->stride = 1 + rng_below(&s->random, count);
        s->position = rng_below(&s->random, count);
    }
    while (s->visited < count) {
        env_charge(s->pool->env, 4);
        arena_clear(&s->row_data);
        s->visited++;
        s->position = (s->position + s->stride) % count;
        *d = numbered_instance(s->all, s->position, &s->row_data);
        if (is_fresh(s, d))
            return true;
    }
    s->more = ANSWER_UNSAT;
    return false;
}

/* After false, `more` says whether that is for good. Rules draw without regard to the source. */
static bool find_fresh(instance_sampler *s, datum *d)
{
    if (s->visited == 0 && draw_fresh(s, d))
        return true;
    if (!s->keys && can_number(s))
        return walk_to_fresh(s, d);
    if (s->question->rules)
        return list_fresh(s, d);
    exclude_used(s);
    return s->more == ANSWER_SAT && (draw_fresh(s, d) || list_fresh(s, d));
}

static void remember_row(instance_sampler *s, const datum *d)
{
    if (s->keys)
        key_memory_add(s->keys, d);
    if (s->question->request.unique && !s->question->rules) {
        datum_write_json(&s->used, d, false);
        text_add_char(&s->used, ' ');
    }
}

/* ---- The stream ---- */

instance_sampler *instance_sampler_new(const instance_question *q, const member_key *keys,
                                       uint32_t key_count)
{
    instance_sampler *s = pool_make(q->pool, instance_sampler);
    *s = (instance_sampler){q,
                            q->pool,
                            arena_in(q->pool),
                            .used = text_in(q->pool),
                            .source = q->root,
                            .random = rng_seeded(q->request.seed, UINT64_MAX)};
    if (key_count > 0)
        s->keys = key_memory_new(q->pool, keys, key_count);
    if (q->request.question == ASK_UNIFORM && q->rules)
        question_give_note(q, "the values may be far from uniform: --mode uniform holds only for "
                              "the properties that the rules mention");
    else if (q->request.question == ASK_UNIFORM && !can_number(s))
        question_give_note(
            q, "the values may be far from uniform, since there are too many to number: "
               "each choice of a type, branch, member or length is fair, and then "
               "each number or string");
    return s;
}

bool instance_sampler_step(instance_sampler *s)
{
    const query_request *r = &s->question->request;
    while (r->count > 0 && s->taken < r->skip + r->count && !s->has_run_out) {
        datum d;
        if (r->unique || s->keys)
            s->has_run_out = !find_fresh(s, &d);
        else
            d = draw_varied(s);
        if (s->has_run_out)
            break;
        remember_row(s, &d);
        if (s->taken++ >= r->skip) {
            question_give_row(s->question, (instance_row){.value = &d});
            return true;
        }
    }
    return false;
}

query_outcome instance_sampler_finish(instance_sampler *s)
{
    const instance_question *q = s->question;
    judge_repeats(s);
    if (q->rules)
        schema_rules_finish_drawing(q->rules);
    if (!s->has_run_out)
        return (query_outcome){ANSWER_SAT, NULL};
    text line = text_in(s->pool);
    bool is_proved = s->more == ANSWER_UNSAT;
    if (!is_proved)
        text_format(&line, "found no new %s after %" PRIu64 " rows", s->keys ? "key" : "value",
                    s->taken);
    else if (s->keys)
        text_format(&line, "the keys have run out after %" PRIu64 " rows", s->taken);
    else
        text_format(&line, "only %" PRIu64 " different value%s", s->taken,
                    s->taken == 1 ? " exists" : "s exist");
    if (q->request.count != ALL_ROWS)
        text_format(&line, ", fewer than the %" PRIu64 " asked for",
                    q->request.skip + q->request.count);
    if (s->visited > 0 && s->all->builder.omits_members)
        text_add(&line, "; members that the schema does not name are left out");
    if (s->visited > 0 && s->all->builder.omits_characters)
        text_add(&line, "; strings have only the characters that sonde chooses");
    if (s->more == ANSWER_UNKNOWN && !q->rules)
        text_format(&line, ": %s", instances_reason(q->search));
    question_give_note(q, text_string(&line));
    return (query_outcome){ANSWER_SAT, is_proved ? NULL : text_string(&line)};
}
