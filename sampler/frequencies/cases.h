/* A *target* is a formula with the share of the rows in which it should hold. A *case* says which
 * of a part's targets hold, and has a plan for its rows.
 */
#ifndef SONDE_SAMPLER_FREQUENCIES_CASES_H
#define SONDE_SAMPLER_FREQUENCIES_CASES_H

#include "sampler/plan.h"

typedef struct {
    plan *plan;
    const bool *holds; /* by target */
    double weight;
} frequency_case;

typedef struct {
    vec(frequency_case) cases; /* all different, and each has rows */
    bool is_complete;          /* no other case has rows */
    const char *reason;        /* why some case could not be decided, or null */
} case_list;

/* Every case, if that is affordable. Otherwise a random selection, among which each target
 * holds about as often as its share says. The weights are left at 1. */
case_list find_cases(pool *p, const part *of, const target_frequency *targets, uint32_t count,
                     const sample_request *request);

/* Crossover makes two new solutions of a part from two old ones, by swapping runs of values. A swap
 * is kept only if each target holds in as many of the two rows as before. So rows from a
 * few cases become rows of many, and the shares stay exactly as they were. */
typedef struct crossover crossover;

crossover *crossover_new(pool *p, const part *of, const target_frequency *targets, uint32_t count);

/* Each row has a value per variable. */
void crossover_mix(crossover *x, value *rows[2], rng *random);

#endif
