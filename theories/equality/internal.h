/* The state of the e-graph.
 *
 * Invariants: every node points straight at its root, and a class with a constant has it as its
 * root. Up to congruence, each application with an operand in a class is among the root's `uses`
 * and is in `signatures` under the hash of its symbol and its operands' roots. Entries under older
 * roots stay in the table: they do no harm, and are right again after backtracking.
 *
 * An equality is an application too, whose class is Boolean. So it becomes false by congruence
 * with a false one, and disequalities need no structure of their own.
 */
#ifndef SONDE_THEORIES_EQUALITY_INTERNAL_H
#define SONDE_THEORIES_EQUALITY_INTERNAL_H

#include "checkers/equality/congruence.h"
#include "theories/certify.h"
#include "theories/equality/egraph.h"

enum { FALSE_NODE, TRUE_NODE };

/* Why two nodes were merged: the code of a true literal, or one of these. */
typedef uint32_t edge_reason;

#define BY_CONGRUENCE (UINT32_MAX - 1)
#define BY_CROSSED_CONGRUENCE (UINT32_MAX - 2) /* of equalities, left side to right side */
#define BY_EQUAL_SIDES (UINT32_MAX - 3)        /* an equality and TRUE_NODE */
#define BY_DISTINCT_CONSTANTS (UINT32_MAX - 4) /* an equality and FALSE_NODE */

typedef struct {
    enode root, next;
    uint32_t size; /* of the class, at a root */
    uint32_t first_arg, arity;
    enode shared_member;         /* at a root */
    literal literal;             /* or NO_LITERAL */
    enode toward;                /* the parent in the proof forest, or NO_ENODE */
    edge_reason why;             /* of the edge to that parent */
    uint32_t on_path, explained; /* stamps */
    term term;
    bool is_constant, is_equality, is_numeric, is_shared;
    uint64_t symbol; /* names the operator */
    index_vec uses;
} node;

typedef struct {
    enode a, b;
    edge_reason why;
} merge;

typedef enum { UNDO_NODE, UNDO_MERGE, UNDO_SIGNATURE, UNDO_SHARING } undo_kind;

typedef struct {
    undo_kind kind;
    enode node; /* added, absorbed as a root, entered in the table, or shared */
    union {
        uint64_t signature;
        struct {
            enode a, b;
            uint32_t uses; /* of the surviving root, before */
        };
    };
} undo;

typedef struct {
    uint32_t trail, disequalities, implications;
} checkpoint;

typedef vec(enode_pair) pair_vec;

struct egraph {
    pool *pool;
    env *env;
    sat *core;
    theory_id id;
    congruence_checker *checker; /* with assertions on */
    const term_store *terms;
    equality_bounds_fn bounds;
    void *bounds_context;

    vec(node) nodes;
    index_vec args;
    index_vec node_of_term; /* plus one */
    map signatures;
    vec(merge) merges; /* still to be done */
    pair_vec to_tell;  /* shared nodes whose equality arithmetic has yet to hear of */
    pair_vec disequalities;
    pair_vec implications; /* the equality behind each implied literal; its hint is the index */

    vec(undo) trail;
    vec(checkpoint) levels, scopes;

    pair_vec to_explain;
    literal_vec conflict;
    uint32_t path_stamp, explain_stamp;
    map congruence_uses; /* how often each pair of applications was in an explanation */
    pair_vec hot_congruences;
};

static inline node *node_at(const egraph *g, enode n)
{
    return &g->nodes.items[n];
}

static inline enode class_root(const egraph *g, enode n)
{
    return g->nodes.items[n].root;
}

static inline enode arg_of(const egraph *g, const node *n, uint32_t i)
{
    return g->args.items[n->first_arg + i];
}

/* certify.c, within CERTIFY. From the first on, the checker rules on every conflict and reason. */
void certify_graph(egraph *g);
void certify_merge(egraph *g, merge m);

/* closure.c */
bool index_application(egraph *g, enode n);
bool close_congruences(egraph *g); /* false after reporting a conflict */
void undo_to(egraph *g, uint32_t trail_size);

/* explain.c */
void add_proof_edge(egraph *g, merge m);
void remove_proof_edge(egraph *g, enode a, enode b);
bool report_clash(egraph *g, merge m);

#endif
