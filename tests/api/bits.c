/* Bit-vectors, and the operators that go by their names. */
#include "tests/api/support.h"

static uint64_t unsigned_value(sonde *s, sonde_term t)
{
    uint64_t value = 0;
    assert_ok(sonde_get_uint64(s, t, &value));
    return value;
}

static void extremes_of_bit_vectors_are_unsigned(void **state)
{
    sonde *s = *state;
    sonde_term a = sonde_bits_var(s, "a", 64), b = sonde_bits_var(s, "b", 64);
    assert_ok(sonde_assert(s, sonde_eq(s, sonde_extract(s, 1, 0, a), sonde_bits(s, 0, 2))));
    assert_ok(sonde_assert(s, sonde_binary(s, "bvuaddo", a, b)));
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, a), 4);
    assert_int_equal(unsigned_value(s, b), UINT64_MAX - 3);
    assert_int_equal(int_value(s, sonde_unary(s, "sbv_to_int", b)), -4);
    assert_int_equal(sonde_get_int64(s, b, &(int64_t){0}), SONDE_ERROR);
    assert_string_equal(sonde_get_json(s, NULL), "{\"a\":4,\"b\":18446744073709551612}");
    assert_string_equal(sonde_describe(s, "a"), "{\"type\":\"bits\",\"width\":64}");
}

static void a_constant_may_have_any_width(void **state)
{
    sonde *s = *state;
    const char *digits = "340282366920938463463374607431768211457";
    sonde_term x = sonde_bits_var(s, "x", 200);
    sonde_term wide = sonde_indexed(s, "int_to_bv", 200, sonde_number(s, digits));
    assert_ok(sonde_assert(s, sonde_binary(s, "bvuge", x, wide)));
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_string_equal(sonde_get_text(s, x, NULL), digits);
    assert_int_equal(sonde_get_uint64(s, x, &(uint64_t){0}), SONDE_ERROR);
    assert_int_equal(sonde_width(s, sonde_binary(s, "concat", x, wide)), 400);
    assert_int_equal(sonde_width(s, sonde_indexed(s, "sign_extend", 56, x)), 256);
}

static void a_bit_vector_is_an_objective_and_has_bounds(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_bits_var(s, "x", 8);
    const char *value;
    assert_ok(sonde_assert(s, sonde_binary(s, "bvslt", x, sonde_bits(s, 0xf0, 8))));
    assert_sat(sonde_bound(s, x, SONDE_MIN));
    assert_ok(sonde_get_optimum(s, 0, NULL, &value));
    assert_string_equal(value, "128");
    assert_ok(sonde_maximize(s, x));
    sonde *copy = sonde_copy(s);
    assert_sat(sonde_solve(copy, SONDE_ANY));
    assert_int_equal(unsigned_value(copy, sonde_find(copy, "x")), 0xef);
    sonde_free(copy);
}

static void a_width_of_a_popped_scope_can_be_used_again(void **state)
{
    sonde *s = *state;
    for (size_t round = 0; round < 6; round++) {
        assert_ok(sonde_push(s));
        sonde_term x = sonde_bits_var(s, "x", 5 + round % 2);
        assert_ok(sonde_maximize(s, x));
        assert_sat(sonde_solve(s, SONDE_ANY));
        assert_int_equal(unsigned_value(s, x), round % 2 ? 63 : 31);
        assert_ok(sonde_pop(s));
    }
}

#define assert_refused(call, part)                                                                 \
    do {                                                                                           \
        assert_int_equal(call, 0);                                                                 \
        assert_error(s, part);                                                                     \
    } while (0)

