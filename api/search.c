/* Searches: one solution, a bound, or a stream of rows. */
#include "api/context.h"

#include "base/map.h"

pool *api_results_pool(sonde *s)
{
    if (!s->results.pool)
        s->results.pool = pool_new(s->pool);
    return s->results.pool;
}

void api_forget_results(sonde *s)
{
    api_results *r = &s->results;
    if (r->sampler)
        sampler_free(r->sampler);
    if (r->pool)
        pool_free(r->pool);
    s->problem.constraints.count -= r->assumption_count;
    *r = (api_results){0};
    s->has_results = false;
}

static void forget_solution(api_results *r)
{
    r->model = NULL;
    r->row = NULL;
    r->reasons = NULL;
}

static void clear_error(sonde *s)
{
    s->error_is_unread = false;
    s->error[0] = 0;
}

/* Uses the assumptions up, even if it fails. */
static void begin_search(sonde *s)
{
    uint32_t count = s->assumed.count;
    s->assumed.count = 0;
    if (s->has_results)
        api_forget_results(s);
    if (s->statement_was_dropped) {
        s->statement_was_dropped = false;
        api_fail_again(s);
    }
    s->call = CALL_SEARCH;
    s->has_results = true;
    clear_error(s);
    api_start_limits(s);
    for (; s->results.assumption_count < count; s->results.assumption_count++)
        vec_push(s->pool, &s->problem.constraints,
                 (constraint){.formula = s->assumed.items[s->results.assumption_count]});
}

/* A reason makes even a solution only the best so far. */
static sonde_status end_search(sonde *s, answer found, const char *reason)
{
    api_end_limits(s);
    s->has_searched = true;
    s->results.is_unsat = found == ANSWER_UNSAT;
    if (found == ANSWER_UNSAT)
        return SONDE_UNSAT;
    if (found == ANSWER_SAT && !reason)
        return SONDE_SAT;
    return api_give_up(s, reason ? reason : "incomplete");
}

const term *api_last_assumptions(sonde *s)
{
    const problem *p = &s->problem;
    s->operands.count = 0;
    for (uint32_t i = p->constraints.count - s->results.assumption_count; i < p->constraints.count;
         i++)
        vec_push(s->pool, &s->operands, p->constraints.items[i].formula);
    return s->operands.items;
}

/* ---- One solution ---- */

static sonde_status find_extreme(sonde *s, sonde_choice choice)
{
    if (!s->extremes)
        s->extremes = extremes_new(s->pool, s->terms);
    extremes_request request = {.order = s->settings.order, .any = choice == SONDE_ANY};
    request.order.greatest = choice == SONDE_MAX;
    const extreme_row *found = extremes_find(s->extremes, &s->problem, &request);
    if (found->answer == ANSWER_SAT) {
        s->results.model = found->model;
        s->results.row = found->row;
        s->results.optima = found->optima;
        s->results.optimum_count = s->problem.objectives.count;
    }
    return end_search(s, found->answer, found->reason);
}

static sonde_status check(sonde *s)
{
    solver *incremental = api_solver(s);
    answer found = solver_check(incremental, api_last_assumptions(s), s->results.assumption_count);
    if (found == ANSWER_SAT)
        s->results.model = solver_model(incremental);
    return end_search(s, found, found == ANSWER_UNKNOWN ? solver_reason(incremental) : NULL);
}

static sonde_status optimize(sonde *s, const objective *objectives, uint32_t count, priority how)
{
    solver *incremental = api_solver(s);
    if (!s->optimizer)
        s->optimizer = optimizer_new(s->pool, s->terms);
    optimizer *o = s->optimizer;
    optimizer_set_epsilon(o, s->settings.order.epsilon);
    answer found =
        optimizer_start(o, incremental, api_last_assumptions(s), s->results.assumption_count);
    if (found != ANSWER_SAT)
        return end_search(s, found, found == ANSWER_UNKNOWN ? solver_reason(incremental) : NULL);
    s->results.optima = optimizer_meet(o, objectives, count, how);
    if (!s->results.optima && !optimizer_reason(o)) {
        api_end_limits(s);
        return SONDE_END;
    }
    if (s->results.optima) {
        s->results.optimum_count = count;
        s->results.model = optimizer_model(o);
    }
    return end_search(s, found, optimizer_reason(o));
}

/* A context's first question is often its last, and small ones need no solver. A context that is
 * asked again keeps one, and with it what has been learned. */
