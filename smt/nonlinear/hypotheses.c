/* The comparisons that make the formulas true in a model, and the leaves that lemmas should be
 * about. */
#include "smt/nonlinear/internal.h"

enum {
    MAX_FOCUS = 14,
    MAX_STATED = 60,        /* hypotheses from the formulas */
    MAX_NESTED_CHOICES = 8, /* `ite`s inside each other that give way to their branches */
    MAX_COMPARED = 8,       /* operands of a `distinct` */
};

typedef struct {
    linear_relaxation *relaxation;
    polynomial_ring *ring;
    pool *pool;
    term_vec pending; /* formulas whose truth values need a reason */
    map seen;
    vec(hypothesis) stated;
    linear sums[2];
} hypothesis_finder;

/* ---- What the formulas state ---- */

static void justify(hypothesis_finder *f, term formula)
{
    if (map_get(&f->seen, formula) != MAP_NONE)
        return;
    map_add(f->pool, &f->seen, formula, 0);
    vec_push(f->pool, &f->pending, formula);
}

static term chosen_branch(hypothesis_finder *f, term choice)
{
    const term *args = term_args(f->ring->terms, choice);
    justify(f, args[0]);
    return model_holds(f->ring->model, args[0]) ? args[1] : args[2];
}

/* What a leaf amounts to in the model, in terms that may be products. */
static term open_leaf(hypothesis_finder *f, term leaf)
{
    term_store *ts = f->ring->terms;
    if (kind_of(ts, leaf) == TERM_ITE)
        return chosen_branch(f, leaf);
    if (kind_of(ts, leaf) != TERM_INT_DIV && kind_of(ts, leaf) != TERM_MOD)
        return leaf;
    const term *args = term_args(ts, leaf);
    term quotient = term_divide(ts, TERM_INT_DIV, args[0], args[1]);
    term rest = term_sub(ts, args[0], term_mul(ts, args[1], quotient));
    justify(f, term_ge(ts, rest, term_int(ts, 0)));
    justify(f, term_lt(ts, rest, term_abs(ts, args[1])));
    return leaf == quotient ? leaf : rest;
}

static polynomial read_difference(hypothesis_finder *f, term a, term b)
{
    linear *sum = &f->sums[0];
    linear *next = &f->sums[1];
    linear_read(sum, a, b);
    for (uint32_t depth = 0; depth < MAX_NESTED_CHOICES; depth++) {
        bool has_opened = false;
        linear_clear(next);
        linear_add(next, num_copy(&next->numbers, sum->constant), term_int(f->ring->terms, 1));
        vec_each (part, &sum->parts) {
            term opened = open_leaf(f, part->leaf);
            has_opened |= opened != part->leaf;
            linear_add(next, num_copy(&next->numbers, part->coefficient), opened);
        }
        if (!has_opened)
            break;
        linear_finish(next);
        linear *earlier = sum;
        sum = next;
        next = earlier;
    }
    return polynomial_of_sum(f->ring, sum);
}

static void state_order(hypothesis_finder *f, term atom)
{
    const term *sides = term_args(f->ring->terms, atom);
    bool holds = model_holds(f->ring->model, atom);
    polynomial gap = read_difference(f, sides[holds], sides[!holds]);
    vec_push(f->pool, &f->stated,
             (hypothesis){.polynomial = gap, holds ? SIGN_IS_NOT_NEGATIVE : SIGN_IS_POSITIVE});
}

static void state_differences(hypothesis_finder *f, const term *args, uint32_t count)
{
    for (uint32_t i = 0; i < count && count <= MAX_COMPARED; i++) {
        for (uint32_t k = 0; k < i; k++) {
            polynomial gap = read_difference(f, args[k], args[i]);
            vec_push(f->pool, &f->stated, hypothesis_on_sign(f->ring, gap, STATED_COST));
        }
    }
}

