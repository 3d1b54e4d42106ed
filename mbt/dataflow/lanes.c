#include "mbt/dataflow/lanes.h"

#include "base/num_bits.h"

enum { CHUNK_BITS = 62, TICKS_PER_LANE = 12 };

static sliced *new_sliced(lane_unit *u, uint32_t width)
{
    sliced *x = arena_alloc(&u->values, sizeof(sliced) + width * sizeof(lanes));
    x->width = width;
    u->work += 2 + width / 2;
    return x;
}

static sliced *new_zero(lane_unit *u, uint32_t width)
{
    sliced *x = new_sliced(u, width);
    memset(x->planes, 0, width * sizeof(lanes));
    return x;
}

static uint32_t wider(const sliced *x, const sliced *y)
{
    return x->width > y->width ? x->width : y->width;
}

/* Drops planes that only repeat the sign, and notes the lanes that are too wide. */
static bundle finish(lane_unit *u, sliced *x)
{
    uint32_t width = x->width;
    for (; width > u->max_bits; width--)
        u->overflow |= x->planes[width - 1] ^ x->planes[width - 2];
    lanes meaningful = u->live & ~u->overflow;
    while (width > 1 && !((x->planes[width - 1] ^ x->planes[width - 2]) & meaningful))
        width--;
    x->width = width;
    return (bundle){.integer = x};
}

/* Writes an integer that fits into lanes that hold 0. */
static void deposit(arena *a, sliced *x, num n, lanes where)
{
    const num radix = num_of((int64_t)1 << CHUNK_BITS);
    uint32_t i = 0;
    for (; num_is_big(n); n = num_int_div(a, n, radix))
        for (uint64_t chunk = num_word(n, 0), end = i + CHUNK_BITS; i < end; chunk >>= 1)
            x->planes[i++] |= where & -(chunk & 1);
    for (int64_t rest = n.top; i < x->width; rest >>= 1)
        x->planes[i++] |= where & -(uint64_t)(rest & 1);
}

static num extract(arena *a, const sliced *x, uint32_t lane)
{
    uint32_t i = x->width - 1;
    int64_t top = -(int64_t)(x->planes[i] >> lane & 1);
    for (; i && x->width - i <= CHUNK_BITS; i--)
        top = 2 * top + (int64_t)(x->planes[i - 1] >> lane & 1);
    num n = num_of(top);
    while (i) {
        int64_t chunk = 0;
        int64_t scale = 1;
        for (uint32_t taken = 0; i && taken < CHUNK_BITS; taken++, i--, scale *= 2)
            chunk = 2 * chunk + (int64_t)(x->planes[i - 1] >> lane & 1);
        n = num_add_product(a, num_of(chunk), n, num_of(scale));
    }
    return n;
}

static bundle gather_reals(lane_unit *u, const num values[LANE_COUNT])
{
    num *reals = arena_copy(&u->values, values, LANE_COUNT * sizeof(num));
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        if (num_is_big(reals[lane]) && num_bits(reals[lane]) > u->max_bits) {
            u->overflow |= lane_bit(lane);
            reals[lane] = NUM_ZERO;
        }
    }
    return (bundle){.reals = reals};
}

static bundle gather_integers(lane_unit *u, const num values[LANE_COUNT])
{
    uint64_t magnitudes = 1;
    uint32_t bits = 0;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        num n = values[lane];
        if (!num_is_big(n))
            magnitudes |= (uint64_t)(n.top < 0 ? ~n.top : n.top);
        else if (num_bits(n) > bits)
            bits = num_bits(n);
    }
    bool all_small = !bits;
    sliced *x = new_zero(u, 1 + (all_small ? 64 - (uint32_t)__builtin_clzll(magnitudes) : bits));
    for (uint32_t i = 0; all_small && i < x->width; i++) {
        lanes plane = 0;
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
            plane |= ((uint64_t)values[lane].top >> i & 1) << lane;
        x->planes[i] = plane;
    }
    for (uint32_t lane = 0; !all_small && lane < LANE_COUNT; lane++)
        deposit(&u->values, x, values[lane], lane_bit(lane));
    u->work += (uint64_t)x->width * LANE_COUNT / 4;
    return finish(u, x);
}

bundle bundle_gather(lane_unit *u, sort s, const num values[LANE_COUNT])
{
    u->work += LANE_COUNT;
    if (s != SORT_BOOL)
        return s == SORT_INT ? gather_integers(u, values) : gather_reals(u, values);
    lanes bits = 0;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        bits |= (lanes)values[lane].top << lane;
    return (bundle){bits};
}

bundle bundle_of(lane_unit *u, sort s, num everywhere)
{
    if (s == SORT_BOOL)
        return (bundle){num_is_zero(everywhere) ? 0 : ALL_LANES};
    if (s == SORT_INT) {
        sliced *x = new_zero(u, num_bits(everywhere) + 1);
        deposit(&u->values, x, everywhere, ALL_LANES);
        return finish(u, x);
    }
    num values[LANE_COUNT];
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        values[lane] = everywhere;
    return bundle_gather(u, s, values);
}

