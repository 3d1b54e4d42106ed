/* Lemmas that the remainders of its leaves decide the remainder of a product of integers. They
 * show, for example, that no square leaves 3 when divided by 4. */
#include "smt/nonlinear/internal.h"

enum {
    FIRST_RESIDUE_ROUND = 4, /* unless there is no other lemma; remainders slow the solver down */
    MAX_MODULUS = 16,        /* the cases grow as a power of it */
    EQUATION_MODULUS = 4,    /* for equations that name none */
};

void note_modulus(linear_relaxation *x, num modulus)
{
    if (num_less(NUM_ONE, modulus) && !num_less(num_of(MAX_MODULUS), modulus))
        x->moduli |= 1U << modulus.top;
}

static term has_residue(linear_relaxation *x, term t, num like, num modulus)
{
    term_store *ts = x->terms;
    term residue = term_number(ts, SORT_INT, num_mod(&x->ring.numbers, like, modulus));
    return term_eq(ts, term_divide(ts, TERM_MOD, t, term_number(ts, SORT_INT, modulus)), residue);
}

static bool correct_residue(linear_relaxation *x, power_product product, num modulus)
{
    polynomial_ring *r = &x->ring;
    const power_product_node *node = power_at(r, product);
    if (sort_of(x->terms, node->variable) != SORT_INT || !is_in_focus(x, product))
        return false;
    num truth = power_true_value(r, product);
    num error = num_sub(&r->numbers, truth, power_value(r, product));
    if (num_is_zero(num_mod(&r->numbers, error, modulus)))
        return false;
    term premise = TRUE_TERM;
    for (uint32_t i = 0; i < node->degree; i++) {
        num leaf = model_number(r->model, node->leaves[i]);
        premise = term_and(x->terms, premise, has_residue(x, node->leaves[i], leaf, modulus));
    }
    vec_push(x->pool, &x->lemmas,
             term_implies(x->terms, premise, has_residue(x, node->variable, truth, modulus)));
    return true;
}

/* Only the least modulus that shows an error gets lemmas. */
void correct_residues(linear_relaxation *x)
{
    if (x->round < FIRST_RESIDUE_ROUND && x->lemmas.count > 0)
        return;
    uint32_t moduli = x->moduli;
    vec_each (h, &x->hypotheses)
        if (h->sign == SIGN_IS_ZERO && h->degree > 1 && h->cost == 0 && !x->moduli)
            moduli = 1U << EQUATION_MODULUS;
    bool has_corrected = false;
    for (uint32_t m = 2; m <= MAX_MODULUS && !has_corrected; m++)
        for (uint32_t i = 0; moduli >> m & 1 && i < x->stated_products; i++)
            has_corrected |= correct_residue(x, x->ring.named.items[i], num_of(m));
}
