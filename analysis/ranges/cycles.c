/* Cycles of differences that cannot hold, as in x < y < z < x. Ranges only creep along them. */
#include "analysis/ranges/internal.h"

/* More passes find cycles whose edges are listed in a worse order, at a linear cost each. */
enum { PASSES = 6 };

/* Of a leaf, for the method of Bellman and Ford. */
typedef struct {
    num distance;
    uint64_t strict; /* infinitesimals to take from it */
    uint32_t parent; /* plus one, or 0 */
    uint32_t walk;   /* the first that came by, plus one */
} path_label;

/* Follows `from - to >= end` for the LOW side of a difference, or its reverse for the HIGH side. */
static void relax(ranges *r, path_label *labels, const range_node *sum, range_side side)
{
    const range_link *parts = &r->links.items[sum->first_part];
    range_end end = sum->ends[side];
    if (end.kind == RANGE_ENDLESS)
        return;
    const path_label *from = &labels[parts[side].part];
    path_label *to = &labels[parts[!side].part];
    path_label better = {(side == LOW ? num_sub : num_add)(&r->numbers, from->distance, end.at),
                         from->strict + (end.kind == RANGE_OPEN), parts[side].part + 1, 0};
    int order = num_compare(better.distance, to->distance);
    if (order < 0 || (order == 0 && better.strict > to->strict))
        *to = better;
}

/* A cycle of parents has a negative weight, however early the passes stop. */
bool ranges_have_cycle(ranges *r)
{
    index_vec order = ranges_by_depth(r);
    path_label *labels = pool_array(r->pool, path_label, order.count + 1);
    for (uint32_t pass = 0; pass < PASSES; pass++) {
        for (uint32_t i = 0; i < order.count && !ranges_are_stopped(r); i++) {
            const range_node *n = range_node_at(r, order.items[pass % 2 ? i : order.count - 1 - i]);
            for (range_side s = LOW; s <= HIGH && is_difference_node(r, n); s++)
                relax(r, labels, n, s);
            r->pool->env->budget.work += 2;
        }
    }
    for (uint32_t walk = 1; walk <= order.count; walk++) {
        uint32_t at = walk;
        for (; at && !labels[at - 1].walk; at = labels[at - 1].parent)
            labels[at - 1].walk = walk;
        if (at && labels[at - 1].walk == walk)
            return true;
    }
    return false;
}
