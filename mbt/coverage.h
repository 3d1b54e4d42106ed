/* What coverage means, for machines and dataflow models alike. */
#ifndef SONDE_MBT_COVERAGE_H
#define SONDE_MBT_COVERAGE_H

#include "terms/term.h"

typedef enum {
    GOAL_OPEN,        /* a limit on time or work ended the search for it */
    GOAL_COVERED,     /* a test reaches it */
    GOAL_UNREACHABLE, /* proved: no test of any length does */
    GOAL_NOT_REACHED, /* no test within the depth does; a longer one may */
} goal_status;

enum { GOAL_STATUS_COUNT = GOAL_NOT_REACHED + 1 };

/* One occurrence of a condition in a decision. Masking MC/DC (Chilenski, 2001) asks for `decides`
 * with the condition true, and again with it false. */
typedef struct {
    term condition; /* a Boolean term that is no connective */
    term decides;   /* no other operand masks it on the way up to the decision */
} condition_use;

typedef vec(condition_use) condition_use_vec;

/* Appends the conditions of a decision, from left to right. */
void decision_conditions(pool *p, term_store *ts, term decision, condition_use_vec *uses);

#endif
