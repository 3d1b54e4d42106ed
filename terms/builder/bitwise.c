/* Bit operators and powers on integers, with Python's meaning: a negative number is in two's
 * complement, with ones without end on its left.
 *
 * Shifts by constants and masks of one run become products, `div` and `mod`, which need no range
 * and which every engine knows. The rest goes through bit-vectors that are wide enough for the
 * extents of the operands, or through a table with a case for each exponent.
 */
#include "base/num_bits.h"
#include "terms/bitvectors.h"
#include "terms/builder/union.h"

/* The operation being lowered. */
typedef struct {
    problem_builder *builder;
    term_store *terms;
    const char *symbol;
    place where;
    term defined;
    bool has_room; /* for operands outside their declared ranges */
} bit_operation;

static bit_operation operation_at(problem_builder *pb, const char *symbol, place where)
{
    builder_spend(pb, 1, where);
    return (bit_operation){pb, pb->terms, symbol, where, .defined = TRUE_TERM};
}

static void rely_on(bit_operation *op, term condition)
{
    if (condition != op->defined)
        op->defined = term_and(op->terms, op->defined, condition);
}

static term integer_operand(bit_operation *op, symbolic v)
{
    static const char *const logic[][2] = {{"&", "and"}, {"|", "or"}, {"^", "!="}, {"~", "not"}};
    problem_builder *pb = op->builder;
    v = symbolic_narrow(pb, v, KIND(TYPE_INT));
    for (size_t i = 0; v.type->kind == TYPE_BOOL && i < sizeof logic / sizeof *logic; i++)
        if (strcmp(op->symbol, logic[i][0]) == 0)
            builder_fail(pb, op->where, "'%s' takes integers; for conditions, write '%s'",
                         op->symbol, logic[i][1]);
    if (v.type->kind != TYPE_INT)
        builder_fail(
            pb, op->where, "'%s' takes integers, not %s%s", op->symbol, symbolic_describe(pb, v),
            type_is_number(v.type) ? "; for a whole quotient, write 'div' instead of '/'" : "");
    rely_on(op, v.defined);
    return *v.parts;
}

static symbolic integer_result(const bit_operation *op, term t)
{
    return symbolic_requiring(op->builder, symbolic_integer(op->builder, t), op->defined);
}

static bool is_literal(const bit_operation *op, term t)
{
    return kind_of(op->terms, t) == TERM_NUMBER;
}

static term two_to_the(const bit_operation *op, uint32_t exponent)
{
    return term_number(op->terms, SORT_INT,
                       num_shift_left(&op->builder->memory, NUM_ONE, exponent));
}

/* ---- Extents and widths ---- */

static bool has_extent(const bit_operation *op, term t)
{
    return builder_extent(op->builder, t, false).is_bounded;
}

/* Terms that a caller of the library builds have no place, and their variables no types. */
static bool is_in_text(const bit_operation *op)
{
    return op->where.line > 0;
}

static _Noreturn void ask_for_range(const bit_operation *op, const char *what)
{
    builder_fail(op->builder, op->where, "'%s' needs a range for %s; %s", op->symbol, what,
                 is_in_text(op)
                     ? "declare each variable in it with one, as in 'u32' or 'int in 0..99', or "
                       "write wrap(..., 32); a 'require' does not count"
                     : "apply 'wrap' to it, which keeps its low bits, or use a bit-vector; a "
                       "constraint does not count");
}

static const char *advice_on_narrowing(const bit_operation *op)
{
    return is_in_text(op) ? "; declare its variables with narrower ranges, as in 'int in 0..63'; a "
                            "'require' does not count"
                          : "; apply 'wrap' to it; a constraint does not count";
}

static _Noreturn void refuse_size(const bit_operation *op)
{
    builder_fail(op->builder, op->where,
                 "'%s' works on at most %d bits here; use narrower ranges, or wrap(..., 64)",
                 op->symbol, MAX_OPERAND_BITS);
}

/* In two's complement if the extent reaches below zero. */
static uint32_t width_of_extent(const bit_operation *op, extent e, bool is_signed)
{
    num widest = num_max(num_max(e.high, num_bit_not(&op->builder->memory, e.low)), NUM_ZERO);
    if (num_is_zero(widest))
        return 1;
    return num_bits(widest) + is_signed;
}

