/* Congruence closure, as a theory of the SAT core (Nieuwenhuis and Oliveras, 2007).
 *
 * Each node stands for a term. Nodes known to be equal form a class: a ring with one root.
 */
#ifndef SONDE_THEORIES_EQUALITY_EGRAPH_H
#define SONDE_THEORIES_EQUALITY_EGRAPH_H

#include "sat/sat.h"
#include "terms/term.h"

typedef struct egraph egraph;
typedef uint32_t enode;

#define NO_ENODE UINT32_MAX

/* Gives the literals for `a <= b` and `a >= b`, which the graph implies when two terms that
 * arithmetic knows become equal. */
typedef void (*equality_bounds_fn)(void *context, term a, term b, literal bounds[2]);

/* Lives in `p`, and adds itself to the core. */
egraph *egraph_new(pool *p, sat *core, const term_store *ts, equality_bounds_fn bounds,
                   void *context);

/* At the root. If `congruent`, the operands have nodes, and equal operands make equal terms;
 * otherwise the term is as opaque as a variable. An equality's node decides what it says. */
enode egraph_add(egraph *g, term t, bool congruent);

/* At the root: arithmetic knows this node's term, and must hear of its equalities. A numeric class
 * without such a member is no more than a token. */
void egraph_share(egraph *g, enode n);

/* A shared member of the node's class, or NO_ENODE. */
enode egraph_shared_member(const egraph *g, enode n);

bool egraph_is_shared(const egraph *g, enode n);

/* The literal that is true when a Bool node is. */
literal egraph_literal(const egraph *g, enode n);

/* Nodes are numbered from 0, operands first. */
uint32_t egraph_size(const egraph *g);

enode egraph_node(const egraph *g, term t); /* or NO_ENODE */
term egraph_term(const egraph *g, enode n);
enode egraph_root(const egraph *g, enode n);

typedef struct {
    enode a, b;
} enode_pair;

/* The equalities that are now assigned false, between terms that are neither Bool nor numeric. */
const enode_pair *egraph_disequalities(const egraph *g, uint32_t *count);

/* Appends the true literals that put two nodes in one class; the vector grows in `sat_pool`. */
void egraph_explain(egraph *g, enode a, enode b, literal_vec *reasons);

/* Takes a pair of applications whose congruence many conflicts have rested on. It pays to state
 * that step as a clause (dynamic Ackermann reduction; Dutertre and de Moura, 2006). */
bool egraph_take_hot_congruence(egraph *g, enode_pair *pair);

/* Within CERTIFY: has the checker rule on the clause that states such a congruence. */
void egraph_certify_congruence(egraph *g, enode_pair pair, const term_vec *clause);

#endif
