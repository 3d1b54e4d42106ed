/* Says which constraints a row breaks, though some of its variables may have no value. */
#ifndef SONDE_QUERY_JUDGE_H
#define SONDE_QUERY_JUDGE_H

#include "terms/problem.h"

typedef struct judge judge;

typedef struct {
    index_vec broken;    /* constraints, in ascending order */
    index_vec undecided; /* those that rest on a result that SMT-LIB leaves open, and stayed so */
} verdict;

/* The judge lives in `p`, and dies with it. */
judge *judge_new(pool *p, const problem *of);

/* `known` has a flag for each field. A constraint that mentions an unknown field is passed over.
 * The verdict lasts until the next call. */
const verdict *judge_row(judge *j, const value *row, const bool *known);

#endif
