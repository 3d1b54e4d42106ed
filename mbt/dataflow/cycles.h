/* Equations that depend on each other within a step.
 *
 * As in JKind, they mean what they say: the values are a solution. A cycle is cut at some wires,
 * which start as free values, and is then gone round once for each cut (Malik, 1994). Wherever the
 * conditions of a step break the cycle, that gives known values. Elsewhere they stay unknown, and
 * an added assertion says that one more round changes nothing.
 */
#ifndef SONDE_MBT_DATAFLOW_CYCLES_H
#define SONDE_MBT_DATAFLOW_CYCLES_H

#include "mbt/dataflow/netlist.h"

/* Comes before `netlist_sort`. The model's own wires are the last round. */
void netlist_unroll_cycles(netlist *c);

#endif
