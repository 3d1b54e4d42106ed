/* From terms to nodes of the e-graph. */
#include "smt/engine.h"

static bool is_uninterpreted(const term_store *ts, term t)
{
    return operator_of(ts, t)->role == OPERATOR_APPLICATION;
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
        else if (!is_node(e, arg))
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
        if (!is_node(e, top)) {
            bool congruent = push_operands(e, top);
            if (vec_last(&e->node_stack) != top)
                continue;
            egraph_add(e->graph, top, congruent);
            e->sharing_changed |=
                sort_is_numeric(sort_of(e->terms, top)) || term_width(e->terms, top) > 0;
            env_charge(e->env, 8);
        }
        e->node_stack.count--;
    }
    return egraph_node(e->graph, t);
}

/* ---- Between equality and arithmetic ----
 *
 * A numeric variable, `ite` or application is a mere token until it appears in a sum or an order.
 * Equations on tokens are the e-graph's alone, which spares arithmetic a row and a case split each.
 */

static bool may_be_token(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return kind == TERM_VAR || kind == TERM_ITE ||
           (is_uninterpreted(ts, t) && kind != TERM_STRING_OP);
}

bool is_token_equation(const engine *e, term comparison)
{
    const term_store *ts = e->terms;
    return e->simplifier.has_met_functions && e->env->options.tokens &&
           is_equation_of_one_sort(ts, comparison) &&
           (may_be_token(ts, term_arg(ts, comparison, 0)) ||
            may_be_token(ts, term_arg(ts, comparison, 1)));
}

void share_leaf(engine *e, term leaf)
{
    if (!is_node(e, leaf))
        return;
    egraph_share(e->graph, egraph_node(e->graph, leaf));
    e->sharing_changed = true;
}

/* Ties a new node to what the rest of the solver knows about its term. */
void define_node(engine *e, enode n)
{
    const term_store *ts = e->terms;
    term t = egraph_term(e->graph, n);
    if (sort_is_numeric(sort_of(ts, t)) &&
        (!may_be_token(ts, t) || scoped_has(&e->leaves, t) || !e->env->options.tokens)) {
        encode_sum(e, t, NO_TERM);
        share_leaf(e, t);
    }
    if (sort_of(ts, t) == SORT_BOOL)
        gates_equate(&e->gates, encode_formula(e, t), egraph_literal(e->graph, n));
    else if (term_width(ts, t) > 0)
        encode_bus(e, t);
    else if (kind_of(ts, t) == TERM_ITE)
        define_ite_node(e, t);
    else if (kind_of(ts, t) == TERM_VAR)
        note_variable(e, t);
    register_node(e, n);
}

/* An equation goes to each theory that knows both of its sides. */
static void share_equation(engine *e, term t)
{
    enode left = egraph_node(e->graph, term_arg(e->terms, t, 0));
    enode right = egraph_node(e->graph, term_arg(e->terms, t, 1));
    if (left == NO_ENODE || right == NO_ENODE || !is_equation_of_one_sort(e->terms, t))
        return;
    encode_node(e, t);
    if (scoped_has(&e->measured, t) || !egraph_is_shared(e->graph, left) ||
        !egraph_is_shared(e->graph, right))
        return;
    scoped_set(e->pool, &e->measured, t, 0);
    linear_read(&e->sum, term_arg(e->terms, t, 0), term_arg(e->terms, t, 1));
    gates_equate(&e->gates, known_literal(e, t), encode_comparison(e, t));
}

void share_equations(engine *e)
{
    uint32_t first = e->sharing_changed ? 0 : e->equations_seen;
    for (uint32_t i = first; e->graph && i < e->equations.count; i++)
        share_equation(e, e->equations.items[i]);
    env_charge(e->env, e->equations.count - first);
    e->equations_seen = e->equations.count;
    e->sharing_changed = false;
}
