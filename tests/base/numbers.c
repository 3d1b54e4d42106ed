/* Exact numbers, against GMP's own rationals. */
#include "base/random.h"
#include "base/real.h"
#include "tests/support.h"

#include <gmp.h>

enum { ROUNDS = 20000 };

static num parse(arena *a, const char *string)
{
    num n = NUM_ZERO;
    assert_true(num_parse(a, string, strlen(string), &n));
    return n;
}

/* Small, near a power of two where a representation changes, or of several limbs. */
static void draw_integer(mpz_t z, rng *r)
{
    static const unsigned widths[] = {0, 3, 31, 32, 62, 63, 64, 127, 128, 200};
    mpz_ui_pow_ui(z, 2, widths[rng_below(r, sizeof widths / sizeof *widths)]);
    mpz_add_ui(z, z, rng_below(r, 3));
    mpz_sub_ui(z, z, 1);
    if (rng_flip(r))
        mpz_mul_ui(z, z, rng_bits(r) >> rng_below(r, 64));
    if (rng_flip(r))
        mpz_neg(z, z);
}

static num draw(arena *a, mpq_t q, rng *r, bool whole)
{
    draw_integer(mpq_numref(q), r);
    draw_integer(mpq_denref(q), r);
    if (whole || mpz_sgn(mpq_denref(q)) == 0)
        mpz_set_ui(mpq_denref(q), 1);
    mpq_canonicalize(q);
    char digits[1024];
    return parse(a, mpq_get_str(digits, 10, q));
}

static void assert_same(arena *a, num n, const mpq_t expected)
{
    char digits[1024];
    text out = text_in(a->pool);
    num_write(&out, n);
    assert_string_equal(text_string(&out), mpq_get_str(digits, 10, expected));
    num again = parse(a, digits);
    assert_true(num_equal(n, again));
    assert_int_equal(num_hash(n), num_hash(again));
    text_free(&out);
}

static int sign(int n)
{
    return (n > 0) - (n < 0);
}

static void rational_arithmetic_agrees_with_gmp(void **state)
{
    arena a = arena_in(*state);
    rng r = rng_seeded(1, 0);
    mpq_t p, q, result;
    mpq_inits(p, q, result, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        num x = draw(&a, p, &r, rng_flip(&r));
        num y = draw(&a, q, &r, rng_flip(&r));
        mpq_add(result, p, q);
        assert_same(&a, num_add(&a, x, y), result);
        mpq_sub(result, p, q);
        assert_same(&a, num_sub(&a, x, y), result);
        mpq_mul(result, p, q);
        assert_same(&a, num_mul(&a, x, y), result);
        if (!num_is_zero(y)) {
            mpq_div(result, p, q);
            assert_same(&a, num_div(&a, x, y), result);
        }
        assert_int_equal(sign(num_compare(x, y)), sign(mpq_cmp(p, q)));
        mpq_set_ui(result, 0, 1);
        mpz_fdiv_q(mpq_numref(result), mpq_numref(p), mpq_denref(p));
        assert_same(&a, num_floor(&a, x), result);
        mpz_cdiv_q(mpq_numref(result), mpq_numref(p), mpq_denref(p));
        assert_same(&a, num_ceil(&a, x), result);
        arena_clear(&a);
    }
    mpq_clears(p, q, result, NULL);
}

static void integer_division_and_gcd_agree_with_gmp(void **state)
{
    arena a = arena_in(*state);
    rng r = rng_seeded(2, 0);
    mpq_t p, q, result;
    mpq_inits(p, q, result, NULL);
    for (int round = 0; round < ROUNDS; round++) {
        num x = draw(&a, p, &r, true);
        num y = draw(&a, q, &r, true);
        mpz_gcd(mpq_numref(result), mpq_numref(p), mpq_numref(q));
        assert_same(&a, num_gcd(&a, x, y), result);
        if (!num_is_zero(y)) {
            mpz_mod(mpq_numref(result), mpq_numref(p), mpq_numref(q));
            num rest = num_mod(&a, x, y);
            assert_same(&a, rest, result);
            assert_same(&a, num_add_product(&a, rest, num_int_div(&a, x, y), y), p);
        }
        int64_t n;
        assert_int_equal(num_to_int64(x, &n), mpz_fits_slong_p(mpq_numref(p)) != 0);
        arena_clear(&a);
    }
    mpq_clears(p, q, result, NULL);
}

static void decimals_are_written_only_when_exact(void **state)
{
    static const struct {
        const char *number;
        uint32_t places;
        const char *written;
    } cases[] = {
        {"-1/8", 0, "-0.125"}, {"12", 2, "12.00"},
        {"0", 1, "0.0"},       {"7", 0, "7"},
        {"1/3", 0, ""},        {"1/100000000000000000000", 0, "0.00000000000000000001"},
    };
    arena a = arena_in(*state);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text out = text_in(*state);
        bool exact = num_write_decimal(&out, parse(&a, cases[i].number), cases[i].places);
        assert_int_equal(exact, cases[i].written[0] != '\0');
        assert_string_equal(text_string(&out), cases[i].written);
    }
}

static void malformed_numbers_are_refused(void **state)
{
    static const char *const cases[] = {"", "-", "1.", ".5", "1/0", "1e3", "1.2.3", "+1"};
    arena a = arena_in(*state);
    num n;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_false(num_parse(&a, cases[i], strlen(cases[i]), &n));
}

static void square_forever(void *p)
{
    arena a = arena_in(p);
    for (num n = num_of(3); !num_is_zero(n);)
        n = num_mul(&a, n, n);
}

static void a_number_past_the_size_limit_unwinds(void **state)
{
    pool *p = *state;
    assert_false(env_protect(p->env, square_forever, p));
    assert_int_equal(p->env->failure.kind, FAILURE_LIMIT);
}

static void roots_and_rounding_agree_with_libm(void **state)
{
    (void)state;
    for (int n = 1; n < ROUNDS; n++) {
        assert_true(real_sqrt((double)n * n) == n);
        double x = ldexp(n, n % 1200 - 600);
        assert_true(fabs(real_sqrt(x) - sqrt(x)) <= sqrt(x) * 0x1p-52);
        double near = (n - ROUNDS / 2.0) / 4;
        assert_true((double)real_round(near) == floor(near + 0.5));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(rational_arithmetic_agrees_with_gmp),
        pool_test(integer_division_and_gcd_agree_with_gmp),
        pool_test(decimals_are_written_only_when_exact),
        pool_test(malformed_numbers_are_refused),
        pool_test(a_number_past_the_size_limit_unwinds),
        pool_test(roots_and_rounding_agree_with_libm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
