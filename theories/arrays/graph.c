#include "theories/arrays/graph.h"

#include "terms/arrays.h"
#include "terms/datatypes.h"

#define NO_KEY UINT32_MAX

static uint32_t key_of(array_graph *g, term t)
{
    sort s = sort_of(g->terms, t);
    bool by_value = has_value_from_start(g->terms, s);
    map *keys = by_value ? &g->key_of_value : &g->key_of_class;
    uint32_t id = by_value ? value_number_of(&g->values, s, g->host->value_of(g->host, t))
                           : candidate_class(g->host, t);
    uint32_t key = map_get(keys, id);
    if (key == MAP_NONE) {
        key = g->readings_at.count;
        vec_push(g->pool, &g->readings_at, 0);
        map_add(g->pool, keys, id, key);
    }
    return key;
}

static uint32_t vertex_of(array_graph *g, term array)
{
    enode root = candidate_class(g->host, array);
    uint32_t v = map_get(&g->vertex_of_class, root);
    if (v == MAP_NONE) {
        v = g->vertices.count;
        vec_push(g->pool, &g->vertices, (vertex){.root = root});
        map_add(g->pool, &g->vertex_of_class, root, v);
    }
    return v;
}

static uint32_t add_reading(array_graph *g, term array, term index, term element)
{
    uint32_t key = key_of(g, index);
    array_reading r = {array, index, element, vertex_of(g, array), key_of(g, element), key, 0, 0};
    r.next = g->readings_at.items[key];
    r.beside = g->vertices.items[r.vertex].first_reading;
    g->readings_at.items[key] = g->vertices.items[r.vertex].first_reading = g->readings.count;
    vec_push(g->pool, &g->readings, r);
    return key;
}

static void add_edge(array_graph *g, uint32_t from, store_edge e)
{
    e.next = g->vertices.items[from].first_edge;
    g->vertices.items[from].first_edge = g->edges.count;
    vec_push(g->pool, &g->edges, e);
}

static void add_operator(array_graph *g, term t)
{
    const term *args = term_args(g->terms, t);
    if (kind_of(g->terms, t) == TERM_SELECT) {
        add_reading(g, args[0], args[1], t);
    } else if (kind_of(g->terms, t) == TERM_STORE) {
        uint32_t key = add_reading(g, t, args[1], args[2]);
        uint32_t after = vertex_of(g, t);
        uint32_t before = vertex_of(g, args[0]);
        add_edge(g, after, (store_edge){.store = t, .target = before, .index_key = key});
        add_edge(g, before, (store_edge){.store = t, .target = after, .index_key = key});
    } else {
        array_reading r = {t, NO_TERM, args[0], vertex_of(g, t), key_of(g, args[0]), NO_KEY, 0, 0};
        g->vertices.items[r.vertex].constant = g->readings.count;
        vec_push(g->pool, &g->constants, g->readings.count);
        vec_push(g->pool, &g->readings, r);
    }
}

void array_graph_build(array_graph *g, theory_host *host, const term_vec *operators)
{
    pool *p = candidate_renew(host, g->pool);
    *g = (array_graph){.pool = p,
                       .host = host,
                       .terms = host->terms,
                       .lemma = {.pool = p, .host = host},
                       .values = {.pool = p, .scratch = host->values}};
    vec_extend(p, &g->readings, 1);
    vec_extend(p, &g->edges, 1);
    env_charge(p->env, 20 * (uint64_t)operators->count);
    vec_each (t, operators)
        add_operator(g, *t);
}

/* A walk along a path, which states as premises what each step relies on. */
typedef struct {
    term at;
    term index; /* that the stores must not have, or NO_TERM */
    uint32_t stores;
} lemma_path;

static void cross(array_graph *g, lemma_path *w, term store)
{
    term inner = term_arg(g->terms, store, 0);
    bool inwards = candidate_class(g->host, w->at) == candidate_class(g->host, store);
    premise_equal(&g->lemma, w->at, inwards ? store : inner);
    if (w->index)
        premise(&g->lemma, term_ne(g->terms, w->index, term_arg(g->terms, store, 1)));
    w->at = inwards ? inner : store;
    w->stores++;
}

static void walk_to_origin(array_graph *g, lemma_path *w, uint32_t v)
{
    for (; g->vertices.items[v].through; v = g->vertices.items[v].previous)
        cross(g, w, g->vertices.items[v].through);
    premise_equal(&g->lemma, w->at, g->readings.items[g->vertices.items[v].origin].array);
}

