/* Makes a goal of a constraint precise: finds its least slack, and lets it decide the constraint.
 */
#include "query/boundary/goals.h"

#include "analysis/conjuncts.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

/* The term whose value settles a slack: x for `5 - x`, also among bit-vectors. */
static term moving_part(optimizer *o, term slack)
{
    term_store *ts = o->terms;
    term word = term_is_bits_op(ts, slack, BITS_TO_INT) ? term_arg(ts, slack, 0) : NO_TERM;
    for (uint32_t i = 0; word && term_is_bits_op(ts, word, BITS_SUB) && i < 2; i++)
        if (term_is_constant(ts, term_arg(ts, word, i)))
            return term_bits_to_int(ts, term_arg(ts, word, 1 - i));
    linear_read(&o->sum, slack, NO_TERM);
    return o->sum.parts.count == 1 ? o->sum.parts.items[0].leaf : slack;
}

/* Minimises the slack, and states the result of a single variable as the goals of slots do. */
static void tighten(planner *pl, const goal_candidate *s, boundary_goal *e)
{
    optimizer *o = pl->parts.optimizer;
    term_store *ts = o->terms;
    hold_least_slack(o, s->side, s->slack, pl->order->epsilon);
    e->fixes = moving_part(o, s->slack);
    term tight = term_equals(ts, e->fixes, optimizer_value(o, e->fixes));
    /* A difference of bit-vectors has the same value where it wraps round. */
    if (term_is_bits_op(ts, e->fixes, BITS_TO_INT) &&
        term_is_bits_op(ts, term_arg(ts, e->fixes, 0), BITS_SUB))
        tight = term_and(ts, s->side, tight);
    e->formula = term_and(ts, s->in_use, tight);
}

/* Makes the formula part of the goal if it can hold beside that, and says whether it can. */
static bool prefer(planner *pl, term wanted, boundary_goal *e)
{
    optimizer *o = pl->parts.optimizer;
    if (wanted == NO_TERM)
        return false;
    bool gave_up = o->gave_up;
    bool is_met = optimizer_keep_if_possible(o, wanted);
    if (is_met)
        e->formula = term_and(o->terms, e->formula, wanted);
    o->gave_up = gave_up;
    return is_met;
}

/* If the whole formula cannot hold, as when one of several dividends is always small, this takes
 * each part that can. */
static void prefer_most_of(planner *pl, term wanted, boundary_goal *e)
{
    enum { MAX_PARTS = 4 };
    optimizer *o = pl->parts.optimizer;
    if (wanted == NO_TERM || prefer(pl, wanted, e) || kind_of(o->terms, wanted) != TERM_AND)
        return;
    term_vec parts = {0};
    gather_operands(pl->parts.pool, o->terms, wanted, TERM_AND, 2 * MAX_PARTS, &parts);
    for (uint32_t i = 0; i < parts.count && i < MAX_PARTS; i++)
        prefer(pl, parts.items[i], e);
    vec_free(pl->parts.pool, &parts);
}

/* The branches of an `if` often agree at its very threshold, which then shows no slip. This finds
 * the nearest place where they do not. */
static void add_nearest_decisive(planner *pl, goal_candidate s)
{
    optimizer *o = pl->parts.optimizer;
    o->assumed.count = 0;
    s.in_use = term_and(o->terms, s.in_use, s.decisive);
    extra_work begun = effort_begin_extra(&pl->effort, o);
    o->gave_up = false;
    bool is_found = optimizer_keep_if_possible(o, term_and(o->terms, s.goal.formula, s.decisive));
    if (is_found)
        tighten(pl, &s, &s.goal);
    if (is_found && !o->gave_up)
        planner_add(pl, s.goal);
    effort_end_extra(&pl->effort, o, begun, !o->gave_up);
}

void search_constraint_goal(planner *pl, goal_candidate *s)
{
    boundary_goal e = s->goal;
    answer found = assume_with_hint(pl->parts.optimizer, e.formula, s->hint);
    if (found == ANSWER_UNSAT && !e.optional)
        planner_add(pl, e);
    if (found == ANSWER_SAT && s->is_subsumed)
        planner_count(pl, s);
    if (found != ANSWER_SAT || s->is_subsumed)
        return;
    if (s->slack)
        tighten(pl, s, &e);
    bool is_decisive = prefer(pl, s->decisive, &e);
    if (!is_decisive && s->premise != s->decisive)
        prefer(pl, s->premise, &e);
    prefer_most_of(pl, s->telling, &e);
    if (!pl->parts.optimizer->gave_up)
        planner_count(pl, s);
    planner_offer(pl, s, e);
    if (s->is_threshold && !is_decisive && !pl->parts.optimizer->gave_up)
        add_nearest_decisive(pl, *s);
}
