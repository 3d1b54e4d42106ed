/* What follows for many variables at once where the assertions are only bounds on sums: one ray of
 * the polyhedron shows every variable along it to be unbounded, and one corner of its closure shows
 * every strict bound there to be approached. */
#ifndef SONDE_OPT_CONVEX_H
#define SONDE_OPT_CONVEX_H

#include "analysis/ranges/ranges.h"

typedef struct {
    ranges *ranges;
    uint32_t node_count; /* later ones were made for questions, and are not looked at */
    bool is_convex, is_real;
    bool is_gapless; /* a variable takes every value of its sort between any two that it takes */

    /* By side, and made when first needed. */
    model *rays[2];    /* a direction in which solutions go on for ever */
    model *corners[2]; /* a point to which they come as close as one likes */
} convex_set;

/* At each call, the ranges must have all the assertions, which have a model, and nothing else. */
convex_set *convex_set_of(ranges *r);

/* Whether a node is a leaf that is seen to have no bound at a side, or to come as close as one
 * likes to its open end there. */
bool convex_set_approaches(convex_set *c, uint32_t leaf, range_side side);

#endif
