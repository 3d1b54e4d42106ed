/* Adding, hiding and forgetting symbols. */
#include "formats/smtlib/symbols.h"

smtlib_symbol *symbols_find(const symbol_table *table, const char *name, uint32_t length)
{
    uint32_t index = symbols_find_hashed(table, name, length, hash_bytes(name, length));
    return index == NO_SYMBOL ? NULL : symbols_at(table, index);
}

uint32_t symbols_stage(pool *p, symbol_table *table, smtlib_symbol s)
{
    vec_push(p, &table->stack, s);
    return table->stack.count - 1;
}

static void show_with_overloads(const symbol_table *table, uint32_t index, bool visible)
{
    for (smtlib_symbol *s = symbols_at(table, index); s; s = symbols_overloaded(table, s))
        s->visible = visible;
}

uint32_t symbols_reveal(pool *p, symbol_table *table, uint32_t index)
{
    smtlib_symbol *s = symbols_at(table, index);
    uint64_t hash = hash_bytes(s->name, s->length);
    s->hides = symbols_find_hashed(table, s->name, s->length, hash);
    if (s->hides != NO_SYMBOL) {
        map_remove(&table->visible, hash, s->hides);
        if (!s->overloads)
            show_with_overloads(table, s->hides, false);
    }
    map_add(p, &table->visible, hash, index);
    s->visible = true;
    return s->hides;
}

uint32_t symbols_add(pool *p, symbol_table *table, smtlib_symbol s)
{
    return symbols_reveal(p, table, symbols_stage(p, table, s));
}

void symbols_truncate(pool *p, symbol_table *table, uint32_t count)
{
    while (table->stack.count > count) {
        const smtlib_symbol *s = &vec_pop(&table->stack);
        if (!s->visible)
            continue;
        uint64_t hash = hash_bytes(s->name, s->length);
        map_remove(&table->visible, hash, table->stack.count);
        if (s->hides != NO_SYMBOL) {
            map_add(p, &table->visible, hash, s->hides);
            if (!s->overloads)
                show_with_overloads(table, s->hides, true);
        }
    }
}
