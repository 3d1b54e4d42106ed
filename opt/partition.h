/* A problem in independent groups, with one solver that visits them in turn.
 *
 * Slot number i of the problem is member number i of the components.
 */
#ifndef SONDE_OPT_PARTITION_H
#define SONDE_OPT_PARTITION_H

#include "analysis/components.h"
#include "opt/internal.h"

typedef struct {
    pool *pool;
    term_store *terms;
    const problem *problem;
    components components;
    solver *solver; /* this and the optimiser are made when first needed */
    optimizer *optimizer;
} partition;

static inline partition partition_in(pool *p, term_store *ts)
{
    return (partition){.pool = p, .terms = ts, .components = components_in(p, ts)};
}

/* Adds the slots and constraints. The caller may add links, and then calls `components_split`.
 * With `loose`, constraints that are rules only link their variables. */
void partition_load(partition *pt, const problem *p, bool loose);

/* Replaces what the solver holds by a group's formulas, and starts a session under the assumptions.
 * If it is the `last` visit, the solver is spared a scope. */
answer partition_visit(partition *pt, const group *g, const term *assumptions, uint32_t count,
                       bool last);

/* Hints that the questions to come are about each slot of the group while it is in use. */
void partition_hint_use(partition *pt, const group *g);

/* Frees the solver, so that terms may be rewound or visits may begin again. */
void partition_leave(partition *pt);

/* How many of a group's members, which come first, are slots. */
uint32_t partition_slot_count(const partition *pt, const group *g);

/* Replaces the contents of `out`, which grows in the partition's pool. */
void partition_formulas(const partition *pt, const group *g, term_vec *out);

/* Copies the values of a group's slots from the session's best model to a row. */
void partition_read(partition *pt, const group *g, arena *a, value *row);

/* The session's reason, if it has one, in a copy that lives in the arena; else `earlier`. */
const char *partition_reason(const partition *pt, arena *a, const char *earlier);

#endif
