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

#endif
