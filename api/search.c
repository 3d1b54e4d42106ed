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

/* Uses the assumptions and the selection up, even if it fails. Returns the selected slots. */
static index_vec begin_search(sonde *s)
{
    uint32_t count = s->assumed.count;
    index_vec selected = s->selected;
    s->assumed.count = s->selected.count = 0;
    if (s->has_results)
        api_forget_results(s);
    s->call = CALL_SEARCH;
    if (s->statement_was_dropped) {
        s->statement_was_dropped = false;
        api_fail_again(s);
    }
    s->has_results = true;
    clear_error(s);
    api_start_limits(s);
    for (; s->results.assumption_count < count; s->results.assumption_count++)
        vec_push(s->pool, &s->problem.constraints,
                 (constraint){.formula = s->assumed.items[s->results.assumption_count]});
    return selected;
}

/* A reason makes even a solution only the best so far. */
static sonde_status end_search(sonde *s, answer found, const char *reason)
{
    s->has_searched = true;
    s->results.is_unsat = found == ANSWER_UNSAT;
    if (found == ANSWER_UNKNOWN || (found == ANSWER_SAT && reason))
        return api_give_up(s, reason ? reason : "incomplete");
    api_end_limits(s);
    return found == ANSWER_SAT ? SONDE_SAT : SONDE_UNSAT;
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

static sonde_status find_extreme(sonde *s, sonde_choice choice, index_vec first)
{
    if (!s->extremes)
        s->extremes = extremes_new(s->pool, s->terms);
    extremes_request request = {.order = s->settings.order,
                                .first = first.items,
                                .first_count = first.count,
                                .any = choice == SONDE_ANY};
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
        return find_extreme(s, SONDE_ANY, (index_vec){0});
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
    term defined = api_defined_when(s, only.term);
    if (defined != TRUE_TERM)
        vec_push(s->pool, &s->assumed, defined);
    begin_search(s);
    s->results.is_bound = true;
    return optimize(s, &only, 1, PRIORITY_LEX);
}

/* ---- Rows ---- */

/* Spread integers stay within 64 bits, so that they can be read as such. The first sampler after a
 * seed is set uses the seed itself, as the command does. */
static sample_request request_for(sonde *s, sonde_choice choice)
{
    const api_settings *settings = &s->settings;
    uint64_t earlier = s->sampler_count;
    int64_t widest = num_can_be_big() ? INT64_MAX : INT32_MAX;
    return (sample_request){
        .mode = choice == SONDE_SPREAD ? SAMPLE_SPREAD : SAMPLE_UNIFORM,
        .seed = earlier == 0 ? settings->seed : hash_mix(hash_mix(1, settings->seed), earlier),
        .has_range = settings->has_range || choice == SONDE_SPREAD,
        .range_low = settings->has_range ? settings->order.low : num_of(-widest),
        .range_high = settings->has_range ? settings->order.high : num_of(widest),
        .max_length = settings->has_max_length ? settings->order.max_length : 0};
}

static answer prepare_sampler(sonde *s, sonde_choice choice, const char **reason)
{
    sample_request request = request_for(s, choice);
    s->sampler_count++;
    s->results.sampler = sampler_new(s->pool, &s->problem, &request);
    answer found = sampler_answer(s->results.sampler);
    *reason = found == ANSWER_UNKNOWN ? sampler_reason(s->results.sampler) : NULL;
    return found;
}

static answer prepare_lister(sonde *s, index_vec selected)
{
    const problem *p = &s->problem;
    bool *wanted = pool_array(api_results_pool(s), bool, p->slots.count + 1);
    memset(wanted, selected.count == 0, p->slots.count);
    vec_each (index, &selected)
        wanted[*index] = true;
    sample_request request = request_for(s, SONDE_EVERY);
    lister *rows = lister_new(api_results_pool(s), p, wanted, &request);
    uint32_t endless = lister_endless_slot(rows);
    if (endless != NO_SLOT)
        api_fail(s, "%s %s infinitely many values: bound it, or select other variables",
                 p->slots.items[endless].name, lister_may_be_finite(rows) ? "may have" : "has");
    s->results.left_out = lister_omission(rows);
    s->results.lister = rows;
    return lister_is_empty(rows) ? ANSWER_UNSAT : ANSWER_SAT;
}

static sonde_status prepare(sonde *s, sonde_choice choice)
{
    index_vec selected = begin_search(s);
    const char *reason = NULL;
    answer found;
    if (choice == SONDE_RANDOM || choice == SONDE_SPREAD)
        found = prepare_sampler(s, choice, &reason);
    else if (choice == SONDE_EVERY)
        found = prepare_lister(s, selected);
    else
        found = api_list_rows(s, choice, &reason);
    if (found == ANSWER_SAT)
        s->results.prepared = choice;
    return end_search(s, found, reason);
}

static sonde_status next_row(sonde *s)
{
    api_results *r = &s->results;
    forget_solution(r);
    if (r->sampler || r->lister) {
        s->call = CALL_SEARCH;
        api_start_limits(s);
        r->row = r->sampler ? sampler_draw(r->sampler) : lister_next(r->lister);
        r->next_row++;
        api_end_limits(s);
        return r->row ? SONDE_SAT : SONDE_END;
    }
    if (r->next_row >= r->listed.count)
        return SONDE_END;
    const listed_row *next = &r->listed.items[r->next_row++];
    r->row = next->row;
    r->reasons = next->reasons;
    return SONDE_SAT;
}

sonde_status sonde_prepare(sonde *s, sonde_choice choice)
{
    RETURN_STATUS_ON_FAILURE(s);
    if (choice < SONDE_RANDOM || choice > SONDE_EVERY)
        api_fail(
            s, "expected SONDE_RANDOM, SONDE_SPREAD, SONDE_BOUNDARY, SONDE_INVALID or SONDE_EVERY");
    return prepare(s, choice);
}

static api_results *prepared_rows(sonde *s)
{
    if (s->results.prepared == SONDE_ANY)
        api_fail(s, "no rows are prepared: they last until the next search, statement or variable");
    return &s->results;
}

sonde_status sonde_next(sonde *s)
{
    RETURN_STATUS_ON_FAILURE(s);
    prepared_rows(s);
    return next_row(s);
}

sonde_status sonde_skip(sonde *s, uint64_t count)
{
    RETURN_STATUS_ON_FAILURE(s);
    api_results *r = prepared_rows(s);
    if (r->next_row > INT64_MAX || count > INT64_MAX - r->next_row)
        api_fail(s, "rows are numbered only up to %jd", (intmax_t)INT64_MAX);
    forget_solution(r);
    s->call = CALL_SEARCH;
    api_start_limits(s);
    if (r->sampler)
        sampler_seek(r->sampler, r->next_row + count);
    for (uint64_t i = 0; r->lister && i < count && lister_next(r->lister); i++)
        continue;
    r->next_row += count;
    api_end_limits(s);
    return SONDE_OK;
}

/* Asking again for the same problem goes on with the same sampler. */
static sonde_status find_random(sonde *s, sonde_choice choice)
{
    bool is_same = s->results.prepared == choice && s->results.assumption_count == 0 &&
                   s->assumed.count == 0 && s->selected.count == 0 && !s->statement_was_dropped;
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
    index_vec selected = begin_search(s);
    return choice == SONDE_ANY ? find_any(s) : find_extreme(s, choice, selected);
}
