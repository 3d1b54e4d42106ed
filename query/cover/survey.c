/* The levels that take a solver: the few values that the rules may leave a wide column, and the
 * classes into which patterns and other tests split it. No seed has a say in them. */
#include "query/cover/columns.h"

#include "analysis/defined.h"
#include "terms/bitvectors.h"
#include "terms/datatypes.h"

/* A column whose values are not all found within these ticks goes by classes. */
enum { TICKS_PER_CHECK = 1 << 22, TICKS_PER_COLUMN = 1 << 23, TICKS_PER_GROUP = 1 << 26 };

typedef struct {
    cover_column *column;
    value_vec values;
    term_vec assumed; /* that it is in use, and has none of the values */
    bool is_closed;
} value_census;

typedef struct {
    rule_groups *groups;
    pool *scratch;
    solver *solver;
    vec(value_census) censuses;
} group_survey;

static const slot *slot_of(const group_survey *s, const cover_column *c)
{
    return &s->groups->problem->slots.items[c->slot];
}

/* ---- Few values ---- */

/* Each solution tells of all the columns. */
static void record_values(group_survey *s, model *found)
{
    term_store *ts = s->groups->terms;
    vec_each (census, &s->censuses) {
        const slot *own = slot_of(s, census->column);
        if (census->is_closed || !model_holds(found, own->in_use))
            continue;
        value v = model_eval(found, own->variable);
        bool is_new = true;
        vec_each (earlier, &census->values)
            is_new &= !value_equal(&s->groups->components.data, *earlier, v);
        if (!is_new)
            continue;
        v = value_copy(&s->groups->components.data, v);
        term constant = value_to_term(ts, sort_of(ts, own->variable), v);
        vec_push(s->scratch, &census->values, v);
        vec_push(s->scratch, &census->assumed, term_ne(ts, own->variable, constant));
        census->is_closed = census->values.count > MAX_SINGLE_VALUES;
    }
}

/* True if the census has all the values that the column can have. */
static bool complete_census(group_survey *s, value_census *census, work_quota shared)
{
    env *e = s->scratch->env;
    work_quota quota = quota_tighter(shared, quota_of(e, TICKS_PER_COLUMN));
    answer found = ANSWER_SAT;
    solver_push(s->solver);
    while (found == ANSWER_SAT && !census->is_closed && !quota_is_spent(e, quota)) {
        found = solver_check(s->solver, census->assumed.items, census->assumed.count);
        if (found == ANSWER_SAT)
            record_values(s, solver_model(s->solver));
    }
    solver_pop(s->solver);
    census->is_closed = true;
    return found == ANSWER_UNSAT;
}

/* The elements of a declared sort are all alike, and so tell nothing by their names. */
static bool may_have_few_values(const group_survey *s, const cover_column *c)
{
    const term_store *ts = s->groups->terms;
    const slot_rules *rules = &s->groups->of[c->slot];
    sort own = sort_of(ts, slot_of(s, c)->variable);
    if (own == SORT_REGEX || kind_of_sort(ts, own) == SORT_KIND_DECLARED || sort_is_table(ts, own))
        return false;
    return rules->is_entangled || rules->own.count + rules->tests.count > 0;
}

/* ---- Classes ---- */

static answer check_in_use(group_survey *s, const cover_column *c, term formula, term test)
{
    return solver_check(s->solver, (term[]){slot_of(s, c)->in_use, formula, test}, 3);
}

static column_level narrowed(group_survey *s, column_level whole, term fact)
{
    term_vec facts = {0};
    vec_append(s->groups->pool, &facts, whole.facts.items, whole.facts.count);
    vec_push(s->groups->pool, &facts, fact);
    whole.facts = facts;
    whole.formula = term_and(s->groups->terms, whole.formula, fact);
    return whole;
}

/* Splits each class in which the test can go both ways. */
static void split_classes(group_survey *s, cover_column *c, term test)
{
    term fails = term_not(s->groups->terms, test);
    for (uint32_t i = 0, count = c->levels.count; i < count; i++) {
        column_level whole = c->levels.items[i];
        if (whole.kind != LEVEL_CLASS || check_in_use(s, c, whole.formula, test) == ANSWER_UNSAT ||
            check_in_use(s, c, whole.formula, fails) == ANSWER_UNSAT)
            continue;
        limits_check(s->scratch->env);
        c->levels.items[i] = narrowed(s, whole, test);
        vec_push(s->groups->pool, &c->levels, narrowed(s, whole, fails));
    }
}

