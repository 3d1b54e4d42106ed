/* The inputs of a graph, each with the domain and the stride that the formulas on it alone allow.
 */
#include "smt/sls/compiler.h"

#include "analysis/conjuncts.h"
#include "analysis/univariate.h"
#include "smt/sls/hulls.h"
#include "theories/strings/automaton.h"

enum {
    MAX_DOMAIN_DEPTH = 64,     /* of a formula on one variable that is solved for its domain, */
    MAX_DOMAIN_STEPS = 200000, /* and its size */
};

static bool refuse_leaf(univariate *u, affine_form *sum, num factor, term leaf)
{
    (void)u, (void)sum, (void)factor, (void)leaf;
    return false;
}

static interval_set refuse_atom(univariate *u, term atom, bool wanted)
{
    (void)atom, (void)wanted;
    return univariate_give_up(u);
}

/* With ends that outlive the terms which they were read from. */
static interval_set detached(arena *a, interval_set x)
{
    interval *items = arena_array(a, interval, x.count + 1);
    for (uint32_t i = 0; i < x.count; i++) {
        interval next = x.items[i];
        next.low = next.low_end == END_INFINITE ? NUM_ZERO : num_copy(a, next.low);
        next.high = next.high_end == END_INFINITE ? NUM_ZERO : num_copy(a, next.high);
        items[i] = next;
    }
    return (interval_set){items, x.count};
}

static interval_set number_domain(graph_compiler *c, uint32_t position)
{
    const sls_variable *v = &c->graph->variables.items[position];
    const term_vec *own = &c->own_formulas[position];
    if (term_width(c->terms, v->variable) > 0)
        return intervals_of(&c->graph->data, v->hull, true);
    univariate u = {.terms = c->terms,
                    .data = &c->graph->data,
                    .unknown = v->variable,
                    .whole = sort_of(c->terms, v->variable) != SORT_REAL,
                    .add_leaf = refuse_leaf,
                    .atom_set = refuse_atom,
                    .max_depth = MAX_DOMAIN_DEPTH,
                    .steps_left = MAX_DOMAIN_STEPS};
    interval_set solved = detached(u.data, univariate_solve_all(&u, own->items, own->count));
    return intervals_intersect(u.data, solved, intervals_of(u.data, v->hull, u.whole));
}

/* Whether a string is in a language whenever its free variable is: it is that variable, or else a
 * constant of the language. */
static bool follows_its_input(graph_compiler *c, const free_variable *of, term language)
{
    const term_store *ts = c->terms;
    term body = term_map_get(&c->definitions.body_of, of->serves, NO_TERM);
    for (uint32_t i = 1; body != NO_TERM && kind_of(ts, body) == TERM_ITE && i <= 2; i++)
        if (term_arg(ts, body, i) == of->variable &&
            term_is_constant(ts, term_arg(ts, body, 3 - i)))
            return regex_matches(&c->graph->data, ts, language,
                                 value_of_constant(ts, term_arg(ts, body, 3 - i)));
    return body == NO_TERM;
}

static term string_domain(graph_compiler *c, uint32_t position, const free_variable *of)
{
    term variable = c->graph->variables.items[position].variable;
    c->operands.count = 0;
    vec_each (formula, &c->own_formulas[position]) {
        term language = regex_of_formula(c->scratch, c->terms, *formula, variable);
        if (language == NO_TERM)
            continue;
        vec_push(c->scratch, &c->operands, language);
        if (follows_its_input(c, of, language))
            term_map_set(c->scratch, &c->definitions.is_met, *formula, true);
    }
    if (c->operands.count == 1)
        return c->operands.items[0];
    regex_op op = c->operands.count > 0 ? REGEX_INTERSECTION : REGEX_ALL;
    return term_regex_op(c->terms, op, c->operands.items, c->operands.count);
}

