/* A basis of the integer points, reduced so that its vectors are short compared with a box.
 *
 * A vector has a coordinate for each variable, and after those one for each sum of variables. The
 * coordinates are integers, held exactly in doubles. All else is approximate, and only a guide.
 */
#ifndef SONDE_THEORIES_ARITH_REDUCTION_H
#define SONDE_THEORIES_ARITH_REDUCTION_H

#include "base/env.h"

/* What the box allows one coordinate. */
typedef struct {
    double low, high; /* may be infinite */
    double middle;
    double weight; /* 1 over the square of the width, or 0 if it does not count in a length */
} box_side;

typedef struct {
    pool *pool;
    uint32_t count, width; /* of the vectors, and of the coordinates of each */
    box_side *sides;
    double *vectors;
    double *duals;       /* row i: the sum of variables that counts vector i in a point */
    double *projections; /* Gram and Schmidt's coefficients, with a last row for the middle */
    double *heights;     /* of each vector above those before it, squared */
} box_basis;

/* The unit vectors. The caller fills in the sides, and the coordinates of the sums. */
box_basis box_basis_new(pool *p, uint32_t count, uint32_t width);

static inline double *box_vector(const box_basis *b, uint32_t i)
{
    return b->vectors + (size_t)i * b->width;
}

static inline double *box_dual(const box_basis *b, uint32_t i)
{
    return b->duals + (size_t)i * b->count;
}

/* Afterwards, the last duals have few values in the box. False if it ran out of work or precision.
 */
bool box_basis_reduce(box_basis *b, work_quota quota);

/* On a reduced basis: the coordinates of an integer point in the box, or null if none turns up. */
const double *box_basis_find_point(box_basis *b, work_quota quota);

#endif