static void explain_truth(hypothesis_finder *f, term t)
{
    const term_store *ts = f->ring->terms;
    model *m = f->ring->model;
    term_kind kind = kind_of(ts, t);
    const term *args = term_args(ts, t);
    uint32_t arity = term_arity(ts, t);
    env_charge(ts->env, 10 + arity);
    if (kind == TERM_LE) {
        state_order(f, t);
    } else if (kind == TERM_ITE) {
        justify(f, chosen_branch(f, t));
    } else if ((kind == TERM_EQ || kind == TERM_DISTINCT) &&
               sort_is_numeric(sort_of(ts, args[0]))) {
        state_differences(f, args, arity);
    } else if ((kind == TERM_AND || kind == TERM_OR) && model_holds(m, t) == (kind == TERM_OR)) {
        uint32_t i = 0;
        while (model_holds(m, args[i]) != (kind == TERM_OR))
            i++;
        justify(f, args[i]);
    } else {
        for (uint32_t i = 0; i < arity; i++)
            if (sort_of(ts, args[i]) == SORT_BOOL)
                justify(f, args[i]);
    }
}

static void explain_pending(hypothesis_finder *f)
{
    while (f->pending.count > 0)
        explain_truth(f, vec_pop(&f->pending));
}

/* ---- The focus ---- */

uint32_t leaves_in_focus(const linear_relaxation *x, power_product product)
{
    const power_product_node *node = power_at(&x->ring, product);
    uint32_t count = 0;
    for (uint32_t i = 0; i < node->degree; i++)
        vec_each (leaf, &x->focus)
            count += power_at(&x->ring, *leaf)->variable == node->leaves[i];
    return count;
}

bool is_in_focus(const linear_relaxation *x, power_product product)
{
    return leaves_in_focus(x, product) == power_at(&x->ring, product)->degree;
}

/* Starts somewhere else in each round, so that every product of a large problem gets its turn. */
static void focus_on(hypothesis_finder *f, const index_vec *products)
{
    linear_relaxation *x = f->relaxation;
    for (uint32_t i = 0; i < products->count && x->focus.count < MAX_FOCUS; i++) {
        power_product product = products->items[(i + x->round * MAX_FOCUS) % products->count];
        for (uint32_t k = 0; k < power_at(f->ring, product)->degree; k++) {
            power_product leaf = power_of_leaf(f->ring, power_at(f->ring, product)->leaves[k]);
            if (!is_in_focus(x, leaf))
                vec_push(x->pool, &x->focus, leaf);
        }
    }
}

static bool is_wrong_power(polynomial_ring *r, power_product x)
{
    return !num_equal(power_value(r, x), power_true_value(r, x));
}

/* Wrong products come first. Those that no comparison shows may be operands of functions. */
static bool choose_focus(hypothesis_finder *f)
{
    index_vec wrong = {0};
    index_vec right = {0};
    vec_each (h, &f->stated)
        vec_each (part, &h->polynomial)
            if (power_at(f->ring, part->product)->degree > 1)
                vec_push(f->pool, is_wrong_power(f->ring, part->product) ? &wrong : &right,
                         part->product);
    index_vec hidden = {0};
    vec_each (product, &f->ring->named)
        if (wrong.count == 0 && is_wrong_power(f->ring, *product))
            vec_push(f->pool, &hidden, *product);
    focus_on(f, &wrong);
    focus_on(f, &hidden);
    focus_on(f, &right);
    return wrong.count > 0 || hidden.count > 0;
}

bool gather_hypotheses(linear_relaxation *x)
{
    pool *p = pool_new(x->pool);
    hypothesis_finder f = {.relaxation = x, .ring = &x->ring, .pool = p};
    f.sums[0] = f.sums[1] = linear_in(p, x->terms);
    x->focus.count = x->hypotheses.count = 0;
    map_clear(&x->known_hypotheses);
    vec_each (formula, &x->formulas)
        justify(&f, *formula);
    explain_pending(&f);
    bool has_wrong_product = choose_focus(&f);
    vec_each (leaf, &x->focus) {
        polynomial opened = read_difference(&f, power_at(f.ring, *leaf)->variable, NO_TERM);
        polynomial_add(f.ring, NUM_MINUS_ONE, opened);
        polynomial_add_part(f.ring, NUM_ONE, *leaf);
        vec_push(p, &f.stated, (hypothesis){.polynomial = polynomial_take(f.ring), SIGN_IS_ZERO});
    }
    explain_pending(&f);
    for (uint32_t i = 0; i < f.stated.count && x->hypotheses.count < MAX_STATED; i++)
        add_hypothesis(x, f.stated.items[(i + x->round * MAX_STATED) % f.stated.count]);
    derive_hypotheses(x);
    pool_free(p);
    return has_wrong_product;
}
