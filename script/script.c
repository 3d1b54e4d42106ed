/* The loop over a script's commands, its scopes, and its way back from errors. */
#include "script/interpreter.h"

#include "base/escape.h"

/* ---- Replies ---- */

void script_flush(script *s)
{
    if (s->out.length > 0)
        s->request->write(s->request->user, s->out.bytes, s->out.length);
    s->out.length = s->reply_start = 0;
}

static size_t flush_and_read(void *user, char *bytes, size_t capacity)
{
    script *s = user;
    script_flush(s);
    s->is_reading = true;
    size_t count = s->request->input.read(s->request->input.user, bytes, capacity);
    s->is_reading = false;
    return count;
}

void script_succeed(script *s)
{
    if (s->settings.print_success)
        text_add(&s->out, "success\n");
}

static void reply_error(script *s, place where, const char *message)
{
    text_format(&s->out, "(error \"line %u column %u: ", where.line, where.column);
    size_t start = s->out.length;
    for (const char *c = message; *c; c++) {
        if (*c == '"')
            text_add_char(&s->out, '"');
        text_add_char(&s->out, *c);
    }
    escape_controls(&s->out, start);
    text_add(&s->out, "\")\n");
}

void script_refuse(script *s, const char *message)
{
    reply_error(s, s->reader->command_place, message);
}

/* ---- The assertion stack ---- */

void script_forget_check(script *s)
{
    s->checked = s->has_core = false;
    s->model = NULL;
    s->optima = NULL;
    if (s->check_pool)
        pool_free(s->check_pool);
    s->check_pool = NULL;
}

void script_restart_series(script *s)
{
    s->box_step = 0;
    if (s->optimizer)
        optimizer_forget_front(s->optimizer);
}

static void problem_changed(script *s)
{
    script_forget_check(s);
    script_restart_series(s);
}

static void hand_over_constraints(script *s)
{
    const smtlib_reader *r = s->reader;
    for (; s->handed_over < r->constraints.count; s->handed_over++) {
        const constraint *c = &r->constraints.items[s->handed_over];
        if (c->name && s->settings.track_names)
            vec_push(s->pool, &s->tracked, s->handed_over);
        else
            solver_assert(s->solver, c->formula);
    }
}

/* After the reader has dropped constraints or scopes. */
static void follow_reader(script *s)
{
    const smtlib_reader *r = s->reader;
    if (s->handed_over > r->constraints.count)
        s->handed_over = r->constraints.count;
    while (s->tracked.count > 0 && vec_last(&s->tracked) >= r->constraints.count)
        s->tracked.count--;
    if (s->gap_scope > r->scopes.count)
        s->gap_scope = NO_GAP;
}

static void run_push(script *s)
{
    s->stake = STAKE_SCOPE;
    for (uint32_t levels = reader_levels(s->reader, false); levels > 0; levels--) {
        env_charge(s->env, 16);
        vec_reserve(s->pool, &s->reader->scopes, s->reader->scopes.count + 1);
        solver_push(s->solver);
        reader_push(s->reader);
    }
    script_succeed(s);
}

static void run_pop(script *s)
{
    for (uint32_t levels = reader_levels(s->reader, true); levels > 0; levels--) {
        env_charge(s->env, 16);
        problem_changed(s);
        solver_pop(s->solver);
        reader_pop(s->reader);
        follow_reader(s);
    }
    script_succeed(s);
}

static void start_solver(script *s)
{
    problem_changed(s);
    solver *fresh = solver_new(s->pool, s->terms);
    if (s->solver)
        solver_free(s->solver);
    s->solver = fresh;
    solver_allow_pruning(s->solver);
    s->gap_scope = NO_GAP;
}

static void run_reset_assertions(script *s)
{
    reader_end_command(s->reader);
    start_solver(s);
    reader_reset_assertions(s->reader);
    follow_reader(s);
    script_succeed(s);
}

static void reset_settings(script *s)
{
    s->settings = s->request->settings;
    s->env->options = s->first_heuristics;
    script_share_settings(s);
}

/* Like Z3, it goes on printing `success`: a client that asked for that is waiting for it. */
static void run_reset(script *s)
{
    reader_end_command(s->reader);
    start_solver(s);
    reader_reset(s->reader);
    follow_reader(s);
    bool print_success = s->settings.print_success;
    reset_settings(s);
    s->settings.print_success = print_success;
    script_succeed(s);
}

/* ---- Other commands ---- */

static void run_echo(script *s)
{
    smtlib_lexer *l = &s->reader->lexer;
    lex_expect(l, LEX_STRING, "a string");
    s->reply.length = 0;
    if (s->settings.quote_echoes)
        text_add_bytes(&s->reply, l->token.bytes - 1, l->token.length + 2);
    else
        for (uint32_t i = 0; i < l->token.length; i += l->token.bytes[i] == '"' ? 2 : 1)
            text_add_char(&s->reply, l->token.bytes[i]);
    text_add_char(&s->reply, '\n');
    reader_end_command(s->reader);
    text_add_bytes(&s->out, s->reply.bytes, s->reply.length);
}

static void run_unsupported(script *s)
{
    reader_skip_command(s->reader);
    text_add(&s->out, "unsupported\n");
}

static void run_exit(script *s)
{
    reader_end_command(s->reader);
    script_succeed(s);
    s->has_ended = true;
}

typedef struct {
    const char *name;
    void (*run)(script *s);
    bool is_query;
} script_command;

