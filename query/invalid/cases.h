/* The ways in which a constraint can fail. For invalid.c. */
#ifndef SONDE_QUERY_INVALID_CASES_H
#define SONDE_QUERY_INVALID_CASES_H

#include "query/invalid/invalid.h"

typedef struct {
    term term;
    bool positive;
    bool needed;  /* only conjunctions lie above it */
    term context; /* when the constraint fails, this makes the term the reason */
} position;

typedef struct {
    position at;
    breach_kind kind; /* BREACH_MISSPELT stands for all near misses */
    term fails;       /* that the atom fails in this way */
    term broken;      /* that, in its context */
    term excess;
    uint64_t family; /* the same for a side that differs only in the element of a list */
    bool shown;      /* by an earlier row, */
    num least;       /* with this excess */
} side;

typedef struct {
    pool *pool;
    term_store *terms;
    const problem *problem;
    term_map first_element; /* by a slot's variable: the slot that it would be in element 0 */
    bool phrased;           /* whether the constraint has the user's own words */
    vec(side) sides;
    vec(position) stack;
    term_map seen[2]; /* by polarity */
    term_vec before;
} side_finder;

side_finder side_finder_for(pool *p, const problem *pr);

/* Replaces `sides`, in the order in which the constraint has them. */
void sides_find(side_finder *f, term formula);

#endif
