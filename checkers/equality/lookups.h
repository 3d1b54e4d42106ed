/* Says whether a clause is true of functions over a small finite domain.
 *
 * Each *unknown* takes just one value. A *lookup* says that an unknown equals the cell of a table
 * that its operands select. Both are numbered from 0 as they are declared. A literal is twice a
 * Boolean variable, plus one if negated, and 0 is true.
 */
#ifndef SONDE_CHECKERS_EQUALITY_LOOKUPS_H
#define SONDE_CHECKERS_EQUALITY_LOOKUPS_H

#include "base/pool.h"

typedef struct lookup_checker lookup_checker;

/* The values are the numbers below `width`, which is at most 32. */
lookup_checker *lookup_checker_new(pool *p, uint32_t width);

/* For each value, the literal that says that the unknown has it. */
void lookup_declare_unknown(lookup_checker *ch, const uint32_t *literals);

/* The operands' values are the digits of the index in `cells`, which is not copied. */
void lookup_declare(lookup_checker *ch, uint32_t result, const uint32_t *cells,
                    const uint32_t *operands, uint32_t arity);

/* Whether the clause follows from that one lookup, or from none if there is no such. */
bool lookup_admits_clause(lookup_checker *ch, uint32_t lookup, const uint32_t *literals,
                          uint32_t count);

#endif
