/* Keeps the numbers of a local search within the request's range where the rules set no bound. */
#ifndef SONDE_SAMPLER_CONSTRUCT_CONFINE_H
#define SONDE_SAMPLER_CONSTRUCT_CONFINE_H

#include "sampler/engine.h"
#include "smt/sls/sls.h"

/* Where the rules leave nothing within the range, the range moves. */
void confine_to_range(sls *s, const part *of, const slot *const *slots,
                      const sample_request *request);

#endif
