/* The inside of `invalid`, for the files of this folder.
 *
 *   invalid.c      rounds of attempts on each rule and each of its cases
 *   cases.c        the ways in which a rule can fail
 *   rows.c         from the session's model to a row that is easy to read
 *   near_misses.c  strings that are one edit away from a valid one
 *
 * Invariant: between attempts, the session's last assumption is that the rule fails, and all the
 * other rules of its group hold. Those that cannot fail beside it need not be in the session.
 */
#ifndef SONDE_QUERY_INVALID_BREAKER_H
#define SONDE_QUERY_INVALID_BREAKER_H

#include "analysis/defined.h"
#include "analysis/ranges/ranges.h"
#include "analysis/sieve.h"
#include "opt/partition.h"
#include "query/effort.h"
#include "query/invalid/cases.h"

/* What is known of one rule. It lasts until all its cases are decided. */
typedef struct {
    pool *pool;
    uint32_t constraint;
    term fails;
    model *broken; /* in which the rule alone fails; null until one is found */
    case_vec cases;
    map families; /* the `case_state` of each family that has an unproved or shown case */
    bool has_row;
    bool is_confined; /* `fails` also keeps the variables within the room of bit operators */
} rule_search;

typedef struct {
    partition parts;
    pool *pool;
    term_store *terms;
    value_order order;
    breach_fn report;
    void *context;
    slot_facts facts;
    rule_parts finder;
    pattern_edge_table patterns;
    effort effort;
    index_vec *rules; /* by group */
    term_vec *traits; /* by group: what is typical of its values */
    sieve **failures; /* by group, of its rules; null until it is needed */
    value *valid, *row;
    arena values;
    substitution edit;
    definedness defined;
    bool is_small;
    ranges declared, structural; /* each without a pool until it is needed */

    const group *group;
    const group *asserted; /* whose structural constraints are all that the solver holds; or null */
    model *valid_model;    /* of `group` */
    rule_search *rule;
} breaker;

/* Without a row. `own` may be null, for the rule as a whole. */
breach breach_of(const breaker *b, const violation_case *own, breach_kind kind);

/* Makes each list as short as a little work can, and keeps it so. */
void shorten_lists(breaker *b);

/* Likewise, makes the group's values typical where the assumptions allow. */
void make_typical(breaker *b);

/* Reports a row of a model of the assumptions. May leave more of them behind. */
void show_row(breaker *b, const violation_case *own, breach_kind kind);

/* Returns whether there were any. */
bool show_near_misses(breaker *b, const violation_case *s);

#endif
