/* From formulas to a graph: finds definitions and domains, and reads each term. */
#include "smt/sls/compiler.h"

#include "analysis/conjuncts.h"
#include "analysis/univariate.h"
#include "base/num_bits.h"
#include "smt/sls/hulls.h"
#include "smt/sls/import.h"
#include "terms/linear.h"
#include "theories/strings/automaton.h"

enum {
    MAX_OPENED = 256,          /* operands that nested connectives may add to one conjunction */
    MAX_DOMAIN_DEPTH = 64,     /* of a formula on one variable that is solved for its domain, */
    MAX_DOMAIN_STEPS = 200000, /* and its size */
};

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

/* ---- Domains ---- */

static bool refuse_leaf(univariate *u, affine_form *sum, num factor, term leaf)
{
    (void)u, (void)sum, (void)factor, (void)leaf;
    return false;
}

static interval_set allow_atom(univariate *u, term atom, bool wanted)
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
                    .atom_set = allow_atom,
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

static void set_condition(graph_compiler *c, term t, sls_wire condition)
{
    term_map_set(c->scratch, &c->result_of, t, c->conditions.count);
    vec_push(c->scratch, &c->conditions, condition);
}

static void set_node(graph_compiler *c, term t, sls_id id)
{
    if (sort_of(c->terms, t) == SORT_BOOL)
        set_condition(c, t, condition_of_node(id, true));
    else
        term_map_set(c->scratch, &c->result_of, t, id);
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
    set_node(c, of->variable, id);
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
    gather_operands(c->scratch, ts, part, TERM_AND, MAX_OPENED, &c->operands);
    term_vec *own = &c->own_formulas[term_map_get(&c->position_of, sole, 0)];
    vec_append(c->scratch, own, c->operands.items, c->operands.count);
}

static bool add_inputs(graph_compiler *c, const term_vec *variables)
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

/* ---- Terms. Those that a term is made from have been read before it. ---- */

static sls_wire condition_of(const graph_compiler *c, term formula)
{
    return c->conditions.items[term_map_get(&c->result_of, formula, 0)];
}

static sls_id node_of(graph_compiler *c, term t)
{
    if (sort_of(c->terms, t) == SORT_BOOL)
        return node_of_condition(&c->maker, condition_of(c, t));
    return term_map_get(&c->result_of, t, 0);
}

static bool is_linear(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_EQ || kind == TERM_LE)
        return sort_is_numeric(sort_of(ts, term_arg(ts, t, 0)));
    return kind == TERM_ADD || kind == TERM_TO_REAL ||
           (kind == TERM_MUL && kind_of(ts, term_arg(ts, t, 0)) == TERM_NUMBER);
}

/* The bit-vector of which the leaf is one bit as a number, or NO_TERM. */
static term word_of_digit(const term_store *ts, term leaf)
{
    term bit = term_is_bits_op(ts, leaf, BITS_TO_INT) ? term_arg(ts, leaf, 0) : leaf;
    return kind_of(ts, bit) == TERM_EXTRACT && term_width(ts, bit) == 1 ? term_arg(ts, bit, 0)
                                                                        : NO_TERM;
}

static uint32_t index_of_digit(const term_store *ts, term leaf)
{
    return term_data(ts, term_arg(ts, leaf, 0));
}

/* Parts of a sum that count neighbouring bits of one word. Any other part is a run of one. */
typedef struct {
    uint32_t low, count;
} digit_run;

static digit_run run_of_digits(const graph_compiler *c, const linear_part *first)
{
    const term_store *ts = c->terms;
    const linear_part *end = c->sum.parts.items + c->sum.parts.count;
    term word = word_of_digit(ts, first->leaf);
    digit_run run = {word == NO_TERM ? 0 : index_of_digit(ts, first->leaf), 1};
    for (const linear_part *next = first + 1; word != NO_TERM && next < end; next++, run.count++) {
        if (word_of_digit(ts, next->leaf) != word ||
            !num_equal(next->coefficient, first->coefficient))
            break;
        uint32_t index = index_of_digit(ts, next->leaf);
        if (index + 1 == run.low)
            run.low--;
        else if (index != run.low + run.count)
            break;
    }
    return run;
}

static bool divides_by_power_of_two(const term_store *ts, term t, term_kind kind)
{
    if (kind_of(ts, t) != kind || kind_of(ts, term_arg(ts, t, 1)) != TERM_NUMBER)
        return false;
    num divisor = term_number_value(ts, term_arg(ts, t, 1));
    return num_sign(divisor) > 0 && num_count_ones(divisor) == 1;
}

/* Whether it is `x div 2^low mod 2^width`. */
static bool is_bit_field(const term_store *ts, term t)
{
    return divides_by_power_of_two(ts, t, TERM_MOD) &&
           divides_by_power_of_two(ts, term_arg(ts, t, 0), TERM_INT_DIV);
}

