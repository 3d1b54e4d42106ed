#include "base/heap.h"

static void put_entry(heap *h, uint32_t at, heap_entry entry)
{
    h->entries.items[at] = entry;
    h->positions.items[entry.id] = at + 1;
}

static void sift_up(heap *h, uint32_t at, heap_entry entry)
{
    while (at > 0) {
        uint32_t parent = (at - 1) / 2;
        if (h->entries.items[parent].priority >= entry.priority)
            break;
        put_entry(h, at, h->entries.items[parent]);
        at = parent;
    }
    put_entry(h, at, entry);
}

static void sift_down(heap *h, uint32_t at, heap_entry entry)
{
    const heap_entry *entries = h->entries.items;
    uint32_t count = h->entries.count;
    for (uint32_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count)
            child += entries[child + 1].priority > entries[child].priority;
        if (entries[child].priority <= entry.priority)
            break;
        put_entry(h, at, entries[child]);
    }
    put_entry(h, at, entry);
}

static void replace_entry(heap *h, uint32_t at, heap_entry entry)
{
    if (entry.priority > h->entries.items[at].priority)
        sift_up(h, at, entry);
    else
        sift_down(h, at, entry);
}

void heap_set(pool *p, heap *h, uint32_t id, double priority)
{
    heap_entry entry = {priority, id};
    if (heap_has(h, id)) {
        replace_entry(h, h->positions.items[id] - 1, entry);
        return;
    }
    vec_extend(p, &h->positions, (size_t)id + 1);
    vec_push(p, &h->entries, entry);
    sift_up(h, h->entries.count - 1, entry);
}

void heap_remove(heap *h, uint32_t id)
{
    if (!heap_has(h, id))
        return;
    uint32_t at = h->positions.items[id] - 1;
    h->positions.items[id] = 0;
    heap_entry last = vec_pop(&h->entries);
    if (last.id != id)
        replace_entry(h, at, last);
}

uint32_t heap_pop(heap *h)
{
    uint32_t id = heap_top(h);
    heap_remove(h, id);
    return id;
}

void heap_clear(heap *h)
{
    vec_each (entry, &h->entries)
        h->positions.items[entry->id] = 0;
    h->entries.count = 0;
}

void heap_scale(heap *h, double factor)
{
    vec_each (entry, &h->entries)
        entry->priority *= factor;
}
