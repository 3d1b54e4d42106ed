/* Sends rows to the system and judges its answers, for rules and schemas alike.
 *
 * A form sends the rows of each source in turn, within `row_tester_draw`, until one fails. It keeps
 * that row in its own shape, and gives `row_tester_finish` the means to shrink and to print it.
 */
#ifndef SONDE_COMMANDS_RUN_ROW_TESTER_H
#define SONDE_COMMANDS_RUN_ROW_TESTER_H

#include "commands/run/exchange.h"

/* In the order in which they are sent. Stored rows take the place of all others. */
typedef enum {
    ROWS_BOUNDARY,
    ROWS_INVALID,
    ROWS_PAIRWISE,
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
    test_run *run;
    row_source source;
    uint64_t sent, sent_from[ROW_SOURCE_COUNT];
    uint64_t undecided;  /* stored rows that are neither known to be valid nor to be invalid */
    uint64_t unsent;     /* rows of this source that -n has no room for */
    bool is_sending;     /* a failure that unwinds now is not the source's */
    text notes;          /* of this source; each ends with a zero byte */
    text breaks;         /* what the last row breaks; empty if it is valid */
    row_trial last;      /* after a failure, the simplest failing row */
    row_trial candidate; /* of the shrinker */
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
