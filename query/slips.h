/* Which faulty validators of a problem some rows expose (DeMillo, Lipton and Sayward, 1978).
 *
 * A *slip* replaces some of the constraints by a formula. A row *exposes* it if the row is valid
 * with the slip and invalid without it, or the other way round. Add all slips, then show the rows,
 * then let the solver settle the slips that are left.
 */
#ifndef SONDE_QUERY_SLIPS_H
#define SONDE_QUERY_SLIPS_H

#include "terms/problem.h"

typedef enum {
    SLIP_OPEN, /* no row has exposed it, and the solver has not decided whether one could */
    SLIP_EXPOSED,
    SLIP_MISSED,   /* `row` would expose it */
    SLIP_HARMLESS, /* no row could */
} slip_status;

typedef struct {
    index_vec replaced; /* constraints, in ascending order */
    term replacement;
    uint32_t label; /* the caller's */
    slip_status status;
    const value *row;
    bool row_is_valid;
} rule_slip;

typedef vec(rule_slip) rule_slip_vec;

typedef struct slip_judge slip_judge;

/* It lives in `p`, and makes terms in the problem's store. */
slip_judge *slip_judge_new(pool *p, const problem *of);

/* These two add nothing if the slip changes no formula, or is there already. */
void slip_judge_add(slip_judge *j, uint32_t constraint_index, term replacement, uint32_t label);

/* The slip that turns the problem into `faulty`, which has a store of its own and the same
 * variables. Its lists may have other sizes. */
void slip_judge_add_problem(slip_judge *j, const problem *faulty, uint32_t label);

/* `broken` lists the constraints that the row breaks, in ascending order. */
void slip_judge_row(slip_judge *j, const value *row, const index_vec *broken);

/* Whether a quick check shows that the problem has no solution. */
bool slip_judge_finds_conflict(slip_judge *j);

/* Each slip has its own budget of work. A limit on time or work leaves the rest open. */
void slip_judge_settle(slip_judge *j);

const rule_slip_vec *slip_judge_slips(const slip_judge *j);

#endif
