/* Arithmetic on numbers, dates and spans. A result stays a decimal, and so an Int to the solver,
 * for as long as it can.
 */
#include "formats/sonde/lower.h"

#include "terms/calendar.h"
#include "terms/strings.h"

num power_of_ten(spec *s, uint32_t exponent)
{
    return num_power(&s->memory, num_of(10), exponent);
}

static bool is_span(const data_type *t)
{
    return t->kind >= TYPE_DAYS && t->kind <= TYPE_MONTHS;
}

static bool is_point_in_time(const data_type *t)
{
    return t->kind >= TYPE_DATE && t->kind <= TYPE_DATETIME;
}

static bool is_quantity(const data_type *t)
{
    return type_is_number(t) || is_span(t);
}

/* A value made from two others. */
static symbolic derived(spec *s, const data_type *type, term t, symbolic a, symbolic b)
{
    symbolic result = symbolic_scalar(s, type, t);
    result.defined = term_and(s->terms, a.defined, b.defined);
    return result;
}

static _Noreturn void refuse_operands(spec *s, const lexeme *operation, symbolic a, symbolic b)
{
    const char *advice = "";
    if (is_point_in_time(a.type) && type_is_number(b.type))
        advice = "; give the number a unit, as in '28 days'";
    else if (a.type->kind == TYPE_DATE && b.type->kind == TYPE_SECONDS)
        advice = "; a date moves by whole days, so use a datetime";
    else if (a.type->kind == TYPE_STRING && b.type->kind == TYPE_INT)
        advice = "; string(n) gives the digits of a number";
    spec_fail(s, operation->where, "'%s' does not apply to %s and %s%s", operation->text,
              spec_describe(s, a), spec_describe(s, b), advice);
}

static const data_type *without_limits(spec *s, const data_type *t)
{
    return t->kind == TYPE_DECIMAL ? type_decimal(s, t->places) : type_plain(t->kind);
}

symbolic arithmetic_sum(spec *s, symbolic *values, uint32_t count, place where)
{
    const data_type *type = symbolic_unify(s, values, count, where);
    if (type->kind == TYPE_NOTHING)
        return symbolic_integer(s, term_int(s->terms, 0));
    if (!is_quantity(type))
        spec_fail(s, where, "cannot add up values of type %s%s", type_describe(type, &s->memory),
                  type->kind == TYPE_BOOL ? "; use count(...)" : "");
    term *addends = arena_array(&s->memory, term, 2 * (size_t)count), *defined = addends + count;
    for (uint32_t i = 0; i < count; i++) {
        addends[i] = values[i].parts[0];
        defined[i] = values[i].defined;
    }
    symbolic sum = symbolic_scalar(s, without_limits(s, type), term_sum(s->terms, addends, count));
    return symbolic_requiring(s, sum, term_all(s->terms, defined, count));
}

symbolic arithmetic_negate(spec *s, symbolic a, place where)
{
    a = symbolic_unwrap(s, a);
    if (!is_quantity(a.type))
        spec_fail(s, where, "expected a number, found %s", spec_describe(s, a));
    return derived(s, without_limits(s, a.type), term_neg(s->terms, a.parts[0]), a, a);
}

symbolic arithmetic_span(spec *s, symbolic amount, const lexeme *unit)
{
    const time_unit *u = time_unit_named(unit);
    amount = symbolic_unwrap(s, amount);
    bool is_whole = amount.type->kind == TYPE_INT || amount.type->kind == TYPE_DAYS;
    if (!is_whole && amount.type->kind != TYPE_DECIMAL)
        spec_fail(s, unit->where, "expected a number of %ss, found %s", u->name,
                  spec_describe(s, amount));
    num size = num_div(&s->memory, num_of(u->size), power_of_ten(s, amount.type->places));
    if (!num_is_int(size))
        spec_fail(s, unit->where, "this is no whole number of %s; use a smaller unit",
                  u->in_months ? "months" : "seconds");
    type_kind kind = u->in_months ? TYPE_MONTHS : TYPE_SECONDS;
    if (!u->in_months && size.top % SECONDS_PER_DAY == 0) {
        kind = TYPE_DAYS;
        size.top /= SECONDS_PER_DAY;
    }
    return derived(s, type_plain(kind), term_scale(s->terms, size, amount.parts[0]), amount,
                   amount);
}

