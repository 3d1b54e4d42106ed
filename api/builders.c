/* Making terms through checked handles. */
#include "api/context.h"

#include "terms/build.h"
#include "terms/strings.h"

#ifndef SONDE_CORE
#include "formats/sonde/pattern.h"
#endif

/* ---- Variables ---- */

term api_add_variable(sonde *s, sort of, const char *name)
{
    api_require_text(s, name, "the name of a variable");
    api_change(s);
    term variable = term_var(s->terms, of, name);
    term_map_set(s->pool, &s->slot_of, variable, s->stated.problem.slots.count);
    stated_add(&s->stated, (api_statement){STATED_VARIABLE, .term = variable});
    return variable;
}

static sonde_term add_variable(sonde *s, sort of, const char *name)
{
    RETURN_ON_FAILURE(s, SONDE_NO_TERM);
    return api_handle(s, api_add_variable(s, of, name));
}

sonde_term sonde_bool_var(sonde *s, const char *name)
{
    return add_variable(s, SORT_BOOL, name);
}

sonde_term sonde_int_var(sonde *s, const char *name)
{
    return add_variable(s, SORT_INT, name);
}

sonde_term sonde_real_var(sonde *s, const char *name)
{
    return add_variable(s, SORT_REAL, name);
}

sonde_term sonde_string_var(sonde *s, const char *name)
{
    return add_variable(s, SORT_STRING, name);
}

term api_term_of_slot(sonde *s, const slot *found)
{
    if (found->kind != SLOT_DECIMAL)
        return found->variable;
    term units = term_to_real(s->terms, found->variable);
    for (uint32_t i = 0; i < found->places; i++)
        units = term_scale(s->terms, num_fraction(&s->terms->data, 1, 10), units);
    return units;
}

sonde_term sonde_find(sonde *s, const char *name)
{
    RETURN_ON_FAILURE(s, SONDE_NO_TERM);
    const slot *found = api_slot_named(s, name);
    if (!found)
        api_fail(s, "'%s' is no single value: name a part of it", api_require_field(s, name)->name);
    if (found->in_use != TRUE_TERM)
        api_note_partial(s);
    return api_handle(s, api_term_of_slot(s, found));
}

/* ---- Constants. Big numbers are made where the terms' own data lives. ---- */

sonde_term sonde_bool(sonde *s, int truth_value)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    return api_handle(s, term_bool(truth_value != 0));
}

sonde_term sonde_int(sonde *s, int64_t n)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    num exact = n == INT64_MIN ? num_from_int128(&s->terms->data, n) : num_of(n);
    return api_handle(s, term_number(s->terms, SORT_INT, exact));
}

sonde_term sonde_real(sonde *s, int64_t numerator, int64_t denominator)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    if (denominator == 0)
        api_fail(s, "the denominator is zero");
    arena *a = &s->terms->data;
    num n = num_from_int128(a, numerator);
    if (denominator != 1)
        n = num_div(a, n, num_from_int128(a, denominator));
    return api_handle(s, term_number(s->terms, SORT_REAL, n));
}

sonde_term sonde_number(sonde *s, const char *digits)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    size_t length = api_require_text(s, digits, "a number");
    num n;
    if (!num_parse(&s->terms->data, digits, length, &n))
        api_fail(s, "expected a number such as -12, 0.25 or 1/3, found '%s'", digits);
    return api_handle(s, term_number(s->terms, strpbrk(digits, "./") ? SORT_REAL : SORT_INT, n));
}

static term string_constant(sonde *s, const char *characters, size_t size)
{
    s->operands.count = 0;
    for (size_t left = size, length; left > 0; characters += length, left -= length) {
        uint32_t code_point = (unsigned char)*characters;
        length = code_point < 0x80 ? 1 : utf8_decode(characters, left, &code_point);
        if (length == 0 || code_point > MAX_CODE_POINT)
            api_fail(s, "expected a string in UTF-8, with code points up to U+%X", MAX_CODE_POINT);
        vec_push(s->pool, &s->operands, code_point);
    }
    return term_string(s->terms, s->operands.items, s->operands.count);
}

sonde_term sonde_sized_string(sonde *s, const char *characters, size_t size)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    api_require(s, characters, "a string");
    return api_handle(s, string_constant(s, characters, size));
}

sonde_term sonde_string(sonde *s, const char *characters)
{
    return sonde_sized_string(s, characters, characters ? strlen(characters) : 0);
}

