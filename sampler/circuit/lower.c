#include "sampler/circuit/lower.h"

#include "analysis/edges.h"
#include "sampler/circuit/definitions.h"
#include "terms/datatypes.h"

/* A term's value is that of the gate, over the unit. */
typedef struct {
    gate_id gate;
    wide unit;
} scaled_gate;

typedef struct {
    pool *pool;
    const part *part; /* the isolated one */
    term_store *terms;
    lowering *result;
    circuit *circuit;
    num denominator;
    uint32_t element_count; /* of any declared sort */
    term_map definitions;
    term_map opened;   /* by variable whose definition is being lowered: its depth in `stack` */
    term_map spent;    /* formulas that have served as definitions */
    term_map index_of; /* in `lowered` */
    vec(scaled_gate) lowered;
    term_vec stack;
    index_vec truths;
    linear sum;
    bool failed;
} lowerer;

static bool is_lowered(const lowerer *l, term t)
{
    return term_map_has(&l->index_of, t);
}

static scaled_gate lowered_form(const lowerer *l, term t)
{
    return l->lowered.items[term_map_get(&l->index_of, t, 0)];
}

static scaled_gate lowered_operand(const lowerer *l, term t, uint32_t i)
{
    return lowered_form(l, term_arg(l->terms, t, i));
}

static scaled_gate whole(gate_id g)
{
    return (scaled_gate){g, 1};
}

static scaled_gate give_up(lowerer *l)
{
    l->failed = true;
    return whole(circuit_constant(l->circuit, 0));
}

/* ---- Variables ---- */

static uint32_t enumeration_size(const term_store *ts, sort s)
{
    if (kind_of_sort(ts, s) != SORT_KIND_DATATYPE)
        return 0;
    const datatype *d = sort_describe(ts, s)->datatype;
    return d->field_count == 0 ? d->constructor_count : 0;
}

static scaled_gate real_input(lowerer *l)
{
    lowering *result = l->result;
    if (result->grid == 0)
        result->grid = choose_grid(l->pool, l->part, l->denominator);
    if (result->grid == 0)
        return give_up(l);
    result->is_complete = false;
    return (scaled_gate){circuit_input(l->circuit, EVERYTHING, result->grid), result->grid};
}

static scaled_gate new_input(lowerer *l, term variable)
{
    sort s = sort_of(l->terms, variable);
    span domain = EVERYTHING;
    if (s == SORT_REAL)
        return real_input(l);
    if (s == SORT_BOOL) {
        domain = (span){0, 1};
    } else if (s == SORT_STRING) {
        domain = tokens_all(&l->result->tokens);
        l->result->is_complete = false;
    } else if (kind_of_sort(l->terms, s) == SORT_KIND_DECLARED) {
        domain = (span){0, l->element_count - 1};
    } else if (enumeration_size(l->terms, s) > 0) {
        domain = (span){0, enumeration_size(l->terms, s) - 1};
    } else if (s != SORT_INT) {
        return give_up(l);
    }
    gate_id input = circuit_input(l->circuit, domain, 1);
    if (s == SORT_STRING)
        tokens_limit_length(&l->result->tokens, l->circuit, variable, input);
    return whole(input);
}

/* ---- Linear terms ---- */

static bool is_linear(const term_store *ts, term t)
{
    term_kind kind = kind_of(ts, t);
    return kind == TERM_NUMBER || kind == TERM_ADD || kind == TERM_TO_REAL ||
           (kind == TERM_MUL && kind_of(ts, term_arg(ts, t, 0)) == TERM_NUMBER);
}

/* Reads what a variable equals into `sum`. */
static void solve_for(lowerer *l, term equation, term variable)
{
    linear *sum = &l->sum;
    linear_read(sum, term_arg(l->terms, equation, 0), term_arg(l->terms, equation, 1));
    uint32_t at = 0;
    while (sum->parts.items[at].leaf != variable)
        at++;
    num factor = num_div(&sum->numbers, NUM_MINUS_ONE, sum->parts.items[at].coefficient);
    linear_part last = vec_pop(&sum->parts);
    sum->parts.items[at] = last;
    vec_each (addend, &sum->parts)
        addend->coefficient = num_mul(&sum->numbers, addend->coefficient, factor);
    sum->constant = num_mul(&sum->numbers, sum->constant, factor);
}

