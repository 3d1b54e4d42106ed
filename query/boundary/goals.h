/* Finding the goals of a boundary suite. For boundary.c. */
#ifndef SONDE_QUERY_BOUNDARY_GOALS_H
#define SONDE_QUERY_BOUNDARY_GOALS_H

#include "opt/partition.h"
#include "query/boundary/boundary.h"
#include "query/cover.h"

/* A goal that a constraint suggests. It is found without solving, and may be out of reach. */
typedef struct {
    boundary_goal goal; /* its formula is what must hold for the goal to make sense */
    term slack;         /* to be minimised, or NO_TERM */
    term in_use;        /* that the slots which the slack reads are in use */
    term decisive; /* holds when the subject decides the constraint; wanted, but not required */
    uint32_t group;
} goal_candidate;

typedef struct {
    partition parts;
    const value_order *order;
    pool *pool; /* of the result */
    arena numbers;
    boundary result;
    term_map stated;                /* the formulas of the goals so far */
    cover cover;                    /* the goals of the group that is being visited */
    term_vec formulas;              /* of that group */
    vec(goal_candidate) candidates; /* by group */
} planner;

/* Adds a goal, unless one with the same formula is there. */
void planner_add(planner *pl, boundary_goal e);

/* In a session on the slot's group. Leaves no assumption behind. */
void add_slot_goals(planner *pl, uint32_t index);

/* Fills in `candidates`. */
void find_goal_candidates(planner *pl);

/* In a session on the candidate's group. Leaves no assumption behind. */
void add_candidate_goal(planner *pl, const goal_candidate *s);

#endif
