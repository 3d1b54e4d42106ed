/* Making terms. Operands must be well sorted: readers check that, and debug builds assert it.
 *
 * Builders fold constants and drop what is trivial, in time proportional to the operand count.
 * They neither flatten nor reorder sums and connectives, so a term stays close to what the user
 * wrote; deeper rewriting is the preprocessor's job. Operand arrays are copied and not changed.
 */
#ifndef SONDE_TERMS_BUILD_H
#define SONDE_TERMS_BUILD_H

#include "terms/term.h"

/* A new variable each time, whatever its name. The name is copied, and may be null. */
term term_var(term_store *ts, sort s, const char *name);

typedef enum {
    SKOLEM_BY_ZERO = 1, /* the result of a division by zero; key: the term kind */
    SKOLEM_WRONG_FIELD, /* a field of a value that another constructor made */
    SKOLEM_DEFINED,     /* when a recursive function has a value; key: the function */
    SKOLEM_ARRAY,
    SKOLEM_STRING,
    SKOLEM_OTHER,
} skolem_role;

/* A nameless variable, the same one whenever the role, keys and sort are. */
term term_skolem(term_store *ts, sort s, skolem_role role, uint32_t key1, uint32_t key2);

static inline term term_bool(bool truth)
{
    return truth ? TRUE_TERM : FALSE_TERM;
}

term term_number(term_store *ts, sort s, num n); /* copies n; also a bit-vector that n fits */
term term_int(term_store *ts, int64_t n);
term term_string(term_store *ts, const uint32_t *code_points, uint32_t length);
term term_element(term_store *ts, sort declared, uint32_t index);

term term_not(term_store *ts, term a);
term term_all(term_store *ts, const term *args, uint32_t count);
term term_any(term_store *ts, const term *args, uint32_t count);
term term_and(term_store *ts, term a, term b);
term term_or(term_store *ts, term a, term b);
term term_implies(term_store *ts, term a, term b);
term term_xor(term_store *ts, term a, term b);
term term_ite(term_store *ts, term condition, term then, term otherwise);
term term_eq(term_store *ts, term a, term b);
term term_ne(term_store *ts, term a, term b);
term term_distinct(term_store *ts, const term *args, uint32_t count);

static inline term term_signed(term_store *ts, term formula, bool positive)
{
    return positive ? formula : term_not(ts, formula);
}

term term_le(term_store *ts, term a, term b);
term term_lt(term_store *ts, term a, term b);
term term_ge(term_store *ts, term a, term b);
term term_gt(term_store *ts, term a, term b);
term term_sum(term_store *ts, const term *args, uint32_t count);
term term_add(term_store *ts, term a, term b);
term term_sub(term_store *ts, term a, term b);
term term_neg(term_store *ts, term a);
term term_mul(term_store *ts, term a, term b);
term term_scale(term_store *ts, num factor, term a);
term term_abs(term_store *ts, term a);
term term_to_int(term_store *ts, term a);
term term_to_real(term_store *ts, term a);
term term_is_int(term_store *ts, term a);

/* `kind` is TERM_DIV, TERM_INT_DIV or TERM_MOD. The result at a zero divisor is fixed. */
term term_divide(term_store *ts, term_kind kind, term a, term b);

/* As SMT-LIB has it: at a zero divisor, an unspecified function of the dividend. */
term term_divide_open(term_store *ts, term_kind kind, term a, term b);

/* Converts an Int where a Real is expected; otherwise `a` already has the sort. */
term term_coerce(term_store *ts, term a, sort expected);

/* Takes as many operands as the function has parameters, and coerces them. */
term term_apply(term_store *ts, term function, const term *args);

/* Any operator but a leaf, simplified as its builder would. The head gives its kind, arity and
 * data, and its sort if it `needs_sort`. */
term term_build(term_store *ts, const term_node *head, const term *args);

/* The operator of `t` on other operands. */
term term_rebuild(term_store *ts, term t, const term *args);

/* ---- For builders ---- */

/* Room for folding constants. The numbers that an earlier builder left there die. */
static inline arena *fresh_numbers(term_store *ts)
{
    arena_clear(&ts->folding);
    return &ts->folding;
}

/* The term with exactly this structure. */
term term_intern(term_store *ts, term_kind kind, sort s, uint32_t data, const term *args,
                 uint32_t count);

#endif
