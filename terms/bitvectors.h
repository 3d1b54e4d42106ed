/* Bit-vectors, as SMT-LIB 2.7 defines them. A value is a VALUE_NUMBER: the unsigned number that the
 * bits spell. Bit 0 is the least significant.
 *
 * Operators that only abbreviate others have a builder, but no `bits_op`. So do the orders: as in
 * arithmetic, a < b is (not (<= b a)).
 */
#ifndef SONDE_TERMS_BITVECTORS_H
#define SONDE_TERMS_BITVECTORS_H

#include "terms/model.h"
#include "terms/sorts.h"

/* Users may write sorts up to this width. The overflow predicates make terms of twice as much. */
enum { MAX_BITS_WIDTH = 1 << 16 };

typedef enum {
    /* Two operands of the result's width. */
    BITS_AND,
    BITS_OR,
    BITS_XOR,
    BITS_ADD,
    BITS_SUB,
    BITS_MUL,
    BITS_UDIV, /* by zero: all ones */
    BITS_UREM, /* by zero: the dividend */
    BITS_SDIV, /* these three are defined through those two */
    BITS_SREM,
    BITS_SMOD,
    BITS_SHL,
    BITS_LSHR,
    BITS_ASHR,

    /* Formulas on two operands of one width. */
    BITS_ULE,
    BITS_SLE,

    BITS_NOT,
    BITS_NEG,
    BITS_CONCAT, /* of two or more, the most significant first */
    BITS_SIGN_EXTEND,
    BITS_FROM_INT, /* modulo 2^width */
    BITS_TO_INT,   /* unsigned */
    BITS_OP_COUNT
} bits_op;

sort sort_bits(term_store *ts, uint32_t width);

/* 0 for a sort of another kind. */
static inline uint32_t sort_width(const term_store *ts, sort s)
{
    return s < FIRST_USER_SORT ? 0 : ts->sorts.items[s - FIRST_USER_SORT].width;
}

static inline uint32_t term_width(const term_store *ts, term t)
{
    return sort_width(ts, sort_of(ts, t));
}

static inline bool sort_is_bits(const term_store *ts, sort s)
{
    return sort_width(ts, s) > 0;
}

static inline bool term_is_bits_op(const term_store *ts, term t, bits_op op)
{
    return kind_of(ts, t) == TERM_BITS_OP && term_data(ts, t) == op;
}

/* Whether it is an equation or an order of two bit-vectors. */
static inline bool term_compares_bits(const term_store *ts, term t)
{
    if (kind_of(ts, t) == TERM_EQ)
        return term_width(ts, term_arg(ts, t, 0)) > 0;
    return kind_of(ts, t) == TERM_BITS_OP && sort_of(ts, t) == SORT_BOOL;
}

/* Whether it is a constant bit-vector; `term_number_value` then reads its number. */
static inline bool bits_are_known(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_BITS;
}

bool bits_are_ones(const term_store *ts, term t);

static inline bool bits_are_zeros(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_BITS && num_is_zero(term_number_value(ts, t));
}

/* ---- Builders, in build_bits.c ---- */

term term_bits(term_store *ts, uint32_t width, num n); /* any integer, modulo 2^width */

/* An operator up to BITS_SLE. */
term term_bits_op(term_store *ts, bits_op op, term a, term b);

term term_bits_not(term_store *ts, term a);
term term_bits_neg(term_store *ts, term a);
term term_bits_concat(term_store *ts, const term *parts, uint32_t count);
term term_bits_join(term_store *ts, term high, term low);
term term_extract(term_store *ts, term a, uint32_t low, uint32_t width);
term term_bit_is_set(term_store *ts, term a, uint32_t index);

/* To `width`, which is no less than the operand's. */
term term_zero_extend(term_store *ts, term a, uint32_t width);
term term_sign_extend(term_store *ts, term a, uint32_t width);

term term_bits_from_int(term_store *ts, term n, uint32_t width);
term term_bits_to_int(term_store *ts, term a);
term term_bits_to_signed_int(term_store *ts, term a);

/* Whether BITS_ADD, BITS_SUB, BITS_MUL or BITS_SDIV gives another number than it would on integers.
 */
term term_bits_overflow(term_store *ts, bits_op op, bool is_signed, term a, term b);

/* ---- For the tables of operators and sorts ---- */

/* The meaning of an operator up to BITS_SLE, on operands of the width. A formula gives 1 or 0. */
num bits_compute(arena *a, bits_op op, uint32_t width, num x, num y);

extern const operator_variant bits_operators[BITS_OP_COUNT + 1];
extern const sort_methods bits_sort_methods;

term bits_build(term_store *ts, const term_node *head, const term *args);
value bits_eval(model *m, term t, const value *args);
void bits_write_operator(text *out, const term_store *ts, term t);

#endif
