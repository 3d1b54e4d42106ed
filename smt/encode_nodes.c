/* From terms to nodes of the e-graph. */
#include "smt/engine.h"

static bool is_uninterpreted(const term_store *ts, term t)
{
    return kind_of(ts, t) >= TERM_APPLY;
}

static bool is_equation_of_one_sort(const term_store *ts, term t)
{
    if (kind_of(ts, t) != TERM_EQ)
        return false;
    sort s = sort_of(ts, term_arg(ts, t, 0));
    return s != SORT_BOOL && s == sort_of(ts, term_arg(ts, t, 1));
}

bool is_graph_atom(const engine *e, term formula)
{
    const term_store *ts = e->terms;
    return is_uninterpreted(ts, formula) ||
           (is_equation_of_one_sort(ts, formula) &&
            !sort_is_numeric(sort_of(ts, term_arg(ts, formula, 0))));
}

static bool has_node(const engine *e, term t)
{
    return egraph_node(e->graph, t) != NO_ENODE;
}

/* Puts the operands that lack a node on the stack. Returns whether congruence applies to `t`. */
static bool push_operands(engine *e, term t)
{
    const term_store *ts = e->terms;
    if (!is_uninterpreted(ts, t) && !is_equation_of_one_sort(ts, t))
        return false;
    bool congruent = true;
    for (uint32_t i = term_arity(ts, t); i-- > 0;) {
        term arg = term_arg(ts, t, i);
        if (sort_of(ts, arg) == SORT_REGEX)
            congruent = false;
        else if (!has_node(e, arg))
            vec_push(e->pool, &e->node_stack, arg);
    }
    return congruent;
}

enode encode_node(engine *e, term t)
{
    if (!e->graph)
        e->graph = egraph_new(e->pool, e->core, e->terms, encode_equality_bounds, e);
    vec_push(e->pool, &e->node_stack, t);
    while (e->node_stack.count > 0) {
        term top = vec_last(&e->node_stack);
        if (!has_node(e, top)) {
            bool congruent = push_operands(e, top);
            if (vec_last(&e->node_stack) != top)
                continue;
            egraph_add(e->graph, top, congruent);
            env_charge(e->env, 8);
        }
        e->node_stack.count--;
    }
    return egraph_node(e->graph, t);
}

/* Ties a new node to what the rest of the solver knows about its term. */
void define_node(engine *e, enode n)
{
    const term_store *ts = e->terms;
    term t = egraph_term(e->graph, n);
    if (sort_of(ts, t) == SORT_BOOL)
        gates_equate(&e->gates, encode_formula(e, t), egraph_literal(e->graph, n));
    else if (sort_is_numeric(sort_of(ts, t)))
        encode_sum(e, t, NO_TERM);
    else if (kind_of(ts, t) == TERM_ITE)
        define_ite(e, t);
    else if (kind_of(ts, t) == TERM_VAR)
        note_variable(e, t);
    register_node(e, n);
}

/* A numeric equation is also told to the e-graph once both of its sides are nodes there. */
void share_equations(engine *e)
{
    const term_store *ts = e->terms;
    if (!e->graph || !e->arith)
        return;
    uint32_t first = egraph_size(e->graph) == e->nodes_when_seen ? e->equations_seen : 0;
    for (uint32_t i = first; i < e->equations.count; i++) {
        term t = e->equations.items[i];
        if (is_equation_of_one_sort(ts, t) && has_node(e, term_arg(ts, t, 0)) &&
            has_node(e, term_arg(ts, t, 1)))
            encode_node(e, t);
    }
    env_charge(e->env, e->equations.count - first);
    e->equations_seen = e->equations.count;
    e->nodes_when_seen = egraph_size(e->graph);
}
