/* Gaussian elimination over GF(2), on gates.
 *
 * A requirement is read as a *parity*: the exclusive or of some leaves, which are inputs or other
 * gates. An input among the leaves that none of the others depends on is defined by them. That
 * solves masks, concatenations, sums, products with an odd factor, parity bits and CRCs, bit by
 * bit.
 */
#include "base/heap.h"
#include "sampler/bits/logic.h"

enum {
    LEAST_TICKS = 20000000, /* for all the rounds, */
    TICKS_PER_GATE = 200,   /* besides this */
};

typedef struct {
    uint32_t input;        /* a gate */
    uint32_t first, count; /* of its leaves, itself among them */
} solved_parity;

/* For one round. Gate 0 as a leaf stands for a constant 1. */
typedef struct {
    pool *pool;
    bit_logic *logic;
    uint32_t *solved_in; /* by gate: for an input that is defined, its place in `solved` plus one */
    uint32_t *readers;   /* by gate: how many of the gates that are no parities read it */
    vec(solved_parity) solved;
    index_vec solved_leaves;

    bool *is_odd; /* by gate: it is in the parity at hand */
    heap open;    /* gates that may be in it, the newest on top */
    index_vec leaves;

    uint32_t *seen_in, search; /* by gate: the last search that met it */
    index_vec stack;
} eliminator;

static bool is_parity_gate(const net_gate *g)
{
    return g->kind == NET_XOR || g->kind == NET_PARITY;
}

static const net_gate *gate_at(const eliminator *e, uint32_t id)
{
    return &e->logic->nets.gates.items[id];
}

/* ---- Reading a parity ---- */

static void toggle_gate(eliminator *e, uint32_t id)
{
    e->is_odd[id] = !e->is_odd[id];
    if (!heap_has(&e->open, id))
        heap_set(e->pool, &e->open, id, id);
}

static void toggle_net(eliminator *e, net x)
{
    if (!net_is_constant(x))
        toggle_gate(e, net_source(x));
    if (net_is_negated(x))
        toggle_gate(e, 0);
}

/* Lists the leaves whose exclusive or is 0 just if x is true. No defined input is among them: a
 * solved parity has only inputs that were solved later, so one pass in that order removes all. */
static void read_parity(eliminator *e, net x)
{
    env *environment = e->pool->env;
    e->leaves.count = 0;
    toggle_net(e, net_not(x));
    while (!heap_is_empty(&e->open)) {
        uint32_t id = heap_top(&e->open);
        heap_pop(&e->open);
        env_charge(environment, 6);
        if (e->is_odd[id] && is_parity_gate(gate_at(e, id))) {
            e->is_odd[id] = false;
            for (int i = 0; i < 3; i++)
                toggle_net(e, gate_at(e, id)->inputs[i]);
        } else if (e->is_odd[id]) {
            vec_push(e->pool, &e->leaves, id);
        }
    }
    bool has_defined = false;
    vec_each (id, &e->leaves)
        has_defined |= e->solved_in[*id] > 0;
    for (uint32_t k = 0; has_defined && k < e->solved.count; k++) {
        const solved_parity *s = &e->solved.items[k];
        uint32_t count = e->is_odd[s->input] ? s->count : 0;
        env_charge(environment, 1 + count);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t id = e->solved_leaves.items[s->first + i];
            e->is_odd[id] = !e->is_odd[id];
            vec_push(e->pool, &e->leaves, id);
        }
    }
    uint32_t kept = 0;
    vec_each (id, &e->leaves) {
        if (e->is_odd[*id])
            e->leaves.items[kept++] = *id;
        e->is_odd[*id] = false;
    }
    e->leaves.count = kept;
}

/* ---- Solving it ---- */

static void visit(eliminator *e, uint32_t id)
{
    if (e->seen_in[id] != e->search)
        vec_push(e->pool, &e->stack, id);
    e->seen_in[id] = e->search;
}

static bool is_input_gate(const eliminator *e, uint32_t id)
{
    return logic_is_input(e->logic, 2 * id);
}

static bool is_hidden_input(const eliminator *e, uint32_t id)
{
    return is_input_gate(e, id) && e->logic->inputs.items[id - 1].is_hidden;
}

/* Marks all that the leaves which are no inputs depend on. Returns whether some of it is hidden. */
static bool mark_cones(eliminator *e)
{
    bool has_hidden = false;
    e->search++;
    vec_each (id, &e->leaves)
        if (!is_input_gate(e, *id))
            visit(e, *id);
    while (e->stack.count > 0) {
        uint32_t id = vec_pop(&e->stack), position = e->solved_in[id];
        env_charge(e->pool->env, 2);
        for (int i = 0; i < 3; i++)
            visit(e, net_source(gate_at(e, id)->inputs[i]));
        const solved_parity *s = position > 0 ? &e->solved.items[position - 1] : NULL;
        for (uint32_t i = 0; s && i < s->count; i++)
            visit(e, e->solved_leaves.items[s->first + i]);
        has_hidden |= !s && is_hidden_input(e, id);
    }
    return has_hidden;
}

/* An input that few gates read spreads its definition least, and a low bit decides least in a
 * comparison. */
