/* A change of variables that maps integer points to integer points, and under which chosen rows
 * become triangular, as in the Hermite normal form.
 *
 * There is a *parameter* for each original variable, at first the variable itself. To *pin* a row
 * is to hold its variable at its current value. Column operations then leave the row with one
 * parameter that was still free, which is now pinned too. The integer points that satisfy the
 * pinned rows are exactly those at which the free integer parameters are whole, if the pinned ones
 * are.
 */
#ifndef SONDE_THEORIES_ARITH_HERMITE_H
#define SONDE_THEORIES_ARITH_HERMITE_H

#include "theories/arith/internal.h"

typedef struct {
    delta_num value;
    arith_var pinned_by; /* a row, or NO_VAR */
    bool is_member, is_cited;
} parameter;

/* The parameter `changed` became the sum of `count` terms from `first` in `step_terms`. */
typedef struct {
    arith_var changed;
    uint32_t first, count;
} hermite_step;

typedef struct {
    arith *arith;
    pool *pool;
    arena numbers;
    index_vec members;     /* the variables that bounded sums tie to a fractional one */
    parameter *parameters; /* by variable */
    sparse_matrix rows;    /* each bounded member, in terms of the parameters */
    vec(hermite_step) steps;
    monomial_vec step_terms;
    combination scratch;
} hermite;

/* With no row pinned. Lives in a pool of its own, which the caller frees. */
hermite *hermite_new(arith *a);

/* Returns the parameter that the row pins, or NO_VAR if it had no free one. */
arith_var hermite_pin(hermite *h, arith_var row);

/* Subtracts from an integer parameter the multiples of earlier ones that make its range least. */
void hermite_reduce(hermite *h, arith_var p);

/* The values that a row can take while the pinned rows hold. */
typedef struct {
    bool is_discrete; /* then they are `offset` plus the multiples of `period`, which may be 0 */
    num offset, period;
    num swing; /* the most that it changes when each free integer parameter changes by up to 1 */
} row_values;

row_values hermite_values_of(hermite *h, arith_var row);

/* Cites the bounds of the fixed, pinned rows that make a row discrete as it is. */
void hermite_cite(hermite *h, arith_var row, num period);

/* An integer parameter as a sum of originals. Valid until the next call on `h`. */
arith_sum hermite_sum_of(hermite *h, arith_var p);

/* Gives the parameters the values that the originals now imply. */
void hermite_read_values(hermite *h);

/* Rounds each integer parameter, and sets the originals to match, uncommitted. */
void hermite_round(hermite *h);

#endif
