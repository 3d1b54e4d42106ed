/* Counts the solutions of a part by taking it apart, as a model counter does (Bayardo and
 * Pehoushek, 2000): columns that others define are dropped, independent groups multiply, and the
 * cases of a length, flag or label add up. Variables that are not wanted are got rid of first
 * (projection.h). What is left goes to a cursor.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_COUNTER_H
#define SONDE_SAMPLER_ENUMERATE_COUNTER_H

#include "sampler/enumerate/cursor.h"

/* For a cursor, before a part is taken apart. */
static inline uint64_t quick_count_ticks(const env *e)
{
    enum { TICKS_PER_EFFORT = 25000 };
    return 1 + (uint64_t)e->options.sample_plan_effort * TICKS_PER_EFFORT;
}

/* Whether the counter would count just what the cursor lists. It knows only the built-in sorts and
 * bit-vectors, and one alphabet for all strings. */
bool counter_suits(pool *p, const part_cursor *list, const bool *wanted);

/* Over the wanted variables, or all if that is null. False if they have infinitely many values, or
 * the quota runs out. */
bool count_by_parts(pool *p, const part *of, const bool *wanted, work_quota quota, arena *a,
                    num *total);

#endif