/* Of a sum of variables: the greatest step that all their strides share. */
static number_stride stride_of(graph_compiler *c, term t)
{
    arena *a = &c->graph->data;
    num step = NUM_ZERO, residue = NUM_ZERO;
    linear_read(&c->sum, t, NO_TERM);
    vec_each (part, &c->sum.parts) {
        if (kind_of(c->terms, part->leaf) != TERM_VAR || sort_of(c->terms, t) != SORT_INT)
            return (number_stride){0};
        const term_vec *own = &c->own_formulas[term_map_get(&c->position_of, part->leaf, 0)];
        number_stride found = find_stride(c->scratch, c->terms, part->leaf, own);
        step = num_gcd(a, step, num_mul(a, part->coefficient, num_of(found.step)));
        residue = num_add_product(a, residue, part->coefficient, num_of(found.residue));
    }
    if (num_is_big(step) || num_is_zero(step))
        return (number_stride){0};
    return (number_stride){step.top, num_mod(a, residue, step).top};
}

static bool add_input(graph_compiler *c, const free_variable *of)
{
    arena *a = &c->graph->data;
    sls_input input = {.variable = term_map_get(&c->position_of, of->serves, 0), of->meaning};
    sort s = sort_of(c->terms, of->variable);
    interval_set domain = intervals_everything();
    if (of->is_offset) {
        interval window = of->window;
        window.low = num_copy(a, window.low);
        window.high = num_copy(a, window.high);
        domain = intervals_of(a, window, s == SORT_INT);
    } else if (s == SORT_STRING) {
        input.language = string_domain(c, input.variable, of);
    } else {
        domain = number_domain(c, input.variable);
    }
    if (domain.count == 0 && !of->is_offset && of->variable != of->serves)
        domain = intervals_of(a, interval_at(NUM_ZERO), true); /* it is never in use */
    if (domain.count == 0)
        return false;
    if (s == SORT_INT)
        input.stride = stride_of(c, of->meaning);
    sls_id id = make_input(&c->maker, input, domain);
    if (!of->is_offset)
        c->graph->variables.items[input.variable].own = id;
    set_compiled_node(c, of->variable, id);
    return true;
}

/* In `not in_use or x > 0`, the second part serves too, where x is idle unless it is in use. */
static void note_own_formula(graph_compiler *c, term formula)
{
    term_store *ts = c->terms;
    const variable_definitions *d = &c->definitions;
    term part = formula;
    if (term_map_get(&d->sole_variable, formula, NO_TERM) == MANY_VARIABLES &&
        kind_of(ts, formula) == TERM_OR && term_arity(ts, formula) == 2)
        part = term_arg(ts, formula, 1);
    term sole = term_map_get(&d->sole_variable, part, NO_TERM);
    if (sole == MANY_VARIABLES || sole == NO_TERM ||
        (part != formula && term_map_get(&d->guard_of, sole, NO_TERM) != term_arg(ts, formula, 0)))
        return;
    c->operands.count = 0;
    gather_operands(c->scratch, ts, part, TERM_AND, MAX_OPENED_OPERANDS, &c->operands);
    term_vec *own = &c->own_formulas[term_map_get(&c->position_of, sole, 0)];
    vec_append(c->scratch, own, c->operands.items, c->operands.count);
}

bool add_graph_inputs(graph_compiler *c, const term_vec *variables)
{
    sls_graph *g = c->graph;
    vec_each (v, variables) {
        term_map_set(c->scratch, &c->position_of, *v, g->variables.count);
        vec_push(g->pool, &g->variables,
                 (sls_variable){*v, sort_of(c->terms, *v) == SORT_BOOL, .own = NO_SLS_ID,
                                .hull = ALL_NUMBERS});
    }
    c->own_formulas = pool_array(c->scratch, term_vec, variables->count + 1);
    vec_each (formula, &g->formulas)
        note_own_formula(c, *formula);
    if (!find_hulls(c->scratch, g, &c->definitions))
        return false;
    vec_each (next, &c->definitions.frees)
        if (!add_input(c, next))
            return false;
    return true;
}
