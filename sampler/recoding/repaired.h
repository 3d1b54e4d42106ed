/* Rows that the lemmas of plug-ins repair. */
#ifndef SONDE_SAMPLER_RECODING_REPAIRED_H
#define SONDE_SAMPLER_RECODING_REPAIRED_H

#include "sampler/recoding/recoding.h"

/* `plugged` has the terms with a plug-in in them. UNSUITED unless the trial repairs a row. */
preparation prepare_repaired(pool *parent, const part *of, const sample_request *request,
                             const term_map *plugged, uint32_t trial_draws);

#endif
