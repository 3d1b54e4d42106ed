/* The values of one variable for which a guard may hold, once other variables have theirs.
 *
 * Most guards compare one unknown with known values. Reading the answer off such a guard takes no
 * search, which is what makes concrete steps and regions cheap.
 */
#ifndef SONDE_MBT_MACHINES_GUARDS_H
#define SONDE_MBT_MACHINES_GUARDS_H

#include "analysis/univariate.h"
#include "terms/model.h"

typedef struct {
    univariate solver; /* first, so that its hooks can find the rest */
    pool *pool;
    arena results;   /* the owner clears it */
    value_vec named; /* see `guard_value` */

    model *known;
    term unknown;
    const term_map *others;
    walker walk;
    /* The subterms with a variable that is not known, operands first. */
    vec(struct dependent) dependents;
    term_map index_of;     /* in `dependents` */
    uint32_t solved_count; /* so many of them have their solutions */
} guard_reader;

/* Variables have their values in `known`, unless a question names them as unknown. */
guard_reader guard_reader_in(pool *p, model *known);

/* A set of integers with small ends, which holds every value of `unknown` that fits the formula for
 * some values of `others`. Either may be absent. The set is exact unless `solver.is_inexact`. */
interval_set guard_solve(guard_reader *r, term formula, term unknown, const term_map *others);

/* Whether the term has any of the unknown variables in it. */
bool guard_depends(guard_reader *r, term t, const term_map *unknowns);

/* What a member of the latest result stands for. A Bool is 0 or 1. For sorts other than Int, the
 * values that the formula equates the unknown with are numbered from 0, and the remaining integers
 * stand for all other values. It lasts until `known` changes. */
value guard_value(const guard_reader *r, sort s, int64_t number);

#endif
