#include "theories/arith/traced.h"

#include "sat/observers.h"

typedef struct {
    const arith *arith;
    const atom *atom;
} traced_bound;

/* Such as `v0 - 2 v3`. The last of its terms is the slack itself. */
static void write_slack(text *out, const arith_variable *slack)
{
    arena numbers = arena_in(out->pool);
    for (uint32_t i = 0; i + 1 < slack->terms.count; i++) {
        if (out->length > TRACED_FORMULA_BYTES) {
            text_add(out, " ...");
            break;
        }
        monomial m = slack->terms.items[i];
        if (num_sign(m.coefficient) < 0)
            text_add(out, i > 0 ? " - " : "-");
        else if (i > 0)
            text_add(out, " + ");
        num size = num_abs(&numbers, m.coefficient);
        if (!num_is_one(size)) {
            num_write(out, size);
            text_add_char(out, ' ');
        }
        text_format(out, "v%u", m.var);
    }
    arena_free(&numbers);
}

static void write_traced_bound(text *out, const void *subject)
{
    const traced_bound *b = subject;
    const arith_variable *x = arith_var_at(b->arith, b->atom->var);
    if (x->is_slack)
        write_slack(out, x);
    else
        text_format(out, "v%u", b->atom->var);
    text_add(out, b->atom->is_strict ? " < " : " <= ");
    num_write(out, b->atom->at);
}

void trace_bound_atom(const arith *a, const atom *made)
{
    tracer *t = tracer_of(a->env);
    const char *written = trace_compose(t, write_traced_bound, &(traced_bound){a, made});
    sat_trace_begin(t, a->core, "bound");
    trace_literal(t, made->literal);
    trace_int(t, "variable", made->var);
    trace_string(t, "formula", written);
    trace_end(t);
}

void trace_pivot(const arith *a, arith_var leaving, arith_var entering)
{
    tracer *t = tracer_of(a->env);
    sat_trace_begin(t, a->core, "pivot");
    trace_int(t, "leaving", leaving);
    trace_int(t, "entering", entering);
    trace_end(t);
}