static sonde_status find_any(sonde *s)
{
    const problem *p = &s->problem;
    bool is_first = !s->has_searched && !s->solver && s->results.assumption_count == 0;
    if (is_first && s->settings.priority == PRIORITY_LEX)
        return find_extreme(s, SONDE_ANY);
    if (p->objectives.count == 0)
        return check(s);
    return optimize(s, p->objectives.items, p->objectives.count, s->settings.priority);
}

sonde_status sonde_bound(sonde *s, sonde_term number, sonde_choice choice)
{
    RETURN_STATUS_ON_FAILURE(s);
    objective only = {.kind = choice == SONDE_MAX ? OBJECTIVE_MAXIMIZE : OBJECTIVE_MINIMIZE,
                      .term = api_number(s, number)};
    if (choice != SONDE_MIN && choice != SONDE_MAX)
        api_fail(s, "expected SONDE_MIN or SONDE_MAX");
    begin_search(s);
    return optimize(s, &only, 1, PRIORITY_LEX);
}

/* ---- Rows ---- */

/* Spread integers stay within 64 bits, so that they can be read as such. */
static sample_request request_for(sonde *s, sonde_choice choice)
{
    const api_settings *settings = &s->settings;
    return (sample_request){
        .mode = choice == SONDE_SPREAD ? SAMPLE_SPREAD : SAMPLE_UNIFORM,
        .seed = hash_mix(hash_mix(1, settings->seed), s->sampler_count++),
        .has_range = settings->has_range || choice == SONDE_SPREAD,
        .range_low = settings->has_range ? settings->order.low : num_of(-INT64_MAX),
        .range_high = settings->has_range ? settings->order.high : num_of(INT64_MAX),
        .max_length = settings->order.max_length};
}

static answer prepare_sampler(sonde *s, sonde_choice choice, const char **reason)
{
    sample_request request = request_for(s, choice);
    s->results.sampler = sampler_new(s->pool, &s->problem, &request);
    answer found = sampler_answer(s->results.sampler);
    *reason = found == ANSWER_UNKNOWN ? sampler_reason(s->results.sampler) : NULL;
    return found;
}

static sonde_status prepare(sonde *s, sonde_choice choice)
{
    begin_search(s);
    const char *reason = NULL;
    bool is_random = choice == SONDE_RANDOM || choice == SONDE_SPREAD;
    answer found =
        is_random ? prepare_sampler(s, choice, &reason) : api_list_rows(s, choice, &reason);
    if (found == ANSWER_SAT)
        s->results.prepared = choice;
    return end_search(s, found, reason);
}

static sonde_status next_row(sonde *s)
{
    api_results *r = &s->results;
    forget_solution(r);
    if (r->sampler) {
        s->call = CALL_SEARCH;
        api_start_limits(s);
        r->row = sampler_draw(r->sampler);
        api_end_limits(s);
        return SONDE_SAT;
    }
    if (r->next_listed == r->listed.count)
        return SONDE_END;
    const listed_row *next = &r->listed.items[r->next_listed++];
    r->row = next->row;
    r->reasons = next->reasons;
    return SONDE_SAT;
}

sonde_status sonde_prepare(sonde *s, sonde_choice choice)
{
    RETURN_STATUS_ON_FAILURE(s);
    if (choice < SONDE_RANDOM || choice > SONDE_INVALID)
        api_fail(s, "expected SONDE_RANDOM, SONDE_SPREAD, SONDE_BOUNDARY or SONDE_INVALID");
    return prepare(s, choice);
}

sonde_status sonde_next(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    if (s->results.prepared == SONDE_ANY)
        api_fail(s, "no rows are prepared: they last until the next search, statement or variable");
    return next_row(s);
}

/* Asking again for the same problem goes on with the same sampler. */
static sonde_status find_random(sonde *s, sonde_choice choice)
{
    bool is_same = s->results.prepared == choice && s->results.assumption_count == 0 &&
                   s->assumed.count == 0 && !s->statement_was_dropped;
    if (is_same)
        clear_error(s);
    sonde_status status = is_same ? SONDE_SAT : prepare(s, choice);
    return status == SONDE_SAT ? next_row(s) : status;
}

sonde_status sonde_solve(sonde *s, sonde_choice choice)
{
    RETURN_STATUS_ON_FAILURE(s);
    if (choice == SONDE_RANDOM || choice == SONDE_SPREAD)
        return find_random(s, choice);
    if (choice != SONDE_ANY && choice != SONDE_MIN && choice != SONDE_MAX)
        api_fail(s, "expected SONDE_ANY, SONDE_MIN, SONDE_MAX, SONDE_RANDOM or SONDE_SPREAD");
    begin_search(s);
    return choice == SONDE_ANY ? find_any(s) : find_extreme(s, choice);
}
