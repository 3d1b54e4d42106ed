/* Splits the axes of a proposal into the blocks that make it smallest. */
#ifndef SONDE_SAMPLER_BLOCKS_H
#define SONDE_SAMPLER_BLOCKS_H

#include "sampler/lattice.h"
#include "sampler/proposal.h"

/* Also sets the proposal's size. The axes are the lattice's pivots; without a lattice, each is a
 * block of its own. May find the lattice empty. */
void choose_blocks(pool *own, proposal *p, lattice *l, const span *spans);

#endif
