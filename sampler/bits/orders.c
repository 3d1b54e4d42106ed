#include "sampler/bits/orders.h"

#include "base/map.h"
#include "base/sort.h"

enum { CONTROL_BITS = 7 }; /* a word with no more inputs is taken to steer the others */

/* ---- By wiring ---- */

/* A walk takes the deepest input of a gate first, and so goes up a carry chain. An input that is
 * new goes just above the one that the walk met last (Fujii, Ootomo and Hori, 1993). */
typedef struct {
    pool *pool;
    const bit_logic *logic;
    const uint32_t *depths;
    uint32_t *above; /* by gate: the next input up, or 0. Gate 0 lies below all */
    uint32_t *last;  /* by gate, once it is done: the input that its walk met last */
    uint32_t cursor;
    index_vec stack;
} wiring_walk;

static int by_falling_depth(const void *a, const void *b, void *depths)
{
    uint32_t x = ((const uint32_t *)depths)[net_source(*(const net *)a)];
    uint32_t y = ((const uint32_t *)depths)[net_source(*(const net *)b)];
    return (x < y) - (x > y);
}

static void place_input(wiring_walk *w, uint32_t id)
{
    w->above[id] = w->above[w->cursor];
    w->above[w->cursor] = id;
    w->cursor = w->last[id] = id;
}

/* Among equally deep inputs of a gate, those that have a place go first and lead the others. */
static uint32_t rank_of(const wiring_walk *w, net x)
{
    return 2 * w->depths[net_source(x)] + (w->last[net_source(x)] != 0);
}

static void push_inputs(wiring_walk *w, const net_gate *g)
{
    net in[3] = {g->inputs[2], g->inputs[1], g->inputs[0]};
    for (int pass = 0; pass < 3; pass++) {
        net *pair = in + pass % 2, first = pair[0];
        if (rank_of(w, first) > rank_of(w, pair[1])) {
            pair[0] = pair[1];
            pair[1] = first;
        }
    }
    for (int i = 0; i < 3; i++)
        if (in[i] != NET_FALSE)
            vec_push(w->pool, &w->stack, 2 * net_source(in[i]));
}

/* An odd entry of the stack ends the walk of its gate. */
static void walk_from(wiring_walk *w, net root)
{
    vec_push(w->pool, &w->stack, 2 * net_source(root));
    while (w->stack.count > 0) {
        uint32_t entry = vec_pop(&w->stack), id = entry / 2;
        env_charge(w->pool->env, 2);
        if (entry % 2 == 1) {
            w->last[id] = w->cursor;
        } else if (w->last[id] != 0) {
            w->cursor = w->last[id];
        } else if (logic_is_input(w->logic, entry)) {
            place_input(w, id);
        } else {
            vec_push(w->pool, &w->stack, entry + 1);
            push_inputs(w, &w->logic->nets.gates.items[id]);
        }
    }
}

static void order_by_wiring(pool *p, const bit_logic *l, bool is_near, uint32_t *order)
{
    uint32_t *depths = logic_depths(p, l), count = l->inputs.count;
    wiring_walk w = {p, l, depths, pool_array(p, uint32_t, count + 1),
                     .last = pool_array(p, uint32_t, logic_size(l))};
    net_vec roots = {0};
    vec_append(p, &roots, l->required.items, l->required.count);
    sort_items(p, roots.items, roots.count, sizeof(net), by_falling_depth, depths);
    for (uint32_t i = 0; i < roots.count; i++) {
        net root = roots.items[is_near ? roots.count - 1 - i : i];
        if (!net_is_constant(root))
            walk_from(&w, root);
    }
    for (uint32_t id = 1; id <= count; id++)
        if (w.last[id] == 0)
            place_input(&w, id);
    for (uint32_t id = w.above[0]; id != 0; id = w.above[id])
        order[--count] = id - 1;
}

/* ---- By origin ---- */

static int by_key(const void *a, const void *b, void *keys)
{
    uint64_t x = ((const uint64_t *)keys)[*(const uint32_t *)a];
    uint64_t y = ((const uint64_t *)keys)[*(const uint32_t *)b];
    return (x > y) - (x < y);
}

static void order_by_origin(pool *p, const bit_logic *l, bool interleaves, uint32_t *order)
{
    index_vec widths = {0};
    vec_each (input, &l->inputs) {
        vec_extend(p, &widths, (size_t)input->word + 1);
        widths.items[input->word]++;
    }
    uint64_t *keys = pool_array(p, uint64_t, l->inputs.count + 1);
    for (uint32_t i = 0; i < l->inputs.count; i++) {
        bit_origin from = l->inputs.items[i];
        bool is_interleaved = interleaves && widths.items[from.word] > CONTROL_BITS;
        keys[i] = is_interleaved ? map_pair(~from.bit, from.word) : map_pair(from.word, ~from.bit);
        order[i] = i;
    }
    sort_items(p, order, l->inputs.count, sizeof *order, by_key, keys);
}

uint32_t *order_inputs(pool *p, const bit_logic *l, bit_order which)
{
    uint32_t *order = pool_array(p, uint32_t, l->inputs.count + 1);
    pool *scratch = pool_new(p);
    if (which == ORDER_BY_WIRING || which == ORDER_BY_NEAR_WIRING)
        order_by_wiring(scratch, l, which == ORDER_BY_NEAR_WIRING, order);
    else
        order_by_origin(scratch, l, which == ORDER_BY_SIGNIFICANCE, order);
    pool_free(scratch);
    return order;
}
