/* The targets of one part, with the *conditions* whose truths make up a case: the formula of each
 * target, and after those each different `given`.
 */
#ifndef SONDE_SAMPLER_FREQUENCIES_TARGETS_H
#define SONDE_SAMPLER_FREQUENCIES_TARGETS_H

#include "terms/problem.h"

#define ALWAYS_GIVEN UINT32_MAX

typedef struct {
    const target_frequency *items;
    uint32_t count;
    term_vec conditions;
    uint32_t *given_at; /* by target: among the conditions, or ALWAYS_GIVEN */
} target_list;

target_list target_list_of(pool *p, const target_frequency *targets, uint32_t count);

/* Whether the target counts in a case with these truths. */
static inline bool target_applies(const target_list *list, uint32_t target, const bool *holds)
{
    return list->given_at[target] == ALWAYS_GIVEN || holds[list->given_at[target]];
}

#endif
