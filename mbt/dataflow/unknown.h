/* Values that a model leaves open. As in JKind, an unguarded `pre` may be any value of its type at
 * the first step, and a division by zero any number. A free wire is open at every step.
 *
 * The simulator runs on one choice for these. Beside each wire that they can reach runs a second,
 * Boolean one, its `unknown`: while that is false, the wire has the same value for every choice
 * (three-valued simulation). Only such a value is expected of a test, or meets a goal.
 */
#ifndef SONDE_MBT_DATAFLOW_UNKNOWN_H
#define SONDE_MBT_DATAFLOW_UNKNOWN_H

#include "mbt/dataflow/netlist.h"

/* Comes right after `netlist_sort`. Takes the mark `partial` from each `pre` that is guarded, gives
 * the model's wires their `unknown`, and lists the stimuli. */
void netlist_track_unknowns(netlist *c);

/* Adds a Boolean operator on Boolean wires, with its `unknown`. */
wire_id netlist_add_logic(netlist *c, wire_op op, wire_id a, wire_id b);

/* True when one of the two wires is unknown. */
wire_id netlist_either_unknown(netlist *c, wire_id a, wire_id b);

/* The values that a register may start with, or that a free wire may have, as the bounds of a
 * signal whose wire it is. Large bounds live in `a`. */
signal_info netlist_open_range(arena *a, const netlist *c, wire_id open);

#endif