/* Makes `sum`, times a unit that clears its fractions, the pending sum. Returns that unit. */
static wide add_linear(lowerer *l)
{
    arena *a = &l->sum.numbers;
    num unit = num_is_small_int(l->sum.constant) ? NUM_ONE : num_denominator(a, l->sum.constant);
    vec_each (addend, &l->sum.parts) {
        wide leaf_unit = lowered_form(l, addend->leaf).unit;
        if (leaf_unit != 1)
            addend->coefficient = num_div(a, addend->coefficient, wide_to_num(a, leaf_unit));
        if (!num_is_small_int(addend->coefficient))
            unit = num_lcm(a, unit, num_denominator(a, addend->coefficient));
    }
    vec_each (addend, &l->sum.parts)
        circuit_add_part(l->circuit, lowered_form(l, addend->leaf).gate,
                         wide_of_num(num_mul(a, addend->coefficient, unit)));
    circuit_add_constant(l->circuit, wide_of_num(num_mul(a, l->sum.constant, unit)));
    return wide_of_num(unit);
}

static scaled_gate lower_linear(lowerer *l)
{
    wide unit = add_linear(l);
    return (scaled_gate){circuit_take_sum(l->circuit), unit};
}

static wide common_unit(scaled_gate a, scaled_gate b)
{
    return wide_times(a.unit / wide_gcd(a.unit, b.unit), b.unit);
}

static gate_id in_unit(lowerer *l, scaled_gate s, wide unit)
{
    circuit_add_part(l->circuit, s.gate, unit / s.unit);
    return circuit_take_sum(l->circuit);
}

/* ---- Operators whose operands have been lowered ---- */

static gate_id equality(lowerer *l, scaled_gate a, scaled_gate b)
{
    wide unit = common_unit(a, b);
    l->failed |= wide_is_endless(unit);
    circuit_add_part(l->circuit, a.gate, unit / a.unit);
    circuit_add_part(l->circuit, b.gate, -unit / b.unit);
    return circuit_take_test(l->circuit, span_at(0));
}

static gate_id lower_connective(lowerer *l, term t)
{
    uint32_t arity = term_arity(l->terms, t);
    for (uint32_t i = 0; i < arity; i++)
        circuit_add_part(l->circuit, lowered_operand(l, t, i).gate, 1);
    return circuit_take_test(l->circuit,
                             (span){kind_of(l->terms, t) == TERM_AND ? arity : 1, ENDLESS});
}

/* The pairs of more operands would cost more than the engines that take a `distinct` as it is. */
enum { MAX_DISTINCT_OPERANDS = 128 };

/* If it is asserted, each pair becomes a need of its own. */
static gate_id lower_distinct(lowerer *l, term t, bool is_asserted)
{
    l->truths.count = 0;
    l->circuit->too_big |= term_arity(l->terms, t) > MAX_DISTINCT_OPERANDS;
    for (uint32_t i = 1; i < term_arity(l->terms, t) && !l->circuit->too_big; i++) {
        for (uint32_t j = 0; j < i; j++) {
            gate_id same = equality(l, lowered_operand(l, t, j), lowered_operand(l, t, i));
            if (is_asserted)
                circuit_require(l->circuit, same, span_at(0));
            else
                vec_push(l->pool, &l->truths, same);
        }
    }
    vec_each (same, &l->truths)
        circuit_add_part(l->circuit, *same, 1);
    return circuit_take_test(l->circuit, (span){-ENDLESS, 0});
}

static scaled_gate lower_choice(lowerer *l, term t)
{
    scaled_gate then = lowered_operand(l, t, 1), otherwise = lowered_operand(l, t, 2);
    wide unit = common_unit(then, otherwise);
    gate_id a = in_unit(l, then, unit), b = in_unit(l, otherwise, unit);
    return (scaled_gate){circuit_choice(l->circuit, lowered_operand(l, t, 0).gate, a, b), unit};
}

