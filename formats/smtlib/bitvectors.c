/* The operators on bit-vectors that take indices or abbreviate others. */
#include "terms/bitvectors.h"

#include "formats/smtlib/operators.h"
#include "terms/build.h"

static term_store *store(const application *a)
{
    return a->reader->terms;
}

uint32_t checked_width(smtlib_reader *r, place where, uint64_t width)
{
    if (width == 0)
        env_fail_at(r->env, FAILURE_INPUT, where, "a bit-vector needs at least one bit");
    if (width > MAX_BITS_WIDTH)
        env_fail_at(r->env, FAILURE_LIMIT, where, "a bit-vector may have at most %d bits",
                    MAX_BITS_WIDTH);
    return (uint32_t)width;
}

static uint32_t result_width(const application *a, uint64_t width)
{
    return checked_width(a->reader, a->head->where, width);
}

static uint32_t operand_width(const application *a)
{
    return term_width(store(a), a->args[0]);
}

/* ---- Operators that change the width ---- */

static term concatenation(const application *a, const builtin *b)
{
    (void)b;
    uint64_t width = 0;
    for (uint32_t i = 0; i < a->count; i++)
        width += term_width(store(a), a->args[i]);
    result_width(a, width);
    return term_bits_concat(store(a), a->args, a->count);
}

static term extraction(const application *a, const builtin *b)
{
    uint32_t high = a->head->indices[0], low = a->head->indices[1];
    if (a->head->index_count != 2 || high < low || high >= operand_width(a))
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "'%s' needs the highest and then the lowest bit to take, from %u down to 0",
                    b->name, operand_width(a) - 1);
    return term_extract(store(a), a->args[0], low, high - low + 1);
}

static term extension(const application *a, const builtin *b)
{
    uint32_t width = result_width(a, (uint64_t)operand_width(a) + required_index(a, b, 0));
    return b->variant == BITS_SIGN_EXTEND ? term_sign_extend(store(a), a->args[0], width)
                                          : term_zero_extend(store(a), a->args[0], width);
}

