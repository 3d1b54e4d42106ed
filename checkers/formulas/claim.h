/* A *claim* is a statement of the solver's as a formula in a store of its own.
 *
 * Only the top of the statement is copied. Each term beyond the *reach* is *cut*: it becomes a new
 * variable. So a claim that is valid shows that the statement is. But a point that makes a claim
 * false refutes the statement only if nothing was cut.
 */
#ifndef SONDE_CHECKERS_FORMULAS_CLAIM_H
#define SONDE_CHECKERS_FORMULAS_CLAIM_H

#include "terms/strings/regex.h"

/* An operator on terms of the solver's store. A TERM_AND of one term is that term, of any sort. */
typedef struct {
    term_kind kind;
    uint32_t data;
    const term *args;
    uint32_t count;
} claim_side;

typedef struct {
    const term_store *terms;
    claim_side left, right;
    bool is_implication; /* otherwise an equation */
    bool is_lemma;       /* its Skolem terms have meanings; otherwise they are plain variables */
    const regexes *states;
    uint32_t first_state;
} solver_statement;

/* A Skolem term whose meaning is no term, so it is computed at each point. */
typedef struct {
    term variable;
    term subject; /* a membership, a replacement or an order */
    uint32_t part;
} computed_skolem;

typedef struct {
    pool *pool;
    const solver_statement *statement;
    term_store *terms;
    term formula;
    term_vec variables, constants;
    vec(computed_skolem) computed; /* each depends only on those before it */
    bool is_cut;
    map copies;       /* by term of the statement */
    map state_copies; /* by state */
} formula_claim;

/* Each level reaches twice as far as the one before, from level 0 on. */
formula_claim *claim_new(pool *p, const solver_statement *statement, uint32_t level);

static inline term claim_copy_of(const formula_claim *c, term original)
{
    return map_get(&c->copies, original);
}

/* ---- skolems.c ---- */

typedef enum {
    MEANS_NOTHING,     /* it may have any value */
    MEANS_ASSUMPTION,  /* a bound on a search, which is no fact, and so may be false */
    MEANS_FUNCTION,    /* the function with a body whose twin it is */
    MEANS_PART,        /* a part of an operand of a string operator, or the number of its matches */
    MEANS_FORK,        /* the first position at which two strings differ */
    MEANS_STATE,       /* that the rest of a string is in the language of a state */
    MEANS_LETTER,      /* a function: the code at some position, less that of `a` */
    MEANS_RANK,        /* a function: a number that is ordered as the strings are */
    MEANS_REPLACEMENT, /* a function: replacing the matches of some regular expression */
} skolem_meaning;

/* Of a variable, or of the function that a term applies. */
skolem_meaning meaning_of_skolem(const solver_statement *statement, term t);

/* The terms of the statement that its meaning is made of, beside its own operands. */
void list_skolem_sources(pool *p, const solver_statement *statement, term t, term_vec *sources);

/* The meaning as a term of the claim, once the sources and the operands have their copies. */
term define_skolem(formula_claim *c, term t, const term *args);

/* Gives the computed Skolem terms their values, after a variable has changed. */
void compute_skolems(const formula_claim *c, model *m);

#endif
