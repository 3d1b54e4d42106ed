/* A rover is a point of a circuit that moves. Changing an input updates only the gates that depend
 * on it, and all the changes of a move can be taken back.
 *
 * Invariants: inputs stay within their limits. After `rover_flush`, each gate has its value, and
 * `broken` holds those outside their limits.
 */
#ifndef SONDE_SAMPLER_ROVER_H
#define SONDE_SAMPLER_ROVER_H

#include "sampler/circuit.h"

typedef struct {
    wide before;        /* the value when the move began, if `stamp` is the move's */
    wide pending;       /* of a sum: the change that is still to be applied */
    uint32_t stamp;     /* the last move that changed the gate */
    uint32_t broken_at; /* its index in `broken` plus one, or 0 */
} rover_note;

typedef struct {
    pool *pool;
    const circuit *circuit;
    const span *limits;
    wide *point;
    rover_note *notes;
    index_vec changed, broken;
    uint32_t move;
    uint64_t *stale; /* a bit per gate that waits for an update */
    uint32_t stale_count, first_stale;
    uint64_t work;      /* wires followed so far */
    uint64_t next_poll; /* a value of `work` */
} rover;

rover rover_in(pool *p, const circuit *c, const span *limits);

/* Goes to the inputs of this point, which may be the rover's own, or the nearest within limits. */
void rover_place(rover *r, const wide *point);

/* Starts a move. It can be undone only if nothing is broken now. */
void rover_begin(rover *r);
void rover_undo(rover *r);

void rover_set(rover *r, gate_id id, wide n); /* an input */
void rover_flush(rover *r);

/* How far a gate has come in this move. */
static inline wide rover_drift(const rover *r, gate_id g)
{
    return r->notes[g].stamp == r->move ? r->point[g] - r->notes[g].before : 0;
}

/* Within the current move, changes inputs until nothing is broken and a gate, unless it is NO_GATE,
 * is in the target. False if that many steps were not enough. */
bool rover_repair(rover *r, gate_id goal, span target, uint32_t steps, rng *random);

/* ---- Straight moves ---- */

/* A direction: the change in some gates at each step. The inputs come first, and all are there. The
 * other gates are linear in the inputs. */
typedef struct {
    const wire *slopes;
    uint32_t input_count, count;
} heading;

typedef vec(heading) heading_vec;

/* One for each input that can move. If linear equations or thin constraints tie inputs together,
 * also some that follow those. The rover must be at a solution. */
heading_vec rover_headings(rover *r);

/* The numbers of steps that keep the heading's gates within limits. */
span rover_segment(rover *r, heading h);
void rover_advance(rover *r, heading h, wide steps);

#endif
