/* The ways in which a constraint can fail. */
#ifndef SONDE_QUERY_INVALID_CASES_H
#define SONDE_QUERY_INVALID_CASES_H

#include "query/invalid/invalid.h"
#include "query/patterns/edges.h"

typedef enum {
    CASE_OPEN,
    CASE_UNPROVED, /* it has a model, but a smaller excess may be possible */
    CASE_SHOWN,
    CASE_IMPOSSIBLE,
} case_state;

/* How well the failure of an atom explains that of the rule; the best comes first. */
typedef enum {
    ROLE_FAULT,
    ROLE_CIRCUMSTANCE, /* as before `implies` or after `if`, it says when a demand applies */
    ROLE_MACHINERY,    /* it says that a value is there, or is a case within a comparison */
} atom_role;

typedef struct {
    occurrence at;
    breach_kind kind; /* BREACH_MISSPELT stands for all near misses */
    term fails;       /* that the atom fails in this way */
    term applies;     /* that, in the situation and under the atom's premise */
    term broken;      /* that, and nothing masks the atom */
    term excess;
    term wanted; /* makes a row more telling, but is not required; or NO_TERM */
    situation when;
    bool is_label_test;
    bool is_written;    /* the atom is the user's, and not part of the lowering */
    bool is_antecedent; /* the user's words for it are true where it fails, as before `implies` */
    atom_role role;
    const char *edge;      /* the words of the edge of a pattern that the case is, or null */
    term hint;             /* to be tried first, or NO_TERM */
    uint64_t family;       /* the same for a case that differs only in the element of a list */
    bool is_later_element; /* a loop fails, but not at its first element */

    case_state state;
    bool is_shared;  /* it cannot fail alone, so `broken` is now `applies` */
    model *best;     /* while it is unproved */
    bool is_stalled; /* a larger budget has found nothing better, so it gets no more */
    bool shown;      /* by some row, */
    num least;       /* with this excess */
} violation_case;

typedef vec(violation_case) case_vec;

/* In the order in which the rule has them. They live in `p`. */
case_vec find_violation_cases(pool *p, rule_parts *parts, pattern_edge_table *patterns,
                              const constraint *rule);

#endif
