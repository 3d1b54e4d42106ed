#include "theories/bitvectors/datapath.h"

#include "base/env.h"
#include "base/num_bits.h"

/* ---- Bit by bit ---- */

net *bus_of_inputs(datapath d)
{
    net *out = bus_new(d);
    for (uint32_t i = 0; i < d.width; i++)
        out[i] = net_input(d.nets);
    return out;
}

net *bus_of_number(datapath d, num n)
{
    net *out = bus_new(d);
    uint64_t word = 0;
    for (uint32_t i = 0; i < d.width; i++) {
        word = i % 64 == 0 ? num_word(n, i / 64) : word >> 1;
        out[i] = word & 1 ? NET_TRUE : NET_FALSE;
    }
    return out;
}

net *bus_not(datapath d, const net *a)
{
    net *out = bus_new(d);
    for (uint32_t i = 0; i < d.width; i++)
        out[i] = net_not(a[i]);
    return out;
}

net *bus_select(datapath d, net condition, const net *then, const net *otherwise)
{
    net *out = bus_new(d);
    for (uint32_t i = 0; i < d.width; i++)
        out[i] = net_ite(d.nets, condition, then[i], otherwise[i]);
    return out;
}

static net *bitwise(datapath d, net (*gate)(net_graph *, net, net), const net *a, const net *b)
{
    net *out = bus_new(d);
    for (uint32_t i = 0; i < d.width; i++)
        out[i] = gate(d.nets, a[i], b[i]);
    return out;
}

/* Whether a bit from `first` on is set. */
static net any_from(datapath d, const net *a, uint32_t first)
{
    net any = NET_FALSE;
    for (uint32_t i = d.width; i-- > first;)
        any = net_or(d.nets, any, a[i]);
    return any;
}

/* ---- Comparators ---- */

/* From the top, so that tests of one bus against small constants share most of their gates. */
net bus_equal(datapath d, const net *a, const net *b)
{
    for (uint32_t i = 0; i < d.width; i++)
        if (a[i] == net_not(b[i]))
            return NET_FALSE;
    net all = NET_TRUE;
    for (uint32_t i = d.width; i-- > 0;)
        all = net_and(d.nets, all, net_same(d.nets, a[i], b[i]));
    return all;
}

/* The carry out of b - a. Above the highest 1 of a constant, the other bus need only be tested for
 * zeros, in gates that `bus_equal` shares. */
net bus_at_most(datapath d, bool is_signed, const net *a, const net *b)
{
    uint32_t top = d.width - is_signed, a_end = top, b_end = top;
    while (a_end > 0 && a[a_end - 1] == NET_FALSE)
        a_end--;
    while (b_end > 0 && b[b_end - 1] == NET_FALSE)
        b_end--;
    uint32_t both_end = a_end < b_end ? a_end : b_end;
    net holds = NET_TRUE;
    for (uint32_t i = 0; i < both_end; i++)
        holds = net_majority(d.nets, net_not(a[i]), b[i], holds);
    datapath unsigned_part = {d.nets, d.arena, top};
    holds = net_or(d.nets, holds, any_from(unsigned_part, b, both_end));
    holds = net_and(d.nets, holds, net_not(any_from(unsigned_part, a, both_end)));
    return is_signed ? net_majority(d.nets, a[top], net_not(b[top]), holds) : holds;
}

/* ---- Adders ---- */

/* A ripple-carry adder: adds or subtracts `count` bits in place. Returns the carry. A product has
 * one for each bit, so it is charged even where it makes no new gate. */
static net accumulate(net_graph *n, net *total, const net *addend, uint32_t count, bool subtracts)
{
    env_charge(n->pool->env, count / 4);
    net carry = subtracts ? NET_TRUE : NET_FALSE;
    for (uint32_t i = 0; i < count; i++) {
        net x = total[i], y = net_not_if(addend[i], subtracts);
        total[i] = net_parity(n, x, y, carry);
        carry = net_majority(n, x, y, carry);
    }
    return carry;
}

static net *add(datapath d, const net *a, const net *b, bool subtracts)
{
    net *out = arena_copy(d.arena, a, d.width * sizeof *a);
    accumulate(d.nets, out, b, d.width, subtracts);
    return out;
}

