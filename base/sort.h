/* Sorting that gives the same order on every machine, which `qsort` does not promise. */
#ifndef SONDE_BASE_SORT_H
#define SONDE_BASE_SORT_H

#include "base/pool.h"

typedef int (*compare_fn)(const void *a, const void *b, void *context);

/* Stable. Borrows scratch space from the pool. */
void sort_items(pool *p, void *items, size_t count, size_t size, compare_fn compare, void *context);

void sort_indices(uint32_t *items, size_t count);

/* Sorts, drops repeats, and returns how many are left. */
uint32_t sort_unique(uint32_t *items, uint32_t count);

#endif
