/* An *arrangement* is a part that falls into *elements*, which must all differ and otherwise each
 * have the same rules of their own: a permutation, a hand of cards, a list of unique names. An
 * element is one variable, or the few that make up a record.
 */
#ifndef SONDE_SAMPLER_UNIFORM_ARRANGEMENT_H
#define SONDE_SAMPLER_UNIFORM_ARRANGEMENT_H

#include "sampler/engine.h"

typedef struct {
    part element;          /* the rules of any one, over new variables */
    const group *elements; /* their members are variables of the part */
    uint32_t count;
    bool is_sorted; /* the elements are strings that must also ascend, as the keys of a map do */
} arrangement;

/* False if the part is not seen to be one. The result lives in `p`. */
bool find_arrangement(pool *p, const part *of, arrangement *found);

/* Whether it has a `distinct` with too many pairs for a circuit. */
bool has_large_distinct(pool *p, const part *of);

#endif
