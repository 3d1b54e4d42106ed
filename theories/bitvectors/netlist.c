/* Each builder folds constants and repeated inputs, and puts the rest in a normal form: inputs in
 * ascending order where that means nothing, and negations moved to the output where they can be. */
#include "theories/bitvectors/netlist.h"

#include "base/env.h"
#include "base/map.h"

enum { FIRST_BUCKETS = 256 };

void net_graph_init(net_graph *n, pool *p)
{
    *n = (net_graph){.pool = p};
    vec_extend(p, &n->buckets, FIRST_BUCKETS);
    net_input(n);
}

/* ---- Hashing ---- */

static uint32_t *bucket_of(const net_graph *n, const net_gate *g)
{
    uint64_t hash = hash_mix(map_pair(g->inputs[2], g->kind), 0);
    hash = hash_mix(hash, map_pair(g->inputs[0], g->inputs[1])) * 0x9e3779b97f4a7c15U;
    return &n->buckets.items[hash >> 32 & (n->buckets.count - 1)];
}

static void link_gate(net_graph *n, uint32_t index)
{
    net_gate *g = &n->gates.items[index];
    uint32_t *bucket = bucket_of(n, g);
    g->next = *bucket;
    *bucket = index;
}

static void grow_buckets(net_graph *n)
{
    uint32_t old_count = n->buckets.count;
    vec_extend(n->pool, &n->buckets, 4 * (size_t)old_count);
    memset(n->buckets.items, 0, old_count * sizeof *n->buckets.items);
    for (uint32_t i = 1; i < n->gates.count; i++)
        if (n->gates.items[i].kind != NET_INPUT)
            link_gate(n, i);
}

void net_graph_truncate(net_graph *n, uint32_t count)
{
    while (n->gates.count > count) {
        const net_gate *g = &vec_pop(&n->gates);
        if (g->kind != NET_INPUT)
            *bucket_of(n, g) = g->next;
    }
}

net net_input(net_graph *n)
{
    vec_push(n->pool, &n->gates, (net_gate){.kind = NET_INPUT});
    return 2 * (n->gates.count - 1);
}

static net intern_gate(net_graph *n, net_kind kind, net a, net b, net c)
{
    net_gate wanted = {.inputs = {a, b, c}, .kind = (uint8_t)kind};
    for (uint32_t i = *bucket_of(n, &wanted); i != 0; i = n->gates.items[i].next) {
        const net_gate *g = &n->gates.items[i];
        if (g->inputs[0] == a && g->inputs[1] == b && g->inputs[2] == c && g->kind == kind)
            return 2 * i;
    }
    env_charge(n->pool->env, 2);
    if (n->gates.count >= n->buckets.count)
        grow_buckets(n);
    for (int i = 0; i < 3; i++) {
        net_gate *read = &n->gates.items[net_source(wanted.inputs[i])];
        read->readers += read->readers < 2;
    }
    vec_push(n->pool, &n->gates, wanted);
    link_gate(n, n->gates.count - 1);
    return 2 * (n->gates.count - 1);
}

/* ---- Builders ---- */

static void order_pair(net *a, net *b)
{
    net low = *a < *b ? *a : *b;
    *b = *a < *b ? *b : *a;
    *a = low;
}

static void order_triple(net *a, net *b, net *c)
{
    order_pair(a, b);
    order_pair(b, c);
    order_pair(a, b);
}

static net positive(net x)
{
    return x & ~1U;
}

net net_and(net_graph *n, net a, net b)
{
    order_pair(&a, &b);
    if (a == NET_FALSE || a == net_not(b))
        return NET_FALSE;
    if (a == NET_TRUE || a == b)
        return b;
    const net_gate *inner = net_gate_of(n, b); /* only the newer can read the other */
    for (int i = 0; i < 2 && inner->kind == NET_AND; i++) {
        if (inner->inputs[i] == net_not(a))
            return net_is_negated(b) ? a : NET_FALSE;
        if (inner->inputs[i] == a && !net_is_negated(b))
            return b;
    }
    return intern_gate(n, NET_AND, a, b, NET_FALSE);
}

net net_xor(net_graph *n, net a, net b)
{
    bool flips = net_is_negated(a) != net_is_negated(b);
    a = positive(a);
    b = positive(b);
    order_pair(&a, &b);
    if (a == b || a == NET_FALSE)
        return net_not_if(a == b ? NET_FALSE : b, flips);
    const net_gate *inner = net_gate_of(n, b);
    for (int i = 0; i < 2 && inner->kind == NET_XOR; i++)
        if (inner->inputs[i] == a)
            return net_not_if(inner->inputs[1 - i], flips);
    return net_not_if(intern_gate(n, NET_XOR, a, b, NET_FALSE), flips);
}

/* What a branch is where `known` is true. */
static net given(const net_graph *n, net known, net branch)
{
    if (net_source(branch) == net_source(known))
        return branch == known ? NET_TRUE : NET_FALSE;
    const net_gate *inner = net_gate_of(n, branch);
    if (inner->kind != NET_ITE || inner->inputs[0] != positive(known))
        return branch;
    return net_not_if(inner->inputs[net_is_negated(known) ? 2 : 1], net_is_negated(branch));
}

net net_ite(net_graph *n, net condition, net then, net otherwise)
{
    if (net_is_constant(condition) || then == otherwise)
        return condition == NET_TRUE ? then : otherwise;
    net c = positive(condition);
    net a = given(n, c, c == condition ? then : otherwise);
    net b = given(n, net_not(c), c == condition ? otherwise : then);
    if (net_source(a) == net_source(b))
        return a == b ? a : net_same(n, c, a);
    if (net_is_constant(a))
        return a == NET_TRUE ? net_or(n, c, b) : net_and(n, net_not(c), b);
    if (net_is_constant(b))
        return b == NET_TRUE ? net_or(n, net_not(c), a) : net_and(n, c, a);
    bool flips = net_is_negated(a);
    return net_not_if(intern_gate(n, NET_ITE, c, positive(a), net_not_if(b, flips)), flips);
}

net net_parity(net_graph *n, net a, net b, net c)
{
    order_triple(&a, &b, &c);
    if (net_source(b) == net_source(c))
        return net_not_if(a, b != c);
    if (net_source(a) == net_source(b))
        return net_not_if(c, a != b);
    if (net_is_constant(a))
        return net_not_if(net_xor(n, b, c), a == NET_TRUE);
    net sum = intern_gate(n, NET_PARITY, positive(a), positive(b), positive(c));
    return net_not_if(sum, net_is_negated(a ^ b ^ c));
}

net net_majority(net_graph *n, net a, net b, net c)
{
    order_triple(&a, &b, &c);
    if (net_source(b) == net_source(c))
        return b == c ? b : a;
    if (net_source(a) == net_source(b))
        return a == b ? a : c;
    if (net_is_constant(a))
        return a == NET_TRUE ? net_or(n, b, c) : net_and(n, b, c);
    bool flips = net_is_negated(a);
    net carry =
        intern_gate(n, NET_MAJORITY, positive(a), net_not_if(b, flips), net_not_if(c, flips));
    return net_not_if(carry, flips);
}

uint64_t net_compute(net_kind kind, uint64_t a, uint64_t b, uint64_t c)
{
    switch (kind) {
    case NET_AND:
        return a & b;
    case NET_ITE:
        return (a & b) | (~a & c);
    case NET_MAJORITY:
        return (a & b) | (a & c) | (b & c);
    default:
        return a ^ b ^ c;
    }
}