static scaled_gate lower_operator(lowerer *l, term t)
{
    circuit *c = l->circuit;
    uint32_t data = term_data(l->terms, t);
    switch (kind_of(l->terms, t)) {
    case TERM_BOOL:
        return whole(circuit_constant(c, t == TRUE_TERM));
    case TERM_STRING:
        return whole(circuit_constant(c, tokens_of_literal(&l->result->tokens, t)));
    case TERM_ELEMENT:
        return whole(circuit_constant(c, data));
    case TERM_CONSTRUCT:
        if (enumeration_size(l->terms, sort_of(l->terms, t)) == 0)
            return give_up(l);
        return whole(circuit_constant(c, data));
    case TERM_IS:
        return whole(circuit_test(c, lowered_operand(l, t, 0).gate, span_at(data)));
    case TERM_NOT:
        return whole(circuit_not(c, lowered_operand(l, t, 0).gate));
    case TERM_AND:
    case TERM_OR:
        return whole(lower_connective(l, t));
    case TERM_ITE:
        return lower_choice(l, t);
    case TERM_EQ:
        return whole(equality(l, lowered_operand(l, t, 0), lowered_operand(l, t, 1)));
    case TERM_DISTINCT:
        return whole(lower_distinct(l, t, false));
    case TERM_MUL:
        return (scaled_gate){
            circuit_product(c, lowered_operand(l, t, 0).gate, lowered_operand(l, t, 1).gate),
            wide_times(lowered_operand(l, t, 0).unit, lowered_operand(l, t, 1).unit)};
    case TERM_INT_DIV:
        return whole(
            circuit_quotient(c, lowered_operand(l, t, 0).gate, lowered_operand(l, t, 1).gate));
    case TERM_MOD:
        return whole(
            circuit_remainder(c, lowered_operand(l, t, 0).gate, lowered_operand(l, t, 1).gate));
    case TERM_TO_INT:
        return whole(circuit_quotient(c, lowered_operand(l, t, 0).gate,
                                      circuit_constant(c, lowered_operand(l, t, 0).unit)));
    default:
        return give_up(l);
    }
}

/* ---- The walk. Each step either lowers its term, or pushes what that waits for. ---- */

/* Whether a term has been lowered. If not, it is the next to be. */
static bool await(lowerer *l, term t)
{
    if (!is_lowered(l, t))
        vec_push(l->pool, &l->stack, t);
    return is_lowered(l, t);
}

static bool await_leaves(lowerer *l)
{
    bool ready = true;
    for (uint32_t i = l->sum.parts.count; i-- > 0;)
        ready &= await(l, l->sum.parts.items[i].leaf);
    return ready;
}

static bool await_operands(lowerer *l, term t)
{
    bool ready = true;
    for (uint32_t i = term_arity(l->terms, t); i-- > 0;)
        ready &= await(l, term_arg(l->terms, t, i));
    return ready;
}

static void set_lowered(lowerer *l, term t, scaled_gate result)
{
    l->failed |= wide_is_endless(result.unit) || l->circuit->too_big;
    term_map_set(l->pool, &l->index_of, t, l->lowered.count);
    vec_push(l->pool, &l->lowered, result);
}

/* A variable that turns up inside its own definition becomes an input after all. */
static void step_variable(lowerer *l, term variable)
{
    term equation = term_map_get(&l->definitions, variable, NO_TERM);
    uint32_t depth = l->stack.count;
    if (equation == NO_TERM || term_map_get(&l->opened, variable, depth) != depth) {
        set_lowered(l, variable, new_input(l, variable));
        return;
    }
    term_map_set(l->pool, &l->opened, variable, depth);
    if (is_comparison(l->terms, equation)) {
        solve_for(l, equation, variable);
        if (!await_leaves(l))
            return;
        set_lowered(l, variable, lower_linear(l));
    } else {
        term left = term_arg(l->terms, equation, 0);
        term other = left == variable ? term_arg(l->terms, equation, 1) : left;
        if (!await(l, other))
            return;
        set_lowered(l, variable, lowered_form(l, other));
    }
    term_map_set(l->pool, &l->spent, equation, true);
}

static void step_string_operator(lowerer *l, term t)
{
    const token_table *tokens = &l->result->tokens;
    bool is_length = term_data(l->terms, t) == STRING_LENGTH;
    term subject = is_length ? term_arg(l->terms, t, 0) : tokens_subject(l->terms, t);
    if (!await(l, subject))
        return;
    gate_id token = lowered_form(l, subject).gate;
    set_lowered(l, t,
                whole(is_length ? tokens_length(tokens, l->circuit, token)
                                : tokens_test(tokens, l->circuit, t, token)));
}

static void step_comparison(lowerer *l, term t)
{
    linear_read(&l->sum, term_arg(l->terms, t, 0), term_arg(l->terms, t, 1));
    if (!await_leaves(l))
        return;
    add_linear(l);
    span window = {kind_of(l->terms, t) == TERM_LE ? -ENDLESS : 0, 0};
    set_lowered(l, t, whole(circuit_take_test(l->circuit, window)));
}

static void step_term(lowerer *l, term t)
{
    if (kind_of(l->terms, t) == TERM_VAR) {
        step_variable(l, t);
    } else if (kind_of(l->terms, t) == TERM_STRING_OP) {
        step_string_operator(l, t);
    } else if (is_comparison(l->terms, t)) {
        step_comparison(l, t);
    } else if (is_linear(l->terms, t)) {
        linear_read(&l->sum, t, NO_TERM);
        if (await_leaves(l))
            set_lowered(l, t, lower_linear(l));
    } else if (await_operands(l, t)) {
        set_lowered(l, t, lower_operator(l, t));
    }
}

