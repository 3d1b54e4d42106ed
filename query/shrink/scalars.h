/* The order of simplicity on scalars, and the search for a simpler one that still fails. It knows
 * nothing of rules: rows and JSON values each say what they allow through the callbacks.
 */
#ifndef SONDE_QUERY_SHRINK_SCALARS_H
#define SONDE_QUERY_SHRINK_SCALARS_H

#include "terms/value.h"

/* Negative if `x` is simpler. Numbers go by denominator, then magnitude, and positive first.
 * Strings go by length, then by character: a to z, 0 to 9, A to Z, other printable ASCII, and the
 * rest. */
int simplicity_compare(arena *a, value x, value y);

typedef struct {
    arena *arena;
    void *user;

    /* Whether the number is allowed and the test fails on it. It is then the best so far. */
    bool (*fails_at)(void *user, num x);

    /* The allowed integer that is nearest to `from`, on the way to `to`, with both ends. False if
     * there is none. The function may be null. */
    bool (*nearest)(void *user, num from, num to, num *found);

    num origin;       /* the simplest number of this kind */
    bool is_label;    /* neighbours have nothing in common, so each earlier one is tried */
    bool was_settled; /* an earlier search ended on this number, so only look around it */
} number_subject;

void shrink_number(const number_subject *n, num now);

/* Takes as many steps of this size from `now` towards `least` as still fail. Returns where it ends.
 */
num shrink_by_stride(const number_subject *n, num now, num least, num stride);

typedef struct {
    arena *arena;
    void *user;
    bool (*fails_at)(void *user, value string); /* as for numbers */
    const bool *has_ended;                      /* once true, nothing more is tried */
} string_subject;

void shrink_string(const string_subject *t, value now);

#endif
