/* Flat strings from variables, literals and other flat strings. */
#include "smt/flat/flatten.h"

enum {
    MAX_FLAT_TERMS = 150000,
    MAX_LITERAL_WIDTH = 4096,
    TICKS_PER_TERM = 30,
    PLAINEST_CODE = 'a', /* codes count from here, since arithmetic leaves a free number at 0 */
};

bool flat_afford(flat_encoder *f, uint64_t terms)
{
    f->size += terms;
    f->is_too_large |= f->size > MAX_FLAT_TERMS;
    if (!f->is_too_large)
        env_charge(f->pool->env, TICKS_PER_TERM * terms);
    return !f->is_too_large;
}

term flat_if_exact(flat_encoder *f, term exact, term value)
{
    if (exact == TRUE_TERM)
        return value;
    return term_ite(f->terms, exact, value, term_var(f->terms, sort_of(f->terms, value), NULL));
}

term flat_reaches(flat_encoder *f, flat_string s, uint32_t length)
{
    if (length <= s.width + 1)
        return length == 0 ? TRUE_TERM : s.present[length - 1];
    if (s.present[s.width] == FALSE_TERM)
        return FALSE_TERM;
    return term_ge(f->terms, s.length, term_int(f->terms, length));
}

flat_string flat_blank(flat_encoder *f, uint32_t width, term **codes, term **present)
{
    *codes = arena_array(&f->rows, term, 2 * (size_t)width + 1);
    *present = *codes + width;
    return (flat_string){TRUE_TERM, NO_TERM, width, *codes, *present};
}

flat_string flat_narrowed(flat_encoder *f, flat_string s, usual_range lengths)
{
    term_store *ts = f->terms;
    uint32_t most = usual_clamp(lengths.high, 0, s.width);
    uint32_t least = usual_clamp(lengths.low, 0, most);
    term fits = term_and(ts, flat_reaches(f, s, least), term_not(ts, s.present[most]));
    if (fits == TRUE_TERM && most == s.width)
        return s;
    term *present = arena_array(&f->rows, term, most + 1);
    for (uint32_t i = 0; i < most; i++)
        present[i] = i < least ? TRUE_TERM : s.present[i];
    present[most] = FALSE_TERM;
    term length = least == most ? term_int(ts, most) : s.length;
    return (flat_string){term_and(ts, s.exact, fits), length, most, s.codes, present};
}

flat_string flat_variable(flat_encoder *f, uint32_t width)
{
    term_store *ts = f->terms;
    term *codes, *present;
    flat_string s = flat_blank(f, width, &codes, &present);
    flat_afford(f, 4 * (uint64_t)width);
    s.length = term_var(ts, SORT_INT, NULL);
    vec_push(f->pool, &f->facts, term_ge(ts, s.length, term_int(ts, 0)));
    for (uint32_t i = 0; i <= width; i++)
        present[i] = term_ge(ts, s.length, term_int(ts, i + 1));
    for (uint32_t i = 0; i < width; i++) {
        codes[i] = term_add(ts, term_var(ts, SORT_INT, NULL), term_int(ts, PLAINEST_CODE));
        vec_push(f->pool, &f->facts, term_ge(ts, codes[i], term_int(ts, 0)));
        vec_push(f->pool, &f->facts, term_le(ts, codes[i], term_int(ts, MAX_CODE_POINT)));
    }
    return s;
}

flat_string flat_literal(flat_encoder *f, term literal)
{
    term_store *ts = f->terms;
    uint32_t length = term_data(ts, literal);
    uint32_t width = length < MAX_LITERAL_WIDTH ? length : MAX_LITERAL_WIDTH;
    term *codes, *present;
    flat_string s = flat_blank(f, width, &codes, &present);
    env_charge(ts->env, 4 * (uint64_t)width);
    s.length = term_int(ts, length);
    for (uint32_t i = 0; i < width; i++) {
        codes[i] = term_int(ts, term_string_chars(ts, literal)[i]);
        present[i] = TRUE_TERM;
    }
    present[width] = term_bool(length > width);
    return s;
}

flat_string flat_ite(flat_encoder *f, term condition, flat_string a, flat_string b)
{
    term_store *ts = f->terms;
    if (a.width < b.width)
        a = flat_whole(f, a);
    if (b.width < a.width)
        b = flat_whole(f, b);
    uint32_t width = a.width > b.width ? a.width : b.width;
    if (!flat_afford(f, 2 * (uint64_t)width))
        return a;
    term *codes, *present;
    flat_string s = flat_blank(f, width, &codes, &present);
    s.exact = term_ite(ts, condition, a.exact, b.exact);
    s.length = term_ite(ts, condition, a.length, b.length);
    for (uint32_t i = 0; i <= width; i++) {
        term in_a = flat_reaches(f, a, i + 1);
        present[i] = term_ite(ts, condition, in_a, flat_reaches(f, b, i + 1));
    }
    for (uint32_t i = 0; i < width; i++) {
        codes[i] = i >= a.width   ? b.codes[i]
                   : i >= b.width ? a.codes[i]
                                  : term_ite(ts, condition, a.codes[i], b.codes[i]);
    }
    return s;
}

