/* The *backbone* of a logic is what all its solutions agree on. Rules on sums often leave a wide
 * word only a few low bits, or only copies of its sign above those. Once the solver has proved
 * that, elimination removes these inputs, and the logic shrinks or falls into pieces. */
#ifndef SONDE_SAMPLER_BITS_BACKBONE_H
#define SONDE_SAMPLER_BITS_BACKBONE_H

#include "sampler/bits/logic.h"

/* The same logic, with a requirement for each input that is fixed, or tied to the one before it,
 * as far as `effort` ticks show that. Null if they show none. It lives in a child pool of `parent`.
 */
bit_logic *logic_with_backbone(pool *parent, const bit_logic *l, uint64_t effort, rng *random);

#endif
