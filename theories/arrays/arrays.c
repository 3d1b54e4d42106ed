/* The array extension: lemmas before the search, and extensionality. graph.h checks the reads. */
#include "terms/arrays.h"

#include "theories/arrays/graph.h"

typedef struct {
    theory_host *host;
    scoped_terms operators;
    array_graph graph;
} arrays;

static void check_classes(void *self)
{
    arrays *a = self;
    array_graph_build(&a->graph, a->host, &a->operators.terms);
    array_graph_check(&a->graph);
}

static value class_value(void *self, enode root)
{
    return array_graph_value(&((arrays *)self)->graph, root);
}

/* Indices that were told apart by their classes must not have equal values by accident. */
static void separate_indices(array_graph *g)
{
    theory_host *host = g->host;
    value_numbers seen = {.pool = g->pool, .scratch = host->values};
    term_vec owners = {0};
    vec_each (first, &g->readings_at) {
        term index = g->readings.items[*first].index;
        if (!index || has_value_from_start(g->terms, sort_of(g->terms, index)))
            continue;
        uint32_t n = value_number_of(&seen, sort_of(g->terms, index), host->value_of(host, index));
        if (n == owners.count)
            vec_push(g->pool, &owners, index);
        else
            host->split(host, term_eq(g->terms, owners.items[n], index));
    }
}

static void add_extensionality(array_graph *g, term x, term y)
{
    term_store *ts = g->terms;
    sort index = sort_describe(ts, sort_of(ts, x))->parts[0];
    term witness = term_skolem(ts, index, SKOLEM_ARRAY, x < y ? x : y, x < y ? y : x);
    premise(&g->lemma, term_eq(ts, term_select(ts, x, witness), term_select(ts, y, witness)));
    conclude_lemma(&g->lemma, term_eq(ts, x, y));
}

static void check_values(void *self)
{
    array_graph *g = &((arrays *)self)->graph;
    theory_host *host = g->host;
    separate_indices(g);
    uint32_t count;
    const enode_pair *pairs = egraph_disequalities(host->graph, &count);
    for (uint32_t i = 0; i < count; i++) {
        term x = egraph_term(host->graph, pairs[i].a);
        term y = egraph_term(host->graph, pairs[i].b);
        if (kind_of_sort(g->terms, sort_of(g->terms, x)) == SORT_KIND_ARRAY &&
            value_equal(host->values, host->value_of(host, x), host->value_of(host, y)))
            add_extensionality(g, x, y);
    }
}

static void *create(theory_host *host)
{
    arrays *a = pool_make(host->pool, arrays);
    a->host = host;
    return a;
}

static bool is_short_chain(const term_store *ts, term array)
{
    for (int32_t i = 0; i < ts->env->options.eager_stores && kind_of(ts, array) == TERM_STORE; i++)
        array = term_arg(ts, array, 0);
    return kind_of(ts, array) != TERM_STORE;
}

/* What a read is after one step through an `ite` or a store, or NO_TERM. Stating that early helps
 * where arrays flow through a circuit; along a long chain of stores, it drowns the search. */
static term one_step_further(term_store *ts, term read)
{
    term array = term_arg(ts, read, 0);
    term index = term_arg(ts, read, 1);
    const term *args = term_args(ts, array);
    if (kind_of(ts, array) == TERM_ITE) {
        term then = term_eq(ts, read, term_select(ts, args[1], index));
        return term_ite(ts, args[0], then, term_eq(ts, read, term_select(ts, args[2], index)));
    }
    if (kind_of(ts, array) != TERM_STORE || !is_short_chain(ts, array))
        return NO_TERM;
    term hit = term_eq(ts, args[1], index);
    term older = hit == TRUE_TERM ? read : term_select(ts, args[0], index);
    term written = term_eq(ts, read, args[2]);
    return term_ite(ts, hit, written, term_eq(ts, read, older));
}

static void register_term(void *self, term t)
{
    arrays *a = self;
    theory_host *host = a->host;
    term_store *ts = host->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_SELECT || kind == TERM_STORE || kind == TERM_CONST_ARRAY)
        vec_push(host->pool, &a->operators.terms, t);
    if (kind == TERM_STORE) {
        term written = term_arg(ts, t, 2);
        host->add_lemma(host, term_eq(ts, plain_read(ts, t, term_arg(ts, t, 1)), written));
    }
    if (kind == TERM_SELECT && a->operators.terms.count < (uint32_t)ts->env->options.eager_reads) {
        term step = one_step_further(ts, t);
        if (step != NO_TERM)
            host->add_lemma(host, step);
    }
}

static void push(void *self)
{
    arrays *a = self;
    scoped_push(a->host->pool, &a->operators);
}

static void pop(void *self)
{
    scoped_pop(&((arrays *)self)->operators);
}

const extension array_extension = {
    .create = create,
    .register_term = register_term,
    .check_classes = check_classes,
    .check_values = check_values,
    .class_value = class_value,
    .push = push,
    .pop = pop,
};
