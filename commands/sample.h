/* What the commands `sample` and `enumerate` and their helpers share. */
#ifndef SONDE_COMMANDS_SAMPLE_H
#define SONDE_COMMANDS_SAMPLE_H

#include "commands/command.h"
#include "formats/rows/sheet.h"
#include "sampler/lister.h"

/* --range and --max-length, where they are given. */
sample_request request_from_flags(session *s);

/* A flag per slot: whether it belongs to one of these fields. */
bool *slots_of_fields(pool *p, const problem *of, const index_vec *fields);

/* Says so, if a list that has ended lacks solutions for their characters. */
void note_omission(session *s, const problem *p, omission left_out);

typedef struct {
    sample_request request;
    const sheet *sheet;
    uint64_t first, end;     /* rows; the first starts a block */
    uint64_t rows_per_chunk; /* whole blocks */
    uint64_t done, total;    /* for the progress line */
} sample_job;

/* Draws and writes the rows in order, on this many threads. */
void sample_in_threads(session *s, const sample_job *job, uint32_t thread_count);

/* Histograms of the slots. Show it the same rows twice, with `summary_turn` in between. */
typedef struct summary summary;

summary *summary_new(pool *p, const problem *of, const index_vec *fields);
void summary_add(summary *h, const value *row);
void summary_turn(summary *h);
void summary_write(summary *h, text *out);

#endif
