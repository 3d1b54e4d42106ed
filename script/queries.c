/* The commands that ask about the last check. */
#include "script/interpreter.h"

#include "terms/print.h"

/* A large model goes out in pieces that stay in the cache. */
enum { FLUSH_THRESHOLD = 1 << 15 };

static bool has_model(script *s)
{
    if (s->model)
        return true;
    reader_skip_command(s->reader);
    script_refuse(s, "model is not available");
    return false;
}

static void write_name(text *out, const smtlib_symbol *symbol)
{
    if (symbol->needs_bars)
        smtlib_write_symbol(out, symbol->name);
    else
        text_add_bytes(out, symbol->name, symbol->length);
}

static void write_value(script *s, text *out, term t)
{
    value v = model_eval(s->model, t);
    if (s->reader->old_strings)
        smtlib_write_old_value(out, s->terms, sort_of(s->terms, t), v);
    else
        smtlib_write_value(out, s->terms, sort_of(s->terms, t), v);
}

static void send_reply(script *s)
{
    text_add_char(&s->reply, '\n');
    text_add_bytes(&s->out, s->reply.bytes, s->reply.length);
}

static void add_separator(text *list)
{
    if (list->length > 1)
        text_add_char(list, ' ');
}

static void start_list(script *s)
{
    s->reply.length = 0;
    text_add_char(&s->reply, '(');
}

static void finish_list(script *s)
{
    text_add_char(&s->reply, ')');
    send_reply(s);
}

/* ---- Models ---- */

static void write_definition(script *s, const smtlib_symbol *symbol)
{
    text *out = &s->out;
    term variable = symbol->number;
    text_add(out, "(define-fun ");
    write_name(out, symbol);
    if (sort_of(s->terms, variable) == SORT_BOOL) {
        if (model_holds(s->model, variable))
            text_add(out, " () Bool true)\n");
        else
            text_add(out, " () Bool false)\n");
        return;
    }
    text_add_char(out, ' ');
    smtlib_write_signature(out, s->terms, sort_of(s->terms, variable));
    text_add_char(out, ' ');
    write_value(s, out, variable);
    text_add(out, ")\n");
}

void script_write_model(script *s)
{
    text_add(&s->out, "(\n");
    vec_each (symbol, &s->reader->names.stack) {
        if (symbol->kind != SYMBOL_DECLARED || !symbol->visible)
            continue;
        write_definition(s, symbol);
        if (s->out.length >= FLUSH_THRESHOLD) {
            script_flush(s);
            s->reply_is_open = true;
        }
    }
    text_add(&s->out, ")\n");
}

void run_get_model(script *s)
{
    reader_end_command(s->reader);
    if (has_model(s))
        script_write_model(s);
}

void run_get_value(script *s)
{
    smtlib_lexer *l = &s->reader->lexer;
    if (!has_model(s))
        return;
    lex_expect(l, LEX_OPEN, "a list of terms");
    start_list(s);
    while (lex_next(l) != LEX_CLOSE) {
        lex_start_echo(l, SIZE_MAX);
        term t = read_term(s->reader);
        add_separator(&s->reply);
        text_add_char(&s->reply, '(');
        text_add(&s->reply, lex_finish_echo(l));
        text_add_char(&s->reply, ' ');
        write_value(s, &s->reply, t);
        text_add_char(&s->reply, ')');
    }
    reader_end_command(s->reader);
    finish_list(s);
}

void run_eval(script *s)
{
    if (!has_model(s))
        return;
    lex_next(&s->reader->lexer);
    term t = read_term(s->reader);
    reader_skip_command(s->reader);
    s->reply.length = 0;
    write_value(s, &s->reply, t);
    send_reply(s);
}

void run_get_assignment(script *s)
{
    reader_end_command(s->reader);
    if (!has_model(s))
        return;
    start_list(s);
    vec_each (symbol, &s->reader->names.stack) {
        if (symbol->kind != SYMBOL_LABEL || !symbol->visible ||
            sort_of(s->terms, symbol->number) != SORT_BOOL)
            continue;
        add_separator(&s->reply);
        text_add_char(&s->reply, '(');
        write_name(&s->reply, symbol);
        text_add(&s->reply, model_holds(s->model, symbol->number) ? " true)" : " false)");
    }
    finish_list(s);
}

/* ---- Cores ---- */

