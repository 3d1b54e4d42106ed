/* A plan splits some formulas into independent parts, and gives each part its engine. */
#ifndef SONDE_SAMPLER_PLAN_H
#define SONDE_SAMPLER_PLAN_H

#include "sampler/engine.h"

typedef struct {
    structure structure; /* its members are the variables, and its groups the parts */
    engine **engines;    /* by group */
    value *drawn;        /* room for the values of one group */
    double *shares;      /* by tendency: of the rows in which it will hold */
    const char *reason;  /* after ANSWER_UNKNOWN */
} plan;

/* Fill in the structure first, but do not split it. */
answer plan_prepare(plan *of, term_store *ts, const tendency *tendencies, uint32_t tendency_count,
                    const sample_request *request);

/* Whether every engine is. */
bool plan_is_exact(const plan *of);

/* Whether some engine does. */
bool plan_cuts_lengths(const plan *of);

void plan_restart(plan *of);

/* Writes a value per member. */
void plan_draw(plan *of, rng *random, arena *a, value *values);

/* A group of a split structure as a part, in the structure's pool. */
part part_of_group(const structure *st, term_store *ts, const group *g);

/* An engine in which each tendency holds in its share of the rows, as far as that is possible.
 * Writes the share that each has `reached`. */
preparation prepare_tendencies(pool *p, const part *of, const tendency *tendencies, uint32_t count,
                               const sample_request *request, double *reached);

/* Completes a request for its problem. */
void request_attach(sample_request *request, pool *p, const problem *of);

/* The engines keep an unbounded number within the request's range even where it is not in use, and
 * so would lose the rows in which it is pinned outside. This bounds it only where it is in use. */
void bound_optional_numbers(structure *st, const problem *of, const sample_request *request);

#endif
