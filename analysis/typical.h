/* What the `typically` of a type asks of its values, without the rows that are excused from it. */
#ifndef SONDE_ANALYSIS_TYPICAL_H
#define SONDE_ANALYSIS_TYPICAL_H

#include "analysis/components.h"
#include "terms/problem.h"

/* Appends the *traits* of a target that a type declares: formulas that can each be met by itself,
 * and that together make its values typical. `traits` grows in the splitter's pool. */
void append_traits(conjunct_splitter *splitter, const target_frequency *target, term_vec *traits);

/* `components_split`, with each trait of the problem within one group. Returns the traits by group,
 * the more important first. */
term_vec *split_with_traits(components *st, const problem *of);

#endif