/* Of a term that `has_extent`. The result has no value where the term lies outside. */
static extent trusted_extent(bit_operation *op, term t)
{
    problem_builder *pb = op->builder;
    extent declared = builder_extent(pb, t, false);
    if (width_of_extent(op, declared, false) > MAX_OPERAND_BITS)
        refuse_size(op);
    builder_trust(pb, t);
    if (!op->has_room)
        return declared;
    extent roomy = builder_extent(pb, t, true);
    if (!roomy.is_bounded)
        roomy = builder_widen_extent(pb, t, declared, true);
    if (!roomy.is_bounded)
        refuse_size(op);
    rely_on(op, roomy.premise);
    return roomy;
}

static bool is_natural(extent e)
{
    return e.is_bounded && num_sign(e.low) >= 0;
}

static term bits_of_integer(const bit_operation *op, term t, uint32_t width)
{
    uint32_t bits = map_get(&op->builder->signed_bits_of, t);
    builder_spend(op->builder, width / 8, op->where);
    if (bits == MAP_NONE)
        return term_bits_from_int(op->terms, t, width);
    return width < term_width(op->terms, bits) ? term_extract(op->terms, bits, 0, width)
                                               : term_sign_extend(op->terms, bits, width);
}

static term integer_of_bits(const bit_operation *op, term bits, bool is_signed)
{
    if (!is_signed)
        return term_bits_to_int(op->terms, bits);
    term t = term_bits_to_signed_int(op->terms, bits);
    map_put(op->builder->pool, &op->builder->signed_bits_of, t, bits);
    return t;
}

static term through_bits(const bit_operation *op, bits_op which, term x, term y, uint32_t width,
                         bool is_signed)
{
    term left = bits_of_integer(op, x, width);
    term right = bits_of_integer(op, y, width);
    return integer_of_bits(op, term_bits_op(op->terms, which, left, right), is_signed);
}

/* ---- & | ^ ---- */

static term low_bits(const bit_operation *op, term x, uint32_t width)
{
    return term_divide(op->terms, TERM_MOD, x, two_to_the(op, width));
}

static term masked(const bit_operation *op, term x, num mask)
{
    term_store *ts = op->terms;
    arena *a = &op->builder->memory;
    if (num_sign(mask) < 0)
        return term_sub(ts, x, masked(op, x, num_bit_not(a, mask)));
    if (num_bits(mask) > MAX_OPERAND_BITS)
        refuse_size(op);
    if (num_is_zero(mask))
        return term_int(ts, 0);
    uint32_t low = num_trailing_zeros(mask), run = num_count_ones(mask);
    if (low + run < num_bits(mask))
        return through_bits(op, BITS_AND, x, term_number(ts, SORT_INT, mask), num_bits(mask),
                            false);
    term weight = two_to_the(op, low);
    term field = low_bits(op, term_divide(ts, TERM_INT_DIV, x, weight), run);
    return term_mul(ts, weight, field);
}

/* `y` has an extent, and `x` needs none: where `y` is negative, the high bits of `x` stay. */
static term and_with_bounded(bit_operation *op, term x, term y)
{
    term_store *ts = op->terms;
    if (is_literal(op, y))
        return masked(op, x, term_number_value(ts, y));
    extent e = trusted_extent(op, y);
    uint32_t width = width_of_extent(op, e, false);
    term low = through_bits(op, BITS_AND, x, y, width, false);
    if (is_natural(e))
        return low;
    term high = term_sub(ts, x, low_bits(op, x, width)), zero = term_int(ts, 0);
    return term_add(ts, low, term_ite(ts, term_le(ts, zero, y), zero, high));
}

/* How many of the lowest bits are plainly zero. */
static uint32_t plain_zeros(const term_store *ts, term t)
{
    const term *addends = kind_of(ts, t) == TERM_ADD ? term_args(ts, t) : &t;
    uint32_t count = kind_of(ts, t) == TERM_ADD ? term_arity(ts, t) : 1, fewest = UINT32_MAX;
    for (uint32_t i = 0; i < count; i++) {
        term factor =
            kind_of(ts, addends[i]) == TERM_MUL ? term_arg(ts, addends[i], 0) : addends[i];
        if (kind_of(ts, factor) != TERM_NUMBER)
            return 0;
        num n = term_number_value(ts, factor);
        if (!num_is_zero(n) && num_trailing_zeros(n) < fewest)
            fewest = num_trailing_zeros(n);
    }
    return fewest;
}

