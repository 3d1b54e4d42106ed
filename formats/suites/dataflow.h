/* The suites of Lustre models as files (docs/lustre.md). */
#ifndef SONDE_FORMATS_SUITES_DATAFLOW_H
#define SONDE_FORMATS_SUITES_DATAFLOW_H

#include "formats/suites/file.h"
#include "mbt/dataflow/replay.h"

/* A slot and a field for each signal that a suite shows: the inputs, then what the oracle sees. */
problem flow_columns(pool *p, term_store *ts, const netlist *c, flow_oracle o);

/* For a value of the signal with this index. */
cell flow_value_cell(const problem *columns, uint32_t signal, num n);

/* The suite lives in `p`. A value that is missing, or that its input cannot have, unwinds. */
given_suite flow_suite_read(pool *p, suite_file *f, const netlist *c, const problem *columns);

typedef struct {
    const problem *columns;
    bool is_nested; /* a record for each test, and not for each step */
    text *out;
    sheet *sheet;
    arena cells;      /* of the record being written */
    uint64_t unknown; /* values that were left out */
} flow_suite_writer;

/* Writes the header, if the format has one. The writer lives in `p`. */
flow_suite_writer flow_suite_start(pool *p, const problem *columns, row_style style, text *out);

/* Writes the valid steps of the replay's current test, under its position if the name is null.
 * Unless the criterion's name is null, a record for a whole test also claims the goals that no
 * earlier test covers. */
void flow_suite_write(flow_suite_writer *w, const flow_replay *r, const char *name,
                      const char *criterion_name);

#endif
