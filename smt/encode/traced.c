#include "smt/encode/traced.h"

#include "sat/observers.h"
#include "terms/print.h"

typedef struct {
    const term_store *terms;
    term term;
} traced_term;

static void write_traced_term(text *out, const void *subject)
{
    const traced_term *t = subject;
    smtlib_write_term(out, t->terms, t->term, TRACED_FORMULA_BYTES);
}

static const char *compose_term(tracer *t, const engine *e, term subject)
{
    return trace_compose(t, write_traced_term, &(traced_term){e->terms, subject});
}

void trace_atom(const engine *e, term formula, literal l)
{
    tracer *t = tracer_of(e->env);
    if (!t || kind_of(e->terms, formula) == TERM_NOT)
        return;
    const char *written = compose_term(t, e, formula);
    sat_trace_begin(t, e->core, "atom");
    trace_literal(t, l);
    trace_string(t, "formula", written);
    trace_end(t);
}

void trace_leaf(const engine *e, term leaf, arith_var v)
{
    tracer *t = tracer_of(e->env);
    if (!t)
        return;
    const char *written = compose_term(t, e, leaf);
    sat_trace_begin(t, e->core, "number");
    trace_int(t, "variable", v);
    trace_string(t, "term", written);
    trace_end(t);
}

void trace_lemma(const engine *e, const char *theory_name, term formula)
{
    tracer *t = tracer_of(e->env);
    if (!t)
        return;
    const char *written = compose_term(t, e, formula);
    sat_trace_begin(t, e->core, "lemma");
    trace_string(t, "theory", theory_name);
    trace_string(t, "formula", written);
    trace_end(t);
}