/* As in `high << 8 | low`. */
static bool fits_below(bit_operation *op, term low, term high)
{
    extent e = builder_extent(op->builder, low, op->has_room);
    if (!is_natural(e) || num_bits(e.high) > plain_zeros(op->terms, high))
        return false;
    builder_trust(op->builder, low);
    rely_on(op, e.premise);
    return true;
}

static term sum_of_fields(term_store *ts, term x, term y)
{
    enum { MAX_FIELDS = 64 };
    if (kind_of(ts, x) != TERM_ADD || term_arity(ts, x) >= MAX_FIELDS)
        return term_add(ts, x, y);
    term fields[MAX_FIELDS];
    memcpy(fields, term_args(ts, x), term_arity(ts, x) * sizeof(term));
    fields[term_arity(ts, x)] = y;
    return term_sum(ts, fields, term_arity(ts, x) + 1);
}

static term both_bounded(bit_operation *op, bits_op which, term x, term y)
{
    extent first = trusted_extent(op, x), second = trusted_extent(op, y);
    bool is_signed = !is_natural(first) || !is_natural(second);
    uint32_t widths[] = {width_of_extent(op, first, is_signed),
                         width_of_extent(op, second, is_signed)};
    bool first_is_narrower = widths[0] < widths[1];
    if (which == BITS_AND && is_natural(first) && (first_is_narrower || !is_natural(second)))
        return and_with_bounded(op, y, x);
    if (which == BITS_AND && is_natural(second))
        return and_with_bounded(op, x, y);
    return through_bits(op, which, x, y, widths[first_is_narrower], is_signed);
}

/* x | y is x + y - (x & y), and x ^ y is x + y - 2 (x & y). */
static term combine_bits(bit_operation *op, bits_op which, term x, term y)
{
    term_store *ts = op->terms;
    if (!is_literal(op, y) && (is_literal(op, x) || !has_extent(op, y))) {
        term other = x;
        x = y;
        y = other;
    }
    if (!has_extent(op, y))
        ask_for_range(op, "one of its operands");
    if (which != BITS_AND && (fits_below(op, y, x) || fits_below(op, x, y)))
        return sum_of_fields(ts, x, y);
    if (has_extent(op, x) && !is_literal(op, x) && (which != BITS_AND || !is_literal(op, y)))
        return both_bounded(op, which, x, y);
    term common = and_with_bounded(op, x, y);
    if (which == BITS_AND)
        return common;
    term addends[] = {x, y, term_scale(ts, num_of(which == BITS_OR ? -1 : -2), common)};
    return term_sum(ts, addends, 3);
}

/* ---- Shifts and powers ---- */

typedef struct {
    uint32_t least, most;
} exponent_range;

/* The values of `n` that need a case. All from `saturated` on have the same result. */
static exponent_range exponents_of(bit_operation *op, term n, uint32_t saturated)
{
    term_store *ts = op->terms;
    extent e = builder_extent(op->builder, n, false);
    bool has_room = op->has_room && !is_literal(op, n);
    builder_trust(op->builder, n);
    if (!is_natural(e) || has_room)
        rely_on(op, term_le(ts, term_int(ts, 0), n));
    if (saturated < UINT32_MAX && !is_literal(op, n))
        return (exponent_range){0, saturated};
    if (!e.is_bounded)
        ask_for_range(op, "its right operand");
    num most = num_min(num_max(e.high, NUM_ZERO), num_of(saturated));
    int limit = is_literal(op, n) ? MAX_OPERAND_BITS : MAX_VARIABLE_EXPONENT;
    if (num_less(num_of(limit), most))
        builder_fail(op->builder, op->where, "the right operand of '%s' may be at most %d%s",
                     op->symbol, limit, is_literal(op, n) ? "" : advice_on_narrowing(op));
    if (!has_room)
        return (exponent_range){(uint32_t)num_min(num_max(e.low, NUM_ZERO), most).top,
                                (uint32_t)most.top};
    exponent_range range = {0, (uint32_t)most.top + op->builder->problem->room};
    term has_case = term_le(ts, n, term_int(ts, range.most));
    rely_on(op, builder_limit_room(op->builder, (room_limit){has_case, n, .is_exponent = true}));
    return range;
}

