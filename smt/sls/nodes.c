/* Makes the nodes of a graph. Equal nodes are shared, and what their reach decides is folded. */
#include "smt/sls/compiler.h"

#include "base/sort.h"

enum {
    SHORT_SUM = 3, /* operands; such a sum is opened inside another, so that terms cancel */
    MAX_NOTED_EDGES = 1 << 14,
    MAX_PIECES = 64,     /* of a reach; more are joined into one */
    MAX_REACH_BITS = 60, /* of an end that is computed, in a build without big numbers */
    MAX_BIG_REACH_BITS = 1000,
};

static const interval just_one = {.low = {.top = 1}, .high = {.top = 1}};
static const interval truth_values = {.high = {.top = 1}};

sls_wire condition_of_node(sls_id id, bool truth)
{
    return (sls_wire){id, !truth, .set = {&just_one, 1}};
}

static interval_set asked_values(const sls_node *n, arena *a, const sls_wire *condition, bool truth)
{
    if (truth == condition->negated)
        return intervals_complement(a, condition->set, n->is_whole);
    return condition->set;
}

interval_set condition_values(const sls_graph *g, arena *a, const sls_wire *condition, bool truth)
{
    const sls_node *n = sls_node_at(g, condition->node);
    return intervals_intersect(a, asked_values(n, a, condition, truth), n->reach);
}

static bool can_be(const node_maker *m, sls_wire condition, bool truth)
{
    arena *a = &m->graph->data;
    arena_mark mark = arena_here(a);
    const sls_node *n = sls_node_at(m->graph, condition.node);
    bool has_values = intervals_overlap(asked_values(n, a, &condition, truth), n->reach);
    arena_rewind(a, mark);
    return has_values;
}

/* ---- Reach ---- */

/* Drops the ends that have grown too long to compute with. */
static interval shortened(interval x, uint32_t share)
{
    uint32_t most = (num_can_be_big() ? MAX_BIG_REACH_BITS : MAX_REACH_BITS) / share;
    if (x.low_end == END_INFINITE || num_bits(x.low) > most)
        x = (interval){.high = x.high, .low_end = END_INFINITE, .high_end = x.high_end};
    if (x.high_end == END_INFINITE || num_bits(x.high) > most)
        x = (interval){.low = x.low, .low_end = x.low_end, .high_end = END_INFINITE};
    return x;
}

static interval floored(arena *a, interval x)
{
    x.low = num_floor(a, x.low);
    x.low_end = x.low_end == END_INFINITE ? END_INFINITE : END_CLOSED;
    return x;
}

static interval at_least(int64_t least)
{
    return (interval){num_of(least), .high_end = END_INFINITE};
}

static interval hull_of_string_op(string_op op)
{
    if (op == STRING_LENGTH)
        return at_least(0);
    return string_operators[op].result == SORT_BOOL ? truth_values : at_least(-1);
}

static interval hull_of_arithmetic(const node_maker *m, const sls_node *n)
{
    arena *a = &m->graph->data;
    interval x = shortened(hull_of_node(m, n->wires[0].node), 2);
    interval y = shortened(hull_of_node(m, n->wires[n->arity - 1].node), 2);
    switch (n->kind) {
    case SLS_PRODUCT:
        x = interval_times(a, x, y);
        return n->wires[0].node == n->wires[1].node ? interval_meet(x, at_least(0)) : x;
    case SLS_RATIO:
        return interval_over(a, x, y);
    case SLS_QUOTIENT:
        return floored(a, interval_over(a, x, y));
    case SLS_REMAINDER:
        if (!interval_is_above(&y, NUM_ZERO))
            return ALL_NUMBERS;
        return (interval){NUM_ZERO, num_sub(a, y.high, NUM_ONE), END_CLOSED, y.high_end};
    default:
        return floored(a, x);
    }
}

static interval_set reach_of(const node_maker *m, const sls_node *n)
{
    arena *a = &m->graph->data;
    interval hull = truth_values;
    if (n->kind == SLS_CHOICE) {
        interval_set both =
            intervals_unite(a, sls_node_at(m->graph, n->wires[1].node)->reach,
                            sls_node_at(m->graph, n->wires[2].node)->reach, n->is_whole);
        if (both.count <= MAX_PIECES)
            return both;
        hull = intervals_hull(both);
    } else if (n->kind == SLS_SUM || n->kind == SLS_CONSTANT) {
        hull = interval_at(n->constant.number);
        for (uint32_t i = 0; i < n->arity; i++) {
            sls_wire w = n->wires[i];
            interval part = shortened(hull_of_node(m, w.node), num_bits(w.factor) > 1 ? 2 : 1);
            hull = shortened(interval_plus(a, hull, interval_scaled(a, part, w.factor)), 1);
        }
    } else if (n->kind >= SLS_PRODUCT && n->kind <= SLS_FLOOR) {
        hull = hull_of_arithmetic(m, n);
    } else if (n->kind >= SLS_SLICE && n->kind <= SLS_BITWISE) {
        hull = hull_of_bits(m, n);
    } else if (n->kind == SLS_CLASHES) {
        hull = interval_between(NUM_ZERO, num_of(n->arity - 1));
    } else if (n->kind == SLS_STRING_OP) {
        hull = hull_of_string_op(n->op);
    }
    return intervals_of(a, hull, n->is_whole);
}

