/* Rows that break exactly one constraint, as narrowly as possible.
 *
 * A constraint has a *violation case* for each way in which one of its comparisons or other atoms
 * can be the reason that it fails: a range has two, and so has an equation. Each case gets a row in
 * which it is that reason, by the least amount, unless an earlier row already shows as much.
 */
#ifndef SONDE_QUERY_INVALID_INVALID_H
#define SONDE_QUERY_INVALID_INVALID_H

#include "opt/optimizer.h"

typedef enum {
    BREACH_WHOLE,     /* about the constraint, not a case of it */
    BREACH_ATOM,      /* `atom`, which may be a negation, is false */
    BREACH_AMOUNT,    /* `excess` is as small as it can be */
    BREACH_TOO_SHORT, /* this and the next two: the string `excess` is one edit from a valid one */
    BREACH_TOO_LONG,
    BREACH_MISSPELT,
} breach_kind;

typedef struct {
    breach_kind kind;
    uint32_t constraint;
    term atom, excess;
    const value
        *row; /* null if there is none: the other constraints imply this one, or this case */
} breach;

/* The breach lasts for the call. */
typedef void (*breach_fn)(void *context, const breach *b);

/* Reports the breaches of each constraint in turn, if the problem has a solution. `*reason` becomes
 * null, or says why some may be missing; it lives in `p`. The order's direction is ignored. */
answer invalid_find(pool *p, const problem *pr, const value_order *order, breach_fn report,
                    void *context, const char **reason);

#endif
