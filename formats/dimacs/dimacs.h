/* Formulas in DIMACS CNF, so that the SAT core can be used and measured alone. */
#ifndef SONDE_FORMATS_DIMACS_DIMACS_H
#define SONDE_FORMATS_DIMACS_DIMACS_H

#include "sat/sat.h"
#include "terms/problem.h"

/* Whether the first line that is no comment starts with `p cnf`. */
bool dimacs_has_header(const char *bytes, size_t length);

/* Writes the answer as the SAT competitions have it: an `s` line and, for a model, `v` lines. */
answer dimacs_solve(pool *p, const char *bytes, size_t length, text *out);

/* Adds a Boolean for each variable, named x1, x2 and so on, and a constraint for each clause.
 * If comments give a sampling set, the other variables are auxiliary. */
void dimacs_read_problem(problem *into, const char *bytes, size_t length);

#endif
