/* Finds the moves that may take a step, among the many that a location can have. */
#ifndef SONDE_MBT_MACHINES_TAKERS_H
#define SONDE_MBT_MACHINES_TAKERS_H

#include "analysis/sieve.h"
#include "mbt/system.h"

/* The moves of one location on one gate. */
typedef struct {
    index_vec moves;
    sieve *guards; /* null until it is needed */
} taker_list;

typedef struct {
    pool *pool;
    const transition_system *sys;
    uint32_t changed; /* a transition whose guard may differ from that in `sys`, or NO_INDEX */
    map listed;       /* the locations that have their lists */
    map list_at;      /* by location and gate */
    vec(taker_list) lists;
    index_vec found;
} taker_finder;

static inline taker_finder taker_finder_in(pool *p, const transition_system *sys)
{
    return (taker_finder){.pool = p, .sys = sys, .changed = NO_INDEX};
}

/* Of a location's moves, in their order: those on the gate that fire or overflow with these values,
 * and perhaps others. The result lasts until the next call. */
const index_vec *find_takers(taker_finder *f, uint32_t location_index, uint32_t gate_index,
                             model *values);

#endif
