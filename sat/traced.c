/* The core's events as lines of a trace. */
#include "sat/internal.h"
#include "sat/observers.h"

/* Variable 0 has no number with a sign. */
static void add_traced_literal(tracer *t, literal l)
{
    if (var_of(l) == 0)
        line_writer_add(t->lines, is_negated(l) ? "false" : "true");
    else
        line_writer_add_int(t->lines, signed_variable(l));
}

void trace_literal(tracer *t, literal l)
{
    trace_key(t, "literal");
    add_traced_literal(t, l);
}

static void trace_literals(tracer *t, const char *key, const sat_event *event)
{
    trace_key(t, key);
    line_writer_add(t->lines, "[");
    for (uint32_t i = 0; i < event->count; i++) {
        line_writer_add(t->lines, i > 0 ? "," : "");
        add_traced_literal(t, event->literals[i]);
    }
    line_writer_add(t->lines, "]");
}

void sat_trace_begin(tracer *t, const sat *s, const char *event)
{
    trace_begin(t, event);
    trace_int(t, "solver", s->traced_as);
}

static void trace_details(tracer *t, const sat *s, const sat_event *event)
{
    switch (event->kind) {
    case SAT_EVENT_DECIDED:
    case SAT_EVENT_IMPLIED:
        trace_int(t, "level", s->head.level);
        trace_literal(t, event->literals[0]);
        break;
    case SAT_EVENT_CONFLICT:
        trace_int(t, "level", s->head.level);
        trace_int(t, "assigned", s->trail.count - 1);
        trace_literals(t, "clause", event);
        break;
    case SAT_EVENT_LEARNED:
        trace_int(t, "glue", event->number);
        trace_literals(t, "clause", event);
        break;
    case SAT_EVENT_LEMMA:
    case SAT_EVENT_REASON:
    case SAT_EVENT_DELETED:
        trace_literals(t, "clause", event);
        break;
    case SAT_EVENT_RESTARTED:
        trace_int(t, "level", s->head.level);
        break;
    case SAT_EVENT_POPPED:
        trace_int(t, "variables", event->number - 1);
        break;
    case SAT_EVENT_REFUTED:
        trace_literals(t, "core", event);
        break;
    default:
        break;
    }
}

/* A theory's objection and the conflict that follows it make one line. `self` keeps its name. */
static void trace_sat_event(void *self, const sat *s, const sat_event *event)
{
    static const char *const names[] = {
        [SAT_EVENT_LEMMA] = "lemma",    [SAT_EVENT_IMPLIED] = "propagate",
        [SAT_EVENT_REASON] = "explain", [SAT_EVENT_CONFLICT] = "conflict",
        [SAT_EVENT_LEARNED] = "learn",  [SAT_EVENT_DELETED] = "delete",
        [SAT_EVENT_DECIDED] = "decide", [SAT_EVENT_RESTARTED] = "restart",
        [SAT_EVENT_PUSHED] = "push",    [SAT_EVENT_POPPED] = "pop",
        [SAT_EVENT_REFUTED] = "refute"};
    const char **objector = self;
    const char *theory_name = event->theory ? event->theory->name : NULL;
    if (event->kind == SAT_EVENT_CONFLICT)
        theory_name = *objector;
    *objector = event->kind == SAT_EVENT_OBJECTION ? theory_name : NULL;
    tracer *t = tracer_of(s->env);
    if (!t || !names[event->kind])
        return;
    sat_trace_begin(t, s, names[event->kind]);
    if (theory_name)
        trace_string(t, "theory", theory_name);
    trace_details(t, s, event);
    trace_end(t);
}

void sat_start_trace(sat *s)
{
    s->traced_as = ++tracer_of(s->env)->solvers;
    sat_observe(s, trace_sat_event, pool_make(s->pool, const char *));
}

void trace_check_start(tracer *t, uint32_t assertions, uint32_t assumptions)
{
    t->engine = NULL;
    trace_begin(t, "check");
    trace_int(t, "assertions", assertions);
    trace_int(t, "assumptions", assumptions);
    trace_end(t);
}

void trace_check_end(tracer *t, answer result, const char *reason)
{
    static const char *const words[] = {
        [ANSWER_UNKNOWN] = "unknown", [ANSWER_SAT] = "sat", [ANSWER_UNSAT] = "unsat"};
    trace_begin(t, "answer");
    trace_string(t, "answer", words[result]);
    if (result != ANSWER_UNKNOWN && t->engine)
        trace_string(t, "engine", t->engine);
    if (result == ANSWER_UNKNOWN && reason)
        trace_string(t, "reason", reason);
    trace_end(t);
}
