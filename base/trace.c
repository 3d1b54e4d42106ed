#include "base/trace.h"

#include "base/escape.h"

#include <stdio.h>

void trace_begin(tracer *t, const char *event)
{
    line_writer_add(t->lines, "{\"event\":\"");
    line_writer_add(t->lines, event);
    line_writer_add(t->lines, "\"");
    trace_int(t, "work", (int64_t)(t->env->budget.work - t->first_work));
}

void trace_key(tracer *t, const char *key)
{
    line_writer_add(t->lines, ",\"");
    line_writer_add(t->lines, key);
    line_writer_add(t->lines, "\":");
}

void trace_int(tracer *t, const char *key, int64_t n)
{
    trace_key(t, key);
    line_writer_add_int(t->lines, n);
}

/* `escape_json` would need memory. */
void trace_string(tracer *t, const char *key, const char *string)
{
    trace_key(t, key);
    line_writer_add(t->lines, "\"");
    for (size_t left = strlen(string), length; left > 0; string += length, left -= length) {
        uint32_t c;
        length = next_character(string, left, &c);
        char escaped[sizeof "\\uffffffff"];
        if (c == '"' || c == '\\')
            line_writer_add(t->lines, "\\");
        if (is_control_code(c) || is_surrogate(c) || c == REPLACEMENT_CHARACTER) {
            (void)snprintf(escaped, sizeof escaped, "\\u%04x", c);
            line_writer_add(t->lines, escaped);
        } else {
            line_writer_add_bytes(t->lines, string, length);
        }
    }
    line_writer_add(t->lines, "\"");
}

void trace_end(tracer *t)
{
    line_writer_add(t->lines, "}");
    line_writer_end_line(t->lines);
}

typedef struct {
    text *out;
    void (*write)(text *out, const void *subject);
    const void *subject;
} composition;

static void compose(void *argument)
{
    composition *c = argument;
    c->write(c->out, c->subject);
}

const char *trace_compose(tracer *t, void (*write)(text *out, const void *subject),
                          const void *subject)
{
    env *e = t->env;
    uint64_t work = e->budget.work;
    bool was_paused = limits_pause(e, true);
    t->composed.length = 0;
    bool is_whole = env_protect(e, compose, &(composition){&t->composed, write, subject});
    e->budget.work = work;
    limits_pause(e, was_paused);
    limits_poll_soon(e);
    if (!is_whole && e->failure.kind == FAILURE_MEMORY)
        env_fail_again(e);
    if (!is_whole)
        text_add(&t->composed, "...");
    return text_string(&t->composed);
}

void trace_turn(const env *e, const char *engine)
{
    tracer *t = tracer_of(e);
    if (!t)
        return;
    t->engine = engine;
    trace_begin(t, "turn");
    trace_string(t, "engine", engine);
    trace_end(t);
}

void trace_shortcut(const env *e, const char *engine, uint32_t variables, bool has_solution)
{
    tracer *t = tracer_of(e);
    if (!t)
        return;
    trace_begin(t, "shortcut");
    trace_string(t, "answer", has_solution ? "sat" : "unsat");
    trace_string(t, "engine", engine);
    trace_int(t, "variables", variables);
    trace_end(t);
}