/* Negating flips every bit above the lowest one. */
net *bus_negate_if(datapath d, const net *a, net condition)
{
    net *out = bus_new(d);
    net has_lower = NET_FALSE;
    for (uint32_t i = 0; i < d.width; i++) {
        out[i] = net_xor(d.nets, a[i], net_and(d.nets, condition, has_lower));
        has_lower = condition == NET_FALSE ? NET_FALSE : net_or(d.nets, has_lower, a[i]);
    }
    return out;
}

/* ---- Multipliers ---- */

static uint32_t count_unknown(datapath d, const net *a)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < d.width; i++)
        count += !net_is_constant(a[i]);
    return count;
}

static uint32_t count_nonzero(datapath d, const net *a)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < d.width; i++)
        count += a[i] != NET_FALSE;
    return count;
}

/* A run of three or more ones costs one subtraction and one addition (Booth, 1951). */
static net *multiply_by_constant(datapath d, const net *a, const net *constant)
{
    net *total = bus_of_number(d, NUM_ZERO);
    for (uint32_t start = 0, end = 0; start < d.width; start = end + 1) {
        for (end = start; end < d.width && constant[end] == NET_TRUE;)
            end++;
        if (end - start > 2) {
            accumulate(d.nets, total + end, a, d.width - end, false);
            accumulate(d.nets, total + start, a, d.width - start, true);
            continue;
        }
        for (uint32_t i = start; i < end; i++)
            accumulate(d.nets, total + i, a, d.width - i, false);
    }
    return total;
}

/* A row for each bit of `b` that may be set. */
static net *multiply_by_rows(datapath d, const net *a, const net *b)
{
    net *total = bus_of_number(d, NUM_ZERO), *row = bus_new(d);
    for (uint32_t shift = 0; shift < d.width; shift++) {
        if (b[shift] == NET_FALSE)
            continue;
        for (uint32_t i = 0; i + shift < d.width; i++)
            row[i] = net_and(d.nets, a[i], b[shift]);
        accumulate(d.nets, total + shift, row, d.width - shift, false);
    }
    return total;
}

static net *multiply(datapath d, const net *a, const net *b)
{
    if (count_unknown(d, b) == 0)
        return multiply_by_constant(d, a, b);
    if (count_unknown(d, a) == 0)
        return multiply_by_constant(d, b, a);
    return count_nonzero(d, b) <= count_nonzero(d, a) ? multiply_by_rows(d, a, b)
                                                      : multiply_by_rows(d, b, a);
}

/* ---- Dividers ---- */

static uint32_t significant_bits(datapath d, const net *a)
{
    uint32_t count = d.width;
    while (count > 0 && a[count - 1] == NET_FALSE)
        count--;
    return count;
}

/* Restoring long division. The partial remainder is below the divisor, so it needs no more bits
 * than that has; and after k steps it has only k bits, so a longer divisor does not fit. */
static net *divide_unsigned(datapath d, const net *a, const net *b, bool wants_remainder)
{
    net_graph *n = d.nets;
    uint32_t size = significant_bits(d, b), steps = significant_bits(d, a);
    net *quotient = bus_of_number(d, NUM_ZERO), *rest = bus_of_number(d, NUM_ZERO);
    net *difference = bus_new(d);
    datapath divisor = {n, d.arena, size};
    for (uint32_t step = 1; step <= steps && size > 0; step++) {
        uint32_t used = step < size ? step : size;
        net spilled = rest[size - 1];
        memmove(rest + 1, rest, (size - 1) * sizeof *rest);
        rest[0] = a[steps - step];
        memcpy(difference, rest, used * sizeof *rest);
        net fits = net_or(n, spilled, accumulate(n, difference, b, used, true));
        fits = net_and(n, fits, net_not(any_from(divisor, b, used)));
        for (uint32_t i = 0; i < used; i++)
            rest[i] = net_ite(n, fits, difference[i], rest[i]);
        quotient[steps - step] = fits;
    }
    net is_nonzero = any_from(d, b, 0);
    if (!wants_remainder)
        return bus_select(d, is_nonzero, quotient, bus_of_number(d, NUM_MINUS_ONE));
    return size >= steps ? rest : bus_select(d, is_nonzero, rest, a);
}

