/* `check-sat` in all its forms: plain, with objectives, and with chosen values. */
#include "formats/smtlib/interpreter.h"

#include "formats/smtlib/problem.h"
#include "sampler/sampler.h"
#include "terms/build.h"

static void give_reason(script *s, const char *reason)
{
    s->reason.length = 0;
    text_add(&s->reason, reason);
}

/* ---- Chosen values ---- */

static void settle_variables(script *s)
{
    value_order order = value_order_default(s->settings.models == MODELS_GREATEST);
    vec_each (variable, &s->problem.slots)
        if (kind_of_sort(s->terms, sort_of(s->terms, variable->variable)) != SORT_KIND_FUNCTION)
            optimizer_settle(s->optimizer, variable->variable, &order);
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
        vec_each (wish, &o->preferences)
            require(p, model_holds(best, wish->formula) ? wish->formula
                                                        : term_not(s->terms, wish->formula));
    }
}

/* The solver is asked for the sampler's row, so that the model also covers what a row leaves out,
 * such as the results of divisions by zero. */
static void draw_variables(script *s)
{
    problem *p = &s->problem;
    require_progress(s);
    sample_request request = {.mode = SAMPLE_UNIFORM,
                              .seed = hash_mix(s->settings.seed, s->check_count)};
    sampler *rows = sampler_new(p->pool, p, &request);
    if (sampler_answer(rows) != ANSWER_SAT)
        return;
    term is_row = smtlib_row_formula(p, sampler_draw(rows));
    sampler_free(rows);
    optimizer_try(s->optimizer, is_row);
}

/* ---- Searching ---- */

static answer meet_objectives(script *s)
{
    reader_export_objectives(s->reader, &s->problem);
    if (s->problem.objectives.count == 0)
        return ANSWER_SAT;
    s->optima = optimizer_meet(s->optimizer, s->problem.objectives.items,
                               s->problem.objectives.count, s->settings.priority);
    if (optimizer_reason(s->optimizer)) {
        give_reason(s, optimizer_reason(s->optimizer));
        return ANSWER_UNKNOWN;
    }
    return s->optima ? ANSWER_SAT : ANSWER_UNSAT;
}

/* After ANSWER_UNKNOWN, the model is the best so far. */
static void search_for_best(script *s)
{
    if (!s->optimizer)
        s->optimizer = optimizer_new(s->pool, s->terms);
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
            draw_variables(s);
        else
            settle_variables(s);
    }
    if (s->answer != ANSWER_UNSAT)
        s->model = optimizer_model(s->optimizer);
}

static void search(void *argument)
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
    budget *b = &s->env->budget;
    budget_start(b, (double)s->settings.check_milliseconds / 1000, s->settings.check_ticks);
    if (s->deadline > 0 && (b->deadline == 0 || s->deadline < b->deadline))
        b->deadline = s->deadline;
    if (s->work_limit > 0 && (b->work_limit == 0 || s->work_limit < b->work_limit))
        b->work_limit = s->work_limit;
}

void script_end_limits(script *s)
{
    budget *b = &s->env->budget;
    bool is_final = b->stopped == STOP_INTERRUPT ||
                    (b->stopped == STOP_TIME && b->deadline == s->deadline) ||
                    (b->stopped == STOP_WORK && b->work_limit == s->work_limit);
    if (is_final) {
        s->is_stopping = true;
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
    if (!env_protect(s->env, search, s)) {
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
    text_add(&s->out, s->answer == ANSWER_SAT     ? "sat\n"
                      : s->answer == ANSWER_UNSAT ? "unsat\n"
                                                  : "unknown\n");
}

/* ---- Commands ---- */

static void begin_check(script *s)
{
    script_forget_check(s);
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
    reader_skip_command(s->reader);
    check(s);
}
