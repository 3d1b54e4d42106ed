/* A plan splits some formulas into independent parts, and gives each part its engine. */
#ifndef SONDE_SAMPLER_PLAN_H
#define SONDE_SAMPLER_PLAN_H

#include "sampler/engine.h"

typedef struct plan {
    components components;     /* its members are the variables, and its groups the parts */
    sampling_engine **engines; /* by group */
    value *drawn;              /* room for the values of one group */
    double *shares;            /* by target: of the rows in which its formula will hold */
    const char *reason;        /* after ANSWER_UNKNOWN */
    bool is_exact;             /* every engine is */
    uint32_t shortfalls;       /* of all the engines */
} plan;

/* Fill in the components first, but do not split them. */
answer plan_prepare(plan *of, const target_frequency *targets, uint32_t target_count,
                    const sample_request *request);

void plan_restart(plan *of);

/* Writes a value per member. */
void plan_draw(plan *of, rng *random, arena *a, value *values);

/* An engine in which each target's formula holds in its share of the rows, as far as that is
 * possible. Writes the share that each has `reached`. */
preparation prepare_frequencies(pool *p, const part *of, const target_frequency *targets,
                                uint32_t count, const sample_request *request, double *reached);

/* Whether a type's target is seen to hold only in rows that lack the values which it is about,
 * given the `earlier` targets of types. */
bool target_is_vacuous(pool *parent, const part *of, const target_frequency *target,
                       const target_frequency *earlier, uint32_t count,
                       const sample_request *request);

/* A rule that makes a value typical in those rows that are excused from its type's target, but
 * surely can meet it; or TRUE_TERM. Only the first `free_count` variables may be drawn. */
term typical_where_possible(pool *parent, const part *of, uint32_t free_count,
                            const target_frequency *target, const sample_request *request);

/* Whether it says which other slots are in use. */
static inline bool slot_is_shape(const slot *s)
{
    return s->kind == SLOT_LENGTH || s->kind == SLOT_PRESENCE || s->is_case;
}

#endif
