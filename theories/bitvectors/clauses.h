/* From gates to clauses (Tseitin, 1968), on demand: a gate gets a variable of the search only when
 * the literal of a net that depends on it is asked for. All that is at the root of the search.
 */
#ifndef SONDE_THEORIES_BITVECTORS_CLAUSES_H
#define SONDE_THEORIES_BITVECTORS_CLAUSES_H

#include "sat/sat.h"
#include "theories/bitvectors/netlist.h"

typedef struct {
    pool *pool;
    sat *core;
    const net_graph *nets;
    index_vec codes;   /* by gate: the code of its literal plus one, or 0 */
    index_vec encoded; /* the gates that have a literal, in the order in which they got it */
    index_vec
        leanings; /* by gate: twice the salt of the last scattering, plus the value that it drew */
    index_vec stack, conjuncts;
    literal_vec clause;
    vec(bool) truths; /* of the first so many gates, in the candidate */

    /* Only in builds with assertions. */
    struct gate_checker *checker;
    index_vec checked_inputs;
} net_encoder;

literal net_literal(net_encoder *e, net x);

/* Lets a net that has no literal yet stand for this one. */
void net_bind(net_encoder *e, net x, literal l);

bool net_is_encoded(const net_encoder *e, net x);

/* The constant to which the root has fixed the net, or else the net. */
net net_folded(const net_encoder *e, net x);

/* Adds the clauses for: `guard` implies x. That needs fewer variables than x's literal does. */
void net_require(net_encoder *e, net x, literal guard);

/* Takes the literals from all but the first `count` gates that got one. */
void net_forget_literals(net_encoder *e, uint32_t count);

/* Has the inputs on which the bus depends lean to random values, and not to false. A gate is left
 * alone if it has been scattered with this salt or a greater one. */
void net_scatter(net_encoder *e, const net *bus, uint32_t width, uint32_t salt);

/* The value in the search's full assignment. An input that has no literal is as it leans. Values
 * are cached until `net_forget_truths`. */
bool net_truth(net_encoder *e, net x);

static inline void net_forget_truths(net_encoder *e)
{
    e->truths.count = 0;
}

/* audit.c, within CERTIFY: tells the checker of gates which one is about to get its clauses. */
void certify_net_gate(net_encoder *e, const net_gate *g);

#endif
