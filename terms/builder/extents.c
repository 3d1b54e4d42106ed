/* How far a number can reach, by interval arithmetic from the declared ranges. Rules play no part,
 * since they may be broken one by one.
 */
#include "base/num_bits.h"
#include "terms/bitvectors.h"
#include "terms/builder/builder.h"
#include "terms/strings.h"
#include "terms/walk.h"

/* An extent with more bits counts as having no ends. */
enum { MAX_EXTENT_BITS = 1 << 15 };

static const extent endless = {.premise = TRUE_TERM};

static extent extent_between(num a, num b, term premise)
{
    if (num_bits(a) > MAX_EXTENT_BITS || num_bits(b) > MAX_EXTENT_BITS)
        return endless;
    return (extent){true, num_min(a, b), num_max(a, b), premise};
}

static void keep_extent(problem_builder *pb, map *index, term t, extent e)
{
    map_put(pb->pool, index, t, pb->extents.count);
    vec_push(pb->pool, &pb->extents, e);
}

static extent extent_of_limits(const problem_builder *pb, const type_limits *limits)
{
    extent whole = endless;
    for (uint32_t i = 0; limits && i < limits->range_count; i++) {
        type_range range = limits->ranges[i];
        if (range.low == NO_TERM || range.high == NO_TERM)
            return endless;
        num low = term_number_value(pb->terms, range.low);
        num high = term_number_value(pb->terms, range.high);
        whole = extent_between(i ? num_min(whole.low, low) : low,
                               i ? num_max(whole.high, high) : high, TRUE_TERM);
        if (!whole.is_bounded)
            break;
    }
    return whole;
}

static extent extent_of_type(problem_builder *pb, const data_type *type)
{
    extent declared = extent_of_limits(pb, type->limits);
    return declared.is_bounded ? declared : moment_extent(pb, type);
}

void builder_note_limits(problem_builder *pb, symbolic v)
{
    const data_type *type = v.type;
    if (type_is_scalar(type) && sort_is_numeric(type_sort(type)) &&
        kind_of(pb->terms, *v.parts) == TERM_VAR) {
        bool is_news = map_get(&pb->limits_of, *v.parts) == MAP_NONE;
        if (!is_news) {
            map_free(pb->pool, &pb->extent_of[false]);
            map_free(pb->pool, &pb->extent_of[true]);
        }
        extent declared = extent_of_type(pb, type);
        if (declared.is_bounded || !is_news)
            keep_extent(pb, &pb->limits_of, *v.parts, declared);
    }
    if (type->kind == TYPE_OPTIONAL)
        builder_note_limits(pb, symbolic_contents(v));
    for (uint32_t i = 0; type->members && i < type->count; i++)
        builder_note_limits(pb, symbolic_member(v, i));
    for (uint32_t i = 0; i < type->capacity; i++) {
        if (type->key)
            builder_note_limits(pb, collection_key(v, i));
        builder_note_limits(pb, collection_element(v, i));
    }
}

/* ---- One operator ---- */

static num magnitude_of(arena *a, extent e)
{
    return num_max(num_abs(a, e.low), num_abs(a, e.high));
}

term builder_limit_room(problem_builder *pb, room_limit limit)
{
    if (!term_is_constant(pb->terms, limit.holds))
        vec_push(pb->problem->pool, &pb->problem->room_limits, limit);
    return limit.holds;
}

extent builder_widen_extent(problem_builder *pb, term t, extent declared, bool may_be_negative)
{
    term_store *ts = pb->terms;
    arena *a = &pb->memory;
    num low = num_floor(a, declared.low), high = num_ceil(a, declared.high);
    uint32_t bits = num_bits(num_ceil(a, magnitude_of(a, declared))) + pb->problem->room;
    if (bits <= 60 || num_can_be_big()) {
        high = num_wrap(a, NUM_MINUS_ONE, bits);
        low = may_be_negative ? num_bit_not(a, high) : low;
    }
    term above = may_be_negative ? term_le(ts, term_number(ts, SORT_INT, low), t) : TRUE_TERM;
    term below = term_le(ts, t, term_number(ts, SORT_INT, high));
    builder_limit_room(pb, (room_limit){above, t, .is_exponent = false});
    builder_limit_room(pb, (room_limit){below, t, .is_exponent = false});
    return extent_between(low, high, term_and(ts, above, below));
}

