/* Exactly uniform solutions of a logic, by rejection from disjoint cases.
 *
 * A case fixes some inputs, and is then reduced: once an opcode is known, the result that it
 * selects is defined. A case proposes settings from its diagram, and tests 64 at once against the
 * requirements that the diagram leaves out. Each proposal picks its case by size.
 */
#ifndef SONDE_SAMPLER_BITS_CASES_H
#define SONDE_SAMPLER_BITS_CASES_H

#include "sampler/bits/logic.h"

typedef struct bit_cases bit_cases;

/* One case, whose diagram takes up to `effort` ticks. It lives in a child pool of `parent`. */
bit_cases *bit_cases_new(pool *parent, const bit_logic *l, uint64_t effort, rng *random);
void bit_cases_free(bit_cases *all);

/* Whether it is known that there is no solution. */
bool bit_cases_are_empty(const bit_cases *all);

/* Splits cases for about `effort` ticks, or until the proposals that fail seem to take no more than
 * `waste` ticks for each solution. Returns whether they do. */
bool bit_cases_refine(bit_cases *all, uint64_t waste, uint64_t effort, rng *random);

/* Whether a trial finds solutions for no more than so many ticks each. */
bool bit_cases_cost_at_most(bit_cases *all, uint64_t ticks, rng *random);

const char *bit_cases_name(const bit_cases *all);

void bit_cases_restart(bit_cases *all);

/* Writes a value per input. */
void bit_cases_draw(bit_cases *all, rng *random, bool *inputs);

#endif
