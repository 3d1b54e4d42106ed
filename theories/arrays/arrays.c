/* Arrays, by weak equivalence (Christ and Hoenicke, 2015).
 *
 * The classes of arrays are the vertices of a graph, and each store is an edge to the array that it
 * changes. Two arrays agree at an index if a path joins them on which no store has that index. The
 * check spreads what is read at each index along such paths; where two different elements meet, the
 * path is a lemma. Such a lemma makes no new reads; arrays that must differ get one pair.
 */
#include "terms/arrays.h"

#include "terms/datatypes.h"
#include "theories/candidate.h"

/* Readings and edges are numbered from 1, so that 0 can mean none. */
typedef struct {
    term array, index, element; /* of a select, or of a store, which holds what it wrote */
    uint32_t vertex;
    uint32_t element_key;
    uint32_t next; /* at the same index */
} reading;

typedef struct {
    term store;
    uint32_t target;
    uint32_t index_key;
    uint32_t next; /* from the same vertex */
} edge;

typedef struct {
    enode root;
    uint32_t first_edge;
    uint32_t constant;   /* the reading of a constant array in the class */
    uint32_t background; /* of one that it is weakly equivalent to */
    uint32_t flood;      /* the last that reached it: */
    uint32_t origin;     /* from this reading, */
    uint32_t previous;   /* by way of this vertex */
    term through;        /* and this store */
    index_vec contents;  /* readings, once the model is asked for */
} vertex;

/* The graph of one candidate. Terms have equal keys if they are to have equal values. */
typedef struct {
    pool *pool;
    theory_host *host;
    term_store *terms;
    implication lemma;
    value_numbers values;
    map key_of_value, key_of_class, vertex_of_class;
    index_vec readings_at; /* by key: the first reading at that index */
    vec(reading) readings;
    vec(edge) edges;
    vec(vertex) vertices;
    index_vec constants; /* readings that stand for constant arrays, at any index */
    index_vec queue;
    uint32_t flood;
    bool has_contents;
} graph;

typedef struct {
    theory_host *host;
    scoped_terms operators;
    graph graph;
} arrays;

#define NO_KEY UINT32_MAX

static bool has_value_from_start(const term_store *ts, sort s)
{
    return s == SORT_BOOL || sort_is_numeric(s) || kind_of_sort(ts, s) == SORT_KIND_DECLARED;
}

/* A read that the builder has not simplified away. */
static term plain_read(term_store *ts, term array, term index)
{
    sort element = sort_result(ts, sort_of(ts, array));
    return term_intern(ts, TERM_SELECT, element, 0, (term[]){array, index}, 2);
}

static uint32_t key_of(graph *g, term t)
{
    sort s = sort_of(g->terms, t);
    bool by_value = has_value_from_start(g->terms, s);
    map *keys = by_value ? &g->key_of_value : &g->key_of_class;
    uint32_t id = by_value ? value_number_of(&g->values, s, g->host->value_of(g->host, t))
                           : class_of(g->host, t);
    uint32_t key = map_get(keys, id);
    if (key == MAP_NONE) {
        key = g->readings_at.count;
        vec_push(g->pool, &g->readings_at, 0);
        map_add(g->pool, keys, id, key);
    }
    return key;
}

static uint32_t vertex_of(graph *g, term array)
{
    enode root = class_of(g->host, array);
    uint32_t v = map_get(&g->vertex_of_class, root);
    if (v == MAP_NONE) {
        v = g->vertices.count;
        vec_push(g->pool, &g->vertices, (vertex){.root = root});
        map_add(g->pool, &g->vertex_of_class, root, v);
    }
    return v;
}

static uint32_t add_reading(graph *g, term array, term index, term element)
{
    uint32_t key = key_of(g, index);
    reading r = {array, index, element, vertex_of(g, array), key_of(g, element), 0};
    r.next = g->readings_at.items[key];
    g->readings_at.items[key] = g->readings.count;
    vec_push(g->pool, &g->readings, r);
    return key;
}

static void add_edge(graph *g, uint32_t from, edge e)
{
    e.next = g->vertices.items[from].first_edge;
    g->vertices.items[from].first_edge = g->edges.count;
    vec_push(g->pool, &g->edges, e);
}

static void add_operator(graph *g, term t)
{
    const term *args = term_args(g->terms, t);
    if (kind_of(g->terms, t) == TERM_SELECT) {
        add_reading(g, args[0], args[1], t);
    } else if (kind_of(g->terms, t) == TERM_STORE) {
        uint32_t key = add_reading(g, t, args[1], args[2]);
        uint32_t after = vertex_of(g, t);
        uint32_t before = vertex_of(g, args[0]);
        add_edge(g, after, (edge){.store = t, .target = before, .index_key = key});
        add_edge(g, before, (edge){.store = t, .target = after, .index_key = key});
    } else {
        reading r = {t, NO_TERM, args[0], vertex_of(g, t), key_of(g, args[0]), 0};
        g->vertices.items[r.vertex].constant = g->readings.count;
        vec_push(g->pool, &g->constants, g->readings.count);
        vec_push(g->pool, &g->readings, r);
    }
}

