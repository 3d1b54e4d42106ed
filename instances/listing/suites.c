#include "instances/listing/suites.h"

#include "instances/json_values.h"
#include "instances/listing/novelty.h"
#include "instances/rules/rules.h"
#include "query/covering_array/summary.h"
#include "terms/build.h"

/* What a search for a row costs beyond its own ticks, for each level: all that it finds is kept. */
enum { TICKS_PER_ASKED_LEVEL = 2048 };

/* So many rows are tried before the work of shrinking is spent on trust. */
enum { TRIAL_ROWS = 64 };

enum { MANY_LEVELS = 16 };

struct instance_suite {
    inspector *inspector;
    place_columns found;
    uint32_t width; /* the number of columns */
    covering_request request;
    term_vec rules;
    covering *engine;
    index_vec kept; /* rows of levels */
    vec(datum) given;
    covering_summary summary;
    index_vec parts;
    novelty_finder novelty;

    /* The rows that the search has accepted. A limit that unwinds through it leaves only these. */
    index_vec accepted;
    vec(const datum *) witnesses;
    map witness_index;
};

static const place_column *column_at(const instance_suite *s, uint32_t index)
{
    return s->found.columns.items[index];
}

/* ---- What the engine is told ---- */

static covering_factor factor_with(inspector *in, uint32_t level_count)
{
    term_store *ts = in->claims->terms;
    term *variable = pool_make(in->pool, term), *levels = pool_array(in->pool, term, level_count);
    value *values = pool_array(in->pool, value, level_count);
    *variable = term_var(ts, SORT_INT, NULL);
    for (uint32_t i = 0; i < level_count; i++) {
        values[i] = value_number(num_of(i));
        levels[i] = term_eq(ts, *variable, term_int(ts, i));
    }
    return (covering_factor){levels, level_count, variable, 1, values};
}

static term has_level(const instance_suite *s, uint32_t column, uint32_t level)
{
    return level == NO_PLACE_LEVEL ? FALSE_TERM : s->request.factors[column].levels[level];
}

/* A member is unused where its parent is no object, and a choice where its place is empty. Only a
 * narrower scope leaves it unused elsewhere too. */
static void add_plain_rule(instance_suite *s, uint32_t index, uint32_t above)
{
    term_store *ts = s->inspector->claims->terms;
    const place_column *c = column_at(s, index), *other = column_at(s, above);
    term is_unused;
    if (c->owner == other)
        is_unused =
            term_or(ts, has_level(s, above, other->unused), has_level(s, above, other->absent));
    else if (!c->owner && c->parent == other)
        is_unused = term_not(ts, has_level(s, above, other->object));
    else
        return;
    term unused = has_level(s, index, c->unused);
    vec_push(s->inspector->pool, &s->rules,
             c->scope == other->scope ? term_eq(ts, unused, is_unused)
                                      : term_or(ts, term_not(ts, is_unused), unused));
}

/* That the column has a level whose label no instance of the predicate has. */
static term has_other_label(instance_suite *s, uint32_t column, predicate instances)
{
    inspector *in = s->inspector;
    const place_column *c = column_at(s, column);
    term_vec levels = {0};
    for (uint32_t level = 0; level < c->levels.count; level++)
        if (labels_differ(in, instances, c->levels.items[level].whole))
            vec_push(in->pool, &levels, has_level(s, column, level));
    term any =
        levels.count > 0 ? term_any(in->claims->terms, levels.items, levels.count) : FALSE_TERM;
    vec_free(in->pool, &levels);
    return any;
}

/* A member of one branch is unused where another column has the label of another branch. The
 * search would have to refuse these pairs one by one, and in a wide `oneOf` nearly all are such. */
static void add_label_rules(instance_suite *s)
{
    inspector *in = s->inspector;
    map known = {0}; /* by predicate and column, since the members of a branch share theirs */
    for (uint32_t i = 0; i < s->width; i++) {
        const place_column *c = column_at(s, i);
        if (c->scope == PREDICATE_ANY || c->unused == NO_PLACE_LEVEL)
            continue;
        predicate in_use = predicate_not(in->claims, c->levels.items[c->unused].whole);
        for (uint32_t other = 0; other < s->width; other++) {
            uint64_t key = map_pair(in_use, other);
            if (map_get(&known, key) == MAP_NONE)
                map_put(in->pool, &known, key, has_other_label(s, other, in_use));
            term differs = map_get(&known, key);
            if (differs != FALSE_TERM)
                vec_push(in->pool, &s->rules,
                         term_implies(in->claims->terms, differs, has_level(s, i, c->unused)));
        }
    }
    map_free(in->pool, &known);
}

