/* The edges of the comparisons in guards. As in `sonde boundary`, the neighbour of an integer is 1
 * away, and that of a real is epsilon away, or nearer if that value is not valid.
 */
#ifndef SONDE_MBT_MACHINES_EDGES_H
#define SONDE_MBT_MACHINES_EDGES_H

#include "base/random.h"
#include "opt/optimizer.h"
#include "terms/linear.h"

/* `measure` is compared with `edge`, and its first coefficient is positive. */
typedef struct {
    term measure;
    num edge;
    int outward; /* 1 or -1: the side of the edge on which the comparison is false */
    bool is_whole;
    bool is_equation; /* so it is false on both sides */
} comparison;

/* False unless the atom compares numbers that can vary. `c` lasts until `sum` is used again. */
bool comparison_read(linear *sum, term_store *ts, term atom, comparison *c);

/* The equation that puts the measure so far outside the edge; inside, if that is negative. */
term comparison_at(const comparison *c, term_store *ts, arena *a, num distance);

/* Puts as many of the guards' comparisons on their edges as can be, or else just beside them, in a
 * random order. The optimizer is in a session. */
void hug_edges(pool *p, term_store *ts, optimizer *o, const term_vec *guards, num epsilon,
               rng *random);

#endif
