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
    if (s->query)
        query_forget(s->query);
    if (r->pool)
        pool_free(r->pool);
    s->stated.problem.constraints.count -= r->assumption_count;
    *r = (api_results){0};
    s->has_results = false;
}

static void forget_solution(api_results *r)
{
    r->model = NULL;
    r->row = NULL;
    r->listed_row = NULL;
}

static void clear_error(sonde *s)
{
    s->error_is_unread = false;
    s->error[0] = 0;
}

index_vec api_begin_search(sonde *s)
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
        vec_push(s->pool, &s->stated.problem.constraints,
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
    const problem *p = &s->stated.problem;
    s->operands.count = 0;
    for (uint32_t i = p->constraints.count - s->results.assumption_count; i < p->constraints.count;
         i++)
        vec_push(s->pool, &s->operands, p->constraints.items[i].formula);
    return s->operands.items;
}

/* ---- Queries ---- */

static query_request request_for(const sonde *s, sonde_choice choice, index_vec selected)
{
    static const question questions[] = {
        [SONDE_ANY] = ASK_ANY,         [SONDE_MIN] = ASK_MIN,       [SONDE_MAX] = ASK_MAX,
        [SONDE_RANDOM] = ASK_UNIFORM,  [SONDE_SPREAD] = ASK_SPREAD, [SONDE_BOUNDARY] = ASK_BOUNDARY,
        [SONDE_INVALID] = ASK_INVALID, [SONDE_EVERY] = ASK_EVERY,   [SONDE_EVEN] = ASK_EVEN,
        [SONDE_COVER] = ASK_COVER};
    query_request request = s->settings.defaults;
    request.question = questions[choice];
    request.fields = selected;
    request.count = ALL_ROWS;
    return request;
}

static void take_row(void *context, const query_row *row)
{
    sonde *s = context;
    s->results.row = row->values;
    if (!row->extreme)
        return;
    s->results.model = row->extreme->model;
    s->results.optima = row->extreme->optima;
    s->results.optimum_count = s->stated.problem.objectives.count;
}

static query_outcome ask(sonde *s, const query_request *request)
{
    if (!s->query)
        s->query = query_new(s->pool, s->terms);
    query_start(s->query, &s->stated.problem, request,
                (query_listener){.row = take_row, .user = s});
    return query_result(s->query);
}

/* Bit operators are right outside the declared ranges only if there is some room. */
static uint32_t spare_for_invalid(const sonde *s)
{
    vec_each (c, &s->stated.problem.constraints)
        if (c->is_trusted && s->settings.spare_elements == 0)
            return 1;
    return s->settings.spare_elements;
}

/* For the questions whose rows come with words. */
static query_outcome ask_restated(sonde *s, pool *p, const query_request *request,
                                  void (*listen)(void *context, const query_row *row))
{
    problem *restated = pool_make(p, problem);
    *restated = problem_in(p, terms_new(p));
    bool breaks_sizes = request->question == ASK_INVALID;
    const uint32_t *slots = api_restate(s, restated, breaks_sizes ? spare_for_invalid(s) : 0);
    if (request->question != ASK_CONFLICT) {
        s->results.restated = restated;
        s->results.restated_slots = slots;
    }
    query *q = query_new(p, restated->terms);
    query_start(q, restated, request, (query_listener){.row = listen, .user = s});
    return query_result(q);
}

/* ---- One solution ---- */

static sonde_status find_extreme(sonde *s, sonde_choice choice, index_vec first)
{
    query_request request = request_for(s, choice, first);
    query_outcome found = ask(s, &request);
    return end_search(s, found.answer, found.reason);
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
    optimizer_set_epsilon(o, s->settings.defaults.order.epsilon);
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
    const problem *p = &s->stated.problem;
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
                      .term = api_measure(s, number)};
    if (choice != SONDE_MIN && choice != SONDE_MAX)
        api_fail(s, "expected SONDE_MIN or SONDE_MAX");
    term defined = api_defined_when(s, only.term);
    if (defined != TRUE_TERM)
        vec_push(s->pool, &s->assumed, defined);
    api_begin_search(s);
    s->results.is_bound = true;
    return optimize(s, &only, 1, PRIORITY_LEX);
}

/* ---- Rows ---- */

static bool is_random(sonde_choice choice)
{
    return choice == SONDE_RANDOM || choice == SONDE_SPREAD || choice == SONDE_EVEN;
}

/* Spread integers stay within 64 bits, so that they can be read as such. The first sampler after a
 * seed is set uses the seed itself, as the command does. */