/* Like Z3, a core names the check's own assumptions too. Of equal members, the first is named. */
static void write_core(script *s, bool with_names)
{
    reader_end_command(s->reader);
    if (!s->has_core) {
        script_refuse(s, "unsat core is not available");
        return;
    }
    if (s->settings.minimize_cores) {
        script_start_limits(s);
        solver_minimize_core(s->solver);
        script_end_limits(s);
    }
    map members = {0};
    vec_each (member, solver_core(s->solver))
        map_put(s->pool, &members, *member, 0);

    start_list(s);
    const char *assumption = s->assumption_texts.bytes;
    for (uint32_t i = 0; i < s->assumed.count; i++) {
        bool is_name = i < s->tracked.count;
        if ((with_names || !is_name) && map_get(&members, s->assumed.items[i]) != MAP_NONE) {
            map_remove(&members, s->assumed.items[i], 0);
            add_separator(&s->reply);
            if (is_name)
                smtlib_write_symbol(&s->reply,
                                    s->reader->constraints.items[s->tracked.items[i]].name);
            else
                text_add(&s->reply, assumption);
        }
        if (!is_name)
            assumption += strlen(assumption) + 1;
    }
    map_free(s->pool, &members);
    finish_list(s);
}

static bool has_untracked_name(const script *s)
{
    uint32_t named = 0;
    vec_each (c, &s->reader->constraints)
        named += c->name != NULL;
    return named > s->tracked.count;
}

void run_get_unsat_core(script *s)
{
    if (has_untracked_name(s))
        env_fail_at(s->env, FAILURE_INPUT, s->reader->command_place,
                    "cores need (set-option :produce-unsat-cores true) before the assertions");
    write_core(s, true);
}

void run_get_unsat_assumptions(script *s)
{
    write_core(s, false);
}

/* ---- Objectives, in Z3's forms ---- */

static void write_plain(text *out, num n)
{
    smtlib_write_number(out, num_is_int(n) ? SORT_INT : SORT_REAL, n);
}

static void write_infinity(text *out, bool positive)
{
    text_add(out, positive ? "oo" : "(* (- 1) oo)");
}

static void write_strict(text *out, num limit, bool from_below)
{
    const char *epsilon = from_below ? "(* (- 1.0) epsilon)" : "epsilon";
    if (num_is_zero(limit)) {
        text_add(out, epsilon);
        return;
    }
    text_add(out, "(+ ");
    smtlib_write_number(out, SORT_REAL, limit);
    text_format(out, " %s)", epsilon);
}

static void write_interval(text *out, const optimum *o, bool greatest)
{
    text_add(out, "(interval");
    for (int end = 0; end < 2; end++) {
        text_add_char(out, ' ');
        if (end != greatest)
            write_plain(out, o->value);
        else if (o->has_bound)
            write_plain(out, o->bound);
        else
            write_infinity(out, greatest);
    }
    text_add_char(out, ')');
}

static void write_optimum(text *out, const optimum *o, bool greatest)
{
    if (o->kind == OPTIMUM_ATTAINED)
        write_plain(out, o->value);
    else if (o->kind == OPTIMUM_STRICT)
        write_strict(out, o->value, greatest);
    else if (o->kind == OPTIMUM_UNBOUNDED)
        write_infinity(out, greatest);
    else
        write_interval(out, o, greatest);
}

void run_get_objectives(script *s)
{
    reader_end_command(s->reader);
    if (s->reader->goals.count > 0 && !s->optima) {
        script_refuse(s, "objectives are not available");
        return;
    }
    text_add(&s->out, "(objectives\n");
    for (uint32_t i = 0; s->optima && i < s->problem.objectives.count; i++) {
        const objective *o = &s->problem.objectives.items[i];
        text_format(&s->out, " (%s ", o->name);
        write_optimum(&s->out, &s->optima[i], o->kind == OBJECTIVE_MAXIMIZE);
        text_add(&s->out, ")\n");
    }
    text_add(&s->out, ")\n");
}

void run_get_assertions(script *s)
{
    reader_end_command(s->reader);
    start_list(s);
    vec_each (c, &s->reader->constraints) {
        if (c->structural)
            continue;
        if (!c->text)
            env_fail_at(s->env, FAILURE_INPUT, s->reader->command_place,
                        "this needs (set-option :produce-assertions true) before the assertions");
        add_separator(&s->reply);
        text_add(&s->reply, c->text);
    }
    finish_list(s);
}
