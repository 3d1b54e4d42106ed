/* Arithmetic on numbers, dates and spans. A result stays a decimal, and so an Int to the solver,
 * for as long as it can.
 */
#include "terms/builder/union.h"
#include "terms/calendar.h"
#include "terms/strings.h"

typedef struct {
    const char *text;
    place where;
} placed_operator;

static bool is_operator(const placed_operator *operation, const char *symbol)
{
    return strcmp(operation->text, symbol) == 0;
}

num power_of_ten(problem_builder *pb, uint32_t exponent)
{
    return num_power(&pb->memory, num_of(10), exponent);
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
static symbolic derived(problem_builder *pb, const data_type *type, term t, symbolic a, symbolic b)
{
    symbolic result = symbolic_scalar(pb, type, t);
    result.defined = term_and(pb->terms, a.defined, b.defined);
    return result;
}

static _Noreturn void refuse_operands(problem_builder *pb, const placed_operator *operation,
                                      symbolic a, symbolic b)
{
    const char *advice = "";
    if (is_point_in_time(a.type) && type_is_number(b.type))
        advice = "; give the number a unit, as in '28 days'";
    else if (a.type->kind == TYPE_DATE && b.type->kind == TYPE_SECONDS)
        advice = "; a date moves by whole days, so use a datetime";
    else if (a.type->kind == TYPE_STRING && b.type->kind == TYPE_INT)
        advice = "; string(n) gives the digits of a number";
    builder_fail(pb, operation->where, "'%s' does not apply to %s and %s%s", operation->text,
                 symbolic_describe(pb, a), symbolic_describe(pb, b), advice);
}

static const data_type *without_limits(problem_builder *pb, const data_type *t)
{
    return t->kind == TYPE_DECIMAL ? type_decimal(pb, t->places)
                                   : type_timed(pb, t->kind, t->places);
}

symbolic arithmetic_sum(problem_builder *pb, symbolic *values, uint32_t count, place where)
{
    const data_type *type = symbolic_unify(pb, values, count, where);
    if (type->kind == TYPE_NOTHING)
        return symbolic_integer(pb, term_int(pb->terms, 0));
    if (!is_quantity(type))
        builder_fail(pb, where, "cannot add up values of type %s%s",
                     type_describe(type, &pb->memory),
                     type->kind == TYPE_BOOL ? "; use count(...)" : "");
    term *addends = arena_array(&pb->memory, term, 2 * (size_t)count), *defined = addends + count;
    for (uint32_t i = 0; i < count; i++) {
        addends[i] = values[i].parts[0];
        defined[i] = values[i].defined;
    }
    symbolic sum =
        symbolic_scalar(pb, without_limits(pb, type), term_sum(pb->terms, addends, count));
    return symbolic_requiring(pb, sum, term_all(pb->terms, defined, count));
}

symbolic arithmetic_negate(problem_builder *pb, symbolic a, place where)
{
    a = symbolic_narrow(pb, a, NUMBER_KINDS);
    if (!is_quantity(a.type))
        builder_fail(pb, where, "expected a number, found %s", symbolic_describe(pb, a));
    return derived(pb, without_limits(pb, a.type), term_neg(pb->terms, a.parts[0]), a, a);
}

static symbolic shift(problem_builder *pb, const placed_operator *operation, symbolic point,
                      symbolic span)
{
    type_kind kind = point.type->kind;
    if (kind == TYPE_DATE ? span.type->kind == TYPE_SECONDS
                          : kind == TYPE_TIME && span.type->kind != TYPE_SECONDS)
        refuse_operands(pb, operation, point, span);
    return moment_shift(pb, point, span, operation->where);
}

static symbolic add(problem_builder *pb, const placed_operator *operation, symbolic a, symbolic b)
{
    place where = operation->where;
    bool subtracts = is_operator(operation, "-");
    if (subtracts && is_quantity(b.type))
        b = arithmetic_negate(pb, b, where);
    symbolic both[] = {a, b};
    if (is_quantity(a.type) && is_quantity(b.type))
        return arithmetic_sum(pb, both, 2, where);
    if (is_point_in_time(a.type) && is_span(b.type))
        return shift(pb, operation, a, b);
    if (subtracts && is_point_in_time(a.type) && is_point_in_time(b.type)) {
        const data_type *common = symbolic_unify(pb, both, 2, where);
        type_kind kind = common->kind == TYPE_DATE ? TYPE_DAYS : TYPE_SECONDS;
        term difference = term_sub(pb->terms, both[0].parts[0], both[1].parts[0]);
        return derived(pb, type_timed(pb, kind, common->places), difference, a, b);
    }
    if (!subtracts && is_span(a.type) && is_point_in_time(b.type))
        return shift(pb, operation, b, a);
    if (!subtracts && a.type->kind == TYPE_LIST && b.type->kind == TYPE_LIST)
        return collection_join(pb, a, b, where);
    if (subtracts || a.type->kind != TYPE_STRING || b.type->kind != TYPE_STRING)
        refuse_operands(pb, operation, a, b);
    term joined = term_string_op(pb->terms, STRING_CONCAT, (term[]){*a.parts, *b.parts}, 2);
    return derived(pb, type_plain(TYPE_STRING), joined, a, b);
}

static bool counts_as_number(const data_type *t)
{
    return type_is_number(t) || t->kind == TYPE_DAYS;
}

static symbolic as_real(problem_builder *pb, symbolic v, place where)
{
    return symbolic_convert(pb, v, type_plain(TYPE_REAL), where);
}

static symbolic multiply(problem_builder *pb, const placed_operator *operation, symbolic a,
                         symbolic b)
{
    const data_type *type = type_decimal(pb, a.type->places + b.type->places);
    if ((is_span(a.type) && b.type->kind == TYPE_INT) ||
        (a.type->kind == TYPE_INT && is_span(b.type)))
        type = is_span(a.type) ? a.type : b.type;
    else if (!counts_as_number(a.type) || !counts_as_number(b.type))
        refuse_operands(pb, operation, a, b);
    if (type->kind == TYPE_REAL || a.type->kind == TYPE_REAL || b.type->kind == TYPE_REAL) {
        type = type_plain(TYPE_REAL);
        a = as_real(pb, a, operation->where);
        b = as_real(pb, b, operation->where);
    }
    return derived(pb, type, term_mul(pb->terms, a.parts[0], b.parts[0]), a, b);
}

/* Division by a constant such as 4 or 100 only adds places. */
static bool divide_exactly(problem_builder *pb, symbolic a, symbolic b, symbolic *result)
{
    term_store *ts = pb->terms;
    if (a.type->kind == TYPE_REAL || kind_of(ts, b.parts[0]) != TERM_NUMBER ||
        num_is_zero(term_number_value(ts, b.parts[0])))
        return false;
    num factor =
        num_div(&pb->memory, power_of_ten(pb, b.type->places), term_number_value(ts, b.parts[0]));
    uint32_t places = a.type->places;
    for (; !num_is_int(factor); places++) {
        num shared = num_gcd(&pb->memory, num_denominator(&pb->memory, factor), num_of(10));
        if (places == TYPE_MAX_PLACES || num_is_one(shared))
            return false;
        factor = num_mul(&pb->memory, factor, num_of(10));
    }
    term units = term_scale(ts, factor, a.parts[0]);
    *result = derived(pb, type_decimal(pb, places), units, a, b);
    return true;
}

static symbolic divide(problem_builder *pb, const placed_operator *operation, symbolic a,
                       symbolic b)
{
    term_store *ts = pb->terms;
    symbolic both[] = {a, b}, result;
    if (!is_quantity(a.type) || !is_quantity(b.type) ||
        !type_common(pb, a.type, b.type, operation->where))
        refuse_operands(pb, operation, a, b);
    const data_type *type = symbolic_unify(pb, both, 2, operation->where);
    term dividend = both[0].parts[0], divisor = both[1].parts[0];
    if (is_operator(operation, "/")) {
        if (is_span(type)) {
            a = derived(pb, type_plain(TYPE_INT), dividend, a, a);
            b = derived(pb, type_plain(TYPE_INT), divisor, b, b);
        }
        if (!divide_exactly(pb, a, b, &result)) {
            term ratio = term_divide(ts, TERM_DIV, dividend, divisor);
            result = derived(pb, type_plain(TYPE_REAL), term_coerce(ts, ratio, SORT_REAL), a, b);
        }
    } else if (type->kind == TYPE_REAL) {
        refuse_operands(pb, operation, a, b);
    } else if (is_operator(operation, "div")) {
        term quotient = term_divide(ts, TERM_INT_DIV, dividend, divisor);
        result = derived(pb, type_plain(TYPE_INT), quotient, a, b);
    } else {
        term rest = term_divide(ts, TERM_MOD, dividend, divisor);
        result = derived(pb, without_limits(pb, type), rest, a, b);
    }
    term zero = term_number(ts, sort_of(ts, divisor), NUM_ZERO);
    return symbolic_requiring(pb, result, term_ne(ts, divisor, zero));
}

/* The cases of a union that go with the other operand. Between unions, numbers come first. */
static symbolic operand_beside(problem_builder *pb, symbolic v, const data_type *other)
{
    if (is_span(other) || is_point_in_time(other))
        return symbolic_narrow(pb, v, MOMENT_KINDS);
    if (other->kind == TYPE_STRING || other->kind == TYPE_LIST)
        return symbolic_narrow(pb, v, KIND(other->kind));
    v = symbolic_narrow(pb, v, NUMBER_KINDS);
    return symbolic_narrow(pb, symbolic_narrow(pb, v, MOMENT_KINDS), KIND(TYPE_STRING));
}

symbolic arithmetic_apply(problem_builder *pb, const char *symbol, symbolic a, symbolic b,
                          place where)
{
    const placed_operator *operation = &(placed_operator){symbol, where};
    a = operand_beside(pb, a, symbolic_contents(b).type);
    b = operand_beside(pb, b, a.type);
    if (is_operator(operation, "+") || is_operator(operation, "-"))
        return add(pb, operation, a, b);
    return (is_operator(operation, "*") ? multiply : divide)(pb, operation, a, b);
}

/* Puts `factor * t` as a numerator over a positive integer. The numerator is an Int if the leaves
 * of `t` are, which spares the solver a problem of mixed sorts. */
static term over_denominator(problem_builder *pb, term t, num factor, num *denominator)
{
    arena *a = &pb->memory;
    linear_read(&pb->sum, t, NO_TERM);
    *denominator = num_denominator(a, num_mul(a, factor, pb->sum.constant));
    vec_each (part, &pb->sum.parts)
        *denominator =
            num_lcm(a, *denominator, num_denominator(a, num_mul(a, factor, part->coefficient)));
    *denominator = num_copy(a, *denominator);
    linear_clear(&pb->sum);
    linear_add(&pb->sum, num_mul(a, factor, *denominator), t);
    linear_finish(&pb->sum);
    return linear_to_term(&pb->sum, pb->terms);
}

static term floor_of(problem_builder *pb, term numerator, num denominator)
{
    term_store *ts = pb->terms;
    if (sort_of(ts, numerator) == SORT_INT)
        return term_divide(ts, TERM_INT_DIV, numerator, term_number(ts, SORT_INT, denominator));
    return term_to_int(ts, term_scale(ts, num_div(&pb->memory, NUM_ONE, denominator), numerator));
}

static term nearest_of(problem_builder *pb, term numerator, num denominator)
{
    term_store *ts = pb->terms;
    term half = term_number(ts, SORT_INT, denominator);
    term doubled = term_scale(ts, num_of(2), numerator);
    num whole = num_add(&pb->memory, denominator, denominator);
    term upwards = floor_of(pb, term_add(ts, half, doubled), whole);
    term downwards = term_neg(ts, floor_of(pb, term_sub(ts, half, doubled), whole));
    return term_ite(ts, term_le(ts, term_int(ts, 0), numerator), upwards, downwards);
}

symbolic arithmetic_round(problem_builder *pb, symbolic a, uint32_t places, rounding how,
                          place where)
{
    const data_type *type = type_decimal(pb, places);
    if (!counts_as_number(a.type))
        builder_fail(pb, where, "expected a number, found %s", symbolic_describe(pb, a));
    if (a.type->kind != TYPE_REAL && a.type->places <= places)
        return symbolic_convert(pb, a, type, where);
    num factor = num_div(&pb->memory, power_of_ten(pb, places), power_of_ten(pb, a.type->places));
    if (how == ROUND_UP)
        factor = num_neg(&pb->memory, factor);
    num denominator;
    term numerator = over_denominator(pb, a.parts[0], factor, &denominator);
    term units = (how == ROUND_NEAREST ? nearest_of : floor_of)(pb, numerator, denominator);
    return derived(pb, type, how == ROUND_UP ? term_neg(pb->terms, units) : units, a, a);
}

/* `t <= limit` as a bound on what `t` grows with, or NO_TERM. */
static term bound_inside(problem_builder *pb, term t, term limit, int64_t offset)
{
    term_store *ts = pb->terms;
    if (kind_of(ts, limit) != TERM_NUMBER || sort_of(ts, limit) != SORT_INT)
        return NO_TERM;
    num above = num_add(&pb->memory, term_number_value(ts, limit), num_of(offset + 1));
    term date = map_get(&pb->date_of_year, t);
    if (date != MAP_NONE && num_is_small_int(above) && above.top > 0 && above.top < INT32_MAX) {
        int64_t new_year = calendar_days((civil_date){(int32_t)above.top, 1, 1});
        return arithmetic_at_most(pb, date, term_int(ts, new_year - 1));
    }
    if (kind_of(ts, t) != TERM_INT_DIV || kind_of(ts, term_arg(ts, t, 1)) != TERM_NUMBER)
        return NO_TERM;
    num divisor = term_number_value(ts, term_arg(ts, t, 1));
    if (num_sign(divisor) <= 0)
        return NO_TERM;
    num last = num_add_product(&pb->memory, NUM_MINUS_ONE, above, divisor);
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

term arithmetic_at_most(problem_builder *pb, term a, term b)
{
    for (int is_upper = 0; is_upper < 2; is_upper++) {
        term t = is_upper ? a : b, limit = is_upper ? b : a;
        if (is_ratio_and_constant(pb->terms, t, limit))
            return bound_ratio(pb->terms, t, limit, is_upper);
        if (map_get(&pb->inside_abs, t) != MAP_NONE)
            return bound_size(pb->terms, map_get(&pb->inside_abs, t), limit, is_upper);
    }
    term bound = bound_inside(pb, a, b, 0);
    if (bound != NO_TERM)
        return bound;
    bound = bound_inside(pb, b, a, -1);
    return bound != NO_TERM ? term_not(pb->terms, bound) : term_le(pb->terms, a, b);
}

term arithmetic_equal(problem_builder *pb, term a, term b)
{
    if (is_ratio_and_constant(pb->terms, b, a))
        return arithmetic_equal(pb, b, a);
    if (is_ratio_and_constant(pb->terms, a, b))
        return term_eq(pb->terms, term_arg(pb->terms, a, 0), dividend_at(pb->terms, a, b));
    if (bound_inside(pb, a, b, 0) == NO_TERM && bound_inside(pb, b, a, 0) == NO_TERM)
        return term_eq(pb->terms, a, b);
    term at_most = arithmetic_at_most(pb, a, b);
    return term_and(pb->terms, at_most, arithmetic_at_most(pb, b, a));
}
