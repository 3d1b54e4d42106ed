/* What the heuristics need of floating point beyond its operators. The library links no libm, and
 * these give the same bits on every machine.
 */
#ifndef SONDE_BASE_REAL_H
#define SONDE_BASE_REAL_H

#include <math.h>
#include <stdint.h>

/* Of a finite number, by Heron's method from above; 0 unless it is positive. */
static inline double real_sqrt(double x)
{
    if (x <= 0)
        return 0;
    int exponent;
    (void)frexp(x, &exponent);
    double root = ldexp(1, exponent / 2 + 1);
    for (double next; (next = (root + x / root) / 2) < root;)
        root = next;
    return root;
}

/* The nearest integer, with halves rounded up. It must fit. */
static inline int64_t real_round(double x)
{
    int64_t truncated = (int64_t)(x + 0.5);
    return truncated - ((double)truncated > x + 0.5);
}

/* A size that may be far beyond the range of a double. All zeros is 0. */
typedef struct {
    double mantissa; /* in [0.5, 1), or 0 */
    int32_t exponent;
} bulk;

#define BULK_ONE ((bulk){0.5, 1})

static inline bulk bulk_times(bulk b, double factor)
{
    int more;
    double mantissa = frexp(b.mantissa * factor, &more);
    return (bulk){mantissa, b.exponent + more};
}

static inline bulk bulk_add(bulk a, bulk b)
{
    if (a.mantissa == 0 || b.mantissa == 0)
        return a.mantissa == 0 ? b : a;
    int32_t common = a.exponent > b.exponent ? a.exponent : b.exponent;
    double sum = ldexp(a.mantissa, a.exponent - common) + ldexp(b.mantissa, b.exponent - common);
    return bulk_times((bulk){1, common}, sum);
}

/* `part` is at most `whole`, which is not 0. */
static inline double bulk_share(bulk part, bulk whole)
{
    return ldexp(part.mantissa / whole.mantissa, part.exponent - whole.exponent);
}

/* Grows with the number, and is about its binary logarithm. */
static inline double bulk_rank(bulk b)
{
    return b.exponent + 2 * b.mantissa - 2;
}

#endif
