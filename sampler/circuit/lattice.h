/* The linear part of a circuit within a box, as a matrix on which the basis can be changed.
 *
 * The *coordinates* are the inputs that are not fixed, and the quotients of linear gates by
 * constants. A *form* is a linear gate that the box constrains. Each coordinate and form is a row:
 * a constant plus multiples of the *columns*, which are free integers.
 *
 * Invariants: columns and coordinates determine each other, since only unimodular steps are taken.
 * The factors of a form are coprime. After `lattice_sort`, pivot j has no column beyond the jth,
 * where its factor is positive (Hermite's normal form).
 */
#ifndef SONDE_SAMPLER_CIRCUIT_LATTICE_H
#define SONDE_SAMPLER_CIRCUIT_LATTICE_H

#include "sampler/circuit/circuit.h"

typedef struct {
    wide *row;
    span span;
    gate_id gate;    /* the gate that has the row's value, or NO_GATE once that has been rescaled */
    double priority; /* lower ones become pivots first */
    bool is_pivot;
    bool has_real; /* it depends on a real coordinate */
} lattice_form;

typedef struct {
    pool *pool;
    const circuit *circuit;
    uint32_t columns;
    uint32_t coordinate_count; /* also where a row has its constant */
    gate_id *coordinates;
    wide *coordinate_rows;
    vec(lattice_form) forms; /* the coordinates' own spans first */
    lattice_form **pivots;   /* by column */
    uint32_t flat_reals;     /* the dimensions that equations on reals have taken */
    bool is_empty;           /* it has been found to hold no solution */
    bool has_overflowed;     /* the matrix is useless */
} lattice;

/* For finite spans. Null if the matrix would be too large. */
lattice *lattice_of(pool *p, const circuit *c, const span *spans);

static inline wide *lattice_coordinate(const lattice *l, uint32_t i)
{
    return l->coordinate_rows + (size_t)i * (l->coordinate_count + 1);
}

static inline wide lattice_constant(const lattice *l, const wide *row)
{
    return row[l->coordinate_count];
}

/* Whether some form on several coordinates is narrower than one of those. */
bool lattice_has_thin_form(const lattice *l);

/* These return false if the lattice turns out to be empty, or overflows. */

/* Spends a column on each equation, so that every value of the others meets it. */
bool lattice_solve(lattice *l);

/* Makes pivots of independent forms, in order of priority. */
bool lattice_sort(lattice *l);
bool lattice_sort_by_width(lattice *l);

/* Changes the basis so that the columns from the one returned on move only reals. */
uint32_t lattice_set_integers_apart(lattice *l);

/* Replaces a form by its negation. */
void lattice_negate(const lattice *l, lattice_form *f);

/* row += factor * other; false on overflow. */
bool lattice_add_row(const lattice *l, wide *row, wide factor, const wide *other);

/* Real values for the columns, deep inside the spans of the forms. Null if none were found. */
double *lattice_centre(const lattice *l);

#endif
