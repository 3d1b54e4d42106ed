/* A *target* is a formula with the share of the rows in which it should hold. A *case* says which
 * of a part's targets hold, and has a plan for its rows.
 */
#ifndef SONDE_SAMPLER_FREQUENCIES_CASES_H
#define SONDE_SAMPLER_FREQUENCIES_CASES_H

#include "sampler/frequencies/targets.h"
#include "sampler/plan.h"

typedef struct {
    plan *plan;
    const bool *holds; /* by condition */
    double weight;
} frequency_case;

typedef struct {
    vec(frequency_case) cases; /* all different, and each has rows */
    bool is_listed;            /* every case was looked at */
    bool is_complete;          /* no other case has rows */
    const char *reason;        /* why some case could not be decided, or null */
} case_list;

/* Every case, with the weights left at 1. Unless `is_listed`, there are more than `most` and none
 * are given. */
case_list find_every_case(pool *p, const part *of, const target_list *targets, uint32_t most,
                          const sample_request *request);

/* A random selection, among which each target holds about as often as its share says. */
case_list find_some_cases(pool *p, const part *of, const target_list *targets,
                          const sample_request *request);

/* How many cases are affordable. */
static inline uint32_t most_cases_for(uint32_t targets)
{
    enum { MANY_CASES = 512, CASES_PER_TARGET = 4 };
    return MANY_CASES + CASES_PER_TARGET * targets;
}

/* As `prepare_frequencies`, without a list of cases. For a part that suits construction. */
preparation prepare_herding(pool *p, const part *of, const target_list *targets,
                            const sample_request *request, double *reached);

#endif