static query_outcome ask_random(sonde *s, query_request request)
{
    int64_t widest = num_can_be_big() ? INT64_MAX : INT32_MAX;
    if (request.question == ASK_SPREAD && !request.has_range) {
        request.has_range = true;
        arena kept = arena_in(api_results_pool(s));
        request.order.low = num_sub(&kept, NUM_MINUS_ONE, num_of(widest));
        request.order.high = num_of(widest);
    }
    if (s->sampler_count > 0)
        request.seed = hash_mix(hash_mix(1, request.seed), s->sampler_count);
    s->sampler_count++;
    return ask(s, &request);
}

static void list_row(void *context, const query_row *row)
{
    sonde *s = context;
    api_results *r = &s->results;
    arena *kept = &r->listed_data;
    value *restated = arena_array(kept, value, r->restated->slots.count + 1);
    for (uint32_t i = 0; i < r->restated->slots.count; i++)
        restated[i] = value_copy(kept, row->values[i]);
    value *own = arena_array(kept, value, s->stated.problem.slots.count + 1);
    for (uint32_t i = 0; i < s->stated.problem.slots.count; i++)
        own[i] = restated[r->restated_slots[i]];
    text reasons = text_in(r->pool);
    if (row->constraint)
        constraint_write_label(&reasons, row->constraint);
    for (uint32_t i = 0; i < row->reason_count; i++)
        text_format(&reasons, "%s%s", reasons.length > 0 ? "\n" : "", row->reasons[i]);
    vec_push(r->pool, &r->listed, (listed_row){own, restated, text_string(&reasons)});
}

static query_outcome ask_listed(sonde *s, const query_request *request)
{
#ifdef SONDE_CORE
    api_fail_lacking(s, request->question == ASK_COVER ? "covering rows"
                                                       : "boundary and invalid rows");
#endif
    s->results.listed_data = arena_in(api_results_pool(s));
    return ask_restated(s, s->results.pool, request, list_row);
}

static sonde_status prepare(sonde *s, sonde_choice choice)
{
    query_request request = request_for(s, choice, api_begin_search(s));
    query_outcome found;
    if (is_random(choice))
        found = ask_random(s, request);
    else if (choice == SONDE_EVERY)
        found = ask(s, &request);
    else
        found = ask_listed(s, &request);
    if (found.answer == ANSWER_SAT)
        s->results.prepared = choice;
    return end_search(s, found.answer, found.reason);
}

static sonde_status next_row(sonde *s)
{
    api_results *r = &s->results;
    forget_solution(r);
    if (!r->restated) {
        s->call = CALL_SEARCH;
        api_start_limits(s);
        query_step(s->query);
        api_end_limits(s);
    } else if (r->next_row < r->listed.count) {
        r->listed_row = &r->listed.items[r->next_row];
        r->row = r->listed_row->row;
    }
    r->next_row++;
    return r->row ? SONDE_SAT : SONDE_END;
}

sonde_status sonde_prepare(sonde *s, sonde_choice choice)
{
    RETURN_STATUS_ON_FAILURE(s);
    if (choice < SONDE_RANDOM || choice > SONDE_COVER)
        api_fail(s, "expected SONDE_RANDOM, SONDE_SPREAD, SONDE_EVEN, SONDE_BOUNDARY, "
                    "SONDE_INVALID, SONDE_COVER or SONDE_EVERY");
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
    r->next_row += count;
    if (!r->restated)
        query_seek(s->query, r->next_row);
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
    if (is_random(choice))
        return find_random(s, choice);
    if (choice != SONDE_ANY && choice != SONDE_MIN && choice != SONDE_MAX)
        api_fail(s, "expected SONDE_ANY, SONDE_MIN, SONDE_MAX, SONDE_RANDOM, SONDE_SPREAD or "
                    "SONDE_EVEN");
    index_vec selected = api_begin_search(s);
    return choice == SONDE_ANY ? find_any(s) : find_extreme(s, choice, selected);
}

/* ---- Conflicts ---- */

static void name_member(void *context, const query_row *row)
{
    text *out = &((sonde *)context)->returned;
    if (row->is_given)
        return;
    text_add(out, out->length > 0 ? "\n" : "");
    constraint_write_label(out, row->constraint);
}

const char *sonde_get_conflict(sonde *s)
{
    RETURN_ON_FAILURE(s, NULL);
    if (s->results.conflict)
        return s->results.conflict;
    api_require_unsat(s);
    api_start_limits(s);
    api_start_text(s);
    s->call_pool = pool_new(s->pool);
    query_outcome found =
        ask_restated(s, s->call_pool, &(query_request){.question = ASK_CONFLICT}, name_member);
    if (found.answer != ANSWER_UNSAT || (found.reason && limits_reached(&s->env)))
        env_fail(&s->env, FAILURE_LIMIT, "no minimal conflict was found within the limits");
    if (found.reason)
        s->results.hints = "fewer may do: without one of these, the rest could not be decided\n";
    api_end_limits(s);
    api_free_call_pool(s);
    return text_string(&s->returned);
}