instance_suite *instance_suite_new(const instance_question *q, const char *const *names,
                                   uint32_t name_count)
{
    instance_suite *s = pool_make(q->pool, instance_suite);
    inspector *in = s->inspector = inspector_new(q);
    s->found = place_columns_of(in, names, name_count);
    s->width = s->found.columns.count;
    s->novelty = novelty_finder_in(q->pool, &s->found);
    covering_factor *factors = pool_array(q->pool, covering_factor, s->width + 1);
    uint32_t strength = q->request.aim.strength < s->width ? q->request.aim.strength : s->width;
    s->request = (covering_request){.factors = factors,
                                    .factor_count = s->width,
                                    .strength = strength,
                                    .seed = q->request.seed};
    for (uint32_t i = 0; i < s->width; i++) {
        factors[i] = factor_with(in, column_at(s, i)->levels.count);
        for (uint32_t above = 0; above < i; above++)
            add_plain_rule(s, i, above);
    }
    add_label_rules(s);
    s->request.rules = s->rules.items;
    s->request.rule_count = s->rules.count;
    s->summary.strength = strength;
    if (strength > 0 && covering_size(factors, s->width, strength) > MAX_COMBINATIONS)
        env_fail(in->env, FAILURE_INPUT,
                 "%u columns have more than %d combinations of %u: lower --strength, or pick "
                 "columns with --vars",
                 s->width, MAX_COMBINATIONS, strength);
    covering_write_strength(&s->found.notes, strength, q->request.aim.strength);
    return s;
}

/* ---- Rows of levels, and their instances ---- */

static predicate instances_of_row(instance_suite *s, const uint32_t *levels)
{
    inspector *in = s->inspector;
    claim claims[JSON_TYPE_COUNT];
    for (json_type type = 0; type < JSON_TYPE_COUNT; type++) {
        s->parts.count = 0;
        vec_push(in->pool, &s->parts, predicate_claim(in->claims, in->question->root, type));
        for (uint32_t i = 0; i < s->width && s->parts.items[0] != CLAIM_FALSE; i++)
            if (levels[i] != ANY_LEVEL)
                vec_push(in->pool, &s->parts,
                         predicate_claim(in->claims, column_at(s, i)->levels.items[levels[i]].whole,
                                         type));
        claims[type] = claim_all(in->claims, s->parts.items, s->parts.count);
    }
    return predicate_of_claims(in->claims, claims);
}

/* Fills in those that are ANY_LEVEL. False if one is not known. */
static bool read_levels(instance_suite *s, const datum *instance, uint32_t *levels)
{
    for (uint32_t i = 0; i < s->width; i++) {
        if (levels[i] != ANY_LEVEL)
            continue;
        levels[i] = place_column_level(s->inspector, column_at(s, i), instance);
        if (levels[i] == NO_PLACE_LEVEL)
            return false;
    }
    return true;
}

static const datum *witness_of_row(const instance_suite *s, const uint32_t *levels)
{
    size_t size = s->width * sizeof *levels;
    map_cursor cursor = map_find(&s->witness_index, hash_bytes(levels, size));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;)
        if (memcmp(s->accepted.items + (size_t)i * s->width, levels, size) == 0)
            return s->witnesses.items[i];
    return NULL;
}

