/* Where a system may be after it has gone past a bound of its model.
 *
 * No row holds a list that has overflowed, so such a run goes on as a *partial state*: its
 * locations and the other variables are known, and it takes every move whose guard may hold. A
 * partial state never makes a step allowed. It keeps the verdict open until the steps rule it out,
 * as when the system answers that it is full.
 */
#ifndef SONDE_MBT_MACHINES_PARTIAL_H
#define SONDE_MBT_MACHINES_PARTIAL_H

#include "mbt/machines/interpreter.h"
#include "mbt/machines/suite.h"

typedef struct {
    const value *row;
    const bool *is_unknown; /* by slot; null if all are known */
    overflow cause;
} partial_state;

/* All zeros is the empty set. */
typedef struct {
    vec(partial_state) states;
    bool is_full; /* there were too many, so no step rules them out any more */
} partial_set;

typedef struct {
    pool *pool;
    const transition_system *sys;
    interpreter *interpreter;
    term_map unknown; /* the variables of the move being followed that have no value */
    value *row;
    bool *is_unknown;
} follower;

follower follower_in(pool *p, const transition_system *sys);

/* In each of these, `a` holds the rows of the states that are added to `to`. */

void partial_add(follower *f, partial_state state, partial_set *to, arena *a);

/* Adds the outcome of a move, unless it is sure to be blocked. `taken` is null if it is hidden. */
void partial_fire(follower *f, partial_state from, const move *m, const step *taken,
                  partial_set *to, arena *a);

void partial_step(follower *f, const partial_set *from, const step *taken, partial_set *to,
                  arena *a);

void partial_close_under_hidden_moves(follower *f, partial_set *set, arena *a);

#endif
