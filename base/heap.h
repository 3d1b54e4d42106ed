/* The heap: a set of small integers, highest priority first. All zeros is an empty one. */
#ifndef SONDE_BASE_HEAP_H
#define SONDE_BASE_HEAP_H

#include "base/vec.h"

typedef struct {
    double priority;
    uint32_t id;
} heap_entry;

typedef struct {
    vec(heap_entry) entries;
    index_vec positions; /* by id: its index in `entries` plus one, or 0 */
} heap;

static inline bool heap_is_empty(const heap *h)
{
    return h->entries.count == 0;
}

static inline bool heap_has(const heap *h, uint32_t id)
{
    return id < h->positions.count && h->positions.items[id];
}

static inline uint32_t heap_top(const heap *h)
{
    return h->entries.items[0].id;
}

/* Inserts `id`, or changes its priority. */
void heap_set(pool *p, heap *h, uint32_t id, double priority);

uint32_t heap_pop(heap *h);
void heap_remove(heap *h, uint32_t id); /* if it is there */
void heap_clear(heap *h);

/* Multiplies every priority by a positive factor. */
void heap_scale(heap *h, double factor);

#endif
