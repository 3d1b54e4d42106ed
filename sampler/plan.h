/* A plan splits some formulas into independent parts, and gives each part its engine. */
#ifndef SONDE_SAMPLER_PLAN_H
#define SONDE_SAMPLER_PLAN_H

#include "sampler/engine.h"

typedef struct {
    structure structure;       /* its members are the variables, and its groups the parts */
    sampling_engine **engines; /* by group */
    value *drawn;              /* room for the values of one group */
    double *shares;            /* by tendency: of the rows in which it will hold */
    const char *reason;        /* after ANSWER_UNKNOWN */
    bool is_exact;             /* every engine is */
    bool cuts_lengths;         /* some engine does */
} plan;

/* Fill in the structure first, but do not split it. */
answer plan_prepare(plan *of, const tendency *tendencies, uint32_t tendency_count,
                    const sample_request *request);

void plan_restart(plan *of);

/* Writes a value per member. */
void plan_draw(plan *of, rng *random, arena *a, value *values);

/* An engine in which each tendency holds in its share of the rows, as far as that is possible.
 * Writes the share that each has `reached`. */
preparation prepare_tendencies(pool *p, const part *of, const tendency *tendencies, uint32_t count,
                               const sample_request *request, double *reached);

#endif
