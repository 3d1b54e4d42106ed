/* Optimisation on a solver that someone else owns.
 *
 * A *session* starts with a check, and then narrows the set of models step by step: each step
 * keeps what the steps before it achieved. It only assumes, so the solver's assertions and scopes
 * stay as they were, also after a failure. The solver must not change during a session, which
 * may also lift a limit set by `solver_limit_work`.
 *
 *     if (optimizer_start(o, s, assumptions, count) == ANSWER_SAT) {
 *         optimizer_meet(o, objectives, objective_count, PRIORITY_LEX);
 *         optimizer_settle(o, variable, &order);
 *         use(optimizer_model(o));
 *     }
 *
 * Invariant: after ANSWER_SAT there is always a model that the evaluator has confirmed, the best
 * so far. A limit only stops it from getting better; `optimizer_reason` then says why. Call
 * `limits_pause` before reading that model.
 */
#ifndef SONDE_OPT_OPTIMIZER_H
#define SONDE_OPT_OPTIMIZER_H

#include "smt/solver.h"
#include "terms/problem.h"

typedef struct optimizer optimizer;

typedef enum { PRIORITY_LEX, PRIORITY_BOX, PRIORITY_PARETO } priority;

typedef enum {
    OPTIMUM_ATTAINED,
    OPTIMUM_STRICT,    /* models come as close to `value` as one likes, and none reaches it */
    OPTIMUM_UNBOUNDED, /* `value` means nothing */
    OPTIMUM_UNPROVED,  /* `value` is the best so far */
} optimum_kind;

/* Of a term, or of the total penalty of a group of preferences. */
typedef struct {
    optimum_kind kind;
    num value;
    bool has_bound; /* if unproved: no model is better than `bound` */
    num bound;
} optimum;

/* What "least" and "greatest" mean where mathematics gives no answer. */
typedef struct {
    bool greatest;
    num epsilon;         /* how close to come to a strict bound */
    num low, high;       /* stand in for the ends that a number lacks */
    uint32_t max_length; /* of a string that has no longest form */
} value_order;

/* With an epsilon of 0.000001, the signed 32-bit range, and 64 characters. */
value_order value_order_default(bool greatest);

/* In a child pool of `parent`. It can serve any number of sessions, on any solvers of the store,
 * and terms may be rewound between them. */
optimizer *optimizer_new(pool *parent, term_store *ts);
void optimizer_free(optimizer *o);

/* Begins a session. After ANSWER_UNSAT, `solver_core` holds. */
answer optimizer_start(optimizer *o, solver *s, const term *assumptions, uint32_t count);

/* Optimises, and returns an optimum per objective; they last until the next session.
 *
 * PRIORITY_LEX keeps each optimum for the next objective: a strict one at a value within the
 * epsilon, an unbounded one not at all. PRIORITY_BOX keeps none, and ends with a best model for
 * the first objective. PRIORITY_PARETO finds and keeps a point of the front that no earlier call
 * found since `optimizer_forget_front`, and returns null if none is left (or, with
 * `optimizer_reason`, if a limit came first). */
const optimum *optimizer_meet(optimizer *o, const objective *objectives, uint32_t count,
                              priority how);

/* Call it when the assertions or the objectives change. */
void optimizer_forget_front(optimizer *o);

/* For strict optima of objectives; the default is that of `value_order_default`. */
void optimizer_set_epsilon(optimizer *o, num epsilon);

/* To *settle* a term is to give it its least or greatest value, whatever its sort, and keep that.
 * The result is STRICT if the epsilon was needed, and UNBOUNDED if the range or the length limit
 * was. */
optimum_kind optimizer_settle(optimizer *o, term t, const value_order *order);

/* Keeps the formula if it can hold, and says whether it did. */
bool optimizer_keep_if_possible(optimizer *o, term formula);

/* A model is *tidy* if its strings have no control characters, surrogates or spreadsheet formulas
 * that it can do without. Moves to such a model (theories/strings/preference.h). Keeps nothing.
 * Returns the sum of the strings' ranks. */
uint64_t optimizer_tidy(optimizer *o);

/* The best model so far. It lasts until the next call that searches. */
model *optimizer_model(optimizer *o);

/* Null, or why some step of this session could not be finished. */
const char *optimizer_reason(const optimizer *o);

#endif
