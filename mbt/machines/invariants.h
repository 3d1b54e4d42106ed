/* Simple invariants, for proofs that goals are unreachable. */
#ifndef SONDE_MBT_MACHINES_INVARIANTS_H
#define SONDE_MBT_MACHINES_INVARIANTS_H

#include "mbt/machines/space.h"

/* Finds bounds on the variables that every move keeps, either for each machine or for each
 * location, and conjoins them to `invariants`, which has a formula for each location. Changes
 * nothing if that takes too many checks. */
void add_inductive_bounds(space *sp, bool by_location, term *invariants);

#endif
