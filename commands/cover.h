/* The user's own rows in a suite, for `cover --extend` and `check --strength`. */
#ifndef SONDE_COMMANDS_COVER_H
#define SONDE_COMMANDS_COVER_H

#include "commands/given_rows.h"
#include "commands/rows.h"
#include "query/cover/suite.h"

/* For `check`: a suite, and the user's current row in the slots of its problem. */
typedef struct {
    session *session;
    const problem *problem;
    cover_suite *suite;
    value *values;
    bool *known;
    uint64_t lone_rows; /* that break no rule, but are part of no valid row */
} row_coverage;

/* Hands each row of the second operand to the suite of the printer's request, and its other columns
 * to the printer. Unless the result is STATUS_DONE, notes have said why not. */
exit_status keep_given_rows(row_printer *p);

/* Reads --strength and --vars. */
row_coverage *coverage_new(session *s, const problem *p);

/* Counts the current row, which breaks no rule. */
void coverage_add(row_coverage *c, const given_rows *g);

/* Says what the rows cover. False if that is not known exactly. */
bool coverage_note(row_coverage *c);

/* With --strength and --effort. */
query_request read_cover_request(session *s);

/* `covered` is how many combinations the rows have. */
void note_cover_totals(session *s, covering_tally tally, uint64_t covered);

/* Reads `--vars`, which may name members here, into the request's fields and aim. */
void read_combined(session *s, const problem *p, query_request *request);

#endif