static uint32_t exponent_of_divisor(const term_store *ts, term t)
{
    return num_trailing_zeros(term_number_value(ts, term_arg(ts, t, 1)));
}

/* Lists in `operands` what the term is made from. For a sum, `sum` then has their factors. */
static void list_operands(graph_compiler *c, term t)
{
    term_store *ts = c->terms;
    term_kind kind = kind_of(ts, t);
    c->operands.count = 0;
    if (kind == TERM_VAR) {
        vec_push(c->scratch, &c->operands, term_map_get(&c->definitions.body_of, t, NO_TERM));
    } else if (kind == TERM_AND || kind == TERM_OR) {
        gather_operands(c->scratch, ts, t, kind, MAX_OPENED, &c->operands);
    } else if (is_linear(ts, t)) {
        bool compares = sort_of(ts, t) == SORT_BOOL;
        linear_read(&c->sum, compares ? term_arg(ts, t, 0) : t,
                    compares ? term_arg(ts, t, 1) : NO_TERM);
        for (uint32_t i = 0, run; i < c->sum.parts.count; i += run) {
            term leaf = c->sum.parts.items[i].leaf;
            run = run_of_digits(c, &c->sum.parts.items[i]).count;
            vec_push(c->scratch, &c->operands, run > 1 ? word_of_digit(ts, leaf) : leaf);
        }
    } else if (is_bit_field(ts, t)) {
        vec_push(c->scratch, &c->operands, term_arg(ts, term_arg(ts, t, 0), 0));
    } else {
        for (uint32_t i = 0; i < term_arity(ts, t); i++)
            if (sort_of(ts, term_arg(ts, t, i)) != SORT_REGEX)
                vec_push(c->scratch, &c->operands, term_arg(ts, t, i));
    }
}

static void read_linear(graph_compiler *c, term t)
{
    c->ids.count = 0;
    const linear_part *part = c->sum.parts.items;
    vec_each (operand, &c->operands) {
        digit_run run = run_of_digits(c, part);
        sls_id id = node_of(c, *operand);
        if (run.count > 1)
            id = make_count_of_ones(&c->maker, id, run.low, run.count);
        vec_push(c->scratch, &c->ids, id);
        part += run.count;
    }
    c->maker.constant = num_copy(&c->graph->data, c->sum.constant);
    part = c->sum.parts.items;
    vec_each (id, &c->ids) {
        add_to_sum(&c->maker, part->coefficient, *id);
        part += run_of_digits(c, part).count;
    }
    if (sort_of(c->terms, t) == SORT_BOOL)
        set_condition(c, t, take_comparison(&c->maker, kind_of(c->terms, t) == TERM_EQ));
    else
        set_node(c, t, take_sum(&c->maker));
}

static sls_wire read_connective(graph_compiler *c, bool is_disjunction)
{
    vec_each (operand, &c->operands) {
        sls_wire condition = condition_of(c, *operand);
        add_conjunct(&c->maker, is_disjunction ? opposite(condition) : condition);
    }
    sls_wire all = take_conjunction(&c->maker);
    return is_disjunction ? opposite(all) : all;
}

static const sls_id *operand_nodes(graph_compiler *c)
{
    c->ids.count = 0;
    vec_each (operand, &c->operands) {
        sls_id id = node_of(c, *operand);
        vec_push(c->scratch, &c->ids, id);
    }
    return c->ids.items;
}

static sls_id read_operator(graph_compiler *c, term t, sls_kind kind)
{
    sort result = sort_of(c->terms, t);
    const sls_id *operands = operand_nodes(c);
    sls_node draft = {kind, result == SORT_STRING, result != SORT_REAL, .arity = c->ids.count};
    if (kind == SLS_STRING_OP)
        draft.op = term_data(c->terms, t);
    if (kind == SLS_MATCH || (kind == SLS_STRING_OP && string_op_replaces_regex(draft.op)))
        draft.pattern = term_arg(c->terms, t, 1);
    return make_operator(&c->maker, draft, operands);
}

static sls_id read_choice(graph_compiler *c, term t)
{
    const term *args = term_args(c->terms, t);
    sls_id then = node_of(c, args[1]);
    sls_id otherwise = kind_of(c->terms, t) == TERM_ITE
                           ? node_of(c, args[2])
                           : node_of_condition(&c->maker, opposite(condition_of(c, args[1])));
    return make_choice(&c->maker, condition_of(c, args[0]), then, otherwise);
}

