/* Two searches for formulas with products, which take turns with the solver. That one corrects a
 * product near its value (theories/arith/products.c), and so proves little that holds at all
 * scales.
 *
 * Branch and prune (bisect.c) decides formulas on a few bounded integers.
 *
 * Algebra (algebra.c) multiplies the formulas out, and makes each power product a variable of a
 * linear problem, which a solver of its own checks. If that has a model, then products of two
 * comparisons that hold there, and squares, give linear lemmas that the model breaks. This builds a
 * Positivstellensatz certificate on demand, in the manner of Sherali and Adams (1990).
 */
#ifndef SONDE_SMT_NONLINEAR_NONLINEAR_H
#define SONDE_SMT_NONLINEAR_NONLINEAR_H

#include "smt/question.h"

/* These keep nothing from one call to the next, and need a quota that is limited. ANSWER_UNKNOWN
 * with quota to spare means that more work would not help. */
answer check_by_bisection(const check_question *q, work_quota quota);
answer check_by_algebra(const check_question *q, work_quota quota);

#endif
