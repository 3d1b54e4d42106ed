/* A check, as it is put to a search that takes turns with the engine. */
#ifndef SONDE_SMT_QUESTION_H
#define SONDE_SMT_QUESTION_H

#include "smt/solver.h"

typedef struct {
    const term_vec *assertions, *assumptions;
    model *model;   /* for ANSWER_SAT, confirmed by the evaluator */
    term_vec *core; /* for ANSWER_UNSAT */
    pool *pool;     /* of the core, and the parent of scratch space */
} check_question;

/* Whether the assertions and assumptions hold. */
bool solves_question(const check_question *q, model *m);

/* Fills in the core from that of another solver, which had each assumption as the one at its place
 * in `translated`. */
void take_translated_core(const check_question *q, const solver *other, const term *translated);

#endif
