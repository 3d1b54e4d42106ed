/* Why a problem has no solution. */
#ifndef SONDE_OPT_CONFLICT_H
#define SONDE_OPT_CONFLICT_H

#include "sat/sat.h"
#include "terms/problem.h"

typedef struct {
    answer answer;         /* ANSWER_UNSAT if there is a conflict */
    index_vec constraints; /* ascending, and all of them rules */
    bool minimal;          /* false if a limit came first */
} conflict;

/* Whether a constraint is one of the user's rules, which may be named or broken. Structural ones
 * are not, nor is the equation that defines a regular expression. */
bool constraint_is_rule(const term_store *ts, const constraint *c);

/* Finds constraints that cannot hold together, and can if any one is left out. */
conflict conflict_find(pool *p, const problem *pr);

#endif
