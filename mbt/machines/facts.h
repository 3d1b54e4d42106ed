/* A conjunction of facts in a normal form, from which variables can be projected away.
 *
 * What is known of an Int or a Bool alone is a set of values, and a variable with a single value
 * is replaced by it. The other facts are *relations*. Linear ones have coprime coefficients, and
 * one that the sets imply is dropped. Every operation keeps the solutions exactly; a variable that
 * cannot be projected exactly stays.
 */
#ifndef SONDE_MBT_MACHINES_FACTS_H
#define SONDE_MBT_MACHINES_FACTS_H

#include "mbt/machines/guards.h"
#include "terms/linear.h"

/* The variables of a term, in ascending order, and how many subterms it has. */
typedef struct {
    const term *variables;
    uint32_t count, size;
} support;

typedef struct {
    term variable;
    interval_set values;
    term fixed;  /* its only value, or NO_TERM */
    bool hidden; /* to be projected away */
    bool gone;   /* it has been, and is in no relation */
    bool mark;
} unknown;

typedef struct {
    pool *pool;
    term_store *terms;
    bool contradictory; /* if set, there is no solution; if not, there may still be none */
    vec(unknown) unknowns;
    term_vec relations;

    term_map unknown_of;
    term_vec pending, selected, scratch;
    guard_reader reader;
    linear sum;
    substitution replacement;

    arena lasting;
    walker walk;
    term_map support_of;
    vec(support) supports;
} facts;

facts *facts_new(pool *p, term_store *ts);
void facts_clear(facts *f);
void facts_add(facts *f, term formula);

/* The entry of a variable, made if need be. It moves when another is made. */
unknown *facts_unknown(facts *f, term variable);

/* What is known of one variable alone. */
term facts_domain(facts *f, const unknown *u);

/* Everything that is known of the variables in the relations, as one formula. */
term facts_relations(facts *f);

/* Removes as many of the hidden variables as it can. The facts must have a solution. */
void facts_project(facts *f);

/* All that is known of the variables that are not gone. */
term facts_formula(facts *f);

/* Remembered for good, so the terms must stay. */
support facts_support(facts *f, term t);

bool support_has(support s, term variable);

/* Moves the relations that mention the variable to `selected`. */
void facts_select(facts *f, term variable);

/* Substitutes one variable. */
term facts_replace(facts *f, term t, term variable, term replacement);

#endif
