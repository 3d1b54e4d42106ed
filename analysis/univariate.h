/* Solves formulas in one unknown, without a search: linear comparisons under connectives give a
 * union of intervals.
 *
 * The caller says what everything else is, through two hooks: other variables, other operators, and
 * whatever lies too deep. Terms are read by recursion and as trees, so the caller sets the limits.
 */
#ifndef SONDE_ANALYSIS_UNIVARIATE_H
#define SONDE_ANALYSIS_UNIVARIATE_H

#include "analysis/intervals.h"
#include "terms/term.h"

/* slope * unknown + offset */
typedef struct {
    num slope, offset;
} affine_form;

typedef struct univariate univariate;

struct univariate {
    const term_store *terms;
    arena *data;     /* holds the results */
    term unknown;    /* a number, a Boolean that counts as 0 or 1, or NO_TERM */
    bool whole;      /* it is no real */
    bool small_ends; /* a comparison whose limit fails `is_small_end` is left to `atom_set` */

    /* Stand-ins for `univariate_add` and `univariate_solve` at a term that those cannot read. */
    bool (*add_leaf)(univariate *u, affine_form *sum, num factor, term leaf);
    interval_set (*atom_set)(univariate *u, term atom, bool wanted);

    uint32_t depth, max_depth;
    int64_t steps_left;
    bool was_cut;    /* a term went to a hook because the depth or the steps ran out */
    bool is_inexact; /* a result may hold values that are no solutions */
};

/* Adds a multiple of a number to the sum. False if it is not affine in the unknown. */
bool univariate_add(univariate *u, affine_form *sum, num factor, term t);

/* The values of the unknown for which the formula has the wanted truth value. */
interval_set univariate_solve(univariate *u, term formula, bool wanted);

/* Those for which all the formulas hold. */
interval_set univariate_solve_all(univariate *u, const term *formulas, uint32_t count);

/* For `atom_set`: the answer for an atom about which nothing is known. */
static inline interval_set univariate_give_up(univariate *u)
{
    u->is_inexact = true;
    return intervals_all_or_none(true);
}

static inline void affine_add(arena *a, affine_form *sum, num factor, affine_form part)
{
    sum->slope = num_add_product(a, sum->slope, factor, part.slope);
    sum->offset = num_add_product(a, sum->offset, factor, part.offset);
}

/* The x with coefficient * x + rest = 0. */
num affine_root(arena *a, num coefficient, num rest);

#endif
