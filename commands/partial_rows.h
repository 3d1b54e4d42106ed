/* Reads the partial rows of `fill` and `cover --extend`, which are the second operand. A row that
 * cannot be read is reported, counted and passed over. */
#ifndef SONDE_COMMANDS_PARTIAL_ROWS_H
#define SONDE_COMMANDS_PARTIAL_ROWS_H

#include "commands/command.h"
#include "formats/rows/carrier.h"
#include "formats/rows/partial.h"

typedef struct {
    uint64_t number; /* from 0 */
    uint32_t line;
    bool *is_given; /* by slot, */
    value *values;  /* and likewise */
    carried_values carried;
} partial_row;

typedef struct {
    session *session;
    const problem *problem;
    index_vec shown;
    bool drops_notes; /* what stands under the name `sonde` is not carried; the caller may set it */
    uint64_t count, unreadable_count, ambiguous_count;

    /* The reader's own. */
    row_style style;
    carrier *carrier; /* made for the first row */
    record_reader *records;
    partial_reader *reader;
    strange_keys strangers;  /* of which it has warned */
    uint64_t strangers_hash; /* of the names in the last row that are no variables */
} partial_rows;

/* Reads --dates, --decimal and the header. The output is to have the `shown` fields. */
partial_rows *partial_rows_open(session *s, const problem *p, index_vec shown);

/* False at the end. What the row points to lasts until `partial_rows_release`. */
bool partial_rows_next(partial_rows *in, partial_row *row);
void partial_rows_release(partial_rows *in);

/* What writes the output, once there has been a row or the end. */
carrier *partial_rows_carrier(partial_rows *in);

/* Says why no valid row has the given values. False if the rules conflict by themselves. */
bool partial_row_write_conflict(text *out, const problem *p, const partial_row *row);

/* Tells which lines were passed over. */
void partial_rows_close(partial_rows *in);

#endif
