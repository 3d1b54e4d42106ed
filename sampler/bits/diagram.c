#include "sampler/bits/diagram.h"

#include "base/num_bits.h"
#include "base/sort.h"
#include "sampler/bits/orders.h"

#define UNBUILT (BDD_FAILED - 1)

/* One attempt, under one order. */
typedef struct {
    pool *pool;
    const bit_logic *logic;
    const uint32_t *order;
    bdd_table table;
    bool *is_hidden; /* by level */
    bdd *functions;  /* by gate */
    index_vec stack;
} gate_functions;

/* ---- From gates to diagrams ---- */

static void start_attempt(gate_functions *f, const bit_logic *l, bit_order which)
{
    pool *p = pool_new(l->pool);
    *f = (gate_functions){p, l, order_inputs(p, l, which),
                          .functions = pool_array(p, bdd, logic_size(l))};
    bdd_table_init(&f->table, p);
    for (uint32_t id = 0; id < logic_size(l); id++)
        f->functions[id] = id == 0 ? BDD_FALSE : UNBUILT;
    f->is_hidden = pool_array(p, bool, l->inputs.count + 1);
    for (uint32_t level = 0; level < l->inputs.count; level++) {
        f->functions[f->order[level] + 1] = bdd_variable(&f->table, level);
        f->is_hidden[level] = l->inputs.items[f->order[level]].is_hidden;
    }
}

static bdd bdd_differ(bdd_table *t, bdd a, bdd b)
{
    return bdd_ite(t, a, bdd_not_if(b, true), b);
}

/* UNBUILT if an input has no function yet. That one is then the next to get one. */
static bdd gate_function(gate_functions *f, const net_gate *g)
{
    bdd in[3];
    for (int i = 0; i < 3; i++) {
        in[i] = f->functions[net_source(g->inputs[i])];
        if (in[i] == UNBUILT)
            vec_push(f->pool, &f->stack, net_source(g->inputs[i]));
        if (in[i] >= UNBUILT)
            return in[i];
        in[i] = bdd_not_if(in[i], net_is_negated(g->inputs[i]));
    }
    bdd_table *t = &f->table;
    switch (g->kind) {
    case NET_AND:
        return bdd_ite(t, in[0], in[1], BDD_FALSE);
    case NET_ITE:
        return bdd_ite(t, in[0], in[1], in[2]);
    case NET_MAJORITY:
        return bdd_ite(t, bdd_differ(t, in[0], in[1]), in[2], in[0]);
    default:
        return bdd_differ(t, bdd_differ(t, in[0], in[1]), in[2]);
    }
}

static bdd net_function(gate_functions *f, net x)
{
    if (f->functions[net_source(x)] == UNBUILT)
        vec_push(f->pool, &f->stack, net_source(x));
    while (f->stack.count > 0) {
        uint32_t id = vec_last(&f->stack);
        env_charge(f->pool->env, 2);
        f->functions[id] = gate_function(f, &f->logic->nets.gates.items[id]);
        if (f->functions[id] != UNBUILT)
            f->stack.count--;
    }
    return bdd_not_if(f->functions[net_source(x)], net_is_negated(x));
}

static int by_rising_depth(const void *a, const void *b, void *depths)
{
    uint32_t x = ((const uint32_t *)depths)[net_source(*(const net *)a)];
    uint32_t y = ((const uint32_t *)depths)[net_source(*(const net *)b)];
    return (x > y) - (x < y);
}

/* A requirement is *weak* if most settings meet it. It can blow a diagram up for little gain. */
typedef struct {
    net_vec strong, weak; /* the shallowest first */
} sorted_requirements;

static sorted_requirements sort_requirements(pool *p, const bit_logic *l)
{
    enum { MOST_WEAK_MISSES = 6 }; /* of 64 */
    net_vec all = {0};
    vec_append(p, &all, l->required.items, l->required.count);
    sort_items(p, all.items, all.count, sizeof(net), by_rising_depth, logic_depths(p, l));
    uint64_t *words = logic_words(p, l);
    rng random = rng_seeded(0, 0);
    logic_draw_inputs(l, &random, words);
    logic_simulate(l, words);
    sorted_requirements sorted = {0};
    vec_each (x, &all) {
        bool is_weak = __builtin_popcountll(~net_word(words, *x)) <= MOST_WEAK_MISSES;
        net_vec *list = is_weak ? &sorted.weak : &sorted.strong;
        vec_push(p, list, *x);
    }
    return sorted;
}

