/* The two engines that move from one solution to the next. The space must have an anchor. */
#ifndef SONDE_SAMPLER_WALKS_H
#define SONDE_SAMPLER_WALKS_H

#include "sampler/space.h"

/* Local moves towards what the block has not shown yet, and solver calls where those fail. */
point_source *spread_source(const space *of);

/* A Markov chain whose rows are uniform in the limit. */
point_source *walk_source(const space *s, rng *random);

#endif