static term repetition(const application *a, const builtin *b)
{
    uint32_t count = required_index(a, b, 0);
    result_width(a, (uint64_t)operand_width(a) * count);
    term *copies = arena_array(&a->reader->temporary, term, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = a->args[0];
    return term_bits_concat(store(a), copies, count);
}

static term from_integer(const application *a, const builtin *b)
{
    return term_bits_from_int(store(a), a->args[0], result_width(a, required_index(a, b, 0)));
}

/* ---- Abbreviations ---- */

enum { TO_THE_LEFT, TO_THE_RIGHT };

static term rotation(const application *a, const builtin *b)
{
    term_store *ts = store(a);
    uint32_t width = operand_width(a), places = required_index(a, b, 0) % width;
    if (places == 0)
        return a->args[0];
    uint32_t cut = b->variant == TO_THE_RIGHT ? places : width - places;
    term low = term_extract(ts, a->args[0], 0, cut);
    return term_bits_join(ts, low, term_extract(ts, a->args[0], cut, width - cut));
}

/* Z3's rotation by a term. */
static term rotation_by_term(const application *a, const builtin *b)
{
    term_store *ts = store(a);
    term width = term_bits(ts, operand_width(a), num_of(operand_width(a)));
    term places = term_bits_op(ts, BITS_UREM, a->args[1], width);
    term rest = term_bits_op(ts, BITS_SUB, width, places);
    bool is_left = b->variant == TO_THE_LEFT;
    term high = term_bits_op(ts, BITS_SHL, a->args[0], is_left ? places : rest);
    return term_bits_op(ts, BITS_OR, high,
                        term_bits_op(ts, BITS_LSHR, a->args[0], is_left ? rest : places));
}

static term complemented(const application *a, const builtin *b)
{
    return term_bits_not(store(a), term_bits_op(store(a), b->variant, a->args[0], a->args[1]));
}

static term at_least(const application *a, const builtin *b)
{
    return term_bits_op(store(a), b->variant, a->args[1], a->args[0]);
}

static term below(const application *a, const builtin *b)
{
    return term_not(store(a), at_least(a, b));
}

static term above(const application *a, const builtin *b)
{
    return term_not(store(a), term_bits_op(store(a), b->variant, a->args[0], a->args[1]));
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

static term unsigned_overflow(const application *a, const builtin *b)
{
    return term_bits_overflow(store(a), b->variant, false, a->args[0], a->args[1]);
}

static term signed_overflow(const application *a, const builtin *b)
{
    return term_bits_overflow(store(a), b->variant, true, a->args[0], a->args[1]);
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
static term signed_product_fits(const application *a, const builtin *b)
{
    term_store *ts = store(a);
    uint32_t top = operand_width(a) - 1;
    term is_negative = term_bit_is_set(ts, a->args[0], top);
    is_negative = term_xor(ts, is_negative, term_bit_is_set(ts, a->args[1], top));
    term overflows = term_bits_overflow(ts, BITS_MUL, true, a->args[0], a->args[1]);
    return term_not(ts,
                    term_and(ts, overflows, term_signed(ts, is_negative, b->variant == DOWNWARDS)));
}

static term by_zero(const application *a, const builtin *b)
{
    term zero = term_bits(store(a), operand_width(a), NUM_ZERO);
    return term_bits_op(store(a), b->variant, a->args[0], zero);
}

static term by_one(const application *a, const builtin *b)
{
    term one = term_bits(store(a), operand_width(a), NUM_ONE);
    return term_bits_op(store(a), b->variant, a->args[0], one);
}

static term bit_as_formula(const application *a, const builtin *b)
{
    uint32_t index = required_index(a, b, 0);
    if (index >= operand_width(a))
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "'%s' needs a bit from %u down to 0", b->name, operand_width(a) - 1);
    return term_bit_is_set(store(a), a->args[0], index);
}

/* The least significant comes first. */
static term formulas_as_bits(const application *a, const builtin *b)
{
    (void)b;
    term *bits = arena_array(&a->reader->temporary, term, result_width(a, a->count));
    for (uint32_t i = 0; i < a->count; i++)
        bits[a->count - 1 - i] = as_bit(store(a), a->args[i]);
    return term_bits_concat(store(a), bits, a->count);
}

static term odd_bits(term_store *ts, term x)
{
    term parity = term_extract(ts, x, 0, 1);
    for (uint32_t i = 1; i < term_width(ts, x); i++)
        parity = term_bits_op(ts, BITS_XOR, parity, term_extract(ts, x, i, 1));
    return parity;
}

const builtin bits_builtins[] = {
    {"concat", "V*", .build = concatenation},
    {"extract", "V", extraction, .most_indices = 2},
    {"zero_extend", "V", extension, .most_indices = 1},
    {"sign_extend", "V", extension, .variant = BITS_SIGN_EXTEND, .most_indices = 1},
    {"repeat", "V", repetition, .most_indices = 1},
    {"rotate_left", "V", rotation, .variant = TO_THE_LEFT, .most_indices = 1},
    {"rotate_right", "V", rotation, .variant = TO_THE_RIGHT, .most_indices = 1},

    {"bvnand", "WW", complemented, .variant = BITS_AND},
    {"bvnor", "WW", complemented, .variant = BITS_OR},
    {"bvxnor", "WW", complemented, .variant = BITS_XOR},
    {"bvcomp", "WW", build_plainly, .binary = same_bits},
    {"bvult", "WW", below, .variant = BITS_ULE},
    {"bvugt", "WW", above, .variant = BITS_ULE},
    {"bvuge", "WW", at_least, .variant = BITS_ULE},
    {"bvslt", "WW", below, .variant = BITS_SLE},
    {"bvsgt", "WW", above, .variant = BITS_SLE},
    {"bvsge", "WW", at_least, .variant = BITS_SLE},

    {"bvnego", "W", build_plainly, .unary = negation_overflows},
    {"bvuaddo", "WW", unsigned_overflow, .variant = BITS_ADD},
    {"bvusubo", "WW", unsigned_overflow, .variant = BITS_SUB},
    {"bvumulo", "WW", unsigned_overflow, .variant = BITS_MUL},
    {"bvsaddo", "WW", signed_overflow, .variant = BITS_ADD},
    {"bvssubo", "WW", signed_overflow, .variant = BITS_SUB},
    {"bvsmulo", "WW", signed_overflow, .variant = BITS_MUL},
    {"bvsdivo", "WW", signed_overflow, .variant = BITS_SDIV},

    {"int_to_bv", "I", from_integer, .most_indices = 1},
    {"ubv_to_int", "V", build_plainly, .unary = term_bits_to_int},
    {"sbv_to_int", "V", build_plainly, .unary = term_bits_to_signed_int},

    /* What Z3 and its clients write. */
    {"int2bv", "I", from_integer, .most_indices = 1},
    {"nat2bv", "I", from_integer, .most_indices = 1},
    {"bv2int", "V", build_plainly, .unary = term_bits_to_int, .most_indices = 1},
    {"bvredor", "V", build_plainly, .unary = any_bit},
    {"bvredand", "V", build_plainly, .unary = every_bit},
    {"ext_rotate_left", "WW", rotation_by_term, .variant = TO_THE_LEFT},
    {"ext_rotate_right", "WW", rotation_by_term, .variant = TO_THE_RIGHT},
    {"bvumul_noovfl", "WW", build_plainly, .binary = product_fits},
    {"bvsmul_noovfl", "WW", signed_product_fits, .variant = UPWARDS},
    {"bvsmul_noudfl", "WW", signed_product_fits, .variant = DOWNWARDS},
    {"bit2bool", "V", bit_as_formula, .most_indices = 1},
    {"mkbv", "B*", .build = formulas_as_bits},

    /* Z3's simplifier splits a division into the case of a zero divisor, and the rest. */
    {"bvudiv_i", "WW", build_plainly, .kind = TERM_BITS_OP, BITS_UDIV},
    {"bvurem_i", "WW", build_plainly, .kind = TERM_BITS_OP, BITS_UREM},
    {"bvsdiv_i", "WW", build_plainly, .kind = TERM_BITS_OP, BITS_SDIV},
    {"bvsrem_i", "WW", build_plainly, .kind = TERM_BITS_OP, BITS_SREM},
    {"bvsmod_i", "WW", build_plainly, .kind = TERM_BITS_OP, BITS_SMOD},
    {"bvudiv0", "W", by_zero, .variant = BITS_UDIV},
    {"bvurem0", "W", by_zero, .variant = BITS_UREM},
    {"bvsdiv0", "W", by_zero, .variant = BITS_SDIV},
    {"bvsrem0", "W", by_zero, .variant = BITS_SREM},
    {"bvsmod0", "W", by_zero, .variant = BITS_SMOD},

    /* Boolector's and Bitwuzla's. */
    {"bvredxor", "V", build_plainly, .unary = odd_bits},
    {"bvinc", "W", by_one, .variant = BITS_ADD},
    {"bvdec", "W", by_one, .variant = BITS_SUB},
    {"bvrol", "WW", rotation_by_term, .variant = TO_THE_LEFT},
    {"bvror", "WW", rotation_by_term, .variant = TO_THE_RIGHT},
    {.name = NULL},
};