static bdd conjoin(gate_functions *f, bdd all, net x)
{
    return all == BDD_FALSE ? all : bdd_ite(&f->table, all, net_function(f, x), BDD_FALSE);
}

static bdd conjoin_all(gate_functions *f, uint64_t effort)
{
    sorted_requirements sorted = sort_requirements(f->pool, f->logic);
    vec_append(f->pool, &sorted.strong, sorted.weak.items, sorted.weak.count);
    f->table.quota = quota_of(f->pool->env, 1 + effort);
    bdd all = BDD_TRUE;
    for (uint32_t i = 0; i < sorted.strong.count && all != BDD_FAILED; i++)
        all = conjoin(f, all, sorted.strong.items[i]);
    return all;
}

/* Leaves in the list the nets that take too much of the quota. Each may have half of what is left,
 * or with `is_fair` half of an equal share of that. */
static bdd conjoin_some(gate_functions *f, bdd all, net_vec *nets, work_quota quota, bool is_fair)
{
    const env *e = f->pool->env;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < nets->count; i++) {
        uint64_t left = quota_is_spent(e, quota) ? 0 : quota.end - e->budget.work;
        uint64_t rivals = is_fair ? 2 * (uint64_t)(nets->count - i) : 1 + (i + 1 < nets->count);
        f->table.quota = quota_of(e, 1 + left / rivals);
        bdd both = conjoin(f, all, nets->items[i]);
        if (both == BDD_FAILED)
            nets->items[kept++] = nets->items[i];
        else
            all = both;
    }
    nets->count = kept;
    for (uint32_t id = 0; id < logic_size(f->logic); id++)
        if (f->functions[id] == BDD_FAILED)
            f->functions[id] = UNBUILT;
    return all;
}

/* A few hard requirements must not starve many easy ones, so they get their effort afterwards. */
static bdd conjoin_most(gate_functions *f, uint64_t effort, net_vec *left_out)
{
    sorted_requirements sorted = sort_requirements(f->pool, f->logic);
    work_quota quota = quota_of(f->pool->env, 1 + effort);
    bdd all = conjoin_some(f, BDD_TRUE, &sorted.strong, quota, true);
    all = conjoin_some(f, all, &sorted.strong, quota, false);
    all = conjoin_some(f, all, &sorted.weak, quota, true);
    *left_out = sorted.strong;
    vec_append(f->pool, left_out, sorted.weak.items, sorted.weak.count);
    return all;
}

/* ---- Drawing ---- */

/* Copies the diagram out of the table, and weighs its nodes. */
static logic_diagram *weighed_copy(pool *parent, gate_functions *f, bdd root)
{
    pool *p = pool_new(parent);
    logic_diagram *d = pool_make(p, logic_diagram);
    d->pool = p;
    vec_extend(p, &d->nodes, 2);
    index_vec edges = bdd_edges(f->pool, &f->table, root);
    uint32_t *positions = pool_array(f->pool, uint32_t, (size_t)root + 2);
    bulk *densities = pool_array(f->pool, bulk, edges.count + 2);
    positions[BDD_FALSE] = BDD_FALSE;
    densities[BDD_TRUE] = BULK_ONE;
    vec_each (edge, &edges) {
        uint32_t low = positions[bdd_child(&f->table, *edge, false)];
        uint32_t high = positions[bdd_child(&f->table, *edge, true)];
        bulk both = bulk_add(densities[low], densities[high]);
        positions[*edge] = d->nodes.count;
        densities[d->nodes.count] = bulk_times(both, 0.5);
        vec_push(p, &d->nodes,
                 (logic_diagram_node){f->order[bdd_level(&f->table, *edge)],
                                      {low, high},
                                      bulk_share(densities[high], both)});
    }
    size_t size = f->logic->inputs.count * sizeof *f->order;
    d->order = memcpy(pool_alloc(p, size + 1), f->order, size);
    d->root = positions[root];
    d->size = densities[d->root];
    d->size.exponent += (int32_t)f->logic->inputs.count;
    return d;
}

