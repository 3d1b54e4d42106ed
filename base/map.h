/* The hash map, from 64-bit keys to 32-bit values, by linear probing. All zeros is an empty one.
 *
 * To look structures up by content, keep them in a vector, `map_add` each index under its hash,
 * and compare the candidates that a `map_cursor` yields.
 */
#ifndef SONDE_BASE_MAP_H
#define SONDE_BASE_MAP_H

#include "base/pool.h"

#define MAP_NONE UINT32_MAX /* cannot be stored */

typedef struct {
    uint64_t key;
    uint32_t stored; /* the value plus one, or 0 in an empty cell */
} map_cell;

typedef struct {
    map_cell *cells;
    uint32_t count, capacity; /* the capacity is 0 or a power of two */
} map;

typedef struct {
    const map *map;
    uint64_t key;
    uint32_t at;
} map_cursor;

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}

uint64_t hash_bytes(const void *bytes, size_t size);

static inline uint64_t map_pair(uint32_t a, uint32_t b)
{
    return (uint64_t)a << 32 | b;
}

static inline uint32_t map_home(const map *m, uint64_t key)
{
    return (uint32_t)(((key ^ key >> 31) * 0x9e3779b97f4a7c15U) >> 32) & (m->capacity - 1);
}

static inline map_cursor map_find(const map *m, uint64_t key)
{
    return (map_cursor){m, key, map_home(m, key)};
}

/* The next value under the cursor's key, or MAP_NONE. The map must not change meanwhile. */
static inline uint32_t map_next(map_cursor *c)
{
    if (c->map->count == 0)
        return MAP_NONE;
    for (const map_cell *cell; (cell = &c->map->cells[c->at])->stored;) {
        c->at = (c->at + 1) & (c->map->capacity - 1);
        if (cell->key == c->key)
            return cell->stored - 1;
    }
    return MAP_NONE;
}

static inline uint32_t map_get(const map *m, uint64_t key)
{
    map_cursor c = map_find(m, key);
    return map_next(&c);
}

/* Replaces the key's value, if it has one. */
void map_put(pool *p, map *m, uint64_t key, uint32_t value);

/* Adds a value beside any that the key already has. */
void map_add(pool *p, map *m, uint64_t key, uint32_t value);

/* Removes this pair, if it is there. */
void map_remove(map *m, uint64_t key, uint32_t value);

void map_clear(map *m);
void map_free(pool *p, map *m);

#endif
