/* The course of a command, and what it writes. */
#include "commands/host.h"

#include "commands/logs.h"
#include "commands/schemas/forms.h"
#include "formats/rows/table.h"
#include "query/cover/suite.h"

#define X(name) extern const command name##_command;
#include "commands/commands.def"
#undef X

const command *const commands[] = {
#define X(name) &name##_command,
#include "commands/commands.def"
#undef X
    NULL,
};

const command *command_named(const char *name)
{
    for (const command *const *c = commands; name && *c; c++)
        if (strcmp((*c)->name, name) == 0)
            return *c;
    return NULL;
}

/* ---- Running ---- */

void session_open(session *s, pool *p)
{
    s->env = p->env;
    s->pool = p;
    s->out = text_in(p);
    s->aligned = text_in(p);
    s->defaults = (query_request){.order = value_order_default(false), .aim = USUAL_COVER_AIM};
}

static void check_operand_count(const session *s)
{
    uint32_t greatest = 1;
    uint32_t optional = 0;
    for (const char *c = s->command->operands; *c && strncmp(c, " --", 3) != 0; c++) {
        if (*c == ' ')
            greatest++;
        if (*c == '[')
            optional++;
    }
    if (s->operand_count > greatest || s->operand_count + optional < greatest)
        env_fail(s->env, FAILURE_INPUT, "too %s operands; usage: sonde %s %s",
                 s->operand_count > greatest ? "many" : "few", s->command->name,
                 s->command->operands);
}

void session_prepare(session *s)
{
    check_operand_count(s);
    apply_common_flags(s);
    s->terms = terms_new(s->pool);
}

static exit_status begin_command(session *s)
{
    s->form = schema_form_of(s);
    return s->form ? s->form->run(s) : s->command->run(s);
}

static exit_status resume_command(session *s)
{
    return s->form ? s->form->resume(s) : s->command->resume(s);
}

exit_status session_advance(session *s)
{
    logs_resume(s);
    exit_status status = s->has_begun ? resume_command(s) : begin_command(s);
    s->has_begun = true;
    logs_pause(s);
    if (status == STATUS_UNFINISHED)
        return status;
    limits_pause(s->env, true);
    output_end_table(s);
    logs_end(s, status, limits_reached(s->env) ? limits_reason(s->env) : NULL);
    logs_require_written(s);
    return status;
}

static void end_table(void *argument)
{
    output_end_table(argument);
}

exit_status session_recover(session *s)
{
    failure f = s->env->failure;
    limits_pause(s->env, true);
    s->out.length = s->ready;
    env_protect(s->env, end_table, s);
    s->env->failure = f;
    /* A limit with a place is one on the size of the input, which no further time would help. */
    bool is_limit = (f.kind == FAILURE_LIMIT && f.where.line == 0) || f.kind == FAILURE_MEMORY;
    exit_status status = is_limit ? STATUS_UNDECIDED : STATUS_BAD_INPUT;
    logs_end(s, status, f.message);
    return status;
}

/* ---- Rows ---- */

/* Null bytes end the table. One in which memory ran out is half done, and prints no more. */
static void write_aligned(session *s, const char *bytes, size_t length)
{
    if (s->table_is_broken)
        return;
    s->table_is_broken = true;
    s->aligned.length = 0;
    if (bytes)
        table_layout_add(s->table, &s->aligned, bytes, length);
    else
        table_layout_finish(s->table, &s->aligned);
    s->table_is_broken = false;
    if (s->aligned.length > 0)
        s->host->write(s, s->aligned.bytes, s->aligned.length);
}

static void write_rows(session *s, const char *bytes, size_t length)
{
    if (length == 0)
        return;
    logs_flush(s); /* whoever reads the rows may be the last to ask for any */
    if (s->table)
        write_aligned(s, bytes, length);
    else
        s->host->write(s, bytes, length);
}

void output_flush(session *s)
{
    size_t length = s->out.length;
    s->out.length = s->ready = 0;
    write_rows(s, s->out.bytes, length);
}

void output_ready(session *s)
{
    static const double longest_wait = 0.05; /* seconds */
    s->ready = s->out.length;
    if (s->out.length < OUTPUT_BLOCK && budget_clock() < s->next_write)
        return;
    output_flush(s);
    limits_poll_soon(s->env); /* a long row may have taken few ticks */
    s->next_write = s->out_is_terminal ? 0 : budget_clock() + longest_wait;
}

void output_write(session *s, const char *bytes, size_t length)
{
    output_flush(s);
    write_rows(s, bytes, length);
}

void output_end_table(session *s)
{
    output_flush(s);
    if (s->table)
        write_aligned(s, NULL, 0);
}

/* ---- Notes ---- */

/* Allocates nothing, so it also works when memory has run out. */
static void give_note(session *s, bool continues, place where, const char *format, va_list values)
{
    char message[8 * FAILURE_MESSAGE_SIZE];
    format_to_fit(message, sizeof message, format, values);
    s->host->note(s, continues, s->current ? where : (place){0}, message);
}

void note(session *s, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    give_note(s, false, (place){0}, format, values);
    va_end(values);
}

void note_each_line(session *s, const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        note(s, "%.*s", (int)(end - lines), lines);
}

void note_line(session *s, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    give_note(s, true, (place){0}, format, values);
    va_end(values);
}

void note_at(session *s, place where, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    give_note(s, false, where, format, values);
    va_end(values);
}

void note_total(session *s, const char *name, uint64_t amount)
{
    vec_push(s->pool, &s->totals, cell_named(name, cell_number(num_of((int64_t)amount))));
}

void progress(session *s, uint64_t done, uint64_t total, const char *unit)
{
    if (s->host->progress)
        s->host->progress(s, done, total, unit);
}
