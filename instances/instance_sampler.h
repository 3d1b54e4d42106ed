/* The random rows of a schema, as a stream. Each depends on those before it. */
#ifndef SONDE_INSTANCES_INSTANCE_SAMPLER_H
#define SONDE_INSTANCES_INSTANCE_SAMPLER_H

#include "instances/instance_rows.h"
#include "instances/member_keys.h"

typedef struct instance_sampler instance_sampler;

/* For a root that has instances. Of the request it reads the mode, seed, count, skip and `unique`.
 * The question and the keys must last as long as it does. */
instance_sampler *instance_sampler_new(const instance_question *q, const member_key *keys,
                                       uint32_t key_count);

/* Gives the next row. False if there is none. */
bool instance_sampler_step(instance_sampler *s);

/* Gives the notes that sum the rows up. */
query_outcome instance_sampler_finish(instance_sampler *s);

#endif
