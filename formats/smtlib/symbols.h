/* What names mean. A table is a stack of symbols: a newer one hides or overloads an older one of
 * the same name, and they die newest first. The map holds the newest visible symbol of each name.
 */
#ifndef SONDE_FORMATS_SMTLIB_SYMBOLS_H
#define SONDE_FORMATS_SMTLIB_SYMBOLS_H

#include "base/map.h"
#include "terms/term.h"

typedef enum {
    SYMBOL_SYNTAX,      /* number: which reserved word */
    SYMBOL_OPERATOR,    /* detail: a `builtin`; number: whether every logic has it */
    SYMBOL_DECLARED,    /* number: a variable, perhaps of a function sort */
    SYMBOL_RECURSIVE,   /* number: a function with a definition, or the body of a constant */
    SYMBOL_TERM,        /* number: the term that it stands for */
    SYMBOL_LABEL,       /* the same, from `:named` */
    SYMBOL_MACRO,       /* number: the body; detail: a `macro` */
    SYMBOL_CONSTRUCTOR, /* number: which one; detail: its `sort_family` */
    SYMBOL_FIELD,       /* likewise */
    SYMBOL_FAMILY,      /* detail: a `sort_family` */
    SYMBOL_PARAMETER,   /* number: which parameter of a sort */
    SYMBOL_INSTANCE,    /* number: the sort; the name's bytes are a `sort_instance` */
} symbol_kind;

#define NO_SYMBOL MAP_NONE

typedef struct {
    const char *name; /* must outlive the symbol */
    const void *detail;
    uint32_t length;
    uint32_t number;
    uint32_t hides; /* the index of the symbol that this one hides, or NO_SYMBOL */
    uint8_t kind;   /* a `symbol_kind` */
    bool visible;
    bool overloads; /* the symbol `hides` stays visible, and is reached through this one */
    bool needs_bars;
} smtlib_symbol;

typedef struct {
    vec(smtlib_symbol) stack;
    map visible; /* from the hash of a name */
} symbol_table;

static inline smtlib_symbol *symbols_at(const symbol_table *table, uint32_t index)
{
    return &table->stack.items[index];
}

static inline uint32_t symbols_index(const symbol_table *table, const smtlib_symbol *s)
{
    return (uint32_t)(s - table->stack.items);
}

/* The next visible symbol of the same name, or null. */
static inline smtlib_symbol *symbols_overloaded(const symbol_table *table, const smtlib_symbol *s)
{
    return s->overloads ? symbols_at(table, s->hides) : NULL;
}

/* The index of the newest visible symbol, or NO_SYMBOL. `hash` is the name's `hash_bytes`. */
static inline uint32_t symbols_find_hashed(const symbol_table *table, const char *name,
                                           uint32_t length, uint64_t hash)
{
    map_cursor c = map_find(&table->visible, hash);
    for (uint32_t i; (i = map_next(&c)) != MAP_NONE;) {
        const smtlib_symbol *s = symbols_at(table, i);
        if (s->length == length && memcmp(s->name, name, length) == 0)
            return i;
    }
    return NO_SYMBOL;
}

/* Null if there is none; valid until the table grows. */
smtlib_symbol *symbols_find(const symbol_table *table, const char *name, uint32_t length);

/* Adds a symbol that is not visible yet, and returns its index. */
uint32_t symbols_stage(pool *p, symbol_table *table, smtlib_symbol s);

/* Makes a staged symbol visible, and returns the index of the one that it hides. */
uint32_t symbols_reveal(pool *p, symbol_table *table, uint32_t index);

/* Both of the above. */
uint32_t symbols_add(pool *p, symbol_table *table, smtlib_symbol s);

/* Forgets all but the oldest `count`. Never allocates. */
void symbols_truncate(pool *p, symbol_table *table, uint32_t count);

#endif
