#include "formats/text/names.h"

typedef struct name_entry {
    uint32_t owner, index;
    const char *name;
} name_entry;

static uint64_t name_hash(uint32_t owner, const char *name)
{
    return hash_mix(hash_bytes(name, strlen(name)), owner);
}

uint32_t name_find(const name_table *table, uint32_t owner, const char *name)
{
    map_cursor c = map_find(&table->by_hash, name_hash(owner, name));
    for (uint32_t i; (i = map_next(&c)) != MAP_NONE;)
        if (table->entries.items[i].owner == owner &&
            strcmp(table->entries.items[i].name, name) == 0)
            return table->entries.items[i].index;
    return MAP_NONE;
}

void name_add(pool *p, name_table *table, uint32_t owner, const char *name, uint32_t index)
{
    map_add(p, &table->by_hash, name_hash(owner, name), table->entries.count);
    vec_push(p, &table->entries, (name_entry){owner, index, name});
}

const char *name_hint(const name_table *table, uint32_t owner, const char *name, arena *a)
{
    spelling guess = {.word = name};
    vec_each (entry, &table->entries)
        if (entry->owner == owner)
            spelling_consider(&guess, entry->name);
    return spelling_hint(&guess, a);
}
