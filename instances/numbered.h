/* The instances of a schema by number, if they are finitely many. As for `enumerate`, an object has
 * no members that the schema leaves unnamed. */
#ifndef SONDE_INSTANCES_NUMBERED_H
#define SONDE_INSTANCES_NUMBERED_H

#include "instances/listing/value_sets.h"

typedef struct {
    instance_question question; /* with a pool and a search of its own */
    set_builder builder;
    const value_set *set;
} numbered_instances;

/* Null if they are endless, or cannot all be numbered. It leaves the question's search alone. */
numbered_instances *number_instances(const instance_question *q);

static inline uint64_t numbered_count(const numbered_instances *n)
{
    return n->set->total.size;
}

static inline datum numbered_instance(const numbered_instances *n, uint64_t index, arena *out)
{
    return value_set_at(&n->builder, n->set, index, out);
}

#endif
