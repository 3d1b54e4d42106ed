/* Packs goals into few rows, on an optimiser that is in a session.
 *
 * The packing is greedy: a row starts from the first goal that no row meets yet, and takes each
 * later one that still fits.
 */
#ifndef SONDE_QUERY_PACKER_H
#define SONDE_QUERY_PACKER_H

#include "analysis/sieve.h"
#include "query/effort.h"

typedef struct {
    term formula;
    term fixes; /* a term to which it gives one value, so a row takes one such goal; or NO_TERM */
    term slack; /* to be minimised in the row that takes the goal, or NO_TERM */
    uint64_t family; /* for the effort */

    answer met;           /* ANSWER_UNSAT if no row can meet it */
    uint32_t row;         /* the first that meets it */
    const value *witness; /* a row that met it when it was added, or null */

    /* With a sieve: the goals after this one and before these are decided, or fix the same term. */
    uint32_t next_open, next_run;
} packed_goal;

typedef vec(const value *) packed_rows;

typedef struct {
    pool *pool;
    optimizer *optimizer;
    num epsilon;        /* how close a slack comes to a strict bound */
    int32_t max_misses; /* once so many goals have not fitted, a row takes only those that hold */
    term_vec columns;   /* a row has a value for each */
    term_vec traits;    /* that a row has where its goals allow; see analysis/typical.h */
    arena *values;      /* holds the rows */
    effort *effort;     /* null for `packer_one_row`, whose work has no budget */
    bool has_patterns;  /* some goal brings a pattern of its own; see `begin_apart` */
    bool has_many_strings; /* among the columns; likewise */
    vec(packed_goal) goals;
    sieve *sieve; /* of the goals, while far more are being packed than a row can meet; or null */
    model *witness;
    term_map fixed;   /* the `fixes` of the row's goals */
    term_map equated; /* the variables that those goals equate with constants */
    index_vec conjuncts;
    size_t witness_values;
} packer;

/* Adds a goal; only its first four members are read. */
void packer_add(packer *pk, packed_goal wanted);

/* Rows that meet every goal that can be met, unless a limit or the end of its budget comes first.
 * The caller has paused the limits, and the session has no assumptions. */
packed_rows packer_pack(packer *pk);

/* Assumes as many of the goals as fit into one row, which is then the optimiser's model. */
void packer_one_row(packer *pk);

/* Gives the optimiser's model the traits that the assumptions allow. Leaves no assumptions. */
void packer_finish_row(packer *pk);

/* The optimiser's model as a row. */
const value *packer_read_row(packer *pk);

#endif
