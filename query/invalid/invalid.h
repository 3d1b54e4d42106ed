/* Rows that break exactly one constraint, as narrowly as possible.
 *
 * A constraint has a *violation case* for each way in which one of its comparisons or other atoms
 * can be the reason that it fails: a range has two, and so has an equation, in each of their
 * situations (query/rule_parts.h). Each case gets a row in which it is that reason, by the least
 * amount, unless an earlier row already shows as much. Each has a budget of work (query/effort.h).
 */
#ifndef SONDE_QUERY_INVALID_INVALID_H
#define SONDE_QUERY_INVALID_INVALID_H

#include "opt/optimizer.h"
#include "query/wording.h"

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
    const value *row; /* or null */

    bool is_undecided; /* without a row: none was found; otherwise, none exists */
    bool is_confined;  /* but one may exist beyond the room of bit operators */
    bool is_unproved;  /* with a row: a smaller `excess` may be possible */
    term fails;        /* for BREACH_AMOUNT: the order of the atom's operands that makes it false */
    term opposite;     /* if the atom is in a side of an equivalence: the other side; or NO_TERM */
    term context;      /* as in query/rule_parts.h */
    bool is_machinery; /* the atom means nothing to the user, who is better told of `context` */
    term circumstance; /* a further formula that holds, and is the point of this row; or NO_TERM */
    situation when;
    bool is_label_test;
    const char *edge; /* if the atom fails at an edge of its pattern: the words for that */
} breach;

/* The breach lasts for the call. */
typedef void (*breach_fn)(void *context, const breach *b);

/* Reports the breaches of each constraint in turn, if the problem has a solution, and then those
 * that took more than one round. `*reason` becomes null, or says why the answer is unknown or which
 * limit ended the search; it lives in `p`. The order's direction is ignored. */
answer invalid_find(pool *p, const problem *pr, const value_order *order, breach_fn report,
                    void *context, const char **reason);

/* "seats is too high"; it does not name the constraint. */
void breach_write(text *out, wording *w, const breach *b);

#endif