static scaled_gate lower_term(lowerer *l, term root)
{
    await(l, root);
    while (l->stack.count > 0 && !l->failed) {
        env_charge(l->pool->env, 16);
        if (is_lowered(l, vec_last(&l->stack)))
            l->stack.count--;
        else
            step_term(l, vec_last(&l->stack));
    }
    return l->failed ? give_up(l) : lowered_form(l, root);
}

static void assert_formula(lowerer *l, term formula)
{
    if (kind_of(l->terms, formula) != TERM_DISTINCT) {
        circuit_require(l->circuit, lower_term(l, formula).gate, span_at(1));
        return;
    }
    for (uint32_t i = 0; i < term_arity(l->terms, formula); i++)
        lower_term(l, term_arg(l->terms, formula, i));
    if (!l->failed)
        lower_distinct(l, formula, true);
}

/* Enough for the named elements, and for all the variables to differ from them and each other. */
static uint32_t count_elements(pool *p, const part *of, string_purpose why)
{
    const term_store *ts = of->terms;
    uint32_t variables = 0, named = 0;
    for (uint32_t i = 0; i < of->variable_count; i++)
        variables += kind_of_sort(ts, sort_of(ts, of->variables[i])) == SORT_KIND_DECLARED;
    if (why == FOR_LISTING)
        return UINT32_MAX;
    term_vec subterms = variables > 0 ? part_subterms(p, of) : (term_vec){0};
    vec_each (t, &subterms)
        if (kind_of(ts, *t) == TERM_ELEMENT && term_data(ts, *t) >= named)
            named = term_data(ts, *t) + 1;
    return named + (variables < LEAST_ELEMENTS ? LEAST_ELEMENTS : variables + 1);
}

static bool lower_formulas(lowerer *l)
{
    lowering *result = l->result;
    const part *of = l->part;
    for (uint32_t i = 0; i < of->variable_count && !l->failed; i++) {
        scaled_gate output = lower_term(l, of->variables[i]);
        l->failed |= !wide_is_short(output.unit);
        result->units[i] = (int64_t)output.unit;
        vec_push(result->circuit.pool, &result->circuit.outputs, output.gate);
    }
    for (uint32_t i = 0; i < of->formula_count && !l->failed; i++)
        if (!term_map_has(&l->spent, of->formulas[i]))
            assert_formula(l, of->formulas[i]);
    return !l->failed && !result->circuit.too_big;
}

lowering *lower_part(pool *p, const part *of, string_purpose why, uint32_t max_length,
                     num denominator)
{
    pool *own = pool_new(p), *scratch = pool_new(own);
    lowering *result = pool_make(own, lowering);
    *result = (lowering){.part = *of, .circuit = circuit_in(own), .is_complete = true};
    result->units = pool_array(own, int64_t, of->variable_count);
    part isolated = part_isolated(own, of);
    of = &isolated;
    lowerer l = {.pool = scratch,
                 .part = of,
                 .terms = of->terms,
                 .result = result,
                 .circuit = &result->circuit,
                 .denominator = denominator,
                 .element_count = count_elements(scratch, of, why),
                 .definitions = choose_definitions(scratch, of),
                 .sum = linear_in(scratch, of->terms)};
    if (!tokens_plan(&result->tokens, own, of, why, max_length) || !lower_formulas(&l)) {
        pool_free(own);
        return NULL;
    }
    pool_free(scratch);
    circuit_finish(&result->circuit);
    return result;
}

void lowering_read(lowering *l, const wide *point, rng *random, arena *a, value *values)
{
    const term_store *ts = l->part.terms;
    tokens_start_row(&l->tokens);
    for (uint32_t i = 0; i < l->part.variable_count; i++) {
        sort s = sort_of(ts, l->part.variables[i]);
        wide n = point[l->circuit.outputs.items[i]];
        if (sort_is_numeric(s))
            values[i] = value_number(wide_fraction(a, n, l->units[i]));
        else if (s == SORT_BOOL)
            values[i] = value_bool(n != 0);
        else if (s == SORT_STRING)
            values[i] = tokens_read(&l->tokens, n, random, a);
        else if (kind_of_sort(ts, s) == SORT_KIND_DECLARED)
            values[i] = value_element((uint32_t)n);
        else
            values[i] = (value){.kind = VALUE_DATA, .index = (uint32_t)n};
    }
}
