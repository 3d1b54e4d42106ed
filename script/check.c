/* `check-sat` in all its forms: plain, with objectives, and with chosen values. */
#include "script/interpreter.h"

#include "query/choose.h"
#include "terms/build.h"

static void give_reason(script *s, const char *reason)
{
    s->reason.length = 0;
    text_add(&s->reason, reason);
}

/* ---- Chosen values ---- */

static void choose_extreme_values(script *s)
{
    value_chooser chooser = {s->pool, s->terms, .order = value_order_default(false),
                             .optimizer = s->optimizer};
    value_choice how = s->settings.models == MODELS_GREATEST ? VALUES_MAX : VALUES_MIN;
    vec_each (variable, &s->problem.slots)
        if (kind_of_sort(s->terms, sort_of(s->terms, variable->variable)) != SORT_KIND_FUNCTION)
            choose_in_session(&chooser, &(value_request){how, variable, .slot_count = 1});
}

static void require(problem *p, term formula)
{
    vec_push(p->pool, &p->constraints, (constraint){.formula = formula});
}

/* Narrows the problem to the models that are as good as the best so far. */
static void require_progress(script *s)
{
    problem *p = &s->problem;
    model *best = optimizer_model(s->optimizer);
    vec_each (assumption, &s->assumed)
        require(p, *assumption);
    vec_each (o, &p->objectives) {
        if (o->kind != OBJECTIVE_PREFERENCES) {
            term reached =
                value_to_term(s->terms, sort_of(s->terms, o->term), model_eval(best, o->term));
            require(p, term_eq(s->terms, o->term, reached));
        }
        vec_each (wanted, &o->preferences)
            require(p, model_holds(best, wanted->formula) ? wanted->formula
                                                          : term_not(s->terms, wanted->formula));
    }
}

/* The solver is asked for the sampler's row, so that the model also covers what a row leaves out,
 * such as the results of divisions by zero. */
static void choose_random_values(script *s)
{
    problem *p = &s->problem;
    require_progress(s);
    sample_request request = {.mode = SAMPLE_UNIFORM,
                              .seed = hash_mix(s->settings.seed, s->check_count)};
    arena values = arena_in(p->pool);
    value *row = pool_array(p->pool, value, p->slots.count + 1);
    if (choose_sampled(p, &request, &values, row))
        optimizer_keep_if_possible(s->optimizer, problem_row_formula(p, row));
}

/* ---- Searching ---- */

static const optimum *keep_box_optima(script *s, const optimum *found, uint32_t count)
{
    if (s->box_pool)
        pool_free(s->box_pool);
    s->box_pool = NULL;
    s->box_pool = pool_new(s->pool);
    arena numbers = arena_in(s->box_pool);
    optimum *kept = pool_array(s->box_pool, optimum, count);
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = found[i];
        kept[i].value = num_copy(&numbers, found[i].value);
        kept[i].bound = found[i].has_bound ? num_copy(&numbers, found[i].bound) : NUM_ZERO;
    }
    return kept;
}

/* As in Z3, each check has a best model for the next objective. False after the last. */
static bool meet_next_of_box(script *s, const objective *objectives, uint32_t count)
{
    uint32_t step = s->box_step;
    if (step == 0) {
        const optimum *found = optimizer_meet(s->optimizer, objectives, count, PRIORITY_BOX);
        s->box_optima = keep_box_optima(s, found, count);
    }
    /* The first model is there already, but values that are chosen later must keep its optimum. */
    if (step < count && (step > 0 || s->settings.models != MODELS_ANY))
        optimizer_meet(s->optimizer, &objectives[step], 1, PRIORITY_LEX);
    s->optima = s->box_optima;
    if (!optimizer_reason(s->optimizer))
        s->box_step = step < count ? step + 1 : 0;
    return step < count;
}

static answer meet_objectives(script *s)
{
    reader_export_objectives(s->reader, &s->problem);
    const objective *objectives = s->problem.objectives.items;
    uint32_t count = s->problem.objectives.count;
    if (count == 0)
        return ANSWER_SAT;
    priority how = s->settings.priority;
    bool found;
    if (how == PRIORITY_BOX && count > 1) {
        found = meet_next_of_box(s, objectives, count);
    } else {
        s->optima = optimizer_meet(s->optimizer, objectives, count,
                                   how == PRIORITY_BOX ? PRIORITY_LEX : how);
        found = s->optima != NULL;
    }
    if (optimizer_reason(s->optimizer)) {
        give_reason(s, optimizer_reason(s->optimizer));
        return ANSWER_UNKNOWN;
    }
    return found ? ANSWER_SAT : ANSWER_UNSAT;
}

/* A check under other assumptions is about another problem. */
static void continue_series(script *s)
{
    bool is_same = s->assumed.count == s->series_assumed.count;
    for (uint32_t i = 0; is_same && i < s->assumed.count; i++)
        is_same = s->assumed.items[i] == s->series_assumed.items[i];
    if (is_same)
        return;
    script_restart_series(s);
    s->series_assumed.count = 0;
    vec_append(s->pool, &s->series_assumed, s->assumed.items, s->assumed.count);
}

