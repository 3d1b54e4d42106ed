/* The rules of a problem as `cover` reads them: in independent groups, and by the slot that they
 * test. Reading them takes linear time, and no solver. */
#ifndef SONDE_QUERY_COVER_GROUPS_H
#define SONDE_QUERY_COVER_GROUPS_H

#include "analysis/components.h"
#include "smt/solver.h"
#include "terms/problem.h"

typedef struct {
    term_vec own; /* formulas on it alone that hold where it is in use; declared ones are last */
    uint32_t stated_count; /* how many of those are not declared */
    term_vec tests;        /* the atoms on it alone in the user's rules, such as `age < 18` */
    bool is_entangled;     /* it is also read beside other slots, as in `x < y` */
    bool is_in_body;       /* a recursive function reads it, where a substitution does not reach */

    /* In .sonde, a test may come from the lowering and have no words, as those in `weekday(d) in
     * {6, 7}` have none. These are the user's conditions on the slot alone that hold such tests. */
    bool has_words;
    term_vec conditions;
} slot_rules;

typedef struct {
    pool *pool;
    const problem *problem;
    term_store *terms;
    components components; /* its first members are the slots; each goal lies in one group */
    slot_rules *of;        /* by slot; a Boolean has no rules or tests here */
    solver **solvers;      /* by group; null until needed */
    rng random;            /* of the solvers */
} rule_groups;

/* It lives in `p`. */
rule_groups *rule_groups_new(pool *p, const problem *of);

static inline uint32_t group_of_slot(const rule_groups *r, uint32_t index)
{
    return r->components.members.items[index].group;
}

/* A solver that has the group's rules. Its checks give up after so many ticks, or with 0 never. */
solver *solver_of_group(rule_groups *r, uint32_t group_index, uint64_t ticks);

#endif
