/* Changes valid rows so that they have what random rows lack: two columns that are equal or next to
 * each other, and round numbers. Programs compare such things though no rule relates them.
 *
 * The shrinker's repair keeps the rules. A change that it cannot repair quickly is left out. A row
 * that is returned lasts until the next call, and no longer than the given one.
 */
#ifndef SONDE_QUERY_SHRINK_COINCIDENCES_H
#define SONDE_QUERY_SHRINK_COINCIDENCES_H

#include "terms/problem.h"

typedef struct coincidences coincidences;

/* It lives in `p`. */
coincidences *coincidences_new(pool *p, const problem *of, uint64_t seed);

/* Whether a planned pair of columns is still worth another row. */
bool coincidences_are_due(const coincidences *c);

/* The row with as many of the due pairs as fit in it. Null if none does. */
const value *with_due_coincidences(coincidences *c, const value *row);

/* The row with a random pair or with round numbers; or, more often, as it is. */
const value *with_random_coincidences(coincidences *c, const value *row);

#endif
