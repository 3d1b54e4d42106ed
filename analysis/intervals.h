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

static inline interval_set intervals_all_or_none(bool all)
{
    return all ? intervals_everything() : NO_NUMBERS;
}

/* The numbers in one interval, which may be empty; with `whole`, the integers in it. */
interval_set intervals_of(arena *a, interval range, bool whole);

/* Just that number, or with `is_in` false all others. */
interval_set intervals_at(arena *a, num n, bool is_in, bool whole);

bool intervals_overlap(interval_set x, interval_set y);
interval_set intervals_intersect(arena *a, interval_set x, interval_set y);
interval_set intervals_unite(arena *a, interval_set x, interval_set y, bool whole);
interval_set intervals_complement(arena *a, interval_set x, bool whole);

bool intervals_contain(interval_set x, num n);

/* The least interval that holds a set that is not empty. */
static inline interval intervals_hull(interval_set x)
{
    const interval *last = &x.items[x.count - 1];
    return (interval){x.items->low, last->high, x.items->low_end, last->high_end};
}

/* ---- Sets of integers with small ends, so that `top` is the end and sizes fit in 64 bits ---- */

/* Whether the integers beside a number may end such a set. */
static inline bool is_small_end(arena *a, num n)
{
    const int64_t limit = (int64_t)1 << 60;
    num whole = num_is_small_int(n) ? n : num_floor(a, n);
    return num_is_small_int(whole) && whole.top > -limit && whole.top < limit;
}

static inline interval_set integers_between(arena *a, int64_t low, int64_t high)
{
    return intervals_of(a, (interval){.low = num_of(low), .high = num_of(high)}, false);
}

/* UINT64_MAX if the set is infinite. */
uint64_t integers_count(interval_set x);

/* The member at this position of a finite set. */
int64_t integers_member(interval_set x, uint64_t position);

#endif