static answer complete_row(void *suite, uint32_t *levels)
{
    instance_suite *s = suite;
    inspector *in = s->inspector;
    env_charge(in->env, (uint64_t)TICKS_PER_ASKED_LEVEL * s->width);
    predicate row = instances_of_row(s, levels);
    answer found = instances_exist(in->question->search, row);
    if (found == ANSWER_UNKNOWN)
        s->summary.reason = instances_reason(in->question->search);
    if (found != ANSWER_SAT)
        return found;
    const datum *instance = inspect_witness(in, row);
    if (instance && in->question->rules) {
        datum *mended = arena_array(&in->data, datum, 1);
        *mended = instances_draw(in->question->search, row, INSTANCE_LEAN, &in->data);
        found = schema_rules_mend(in->question->rules, row, &in->data, mended);
        if (found != ANSWER_SAT)
            return found;
        instance = mended;
    }
    if (!instance || !read_levels(s, instance, levels))
        return ANSWER_UNKNOWN;
    if (!witness_of_row(s, levels)) {
        vec_append(in->pool, &s->accepted, levels, s->width);
        vec_push(in->pool, &s->witnesses, instance);
        map_add(in->pool, &s->witness_index, hash_bytes(levels, s->width * sizeof *levels),
                s->witnesses.count - 1);
    }
    return ANSWER_SAT;
}

void instance_suite_keep(instance_suite *s, const datum *instance, bool is_printed)
{
    inspector *in = s->inspector;
    uint32_t first = s->kept.count;
    for (uint32_t i = 0; i < s->width; i++)
        vec_push(in->pool, &s->kept, ANY_LEVEL);
    if (s->width > 0 && !read_levels(s, instance, s->kept.items + first))
        s->kept.count = first;
    else if (s->width > 0 && is_printed)
        novelty_of_row(&s->novelty, s->kept.items + first);
    if (is_printed)
        vec_push(in->pool, &s->given, json_copy(&in->data, instance));
}

/* ---- The engine ---- */

static uint32_t kept_row_count(const instance_suite *s)
{
    return s->kept.count / s->width;
}

/* False if a limit came first. */
static bool build_rows(instance_suite *s)
{
    inspector *in = s->inspector;
    if (s->engine)
        covering_free(s->engine);
    s->engine = covering_new(in->pool, in->claims->terms, &s->request);
    for (uint32_t at = 0; at < s->kept.count; at += s->width)
        covering_keep(s->engine, s->kept.items + at);
    return covering_build(s->engine);
}

static bool rows_have_instances(instance_suite *s, uint32_t most)
{
    uint32_t first = kept_row_count(s);
    for (uint32_t i = first; i < covering_row_count(s->engine) && i - first < most; i++)
        if (instances_exist(s->inspector->question->search,
                            instances_of_row(s, covering_row(s->engine, i))) != ANSWER_SAT)
            return false;
    return true;
}

/* False if the plain rules were not enough. */
static bool find_plain_rows(instance_suite *s, bool shrinks)
{
    env *e = s->inspector->env;
    if (build_rows(s)) {
        if (!rows_have_instances(s, TRIAL_ROWS))
            return false;
        uint32_t effort = s->inspector->question->request.aim.effort;
        s->summary.is_cut_short = shrinks && !covering_shrink(s->engine, effort);
    }
    bool was_paused = limits_pause(e, limits_reached(e));
    bool is_valid = rows_have_instances(s, UINT32_MAX);
    limits_pause(e, was_paused);
    return is_valid;
}

/* The plain rules say too little of which branch a member belongs to. */
static bool has_member_of_branch(const instance_suite *s)
{
    vec_each (c, &s->found.columns)
        if ((*c)->scope != PREDICATE_ANY)
            return true;
    return false;
}

static void find_rows(instance_suite *s, bool shrinks)
{
    const instance_question *q = s->inspector->question;
    if (!q->rules && !has_member_of_branch(s) && find_plain_rows(s, shrinks))
        return;
    s->request.complete = complete_row;
    s->request.user = s;
    if (build_rows(s) && shrinks)
        s->summary.is_cut_short = !covering_shrink(s->engine, q->request.aim.effort);
}

static void conclude_search(instance_suite *s)
{
    env *e = s->inspector->env;
    covering_summary *summary = &s->summary;
    summary->tally = covering_count(s->engine);
    if (limits_reached(e))
        summary->reason = limits_reason(e);
    else if (summary->tally.undecided == 0)
        summary->reason = NULL;
    else if (!summary->reason)
        summary->reason = s->inspector->doubt ? s->inspector->doubt : "the search gave up";
}

/* ---- Answers ---- */

