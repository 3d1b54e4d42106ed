#include "terms/bits_names.h"

#include "terms/build.h"

uint32_t checked_bits_width(env *e, place where, uint64_t width)
{
    if (width == 0)
        env_fail_at(e, FAILURE_INPUT, where, "a bit-vector needs at least one bit");
    if (width > MAX_BITS_WIDTH)
        env_fail_at(e, FAILURE_LIMIT, where, "a bit-vector may have at most %d bits",
                    MAX_BITS_WIDTH);
    return (uint32_t)width;
}

static uint32_t result_width(const bits_call *c, uint64_t width)
{
    return checked_bits_width(c->terms->env, c->where, width);
}

static uint32_t operand_width(const bits_call *c)
{
    return term_width(c->terms, c->args[0]);
}

static term built_as_is(const bits_call *c)
{
    term_node head = {TERM_BITS_OP, .arity = c->count, .data = c->op->variant};
    return term_build(c->terms, &head, c->args);
}

/* ---- Operators that change the width ---- */

static term concatenation(const bits_call *c)
{
    uint64_t width = 0;
    for (uint32_t i = 0; i < c->count; i++)
        width += term_width(c->terms, c->args[i]);
    result_width(c, width);
    return term_bits_concat(c->terms, c->args, c->count);
}

static term extraction(const bits_call *c)
{
    uint32_t high = c->indices[0], low = c->indices[1];
    if (high < low || high >= operand_width(c))
        env_fail_at(c->terms->env, FAILURE_INPUT, c->where,
                    "'%s' needs the highest and then the lowest bit to take, from %u down to 0",
                    c->op->name, operand_width(c) - 1);
    return term_extract(c->terms, c->args[0], low, high - low + 1);
}

static term extended_by_index(const bits_call *c)
{
    uint32_t width = result_width(c, (uint64_t)operand_width(c) + c->indices[0]);
    return c->op->variant == BITS_SIGN_EXTEND ? term_sign_extend(c->terms, c->args[0], width)
                                              : term_zero_extend(c->terms, c->args[0], width);
}

/* By doubling, since copies of a constant that are joined one by one make a number each. */
static term repetition(const bits_call *c)
{
    uint32_t count = c->indices[0];
    result_width(c, (uint64_t)operand_width(c) * count);
    term whole = c->args[0];
    for (uint32_t i = num_bits(num_of(count)) - 1; i-- > 0;) {
        whole = term_bits_join(c->terms, whole, whole);
        if (count >> i & 1)
            whole = term_bits_join(c->terms, whole, c->args[0]);
    }
    return whole;
}

static term from_integer(const bits_call *c)
{
    return term_bits_from_int(c->terms, c->args[0], result_width(c, c->indices[0]));
}

/* ---- Abbreviations ---- */

enum { TO_THE_LEFT, TO_THE_RIGHT };

static term rotation(const bits_call *c)
{
    term_store *ts = c->terms;
    uint32_t width = operand_width(c), places = c->indices[0] % width;
    if (places == 0)
        return c->args[0];
    uint32_t cut = c->op->variant == TO_THE_RIGHT ? places : width - places;
    term low = term_extract(ts, c->args[0], 0, cut);
    return term_bits_join(ts, low, term_extract(ts, c->args[0], cut, width - cut));
}

/* Z3's rotation by a term. */
static term rotation_by_term(const bits_call *c)
{
    term_store *ts = c->terms;
    term width = term_bits(ts, operand_width(c), num_of(operand_width(c)));
    term places = term_bits_op(ts, BITS_UREM, c->args[1], width);
    term rest = term_bits_op(ts, BITS_SUB, width, places);
    bool is_left = c->op->variant == TO_THE_LEFT;
    term high = term_bits_op(ts, BITS_SHL, c->args[0], is_left ? places : rest);
    return term_bits_op(ts, BITS_OR, high,
                        term_bits_op(ts, BITS_LSHR, c->args[0], is_left ? rest : places));
}

static term complemented(const bits_call *c)
{
    return term_bits_not(c->terms, term_bits_op(c->terms, c->op->variant, c->args[0], c->args[1]));
}

static term at_least(const bits_call *c)
{
    return term_bits_op(c->terms, c->op->variant, c->args[1], c->args[0]);
}

static term below(const bits_call *c)
{
    return term_not(c->terms, at_least(c));
}

