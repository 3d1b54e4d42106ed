/* What the files that build a graph share. compile.c leads, domains.c makes the inputs,
 * operators.c reads terms, and nodes.c makes nodes. */
#ifndef SONDE_SMT_SLS_COMPILER_H
#define SONDE_SMT_SLS_COMPILER_H

#include "smt/sls/definitions.h"
#include "smt/sls/graph.h"
#include "terms/linear.h"

/* Operands that nested connectives may add to one conjunction. */
enum { MAX_OPENED_OPERANDS = 256 };

typedef vec(sls_wire) sls_wire_vec;

typedef struct {
    sls_graph *graph;
    pool *scratch;
    map shared;         /* nodes by the hash of their structure */
    map known_edges;    /* by the hash of each */
    sls_wire_vec parts; /* the pending sum or conjunction */
    num constant;       /* of the pending sum */
} node_maker;

typedef struct {
    node_maker maker;
    sls_graph *graph;
    pool *scratch;
    term_store *terms;
    variable_definitions definitions;
    term_map position_of;   /* of a variable */
    term_vec *own_formulas; /* by variable: those that have no other */
    term_map result_of;     /* a node, or for a formula its position in `conditions` */
    sls_wire_vec conditions, guards, guarded;
    term_vec pending, operands;
    index_vec ids;
    linear sum;
} graph_compiler;

/* ---- domains.c ---- */

/* Lists the graph's variables, and makes its inputs. False if the formulas cannot hold. */
bool add_graph_inputs(graph_compiler *c, const term_vec *variables);

/* ---- operators.c ---- */

void compile_with_operands(graph_compiler *c, term root);
void set_compiled_node(graph_compiler *c, term t, sls_id id);

/* Of a term that has been compiled. */
sls_id compiled_node(graph_compiler *c, term t);
sls_wire compiled_condition(const graph_compiler *c, term formula);

/* ---- nodes.c ---- */

static inline interval hull_of_node(const node_maker *m, sls_id id)
{
    return intervals_hull(sls_node_at(m->graph, id)->reach);
}

sls_id make_input(node_maker *m, sls_input input, interval_set domain);
sls_id make_constant(node_maker *m, value v);

/* Any node but an input, constant, sum, conjunction or choice. The draft has no wires yet. */
sls_id make_operator(node_maker *m, sls_node draft, const sls_id *operands);

sls_id make_choice(node_maker *m, sls_wire condition, sls_id then, sls_id otherwise);

/* Adds to the pending sum, which one of the next two functions then takes. */
void add_to_sum(node_maker *m, num factor, sls_id id);
sls_id take_sum(node_maker *m);

/* The condition that the sum is 0, or at most 0. */
sls_wire take_comparison(node_maker *m, bool is_equation);

/* Adds a condition to the pending conjunction, which one of the next two functions then takes. */
void add_conjunct(node_maker *m, sls_wire condition);
sls_wire take_conjunction(node_maker *m);

/* Leaves one condition on each node. Nothing may be pending. */
void merge_conditions(node_maker *m, sls_wire_vec *conditions);

/* False if they cannot all be met. */
bool take_needs(node_maker *m);

/* That a node is 1, or with `truth` false that it is not. */
sls_wire condition_of_node(sls_id id, bool truth);

/* A node that is 1 where the condition holds, and 0 elsewhere. */
sls_id node_of_condition(node_maker *m, sls_wire condition);

/* ---- bit_nodes.c ---- */

interval values_of_width(arena *a, uint32_t width);
sls_id make_slice(node_maker *m, sls_id x, uint32_t low, uint32_t width);
sls_id make_count_of_ones(node_maker *m, sls_id x, uint32_t low, uint32_t width);

/* For an operator of bit-vectors that gives a formula, and for any other. */
sls_wire compare_bits(node_maker *m, const term_store *ts, term t, const sls_id *operands);
sls_id make_bits(node_maker *m, const term_store *ts, term t, const sls_id *operands);

/* Of the three kinds of node for bits. */
interval hull_of_bits(const node_maker *m, const sls_node *n);
num apply_bits(arena *a, const sls_node *n, num x, num y);

static inline sls_wire opposite(sls_wire condition)
{
    condition.negated = !condition.negated;
    return condition;
}

#endif
