/* What the command `sample` shares with its helpers, and with `fill`. */
#ifndef SONDE_COMMANDS_SAMPLE_H
#define SONDE_COMMANDS_SAMPLE_H

#include "commands/rows.h"

enum { DEFAULT_SAMPLE_ROWS = 10, MAX_SAMPLE_JOBS = 256 };

#define MODE_FLAG                                                                                  \
    {                                                                                              \
        "--mode", "spread|uniform|even",                                                           \
            "every case and edge (default), or equal chances for each solution, or for each case"  \
    }

/* The question that --mode asks. */
question session_mode(session *s);

/* The rest of a request's rows, for a host that has threads. Each thread asks a query of its own.
 */
typedef struct sample_job {
    query_request request;
    const sheet *sheet;
    uint64_t first;          /* row; it starts a block */
    uint64_t rows_per_chunk; /* whole blocks */
    uint32_t thread_count;
} sample_job;

/* Histograms of the slots. Show it the same rows twice, with `summary_turn` in between. */
typedef struct summary summary;

summary *summary_new(pool *p, const problem *of, const index_vec *fields);
void summary_add(summary *h, const value *row);
void summary_turn(summary *h);
void summary_write(summary *h, text *out);

#endif
