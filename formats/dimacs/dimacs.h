/* Reads formulas in DIMACS CNF, clause by clause or as a problem. */
#ifndef SONDE_FORMATS_DIMACS_DIMACS_H
#define SONDE_FORMATS_DIMACS_DIMACS_H

#include "terms/problem.h"

/* Whether the first line that is no comment starts with `p cnf`. */
bool dimacs_has_header(const char *bytes, size_t length);

typedef struct {
    env *env;
    const char *at, *end, *line_start;
    uint32_t line;
    uint32_t variable_count, clause_count; /* as announced */
    uint32_t clauses_read;
    vec(int32_t) clause; /* the last: variables count from 1, and a negative one is negated */
    place clause_place;
} dimacs_reader;

/* Reads the header. The bytes must last as long as the reader. */
dimacs_reader dimacs_open(env *e, const char *bytes, size_t length);

/* False at the end. The clause grows in `p`. */
bool dimacs_next_clause(pool *p, dimacs_reader *r);

/* Adds a Boolean for each variable, named x1, x2 and so on, and a constraint for each clause.
 * If comments give a sampling set, the other variables are auxiliary. */
void dimacs_read_problem(problem *into, const char *bytes, size_t length);

#endif
