#include "sampler/enumerate/counter.h"

#include "base/sort.h"
#include "sampler/bits/blasted.h"
#include "sampler/bits/count.h"
#include "sampler/enumerate/alphabet.h"
#include "sampler/enumerate/chains.h"
#include "sampler/enumerate/enumerator.h"
#include "sampler/enumerate/polygons.h"
#include "sampler/enumerate/projection.h"
#include "sampler/enumerate/rewrites.h"
#include "sampler/enumerate/splits.h"
#include "sampler/row_set.h"
#include "sampler/subterms.h"
#include "sampler/uniform/arrangement.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

enum {
    MAX_DEPTH = 48,              /* of splits; this bounds the recursion here */
    MAX_LISTED_ROWS = 1000000,   /* of a group, to collect the wanted values of */
    MAX_DISEQUALITIES = 4,       /* that are counted by exclusion; each doubles the work */
    PROJECTION_TICKS = 20000000, /* for each attempt to get rid of hidden variables */
    BITS_TICKS = 100000000,      /* for a group as bits, before it is taken for numbers */
    MASKS_TICKS = 5000000,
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
    term_map hidden;
    term words; /* see alphabet.h */
    arena numbers;
    vec(counted_group) counted;
    map by_hash;
} solution_counter;

static bool count_restated(solution_counter *c, restatement *r, uint32_t depth, num *total);

static restatement restatement_in(solution_counter *c, pool *p, const part *of)
{
    restatement r = restatement_of(p, of);
    r.hidden = &c->hidden;
    return r;
}

static const bool *wanted_flags(const solution_counter *c, pool *p, const part *of)
{
    bool *wanted = pool_array(p, bool, of->variable_count + 1);
    for (uint32_t i = 0; i < of->variable_count; i++)
        wanted[i] = !term_map_has(&c->hidden, of->variables[i]);
    return wanted;
}

static work_quota allowance(const solution_counter *c, uint64_t ticks)
{
    return quota_tighter(c->quota, quota_of(c->pool->env, ticks));
}

/* ---- Groups that need no split ---- */

static bool count_by_cursor(solution_counter *c, const part *of, uint64_t ticks, num *total)
{
    pool *scratch = pool_new(c->pool);
    restatement r = restatement_in(c, scratch, of);
    confine_strings(&r, c->words);
    part confined = restated_part(&r);
    const bool *wanted = wanted_flags(c, scratch, of);
    bool is_counted =
        part_count_by_cursor(scratch, &confined, wanted, allowance(c, ticks), &c->numbers, total);
    *total = is_counted ? num_copy(&c->numbers, *total) : NUM_ZERO;
    pool_free(scratch);
    return is_counted;
}

/* Masks are arithmetic too, so bits get only a short turn at them. */
static bool count_by_bits(solution_counter *c, pool *scratch, const part *of, uint32_t depth,
                          num *total)
{
    part_features has = part_features_of(scratch, of);
    bool has_bits = has.bits || part_has_bit_vector(of);
    if (!has_bits && !(has.masks && depth == 0))
        return false;
    const blasted_part *b =
        blast_part(scratch, of, (blast_request){.wanted = wanted_flags(c, scratch, of)});
    return b && logic_count(b->logic, allowance(c, has_bits ? BITS_TICKS : MASKS_TICKS),
                            &c->numbers, total);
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
    term_map subjects = find_subjects(r->pool, c->terms, &subterms);
    vec_each (formula, &r->formulas)
        if (term_map_get(&subjects, *formula, NO_TERM) != TRUE_TERM ||
            c->implied_ticks > ALL_IMPLIED_TICKS || !is_implied(c, r, &subjects, *formula))
            vec_push(r->pool, &kept, *formula);
    r->formulas = kept;
    return kept.count < whole.formula_count;
}

/* ---- Cases ---- */

static bool count_cases(solution_counter *c, const restatement *r, case_split split, uint32_t depth,
                        num *total)
{
    part whole = restated_part(r);
    *total = NUM_ZERO;
    bool is_counted = true;
    for (uint32_t i = 0; i < split.cases.count && is_counted; i++) {
        pool *scratch = pool_new(c->pool);
        restatement within = restatement_in(c, scratch, &whole);
        num count = NUM_ZERO;
        restate_in_case(&within, &split, i);
        is_counted = count_restated(c, &within, depth + 1, &count);
        *total = num_add(&c->numbers, *total, count);
        pool_free(scratch);
    }
    return is_counted;
}

