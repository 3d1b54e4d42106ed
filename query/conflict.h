/* Why a problem has no solution. */
#ifndef SONDE_QUERY_CONFLICT_H
#define SONDE_QUERY_CONFLICT_H

#include "sat/sat.h"
#include "terms/problem.h"

typedef struct {
    answer answer;         /* ANSWER_UNSAT if there is a conflict */
    index_vec constraints; /* ascending, and all of them rules */
    bool minimal;          /* false if a limit came first */
} conflict;

/* Finds constraints that cannot hold together, and can if any one is left out. */
conflict conflict_find(pool *p, const problem *pr);

#endif
