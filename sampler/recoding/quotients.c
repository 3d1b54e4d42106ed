/* A word that is divided by another becomes its quotient and its remainder. A rule such as
 * `a % b == 0`, which few random words meet, then only fixes the remainder. */
#include "sampler/recoding/restatement.h"
#include "sampler/subterms.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

enum { MAX_DIVISIONS = 16, MAX_DIVISION_WIDTH = 128 };

static bool is_signed_division(const term_store *ts, term t)
{
    return term_is_bits_op(ts, t, BITS_SREM) || term_is_bits_op(ts, t, BITS_SDIV);
}

/* One that divides a variable by a term over other variables, or NO_TERM. */
static term find_division(pool *p, const restatement *r)
{
    term_store *ts = r->terms;
    part whole = restated_part(r);
    term_vec subterms = part_subterms(p, &whole);
    walker w = walker_in(p, ts);
    vec_each (t, &subterms) {
        if (!term_is_bits_op(ts, *t, BITS_UREM) && !term_is_bits_op(ts, *t, BITS_UDIV) &&
            !is_signed_division(ts, *t))
            continue;
        term dividend = term_arg(ts, *t, 0), divisor = term_arg(ts, *t, 1);
        if (kind_of(ts, dividend) == TERM_VAR && !term_is_constant(ts, divisor) &&
            term_width(ts, *t) <= MAX_DIVISION_WIDTH && !is_subterm_of(&w, dividend, divisor))
            return *t;
    }
    return NO_TERM;
}

static term has_bit_from(term_store *ts, term word, uint32_t low)
{
    uint32_t width = term_width(ts, word) - low;
    return term_ne(ts, term_extract(ts, word, low, width), term_bits(ts, width, NUM_ZERO));
}

/* A product that does not overflow has factors whose lengths fit the word, but for one bit. That
 * rules out nearly all the overflows, and has a small diagram. */
static void require_short_factors(restatement *r, term a, term b)
{
    term_store *ts = r->terms;
    uint32_t width = term_width(ts, a);
    term fit = TRUE_TERM;
    for (uint32_t low = 1; low < width; low++) {
        term is_long = has_bit_from(ts, a, low);
        fit = term_and(ts, fit,
                       term_not(ts, term_and(ts, is_long, has_bit_from(ts, b, width - low))));
    }
    vec_push(r->pool, &r->formulas, fit);
}

/* Where the divisor is 0, the remainder is the dividend, and the new quotient is held at 0. */
static void split_dividend(pool *p, restatement *r, term dividend, term divisor)
{
    term_store *ts = r->terms;
    uint32_t width = term_width(ts, dividend);
    term quotient = term_var(ts, sort_of(ts, dividend), NULL);
    term remainder = term_var(ts, sort_of(ts, dividend), NULL);
    term zero = term_bits(ts, width, NUM_ZERO), by_zero = term_eq(ts, divisor, zero);
    term product = term_bits_op(ts, BITS_MUL, quotient, divisor);
    term is_too_large = term_bits_op(ts, BITS_ULE, divisor, remainder);
    term rules[] = {term_or(ts, term_not(ts, by_zero), term_eq(ts, quotient, zero)),
                    term_or(ts, by_zero, term_not(ts, is_too_large)),
                    term_not(ts, term_bits_overflow(ts, BITS_MUL, false, quotient, divisor)),
                    term_not(ts, term_bits_overflow(ts, BITS_ADD, false, product, remainder))};
    vec_append(r->pool, &r->formulas, rules, sizeof rules / sizeof *rules);
    require_short_factors(r, quotient, divisor);
    vec_push(r->pool, &r->variables, quotient);
    vec_push(r->pool, &r->variables, remainder);

    substitution s = substitution_in(p, ts);
    substitution_bind(&s, term_bits_op(ts, BITS_UREM, dividend, divisor), remainder);
    substitution_bind(&s, term_bits_op(ts, BITS_UDIV, dividend, divisor),
                      term_ite(ts, by_zero, term_bits(ts, width, NUM_MINUS_ONE), quotient));
    substitution_bind(&s, dividend, term_bits_op(ts, BITS_ADD, product, remainder));
    restate_by(r, &s);
}

static term is_negative(term_store *ts, term word)
{
    return has_bit_from(ts, word, term_width(ts, word) - 1);
}

static term negated_if(term_store *ts, term condition, term word)
{
    term zero = term_bits(ts, term_width(ts, word), NUM_ZERO);
    return term_ite(ts, condition, term_bits_op(ts, BITS_SUB, zero, word), word);
}

/* The dividend becomes a sign and a magnitude, which is then divided without a sign. */
static void split_sign(pool *p, restatement *r, term dividend, term divisor)
{
    term_store *ts = r->terms;
    term sign = term_var(ts, SORT_BOOL, NULL), size = term_var(ts, sort_of(ts, dividend), NULL);
    term whole = negated_if(ts, sign, size);
    vec_push(r->pool, &r->formulas, term_eq(ts, sign, is_negative(ts, whole)));
    vec_push(r->pool, &r->variables, sign);
    vec_push(r->pool, &r->variables, size);

    term divisor_sign = is_negative(ts, divisor), by = negated_if(ts, divisor_sign, divisor);
    substitution s = substitution_in(p, ts);
    substitution_bind(&s, term_bits_op(ts, BITS_SREM, dividend, divisor),
                      negated_if(ts, sign, term_bits_op(ts, BITS_UREM, size, by)));
    substitution_bind(
        &s, term_bits_op(ts, BITS_SDIV, dividend, divisor),
        negated_if(ts, term_ne(ts, sign, divisor_sign), term_bits_op(ts, BITS_UDIV, size, by)));
    substitution_bind(&s, dividend, whole);
    restate_by(r, &s);
}

bool restate_as_quotients(restatement *r)
{
    pool *p = pool_new(r->pool);
    uint32_t count = 0;
    for (term t; count < MAX_DIVISIONS && (t = find_division(p, r)) != NO_TERM; count++) {
        term dividend = term_arg(r->terms, t, 0), divisor = term_arg(r->terms, t, 1);
        if (is_signed_division(r->terms, t))
            split_sign(p, r, dividend, divisor);
        else
            split_dividend(p, r, dividend, divisor);
    }
    pool_free(p);
    return count > 0;
}
