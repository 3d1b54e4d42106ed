/* Big numbers on GMP's `mpn` layer, which leaves all allocation to its caller. Each operation
 * works in the environment's scratch arena and copies only its result out.
 */
#include "base/bignum.h"

#include "base/map.h"

#include <gmp.h>
#include <math.h>

_Static_assert(GMP_NUMB_BITS == 64, "sonde needs 64-bit limbs");

typedef struct bignum {
    env *env; /* lends scratch space to a comparison */
    int32_t sign;
    uint16_t top_size, bottom_size;
    mp_limb_t limbs[]; /* the numerator, then the denominator */
} bignum;

/* A magnitude without leading zero limbs, so 0 has none. */
typedef struct {
    const mp_limb_t *limbs;
    mp_size_t size;
} natural;

typedef struct {
    int sign;
    natural top, bottom;
} fraction;

/* ---- Naturals ---- */

static natural trimmed(const mp_limb_t *limbs, mp_size_t size)
{
    while (size > 0 && limbs[size - 1] == 0)
        size--;
    return (natural){limbs, size};
}

static bool is_one(natural n)
{
    return n.size == 1 && n.limbs[0] == 1;
}

static mp_limb_t *new_limbs(env *e, mp_size_t size)
{
    e->budget.work += (uint64_t)size + 2;
    return arena_array(&e->scratch, mp_limb_t, size);
}

static natural natural_of(env *e, uint128 n)
{
    mp_limb_t *limbs = new_limbs(e, 2);
    limbs[0] = (mp_limb_t)n;
    limbs[1] = (mp_limb_t)(n >> 64);
    return trimmed(limbs, 2);
}

static int natural_compare(natural x, natural y)
{
    if (x.size != y.size)
        return x.size < y.size ? -1 : 1;
    return mpn_cmp(x.limbs, y.limbs, x.size);
}

static void longer_first(natural *x, natural *y)
{
    if (x->size < y->size) {
        natural shorter = *x;
        *x = *y;
        *y = shorter;
    }
}

static natural natural_add(env *e, natural x, natural y)
{
    longer_first(&x, &y);
    if (y.size == 0)
        return x;
    mp_limb_t *sum = new_limbs(e, x.size + 1);
    sum[x.size] = mpn_add(sum, x.limbs, x.size, y.limbs, y.size);
    return trimmed(sum, x.size + 1);
}

/* x is at least y. */
static natural natural_sub(env *e, natural x, natural y)
{
    if (y.size == 0)
        return x;
    mp_limb_t *difference = new_limbs(e, x.size);
    mpn_sub(difference, x.limbs, x.size, y.limbs, y.size);
    return trimmed(difference, x.size);
}

static natural natural_mul(env *e, natural x, natural y)
{
    longer_first(&x, &y);
    if (y.size == 0 || is_one(x))
        return y;
    if (is_one(y))
        return x;
    mp_limb_t *product = new_limbs(e, x.size + y.size);
    e->budget.work += (uint64_t)(x.size * y.size) / 4;
    mpn_mul(product, x.limbs, x.size, y.limbs, y.size);
    return trimmed(product, x.size + y.size);
}

static natural natural_div(env *e, natural x, natural y, natural *remainder)
{
    natural quotient = {x.limbs, 0};
    natural rest = x;
    if (is_one(y)) {
        quotient = x;
        rest.size = 0;
    } else if (x.size >= y.size) {
        mp_size_t size = x.size - y.size + 1;
        mp_limb_t *q = new_limbs(e, size);
        mp_limb_t *r = new_limbs(e, y.size);
        e->budget.work += (uint64_t)(size * y.size) / 4;
        mpn_tdiv_qr(q, r, 0, x.limbs, x.size, y.limbs, y.size);
        quotient = trimmed(q, size);
        rest = trimmed(r, y.size);
    }
    if (remainder)
        *remainder = rest;
    return quotient;
}

