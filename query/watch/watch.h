/* Watches the first rows of a sample, and says in which ways they are dull: one value crowds a
 * column, a case of a choice is starved, or rows repeat or are near copies of the row before.
 *
 * Counting raises a suspicion. It becomes a warning only once the solver has shown, within a budget
 * of work, that the rules leave room for better rows. So a silent watch proves nothing.
 *
 * The verdict depends only on the problem, the request and the rows.
 */
#ifndef SONDE_QUERY_WATCH_WATCH_H
#define SONDE_QUERY_WATCH_WATCH_H

#include "sampler/sampler.h"

/* It keeps this many rows, or fewer if they are very large. */
enum { WATCHED_ROWS = 1000 };

typedef struct row_watch row_watch;

/* It lives in `p`. `shown` has a flag per slot, or is null for all; it is not copied. */
row_watch *watch_new(pool *p, const problem *of, const bool *shown, const sample_request *request);

/* Copies the row. Does nothing once the watch is full. `is_given` is null in all calls, or has a
 * flag per slot. Given values are not judged, and the room is what they leave. */
void watch_add(row_watch *w, const value *row, const bool *is_given);

bool watch_is_full(const row_watch *w);

/* A line for each finding about the rows so far. Leaves no term behind. At a limit on time or work
 * it says less, and does not unwind. */
void watch_write_warnings(row_watch *w, text *out);

#endif
