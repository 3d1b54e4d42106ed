/* The top of a lemma as classes of equal terms, for a proof that its negation is contradictory.
 *
 * It is made to be plainly sound, not fast: rules merge classes in rounds, and nothing is undone.
 * A formula is true if it is in the class of TRUE_TERM. The lists below are those of the start of
 * the round, so they may lack members of a class, but never have wrong ones.
 */
#ifndef SONDE_CHECKERS_FORMULAS_CLASSES_H
#define SONDE_CHECKERS_FORMULAS_CLASSES_H

#include "terms/term.h"

/* Below this depth, only stores and constructions are opened. */
enum { LOGIC_DEPTH = 5 };

/* Nodes are numbered from 1, so that 0 ends a list. */
typedef struct {
    term term;
    uint32_t depth;
    bool is_open; /* its operands are nodes too */
    uint32_t parent;
    term label;              /* of a class: a constant or a construction in it, or NO_TERM */
    uint32_t members, users; /* of a class: its open nodes, and those that take it first */
    uint32_t next_member, next_user;
    uint32_t excluded; /* of a class: how many constructors cannot have made it */
} proof_node;

typedef struct {
    pool *pool;
    const term_store *terms;
    vec(proof_node) nodes;
    map node_of;
    map unequal;    /* pairs of classes */
    map exclusions; /* pairs of a class and a constructor */
    map signatures; /* open nodes, by their operator and the classes of their operands */
    map distances;  /* scratch, by class */
    index_vec queue;
    bool has_merged, is_contradictory;
} proof_classes;

uint32_t proof_class_of(proof_classes *p, term t);
proof_node *proof_root(proof_classes *p, term t);
bool proved_equal(proof_classes *p, term a, term b);
bool proved_unequal(proof_classes *p, term a, term b);
void proof_merge(proof_classes *p, term a, term b);

/* axioms.c: what the axioms of arrays and datatypes say of one node, and of them all. */
void apply_theory_axioms(proof_classes *p, const proof_node *n);
bool has_cyclic_datum(proof_classes *p);

#endif
