/* Sparse linear algebra without fractions: a row is a sum of integer multiples of variables over
 * one positive denominator, in lowest terms. Most rows have denominator 1 and need no GCD at all.
 *
 * Invariants of a matrix: no coefficient is zero, and each entry of a row and its entry in the
 * column know each other's position. Rows and columns that were never set are empty.
 */
#ifndef SONDE_THEORIES_ARITH_SPARSE_H
#define SONDE_THEORIES_ARITH_SPARSE_H

#include "theories/arith/arith.h"
#include "theories/arith/delta.h"

typedef vec(monomial) monomial_vec;

/* A row outside any matrix. Build it by `start`, any number of `add`, and `finish`. */
typedef struct {
    pool *pool;
    arena *numbers;
    monomial_vec terms;
    num denominator;
    index_vec positions; /* by variable, while building: its index in `terms` plus one */
} combination;

static inline void combination_start(combination *c)
{
    c->terms.count = 0;
    c->denominator = NUM_ONE;
}

void combination_add(combination *c, num coefficient, arith_var v);

/* While building. */
static inline num combination_coefficient(const combination *c, arith_var v)
{
    uint32_t position = v < c->positions.count ? c->positions.items[v] : 0;
    return position ? c->terms.items[position - 1].coefficient : NUM_ZERO;
}

/* Drops the zeros. */
void combination_finish(combination *c);

/* Brings a row with any rational coefficients to integers in lowest terms. */
void combination_reduce(combination *c);

/* Turns `left = c` into an equation for `v`, one of its variables, in terms of `left`. */
void combination_solve_for(combination *c, arith_var v, arith_var left);

/* Takes out one of its variables. */
void combination_remove(combination *c, arith_var v);

typedef struct {
    num coefficient;
    arith_var var;
    uint32_t mirror; /* the position in the column */
} row_entry;

typedef struct {
    uint32_t row;
    uint32_t mirror; /* the position in the row */
} column_entry;

typedef struct {
    vec(row_entry) entries;
    num denominator;
} sparse_row;

typedef vec(column_entry) sparse_column;

typedef struct {
    pool *pool;
    arena *numbers;
    vec(sparse_row) rows;
    vec(sparse_column) columns;
    size_t entry_count;
    index_vec positions;  /* by variable: its index in the row being substituted, plus one */
    index_vec merged;     /* by that index: the last target that had the variable, plus one */
    monomial_vec targets; /* the rows being substituted into, with their factors */
} sparse_matrix;

static inline sparse_column sparse_column_of(const sparse_matrix *m, arith_var v)
{
    return v < m->columns.count ? m->columns.items[v] : (sparse_column){0};
}

static inline num sparse_coefficient(const sparse_matrix *m, column_entry at)
{
    return m->rows.items[at.row].entries.items[at.mirror].coefficient;
}

/* The row must be empty. */
void sparse_set_row(sparse_matrix *m, uint32_t row, const combination *c);
void sparse_clear_row(sparse_matrix *m, uint32_t row);

/* Replaces `v` in every row by `c`, which may mention `v`. Returns the work done. */
uint64_t sparse_substitute(sparse_matrix *m, arith_var v, const combination *c);

/* Copies the big numbers to another arena. */
void sparse_relocate(sparse_matrix *m, arena *to);

#endif
