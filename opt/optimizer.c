/* Sessions, and the priorities among objectives. */
#include "analysis/ranges/ranges.h"
#include "opt/internal.h"

enum { EPSILON_DENOMINATOR = 1000000, ORDER_MAX_LENGTH = 64 };

value_order value_order_default(bool greatest)
{
    return (value_order){.greatest = greatest,
                         .epsilon = {.top = 1, .extra = EPSILON_DENOMINATOR - 1},
                         .low = num_of(INT32_MIN),
                         .high = num_of(INT32_MAX),
                         .max_length = ORDER_MAX_LENGTH};
}

optimizer *optimizer_new(pool *parent, term_store *ts)
{
    pool *p = pool_new(parent);
    optimizer *o = pool_make(p, optimizer);
    *o = (optimizer){.pool = p,
                     .terms = ts,
                     .env = ts->env,
                     .best = model_new(p, ts),
                     .spare = model_new(p, ts),
                     .numbers = arena_in(p),
                     .lasting = arena_in(p),
                     .sum = linear_in(p, ts),
                     .walker = walker_in(p, ts),
                     .epsilon = value_order_default(false).epsilon};
    return o;
}

void optimizer_free(optimizer *o)
{
    if (o)
        pool_free(o->pool);
}

void optimizer_set_epsilon(optimizer *o, num epsilon)
{
    o->epsilon = epsilon;
}

void optimizer_forget_front(optimizer *o)
{
    o->front.count = 0;
    arena_clear(&o->lasting);
}

model *optimizer_model(optimizer *o)
{
    return o->best;
}

const char *optimizer_reason(const optimizer *o)
{
    return o->reason;
}

/* ---- Checks ---- */

bool optimizer_must_stop(optimizer *o)
{
    bool is_stopped = env_spend_unpaused(o->env, 1);
    if (is_stopped && !o->reason)
        o->reason = limits_reason(o->env);
    return is_stopped;
}

void optimizer_adopt(optimizer *o)
{
    if (o->propagation)
        propagation_adopt(o);
    else
        model_copy(o->best, o->found);
    o->has_best = true;
    vec_each (r, &o->records) {
        num now = model_number(o->best, r->term);
        if (num_less(now, r->least))
            r->least = num_copy(&o->numbers, now);
    }
}

answer optimizer_call_solver(optimizer *o, const optimizer_question *q, work_quota allowed)
{
    if (quota_is_spent(o->env, allowed))
        return ANSWER_UNKNOWN;
    o->env->counters.opt_probes++;
    if (allowed.end > 0)
        solver_limit_work(o->solver, allowed.end - o->env->budget.work);
    bool paused = limits_pause(o->env, false);
    answer result =
        solver_check_minimizing(o->solver, o->assumed.items, q->count, q->lowered, q->found);
    limits_pause(o->env, paused);
    if (allowed.end > 0)
        solver_limit_work(o->solver, 0);
    o->found = solver_model(o->solver);
    propagation_note_check(o);
    return result;
}

static answer ask(optimizer *o, const optimizer_question *q, uint64_t ticks, bool may_prune)
{
    ticks = ticks > 0 ? ticks : o->check_ticks;
    work_quota allowed = quota_tighter(o->quota, quota_of(o->env, ticks));
    o->is_least = false;
    answer result = (may_prune ? optimizer_take_turns : optimizer_call_solver)(o, q, allowed);
    if (result != ANSWER_UNKNOWN)
        return result;
    o->gave_up |= ticks == 0 || quota_is_spent(o->env, o->quota);
    if (!o->reason && (allowed.end == 0 || limits_reached(o->env))) {
        const char *reason =
            limits_reached(o->env) ? limits_reason(o->env) : solver_reason(o->solver);
        o->reason = arena_string(&o->numbers, reason, strlen(reason));
    }
    return result;
}

answer optimizer_solve(optimizer *o, uint32_t count, uint64_t ticks, term lowered,
                       local_minimum *found)
{
    return ask(o, &(optimizer_question){count, lowered, found}, ticks, false);
}

answer optimizer_decide(optimizer *o, uint32_t count, uint64_t ticks, term lowered,
                        local_minimum *found)
{
    bool may_prune = o->env->options.opt_prune && propagation_is_nonlinear(o);
    return ask(o, &(optimizer_question){count, lowered, found}, ticks, may_prune);
}

answer optimizer_check(optimizer *o, term formula, uint64_t ticks)
{
    if (formula == FALSE_TERM)
        return ANSWER_UNSAT;
    uint32_t count = formula == TRUE_TERM ? o->assumed.count : optimizer_stage(o, formula);
    answer result = propagation_decide(o, count);
    return result == ANSWER_UNKNOWN ? optimizer_decide(o, count, ticks, NO_TERM, NULL) : result;
}

answer optimizer_move_to(optimizer *o, term formula)
{
    answer result = optimizer_check(o, formula, 0);
    if (result == ANSWER_SAT)
        optimizer_adopt(o);
    return result;
}