num bundle_get(arena *a, sort s, bundle x, uint32_t lane)
{
    if (s == SORT_BOOL)
        return num_of((int64_t)(x.bits >> lane & 1));
    return s == SORT_INT ? extract(a, x.integer, lane) : x.reals[lane];
}

lanes number_differences(sort s, bundle x, bundle y)
{
    lanes differ = 0;
    if (s == SORT_INT) {
        for (uint32_t i = wider(x.integer, y.integer); i-- > 0;)
            differ |= sliced_plane(x.integer, i) ^ sliced_plane(y.integer, i);
        return differ;
    }
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        differ |= (lanes)!num_equal(x.reals[lane], y.reals[lane]) << lane;
    return differ;
}

bundle bundle_blend(lane_unit *u, sort s, lanes control, bundle then, bundle otherwise)
{
    if (s == SORT_BOOL)
        return (bundle){(control & then.bits) | (~control & otherwise.bits)};
    if (!(control & u->live) || then.bits == otherwise.bits)
        return otherwise;
    if (!(~control & u->live))
        return then;
    if (s == SORT_REAL) {
        num *reals = arena_array(&u->values, num, LANE_COUNT);
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
            reals[lane] = (control >> lane & 1 ? then : otherwise).reals[lane];
        u->work += LANE_COUNT;
        return (bundle){.reals = reals};
    }
    uint32_t width = wider(then.integer, otherwise.integer);
    sliced *x = new_sliced(u, width);
    for (uint32_t i = 0; i < width; i++)
        x->planes[i] = (control & sliced_plane(then.integer, i)) |
                       (~control & sliced_plane(otherwise.integer, i));
    return finish(u, x);
}

static lanes less(lane_unit *u, sort s, bundle x, bundle y)
{
    lanes below = 0;
    if (s == SORT_REAL) {
        for (lanes left = u->live; left; u->work += TICKS_PER_LANE / 4) {
            uint32_t lane = take_lane(&left);
            below |= (lanes)num_less(x.reals[lane], y.reals[lane]) << lane;
        }
        return below;
    }
    uint32_t sign = wider(x.integer, y.integer) - 1;
    for (uint32_t i = 0; i <= sign; i++) {
        lanes a = sliced_plane(x.integer, i);
        lanes b = sliced_plane(y.integer, i);
        below = ((a ^ b) & (i == sign ? a : b)) | (~(a ^ b) & below);
    }
    u->work += sign / 2;
    return below;
}

/* Subtracts in the lanes of `minus`. */
static bundle add(lane_unit *u, const sliced *x, const sliced *y, lanes minus)
{
    uint32_t width = wider(x, y) + 1;
    sliced *sum = new_sliced(u, width);
    lanes carry = minus;
    for (uint32_t i = 0; i < width; i++) {
        lanes a = sliced_plane(x, i);
        lanes b = sliced_plane(y, i) ^ minus;
        sum->planes[i] = a ^ b ^ carry;
        carry = (a & b) | (carry & (a ^ b));
    }
    return finish(u, sum);
}

/* Long multiplication, in which the sign plane of `y` counts negatively. */
static bundle multiply(lane_unit *u, const sliced *x, const sliced *y)
{
    uint32_t width = x->width + y->width;
    sliced *product = new_zero(u, width);
    for (uint32_t shift = 0; shift < y->width; shift++) {
        lanes where = y->planes[shift];
        lanes minus = shift + 1 == y->width ? ALL_LANES : 0;
        lanes carry = minus;
        for (uint32_t i = shift; where && i < width; i++, u->work++) {
            lanes a = product->planes[i];
            lanes b = (sliced_plane(x, i - shift) & where) ^ minus;
            product->planes[i] = a ^ b ^ carry;
            carry = (a & b) | (carry & (a ^ b));
        }
    }
    return finish(u, product);
}

static num calculate_one(arena *a, wire_op op, num x, num y)
{
    switch (op) {
    case WIRE_NEGATE:
        return num_neg(a, x);
    case WIRE_FLOOR:
        return num_floor(a, x);
    case WIRE_ADD:
        return num_add(a, x, y);
    case WIRE_SUB:
        return num_sub(a, x, y);
    case WIRE_MUL:
        return num_mul(a, x, y);
    case WIRE_DIV:
        return num_is_zero(y) ? y : num_div(a, x, y);
    case WIRE_INT_DIV:
        return num_is_zero(y) ? y : num_int_div(a, x, y);
    case WIRE_MOD:
        return num_is_zero(y) ? x : num_mod(a, x, y);
    default:
        return x;
    }
}

static lanes lanes_like(sort s, bundle x, uint32_t lane)
{
    lanes same = s == SORT_INT ? ALL_LANES : lane_bit(lane);
    for (uint32_t i = 0; s == SORT_INT && i < x.integer->width; i++)
        same &= x.integer->planes[i] >> lane & 1 ? x.integer->planes[i] : ~x.integer->planes[i];
    return same;
}

