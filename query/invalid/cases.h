/* The ways in which a constraint can fail. For invalid.c. */
#ifndef SONDE_QUERY_INVALID_CASES_H
#define SONDE_QUERY_INVALID_CASES_H

#include "analysis/conditions.h"
#include "query/invalid/invalid.h"

typedef struct {
    occurrence at;
    breach_kind kind; /* BREACH_MISSPELT stands for all near misses */
    term fails;       /* that the atom fails in this way */
    term broken;      /* that, and nothing masks the atom */
    term excess;
    uint64_t family; /* the same for a case that differs only in the element of a list */
    bool shown;      /* by an earlier row, */
    num least;       /* with this excess */
} violation_case;

typedef struct {
    pool *pool;
    term_store *terms;
    const problem *problem;
    term_map first_element; /* by a slot's variable: the slot that it would be in element 0 */
    bool phrased;           /* whether the constraint has the user's own words */
    vec(violation_case) cases;
    condition_walk walk;
} violation_finder;

violation_finder violation_finder_for(pool *p, const problem *pr);

/* Replaces `cases`, in the order in which the constraint has them. */
void find_violation_cases(violation_finder *f, term formula);

#endif
