/* Making the extensions, routing terms to them, and being their host. */
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/sorts.h"

#include <assert.h>

static const extension *const extension_table[EXTENSION_COUNT] = {
    [EXTENSION_DATATYPES] = &datatype_extension, [EXTENSION_RECURSION] = &recursion_extension,
    [EXTENSION_ARRAYS] = &array_extension,       [EXTENSION_STRINGS] = &string_extension,
    [EXTENSION_PRODUCTS] = &product_extension,
};

static const char *const extension_names[EXTENSION_COUNT] = {
    [EXTENSION_DATATYPES] = "datatypes", [EXTENSION_RECURSION] = "recursion",
    [EXTENSION_ARRAYS] = "arrays",       [EXTENSION_STRINGS] = "strings",
    [EXTENSION_PRODUCTS] = "products",
};

bool request_lemma(engine *e, term formula)
{
    if (formula == TRUE_TERM || scoped_has(&e->lemmas, formula))
        return false;
    scoped_set(e->pool, &e->lemmas, formula, 0);
    vec_push(e->pool, &e->pending_lemmas, formula);
    e->env->counters.lemmas++;
    return true;
}

bool request_split(engine *e, term formula)
{
    if (scoped_has(&e->literals, formula))
        return false;
    vec_push(e->pool, &e->pending_splits, formula);
    e->env->counters.splits++;
    return true;
}

/* ---- The host ---- */

static engine *engine_of(theory_host *host)
{
    return ((hosted_extension *)host)->engine;
}

static bool host_add_lemma(theory_host *host, term formula)
{
    const hosted_extension *p = (hosted_extension *)host;
    if (!request_lemma(p->engine, formula))
        return false;
    assert(extension_lemma_holds(p->methods, p->self, host->terms, formula));
    trace_lemma(p->engine, extension_names[p - p->engine->extensions], formula);
    return true;
}

static bool host_split(theory_host *host, term formula)
{
    return request_split(engine_of(host), formula);
}

static value host_value_of(theory_host *host, term t)
{
    return candidate_value(engine_of(host), t);
}

static ranges *ranges_of_check(engine *e)
{
    if (e->ranges)
        return e->ranges;
    pool *p = pool_new(e->pool);
    e->ranges = pool_make(p, ranges);
    *e->ranges = ranges_in(p, e->terms);
    for (uint32_t i = 0; i < 2; i++)
        vec_each (formula, e->formulas[i])
            ranges_assume(e->ranges, simplified(&e->simplifier, *formula));
    ranges_sweep(e->ranges);
    return e->ranges;
}

static bool end_by_ranges(engine *e, term t, bool upper, num *end)
{
    ranges *r = ranges_of_check(e);
    range_view view = ranges_view(r, t);
    range_end own = range_node_at(r, view.node)->ends[range_side_times(upper, view.scale)];
    *end = num_add_product(&e->values, view.offset, view.scale, own.at);
    return own.kind != RANGE_ENDLESS;
}

static bool host_end_of(theory_host *host, term t, bool upper, bool latest, num *end)
{
    engine *e = engine_of(host);
    if (!latest)
        return end_by_ranges(e, t, upper, end);
    arith_sum sum = encode_sum(e, t, NO_TERM);
    if (!arith_end_of(e->arith, sum, upper, end))
        return false;
    *end = num_copy(&e->values, *end);
    return true;
}

static void host_set_value(theory_host *host, term variable, value v)
{
    model_set(engine_of(host)->model, variable, v);
}

static void host_give_up(theory_host *host, const char *reason)
{
    engine_of(host)->gave_up = reason;
}

