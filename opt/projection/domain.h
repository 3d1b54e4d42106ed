/* The exact set of values that one number can take.
 *
 * The least value not yet covered is found, a whole interval of values around it is proved possible
 * (see polyhedron.h), and so on until none is left.
 */
#ifndef SONDE_OPT_PROJECTION_DOMAIN_H
#define SONDE_OPT_PROJECTION_DOMAIN_H

#include "opt/optimizer.h"
#include "opt/projection/polyhedron.h"

typedef struct {
    /* By their low ends. They overlap only where the set repeats a pattern of several strides. An
     * unbroken run of integers, and a single value, has the stride 0. */
    vec(strided_interval) intervals;
    bool complete; /* otherwise there are more values */

    /* The first of the set's intervals, with no strides: between them lie its holes. */
    interval_set runs;
    bool runs_complete;
} domain;

typedef struct {
    uint32_t intervals; /* the most to give */
    uint64_t rounds;    /* the most models to look around */
    uint64_t work;      /* in ticks */
} domain_limits;

/* For a numeric term, in a session that assumes no more than these formulas state. The result lives
 * in `p`. */
domain domain_find(pool *p, optimizer *o, const term_vec *formulas, term t, domain_limits limits);

#endif
