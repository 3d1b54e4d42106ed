/* Random rows of a problem: prepare once, then draw as often as needed.
 *
 * Rows come in blocks of SAMPLE_BLOCK_ROWS. A block depends only on the problem, the request and
 * its own number, so several samplers can share a run. Each row has been checked against the
 * constraints. Variables of the constraints that are not slots get values too, but are not shown.
 *
 * The problem and its terms must outlive the sampler and stay as they are. Later terms may come and
 * go. Limits unwind with FAILURE_LIMIT; after any failure a sampler can only be freed.
 */
#ifndef SONDE_SAMPLER_SAMPLER_H
#define SONDE_SAMPLER_SAMPLER_H

#include "sat/sat.h"
#include "terms/problem.h"

enum { SAMPLE_BLOCK_ROWS = 1024 };

typedef enum {
    SAMPLE_SPREAD,  /* every case, edge and magnitude appears early */
    SAMPLE_UNIFORM, /* each solution is equally likely */
    SAMPLE_EVEN,    /* each case of a choice is equally likely, and then each value */
} sample_mode;

/* All zeros is a valid request. */
typedef struct {
    sample_mode mode;
    uint64_t seed;
    bool projects;  /* uniform over the sampling set; the auxiliary values then mean nothing */
    bool has_range; /* where a number has no bound, it stays within these */
    num range_low, range_high;
    uint32_t max_length; /* of a string that has no longest form; 0 stands for the default */

    /* Set by the sampler */
    const slot *slots; /* the problem's */
    map slot_of;       /* by variable: its position among them */
    bool needs_exact;  /* an approximate engine would be of no use */
    bool was_bits;     /* the numbers stand for bit-vectors, whose own engine is the fallback */
    bool is_coarse;    /* the numbers stand for blocks of wider ones */
} sample_request;

typedef struct sampler sampler;

/* In a child pool of `parent`. */
sampler *sampler_new(pool *parent, const problem *p, const sample_request *request);
void sampler_free(sampler *s);

/* Whether the problem has a solution. Rows can be drawn only after ANSWER_SAT. */
answer sampler_answer(const sampler *s);

/* After ANSWER_UNKNOWN: why. */
const char *sampler_reason(const sampler *s);

/* The next row: a value per slot, valid until the next call on this sampler. */
const value *sampler_draw(sampler *s);

/* Makes the row of this number, counted from 0, the next one. */
void sampler_seek(sampler *s, uint64_t row);

/* By target frequency: the share of the draws in which its formula holds. */
const double *sampler_shares(const sampler *s);

/* How one group of dependent variables is drawn. */
typedef struct {
    const uint32_t *slots;
    uint32_t slot_count;
    const char *engine;
    bool exact; /* every solution is equally likely */
} group_report;

uint32_t sampler_group_count(const sampler *s);
group_report sampler_describe(const sampler *s, uint32_t index);

/* Writes the names of a group's first few slots. */
void sampler_name_group(const sampler *s, group_report g, text *out);

/* Writes a line for each way in which the rows fall short of what was asked: a group that is not
 * exactly uniform, strings that stop short of their declared length, or a target frequency that
 * misses its share. `shown` has a flag per slot, or is null. */
void sampler_write_warnings(const sampler *s, const bool *shown, text *out);

#endif