/* ---- Nodes ---- */

static sls_id add_node(node_maker *m, sls_node n)
{
    sls_graph *g = m->graph;
    if (n.arity > 0)
        n.wires = arena_copy(&g->data, n.wires, n.arity * sizeof *n.wires);
    if (n.kind != SLS_INPUT)
        n.reach = n.is_string ? intervals_everything() : reach_of(m, &n);
    vec_push(g->pool, &g->nodes, n);
    g->size += 1 + n.arity;
    env_charge(g->pool->env, 16 * (1 + (uint64_t)n.arity));
    return g->nodes.count - 1;
}

sls_id make_input(node_maker *m, sls_input input, interval_set domain)
{
    sls_graph *g = m->graph;
    sort of = sort_of(g->terms, input.meaning);
    input.node = add_node(m, (sls_node){SLS_INPUT, of == SORT_STRING, of != SORT_REAL,
                                        .reach = domain, .input = g->inputs.count});
    vec_push(g->pool, &g->inputs, input);
    return input.node;
}

static bool is_same_sum(arena *a, const sls_node *x, const sls_node *y)
{
    bool is_same = x->kind == y->kind && x->arity == y->arity && x->is_string == y->is_string &&
                   value_equal(a, x->constant, y->constant);
    for (uint32_t i = 0; is_same && i < x->arity; i++)
        is_same = x->wires[i].node == y->wires[i].node &&
                  num_equal(x->wires[i].factor, y->wires[i].factor);
    return is_same;
}

/* For sums and constants. Other equal nodes come from one term, and so are made once. */
static sls_id share_node(node_maker *m, sls_node n)
{
    uint64_t hash = value_hash(n.constant);
    for (uint32_t i = 0; i < n.arity; i++)
        hash = hash_mix(hash_mix(hash, n.wires[i].node), num_hash(n.wires[i].factor));
    map_cursor candidates = map_find(&m->shared, hash);
    for (sls_id id; (id = map_next(&candidates)) != MAP_NONE;)
        if (is_same_sum(&m->graph->data, &n, sls_node_at(m->graph, id)))
            return id;
    n.constant = value_copy(&m->graph->data, n.constant);
    map_add(m->scratch, &m->shared, hash, m->graph->nodes.count);
    return add_node(m, n);
}

sls_id make_constant(node_maker *m, value v)
{
    bool is_string = v.kind == VALUE_STRING;
    return share_node(
        m, (sls_node){SLS_CONSTANT, is_string, is_string || num_is_int(v.number), .constant = v});
}

sls_id make_operator(node_maker *m, sls_node draft, const sls_id *operands)
{
    for (uint32_t i = 0; i < draft.arity; i++)
        vec_push(m->scratch, &m->parts, (sls_wire){.node = operands[i]});
    draft.wires = m->parts.items;
    m->parts.count = 0;
    return add_node(m, draft);
}

sls_id make_choice(node_maker *m, sls_wire condition, sls_id then, sls_id otherwise)
{
    if (then == otherwise || !can_be(m, condition, false))
        return then;
    if (!can_be(m, condition, true))
        return otherwise;
    const sls_node *x = sls_node_at(m->graph, then), *y = sls_node_at(m->graph, otherwise);
    sls_wire wires[] = {condition, {.node = then}, {.node = otherwise}};
    return add_node(
        m, (sls_node){SLS_CHOICE, x->is_string, x->is_whole && y->is_whole, 3, .wires = wires});
}

sls_id node_of_condition(node_maker *m, sls_wire condition)
{
    interval hull = hull_of_node(m, condition.node);
    if (sls_node_at(m->graph, condition.node)->is_whole && interval_is_finite(hull) &&
        num_is_zero(hull.low) && num_is_one(hull.high) && condition_holds(&condition, NUM_ONE) &&
        !condition_holds(&condition, NUM_ZERO))
        return condition.node;
    if (!can_be(m, condition, true) || !can_be(m, condition, false))
        return make_constant(m, value_number(num_of(can_be(m, condition, true))));
    return add_node(m, (sls_node){SLS_ALL, false, true, 1, .wires = &condition});
}

