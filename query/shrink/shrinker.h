/* Shrinks a row on which a caller's test fails, and keeps the rules while it does.
 *
 *     shrink_request request = {.test = run_my_test, .user = me};
 *     shrunk_row least = shrink_row(pool, problem, row, &request);
 *
 * Every row that is tested breaks just the rules that the given row breaks: none, if that is valid.
 * No row is tested twice, and the given one not at all. The same answers lead to the same rows.
 */
#ifndef SONDE_QUERY_SHRINK_SHRINKER_H
#define SONDE_QUERY_SHRINK_SHRINKER_H

#include "terms/problem.h"

typedef enum {
    RETEST_PASSES,
    RETEST_FAILS, /* this row is the best so far: the result is the last one that got this answer */
    RETEST_STOP,  /* the caller wants no more rows */
} retest;

enum { USUAL_SHRINK_CALLS = 2000, USUAL_SHRINK_WORK = 200000000 };

/* Zero stands for the usual. */
typedef struct {
    uint32_t calls; /* of the test */
    uint64_t work;  /* ticks, without those that the test spends */
} shrink_budget;

typedef struct {
    /* The row lasts until it returns. It may make terms, but must rewind none that it did not. */
    retest (*test)(void *user, const value *row);
    void *user;
    shrink_budget budget;
} shrink_request;

typedef struct {
    uint32_t calls; /* of the test */
    uint32_t steps; /* calls that failed, and so gave a simpler row */
    bool is_least;  /* no step is left to try; false if a budget, a limit or the test ended it */
} shrink_tally;

typedef struct {
    const value *row;
    shrink_tally tally;
} shrunk_row;

/* The result lives in `p`. Only the problem's slots, fields and constraints are read. A limit of
 * the environment ends the search with the best row so far. */
shrunk_row shrink_row(pool *p, const problem *of, const value *row, const shrink_request *request);

#endif
