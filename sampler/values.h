/* Random values of any sort, with no regard to constraints. */
#ifndef SONDE_SAMPLER_VALUES_H
#define SONDE_SAMPLER_VALUES_H

#include "sampler/engine.h"
#include "sampler/span.h"

typedef struct {
    term_store *terms;
    rng *random;
    arena *arena; /* of the results */
    span range;   /* of integers, and of the whole parts of reals */
    uint32_t max_length;
    bool is_uniform;
} inventor;

inventor inventor_for(term_store *ts, const sample_request *request, rng *random, arena *a);

value invent_value(const inventor *in, sort s);

/* A value like the given one, with which it may share parts. */
value vary_value(const inventor *in, sort s, value v);

#endif
