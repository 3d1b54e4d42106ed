/* A recoding states a part over other variables, the *codes*, which the other engines can draw.
 *
 * The formulas over the codes may be weaker than the part's own. A row is drawn from their plan,
 * decoded, and drawn again unless it is a solution of the part. That is uniform if the plan is, and
 * if decoding makes every solution equally likely.
 */
#ifndef SONDE_SAMPLER_RECODING_RECODING_H
#define SONDE_SAMPLER_RECODING_RECODING_H

#include "sampler/plan.h"
#include "theories/strings/preference.h"

typedef struct recoding {
    sampling_engine engine;
    pool *pool; /* its own */
    part part;
    sample_request request;
    term_vec meanings; /* by variable: a term over the codes, or NO_TERM for the sort's default */
    term_vec formulas; /* over the codes; none of them is over a variable that was replaced */
    vec(target_frequency) targets; /* over the codes */
    term_vec codes_in_order;       /* or empty, for the order in which the meanings have them */

    term_vec checked; /* those of the part's formulas that a decoded row may break; at first, all */
    const string_preference *avoid; /* or null: keeps spreadsheet formulas out of decoded strings */
    uint32_t trial_draws; /* the most that the trial may take; 0 if only their cost limits them */

    /* The last step of decoding, or null. It may change the values, or turn them down. */
    bool (*finish)(struct recoding *self, rng *random, arena *a, value *values);

    plan plan;
    value *drawn;
    model *codes, *decoded; /* of the row at hand */
} recoding;

/* In a child pool of `parent`, at the start of a zeroed struct of `size` bytes. At first each
 * variable is its own code, and there are no formulas. */
void *recoding_new(pool *parent, size_t size, const char *name, const part *of,
                   const sample_request *request);

/* Plans the codes. If that fails, or a trial finds too few solutions, as `recoding_abandon`. */
preparation recoding_prepare(recoding *r);

/* Frees it, and returns UNSUITED. */
preparation recoding_abandon(recoding *r);

/* ---- Wide numbers ---- */

/* Numbers that have more bits than this are *wide*. */
enum { MAX_NARROW_BITS = 60 };

typedef struct {
    term code;
    num low, high;
} code_range;

typedef vec(code_range) code_range_vec;

/* Sets the formulas, in codes that fill their ranges well, and gives the range of each numeric
 * code. Afterwards only integers are wide. False if there is no solution or a range is unknown. The
 * ranges live in `scratch`. */
bool recoding_change_basis(recoding *r, pool *scratch, code_range_vec *ranges);

#endif
