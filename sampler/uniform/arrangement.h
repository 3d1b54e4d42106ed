/* An *arrangement* is a part whose variables must all differ, and otherwise each have the same
 * rules of their own: a permutation, a hand of cards, a list of unique names.
 */
#ifndef SONDE_SAMPLER_UNIFORM_ARRANGEMENT_H
#define SONDE_SAMPLER_UNIFORM_ARRANGEMENT_H

#include "sampler/engine.h"

/* If the part is one, gives a part with one variable that has those rules. It lives in `p`. */
bool find_arrangement(pool *p, const part *of, part *element);

/* Whether it has a `distinct` with too many pairs for a circuit. */
bool has_large_distinct(pool *p, const part *of);

#endif