/* Constant arrays agree if the stores between them leave some index alone. Where the stores may
 * cover the whole index sort, every index is read instead. */
static void join_constants(array_graph *g, const array_reading *x, const array_reading *y,
                           uint32_t stores)
{
    term_store *ts = g->terms;
    sort index = sort_describe(ts, sort_of(ts, x->array))->parts[0];
    uint32_t fewest = array_fewest_indices(g->pool, ts, sort_of(ts, x->array));
    if (stores < fewest) {
        conclude_lemma(&g->lemma, term_eq(ts, x->element, y->element));
        return;
    }
    g->lemma.clause.count = 0;
    if (fewest < sort_size(ts, index)) {
        g->host->give_up(g->host, "the answer may depend on the size of a declared sort");
        return;
    }
    for (uint32_t i = 0; i < sort_size(ts, index); i++) {
        term each = value_to_term(ts, index, sort_value(g->host->values, ts, index, i));
        conclude_lemma(&g->lemma, term_eq(ts, plain_read(ts, x->array, each), x->element));
    }
}

static void conclude_agreement(array_graph *g, const array_reading *x, const array_reading *y,
                               uint32_t stores)
{
    env_charge(g->pool->env, 40 * (uint64_t)(stores + 1));
    g->pool->env->counters.array_lemmas++;
    if (!x->index && !y->index) {
        join_constants(g, x, y, stores);
        return;
    }
    if (x->index && y->index)
        premise_equal(&g->lemma, x->index, y->index);
    conclude_lemma(&g->lemma, term_eq(g->terms, x->element, y->element));
}

/* The flood has reached the vertex of a reading. */
static void meet_reading(array_graph *g, const array_reading *r)
{
    const array_reading *origin = &g->readings.items[g->vertices.items[r->vertex].origin];
    if (origin->element_key == r->element_key)
        return;
    lemma_path w = {.at = r->array, .index = origin->index};
    walk_to_origin(g, &w, r->vertex);
    conclude_agreement(g, origin, r, w.stores);
}

/* The flood has reached both ends of an edge. */
static void meet_at_edge(array_graph *g, uint32_t from, const store_edge *e)
{
    const array_reading *x = &g->readings.items[g->vertices.items[from].origin];
    const array_reading *y = &g->readings.items[g->vertices.items[e->target].origin];
    if (x->element_key == y->element_key ||
        candidate_class(g->host, e->store) != g->vertices.items[from].root)
        return;
    lemma_path outer = {.at = e->store, .index = x->index};
    walk_to_origin(g, &outer, from);
    lemma_path inner = {.at = e->store, .index = x->index};
    cross(g, &inner, e->store);
    walk_to_origin(g, &inner, e->target);
    conclude_agreement(g, x, y, outer.stores + inner.stores);
}

static void reach(array_graph *g, uint32_t v, uint32_t origin, uint32_t previous, term through)
{
    vertex *to = &g->vertices.items[v];
    to->flood = g->flood;
    to->origin = origin;
    to->previous = previous;
    to->through = through;
    vec_push(g->pool, &g->queue, v);
}

static void start_flood(array_graph *g)
{
    g->flood++;
    g->queue.count = 0;
}

static void add_source(array_graph *g, uint32_t r)
{
    uint32_t v = g->readings.items[r].vertex;
    if (g->vertices.items[v].flood == g->flood)
        meet_reading(g, &g->readings.items[r]);
    else
        reach(g, v, r, 0, NO_TERM);
}

