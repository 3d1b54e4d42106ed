/* The loop around the SAT core: search, inspect the candidate, add what it lacked, search again. */
#include "base/trace.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"
#include "theories/certify.h"

static void assume_bound(engine *e, hosted_extension *p)
{
    term bound = p->methods->bound ? p->methods->bound(p->self) : NO_TERM;
    p->bound = NO_LITERAL;
    if (bound == NO_TERM)
        return;
    if (!scoped_has(&e->literals, bound))
        sat_backtrack_to_root(e->core);
    p->bound = encode_formula(e, bound);
    vec_push(e->pool, &e->assumed, p->bound);
}

/* Shared numbers that a candidate made equal are first tried as equal, which moves no value. That
 * can lead into a corner where a model is hard to find or to rule out. So each time that the core
 * pauses without a candidate, these splits are tried the other way. */
typedef struct {
    term_vec equations;
    uint32_t steered; /* how many have been given their phase */
    bool tries_unequal;
} number_splits;

static void note_splits(engine *e, number_splits *splits)
{
    const term_store *ts = e->terms;
    if (e->extensions[EXTENSION_STRINGS].methods || !e->env->options.reverse_splits)
        return;
    vec_each (split, &e->pending_splits)
        if (kind_of(ts, *split) == TERM_EQ && sort_is_numeric(sort_of(ts, term_arg(ts, *split, 0))))
            vec_push(e->pool, &splits->equations, *split);
    if (!splits->tries_unequal)
        splits->steered = splits->equations.count;
}

static void steer_splits(engine *e, number_splits *splits)
{
    for (; splits->steered < splits->equations.count; splits->steered++) {
        literal equal = known_literal(e, splits->equations.items[splits->steered]);
        sat_set_phase(e->core, negate_if(equal, splits->tries_unequal));
        sat_prioritize(e->core, var_of(equal));
    }
}

static void reverse_splits(engine *e, number_splits *splits)
{
    splits->tries_unequal = !splits->tries_unequal;
    splits->steered = 0;
    if (splits->equations.count > 0)
        sat_backtrack_to_root(e->core);
}

static bool has_pending(const engine *e)
{
    return e->pending_lemmas.count > 0 || e->pending_splits.count > 0 ||
           e->pending_circuits.count > 0;
}

static void add_pending(engine *e)
{
    if (has_pending(e))
        sat_backtrack_to_root(e->core);
    define_pending(e);
}

static void gather_assumptions(engine *e, const engine_request *q)
{
    e->assumed.count = 0;
    vec_each (scope, &e->scopes)
        if (literal_exists(scope->selector))
            vec_push(e->pool, &e->assumed, scope->selector);
    vec_append(e->pool, &e->assumed, q->assumptions, q->count);
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods)
            assume_bound(e, p);
    add_pending(e);
}

/* Relaxes the bounds that an `unsat` rests on. False if there are none, so that it stands. */
static bool widen_bounds(engine *e)
{
    bool widened = false;
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++) {
        bool in_core = false;
        vec_each (l, sat_core(e->core))
            in_core |= p->methods && same_literal(*l, p->bound);
        const char *refusal = in_core ? p->methods->widen(p->self) : NULL;
        if (refusal)
            e->gave_up = refusal;
        widened |= in_core;
    }
    return widened;
}

static void state_hot_congruences(engine *e)
{
    term_store *ts = e->terms;
    term_vec clause = {0};
    for (enode_pair pair; egraph_take_hot_congruence(e->graph, &pair);) {
        term a = egraph_term(e->graph, pair.a);
        term b = egraph_term(e->graph, pair.b);
        clause.count = 0;
        for (uint32_t i = 0; i < term_arity(ts, a); i++)
            vec_push(e->pool, &clause, term_ne(ts, term_arg(ts, a, i), term_arg(ts, b, i)));
        vec_push(e->pool, &clause, term_eq(ts, a, b));
        CERTIFY(egraph_certify_congruence(e->graph, pair, &clause));
        term congruence = term_any(ts, clause.items, clause.count);
        if (request_lemma(e, congruence))
            trace_lemma(e, "equality", congruence);
    }
    vec_free(e->pool, &clause);
}

