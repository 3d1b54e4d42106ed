/* The inside of `invalid`, for the files of this folder.
 *
 *   invalid.c      rounds of work on each rule
 *   sessions.c     a solver in which the other rules hold
 *   cases.c        the ways in which a rule can fail
 *   attempts.c     the search for a row of each case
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

static inline const constraint *constraint_at(const breaker *b, uint32_t index)
{
    return &b->parts.problem->constraints.items[index];
}

static inline uint32_t group_of_constraint(const breaker *b, uint32_t index)
{
    return components_group_of(&b->parts.components, constraint_at(b, index)->formula);
}

static inline const index_vec *rules_of_group(const breaker *b)
{
    return &b->rules[b->group - b->parts.components.groups.items];
}

/* ---- sessions.c ---- */

/* Fills in `parts`, `rules`, `traits` and `is_small`. */
void split_rules(breaker *b, const problem *pr);

/* Begins a session in which all the rules of `group` hold. */
answer start_at_valid_row(breaker *b);

/* Begins a session in which the other rules hold. False at a limit. */
bool enter_rule(breaker *b, rule_search *r);

/* ---- attempts.c ---- */

/* One round on the cases of `rule`. Returns whether all are decided. */
bool attempt_cases(breaker *b);

/* Marks the open cases as impossible that the declarations and patterns alone refute. */
void refute_by_forms(breaker *b);

case_state state_of_family(const breaker *b, const violation_case *s);

/* Lets a dive in a large problem go straight to where the first few open cases fail narrowly. */
void hint_cases(breaker *b, const violation_case *first);

/* After the first round: returns whether it has moved to a model of the goal with short lists. */
bool try_short_lists(breaker *b, term goal);

/* Shows the model's row, unless an earlier one has as small an excess. */
void show_amount(breaker *b, const violation_case *s);

/* ---- rows.c ---- */

/* Without a row. `own` may be null, for the rule as a whole. */
breach breach_of(const breaker *b, const violation_case *own, breach_kind kind);

/* Makes each list as short as a little work can, and keeps it so. */
void shorten_lists(breaker *b);

/* Likewise, makes the group's values typical where the assumptions allow. */
void make_typical(breaker *b);

/* Reports a row of a model of the assumptions. May leave more of them behind. */
void show_row(breaker *b, const violation_case *own, breach_kind kind);

/* ---- near_misses.c ---- */

/* Returns whether there were any. */
bool show_near_misses(breaker *b, const violation_case *s);

#endif
