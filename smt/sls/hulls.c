#include "smt/sls/hulls.h"

#include "analysis/ranges/ranges.h"
#include "smt/sls/compiler.h"

enum {
    MAX_CASES = 256,      /* of one guard */
    CASE_TICKS = 1 << 23, /* for the cases of all guards */
};

static interval hull_in_ranges(ranges *r, arena *a, term variable)
{
    const range_end *ends = range_node_at(r, ranges_node(r, variable))->ends;
    static const end_kind kinds[] = {
        [RANGE_CLOSED] = END_CLOSED, [RANGE_OPEN] = END_OPEN, [RANGE_ENDLESS] = END_INFINITE};
    interval hull = {.low_end = kinds[ends[LOW].kind], .high_end = kinds[ends[HIGH].kind]};
    if (hull.low_end != END_INFINITE)
        hull.low = num_copy(a, ends[LOW].at);
    if (hull.high_end != END_INFINITE)
        hull.high = num_copy(a, ends[HIGH].at);
    return hull;
}

static bool is_linking_clause(const sls_graph *g, const variable_definitions *d, term formula)
{
    return kind_of(g->terms, formula) == TERM_OR &&
           term_map_get(&d->sole_variable, formula, NO_TERM) == MANY_VARIABLES;
}

/* Fills in the hulls from the ranges, and lists the numbers that still lack an end. */
static void read_hulls(ranges *r, sls_graph *g, index_vec *endless)
{
    endless->count = 0;
    vec_each (v, &g->variables) {
        if (sort_of(g->terms, v->variable) == SORT_STRING)
            continue;
        uint32_t width = term_width(g->terms, v->variable);
        v->hull =
            width > 0 ? values_of_width(&g->data, width) : hull_in_ranges(r, &g->data, v->variable);
        if (!interval_is_finite(v->hull))
            vec_push(r->pool, endless, (uint32_t)(v - g->variables.items));
    }
}

/* Widens the ends to those of a node. */
static void take_in(range_pair *widest, const range_node *n)
{
    for (range_side side = LOW; side <= HIGH; side++) {
        range_end *end = &widest->ends[side], other = n->ends[side];
        if (end->kind == RANGE_ENDLESS || other.kind == RANGE_ENDLESS)
            end->kind = RANGE_ENDLESS;
        else
            *end = closed_at(side == LOW ? num_min(end->at, other.at) : num_max(end->at, other.at));
    }
}

/* Tries each value of a guard, and keeps the ends that the variables have in all of them. */
static void narrow_by_cases(ranges *r, sls_graph *g, term guard, const index_vec *variables,
                            work_quota quota)
{
    interval cases = hull_in_ranges(r, &r->numbers, guard);
    if (sort_of(g->terms, guard) == SORT_REAL || !(interval_width(cases) < MAX_CASES))
        return;
    range_pair *widest = pool_array(r->pool, range_pair, variables->count);
    bool has_case = false;
    for (num n = cases.low; interval_has(&cases, n); n = num_add(&r->numbers, n, NUM_ONE)) {
        if (quota_is_spent(g->terms->env, quota))
            return;
        ranges_mark before = ranges_here(r);
        ranges_fix(r, ranges_node(r, guard), n);
        bool is_possible = ranges_sweep(r);
        for (uint32_t i = 0; is_possible && i < variables->count; i++) {
            term variable = g->variables.items[variables->items[i]].variable;
            const range_node *found = range_node_at(r, ranges_node(r, variable));
            if (!has_case)
                widest[i] = (range_pair){{found->ends[LOW], found->ends[HIGH]}};
            take_in(&widest[i], found);
        }
        has_case |= is_possible;
        ranges_undo(r, before);
    }
    for (uint32_t i = 0; has_case && i < variables->count; i++) {
        uint32_t node = ranges_node(r, g->variables.items[variables->items[i]].variable);
        ranges_narrow(r, node, LOW, widest[i].ends[LOW]);
        ranges_narrow(r, node, HIGH, widest[i].ends[HIGH]);
    }
}

/* In `all(x <= limit for x in xs)`, each bound holds only where the list is long enough. So a
 * number that has no end at first sight may have one for every length, flag or label. */
static bool find_guarded_hulls(ranges *r, sls_graph *g, const variable_definitions *d,
                               index_vec *endless)
{
    term_vec guards = {0};
    term_map is_listed = {0};
    vec_each (formula, &g->formulas) {
        if (!is_linking_clause(g, d, *formula))
            continue;
        ranges_assume(r, *formula);
        term guard = term_map_get(&d->sole_variable, term_arg(g->terms, *formula, 0), NO_TERM);
        if (guard == MANY_VARIABLES || guard == NO_TERM || term_map_has(&is_listed, guard) ||
            sort_of(g->terms, guard) >= SORT_STRING)
            continue;
        term_map_set(r->pool, &is_listed, guard, true);
        vec_push(r->pool, &guards, guard);
    }
    work_quota quota = quota_of(g->terms->env, CASE_TICKS);
    for (uint32_t i = 0; i < guards.count && endless->count > 0; i++) {
        narrow_by_cases(r, g, guards.items[i], endless, quota);
        if (!ranges_sweep(r))
            return false;
        read_hulls(r, g, endless);
        if (quota_is_spent(g->terms->env, quota))
            break;
    }
    return true;
}

/* Clauses are left out at first: there may be very many, and they seldom narrow a range. */
bool find_hulls(pool *scratch, sls_graph *g, const variable_definitions *d)
{
    ranges r = ranges_in(pool_new(scratch), g->terms);
    vec_each (formula, &g->formulas)
        if (!is_linking_clause(g, d, *formula))
            ranges_assume(&r, *formula);
    index_vec endless = {0};
    bool has_model = ranges_sweep(&r);
    if (has_model)
        read_hulls(&r, g, &endless);
    if (endless.count > 0)
        has_model = find_guarded_hulls(&r, g, d, &endless);
    pool_free(r.pool);
    return has_model;
}
