/* Runs moves on concrete states. It uses the evaluator, and never the solver. */
#ifndef SONDE_MBT_MACHINES_INTERPRETER_H
#define SONDE_MBT_MACHINES_INTERPRETER_H

#include "mbt/machines/guards.h"
#include "mbt/system.h"

typedef struct {
    pool *pool;
    const transition_system *sys;
    model *values; /* the loaded state, and the parameters given since */
    guard_reader reader;

    /* The enumeration of a move's rows. */
    const move *move;
    term_map open; /* the parameters that have no value yet */
    vec(struct choice) choices;
    value_vec row;
    uint32_t tries_left;
    bool started;
    bool incomplete; /* there may be rows that it has not given */
} interpreter;

interpreter *interpreter_new(pool *p, const transition_system *sys);

void interpreter_load(interpreter *it, const value *state);
void interpreter_give(interpreter *it, uint32_t gate_index, const value *row);

/* Overwrites the slots of `state` that the move updates, with copies in the arena. */
void interpreter_advance(interpreter *it, const move *m, arena *a, value *state);

/* Starts on the rows of parameters with which the move's guard holds in the loaded state. */
void interpreter_open(interpreter *it, const move *m);

/* The next such row, which is also given to `values`, or null. It lasts until the next call. */
const value *interpreter_next(interpreter *it);

static inline uint32_t state_location(const transition_system *sys, const value *state,
                                      uint32_t machine_index)
{
    return (uint32_t)state[sys->machines.items[machine_index].slot].number.top;
}

/* For a move that is listed at a location of the state: whether its receiver is in place too. */
static inline bool state_allows(const transition_system *sys, const value *state, const move *m)
{
    const transition *last = move_part(sys, m, m->part_count - 1);
    return state_location(sys, state, last->machine) == last->source;
}

/* Runs a statement for each move `m` in a list of the locations of a state, if all its parts start
 * there. */
#define state_each_listed(m, sys, state, list)                                                     \
    vec_each (m##_machine, &(sys)->machines)                                                       \
        vec_each (m##_index, &(sys)->locations.items[(state)[m##_machine->slot].number.top].list)  \
            for (const move *(m) = &(sys)->moves.items[*m##_index];                                \
                 (m) && state_allows(sys, state, m); (m) = NULL)

#define state_each_move(m, sys, state) state_each_listed(m, sys, state, moves)
#define state_each_own_move(m, sys, state) state_each_listed(m, sys, state, own_moves)

#endif