static net *divide_signed(datapath d, bits_op op, const net *a, const net *b)
{
    net a_is_negative = a[d.width - 1], b_is_negative = b[d.width - 1];
    net signs_differ = net_xor(d.nets, a_is_negative, b_is_negative);
    net *a_size = bus_negate_if(d, a, a_is_negative), *b_size = bus_negate_if(d, b, b_is_negative);
    net *size = divide_unsigned(d, a_size, b_size, op != BITS_SDIV);
    net *result = bus_negate_if(d, size, op == BITS_SDIV ? signs_differ : a_is_negative);
    if (op != BITS_SMOD)
        return result;
    net needs_divisor = net_and(d.nets, signs_differ, any_from(d, size, 0));
    return add(d, result, bus_select(d, needs_divisor, b, bus_of_number(d, NUM_ZERO)), false);
}

/* ---- Shifters ---- */

/* A barrel shifter: a stage for each bit of the distance. */
static net *shift(datapath d, bits_op op, const net *a, const net *distance)
{
    net filler = op == BITS_ASHR ? a[d.width - 1] : NET_FALSE;
    net *moved = bus_new(d);
    uint32_t stage = 0;
    for (; 1U << stage < d.width; stage++) {
        uint32_t places = 1U << stage;
        for (uint32_t i = 0; i < d.width; i++) {
            if (op == BITS_SHL)
                moved[i] = i >= places ? a[i - places] : filler;
            else
                moved[i] = i + places < d.width ? a[i + places] : filler;
        }
        a = bus_select(d, distance[stage], moved, a);
    }
    for (uint32_t i = 0; i < d.width; i++)
        moved[i] = filler;
    return bus_select(d, any_from(d, distance, stage), moved, a);
}

/* ---- By operator ---- */

net *bus_apply(datapath d, bits_op op, const net *a, const net *b)
{
    switch (op) {
    case BITS_AND:
        return bitwise(d, net_and, a, b);
    case BITS_OR:
        return bitwise(d, net_or, a, b);
    case BITS_XOR:
        return bitwise(d, net_xor, a, b);
    case BITS_ADD:
    case BITS_SUB:
        return add(d, a, b, op == BITS_SUB);
    case BITS_MUL:
        return multiply(d, a, b);
    case BITS_UDIV:
    case BITS_UREM:
        return divide_unsigned(d, a, b, op == BITS_UREM);
    case BITS_SDIV:
    case BITS_SREM:
    case BITS_SMOD:
        return divide_signed(d, op, a, b);
    default:
        return shift(d, op, a, b);
    }
}

static net *inputs_below(datapath d, uint32_t count)
{
    net *out = bus_of_number(d, NUM_ZERO);
    for (uint32_t i = 0; i < count && i < d.width; i++)
        out[i] = net_input(d.nets);
    return out;
}

net *bus_stand_in(datapath d, bits_op op, const net *a, const net *b)
{
    uint32_t a_size = significant_bits(d, a), b_size = significant_bits(d, b);
    if (op != BITS_UDIV && op != BITS_UREM)
        return inputs_below(d, op == BITS_MUL ? a_size + b_size : d.width);
    net *guess = inputs_below(d, op == BITS_UREM && b_size < a_size ? b_size : a_size);
    net is_possible = op == BITS_UREM ? net_not(bus_at_most(d, false, b, guess))
                                      : bus_at_most(d, false, guess, a);
    net *possible = bus_select(d, is_possible, guess, bus_of_number(d, NUM_ZERO));
    return bus_select(d, any_from(d, b, 0), possible,
                      op == BITS_UREM ? a : bus_of_number(d, NUM_MINUS_ONE));
}

static uint32_t count_changes(datapath d, const net *a)
{
    uint32_t count = a[0] != NET_FALSE;
    for (uint32_t i = 1; i < d.width; i++)
        count += a[i] != a[i - 1];
    return count;
}

uint64_t bus_cost(datapath d, bits_op op, const net *a, const net *b)
{
    if (op < BITS_MUL || op > BITS_SMOD)
        return 0;
    if (op != BITS_MUL)
        return 3 * (uint64_t)significant_bits(d, a) * significant_bits(d, b);
    if (count_unknown(d, b) == 0)
        return (uint64_t)count_changes(d, b) * count_unknown(d, a);
    return 3 * (uint64_t)count_nonzero(d, a) * count_nonzero(d, b) / 2;
}
