/* The bits of integers, against GMP's own functions. */
#include "base/num_bits.h"
#include "base/random.h"
#include "tests/support.h"

#include <gmp.h>

/* Words of all zeros, all ones and a lone top bit make the carries and signs that go wrong. */
static num some_integer(arena *a, rng *random)
{
    uint64_t words[3];
    uint32_t count = 1 + (uint32_t)rng_below(random, 3);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t kinds[] = {0, UINT64_MAX, (uint64_t)1 << 63, rng_below(random, 9),
                            rng_bits(random)};
        words[i] = kinds[rng_below(random, 5)];
    }
    num n = num_from_words(a, words, count);
    return rng_flip(random) ? n : num_neg(a, n);
}

static void load(pool *p, mpz_t to, num n)
{
    text digits = text_in(p);
    num_write(&digits, n);
    mpz_set_str(to, text_string(&digits), 10);
    text_free(&digits);
}

static void expect_same(pool *p, num own, const mpz_t expected)
{
    mpz_t found;
    mpz_init(found);
    load(p, found, own);
    assert_int_equal(mpz_cmp(found, expected), 0);
    assert_int_equal(num_is_big(own), mpz_sizeinbase(expected, 2) > 63);
    mpz_clear(found);
}

static void bit_operations_agree_with_gmp(void **state)
{
    pool *p = *state;
    arena a = arena_in(p);
    rng random = rng_seeded(1, 0);
    mpz_t x, y, z;
    mpz_inits(x, y, z, NULL);
    for (int round = 0; round < 5000; round++) {
        arena_clear(&a);
        num m = some_integer(&a, &random), n = some_integer(&a, &random);
        uint32_t places = (uint32_t)rng_below(&random, 200) & (round % 4 ? ~0U : ~63U);
        uint32_t width = 1 + ((uint32_t)rng_below(&random, 200) | (round % 3 ? 0 : 63));
        load(p, x, m);
        load(p, y, n);
        mpz_and(z, x, y);
        expect_same(p, num_bit_and(&a, m, n), z);
        mpz_ior(z, x, y);
        expect_same(p, num_bit_or(&a, m, n), z);
        mpz_xor(z, x, y);
        expect_same(p, num_bit_xor(&a, m, n), z);
        mpz_mul_2exp(z, x, places);
        expect_same(p, num_shift_left(&a, m, places), z);
        mpz_fdiv_q_2exp(z, x, places);
        expect_same(p, num_shift_right(&a, m, places), z);
        mpz_fdiv_r_2exp(z, z, width);
        expect_same(p, num_slice(&a, m, places, width), z);
        assert_int_equal(num_count_ones(num_slice(&a, m, places, width)), mpz_popcount(z));
        (mpz_tstbit(x, width - 1) ? mpz_cdiv_r_2exp : mpz_fdiv_r_2exp)(z, x, width);
        expect_same(p, num_wrap_signed(&a, m, width), z);
        assert_int_equal(num_bit(m, places), mpz_tstbit(x, places));
        if (!num_is_zero(m))
            assert_int_equal(num_trailing_zeros(m), mpz_scan1(x, 0));
    }
    mpz_clears(x, y, z, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {pool_test(bit_operations_agree_with_gmp)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
