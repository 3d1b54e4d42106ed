/* Tells a trace which terms the variables of a search stand for. Without one, these do nothing. */
#ifndef SONDE_SMT_ENCODE_TRACED_H
#define SONDE_SMT_ENCODE_TRACED_H

#include "smt/engine.h"

void trace_atom(const engine *e, term formula, literal l);
void trace_leaf(const engine *e, term leaf, arith_var v);
void trace_lemma(const engine *e, const char *theory_name, term formula);

#endif