static void build_graph(arrays *a)
{
    theory_host *host = a->host;
    graph *g = &a->graph;
    pool *p = candidate_renew(host, g->pool);
    *g = (graph){.pool = p,
                 .host = host,
                 .terms = host->terms,
                 .lemma = {.pool = p, .host = host},
                 .values = {.pool = p, .scratch = host->values}};
    vec_extend(p, &g->readings, 1);
    vec_extend(p, &g->edges, 1);
    env_charge(p->env, 20 * (uint64_t)a->operators.terms.count);
    vec_each (t, &a->operators.terms)
        add_operator(g, *t);
}

/* A walk along a path, which states as premises what each step relies on. */
typedef struct {
    term at;
    term index; /* that the stores must not have, or NO_TERM */
    uint32_t stores;
} walk;

static void cross(graph *g, walk *w, term store)
{
    term inner = term_arg(g->terms, store, 0);
    bool inwards = class_of(g->host, w->at) == class_of(g->host, store);
    premise_equal(&g->lemma, w->at, inwards ? store : inner);
    if (w->index)
        premise(&g->lemma, term_ne(g->terms, w->index, term_arg(g->terms, store, 1)));
    w->at = inwards ? inner : store;
    w->stores++;
}

static void walk_to_origin(graph *g, walk *w, uint32_t v)
{
    for (; g->vertices.items[v].through; v = g->vertices.items[v].previous)
        cross(g, w, g->vertices.items[v].through);
    premise_equal(&g->lemma, w->at, g->readings.items[g->vertices.items[v].origin].array);
}

/* Constant arrays agree if the stores between them leave some index alone. Where the stores may
 * cover the whole index sort, every index is read instead. */
static void join_constants(graph *g, const reading *x, const reading *y, uint32_t stores)
{
    term_store *ts = g->terms;
    sort index = sort_describe(ts, sort_of(ts, x->array))->parts[0];
    if (stores > 0 && kind_of_sort(ts, index) == SORT_KIND_DECLARED) {
        g->lemma.clause.count = 0;
        g->host->give_up(g->host, "the answer may depend on the size of a declared sort");
        return;
    }
    if (stores < sort_size(ts, index)) {
        conclude(&g->lemma, term_eq(ts, x->element, y->element));
        return;
    }
    g->lemma.clause.count = 0;
    for (uint32_t i = 0; i < sort_size(ts, index); i++) {
        term each = value_to_term(ts, index, sort_value(g->host->values, ts, index, i));
        conclude(&g->lemma, term_eq(ts, plain_read(ts, x->array, each), x->element));
    }
}

static void conclude_agreement(graph *g, const reading *x, const reading *y, uint32_t stores)
{
    env_charge(g->pool->env, 40 * (uint64_t)(stores + 1));
    g->pool->env->counters.array_lemmas++;
    if (!x->index && !y->index) {
        join_constants(g, x, y, stores);
        return;
    }
    if (x->index && y->index)
        premise_equal(&g->lemma, x->index, y->index);
    conclude(&g->lemma, term_eq(g->terms, x->element, y->element));
}

/* The flood has reached the vertex of a reading. */
static void meet_reading(graph *g, const reading *r)
{
    const reading *origin = &g->readings.items[g->vertices.items[r->vertex].origin];
    if (origin->element_key == r->element_key)
        return;
    walk w = {.at = r->array, .index = origin->index};
    walk_to_origin(g, &w, r->vertex);
    conclude_agreement(g, origin, r, w.stores);
}

/* The flood has reached both ends of an edge. */
static void meet_at_edge(graph *g, uint32_t from, const edge *e)
{
    const reading *x = &g->readings.items[g->vertices.items[from].origin];
    const reading *y = &g->readings.items[g->vertices.items[e->target].origin];
    if (x->element_key == y->element_key ||
        class_of(g->host, e->store) != g->vertices.items[from].root)
        return;
    walk outer = {.at = e->store, .index = x->index};
    walk_to_origin(g, &outer, from);
    walk inner = {.at = e->store, .index = x->index};
    cross(g, &inner, e->store);
    walk_to_origin(g, &inner, e->target);
    conclude_agreement(g, x, y, outer.stores + inner.stores);
}