static bool is_better_to_define(const eliminator *e, uint32_t id, uint32_t rival)
{
    if (e->readers[id] != e->readers[rival])
        return e->readers[id] < e->readers[rival];
    return e->logic->inputs.items[id - 1].bit < e->logic->inputs.items[rival - 1].bit;
}

/* 0 if no input can be defined. What is shown may not depend on what is hidden. */
static uint32_t pick_input(eliminator *e)
{
    bool has_input = false, has_hidden = false;
    vec_each (id, &e->leaves) {
        has_input |= is_input_gate(e, *id);
        has_hidden |= is_hidden_input(e, *id);
    }
    if (!has_input)
        return 0;
    has_hidden |= mark_cones(e);
    uint32_t best = 0;
    vec_each (id, &e->leaves)
        if (is_input_gate(e, *id) && e->seen_in[*id] != e->search &&
            is_hidden_input(e, *id) == has_hidden &&
            (best == 0 || is_better_to_define(e, *id, best)))
            best = *id;
    return best;
}

static void define(eliminator *e, uint32_t input)
{
    e->solved_in[input] = e->solved.count + 1;
    vec_push(e->pool, &e->solved, (solved_parity){input, e->solved_leaves.count, e->leaves.count});
    vec_append(e->pool, &e->solved_leaves, e->leaves.items, e->leaves.count);
}

/* What is left to require of x. */
static net solve_requirement(eliminator *e, net x)
{
    read_parity(e, x);
    if (e->leaves.count == 0 || (e->leaves.count == 1 && e->leaves.items[0] == 0))
        return e->leaves.count == 0 ? NET_TRUE : NET_FALSE;
    uint32_t input = pick_input(e);
    if (input == 0)
        return x;
    define(e, input);
    return NET_TRUE;
}

/* Requirements that are one input get a round of their own: they fold gates, and so uncover more
 * parities. */
static void solve_requirements(eliminator *e, work_quota quota)
{
    bool has_unit = false;
    vec_each (x, &e->logic->required)
        has_unit |= logic_is_input(e->logic, *x);
    vec_each (x, &e->logic->required)
        if ((!has_unit || logic_is_input(e->logic, *x)) && !quota_is_spent(e->pool->env, quota))
            *x = solve_requirement(e, *x);
}

/* ---- Rounds ---- */

static eliminator eliminator_in(pool *p, bit_logic *l)
{
    uint32_t size = logic_size(l);
    eliminator e = {.pool = p,
                    .logic = l,
                    .solved_in = pool_array(p, uint32_t, size),
                    .readers = pool_array(p, uint32_t, size),
                    .is_odd = pool_array(p, bool, size),
                    .seen_in = pool_array(p, uint32_t, size)};
    vec_each (g, &l->nets.gates)
        for (int i = 0; i < 3 && !is_parity_gate(g); i++)
            e.readers[net_source(g->inputs[i])]++;
    return e;
}

/* Turns each solved parity into gates. The result is for a `net_copier`. */
static const net *build_definitions(eliminator *e)
{
    size_t size = (e->logic->inputs.count + 1) * sizeof(net);
    net *definitions = memset(pool_alloc(e->pool, size), 0xff, size);
    vec_each (s, &e->solved) {
        net sum = NET_FALSE;
        for (uint32_t i = s->count; i-- > 0;) {
            uint32_t id = e->solved_leaves.items[s->first + i];
            if (id != s->input)
                sum = net_xor(&e->logic->nets, sum, id == 0 ? NET_TRUE : 2 * id);
        }
        definitions[s->input] = sum;
    }
    return definitions;
}

/* Without the gates that nothing reads. `definitions` may be null. */
static bit_logic *rebuilt(pool *parent, const bit_logic *l, const net *definitions, net assumed)
{
    bit_logic *copy = logic_new(parent);
    pool *p = pool_new(parent);
    net_copier c = net_copier_in(p, &l->nets, &copy->nets);
    c.definitions = definitions;
    for (uint32_t i = 0; i < l->inputs.count; i++)
        if (!definitions || definitions[i + 1] == NO_NET)
            c.images[i + 1] = logic_add_input(copy, l->inputs.items[i]);
    vec_push(copy->pool, &copy->required, net_copy(&c, assumed));
    vec_each (x, &l->required)
        vec_push(copy->pool, &copy->required, net_copy(&c, *x));
    vec_each (x, &l->outputs)
        vec_push(copy->pool, &copy->outputs, net_copy(&c, *x));
    logic_split_requirements(copy);
    pool_free(p);
    return copy;
}

bit_logic *logic_reduced(pool *parent, const bit_logic *whole, net assumed)
{
    work_quota quota =
        quota_of(parent->env, LEAST_TICKS + TICKS_PER_GATE * (uint64_t)logic_size(whole));
    bit_logic *l = rebuilt(parent, whole, NULL, assumed);
    for (bool has_solved = true; has_solved;) {
        eliminator e = eliminator_in(l->pool, l);
        solve_requirements(&e, quota);
        has_solved = e.solved.count > 0;
        bit_logic *next = rebuilt(parent, l, build_definitions(&e), NET_TRUE);
        pool_free(l->pool);
        l = next;
    }
    return l;
}
