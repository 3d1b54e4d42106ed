/* Rows that are being changed, with what each change would lose and gain (after FastCA: Lin, Cai,
 * Luo, Lin and Zhang, 2019).
 *
 * Invariants: the table counts the rows that have not been dropped. The *loss* of a cell is the
 * weight of the combinations through it that no other row has. Each open combination is a *gap*,
 * and is listed under each of its levels; its `owners` in the table is then its index in `gaps`.
 */
#ifndef SONDE_QUERY_COVERING_ARRAY_LEDGER_H
#define SONDE_QUERY_COVERING_ARRAY_LEDGER_H

#include "query/covering_array/combinations.h"

typedef struct {
    uint32_t index; /* in the table */
    uint32_t weight;
    level_id levels[MAX_STRENGTH];
    uint32_t places[MAX_STRENGTH]; /* in the lists of its levels */
} coverage_gap;

typedef struct {
    pool *pool;
    combination_table *table;
    uint32_t width; /* of a row: the number of factors */
    uint32_t row_count;
    level_id *cells;
    uint32_t *losses; /* by cell */

    uint32_t words;      /* of a set of rows */
    uint64_t *alive;     /* the rows that have not been dropped */
    uint64_t *rows_with; /* a set for each level */

    vec(coverage_gap) gaps;
    index_vec *gaps_with; /* by level */
} row_ledger;

/* The table counts these rows already, and has nothing open. They are copied. */
void ledger_init(row_ledger *l, pool *p, combination_table *table, const level_id *rows,
                 uint32_t row_count);

static inline level_id *ledger_row(const row_ledger *l, uint32_t row)
{
    return l->cells + (size_t)row * l->width;
}

static inline uint32_t *ledger_losses(const row_ledger *l, uint32_t row)
{
    return l->losses + (size_t)row * l->width;
}

static inline uint64_t *ledger_rows_with(const row_ledger *l, level_id level)
{
    return l->rows_with + (size_t)level * l->words;
}

static inline bool ledger_is_alive(const row_ledger *l, uint32_t row)
{
    return l->alive[row / 64] >> row % 64 & 1;
}

/* Gives the level's factor that level in the row. */
void ledger_set(row_ledger *l, uint32_t row, level_id level);

void ledger_drop(row_ledger *l, uint32_t row);

#endif
