/* Rules on levels. A *nogood* is a list of conditions, each that a factor has one of some levels,
 * and no valid row meets them all.
 *
 * Nogoods serve two searches. One checks a whole row after a change. The other fixes levels one at
 * a time, and strikes out the levels of other factors that would then complete a nogood.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_NOGOODS_H
#define SONDE_QUERY_COVERING_ARRAY_NOGOODS_H

#include "query/covering_array/levels.h"

/* A factor's levels are split into *chunks* of 64. These are some levels of one chunk. */
typedef struct {
    uint32_t factor;
    level_id first; /* of the chunk */
    uint64_t bits;
} level_set;

enum { LEVELS_PER_CHUNK = 64 };

typedef struct {
    const level_set *conditions; /* on ascending factors */
    uint32_t count;
} nogood;

typedef struct {
    pool *pool;
    const level_space *space;
    arena conditions;
    vec(nogood) all;
    index_vec *with_level; /* by level: the nogoods that have it in a condition */
    uint32_t settled;      /* so many nogoods have been propagated with nothing fixed */
    bool is_unsatisfiable;

    uint64_t *left;        /* at the first level of each chunk: those not struck out */
    uint32_t *chunks_left; /* by factor */
    vec(level_set) trail;  /* what has been struck out, in order */
    uint32_t root;         /* so much of the trail holds with nothing fixed */
} nogoods;

static inline bool level_set_has(level_set s, level_id level)
{
    return level - s.first < LEVELS_PER_CHUNK && (s.bits >> (level - s.first) & 1);
}

static inline level_set level_set_of(const level_space *space, level_id level)
{
    uint32_t f = space->factor_of[level];
    uint32_t bit = (level - space->first[f]) % LEVELS_PER_CHUNK;
    return (level_set){f, level - bit, (uint64_t)1 << bit};
}

/* All the levels of the chunk that begins at `first`. */
level_set level_chunk(const level_space *space, level_id first);

void nogoods_init(nogoods *n, pool *p, const level_space *space);

/* Copies the conditions. It propagates in full after the next `nogoods_restart`. */
void nogoods_add(nogoods *n, nogood added);

/* That these ascending levels cannot stand together. */
void nogoods_forbid(nogoods *n, const level_id *levels, uint32_t count);

static inline bool nogood_is_met(nogood g, const level_id *row)
{
    for (uint32_t i = 0; i < g.count; i++)
        if (!level_set_has(g.conditions[i], row[g.conditions[i].factor]))
            return false;
    return true;
}

/* A nogood with a condition on this factor that the row meets, or null. */
const nogood *nogoods_find_met(const nogoods *n, const level_id *row, uint32_t factor);

/* ---- Propagation ---- */

/* Takes back all that was fixed. False if the nogoods are seen to allow no row. */
bool nogoods_restart(nogoods *n);

/* False, with nothing changed, if that is seen to complete a nogood. */
bool nogoods_fix(nogoods *n, level_id level);

/* Takes back what was fixed since the trail had this length. */
void nogoods_undo(nogoods *n, uint32_t trail_length);

static inline bool nogoods_allow(const nogoods *n, level_id level)
{
    level_set s = level_set_of(n->space, level);
    return n->left[s.first] & s.bits;
}

#endif
