/* Reduced ordered binary decision diagrams (Bryant, 1986), with complement edges (Brace, Rudell and
 * Bryant, 1990). They are combined by operations, gate by gate, which suits logic; the diagrams of
 * uniform/ are unfolded from the states of sums, which suits arithmetic.
 *
 * Invariants: a node's children are older than it and have greater levels, its high edge is not
 * negated, and no two nodes are equal. Nodes die only with the table.
 */
#ifndef SONDE_SAMPLER_BITS_BDD_H
#define SONDE_SAMPLER_BITS_BDD_H

#include "base/env.h"
#include "base/vec.h"

/* An edge: twice the index of a node, plus one if negated. */
typedef uint32_t bdd;

enum { BDD_TRUE, BDD_FALSE };

/* What an operation gives when the quota or the table is used up, or when an operand is this. */
#define BDD_FAILED UINT32_MAX

typedef struct {
    uint32_t level; /* UINT32_MAX for node 0, the constant */
    bdd low, high;
    uint32_t next; /* in the hash bucket */
} bdd_node;

typedef struct {
    bdd operands[3], result;
} bdd_memo;

typedef struct {
    bdd operands[3], high;
    uint32_t level;
    bool is_negated;
} bdd_frame;

typedef struct {
    pool *pool;
    work_quota quota;
    vec(bdd_node) nodes;
    index_vec buckets;
    vec(bdd_memo) memos; /* a cache, as long as `buckets` */
    vec(bdd_frame) stack;
} bdd_table;

void bdd_table_init(bdd_table *t, pool *p);

static inline bdd bdd_not_if(bdd f, bool condition)
{
    return f == BDD_FAILED ? f : f ^ condition;
}

static inline uint32_t bdd_level(const bdd_table *t, bdd f)
{
    return t->nodes.items[f >> 1].level;
}

/* Of an edge that is no constant. */
static inline bdd bdd_child(const bdd_table *t, bdd f, bool is_high)
{
    const bdd_node *n = &t->nodes.items[f >> 1];
    return (is_high ? n->high : n->low) ^ (f & 1);
}

bdd bdd_variable(bdd_table *t, uint32_t level);
bdd bdd_ite(bdd_table *t, bdd condition, bdd then, bdd otherwise);

/* The edges that can be reached from f, itself too, but for the constants. Children come first. */
index_vec bdd_edges(pool *p, const bdd_table *t, bdd f);

/* Whether f can be made true by some values at the levels that `is_hidden` marks. */
bdd bdd_exists(bdd_table *t, bdd f, const bool *is_hidden);

#endif
