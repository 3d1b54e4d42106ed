/* Suites as files (docs/machines-suites.md). In JSON Lines a record is a test; in CSV, and in logs,
 * it is a step.
 */
#ifndef SONDE_FORMATS_MACHINES_SUITE_FILE_H
#define SONDE_FORMATS_MACHINES_SUITE_FILE_H

#include "formats/machines/describe.h"
#include "formats/rows/sheet.h"

typedef struct suite_writer suite_writer;

/* Writes the header, if the format has one. The writer lives in `p`. */
suite_writer *suite_writer_new(pool *p, const suite *tests, const goal_set *goals, row_style style,
                               text *out);

void suite_write_test(suite_writer *w, uint32_t index);

/* The suite lives in `p`. Bad input unwinds with a place. */
suite suite_read(pool *p, const transition_system *sys, const char *bytes, size_t length);

/* "input", "output", "unspecified", "silence" or "hidden". */
const char *step_direction(const transition_system *sys, const step *s);

/* The columns of a CSV file besides those under `sonde`: each name of a parameter, once. */
typedef vec(const char *) column_names;
column_names parameter_columns(pool *p, const transition_system *sys);

#endif
