/* Finds which variables of some formulas can be computed from others, so that local search moves
 * only the rest. There are three kinds of definition:
 *
 *     total == a + b              total := a + b
 *     1 <= leave - arrive <= 28   leave := arrive + d, for a new variable d from 1 to 28
 *     in_use or x == 0            x := if in_use then y else 0, for a new variable y
 *
 * Invariant: no variable depends on itself through definitions.
 */
#ifndef SONDE_SMT_SLS_DEFINITIONS_H
#define SONDE_SMT_SLS_DEFINITIONS_H

#include "smt/sls/interval.h"
#include "terms/walk.h"

/* A variable that has no definition. */
typedef struct {
    term variable;
    term serves;  /* itself, or the variable whose definition it was made for */
    term meaning; /* its value, in terms of the original variables */
    bool is_offset;
    interval window; /* of an offset */
} free_variable;

typedef struct {
    term_map body_of;         /* by variable */
    term_map guard_of;        /* by variable: one under which its free variable does not count */
    term_map is_met;          /* by formula: it holds by the definitions alone */
    term_map sole_variable;   /* by term: its one variable, NO_TERM, or MANY_VARIABLES */
    vec(free_variable) frees; /* in the order of the variables that they serve */
} variable_definitions;

#define MANY_VARIABLES UINT32_MAX

/* The formulas are conjuncts. `is_given` is null, or marks the variables that must stay free. */
variable_definitions define_variables(pool *p, term_store *ts, const term_vec *variables,
                                      const bool *is_given, const term_vec *formulas);

#endif
