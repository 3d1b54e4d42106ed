/* Comparing and adding up the ends of ranges, for the files of this folder. */
#ifndef SONDE_ANALYSIS_RANGES_INTERNAL_H
#define SONDE_ANALYSIS_RANGES_INTERNAL_H

#include "analysis/ranges/ranges.h"

#define MISSING_END ((range_end){.kind = RANGE_ENDLESS})

static inline bool is_tighter(range_end a, range_end b, range_side side)
{
    if (a.kind == RANGE_ENDLESS || b.kind == RANGE_ENDLESS)
        return a.kind != RANGE_ENDLESS;
    int order = num_compare(a.at, b.at);
    return order ? (order < 0) == (side == HIGH) : a.kind > b.kind;
}

static inline range_end tighter_end(range_end a, range_end b, range_side side)
{
    return is_tighter(a, b, side) ? a : b;
}

static inline range_end looser_end(range_end a, range_end b, range_side side)
{
    return is_tighter(a, b, side) ? b : a;
}

static inline bool leaves_nothing(range_end low, range_end high)
{
    return high.kind != RANGE_ENDLESS && !is_tighter(beyond(high), low, LOW);
}

static inline bool are_apart(const range_end a[2], const range_end b[2])
{
    return leaves_nothing(a[LOW], b[HIGH]) || leaves_nothing(b[LOW], a[HIGH]);
}

/* Whether a truth value is known to be this. */
static inline bool is_surely(const range_end ends[2], bool truth)
{
    return num_is_zero(ends[!truth].at) != truth;
}

/* Adds an end of a part to a total, or with a `sign` of -1 takes it away. */
static inline void add_to_total(arena *a, range_total *total, num coefficient, range_end end,
                                int sign)
{
    if (end.kind == RANGE_ENDLESS) {
        total->infinite += (uint32_t)sign;
        return;
    }
    total->open += end.kind == RANGE_OPEN ? (uint32_t)sign : 0;
    num share = num_mul(a, coefficient, end.at);
    total->finite = sign > 0 ? num_add(a, total->finite, share) : num_sub(a, total->finite, share);
}

static inline range_end end_of(range_total total)
{
    return total.infinite ? MISSING_END
                          : (range_end){total.finite, total.open ? RANGE_OPEN : RANGE_CLOSED};
}

static inline const range_node *part_of_node(const ranges *r, const range_node *n, uint32_t i)
{
    return range_node_at(r, r->links.items[n->first_part + i].part);
}

static inline const range_end *ends_of_part(const ranges *r, const range_node *n, uint32_t i)
{
    return part_of_node(r, n, i)->ends;
}

/* Which part of its owner a link leads to. */
static inline uint32_t place_of_link(const ranges *r, const range_link *link)
{
    return (uint32_t)(link - r->links.items) - range_node_at(r, link->owner)->first_part;
}

static inline void narrow_both(ranges *r, uint32_t node, const range_end ends[2])
{
    ranges_narrow(r, node, LOW, ends[LOW]);
    ranges_narrow(r, node, HIGH, ends[HIGH]);
}

/* ranges.c */
void ranges_fetch(ranges *r, uint32_t node); /* `ranges_refresh`, without propagation */
bool ranges_evaluate(ranges *r);             /* propagates only upwards, but all the way */

/* differences.c */
bool is_difference_node(const ranges *r, const range_node *n);
void note_new_node(ranges *r);                       /* once it is complete */
void note_unrevised(ranges *r, const range_node *n); /* it is dirty, and propagation has stopped */

/* Each kind of node is narrowed by its parts, and narrows the part of one of its links. */

/* choices.c */
void narrow_choice_node(ranges *r, uint32_t node);
void narrow_chosen(ranges *r, const range_link *link);

/* sets.c */
range_set read_range_set(ranges *r, term t);
void narrow_set_node(ranges *r, uint32_t node);
void narrow_set_subject(ranges *r, const range_link *link);

/* products.c */
void narrow_product_node(ranges *r, uint32_t node);
void narrow_multiplied(ranges *r, const range_link *link);
void narrow_quotient_node(ranges *r, uint32_t node);
void narrow_divided(ranges *r, const range_link *link);

#endif