static symbolic shift(spec *s, const lexeme *operation, symbolic point, symbolic span)
{
    term_store *ts = s->terms;
    type_kind kind = point.type->kind;
    if (kind == TYPE_DATE ? span.type->kind == TYPE_SECONDS
                          : kind == TYPE_TIME && span.type->kind != TYPE_SECONDS)
        refuse_operands(s, operation, point, span);
    term start = point.parts[0], amount = span.parts[0];
    if (span.type->kind == TYPE_MONTHS && kind == TYPE_DATE)
        return derived(s, type_plain(kind), term_add_months(ts, start, amount), point, span);
    if (span.type->kind == TYPE_MONTHS) {
        amount = term_add_months(ts, term_date_of(ts, start), amount);
        start = term_time_of(ts, start);
    }
    if (kind == TYPE_DATETIME && span.type->kind != TYPE_SECONDS)
        amount = term_scale(ts, num_of(SECONDS_PER_DAY), amount);
    return derived(s, type_plain(kind), term_add(ts, start, amount), point, span);
}

static symbolic add(spec *s, const lexeme *operation, symbolic a, symbolic b)
{
    place where = operation->where;
    bool subtracts = lexeme_is(operation, "-");
    if (subtracts && is_quantity(b.type))
        b = arithmetic_negate(s, b, where);
    symbolic both[] = {a, b};
    if (is_quantity(a.type) && is_quantity(b.type))
        return arithmetic_sum(s, both, 2, where);
    if (is_point_in_time(a.type) && is_span(b.type))
        return shift(s, operation, a, b);
    if (subtracts && is_point_in_time(a.type) && is_point_in_time(b.type)) {
        bool in_days = symbolic_unify(s, both, 2, where)->kind == TYPE_DATE;
        term difference = term_sub(s->terms, both[0].parts[0], both[1].parts[0]);
        return derived(s, type_plain(in_days ? TYPE_DAYS : TYPE_SECONDS), difference, a, b);
    }
    if (!subtracts && is_span(a.type) && is_point_in_time(b.type))
        return shift(s, operation, b, a);
    if (!subtracts && a.type->kind == TYPE_LIST && b.type->kind == TYPE_LIST)
        return collection_join(s, a, b, where);
    if (subtracts || a.type->kind != TYPE_STRING || b.type->kind != TYPE_STRING)
        refuse_operands(s, operation, a, b);
    term joined = term_string_op(s->terms, STRING_CONCAT, (term[]){*a.parts, *b.parts}, 2);
    return derived(s, type_plain(TYPE_STRING), joined, a, b);
}

static bool counts_as_number(const data_type *t)
{
    return type_is_number(t) || t->kind == TYPE_DAYS;
}

static symbolic as_real(spec *s, symbolic v, place where)
{
    return symbolic_convert(s, v, type_plain(TYPE_REAL), where);
}

static symbolic multiply(spec *s, const lexeme *operation, symbolic a, symbolic b)
{
    const data_type *type = type_decimal(s, a.type->places + b.type->places);
    if ((is_span(a.type) && b.type->kind == TYPE_INT) ||
        (a.type->kind == TYPE_INT && is_span(b.type)))
        type = is_span(a.type) ? a.type : b.type;
    else if (!counts_as_number(a.type) || !counts_as_number(b.type))
        refuse_operands(s, operation, a, b);
    if (type->kind == TYPE_REAL || a.type->kind == TYPE_REAL || b.type->kind == TYPE_REAL) {
        type = type_plain(TYPE_REAL);
        a = as_real(s, a, operation->where);
        b = as_real(s, b, operation->where);
    }
    return derived(s, type, term_mul(s->terms, a.parts[0], b.parts[0]), a, b);
}

/* Division by a constant such as 4 or 100 only adds places. */
static bool divide_exactly(spec *s, symbolic a, symbolic b, symbolic *result)
{
    term_store *ts = s->terms;
    if (a.type->kind == TYPE_REAL || kind_of(ts, b.parts[0]) != TERM_NUMBER ||
        num_is_zero(term_number_value(ts, b.parts[0])))
        return false;
    num factor =
        num_div(&s->memory, power_of_ten(s, b.type->places), term_number_value(ts, b.parts[0]));
    uint32_t places = a.type->places;
    for (; !num_is_int(factor); places++) {
        if (places == TYPE_MAX_PLACES)
            return false;
        factor = num_mul(&s->memory, factor, num_of(10));
    }
    term units = term_scale(ts, factor, a.parts[0]);
    *result = derived(s, type_decimal(s, places), units, a, b);
    return true;
}

