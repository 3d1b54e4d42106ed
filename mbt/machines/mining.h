/* Invariants that relate variables, such as "the queue is empty unless a transaction is open". */
#ifndef SONDE_MBT_MACHINES_MINING_H
#define SONDE_MBT_MACHINES_MINING_H

#include "mbt/machines/space.h"

/* Conjoins to `invariants`, which has a formula for each location, the clauses of two literals that
 * every move keeps. Changes nothing if that takes more than so many ticks. */
void add_inductive_clauses(space *sp, uint64_t work, term *invariants);

#endif