static extent variable_extent(problem_builder *pb, term x, bool has_room)
{
    uint32_t declared = map_get(&pb->limits_of, x), length = map_get(&pb->range_of, x);
    if (declared == MAP_NONE && length != MAP_NONE)
        return extent_between(NUM_ZERO, num_of(pb->ranges.items[length].high), TRUE_TERM);
    extent e = declared == MAP_NONE ? endless : pb->extents.items[declared];
    return e.is_bounded && has_room ? builder_widen_extent(pb, x, e, true) : e;
}

static bool longest_of(problem_builder *pb, term string, int64_t *longest)
{
    const term_store *ts = pb->terms;
    bool is_slice = kind_of(ts, string) == TERM_STRING_OP && term_data(ts, string) == STRING_SUBSTR;
    if (is_slice && kind_of(ts, term_arg(ts, string, 2)) == TERM_NUMBER)
        return num_to_int64(term_number_value(ts, term_arg(ts, string, 2)), longest);
    return builder_string_capacity(pb, is_slice ? term_arg(ts, string, 0) : string, longest);
}

static extent string_extent(problem_builder *pb, term t, bool has_room)
{
    term_store *ts = pb->terms;
    string_op op = (string_op)term_data(ts, t);
    int64_t longest;
    if ((op != STRING_LENGTH && op != STRING_TO_INT) ||
        !longest_of(pb, term_arg(ts, t, 0), &longest))
        return endless;
    num high = num_of(longest);
    if (op == STRING_TO_INT && longest > (num_can_be_big() ? MAX_EXTENT_BITS / 4 : 18))
        return endless;
    if (op == STRING_TO_INT)
        high = power_of_ten(pb, longest < 0 ? 0 : (uint32_t)longest);
    extent e = extent_between(op == STRING_TO_INT ? NUM_MINUS_ONE : NUM_ZERO, high, TRUE_TERM);
    return e.is_bounded && has_room ? builder_widen_extent(pb, t, e, false) : e;
}

/* `kind` is TERM_ADD, TERM_MUL, TERM_INT_DIV or TERM_ITE. */
static extent combined_extent(problem_builder *pb, term_kind kind, extent x, extent y)
{
    arena *a = &pb->memory;
    if (!x.is_bounded || !y.is_bounded)
        return endless;
    term premise = x.premise == y.premise ? x.premise : term_and(pb->terms, x.premise, y.premise);
    if (kind == TERM_ADD)
        return extent_between(num_add(a, x.low, y.low), num_add(a, x.high, y.high), premise);
    if (kind == TERM_ITE)
        return extent_between(num_min(x.low, y.low), num_max(x.high, y.high), premise);
    if (kind == TERM_INT_DIV && num_sign(y.low) <= 0) {
        num size = magnitude_of(a, x);
        bool is_natural = num_sign(x.low) >= 0 && num_is_zero(y.low);
        return extent_between(is_natural ? NUM_ZERO : num_neg(a, size), size, premise);
    }
    num (*apply)(arena *, num, num) = kind == TERM_MUL ? num_mul : num_int_div;
    num corners[] = {apply(a, x.low, y.low), apply(a, x.low, y.high), apply(a, x.high, y.low),
                     apply(a, x.high, y.high)};
    return extent_between(num_min(num_min(corners[0], corners[1]), num_min(corners[2], corners[3])),
                          num_max(num_max(corners[0], corners[1]), num_max(corners[2], corners[3])),
                          premise);
}

static extent operand_extent(const problem_builder *pb, term t, uint32_t i, bool has_room)
{
    return pb->extents.items[map_get(&pb->extent_of[has_room], term_arg(pb->terms, t, i))];
}

/* A choice whose one branch is the open result of a division by zero has a value only in the other.
 * Returns the position of that other, or 0. */
static uint32_t sole_branch(const term_store *ts, term t)
{
    for (uint32_t i = 1; i <= 2 && kind_of(ts, t) == TERM_ITE; i++) {
        term branch = term_arg(ts, t, i);
        if (kind_of(ts, branch) == TERM_APPLY &&
            term_data(ts, term_data(ts, branch)) == SKOLEM_BY_ZERO)
            return 3 - i;
    }
    return 0;
}

