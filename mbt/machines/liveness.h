/* Which variables can still matter at a location. States that differ only in others are the same.
 */
#ifndef SONDE_MBT_MACHINES_LIVENESS_H
#define SONDE_MBT_MACHINES_LIVENESS_H

#include "mbt/machines/facts.h"
#include "mbt/system.h"

/* For each location, a flag for each slot of its machine. `slot_of` maps the state's variables to
 * their slots. Those in the `watched` formulas are live everywhere. */
bool **live_slots(const transition_system *sys, facts *f, const term_map *slot_of,
                  const term_vec *watched);

#endif