static bool may_minimize(const engine *e)
{
    return !e->extensions[EXTENSION_PRODUCTS].methods &&
           !e->extensions[EXTENSION_STRINGS].methods && !e->extensions[EXTENSION_RECURSION].methods;
}

static void choose_numbers(engine *e, engine_request *q)
{
    bool minimizes = q->objective != NO_TERM && may_minimize(e);
    q->minimum = (local_minimum){0};
    if (q->random && e->arith)
        arith_shuffle(e->arith, q->random);
    if (minimizes) {
        arith_optimum best = arith_minimize(e->arith, encode_sum(e, q->objective, NO_TERM));
        q->minimum = (local_minimum){best.unbounded, num_copy(q->numbers, best.reached),
                                     .strict = best.strict};
    }
    start_candidate(e, !minimizes);
    if (q->objective != NO_TERM && !minimizes)
        q->minimum.reached = num_copy(q->numbers, candidate_value(e, q->objective).number);
}

static bool is_out_of_work(engine *e, const engine_request *q)
{
    return env_spend(e->env, 1) || quota_is_spent(e->env, q->quota);
}

static bool is_last_product_round(const engine *e, const engine_request *q)
{
    return q->last_product_round > 0 &&
           e->env->counters.arith_product_rounds >= q->last_product_round;
}

/* Beside the e-graph, the core stops after `*pause` ticks, and ever less often, to take in the
 * congruences that conflicts keep using. It also stops for a lemma of a plug-in. ANSWER_UNKNOWN
 * then means that it should be called again.
 */
static answer run_core(engine *e, const engine_request *q, uint64_t *pause)
{
    bool pauses = e->graph && e->env->options.ackermann_uses > 0;
    work_quota until_pause = quota_of(e->env, pauses ? *pause : 0);
    sat_limit_work(e->core, quota_tighter(q->quota, until_pause));
    answer result = sat_solve(e->core, e->assumed.items, e->assumed.count);
    if (result != ANSWER_UNKNOWN || is_out_of_work(e, q))
        return result;
    if (quota_is_spent(e->env, until_pause)) {
        state_hot_congruences(e);
        *pause += *pause / 4 + 1;
    } else if (e->pending_lemmas.count == 0) {
        e->gave_up = "incomplete arithmetic";
    }
    return result;
}

/* A candidate that has some products wrong is often a model all the same, with their true values.
 * So is one that is wrong about a plug-in whose verdict does not matter. */
static bool is_model_anyway(engine *e, engine_request *q)
{
    for (uint32_t i = 2; i-- > 0;)
        vec_each (formula, q->formulas[i])
            if (!model_holds(e->model, *formula))
                return false;
    if (e->plugged.count > 0)
        q->minimum = (local_minimum){0};
    if (q->objective != NO_TERM)
        q->minimum.reached = num_copy(q->numbers, model_number(e->model, q->objective));
    return true;
}

/* Whether a candidate that the theories accept gives a model. */
static bool finish_candidate(engine *e, engine_request *q)
{
    if (e->bits)
        check_postponed(e);
    build_model(e);
    if (e->pending_circuits.count == 0) {
        literal wrong = find_wrong_verdict(e, q);
        if (!literal_exists(wrong))
            return true;
        if (sat_level_of(e->core, var_of(wrong)) <= e->assumed.count)
            return false; /* no decision led to it, so it matters */
    } else if (q->minimum.unbounded || q->minimum.strict) {
        return false; /* that this point is a model would say nothing of the others */
    }
    if (!is_model_anyway(e, q))
        return false;
    e->pending_circuits.count = 0;
    e->gave_up = NULL;
    return true;
}

