/* Builders for connectives, equality and applications. */
#include "base/sort.h"
#include "terms/build.h"
#include "terms/strings.h"

#include <assert.h>

term term_not(term_store *ts, term a)
{
    assert(sort_of(ts, a) == SORT_BOOL);
    if (kind_of(ts, a) == TERM_BOOL)
        return term_bool(a == FALSE_TERM);
    if (kind_of(ts, a) == TERM_NOT)
        return term_arg(ts, a, 0);
    return term_intern(ts, TERM_NOT, SORT_BOOL, 0, &a, 1);
}

static bool are_opposite(const term_store *ts, term a, term b)
{
    term newer = a > b ? a : b;
    return kind_of(ts, newer) == TERM_NOT && term_arg(ts, newer, 0) == (a > b ? b : a);
}

static term and_or(term_store *ts, term_kind kind, const term *args, uint32_t count)
{
    term neutral = term_bool(kind == TERM_AND);
    term decisive = term_bool(kind == TERM_OR);
    vec_reserve(ts->pool, &ts->scratch, count);
    term *kept = ts->scratch.items;
    uint32_t size = 0;
    for (uint32_t i = 0; i < count; i++) {
        assert(sort_of(ts, args[i]) == SORT_BOOL);
        if (args[i] == decisive)
            return decisive;
        if (args[i] != neutral && (size == 0 || kept[size - 1] != args[i]))
            kept[size++] = args[i];
    }
    if (size < 2)
        return size ? kept[0] : neutral;
    if (are_opposite(ts, kept[0], kept[1]))
        return decisive;
    return term_intern(ts, kind, SORT_BOOL, 0, kept, size);
}

term term_all(term_store *ts, const term *args, uint32_t count)
{
    return and_or(ts, TERM_AND, args, count);
}

term term_any(term_store *ts, const term *args, uint32_t count)
{
    return and_or(ts, TERM_OR, args, count);
}

term term_and(term_store *ts, term a, term b)
{
    return term_all(ts, (term[]){a, b}, 2);
}

term term_or(term_store *ts, term a, term b)
{
    return term_any(ts, (term[]){a, b}, 2);
}

term term_implies(term_store *ts, term a, term b)
{
    return term_or(ts, term_not(ts, a), b);
}

term term_xor(term_store *ts, term a, term b)
{
    return term_ne(ts, a, b);
}

term term_coerce(term_store *ts, term a, sort expected)
{
    if (sort_of(ts, a) == expected)
        return a;
    assert(expected == SORT_REAL);
    return term_to_real(ts, a);
}

/* A Boolean `ite` with a constant branch is a connective. NO_TERM if there is none. */
static term ite_as_connective(term_store *ts, term condition, term then, term otherwise)
{
    if (then == TRUE_TERM || then == condition)
        return term_or(ts, condition, otherwise);
    if (otherwise == FALSE_TERM || otherwise == condition)
        return term_and(ts, condition, then);
    if (then == FALSE_TERM)
        return term_and(ts, term_not(ts, condition), otherwise);
    if (otherwise == TRUE_TERM)
        return term_implies(ts, condition, then);
    return NO_TERM;
}

term term_ite(term_store *ts, term condition, term then, term otherwise)
{
    assert(sort_of(ts, condition) == SORT_BOOL);
    if (sort_of(ts, then) != sort_of(ts, otherwise)) {
        then = term_to_real(ts, then);
        otherwise = term_to_real(ts, otherwise);
    }
    if (condition == TRUE_TERM || then == otherwise)
        return then;
    if (condition == FALSE_TERM)
        return otherwise;
    sort s = sort_of(ts, then);
    term simpler = s == SORT_BOOL ? ite_as_connective(ts, condition, then, otherwise) : NO_TERM;
    if (simpler != NO_TERM)
        return simpler;
    return term_intern(ts, TERM_ITE, s, 0, (term[]){condition, then, otherwise}, 3);
}

term term_eq(term_store *ts, term a, term b)
{
    assert(sort_of(ts, a) == sort_of(ts, b) ||
           (sort_is_numeric(sort_of(ts, a)) && sort_is_numeric(sort_of(ts, b))));
    if (a == b)
        return TRUE_TERM;
    term sides[] = {a < b ? a : b, a < b ? b : a};
    if (kind_of(ts, sides[0]) == TERM_BOOL)
        return sides[0] == TRUE_TERM ? sides[1] : term_not(ts, sides[1]);
    if (term_is_constant(ts, a) && term_is_constant(ts, b))
        return term_bool(kind_of(ts, a) == TERM_NUMBER &&
                         num_equal(term_number_value(ts, a), term_number_value(ts, b)));
    if (are_opposite(ts, a, b))
        return FALSE_TERM;
    if (sort_of(ts, a) == SORT_REGEX)
        return term_string_op(ts, STRING_SAME_REGEX, sides, 2);
    return term_intern(ts, TERM_EQ, SORT_BOOL, 0, sides, 2);
}

term term_ne(term_store *ts, term a, term b)
{
    return term_not(ts, term_eq(ts, a, b));
}

static term pairwise_distinct(term_store *ts, const term *args, uint32_t count)
{
    term all = TRUE_TERM;
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t j = 0; j < i; j++)
            all = term_and(ts, all, term_ne(ts, args[j], args[i]));
    return all;
}

term term_distinct(term_store *ts, const term *args, uint32_t count)
{
    if (count < 3 || sort_of(ts, args[0]) == SORT_REGEX)
        return pairwise_distinct(ts, args, count);
    if (sort_of(ts, args[0]) == SORT_BOOL)
        return FALSE_TERM;
    bool all_constant = true;
    for (uint32_t i = 0; i < count; i++)
        all_constant &= term_is_constant(ts, args[i]) && sort_of(ts, args[i]) == sort_of(ts, *args);
    ts->scratch.count = 0;
    vec_append(ts->pool, &ts->scratch, args, count);
    if (sort_unique(ts->scratch.items, count) < count)
        return FALSE_TERM;
    return all_constant ? TRUE_TERM : term_intern(ts, TERM_DISTINCT, SORT_BOOL, 0, args, count);
}

term term_apply(term_store *ts, term function, const term *args)
{
    sort_info signature = *sort_describe(ts, sort_of(ts, function));
    uint32_t count = signature.part_count - 1;
    vec_reserve(ts->pool, &ts->scratch, count);
    for (uint32_t i = 0; i < count; i++)
        ts->scratch.items[i] = term_coerce(ts, args[i], signature.parts[i]);
    return term_intern(ts, TERM_APPLY, signature.parts[count], function, ts->scratch.items, count);
}
