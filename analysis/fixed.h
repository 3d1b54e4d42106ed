/* Variables that `c <= x` and `x <= c` leave one value. That is how a list of a fixed size states
 * its length, which the guard of each rule on its elements then mentions. */
#ifndef SONDE_ANALYSIS_FIXED_H
#define SONDE_ANALYSIS_FIXED_H

#include "terms/term.h"

typedef struct {
    term variable, constant;
} fixed_variable;

typedef vec(fixed_variable) fixed_variable_vec;

/* The result lives in `p`. */
fixed_variable_vec find_fixed_variables(pool *p, const term_store *ts, const term *formulas,
                                        uint32_t count);

#endif
