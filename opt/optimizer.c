/* Sessions, and the priorities among objectives. */
#include "opt/session.h"

enum { EPSILON_DENOMINATOR = 1000000, DEFAULT_MAX_LENGTH = 64 };

value_order value_order_default(bool greatest)
{
    return (value_order){.greatest = greatest,
                         .epsilon = {.top = 1, .extra = EPSILON_DENOMINATOR - 1},
                         .low = num_of(INT32_MIN),
                         .high = num_of(INT32_MAX),
                         .max_length = DEFAULT_MAX_LENGTH};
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

void optimizer_adopt(optimizer *o)
{
    model_copy(o->best, solver_model(o->solver));
    vec_each (r, &o->records) {
        num now = model_number(o->best, r->term);
        if (num_less(now, r->least))
            r->least = num_copy(&o->numbers, now);
    }
}

void optimizer_give_up(optimizer *o)
{
    const char *reason = solver_reason(o->solver);
    if (!o->reason)
        o->reason = arena_string(&o->numbers, reason, strlen(reason));
}

answer optimizer_peek(optimizer *o, term formula)
{
    if (formula == FALSE_TERM)
        return ANSWER_UNSAT;
    o->env->counters.opt_probes++;
    vec_push(o->pool, &o->assumed, formula);
    uint32_t count = o->assumed.count--;
    answer result = solver_check(o->solver, o->assumed.items, count - (formula == TRUE_TERM));
    if (result == ANSWER_UNKNOWN)
        optimizer_give_up(o);
    return result;
}

answer optimizer_probe(optimizer *o, term formula)
{
    answer result = optimizer_peek(o, formula);
    if (result == ANSWER_SAT)
        optimizer_adopt(o);
    return result;
}

bool optimizer_try(optimizer *o, term formula)
{
    if (!model_holds(o->best, formula) && optimizer_probe(o, formula) != ANSWER_SAT)
        return false;
    optimizer_keep(o, formula);
    return true;
}

answer optimizer_start(optimizer *o, solver *s, const term *assumptions, uint32_t count)
{
    o->solver = s;
    o->reason = NULL;
    o->assumed.count = 0;
    o->records.count = 0;
    o->elements.count = 0;
    arena_clear(&o->numbers);
    model_clear(o->best);
    vec_append(o->pool, &o->assumed, assumptions, count);
    return optimizer_probe(o, TRUE_TERM);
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
        const preference *wish = &goal->preferences.items[i];
        term weight = term_constant(ts, wish->weight);
        penalties[i] =
            term_ite(ts, wish->formula, term_coerce(ts, zero, sort_of(ts, weight)), weight);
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

/* Every model found for one objective also counts for all the others. */
static void meet_apart(optimizer *o, const objective *goals, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        term cost = cost_of(o, &goals[i]);
        vec_push(o->pool, &o->records, (record){cost, optimizer_value(o, cost)});
    }
    uint32_t kept = o->assumed.count;
    for (uint32_t i = 0; i < count; i++) {
        o->optima.items[i] = meet_one(o, &goals[i], i ? &o->records.items[i].least : NULL);
        o->assumed.count = kept;
        if (i == 0)
            model_copy(o->spare, o->best);
    }
    o->records.count = 0;
    model_copy(o->best, o->spare);
}

/* Among the models that beat each known point somewhere, the lexicographically best one is on the
 * front, since whatever dominated it would be among them too. */
static bool meet_next_point(optimizer *o, const objective *goals, uint32_t count)
{
    term_store *ts = o->terms;
    term *costs = arena_array(&o->numbers, term, count);
    term *better = arena_array(&o->numbers, term, count);
    term *unbeaten = arena_array(&o->numbers, term, o->front.count / count);
    for (uint32_t i = 0; i < count; i++)
        costs[i] = cost_of(o, &goals[i]);
    for (uint32_t at = 0; at + count <= o->front.count; at += count) {
        for (uint32_t i = 0; i < count; i++)
            better[i] = term_lt(ts, costs[i], term_constant(ts, o->front.items[at + i]));
        unbeaten[at / count] = term_any(ts, better, count);
    }
    if (!optimizer_try(o, term_all(ts, unbeaten, o->front.count / count)))
        return false;
    meet_in_order(o, goals, count);
    for (uint32_t i = 0; i < count && !o->reason; i++) {
        num reached = num_copy(&o->lasting, model_number(o->best, costs[i]));
        vec_push(o->pool, &o->front, reached);
    }
    return true;
}

const optimum *optimizer_meet(optimizer *o, const objective *objectives, uint32_t count,
                              priority how)
{
    vec_extend(o->pool, &o->optima, (size_t)count + 1);
    if (count == 0 || how == PRIORITY_LEX)
        meet_in_order(o, objectives, count);
    else if (how == PRIORITY_BOX)
        meet_apart(o, objectives, count);
    else if (!meet_next_point(o, objectives, count))
        return NULL;
    return o->optima.items;
}
