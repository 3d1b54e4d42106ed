/* What the formulas for chains and polygons, and the splits that lead to them, share. */
#ifndef SONDE_SAMPLER_ENUMERATE_INEQUALITIES_H
#define SONDE_SAMPLER_ENUMERATE_INEQUALITIES_H

#include "terms/linear.h"

/* Reads `a <= b` or `a < b` as `sum <= 0`, with coprime whole coefficients and a whole constant.
 * That is right only if the leaves are integers, which the caller must see to. False for any other
 * formula, and for one without leaves. */
bool read_integer_inequality(linear *sum, term formula);

void sort_numbers(pool *p, num *numbers, uint32_t count);

#endif
