/* Slots that play the same part, such as the prices of all the lines of an order.
 *
 * Slots are *alike* if they have one sort and their names differ only in digits. That proves
 * nothing, but what holds for one is a good guess for the next.
 */
#ifndef SONDE_OPT_ALIKE_H
#define SONDE_OPT_ALIKE_H

#include "terms/problem.h"
#include "terms/walk.h"

/* For each of the listed slots, the position in the list of the last one before it that is alike,
 * or NO_SLOT. */
uint32_t *alike_predecessors(pool *p, const problem *of, const uint32_t *slots, uint32_t count);

/* True only if the formulas stay the same when each listed slot takes the place of its predecessor,
 * and the first of each kind that of the last. Those that are alike then take the same values.
 * `known` holds the variables that have only one value. */
bool alike_are_interchangeable(const problem *of, const uint32_t *slots,
                               const uint32_t *predecessors, uint32_t count,
                               const term_vec *formulas, substitution *known);

#endif
