#include "mbt/dataflow/search.h"

static void run_reach(void *search)
{
    reach_goals(search);
}

static void run_miters(void *search)
{
    solve_mutants(search);
}

/* A limit may unwind from the solver. That only ends the phase: the corpus is never half changed
 * while the solver runs. */
static void with_solver(flow_search *s, void (*phase)(void *))
{
    if (!search_stopped(s) && !env_protect(s->env, phase, s) &&
        s->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(s->env);
}

static void expose_mutants(flow_search *s)
{
    const options *o = &s->env->options;
    const bool *matters = netlist_influence(s->pool, s->netlist, s->request.oracle);
    s->mutants =
        flow_mutants(s->pool, s->netlist, &s->random, matters, (uint32_t)o->lustre_mutants);
    s->records = pool_array(s->pool, mutant_record, s->mutants.count);
    s->runner = mutant_runner_new(s->pool, s->trace, s->request.oracle);
    if (!s->mutants.count)
        return;
    explore_mutants(s);
    if (o->lustre_miter_work)
        with_solver(s, run_miters);
}

/* Within a cycle, a condition may reach an output only through its copies in earlier rounds. The
 * search does not credit it with those, so its failure proves nothing. */
static void doubt_proofs_in_cycles(flow_search *s)
{
    vec_each (goal, &s->goals)
        if (goal->status == GOAL_UNREACHABLE && s->netlist->origins.items[goal->site].in_cycle)
            goal->status = GOAL_NOT_REACHED;
}

flow_suite flow_generate(netlist *c, const flow_request *request)
{
    pool *p = pool_new(c->pool);
    flow_search s = {
        .pool = p, .env = p->env, .netlist = c, .request = *request, .kept = arena_in(p)};
    if (request->max_steps && request->max_steps < request->depth)
        s.request.depth = request->max_steps;
    s.request.depth = allowed_steps(c, s.request.depth);
    s.deadline = s.env->budget.deadline;
    s.random = rng_seeded(request->seed, 0);
    s.goals = flow_goals(c, request->criterion);
    s.trace = trace_new(p, c, SEARCH_BITS);
    s.trace->strict = true;
    s.source = input_source_new(p, c, &s.corpus, &s.random, request->style);
    explore_prepare(&s);

    explore_goals(&s);
    uint32_t simulated = s.corpus.count;
    if (s.env->options.lustre_solve)
        with_solver(&s, run_reach);
    if (s.corpus.count > simulated)
        explore_goals(&s);
    if (request->aims_at_mutants && !s.has_no_run && !search_stopped(&s))
        expose_mutants(&s);
    if (request->criterion == CRITERION_OBSERVABLE)
        doubt_proofs_in_cycles(&s);

    flow_suite suite = {.depth = s.request.depth, .has_no_run = s.has_no_run};
    select_suite(&s, c->pool, &suite);
    pool_free(p);
    return suite;
}
