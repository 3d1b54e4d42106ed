/* A number or a string may outgrow its limit in a move that nobody needs, above all in a build
 * without big numbers. That ends the move, and not the search. */
#include "smt/sls/internal.h"

typedef struct {
    sls *search;
    sls_action *action;
    void *argument;
} attempted_action;

static void run_action(void *argument)
{
    const attempted_action *call = argument;
    call->action(call->search, call->argument);
}

bool sls_attempt(sls *s, sls_action *action, void *argument)
{
    env *e = s->pool->env;
    if (env_protect(e, run_action, &(attempted_action){s, action, argument}))
        return true;
    if (e->failure.kind != FAILURE_LIMIT || limits_reached(e))
        env_fail_again(e);
    for (sls_id id = 0; id < s->graph->nodes.count; id++) {
        s->cells[id].pending = NUM_ZERO;
        s->stale[id / 64] = 0;
    }
    s->stale_count = 0;
    s->first_stale = NO_SLS_ID;
    return false;
}

bool sls_attempt_moves(sls *s, sls_action *action, void *argument)
{
    sls_begin(s);
    if (sls_attempt(s, action, argument))
        return true;
    vec_each (old, &s->trail)
        s->cells[old->node].now = old->to;
    sls_evaluate(s);
    return false;
}

bool sls_runs_away(const sls *s, const sls_change *change)
{
    enum { FREE_BITS = 256 };
    if (change->to.kind != VALUE_NUMBER || !num_is_big(change->to.number))
        return false;
    interval domain = intervals_hull(sls_at(s, change->node)->reach);
    uint32_t most = FREE_BITS;
    if (domain.low_end != END_INFINITE)
        most += num_bits(domain.low);
    if (domain.high_end != END_INFINITE)
        most += num_bits(domain.high);
    return num_bits(change->to.number) > most;
}
