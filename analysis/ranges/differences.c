/* What is exact where the formulas only bound variables and their differences. */
#include "analysis/ranges/internal.h"

bool is_difference_node(const ranges *r, const range_node *n)
{
    return n->kind == NODE_SUM && n->term != NO_TERM && n->part_count == 2 &&
           num_is_one(r->links.items[n->first_part].coefficient) &&
           num_equal(r->links.items[n->first_part + 1].coefficient, NUM_MINUS_ONE);
}

void note_new_node(ranges *r)
{
    const range_node *n = &vec_last(&r->nodes);
    bool fits = n->kind == NODE_LEAF ? kind_of(r->terms, n->term) == TERM_VAR
                                     : n->part_count == 0 || is_difference_node(r, n);
    if (fits && r->difference_nodes + 1 == r->nodes.count)
        r->difference_nodes++;
}

void note_unrevised(ranges *r, const range_node *n)
{
    if (!is_difference_node(r, n))
        return;
    for (range_side s = LOW; s <= HIGH; s++) {
        for (uint32_t i = 0; i < 2 && n->ends[s].kind != RANGE_ENDLESS; i++) {
            range_side own = (range_side)(s ^ i);
            r->may_lack_ends |= ends_of_part(r, n, i)[own].kind == RANGE_ENDLESS &&
                                ends_of_part(r, n, !i)[own].kind != RANGE_ENDLESS;
        }
    }
}

static bool is_leaf_among_differences(const ranges *r, uint32_t node)
{
    return r->difference_nodes == r->nodes.count && !r->has_lost_ends && r->queue.count == 0 &&
           range_node_at(r, node)->kind == NODE_LEAF;
}

/* All the leaves without an end at this side can move there together. */
bool ranges_show_unbounded(const ranges *r, uint32_t node, range_side side)
{
    return is_leaf_among_differences(r, node) && !r->may_lack_ends &&
           range_node_at(r, node)->ends[side].kind == RANGE_ENDLESS;
}

/* The leaf can move to its end alone if no difference then passes an end of its own. */
bool ranges_show_approached(ranges *r, uint32_t node, range_side side, model *m)
{
    const range_node *n = range_node_at(r, node);
    if (!is_leaf_among_differences(r, node) || n->ends[side].kind != RANGE_OPEN)
        return false;
    num step = num_sub(&r->numbers, n->ends[side].at, model_number(m, n->term));
    for (uint32_t use = n->last_use; use != NO_LINK; use = r->links.items[use].earlier_use) {
        const range_link *link = &r->links.items[use];
        const range_node *sum = range_node_at(r, link->owner);
        range_side toward = range_side_times(side, link->coefficient);
        num reached =
            num_add_product(&r->numbers, model_number(m, sum->term), link->coefficient, step);
        range_end limit = sum->ends[toward];
        if (limit.kind != RANGE_ENDLESS &&
            is_tighter(closed_at(limit.at), closed_at(reached), toward))
            return false;
    }
    return true;
}
