/* A guard is first read as a tree, which is quickest. One that is too deep or too large for that is
 * solved from its leaves up, each subterm once.
 */
#include "mbt/machines/guards.h"

/* How deep and for how many steps a guard is read as a tree. Those steps are wasted on one that
 * then proves too large. */
enum { TREE_DEPTH = 40, TREE_STEPS = 2048 };

typedef struct dependent {
    term term;
    bool is_affine;
    affine_form form;     /* of a number */
    interval_set sets[2]; /* of a formula, by truth value */
} dependent;

static bool is_unknown(const guard_reader *r, term variable)
{
    return variable == r->unknown || (r->others && term_map_has(r->others, variable));
}

static bool depends(guard_reader *r, term whole)
{
    const term_store *ts = r->solver.terms;
    if (term_arity(ts, whole) == 0)
        return is_unknown(r, whole);
    walker_add(&r->walk, whole);
    for (term t; (t = walker_next(&r->walk)) != NO_TERM;) {
        bool has_unknown = is_unknown(r, t);
        for (uint32_t i = 0; i < term_arity(ts, t) && !has_unknown; i++)
            has_unknown = term_map_has(&r->index_of, term_arg(ts, t, i));
        if (has_unknown) {
            term_map_set(r->pool, &r->index_of, t, r->dependents.count);
            vec_push(r->pool, &r->dependents, (dependent){.term = t});
        }
    }
    return term_map_has(&r->index_of, whole);
}

static const dependent *solution_of(const guard_reader *r, term t)
{
    uint32_t index = term_map_get(&r->index_of, t, UINT32_MAX);
    return index < r->solved_count ? &r->dependents.items[index] : NULL;
}

/* Known operands can make a product or an `ite` affine. */
static bool add_leaf(univariate *u, affine_form *sum, num factor, term leaf)
{
    guard_reader *r = (guard_reader *)u;
    if (!depends(r, leaf)) {
        sum->offset = num_add_product(u->data, sum->offset, factor, model_number(r->known, leaf));
        return true;
    }
    const dependent *solved = solution_of(r, leaf);
    if (solved) {
        affine_add(u->data, sum, factor, solved->form);
        return solved->is_affine;
    }
    if (u->depth > u->max_depth)
        return false;
    const term *args = term_args(u->terms, leaf);
    if (kind_of(u->terms, leaf) == TERM_ITE && !depends(r, args[0]))
        return univariate_add(u, sum, factor, args[model_holds(r->known, args[0]) ? 1 : 2]);
    for (uint32_t i = 0; i < 2 && kind_of(u->terms, leaf) == TERM_MUL; i++)
        if (!depends(r, args[i]))
            return univariate_add(u, sum, num_mul(u->data, factor, model_number(r->known, args[i])),
                                  args[1 - i]);
    return false;
}

/* The number of the known value that the atom equates the unknown with, or -1. */
static int64_t number_named(guard_reader *r, term atom)
{
    const term *args = term_args(r->solver.terms, atom);
    if (r->solver.unknown || kind_of(r->solver.terms, atom) != TERM_EQ ||
        (args[0] != r->unknown && args[1] != r->unknown))
        return -1;
    term other = args[0] == r->unknown ? args[1] : args[0];
    if (depends(r, other))
        return -1;
    value v = model_eval(r->known, other);
    for (uint32_t i = 0; i < r->named.count; i++)
        if (value_equal(&r->results, r->named.items[i], v))
            return i;
    vec_push(r->pool, &r->named, v);
    return r->named.count - 1;
}

static interval_set atom_set(univariate *u, term atom, bool wanted)
{
    guard_reader *r = (guard_reader *)u;
    if (!depends(r, atom))
        return intervals_all_or_none(model_holds(r->known, atom) == wanted);
    const dependent *solved = solution_of(r, atom);
    if (solved)
        return solved->sets[wanted];
    int64_t number = number_named(r, atom);
    return number < 0 ? univariate_give_up(u) : intervals_at(u->data, num_of(number), wanted, true);
}

guard_reader guard_reader_in(pool *p, model *known)
{
    return (guard_reader){.solver = {.terms = known->terms,
                                     .whole = true,
                                     .small_ends = true,
                                     .add_leaf = add_leaf,
                                     .atom_set = atom_set},
                          .pool = p,
                          .results = arena_in(p),
                          .known = known,
                          .walk = walker_in(p, known->terms)};
}

static void start_question(guard_reader *r, term unknown, const term_map *others)
{
    r->unknown = unknown;
    r->others = others;
    r->dependents.count = r->solved_count = r->named.count = 0;
    term_map_clear(&r->index_of);
    walker_forget(&r->walk);
}

static void start_solver(univariate *u, uint32_t max_depth, int64_t steps)
{
    u->depth = 0;
    u->max_depth = max_depth;
    u->steps_left = steps;
    u->was_cut = u->is_inexact = false;
}

/* The solver reads only the top operator of each subterm, and finds its operands solved. */
static interval_set solve_bottom_up(guard_reader *r, term formula)
{
    univariate *u = &r->solver;
    start_solver(u, 1, INT64_MAX);
    depends(r, formula);
    for (; r->solved_count < r->dependents.count; r->solved_count++) {
        dependent *d = &r->dependents.items[r->solved_count];
        if (sort_of(u->terms, d->term) == SORT_BOOL) {
            d->sets[true] = univariate_solve(u, d->term, true);
            d->sets[false] = univariate_solve(u, d->term, false);
        } else if (sort_is_numeric(sort_of(u->terms, d->term))) {
            d->is_affine = univariate_add(u, &d->form, NUM_ONE, d->term);
        }
    }
    return atom_set(u, formula, true);
}

interval_set guard_solve(guard_reader *r, term formula, term unknown, const term_map *others)
{
    univariate *u = &r->solver;
    sort s = unknown ? sort_of(u->terms, unknown) : SORT_INT;
    bool is_numbered = s != SORT_INT && s != SORT_BOOL;
    start_question(r, unknown, others);
    start_solver(u, TREE_DEPTH, TREE_STEPS);
    u->data = &r->results;
    u->unknown = is_numbered ? NO_TERM : unknown;
    /* A named value is worth a try even where the solver cannot follow what it leads to. */
    if (is_numbered && depends(r, formula))
        vec_each (d, &r->dependents)
            number_named(r, d->term);
    interval_set set = univariate_solve(u, formula, true);
    env_charge(r->pool->env, (uint64_t)(TREE_STEPS - u->steps_left));
    if (u->was_cut)
        set = solve_bottom_up(r, formula);
    return s == SORT_BOOL ? intervals_intersect(u->data, set, integers_between(u->data, 0, 1))
                          : set;
}

bool guard_depends(guard_reader *r, term t, const term_map *unknowns)
{
    start_question(r, NO_TERM, unknowns);
    return depends(r, t);
}

value guard_value(const guard_reader *r, sort s, int64_t number)
{
    if (s == SORT_INT)
        return value_number(num_of(number));
    return s == SORT_BOOL ? value_bool(number) : r->named.items[number];
}