static void reach(graph *g, uint32_t v, uint32_t origin, uint32_t previous, term through)
{
    vertex *to = &g->vertices.items[v];
    to->flood = g->flood;
    to->origin = origin;
    to->previous = previous;
    to->through = through;
    vec_push(g->pool, &g->queue, v);
}

static void start_flood(graph *g)
{
    g->flood++;
    g->queue.count = 0;
}

static void add_source(graph *g, uint32_t r)
{
    uint32_t v = g->readings.items[r].vertex;
    if (g->vertices.items[v].flood == g->flood)
        meet_reading(g, &g->readings.items[r]);
    else
        reach(g, v, r, 0, NO_TERM);
}

/* Breadth first from all sources at once, so that lemmas have short paths. */
static void spread(graph *g, uint32_t blocked_key)
{
    for (uint32_t i = 0; i < g->queue.count; i++) {
        uint32_t v = g->queue.items[i];
        const vertex *from = &g->vertices.items[v];
        if (from->constant && blocked_key != NO_KEY)
            meet_reading(g, &g->readings.items[from->constant]);
        for (uint32_t k = from->first_edge; k; k = g->edges.items[k].next) {
            const edge *e = &g->edges.items[k];
            if (e->index_key == blocked_key)
                continue;
            if (g->vertices.items[e->target].flood != g->flood)
                reach(g, e->target, from->origin, v, e->store);
            else
                meet_at_edge(g, v, e);
        }
    }
    env_charge(g->pool->env, 4 * (uint64_t)g->queue.count);
}

static void flood_index(graph *g, uint32_t key)
{
    start_flood(g);
    for (uint32_t r = g->readings_at.items[key]; r; r = g->readings.items[r].next)
        add_source(g, r);
    spread(g, key);
}

static void flood_constants(graph *g)
{
    start_flood(g);
    vec_each (r, &g->constants)
        add_source(g, *r);
    spread(g, NO_KEY);
    vec_each (v, &g->queue)
        g->vertices.items[*v].background = g->vertices.items[*v].origin;
}

static bool may_disagree(const graph *g, uint32_t first)
{
    for (uint32_t r = first; r; r = g->readings.items[r].next) {
        const reading *other = &g->readings.items[r];
        if (other->element_key != g->readings.items[first].element_key ||
            g->vertices.items[other->vertex].background)
            return true;
    }
    return false;
}

static void check_classes(void *self)
{
    arrays *a = self;
    graph *g = &a->graph;
    build_graph(a);
    flood_constants(g);
    for (uint32_t key = 0; key < g->readings_at.count; key++) {
        if (may_disagree(g, g->readings_at.items[key]))
            flood_index(g, key);
    }
}

static void find_contents(graph *g)
{
    g->has_contents = true;
    for (uint32_t key = 0; key < g->readings_at.count; key++) {
        flood_index(g, key);
        vec_each (v, &g->queue) {
            vertex *reached = &g->vertices.items[*v];
            vec_push(g->pool, &reached->contents, reached->origin);
        }
    }
}

static value class_value(void *self, enode root)
{
    graph *g = &((arrays *)self)->graph;
    theory_host *host = g->host;
    sort s = sort_of(g->terms, egraph_term(host->graph, root));
    uint32_t v = map_get(&g->vertex_of_class, root);
    if (v == MAP_NONE)
        return value_default(host->values, g->terms, s);
    if (!g->has_contents)
        find_contents(g);
    const vertex *array = &g->vertices.items[v];
    value *entries = arena_array(host->values, value, 2 * (size_t)array->contents.count);
    for (size_t i = 0; i < array->contents.count; i++) {
        const reading *r = &g->readings.items[array->contents.items[i]];
        entries[2 * i] = host->value_of(host, r->index);
        entries[2 * i + 1] = host->value_of(host, r->element);
    }
    value fallback = array->background
                         ? host->value_of(host, g->readings.items[array->background].element)
                         : value_default(host->values, g->terms, sort_result(g->terms, s));
    return array_value(host->values, g->terms, s, fallback, entries, array->contents.count);
}

/* Indices that were told apart by their classes must not have equal values by accident. */
static void separate_indices(graph *g)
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

static void add_extensionality(graph *g, term x, term y)
{
    term_store *ts = g->terms;
    sort index = sort_describe(ts, sort_of(ts, x))->parts[0];
    term witness = term_skolem(ts, index, SKOLEM_ARRAY, x < y ? x : y, x < y ? y : x);
    premise(&g->lemma, term_eq(ts, term_select(ts, x, witness), term_select(ts, y, witness)));
    conclude(&g->lemma, term_eq(ts, x, y));
}

static void check_values(void *self)
{
    graph *g = &((arrays *)self)->graph;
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
