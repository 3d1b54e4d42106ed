/* Why some given values cannot be completed to a row. */
#ifndef SONDE_QUERY_GIVEN_CONFLICT_H
#define SONDE_QUERY_GIVEN_CONFLICT_H

#include "query/query.h"

typedef struct {
    answer answer;         /* ANSWER_UNSAT if the conflict was found */
    index_vec slots;       /* these given values */
    index_vec constraints; /* cannot hold with these rules, but could if any one were left out */
} given_conflict;

/* The result lives in `p`. Leaves no term behind. */
given_conflict find_given_conflict(pool *p, const problem *of, const bool *is_given,
                                   const value *row);

#endif
