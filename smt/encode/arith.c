/* From numeric terms to sums over arithmetic variables, and the meaning of the leaves. */
#include "checkers/formulas/formulas.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"

#include <assert.h>

static arith_var variable_of_leaf(engine *e, term leaf)
{
    arith_var v = scoped_get(&e->leaves, leaf);
    if (v != ABSENT)
        return v;
    v = arith_new_var(e->arith, sort_of(e->terms, leaf) == SORT_INT);
    scoped_set(e->pool, &e->leaves, leaf, v);
    trace_leaf(e, leaf, v);
    share_leaf(e, leaf);
    if (kind_of(e->terms, leaf) == TERM_VAR)
        note_variable(e, leaf);
    else
        vec_push(e->pool, &e->pending_leaves, leaf);
    return v;
}

arith *arithmetic_of(engine *e)
{
    if (!e->arith)
        e->arith = arith_new(e->pool, e->core);
    return e->arith;
}

static arith_sum encode_read_sum(engine *e)
{
    arithmetic_of(e);
    e->monomials.count = 0;
    vec_each (part, &e->sum.parts)
        vec_push(e->pool, &e->monomials,
                 (monomial){part->coefficient, variable_of_leaf(e, part->leaf)});
    vec_reserve(e->pool, &e->monomials, 1); /* loops add an offset even to an empty sum */
    return (arith_sum){e->monomials.items, e->monomials.count, e->sum.constant};
}

arith_sum encode_sum(engine *e, term a, term b)
{
    linear_read(&e->sum, a, b);
    return encode_read_sum(e);
}

void encode_equality_bounds(void *self, term a, term b, literal bounds[2])
{
    engine *e = self;
    arith_sum difference = encode_sum(e, a, b);
    bounds[0] = arith_at_most_zero(e->arith, difference);
    bounds[1] = arith_at_least_zero(e->arith, difference);
}

literal encode_comparison(engine *e, term comparison)
{
    note_remainder_test(e, comparison);
    arith_sum difference = encode_read_sum(e);
    literal at_most = arith_at_most_zero(e->arith, difference);
    if (kind_of(e->terms, comparison) == TERM_LE)
        return at_most;
    return gate_both(&e->gates, at_most, arith_at_least_zero(e->arith, difference));
}

static void encode_axiom(engine *e, term axiom)
{
    assert(fact_is_implied(e->terms, TRUE_TERM, axiom));
    encode_fact(e, axiom, LITERAL_TRUE);
}

/* States 0 <= t < size. */
static void confine(engine *e, term t, term size)
{
    encode_axiom(e, term_le(e->terms, term_int(e->terms, 0), t));
    encode_axiom(e, term_lt(e->terms, t, size));
}

static void define_division(engine *e, term leaf)
{
    term_store *ts = e->terms;
    term dividend = term_arg(ts, leaf, 0);
    term divisor = term_arg(ts, leaf, 1);
    term quotient = term_divide(ts, TERM_INT_DIV, dividend, divisor);
    term remainder = term_sub(ts, dividend, term_mul(ts, divisor, quotient));
    if (leaf == quotient) {
        confine(e, remainder, term_abs(ts, divisor));
        return;
    }
    confine(e, leaf, term_abs(ts, divisor));
    encode_axiom(e, term_eq(ts, leaf, remainder));
}

static void define_product(engine *e, term leaf)
{
    for (uint32_t i = 0; i < 2; i++)
        encode_sum(e, term_arg(e->terms, leaf, i), NO_TERM);
    register_with(e, EXTENSION_PRODUCTS, leaf);
}

void define_leaf(engine *e, term leaf)
{
    term_store *ts = e->terms;
    switch (kind_of(ts, leaf)) {
    case TERM_ITE:
        define_ite_leaf(e, leaf);
        break;
    case TERM_TO_INT:
        confine(e, term_sub(ts, term_arg(ts, leaf, 0), leaf), term_int(ts, 1));
        break;
    case TERM_INT_DIV:
    case TERM_MOD:
        if (kind_of(ts, term_arg(ts, leaf, 1)) == TERM_NUMBER)
            define_division(e, leaf);
        else
            define_product(e, leaf);
        break;
    case TERM_MUL:
    case TERM_DIV:
        define_product(e, leaf);
        break;
    case TERM_BITS_OP:
        define_number_of_bits(e, leaf);
        break;
    default:
        encode_node(e, leaf);
    }
}
