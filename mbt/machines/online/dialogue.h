/* One test of a running system, judged by ioco (Tretmans, 1996): each output, and each silence,
 * must be one that the model allows after the steps so far.
 *
 * The tester waits only where the model allows an output. Elsewhere it just looks. An output that
 * comes unasked is still noticed, at the latest before the answer to the reset that ends the test.
 */
#ifndef SONDE_MBT_MACHINES_ONLINE_DIALOGUE_H
#define SONDE_MBT_MACHINES_ONLINE_DIALOGUE_H

#include "mbt/machines/stepper.h"

typedef enum {
    AWAIT_NOTHING,
    AWAIT_OPTIONAL, /* the model allows silence too */
    AWAIT_OUTPUT,
    AWAIT_RESET,
} awaited;

typedef enum {
    HEARD_OUTPUT,
    HEARD_NOTHING,
    HEARD_RESET,   /* only for AWAIT_RESET */
    HEARD_TROUBLE, /* the system has ended, or does not keep to the protocol */
} heard;

/* The way to the system. Those that return a bool return false for trouble. */
typedef struct {
    void *context;
    bool (*send)(void *context, const step *input); /* or a reset, for null */
    heard (*receive)(void *context, awaited what, arena *a, step *output);
    bool (*recover)(void *context); /* to the initial state, after a test that was broken off */
} system_link;

/* From best to worst. */
typedef enum {
    TALK_GOES_ON,
    TALK_PASSED,
    TALK_CROSSED,  /* an input crossed an output, and may have come where it is unspecified */
    TALK_OPEN,     /* the last step of the log is undecided; see `doubt` */
    TALK_REJECTED, /* the last step of the log is not allowed */
    TALK_TROUBLE,
} talk_status;

#define ALL_OUTPUTS UINT32_MAX

/* An input, and when to send it. */
typedef struct {
    step input;                 /* its move is the one that should take it, or NO_INDEX */
    uint32_t listens;           /* for so many outputs first, or ALL_OUTPUTS */
    uint64_t states;            /* the `layer_hash` before it, when it was planned or last sent */
    const uint32_t *next_moves; /* the hidden moves and outputs that it should lead to */
    uint32_t next_count;
    uint32_t past_count;
    const step *past; /* the steps before it in the log that it comes from; see borrow.h */
} cue;

typedef vec(cue) cue_vec;

typedef struct {
    pool *pool;
    const transition_system *sys;
    system_link link;
    stepper *stepper;
    tracker *tracker; /* the stepper's */
    bool needs_recovery;

    /* Of the present test. */
    talk_status status;
    uncertainty doubt;
    arena memory;
    test observed; /* the steps in the order in which the tester saw them */
    test log;      /* the same in an order that the model allows, if there is one */
    cue_vec sent;
    uint32_t outputs_since_input;
    bool has_early_input; /* one was sent while an output may have been on its way */
    bool awaits_reset;
    bool has_borrowed; /* an input was changed to follow an output */
    map states_since_input;
} dialogue;

dialogue *dialogue_new(pool *p, const transition_system *sys, system_link link, uint64_t seed);

/* Starts a test. False, with TALK_TROUBLE, if the system cannot be brought back to its initial
 * state. */
bool dialogue_begin(dialogue *d);

/* Takes at most so many outputs. It stops sooner at a silence, where the model allows no output,
 * and where outputs have led back to the same states, as a heartbeat does. */
void dialogue_listen(dialogue *d, uint32_t most);

/* The model must allow the input. It is copied. */
void dialogue_send(dialogue *d, const step *input);

/* Takes the outputs that are left, and resets the system. */
void dialogue_end(dialogue *d);

static inline bool dialogue_goes_on(const dialogue *d)
{
    return d->status == TALK_GOES_ON;
}

static inline bool dialogue_has_failed(const dialogue *d)
{
    return d->status >= TALK_REJECTED;
}

/* Whether the model may give an output in one of these states. */
bool layer_may_output(tracker *t, const layer *l);

static inline uint32_t step_width(const transition_system *sys, const step *s)
{
    return s->row ? sys->gates.items[s->gate].parameters.slots.count : 0;
}

static inline bool step_is_output(const transition_system *sys, const step *s)
{
    return s->kind == STEP_VISIBLE && direction_of_gate(sys, s->gate) == GATE_OUTPUT;
}

/* Whether a value of the one may stand in the other, for so many slots. */
bool slots_are_alike(const term_store *ts, const slot *x, const slot *y, uint32_t count);

/* With a row of its own. */
step step_copy(arena *a, const transition_system *sys, step s);

#endif
