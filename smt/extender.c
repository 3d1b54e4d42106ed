#include "smt/extender.h"

enum {
    MIN_SATISFIED = 32,      /* with fewer assertions, a search costs as little */
    SATISFIED_PER_ADDED = 8, /* and likewise unless the additions are few beside them */
    MAX_FAILURES = 16,       /* each failure in a row doubles the pause, up to this many */
};

void extender_forget(extender *x)
{
    walker_forget(&x->settled);
    if (x->added.pool)
        pool_free(x->added.pool);
    x->added.pool = NULL;
    x->walked = 0;
    x->has_recursion = false;
}

static void settle(extender *x, const term_vec *assertions, uint32_t count)
{
    const term_store *ts = x->settled.terms;
    for (; x->walked < count; x->walked++) {
        walker_add(&x->settled, assertions->items[x->walked]);
        for (term t; (t = walker_next(&x->settled)) != NO_TERM;)
            if (kind_of(ts, t) == TERM_APPLY && term_definition(ts, term_data(ts, t)))
                x->has_recursion = true;
    }
}

static bool is_settled(const extender *x, term variable)
{
    return term_map_has(&x->settled.seen, variable);
}

static void fix_settled_leaves(const extender *x, ranges *r, model *m)
{
    vec_each (leaf, &r->leaves) {
        term variable = range_node_at(r, *leaf)->term;
        if (!is_settled(x, variable))
            continue;
        value v = model_eval(m, variable);
        bool is_bool = sort_of(r->terms, variable) == SORT_BOOL;
        ranges_fix(r, *leaf, is_bool ? num_of(v.index) : num_copy(&r->numbers, v.number));
    }
}

static bool dive_beside_model(extender *x, model *m, const term_vec *added)
{
    ranges *r = &x->added;
    vec_each (formula, added)
        ranges_assume(r, *formula);
    ranges_list_leaves(r);
    if (r->is_opaque)
        return false;
    fix_settled_leaves(x, r, m);
    if (!ranges_sweep(r) || !ranges_dive(r, (dive_aim){.side = LOW}, NO_NODE))
        return false;
    vec_each (leaf, &r->leaves)
        if (!is_settled(x, range_node_at(r, *leaf)->term))
            model_set(m, range_node_at(r, *leaf)->term, ranges_value(r, *leaf));
    vec_each (formula, added)
        if (!model_holds(m, *formula))
            return false;
    return true;
}

bool extender_try(extender *x, model *m, const term_vec *assertions, uint32_t satisfied)
{
    uint32_t fresh = assertions->count - satisfied;
    if (satisfied < MIN_SATISFIED || fresh > satisfied / SATISFIED_PER_ADDED)
        return false;
    if (x->tries_to_skip > 0) {
        x->tries_to_skip--;
        return false;
    }
    settle(x, assertions, satisfied);
    if (!x->added.pool)
        x->added = ranges_in(pool_new(x->pool), m->terms);
    term_vec added = {.items = assertions->items + satisfied, .count = fresh};
    bool is_extended = !x->has_recursion && dive_beside_model(x, m, &added);
    ranges_clear(&x->added);
    if (is_extended)
        x->failures = 0;
    else if (x->failures < MAX_FAILURES)
        x->failures++;
    x->tries_to_skip = (1U << x->failures) / 2;
    return is_extended;
}
