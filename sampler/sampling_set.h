/* Projects clauses on a sampling set, so that a row is no likelier for having more extensions. */
#ifndef SONDE_SAMPLER_SAMPLING_SET_H
#define SONDE_SAMPLER_SAMPLING_SET_H

#include "terms/problem.h"

/* Appends formulas that allow the same values of the fields that are not auxiliary as the
 * problem's constraints do, which must be clauses. Returns whether all those values have equally
 * many extensions, which can take too much work to achieve. */
bool project_clauses(pool *p, const problem *of, term_vec *formulas);

/* Whether the problem has a sampling set, and the wanted slots stay within it. Null wants all. */
bool hides_auxiliaries(const problem *p, const bool *wanted);

/* The warning for when `project_clauses` returns false. */
#define UNEVEN_PROJECTION                                                                          \
    "the rows may be far from uniform over the sampling set: those with more "                     \
    "extensions to the other variables come more often\n"

#endif