/* False, and the column notes that, if it has too many classes for another test. */
static bool may_split_further(cover_column *c)
{
    uint32_t count = 0;
    vec_each (level, &c->levels)
        count += level->kind == LEVEL_CLASS;
    c->has_unused_tests = count >= MAX_SINGLE_VALUES;
    return !c->has_unused_tests;
}

/* Also drops the classes that are empty. False if some class is left without an example. */
static bool find_examples(group_survey *s, cover_column *c)
{
    bool has_all = true;
    uint32_t kept = 0;
    vec_each (level, &c->levels) {
        if (level->kind == LEVEL_CLASS) {
            answer found = check_in_use(s, c, level->formula, TRUE_TERM);
            if (found == ANSWER_UNSAT)
                continue;
            has_all &= found == ANSWER_SAT;
            if (found == ANSWER_SAT)
                level->example =
                    value_copy(&s->groups->components.data,
                               model_eval(solver_model(s->solver), slot_of(s, c)->variable));
        }
        c->levels.items[kept++] = *level;
    }
    c->levels.count = kept;
    return has_all;
}

/* Puts the user's own conditions in the place of tests that have no words, such as those that look
 * a character up in a table. False if there were any. */
static bool keep_worded_tests(group_survey *s, const cover_column *c, term_vec *tests)
{
    const slot_rules *rules = &s->groups->of[c->slot];
    term_vec worded = {0};
    vec_each (test, tests)
        if (!rules->has_words || problem_phrase(s->groups->problem, *test).text)
            vec_push(s->scratch, &worded, *test);
    if (worded.count == tests->count)
        return true;
    vec_append(s->scratch, &worded, rules->conditions.items, rules->conditions.count);
    *tests = worded;
    return false;
}

static void find_classes(group_survey *s, cover_column *c)
{
    term_store *ts = s->groups->terms;
    sort own = sort_of(ts, slot_of(s, c)->variable);
    bool is_scalar = sort_is_numeric(own) || own == SORT_STRING || sort_is_bits(ts, own);
    term_vec tests = column_cut(s->groups, c);
    if (c->has_examples)
        return;
    bool keeps_all = keep_worded_tests(s, c, &tests);
    definedness meaning = definedness_in(s->scratch, ts);
    solver_push(s->solver);
    vec_each (test, &tests) {
        if (!may_split_further(c))
            break;
        /* A row does not record the result of taking a field that its value lacks. */
        split_classes(s, c, is_scalar ? *test : term_and(ts, defined_when(&meaning, *test), *test));
    }
    if (is_scalar && keeps_all && !c->has_unused_tests && !s->groups->of[c->slot].is_entangled)
        c->has_examples = find_examples(s, c);
    solver_pop(s->solver);
}

void survey_group(rule_groups *r, cover_column *const *columns, uint32_t count)
{
    group_survey s = {r, pool_new(r->pool),
                      .solver =
                          solver_of_group(r, group_of_slot(r, columns[0]->slot), TICKS_PER_CHECK)};
    for (uint32_t i = 0; i < count; i++) {
        value_census census = {columns[i], .is_closed = !may_have_few_values(&s, columns[i])};
        vec_push(s.scratch, &census.assumed, slot_of(&s, columns[i])->in_use);
        vec_push(s.scratch, &s.censuses, census);
    }
    work_quota quota = quota_of(r->pool->env, TICKS_PER_GROUP);
    vec_each (census, &s.censuses) {
        if (complete_census(&s, census, quota)) {
            values_sort(&r->components.data, census->values.items, census->values.count);
            vec_each (v, &census->values)
                column_add_value(r, census->column, *v);
        } else {
            find_classes(&s, census->column);
        }
        limits_check(r->pool->env);
    }
    pool_free(s.scratch);
}

void survey_split(rule_groups *r, cover_column *c, const term_vec *tests)
{
    group_survey s = {r, r->pool,
                      .solver = solver_of_group(r, group_of_slot(r, c->slot), TICKS_PER_CHECK)};
    solver_push(s.solver);
    vec_each (test, tests) {
        if (!may_split_further(c))
            break;
        split_classes(&s, c, *test);
    }
    solver_pop(s.solver);
}