bool optimizer_keep_if_possible(optimizer *o, term formula)
{
    bool paused = limits_pause(o->env, true);
    bool holds = model_holds(o->best, formula) || optimizer_move_to(o, formula) == ANSWER_SAT;
    if (holds)
        optimizer_keep(o, formula);
    limits_pause(o->env, paused);
    return holds;
}

void optimizer_in_scope(optimizer *o, void (*work)(void *), void *argument)
{
    solver_push(o->solver);
    bool is_done = env_protect(o->env, work, argument);
    solver_pop(o->solver);
    if (!is_done)
        env_fail_again(o->env);
}

static void reset_session(optimizer *o, solver *s, const term *assumptions, uint32_t count)
{
    o->solver = s;
    o->reason = NULL;
    o->check_ticks = 0;
    o->pruning_luck = 0;
    o->quota = (work_quota){0};
    o->has_best = o->gave_up = o->aim.inset = false;
    o->assumed.count = o->unchanged = o->aim.hints.count = 0;
    o->records.count = 0;
    o->elements.count = o->definitions_read = 0;
    term_map_clear(&o->definitions);
    arena_clear(&o->numbers);
    model_clear(o->best);
    vec_append(o->pool, &o->assumed, assumptions, count);
    o->given.count = 0;
    vec_append(o->pool, &o->given, assumptions, count);
    if (o->preference_pool)
        pool_free(o->preference_pool);
    o->preference_pool = NULL;
    o->preference = NULL;
    propagation_end(o);
}

/* A set of numbers counts as a constraint for each of its runs. */
static bool is_large_set(const optimizer *o, term formula)
{
    const term_store *ts = o->terms;
    term t = kind_of(ts, formula) == TERM_NOT ? term_arg(ts, formula, 0) : formula;
    return term_arity(ts, t) >= (uint32_t)o->env->options.opt_large &&
           subject_of_set(ts, t) != NO_TERM;
}

static bool needs_propagation(optimizer *o)
{
    uint32_t large = (uint32_t)o->env->options.opt_large;
    const term_vec *assertions = solver_assertions(o->solver);
    if (assertions->count + o->assumed.count >= large || o->best->bindings.count >= large)
        return true;
    vec_each (assertion, assertions)
        if (is_large_set(o, *assertion))
            return true;
    return optimizer_has_products(o);
}

void optimizer_expect(optimizer *o, term formula)
{
    vec_push(o->pool, &o->given, formula);
    if (!o->propagation && is_large_set(o, formula))
        propagation_start(o);
}

static answer begin(optimizer *o, solver *s, const term *assumptions, uint32_t count,
                    bool may_skip_solver)
{
    reset_session(o, s, assumptions, count);
    bool paused = limits_pause(o->env, true);
    if (may_skip_solver && needs_propagation(o))
        propagation_start(o);
    answer result = optimizer_move_to(o, TRUE_TERM);
    if (result == ANSWER_SAT && !o->propagation && needs_propagation(o))
        propagation_start(o);
    limits_pause(o->env, paused);
    return result;
}

void optimizer_return_to(optimizer *o, const model *known)
{
    o->found = solver_model(o->solver);
    model_copy(o->found, known);
    optimizer_adopt(o);
}

void optimizer_start_at(optimizer *o, solver *s, const term *assumptions, uint32_t count,
                        const model *known)
{
    reset_session(o, s, assumptions, count);
    bool paused = limits_pause(o->env, true);
    optimizer_return_to(o, known);
    if (needs_propagation(o))
        propagation_start(o);
    limits_pause(o->env, paused);
}

answer optimizer_start(optimizer *o, solver *s, const term *assumptions, uint32_t count)
{
    return begin(o, s, assumptions, count, false);
}

answer optimizer_start_coreless(optimizer *o, solver *s, const term *assumptions, uint32_t count)
{
    return begin(o, s, assumptions, count, true);
}

/* ---- Objectives ---- */

/* The term that is to be as small as possible. */
static term cost_of(optimizer *o, const objective *goal)
{
    term_store *ts = o->terms;
    if (goal->kind != OBJECTIVE_PREFERENCES)
        return goal->kind == OBJECTIVE_MAXIMIZE ? term_neg(ts, goal->term) : goal->term;
    term zero = term_int(ts, 0);
    if (goal->preferences.count == 0)
        return zero;
    term *penalties = arena_array(&o->numbers, term, goal->preferences.count);
    for (uint32_t i = 0; i < goal->preferences.count; i++) {
        const preference *soft = &goal->preferences.items[i];
        term weight = term_constant(ts, soft->weight);
        penalties[i] =
            term_ite(ts, soft->formula, term_coerce(ts, zero, sort_of(ts, weight)), weight);
    }
    return term_sum(ts, penalties, goal->preferences.count);
}

