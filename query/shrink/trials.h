/* What both shrinkers keep of the caller's test: its budget, its tally, and whether it has ended.
 */
#ifndef SONDE_QUERY_SHRINK_TRIALS_H
#define SONDE_QUERY_SHRINK_TRIALS_H

#include "base/env.h"
#include "query/shrink/shrinker.h"

typedef struct {
    env *env;
    uint32_t most_calls;
    work_quota quota;
    uint64_t work_before_call;
    shrink_tally tally;
    bool has_ended;
} shrink_trials;

static inline shrink_trials shrink_trials_of(env *e, shrink_budget budget)
{
    return (shrink_trials){.env = e,
                           .most_calls = budget.calls ? budget.calls : USUAL_SHRINK_CALLS,
                           .quota = quota_of(e, budget.work ? budget.work : USUAL_SHRINK_WORK)};
}

/* Counts work. False once the search must end. */
static inline bool shrink_may_go_on(shrink_trials *t, uint64_t ticks)
{
    if (env_spend(t->env, ticks) || quota_is_spent(t->env, t->quota))
        t->has_ended = true;
    return !t->has_ended;
}

/* False if no call is left. */
static inline bool shrink_call_begins(shrink_trials *t)
{
    if (t->tally.calls == t->most_calls)
        t->has_ended = true;
    t->work_before_call = t->env->budget.work;
    return !t->has_ended;
}

/* Whether the test has failed. */
static inline bool shrink_call_ends(shrink_trials *t, retest result)
{
    t->quota.end += t->env->budget.work - t->work_before_call;
    t->tally.calls++;
    if (result == RETEST_FAILS)
        t->tally.steps++;
    if (result == RETEST_STOP)
        t->has_ended = true;
    limits_poll_soon(t->env); /* the test may have taken long */
    return result == RETEST_FAILS;
}

/* Runs a search, which a limit ends without unwinding further. */
static inline shrink_tally shrink_trials_run(shrink_trials *t, void (*search)(void *),
                                             void *argument)
{
    if (env_protect(t->env, search, argument))
        t->tally.is_least = !t->has_ended;
    else if (t->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(t->env);
    return t->tally;
}

#endif
