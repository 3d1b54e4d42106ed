/* A question about a problem, and the stream of rows that answers it. The command and the library
 * both ask here, so they give the same rows, reasons and notes.
 *
 *     query *q = query_new(pool, terms);
 *     query_start(q, problem, &request, listener);
 *     while (query_step(q))
 *         continue;
 *     query_finish(q);
 *
 * Rows go to the listener as they are found. Random and enumerated rows have no natural end, so
 * each step gives one of them. Every other question gives all its rows in `query_start`.
 *
 * A limit ends a search with the rows so far and a reason. In a step it unwinds with
 * FAILURE_LIMIT. After any failure a query can only be freed.
 */
#ifndef SONDE_QUERY_QUERY_H
#define SONDE_QUERY_QUERY_H

#include "opt/bounds.h"
#include "opt/extremes.h"
#include "sampler/sampler.h"

typedef enum {
    ASK_ANY, /* one row that meets the objectives */
    ASK_MIN,
    ASK_MAX,
    ASK_UNIFORM,
    ASK_SPREAD,
    ASK_EVEN,
    ASK_BOUNDARY,
    ASK_INVALID,
    ASK_COVER,
    ASK_EVERY,
    ASK_BOUNDS,   /* a row for each slot */
    ASK_CONFLICT, /* a row for each constraint of a minimal conflict */
} question;

/* Lists need room for one element too many, for ASK_INVALID to break their declared sizes. */
enum { SPARE_ELEMENTS_FOR_INVALID = 1 };

enum { MAX_MAX_LENGTH = 1000000 };

#define ALL_ROWS ((uint64_t)INT64_MAX)

/* How many columns to combine, and how hard to look for fewer rows; see cover/suite.h. */
typedef struct {
    uint32_t strength, effort;
    const bool *is_combined; /* by slot, to pick members of the fields; null for all */
} cover_aim;

typedef struct {
    question question;

    /* The variables that are asked about. Extremes take them first, in this order, and they alone
     * tell rows apart. Empty for all but the auxiliary ones. */
    index_vec fields;

    value_order order;              /* `greatest` follows from the question */
    bool has_range, has_max_length; /* whether the order's limits bind random and listed rows */
    priority priority;              /* among the fields, for ASK_MIN and ASK_MAX */

    /* For random and enumerated rows. */
    uint64_t seed, skip;
    uint64_t count; /* or ALL_ROWS */
    bool unique;
    const struct unique_key *keys; /* that no two random rows share; see completion/keys.h */
    uint32_t key_count;
    bool is_unwatched; /* another query gives the first rows, and says if they are dull */

    /* For ASK_COVER, which also takes the seed. */
    cover_aim aim;
    struct cover_suite *suite; /* if the caller has made one for this request; or null */

    /* For ASK_BOUNDS. */
    uint32_t intervals; /* how many of each slot's intervals to find */
    bool all_sorts;     /* also Booleans and the lengths of strings */

    bool advises_flags; /* messages may name flags of the command that the caller's users have */
} query_request;

/* It lasts until the listener returns; the values of a step, or of a lone extreme row, until the
 * next call on the query. */
typedef struct {
    const value *values; /* by slot; null for bounds and conflicts */
    const char *const *reasons;
    uint32_t reason_count;

    const constraint *constraint; /* that an invalid row breaks, or that is part of a conflict */
    bool is_given; /* the conflict may rest on this declared size, though it is not part of it */

    const extreme_row *extreme; /* for ASK_ANY, ASK_MIN and ASK_MAX */
    const slot_bounds *bounds;  /* for ASK_BOUNDS */
    const char *subject;        /* what they bound: `x`, or `length(name)` */
    uint32_t slot;              /* that `bounds` are about; or that `limit` is about, or NO_SLOT */
    const num *limit; /* if an extreme row is only the best so far: no row gets past this */
} query_row;

typedef struct {
    void (*row)(void *user, const query_row *row);
    void (*note)(void *user, const char *line); /* what else there is to say; may be null */
    void *user;
} query_listener;

typedef struct {
    answer answer;      /* whether the problem has a solution */
    const char *reason; /* why that is unknown, or rows may be missing or not the best; or null */
} query_outcome;

typedef struct query query;

/* In a child pool of `parent`. Reuse it: a tiny question then allocates nothing. */
query *query_new(pool *parent, term_store *ts);
void query_free(query *q);

/* The problem and the request's fields must stay as they are until `query_forget`. */
void query_start(query *q, const problem *p, const query_request *request, query_listener listener);

/* Gives the next row. False if there is none. */
bool query_step(query *q);

/* Makes the row of this number the next, counted from the request's `skip`. Enumerated rows cannot
 * go back. */
void query_seek(query *q, uint64_t row);

/* Gives the notes that sum the rows up. */
void query_finish(query *q);

query_outcome query_result(const query *q);

/* Frees what the last question holds. */
void query_forget(query *q);

/* For ASK_EVERY, in place of the steps: how many rows they would give. */
num query_count(query *q);

/* A line for each way in which random or enumerated rows fall short of what was asked. That
 * includes what is dull about the first rows so far; see watch/watch.h. */
void query_write_warnings(query *q, text *out);

/* For random rows: a line for each group of variables, with the engine that draws it. */
void query_write_plan(const query *q, text *out);

/* The sampler's form of a request. */
sample_request sample_request_of(const query_request *r);

/* The request's fields, or those that an empty list stands for. */
index_vec fields_or_default(pool *p, const problem *of, index_vec fields);

/* A flag for each slot: whether one of these fields has it. */
bool *slots_of_fields(pool *p, const problem *of, index_vec fields);

#endif
