/* Says whether a clause is true by the laws of equality, knowing only the term of each literal.
 *
 * It assumes that each literal is false, and puts equal terms in one class. It finds no congruence
 * by itself: it is given pairs of terms as *hints*, and joins those that it sees to be equal. What
 * holds at the root of the search is kept as *facts*.
 *
 * A literal is twice a Boolean variable, plus one if negated, and 0 is true.
 */
#ifndef SONDE_CHECKERS_EQUALITY_CONGRUENCE_H
#define SONDE_CHECKERS_EQUALITY_CONGRUENCE_H

#include "terms/term.h"

typedef struct congruence_checker congruence_checker;

congruence_checker *congruence_checker_new(pool *p, const term_store *ts);

/* A pop forgets the facts since its push. */
void congruence_push(congruence_checker *ch);
void congruence_pop(congruence_checker *ch);

/* Those of the Boolean variables from this one on. */
void congruence_forget_literals(congruence_checker *ch, uint32_t variables);

/* The literal, which is not negated, is true just if the formula is. */
void congruence_declare_atom(congruence_checker *ch, uint32_t literal, term formula);

/* A literal of another theory is true if the terms are equal. Only the last such pair is kept. */
void congruence_declare_consequence(congruence_checker *ch, uint32_t literal, term a, term b);

/* The literal of an atom is true at the root. */
void congruence_assume(congruence_checker *ch, uint32_t literal);

/* Whether the facts make the terms equal in one step. If so, that becomes a fact. */
bool congruence_admits_fact(congruence_checker *ch, term a, term b);

/* Lasts until the next clause. It is quickest to give a pair before those that it rests on. */
void congruence_hint(congruence_checker *ch, term a, term b);

bool congruence_admits_clause(congruence_checker *ch, const uint32_t *literals, uint32_t count);

/* The same for a clause of formulas. */
bool congruence_admits_formulas(congruence_checker *ch, const term *formulas, uint32_t count);

#endif
