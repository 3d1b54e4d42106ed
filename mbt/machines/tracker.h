/* Follows a trace through every state that the model can be in.
 *
 * A layer that has `exact_states` leaves out further states that allow no other traces: those that
 * only take confluent moves in another order and, if asked, those that differ only in dead values.
 */
#ifndef SONDE_MBT_MACHINES_TRACKER_H
#define SONDE_MBT_MACHINES_TRACKER_H

#include "base/map.h"
#include "base/text.h"
#include "mbt/machines/partial.h"
#include "mbt/machines/takers.h"

/* How a state came about. A hidden move starts in the same layer, and others in the one before. */
typedef struct {
    uint32_t from, to;
    action action;
    const value *row;
} layer_edge;

/* Why the system may be in a state that is not tracked. All zeros if it cannot. */
typedef struct {
    bool is_cut_short; /* hidden moves had too many values or outcomes */
    overflow overflow; /* one that it may have gone past, unless this has no variable */
} uncertainty;

static inline bool doubt_remains(uncertainty d)
{
    return d.is_cut_short || d.overflow.variable;
}

/* The distinct states after some steps, closed under hidden moves. */
typedef struct {
    uint32_t count;
    value_vec cells; /* a row for each state */
    vec(layer_edge) edges;
    arena memory;
    partial_set partial;
    uncertainty doubt;
    bool is_reduced; /* it or an earlier layer has taken a confluent move in place of others */
} layer;

/* Whether the layer after a step may be empty only because the state that refuses the input was
 * left out. The steps must then be followed again with ALL_STATES. */
static inline bool refusal_may_be_lost(const step *taken, const layer *after)
{
    return taken->kind == STEP_UNSPECIFIED && after->count == 0 && after->is_reduced;
}

#define ALL_STATES UINT32_MAX /* for `exact_states` */

/* Hidden steps whose rows are worth trying where not all can be. */
typedef struct {
    const step *steps;
    uint32_t count;
} hints;

typedef struct {
    pool *pool; /* of the layers too */
    const transition_system *sys;
    interpreter *interpreter;
    follower follower;
    taker_finder takers;
    bool keeps_edges;
    bool ignores_overflows; /* they block a move as a false guard does, and leave no doubt */
    uint32_t exact_states;
    bool merges_dead_values;  /* the system must then stay as it is */
    bool **live;              /* see liveness.h; null until it is needed */
    index_vec only_successor; /* by state of the layer being closed, or NO_INDEX */
    map seen;
    value_vec state, after;

    /* May be null. Decides whether a move can fire where enumeration cannot. */
    bool (*decide)(void *context, const value *state, const move *m);
    void *context;
} tracker;

tracker tracker_in(pool *p, const transition_system *sys);

/* A new tracker with the settings of another, which must outlive it. */
tracker tracker_like(pool *p, const tracker *other);

static inline const value *layer_state(const tracker *t, const layer *l, uint32_t index)
{
    return l->cells.items + (size_t)index * t->sys->state.slots.count;
}

/* Whether no run from the state reads the slot before it sets it. */
bool tracker_is_dead(tracker *t, const value *state, uint32_t slot_index);

/* The same for layers that have the same states. */
uint64_t layer_hash(tracker *t, const layer *l);

/* These overwrite `to`, which is all zeros or has been used before. The model does not allow the
 * step if `to` is left empty and without doubt. */
void tracker_start(tracker *t, hints next, layer *to);
void tracker_step(tracker *t, const layer *from, const step *taken, hints next, layer *to);

/* Overwrites `to` with the states to which outputs and hidden moves lead from one, which is the
 * first. It is cut short once it has so many edges. The tracker must keep its edges. */
void tracker_listen(tracker *t, const value *state, uint32_t max_edges, layer *to);

/* Whether the move can fire in the loaded state. Sets `unsure` if the answer may be a wrong no. */
bool tracker_can_fire(tracker *t, const value *state, const move *m, bool *unsure);

/* An overflow that the move may meet in the loaded state, with any row. */
uncertainty tracker_find_overflow(tracker *t, const value *state, const move *m);

/* Whether an output or a hidden move is sure to be blocked in the loaded state, by more than an
 * overflow. If that is in doubt, `why` says so. */
bool tracker_is_blocked(tracker *t, const value *state, const move *m, uncertainty *why);

/* In words, for a message that says what cannot be decided. */
void doubt_write(text *out, const transition_system *sys, uncertainty d);

/* The hidden steps from this position in a test on. */
hints hints_at(const test *t, uint32_t position);

#endif
