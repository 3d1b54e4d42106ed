/* Builders for arithmetic. A result is a Real if any operand is. */
#include "terms/build.h"

#include <assert.h>

static bool is_number(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_NUMBER;
}

static sort wider(sort a, sort b)
{
    assert(sort_is_numeric(a) && sort_is_numeric(b));
    return a == SORT_REAL ? a : b;
}

term term_le(term_store *ts, term a, term b)
{
    assert(sort_is_numeric(sort_of(ts, a)) && sort_is_numeric(sort_of(ts, b)));
    if (a == b)
        return TRUE_TERM;
    if (is_number(ts, a) && is_number(ts, b))
        return term_bool(!num_less(term_number_value(ts, b), term_number_value(ts, a)));
    return term_intern(ts, TERM_LE, SORT_BOOL, 0, (term[]){a, b}, 2);
}

term term_lt(term_store *ts, term a, term b)
{
    return term_not(ts, term_le(ts, b, a));
}

term term_ge(term_store *ts, term a, term b)
{
    return term_le(ts, b, a);
}

term term_gt(term_store *ts, term a, term b)
{
    return term_not(ts, term_le(ts, a, b));
}

/* Constants are gathered into one, which comes last. */
term term_sum(term_store *ts, const term *args, uint32_t count)
{
    arena *numbers = fresh_numbers(ts);
    vec_reserve(ts->pool, &ts->scratch, (size_t)count + 1);
    term *kept = ts->scratch.items;
    uint32_t size = 0;
    num constant = NUM_ZERO;
    sort s = SORT_INT;
    for (uint32_t i = 0; i < count; i++) {
        s = wider(s, sort_of(ts, args[i]));
        if (is_number(ts, args[i]))
            constant = num_add(numbers, constant, term_number_value(ts, args[i]));
        else
            kept[size++] = args[i];
    }
    if (size == 0 || !num_is_zero(constant))
        kept[size++] = term_number(ts, s, constant);
    if (size == 1)
        return term_coerce(ts, kept[0], s);
    bool has_sort = false;
    for (uint32_t i = 0; i < size; i++)
        has_sort |= sort_of(ts, kept[i]) == s;
    if (!has_sort)
        kept[0] = term_to_real(ts, kept[0]);
    return term_intern(ts, TERM_ADD, s, 0, kept, size);
}

term term_add(term_store *ts, term a, term b)
{
    return term_sum(ts, (term[]){a, b}, 2);
}

term term_sub(term_store *ts, term a, term b)
{
    if (a == b)
        return term_number(ts, sort_of(ts, a), NUM_ZERO);
    return term_add(ts, a, term_neg(ts, b));
}

term term_neg(term_store *ts, term a)
{
    return term_scale(ts, NUM_MINUS_ONE, a);
}

static term scale_as(term_store *ts, sort s, num factor, term a)
{
    if (is_number(ts, a))
        return term_number(ts, s, num_mul(&ts->folding, factor, term_number_value(ts, a)));
    if (kind_of(ts, a) == TERM_MUL && is_number(ts, term_arg(ts, a, 0))) {
        factor = num_mul(&ts->folding, factor, term_number_value(ts, term_arg(ts, a, 0)));
        a = term_arg(ts, a, 1);
    }
    if (num_is_one(factor))
        return term_coerce(ts, a, s);
    term constant = term_number(ts, s, factor);
    if (num_is_zero(factor))
        return constant;
    return term_intern(ts, TERM_MUL, s, 0, (term[]){constant, a}, 2);
}

term term_scale(term_store *ts, num factor, term a)
{
    fresh_numbers(ts);
    return scale_as(ts, wider(num_is_int(factor) ? SORT_INT : SORT_REAL, sort_of(ts, a)), factor,
                    a);
}

term term_mul(term_store *ts, term a, term b)
{
    fresh_numbers(ts);
    sort s = wider(sort_of(ts, a), sort_of(ts, b));
    if (is_number(ts, a))
        return scale_as(ts, s, term_number_value(ts, a), b);
    if (is_number(ts, b))
        return scale_as(ts, s, term_number_value(ts, b), a);
    return term_intern(ts, TERM_MUL, s, 0, (term[]){a < b ? a : b, a < b ? b : a}, 2);
}

term term_abs(term_store *ts, term a)
{
    term positive = term_le(ts, term_number(ts, sort_of(ts, a), NUM_ZERO), a);
    return term_ite(ts, positive, a, term_neg(ts, a));
}

term term_to_int(term_store *ts, term a)
{
    if (sort_of(ts, a) == SORT_INT)
        return a;
    if (is_number(ts, a))
        return term_number(ts, SORT_INT, num_floor(fresh_numbers(ts), term_number_value(ts, a)));
    if (kind_of(ts, a) == TERM_TO_REAL)
        return term_arg(ts, a, 0);
    return term_intern(ts, TERM_TO_INT, SORT_INT, 0, &a, 1);
}

term term_to_real(term_store *ts, term a)
{
    if (sort_of(ts, a) == SORT_REAL)
        return a;
    assert(sort_of(ts, a) == SORT_INT);
    if (is_number(ts, a))
        return term_number(ts, SORT_REAL, term_number_value(ts, a));
    return term_intern(ts, TERM_TO_REAL, SORT_REAL, 0, &a, 1);
}

term term_is_int(term_store *ts, term a)
{
    return term_le(ts, a, term_to_int(ts, a));
}

static term divide_by_number(term_store *ts, term_kind kind, term a, term b)
{
    arena *numbers = fresh_numbers(ts);
    num divisor = term_number_value(ts, b);
    if (num_is_zero(divisor))
        return kind == TERM_MOD
                   ? a
                   : term_number(ts, kind == TERM_DIV ? SORT_REAL : SORT_INT, NUM_ZERO);
    if (kind == TERM_DIV)
        return scale_as(ts, SORT_REAL, num_div(numbers, NUM_ONE, divisor), a);
    if (is_number(ts, a)) {
        num dividend = term_number_value(ts, a);
        return term_number(ts, SORT_INT,
                           kind == TERM_MOD ? num_mod(numbers, dividend, divisor)
                                            : num_int_div(numbers, dividend, divisor));
    }
    if (num_is_one(num_abs(numbers, divisor)))
        return scale_as(ts, SORT_INT, kind == TERM_MOD ? NUM_ZERO : divisor, a);
    return term_intern(ts, kind, SORT_INT, 0, (term[]){a, b}, 2);
}

term term_divide(term_store *ts, term_kind kind, term a, term b)
{
    assert(kind == TERM_DIV || (sort_of(ts, a) == SORT_INT && sort_of(ts, b) == SORT_INT));
    if (is_number(ts, b))
        return divide_by_number(ts, kind, a, b);
    return term_intern(ts, kind, kind == TERM_DIV ? SORT_REAL : SORT_INT, 0, (term[]){a, b}, 2);
}

term term_divide_open(term_store *ts, term_kind kind, term a, term b)
{
    term quotient = term_divide(ts, kind, a, b);
    if (is_number(ts, b) && !num_is_zero(term_number_value(ts, b)))
        return quotient;
    sort s = sort_of(ts, quotient);
    term unspecified = term_skolem(ts, sort_function(ts, &s, 1, s), SKOLEM_BY_ZERO, kind, 0);
    term by_zero = term_eq(ts, b, term_number(ts, sort_of(ts, b), NUM_ZERO));
    return term_ite(ts, by_zero, term_apply(ts, unspecified, &a), quotient);
}