static symbolic divide(spec *s, const lexeme *operation, symbolic a, symbolic b)
{
    term_store *ts = s->terms;
    symbolic both[] = {a, b}, result;
    if (!is_quantity(a.type) || !is_quantity(b.type) ||
        !type_common(s, a.type, b.type, operation->where))
        refuse_operands(s, operation, a, b);
    const data_type *type = symbolic_unify(s, both, 2, operation->where);
    term dividend = both[0].parts[0], divisor = both[1].parts[0];
    if (lexeme_is(operation, "/")) {
        if (is_span(type)) {
            a = derived(s, type_plain(TYPE_INT), dividend, a, a);
            b = derived(s, type_plain(TYPE_INT), divisor, b, b);
        }
        if (!divide_exactly(s, a, b, &result)) {
            term ratio = term_divide(ts, TERM_DIV, dividend, divisor);
            result = derived(s, type_plain(TYPE_REAL), term_coerce(ts, ratio, SORT_REAL), a, b);
        }
    } else if (type->kind == TYPE_REAL) {
        refuse_operands(s, operation, a, b);
    } else if (lexeme_is(operation, "div")) {
        term quotient = term_divide(ts, TERM_INT_DIV, dividend, divisor);
        result = derived(s, type_plain(TYPE_INT), quotient, a, b);
    } else {
        term rest = term_divide(ts, TERM_MOD, dividend, divisor);
        result = derived(s, without_limits(s, type), rest, a, b);
    }
    term zero = term_number(ts, sort_of(ts, divisor), NUM_ZERO);
    return symbolic_requiring(s, result, term_ne(ts, divisor, zero));
}

symbolic arithmetic_apply(spec *s, const lexeme *operation, symbolic a, symbolic b)
{
    a = symbolic_unwrap(s, a);
    b = symbolic_unwrap(s, b);
    if (lexeme_is(operation, "+") || lexeme_is(operation, "-"))
        return add(s, operation, a, b);
    return (lexeme_is(operation, "*") ? multiply : divide)(s, operation, a, b);
}

/* Puts `factor * t` as a numerator over a positive integer. The numerator is an Int if the leaves
 * of `t` are, which spares the solver a problem of mixed sorts. */
static term over_denominator(spec *s, term t, num factor, num *denominator)
{
    arena *a = &s->memory;
    linear_read(&s->sum, t, NO_TERM);
    *denominator = num_denominator(a, num_mul(a, factor, s->sum.constant));
    vec_each (part, &s->sum.parts)
        *denominator =
            num_lcm(a, *denominator, num_denominator(a, num_mul(a, factor, part->coefficient)));
    *denominator = num_copy(a, *denominator);
    linear_clear(&s->sum);
    linear_add(&s->sum, num_mul(a, factor, *denominator), t);
    linear_finish(&s->sum);
    return linear_to_term(&s->sum, s->terms);
}

static term floor_of(spec *s, term numerator, num denominator)
{
    term_store *ts = s->terms;
    if (sort_of(ts, numerator) == SORT_INT)
        return term_divide(ts, TERM_INT_DIV, numerator, term_number(ts, SORT_INT, denominator));
    return term_to_int(ts, term_scale(ts, num_div(&s->memory, NUM_ONE, denominator), numerator));
}

static term nearest_of(spec *s, term numerator, num denominator)
{
    term_store *ts = s->terms;
    term half = term_number(ts, SORT_INT, denominator);
    term doubled = term_scale(ts, num_of(2), numerator);
    num whole = num_add(&s->memory, denominator, denominator);
    term upwards = floor_of(s, term_add(ts, half, doubled), whole);
    term downwards = term_neg(ts, floor_of(s, term_sub(ts, half, doubled), whole));
    return term_ite(ts, term_le(ts, term_int(ts, 0), numerator), upwards, downwards);
}

symbolic arithmetic_round(spec *s, symbolic a, uint32_t places, rounding how, place where)
{
    const data_type *type = type_decimal(s, places);
    if (!counts_as_number(a.type))
        spec_fail(s, where, "expected a number, found %s", spec_describe(s, a));
    if (a.type->kind != TYPE_REAL && a.type->places <= places)
        return symbolic_convert(s, a, type, where);
    num factor = num_div(&s->memory, power_of_ten(s, places), power_of_ten(s, a.type->places));
    if (how == ROUND_UP)
        factor = num_neg(&s->memory, factor);
    num denominator;
    term numerator = over_denominator(s, a.parts[0], factor, &denominator);
    term units = (how == ROUND_NEAREST ? nearest_of : floor_of)(s, numerator, denominator);
    return derived(s, type, how == ROUND_UP ? term_neg(s->terms, units) : units, a, a);
}

