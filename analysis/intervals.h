/* Sets of numbers as unions of intervals. They are immutable, and live in an arena.
 *
 * Invariants: the intervals of a set are not empty, they ascend, and a gap lies between any two.
 * In a set of integers every finite end is a closed integer.
 */
#ifndef SONDE_ANALYSIS_INTERVALS_H
#define SONDE_ANALYSIS_INTERVALS_H

#include "base/num.h"

typedef enum { END_CLOSED, END_OPEN, END_INFINITE } end_kind;

typedef struct {
    num low, high; /* meaningless at an infinite end */
    end_kind low_end, high_end;
} interval;

typedef struct {
    const interval *items;
    uint32_t count;
} interval_set;

#define NO_NUMBERS ((interval_set){.count = 0})

interval_set intervals_everything(void);

/* The numbers in one interval, which may be empty; with `whole`, the integers in it. */
interval_set intervals_of(arena *a, interval range, bool whole);

interval_set intervals_intersect(arena *a, interval_set x, interval_set y);
interval_set intervals_unite(arena *a, interval_set x, interval_set y, bool whole);
interval_set intervals_complement(arena *a, interval_set x, bool whole);

bool intervals_contain(interval_set x, num n);

#endif
