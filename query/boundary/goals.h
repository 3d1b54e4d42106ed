/* The inside of `boundary`, for the files of this folder.
 *
 *   slot_goals.c                          lists and searches the goals of each slot
 *   constraint_goals.c, operator_goals.c  list those of the constraints
 *   constraint_search.c                   searches those
 *   boundary.c                            shares out the work, and packs the goals into rows
 */
#ifndef SONDE_QUERY_BOUNDARY_GOALS_H
#define SONDE_QUERY_BOUNDARY_GOALS_H

#include "analysis/ranges/ranges.h"
#include "opt/partition.h"
#include "query/boundary/boundary.h"
#include "query/packer.h"

/* A program treats the elements of a list alike. Each has goals at its ends, but only so many have
 * the other goals of slots, and those of a rule about each element. */
enum { GOALS_PER_FAMILY = 2 };

/* A goal that a slot or a constraint suggests. It is found without solving, and may be out of
 * reach. The *search* for it makes it precise: it finds the least value, or the least slack. */
typedef struct {
    boundary_goal goal; /* its formula is what must hold for the goal to make sense */
    term slack;         /* to be minimised, or NO_TERM */
    term side;          /* the part of the formula that keeps the slack from being negative */
    term in_use;        /* the part that still has to be stated once the slack has its value */
    term decisive; /* holds when the subject decides the constraint; wanted, but not required */
    term premise;  /* wanted where that cannot be had */
    term telling;  /* wanted as well, or NO_TERM */
    term hint;     /* to be tried first, or NO_TERM */
    uint32_t group;
    uint64_t family;
    uint32_t variant;  /* the goals of a family are counted apart for each */
    uint32_t enough;   /* so many goals of the family will do; or 0 if all are wanted */
    bool is_threshold; /* the subject is in the condition of an `if` */
    bool is_subsumed;  /* finer goals cover it, so it is a goal only if it cannot be met */

    bool is_settled;
    bool is_stalled; /* a larger budget has found nothing better, so it gets no more */
    term reached;    /* the formula of the best result so far, if that is unproved, */
    model *best;     /* and a model of it; or null */
} goal_candidate;

typedef vec(goal_candidate) candidate_vec;

/* The least and the greatest value of a slot's measure, as far as they have been found. */
typedef struct {
    bool is_found[2];
    optimum at[2];
} slot_ends;

typedef struct {
    partition parts;
    const value_order *order;
    pool *pool; /* of the result */
    arena numbers;
    boundary result;
    slot_facts facts;
    effort effort;
    term_map stated;            /* the formulas of the goals so far */
    term_map declared_patterns; /* by the variable of a string */
    map met_families;           /* how many goals each family has */
    candidate_vec candidates;   /* of the constraints, by group */
    slot_ends *ends;            /* by slot */
    term_vec *traits;           /* by group: what is typical of its values */
    const value **typical_rows; /* by group: for when it has no more goals, or null */

    /* Of the group that is being visited. */
    packer packer;
    term_vec formulas;
    candidate_vec searches;
    uint32_t slot_search_count; /* those for slots come first */
    ranges bounds;              /* without a pool until they are needed */
    uint64_t hole_work;         /* spent on looking for holes */
    uint64_t family;            /* of the search under way */
} planner;

/* Adds a goal, unless one with the same formula is there. */
void planner_add(planner *pl, boundary_goal e);

/* The same for a goal that holds in the session's model, unless the search has given up: the goal
 * and the model are then kept in the candidate, until a later round does better. */
void planner_offer(planner *pl, goal_candidate *s, boundary_goal e);

/* Counts the candidate's goal towards those that are enough for its family. */
void planner_count(planner *pl, const goal_candidate *s);

/* Appends to `searches`. */
void list_slot_searches(planner *pl, uint32_t index);

/* Whether the slot's ends are known well enough for the search. */
bool slot_search_is_ready(const planner *pl, const goal_candidate *s);

/* Fills in `candidates`. */
void find_goal_candidates(planner *pl);

/* These two run in a session on the candidate's group, and may leave assumptions behind. */
void search_slot_goal(planner *pl, goal_candidate *c);
void search_constraint_goal(planner *pl, goal_candidate *s);

#endif
