/* Functions with a body, by bounded unfolding (Suter, Köksal and Kuncak, 2011).
 *
 * To the solver a call is uninterpreted until a lemma equates it with its body. The check follows
 * the branches that the candidate takes, as the evaluator will, and unfolds the calls that it
 * meets. Past the bound on depth it forbids the branch instead, under an assumption that can be
 * widened.
 *
 * Calls inside unfolded bodies go to a *twin* of the function. That keeps them apart from the calls
 * in assertions, which are always followed.
 */
#include "theories/candidate.h"
#include "theories/datatypes/result_bounds.h"

/* The first bound on depth; a larger one saves rounds, and unfolds calls that may not matter. */
enum { FIRST_DEPTH = 4 };

/* The conditions on the way to a term, as a list of indices from 1. */
typedef struct {
    term condition;
    uint32_t previous;
} route;

typedef struct {
    term term;
    uint32_t depth; /* how many branches lead to it; calls without any cost nothing */
    uint32_t route;
    bool fresh; /* in a body that the solver has not seen yet, so without a value */
} pending_term;

typedef struct {
    theory_host *host;
    term_store *terms;
    scoped_terms calls;
    map function_of_twin;
    map body_of; /* by call of a twin; kept for one check */
    substitution instance;
    walker walker;
    term_map visited;
    vec(route) routes;
    vec(pending_term) visits;
    implication lemma;
    result_bounds result_bounds;
    uint32_t depth_bound, unfoldings;
} recursion;

static bool is_call(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_APPLY && term_definition(ts, term_data(ts, t));
}

static term twin_call(recursion *r, term function, const term *args)
{
    term twin = term_skolem(r->terms, sort_of(r->terms, function), SKOLEM_OTHER, function, 0);
    map_put(r->host->pool, &r->function_of_twin, twin, function);
    return term_apply(r->terms, twin, args);
}

/* A twin's call that is about to be encoded, with a lemma on the range of its result. */
static term bounded_twin_call(recursion *r, term function, const term *args)
{
    term call = twin_call(r, function, args);
    term bounds = result_bounds_formula(&r->result_bounds, function, call);
    if (bounds != TRUE_TERM)
        r->host->add_lemma(r->host, bounds);
    return call;
}

static term instantiate(recursion *r, term function, term call)
{
    term_store *ts = r->terms;
    const definition defined = *term_definition(ts, function);
    substitution_clear(&r->instance);
    for (uint32_t i = 0; i < term_arity(ts, call); i++)
        substitution_bind(&r->instance, defined.parameters[i], term_arg(ts, call, i));
    term_vec args = {0};
    walker_forget(&r->walker);
    walker_add(&r->walker, defined.body);
    for (term t; (t = walker_next(&r->walker)) != NO_TERM;) {
        if (!is_call(ts, t))
            continue;
        args.count = 0;
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            vec_push(r->host->pool, &args, substitute(&r->instance, term_arg(ts, t, i)));
        substitution_bind(&r->instance, t, bounded_twin_call(r, term_data(ts, t), args.items));
    }
    vec_free(r->host->pool, &args);
    return term_coerce(ts, substitute(&r->instance, defined.body), sort_of(ts, call));
}

static term within_bound(recursion *r)
{
    return term_skolem(r->terms, SORT_BOOL, SKOLEM_OTHER, NO_TERM, r->depth_bound);
}

static void schedule(recursion *r, pending_term from, term t)
{
    if (term_map_has(&r->visited, t))
        return;
    term_map_set(r->host->pool, &r->visited, t, 0);
    from.term = t;
    vec_push(r->host->pool, &r->visits, from);
}

static bool forbid_route(recursion *r, uint32_t last)
{
    for (uint32_t i = last; i; i = r->routes.items[i].previous)
        premise(&r->lemma, r->routes.items[i].condition);
    premise(&r->lemma, within_bound(r));
    return conclude_lemma(&r->lemma, FALSE_TERM);
}

static void follow_call(recursion *r, pending_term v, term function)
{
    theory_host *host = r->host;
    term body = map_get(&r->body_of, v.term);
    if (body == MAP_NONE) {
        if (v.depth >= r->depth_bound && forbid_route(r, v.route))
            return;
        if (r->unfoldings++ >= (uint32_t)host->pool->env->options.max_unfoldings) {
            host->give_up(host, "a recursive function needs too many unfoldings");
            return;
        }
        body = instantiate(r, function, v.term);
        map_add(host->pool, &r->body_of, v.term, body);
        v.fresh |= host->add_lemma(host, term_eq(r->terms, v.term, body));
    }
    schedule(r, v, body);
}

