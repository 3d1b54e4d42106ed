/* From a problem to a graph: its variables, and the conditions that its formulas need. */
#include "smt/sls/compiler.h"

#include "analysis/conjuncts.h"
#include "smt/sls/import.h"

/* Whether the formula is `v == "a" or v == "b" or ...`. */
static bool lists_words(const term_store *ts, term formula, term variable)
{
    enum { MAX_WORDS = 32 };
    bool is_list = kind_of(ts, formula) == TERM_OR && term_arity(ts, formula) <= MAX_WORDS;
    for (uint32_t i = 0; is_list && i < term_arity(ts, formula); i++) {
        term test = term_arg(ts, formula, i);
        is_list = kind_of(ts, test) == TERM_EQ;
        for (uint32_t side = 0; is_list && side < 2; side++)
            is_list = term_arg(ts, test, side) == variable ||
                      term_is_constant(ts, term_arg(ts, test, side));
    }
    return is_list;
}

static void read_words(graph_compiler *c, sls_variable *v, const term_vec *own_formulas)
{
    vec_each (formula, own_formulas) {
        if (v->words || !lists_words(c->terms, *formula, v->variable))
            continue;
        v->word_count = term_arity(c->terms, *formula);
        sls_id *tests = arena_array(&c->graph->data, sls_id, v->word_count);
        for (uint32_t i = 0; i < v->word_count; i++) {
            compile_with_operands(c, term_arg(c->terms, *formula, i));
            tests[i] = compiled_node(c, term_arg(c->terms, *formula, i));
        }
        v->words = tests;
    }
}

/* `a or (b and c)` becomes `a or b` and `a or c`, so that each can be broken and mended alone. */
static bool is_distributed(const term_store *ts, term formula)
{
    enum { MAX_GUARDS = 3 };
    uint32_t arity = term_arity(ts, formula);
    if (kind_of(ts, formula) != TERM_OR || arity > MAX_GUARDS + 1)
        return false;
    for (uint32_t i = 0; i + 1 < arity; i++)
        if (kind_of(ts, term_arg(ts, formula, i)) == TERM_AND)
            return false;
    return kind_of(ts, term_arg(ts, formula, arity - 1)) == TERM_AND;
}

/* The conditions for some operands of a connective, each with the given truth. */
static void read_operands(graph_compiler *c, term t, term_kind kind, bool truth,
                          sls_wire_vec *found)
{
    term_vec operands = {0};
    gather_operands(c->scratch, c->terms, t, kind, MAX_OPENED_OPERANDS, &operands);
    found->count = 0;
    vec_each (operand, &operands) {
        compile_with_operands(c, *operand);
        sls_wire condition = compiled_condition(c, *operand);
        vec_push(c->scratch, found, truth ? condition : opposite(condition));
    }
    vec_free(c->scratch, &operands);
}

static void read_need(graph_compiler *c, term formula, sls_wire_vec *needs)
{
    term_store *ts = c->terms;
    if (!is_distributed(ts, formula)) {
        compile_with_operands(c, formula);
        vec_push(c->scratch, needs, compiled_condition(c, formula));
        return;
    }
    uint32_t last = term_arity(ts, formula) - 1;
    read_operands(c, term_any(ts, term_args(ts, formula), last), TERM_OR, false, &c->guards);
    read_operands(c, term_arg(ts, formula, last), TERM_AND, true, &c->guarded);
    merge_conditions(&c->maker, &c->guarded);
    vec_each (part, &c->guarded) {
        vec_each (guard, &c->guards)
            add_conjunct(&c->maker, *guard);
        add_conjunct(&c->maker, opposite(*part));
        sls_wire clause = opposite(take_conjunction(&c->maker));
        vec_push(c->scratch, needs, clause);
    }
}

static bool read_formulas(graph_compiler *c, const term_vec *watched)
{
    sls_graph *g = c->graph;
    vec_each (v, &g->variables) {
        compile_with_operands(c, v->variable);
        v->node = compiled_node(c, v->variable);
        if (sort_of(c->terms, v->variable) == SORT_STRING) {
            term length = term_length(c->terms, v->variable);
            compile_with_operands(c, length);
            v->length = compiled_node(c, length);
            read_words(c, v, &c->own_formulas[v - g->variables.items]);
        }
    }
    vec_each (formula, watched) {
        compile_with_operands(c, *formula);
        vec_push(g->pool, &g->watched, compiled_condition(c, *formula));
    }
    sls_wire_vec needs = {0};
    vec_each (formula, &g->formulas)
        if (!term_map_has(&c->definitions.is_met, *formula))
            read_need(c, *formula, &needs);
    vec_each (need, &needs)
        add_conjunct(&c->maker, *need);
    return take_needs(&c->maker);
}

sls_graph *sls_compile(pool *parent, const sls_problem *of)
{
    pool *own = pool_new(parent), *scratch = pool_new(own);
    sls_graph *g = pool_make(own, sls_graph);
    *g = (sls_graph){own, terms_new(pool_new(own)), .data = arena_in(own)};
    graph_compiler c = {
        {g, .scratch = scratch}, g, scratch, g->terms, .sum = linear_in(scratch, g->terms)};
    if (of->is_given)
        g->is_given = arena_copy(&g->data, of->is_given, of->variable_count);
    term_vec variables = {0}, watched = {0};
    bool is_usable = import_problem(scratch, g, of, &variables, &watched);
    if (is_usable) {
        c.definitions = define_variables(scratch, g->terms, &variables, g->is_given, &g->formulas);
        is_usable = add_graph_inputs(&c, &variables) && read_formulas(&c, &watched);
    }
    for (uint32_t i = 0; is_usable && i < of->variable_count; i++)
        g->variables.items[i].is_function = is_by_zero(of->terms, of->variables[i]);
    pool_free(is_usable ? scratch : own);
    return is_usable ? g : NULL;
}

void sls_drop_terms(sls_graph *g)
{
    vec_each (n, &g->nodes)
        if (n->is_string)
            return;
    pool_free(g->terms->pool);
    g->terms = NULL;
}