static const script_command *find_command(const smtlib_reader *r)
{
    static const script_command commands[] = {
        {"check-sat", run_check_sat, false},
        {"push", run_push, false},
        {"pop", run_pop, false},
        {"check-sat-assuming", run_check_sat_assuming, false},
        {"get-model", run_get_model, true},
        {"get-value", run_get_value, true},
        {"echo", run_echo, true},
        {"set-option", run_set_option, false},
        {"get-unsat-core", run_get_unsat_core, true},
        {"get-unsat-assumptions", run_get_unsat_assumptions, true},
        {"get-objectives", run_get_objectives, true},
        {"check-sat-using", run_check_sat_using, false},
        {"eval", run_eval, true},
        {"get-assignment", run_get_assignment, true},
        {"get-assertions", run_get_assertions, true},
        {"get-info", run_get_info, true},
        {"get-option", run_get_option, true},
        {"reset", run_reset, false},
        {"reset-assertions", run_reset_assertions, false},
        {"exit", run_exit, true},
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (lex_is(&r->lexer, commands[i].name))
            return &commands[i];
    static const script_command other_query = {"", run_unsupported, true};
    return reader_at_query(r) ? &other_query : NULL;
}

static bool run_statement(script *s)
{
    smtlib_reader *r = s->reader;
    bool only_names = lex_starts_with(&r->lexer, "declare-") || lex_starts_with(&r->lexer, "set-");
    s->stake = only_names ? STAKE_NAME : STAKE_STATEMENT;
    if (!reader_state(r))
        return false;
    if (r->constraints.count != r->command.constraints || r->goals.count != r->command.goals) {
        problem_changed(s);
        hand_over_constraints(s);
    }
    script_succeed(s);
    return true;
}

static void obey_command(script *s)
{
    if (!s->stopped_by && run_statement(s))
        return;
    const script_command *c = find_command(s->reader);
    s->stake = c ? STAKE_NOTHING : STAKE_STATEMENT;
    if (s->stopped_by && (!c || !c->is_query))
        s->has_ended = true;
    else if (c)
        c->run(s);
    else
        reader_fail_unknown_command(s->reader);
}

/* Starts by skipping what is left of a command that failed. */
static void run_commands(void *argument)
{
    script *s = argument;
    s->stake = STAKE_NOTHING;
    reader_skip_rest(s->reader);
    while (!s->has_ended && reader_begin_command(s->reader)) {
        s->is_stray = false;
        obey_command(s);
        s->stake = STAKE_NOTHING;
        s->reply_is_open = false;
        s->reply_start = s->out.length;
    }
}

static bool leaves_gap(const script *s, const failure *f)
{
    if (s->stake >= STAKE_STATEMENT || reader_at_lost_text(s->reader))
        return true;
    return s->stake == STAKE_NAME && f->kind != FAILURE_INPUT;
}

static void note_gap(script *s)
{
    problem_changed(s);
    uint32_t scope = s->stake == STAKE_SCOPE ? 0 : s->reader->scopes.count;
    if (scope < s->gap_scope) {
        s->gap_scope = scope;
        s->gap_line = s->reader->lexer.token.where.line;
    }
}

static void recover(script *s)
{
    const failure *f = &s->env->failure;
    smtlib_reader *r = s->reader;
    if (s->request->unwinds_at_error)
        env_fail_at(s->env, f->kind,
                    f->where.line || f->kind >= FAILURE_LIMIT ? f->where : r->lexer.token.where,
                    "%s", f->message);
    reader_abandon_command(r);
    follow_reader(s);
    if (leaves_gap(s, f))
        note_gap(s);
    s->out.length = s->reply_start;
    text_add(&s->out, s->reply_is_open ? ")\n" : "");
    s->reply_is_open = false;
    script_flush(s);
    bool is_stopped = limits_reached(s->env);
    if (is_stopped ? !s->stopped_by : !s->is_stray)
        reply_error(s, f->where.line ? f->where : r->lexer.token.where, f->message);
    s->reply_start = s->out.length;
    s->is_stray = true;

    s->has_ended = is_stopped || f->kind == FAILURE_MEMORY;
    if (s->has_ended || s->outcome == SCRIPT_DONE)
        s->outcome = s->has_ended ? SCRIPT_STOPPED : SCRIPT_HAD_ERRORS;
    if (s->is_reading)
        s->has_ended = true; /* the input failed, perhaps in the middle of a token */
}

static void write_final_replies(void *argument)
{
    script *s = argument;
    if (s->request->final_model && s->model && !s->settings.dump_models)
        script_write_model(s);
    s->reply_is_open = false;
    s->reply_start = s->out.length;
    if (s->settings.final_statistics)
        script_write_statistics(s);
}

script_outcome script_run(pool *p, const script_request *request)
{
    script *s = pool_make(p, script);
    *s = (script){.pool = p,
                  .env = p->env,
                  .terms = terms_new(p),
                  .request = request,
                  .first_heuristics = p->env->options,
                  .out = text_in(p),
                  .reply = text_in(p),
                  .reason = text_in(p),
                  .assumption_texts = text_in(p),
                  .deadline = p->env->budget.deadline,
                  .work_limit = p->env->budget.work_limit};
    s->reader = reader_new(p, s->terms, (byte_source){flush_and_read, s});
    text_grow(&s->out, (size_t)8 * FAILURE_MESSAGE_SIZE); /* so that any error can be reported */
    reset_settings(s);
    start_solver(s);
    while (!s->has_ended && !env_protect(s->env, run_commands, s))
        recover(s);
    if (!env_protect(s->env, write_final_replies, s))
        recover(s);
    script_flush(s);
    if (s->stopped_by)
        s->env->budget.stopped = s->stopped_by; /* so that the caller can tell which */
    return s->outcome;
}
