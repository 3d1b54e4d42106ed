/* Lists or counts the solutions of a problem, projected on some of its slots.
 *
 * Each combination of values of those slots comes once. Nothing is remembered about earlier rows,
 * so the last costs no more than the first. Strings keep to an alphabet, as in sampling. Limits,
 * and a question that the solver cannot decide, unwind with FAILURE_LIMIT.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_ENUMERATOR_H
#define SONDE_SAMPLER_ENUMERATE_ENUMERATOR_H

#include "sampler/sampler.h"

typedef struct enumerator enumerator;

/* `wanted` has a flag per slot, or is null for all. Of the request, only a range and a greatest
 * length count; where they are given, they bound the integers and strings that have no bound. Lives
 * in `p`, and makes and rewinds terms, so no other terms may be made meanwhile. */
enumerator *enumerator_new(pool *p, const problem *of, const bool *wanted,
                           const sample_request *request);

bool enumerator_is_empty(const enumerator *l);

/* A wanted slot that has infinitely many values, or NO_SLOT. If there is one, the list may end
 * before the solutions do. */
uint32_t enumerator_endless_slot(const enumerator *l);

/* Given such a slot: whether the solver only failed to show that it has finitely many. */
bool enumerator_may_be_finite(const enumerator *l);

/* Whether that slot is a string with finitely many values, of which some are too long to list. */
bool enumerator_is_too_long(const enumerator *l);

/* A wanted string that could also have characters outside its alphabet. */
typedef struct {
    uint32_t slot; /* NO_SLOT if the alphabets leave no solution out */
    bool is_proved;
} omission;

omission enumerator_omission(enumerator *l);
void omission_write(text *out, const problem *p, omission left_out);

/* A value per slot, valid until the next call; null at the end. */
const value *enumerator_next(enumerator *l);

/* For a finite list that has not been started. Uses it up. */
num enumerator_count(enumerator *l, arena *a);

/* The same, but false if it cannot be done within the quota. */
bool enumerator_count_within(enumerator *l, work_quota quota, arena *a, num *total);

/* Is told when a group takes long to count. It gets the group's wanted slots, ascending. */
typedef struct {
    void (*is_slow)(void *context, const uint32_t *slots, uint32_t count);
    void *context;
} slow_count_listener;

void enumerator_listen(enumerator *l, slow_count_listener listener);

#endif
