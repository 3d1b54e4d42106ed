/* The incremental solver: a stack of assertions, and checks under assumptions.
 *
 * The search state is only a cache of that stack. It is built at the first check, so a solver that
 * is never checked costs next to nothing, and it is rebuilt if a failure unwinds through it, so a
 * solver stays usable after any failure. Several solvers may share a term store.
 *
 * Terms: a solver remembers the terms that it has seen or made until the scope in which it did so
 * is popped. So take a `terms_mark` after `solver_push`, and rewind to it after `solver_pop`.
 */
#ifndef SONDE_SMT_SOLVER_H
#define SONDE_SMT_SOLVER_H

#include "sat/sat.h"
#include "terms/model.h"

typedef struct solver solver;

/* In a child pool of `parent`. */
solver *solver_new(pool *parent, term_store *ts);
void solver_free(solver *s);

/* Lets a first check without assumptions use steps that keep satisfiability but lose
 * solutions, such as symmetry breaking. They are undone if anything more is asserted or assumed. */
void solver_allow_pruning(solver *s);

/* It never flattens its strings into characters. For the solver that has the flat forms. */
void solver_keep_words(solver *s);

void solver_assert(solver *s, term formula);
void solver_push(solver *s);
void solver_pop(solver *s);
uint32_t solver_scope_count(const solver *s);
const term_vec *solver_assertions(const solver *s); /* those in force, as they were given */

/* Assumptions are any formulas. ANSWER_SAT is given only once the evaluator has confirmed a model.
 * Limits on time and work give ANSWER_UNKNOWN; only a lack of memory unwinds. */
answer solver_check(solver *s, const term *assumptions, uint32_t count);

/* After ANSWER_UNKNOWN: why. */
const char *solver_reason(const solver *s);

/* After ANSWER_SAT. It belongs to the solver, and lasts until the next check or pop; asserting and
 * pushing leave it alone. Variables that are in no assertion have their defaults. */
model *solver_model(solver *s);

/* After ANSWER_UNSAT: assumptions that cannot hold with the assertions, in the order given. */
const term_vec *solver_core(const solver *s);

/* Shrinks the core until no member can be left out. False if a limit stopped that; it is still a
 * core then. */
bool solver_minimize_core(solver *s);

/* Each later check gives up after this many ticks; 0 means never. For work that is optional. */
void solver_limit_work(solver *s, uint64_t ticks);

/* The next check tries to make this formula true before it decides anything else that is not
 * assumed. Later preferences go before earlier ones. A hint only. */
void solver_prefer(solver *s, term formula);

/* While `random` is not null, each check draws new phases and decision order, and moves the
 * numbers of its model to a random point nearby. */
void solver_randomize(solver *s, rng *random);

/* The least value of a term among the models with the same truth values. */
typedef struct {
    bool unbounded; /* there are models with ever smaller values */
    num reached;    /* otherwise the objective is this in the model, */
    bool strict;    /* or there are models as little above it as one likes */
    bool is_open;   /* it would be unbounded, but for what plug-ins may say of those models */
} local_minimum;

/* As `solver_check`, and then lowers a numeric term as far as the truth values found allow (see
 * `arith_minimize`). Beside products, string operators or recursion it does not move. `reached`
 * lasts as long as the model. */
answer solver_check_minimizing(solver *s, const term *assumptions, uint32_t count, term objective,
                               local_minimum *result);

#endif
