/* A step replaces one part of the value, and the validator says whether the result may be tested.
 * Where it may not, because a part depends on the changed one, `--rules` mends the value. The
 * schema's own constants are tried too, since no search would come upon a member of an `enum`.
 *
 * Values are ordered by their number of parts, and then part by part. Walks recurse on the depth of
 * a datum, which is limited.
 */
#include "instances/shrink/instance_shrinker.h"

#include "formats/schema/validate.h"
#include "instances/json_values.h"
#include "instances/rules/rules.h"
#include "query/shrink/scalars.h"
#include "query/shrink/trials.h"

typedef struct {
    const instance_question *question;
    const instance_shrink_request *request;
    pool *pool;
    shrink_trials trials;
    schema_validator *validator;
    text faults, draft_faults; /* of the given value, and of the one in hand */
    const datum *best;
    arena *kept;
    arena scratch; /* for one search */
    arena drafts;  /* for one step */
    map tested;    /* by hash */
    value_vec constants, strides;
} instance_shrinker;

/* ---- Parts, which are numbered in the order in which they are written ---- */

static uint32_t count_parts(const datum *d)
{
    uint32_t count = 1;
    for (uint32_t i = 0; i < d->count; i++)
        count += count_parts(&d->items[i]);
    return count;
}

static void list_parts(const datum *d, const datum ***next)
{
    *(*next)++ = d;
    for (uint32_t i = 0; i < d->count; i++)
        list_parts(&d->items[i], next);
}

static const datum **parts_of_best(instance_shrinker *s, arena *a)
{
    const datum **parts = arena_array(a, const datum *, count_parts(s->best)), **next = parts;
    list_parts(s->best, &next);
    return parts;
}

static datum with_part(arena *a, const datum *whole, uint32_t number, datum part)
{
    if (number == 0)
        return json_named(part, whole->name, whole->name_length);
    datum *items = arena_copy(a, whole->items, whole->count * sizeof *items), *item = items;
    for (number--; number >= count_parts(item); item++)
        number -= count_parts(item);
    *item = with_part(a, item, number, part);
    datum changed = *whole;
    changed.items = items;
    changed.by_name = NULL;
    return changed;
}

static bool is_json_scalar(const datum *d)
{
    return d->kind == DATUM_BOOL || d->kind == DATUM_NUMBER || d->kind == DATUM_STRING;
}

static int compare_parts(arena *a, const datum *x, const datum *y)
{
    if (x->kind != y->kind)
        return x->kind < y->kind ? -1 : 1;
    if (is_json_scalar(x))
        return simplicity_compare(a, json_to_scalar(a, x), json_to_scalar(a, y));
    int order = (x->count > y->count) - (x->count < y->count);
    for (uint32_t i = 0; i < x->count && order == 0; i++)
        order = compare_parts(a, &x->items[i], &y->items[i]);
    return order;
}

/* ---- Steps ---- */

/* A line for each keyword and rule that the value breaks. */
static void write_faults(instance_shrinker *s, const datum *d, text *out)
{
    const instance_question *q = s->question;
    schema_report report = schema_explain(s->validator, q->schema->root, d);
    out->length = 0;
    if (report.verdict != SCHEMA_MET)
        text_add(out, report.verdict == SCHEMA_BROKEN ? "broken\n" : "undecided\n");
    for (uint32_t i = 0; i < report.count; i++)
        if (report.faults[i].level == 0)
            text_format(out, "%u\n", report.faults[i].keyword->id);
    rule_verdict verdict = q->rules ? rules_judge(q->rules->judge, d) : (rule_verdict){0};
    for (uint32_t i = 0; i < verdict.broken_count; i++)
        text_format(out, "%s\n", verdict.broken[i]);
    if (verdict.unread)
        text_add(out, "unread\n");
}

static bool has_given_faults(instance_shrinker *s, const datum *draft)
{
    write_faults(s, draft, &s->draft_faults);
    return strcmp(text_string(&s->draft_faults), text_string(&s->faults)) == 0;
}

static bool keeps_faults(instance_shrinker *s, datum *draft)
{
    const instance_question *q = s->question;
    if (has_given_faults(s, draft))
        return true;
    return s->faults.length == 0 && q->rules &&
           schema_validate(s->validator, q->schema->root, draft) == SCHEMA_MET &&
           schema_rules_mend(q->rules, q->root, &s->drafts, draft) == ANSWER_SAT &&
           has_given_faults(s, draft);
}

