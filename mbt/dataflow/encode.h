/* A netlist as a transition system, and that system unrolled over steps.
 *
 * The state has a slot for each wire that is read under a `pre`. Observation looks forwards in
 * time, so it is encoded with *prophecies*: an extra input for each register says that the value
 * going into it will be observed, and the guard of the next step holds it to that.
 */
#ifndef SONDE_MBT_DATAFLOW_ENCODE_H
#define SONDE_MBT_DATAFLOW_ENCODE_H

#include "mbt/dataflow/trace.h"
#include "mbt/system.h"

typedef struct {
    term made;      /* at this step, that the register will be observed at the next */
    term fulfilled; /* the register is observed at this step */
} prophecy;

typedef vec(prophecy) prophecy_vec;

/* How the values that the model leaves open are read. */
typedef enum {
    UNKNOWNS_SIMULATED, /* as by a strict trace, so that a solution is a test */
    UNKNOWNS_FREE,      /* they may be anything, so that a proof holds whatever they are */
} unknowns_reading;

typedef struct {
    const netlist *netlist;
    unknowns_reading reading;
    transition_system system; /* its first parameters are the netlist's inputs */
    term *value;              /* by wire */
    term *stimuli;            /* by stimulus: a parameter, or a variable of the initial state */
    term ranges;              /* of the inputs */
    term first_ranges;        /* of the variables in the initial state */
    term *observed;           /* by wire of the model, after `encode_observation` */
    term settled;             /* this step makes no prophecy, so a test may end with it */
    prophecy_vec prophecies;
} encoding;

/* Lives in `p`, with a term store of its own. */
encoding *encode_netlist(pool *p, const netlist *c, unknowns_reading reading);

/* That the `unknown` of a wire or goal is false. Free values are as good as known. */
term encode_known(const encoding *e, wire_id unknown);

/* Comes before any unrolling. */
void encode_observation(encoding *e, flow_oracle o);

/* An operator that has no memory, on these operands. `word` is the type of its result. */
term encode_operator(term_store *ts, machine_word word, wire_op op, const term operands[3]);

/* 0 and 1 stand for false and true. */
term encode_constant(term_store *ts, sort s, num n);

typedef struct {
    substitution terms; /* from those of the system to those of this step */
    const term *state;
    term valid; /* the guard holds at this step and all before it */
} unrolled_step;

typedef struct {
    pool *pool;
    const encoding *encoding;
    bool from_anywhere; /* the first state is free, and not the initial one */
    vec(unrolled_step) steps;
} unrolling;

void unroll_step(unrolling *u);

/* A term of the system at a step that has been unrolled. */
static inline term unrolled(unrolling *u, term t, uint32_t step)
{
    return substitute(&u->steps.items[step].terms, t);
}

#endif
