#include "sampler/bits/logic.h"

#include "base/union_find.h"

bit_logic *logic_new(pool *parent)
{
    pool *p = pool_new(parent);
    bit_logic *l = pool_make(p, bit_logic);
    l->pool = p;
    net_graph_init(&l->nets, p);
    return l;
}

net logic_add_input(bit_logic *l, bit_origin origin)
{
    vec_push(l->pool, &l->inputs, origin);
    return net_input(&l->nets);
}

uint32_t logic_shown_count(const bit_logic *l)
{
    uint32_t count = 0;
    vec_each (input, &l->inputs)
        count += !input->is_hidden;
    return count;
}

uint32_t *logic_depths(pool *p, const bit_logic *l)
{
    uint32_t *depths = pool_array(p, uint32_t, logic_size(l));
    env_charge(p->env, logic_size(l));
    for (uint32_t id = l->inputs.count + 1; id < logic_size(l); id++) {
        for (int i = 0; i < 3; i++) {
            uint32_t below = depths[net_source(l->nets.gates.items[id].inputs[i])];
            if (below >= depths[id])
                depths[id] = below + 1;
        }
    }
    return depths;
}

/* ---- Simulation ---- */

void logic_draw_inputs(const bit_logic *l, rng *random, uint64_t *words)
{
    for (uint32_t i = 0; i < l->inputs.count; i++)
        words[i + 1] = rng_bits(random);
}

uint64_t logic_simulate(const bit_logic *l, uint64_t *words)
{
    env_charge(l->pool->env, 4 + logic_size(l));
    for (uint32_t id = l->inputs.count + 1; id < logic_size(l); id++) {
        const net_gate *g = &l->nets.gates.items[id];
        words[id] = net_compute((net_kind)g->kind, net_word(words, g->inputs[0]),
                                net_word(words, g->inputs[1]), net_word(words, g->inputs[2]));
    }
    uint64_t lanes = UINT64_MAX;
    vec_each (x, &l->required)
        lanes &= net_word(words, *x);
    return lanes;
}

/* ---- Copying ---- */

net_copier net_copier_in(pool *p, const net_graph *from, net_graph *to)
{
    net *images = pool_alloc(p, from->gates.count * sizeof *images);
    memset(images, 0xff, from->gates.count * sizeof *images);
    images[0] = NET_FALSE;
    return (net_copier){.pool = p, .from = from, .to = to, .images = images};
}

/* NO_NET if the net has no copy yet. It is then the next to get one. */
static net image_or_push(net_copier *c, net x)
{
    net image = c->images[net_source(x)];
    if (image != NO_NET)
        return net_not_if(image, net_is_negated(x));
    vec_push(c->pool, &c->stack, net_source(x));
    return NO_NET;
}

static net copy_gate(net_copier *c, uint32_t id)
{
    const net_gate *g = &c->from->gates.items[id];
    if (g->kind == NET_INPUT)
        return image_or_push(c, c->definitions[id]);
    net in[3];
    for (int i = 0; i < 3; i++)
        if ((in[i] = image_or_push(c, g->inputs[i])) == NO_NET)
            return NO_NET;
    switch (g->kind) {
    case NET_AND:
        return net_and(c->to, in[0], in[1]);
    case NET_XOR:
        return net_xor(c->to, in[0], in[1]);
    case NET_ITE:
        return net_ite(c->to, in[0], in[1], in[2]);
    case NET_PARITY:
        return net_parity(c->to, in[0], in[1], in[2]);
    default:
        return net_majority(c->to, in[0], in[1], in[2]);
    }
}

net net_copy(net_copier *c, net x)
{
    image_or_push(c, x);
    while (c->stack.count > 0) {
        uint32_t id = vec_last(&c->stack);
        env_charge(c->pool->env, 3);
        c->images[id] = copy_gate(c, id);
        if (c->images[id] != NO_NET)
            c->stack.count--;
    }
    return image_or_push(c, x);
}

void logic_split_requirements(bit_logic *l)
{
    pool *p = pool_new(l->pool);
    bool *is_required = pool_array(p, bool, 2 * (size_t)logic_size(l));
    net_vec pending = {0};
    while (l->required.count > 0)
        vec_push(p, &pending, vec_pop(&l->required));
    is_required[NET_TRUE] = true;
    while (pending.count > 0) {
        net x = vec_pop(&pending);
        const net_gate *g = net_gate_of(&l->nets, x);
        if (is_required[net_not(x)]) {
            l->required.count = 0;
            vec_push(l->pool, &l->required, NET_FALSE);
            break;
        }
        if (is_required[x])
            continue;
        is_required[x] = true;
        if (g->kind == NET_AND && !net_is_negated(x))
            vec_append(p, &pending, g->inputs, 2);
        else
            vec_push(l->pool, &l->required, x);
    }
    pool_free(p);
}

