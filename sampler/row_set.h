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

static inline uint32_t row_set_count(const row_set *set)
{
    return set->rows.count;
}

void row_set_clear(row_set *set);

#endif
