/* Once the length of a list is known, its rules are often far simpler: `last(xs)` is one element,
 * `total div length(xs)` is linear, and guarded equations become definitions. So a search may get
 * its start from a second one, whose graph is compiled for just the length that was drawn.
 *
 * Invariant: each such graph has the same variables as the general one, in the same order. It is
 * made when it is first needed, with no random bits, so rows do not depend on when that is.
 */
#ifndef SONDE_SAMPLER_CONSTRUCT_FIXED_LENGTHS_H
#define SONDE_SAMPLER_CONSTRUCT_FIXED_LENGTHS_H

#include "smt/sls/sls.h"

typedef struct fixed_lengths fixed_lengths;

/* For the list that most nodes depend on. `is_length` has a flag for each variable. Null if there
 * is none, or if its graphs would be too large. */
fixed_lengths *fixed_lengths_new(sls *general, const bool *is_length);

sls_id fixed_length_node(const fixed_lengths *f);

/* Looks for a solution with the length that the general search has now, and with those of its
 * demands that are on variables. Gives it that solution, and else changes nothing. Either way the
 * work counts as the general search's own. */
void start_with_fixed_length(fixed_lengths *f, bool sweeps, bool are_alike, uint64_t patience);

#endif