static term above(const bits_call *c)
{
    return term_not(c->terms, term_bits_op(c->terms, c->op->variant, c->args[0], c->args[1]));
}

static term as_bit(term_store *ts, term formula)
{
    term one = term_bits(ts, 1, NUM_ONE);
    return term_ite(ts, formula, one, term_bits(ts, 1, NUM_ZERO));
}

static term same_bits(term_store *ts, term x, term y)
{
    return as_bit(ts, term_eq(ts, x, y));
}

static term any_bit(term_store *ts, term x)
{
    return as_bit(ts, term_ne(ts, x, term_bits(ts, term_width(ts, x), NUM_ZERO)));
}

static term every_bit(term_store *ts, term x)
{
    return same_bits(ts, x, term_bits(ts, term_width(ts, x), NUM_MINUS_ONE));
}

static term unsigned_overflow(const bits_call *c)
{
    return term_bits_overflow(c->terms, c->op->variant, false, c->args[0], c->args[1]);
}

static term signed_overflow(const bits_call *c)
{
    return term_bits_overflow(c->terms, c->op->variant, true, c->args[0], c->args[1]);
}

static term negation_overflows(term_store *ts, term x)
{
    return term_bits_overflow(ts, BITS_SUB, true, term_bits(ts, term_width(ts, x), NUM_ZERO), x);
}

/* ---- What other solvers and their clients write ---- */

static term product_fits(term_store *ts, term x, term y)
{
    return term_not(ts, term_bits_overflow(ts, BITS_MUL, false, x, y));
}

enum { UPWARDS, DOWNWARDS };

/* That a signed product does not leave its range in one direction. */
static term signed_product_fits(const bits_call *c)
{
    term_store *ts = c->terms;
    uint32_t top = operand_width(c) - 1;
    term is_negative = term_bit_is_set(ts, c->args[0], top);
    is_negative = term_xor(ts, is_negative, term_bit_is_set(ts, c->args[1], top));
    term overflows = term_bits_overflow(ts, BITS_MUL, true, c->args[0], c->args[1]);
    return term_not(
        ts, term_and(ts, overflows, term_signed(ts, is_negative, c->op->variant == DOWNWARDS)));
}

static term by_zero(const bits_call *c)
{
    term zero = term_bits(c->terms, operand_width(c), NUM_ZERO);
    return term_bits_op(c->terms, c->op->variant, c->args[0], zero);
}

static term by_one(const bits_call *c)
{
    term one = term_bits(c->terms, operand_width(c), NUM_ONE);
    return term_bits_op(c->terms, c->op->variant, c->args[0], one);
}

static term bit_as_formula(const bits_call *c)
{
    uint32_t index = c->indices[0];
    if (index >= operand_width(c))
        env_fail_at(c->terms->env, FAILURE_INPUT, c->where, "'%s' needs a bit from %u down to 0",
                    c->op->name, operand_width(c) - 1);
    return term_bit_is_set(c->terms, c->args[0], index);
}

/* The least significant comes first. */
static term formulas_as_bits(const bits_call *c)
{
    term *bits = arena_array(c->scratch, term, result_width(c, c->count));
    for (uint32_t i = 0; i < c->count; i++)
        bits[c->count - 1 - i] = as_bit(c->terms, c->args[i]);
    return term_bits_concat(c->terms, bits, c->count);
}

static term odd_bits(term_store *ts, term x)
{
    term parity = term_extract(ts, x, 0, 1);
    for (uint32_t i = 1; i < term_width(ts, x); i++)
        parity = term_bits_op(ts, BITS_XOR, parity, term_extract(ts, x, i, 1));
    return parity;
}

