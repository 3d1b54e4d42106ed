/* Reads a file of records, as JSON Lines, a JSON array or CSV, whichever it turns out to be.
 *
 * It takes files as spreadsheets and editors save them: UTF-8, UTF-16 or Windows-1252, with or
 * without a byte-order mark; any line end; commas, semicolons, tabs or bars; quotes; headers in any
 * case and order; extra columns; empty rows; titles above the header. A malformed file unwinds with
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

/* The same in two steps for a stream, of which it keeps only a window. The first reads nothing. */
record_reader *record_reader_of(pool *p, byte_source source);
void record_reader_start(record_reader *r, const char *const *expected, uint32_t expected_count);

/* For quoting: the text around the last record or fault, and where in the file it starts. */
byte_span record_reader_window(const record_reader *r, place *start);

/* The header as an object of cells, or null if the file is JSON. */
const datum *record_reader_header(const record_reader *r);

/* Makes a CSV row of empty cells a record, for files in which every column may be empty. */
void record_reader_keep_empty_rows(record_reader *r);

/* The next record as an object, or null at the end. It lasts until the next call. */
const datum *record_reader_next(record_reader *r);

#endif