/* Works out each different pair of operands by itself. */
static bundle calculate_by_lane(lane_unit *u, wire_op op, sort s, bundle x, bundle y)
{
    arena *a = &u->values;
    num results[LANE_COUNT] = {0};
    for (lanes left = u->live; left;) {
        uint32_t lane = first_lane(left);
        num result = calculate_one(a, op, bundle_get(a, s, x, lane), bundle_get(a, s, y, lane));
        u->work += TICKS_PER_LANE * (num_is_big(result) ? 8 + (uint64_t)num_bits(result) / 16 : 1);
        lanes same = left & lanes_like(s, x, lane) & lanes_like(s, y, lane);
        left &= ~same;
        while (same)
            results[take_lane(&same)] = result;
    }
    return bundle_gather(u,
                         op == WIRE_FLOOR     ? SORT_INT
                         : op == WIRE_TO_REAL ? SORT_REAL
                                              : s,
                         results);
}

bundle bundle_calculate(lane_unit *u, wire_op op, sort s, bundle x, bundle y)
{
    if (op == WIRE_CAST)
        return x;
    if (op == WIRE_LT || op == WIRE_GE)
        return (bundle){lanes_where((bundle){less(u, s, x, y)}, op == WIRE_LT)};
    if (op == WIRE_GT || op == WIRE_LE)
        return (bundle){lanes_where((bundle){less(u, s, y, x)}, op == WIRE_GT)};
    if (s == SORT_INT && (op == WIRE_ADD || op == WIRE_SUB))
        return add(u, x.integer, y.integer, op == WIRE_SUB ? ALL_LANES : 0);
    if (s == SORT_INT && op == WIRE_NEGATE)
        return add(u, new_zero(u, 1), x.integer, ALL_LANES);
    if (s == SORT_INT && op == WIRE_MUL)
        return x.integer->width < y.integer->width ? multiply(u, y.integer, x.integer)
                                                   : multiply(u, x.integer, y.integer);
    return calculate_by_lane(u, op, s, x, wire_arity(op) == 1 ? x : y);
}

static bundle wrap(lane_unit *u, machine_word word, const sliced *x)
{
    if (word.is_signed && x->width <= word.bits)
        return (bundle){.integer = x};
    sliced *kept = new_zero(u, word.is_signed ? word.bits : word.bits + 1u);
    for (uint32_t i = 0; i < word.bits; i++)
        kept->planes[i] = sliced_plane(x, i);
    return finish(u, kept);
}

static bundle combine_planes(lane_unit *u, wire_op op, const sliced *x, const sliced *y)
{
    sliced *result = new_sliced(u, wider(x, y));
    for (uint32_t i = 0; i < result->width; i++) {
        lanes a = sliced_plane(x, i);
        lanes b = sliced_plane(y, i);
        result->planes[i] = op == WIRE_BIT_AND ? a & b : op == WIRE_BIT_OR ? a | b : ~a;
    }
    return finish(u, result);
}

/* A barrel shifter: each plane of `places` moves its lanes by a power of two. */
static bundle shift_planes(lane_unit *u, uint32_t bits, wire_op op, bundle x, const sliced *places)
{
    for (uint32_t i = 0, by = 1; i < places->width; i++, by = by < bits ? 2 * by : by) {
        sliced *moved = new_zero(u, bits + 1);
        for (uint32_t to = op == WIRE_SHIFT_LEFT ? by : 0; to <= bits; to++)
            moved->planes[to] = sliced_plane(x.integer, op == WIRE_SHIFT_LEFT ? to - by : to + by);
        x = bundle_blend(u, SORT_INT, places->planes[i], finish(u, moved), x);
    }
    return x;
}

static bundle divide_towards_zero(lane_unit *u, wire_op op, bundle x, bundle y)
{
    lanes negative = x.integer->planes[x.integer->width - 1];
    const sliced *zero = new_zero(u, 1);
    bundle of_magnitude = calculate_by_lane(u, op, SORT_INT, add(u, zero, x.integer, negative), y);
    return add(u, zero, of_magnitude.integer, negative);
}

bundle bundle_calculate_as(lane_unit *u, machine_word word, wire_op op, sort s, bundle x, bundle y)
{
    if (!word.bits)
        return bundle_calculate(u, op, s, x, y);
    uint32_t max_bits = u->max_bits;
    u->max_bits += 2 * MAX_MACHINE_BITS; /* what is about to be wrapped is no overflow */
    bundle exact;
    if (op == WIRE_BIT_AND || op == WIRE_BIT_OR || op == WIRE_BIT_NOT)
        exact = combine_planes(u, op, x.integer, op == WIRE_BIT_NOT ? x.integer : y.integer);
    else if (op == WIRE_SHIFT_LEFT || op == WIRE_SHIFT_RIGHT)
        exact = shift_planes(u, word.bits, op, x, y.integer);
    else if (op_divides(op))
        exact = divide_towards_zero(u, op, x, y);
    else
        exact = bundle_calculate(u, op, s, x, y);
    bundle wrapped = wrap(u, word, exact.integer);
    u->max_bits = max_bits;
    return wrapped;
}