static logic_diagram *diagram_in_order(pool *parent, const bit_logic *l, bit_order which,
                                       uint64_t effort)
{
    gate_functions f;
    net_vec left_out = {0};
    start_attempt(&f, l, which);
    bdd root = conjoin_most(&f, effort, &left_out);
    logic_diagram *d = weighed_copy(parent, &f, root);
    if (root != BDD_FALSE)
        vec_append(d->pool, &d->left_out, left_out.items, left_out.count);
    pool_free(f.pool);
    return d;
}

logic_diagram *logic_diagram_new(pool *parent, const bit_logic *l, uint64_t effort)
{
    logic_diagram *best = diagram_in_order(parent, l, 0, effort / BIT_ORDER_COUNT);
    for (bit_order i = 1; i < BIT_ORDER_COUNT && best->left_out.count > 0 && effort > 0; i++) {
        logic_diagram *d = diagram_in_order(parent, l, i, effort / BIT_ORDER_COUNT);
        bool is_better = d->left_out.count == 0 || bulk_rank(d->size) < bulk_rank(best->size);
        pool_free(is_better ? best->pool : d->pool);
        best = is_better ? d : best;
    }
    return best;
}

void logic_diagram_draw(const logic_diagram *d, rng *random, uint64_t *words, uint32_t lane)
{
    uint64_t steps = 0;
    for (uint32_t at = d->root; at > BDD_FALSE; steps++) {
        const logic_diagram_node *n = &d->nodes.items[at];
        bool is_high = rng_unit(random) < n->high_chance;
        lane_set_input(words, lane, n->input, is_high);
        at = n->children[is_high];
    }
    env_charge(d->pool->env, 2 * steps);
}

/* ---- All the solutions ---- */

typedef struct {
    num count;     /* of the settings of the shown inputs from its level down, */
    uint32_t bits; /* which are so many */
} counted_edge;

static num count_over(arena *a, counted_edge e, uint32_t bits)
{
    return num_shift_left(a, e.count, bits - e.bits);
}

/* Of a diagram that tests no hidden input. */
static num count_settings(gate_functions *f, bdd root, arena *a)
{
    uint32_t levels = f->logic->inputs.count;
    uint32_t *shown_from = pool_array(f->pool, uint32_t, levels + 1);
    for (uint32_t level = levels; level-- > 0;)
        shown_from[level] = shown_from[level + 1] + !f->is_hidden[level];
    index_vec edges = bdd_edges(f->pool, &f->table, root);
    counted_edge *counts = pool_array(f->pool, counted_edge, (size_t)root + 2);
    arena digits = arena_in(f->pool);
    counts[BDD_TRUE].count = NUM_ONE;
    vec_each (edge, &edges) {
        uint32_t bits = shown_from[bdd_level(&f->table, *edge)];
        num low = count_over(&digits, counts[bdd_child(&f->table, *edge, false)], bits - 1);
        num high = count_over(&digits, counts[bdd_child(&f->table, *edge, true)], bits - 1);
        counts[*edge] = (counted_edge){num_add(&digits, low, high), bits};
    }
    return num_copy(a, count_over(&digits, counts[root], shown_from[0]));
}

/* Tries each order. Unless the result is BDD_FAILED, the caller frees the attempt's pool. */
static bdd project_solutions(gate_functions *f, const bit_logic *l, uint64_t effort)
{
    for (bit_order which = 0; which < BIT_ORDER_COUNT; which++) {
        start_attempt(f, l, which);
        bdd root = conjoin_all(f, effort / BIT_ORDER_COUNT);
        if (logic_shown_count(l) < l->inputs.count)
            root = bdd_exists(&f->table, root, f->is_hidden);
        if (root != BDD_FAILED)
            return root;
        pool_free(f->pool);
    }
    return BDD_FAILED;
}

logic_diagram *logic_diagram_of_shown(pool *parent, const bit_logic *l, uint64_t effort)
{
    gate_functions f;
    bdd root = project_solutions(&f, l, effort);
    if (root == BDD_FAILED)
        return NULL;
    logic_diagram *d = weighed_copy(parent, &f, root);
    pool_free(f.pool);
    return d;
}

bool logic_count_by_diagram(const bit_logic *l, uint64_t effort, arena *a, num *total)
{
    gate_functions f;
    bdd root = project_solutions(&f, l, effort);
    if (root == BDD_FAILED)
        return false;
    *total = count_settings(&f, root, a);
    pool_free(f.pool);
    return true;
}