static int by_node(const void *x, const void *y, void *context)
{
    (void)context;
    sls_id first = ((const sls_wire *)x)->node, second = ((const sls_wire *)y)->node;
    return (first > second) - (first < second);
}

static void sort_parts(node_maker *m)
{
    sort_items(m->scratch, m->parts.items, m->parts.count, sizeof(sls_wire), by_node, NULL);
}

/* ---- Sums ---- */

void add_to_sum(node_maker *m, num factor, sls_id id)
{
    arena *a = &m->graph->data;
    const sls_node *n = sls_node_at(m->graph, id);
    if (n->kind != SLS_CONSTANT && (n->kind != SLS_SUM || n->arity > SHORT_SUM)) {
        vec_push(m->scratch, &m->parts, (sls_wire){id, .factor = num_copy(a, factor)});
        return;
    }
    m->constant = num_copy(a, num_add_product(a, m->constant, factor, n->constant.number));
    for (uint32_t i = 0; i < n->arity; i++) {
        num product = num_copy(a, num_mul(a, factor, n->wires[i].factor));
        vec_push(m->scratch, &m->parts, (sls_wire){n->wires[i].node, .factor = product});
    }
}

static void collect_like_parts(node_maker *m)
{
    sort_parts(m);
    uint32_t kept = 0;
    vec_each (part, &m->parts) {
        sls_wire next = *part;
        if (kept > 0 && m->parts.items[kept - 1].node == next.node)
            next.factor = num_add(&m->graph->data, next.factor, m->parts.items[--kept].factor);
        if (!num_is_zero(next.factor))
            m->parts.items[kept++] = next;
    }
    m->parts.count = kept;
}

sls_id take_sum(node_maker *m)
{
    collect_like_parts(m);
    sls_node sum = {SLS_SUM,        false,          num_is_int(m->constant),
                    m->parts.count, m->parts.items, .constant = value_number(m->constant)};
    vec_each (part, &m->parts)
        sum.is_whole &= num_is_int(part->factor) && sls_node_at(m->graph, part->node)->is_whole;
    m->parts.count = 0;
    m->constant = NUM_ZERO;
    if (sum.arity == 0)
        return make_constant(m, sum.constant);
    if (sum.arity == 1 && num_is_zero(sum.constant.number) && num_is_one(sum.wires[0].factor))
        return sum.wires[0].node;
    return share_node(m, sum);
}

static void note_edge(node_maker *m, sls_id id, num at)
{
    uint64_t hash = hash_mix(id, num_hash(at));
    if (m->graph->edges.count == MAX_NOTED_EDGES ||
        !set_holds(sls_node_at(m->graph, id)->reach, at) ||
        map_get(&m->known_edges, hash) != MAP_NONE)
        return;
    map_put(m->scratch, &m->known_edges, hash, 0);
    vec_push(m->graph->pool, &m->graph->edges, (sls_edge){id, at});
}

/* What the factors must be divided by to become coprime integers, of which the first is positive.
 */
static num common_factor(node_maker *m)
{
    arena *a = &m->graph->data;
    num top = NUM_ZERO, bottom = NUM_ONE;
    vec_each (part, &m->parts) {
        top = num_gcd(a, top, num_numerator(a, part->factor));
        bottom = num_lcm(a, bottom, num_denominator(a, part->factor));
    }
    if (m->parts.count == 0)
        return NUM_ONE;
    return num_div(a, num_sign(m->parts.items[0].factor) < 0 ? num_neg(a, top) : top, bottom);
}

sls_wire take_comparison(node_maker *m, bool is_equation)
{
    arena *a = &m->graph->data;
    collect_like_parts(m);
    num scale = common_factor(m);
    vec_each (part, &m->parts)
        part->factor = num_div(a, part->factor, scale);
    interval passes = interval_at(num_neg(a, m->constant));
    passes.low_end = is_equation ? END_CLOSED : END_INFINITE;
    m->constant = NUM_ZERO;
    sls_id id = take_sum(m);
    bool whole = sls_node_at(m->graph, id)->is_whole;
    passes = interval_unscaled(a, passes, scale, whole);
    for (int64_t outside = 0; outside <= whole; outside++) {
        if (passes.low_end != END_INFINITE)
            note_edge(m, id, num_sub(a, passes.low, num_of(outside)));
        if (passes.high_end != END_INFINITE)
            note_edge(m, id, num_add(a, passes.high, num_of(outside)));
    }
    return (sls_wire){id, .set = intervals_of(a, passes, whole)};
}

