/* What arithmetic tells its checker (checkers/arith/checker.h). Each call stands within CERTIFY. */
#ifndef SONDE_THEORIES_ARITH_CERTIFY_H
#define SONDE_THEORIES_ARITH_CERTIFY_H

#include "checkers/arith/checker.h"
#include "theories/arith/internal.h"
#include "theories/certify.h"

/* Makes the checker, which from then on rules on every conflict, reason and lemma. */
void certify_start(arith *a);

/* Each of these is about the newest of its kind. */
void certify_variable(arith *a);
void certify_slack(arith *a);
void certify_atom(arith *a);
void certify_member(arith *a, arith_sum value);
void certify_gap(arith *a, int64_t open_end); /* an end at that, or its negation, is open */
void certify_bound(arith *a);

/* The literal is meant to say that zero is this bound on the sum. */
void certify_comparison(arith *a, literal l, arith_sum sum, bound_side zero_is);

/* The terms sum to zero. They bound `target`, or with NO_VAR their bounds contradict each other. */
void certify_row(arith *a, const monomial_vec *terms, arith_var target, bound_ref before);

/* The edges of a path, and then the variable and side that they bound together. */
void certify_edge(arith *a, const arith_bound *edge);
void certify_path(arith *a, arith_var v, bound_side s);

/* The row of the tableau, over `divisor`, has a fraction that a cut or the GCD test rests on. */
void certify_split(arith *a, arith_var basic, num divisor);

/* The conflict or lemma rests on this member's differing from the others that are named so. */
void certify_counted(arith *a, const distinct_member *m);

void certify_dropped(arith *a, arith_var v);

#endif