/* `t <= limit` as a bound on what `t` grows with, or NO_TERM. */
static term bound_inside(spec *s, term t, term limit, int64_t offset)
{
    term_store *ts = s->terms;
    if (kind_of(ts, limit) != TERM_NUMBER || sort_of(ts, limit) != SORT_INT)
        return NO_TERM;
    num above = num_add(&s->memory, term_number_value(ts, limit), num_of(offset + 1));
    term date = map_get(&s->date_of_year, t);
    if (date != MAP_NONE && num_is_small_int(above) && above.top > 0 && above.top < INT32_MAX) {
        int64_t new_year = calendar_days((civil_date){(int32_t)above.top, 1, 1});
        return arithmetic_at_most(s, date, term_int(ts, new_year - 1));
    }
    if (kind_of(ts, t) != TERM_INT_DIV || kind_of(ts, term_arg(ts, t, 1)) != TERM_NUMBER)
        return NO_TERM;
    num divisor = term_number_value(ts, term_arg(ts, t, 1));
    if (num_sign(divisor) <= 0)
        return NO_TERM;
    num last = num_add_product(&s->memory, NUM_MINUS_ONE, above, divisor);
    return term_le(ts, term_arg(ts, t, 0), term_number(ts, SORT_INT, last));
}

static bool is_ratio_and_constant(const term_store *ts, term ratio, term constant)
{
    return kind_of(ts, ratio) == TERM_DIV && kind_of(ts, constant) == TERM_NUMBER;
}

/* The dividend at which a ratio equals a constant. */
static term dividend_at(term_store *ts, term ratio, term constant)
{
    return term_scale(ts, term_number_value(ts, constant), term_arg(ts, ratio, 1));
}

/* A zero divisor does not matter: the comparison is not defined there. */
static term bound_ratio(term_store *ts, term ratio, term limit, bool is_upper)
{
    term surplus = term_sub(ts, term_arg(ts, ratio, 0), dividend_at(ts, ratio, limit));
    term zero = term_int(ts, 0), is_positive = term_le(ts, zero, term_arg(ts, ratio, 1));
    surplus = term_ite(ts, is_positive, surplus, term_neg(ts, surplus));
    return is_upper ? term_le(ts, surplus, zero) : term_le(ts, zero, surplus);
}

static term bound_size(term_store *ts, term inside, term limit, bool is_upper)
{
    term bounds[] = {inside, term_neg(ts, inside)};
    for (size_t i = 0; i < 2; i++)
        bounds[i] = is_upper ? term_le(ts, bounds[i], limit) : term_le(ts, limit, bounds[i]);
    return (is_upper ? term_all : term_any)(ts, bounds, 2);
}

term arithmetic_at_most(spec *s, term a, term b)
{
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        term t = is_upper ? a : b, limit = is_upper ? b : a;
        if (is_ratio_and_constant(s->terms, t, limit))
            return bound_ratio(s->terms, t, limit, is_upper);
        if (map_get(&s->inside_abs, t) != MAP_NONE)
            return bound_size(s->terms, map_get(&s->inside_abs, t), limit, is_upper);
    }
    term bound = bound_inside(s, a, b, 0);
    if (bound != NO_TERM)
        return bound;
    bound = bound_inside(s, b, a, -1);
    return bound != NO_TERM ? term_not(s->terms, bound) : term_le(s->terms, a, b);
}

term arithmetic_equal(spec *s, term a, term b)
{
    if (is_ratio_and_constant(s->terms, b, a))
        return arithmetic_equal(s, b, a);
    if (is_ratio_and_constant(s->terms, a, b))
        return term_eq(s->terms, term_arg(s->terms, a, 0), dividend_at(s->terms, a, b));
    if (bound_inside(s, a, b, 0) == NO_TERM && bound_inside(s, b, a, 0) == NO_TERM)
        return term_eq(s->terms, a, b);
    term at_most = arithmetic_at_most(s, a, b);
    return term_and(s->terms, at_most, arithmetic_at_most(s, b, a));
}
