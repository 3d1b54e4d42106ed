/* The assertion stack, and keeping the engine in step with it. */
#include "smt/solver_state.h"

#include "sat/observers.h"

solver *solver_new(pool *parent, term_store *ts)
{
    pool *p = pool_new(parent);
    solver *s = pool_alloc(p, sizeof *s);
    *s = (solver){
        .pool = p, .env = p->env, .terms = ts, .numbers = arena_in(p), .reason = text_in(p)};
    return s;
}

void solver_free(solver *s)
{
    pool_free(s->pool);
}

/* ---- The engine as a cache ---- */

void drop_engine(solver *s)
{
    if (s->engine)
        pool_free(s->engine->pool);
    s->engine = NULL;
    s->encoded = 0;
}

static void plan_bridge(solver *s, const term_vec *assumptions)
{
    engine *e = s->engine;
    bool is_new = !e->simplifier.bridge;
    if (is_new)
        e->simplifier.bridge = bridge_new(e->pool, s->terms, &e->simplifier.rewriter);
    term_vec facts = {s->assertions.items, 0, 0};
    if (s->encoded < s->assertions.count)
        facts = (term_vec){facts.items + s->encoded, s->assertions.count - s->encoded, 0};
    if (is_new || facts.count > 0)
        bridge_plan(e->simplifier.bridge, &facts, assumptions);
}

void catch_up_engine(solver *s, bool as_asserted, const term_vec *assumptions)
{
    uint32_t fresh = s->assertions.count - s->encoded;
    if (s->engine && s->engine->is_pruned && (fresh > 0 || !as_asserted)) {
        drop_engine(s);
        s->may_prune = false;
        fresh = s->assertions.count;
    }
    bool prunes = !s->engine && as_asserted && s->may_prune;
    if (!s->engine) {
        s->engine = engine_new(s->pool, s->terms, solver_model(s));
        s->engine->restates = s->restates;
        s->engine_floor = s->scopes.count;
        s->engine_age = s->first_work = 0;
    }
    if (s->uses_bridge)
        plan_bridge(s, assumptions);
    if (fresh > 0) {
        engine_assert(s->engine, s->assertions.items + s->encoded, fresh, prunes);
        s->engine_age = 0;
    }
    s->encoded = s->assertions.count;
}

bool with_engine(solver *s, void (*work)(void *), void *argument)
{
    if (env_protect(s->env, work, argument))
        return true;
    drop_engine(s);
    return false;
}

void pass_on_lack_of_memory(solver *s)
{
    if (s->env->failure.kind == FAILURE_MEMORY)
        env_fail_again(s->env);
}

/* ---- The stack ---- */

void solver_assert(solver *s, term formula)
{
    vec_push(s->pool, &s->assertions, formula);
}

static void push_engine(void *self)
{
    solver *s = self;
    catch_up_engine(s, false, &(term_vec){0});
    engine_push(s->engine);
}

void solver_push(solver *s)
{
    vec_reserve(s->pool, &s->scopes, (size_t)s->scopes.count + 1);
    if (s->has_checked && (s->engine || !s->flat) && !with_engine(s, push_engine, s))
        pass_on_lack_of_memory(s);
    if (s->flat)
        flat_solver_push(s->flat, s->assertions.count);
    vec_push(s->pool, &s->scopes, s->assertions.count);
}

static void pop_engine(void *self)
{
    engine_pop(((solver *)self)->engine);
}

void solver_pop(solver *s)
{
    s->assertions.count = vec_pop(&s->scopes);
    s->preferences.count = s->core.count = 0;
    if (s->model)
        model_clear(s->model);
    if (s->flat)
        flat_solver_pop(s->flat);
    if (!s->engine || s->scopes.count < s->engine_floor)
        drop_engine(s);
    else if (with_engine(s, pop_engine, s))
        s->encoded = s->assertions.count;
}

uint32_t solver_scope_count(const solver *s)
{
    return s->scopes.count;
}

const term_vec *solver_assertions(const solver *s)
{
    return &s->assertions;
}

/* ---- Checks ---- */

answer solver_check_minimizing(solver *s, const term *assumptions, uint32_t count, term objective,
                               local_minimum *result)
{
    s->env->counters.checks++;
    s->has_checked = true;
    s->at_start = effort_so_far(s->env);
    s->engine_age++;
    s->assumptions.count = 0;
    vec_append(s->pool, &s->assumptions, assumptions, count);
    s->core.count = 0;
    arena_clear(&s->numbers);
    tracer *t = tracer_of(s->env);
    if (t)
        trace_check_start(t, s->assertions.count, count);

    check_call c = {
        s, objective, {.random = s->random, .numbers = &s->numbers}, .answer = ANSWER_UNKNOWN};
    if (env_spend(s->env, 0)) /* so that callers in a loop do not build an engine each time */
        c.request.reason = limits_reason(s->env);
    bool finished = c.request.reason || with_engine(s, run_check_in_turns, &c);
    s->preferences.count = 0;
    if (s->rival.engine)
        pool_free(s->rival.engine->pool);
    s->rival = (parked_engine){0};
    s->restates = false;
    if (!finished) {
        pass_on_lack_of_memory(s);
        c.answer = ANSWER_UNKNOWN;
        c.request.reason = s->env->failure.message;
    }
    if (c.answer == ANSWER_UNKNOWN) {
        s->reason.length = 0;
        text_add(&s->reason, c.request.reason);
        text_string(&s->reason);
    }
    if (t)
        trace_check_end(t, c.answer, solver_reason(s));
    if (result)
        *result = c.request.minimum;
    return c.answer;
}

answer solver_check(solver *s, const term *assumptions, uint32_t count)
{
    return solver_check_minimizing(s, assumptions, count, NO_TERM, NULL);
}

const char *solver_reason(const solver *s)
{
    return s->reason.bytes ? s->reason.bytes : "";
}

model *solver_model(solver *s)
{
    if (!s->model)
        s->model = model_new(s->pool, s->terms);
    return s->model;
}

const term_vec *solver_core(const solver *s)
{
    return &s->core;
}

/* By deletion. The first `needed` members cannot be left out, so every smaller core starts with
 * them too. */
bool solver_minimize_core(solver *s)
{
    term_vec kept = {0};
    term_vec trial = {0};
    vec_append(s->pool, &kept, s->core.items, s->core.count);
    bool minimal = true;
    for (uint32_t needed = 0; needed < kept.count && !limits_reached(s->env);) {
        trial.count = 0;
        for (uint32_t i = 0; i < kept.count; i++)
            if (i != needed)
                vec_push(s->pool, &trial, kept.items[i]);
        answer without = solver_check(s, trial.items, trial.count);
        minimal &= without != ANSWER_UNKNOWN;
        if (without == ANSWER_UNSAT) {
            kept.count = 0;
            vec_append(s->pool, &kept, s->core.items, s->core.count);
        } else {
            needed++;
        }
    }
    vec_free(s->pool, &trial);
    vec_free(s->pool, &s->core);
    s->core = kept;
    return minimal && !limits_reached(s->env);
}

/* ---- Steering ---- */

void solver_allow_pruning(solver *s)
{
    s->may_prune = true;
}

void solver_keep_words(solver *s)
{
    s->keeps_words = true;
}

void solver_limit_work(solver *s, uint64_t ticks)
{
    s->work_limit = ticks;
}

void solver_prefer(solver *s, term formula)
{
    vec_push(s->pool, &s->preferences, formula);
}

void solver_randomize(solver *s, rng *random)
{
    s->random = random;
}