static sls_kind operator_kind(const term_store *ts, term t)
{
    static const sls_kind kinds[TERM_KIND_COUNT] = {
        [TERM_EQ] = SLS_SAME,          [TERM_MUL] = SLS_PRODUCT,   [TERM_DIV] = SLS_RATIO,
        [TERM_INT_DIV] = SLS_QUOTIENT, [TERM_MOD] = SLS_REMAINDER, [TERM_TO_INT] = SLS_FLOOR};
    if (kind_of(ts, t) == TERM_STRING_OP)
        return term_data(ts, t) == STRING_IN_REGEX ? SLS_MATCH : SLS_STRING_OP;
    return kinds[kind_of(ts, t)];
}

static void compile_term(graph_compiler *c, term t)
{
    term_store *ts = c->terms;
    term_kind kind = kind_of(ts, t);
    if (kind == TERM_BOOL) {
        set_node(c, t, make_constant(&c->maker, value_number(num_of(t == TRUE_TERM))));
    } else if (kind == TERM_APPLY) {
        set_node(c, t, make_constant(&c->maker, value_number(NUM_ZERO)));
    } else if (term_is_constant(ts, t)) {
        set_node(c, t, make_constant(&c->maker, value_of_constant(ts, t)));
    } else if (kind == TERM_VAR) {
        term_map_set(c->scratch, &c->result_of, t,
                     term_map_get(&c->result_of, c->operands.items[0], 0));
    } else if (kind == TERM_NOT) {
        set_condition(c, t, opposite(condition_of(c, term_arg(ts, t, 0))));
    } else if (kind == TERM_AND || kind == TERM_OR) {
        set_condition(c, t, read_connective(c, kind == TERM_OR));
    } else if (is_linear(ts, t)) {
        read_linear(c, t);
    } else if (kind == TERM_ITE ||
               (kind == TERM_EQ && sort_of(ts, term_arg(ts, t, 0)) == SORT_BOOL)) {
        set_node(c, t, read_choice(c, t));
    } else if (is_bit_field(ts, t)) {
        uint32_t low = exponent_of_divisor(ts, term_arg(ts, t, 0));
        set_node(c, t, make_slice(&c->maker, *operand_nodes(c), low, exponent_of_divisor(ts, t)));
    } else if (term_compares_bits(ts, t)) {
        set_condition(c, t, compare_bits(&c->maker, ts, t, operand_nodes(c)));
    } else if (operator_of(ts, t)->theory == THEORY_BITVECTORS) {
        set_node(c, t, make_bits(&c->maker, ts, t, operand_nodes(c)));
    } else if (kind == TERM_DISTINCT) {
        sls_id clashes = read_operator(c, t, SLS_CLASHES);
        interval_set none = intervals_at(&c->graph->data, NUM_ZERO, true, true);
        set_condition(c, t, (sls_wire){clashes, .set = none});
    } else {
        set_node(c, t, read_operator(c, t, operator_kind(ts, t)));
    }
}

static void read_with_operands(graph_compiler *c, term root)
{
    vec_push(c->scratch, &c->pending, root);
    while (c->pending.count > 0) {
        term t = vec_last(&c->pending);
        if (term_map_has(&c->result_of, t)) {
            c->pending.count--;
            continue;
        }
        list_operands(c, t);
        vec_each (operand, &c->operands)
            if (!term_map_has(&c->result_of, *operand))
                vec_push(c->scratch, &c->pending, *operand);
        if (vec_last(&c->pending) == t)
            compile_term(c, t);
    }
}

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
            read_with_operands(c, term_arg(c->terms, *formula, i));
            tests[i] = node_of(c, term_arg(c->terms, *formula, i));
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
    gather_operands(c->scratch, c->terms, t, kind, MAX_OPENED, &operands);
    found->count = 0;
    vec_each (operand, &operands) {
        read_with_operands(c, *operand);
        sls_wire condition = condition_of(c, *operand);
        vec_push(c->scratch, found, truth ? condition : opposite(condition));
    }
    vec_free(c->scratch, &operands);
}

static void read_need(graph_compiler *c, term formula, sls_wire_vec *needs)
{
    term_store *ts = c->terms;
    if (!is_distributed(ts, formula)) {
        read_with_operands(c, formula);
        vec_push(c->scratch, needs, condition_of(c, formula));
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
        read_with_operands(c, v->variable);
        v->node = node_of(c, v->variable);
        if (sort_of(c->terms, v->variable) == SORT_STRING) {
            term length = term_length(c->terms, v->variable);
            read_with_operands(c, length);
            v->length = node_of(c, length);
            read_words(c, v, &c->own_formulas[v - g->variables.items]);
        }
    }
    vec_each (formula, watched) {
        read_with_operands(c, *formula);
        vec_push(g->pool, &g->watched, condition_of(c, *formula));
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
        is_usable = add_inputs(&c, &variables) && read_formulas(&c, &watched);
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
