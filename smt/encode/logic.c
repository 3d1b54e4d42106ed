/* From formulas to literals and clauses. */
#include "analysis/conjuncts.h"
#include "checkers/formulas/formulas.h"
#include "smt/encode/traced.h"
#include "smt/engine.h"

#include <assert.h>

/* ---- Formulas ---- */

/* The literal of an operand. If it has none yet, it goes on the stack and the result is NO_LITERAL.
 */
static literal operand_literal(engine *e, term t)
{
    bool negated = kind_of(e->terms, t) == TERM_NOT;
    if (negated)
        t = term_arg(e->terms, t, 0);
    literal l = known_literal(e, t);
    if (literal_exists(l))
        return negate_if(l, negated);
    vec_push(e->pool, &e->formula_stack, t);
    return NO_LITERAL;
}

/* A nested conjunction that has a literal already is not opened. */
static void list_conjuncts(engine *e, signed_term whole, index_vec *conjuncts)
{
    uint32_t limit = (uint32_t)e->env->options.flatten;
    gather_conjuncts(e->pool, e->terms, whole, limit, &e->literals, conjuncts);
}

static literal try_conjunction(engine *e, signed_term whole)
{
    literal_vec *inputs = &e->inputs;
    list_conjuncts(e, whole, &e->conjuncts);
    uint32_t stack_size = e->formula_stack.count;
    uint32_t count = e->conjuncts.count;
    vec_reserve(e->pool, inputs, (size_t)count + 1);
    for (uint32_t i = count; i-- > 0;) {
        signed_term part = e->conjuncts.items[i];
        inputs->items[i] = negate_if(operand_literal(e, part >> 1), part & 1);
    }
    if (e->formula_stack.count > stack_size)
        return NO_LITERAL;
    return gate_and(&e->gates, inputs->items, count);
}

static literal try_ite(engine *e, const term *args)
{
    literal condition = operand_literal(e, args[0]);
    if (!literal_exists(condition))
        return NO_LITERAL;
    if (sat_truth(e->core, condition) != TRUTH_UNKNOWN)
        return operand_literal(e, args[sat_truth(e->core, condition) == TRUTH_TRUE ? 1 : 2]);
    literal otherwise = operand_literal(e, args[2]);
    literal then = operand_literal(e, args[1]);
    if (!literal_exists(then) || !literal_exists(otherwise))
        return NO_LITERAL;
    return gate_ite(&e->gates, condition, then, otherwise);
}

static literal try_equivalence(engine *e, const term *args)
{
    literal right = operand_literal(e, args[1]);
    literal left = operand_literal(e, args[0]);
    return literal_exists(left) && literal_exists(right) ? gate_same(&e->gates, left, right)
                                                         : NO_LITERAL;
}

static literal graph_literal(engine *e, term atom)
{
    enode n = encode_node(e, atom);
    return egraph_literal(e->graph, n);
}

static literal try_comparison(engine *e, term t)
{
    linear_read(&e->sum, term_arg(e->terms, t, 0), term_arg(e->terms, t, 1));
    term lifted = lift_comparison(e, t);
    bool is_token = lifted == NO_TERM && is_token_equation(e, t);
    literal l;
    if (is_token)
        l = graph_literal(e, t);
    else
        l = lifted == NO_TERM ? encode_comparison(e, t) : operand_literal(e, lifted);
    assert(lifted == NO_TERM || !literal_exists(l) || rewrite_keeps_value(e->terms, t, lifted));
    if (!literal_exists(l) || kind_of(e->terms, t) != TERM_EQ)
        return l;
    vec_push(e->pool, &e->equations, t);
    note_excluded_value(e, t, l);
    if (!is_token && lifted == NO_TERM)
        scoped_set(e->pool, &e->measured, t, 0);
    return l;
}

static literal try_disjunction(engine *e, term t)
{
    literal none = try_conjunction(e, t << 1 | 1);
    if (!literal_exists(none))
        return NO_LITERAL;
    note_alternatives(e, t, negate(none));
    return negate(none);
}

static literal try_distinct(engine *e, term t)
{
    if (!suits_arithmetic(e, t))
        return operand_literal(e, all_pairs_differ(e, t));
    literal l = literal_of(sat_new_var(e->core));
    sat_set_phase(e->core, l);
    vec_push(e->pool, &e->pending_distincts, t);
    return l;
}