/* A fresh copy of n without its factors of two, whose number goes to `twos`. */
static mp_limb_t *odd_part(env *e, natural n, mp_size_t *size, mp_bitcnt_t *twos)
{
    *twos = mpn_scan1(n.limbs, 0);
    mp_size_t skipped = (mp_size_t)(*twos / 64);
    mp_size_t left = n.size - skipped;
    mp_limb_t *limbs = new_limbs(e, left);
    if (*twos % 64)
        mpn_rshift(limbs, n.limbs + skipped, left, *twos % 64);
    else
        mpn_copyi(limbs, n.limbs + skipped, left);
    *size = trimmed(limbs, left).size;
    return limbs;
}

static natural natural_gcd(env *e, natural x, natural y)
{
    longer_first(&x, &y);
    if (y.size == 0)
        return x;
    if (y.size == 1)
        return is_one(y) ? y : natural_of(e, mpn_gcd_1(x.limbs, x.size, y.limbs[0]));
    /* Among the entries of a row, one mostly divides the other. */
    natural_div(e, x, y, &x);
    if (x.size <= 1)
        return x.size == 0 ? y : natural_of(e, mpn_gcd_1(y.limbs, y.size, x.limbs[0]));

    mp_size_t sizes[2];
    mp_bitcnt_t twos[2];
    mp_limb_t *odd[2] = {odd_part(e, x, &sizes[0], &twos[0]), odd_part(e, y, &sizes[1], &twos[1])};
    int larger = natural_compare((natural){odd[0], sizes[0]}, (natural){odd[1], sizes[1]}) < 0;
    mp_bitcnt_t shared = twos[0] < twos[1] ? twos[0] : twos[1];
    mp_size_t zeros = (mp_size_t)(shared / 64);
    mp_limb_t *gcd = new_limbs(e, zeros + sizes[!larger] + 1);
    memset(gcd, 0, (size_t)zeros * sizeof *gcd);
    e->budget.work += (uint64_t)(sizes[0] * sizes[1]) + 32 * (uint64_t)sizes[!larger];
    mp_size_t size = mpn_gcd(gcd + zeros, odd[larger], sizes[larger], odd[!larger], sizes[!larger]);
    gcd[zeros + size] = shared % 64 ? mpn_lshift(gcd + zeros, gcd + zeros, size, shared % 64) : 0;
    return trimmed(gcd, zeros + size + 1);
}

static uint32_t natural_bits(natural n)
{
    return (uint32_t)n.size * 64 - (uint32_t)__builtin_clzll(n.limbs[n.size - 1]);
}

/* ---- Between numbers and fractions ---- */

static env *begin(env *e)
{
    arena_clear(&e->scratch);
    return e;
}

static fraction unpack_big(const bignum *b)
{
    return (fraction){b->sign, {b->limbs, b->top_size}, {b->limbs + b->top_size, b->bottom_size}};
}

static fraction unpack(env *e, num x)
{
    if (num_is_big(x))
        return unpack_big(x.big);
    mp_limb_t *limbs = new_limbs(e, 2);
    limbs[0] = (mp_limb_t)(x.top < 0 ? -x.top : x.top);
    limbs[1] = (mp_limb_t)x.extra + 1;
    return (fraction){num_sign(x), {limbs, x.top != 0}, {limbs + 1, 1}};
}

static bool fits_inline(natural n)
{
    return n.size == 1 && n.limbs[0] <= INT64_MAX;
}

_Noreturn static void fail_too_big(env *e)
{
    env_fail(e, FAILURE_LIMIT, "a number has more than %d bits", NUM_MAX_BITS);
}

static num pack(arena *a, fraction f)
{
    if (f.top.size == 0)
        return NUM_ZERO;
    if (fits_inline(f.top) && fits_inline(f.bottom))
        return (num){.top = f.sign * (int64_t)f.top.limbs[0],
                     .extra = (int64_t)f.bottom.limbs[0] - 1};
    if (f.top.size > NUM_MAX_BITS / 64 || f.bottom.size > NUM_MAX_BITS / 64)
        fail_too_big(a->pool->env);
    bignum *b = arena_alloc(a, sizeof *b + (size_t)(f.top.size + f.bottom.size) * sizeof *b->limbs);
    *b = (bignum){a->pool->env, f.sign, (uint16_t)f.top.size, (uint16_t)f.bottom.size};
    mpn_copyi(b->limbs, f.top.limbs, f.top.size);
    mpn_copyi(b->limbs + f.top.size, f.bottom.limbs, f.bottom.size);
    return (num){.big = b, .extra = -1};
}