/* Breadth first from all sources at once, so that lemmas have short paths. */
static void spread(array_graph *g, uint32_t blocked_key)
{
    for (uint32_t i = 0; i < g->queue.count; i++) {
        uint32_t v = g->queue.items[i];
        const vertex *from = &g->vertices.items[v];
        if (from->constant && blocked_key != NO_KEY)
            meet_reading(g, &g->readings.items[from->constant]);
        for (uint32_t k = from->first_edge; k; k = g->edges.items[k].next) {
            const store_edge *e = &g->edges.items[k];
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

static void flood_index(array_graph *g, uint32_t key)
{
    start_flood(g);
    for (uint32_t r = g->readings_at.items[key]; r; r = g->readings.items[r].next)
        add_source(g, r);
    spread(g, key);
}

static void flood_constants(array_graph *g)
{
    start_flood(g);
    vec_each (r, &g->constants)
        add_source(g, *r);
    spread(g, NO_KEY);
    vec_each (v, &g->queue)
        g->vertices.items[*v].background = g->vertices.items[*v].origin;
}

static bool may_disagree(const array_graph *g, uint32_t first)
{
    for (uint32_t r = first; r; r = g->readings.items[r].next) {
        const array_reading *other = &g->readings.items[r];
        if (other->element_key != g->readings.items[first].element_key ||
            g->vertices.items[other->vertex].background)
            return true;
    }
    return false;
}

void array_graph_check(array_graph *g)
{
    flood_constants(g);
    for (uint32_t key = 0; key < g->readings_at.count; key++) {
        if (may_disagree(g, g->readings_at.items[key]))
            flood_index(g, key);
    }
}

/* Gives every vertex its contents, in time for each pair of a vertex and an index. */
static void flood_contents(array_graph *g)
{
    g->has_contents = true;
    vec_each (v, &g->vertices)
        v->contents.count = 0;
    for (uint32_t key = 0; key < g->readings_at.count; key++) {
        flood_index(g, key);
        vec_each (v, &g->queue) {
            vertex *reached = &g->vertices.items[*v];
            vec_push(g->pool, &reached->contents, reached->origin);
        }
    }
}

typedef struct {
    uint32_t vertex, next_edge;
    const store_edge *entered_by; /* or null */
} tree_step;

static tree_step enter_tree(array_graph *g, vertex *root, uint32_t v, const store_edge *by)
{
    vertex *at = &g->vertices.items[v];
    at->flood = g->flood;
    if (by)
        g->overwritten.items[by->index_key]++;
    for (uint32_t r = at->first_reading; r; r = g->readings.items[r].beside) {
        if (g->overwritten.items[g->readings.items[r].index_key] == 0)
            vec_push(g->pool, &root->contents, r);
    }
    env_charge(g->pool->env, 8);
    return (tree_step){v, at->first_edge, by};
}

/* Where there is one path to each vertex, one walk finds the contents: the readings whose index no
 * store on the way has. False at a cycle. */
static bool walk_contents(array_graph *g, uint32_t v)
{
    vertex *root = &g->vertices.items[v];
    vec(tree_step) path = {0};
    vec_extend(g->pool, &g->overwritten, g->readings_at.count);
    start_flood(g);
    vec_push(g->pool, &path, enter_tree(g, root, v, NULL));
    while (path.count > 0) {
        tree_step *top = &vec_last(&path);
        if (!top->next_edge) {
            if (top->entered_by)
                g->overwritten.items[top->entered_by->index_key]--;
            path.count--;
            continue;
        }
        const store_edge *e = &g->edges.items[top->next_edge];
        top->next_edge = e->next;
        if (top->entered_by && e->store == top->entered_by->store)
            continue;
        if (g->vertices.items[e->target].flood == g->flood)
            return false;
        vec_push(g->pool, &path, enter_tree(g, root, e->target, e));
    }
    vec_free(g->pool, &path);
    return true;
}

value array_graph_value(array_graph *g, enode root)
{
    theory_host *host = g->host;
    sort s = sort_of(g->terms, egraph_term(host->graph, root));
    uint32_t v = map_get(&g->vertex_of_class, root);
    if (v == MAP_NONE)
        return value_default(host->values, g->terms, s);
    if (!g->has_contents && !walk_contents(g, v))
        flood_contents(g);
    const vertex *array = &g->vertices.items[v];
    /* Elements may be arrays, and finding their values may renew these contents. */
    index_vec contents = {0};
    vec_append(g->pool, &contents, array->contents.items, array->contents.count);
    value *entries = arena_array(host->values, value, 2 * (size_t)contents.count);
    for (size_t i = 0; i < contents.count; i++) {
        const array_reading *r = &g->readings.items[contents.items[i]];
        entries[2 * i] = host->value_of(host, r->index);
        entries[2 * i + 1] = host->value_of(host, r->element);
    }
    value fallback = array->background
                         ? host->value_of(host, g->readings.items[array->background].element)
                         : value_default(host->values, g->terms, sort_result(g->terms, s));
    return array_value(host->values, g->terms, s, fallback, entries, contents.count);
}
