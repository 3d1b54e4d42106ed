/* Guesses at how long strings are and how large numbers are. They choose the size of an encoding
 * and never its answer, so they may be wrong, and are floating point. */
#ifndef SONDE_SMT_FLAT_USUAL_H
#define SONDE_SMT_FLAT_USUAL_H

#include "terms/term.h"

#include <math.h>

/* Of a number, or of a string's length. An end that nothing suggests is infinite. */
typedef struct {
    double low, high;
} usual_range;

#define ANY_RANGE ((usual_range){-INFINITY, INFINITY})
#define NO_RANGE ((usual_range){INFINITY, -INFINITY})

static inline usual_range usual_hull(usual_range a, usual_range b)
{
    return (usual_range){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high};
}

static inline usual_range usual_meet(usual_range a, usual_range b)
{
    return (usual_range){a.low > b.low ? a.low : b.low, a.high < b.high ? a.high : b.high};
}

static inline uint32_t usual_clamp(double x, uint32_t least, uint32_t most)
{
    return x >= most ? most : x > least ? (uint32_t)x : least;
}

/* The range of a term that is no variable, given those of its operands. */
usual_range usual_of_term(const term_store *ts, term t, const usual_range *operands);

#endif