/* With `known` null, starts from the best model and keeps the optimum. */
static optimum meet_one(optimizer *o, const objective *goal, const num *known)
{
    if (goal->kind == OBJECTIVE_PREFERENCES)
        return optimizer_satisfy(o, goal->preferences.items, goal->preferences.count);
    term cost = cost_of(o, goal);
    optimum least;
    if (!optimizer_satisfy_sum(o, cost, &least)) {
        least = optimizer_descend(o, cost, known ? *known : optimizer_value(o, cost));
        if (!known)
            optimizer_hold(o, cost, least, o->epsilon);
    }
    return goal->kind == OBJECTIVE_MAXIMIZE ? optimum_negated(&o->numbers, least) : least;
}

static void meet_in_order(optimizer *o, const objective *goals, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        bool after_unproved = i > 0 && o->optima.items[i - 1].kind == OPTIMUM_UNPROVED;
        optimum found = meet_one(o, &goals[i], NULL);
        if (after_unproved) {
            num now = optimizer_value(o, cost_of(o, &goals[i]));
            found = (optimum){.kind = OPTIMUM_UNPROVED, .value = now};
            if (goals[i].kind == OBJECTIVE_MAXIMIZE)
                found = optimum_negated(&o->numbers, found);
        }
        o->optima.items[i] = found;
    }
}

/* Whether an objective counts only where the implied one before it is met. */
static bool is_partial(const objective *goals, uint32_t index)
{
    return index > 0 && goals[index - 1].is_implied;
}

/* Every model found for one objective also counts for each other one that always has a value. */
static void meet_apart(optimizer *o, const objective *goals, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        term cost = cost_of(o, &goals[i]);
        vec_push(o->pool, &o->records, (box_record){cost, optimizer_value(o, cost)});
    }
    uint32_t kept = o->assumed.count;
    uint32_t first_stated = goals[0].is_implied ? 1 : 0;
    for (uint32_t i = 0; i < count; i++) {
        const num *known = i == 0 || is_partial(goals, i) ? NULL : &o->records.items[i].least;
        o->optima.items[i] = meet_one(o, &goals[i], known);
        if (!goals[i].is_implied)
            o->assumed.count = kept;
        if (i == first_stated)
            model_copy(o->spare, o->best);
    }
    o->records.count = 0;
    model_copy(o->best, o->spare);
}

/* Adds the best model as a point, and drops the points that it makes needless. */
static void extend_front(optimizer *o, const term *costs, uint32_t count)
{
    num *reached = arena_array(&o->numbers, num, count);
    for (uint32_t i = 0; i < count; i++)
        reached[i] = num_copy(&o->lasting, model_number(o->best, costs[i]));
    uint32_t kept = 0;
    for (uint32_t at = 0; at + count <= o->front.count; at += count) {
        bool needed = false;
        for (uint32_t i = 1; i < count; i++)
            needed |= num_less(o->front.items[at + i], reached[i]);
        for (uint32_t i = 0; needed && i < count; i++)
            o->front.items[kept++] = o->front.items[at + i];
    }
    o->front.count = kept;
    vec_append(o->pool, &o->front, reached, count);
}

/* Among the models that beat each known point somewhere, the lexicographically best one is on the
 * front, since whatever dominated it would be among them too. So points come in order of the first
 * cost, and a new one must beat each older one in another. */
static bool meet_next_point(optimizer *o, const objective *goals, uint32_t count)
{
    term_store *ts = o->terms;
    uint32_t points = o->front.count / count;
    term *costs = arena_array(&o->numbers, term, count);
    term *better = arena_array(&o->numbers, term, count);
    term *beaten = arena_array(&o->numbers, term, points);
    for (uint32_t i = 0; i < count; i++)
        costs[i] = cost_of(o, &goals[i]);
    for (uint32_t point = 0; point < points; point++) {
        const num *known = o->front.items + (size_t)point * count;
        for (uint32_t i = 1; i < count; i++) {
            better[i] = term_not(ts, term_at_least(ts, costs[i], known[i]));
            if (is_partial(goals, i))
                better[i] = term_and(ts, goals[i - 1].preferences.items[0].formula, better[i]);
        }
        beaten[point] = term_any(ts, better + 1, count - 1);
    }
    if (!optimizer_keep_if_possible(o, term_all(ts, beaten, points)))
        return false;
    meet_in_order(o, goals, count);
    if (!o->reason)
        extend_front(o, costs, count);
    return true;
}

const optimum *optimizer_meet(optimizer *o, const objective *objectives, uint32_t count,
                              priority how)
{
    vec_extend(o->pool, &o->optima, (size_t)count + 1);
    bool paused = limits_pause(o->env, true);
    bool found = true;
    if (count == 0 || how == PRIORITY_LEX)
        meet_in_order(o, objectives, count);
    else if (how == PRIORITY_BOX)
        meet_apart(o, objectives, count);
    else
        found = meet_next_point(o, objectives, count);
    limits_pause(o->env, paused);
    return found ? o->optima.items : NULL;
}
