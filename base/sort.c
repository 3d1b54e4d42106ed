#include "base/sort.h"

#include "base/env.h"

#include <string.h>

enum { SHORT_RUN = 24, LONG_SORT = 1 << 13 };

typedef struct {
    size_t size;
    compare_fn compare;
    void *context;
} item_order;

static void merge_runs(const item_order *order, const char *left, const char *middle,
                       const char *end, char *out)
{
    const char *right = middle;
    for (; left < middle && right < end; out += order->size) {
        const char **next = order->compare(left, right, order->context) <= 0 ? &left : &right;
        memcpy(out, *next, order->size);
        *next += order->size;
    }
    memcpy(out, left, (size_t)(middle - left));
    memcpy(out + (middle - left), right, (size_t)(end - right));
}

void sort_items(pool *p, void *items, size_t count, size_t size, compare_fn compare, void *context)
{
    if (count < 2)
        return;
    item_order order = {size, compare, context};
    size_t bytes = count * size;
    char *scratch = pool_alloc(p, bytes);
    char *from = items;
    char *to = scratch;
    /* One that starts after a stop is part of handing over the best so far. */
    bool may_stop = count >= LONG_SORT && !limits_reached(p->env);
    for (size_t run = size; run < bytes && !(may_stop && env_spend(p->env, count)); run *= 2) {
        for (size_t start = 0; start < bytes; start += 2 * run) {
            size_t middle = start + run < bytes ? start + run : bytes;
            size_t end = middle + run < bytes ? middle + run : bytes;
            merge_runs(&order, from + start, from + middle, from + end, to + start);
        }
        char *merged = to;
        to = from;
        from = merged;
    }
    if (from != items)
        memcpy(items, from, bytes);
    pool_release(p, scratch, bytes);
    if (may_stop)
        env_charge(p->env, 0);
}

static void insertion_sort(uint32_t *items, size_t count, size_t gap)
{
    for (size_t i = gap; i < count; i++) {
        uint32_t item = items[i];
        size_t at = i;
        for (; at >= gap && items[at - gap] > item; at -= gap)
            items[at] = items[at - gap];
        items[at] = item;
    }
}

/* Shell's sort: it needs no memory, and most inputs are short or nearly in order. */
void sort_indices(uint32_t *items, size_t count)
{
    if (count > SHORT_RUN)
        for (size_t gap = count * 5 / 11; gap > 1; gap = gap * 5 / 11)
            insertion_sort(items, count, gap | 1);
    insertion_sort(items, count, 1);
}

uint32_t sort_unique(uint32_t *items, uint32_t count)
{
    sort_indices(items, count);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (kept == 0 || items[i] != items[kept - 1])
            items[kept++] = items[i];
    return kept;
}
