#include "sampler/bits/bdd.h"

#include "base/map.h"

#define PENDING (UINT32_MAX - 1)

enum {
    FIRST_BUCKETS = 64,
    MAX_NODES = 1 << 22, /* this bounds the memory */
    STEP_TICKS = 12,
};

/* ---- Nodes ---- */

static uint32_t slot_of(const bdd_table *t, uint32_t a, uint32_t b, uint32_t c)
{
    uint64_t hash = hash_mix(hash_mix(0, map_pair(a, b)), c) * 0x9e3779b97f4a7c15U;
    return (uint32_t)(hash >> 32) & (t->buckets.count - 1);
}

static void link_node(bdd_table *t, uint32_t index)
{
    bdd_node *n = &t->nodes.items[index];
    uint32_t *bucket = &t->buckets.items[slot_of(t, n->level, n->low, n->high)];
    n->next = *bucket;
    *bucket = index;
}

/* A memo that now lies in the wrong slot is still true, and so is one of all zeros. */
static void resize_tables(bdd_table *t, uint32_t count)
{
    t->buckets.count = 0;
    vec_extend(t->pool, &t->buckets, count);
    vec_extend(t->pool, &t->memos, count);
    for (uint32_t i = 1; i < t->nodes.count; i++)
        link_node(t, i);
}

void bdd_table_init(bdd_table *t, pool *p)
{
    *t = (bdd_table){.pool = p};
    vec_push(p, &t->nodes, (bdd_node){.level = UINT32_MAX});
    resize_tables(t, FIRST_BUCKETS);
}

static bdd make_node(bdd_table *t, uint32_t level, bdd low, bdd high)
{
    if (low == high)
        return low;
    uint32_t flip = high & 1;
    bdd_node wanted = {level, low ^ flip, high ^ flip, 0};
    uint32_t i = t->buckets.items[slot_of(t, level, wanted.low, wanted.high)];
    for (; i != 0; i = t->nodes.items[i].next) {
        const bdd_node *n = &t->nodes.items[i];
        if (n->level == level && n->low == wanted.low && n->high == wanted.high)
            return 2 * i + flip;
    }
    if (t->nodes.count == t->buckets.count && t->nodes.count < MAX_NODES)
        resize_tables(t, 2 * t->buckets.count);
    vec_push(t->pool, &t->nodes, wanted);
    link_node(t, t->nodes.count - 1);
    return 2 * (t->nodes.count - 1) + flip;
}

bdd bdd_variable(bdd_table *t, uint32_t level)
{
    return make_node(t, level, BDD_FALSE, BDD_TRUE);
}

/* ---- If-then-else ---- */

static bdd_memo *memo_for(const bdd_table *t, const bdd *operands)
{
    return &t->memos.items[slot_of(t, operands[0], operands[1], operands[2])];
}

/* The result if it is plain or remembered. Otherwise PENDING, and a new frame is on the stack. */
static bdd start_ite(bdd_table *t, bdd f, bdd g, bdd h)
{
    if (f <= BDD_FALSE)
        return f == BDD_TRUE ? g : h;
    if (g >> 1 == f >> 1)
        g = g == f ? BDD_TRUE : BDD_FALSE;
    if (h >> 1 == f >> 1)
        h = h == f ? BDD_FALSE : BDD_TRUE;
    if (g == h)
        return g;
    if (g <= BDD_FALSE && h <= BDD_FALSE)
        return bdd_not_if(f, g == BDD_FALSE);
    bdd then = f & 1 ? h : g, otherwise = f & 1 ? g : h;
    uint32_t flip = then & 1;
    bdd_frame frame = {{f & ~1U, then ^ flip, otherwise ^ flip}, PENDING, UINT32_MAX, flip};
    const bdd_memo *memo = memo_for(t, frame.operands);
    if (memcmp(memo->operands, frame.operands, sizeof frame.operands) == 0)
        return memo->result ^ flip;
    for (int i = 0; i < 3; i++)
        if (bdd_level(t, frame.operands[i]) < frame.level)
            frame.level = bdd_level(t, frame.operands[i]);
    vec_push(t->pool, &t->stack, frame);
    return PENDING;
}

static bdd start_branch(bdd_table *t, const bdd_frame *frame, bool is_high)
{
    bdd parts[3];
    for (int i = 0; i < 3; i++) {
        bdd f = frame->operands[i];
        parts[i] = bdd_level(t, f) == frame->level ? bdd_child(t, f, is_high) : f;
    }
    return start_ite(t, parts[0], parts[1], parts[2]);
}

static bdd finish_ite(bdd_table *t, bdd low)
{
    bdd_frame frame = vec_pop(&t->stack);
    bdd result = make_node(t, frame.level, low, frame.high);
    const bdd *operands = frame.operands;
    *memo_for(t, operands) = (bdd_memo){{operands[0], operands[1], operands[2]}, result};
    return bdd_not_if(result, frame.is_negated);
}

bdd bdd_ite(bdd_table *t, bdd condition, bdd then, bdd otherwise)
{
    if (condition == BDD_FAILED || then == BDD_FAILED || otherwise == BDD_FAILED)
        return BDD_FAILED;
    t->stack.count = 0;
    bdd result = start_ite(t, condition, then, otherwise);
    while (t->stack.count > 0) {
        bdd_frame *top = &vec_last(&t->stack);
        if (result == PENDING) {
            env_charge(t->pool->env, STEP_TICKS);
            if (quota_is_spent(t->pool->env, t->quota) || t->nodes.count >= MAX_NODES)
                return BDD_FAILED;
            result = start_branch(t, top, true);
        } else if (top->high == PENDING) {
            top->high = result;
            result = start_branch(t, top, false);
        } else {
            result = finish_ite(t, result);
        }
    }
    return result;
}

/* ---- Whole diagrams ---- */

index_vec bdd_edges(pool *p, const bdd_table *t, bdd f)
{
    size_t size = (size_t)f + 2;
    bool *is_reached = pool_array(p, bool, size);
    is_reached[f] = true;
    for (bdd edge = f; edge > BDD_FALSE; edge--)
        if (is_reached[edge])
            is_reached[bdd_child(t, edge, false)] = is_reached[bdd_child(t, edge, true)] = true;
    index_vec edges = {0};
    for (bdd edge = BDD_FALSE + 1; edge <= f; edge++)
        if (is_reached[edge])
            vec_push(p, &edges, edge);
    pool_release(p, is_reached, size);
    env_charge(p->env, size / 4 + edges.count);
    return edges;
}

bdd bdd_exists(bdd_table *t, bdd f, const bool *is_hidden)
{
    if (f == BDD_FAILED)
        return f;
    pool *p = pool_new(t->pool);
    index_vec edges = bdd_edges(p, t, f);
    bdd *images = pool_array(p, bdd, (size_t)f + 2);
    images[BDD_FALSE] = BDD_FALSE;
    vec_each (edge, &edges) {
        uint32_t level = bdd_level(t, *edge);
        bdd low = images[bdd_child(t, *edge, false)], high = images[bdd_child(t, *edge, true)];
        images[*edge] = is_hidden[level] ? bdd_ite(t, low, BDD_TRUE, high)
                                         : bdd_ite(t, bdd_variable(t, level), high, low);
    }
    bdd result = images[f];
    pool_free(p);
    return result;
}
