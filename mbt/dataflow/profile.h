/* What tests achieve, and how many steps they need for it.
 *
 * A *merit* is a number for one achievement. With G goals: below G, that a goal is covered; below
 * 2G, that it is observed; and from there on, that a mutant is exposed.
 */
#ifndef SONDE_MBT_DATAFLOW_PROFILE_H
#define SONDE_MBT_DATAFLOW_PROFILE_H

#include "mbt/dataflow/search.h"

typedef struct {
    uint32_t merit;
    uint32_t steps;
} credit;

typedef vec(credit) credit_vec;

static inline uint32_t merit_count(const flow_search *s)
{
    return 2 * s->goals.count + s->mutants.count;
}

/* Whether a test of the corpus has it. */
bool merit_is_known(const flow_search *s, uint32_t merit);

/* For the batch that has just run, sets the credits of each lane in `among` to those of the merits
 * that it has. `merits` ascend. The vectors grow in `p`. */
void profile_batch(flow_search *s, pool *p, const index_vec *merits, lanes among,
                   credit_vec credits[LANE_COUNT]);

#endif
