/* Assertions and scopes. */
#include "smt/engine.h"

#include "analysis/conjuncts.h"
#include "smt/preprocess/common_equalities.h"
#include "smt/preprocess/congruences.h"
#include "smt/preprocess/symmetry.h"
#include "smt/preprocess/value_counts.h"
#include "terms/build.h"

engine *engine_new(pool *parent, term_store *ts, model *m)
{
    pool *p = pool_new(parent);
    engine *e = pool_make(p, engine);
    e->pool = p;
    e->env = p->env;
    e->terms = ts;
    e->model = m;
    e->core = sat_new(p);
    e->simplifier = simplifier_in(p, ts);
    e->gates = (gates){.pool = p, .core = e->core};
    e->values = arena_in(p);
    e->sum = linear_in(p, ts);
    scoped_set(p, &e->literals, TRUE_TERM, LITERAL_TRUE.code);
    scoped_set(p, &e->literals, FALSE_TERM, LITERAL_FALSE.code);
    return e;
}

/* Lemmas are not simplified, so one can mention an eliminated variable: the body of a recursive
 * function may. Such a variable is tied to its definition again. */
void note_variable(engine *e, term variable)
{
    bool eliminated = simplified(&e->simplifier, variable) != variable;
    term_vec *list = eliminated ? &e->pending_aliases : &e->variables;
    vec_push(e->pool, list, variable);
}

static void add_split(engine *e, term formula)
{
    literal l = encode_formula(e, formula);
    sat_set_phase(e->core, l);
    sat_prioritize(e->core, var_of(l));
}

static bool define_next(engine *e)
{
    if (e->pending_leaves.count > 0) {
        define_leaf(e, vec_pop(&e->pending_leaves));
    } else if (e->pending_distincts.count > 0) {
        define_distinct(e, vec_pop(&e->pending_distincts));
    } else if (e->plugged_defined < e->plugged.count) {
        define_plugged(e, e->plugged.items[e->plugged_defined++]);
    } else if (e->pending_foreign.count > 0) {
        define_foreign(e, vec_pop(&e->pending_foreign));
    } else if (e->pending_circuits.count > 0) {
        complete_circuit(e, vec_pop(&e->pending_circuits));
    } else if (e->graph && e->nodes_defined < egraph_size(e->graph)) {
        define_node(e, e->nodes_defined++);
    } else if (e->pending_aliases.count > 0) {
        term x = vec_pop(&e->pending_aliases);
        encode_fact(e, term_eq(e->terms, x, simplified(&e->simplifier, x)), LITERAL_TRUE);
    } else if (e->pending_lemmas.count > 0) {
        encode_fact(e, vec_pop(&e->pending_lemmas), LITERAL_TRUE);
    } else if (e->pending_splits.count > 0) {
        add_split(e, vec_pop(&e->pending_splits));
    } else {
        return false;
    }
    return true;
}

void define_pending(engine *e)
{
    do {
        while (define_next(e))
            env_charge(e->env, 8);
        share_equations(e);
    } while (define_next(e));
    note_remainder_gaps(e);
}

static literal current_selector(engine *e)
{
    if (e->scopes.count == 0)
        return LITERAL_TRUE;
    engine_scope *scope = &vec_last(&e->scopes);
    if (!literal_exists(scope->selector))
        scope->selector = literal_of(sat_new_var(e->core));
    return scope->selector;
}

static uint64_t ticks_to_restate(engine *e, const term_vec *facts)
{
    enum { TICKS_PER_CLAUSE = 32 };
    if (e->simplifier.has_met_functions)
        return 0;
    return TICKS_PER_CLAUSE * clauses_for_counts(e->pool, e->terms, facts) +
           (has_congruences(e->pool, e->terms, facts) ? facts->count : 0);
}

