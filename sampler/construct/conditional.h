/* A construction for rows in which some variables are *given*. It is compiled once, with those as
 * inputs that no move changes. It keeps nothing from row to row, so goals are picked by chance. */
#ifndef SONDE_SAMPLER_CONSTRUCT_CONDITIONAL_H
#define SONDE_SAMPLER_CONSTRUCT_CONDITIONAL_H

#include "sampler/engine.h"

typedef struct conditional_construction conditional_construction;

/* `is_given` has a flag for each variable. Null if local search cannot state the part. It lives in
 * `p`, and the targets must last as long. */
conditional_construction *conditional_new(pool *p, const part *of, const bool *is_given,
                                          const target_frequency *targets, uint32_t target_count,
                                          const sample_request *request);

/* `values` has the given values, and gets the others. Each target gets its truth in `truths` if the
 * search finds a way; failing that, a line of a table gives way to another, by weight. False if no
 * row was found, which proves nothing. */
bool conditional_draw(conditional_construction *from, const bool *truths, rng *random, arena *a,
                      value *values);

#endif
