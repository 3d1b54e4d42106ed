/* An *enclosure* is two formulas over the codes of a recoding that stand for one of the part:
 * `surely` implies it, and it implies `possibly`. */
#ifndef SONDE_SAMPLER_RECODING_ENCLOSURES_H
#define SONDE_SAMPLER_RECODING_ENCLOSURES_H

#include "terms/walk.h"

typedef struct {
    term surely, possibly;
} enclosure;

#define ANY_TRUTH ((enclosure){FALSE_TERM, TRUE_TERM})

typedef struct {
    pool *pool;
    term_store *terms;
    term_map surely, possibly;
    term_vec operands;
} enclosures;

void enclosures_set(enclosures *all, term formula, enclosure e);
enclosure enclosures_get(const enclosures *all, term formula);

/* For a connective whose operands have enclosures, sets its own. False for any other term. */
bool enclosures_combine(enclosures *all, term t);

#endif
