#include "sampler/recoding/recoding.h"

/* A trial passes with so many solutions. Its cost counts only after so many draws. */
enum { TRIAL_HITS = 8, LEAST_TRIAL_DRAWS = 64 };

/* ---- Drawing ---- */

static bool attempt(recoding *r, rng *random, arena *a, value *values)
{
    const part *of = &r->part;
    const components *st = &r->plan.components;
    env_charge(r->pool->env, 16 + 4 * (uint64_t)st->members.count);
    plan_draw(&r->plan, random, a, r->drawn);
    model_clear(r->codes);
    for (uint32_t i = 0; i < st->members.count; i++)
        model_set(r->codes, st->members.items[i].variable, r->drawn[i]);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        term meaning = r->meanings.items[i];
        values[i] = meaning ? value_copy(a, model_eval(r->codes, meaning))
                            : value_default(a, of->terms, sort_of(of->terms, of->variables[i]));
    }
    if (r->finish && !r->finish(r, random, a, values))
        return false;
    model_clear(r->decoded);
    for (uint32_t i = 0; i < of->variable_count; i++)
        model_set(r->decoded, of->variables[i], values[i]);
    vec_each (formula, &r->checked)
        if (!model_holds(r->decoded, *formula))
            return false;
    return true;
}

/* Harmless parts, such as "-" and "a", can join to a spreadsheet formula. */
static bool has_unwanted_formula(const recoding *r, const value *values)
{
    for (uint32_t i = 0; r->avoid && i < r->part.variable_count; i++)
        if (r->meanings.items[i] != r->part.variables[i] && values[i].kind == VALUE_STRING &&
            is_unwanted_formula(r->avoid, values[i]))
            return true;
    return false;
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    enum { MAX_FORMULAS = 256 }; /* rows with one that are dropped before one is let through */
    recoding *r = (recoding *)self;
    arena_mark start = arena_here(a);
    for (uint32_t formulas = 0;; arena_rewind(a, start))
        if (attempt(r, random, a, values) &&
            (!has_unwanted_formula(r, values) || ++formulas == MAX_FORMULAS))
            return;
}

static void restart(sampling_engine *self)
{
    plan_restart(&((recoding *)self)->plan);
}

/* ---- Preparing ---- */

void *recoding_new(pool *parent, size_t size, const char *name, const part *of,
                   const sample_request *request)
{
    pool *p = pool_new(parent);
    recoding *r = pool_alloc_zero(p, size);
    *r = (recoding){{name, true, restart, draw, 0}, p, *of, .request = *request};
    vec_append(p, &r->meanings, of->variables, of->variable_count);
    vec_append(p, &r->checked, of->formulas, of->formula_count);
    return r;
}

static bool is_affordable(recoding *r)
{
    const env *e = r->pool->env;
    uint64_t start = e->budget.work, cost = (uint64_t)e->options.sample_exact_cost;
    rng random = rng_seeded(r->request.seed, UINT64_MAX);
    arena a = arena_in(r->pool);
    value *values = pool_array(r->pool, value, r->part.variable_count);
    uint32_t hits = 0;
    plan_restart(&r->plan);
    for (uint32_t draws = 0; hits < TRIAL_HITS; draws++) {
        bool is_costly =
            draws >= LEAST_TRIAL_DRAWS && e->budget.work - start > cost * (TRIAL_HITS + hits);
        if (r->trial_draws > 0 ? draws == r->trial_draws : is_costly)
            return false;
        arena_clear(&a);
        hits += attempt(r, &random, &a, values);
    }
    return true;
}

preparation recoding_prepare(recoding *r)
{
    term_store *ts = r->part.terms;
    components *st = &r->plan.components;
    *st = components_in(r->pool, ts);
    vec_each (code, &r->codes_in_order)
        components_add_variable(st, *code);
    walker w = walker_in(r->pool, ts);
    vec_each (meaning, &r->meanings) {
        if (*meaning != NO_TERM)
            walker_add(&w, *meaning);
        for (term t; (t = walker_next(&w)) != NO_TERM;)
            if (kind_of(ts, t) == TERM_VAR && !term_map_has(&st->member_in, t))
                components_add_variable(st, t);
    }
    vec_each (formula, &r->formulas)
        components_add_conjuncts(st, *formula);
    if (plan_prepare(&r->plan, r->targets.items, r->targets.count, &r->request) != ANSWER_SAT)
        return recoding_abandon(r);
    r->drawn = pool_array(r->pool, value, st->members.count + 1);
    r->codes = model_new(r->pool, ts);
    r->decoded = model_new(r->pool, ts);
    r->engine.exact &= r->plan.is_exact;
    r->engine.shortfalls = r->plan.shortfalls;
    bool never_redraws = r->checked.count == 0 && !r->finish;
    return never_redraws || is_affordable(r) ? prepared(&r->engine) : recoding_abandon(r);
}

preparation recoding_abandon(recoding *r)
{
    pool_free(r->pool);
    return UNSUITED;
}
