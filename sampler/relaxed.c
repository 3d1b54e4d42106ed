/* The engine for a part that a circuit could state but for a few operators on strings, or division
 * by a real. The formulas that have those are set aside, and the rest get a plan. A row of that
 * plan is completed by the equations that define strings, and drawn again until what was set aside
 * holds.
 */
#include "sampler/plan.h"
#include "sampler/strings.h"

enum { TRIAL_DRAWS = 400, TRIAL_HITS = 8, MAX_FORMULAS = 256 };

typedef struct {
    uint32_t variable; /* of the part */
    term body;
} derivation;

typedef struct {
    engine engine;
    pool *pool;
    part part;
    plan plan; /* for the variables that are not derived */
    index_vec drawn_variables;
    vec(derivation) derivations;
    term_vec set_aside;
    term_map is_foreign; /* by term: it has a derived variable, or an operator that circuits lack */
    value *drawn;
    model *model;
    const string_preference *avoid;
} relaxed_engine;

static bool attempt(relaxed_engine *e, rng *random, arena *a, value *values)
{
    plan_draw(&e->plan, random, a, e->drawn);
    model_clear(e->model);
    for (uint32_t i = 0; i < e->drawn_variables.count; i++) {
        uint32_t variable = e->drawn_variables.items[i];
        model_set(e->model, e->part.variables[variable], values[variable] = e->drawn[i]);
    }
    vec_each (next, &e->derivations) {
        values[next->variable] = value_copy(a, model_eval(e->model, next->body));
        model_set(e->model, e->part.variables[next->variable], values[next->variable]);
    }
    env_charge(e->pool->env, 16);
    vec_each (formula, &e->set_aside)
        if (!model_holds(e->model, *formula))
            return false;
    return true;
}

/* Harmless parts, such as "-" and "a", can join to a formula. */
static bool has_unwanted_formula(const relaxed_engine *e, const value *values)
{
    vec_each (next, &e->derivations)
        if (e->avoid && is_unwanted_formula(e->avoid, values[next->variable]))
            return true;
    return false;
}

static void draw(engine *self, rng *random, arena *a, value *values)
{
    relaxed_engine *e = (relaxed_engine *)self;
    uint32_t formulas = 0;
    while (!attempt(e, random, a, values) ||
           (has_unwanted_formula(e, values) && ++formulas < MAX_FORMULAS))
        continue;
}

static void restart(engine *self)
{
    plan_restart(&((relaxed_engine *)self)->plan);
}

/* A string is derived only if no definition so far has read it, which rules out cycles. */
static void find_derivations(relaxed_engine *e, const term_map *index_of)
{
    const term_store *ts = e->part.terms;
    walker read = walker_in(e->pool, ts);
    for (uint32_t i = 0; i < e->part.formula_count; i++) {
        term formula = e->part.formulas[i];
        for (uint32_t side = 0; kind_of(ts, formula) == TERM_EQ && side < 2; side++) {
            term variable = term_arg(ts, formula, side), body = term_arg(ts, formula, 1 - side);
            if (kind_of(ts, variable) != TERM_VAR || sort_of(ts, variable) != SORT_STRING ||
                kind_of(ts, body) <= TERM_VAR || term_map_has(&e->is_foreign, variable))
                continue;
            walker_add(&read, body);
            while (walker_next(&read) != NO_TERM)
                continue;
            if (term_map_has(&read.seen, variable))
                continue;
            term_map_set(e->pool, &e->is_foreign, variable, true);
            vec_push(e->pool, &e->derivations,
                     (derivation){term_map_get(index_of, variable, 0), body});
        }
    }
}

static void split_formulas(relaxed_engine *e)
{
    const term_store *ts = e->part.terms;
    walker w = walker_in(e->pool, ts);
    for (uint32_t i = 0; i < e->part.formula_count; i++) {
        walker_add(&w, e->part.formulas[i]);
        for (term t; (t = walker_next(&w)) != NO_TERM;) {
            bool is_foreign =
                kind_of(ts, t) == TERM_DIV || kind_of(ts, t) == TERM_APPLY ||
                (kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) != STRING_LENGTH &&
                 term_data(ts, t) != STRING_IN_REGEX);
            for (uint32_t k = 0; k < term_arity(ts, t); k++)
                is_foreign |= term_map_has(&e->is_foreign, term_arg(ts, t, k));
            if (is_foreign)
                term_map_set(e->pool, &e->is_foreign, t, true);
        }
        if (term_map_has(&e->is_foreign, e->part.formulas[i]))
            vec_push(e->pool, &e->set_aside, e->part.formulas[i]);
        else
            structure_add_formula(&e->plan.structure, e->part.formulas[i]);
    }
}

static bool accepts_often(relaxed_engine *e, uint64_t seed)
{
    rng random = rng_seeded(seed, UINT64_MAX);
    arena a = arena_in(e->pool);
    value *values = pool_array(e->pool, value, e->part.variable_count);
    uint32_t hits = 0;
    plan_restart(&e->plan);
    for (uint32_t i = 0; i < TRIAL_DRAWS && hits < TRIAL_HITS; i++) {
        arena_clear(&a);
        hits += attempt(e, &random, &a, values);
    }
    return hits == TRIAL_HITS;
}

static preparation try_relaxing(pool *parent, const part *of, const sample_request *request)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(of->terms, of->variables[i]) > SORT_STRING &&
            term_var_name(of->terms, of->variables[i]))
            return UNSUITED;
    pool *p = pool_new(parent);
    relaxed_engine *e = pool_make(p, relaxed_engine);
    *e = (relaxed_engine){{"rejection from a relaxation", true, restart, draw, false},
                          p,
                          *of,
                          .plan.structure = structure_in(p, of->terms)};
    term_map index_of = {0};
    for (uint32_t i = 0; i < of->variable_count; i++)
        term_map_set(p, &index_of, of->variables[i], i);
    find_derivations(e, &index_of);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (term_map_has(&e->is_foreign, of->variables[i]))
            continue;
        structure_add_variable(&e->plan.structure, of->variables[i]);
        vec_push(p, &e->drawn_variables, i);
    }
    split_formulas(e);
    e->drawn = pool_array(p, value, of->variable_count);
    e->model = model_new(p, of->terms);
    e->avoid = formula_preference(p, of);
    if (e->set_aside.count == 0 ||
        plan_prepare(&e->plan, of->terms, NULL, 0, request) != ANSWER_SAT ||
        !accepts_often(e, request->seed)) {
        pool_free(p);
        return UNSUITED;
    }
    e->engine.exact = plan_is_exact(&e->plan);
    e->engine.cuts_lengths = plan_cuts_lengths(&e->plan);
    return prepared(&e->engine);
}

preparation prepare_relaxed(pool *p, const part *of, const sample_request *request)
{
    preparation result = try_relaxing(p, of, request);
    if (result.answer == ANSWER_SAT || request->mode == SAMPLE_SPREAD)
        return result;
    /* Uniform strings are nearly all of the greatest length, and may never fit. Spread ones may. */
    sample_request *spread = pool_make(p, sample_request);
    arena a = arena_in(p);
    *spread = *request;
    request_range(request, &a, &spread->range_low, &spread->range_high);
    spread->has_range = true;
    spread->mode = SAMPLE_SPREAD;
    result = try_relaxing(p, of, spread);
    if (result.answer == ANSWER_SAT)
        result.engine->exact = false;
    return result;
}