static bool is_simpler_instance(instance_shrinker *s, const datum *draft)
{
    uint32_t parts = count_parts(draft), best_parts = count_parts(s->best);
    return parts != best_parts ? parts < best_parts : compare_parts(&s->drafts, draft, s->best) < 0;
}

static bool instance_fails(instance_shrinker *s, datum draft)
{
    if (!shrink_may_go_on(&s->trials, 50 * (uint64_t)count_parts(&draft)) ||
        !is_simpler_instance(s, &draft) || !keeps_faults(s, &draft) ||
        !is_simpler_instance(s, &draft) || map_get(&s->tested, json_hash(&draft)) != MAP_NONE ||
        !shrink_call_begins(&s->trials))
        return false;
    map_put(s->pool, &s->tested, json_hash(&draft), 0);
    if (!shrink_call_ends(&s->trials, s->request->test(s->request->user, &draft)))
        return false;
    datum copy = json_copy(s->kept, &draft);
    s->best = arena_copy(s->kept, &copy, sizeof copy);
    return true;
}

/* A part, and perhaps another that follows it. */
typedef struct {
    instance_shrinker *shrinker;
    uint32_t leader, follower; /* the follower is 0 if there is none */
    num distance;              /* from a leading number to its follower */
    uint32_t part_count; /* of the best value; mending may change that, and the numbers with it */
} part_move;

static bool fails_with_parts(const part_move *m, datum leader, datum follower)
{
    instance_shrinker *s = m->shrinker;
    if (count_parts(s->best) != m->part_count)
        return false;
    arena_clear(&s->drafts);
    datum draft = m->follower ? with_part(&s->drafts, s->best, m->follower, follower) : *s->best;
    return instance_fails(s, with_part(&s->drafts, &draft, m->leader, leader));
}

static bool fails_with_part(instance_shrinker *s, uint32_t number, datum part)
{
    part_move m = {.shrinker = s, .leader = number, .part_count = count_parts(s->best)};
    return number < m.part_count && fails_with_parts(&m, part, part);
}

static bool fails_with_scalar(void *move, value v)
{
    const part_move *m = move;
    arena *a = &m->shrinker->scratch;
    value other = v.kind == VALUE_NUMBER ? value_number(num_add(a, v.number, m->distance)) : v;
    return fails_with_parts(m, json_of_scalar(a, v), json_of_scalar(a, other));
}

static bool fails_with_json_number(void *move, num x)
{
    return fails_with_scalar(move, value_number(x));
}

/* ---- Passes ---- */

static void delete_items(instance_shrinker *s, uint32_t number, datum part)
{
    datum *items = arena_array(&s->scratch, datum, part.count);
    part.by_name = NULL;
    for (uint32_t size = part.count; size > 0; size /= 2)
        for (uint32_t end = part.count; end >= size && !s->trials.has_ended; end -= size) {
            memcpy(items, part.items, (end - size) * sizeof *items);
            memcpy(items + end - size, part.items + end, (part.count - end) * sizeof *items);
            datum fewer = part;
            fewer.items = items;
            fewer.count -= size;
            if (!fails_with_part(s, number, fewer))
                continue;
            part = fewer;
            part.items = arena_copy(&s->scratch, items, fewer.count * sizeof *items);
        }
}

static void simplify_structure(instance_shrinker *s, uint32_t number, const datum *part)
{
    if (part->kind == DATUM_NULL || fails_with_part(s, number, json_null()))
        return;
    /* In a recursive schema, a child may stand for its parent. */
    for (uint32_t i = 0; i < part->count; i++)
        if (part->items[i].count > 0 && fails_with_part(s, number, part->items[i]))
            return;
    delete_items(s, number, *part);
}

static void simplify_scalar(instance_shrinker *s, uint32_t number, const datum *part)
{
    if (!is_json_scalar(part))
        return;
    arena *a = &s->scratch;
    part_move m = {.shrinker = s, .leader = number, .part_count = count_parts(s->best)};
    value now = json_to_scalar(a, part);
    vec_each (constant, &s->constants)
        if (constant->kind == now.kind && simplicity_compare(a, *constant, now) < 0 &&
            fails_with_scalar(&m, *constant))
            now = *constant;
    if (now.kind == VALUE_STRING)
        shrink_string(&(string_subject){a, &m, fails_with_scalar, &s->trials.has_ended}, now);
    if (now.kind != VALUE_NUMBER)
        return;
    number_subject subject = {.arena = a, .user = &m, .fails_at = fails_with_json_number};
    vec_each (stride, &s->strides)
        now.number = shrink_by_stride(&subject, now.number, NUM_ZERO, stride->number);
    shrink_number(&subject, now.number);
}