static void wrong_widths_names_and_sorts_are_refused(void **state)
{
    sonde *s = *state;
    sonde_term x = sonde_bits_var(s, "x", 8), y = sonde_bits_var(s, "y", 9);
    sonde_term n = sonde_int_var(s, "n");
    assert_refused(sonde_bits_var(s, "z", 0), "at least one bit");
    assert_refused(sonde_bits_var(s, "z", 65537), "at most 65536 bits");
    assert_refused(sonde_indexed(s, "repeat", 10000, x), "at most 65536 bits");
    assert_refused(sonde_indexed(s, "zero_extend", SIZE_MAX, x), "from 0 to 2147483647, not -1");
    assert_refused(sonde_bits(s, 256, 8), "256 does not fit into 8 bits");
    assert_refused(sonde_binary(s, "bvadd", x, y), "(_ BitVec 8) like the one before it");
    assert_refused(sonde_eq(s, y, x), "(_ BitVec 9) like the one before it");
    assert_refused(sonde_binary(s, "<<", n, sonde_int(s, -1)), "cannot be negative");
    assert_refused(sonde_binary(s, "bvadd", n, n), "BitVec");
    assert_refused(sonde_binary(s, "&", x, x), "Int");
    assert_refused(sonde_unary(s, "bvadd", x), "'bvadd' is applied by sonde_binary");
    assert_refused(sonde_unary(s, "zero_extend", x), "sonde_indexed");
    assert_refused(sonde_unary(s, "&", n), "no operator '&' with one operand");
    assert_refused(sonde_unary(s, NULL, x), "null pointer");
    assert_refused(sonde_extract(s, 8, 0, x), "from 7 down to 0");
    assert_refused(sonde_width(s, n), "BitVec");
    assert_refused(sonde_binary(s, "^", n, n), "needs a range for one of its operands; apply");
}

static void integers_have_the_bit_operators_of_the_language(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "xs: list(2) of i8"));
    sonde_term x = sonde_find(s, "xs[0]"), y = sonde_find(s, "xs[1]"),
               n = int_between(s, "n", -1, 300);
    sonde_term mixed = sonde_binary(s, "^", x, y);
    assert_ok(sonde_assert(s, sonde_eq(s, mixed, sonde_int(s, -6))));
    sonde_term low = sonde_binary(s, "wrap", n, sonde_int(s, 8));
    assert_ok(sonde_assert(s, sonde_eq(s, sonde_unary(s, "popcount", low), sonde_int(s, 7))));
    assert_sat(sonde_solve(s, SONDE_MAX));
    assert_string_equal(sonde_get_json(s, NULL), "{\"xs\":[127,-123],\"n\":254}");
    assert_int_equal(int_value(s, sonde_unary(s, "~", y)), 122);
}

static void the_result_of_a_bit_operator_has_a_range_for_the_next(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "x, y: u8"));
    sonde_term x = sonde_find(s, "x"), y = sonde_find(s, "y");
    sonde_term distance = sonde_unary(s, "popcount", sonde_binary(s, "^", x, y));
    assert_ok(sonde_assert(s, sonde_eq(s, distance, sonde_int(s, 3))));
    assert_sat(sonde_solve(s, SONDE_MAX));
    assert_string_equal(sonde_get_json(s, NULL), "{\"x\":255,\"y\":248}");
}

static void a_shift_by_a_negative_distance_has_no_value(void **state)
{
    sonde *s = *state;
    assert_ok(sonde_parse(s, "n: int in -3..3"));
    sonde_term n = sonde_find(s, "n");
    assert_ok(sonde_assert(s, sonde_ge(s, sonde_binary(s, "<<", sonde_int(s, 1), n), n)));
    assert_sat(sonde_solve(s, SONDE_MIN));
    assert_int_equal(int_value(s, n), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        context_test(extremes_of_bit_vectors_are_unsigned),
        context_test(a_constant_may_have_any_width),
        context_test(a_bit_vector_is_an_objective_and_has_bounds),
        context_test(a_width_of_a_popped_scope_can_be_used_again),
        context_test(wrong_widths_names_and_sorts_are_refused),
        context_test(integers_have_the_bit_operators_of_the_language),
        context_test(the_result_of_a_bit_operator_has_a_range_for_the_next),
        context_test(a_shift_by_a_negative_distance_has_no_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
