/* Unicode's simple case folding: two characters differ only in case if they fold to the same. */
#ifndef SONDE_BASE_CASE_FOLDING_H
#define SONDE_BASE_CASE_FOLDING_H

#include "base/vec.h"

/* Folding twice changes nothing more. */
uint32_t fold_case(uint32_t c);

/* Appends the characters outside the range that differ only in case from one inside it. Some may
 * come twice. */
void case_variants_outside(pool *p, uint32_t first, uint32_t last, index_vec *variants);

#endif
