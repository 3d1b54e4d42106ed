/* A *suite* of few valid rows that hold every feasible combination of the columns' levels.
 *
 *     cover_suite *s = cover_suite_new(pool, problem, &request);
 *     cover_suite_keep(s, values, known);     // for each row that the user has
 *     request.suite = s;                      // and then ask ASK_COVER
 *
 * columns.h finds the levels, the engine of query/covering_array/ combines them, and completion.h
 * turns each row of levels into values.
 */
#ifndef SONDE_QUERY_COVER_SUITE_H
#define SONDE_QUERY_COVER_SUITE_H

#include "query/covering_array/covering.h"
#include "query/query.h"

#define USUAL_COVER_AIM ((cover_aim){.strength = 2, .effort = COVER_USUAL_EFFORT})

typedef struct cover_suite cover_suite;

/* It lives in `p`. Too many combinations unwind with FAILURE_INPUT. */
cover_suite *cover_suite_new(pool *p, const problem *of, const query_request *request);

/* Has the engine's progress reported; see `covering_request`. */
void cover_suite_watch(cover_suite *s,
                       void (*report)(void *user, const covering_tally *tally, uint32_t row_count),
                       void *user);

/* Adds a row that comes first, as it is. `known` has a flag for each slot, and the other slots get
 * random values that cover much. Nothing is added unless the result is ANSWER_SAT. */
answer cover_suite_keep(cover_suite *s, const value *values, const bool *known);

/* In place of that and the question: counts a row for `cover_suite_measure`. The known slots must
 * include those of the columns. They break no rule; false if no valid row has them even so. */
bool cover_suite_count(cover_suite *s, const value *values, const bool *known);

/* Writes lines on what the counted rows cover and lack. The outcome has a reason if
 * the numbers are not exact. */
query_outcome cover_suite_measure(cover_suite *s, text *lines);

/* After the question or the measuring. What is `covered` includes what the user's rows lack. */
covering_tally cover_suite_tally(const cover_suite *s);
uint64_t cover_suite_given_count(const cover_suite *s); /* of the combinations in the user's rows */

#endif
