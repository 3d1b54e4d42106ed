/* A table with an entry for each combination.
 *
 * A combination is `strength` ascending levels of different factors. Its *index* is the sum of one
 * offset for each of its levels, by the level's position in it. So indices have no gaps, and the
 * combinations of a row are visited by adding offsets in nested loops.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_COMBINATIONS_H
#define SONDE_QUERY_COVERING_ARRAY_COMBINATIONS_H

#include "query/covering_array/levels.h"

enum { MOST_COMBINATION_WEIGHT = (1 << 12) - 1 };

_Static_assert(MAX_COMBINATIONS < 1 << 26, "an entry can count a row for each combination");

typedef struct {
    uint64_t rows : 26;   /* how many have it */
    uint64_t owners : 26; /* the exclusive or of their numbers: if there is one, its number */
    uint64_t weight : 12; /* what it costs to lack it; 0 if the rows need not have it */
} combination_entry;

typedef struct {
    const level_space *space;
    uint32_t strength;
    uint32_t count;
    combination_entry *entries;
    const uint32_t *offsets[MAX_STRENGTH]; /* by position, and then by level */
} combination_table;

/* With every entry zero. */
void combinations_init(combination_table *t, pool *p, const level_space *space, uint32_t strength);

/* Writes the levels of the combination with this index. */
void combination_levels(const combination_table *t, uint32_t index, level_id *levels);

/* Combinations that differ in one level only. Each has a level of the *pivot* factor, whose offset
 * the visitor adds: the index is `base + offsets[levels[i]] + pivot_offsets[level of the pivot]`.
 * At strength 1 there is one such run, whose one level is a dummy with the offset 0. */
typedef struct {
    uint32_t base;
    const uint32_t *offsets, *pivot_offsets;
    const level_id *levels;
    uint32_t count;
    level_id shared[MAX_STRENGTH]; /* the levels that `base` stands for */
    uint32_t shared_count;
} combination_run;

/* The combinations of a level of the pivot with levels from an ascending list, of which those
 * before `below` are of earlier factors, and those from `above` to `count` are of later ones. */
typedef struct {
    const level_id *levels;
    uint32_t below, above, count;
    void (*visit)(void *user, const combination_run *run);
    void *user;
} combination_walk;

/* Returns how many combinations the runs had. */
uint32_t combinations_walk(const combination_table *t, const combination_walk *walk);

#endif