static void assert_simplified(engine *e, const term *assertions, uint32_t count, bool may_prune)
{
    term_vec facts = {0};
    simplify_assertions(&e->simplifier, assertions, count, &facts);
    if (e->restates) {
        e->has_counts |= restate_by_counts(e->pool, e->terms, &facts);
        expose_congruences(e->pool, e->terms, &facts);
    } else if (may_prune) {
        e->restating_ticks = ticks_to_restate(e, &facts);
    }
    if (e->env->options.common_equalities)
        add_common_equalities(e->pool, e->terms, &facts);
    if (e->simplifier.has_met_bits && e->env->options.bits_rewrite)
        merge_bit_bounds(&e->simplifier.rewriter, &facts);
    if (facts.count > 0)
        sat_backtrack_to_root(e->core);
    vec_each (fact, &facts)
        encode_fact(e, *fact, current_selector(e));
    vec_free(e->pool, &facts);
    define_pending(e);
}

/* Asserts a problem that has a finite domain, in a way that serves one check. False if it has none.
 * Definitions are not substituted first: `c = f(a)` would put `a` in a place of its own. */
static bool assert_over_domain(engine *e, pool *scratch, const term *assertions, uint32_t count)
{
    conjunct_splitter splitter = {.pool = scratch, .terms = e->terms};
    term_vec facts = {0};
    for (uint32_t i = 0; i < count; i++)
        env_charge(e->env, append_conjuncts(&splitter, assertions[i], &facts));
    finite_domain domain;
    if (!find_finite_domain(scratch, e->terms, &facts, &domain))
        return false;
    term_vec clauses = {0};
    if (e->env->options.symmetry)
        break_symmetries(scratch, e->terms, &facts, &domain, &clauses);
    vec_append(scratch, &domain.others, clauses.items, clauses.count);
    if (e->env->options.table_cells > 0 && encode_finite(e, &domain)) {
        e->is_pruned = e->simplifier.has_met_functions = true;
        return true;
    }
    e->is_pruned = clauses.count > 0;
    vec_append(scratch, &facts, clauses.items, clauses.count);
    assert_simplified(e, facts.items, facts.count, true);
    return true;
}

void engine_assert(engine *e, const term *assertions, uint32_t count, bool may_prune)
{
    bool is_done = count == 0;
    if (!is_done && may_prune && may_have_finite_domain(e->terms)) {
        pool *scratch = pool_new(e->pool);
        is_done = assert_over_domain(e, scratch, assertions, count);
        pool_free(scratch);
    }
    if (!is_done)
        assert_simplified(e, assertions, count, may_prune);
}

literal engine_literal(engine *e, term formula)
{
    formula = simplified(&e->simplifier, formula);
    if (scoped_has(&e->literals, formula))
        return known_literal(e, formula);
    sat_backtrack_to_root(e->core);
    literal l = encode_formula(e, formula);
    define_pending(e);
    return l;
}

void engine_push(engine *e)
{
    sat_push(e->core);
    simplifier_push(&e->simplifier);
    gates_push(&e->gates);
    scoped_map_push(e->pool, &e->literals);
    scoped_map_push(e->pool, &e->leaves);
    scoped_map_push(e->pool, &e->lemmas);
    scoped_map_push(e->pool, &e->measured);
    push_extensions(e);
    if (e->bits)
        push_bits(e);
    vec_push(e->pool, &e->scopes,
             (engine_scope){NO_LITERAL, e->variables.count, e->equations.count, e->distincts.count,
                            e->remainder_tests.count, e->plugged.count});
}

void engine_pop(engine *e)
{
    engine_scope scope = vec_pop(&e->scopes);
    pop_extensions(e);
    if (e->bits)
        pop_bits(e);
    sat_pop(e->core);
    simplifier_pop(&e->simplifier);
    gates_pop(&e->gates);
    scoped_map_pop(&e->literals);
    scoped_map_pop(&e->leaves);
    scoped_map_pop(&e->lemmas);
    scoped_map_pop(&e->measured);
    e->variables.count = scope.variables;
    e->distincts.count = scope.distincts;
    e->plugged_defined = e->plugged.count = scope.plugged;
    e->remainder_tests.count = scope.remainder_tests;
    if (e->remainder_tests_seen > scope.remainder_tests)
        e->remainder_tests_seen = scope.remainder_tests;
    e->equations_seen = e->equations.count = scope.equations;
    e->nodes_defined = e->graph ? egraph_size(e->graph) : 0;
}