static num pack_integer(arena *a, int sign, natural n)
{
    static const mp_limb_t one = 1;
    return pack(a, (fraction){sign, n, {&one, 1}});
}

num bignum_from_parts(arena *a, int sign, uint128 top, uint128 bottom)
{
    env *e = begin(a->pool->env);
    natural numerator = natural_of(e, top);
    return pack(a, (fraction){sign, numerator, natural_of(e, bottom)});
}

num bignum_from_words(arena *a, int sign, const uint64_t *words, uint32_t count)
{
    mp_limb_t *limbs = new_limbs(begin(a->pool->env), count);
    memcpy(limbs, words, count * sizeof *limbs);
    return pack_integer(a, sign, trimmed(limbs, count));
}

/* ---- Arithmetic, keeping the operands of each gcd short (Knuth, section 4.5.1) ---- */

static fraction signed_sum(env *e, int x_sign, natural x, int y_sign, natural y, natural bottom)
{
    if (x_sign == y_sign)
        return (fraction){x_sign, natural_add(e, x, y), bottom};
    if (natural_compare(x, y) >= 0)
        return (fraction){x_sign, natural_sub(e, x, y), bottom};
    return (fraction){y_sign, natural_sub(e, y, x), bottom};
}

num bignum_add(arena *a, num x, num y, int sign_of_y)
{
    env *e = begin(a->pool->env);
    fraction p = unpack(e, x);
    fraction q = unpack(e, y);
    q.sign *= sign_of_y;
    if (is_one(p.bottom) && is_one(q.bottom))
        return pack(a, signed_sum(e, p.sign, p.top, q.sign, q.top, p.bottom));
    natural common = natural_gcd(e, p.bottom, q.bottom);
    natural p_only = natural_div(e, p.bottom, common, NULL);
    natural left = natural_mul(e, p.top, natural_div(e, q.bottom, common, NULL));
    natural right = natural_mul(e, q.top, p_only);
    fraction sum = signed_sum(e, p.sign, left, q.sign, right, common);
    natural cancelled = natural_gcd(e, sum.top, common);
    sum.top = natural_div(e, sum.top, cancelled, NULL);
    sum.bottom = natural_mul(e, p_only, natural_div(e, q.bottom, cancelled, NULL));
    return pack(a, sum);
}

static void cancel(env *e, natural *x, natural *y)
{
    if (is_one(*y))
        return;
    natural common = natural_gcd(e, *x, *y);
    *x = natural_div(e, *x, common, NULL);
    *y = natural_div(e, *y, common, NULL);
}

num bignum_mul(arena *a, num x, num y, bool invert_y)
{
    env *e = begin(a->pool->env);
    fraction p = unpack(e, x);
    fraction q = unpack(e, y);
    if (invert_y)
        q = (fraction){q.sign, q.bottom, q.top};
    cancel(e, &p.top, &q.bottom);
    cancel(e, &q.top, &p.bottom);
    natural top = natural_mul(e, p.top, q.top);
    return pack(a, (fraction){p.sign * q.sign, top, natural_mul(e, p.bottom, q.bottom)});
}

num bignum_int_div(arena *a, num x, num y)
{
    env *e = begin(a->pool->env);
    fraction p = unpack(e, x);
    fraction q = unpack(e, y);
    natural rest;
    natural whole = natural_div(e, p.top, q.top, &rest);
    if (p.sign < 0 && rest.size > 0)
        whole = natural_add(e, whole, natural_of(e, 1));
    return pack_integer(a, p.sign * q.sign, whole);
}

num bignum_floor(arena *a, num x)
{
    env *e = begin(a->pool->env);
    fraction f = unpack(e, x);
    natural rest;
    natural whole = natural_div(e, f.top, f.bottom, &rest);
    if (f.sign < 0 && rest.size > 0)
        whole = natural_add(e, whole, natural_of(e, 1));
    return pack_integer(a, f.sign, whole);
}