static void make_extension(engine *e, extension_id id)
{
    hosted_extension *p = &e->extensions[id];
    *p = (hosted_extension){.engine = e,
                            .methods = extension_table[id],
                            .made_in = e->scopes.count,
                            .bound = NO_LITERAL};
    p->host = (theory_host){.pool = pool_new(e->pool),
                            .terms = e->terms,
                            .graph = e->graph,
                            .values = &e->values,
                            .add_lemma = host_add_lemma,
                            .split = host_split,
                            .value_of = host_value_of,
                            .end_of = host_end_of,
                            .set_value = host_set_value,
                            .give_up = host_give_up};
    p->self = p->methods->create(&p->host);
}

/* ---- Routing ---- */

void register_with(engine *e, extension_id id, term t)
{
    hosted_extension *p = &e->extensions[id];
    if (!p->methods)
        make_extension(e, id);
    if (p->methods->register_term)
        p->methods->register_term(p->self, t);
}

/* EXTENSION_COUNT for a theory that the solver has built in. */
static const extension_id extension_of_theory[] = {
    [THEORY_CORE] = EXTENSION_COUNT,          [THEORY_ARITHMETIC] = EXTENSION_COUNT,
    [THEORY_FUNCTIONS] = EXTENSION_COUNT,     [THEORY_ARRAYS] = EXTENSION_ARRAYS,
    [THEORY_DATATYPES] = EXTENSION_DATATYPES, [THEORY_STRINGS] = EXTENSION_STRINGS,
    [THEORY_BITVECTORS] = EXTENSION_COUNT,    [THEORY_PLUGINS] = EXTENSION_COUNT,
};
_Static_assert(sizeof extension_of_theory / sizeof(extension_id) == THEORY_COUNT,
               "a row is missing");

/* String constants and equality alone need no string theory: only an operator starts it. */
extension_id extension_of_sort(const engine *e, sort s)
{
    if (s == SORT_STRING && e->extensions[EXTENSION_STRINGS].methods)
        return EXTENSION_STRINGS;
    return extension_of_theory[methods_of_sort(e->terms, s)->theory];
}

static extension_id extension_of_operator(const term_store *ts, term t)
{
    if (kind_of(ts, t) == TERM_APPLY && term_definition(ts, term_data(ts, t)))
        return EXTENSION_RECURSION;
    return extension_of_theory[operator_of(ts, t)->theory];
}

static sort subject_sort(const term_store *ts, term t)
{
    return sort_of(ts, kind_of(ts, t) == TERM_EQ ? term_arg(ts, t, 0) : t);
}

static void start_string_theory(engine *e, enode first_operator)
{
    make_extension(e, EXTENSION_STRINGS);
    for (enode n = 0; n < first_operator; n++)
        if (subject_sort(e->terms, egraph_term(e->graph, n)) == SORT_STRING)
            register_with(e, EXTENSION_STRINGS, egraph_term(e->graph, n));
}

void register_node(engine *e, enode n)
{
    term t = egraph_term(e->graph, n);
    extension_id by_operator = extension_of_operator(e->terms, t);
    if (by_operator == EXTENSION_STRINGS && !e->extensions[EXTENSION_STRINGS].methods)
        start_string_theory(e, n);
    extension_id by_sort = extension_of_sort(e, subject_sort(e->terms, t));
    if (by_sort != EXTENSION_COUNT)
        register_with(e, by_sort, t);
    if (by_operator != EXTENSION_COUNT && by_operator != by_sort)
        register_with(e, by_operator, t);
}

/* ---- Scopes ---- */

void push_extensions(engine *e)
{
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods && p->methods->push)
            p->methods->push(p->self);
}

void pop_extensions(engine *e)
{
    for (hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++) {
        if (p->methods && p->made_in > e->scopes.count) {
            pool_free(p->host.pool);
            p->methods = NULL;
        } else if (p->methods && p->methods->pop) {
            p->methods->pop(p->self);
        }
    }
}

bool has_extensions(const engine *e)
{
    for (const hosted_extension *p = e->extensions; p < e->extensions + EXTENSION_COUNT; p++)
        if (p->methods)
            return true;
    return false;
}
