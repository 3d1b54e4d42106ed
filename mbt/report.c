#include "mbt/report.h"

static bool has_visible_gate(const transition_system *sys)
{
    vec_each (g, &sys->gates)
        if (g->direction != GATE_HIDDEN)
            return true;
    return false;
}

/* To miss goals is no failure, unless the goal is a purpose or the suite is of no use. */
suite_summary summarize_machine_suite(const suite *made, const goal_set *goals)
{
    suite_summary sum = {.tests = made->tests.count, .goals = goals->goals.count};
    vec_each (t, &made->tests) {
        sum.steps += test_visible_steps(t);
        sum.hidden_steps += t->steps.count - test_visible_steps(t);
    }
    goals_count(goals, sum.by_status);
    bool misses = !made->stopped && sum.by_status[GOAL_COVERED] < sum.goals;
    bool may_reach_more = sum.by_status[GOAL_OPEN] + sum.by_status[GOAL_NOT_REACHED] > 0;
    sum.checks_nothing =
        misses && !goals->purpose && sum.steps == 0 && has_visible_gate(goals->sys);
    if (made->stopped)
        sum.verdict = SUITE_OPEN;
    else if (sum.checks_nothing || (misses && goals->purpose))
        sum.verdict = may_reach_more ? SUITE_OPEN : SUITE_FAILS;
    return sum;
}

suite_summary summarize_flow_suite(const sequence_vec *tests, const flow_goal_vec *goals,
                                   bool is_stopped)
{
    suite_summary sum = {.tests = tests->count, .goals = goals->count};
    vec_each (t, tests)
        sum.steps += t->length;
    vec_each (g, goals)
        sum.by_status[g->status]++;
    sum.checks_nothing = !is_stopped && tests->count == 0;
    sum.verdict = is_stopped || sum.checks_nothing ? SUITE_OPEN : SUITE_PASSES;
    return sum;
}

suite_verdict suite_verdict_with(suite_verdict so_far, verdict v)
{
    if (v == VERDICT_NOT_ALLOWED || so_far == SUITE_FAILS)
        return SUITE_FAILS;
    return v == VERDICT_ALLOWED ? so_far : SUITE_OPEN;
}

uint32_t test_visible_steps(const test *t)
{
    uint32_t count = 0;
    vec_each (next, &t->steps)
        if (next->kind != STEP_HIDDEN)
            count++;
    return count;
}

bool test_is_empty_log(const test *t)
{
    return t->is_log && test_visible_steps(t) == 0;
}

bool suite_is_empty_log(const suite *tests)
{
    vec_each (t, &tests->tests)
        if (!test_is_empty_log(t))
            return false;
    return true;
}
