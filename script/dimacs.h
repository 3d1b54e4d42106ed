/* Solves a DIMACS file with the SAT core alone, so that it can be used and measured as one. */
#ifndef SONDE_SCRIPT_DIMACS_H
#define SONDE_SCRIPT_DIMACS_H

#include "base/line_writer.h"
#include "base/text.h"
#include "sat/sat.h"

/* Writes the answer as the SAT competitions have it: an `s` line and, for a model, `v` lines. */
answer dimacs_solve(pool *p, const char *bytes, size_t length, text *out);

/* The same, and writes DRAT to `proof` unless that is null. */
answer dimacs_prove(pool *p, const char *bytes, size_t length, text *out, line_writer *proof);

#endif
