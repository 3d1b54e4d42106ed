#include "commands/logs.h"

#include "base/trace.h"
#include "commands/host.h"

typedef struct session_log {
    session *session;
    const char *name;
    int error; /* as in `errno`; the first one ends the writing */
    struct session_log *next;
    line_writer lines;
} session_log;

static void write_to_host(void *user, const char *bytes, size_t length)
{
    session_log *log = user;
    if (log->error == 0)
        log->error = log->session->host->write_log(log->session, log->name, bytes, length);
}

/* Whether the problem may have been meant to be a schema: it is one, or none is named. */
static bool may_be_schema(const session *s)
{
    const char *name = s->operands[0] ? s->operands[0]->file_name : NULL;
    language of;
    if (language_of_name(name, &of))
        return of == LANGUAGE_SCHEMA;
    return name && strcmp(name, "-") == 0;
}

/* In `sonde --trace a.smt2`, the name of the trace was forgotten. And a file that the problem
 * imports is not known until it is read. */
void refuse_name_of_problem(session *s, const char *flag_name)
{
    const char *name = flag_text(s, flag_name);
    language of;
    if (language_of_name(name, &of) && (of != LANGUAGE_SCHEMA || may_be_schema(s)))
        env_fail(s->env, FAILURE_INPUT,
                 "%s would overwrite %s, which is named like a problem; choose another ending",
                 flag_name, name);
}

line_writer *session_open_log(session *s, const char *flag_name)
{
    const char *name = flag_text(s, flag_name);
    if (!name)
        return NULL;
    if (!s->host->open_log)
        env_fail(s->env, FAILURE_UNSUPPORTED, "%s cannot be written here", flag_name);
    if (!*name)
        env_fail(s->env, FAILURE_INPUT, "expected FILE after %s", flag_name);
    refuse_name_of_problem(s, flag_name);
    for (const session_log *other = s->logs; other; other = other->next)
        if (strcmp(other->name, name) == 0)
            env_fail(s->env, FAILURE_INPUT, "the trace and the proof cannot share %s", name);
    session_log *log = pool_make(s->pool, session_log);
    log->session = s;
    log->name = name;
    log->lines.write = write_to_host;
    log->lines.user = log;
    log->error = s->host->open_log(s, flag_name, name);
    log->next = s->logs;
    s->logs = log;
    logs_require_written(s);
    return &log->lines;
}

void logs_flush(session *s)
{
    for (session_log *log = s->logs; log; log = log->next)
        line_writer_flush(&log->lines);
}

void logs_require_written(session *s)
{
    for (const session_log *log = s->logs; log; log = log->next)
        if (log->error != 0)
            env_fail(s->env, FAILURE_INPUT, "cannot write %s: %s", log->name, strerror(log->error));
}

/* ---- The trace ---- */

typedef struct session_trace {
    tracer tracer;
    counters at_start;
} session_trace;

static void start_trace(session *s)
{
    session_trace *trace = pool_make(s->pool, session_trace);
    trace->at_start = s->env->counters;
    trace->tracer = (tracer){.env = s->env,
                             .lines = session_open_log(s, "--trace"),
                             .first_work = s->env->budget.work,
                             .composed = text_in(s->pool)};
    s->trace = trace;
    trace_begin(&trace->tracer, "start");
    trace_string(&trace->tracer, "command", s->command->name);
    trace_string(&trace->tracer, "version", SONDE_VERSION);
    trace_end(&trace->tracer);
}

void logs_resume(session *s)
{
    if (!s->has_begun && flag_given(s, "--trace"))
        start_trace(s);
    if (s->trace)
        s->env->budget.tracer = &s->trace->tracer;
}

void logs_pause(session *s)
{
    if (s->trace)
        s->env->budget.tracer = NULL;
}

static void trace_counters(session_trace *trace)
{
    for (const counter_info *c = counter_table; c < counter_table + counter_count; c++) {
        uint64_t now = *counter_field(&trace->tracer.env->counters, c);
        uint64_t before = *counter_field(&trace->at_start, c);
        if (now > before)
            trace_int(&trace->tracer, c->name, (int64_t)(now - before));
    }
}

void logs_end(session *s, exit_status status, const char *why)
{
    logs_pause(s);
    if (s->trace) {
        tracer *t = &s->trace->tracer;
        trace_begin(t, "end");
        trace_int(t, "status", status);
        if (why)
            trace_string(t, "reason", why);
        trace_counters(s->trace);
        trace_end(t);
    }
    s->trace = NULL;
    logs_flush(s);
}
