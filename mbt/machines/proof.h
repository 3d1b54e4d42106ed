/* Proofs that no path of any length reaches a goal. */
#ifndef SONDE_MBT_MACHINES_PROOF_H
#define SONDE_MBT_MACHINES_PROOF_H

#include "mbt/machines/goals.h"
#include "mbt/machines/space.h"

/* Finds bounds on the variables that every move keeps, either for each machine or for each
 * location, and conjoins them to `invariants`, which has a formula for each location. Changes
 * nothing if that takes too many checks. */
void add_inductive_bounds(space *sp, bool by_location, term *invariants);

/* True only if the way can never be taken. Its location may be NO_INDEX. */
bool way_is_unreachable(space *sp, const term *invariants, const way *w);

#endif
