/* The node or condition for each term. Those that a term is made from are read before it. */
#include "smt/sls/compiler.h"

#include "analysis/conjuncts.h"
#include "base/num_bits.h"

static void set_condition(graph_compiler *c, term t, sls_wire condition)
{
    term_map_set(c->scratch, &c->result_of, t, c->conditions.count);
    vec_push(c->scratch, &c->conditions, condition);
}

void set_compiled_node(graph_compiler *c, term t, sls_id id)
{
    if (sort_of(c->terms, t) == SORT_BOOL)
        set_condition(c, t, condition_of_node(id, true));
    else
        term_map_set(c->scratch, &c->result_of, t, id);
}

sls_wire compiled_condition(const graph_compiler *c, term formula)
{
    return c->conditions.items[term_map_get(&c->result_of, formula, 0)];
}

sls_id compiled_node(graph_compiler *c, term t)
{
    if (sort_of(c->terms, t) == SORT_BOOL)
        return node_of_condition(&c->maker, compiled_condition(c, t));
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
        gather_operands(c->scratch, ts, t, kind, MAX_OPENED_OPERANDS, &c->operands);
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
        sls_id id = compiled_node(c, *operand);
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
        set_compiled_node(c, t, take_sum(&c->maker));
}

static sls_wire read_connective(graph_compiler *c, bool is_disjunction)
{
    vec_each (operand, &c->operands) {
        sls_wire condition = compiled_condition(c, *operand);
        add_conjunct(&c->maker, is_disjunction ? opposite(condition) : condition);
    }
    sls_wire all = take_conjunction(&c->maker);
    return is_disjunction ? opposite(all) : all;
}

static const sls_id *operand_nodes(graph_compiler *c)
{
    c->ids.count = 0;
    vec_each (operand, &c->operands) {
        sls_id id = compiled_node(c, *operand);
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
    sls_id then = compiled_node(c, args[1]);
    sls_id otherwise = kind_of(c->terms, t) == TERM_ITE
                           ? compiled_node(c, args[2])
                           : node_of_condition(&c->maker, opposite(compiled_condition(c, args[1])));
    return make_choice(&c->maker, compiled_condition(c, args[0]), then, otherwise);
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
        set_compiled_node(c, t, make_constant(&c->maker, value_number(num_of(t == TRUE_TERM))));
    } else if (kind == TERM_APPLY) {
        set_compiled_node(c, t, make_constant(&c->maker, value_number(NUM_ZERO)));
    } else if (term_is_constant(ts, t)) {
        set_compiled_node(c, t, make_constant(&c->maker, value_of_constant(ts, t)));
    } else if (kind == TERM_VAR) {
        term_map_set(c->scratch, &c->result_of, t,
                     term_map_get(&c->result_of, c->operands.items[0], 0));
    } else if (kind == TERM_NOT) {
        set_condition(c, t, opposite(compiled_condition(c, term_arg(ts, t, 0))));
    } else if (kind == TERM_AND || kind == TERM_OR) {
        set_condition(c, t, read_connective(c, kind == TERM_OR));
    } else if (is_linear(ts, t)) {
        read_linear(c, t);
    } else if (kind == TERM_ITE ||
               (kind == TERM_EQ && sort_of(ts, term_arg(ts, t, 0)) == SORT_BOOL)) {
        set_compiled_node(c, t, read_choice(c, t));
    } else if (is_bit_field(ts, t)) {
        uint32_t low = exponent_of_divisor(ts, term_arg(ts, t, 0));
        set_compiled_node(
            c, t, make_slice(&c->maker, *operand_nodes(c), low, exponent_of_divisor(ts, t)));
    } else if (term_compares_bits(ts, t)) {
        set_condition(c, t, compare_bits(&c->maker, ts, t, operand_nodes(c)));
    } else if (operator_of(ts, t)->theory == THEORY_BITVECTORS) {
        set_compiled_node(c, t, make_bits(&c->maker, ts, t, operand_nodes(c)));
    } else if (kind == TERM_DISTINCT) {
        sls_id clashes = read_operator(c, t, SLS_CLASHES);
        interval_set none = intervals_at(&c->graph->data, NUM_ZERO, true, true);
        set_condition(c, t, (sls_wire){clashes, .set = none});
    } else {
        set_compiled_node(c, t, read_operator(c, t, operator_kind(ts, t)));
    }
}

void compile_with_operands(graph_compiler *c, term root)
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
