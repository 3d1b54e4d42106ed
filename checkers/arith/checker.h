/* The checker of linear arithmetic says whether a clause is true, knowing only what its literals
 * mean.
 *
 * It assumes that each literal is false, and looks for a contradiction with the *facts*: the bounds
 * that hold at the root of the search. The theory shows the way by *hints*, such as the multipliers
 * of a Farkas combination. The checker works each step out anew, and ignores a hint that is wrong.
 *
 * Variables and members are numbered from 0 as they are declared. A literal is twice a Boolean
 * variable, plus one if negated, and 0 is true. Numbers are copied.
 */
#ifndef SONDE_CHECKERS_ARITH_CHECKER_H
#define SONDE_CHECKERS_ARITH_CHECKER_H

#include "base/num.h"

typedef struct arith_checker arith_checker;

/* A lemma is undecided only if its check needs a number beyond the limit of base/num.h. */
typedef enum { RULING_WRONG, RULING_VALID, RULING_UNDECIDED } ruling;

/* An end of a range. All zeros is an open end. */
typedef struct {
    num at;
    bool exists, is_strict;
} checked_end;

/* Whether a literal that is no atom is true at the root. */
typedef bool (*is_fact_fn)(void *context, uint32_t literal);

arith_checker *arith_checker_new(pool *p, is_fact_fn is_fact, void *context);

/* A pop forgets the declarations and facts since its push. */
void checker_push(arith_checker *ch);
void checker_pop(arith_checker *ch);

/* Adds to *the sum*, which the next function that speaks of it takes. */
void checker_add_term(arith_checker *ch, num coefficient, uint32_t var);
void checker_subtract_term(arith_checker *ch, num coefficient, uint32_t var);

/* ---- What literals mean ---- */

void checker_declare_variable(arith_checker *ch, bool is_integer);

/* The last variable is a name for the sum. */
void checker_define_variable(arith_checker *ch);

/* The literal, which is not negated, says `var <= at` or `var < at`. */
void checker_declare_atom(arith_checker *ch, uint32_t literal, uint32_t var, num at,
                          bool is_strict);

/* While `holds` is true, the members of one group that are in use differ. This member's value is
 * the sum plus `constant`. Unless the sum is empty, it is a multiple of `var`. */
void checker_declare_member(arith_checker *ch, uint32_t group, uint32_t holds, uint32_t in_use,
                            uint32_t var, num constant);

/* The variable has the value of the last member while that is in use. */
void checker_declare_addend(arith_checker *ch, uint32_t var);

/* While the literal is true, the integer has no value from `first` to `last`. */
void checker_declare_gap(arith_checker *ch, uint32_t when, uint32_t var, checked_end first,
                         checked_end last);

/* The literal of an atom is true at the root. */
void checker_assume(arith_checker *ch, uint32_t literal);

/* ---- Hints, which last until the next ruling on a clause or a fact ---- */

/* The sum is always zero, so its other terms bound the last. Rows are used by ascending `order`. */
void checker_hint_row(arith_checker *ch, uint32_t order);

/* The sum is always zero. Divided by `divisor`, its integers cannot make up the fraction that is
 * left when the others are fixed, or stand at the bounds that the next function gives. */
void checker_hint_split(arith_checker *ch, num divisor);

/* The cut of that split is that the `weight * (var - at)` add up to 1 or more. It bounds the
 * variable of the clause's last literal. */
void checker_hint_weight(arith_checker *ch, uint32_t var, num weight, num at);

/* The variable is fixed. The integer solutions of all such equations leave the variable of the
 * clause's last literal no value. */
void checker_hint_equation(arith_checker *ch, uint32_t var);

/* These members have too few values between them, or are two that the last literal makes equal. */
void checker_hint_member(arith_checker *ch, uint32_t member);

/* Since those members differ, this variable, which adds them up, is out of its bounds. */
void checker_hint_total(arith_checker *ch, uint32_t var);

/* ---- Rulings ---- */

ruling checker_rule_on_clause(arith_checker *ch, const uint32_t *literals, uint32_t count);

/* Whether the bound follows from the facts. It becomes one. */
ruling checker_rule_on_fact(arith_checker *ch, uint32_t var, bool is_upper, checked_end end);

/* Whether the facts make the variable 0 outside all scopes. Hints may leave it out from now on. */
ruling checker_rule_on_zero(arith_checker *ch, uint32_t var);

/* Whether the literal says just that the sum plus `constant` is at most zero, or at least zero. */
ruling checker_rule_on_atom(arith_checker *ch, uint32_t literal, num constant, bool is_at_most);

#endif
