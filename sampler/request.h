/* How far a request lets values range where the problem sets no bound. */
#ifndef SONDE_SAMPLER_REQUEST_H
#define SONDE_SAMPLER_REQUEST_H

#include "sampler/part.h"
#include "sampler/sampler.h"

enum {
    DEFAULT_STRING_LENGTH = 64, /* the greatest, of a string that has no longest form */
    LEAST_ELEMENTS = 8,         /* of a declared sort */
};

static inline uint32_t request_max_length(const sample_request *request)
{
    return request->max_length ? request->max_length : DEFAULT_STRING_LENGTH;
}

/* Whether an unbounded integer reaches across 64 bits. That takes big numbers. */
static inline bool request_reaches_far(const sample_request *request)
{
    return request->mode == SAMPLE_SPREAD && !request->has_range && num_can_be_big();
}

/* Lets the request find the problem's slots. */
void request_attach(sample_request *request, pool *p, const problem *of);

/* Whether it is a time or datetime. These count from an arbitrary moment, so a small one is nothing
 * special. */
bool request_is_clock(const sample_request *request, term variable);

/* Null for a variable that is no slot. */
static inline const slot *request_slot(const sample_request *request, term variable)
{
    uint32_t at = map_get(&request->slot_of, variable);
    return at == MAP_NONE ? NULL : &request->slots[at];
}

/* The numbers over which an unbounded variable ranges. */
void request_range(const sample_request *request, arena *a, num *low, num *high);

/* One end of that range in a variable's own units: a decimal with two places is an Int that counts
 * hundredths. */
num request_end(const sample_request *request, term variable, bool is_high, arena *a);

/* For an engine whose values come from the solver `s` of a part: asserts that each number keeps to
 * the range where it has no bound, and returns those formulas. `solution` is replaced by one within
 * the range; if none is found, the range is widened to take it in. All lives in the arena's pool.
 */
term_vec limit_open_numbers(solver *s, const part *of, const sample_request *request, arena *a,
                            value *solution);

/* Appends a formula for each string that has no longest form, which keeps it to the request's
 * length. Where the string of `solution` is longer, it may go that length past it. */
void limit_open_lengths(solver *s, const part *of, const sample_request *request, pool *p,
                        const value *solution, term_vec *limits);

/* An optional number, or an element past the end of a list, is pinned to an *idle* value while it
 * is not in use. The engines keep an unbounded number within the range in every row, and so would
 * lose the rows in which it idles outside. This bounds it only where it is in use. */
void bound_optional_numbers(components *st, const problem *of, const sample_request *request);

#endif
