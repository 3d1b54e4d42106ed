/* What arithmetic tells a trace. Call these only if one is written. */
#ifndef SONDE_THEORIES_ARITH_TRACED_H
#define SONDE_THEORIES_ARITH_TRACED_H

#include "base/trace.h"
#include "theories/arith/internal.h"

void trace_bound_atom(const arith *a, const atom *made);
void trace_pivot(const arith *a, arith_var leaving, arith_var entering);

#endif
