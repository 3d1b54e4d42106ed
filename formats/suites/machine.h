/* The suites and logs of machines as files (docs/machines-suites.md). */
#ifndef SONDE_FORMATS_SUITES_MACHINE_H
#define SONDE_FORMATS_SUITES_MACHINE_H

#include "formats/machines/describe.h"
#include "formats/suites/file.h"

/* The suite lives in `p`. */
suite machine_suite_read(pool *p, suite_file *f, const transition_system *sys);

typedef struct machine_suite_writer machine_suite_writer;

/* Writes the header, if the format has one. The writer lives in `p`. */
machine_suite_writer *machine_suite_start(pool *p, const suite *tests, const goal_set *goals,
                                          row_style style, text *out);

void machine_suite_write(machine_suite_writer *w, uint32_t index);

/* "input", "output", "unspecified", "silence" or "hidden". */
const char *step_direction(const transition_system *sys, const step *s);

/* An object with each parameter, in `a`; absent if the step has no gate, or its values no room. */
cell step_values_cell(arena *a, const transition_system *sys, const step *s);

/* The columns of a CSV file besides those under `sonde`: each name of a parameter, once. */
name_vec parameter_columns(pool *p, const transition_system *sys);

#endif