/* `cases[n]`, as a balanced tree. */
static term case_of(term_store *ts, term n, const term *cases, exponent_range range)
{
    if (range.least == range.most)
        return cases[range.least];
    uint32_t middle = (range.least + range.most) / 2;
    term is_low = term_le(ts, n, term_int(ts, middle));
    term low = case_of(ts, n, cases, (exponent_range){range.least, middle});
    term high = case_of(ts, n, cases, (exponent_range){middle + 1, range.most});
    return term_ite(ts, is_low, low, high);
}

static term shifted_by_cases(bit_operation *op, term x, term n, bool leftwards,
                             exponent_range range)
{
    term_store *ts = op->terms;
    term *cases = arena_array(&op->builder->memory, term, range.most + 1);
    builder_spend(op->builder, range.most - range.least, op->where);
    for (uint32_t i = range.least; i <= range.most; i++) {
        term weight = two_to_the(op, i);
        cases[i] = leftwards ? term_mul(ts, weight, x) : term_divide(ts, TERM_INT_DIV, x, weight);
    }
    return case_of(ts, n, cases, range);
}

static term shifted(bit_operation *op, term x, term n, bool leftwards)
{
    term_store *ts = op->terms;
    bool is_plain = is_literal(op, n) &&
                    (leftwards || !num_less(num_of(MAX_OPERAND_BITS), term_number_value(ts, n)));
    if (is_plain || !has_extent(op, x))
        return shifted_by_cases(op, x, n, leftwards, exponents_of(op, n, UINT32_MAX));
    extent e = trusted_extent(op, x);
    bool is_signed = !is_natural(e);
    uint32_t width = width_of_extent(op, e, is_signed);
    exponent_range range = exponents_of(op, n, leftwards ? UINT32_MAX : width);
    if (is_literal(op, x) || is_literal(op, n))
        return shifted_by_cases(op, x, n, leftwards, range);
    if (leftwards)
        return through_bits(op, BITS_SHL, x, n, width + range.most, is_signed);
    extent distance = builder_extent(op->builder, n, false);
    if (!distance.is_bounded || num_less(num_of(width), distance.high) || op->has_room) {
        term all = term_int(ts, width);
        n = term_ite(ts, term_le(ts, n, all), n, all);
    }
    return through_bits(op, is_signed ? BITS_ASHR : BITS_LSHR, x, n, width, is_signed);
}

/* By squaring. */
static symbolic raised(const bit_operation *op, symbolic base, uint32_t exponent)
{
    problem_builder *pb = op->builder;
    if (exponent <= 1)
        return exponent == 1 ? base : symbolic_integer(pb, term_int(op->terms, 1));
    symbolic half = raised(op, base, exponent / 2);
    symbolic square = arithmetic_apply(pb, "*", half, half, op->where);
    return exponent % 2 ? arithmetic_apply(pb, "*", square, base, op->where) : square;
}

static symbolic power_of(bit_operation *op, symbolic base, term n)
{
    problem_builder *pb = op->builder;
    base = symbolic_narrow(pb, base, NUMBER_KINDS);
    if (!type_is_number(base.type))
        builder_fail(pb, op->where, "'**' takes numbers, not %s", symbolic_describe(pb, base));
    rely_on(op, base.defined);
    base.defined = TRUE_TERM;
    exponent_range range = exponents_of(op, n, UINT32_MAX);
    uint32_t count = range.most - range.least + 1;
    symbolic *powers = arena_array(&pb->memory, symbolic, count);
    term *cases = arena_array(&pb->memory, term, range.most + 1);
    builder_spend(pb, count, op->where);
    for (uint32_t i = 0; i < count; i++)
        powers[i] = raised(op, base, range.least + i);
    const data_type *type = symbolic_unify(pb, powers, count, op->where);
    for (uint32_t i = 0; i < count; i++)
        cases[range.least + i] = *powers[i].parts;
    type = type->kind == TYPE_REAL ? type_plain(TYPE_REAL) : type_decimal(pb, type->places);
    symbolic power = symbolic_scalar(pb, type, case_of(op->terms, n, cases, range));
    return symbolic_requiring(pb, power, op->defined);
}

