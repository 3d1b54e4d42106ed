/* One pass over the constraints, which lists candidates for goals and solves nothing. */
#ifndef SONDE_QUERY_BOUNDARY_SCAN_H
#define SONDE_QUERY_BOUNDARY_SCAN_H

#include "query/boundary/goals.h"
#include "query/patterns/edges.h"

typedef struct {
    planner *planner;
    pool *pool;
    term_store *terms;
    uint32_t constraint, comparisons, disjuncts, branches;
    uint32_t deepest;
    rule_parts parts;
    term_map other; /* for a string slot: the formula "it is none of its literals" */
    condition_walk declarations;
    pattern_edge_table patterns;
    map edged;      /* by family: how many atoms have the goals of their patterns */
    map operations; /* the set of those that have goals */
    uint32_t operation_count;
    linear sum;
} constraint_scan;

/* That a formula holds, and if it can be, decides the constraint. */
static inline goal_candidate deciding_goal(boundary_goal e, const occurrence *at)
{
    return (goal_candidate){.goal = e, .decisive = at->decides, .premise = at->premise};
}

/* For the present constraint. It goes to the group of the variables of `place_in_group`. */
void scan_add_candidate(constraint_scan *sc, goal_candidate s, term place_in_group);

/* Of the latest atom. */
void scan_operators(constraint_scan *sc);

#endif
