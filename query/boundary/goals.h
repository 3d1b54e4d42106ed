/* Finding the goals of a boundary suite. For boundary.c. */
#ifndef SONDE_QUERY_BOUNDARY_GOALS_H
#define SONDE_QUERY_BOUNDARY_GOALS_H

#include "opt/partition.h"
#include "query/boundary/boundary.h"

/* A place in a constraint that may give a goal, found without solving. */
typedef struct {
    edge edge;     /* its formula is what must hold for the goal to make sense */
    term slack;    /* to be minimised, or NO_TERM */
    term in_use;   /* that the slots which the slack reads are in use */
    term decisive; /* holds when the subject decides the constraint; wanted, but not required */

    uint32_t group;
} site;

typedef struct {
    partition parts;
    const value_order *order;
    pool *pool; /* of the result */
    arena numbers;
    boundary result;
    term_map stated; /* the formulas of the goals so far */
    const group *group;
    vec(const value *) witnesses; /* by goal: values of the group that meet it, or null */
    size_t witness_values;
    term_vec formulas; /* of the group that is being visited */
    vec(site) sites;   /* by group */
} planner;

/* Adds a goal, unless one with the same formula is there. */
void planner_add(planner *pl, edge e);

/* In a session on the slot's group. Leaves no assumption behind. */
void edges_of_slot(planner *pl, uint32_t index);

/* Fills in `sites`. */
void sites_find(planner *pl);

/* In a session on the site's group. Leaves no assumption behind. */
void edges_of_site(planner *pl, const site *s);

#endif
