/* Turns a formula into the nogoods that say just the same, if the levels fix all its variables and
 * not too many nogoods are needed.
 *
 * Connectives are multiplied out. An atom is evaluated for each choice of levels of its factors.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_TABULATE_H
#define SONDE_QUERY_COVERING_ARRAY_TABULATE_H

#include "query/covering_array/nogoods.h"
#include "terms/model.h"

/* The rows that meet all the conditions of at least one of these. */
typedef vec(nogood) row_region;

typedef struct {
    pool *pool;
    term_store *terms;
    const level_space *space;
    term_map owner; /* by variable: the first factor whose levels fix it */
    model *model;
    walker walker;
    index_vec factors; /* from `tabulator_find_factors` */
    arena conditions;
    level_set *unshared; /* the newest of them, until their region is kept and others may use it */
    map region_of;       /* by signed term: an index into `regions` */
    vec(row_region) regions; /* the first stands for a failure */
} tabulator;

void tabulator_init(tabulator *t, pool *p, term_store *ts, const level_space *space);

/* Sets `factors` to those that fix a variable of the formula, in ascending order. Returns whether
 * its value depends on nothing else. */
bool tabulator_find_factors(tabulator *t, term formula);

/* Gives the variables of a level's factor their values in `model`. */
void tabulator_set_level(tabulator *t, level_id level);

/* Adds nogoods for "a row with this level meets the formula", or for any row if it is NO_LEVEL.
 * False, with none added, if that cannot be done. */
bool tabulate_rule(tabulator *t, term formula, level_id level, nogoods *out);

#endif