/* ---- Whole operations ---- */

static symbolic lower_binary(bit_operation *op, const symbolic *operands)
{
    char symbol = *op->symbol;
    if (symbol == '*') {
        if (symbolic_contents(operands[1]).type->kind != TYPE_INT)
            builder_fail(op->builder, op->where, "an exponent is an integer, not %s",
                         symbolic_describe(op->builder, operands[1]));
        return power_of(op, operands[0], integer_operand(op, operands[1]));
    }
    term x = integer_operand(op, operands[0]), y = integer_operand(op, operands[1]);
    if (symbol == '<' || symbol == '>')
        return integer_result(op, shifted(op, x, y, symbol == '<'));
    bits_op which = symbol == '&' ? BITS_AND : symbol == '|' ? BITS_OR : BITS_XOR;
    return integer_result(op, combine_bits(op, which, x, y));
}

static symbolic lower_count_of_ones(bit_operation *op, const symbolic *operands)
{
    term_store *ts = op->terms;
    term x = integer_operand(op, operands[0]);
    if (!has_extent(op, x))
        ask_for_range(op, "its argument");
    extent e = trusted_extent(op, x);
    uint32_t width = width_of_extent(op, e, !is_natural(e));
    term bits = bits_of_integer(op, x, width);
    if (!is_natural(e)) {
        term is_negative = term_bit_is_set(ts, bits, width - 1);
        bits = term_ite(ts, is_negative, term_bits_neg(ts, bits), bits);
    }
    term *digits = arena_array(&op->builder->memory, term, width);
    builder_spend(op->builder, width, op->where);
    for (uint32_t i = 0; i < width; i++)
        digits[i] = term_bits_to_int(ts, term_extract(ts, bits, i, 1));
    return integer_result(op, term_sum(ts, digits, width));
}

static symbolic lower_low_bits(bit_operation *op, const symbolic *operands)
{
    term_store *ts = op->terms;
    term x = integer_operand(op, operands[0]), n = integer_operand(op, operands[1]);
    term mask = term_add(ts, shifted(op, term_int(ts, 1), n, true), term_int(ts, -1));
    return integer_result(op, and_with_bounded(op, x, mask));
}

typedef symbolic (*bit_lowering)(bit_operation *op, const symbolic *operands);

/* A result with room is wider than its declared ranges let it be. It keeps the extent of the plain
 * result, or the next operator could refuse it, as in `1 << (a ^ b)`. */
static symbolic lowered_by(bit_lowering lower, bit_operation op, const symbolic *operands)
{
    bit_operation with_room = op;
    symbolic plain = lower(&op, operands);
    if (op.builder->spare_elements == 0)
        return plain;
    with_room.has_room = true;
    symbolic roomy = lower(&with_room, operands);
    builder_share_extent(op.builder, *plain.parts, *roomy.parts);
    return roomy;
}

/* ---- For front ends ---- */

symbolic bitwise_apply(problem_builder *pb, const char *symbol, symbolic a, symbolic b, place where)
{
    return lowered_by(lower_binary, operation_at(pb, symbol, where), (symbolic[]){a, b});
}

symbolic bitwise_not(problem_builder *pb, symbolic a, place where)
{
    bit_operation op = operation_at(pb, "~", where);
    term negative = term_neg(pb->terms, integer_operand(&op, a));
    return integer_result(&op, term_add(pb->terms, negative, term_int(pb->terms, -1)));
}

symbolic bitwise_count(problem_builder *pb, symbolic a, place where)
{
    return lowered_by(lower_count_of_ones, operation_at(pb, "popcount", where), &a);
}

symbolic bitwise_wrap(problem_builder *pb, symbolic a, symbolic width, place where)
{
    return lowered_by(lower_low_bits, operation_at(pb, "wrap", where), (symbolic[]){a, width});
}
