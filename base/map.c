#include "base/map.h"

#include "base/env.h"

#include <string.h>

enum { FIRST_CAPACITY = 16 };

uint64_t hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *at = bytes;
    uint64_t hash = size;
    uint64_t word;
    for (; size >= sizeof word; size -= sizeof word, at += sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = hash_mix(hash, word);
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | at[size - 1];
    return hash_mix(hash, word);
}

static uint32_t next_cell(const map *m, uint32_t at)
{
    return (at + 1) & (m->capacity - 1);
}

static void place_cell(map *m, map_cell cell)
{
    uint32_t at = map_home(m, cell.key);
    while (m->cells[at].stored)
        at = next_cell(m, at);
    m->cells[at] = cell;
    m->count++;
}

static void grow_map(pool *p, map *m)
{
    if (m->capacity > INT32_MAX)
        env_fail(p->env, FAILURE_MEMORY, "a table has outgrown 2^31 entries");
    map grown = {.capacity = m->capacity ? 2 * m->capacity : FIRST_CAPACITY};
    grown.cells = pool_array(p, map_cell, grown.capacity);
    for (uint32_t i = 0; i < m->capacity; i++)
        if (m->cells[i].stored)
            place_cell(&grown, m->cells[i]);
    map_free(p, m);
    *m = grown;
}

void map_add(pool *p, map *m, uint64_t key, uint32_t value)
{
    if (m->count >= m->capacity / 8 * 5)
        grow_map(p, m);
    place_cell(m, (map_cell){key, value + 1});
}

void map_put(pool *p, map *m, uint64_t key, uint32_t value)
{
    map_cursor c = map_find(m, key);
    if (map_next(&c) == MAP_NONE)
        map_add(p, m, key, value);
    else
        m->cells[(c.at - 1) & (m->capacity - 1)].stored = value + 1;
}

/* Later cells of the run move back, so that no probe meets a hole (Knuth's algorithm 6.4R). */
void map_remove(map *m, uint64_t key, uint32_t value)
{
    map_cursor c = map_find(m, key);
    for (uint32_t found; (found = map_next(&c)) != value;)
        if (found == MAP_NONE)
            return;
    uint32_t mask = m->capacity - 1;
    uint32_t hole = (c.at - 1) & mask;
    for (uint32_t at = c.at; m->cells[at].stored; at = next_cell(m, at)) {
        uint32_t home = map_home(m, m->cells[at].key);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            m->cells[hole] = m->cells[at];
            hole = at;
        }
    }
    m->cells[hole].stored = 0;
    m->count--;
}

void map_clear(map *m)
{
    if (m->count > 0)
        memset(m->cells, 0, m->capacity * sizeof(map_cell));
    m->count = 0;
}

void map_free(pool *p, map *m)
{
    pool_release(p, m->cells, m->capacity * sizeof(map_cell));
    *m = (map){0};
}