/* After ANSWER_UNKNOWN, the model is the best so far. */
static void search_for_best(script *s)
{
    if (!s->optimizer)
        s->optimizer = optimizer_new(s->pool, s->terms);
    continue_series(s);
    s->check_pool = pool_new(s->pool);
    s->problem = problem_in(s->check_pool, s->terms);
    s->answer = optimizer_start(s->optimizer, s->solver, s->assumed.items, s->assumed.count);
    s->has_core = s->answer == ANSWER_UNSAT;
    if (s->answer == ANSWER_UNKNOWN)
        give_reason(s, solver_reason(s->solver));
    if (s->answer != ANSWER_SAT)
        return;
    s->answer = meet_objectives(s);
    if (s->answer == ANSWER_SAT && s->settings.models != MODELS_ANY) {
        reader_export(s->reader, &s->problem);
        if (s->settings.models == MODELS_RANDOM)
            choose_random_values(s);
        else
            choose_extreme_values(s);
    }
    if (s->answer != ANSWER_UNSAT)
        s->model = optimizer_model(s->optimizer);
}

static void search_for_answer(void *argument)
{
    script *s = argument;
    if (s->reader->goals.count > 0 || s->settings.models != MODELS_ANY) {
        search_for_best(s);
        return;
    }
    s->answer = solver_check(s->solver, s->assumed.items, s->assumed.count);
    s->has_core = s->answer == ANSWER_UNSAT;
    if (s->answer == ANSWER_SAT)
        s->model = solver_model(s->solver);
    if (s->answer == ANSWER_UNKNOWN)
        give_reason(s, solver_reason(s->solver));
}

void script_start_limits(script *s)
{
    check_limits limits = settings_limits(&s->settings, s->reader->goals.count > 0);
    check_limits_start(s->env, tighter_limits(limits, s->tactic_limits));
}

void script_end_limits(script *s)
{
    budget *b = &s->env->budget;
    bool is_final = b->stopped == STOP_INTERRUPT ||
                    (b->stopped == STOP_TIME && b->deadline == s->deadline) ||
                    (b->stopped == STOP_WORK && b->work_limit == s->work_limit);
    if (is_final) {
        s->stopped_by = b->stopped;
        s->outcome = SCRIPT_STOPPED;
        s->deadline = 0;
        s->work_limit = 0;
        b->interrupted = false;
    }
    budget_start(b, 0, 0);
    b->deadline = s->deadline;
    b->work_limit = s->work_limit;
}

static void search_within_limits(script *s)
{
    script_start_limits(s);
    if (!env_protect(s->env, search_for_answer, s)) {
        script_forget_check(s);
        if (s->optimizer)
            optimizer_free(s->optimizer);
        s->optimizer = NULL;
        s->answer = ANSWER_UNKNOWN;
        give_reason(s, s->env->failure.message);
        if (s->env->failure.kind == FAILURE_MEMORY)
            s->outcome = SCRIPT_STOPPED;
    }
    script_end_limits(s);
}

static void check(script *s)
{
    script_flush(s);
    s->check_count++;
    if (s->gap_scope == NO_GAP) {
        search_within_limits(s);
    } else {
        s->answer = ANSWER_UNKNOWN;
        s->reason.length = 0;
        text_format(&s->reason, "a part of the problem was lost to the error in line %u",
                    s->gap_line);
    }
    s->checked = true;
    if (s->request->checked) {
        bool has_optima = s->optima && s->settings.priority != PRIORITY_PARETO;
        s->request->checked(s->request->user, s->answer, s->optima,
                            has_optima ? s->problem.objectives.count : 0);
    }
    text_add(&s->out, s->answer == ANSWER_SAT     ? "sat\n"
                      : s->answer == ANSWER_UNSAT ? "unsat\n"
                                                  : "unknown\n");
    s->reply_start = s->out.length;
    if (s->settings.dump_models && s->answer == ANSWER_SAT)
        script_write_model(s);
}

/* ---- Commands ---- */

static void begin_check(script *s)
{
    script_forget_check(s);
    s->tactic_limits = (check_limits){0};
    s->assumed.count = 0;
    s->assumption_texts.length = 0;
    vec_each (index, &s->tracked)
        vec_push(s->pool, &s->assumed, s->reader->constraints.items[*index].formula);
}

/* Up to the next closing parenthesis. */
static void read_assumptions(script *s)
{
    smtlib_lexer *l = &s->reader->lexer;
    while (lex_next(l) != LEX_CLOSE) {
        lex_start_echo(l, SIZE_MAX);
        term assumption = read_term_of(s->reader, SORT_BOOL);
        vec_push(s->pool, &s->assumed, assumption);
        text_add(&s->assumption_texts, lex_finish_echo(l));
        text_add_char(&s->assumption_texts, 0);
    }
}

void run_check_sat(script *s)
{
    begin_check(s);
    read_assumptions(s);
    check(s);
}

void run_check_sat_assuming(script *s)
{
    begin_check(s);
    lex_expect(&s->reader->lexer, LEX_OPEN, "a list of assumptions");
    read_assumptions(s);
    reader_end_command(s->reader);
    check(s);
}

void run_check_sat_using(script *s)
{
    begin_check(s);
    s->tactic_limits = read_tactic(s);
    check(s);
}
