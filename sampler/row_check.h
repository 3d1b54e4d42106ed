/* The check that each row passes before it is given out. It shares nothing with the engines.
 *
 * Formulas are compiled to a straight program on fractions of 128-bit integers. Those that need
 * more go to the evaluator of terms/model.h, and so does a row on which the program overflows.
 */
#ifndef SONDE_SAMPLER_ROW_CHECK_H
#define SONDE_SAMPLER_ROW_CHECK_H

#include "analysis/components.h"

typedef struct row_check row_check;

/* For the formulas of some components, after `components_split`. It lives in their pool. */
row_check *row_check_new(const components *st);

/* Takes a value per member. The arena lends space. */
bool row_check_passes(row_check *c, const value *values, arena *a);

#endif
