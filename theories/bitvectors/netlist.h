/* A graph of logic gates, which is far cheaper to build than clauses. Only the gates that a formula
 * depends on are later given to the search (clauses.h).
 *
 * Invariants: a gate's inputs are older than it, and no two gates have the same kind and inputs. No
 * input is a constant, and no gate has the same one twice. Gates die in bulk, newest first.
 */
#ifndef SONDE_THEORIES_BITVECTORS_NETLIST_H
#define SONDE_THEORIES_BITVECTORS_NETLIST_H

#include "base/vec.h"

/* The output of a gate, or its negation: twice the gate's index, plus one if negated. */
typedef uint32_t net;

enum { NET_FALSE, NET_TRUE }; /* gate 0 is the constant */

typedef enum {
    NET_INPUT,
    NET_AND,
    NET_XOR,
    NET_ITE,      /* condition, then, otherwise */
    NET_PARITY,   /* of three: the sum bit of a full adder */
    NET_MAJORITY, /* of three: its carry */
} net_kind;

typedef struct {
    net inputs[3];   /* NET_FALSE where it has fewer */
    uint8_t kind;    /* a `net_kind` */
    uint8_t readers; /* how many gates have read it, counted up to 2 */
    uint32_t next;   /* in the hash bucket, which lists newer gates first */
} net_gate;

typedef struct {
    pool *pool;
    vec(net_gate) gates;
    index_vec buckets;
} net_graph;

void net_graph_init(net_graph *n, pool *p);

/* Keeps only the first `count` gates. */
void net_graph_truncate(net_graph *n, uint32_t count);

static inline net net_not(net x)
{
    return x ^ 1;
}

static inline net net_not_if(net x, bool condition)
{
    return x ^ condition;
}

static inline bool net_is_negated(net x)
{
    return x & 1;
}

static inline bool net_is_constant(net x)
{
    return x <= NET_TRUE;
}

static inline uint32_t net_source(net x)
{
    return x >> 1;
}

static inline const net_gate *net_gate_of(const net_graph *n, net x)
{
    return &n->gates.items[net_source(x)];
}

net net_input(net_graph *n);
net net_and(net_graph *n, net a, net b);
net net_xor(net_graph *n, net a, net b);
net net_ite(net_graph *n, net condition, net then, net otherwise);
net net_parity(net_graph *n, net a, net b, net c);
net net_majority(net_graph *n, net a, net b, net c);

static inline net net_or(net_graph *n, net a, net b)
{
    return net_not(net_and(n, net_not(a), net_not(b)));
}

static inline net net_same(net_graph *n, net a, net b)
{
    return net_not(net_xor(n, a, b));
}

/* What a gate of the kind gives for 64 settings of its inputs at once. */
uint64_t net_compute(net_kind kind, uint64_t a, uint64_t b, uint64_t c);

#endif
