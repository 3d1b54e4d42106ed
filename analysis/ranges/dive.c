/* Guessing a model greedily: each variable in turn takes an end of its range. */
#include "analysis/ranges/internal.h"
#include "base/sort.h"

enum {
    PLACING_TRIES = 4,        /* values tried for one leaf before the dive fails */
    MANY_LEAVES = 64,         /* so many get a lazy dive first */
    STEPS_PER_UNIT = 1000000, /* a real goes one such step in from an open end */
};

static int by_term(const void *a, const void *b, void *r)
{
    term first = range_node_at(r, *(const uint32_t *)a)->term;
    term second = range_node_at(r, *(const uint32_t *)b)->term;
    return (first > second) - (first < second);
}

void ranges_list_leaves(ranges *r)
{
    r->leaves.count = 0;
    r->is_opaque = false;
    for (uint32_t node = 0; node < r->nodes.count; node++) {
        term t = range_node_at(r, node)->term;
        if (range_node_at(r, node)->kind != NODE_LEAF || is_defined_leaf(r->terms, t))
            continue;
        term_kind kind = kind_of(r->terms, t);
        r->is_opaque |= kind != TERM_VAR;
        if (kind == TERM_VAR || operator_of(r->terms, t)->is_lookup)
            vec_push(r->pool, &r->leaves, node);
    }
    sort_items(r->pool, r->leaves.items, r->leaves.count, sizeof(uint32_t), by_term, r);
}

/* A value at one side of a range, or else at the other. From an open end it goes only a
 * short way, which leaves room for a long chain of strict comparisons. */
static num some_value(ranges *r, uint32_t leaf, range_side side)
{
    arena *a = &r->numbers;
    const range_end *ends = range_node_at(r, leaf)->ends;
    if (ends[side].kind == RANGE_ENDLESS)
        side = (range_side)!side;
    if (ends[side].kind != RANGE_OPEN)
        return ends[side].kind == RANGE_CLOSED ? ends[side].at : NUM_ZERO;
    num near = num_add(a, ends[side].at, num_fraction(a, side == LOW ? 1 : -1, STEPS_PER_UNIT));
    if (ranges_allow(r, leaf, near))
        return near;
    return num_div(a, num_add(a, ends[LOW].at, ends[HIGH].at), num_of(2));
}

static num wanted_value(ranges *r, uint32_t leaf, dive_aim aim)
{
    const range_node *n = range_node_at(r, leaf);
    range_side side = aim.side;
    if (aim.central && n->ends[LOW].kind != RANGE_ENDLESS && n->ends[HIGH].kind != RANGE_ENDLESS) {
        num sum = num_add(&r->numbers, n->ends[LOW].at, n->ends[HIGH].at);
        num middle = num_floor(&r->numbers, num_div(&r->numbers, sum, num_of(2)));
        if (ranges_allow(r, leaf, middle))
            return middle;
    }
    if (aim.inset && n->whole && n->at_root[side].kind == RANGE_CLOSED) {
        num next = num_add(&r->numbers, n->at_root[side].at, num_of(side == LOW ? 1 : -1));
        if (ranges_allow(r, leaf, next))
            return next;
    }
    return some_value(r, leaf, side);
}

/* Whether the ranges allow the node this value; if so, it keeps it. */
static bool try_value(ranges *r, uint32_t node, num wanted)
{
    ranges_mark mark = ranges_here(r);
    ranges_fix(r, node, wanted);
    if (ranges_propagate(r) && is_single(range_node_at(r, node)->ends))
        return true;
    ranges_undo(r, mark);
    return false;
}

static bool fix_leaf(ranges *r, uint32_t leaf, dive_aim aim)
{
    if (is_single(range_node_at(r, leaf)->ends))
        return !r->is_empty;
    for (uint32_t i = 0; i < PLACING_TRIES && ranges_refresh(r, leaf); i++) {
        num wanted = wanted_value(r, leaf, aim);
        aim.inset = aim.central = false;
        if (try_value(r, leaf, wanted))
            return true;
        for (range_side s = LOW; s <= HIGH; s++)
            if (num_equal(range_node_at(r, leaf)->ends[s].at, wanted) &&
                range_node_at(r, leaf)->ends[s].kind == RANGE_CLOSED)
                ranges_narrow(r, leaf, s, (range_end){wanted, RANGE_OPEN});
    }
    return false;
}

bool ranges_assume_hints(ranges *r, const term_vec *hints)
{
    vec_each (hint, hints) {
        ranges_mark mark = ranges_here(r);
        ranges_assume(r, *hint);
        if (!ranges_propagate(r))
            ranges_undo(r, mark);
    }
    return hints->count == 0 || ranges_sweep(r);
}

static uint32_t leaf_in_turn(const ranges *r, uint32_t start, uint32_t turn)
{
    return r->leaves.items[(start + turn) % r->leaves.count];
}

/* Each leaf only fetches what its neighbours imply. After a sweep that is enough for a chain or a
 * sum, along which propagation would move the far ends of the same ranges again and again. */
static bool dive_lazily(ranges *r, dive_aim aim, uint32_t start)
{
    ranges_mark mark = ranges_here(r);
    for (uint32_t i = 0; i < r->leaves.count && !r->is_empty; i++) {
        uint32_t leaf = leaf_in_turn(r, start, i);
        if (ranges_are_stopped(r))
            return false;
        ranges_fetch(r, leaf);
        if (!r->is_empty && !is_single(range_node_at(r, leaf)->ends))
            ranges_fix(r, leaf, wanted_value(r, leaf, aim));
    }
    if (ranges_evaluate(r))
        return true;
    ranges_undo(r, mark);
    return false;
}

/* Whether the fixed leaves would give every node its value, so that a wrong guess shows. */
static bool suits_lazy_dive(const ranges *r)
{
    if (r->leaves.count < MANY_LEAVES || r->needs_eager_dives || r->is_opaque || r->is_nonlinear)
        return false;
    vec_each (n, &r->nodes)
        if (n->kind == NODE_DISTINCT ||
            (n->kind == NODE_LEAF && kind_of(r->terms, n->term) != TERM_VAR))
            return false;
    return true;
}

bool ranges_dive(ranges *r, dive_aim aim, uint32_t first)
{
    r->pool->env->counters.opt_dives++;
    uint32_t start = 0;
    for (uint32_t i = 0; i < r->leaves.count; i++)
        start = r->leaves.items[i] == first ? i : start;
    if (suits_lazy_dive(r)) {
        int64_t credit = r->credit;
        if (dive_lazily(r, aim, start))
            return true;
        r->credit = credit;
        r->needs_eager_dives = true;
    }
    for (uint32_t i = 0; i < r->leaves.count; i++)
        if (ranges_are_stopped(r) || !fix_leaf(r, leaf_in_turn(r, start, i), aim))
            return false;
    return true;
}

value ranges_value(const ranges *r, uint32_t leaf)
{
    const range_node *n = range_node_at(r, leaf);
    num at = n->ends[LOW].at;
    return sort_of(r->terms, n->term) == SORT_BOOL ? value_bool(num_is_one(at)) : value_number(at);
}

void ranges_fill_model(const ranges *r, model *m)
{
    model_clear(m);
    vec_each (leaf, &r->leaves)
        model_set(m, range_node_at(r, *leaf)->term, ranges_value(r, *leaf));
}
