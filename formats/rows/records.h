/* Reads a file of records, as JSON Lines, a JSON array or CSV, whichever it turns out to be.
 *
 * It takes UTF-8 as spreadsheets and editors save it: with or without a byte-order mark; any line
 * end; commas, semicolons, tabs or bars; quotes; headers in any case and order; extra columns;
 * empty rows; titles above the header. No row is padded. A malformed file unwinds with
 * FAILURE_INPUT and a place.
 */
#ifndef SONDE_FORMATS_ROWS_RECORDS_H
#define SONDE_FORMATS_ROWS_RECORDS_H

#include "formats/rows/datum.h"
#include "formats/smtlib/lexer.h"

typedef struct record_reader record_reader;

/* The CSV header is the first line that has the most of the `expected` names, and those columns get
 * the expected spelling. The reader lives in `p`; the bytes and names must last as long. */
record_reader *record_reader_new(pool *p, const char *bytes, size_t length,
                                 const char *const *expected, uint32_t expected_count);

/* The same in two steps for a stream, of which it keeps only a window. The first reads nothing.
 * The source answers for its bytes being UTF-8. */
record_reader *record_reader_of(pool *p, byte_source source);
void record_reader_start(record_reader *r, const char *const *expected, uint32_t expected_count);

/* Before the start: a JSON record may then be any value, so an array is one record. */
void record_reader_take_any_value(record_reader *r);

/* For quoting: the text around the last record or fault, and where in the file it starts. */
byte_span record_reader_window(const record_reader *r, place *start);

/* The header as an object of cells, or null if the file is JSON. */
const datum *record_reader_header(const record_reader *r);

/* Which CSV rows of empty cells are records. At first none are. */
typedef enum {
    KEEP_NO_EMPTY_ROWS,
    KEEP_INNER_EMPTY_ROWS, /* all but those with which a spreadsheet pads the end of a file */
    KEEP_ALL_EMPTY_ROWS,
} empty_row_policy;

void record_reader_keep_empty_rows(record_reader *r, empty_row_policy which);

/* Leaves a JSON key that is repeated within a value to the caller; see `repeated` in datum.h. */
void record_reader_pass_inner_repeats(record_reader *r);

/* The next record as an object, or null at the end. It lasts until the next call. */
const datum *record_reader_next(record_reader *r);

/* The lines that were not taken for records, of which the user must be told: "1 comment (line 4)".
 * Null if there were none. The text lives in `p`. */
const char *record_reader_skipped(const record_reader *r, pool *p);

#endif
