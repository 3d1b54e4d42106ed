/* Values of terms, passed by value. Like numbers, they are immutable and may point into an arena.
 * Each value has one form, so comparing structure compares meaning.
 */
#ifndef SONDE_TERMS_VALUE_H
#define SONDE_TERMS_VALUE_H

#include "terms/term.h"

typedef enum {
    VALUE_BOOL,    /* index: 0 or 1 */
    VALUE_NUMBER,  /* number */
    VALUE_STRING,  /* index: the length; chars */
    VALUE_ELEMENT, /* index: which element of a declared sort */
    VALUE_DATA,    /* index: the constructor; parts: its fields */
    VALUE_TABLE,   /* an array or function; index: the number of keys in an entry; parts: below */
    VALUE_REGEX,   /* index: a regular expression without variables, as a term */
} value_kind;

/* The parts of a table are its default, then for each entry its keys and its result. Entries are
 * in ascending order of their keys, and none has the default as its result. */
typedef struct value {
    value_kind kind;
    uint32_t index;
    union {
        num number;
        const uint32_t *chars;
        struct {
            const struct value *parts;
            uint32_t part_count;
            uint32_t size; /* parts and characters at any depth; shared ones count each time */
        };
    };
} value;

typedef vec(value) value_vec;

static inline value value_bool(bool truth)
{
    return (value){.kind = VALUE_BOOL, .index = truth};
}

static inline value value_number(num n)
{
    return (value){.kind = VALUE_NUMBER, .number = n};
}

static inline value value_string(const uint32_t *chars, uint32_t length)
{
    return (value){.kind = VALUE_STRING, .index = length, .chars = chars};
}

static inline value value_element(uint32_t index)
{
    return (value){.kind = VALUE_ELEMENT, .index = index};
}

/* Making a larger datum or table unwinds with FAILURE_LIMIT. */
enum { MAX_VALUE_SIZE = 1 << 24 };

/* Keeps the parts without copying them. */
value value_data(env *e, uint32_t constructor_index, const value *parts, uint32_t count);

/* A table from `count` entries in any order, each `width` keys and a result. Of entries with the
 * same keys, the last counts. The parts are copied, but not what they point to. */
value value_table(arena *a, uint32_t width, value fallback, const value *entries, uint32_t count);

static inline uint32_t value_table_size(value table)
{
    return (table.part_count - 1) / (table.index + 1);
}

/* The keys of an entry, followed by its result. */
static inline const value *value_table_entry(value table, uint32_t i)
{
    return table.parts + 1 + (size_t)i * (table.index + 1);
}

value value_table_lookup(arena *a, value table, const value *keys);

/* A total order on values of one sort: false before true, strings by length and then by code
 * point, data by constructor and then by field. The arena lends scratch space. */
int value_compare(arena *a, value x, value y);

static inline bool value_equal(arena *a, value x, value y)
{
    if (x.kind == VALUE_NUMBER)
        return num_equal(x.number, y.number);
    return x.index == y.index && (x.kind == VALUE_BOOL || value_compare(a, x, y) == 0);
}

void values_sort(arena *a, value *items, uint32_t count);

uint64_t value_hash(value x);

/* A copy that depends on nothing but the arena. */
value value_copy(arena *a, value x);

/* False, 0, the empty string, and the like. */
value value_default(arena *a, term_store *ts, sort s);

value value_of_constant(const term_store *ts, term constant);

/* A term without variables that has the value. Not for functions. */
term value_to_term(term_store *ts, sort s, value x);

#endif
