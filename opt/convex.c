#include "opt/convex.h"

#include "base/union_find.h"
#include "opt/internal.h"

/* Integers leave no gaps under a totally unimodular matrix: one of differences, or one of ones and
 * minus ones whose graph has no cycle. */
static bool is_unimodular(ranges *r)
{
    uint32_t *parents = pool_array(r->pool, uint32_t, r->nodes.count + 1);
    bool are_differences = true;
    bool is_forest = true;
    for (uint32_t node = 0; node < r->nodes.count; node++) {
        const range_node *n = range_node_at(r, node);
        int signs = 0;
        parents[node] = node;
        for (uint32_t i = 0; i < n->part_count; i++) {
            const range_link *link = &r->links.items[n->first_part + i];
            if (!num_is_one(num_abs(&r->numbers, link->coefficient)))
                return false;
            signs += num_sign(link->coefficient);
            is_forest &= union_find_root(parents, link->part) != node;
            parents[union_find_root(parents, link->part)] = node;
        }
        are_differences &= n->part_count <= 2 && signs == 0;
    }
    return are_differences || is_forest;
}

convex_set *convex_set_of(ranges *r)
{
    convex_set *c = pool_make(r->pool, convex_set);
    *c = (convex_set){
        .ranges = r, .node_count = r->nodes.count, .is_convex = !r->has_lost_ends, .is_real = true};
    bool is_whole = true;
    vec_each (n, &r->nodes) {
        c->is_convex &= (n->kind == NODE_SUM && n->term != NO_TERM) ||
                        (n->kind == NODE_LEAF && kind_of(r->terms, n->term) == TERM_VAR);
        c->is_real &= !n->whole;
        is_whole &= n->whole;
    }
    c->is_gapless = c->is_convex && (c->is_real || (is_whole && is_unimodular(r)));
    return c;
}

static term within(term_store *ts, term t, range_side side, num end)
{
    return (side == LOW ? term_ge : term_le)(ts, t, term_constant(ts, end));
}

/* Guesses a solution of the bounds with every end closed or, for a ray, moved to 0. As many leaves
 * as can be are at this side. The model is empty if the guess fails. */
static model *guess_point(const convex_set *c, range_side side, bool is_ray)
{
    term_store *ts = c->ranges->terms;
    ranges r = ranges_in(pool_new(c->ranges->pool), ts);
    term_vec bounds = {0};
    term_vec hints = {0};
    for (uint32_t node = 0; node < c->node_count; node++) {
        const range_node *n = range_node_at(c->ranges, node);
        if (sort_of(ts, n->term) == SORT_BOOL)
            continue;
        for (range_side s = LOW; s <= HIGH; s++)
            if (n->ends[s].kind != RANGE_ENDLESS)
                vec_push(r.pool, &bounds,
                         within(ts, n->term, s, is_ray ? NUM_ZERO : n->ends[s].at));
        if (is_ray && n->kind == NODE_LEAF)
            vec_push(r.pool, &hints, within(ts, n->term, !side, num_of(side == LOW ? -1 : 1)));
    }
    vec_each (bound, &bounds)
        ranges_assume(&r, *bound);
    bool found = ranges_sweep(&r) && ranges_assume_hints(&r, &hints);
    ranges_list_leaves(&r);
    found = found && ranges_dive(&r, (dive_aim){.side = side}, NO_NODE);
    model *m = model_new(c->ranges->pool, ts);
    if (found)
        ranges_fill_model(&r, m);
    vec_each (bound, &bounds)
        found = found && model_holds(m, *bound);
    pool_free(r.pool);
    if (!found)
        model_clear(m);
    return m;
}

bool convex_set_approaches(convex_set *c, uint32_t leaf, range_side side)
{
    const range_node *n = range_node_at(c->ranges, leaf);
    bool is_ray = n->ends[side].kind == RANGE_ENDLESS;
    if (!c->is_convex || leaf >= c->node_count || n->kind != NODE_LEAF ||
        (!is_ray && !(c->is_real && n->ends[side].kind == RANGE_OPEN)))
        return false;
    model **point = is_ray ? &c->rays[side] : &c->corners[side];
    if (!*point)
        *point = guess_point(c, side, is_ray);
    if ((*point)->bindings.count == 0)
        return false;
    num at = model_number(*point, n->term);
    return is_ray ? num_sign(at) == (side == LOW ? -1 : 1) : num_equal(at, n->ends[side].at);
}
