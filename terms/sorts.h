/* What each kind of sort says about its values.
 *
 * Later layers keep a table by kind for each of their jobs: settling a term at its extreme
 * (opt/settle.c), drawing a value (sampler/values.c) and reading one (formats/rows/decode_slot.c).
 */
#ifndef SONDE_TERMS_SORTS_H
#define SONDE_TERMS_SORTS_H

#include "terms/value.h"

/* Follows each table by kind of sort, so that it fails to compile once a kind is appended. */
#define REQUIRE_ALL_SORT_KINDS(table)                                                              \
    _Static_assert(sizeof(table) / sizeof *(table) == SORT_KIND_COUNT, "a row is missing")

/* A value with its sort, and how many of its parts a walk has dealt with. */
typedef struct {
    value value;
    sort sort;
    uint32_t done;
} value_frame;

#define MANY_VALUES UINT32_MAX
#define NO_VALUE_PART UINT32_MAX

typedef struct {
    theory_kind theory;
    const char *name; /* in SMT-LIB, for a sort that is made of parts */
    value (*smallest)(arena *a, term_store *ts, sort s);
    uint32_t (*size)(const term_store *ts, sort s);                    /* null for many */
    value (*ranked)(arena *a, term_store *ts, sort s, uint32_t rank);  /* see `sort_value` */
    value (*normalize)(arena *a, term_store *ts, sort s, value table); /* or null */
    term (*to_term)(term_store *ts, sort s, value x, const term *parts);

    /* One of these two writes SMT-LIB. The second is for values with parts: it writes what comes
     * before the next part and returns its index, or writes the end and returns NO_VALUE_PART. */
    void (*write)(text *out, const term_store *ts, sort s, value x);
    uint32_t (*write_to_part)(text *out, const term_store *ts, const value_frame *whole);
} sort_methods;

const sort_methods *methods_of_sort(const term_store *ts, sort s);

/* A field of a datum, or the default, a key or a result of a table. */
value_frame value_part(const term_store *ts, sort s, value whole, uint32_t index);
sort table_part_sort(const term_store *ts, sort s, uint32_t index);

/* As `value_table`, in the one form that the sort gives each of its values. */
value table_of_sort(arena *a, term_store *ts, sort s, value fallback, const value *entries,
                    uint32_t count);

/* The table that has the default of the result sort everywhere. */
value table_of_defaults(arena *a, term_store *ts, sort s);

/* How many values a sort has, or MANY_VALUES if at least that many. Declared sorts have many. */
uint32_t sort_size(const term_store *ts, sort s);

static inline uint32_t at_most_many(uint64_t count)
{
    return count < MANY_VALUES ? (uint32_t)count : MANY_VALUES;
}

/* Lists the values of a sort that does not have many, by `rank` from 0. */
value sort_value(arena *a, term_store *ts, sort s, uint32_t rank);

/* Reads a value off the low end of a mixed-radix number, and leaves the rest in `rank`. */
value sort_take_digit(arena *a, term_store *ts, sort s, uint32_t *rank);

#endif
