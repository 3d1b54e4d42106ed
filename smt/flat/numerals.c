/* Between flat strings and numbers. */
#include "smt/flat/flatten.h"

enum {
    DEFAULT_DIGITS = 10, /* for a number of which nothing is known */
    MAX_DIGITS = 48,
};

/* The string ends within its row. */
static term has_only_digits(flat_encoder *f, flat_string s)
{
    term_store *ts = f->terms;
    term *parts = arena_array(&f->rows, term, s.width + 1);
    for (uint32_t i = 0; i < s.width; i++)
        parts[i] = term_implies(ts, s.present[i], code_between(ts, s.codes[i], '0', '9'));
    parts[s.width] = s.present[0];
    return term_all(ts, parts, s.width + 1);
}

term flat_is_numeral(flat_encoder *f, flat_string s)
{
    s = flat_whole(f, s);
    return flat_if_exact(f, s.exact, has_only_digits(f, s));
}

static term value_of_digits(flat_encoder *f, const term *codes, uint32_t count, num modulus)
{
    term_store *ts = f->terms;
    term *parts = arena_array(&f->rows, term, count);
    num weight = NUM_ONE;
    for (uint32_t i = count; i-- > 0;) {
        parts[i] = term_scale(ts, weight, term_sub(ts, codes[i], term_int(ts, '0')));
        weight = num_mul(&f->rows, weight, num_of(10));
        if (!num_is_zero(modulus))
            weight = num_mod(&f->rows, weight, modulus);
    }
    return term_sum(ts, parts, count);
}

term flat_to_int(flat_encoder *f, flat_string s, num modulus)
{
    term_store *ts = f->terms;
    s = flat_whole(f, s);
    term value = NO_TERM;
    for (uint32_t count = s.width; count > 0 && s.present[count] != TRUE_TERM; count--) {
        if (!flat_afford(f, 3 * (uint64_t)count))
            break;
        term shorter = value_of_digits(f, s.codes, count, modulus);
        value = value ? term_ite(ts, s.present[count], value, shorter) : shorter;
    }
    term none = term_int(ts, -1);
    return flat_if_exact(f, s.exact,
                         value ? term_ite(ts, has_only_digits(f, s), value, none) : none);
}

/* New variables for the codes of the last `count` digits of `n`, which they are if `fits`. */
static const term *define_digits(flat_encoder *f, term n, uint32_t count, term fits)
{
    term_store *ts = f->terms;
    term *codes = arena_array(&f->rows, term, count);
    if (count == 1) {
        codes[0] = term_add(ts, n, term_int(ts, '0'));
        return codes;
    }
    for (uint32_t i = 0; i < count; i++) {
        codes[i] = term_add(ts, term_var(ts, SORT_INT, NULL), term_int(ts, '0'));
        vec_push(f->pool, &f->facts, code_between(ts, codes[i], '0', '9'));
    }
    term is_value = term_eq(ts, n, value_of_digits(f, codes, count, NUM_ZERO));
    vec_push(f->pool, &f->facts, term_implies(ts, fits, is_value));
    return codes;
}

static term has_more_digits(flat_encoder *f, term n, uint32_t count)
{
    num least = count ? num_power(&f->rows, num_of(10), count) : NUM_ZERO;
    return term_ge(f->terms, n, term_number(f->terms, SORT_INT, least));
}

flat_string flat_from_int(flat_encoder *f, term n, usual_range digits)
{
    term_store *ts = f->terms;
    uint32_t most =
        digits.high == INFINITY ? DEFAULT_DIGITS : usual_clamp(digits.high, 1, MAX_DIGITS);
    uint32_t least = usual_clamp(digits.low, 1, most);
    flat_afford(f, (uint64_t)(most - least + 4) * most);
    term *codes, *present;
    flat_string s = flat_blank(f, most, &codes, &present);
    term is_natural = has_more_digits(f, n, 0);
    term fits =
        term_and(ts, has_more_digits(f, n, least - 1), term_not(ts, has_more_digits(f, n, most)));
    const term *padded = define_digits(f, n, most, fits);
    s.exact = term_implies(ts, is_natural, fits);
    s.length = term_int(ts, most);
    present[most] = FALSE_TERM;
    for (uint32_t i = most; i-- > 0;) {
        present[i] = i < least ? is_natural : has_more_digits(f, n, i);
        if (i == 0 || i >= least)
            s.length = term_ite(ts, present[i], s.length, term_int(ts, i));
        codes[i] = padded[i];
        for (uint32_t length = most - 1; length > i && length >= least; length--)
            codes[i] = term_ite(ts, present[length], codes[i], padded[most - length + i]);
    }
    return s;
}

term flat_to_code(flat_encoder *f, flat_string s)
{
    term_store *ts = f->terms;
    term none = term_int(ts, -1);
    if (s.width == 0)
        return flat_if_exact(f, flat_whole(f, s).exact, none);
    term is_single = term_and(ts, s.present[0], term_not(ts, s.present[1]));
    return flat_if_exact(f, s.exact, term_ite(ts, is_single, s.codes[0], none));
}

flat_string flat_from_code(flat_encoder *f, term code)
{
    term_store *ts = f->terms;
    term *codes, *present;
    flat_string s = flat_blank(f, 1, &codes, &present);
    codes[0] = code;
    present[0] = term_and(ts, term_ge(ts, code, term_int(ts, 0)),
                          term_le(ts, code, term_int(ts, MAX_CODE_POINT)));
    present[1] = FALSE_TERM;
    s.length = term_ite(ts, present[0], term_int(ts, 1), term_int(ts, 0));
    return s;
}