num bignum_part(arena *a, num x, bool denominator)
{
    fraction f = unpack(begin(a->pool->env), x);
    return denominator ? pack_integer(a, 1, f.bottom) : pack_integer(a, f.sign, f.top);
}

num bignum_gcd(arena *a, num x, num y)
{
    env *e = begin(a->pool->env);
    natural first = unpack(e, x).top;
    return pack_integer(a, 1, natural_gcd(e, first, unpack(e, y).top));
}

int bignum_compare(num x, num y)
{
    if (num_sign(x) != num_sign(y))
        return num_sign(x) - num_sign(y);
    env *e = begin(num_is_big(x) ? x.big->env : y.big->env);
    fraction p = unpack(e, x);
    fraction q = unpack(e, y);
    natural left = natural_mul(e, p.top, q.bottom);
    return p.sign * natural_compare(left, natural_mul(e, q.top, p.bottom));
}

/* ---- Inspection and text ---- */

bool num_can_be_big(void)
{
    return true;
}

bool num_big_is_int(num x)
{
    return is_one(unpack_big(x.big).bottom);
}

int num_big_sign(num x)
{
    return x.big->sign;
}

num num_big_copy(arena *a, num x)
{
    return pack(a, unpack_big(x.big));
}

uint64_t bignum_word(num x, uint32_t index)
{
    const bignum *b = x.big;
    uint64_t limb = index < b->top_size ? b->limbs[index] : 0;
    if (b->sign > 0)
        return limb;
    bool has_bits_below = mpn_scan1(b->limbs, 0) / 64 < index;
    return has_bits_below ? ~limb : -limb;
}

/* The two leading limbs, scaled as if the first were the units. */
static double leading_limbs(natural n)
{
    double second = n.size > 1 ? (double)n.limbs[n.size - 2] : 0;
    return (double)n.limbs[n.size - 1] + second * 0x1p-64;
}

double bignum_to_double(num x)
{
    fraction f = unpack_big(x.big);
    double ratio = f.sign * leading_limbs(f.top) / leading_limbs(f.bottom);
    return ldexp(ratio, 64 * (int)(f.top.size - f.bottom.size));
}

uint32_t bignum_bits(num x)
{
    fraction f = unpack_big(x.big);
    return natural_bits(natural_compare(f.top, f.bottom) > 0 ? f.top : f.bottom);
}

uint64_t bignum_hash(num x)
{
    size_t limbs = (size_t)x.big->top_size + x.big->bottom_size;
    return hash_mix(hash_bytes(x.big->limbs, limbs * sizeof(mp_limb_t)), x.big->sign < 0);
}

num bignum_parse(arena *a, const char *digits, size_t length)
{
    env *e = begin(a->pool->env);
    for (; length > 1 && digits[0] == '0'; length--)
        digits++;
    if (length > NUM_MAX_BITS / 3)
        fail_too_big(e);
    unsigned char *values = arena_alloc(&e->scratch, length);
    for (size_t i = 0; i < length; i++)
        values[i] = (unsigned char)(digits[i] - '0');
    mp_limb_t *limbs = new_limbs(e, (mp_size_t)(length / 19 + 2));
    return pack_integer(a, 1, trimmed(limbs, mpn_set_str(limbs, values, length, 10)));
}

void bignum_write_integer(text *out, num x)
{
    env *e = begin(out->pool->env);
    natural n = unpack_big(x.big).top;
    mp_limb_t *copy = new_limbs(e, n.size + 1);
    mpn_copyi(copy, n.limbs, n.size);
    unsigned char *values = arena_alloc(&e->scratch, (size_t)n.size * 20 + 2);
    size_t length = mpn_get_str(values, 10, copy, n.size);
    if (x.big->sign < 0)
        text_add_char(out, '-');
    size_t first = 0;
    while (values[first] == 0)
        first++;
    for (size_t i = first; i < length; i++)
        text_add_char(out, (char)('0' + values[i]));
}
