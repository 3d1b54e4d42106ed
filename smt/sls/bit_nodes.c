/* Bit-vectors in a graph. Each is the node of its unsigned number, so conversions, sums and
 * concatenations are arithmetic, and only the rest needs nodes of its own. */
#include "base/num_bits.h"
#include "smt/sls/compiler.h"

interval values_of_width(arena *a, uint32_t width)
{
    return interval_between(NUM_ZERO, num_wrap(a, NUM_MINUS_ONE, width));
}

static num weight_of_bit(node_maker *m, uint32_t index)
{
    return num_shift_left(&m->graph->data, NUM_ONE, index);
}

static sls_id make_pair(node_maker *m, sls_kind kind, sls_id x, sls_id y)
{
    return make_operator(m, (sls_node){kind, .is_whole = true, .arity = 2}, (sls_id[]){x, y});
}

static sls_id make_wrapped(node_maker *m, sls_id x, uint32_t width)
{
    interval hull = hull_of_node(m, x), all = values_of_width(&m->graph->data, width);
    if (interval_is_finite(hull) && interval_has(&all, hull.low) && interval_has(&all, hull.high))
        return x;
    return make_pair(m, SLS_REMAINDER, x, make_constant(m, value_number(weight_of_bit(m, width))));
}

sls_id make_slice(node_maker *m, sls_id x, uint32_t low, uint32_t width)
{
    sls_node draft = {SLS_SLICE, .is_whole = true, .arity = 1,
                      .bits = {.low = low, .width = width}};
    return make_operator(m, draft, &x);
}

sls_id make_count_of_ones(node_maker *m, sls_id x, uint32_t low, uint32_t width)
{
    sls_node draft = {SLS_ONES, .is_whole = true, .arity = 1, .bits = {.low = low, .width = width}};
    return make_operator(m, draft, &x);
}

/* The signed number plus 2^(width - 1). */
static sls_id make_biased(node_maker *m, sls_id x, uint32_t width)
{
    m->constant = weight_of_bit(m, width - 1);
    add_to_sum(m, NUM_ONE, x);
    return make_wrapped(m, take_sum(m), width);
}

sls_wire compare_bits(node_maker *m, const term_store *ts, term t, const sls_id *operands)
{
    sls_id x = operands[0], y = operands[1];
    if (term_is_bits_op(ts, t, BITS_SLE)) {
        x = make_biased(m, x, term_width(ts, term_arg(ts, t, 0)));
        y = make_biased(m, y, term_width(ts, term_arg(ts, t, 0)));
    }
    add_to_sum(m, NUM_ONE, x);
    add_to_sum(m, NUM_MINUS_ONE, y);
    return take_comparison(m, kind_of(ts, t) == TERM_EQ);
}

static sls_id make_concatenation(node_maker *m, const term_store *ts, term t, const sls_id *parts)
{
    uint32_t end = term_width(ts, t);
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        end -= term_width(ts, term_arg(ts, t, i));
        add_to_sum(m, weight_of_bit(m, end), parts[i]);
    }
    return take_sum(m);
}

static sls_id make_sign_extension(node_maker *m, sls_id x, uint32_t from, uint32_t to)
{
    sls_id biased = make_biased(m, x, from);
    m->constant = num_neg(&m->graph->data, weight_of_bit(m, from - 1));
    add_to_sum(m, NUM_ONE, biased);
    return make_wrapped(m, take_sum(m), to);
}

static sls_id make_multiplication(node_maker *m, sls_id x, sls_id y)
{
    const sls_node *factor = sls_node_at(m->graph, y);
    if (factor->kind != SLS_CONSTANT)
        return make_pair(m, SLS_PRODUCT, x, y);
    add_to_sum(m, factor->constant.number, x);
    return take_sum(m);
}

sls_id make_bits(node_maker *m, const term_store *ts, term t, const sls_id *operands)
{
    uint32_t width = term_width(ts, t);
    sls_id x = operands[0], y = operands[term_arity(ts, t) - 1];
    if (kind_of(ts, t) == TERM_EXTRACT)
        return make_slice(m, x, term_data(ts, t), width);
    bits_op op = (bits_op)term_data(ts, t);
    switch (op) {
    case BITS_TO_INT:
        return x;
    case BITS_FROM_INT:
        return make_wrapped(m, x, width);
    case BITS_CONCAT:
        return make_concatenation(m, ts, t, operands);
    case BITS_SIGN_EXTEND:
        return make_sign_extension(m, x, term_width(ts, term_arg(ts, t, 0)), width);
    case BITS_ADD:
    case BITS_SUB:
        add_to_sum(m, NUM_ONE, x);
        add_to_sum(m, op == BITS_ADD ? NUM_ONE : NUM_MINUS_ONE, y);
        return make_wrapped(m, take_sum(m), width);
    case BITS_NOT:
    case BITS_NEG:
        m->constant = op == BITS_NOT ? values_of_width(&m->graph->data, width).high : NUM_ZERO;
        add_to_sum(m, NUM_MINUS_ONE, x);
        return make_wrapped(m, take_sum(m), width);
    case BITS_MUL:
        return make_wrapped(m, make_multiplication(m, x, y), width);
    default:
        break;
    }
    if ((op == BITS_UDIV || op == BITS_UREM) &&
        !set_holds(sls_node_at(m->graph, y)->reach, NUM_ZERO))
        return make_pair(m, op == BITS_UDIV ? SLS_QUOTIENT : SLS_REMAINDER, x, y);
    sls_node draft = {SLS_BITWISE, .is_whole = true, .arity = 2, .bits = {op, .width = width}};
    return make_operator(m, draft, operands);
}

interval hull_of_bits(const node_maker *m, const sls_node *n)
{
    arena *a = &m->graph->data;
    interval all = values_of_width(a, n->bits.width), x = hull_of_node(m, n->wires[0].node);
    if (n->kind == SLS_ONES)
        return interval_between(NUM_ZERO, num_of(n->bits.width));
    if (n->kind == SLS_SLICE) {
        if (interval_is_finite(x) && num_sign(x.low) >= 0)
            all.high = num_min(all.high, num_shift_right(a, x.high, n->bits.low));
        return all;
    }
    x = interval_meet(x, all);
    interval y = interval_meet(hull_of_node(m, n->wires[1].node), all);
    if (n->bits.op == BITS_AND)
        all.high = num_min(x.high, y.high);
    else if (n->bits.op == BITS_LSHR || n->bits.op == BITS_UREM)
        all.high = x.high;
    else if (n->bits.op == BITS_OR || n->bits.op == BITS_XOR)
        all = values_of_width(a, num_bits(num_max(x.high, y.high)));
    if (n->bits.op == BITS_OR)
        all.low = num_max(x.low, y.low);
    return all;
}

num apply_bits(arena *a, const sls_node *n, num x, num y)
{
    if (n->kind == SLS_BITWISE)
        return bits_compute(a, n->bits.op, n->bits.width, x, y);
    num slice = num_slice(a, x, n->bits.low, n->bits.width);
    return n->kind == SLS_SLICE ? slice : num_of(num_count_ones(slice));
}
