#include "mbt/machines/infections.h"

#include "mbt/machines/injector.h"
#include "terms/build.h"

static void add_firings_if(goal_set *set, const transition *t, term condition)
{
    vec_each (index, &t->moves)
        if (condition != FALSE_TERM)
            goals_add_way(set, action_move(*index, condition));
}

/* A guard that is too lax shows where another transition should fire, or none. */
static void add_lax_ways(goal_set *set, const mutant *m, const goal_set *refusals)
{
    term_store *ts = set->sys->terms;
    const transition *t = &set->sys->transitions.items[m->transition];
    term is_lax = term_and(ts, m->faulty, term_not(ts, t->guard));
    vec_each (index, &set->sys->locations.items[t->source].leaving) {
        const transition *other = &set->sys->transitions.items[*index];
        if (other != t && other->gate == t->gate && m->proof == PROOF_NONE)
            add_firings_if(set, other, is_lax);
    }
    if (!refusals)
        return;
    vec_each (index, &refusals->moveless_ways_at[t->source]) {
        const way *w = &refusals->ways.items[*index];
        if (refusals->goals.items[w->goal].criterion != COVER_UNSPECIFIED ||
            w->action.refused != t->gate)
            continue;
        term taken = term_all(ts, (term[]){w->action.condition, is_lax, t->domain}, 3);
        goals_add_way(set, (action){NO_INDEX, t->gate, taken});
    }
}

void infection_add(goal_set *set, const mutant *m, const goal_set *refusals)
{
    const transition *t = &set->sys->transitions.items[m->transition];
    term infection = mutant_infection(set->sys, m);
    goals_add(set, (goal){COVER_MCDC, .location = t->source, m->transition, NO_INDEX,
                          .subject = infection});
    if (m->proof == PROOF_NONE)
        add_firings_if(set, t, infection);
    if (m->kind == FAULT_GUARD && !t->sends)
        add_lax_ways(set, m, refusals);
}

suite infections_search(pool *p, goal_set *set, const suite_request *like, uint32_t divisor)
{
    suite_request request = *like;
    request.strategy = STRATEGY_BEST;
    request.values = VALUES_ANY;
    request.tour = request.hunts_faults = request.adds_walks = false;
    request.repeats = 0;
    request.max_steps = 0;
    request.search_visits = (uint64_t)p->env->options.search_visits / divisor + 1;
    request.one_goal_each = true;
    suite found = suite_generate(p, set, &request);
    if (limits_reached(p->env))
        env_fail(p->env, FAILURE_LIMIT, "%s", limits_reason(p->env));
    return found;
}
