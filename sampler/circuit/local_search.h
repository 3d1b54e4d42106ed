/* The state of a local search: a point of a circuit that moves. Changing an input updates only the
 * gates that depend on it, and all the changes of a move can be taken back.
 *
 * Invariants: inputs stay within their limits. After `local_search_flush`, each gate has its value,
 * and `broken` holds those outside their limits.
 */
#ifndef SONDE_SAMPLER_CIRCUIT_LOCAL_SEARCH_H
#define SONDE_SAMPLER_CIRCUIT_LOCAL_SEARCH_H

#include "sampler/circuit/circuit.h"

typedef struct {
    wide before;        /* the value when the move began, if `stamp` is the move's */
    wide pending;       /* of a sum: the change that is still to be applied */
    uint32_t stamp;     /* the last move that changed the gate */
    uint32_t broken_at; /* its index in `broken` plus one, or 0 */
} gate_state;

typedef struct {
    pool *pool;
    const circuit *circuit;
    const span *limits;
    wide *point;
    gate_state *states;
    index_vec changed, broken;
    uint32_t move;
    uint64_t *stale;                   /* a bit per gate that waits for an update */
    uint64_t *stale_words;             /* a bit per word of those that is not zero */
    uint32_t stale_count, first_stale; /* of the words */
    uint64_t work;                     /* wires followed so far */
    uint64_t next_poll;                /* a value of `work` */
} local_search;

local_search local_search_in(pool *p, const circuit *c, const span *limits);

/* Goes to the inputs of this point, which may be its own, or the nearest within limits. */
void local_search_place(local_search *ls, const wide *point);

/* Starts a move. It can be undone only if nothing is broken now. */
void local_search_begin(local_search *ls);
void local_search_undo(local_search *ls);

void local_search_set(local_search *ls, gate_id id, wide n); /* an input */
void local_search_flush(local_search *ls);

/* How far a gate has come in this move. */
static inline wide local_search_drift(const local_search *ls, gate_id g)
{
    return ls->states[g].stamp == ls->move ? ls->point[g] - ls->states[g].before : 0;
}

/* Within the current move, changes inputs until nothing is broken and `wanted` holds, which may be
 * NO_RESTRICTION. False if that many steps were not enough. */
bool local_search_repair(local_search *ls, restriction wanted, uint32_t steps, rng *random);

/* ---- directions.c ---- */

/* By how much some gates change at each step. First come all the inputs that change, and then gates
 * that are linear in the inputs. */
typedef struct {
    const int_wire *slopes;
    uint32_t input_count, count;
} move_direction;

typedef vec(move_direction) move_direction_vec;

/* One for each input that can move. If linear equations or thin constraints tie inputs together,
 * also some that follow those. The point must be a solution. */
move_direction_vec local_search_directions(local_search *ls);

/* The numbers of steps that keep the direction's gates within limits. */
span local_search_segment(local_search *ls, move_direction d);
void local_search_advance(local_search *ls, move_direction d, wide steps);

#endif