static void give_row(instance_suite *s, const uint32_t *levels, const datum *instance)
{
    const char *reason = levels ? novelty_of_row(&s->novelty, levels) : NULL;
    question_give_row(s->inspector->question,
                      (instance_row){instance, &reason, .reason_count = reason != NULL});
}

static void give_instance(instance_suite *s, const uint32_t *levels)
{
    const instance_question *q = s->inspector->question;
    const datum *witness = s->request.complete ? witness_of_row(s, levels) : NULL;
    s->summary.row_count++;
    if (witness && (q->rules || limits_reached(q->pool->env))) {
        give_row(s, levels, witness);
        return;
    }
    predicate row = instances_of_row(s, levels);
    if (!inspect_exists(s->inspector, row)) {
        if (!witness)
            env_fail(q->pool->env, FAILURE_LIMIT, "no value was found for a row");
        give_row(s, levels, witness);
        return;
    }
    arena data = arena_in(q->pool);
    datum found = instances_draw(q->search, row, INSTANCE_LEAN, &data);
    if (q->rules && schema_rules_mend(q->rules, row, &data, &found) != ANSWER_SAT)
        env_fail(q->pool->env, FAILURE_LIMIT, "no value that meets the rules was found for a row");
    give_row(s, levels, &found);
    arena_free(&data);
}

void instance_suite_give_kept(instance_suite *s)
{
    vec_each (instance, &s->given)
        question_give_row(s->inspector->question, (instance_row){.value = instance});
}

static void write_level(void *suite, text *out, uint32_t column, uint32_t level)
{
    text_add(out, column_at(suite, column)->levels.items[level].words);
}

/* Each level of a column needs rows of its own, so one with many decides the size of the suite. */
static void write_widest_column(instance_suite *s)
{
    uint32_t widest = 0, second = 0;
    for (uint32_t i = 1; i < s->width; i++)
        if (column_at(s, i)->levels.count > column_at(s, widest)->levels.count)
            widest = i;
    for (uint32_t i = 0; i < s->width; i++)
        if (i != widest && column_at(s, i)->levels.count > second)
            second = column_at(s, i)->levels.count;
    const place_column *c = column_at(s, widest);
    if (s->width > 1 && c->levels.count >= MANY_LEVELS && c->levels.count >= 2 * second)
        text_format(&s->found.notes,
                    "%s has %u levels, which makes the suite large; --vars can leave it out\n",
                    c->name, c->levels.count);
}

query_outcome instance_suite_answer(instance_suite *s)
{
    inspector *in = s->inspector;
    if (s->width > 0) {
        find_rows(s, true);
        conclude_search(s);
    }
    bool was_paused = limits_pause(in->env, limits_reached(in->env));
    s->summary.row_count = s->summary.given_count = s->given.count;
    if (s->width > 0) {
        for (uint32_t i = kept_row_count(s); i < covering_row_count(s->engine); i++)
            give_instance(s, covering_row(s->engine, i));
        write_widest_column(s);
        covering_write_undecided(&s->found.notes, &s->summary, s->engine, write_level, s);
        covering_write_summary(&s->found.notes, &s->summary);
    } else {
        if (s->given.count == 0)
            give_instance(s, NULL);
        text_add(&s->found.notes, NOTHING_TO_COMBINE);
    }
    inspector_note_lines(in, &s->found.notes);
    limits_pause(in->env, was_paused);
    return (query_outcome){ANSWER_SAT, s->summary.reason};
}

query_outcome instance_suite_measure(instance_suite *s)
{
    if (s->width > 0) {
        find_rows(s, false);
        conclude_search(s);
        covering_write_undecided(&s->found.notes, &s->summary, s->engine, write_level, s);
        covering_write_coverage(&s->found.notes, &s->summary, s->engine, write_level, s);
    } else {
        text_add(&s->found.notes, NOTHING_TO_COMBINE);
    }
    inspector_note_lines(s->inspector, &s->found.notes);
    return (query_outcome){ANSWER_SAT, s->summary.reason};
}

covering_tally instance_suite_tally(const instance_suite *s)
{
    return s->summary.tally;
}

uint64_t instance_suite_given_count(const instance_suite *s)
{
    return s->engine ? covering_kept_count(s->engine) : 0;
}
