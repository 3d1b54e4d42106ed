/* An unrolling together with an incremental solver, and k-induction on a pair of those. */
#ifndef SONDE_MBT_DATAFLOW_PROVER_H
#define SONDE_MBT_DATAFLOW_PROVER_H

#include "mbt/dataflow/encode.h"
#include "smt/solver.h"

/* At every step unrolled, the solver has the inputs' ranges, and the invariants if it is valid. */
typedef struct {
    unrolling path;
    term_store *terms;
    solver *solver;
    term_vec invariants;
    uint64_t check_work; /* ticks for one check */
    work_quota quota;    /* once it is spent, every answer is unknown */
} prover;

/* Lives in `p`. */
prover *prover_new(pool *p, const encoding *e, bool from_anywhere);

/* Unrolls up to and including this step, and returns that the path is valid so far. */
term prover_reach(prover *v, uint32_t step);

/* Whether the assumptions can hold together with one of the choices. Changes both vectors. */
answer prover_check(prover *v, term_vec *assumptions, term_vec *choices);

/* After ANSWER_SAT: the stimuli of the first steps, in `a`. */
sequence prover_witness(prover *v, arena *a, uint32_t length);

void prover_add_invariant(prover *v, term invariant);

/* Keeps just those candidates that are, all together, k-inductive (Sheeran, Singh and Stalmarck,
 * 2000), by dropping each that a counterexample breaks (Houdini: Flanagan and Leino, 2001). They
 * then hold at every valid step. `base` starts in the initial state, and `step` anywhere. Calls
 * with one `step` must have k ascending. False, with none kept, if a check was undecided. */
bool prove_by_induction(prover *base, prover *step, uint32_t k, term_vec *candidates);

/* Keeps just those prophecies that no finished test makes, by induction backwards from its last
 * step: if none of them is made at a step, none is fulfilled there, so none was made the step
 * before. `anywhere` has not been unrolled past its first step. */
void refute_prophecies(prover *anywhere, prophecy_vec *candidates);

#endif
