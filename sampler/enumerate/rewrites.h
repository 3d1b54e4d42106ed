/* Restatements that free a count of operators that circuits lack, or of links between variables.
 * One that returns false has left the variables as they were.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_REWRITES_H
#define SONDE_SAMPLER_ENUMERATE_REWRITES_H

#include "sampler/recoding/restatement.h"
#include "terms/linear.h"

/* The length of a concatenation, a choice or a numeral becomes arithmetic on its operands. A
 * fraction with a positive denominator is multiplied out of a comparison, and becomes a whole
 * quotient where it is rounded. Both hold for hidden variables too. */
bool restate_as_integers(restatement *r);

/* Solves linear equations for an integer each, and replaces it. */
bool restate_without_equations(restatement *r);

/* A wide number that stays near another, as an end near its start, becomes the difference. */
bool restate_as_differences(restatement *r);

/* The value of a variable at which the sides of a comparison are equal, rounded down for an
 * integer. NO_TERM unless the variable is an addend. Other addends may still have it. */
term crossing_point(term_store *ts, linear *scratch, term comparison, term variable);

#endif
