/* A trace: what the work is spent on, as a JSON object for each event. docs/research.md lists them.
 *
 *     tracer *t = tracer_of(e);
 *     if (t) {
 *         trace_begin(t, "pivot");
 *         trace_int(t, "entering", entering);
 *         trace_end(t);
 *     }
 *
 * A trace must not change the search. So nothing here counts work, and only `trace_compose`
 * allocates or unwinds; call that before `trace_begin`.
 */
#ifndef SONDE_BASE_TRACE_H
#define SONDE_BASE_TRACE_H

#include "base/line_writer.h"
#include "base/text.h"

/* A formula in a trace is cut short after about this many bytes. */
enum { TRACED_FORMULA_BYTES = 400 };

typedef struct tracer {
    env *env;
    line_writer *lines;
    uint64_t first_work;
    uint32_t solvers;   /* how many SAT cores have been made */
    const char *engine; /* that took the last turn in this check, or null */
    text composed;
} tracer;

/* Null unless a trace is written. */
static inline tracer *tracer_of(const env *e)
{
    return e->budget.tracer;
}

void trace_begin(tracer *t, const char *event);
void trace_int(tracer *t, const char *key, int64_t n);
void trace_string(tracer *t, const char *key, const char *string);
void trace_key(tracer *t, const char *key); /* the caller adds the value to `lines` */
void trace_end(tracer *t);

/* The text that `write` makes, valid until the next call. Its work is not counted. */
const char *trace_compose(tracer *t, void (*write)(text *out, const void *subject),
                          const void *subject);

/* These two do nothing without a trace. An engine is a way to find an answer, such as "dive". */
void trace_turn(const env *e, const char *engine);
void trace_shortcut(const env *e, const char *engine, uint32_t variables, bool has_solution);

#endif