bit_logic *logic_over_inputs(pool *parent, const bit_logic *l, net assumed)
{
    bit_logic *copy = logic_new(parent);
    pool *p = pool_new(parent);
    net_copier c = net_copier_in(p, &l->nets, &copy->nets);
    for (uint32_t i = 0; i < l->inputs.count; i++) {
        c.images[i + 1] = logic_add_input(copy, l->inputs.items[i]);
        vec_push(copy->pool, &copy->outputs, c.images[i + 1]);
    }
    vec_each (x, &l->required)
        vec_push(copy->pool, &copy->required, net_copy(&c, *x));
    vec_push(copy->pool, &copy->required, net_copy(&c, assumed));
    logic_split_requirements(copy);
    pool_free(p);
    return copy;
}

/* ---- Pieces ---- */

/* A forest over the gates, with a tree for each piece. The other gates have 0. */
static uint32_t *link_gates(pool *p, const bit_logic *l)
{
    uint32_t *leaders = pool_array(p, uint32_t, logic_size(l));
    env_charge(p->env, 2 * (uint64_t)logic_size(l));
    vec_each (x, &l->required)
        leaders[net_source(*x)] = net_source(*x);
    for (uint32_t id = logic_size(l); id-- > 1;) {
        for (int i = 0; i < 3 && leaders[id] != 0; i++) {
            uint32_t below = net_source(l->nets.gates.items[id].inputs[i]);
            if (below != 0)
                leaders[leaders[below] ? union_find_root(leaders, below) : below] =
                    union_find_root(leaders, id);
        }
    }
    return leaders;
}

logic_piece_vec logic_pieces(pool *p, const bit_logic *l)
{
    pool *scratch = pool_new(p);
    uint32_t *leaders = link_gates(scratch, l);
    uint32_t *piece_after = pool_array(scratch, uint32_t, logic_size(l)); /* by leader */
    net_copier c = net_copier_in(scratch, &l->nets, NULL);
    logic_piece_vec pieces = {0};
    for (uint32_t i = 0; i < l->inputs.count; i++) {
        uint32_t leader = union_find_root(leaders, i + 1);
        if (leader == 0)
            continue;
        if (piece_after[leader] == 0) {
            vec_push(p, &pieces, (logic_piece){.logic = logic_new(p)});
            piece_after[leader] = pieces.count;
        }
        logic_piece *piece = &pieces.items[piece_after[leader] - 1];
        c.images[i + 1] = logic_add_input(piece->logic, l->inputs.items[i]);
        vec_push(p, &piece->members, i);
    }
    vec_each (x, &l->required) {
        bit_logic *own =
            pieces.items[piece_after[union_find_root(leaders, net_source(*x))] - 1].logic;
        c.to = &own->nets;
        vec_push(own->pool, &own->required, net_copy(&c, *x));
    }
    pool_free(scratch);
    return pieces;
}

/* ---- Pivots ---- */

/* Weight flows down from the nets, and most of a gate's goes to its shallowest input. So an opcode
 * outweighs the operands that it selects. */
net logic_pivot(const bit_logic *l, const net_vec *nets)
{
    pool *p = pool_new(l->pool);
    const uint32_t *depths = logic_depths(p, l);
    double *weights = pool_array(p, double, logic_size(l));
    vec_each (x, nets)
        weights[net_source(*x)] = 1.0 / (1 + depths[net_source(*x)]);
    for (uint32_t id = logic_size(l) - 1; id > l->inputs.count; id--) {
        const net *in = l->nets.gates.items[id].inputs;
        double shares[3], total = 0;
        for (int i = 0; i < 3; i++) {
            shares[i] = in[i] == NET_FALSE ? 0 : 1.0 / (1 + depths[net_source(in[i])]);
            total += shares[i];
        }
        for (int i = 0; i < 3; i++)
            weights[net_source(in[i])] += weights[id] * shares[i] / total;
    }
    uint32_t best = 0;
    for (uint32_t id = 1; id <= l->inputs.count; id++)
        if (!l->inputs.items[id - 1].is_hidden && weights[id] > weights[best])
            best = id;
    pool_free(p);
    return best > 0 ? logic_input(best - 1) : NO_NET;
}