static void simplify_pairs(instance_shrinker *s, uint32_t number, const datum *part)
{
    if (part->kind != DATUM_NUMBER && part->kind != DATUM_STRING)
        return;
    arena *a = &s->scratch;
    const datum **parts = parts_of_best(s, a);
    part_move m = {.shrinker = s, .leader = number, .part_count = count_parts(s->best)};
    value now = json_to_scalar(a, part);
    uint32_t steps = s->trials.tally.steps;
    for (m.follower = number + 1; m.follower < m.part_count && s->trials.tally.steps == steps;
         m.follower++) {
        if (parts[m.follower]->kind != part->kind)
            continue;
        value other = json_to_scalar(a, parts[m.follower]);
        if (now.kind == VALUE_NUMBER) {
            m.distance = num_sub(a, other.number, now.number);
            number_subject subject = {.arena = a, .user = &m, .fails_at = fails_with_json_number};
            shrink_by_stride(&subject, now.number, NUM_ZERO, NUM_ONE);
        } else if (value_equal(a, now, other)) {
            shrink_string(&(string_subject){a, &m, fails_with_scalar, &s->trials.has_ended}, now);
        }
    }
}

static void visit_parts(instance_shrinker *s,
                        void (*step)(instance_shrinker *, uint32_t, const datum *))
{
    for (uint32_t number = 0; number < count_parts(s->best); number++) {
        if (!shrink_may_go_on(&s->trials, count_parts(s->best)))
            return;
        arena_clear(&s->scratch);
        step(s, number, parts_of_best(s, &s->scratch)[number]);
    }
}

static void note_constants(instance_shrinker *s, const schema_keyword *k)
{
    if (k->kind == KEYWORD_MINIMUM || k->kind == KEYWORD_MAXIMUM)
        vec_push(s->pool, &s->constants, value_number(k->number));
    if (k->kind == KEYWORD_MULTIPLE_OF)
        vec_push(s->pool, &s->strides, value_number(k->number));
    for (uint32_t i = 0; k->kind == KEYWORD_ENUM && i < k->count; i++)
        if (is_json_scalar(&k->values[i]))
            vec_push(s->pool, &s->constants, json_to_scalar(s->kept, &k->values[i]));
}

static void run_instance_passes(void *shrinker)
{
    instance_shrinker *s = shrinker;
    const json_schema *schema = s->question->schema;
    s->validator = schema_validator_new(s->pool, schema);
    write_faults(s, s->best, &s->faults);
    vec_push(s->pool, &s->constants, value_bool(false));
    vec_push(s->pool, &s->constants, value_number(NUM_ZERO));
    for (uint32_t i = 0; i < schema->node_count; i++)
        for (uint32_t k = 0; k < schema->nodes[i]->keyword_count; k++)
            note_constants(s, &schema->nodes[i]->keywords[k]);
    const shrink_tally *tally = &s->trials.tally;
    for (uint32_t before = UINT32_MAX; before != tally->steps && !s->trials.has_ended;) {
        before = tally->steps;
        visit_parts(s, simplify_structure);
        visit_parts(s, simplify_scalar);
        if (tally->steps == before)
            visit_parts(s, simplify_pairs);
    }
}

shrunk_instance shrink_instance(const instance_question *q, const datum *given,
                                const instance_shrink_request *request)
{
    arena kept = arena_in(q->pool);
    datum copy = json_copy(&kept, given);
    pool *own = pool_new(q->pool);
    instance_shrinker s = {.question = q,
                           .request = request,
                           .pool = own,
                           .trials = shrink_trials_of(own->env, request->budget),
                           .best = arena_copy(&kept, &copy, sizeof copy),
                           .faults = text_in(own),
                           .draft_faults = text_in(own),
                           .kept = &kept,
                           .scratch = arena_in(own),
                           .drafts = arena_in(own)};
    shrink_tally tally = shrink_trials_run(&s.trials, run_instance_passes, &s);
    pool_free(own);
    return (shrunk_instance){s.best, tally};
}