/* The formula's literal, or NO_LITERAL after putting what it needs first on the stack. */
static literal try_formula(engine *e, term t)
{
    const term_store *ts = e->terms;
    if (suits_bits(e, t))
        return encode_bits_formula(e, t);
    if (is_graph_atom(e, t))
        return graph_literal(e, t);
    switch (kind_of(ts, t)) {
    case TERM_VAR:
        note_variable(e, t);
        return literal_of(sat_new_var(e->core));
    case TERM_NOT:
        return operand_literal(e, t);
    case TERM_AND:
        return try_conjunction(e, t << 1);
    case TERM_OR:
        return try_disjunction(e, t);
    case TERM_ITE:
        return try_ite(e, term_args(ts, t));
    case TERM_DISTINCT:
        return try_distinct(e, t);
    case TERM_PLUGIN:
        vec_push(e->pool, &e->plugged, t);
        return literal_of(sat_new_var(e->core));
    default:
        if (sort_of(ts, term_arg(ts, t, 0)) == SORT_BOOL)
            return try_equivalence(e, term_args(ts, t));
        return try_comparison(e, t);
    }
}

literal encode_formula(engine *e, term formula)
{
    if (!scoped_has(&e->literals, formula))
        vec_push(e->pool, &e->formula_stack, formula);
    while (e->formula_stack.count > 0) {
        term t = vec_last(&e->formula_stack);
        if (!scoped_has(&e->literals, t)) {
            literal l = try_formula(e, t);
            env_charge(e->env, 4);
            if (!literal_exists(l))
                continue;
            scoped_set(e->pool, &e->literals, t, l.code);
            trace_atom(e, t, l);
        }
        e->formula_stack.count--;
    }
    return known_literal(e, formula);
}

/* ---- Facts, which need no literal of their own ---- */

/* Adds the clause: not guard, or not all of the conjunction. */
static void forbid(engine *e, signed_term conjunction, literal guard)
{
    index_vec parts = {0};
    literal_vec clause = {0};
    list_conjuncts(e, conjunction, &parts);
    vec_reserve(e->pool, &clause, (size_t)parts.count + 1);
    vec_each (part, &parts)
        vec_push(e->pool, &clause, negate_if(encode_formula(e, *part >> 1), !(*part & 1)));
    vec_push(e->pool, &clause, negate(guard));
    sat_add_clause(e->core, clause.items, clause.count);
    vec_free(e->pool, &clause);
    vec_free(e->pool, &parts);
}

/* Terms differ if a function maps them to different constants. Equality reasoning then finds the
 * few pairs that matter. */
static void require_injection(engine *e, term distinct, literal guard)
{
    term_store *ts = e->terms;
    const term *args = term_args(ts, distinct);
    sort domain = sort_of(ts, args[0]);
    for (uint32_t i = 0; i < term_arity(ts, distinct); i++)
        domain = sort_of(ts, args[i]) == SORT_REAL ? SORT_REAL : domain;
    sort tags = sort_declare(ts, SORT_KIND_DECLARED, "Tag");
    term tag_of = term_var(ts, sort_function(ts, &domain, 1, tags), NULL);
    for (uint32_t i = 0; i < term_arity(ts, distinct); i++) {
        term tagged = term_eq(ts, term_apply(ts, tag_of, &args[i]), term_element(ts, tags, i));
        sat_add_clause(e->core, (literal[]){negate(guard), encode_formula(e, tagged)}, 2);
    }
}

/* Such an equation needs a literal, which the e-graph can share. */
static bool may_serve_congruence(const engine *e, term t)
{
    const term_store *ts = e->terms;
    return e->simplifier.has_met_functions && kind_of(ts, t) == TERM_EQ &&
           !term_is_constant(ts, term_arg(ts, t, 0)) && !term_is_constant(ts, term_arg(ts, t, 1));
}

static void require(engine *e, signed_term fact, literal guard)
{
    const term_store *ts = e->terms;
    if (kind_of(ts, fact >> 1) == TERM_DISTINCT && !(fact & 1) && !suits_arithmetic(e, fact >> 1) &&
        term_arity(ts, fact >> 1) > (uint32_t)e->env->options.pairwise_distinct)
        require_injection(e, fact >> 1, guard);
    else if (suits_bits(e, fact >> 1) && !may_serve_congruence(e, fact >> 1))
        require_bits_formula(e, fact, guard);
    else
        forbid(e, fact ^ 1, guard);
    if (kind_of(ts, fact >> 1) == TERM_OR && !(fact & 1))
        note_alternatives(e, fact >> 1, guard);
}

void encode_fact(engine *e, term formula, literal guard)
{
    index_vec conjuncts = {0};
    list_conjuncts(e, with_sign(e->terms, formula, false), &conjuncts);
    vec_each (part, &conjuncts)
        require(e, *part, guard);
    vec_free(e->pool, &conjuncts);
}