/* What a division by zero gives does not matter, since the expression has no value then. */
static extent operator_extent(problem_builder *pb, term t, bool has_room)
{
    const term_store *ts = pb->terms;
    arena *a = &pb->memory;
    term_kind kind = kind_of(ts, t);
    if (sole_branch(ts, t) > 0)
        return operand_extent(pb, t, sole_branch(ts, t), has_room);
    extent e;
    switch (kind) {
    case TERM_NUMBER:
        return extent_between(term_number_value(ts, t), term_number_value(ts, t), TRUE_TERM);
    case TERM_VAR:
        return variable_extent(pb, t, has_room);
    case TERM_STRING_OP:
        return string_extent(pb, t, has_room);
    case TERM_BITS_OP:
        return extent_between(
            NUM_ZERO, num_wrap(a, NUM_MINUS_ONE, term_width(ts, term_arg(ts, t, 0))), TRUE_TERM);
    case TERM_MOD:
        e = operand_extent(pb, t, 1, has_room);
        return e.is_bounded
                   ? extent_between(NUM_ZERO, num_sub(a, magnitude_of(a, e), NUM_ONE), e.premise)
                   : endless;
    case TERM_TO_REAL:
        return operand_extent(pb, t, 0, has_room);
    case TERM_TO_INT:
        e = operand_extent(pb, t, 0, has_room);
        return e.is_bounded ? extent_between(num_floor(a, e.low), num_floor(a, e.high), e.premise)
                            : endless;
    case TERM_ADD:
    case TERM_MUL:
    case TERM_INT_DIV:
    case TERM_ITE:
        e = operand_extent(pb, t, kind == TERM_ITE, has_room);
        for (uint32_t i = 1U + (kind == TERM_ITE); i < term_arity(ts, t); i++)
            e = combined_extent(pb, kind, e, operand_extent(pb, t, i, has_room));
        return e;
    default:
        return endless;
    }
}

extent builder_extent(problem_builder *pb, term number, bool has_room)
{
    const term_store *ts = pb->terms;
    map *known = &pb->extent_of[has_room];
    term_vec stack = {0};
    vec_push(pb->pool, &stack, number);
    while (stack.count > 0) {
        term t = vec_last(&stack);
        uint32_t height = stack.count;
        bool is_known = map_get(known, t) != MAP_NONE;
        for (uint32_t i = 0; !is_known && term_is_basic(ts, t) && i < term_arity(ts, t); i++) {
            term operand = term_arg(ts, t, i);
            if (sort_is_numeric(sort_of(ts, operand)) && map_get(known, operand) == MAP_NONE)
                vec_push(pb->pool, &stack, operand);
        }
        if (stack.count > height)
            continue;
        stack.count--;
        builder_spend(pb, 1, pb->latest);
        if (!is_known)
            keep_extent(pb, known, t, operator_extent(pb, t, has_room));
    }
    vec_free(pb->pool, &stack);
    return pb->extents.items[map_get(known, number)];
}

void builder_share_extent(problem_builder *pb, term number, term equal)
{
    if (number != equal && !term_is_constant(pb->terms, equal))
        keep_extent(pb, &pb->extent_of[false], equal, builder_extent(pb, number, false));
}

/* ---- What rests on extents ---- */

void builder_trust(problem_builder *pb, term number)
{
    if (!term_is_constant(pb->terms, number))
        vec_push(pb->pool, &pb->trusted, number);
}

void builder_mark_trusted(problem_builder *pb)
{
    if (pb->trusted.count == 0)
        return;
    pool *scratch = pool_new(pb->pool);
    walker within = walker_in(scratch, pb->terms), stated = walker_in(scratch, pb->terms);
    vec_each (number, &pb->trusted)
        for (walker_add(&within, *number); walker_next(&within) != NO_TERM;)
            continue;
    vec_each (c, &pb->problem->constraints) {
        if (!c->declared)
            continue;
        walker_add(&stated, c->formula);
        for (term t; (t = walker_next(&stated)) != NO_TERM;)
            c->is_trusted |= kind_of(pb->terms, t) == TERM_VAR && term_map_has(&within.seen, t);
    }
    pool_free(scratch);
}