/* ---- Operands ---- */

typedef enum { OF_FORMULAS, OF_NUMBERS, OF_INTEGERS, OF_STRINGS, OF_ONE_SORT } operand_kind;

/* `first` is the first operand, or NO_TERM if this is the first. */
static inline term operand(sonde *s, operand_kind kind, sonde_term handle, term first)
{
    if (kind == OF_FORMULAS)
        return api_formula(s, handle);
    bool follows_number = first != NO_TERM && sort_is_numeric(sort_of(s->terms, first));
    if (kind == OF_NUMBERS || (kind == OF_ONE_SORT && follows_number))
        return api_number(s, handle);
    term t = api_term(s, handle);
    sort found = sort_of(s->terms, t);
    if (kind == OF_INTEGERS && found != SORT_INT)
        api_reject_sort(s, t, "Int");
    if (kind == OF_STRINGS && found != SORT_STRING)
        api_reject_sort(s, t, "String");
    if (kind == OF_ONE_SORT && first != NO_TERM && found != sort_of(s->terms, first))
        api_reject_unlike(s, t, first);
    if (kind == OF_ONE_SORT && kind_of_sort(s->terms, found) == SORT_KIND_FUNCTION)
        api_reject_sort(s, t, "other than a function");
    return t;
}

static inline sonde_term finish(sonde *s, term result, operand_kind kind, const term *operands,
                                uint32_t count)
{
    if (s->has_partial_terms && kind != OF_FORMULAS)
        result = api_require_operands(s, result, operands, count);
    return api_handle(s, result);
}

static sonde_term unary(sonde *s, term (*build)(term_store *, term), operand_kind kind,
                        sonde_term a)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    return api_handle(s, build(s->terms, operand(s, kind, a, NO_TERM)));
}

static sonde_term binary(sonde *s, term (*build)(term_store *, term, term), operand_kind kind,
                         sonde_term a, sonde_term b)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    term first = operand(s, kind, a, NO_TERM);
    term both[] = {first, operand(s, kind, b, first)};
    return finish(s, build(s->terms, both[0], both[1]), kind, both, 2);
}

static sonde_term variadic(sonde *s, term (*build)(term_store *, const term *, uint32_t),
                           operand_kind kind, const sonde_term *handles, size_t count)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    if (count > 0)
        api_require(s, handles, "an array of terms");
    s->operands.count = 0;
    for (size_t i = 0; i < count; i++) {
        term t = operand(s, kind, handles[i], i > 0 ? s->operands.items[0] : NO_TERM);
        vec_push(s->pool, &s->operands, t);
    }
    term result = build(s->terms, s->operands.items, s->operands.count);
    return finish(s, result, kind, s->operands.items, s->operands.count);
}

static sonde_term division(sonde *s, term_kind op, sonde_term a, sonde_term b)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    term_store *ts = s->terms;
    operand_kind kind = op == TERM_DIV ? OF_NUMBERS : OF_INTEGERS;
    term dividend = operand(s, kind, a, NO_TERM);
    term both[] = {dividend, operand(s, kind, b, dividend)};
    bool is_fixed = term_is_constant(ts, both[1]);
    if (!is_fixed || num_is_zero(term_number_value(ts, both[1])))
        api_note_partial(s);
    /* A plain division by the number 0 would fold to a term that has a value. */
    term result = (is_fixed ? term_divide_open : term_divide)(ts, op, both[0], both[1]);
    return finish(s, result, kind, both, 2);
}

/* ---- Operators ---- */

static term concatenation(term_store *ts, term a, term b)
{
    return term_string_op(ts, STRING_CONCAT, (term[]){a, b}, 2);
}

static term has_part(term_store *ts, term string, term part)
{
    return term_string_op(ts, STRING_CONTAINS, (term[]){string, part}, 2);
}

static term has_prefix(term_store *ts, term string, term part)
{
    return term_string_op(ts, STRING_PREFIX, (term[]){part, string}, 2);
}

static term has_suffix(term_store *ts, term string, term part)
{
    return term_string_op(ts, STRING_SUFFIX, (term[]){part, string}, 2);
}

sonde_term sonde_not(sonde *s, sonde_term a)
{
    return unary(s, term_not, OF_FORMULAS, a);
}

sonde_term sonde_neg(sonde *s, sonde_term a)
{
    return unary(s, term_neg, OF_NUMBERS, a);
}

