/* A second solver for a check whose strings are sliced, ordered or read as numbers. It has the flat
 * forms of the formulas (flatten.h), in which those strings are arithmetic.
 *
 * It follows the scopes of its owner, and is a cache: it starts afresh whenever its plan no longer
 * suits the formulas.
 */
#ifndef SONDE_SMT_FLAT_FLAT_SOLVER_H
#define SONDE_SMT_FLAT_FLAT_SOLVER_H

#include "smt/question.h"

typedef struct flat_solver flat_solver;

typedef struct {
    check_question check;
    const term_vec *preferences;
    rng *random;      /* or null */
    bool is_answered; /* set if the answer is that of the flat solver */
} flat_question;

flat_solver *flat_solver_new(pool *parent, term_store *ts);

/* `assertions` is how many the owner has. A pop may be of a scope that is older than the solver. */
void flat_solver_push(flat_solver *f, uint32_t assertions);
void flat_solver_pop(flat_solver *f);

/* A search that treats strings as words. It has given up if it is unknown with quota to spare. */
typedef answer (*word_search)(void *context, work_quota quota);

/* Takes turns with that search. Its own ANSWER_SAT comes with a model that the evaluator has
 * confirmed, and its ANSWER_UNSAT with a core. */
answer flat_solver_race(flat_solver *f, flat_question *q, work_quota quota, word_search words,
                        void *context);

#endif