const named_bits_op named_bits_ops[] = {
    {"concat", "V*", .build = concatenation},
    {"extract", "V", extraction, .index_count = 2},
    {"zero_extend", "V", extended_by_index, .index_count = 1},
    {"sign_extend", "V", extended_by_index, .variant = BITS_SIGN_EXTEND, .index_count = 1},
    {"repeat", "V", repetition, .index_count = 1},
    {"rotate_left", "V", rotation, .variant = TO_THE_LEFT, .index_count = 1},
    {"rotate_right", "V", rotation, .variant = TO_THE_RIGHT, .index_count = 1},

    {"bvnand", "WW", complemented, .variant = BITS_AND},
    {"bvnor", "WW", complemented, .variant = BITS_OR},
    {"bvxnor", "WW", complemented, .variant = BITS_XOR},
    {"bvcomp", "WW", .binary = same_bits},
    {"bvult", "WW", below, .variant = BITS_ULE},
    {"bvugt", "WW", above, .variant = BITS_ULE},
    {"bvuge", "WW", at_least, .variant = BITS_ULE},
    {"bvslt", "WW", below, .variant = BITS_SLE},
    {"bvsgt", "WW", above, .variant = BITS_SLE},
    {"bvsge", "WW", at_least, .variant = BITS_SLE},

    {"bvnego", "W", .unary = negation_overflows},
    {"bvuaddo", "WW", unsigned_overflow, .variant = BITS_ADD},
    {"bvusubo", "WW", unsigned_overflow, .variant = BITS_SUB},
    {"bvumulo", "WW", unsigned_overflow, .variant = BITS_MUL},
    {"bvsaddo", "WW", signed_overflow, .variant = BITS_ADD},
    {"bvssubo", "WW", signed_overflow, .variant = BITS_SUB},
    {"bvsmulo", "WW", signed_overflow, .variant = BITS_MUL},
    {"bvsdivo", "WW", signed_overflow, .variant = BITS_SDIV},

    {"int_to_bv", "I", from_integer, .index_count = 1},
    {"ubv_to_int", "V", .unary = term_bits_to_int},
    {"sbv_to_int", "V", .unary = term_bits_to_signed_int},

    /* What Z3 and its clients write. */
    {"int2bv", "I", from_integer, .index_count = 1},
    {"nat2bv", "I", from_integer, .index_count = 1},
    {"bvredor", "V", .unary = any_bit},
    {"bvredand", "V", .unary = every_bit},
    {"ext_rotate_left", "WW", rotation_by_term, .variant = TO_THE_LEFT},
    {"ext_rotate_right", "WW", rotation_by_term, .variant = TO_THE_RIGHT},
    {"bvumul_noovfl", "WW", .binary = product_fits},
    {"bvsmul_noovfl", "WW", signed_product_fits, .variant = UPWARDS},
    {"bvsmul_noudfl", "WW", signed_product_fits, .variant = DOWNWARDS},
    {"bit2bool", "V", bit_as_formula, .index_count = 1},
    {"mkbv", "B*", .build = formulas_as_bits},

    /* Z3's simplifier splits a division into the case of a zero divisor, and the rest. */
    {"bvudiv_i", "WW", built_as_is, .variant = BITS_UDIV},
    {"bvurem_i", "WW", built_as_is, .variant = BITS_UREM},
    {"bvsdiv_i", "WW", built_as_is, .variant = BITS_SDIV},
    {"bvsrem_i", "WW", built_as_is, .variant = BITS_SREM},
    {"bvsmod_i", "WW", built_as_is, .variant = BITS_SMOD},
    {"bvudiv0", "W", by_zero, .variant = BITS_UDIV},
    {"bvurem0", "W", by_zero, .variant = BITS_UREM},
    {"bvsdiv0", "W", by_zero, .variant = BITS_SDIV},
    {"bvsrem0", "W", by_zero, .variant = BITS_SREM},
    {"bvsmod0", "W", by_zero, .variant = BITS_SMOD},

    /* Boolector's and Bitwuzla's. */
    {"bvredxor", "V", .unary = odd_bits},
    {"bvinc", "W", by_one, .variant = BITS_ADD},
    {"bvdec", "W", by_one, .variant = BITS_SUB},
    {"bvrol", "WW", rotation_by_term, .variant = TO_THE_LEFT},
    {"bvror", "WW", rotation_by_term, .variant = TO_THE_RIGHT},
    {.name = NULL},
};

bool bits_op_named(const char *name, named_bits_op *found)
{
    for (uint32_t i = 0; i < BITS_OP_COUNT; i++) {
        *found = (named_bits_op){bits_operators[i].name, bits_operators[i].signature, built_as_is,
                                 .variant = i};
        if (found->signature && strcmp(found->name, name) == 0)
            return true;
    }
    for (const named_bits_op *op = named_bits_ops; op->name; op++) {
        *found = *op;
        if (strcmp(op->name, name) == 0)
            return true;
    }
    return false;
}

term bits_call_build(const bits_call *c)
{
    if (c->op->binary)
        return c->op->binary(c->terms, c->args[0], c->args[1]);
    return c->op->unary ? c->op->unary(c->terms, c->args[0]) : c->op->build(c);
}
