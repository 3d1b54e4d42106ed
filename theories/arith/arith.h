/* Linear arithmetic over integers and reals, as a theory of the SAT core.
 *
 * Its only atoms are bounds on sums. The encoder writes an equality as two bounds, and defines
 * `ite`, `div`, `mod` and `to_int` by clauses over new variables. A `distinct` has no atom: the
 * theory reads its literal, and those of its members, when it checks.
 */
#ifndef SONDE_THEORIES_ARITH_ARITH_H
#define SONDE_THEORIES_ARITH_ARITH_H

#include "sat/sat.h"
#include "theories/arith/matching.h"

typedef struct arith arith;
typedef uint32_t arith_var;

typedef struct {
    num coefficient;
    arith_var var;
} monomial;

/* Monomials in any order, over different variables, with no zero coefficient. Always copied. */
typedef struct {
    const monomial *monomials;
    uint32_t count;
    num constant;
} arith_sum;

/* Lives in `p`, and adds itself to the core. */
arith *arith_new(pool *p, sat *core);

/* At the root. */
arith_var arith_new_var(arith *a, bool is_integer);

/* The literal for `sum <= 0`, or for `sum >= 0`: the same one for the same bound, however it is
 * scaled, and a constant for an empty sum. Allowed during a search, but not while `a` is running.
 */
literal arith_at_most_zero(arith *a, arith_sum sum);
literal arith_at_least_zero(arith *a, arith_sum sum);

/* While `holds` is true, the sums that are added next differ, if they are in use. They are whole,
 * and so are their coefficients. Such constraints are numbered from 0. */
void arith_new_distinct(arith *a, literal holds);
void arith_add_to_distinct(arith *a, literal in_use, arith_sum value);

/* Says that a variable has the value of the last such sum while that is in use. */
void arith_note_addend(arith *a, arith_var v);

/* A guess at the range of a sum, from the atoms of its variables. False if there is none. */
bool arith_usual_values(arith *a, arith_sum sum, value_run *values);

/* Facts about an integer that clauses already imply, from which its values can be counted. The
 * values ascend. */
void arith_note_gap(arith *a, literal when, arith_var v, value_run values); /* of usual values */
void arith_note_not_equal(arith *a, literal when, arith_var v, num value);
void arith_note_one_of(arith *a, literal when, arith_var v, const num *values, uint32_t count);

/* The rest is for after a final check that ended with FINAL_DONE, before any backtracking. Each
 * function that moves the values keeps every assigned atom and `distinct` true and every integer
 * whole. */

/* Whether two of the sums in use have one value. */
bool arith_distinct_collides(arith *a, uint32_t index);

/* Replaces the infinitesimal by a number, so that `arith_value` can be read. Different values stay
 * different among `apart`, if any are given. */
void arith_fix_values(arith *a, const arith_sum *apart, uint32_t count);

/* Valid until the theory is next called for anything else. */
num arith_value(arith *a, arith_var v);

/* A bound on a sum under the assigned atoms, which lasts as long. False if none is at hand. */
bool arith_end_of(arith *a, arith_sum sum, bool upper, num *end);

/* Moves values where there is slack, so that fewer of these sums are equal by accident. */
void arith_separate(arith *a, const arith_sum *sums, uint32_t count);

/* Moves the values to a random point nearby. */
void arith_shuffle(arith *a, rng *random);

typedef struct {
    bool unbounded; /* the assigned atoms allow ever smaller values, at whole integers too */
    num reached;    /* otherwise the value now is this, */
    bool strict;    /* or as little above it as one likes */
} arith_optimum;

/* Lowers the sum under the assigned atoms by primal simplex. Without integers it reaches the
 * minimum. With them it may stop earlier, but never without the best over the reals for the
 * integer values that it ends on. `reached` lasts as `arith_value` does. */
arith_optimum arith_minimize(arith *a, arith_sum sum);

#endif
