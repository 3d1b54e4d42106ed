/* Numbers from and to text. */
#include "base/bignum.h"

enum { DIGITS_THAT_FIT = 18 };

static size_t count_digits(const char *bytes, size_t length)
{
    size_t count = 0;
    while (count < length && bytes[count] >= '0' && bytes[count] <= '9')
        count++;
    return count;
}

static num parse_digits(arena *a, const char *digits, size_t length)
{
    if (length > DIGITS_THAT_FIT)
        return bignum_parse(a, digits, length);
    int64_t n = 0;
    for (size_t i = 0; i < length; i++)
        n = 10 * n + (digits[i] - '0');
    return num_of(n);
}

bool num_parse(arena *a, const char *bytes, size_t length, num *result)
{
    bool negative = length > 0 && bytes[0] == '-';
    bytes += negative;
    length -= negative;
    size_t whole = count_digits(bytes, length);
    if (whole == 0)
        return false;
    num n = parse_digits(a, bytes, whole);
    if (whole < length) {
        const char *tail = bytes + whole + 1;
        size_t tail_length = length - whole - 1;
        if (tail_length == 0 || count_digits(tail, tail_length) != tail_length)
            return false;
        num second = parse_digits(a, tail, tail_length);
        if (bytes[whole] == '.')
            n = num_add(a, n, num_div(a, second, num_power(a, num_of(10), (uint32_t)tail_length)));
        else if (bytes[whole] == '/' && !num_is_zero(second))
            n = num_div(a, n, second);
        else
            return false;
    }
    *result = negative ? num_neg(a, n) : n;
    return true;
}

static void write_integer(text *out, num n)
{
    if (num_is_big(n))
        bignum_write_integer(out, n);
    else
        text_add_int(out, n.top);
}

void num_write(text *out, num x)
{
    if (num_is_int(x)) {
        write_integer(out, x);
        return;
    }
    arena numbers = arena_in(out->pool);
    write_integer(out, num_numerator(&numbers, x));
    text_add_char(out, '/');
    write_integer(out, num_denominator(&numbers, x));
    arena_free(&numbers);
}

/* Divides the factor out of n, and returns how often it went. */
static uint32_t remove_factor(arena *a, num *n, int64_t factor)
{
    enum { LONGEST_STRIDE = 1 << 12 };
    uint32_t count = 0;
    for (uint32_t stride = LONGEST_STRIDE; stride > 0 && num_is_big(*n); stride /= 2) {
        if (stride > num_bits(*n))
            continue;
        num power = num_power(a, num_of(factor), stride);
        for (; num_is_zero(num_mod(a, *n, power)); count += stride)
            *n = num_div(a, *n, power);
    }
    for (; !num_is_big(*n) && n->top % factor == 0; count++)
        n->top /= factor;
    return count;
}

static void write_scaled(text *out, num digits, uint32_t places)
{
    size_t start = out->length;
    write_integer(out, digits);
    if (places == 0)
        return;
    size_t written = out->length - start;
    size_t padding = written > places ? 0 : places + 1 - written;
    text_grow(out, padding + 1);
    char *first = out->bytes + start;
    memmove(first + padding, first, written);
    memset(first, '0', padding);
    char *point = first + padding + written - places;
    memmove(point + 1, point, places);
    *point = '.';
    out->length += padding + 1;
}

bool num_write_decimal(text *out, num x, uint32_t min_places)
{
    arena numbers = arena_in(out->pool);
    num rest = num_denominator(&numbers, x);
    uint32_t twos = remove_factor(&numbers, &rest, 2);
    uint32_t fives = remove_factor(&numbers, &rest, 5);
    bool exact = num_is_one(rest);
    if (exact) {
        uint32_t places = twos > fives ? twos : fives;
        places = places > min_places ? places : min_places;
        if (num_sign(x) < 0)
            text_add_char(out, '-');
        num scale = num_power(&numbers, num_of(10), places);
        write_scaled(out, num_mul(&numbers, num_abs(&numbers, x), scale), places);
    }
    arena_free(&numbers);
    return exact;
}