/* ---- Conjunctions ---- */

void add_conjunct(node_maker *m, sls_wire condition)
{
    if (can_be(m, condition, false))
        vec_push(m->scratch, &m->parts, condition);
}

/* One condition for several on one node. They are met in pairs, so that n of them take n log n
 * steps. */
static sls_wire meet_conditions(node_maker *m, sls_wire *run, uint32_t count)
{
    arena *a = &m->graph->data;
    for (uint32_t i = 0; i < count; i++) {
        if (run[i].negated)
            run[i].set =
                intervals_complement(a, run[i].set, sls_node_at(m->graph, run[i].node)->is_whole);
        run[i].negated = false;
    }
    for (uint32_t gap = 1; gap < count; gap *= 2)
        for (uint32_t i = 0; i + gap < count; i += 2 * gap)
            run[i].set = intervals_intersect(a, run[i].set, run[i + gap].set);
    return run[0];
}

/* Leaves one condition on each node. False if one of them cannot hold. */
static bool merge_conjuncts(node_maker *m)
{
    sort_parts(m);
    uint32_t kept = 0;
    bool can_hold = true;
    for (uint32_t first = 0, end = 0; first < m->parts.count; first = end) {
        sls_wire *run = m->parts.items + first;
        while (end < m->parts.count && m->parts.items[end].node == run->node)
            end++;
        sls_wire merged = end - first > 1 ? meet_conditions(m, run, end - first) : *run;
        can_hold &= can_be(m, merged, true);
        m->parts.items[kept++] = merged;
    }
    m->parts.count = kept;
    return can_hold;
}

void merge_conditions(node_maker *m, sls_wire_vec *conditions)
{
    vec_append(m->scratch, &m->parts, conditions->items, conditions->count);
    merge_conjuncts(m);
    conditions->count = 0;
    vec_append(m->scratch, conditions, m->parts.items, m->parts.count);
    m->parts.count = 0;
}

sls_wire take_conjunction(node_maker *m)
{
    bool can_hold = merge_conjuncts(m);
    sls_node all = {SLS_ALL, false, true, m->parts.count, .wires = m->parts.items};
    m->parts.count = 0;
    if (!can_hold || all.arity == 0)
        return condition_of_node(make_constant(m, value_number(NUM_ONE)), can_hold);
    return all.arity == 1 ? all.wires[0] : condition_of_node(add_node(m, all), true);
}

/* A conjunction that must hold gives way to its parts. */
static void open_conjunctions(node_maker *m)
{
    uint32_t kept = 0;
    map opened = {0};
    for (uint32_t i = 0; i < m->parts.count; i++) {
        sls_wire next = m->parts.items[i];
        const sls_node *n = sls_node_at(m->graph, next.node);
        if (n->kind != SLS_ALL || condition_holds(&next, NUM_ZERO) ||
            !condition_holds(&next, NUM_ONE)) {
            m->parts.items[kept++] = next;
        } else if (map_get(&opened, next.node) == MAP_NONE) {
            map_put(m->scratch, &opened, next.node, 0);
            vec_append(m->scratch, &m->parts, n->wires, n->arity);
        }
    }
    m->parts.count = kept;
}

bool take_needs(node_maker *m)
{
    open_conjunctions(m);
    bool can_hold = merge_conjuncts(m);
    vec_each (part, &m->parts)
        vec_push(m->graph->pool, &m->graph->needs, meet_conditions(m, part, 1));
    m->parts.count = 0;
    return can_hold;
}

/* ---- Meaning ---- */

value sls_apply(arena *a, const sls_node *n, const value *operands)
{
    if (n->kind == SLS_STRING_OP) {
        value result = string_apply(a, n->op, operands, n->arity);
        return result.kind == VALUE_BOOL ? value_number(num_of(result.index)) : result;
    }
    if (n->kind == SLS_SAME)
        return value_number(num_of(value_equal(a, operands[0], operands[1])));
    num x = operands[0].number, y = operands[n->arity - 1].number;
    switch (n->kind) {
    case SLS_PRODUCT:
        return value_number(num_mul(a, x, y));
    case SLS_RATIO:
        return value_number(num_is_zero(y) ? y : num_div(a, x, y));
    case SLS_QUOTIENT:
        return value_number(num_is_zero(y) ? y : num_int_div(a, x, y));
    case SLS_REMAINDER:
        return value_number(num_is_zero(y) ? x : num_mod(a, x, y));
    case SLS_FLOOR:
        return value_number(num_floor(a, x));
    default:
        return value_number(apply_bits(a, n, x, y));
    }
}
