/* A set of rows, for telling whether a row has come before.
 *
 * A row is kept as bytes that determine its values. Each value has one form, so two rows are equal
 * exactly if their bytes are. The hash only finds the candidates.
 */
#ifndef SONDE_SAMPLER_ROW_SET_H
#define SONDE_SAMPLER_ROW_SET_H

#include "terms/value.h"

typedef struct {
    const char *bytes;
    size_t size;
} packed_row;

typedef struct {
    arena data; /* what the rows point to */
    vec(packed_row) rows;
    map by_hash;
    text packed;       /* the row at hand */
    value_vec pending; /* its values that are still to be packed */
} row_set;

static inline row_set row_set_in(pool *p)
{
    return (row_set){.data = arena_in(p), .packed = text_in(p)};
}

/* Adds the `wanted` ones among a row's values. False if the set has them already. */
bool row_set_add(row_set *set, const value *row, const bool *wanted, uint32_t count);

/* Rows are numbered from 0 as they are added. These take the values at some `positions`, or the
 * first `count` if that is null. The first adds a row that is new; the second gives MAP_NONE. */
uint32_t row_set_number(row_set *set, const value *row, const uint32_t *positions, uint32_t count);
uint32_t row_set_find(row_set *set, const value *row, const uint32_t *positions, uint32_t count);

/* Likewise for a row that is bytes already. */
uint32_t row_set_number_bytes(row_set *set, const void *bytes, size_t size);

static inline uint32_t row_set_count(const row_set *set)
{
    return set->rows.count;
}

void row_set_clear(row_set *set);

#endif
