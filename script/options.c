/* `set-option`, `get-option` and `get-info`. */
#include "script/interpreter.h"

#include "formats/text/common.h"

#include <inttypes.h>

static const char *read_keyword(script *s)
{
    smtlib_reader *r = s->reader;
    lex_expect(&r->lexer, LEX_KEYWORD, "a keyword");
    return arena_string(&r->temporary, r->lexer.token.bytes + 1, r->lexer.token.length - 1);
}

void script_share_settings(script *s)
{
    s->reader->global_declarations = s->settings.global_declarations;
    s->reader->text_limit = s->settings.keep_assertions ? SIZE_MAX : 0;
}

void run_set_option(script *s)
{
    smtlib_reader *r = s->reader;
    const char *name = read_keyword(s);
    lex_next(&r->lexer);
    smtlib_token token = r->lexer.token;
    const char *given = arena_string(&r->temporary, token.bytes, token.length);
    if (token.kind == LEX_OPEN)
        reader_skip_command(r);
    else if (token.kind != LEX_CLOSE)
        reader_end_command(r);

    priority before = s->settings.priority;
    if (!settings_set(&s->settings, s->env, name, given, token.where)) {
        text_add(&s->out, "unsupported\n");
        return;
    }
    if (s->settings.priority != before)
        script_restart_series(s);
    script_share_settings(s);
    script_succeed(s);
}

void run_get_option(script *s)
{
    const char *name = read_keyword(s);
    reader_end_command(s->reader);
    if (!settings_write(&s->out, &s->settings, s->env, name))
        text_add(&s->out, "unsupported");
    text_add_char(&s->out, '\n');
}

void script_write_statistics(script *s)
{
    text_format(&s->out, "(:work %" PRIu64 " :peak-memory %zu", s->env->budget.work,
                s->env->memory.peak);
    for (const counter_info *c = counter_table; c < counter_table + counter_count; c++)
        if (*counter_field(&s->env->counters, c) > 0)
            text_format(&s->out, " :%s %" PRIu64, c->name, *counter_field(&s->env->counters, c));
    text_add(&s->out, ")\n");
}

static void write_reason(script *s)
{
    bool is_unknown = s->checked && s->answer == ANSWER_UNKNOWN;
    text_add(&s->out, "(:reason-unknown \"");
    for (const char *c = is_unknown ? text_string(&s->reason) : ""; *c; c++)
        text_add_bytes(&s->out, *c == '"' ? "'" : c, 1);
    text_add(&s->out, "\")\n");
}

void run_get_info(script *s)
{
    const char *name = read_keyword(s);
    reader_end_command(s->reader);
    if (strcmp(name, "name") == 0)
        text_add(&s->out, "(:name \"sonde\")\n");
    else if (strcmp(name, "version") == 0)
        text_add(&s->out, "(:version \"" SONDE_VERSION "\")\n");
    else if (strcmp(name, "authors") == 0)
        text_add(&s->out, "(:authors \"the sonde project\")\n");
    else if (strcmp(name, "error-behavior") == 0)
        text_add(&s->out, "(:error-behavior continued-execution)\n");
    else if (strcmp(name, "assertion-stack-levels") == 0)
        text_format(&s->out, "(:assertion-stack-levels %u)\n", s->reader->scopes.count);
    else if (strcmp(name, "reason-unknown") == 0)
        write_reason(s);
    else if (strcmp(name, "all-statistics") == 0)
        script_write_statistics(s);
    else
        text_add(&s->out, "unsupported\n");
}
