#include "sampler/enumerate/counter.h"

#include "base/sort.h"
#include "sampler/enumerate/cursor.h"
#include "sampler/recoding/restatement.h"
#include "sampler/uniform/arrangement.h"

enum {
    LEAST_LINKS = 4, /* of a variable to others, for a split on it; a test counts as so many */
    MAX_DEPTH = 48,  /* of splits; this bounds the recursion here */
    MAX_CASES = 512, /* of one split */
    QUICK_TICKS = 1000000,        /* for a cursor, before a group is split into cases */
    IMPLIED_TICKS = 300000,       /* to show that one formula follows from the others, */
    ALL_IMPLIED_TICKS = 10000000, /* and for all such questions together */
};

typedef struct {
    term_vec key; /* the variables and formulas, ascending */
    num count;
} counted_group;

typedef struct {
    pool *pool;
    term_store *terms;
    work_quota quota;
    uint64_t implied_ticks; /* that have been spent */
    arena numbers;
    vec(counted_group) counted;
    map by_hash;
} solution_counter;

static bool count_restated(solution_counter *c, restatement *r, uint32_t depth, num *total);

/* ---- Groups that need no split ---- */

static bool count_by_cursor(solution_counter *c, const part *of, uint64_t ticks, num *total)
{
    pool *scratch = pool_new(c->pool);
    work_quota quota = quota_tighter(c->quota, quota_of(c->pool->env, ticks));
    bool is_counted = part_count_by_cursor(scratch, of, quota, &c->numbers, total);
    *total = is_counted ? num_copy(&c->numbers, *total) : NUM_ZERO;
    pool_free(scratch);
    return is_counted;
}

static bool same_terms(const term_vec *a, const term_vec *b)
{
    return a->count == b->count &&
           (a->count == 0 || memcmp(a->items, b->items, a->count * sizeof(term)) == 0);
}

/* For k elements that must differ, and each have n values: n(n - 1)...(n - k + 1). Of the k! orders
 * of the same values, one is sorted. */
static bool count_arrangements(solution_counter *c, pool *scratch, const part *of, num *total)
{
    arrangement found;
    num values;
    if (!find_arrangement(scratch, of, &found) || !count_by_cursor(c, &found.element, 0, &values))
        return false;
    *total = NUM_ONE;
    for (uint32_t i = 0; i < found.count; i++) {
        *total = num_mul(&c->numbers, *total, num_sub(&c->numbers, values, num_of(i)));
        if (found.is_sorted)
            *total = num_div(&c->numbers, *total, num_of(i + 1));
    }
    return true;
}

/* ---- Formulas that say nothing ---- */

/* For each subterm, the one variable that it has: NO_TERM if none, and TRUE_TERM if several. */
static term_map find_subjects(pool *p, const part *of, const term_vec *subterms)
{
    term_map subjects = {0};
    vec_each (t, subterms) {
        term subject = kind_of(of->terms, *t) == TERM_VAR ? *t : NO_TERM;
        for (uint32_t i = 0; i < term_arity(of->terms, *t); i++) {
            term own = term_map_get(&subjects, term_arg(of->terms, *t, i), NO_TERM);
            if (own != NO_TERM && own != subject)
                subject = subject == NO_TERM ? own : TRUE_TERM;
        }
        term_map_set(p, &subjects, *t, subject);
    }
    return subjects;
}

static bool is_implied(solution_counter *c, const restatement *r, const term_map *subjects,
                       term formula)
{
    uint64_t start = c->pool->env->budget.work;
    solver *s = solver_new(r->pool, c->terms);
    vec_each (other, &r->formulas)
        if (term_map_get(subjects, *other, NO_TERM) != TRUE_TERM)
            solver_assert(s, *other);
    solver_assert(s, term_not(c->terms, formula));
    solver_limit_work(s, IMPLIED_TICKS);
    answer found = solver_check(s, NULL, 0);
    solver_free(s);
    c->implied_ticks += c->pool->env->budget.work - start;
    return found == ANSWER_UNSAT;
}

/* Drops the formulas over several variables that follow from those over one, as the declared range
 * of a total often does. */
