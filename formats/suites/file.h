/* What the files of all suites have in common, whatever their model.
 *
 * A record is either a whole test with a list of `steps`, as in JSON Lines, or a *row* with one
 * step, as in CSV and in logs. A row may name its test and number its step, and a spreadsheet may
 * have sorted the rows by any column. The reader for a kind of model decodes each step, and a
 * `suite_file` groups the steps into tests, orders them, and finds those that are missing.
 */
#ifndef SONDE_FORMATS_SUITES_FILE_H
#define SONDE_FORMATS_SUITES_FILE_H

#include "formats/rows/decode.h"
#include "formats/rows/records.h"
#include "formats/rows/sheet.h"
#include "formats/text/names.h"

/* ---- Reading. Bad input unwinds with a place. ---- */

typedef struct {
    num number; /* its own, or else that of its test's row before it */
    bool is_numbered;
    place where;
    const void *content; /* as the reader for the model decoded it */
} filed_step;

typedef struct {
    const char *name;
    vec(filed_step) steps;
    int64_t counted;      /* the steps from 1 to this number are all there */
    int64_t missing_step; /* the first that the file has lost, to judge by the numbers; or 0 */
    place after_gap;      /* of the step that takes its place; line 0 if none does */
} filed_test;

typedef struct {
    pool *pool; /* owns all of this, and nothing of the suite that is read */
    const char *bytes;
    size_t length;
    arena memory;
    record_reader *records;
    decoder decoder;

    /* Step numbers are a count: a test starts at 1, has no number twice, and ends where the
     * numbers of rows without a test's name stop rising. Rows may then continue a test that a
     * record has begun. Otherwise the numbers may be times, say. */
    bool counts_steps;

    vec(filed_test) tests;
    name_table named;       /* the tests that consist of rows */
    uint32_t current;       /* the test that a row without a name continues, or MAP_NONE */
    text digits;            /* of the last name that was a number */
    filed_step last;        /* the number of the last row */
    strange_keys strangers; /* members that were not read */
} suite_file;

/* The file gets a pool of its own under `p`. The bytes must last as long. */
suite_file *suite_file_new(pool *p, const char *bytes, size_t length);

/* Starts `records`. The header of a CSV file is the line that has the most of these columns. */
void suite_file_start(suite_file *f, const name_vec *columns);

/* The list of steps if the record is a whole test, or else null. */
const datum *record_steps(const suite_file *f, const datum *record);

/* Adds a test for such a record, and returns its index. */
uint32_t suite_file_add_test(suite_file *f, const datum *record);

/* The test that a row belongs to, which may be a new one. Its name and number may be null. */
uint32_t suite_file_place_row(suite_file *f, const datum *name, const datum *number);

/* Adds a step to the test that was last added or placed. The content must live in `memory`. */
void suite_file_add_step(suite_file *f, uint32_t test_index, place where, const void *content);

/* After the last record: orders the steps of each test, and finds the missing ones. */
void suite_file_finish(suite_file *f);

/* The text of a scalar without the blanks around it, until the next record. */
const char *suite_file_word(suite_file *f, const datum *given, const char *expected);

/* Unwinds with the decoder's message unless the status is DECODE_OK. */
void suite_file_require(suite_file *f, decode_status status, place otherwise);

/* ---- Writing ---- */

/* A sheet whose header is written. Each list of names ends with a null. Either list of notes may be
 * null.
 */
sheet *suite_sheet(pool *p, row_style style, const char *const *first_notes,
                   const char *const *columns, const char *const *last_notes, text *out);

/* A name that is a whole number is written as one. */
cell test_name_cell(arena *a, const char *name);

#endif