/* `earlier` if the condition holds, and else `later`. Either may be NO_TERM, for "never needed". */
static term choose(term_store *ts, term condition, term earlier, term later)
{
    return earlier && later ? term_ite(ts, condition, earlier, later) : earlier ? earlier : later;
}

static uint32_t least_length(flat_string s)
{
    uint32_t length = 0;
    while (length < s.width && s.present[length] == TRUE_TERM)
        length++;
    return length;
}

flat_string flat_concat(flat_encoder *f, flat_string a, flat_string b)
{
    term_store *ts = f->terms;
    a = flat_whole(f, a);
    b = flat_whole(f, b);
    uint32_t least = least_length(a);
    uint32_t width = a.width + b.width;
    if (!flat_afford(f, width + 3 * (uint64_t)(a.width - least) * (b.width + 1)))
        return a;
    term *codes, *present;
    flat_string s = flat_blank(f, width, &codes, &present);
    s.exact = term_and(ts, a.exact, b.exact);
    s.length = term_add(ts, a.length, b.length);
    present[width] = FALSE_TERM;
    for (uint32_t i = 0; i < width; i++) {
        codes[i] = i < a.width ? a.codes[i] : NO_TERM;
        present[i] = i < a.width ? a.present[i] : FALSE_TERM;
        uint32_t first = i + 1 > least + b.width ? i + 1 - b.width : least;
        for (uint32_t split = (i < a.width ? i : a.width) + 1; split-- > first;) {
            term reaches = term_and(ts, flat_reaches(f, a, split), b.present[i - split]);
            codes[i] = choose(ts, flat_reaches(f, a, split + 1), codes[i], b.codes[i - split]);
            present[i] = term_or(ts, present[i], reaches);
        }
    }
    return s;
}

static term slice_length(term_store *ts, flat_string s, term start, term count, term is_filled)
{
    term room = term_sub(ts, s.length, start);
    return term_ite(ts, is_filled, term_ite(ts, term_le(ts, count, room), count, room),
                    term_int(ts, 0));
}

/* Whether the string has a character `offset` places after `start`, which is not negative. */
static term has_position(flat_encoder *f, flat_string s, term start, uint32_t offset)
{
    term_store *ts = f->terms;
    if (term_is_constant(ts, start)) {
        num first = term_number_value(ts, start);
        if (num_sign(first) >= 0 && num_less(first, num_of(MAX_STRING_LENGTH)))
            return flat_reaches(f, s, (uint32_t)first.top + offset + 1);
    }
    return term_lt(ts, term_add(ts, start, term_int(ts, offset)), s.length);
}

flat_string flat_substring(flat_encoder *f, flat_string s, flat_number start, flat_number count)
{
    term_store *ts = f->terms;
    bool is_fixed = term_is_constant(ts, start.term);
    if (!is_fixed)
        s = flat_whole(f, s);
    uint32_t first = usual_clamp(start.range.low, 0, s.width);
    uint32_t last = usual_clamp(start.range.high, first, s.width);
    uint32_t width = usual_clamp(count.range.high, 0, s.width - first);
    if (!flat_afford(f, (uint64_t)(last - first + 4) * (width + 1)))
        return s;
    term *codes, *present;
    flat_string slice = flat_blank(f, width, &codes, &present);
    term starts = term_ge(ts, start.term, term_int(ts, 0));
    for (uint32_t i = 0; i <= width; i++) {
        term wanted = term_ge(ts, count.term, term_int(ts, i + 1));
        present[i] = term_all(ts, (term[]){starts, wanted, has_position(f, s, start.term, i)}, 3);
    }
    for (uint32_t i = 0; i < width; i++) {
        codes[i] = NO_TERM;
        for (uint32_t at = last + 1; at-- > first;) {
            if (at + i < s.width)
                codes[i] = choose(ts, term_le(ts, start.term, term_int(ts, at)), s.codes[at + i],
                                  codes[i]);
        }
    }
    term is_covered =
        is_fixed ? TRUE_TERM
                 : term_and(ts, first ? term_ge(ts, start.term, term_int(ts, first)) : TRUE_TERM,
                            last + 1 < s.width ? term_le(ts, start.term, term_int(ts, last))
                                               : TRUE_TERM);
    slice.exact = term_and(ts, s.exact, term_implies(ts, present[0], is_covered));
    slice.length = slice_length(ts, s, start.term, count.term, present[0]);
    return slice;
}

flat_string flat_replace(flat_encoder *f, flat_string s, flat_string part, flat_string by)
{
    term_store *ts = f->terms;
    term zero = term_int(ts, 0);
    s = flat_whole(f, s);
    flat_number index = {flat_index_of(f, s, part, zero), ANY_RANGE};
    flat_number end = {term_add(ts, index.term, part.length), ANY_RANGE};
    flat_string before = flat_substring(f, s, (flat_number){zero, {0, 0}}, index);
    flat_string after = flat_substring(f, s, end, (flat_number){s.length, ANY_RANGE});
    flat_string changed = flat_concat(f, flat_concat(f, before, by), after);
    flat_string result = flat_ite(f, term_ge(ts, index.term, zero), changed, s);
    result.exact = term_and(ts, result.exact, part.exact);
    return result;
}
