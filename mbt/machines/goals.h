/* What tests of a machine are to reach.
 *
 * Every criterion comes down to *ways*. A way is something that can happen while a machine is at a
 * location: a move, an input that no transition takes, or just being there, in each case with a
 * condition. A goal is reached by any one of its ways, so search, proof and simulation need to know
 * nothing of criteria.
 */
#ifndef SONDE_MBT_MACHINES_GOALS_H
#define SONDE_MBT_MACHINES_GOALS_H

#include "mbt/coverage.h"
#include "mbt/system.h"
#include "terms/model.h"

typedef enum {
    COVER_STATES,
    COVER_TRANSITIONS,
    COVER_PAIRS,
    COVER_MCDC,
    COVER_BOUNDARY,
    COVER_UNSPECIFIED,
    COVER_PURPOSE,
} criterion;

/* One step of a path, or a condition between two steps. */
typedef struct {
    uint32_t move;    /* or NO_INDEX */
    uint32_t refused; /* a gate on which no transition takes the input, or NO_INDEX */
    term condition;   /* on the state before it, and on the parameters of its gate */
} action;

typedef vec(action) action_vec;

static inline action action_move(uint32_t move_index, term condition)
{
    return (action){move_index, NO_INDEX, condition};
}

static inline action action_check(term condition)
{
    return (action){NO_INDEX, NO_INDEX, condition};
}

static inline bool action_is_step(action a)
{
    return a.move != NO_INDEX || a.refused != NO_INDEX;
}

static inline uint32_t action_gate(const transition_system *sys, action a)
{
    return a.move == NO_INDEX ? a.refused : sys->moves.items[a.move].gate;
}

typedef struct {
    uint32_t goal, location;
    action action;
} way;

typedef struct {
    criterion criterion;
    goal_status status;
    uint32_t location;
    uint32_t transition; /* NO_INDEX for states and unspecified inputs */
    uint32_t other;      /* the first transition of a pair, or the unspecified gate */
    term subject;        /* the deciding condition, or the equation of an edge */
    uint32_t first_way, way_count;
    const char *words;  /* the condition as it was written, or null if `subject` says it as well */
    bool is_denied;     /* the goal is that those words are false */
    const char *nuance; /* for an edge: where it lies */
} goal;

/* `reach` any of some consecutive transitions, or else a condition on the state. */
typedef struct {
    uint32_t transition;       /* the first, or NO_INDEX */
    uint32_t transition_count; /* they differ only in their ends */
    term condition;
    uint32_t location; /* where that happens, or NO_INDEX if it could be anywhere */
} stage;

typedef struct {
    const char *name;
    place where;
    vec(stage) stages;
    index_vec avoided_transitions;
    term avoided; /* a condition on the state */
} purpose;

typedef struct {
    pool *pool;
    const transition_system *sys;
    vec(goal) goals;
    vec(way) ways;
    index_vec *ways_at; /* by location */
    index_vec *ways_by_move, *moveless_ways_at;
    uint32_t first_memory; /* with pairs: the slot that has the first machine's last transition */
    bool has_refusals;
    uint32_t left_out;      /* goals that only an unspecified input could reach */
    const purpose *purpose; /* if so, that is the only goal, and it has no ways */
} goal_set;

/* `criteria` has the bit `1 << c` for each. For pairs, the system gets a slot for each machine that
 * remembers its last transition. `epsilon` is how far the neighbour of a real is. */
goal_set *goals_new(pool *p, transition_system *sys, unsigned criteria, num epsilon);

goal_set *goals_of_purpose(pool *p, const transition_system *sys, const purpose *wanted);

/* For goals of one's own. A way is added to the latest goal. */
goal_set *goals_empty(pool *p, const transition_system *sys);
void goals_add(goal_set *set, goal g);
void goals_add_way(goal_set *set, action a);

/* Includes all the ways at a location that make this move, or with NO_INDEX, that make none. */
static inline const index_vec *ways_with(const goal_set *set, uint32_t at, uint32_t move_index)
{
    return move_index == NO_INDEX ? &set->moveless_ways_at[at] : &set->ways_by_move[move_index];
}

/* Appends the goals that an action reaches. `values` has the state before it, which is also given
 * as a row, and its parameters. The action's own condition is ignored. */
void goals_reached(const goal_set *set, model *values, const value *state, action taken, pool *p,
                   index_vec *reached);

/* The stage that a purpose is at after a move, or NO_INDEX if it avoids the move. */
uint32_t purpose_after_move(const purpose *wanted, uint32_t stage_index, const move *m);

void goals_count(const goal_set *set, uint32_t counts[GOAL_STATUS_COUNT]);

#endif
