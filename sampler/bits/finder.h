/* Finds single solutions of a logic with the SAT solver, and lists them. */
#ifndef SONDE_SAMPLER_BITS_FINDER_H
#define SONDE_SAMPLER_BITS_FINDER_H

#include "sampler/bits/logic.h"
#include "theories/bitvectors/clauses.h"

typedef struct {
    pool *pool; /* its own */
    const bit_logic *logic;
    net_encoder encoder;
    uint64_t *solution; /* by gate: lane 0 has the last one that was found */
    uint64_t *aim;      /* by gate: the solver tries the values of lane 0 first */
    net_vec demands;    /* nets that the solution must have true as well */
    net_vec first;      /* nets that are decided before all others, as true; the last one first */
    literal_vec assumptions;
    index_vec rising;   /* the inputs, by the significance of their bits */
    index_vec order;    /* scratch */
    uint32_t decisions; /* that the last solution took */
} bit_finder;

/* In a child pool of `parent`. It aims at all zeros. */
bit_finder *finder_new(pool *parent, const bit_logic *l);

/* The ticks after which a search counts as hard. */
static inline uint64_t finder_patience(const bit_logic *l)
{
    enum { LEAST_TICKS = 100000, TICKS_PER_GATE = 100 };
    return LEAST_TICKS + TICKS_PER_GATE * (uint64_t)logic_size(l);
}

static inline bool finder_holds(const bit_finder *f, net x)
{
    return lane_holds(f->solution, 0, x);
}

/* Takes the inputs of one lane as the aim. */
void finder_aim(bit_finder *f, const uint64_t *words, uint32_t lane);

/* Makes the aim the solution, if it is one and has all the demands and first nets true. */
bool finder_accept_aim(bit_finder *f);

/* Looks for a solution near the aim. With `random`, it decides in a new order. Only ANSWER_SAT
 * changes `solution`. */
answer finder_solve(bit_finder *f, rng *random, work_quota quota);

/* The same, but the solver keeps the values and the order that it has, and ignores the aim. */
answer finder_solve_again(bit_finder *f, work_quota quota);

/* Adds a net that all later solutions have true. */
void finder_require(bit_finder *f, net x);

/* Finds a solution, and rules it out for good, with all that differ from it only in hidden inputs.
 * Where solutions are few and far between, that finds them all sooner than a lister. */
answer finder_find_other(bit_finder *f, work_quota quota);

/* Goes through the values that some nets have together, in constant space. It uses the finder's
 * demands. */
typedef struct {
    bit_finder *finder;
    net_vec nets;
    bool *is_flipped; /* by net: it has had its other value, given those before it */
    bool is_started;
} bit_lister;

bit_lister lister_of(bit_finder *f, const net *nets, uint32_t count);

/* Of the inputs that are not hidden. */
bit_lister lister_of_inputs(bit_finder *f);

/* ANSWER_UNSAT at the end, after which the list starts again. After ANSWER_UNKNOWN it can go on. */
answer lister_next(bit_lister *l, work_quota quota);

#endif
