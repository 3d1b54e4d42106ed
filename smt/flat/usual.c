#include "smt/flat/usual.h"

#include "terms/strings.h"

static usual_range exactly(double x)
{
    return (usual_range){x, x};
}

static usual_range sum_of(const usual_range *operands, uint32_t count)
{
    usual_range sum = {0, 0};
    for (uint32_t i = 0; i < count; i++) {
        sum.low += operands[i].low;
        sum.high += operands[i].high;
    }
    return isnan(sum.low) || isnan(sum.high) ? ANY_RANGE : sum;
}

static double times(double a, double b)
{
    return a == 0 || b == 0 ? 0 : a * b;
}

static usual_range product_of(usual_range a, usual_range b)
{
    return usual_hull(usual_hull(exactly(times(a.low, b.low)), exactly(times(a.low, b.high))),
                      usual_hull(exactly(times(a.high, b.low)), exactly(times(a.high, b.high))));
}

static double count_digits(double n)
{
    if (n == INFINITY)
        return n;
    double digits = 1, power = 10;
    while (power <= n) {
        power *= 10;
        digits++;
    }
    return digits;
}

static double greatest_numeral(double digits)
{
    double power = 1;
    for (int i = 0; i < digits && power < INFINITY; i++)
        power *= 10;
    return power - 1;
}

/* A slice is taken to lie inside its string. */
static usual_range slice_of(usual_range whole, usual_range start, usual_range count)
{
    double room = whole.high - (start.low > 0 ? start.low : 0);
    usual_range length = usual_meet(count, (usual_range){0, room > 0 ? room : 0});
    return length.low <= length.high ? length : (usual_range){0, length.high > 0 ? length.high : 0};
}

static usual_range of_string_op(string_op op, const usual_range *operands, uint32_t count)
{
    switch (op) {
    case STRING_CONCAT:
        return sum_of(operands, count);
    case STRING_LENGTH:
        return operands[0];
    case STRING_AT:
    case STRING_FROM_CODE:
        return exactly(1);
    case STRING_SUBSTR:
        return slice_of(operands[0], operands[1], operands[2]);
    case STRING_INDEX_OF:
        return (usual_range){-1, operands[0].high};
    case STRING_REPLACE:
        return (usual_range){0, operands[0].high + operands[2].high};
    case STRING_TO_CODE:
        return (usual_range){0, MAX_CODE_POINT};
    case STRING_TO_INT:
        return (usual_range){0, greatest_numeral(operands[0].high)};
    case STRING_FROM_INT:
        return (usual_range){count_digits(operands[0].low), count_digits(operands[0].high)};
    default:
        return ANY_RANGE;
    }
}

usual_range usual_of_term(const term_store *ts, term t, const usual_range *operands)
{
    switch (kind_of(ts, t)) {
    case TERM_NUMBER:
        return exactly(num_to_double(term_number_value(ts, t)));
    case TERM_STRING:
        return exactly(term_data(ts, t));
    case TERM_ITE:
        return usual_hull(operands[1], operands[2]);
    case TERM_ADD:
        return sum_of(operands, term_arity(ts, t));
    case TERM_MUL:
        return product_of(operands[0], operands[1]);
    case TERM_MOD:
        return operands[1].low > 0 ? (usual_range){0, operands[1].high - 1} : ANY_RANGE;
    case TERM_INT_DIV:
        if (operands[1].low <= 0)
            return ANY_RANGE;
        return product_of(operands[0], (usual_range){1 / operands[1].high, 1 / operands[1].low});
    case TERM_TO_INT:
    case TERM_TO_REAL:
        return operands[0];
    case TERM_STRING_OP:
        return of_string_op(term_data(ts, t), operands, term_arity(ts, t));
    default:
        return sort_of(ts, t) == SORT_STRING ? (usual_range){0, INFINITY} : ANY_RANGE;
    }
}
