#include "base/vec.h"

#include "base/env.h"

enum { FIRST_BYTES = 32, MIN_ITEMS = 4 };

void *vec_grow(pool *p, void *items, uint32_t *capacity, size_t needed, size_t item_size)
{
    if (needed > INT32_MAX)
        env_fail(p->env, FAILURE_MEMORY, "a table has outgrown 2^31 entries");
    size_t grown = 2 * (size_t)*capacity;
    if (grown == 0)
        grown = item_size <= FIRST_BYTES / (2 * MIN_ITEMS) ? 2 * MIN_ITEMS : MIN_ITEMS;
    if (grown < needed)
        grown = needed;
    items = pool_resize(p, items, *capacity * item_size, grown * item_size);
    *capacity = (uint32_t)grown;
    return items;
}
