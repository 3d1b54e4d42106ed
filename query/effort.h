/* Shares out the work among the goals of `boundary` and `invalid`, so that both always end.
 *
 * The goals are tried in *rounds*. In the first, each *attempt* has a small budget. Goals that run
 * out are tried again in later rounds with larger budgets, which all come out of one reserve.
 *
 *     do
 *         for each goal that is open
 *             if (effort_begin(e, o, family)) {
 *                 search(o);
 *                 is_open = !effort_end(e, o);
 *             }
 *     while (some are open && effort_next_round(e));
 *
 * A *family* is a key for goals that are likely to be equally hard, such as those that differ only
 * in the element of a list. Once a family has been costly, its other goals wait for the next round.
 */
#ifndef SONDE_QUERY_EFFORT_H
#define SONDE_QUERY_EFFORT_H

#include "opt/internal.h"

typedef struct {
    pool *pool;
    uint64_t first_budget, budget; /* ticks for an attempt: in the first round, and in this one */
    uint64_t reserve;              /* what is left for later rounds, */
    uint64_t extras;               /* and for work that only makes the rows fewer or neater */
    uint64_t for_traits;           /* and for work that makes their values typical */
    uint32_t round;
    map debts; /* by family: what its costly attempts took in this round, in shares of `budget` */

    uint64_t family, started; /* of the attempt under way */
} effort;

/* Budgets grow with the size of the problem, */
effort effort_for(pool *p, const term_store *ts);

/* and with what it has taken to find any valid row of a group. */
void effort_note_valid_row(effort *e, uint64_t ticks);

/* False once a limit is reached, or a later round has spent the reserve. */
bool effort_is_left(const effort *e);

/* Gives the session the budget of an attempt. False if the goal has to wait. */
bool effort_begin(effort *e, optimizer *o, uint64_t family);

/* Whether every check that the attempt needed was decided. */
bool effort_end(effort *e, optimizer *o);

/* False if the reserve is spent, or a limit is reached. */
bool effort_next_round(effort *e);

/* For the next goals, which have had no attempt yet. The reserve is what the earlier ones left. */
void effort_first_round(effort *e);

/* Makes sure of a part of the first reserve, for goals that come late but matter. */
void effort_top_up(effort *e);

/* Work within or between attempts that may fail without harm. It has a small budget of its own, or
 * none once much has been wasted on such work. */
typedef struct {
    work_quota outer;
    uint64_t started;
    bool gave_up;
} extra_work;

extra_work effort_begin_extra(const effort *e, optimizer *o);
void effort_end_extra(effort *e, optimizer *o, extra_work begun, bool was_useful);

/* The test of a pattern stays in the solver after its check, and each later string must suit
 * whichever truth value the search gives it. So such goals, and others that would leave much
 * behind, are checked in a scope of their own. The limits are paused, so that nothing unwinds in
 * between. */
static inline bool begin_apart(optimizer *o, bool is_needed)
{
    if (is_needed)
        solver_push(o->solver);
    return is_needed;
}

static inline void end_apart(optimizer *o, bool has_begun)
{
    if (has_begun)
        solver_pop(o->solver);
}

/* `optimizer_tidy`, with a large budget of its own. */
uint64_t effort_tidy(effort *e, optimizer *o);

/* Keeps each of these traits (analysis/typical.h) that the assumptions allow, as far as a little
 * work can tell. That work comes out of no other budget. */
void effort_make_typical(effort *e, optimizer *o, const term_vec *traits);

/* `optimizer_move_to` within so many ticks; with 0, within the session's quota. */
answer move_near(optimizer *o, term formula, uint64_t ticks);

/* `optimizer_keep_if_possible`, but it tells a refutation from a lack of budget. */
answer assume_if_possible(optimizer *o, term formula);

/* The same, in a model of the hint if there is one. The hint may be NO_TERM, and is not kept. */
answer assume_with_hint(optimizer *o, term formula, term hint);

/* Minimises a term within the session's quota, and keeps it there. `floor` is null, or a value that
 * no model is below. Most edges lie at their floors, so that is tried first. If the result is
 * OPTIMUM_UNPROVED, the session has given up. */
optimum hold_least(optimizer *o, term t, const num *floor, num epsilon);

/* The same for the slack of a side of a comparison, whose formula is assumed. */
optimum hold_least_slack(optimizer *o, term side, term slack, num epsilon);

/* The least slack that the side allows by itself. False if the slack is no multiple of integers. */
bool least_possible_slack(optimizer *o, term side, term slack, num *least);

/* That the slack is no more than that; TRUE_TERM if that is not known, or there is no slack. */
term slack_at_floor(optimizer *o, term side, term slack);

/* May move to a model of the formula with that slack. Where a limit is known, a row at it is often
 * easier to find than one anywhere beyond. */
void try_floor(optimizer *o, term formula, term side, term slack);

#endif