static answer search_for_candidates(engine *e, engine_request *q, number_splits *splits)
{
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods && p->methods->begin_check)
            p->methods->begin_check(p->self);
    e->collision_tries = 0;
    uint64_t pause = (uint64_t)e->env->options.ackermann_pause;
    uint64_t patience = (uint64_t)e->env->options.counters_after;
    uint64_t counters_due = patience > 0 ? e->env->counters.arith_conflicts + patience : UINT64_MAX;
    for (; !e->gave_up && !is_out_of_work(e, q); add_pending(e)) {
        gather_assumptions(e, q);
        steer_splits(e, splits);
        answer result = run_core(e, q, &pause);
        if (result == ANSWER_UNKNOWN)
            reverse_splits(e, splits);
        if (result == ANSWER_UNKNOWN && e->graph &&
            e->env->counters.arith_conflicts >= counters_due) {
            sat_backtrack_to_root(e->core);
            add_counter_atoms(e);
            counters_due = UINT64_MAX;
        }
        if (result == ANSWER_UNSAT && !widen_bounds(e))
            return ANSWER_UNSAT;
        if (result != ANSWER_SAT)
            continue;
        choose_numbers(e, q);
        if (e->extensions[EXTENSION_PRODUCTS].methods && !e->graph) {
            build_model(e);
            if (is_model_anyway(e, q))
                return ANSWER_SAT;
        }
        uint64_t rounds = e->env->counters.arith_product_rounds;
        if (!accept_candidate(e) || (q->minimum.unbounded && !accept_ray(e))) {
            if (e->env->counters.arith_product_rounds > rounds && is_last_product_round(e, q))
                e->gave_up = "nonlinear arithmetic: the lemmas did not converge";
            note_splits(e, splits);
            continue;
        }
        if (finish_candidate(e, q))
            return ANSWER_SAT;
    }
    q->reason = e->gave_up ? e->gave_up : limits_reason(e->env);
    e->gave_up = NULL;
    return ANSWER_UNKNOWN;
}

/* Arithmetic may see values without end, or ever closer to a bound, which a plug-in would reject.
 * So that is believed only if it stays so while all that the plug-ins judge keeps its value. */
static answer confirm_open_minimum(engine *e, engine_request *q, number_splits *splits)
{
    literal_vec assumptions = {0};
    vec_append(e->pool, &assumptions, q->assumptions, q->count);
    pin_judged_operands(e, &assumptions);
    engine_request pinned = *q;
    pinned.assumptions = assumptions.items;
    pinned.count = assumptions.count;
    answer result = search_for_candidates(e, &pinned, splits);
    vec_free(e->pool, &assumptions);
    pinned.minimum.is_open = q->minimum.unbounded && !pinned.minimum.unbounded;
    q->minimum = pinned.minimum;
    q->reason = result == ANSWER_UNSAT ? "incomplete: a model was not found again" : pinned.reason;
    return result == ANSWER_SAT ? ANSWER_SAT : ANSWER_UNKNOWN;
}

static answer search_with_plugins(engine *e, engine_request *q, number_splits *splits)
{
    if (e->propagators)
        start_propagators(e->propagators);
    answer result = search_for_candidates(e, q, splits);
    add_pending(e);
    if (result == ANSWER_SAT && q->objective != NO_TERM &&
        (q->minimum.unbounded || q->minimum.strict))
        result = confirm_open_minimum(e, q, splits);
    add_pending(e);
    if (e->propagators)
        stop_propagators(e->propagators);
    return result;
}

answer engine_search(engine *e, engine_request *q)
{
    trace_turn(e->env, "search");
    e->formulas = q->formulas;
    number_splits splits = {0};
    answer result = e->plugged.count > 0 ? search_with_plugins(e, q, &splits)
                                         : search_for_candidates(e, q, &splits);
    vec_free(e->pool, &splits.equations);
    if (e->ranges)
        pool_free(e->ranges->pool);
    e->ranges = NULL;
    return result;
}
