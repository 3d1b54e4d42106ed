#include "mbt/dataflow/lanes.h"
#include "base/num_bits.h"
#include "base/random.h"
#include "mbt/dataflow/encode.h"
#include "terms/build.h"
#include "tests/support.h"

static num expected(arena *a, wire_op op, num x, num y)
{
    int order = num_compare(x, y);
    switch (op) {
    case WIRE_NEGATE:
        return num_neg(a, x);
    case WIRE_EQ:
        return num_of(order == 0);
    case WIRE_NE:
        return num_of(order != 0);
    case WIRE_LT:
        return num_of(order < 0);
    case WIRE_LE:
        return num_of(order <= 0);
    case WIRE_GT:
        return num_of(order > 0);
    case WIRE_GE:
        return num_of(order >= 0);
    case WIRE_ADD:
        return num_add(a, x, y);
    case WIRE_SUB:
        return num_sub(a, x, y);
    case WIRE_MUL:
        return num_mul(a, x, y);
    case WIRE_INT_DIV:
        return num_is_zero(y) ? y : num_int_div(a, x, y);
    default:
        return num_is_zero(y) ? x : num_mod(a, x, y);
    }
}

/* Half of them are next to a power of two, where widths change. */
static void draw_column(arena *a, rng *r, num values[LANE_COUNT])
{
    static const uint32_t widths[] = {1, 3, 8, 62, 63, 64, 65, 124, 130};
    uint32_t bits = widths[rng_below(r, sizeof widths / sizeof *widths)];
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        num power = num_power(a, num_of(2), bits - (uint32_t)rng_below(r, 2));
        num n = rng_flip(r) ? rng_num_below(a, r, power)
                            : num_add(a, power, num_of((int64_t)rng_below(r, 3) - 1));
        values[lane] = rng_flip(r) ? n : num_neg(a, n);
    }
}

static void every_lane_agrees_with_exact_arithmetic(void **state)
{
    static const wire_op ops[] = {WIRE_NEGATE, WIRE_EQ,  WIRE_NE,      WIRE_LT,
                                  WIRE_LE,     WIRE_GT,  WIRE_GE,      WIRE_ADD,
                                  WIRE_SUB,    WIRE_MUL, WIRE_INT_DIV, WIRE_MOD};
    lane_unit u = {.values = arena_in(*state), .max_bits = 1024, .live = ALL_LANES};
    arena *a = &u.values;
    rng r = rng_seeded(1, 0);
    for (uint32_t round = 0; round < 1200; round++, arena_clear(a)) {
        num x[LANE_COUNT];
        num y[LANE_COUNT];
        draw_column(a, &r, x);
        draw_column(a, &r, y);
        wire_op op = ops[round % (sizeof ops / sizeof *ops)];
        sort s = op <= WIRE_MUL && rng_flip(&r) && rng_flip(&r) ? SORT_REAL : SORT_INT;
        bundle operands[] = {bundle_gather(&u, s, x), bundle_gather(&u, s, y)};
        wire w = {.op = op,
                  .sort = op_is_comparison(op) ? SORT_BOOL : s,
                  .operand_sort = s,
                  .in = {0, 1}};
        bundle result = bundle_apply(&u, &w, operands);
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
            assert_true(
                num_equal(bundle_get(a, w.sort, result, lane), expected(a, op, x[lane], y[lane])));
    }
    assert_int_equal(u.overflow, 0);
}

/* Half of them are next to 0 or an end of the range, or are a plausible shift. */
static num draw_word(arena *a, rng *r, machine_word word)
{
    num n = rng_num_below(a, r, num_power(a, num_of(2), word.bits));
    if (rng_flip(r)) {
        num marks[] = {NUM_ZERO, word_high(a, word), num_of((int64_t)rng_below(r, word.bits))};
        n = num_add(a, marks[rng_below(r, 3)], num_of((int64_t)rng_below(r, 3) - 1));
    }
    return word.is_signed ? num_wrap_signed(a, n, word.bits) : num_wrap(a, n, word.bits);
}

static void machine_integers_are_simulated_as_they_are_encoded(void **state)
{
    static const wire_op ops[] = {WIRE_NEGATE,  WIRE_CAST,   WIRE_BIT_NOT,    WIRE_ADD,
                                  WIRE_SUB,     WIRE_MUL,    WIRE_INT_DIV,    WIRE_MOD,
                                  WIRE_BIT_AND, WIRE_BIT_OR, WIRE_SHIFT_LEFT, WIRE_SHIFT_RIGHT};
    static const uint8_t widths[] = {1, 3, 8, 17, 32, 63, 64};
    lane_unit u = {.values = arena_in(*state), .max_bits = 96, .live = ALL_LANES};
    arena *a = &u.values;
    term_store *ts = terms_new(*state);
    rng r = rng_seeded(2, 0);
    enum { OPS = sizeof ops / sizeof *ops };
    for (uint32_t round = 0; round < 2 * sizeof widths * OPS; round++) {
        wire_op op = ops[round / 2 % OPS];
        machine_word word = {widths[round / 2 / OPS], round % 2 == 1};
        machine_word left = op == WIRE_CAST ? (machine_word){64, true} : word;
        machine_word right = {word.bits, word.is_signed && op < WIRE_SHIFT_LEFT};
        num x[LANE_COUNT];
        num y[LANE_COUNT];
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
            x[lane] = draw_word(a, &r, left);
            y[lane] = draw_word(a, &r, right);
        }
        bundle result = bundle_calculate_as(&u, word, op, SORT_INT, bundle_gather(&u, SORT_INT, x),
                                            bundle_gather(&u, SORT_INT, y));
        for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
            term operands[] = {term_number(ts, SORT_INT, x[lane]),
                               term_number(ts, SORT_INT, y[lane]), NO_TERM};
            assert_int_equal(encode_operator(ts, word, op, operands),
                             term_number(ts, SORT_INT, bundle_get(a, SORT_INT, result, lane)));
        }
    }
    assert_int_equal(u.overflow, 0);
}

static void overflow_is_noticed_in_just_the_lanes_that_have_it(void **state)
{
    lane_unit u = {.values = arena_in(*state), .max_bits = 8, .live = ALL_LANES};
    num x[LANE_COUNT] = {num_of(11), num_of(12), num_of(-12), num_of(-3)};
    bundle numbers = bundle_gather(&u, SORT_INT, x);
    bundle squares = bundle_calculate(&u, WIRE_MUL, SORT_INT, numbers, numbers);
    assert_int_equal(u.overflow, lane_bit(1) | lane_bit(2));
    assert_int_equal(bundle_get(&u.values, SORT_INT, squares, 0).top, 121);
    assert_int_equal(bundle_get(&u.values, SORT_INT, squares, 3).top, 9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(every_lane_agrees_with_exact_arithmetic),
        pool_test(machine_integers_are_simulated_as_they_are_encoded),
        pool_test(overflow_is_noticed_in_just_the_lanes_that_have_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
