/* Sends rows to the system and judges its answers, for rules and schemas alike.
 *
 * A form gives the rows of each source in turn, within `row_tester_draw`, until one fails. It keeps
 * that row in its own shape, and gives `row_tester_finish` the means to shrink and to print it.
 *
 * The sources before the random one are *planned*. Their rows are held, and then the sources take
 * turns, each with its richest rows first.
 */
#ifndef SONDE_COMMANDS_RUN_ROW_TESTER_H
#define SONDE_COMMANDS_RUN_ROW_TESTER_H

#include "commands/run/exchange.h"

/* In the order in which they are made. Stored rows take the place of all others. */
typedef enum {
    ROWS_BOUNDARY,
    ROWS_INVALID,
    ROWS_PAIRWISE,
    ROWS_RELATED,
    ROWS_RANDOM,
    ROWS_STORED,
    ROW_SOURCE_COUNT
} row_source;

typedef struct {
    run_fault fault;
    text row;  /* as it was sent */
    text came; /* in words, then the end of the program's standard error */
} row_trial;

typedef struct {
    const char *json, *breaks;
    const void *kept;  /* the form's own shape of it */
    uint32_t richness; /* how many different values it has */
    uint32_t number;   /* in its source */
} planned_row;

typedef struct {
    vec(planned_row) rows;
    text notes;   /* each ends with a zero byte */
    answer found; /* whether there are any valid rows */
} source_yield;

typedef struct {
    test_run *run;
    row_source source;
    uint64_t sent, sent_from[ROW_SOURCE_COUNT];
    uint64_t undecided;  /* stored rows that are neither known to be valid nor to be invalid */
    bool is_sending;     /* a failure that unwinds now is not the source's */
    text breaks;         /* what the last row breaks; empty if it is valid */
    row_trial last;      /* after a failure, the simplest failing row */
    row_trial candidate; /* of the shrinker */

    source_yield yields[ROW_SOURCE_COUNT];
    arena plans;
    const void *failed_plan; /* the `kept` of a planned row that has failed, or null */
} row_tester;

/* Starts the system too, so that it starts up while the rows are made. */
row_tester *row_tester_new(test_run *r);

/* What to ask a source that is not stored. */
query_request row_tester_request(row_tester *t);

/* Calls `draw` for each source that is due. It returns whether there are any valid rows at all. */
void row_tester_draw(row_tester *t, answer (*draw)(void *form), void *form);

bool row_tester_wants_more(const row_tester *t);

/* Keeps a source's word on what its rows cover, until they have all passed. */
void row_tester_hold_note(void *tester, const char *line);

static inline bool row_tester_is_planning(const row_tester *t)
{
    return t->source < ROWS_RANDOM;
}

/* Holds a row of a planned source. The texts are copied. */
void row_tester_plan(row_tester *t, const char *json, const char *breaks, const void *kept);

/* Sends a row, unless no more are wanted. `breaks` is null if it is valid. True if it has failed.
 */
bool row_tester_fails_on(row_tester *t, const char *json, const char *breaks);

/* For a shrinker: whether this row fails as that one did. */
retest row_tester_retest(row_tester *t, const char *json);

typedef struct {
    shrink_tally (*shrink)(void *form);
    void (*print)(void *form, bool is_shrunk);
    void *form; /* null if it has kept no row, which is then printed as it was sent */
} failing_row;

/* Reports the pass, or shrinks and reports the failure. */
void row_tester_finish(row_tester *t, failing_row kept);

#endif