/* A cursor is slow on linked strings and on wide numbers that are compared. */
static case_split split_at_once(const restatement *r)
{
    part whole = restated_part(r);
    case_split by_position = split_by_position(r);
    if (by_position.cases.count == 0 && !part_has_string(&whole))
        return by_position;
    case_split by_value = split_by_value(r);
    return by_value.cases.count > 0 ? by_value : by_position;
}

/* The last resort: any split, or else a cursor for as long as it takes. */
static bool count_slowly(solution_counter *c, const restatement *r, uint32_t depth, num *total)
{
    part whole = restated_part(r);
    case_split split = split_by_value(r);
    if (split.cases.count == 0)
        split = split_by_length(r);
    if (split.cases.count == 0)
        split = split_by_comparison(r);
    return split.cases.count > 0 ? count_cases(c, r, split, depth, total)
                                 : count_by_cursor(c, &whole, 0, total);
}

/* A formula that says that two variables differ, if there are only a few. */
static term *find_disequality(const restatement *r)
{
    const term_store *ts = r->terms;
    term *found = NULL;
    uint32_t count = 0;
    vec_each (formula, &r->formulas) {
        term atom = kind_of(ts, *formula) == TERM_NOT ? term_arg(ts, *formula, 0) : TRUE_TERM;
        if (kind_of(ts, atom) == TERM_EQ && kind_of(ts, term_arg(ts, atom, 0)) == TERM_VAR &&
            kind_of(ts, term_arg(ts, atom, 1)) == TERM_VAR) {
            found = formula;
            count++;
        }
    }
    return count <= MAX_DISEQUALITIES ? found : NULL;
}

/* All the solutions without one of the formulas, less those that break it. */
static bool count_by_exclusion(solution_counter *c, restatement *r, term *formula, uint32_t depth,
                               num *total)
{
    *formula = term_not(c->terms, *formula);
    part broken = restated_part(r);
    restatement excluded = restatement_in(c, r->pool, &broken);
    *formula = vec_last(&r->formulas);
    r->formulas.count--;
    num all, breaking;
    if (!count_restated(c, r, depth + 1, &all) ||
        !count_restated(c, &excluded, depth + 1, &breaking))
        return false;
    *total = num_sub(&c->numbers, all, breaking);
    return true;
}

/* ---- Groups with hidden variables ---- */

static uint32_t hidden_count(const solution_counter *c, const part *of)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < of->variable_count; i++)
        count += term_map_has(&c->hidden, of->variables[i]);
    return count;
}

/* With nothing wanted, all the solutions are one. */
static bool count_one_or_none(solution_counter *c, pool *scratch, const part *of, num *total)
{
    answer found = check_within(part_solver(scratch, of), scratch->env, c->quota);
    *total = num_of(found == ANSWER_SAT);
    return found != ANSWER_UNKNOWN;
}

/* Where whole rows are few, it is quicker to go through them all than to search for each wanted
 * value, as for a rounded product. */
static bool count_by_collecting(solution_counter *c, pool *scratch, const part *of, num *total)
{
    num rows;
    if (part_has_string(of) ||
        !count_by_parts(scratch, of, NULL, allowance(c, PROJECTION_TICKS), &c->numbers, &rows) ||
        num_less(num_of(MAX_LISTED_ROWS), rows))
        return false;
    enumerator *list = enumerator_new(scratch, part_problem(scratch, of), NULL,
                                      &(sample_request){.mode = SAMPLE_UNIFORM});
    const bool *wanted = wanted_flags(c, scratch, of);
    row_set seen = row_set_in(scratch);
    for (const value *row; (row = enumerator_next(list));) {
        if (quota_is_spent(scratch->env, c->quota))
            return false;
        row_set_add(&seen, row, wanted, of->variable_count);
    }
    *total = num_of(row_set_count(&seen));
    return true;
}

