/* The parts of the search by algebra, which nonlinear.h describes. */
#ifndef SONDE_SMT_NONLINEAR_INTERNAL_H
#define SONDE_SMT_NONLINEAR_INTERNAL_H

#include "smt/nonlinear/polynomial.h"
#include "terms/build.h"

typedef enum { SIGN_IS_ZERO, SIGN_IS_NOT_NEGATIVE, SIGN_IS_POSITIVE } polynomial_sign;

enum { STATED_COST, POWER_COST, COFACTOR_COST, DIFFERENCE_COST };

/* A comparison with zero that holds in the model. */
typedef struct {
    polynomial polynomial;
    polynomial_sign sign;
    uint32_t degree;
    uint32_t cost; /* 0 if the problem states it; more for a case split that is further from that */
} hypothesis;

typedef struct {
    pool *pool;
    term_store *terms;
    polynomial_ring ring;

    /* The linear problem. */
    walker walker;
    term_map relaxed;         /* the linear form of each term */
    map quotients;            /* variables, by linear dividend and divisor */
    term_vec formulas;        /* its assertions and assumptions, without lemmas */
    term_vec factors;         /* of the products, in linear form */
    term_vec divisors;        /* of `div` and `mod`, likewise */
    uint32_t degree;          /* the greatest */
    uint32_t stated_products; /* so many of the ring's named products come from the formulas */
    uint32_t moduli;          /* a bit for each small divisor of a `mod` */

    /* For one model. */
    uint32_t round;
    index_vec focus; /* the leaves that the lemmas are about, as power products */
    vec(hypothesis) hypotheses;
    map known_hypotheses; /* their hashes */
    term_vec lemmas;
} linear_relaxation;

/* relax.c: the formula without products. The definitions of its quotients go to `lemmas`. */
term relax_formula(linear_relaxation *x, term formula);

/* hypotheses.c: false if the model has every product right on which it depends. */
bool gather_hypotheses(linear_relaxation *x);
bool is_in_focus(const linear_relaxation *x, power_product product); /* by all of its leaves */
uint32_t leaves_in_focus(const linear_relaxation *x, power_product product);

/* derive.c */
hypothesis hypothesis_on_sign(polynomial_ring *r, polynomial p, uint32_t cost);
void add_hypothesis(linear_relaxation *rx, hypothesis h); /* unless it is known or of no use */
void derive_hypotheses(linear_relaxation *rx);

/* These add lemmas that the model breaks. */
void multiply_hypotheses(linear_relaxation *x);
void find_negative_squares(linear_relaxation *x);
void correct_residues(linear_relaxation *x);

void note_modulus(linear_relaxation *x, num modulus);

#endif
