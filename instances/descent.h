/* The state of a search for one case of a goal, which cases.c and choice_order.c share.
 *
 * Invariant: the cube, the open choices and the open refusals together imply the goal's claim.
 */
#ifndef SONDE_INSTANCES_DESCENT_H
#define SONDE_INSTANCES_DESCENT_H

#include "instances/internal.h"

/* How many of the conditions of `if` and of dependencies a descent makes true. */
typedef enum {
    CONDITIONS_NONE,
    CONDITIONS_ONE,
    CONDITIONS_ANY,
    CONDITION_PLAN_COUNT
} condition_plan;

typedef struct case_finder {
    pool *pool;
    sat *sat;                              /* null until a hasty descent has failed */
    map variable;                          /* by node */
    map turns;                             /* by part of a choice: how often it has been tried */
    bool has_failed[CONDITION_PLAN_COUNT]; /* a hasty descent with this plan */
    bool has_model;                        /* the solver has one for the choices so far */
} case_finder;

typedef struct {
    instance_search *search;
    const claim_store *claims;
    instance_goal *goal;
    pool *pool;
    condition_plan conditions;
    bool is_hasty;

    map is_held;
    index_vec held;     /* the claims that have been made true, in order */
    index_vec cube;     /* the atoms among them */
    index_vec choices;  /* the choices among them that are still open, */
    index_vec refusals; /* and the conjunctions of which some part must fail */
    literal_vec assumed;
    index_vec tried;  /* parts of choices */
    map key_roles;    /* by key: KEY_DECLARED or KEY_REQUIRED */
    map member_atoms; /* by key: each CLAIM_MEMBER that is or was held */
    index_vec stack;
} case_descent;

enum { KEY_DECLARED, KEY_REQUIRED };

static inline bool descent_holds(const case_descent *d, claim c)
{
    return map_get(&d->is_held, c) != MAP_NONE;
}

/* ---- choice_order.c ---- */

/* Whether a branch needs a label, such as a `kind`, other than that which the claims so far give.
 * In a wide `oneOf` all branches but one often do, and the theory would have to refuse each. */
bool descent_rules_out(const case_descent *d, claim branch);

/* Removes the choice or refusal that is to be settled next. */
claim descent_take_open(case_descent *d);

/* Of a part of that. Lower ones are tried first. */
uint32_t descent_rank(const case_descent *d, claim open, uint32_t index);

/* Gives each part that the descent has tried one more turn. */
void descent_count_turns(case_descent *d);

#endif
