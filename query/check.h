/* Says which constraints a row breaks, though some of its variables may have no value. */
#ifndef SONDE_QUERY_CHECK_H
#define SONDE_QUERY_CHECK_H

#include "terms/problem.h"

typedef struct judge judge;

typedef struct {
    index_vec broken;      /* constraints, in ascending order */
    index_vec undecided;   /* those that rest on a result that SMT-LIB leaves open, and stayed so */
    index_vec out_of_room; /* those not judged, since their bit operators lack room for the row */
    uint32_t wanted_room;  /* that would bring some of them nearer to a verdict, or 0 */
} row_faults;

/* The judge lives in `p`, and dies with it. */
judge *judge_new(pool *p, const problem *of);

/* `known` has a flag for each field. A constraint that mentions an unknown field is passed over.
 * The result lasts until the next call. */
const row_faults *judge_row(judge *j, const value *row, const bool *known);

/* For a variable that is a single optional string: whether the rules allow it to be empty. */
bool may_be_none_or_empty(pool *parent, const problem *p, const field *f);

#endif