/* Extends the route by the truth of a condition; false if the candidate has none for it yet. */
static bool take_branch(recursion *r, pending_term *v, term condition, bool *holds)
{
    schedule(r, *v, condition);
    if (v->fresh || r->host->split(r->host, condition))
        return false;
    *holds = candidate_holds(r->host, condition);
    route step = {*holds ? condition : term_not(r->terms, condition), v->route};
    v->depth++;
    v->route = r->routes.count;
    vec_push(r->host->pool, &r->routes, step);
    return true;
}

static void follow(recursion *r, pending_term v)
{
    term_store *ts = r->terms;
    term_kind kind = kind_of(ts, v.term);
    uint32_t arity = term_arity(ts, v.term);
    const term *args = term_args(ts, v.term);
    bool holds;
    if (kind == TERM_ITE) {
        if (take_branch(r, &v, args[0], &holds))
            schedule(r, v, args[holds ? 1 : 2]);
    } else if (kind == TERM_AND || kind == TERM_OR) {
        for (uint32_t i = 0; i < arity; i++) {
            if (!take_branch(r, &v, args[i], &holds) || holds == (kind == TERM_OR))
                break;
        }
    } else {
        for (uint32_t i = 0; i < arity; i++)
            schedule(r, v, args[i]);
    }
    term function =
        kind == TERM_APPLY ? map_get(&r->function_of_twin, term_data(ts, v.term)) : MAP_NONE;
    if (function != MAP_NONE)
        follow_call(r, v, function);
}

static void check_classes(void *self)
{
    recursion *r = self;
    term_map_clear(&r->visited);
    r->routes.count = r->visits.count = 0;
    vec_extend(r->host->pool, &r->routes, 1);
    vec_each (call, &r->calls.terms)
        schedule(r, (pending_term){0},
                 twin_call(r, term_data(r->terms, *call), term_args(r->terms, *call)));
    for (uint32_t i = 0; i < r->visits.count; i++) {
        env_charge(r->host->pool->env, 10);
        follow(r, r->visits.items[i]);
    }
}

static void register_term(void *self, term t)
{
    recursion *r = self;
    if (!is_call(r->terms, t))
        return;
    vec_push(r->host->pool, &r->calls.terms, t);
    term twin = bounded_twin_call(r, term_data(r->terms, t), term_args(r->terms, t));
    r->host->add_lemma(r->host, term_eq(r->terms, t, twin));
}

static void begin_check(void *self)
{
    recursion *r = self;
    r->depth_bound = FIRST_DEPTH;
    r->unfoldings = 0;
    map_clear(&r->body_of);
}

static term assumed_bound(void *self)
{
    return within_bound(self);
}

static const char *widen(void *self)
{
    recursion *r = self;
    r->depth_bound *= 2;
    if (r->depth_bound > (uint32_t)r->host->pool->env->options.max_call_depth)
        return "a recursive function needs deeper unfolding";
    return NULL;
}

static void *create(theory_host *host)
{
    recursion *r = pool_make(host->pool, recursion);
    r->host = host;
    r->terms = host->terms;
    r->instance = substitution_in(host->pool, host->terms);
    r->walker = walker_in(host->pool, host->terms);
    r->lemma = (implication){.pool = host->pool, .host = host};
    r->result_bounds = (result_bounds){.pool = host->pool, .terms = host->terms};
    begin_check(r);
    return r;
}

static void push(void *self)
{
    recursion *r = self;
    scoped_push(r->host->pool, &r->calls);
}

static void pop(void *self)
{
    recursion *r = self;
    scoped_pop(&r->calls);
    map_clear(&r->function_of_twin);
    result_bounds_forget(&r->result_bounds);
    map_clear(&r->body_of);
}

const extension recursion_extension = {
    .create = create,
    .register_term = register_term,
    .check_classes = check_classes,
    .begin_check = begin_check,
    .bound = assumed_bound,
    .widen = widen,
    .push = push,
    .pop = pop,
};