sonde_term sonde_abs(sonde *s, sonde_term a)
{
    return unary(s, term_abs, OF_NUMBERS, a);
}

sonde_term sonde_length(sonde *s, sonde_term string)
{
    return unary(s, term_length, OF_STRINGS, string);
}

sonde_term sonde_and(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_and, OF_FORMULAS, a, b);
}

sonde_term sonde_or(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_or, OF_FORMULAS, a, b);
}

sonde_term sonde_implies(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_implies, OF_FORMULAS, a, b);
}

sonde_term sonde_eq(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_eq, OF_ONE_SORT, a, b);
}

sonde_term sonde_ne(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_ne, OF_ONE_SORT, a, b);
}

sonde_term sonde_lt(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_lt, OF_NUMBERS, a, b);
}

sonde_term sonde_le(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_le, OF_NUMBERS, a, b);
}

sonde_term sonde_gt(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_gt, OF_NUMBERS, a, b);
}

sonde_term sonde_ge(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_ge, OF_NUMBERS, a, b);
}

sonde_term sonde_add(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_add, OF_NUMBERS, a, b);
}

sonde_term sonde_sub(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_sub, OF_NUMBERS, a, b);
}

sonde_term sonde_mul(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, term_mul, OF_NUMBERS, a, b);
}

sonde_term sonde_div(sonde *s, sonde_term a, sonde_term b)
{
    return division(s, TERM_DIV, a, b);
}

sonde_term sonde_int_div(sonde *s, sonde_term a, sonde_term b)
{
    return division(s, TERM_INT_DIV, a, b);
}

sonde_term sonde_mod(sonde *s, sonde_term a, sonde_term b)
{
    return division(s, TERM_MOD, a, b);
}

sonde_term sonde_concat(sonde *s, sonde_term a, sonde_term b)
{
    return binary(s, concatenation, OF_STRINGS, a, b);
}

sonde_term sonde_contains(sonde *s, sonde_term string, sonde_term part)
{
    return binary(s, has_part, OF_STRINGS, string, part);
}

sonde_term sonde_starts_with(sonde *s, sonde_term string, sonde_term part)
{
    return binary(s, has_prefix, OF_STRINGS, string, part);
}

sonde_term sonde_ends_with(sonde *s, sonde_term string, sonde_term part)
{
    return binary(s, has_suffix, OF_STRINGS, string, part);
}

sonde_term sonde_all(sonde *s, const sonde_term *terms, size_t count)
{
    return variadic(s, term_all, OF_FORMULAS, terms, count);
}

sonde_term sonde_any(sonde *s, const sonde_term *terms, size_t count)
{
    return variadic(s, term_any, OF_FORMULAS, terms, count);
}

sonde_term sonde_sum(sonde *s, const sonde_term *terms, size_t count)
{
    return variadic(s, term_sum, OF_NUMBERS, terms, count);
}

sonde_term sonde_distinct(sonde *s, const sonde_term *terms, size_t count)
{
    return variadic(s, term_distinct, OF_ONE_SORT, terms, count);
}

sonde_term sonde_ite(sonde *s, sonde_term condition, sonde_term then, sonde_term otherwise)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    term c = api_formula(s, condition);
    term a = operand(s, OF_ONE_SORT, then, NO_TERM);
    term b = operand(s, OF_ONE_SORT, otherwise, a);
    sort common = sort_of(s->terms, a) == SORT_INT ? sort_of(s->terms, b) : sort_of(s->terms, a);
    a = term_coerce(s->terms, a, common);
    return api_handle(s, term_ite(s->terms, c, a, term_coerce(s->terms, b, common)));
}

#ifndef SONDE_CORE
sonde_term sonde_matches(sonde *s, sonde_term string, const char *pattern)
{
    RETURN_ON_FAILURE_IN_VIEW(s, SONDE_NO_TERM);
    term subject = operand(s, OF_STRINGS, string, NO_TERM);
    api_require_text(s, pattern, "a pattern");
    text written = text_in(s->call_pool = pool_new(s->pool));
    text_format(&written, "/%s/", pattern);
    lexeme token = {.kind = LEXEME_PATTERN, .where = {.line = 1}, .text = text_string(&written)};
    term regex = pattern_lower(s->terms, &token, &s->stated.problem).regex;
    api_free_call_pool(s);
    return finish(s, term_in_regex(s->terms, subject, regex), OF_STRINGS, &subject, 1);
}
#endif
