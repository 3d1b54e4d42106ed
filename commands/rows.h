/* What the commands share that ask a query and print its rows. */
#ifndef SONDE_COMMANDS_ROWS_H
#define SONDE_COMMANDS_ROWS_H

#include "commands/command.h"
#include "formats/rows/carrier.h"

typedef struct {
    session *session;
    const problem *problem;
    query_request request;
    query *query;
    sheet *sheet;       /* made for the first row */
    bool shows_why;     /* whether an extreme row has that note */
    bool shows_optimal; /* likewise */
    uint64_t row_count;

    /* If the user's own columns come along: their writer, and their values in the first rows. */
    carrier *carrier;
    vec(carried_values) carried;
    carried_values blank; /* for the other rows */
} row_printer;

/* Reads the first operand and --vars. The printer becomes the session's state. */
row_printer *printer_new(session *s, query_request request);

/* Starts the query. Its rows go to `print`, whose user is the printer. */
void printer_start(row_printer *p, void (*print)(void *printer, const query_row *row));

/* The fields that its rows have. */
index_vec printer_fields(const row_printer *p);

/* For a sheet that has all its columns. */
void print_header(session *s, const problem *p, sheet *columns);

/* Writes a row's values, with the notes that its question calls for. */
void print_values(void *printer, const query_row *row);

/* Ends the table, sums the rows up, and explains why there are none. */
exit_status printer_finish(row_printer *p);

/* For a problem without a solution: names rules that cannot hold together. */
void note_conflict(session *s, const problem *p);

/* All three for a question that gives its rows at once. */
exit_status print_answer(session *s, query_request request);

/* A command's `resume` for a question whose rows come one by one. */
exit_status print_next_row(session *s);

#endif