static bool drop_implied_formulas(solution_counter *c, restatement *r)
{
    part whole = restated_part(r);
    term_vec subterms = part_subterms(r->pool, &whole), kept = {0};
    term_map subjects = find_subjects(r->pool, &whole, &subterms);
    vec_each (formula, &r->formulas)
        if (term_map_get(&subjects, *formula, NO_TERM) != TRUE_TERM ||
            c->implied_ticks > ALL_IMPLIED_TICKS || !is_implied(c, r, &subjects, *formula))
            vec_push(r->pool, &kept, *formula);
    r->formulas = kept;
    return kept.count < whole.formula_count;
}

/* ---- Cases ---- */

typedef struct {
    term variable;
    num low;
    uint32_t count;
} case_split;

static case_split cases_of(const restatement *r, arena *a, term variable)
{
    num low, high;
    if (sort_of(r->terms, variable) == SORT_BOOL)
        return (case_split){variable, NUM_ZERO, 2};
    if (sort_of(r->terms, variable) != SORT_INT || !stated_bounds(r, variable, &low, &high) ||
        !num_less(num_sub(a, high, low), num_of(MAX_CASES)))
        return (case_split){.variable = NO_TERM};
    return (case_split){variable, low, (uint32_t)num_sub(a, high, low).top + 1};
}

/* The variable with few values that most terms over several variables have as an operand, by itself
 * or in a term of its own. A test counts for more, since it may switch the others off. */
static case_split choose_split(solution_counter *c, const restatement *r)
{
    const term_store *ts = c->terms;
    part whole = restated_part(r);
    term_vec subterms = part_subterms(r->pool, &whole);
    term_map subjects = find_subjects(r->pool, &whole, &subterms), links = {0};
    vec_each (t, &subterms) {
        if (term_map_get(&subjects, *t, NO_TERM) != TRUE_TERM)
            continue;
        for (uint32_t i = 0; i < term_arity(ts, *t); i++) {
            term subject = term_map_get(&subjects, term_arg(ts, *t, i), NO_TERM);
            uint32_t worth = sort_of(ts, term_arg(ts, *t, i)) == SORT_BOOL ? LEAST_LINKS : 1;
            term_map_set(r->pool, &links, subject, term_map_get(&links, subject, 0) + worth);
        }
    }
    case_split best = {.variable = NO_TERM};
    uint32_t most = LEAST_LINKS - 1;
    vec_each (variable, &r->variables) {
        if (term_map_get(&links, *variable, 0) <= most)
            continue;
        case_split split = cases_of(r, &c->numbers, *variable);
        if (split.variable != NO_TERM) {
            best = split;
            most = term_map_get(&links, *variable, 0);
        }
    }
    return best;
}

static bool count_cases(solution_counter *c, const part *of, case_split split, uint32_t depth,
                        num *total)
{
    *total = NUM_ZERO;
    bool is_counted = true;
    for (uint32_t i = 0; i < split.count && is_counted; i++) {
        pool *scratch = pool_new(c->pool);
        restatement r = restatement_of(scratch, of);
        substitution s = substitution_in(scratch, c->terms);
        num count = NUM_ZERO, at = num_add(&c->numbers, split.low, num_of(i));
        bool is_flag = sort_of(c->terms, split.variable) == SORT_BOOL;
        substitution_bind(&s, split.variable,
                          is_flag ? term_bool(i) : term_number(c->terms, SORT_INT, at));
        restate_by(&r, &s);
        is_counted = count_restated(c, &r, depth + 1, &count);
        *total = num_add(&c->numbers, *total, count);
        pool_free(scratch);
    }
    return is_counted;
}

/* ---- The search ---- */

static bool count_new_group(solution_counter *c, pool *scratch, const part *of, uint32_t depth,
                            num *total)
{
    restatement r = restatement_of(scratch, of);
    if (depth >= MAX_DEPTH || of->variable_count == 0)
        return count_by_cursor(c, of, 0, total);
    if (count_arrangements(c, scratch, of, total))
        return true;
    if (restate_as_characters(&r, DEFAULT_STRING_LENGTH, FOR_LISTING) || restate_as_digits(&r))
        return count_restated(c, &r, depth + 1, total);
    case_split split = choose_split(c, &r);
    if (split.variable != NO_TERM && part_has_string(of))
        return count_cases(c, of, split, depth, total);
    if (count_by_cursor(c, of, QUICK_TICKS, total))
        return true;
    if (drop_implied_formulas(c, &r) || restate_as_residues(&r))
        return count_restated(c, &r, depth + 1, total);
    return split.variable == NO_TERM ? count_by_cursor(c, of, 0, total)
                                     : count_cases(c, of, split, depth, total);
}

