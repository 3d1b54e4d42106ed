#include "formats/text/exponent.h"

int32_t scanner_exponent(scanner *s, uint32_t most_digits)
{
    scanner after = *s;
    if (!scanner_accept(&after, "e") && !scanner_accept(&after, "E"))
        return 0;
    bool negative = !scanner_accept(&after, "+") && scanner_accept(&after, "-");
    uint32_t size;
    if (!scanner_digits(&after, 10, 1, most_digits, &size))
        return 0;
    *s = after;
    return negative ? -(int32_t)size : (int32_t)size;
}

num times_power_of_ten(arena *a, num n, int64_t exponent)
{
    if (exponent == 0)
        return n;
    num scale = num_power(a, num_of(10), (uint32_t)(exponent < 0 ? -exponent : exponent));
    return exponent < 0 ? num_div(a, n, scale) : num_mul(a, n, scale);
}
