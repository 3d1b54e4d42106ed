/* A *case* is a way in which a part's tendencies can turn out, with a plan for its rows. */
#ifndef SONDE_SAMPLER_CASES_H
#define SONDE_SAMPLER_CASES_H

#include "sampler/plan.h"

typedef struct {
    plan *plan;
    const bool *holds; /* by tendency */
    double weight;
} tendency_case;

typedef struct {
    vec(tendency_case) cases; /* all different, and each has rows */
    bool is_complete;         /* no other case has rows */
    const char *reason;       /* why some case could not be decided, or null */
} case_list;

/* Every case, if that is affordable. Otherwise a random selection, among which each tendency holds
 * about as often as its share says. The weights are left at 1. */
case_list find_cases(pool *p, const part *of, const tendency *tendencies, uint32_t count,
                     const sample_request *request);

#endif