static bool count_group(solution_counter *c, pool *scratch, const part *of, uint32_t depth,
                        num *total)
{
    counted_group fresh = {.count = NUM_ZERO};
    vec_append(c->pool, &fresh.key, of->variables, of->variable_count);
    vec_append(c->pool, &fresh.key, of->formulas, of->formula_count);
    fresh.key.count = sort_unique(fresh.key.items, fresh.key.count);
    uint64_t hash = hash_bytes(fresh.key.items, fresh.key.count * sizeof(term));
    map_cursor candidates = map_find(&c->by_hash, hash);
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;) {
        if (same_terms(&c->counted.items[i].key, &fresh.key)) {
            *total = c->counted.items[i].count;
            vec_free(c->pool, &fresh.key);
            return true;
        }
    }
    if (!count_new_group(c, scratch, of, depth, total))
        return false;
    fresh.count = *total;
    map_add(c->pool, &c->by_hash, hash, c->counted.count);
    vec_push(c->pool, &c->counted, fresh);
    return true;
}

static bool count_restated(solution_counter *c, restatement *r, uint32_t depth, num *total)
{
    if (quota_is_spent(c->pool->env, c->quota))
        return false;
    env_charge(c->pool->env, terms_count(c->terms) / 2); /* for the tables by term */
    r->meanings.count = 0;
    restate_without_definitions(r, NO_SORT);
    restate_with_bounds(r);
    if (restate_without_definitions(r, NO_SORT))
        restate_with_bounds(r);
    components st = components_in(r->pool, c->terms);
    vec_each (variable, &r->variables)
        components_add_variable(&st, *variable);
    *total = NUM_ZERO;
    vec_each (formula, &r->formulas) {
        if (*formula == FALSE_TERM)
            return true;
        components_add_formula(&st, *formula);
    }
    components_split(&st);
    *total = NUM_ONE;
    for (uint32_t i = 0; i < st.groups.count && !num_is_zero(*total); i++) {
        part piece = part_of_group(&st, &st.groups.items[i]);
        pool *scratch = pool_new(c->pool);
        num count;
        bool is_counted = count_group(c, scratch, &piece, depth, &count);
        pool_free(scratch);
        if (!is_counted)
            return false;
        *total = num_mul(&c->numbers, *total, count);
    }
    return true;
}

bool count_by_parts(pool *p, const part *of, work_quota quota, arena *a, num *total)
{
    pool *own = pool_new(p);
    terms_mark mark = terms_here(of->terms);
    part isolated = part_isolated(own, of);
    solution_counter c = {own, isolated.terms, quota, .numbers = arena_in(own)};
    restatement r = restatement_of(own, &isolated);
    bool is_counted = count_restated(&c, &r, 0, total);
    *total = is_counted ? num_copy(a, *total) : NUM_ZERO;
    pool_free(own);
    terms_rewind(of->terms, mark);
    return is_counted;
}

/* Apart, the strings would each have an alphabet of their own. */
static bool has_usual_alphabet(pool *parent, const part *of)
{
    pool *p = pool_new(parent);
    const string_preference *own = preference_new(p, of->terms, of->formulas, of->formula_count);
    const string_preference *usual = preference_new(p, of->terms, NULL, 0);
    bool is_usual =
        preference_words(own, ALPHABET_NAMED) == preference_words(usual, ALPHABET_NAMED);
    pool_free(p);
    return is_usual;
}

bool counter_suits(pool *p, const part *of)
{
    uint32_t strings = 0;
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (sort_of(of->terms, of->variables[i]) > SORT_STRING)
            return false;
        strings += sort_of(of->terms, of->variables[i]) == SORT_STRING;
    }
    return strings < 2 || has_usual_alphabet(p, of);
}