static bool count_projection(solution_counter *c, pool *scratch, const part *of, uint32_t depth,
                             num *total)
{
    restatement r = restatement_in(c, scratch, of);
    if (show_parts_of_strings(&r) ||
        show_determined_variables(&r, c->words, allowance(c, PROJECTION_TICKS)) ||
        eliminate_hidden_variables(&r, allowance(c, PROJECTION_TICKS)) ||
        spell_projected_strings(&r, c->words, c->pool, &c->hidden))
        return count_restated(c, &r, depth + 1, total);
    return count_by_cursor(c, of, quick_count_ticks(scratch->env), total) ||
           count_by_collecting(c, scratch, of, total) || count_slowly(c, &r, depth, total);
}

/* ---- The search ---- */

static bool count_new_group(solution_counter *c, pool *scratch, const part *of, uint32_t depth,
                            num *total)
{
    restatement r = restatement_in(c, scratch, of);
    uint32_t hidden = hidden_count(c, of);
    if (hidden == of->variable_count)
        return count_one_or_none(c, scratch, of, total);
    if (depth >= MAX_DEPTH)
        return count_by_cursor(c, of, 0, total);
    if (count_by_bits(c, scratch, of, depth, total))
        return true;
    if (restate_as_numbers(&r, c->pool, &c->hidden))
        return count_restated(c, &r, depth + 1, total);
    if (hidden > 0)
        return count_projection(c, scratch, of, depth, total);
    if (count_chain(scratch, of, &c->numbers, total) || count_polygon(&r, &c->numbers, total) ||
        count_arrangements(c, scratch, of, total))
        return true;
    if (spell_confined_strings(&r, c->words) || restate_as_digits(&r))
        return count_restated(c, &r, depth + 1, total);
    case_split split = split_at_once(&r);
    if (split.cases.count > 0)
        return count_cases(c, &r, split, depth, total);
    if (count_by_cursor(c, of, quick_count_ticks(scratch->env), total))
        return true;
    if (drop_implied_formulas(c, &r) || restate_as_residues(&r) || restate_without_equations(&r) ||
        restate_as_differences(&r))
        return count_restated(c, &r, depth + 1, total);
    term *disequality = find_disequality(&r);
    return disequality ? count_by_exclusion(c, &r, disequality, depth, total)
                       : count_slowly(c, &r, depth, total);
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
    bool has_changed = restate_without_definitions(r, NO_SORT);
    if (restate_as_integers(r) || has_changed)
        restate_with_bounds(r);
    *total = NUM_ZERO;
    vec_each (formula, &r->formulas)
        if (*formula == FALSE_TERM)
            return true;
    part whole = restated_part(r);
    components st = part_components(r->pool, &whole);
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

bool count_by_parts(pool *p, const part *of, const bool *wanted, work_quota quota, arena *a,
                    num *total)
{
    pool *own = pool_new(p);
    terms_mark mark = terms_here(of->terms);
    part isolated = part_isolated(own, of);
    solution_counter c = {own, isolated.terms, quota, .words = words_of_part(own, &isolated),
                          .numbers = arena_in(own)};
    for (uint32_t i = 0; i < isolated.variable_count; i++)
        if (wanted && !wanted[i])
            term_map_set(own, &c.hidden, isolated.variables[i], true);
    restatement r = restatement_in(&c, own, &isolated);
    bool is_counted = count_restated(&c, &r, 0, total);
    *total = is_counted ? num_copy(a, *total) : NUM_ZERO;
    pool_free(own);
    terms_rewind(of->terms, mark);
    return is_counted;
}

/* A string that is made from a code may leave the alphabet, so its definition cannot be dropped. */
static bool makes_characters(pool *parent, const part *of)
{
    pool *p = pool_new(parent);
    term_vec subterms = part_subterms(p, of);
    bool makes = false;
    vec_each (t, &subterms)
        makes |= kind_of(of->terms, *t) == TERM_STRING_OP &&
                 term_data(of->terms, *t) == STRING_FROM_CODE;
    pool_free(p);
    return makes;
}

bool counter_suits(pool *p, const part_cursor *list, const bool *wanted)
{
    const part *of = &list->part;
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(of->terms, of->variables[i]) > SORT_STRING &&
            term_width(of->terms, of->variables[i]) == 0)
            return false;
    return !part_has_string(of) ||
           (!makes_characters(p, of) && cursor_keeps_to_words(p, list, wanted));
}
