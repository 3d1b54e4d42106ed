#include "theories/bitvectors/rewrite.h"

#include "base/num_bits.h"
#include "checkers/formulas/formulas.h"
#include "terms/build.h"

#include <assert.h>

enum {
    MAX_DEPTH = 8,   /* of the recursion of one rewrite */
    MAX_PIECES = 32, /* into which an operator on concatenations is cut */
};

/* ---- Vectors of one bit ----
 *
 * Their normal form is (ite formula #b1 #b0), unless the formula only tests a bit.
 */

static bool is_choice_of_constants(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_ITE && bits_are_known(ts, term_arg(ts, t, 1)) &&
           bits_are_known(ts, term_arg(ts, t, 2));
}

static term as_formula(term_store *ts, term bit)
{
    if (!is_choice_of_constants(ts, bit))
        return term_bit_is_set(ts, bit, 0);
    return term_signed(ts, term_arg(ts, bit, 0), bits_are_zeros(ts, term_arg(ts, bit, 2)));
}

static term as_bit(term_store *ts, term formula)
{
    term one = term_bits(ts, 1, NUM_ONE);
    for (uint32_t i = 0; i < 2 && kind_of(ts, formula) == TERM_EQ; i++)
        if (term_arg(ts, formula, i) == one)
            return term_arg(ts, formula, 1 - i);
    return term_ite(ts, formula, one, term_bits(ts, 1, NUM_ZERO));
}

/* NO_TERM if the operator is no connective. */
static term as_connective(term_store *ts, term t)
{
    const term *args = term_args(ts, t);
    if (kind_of(ts, t) == TERM_ITE) {
        term then = as_formula(ts, args[1]);
        return term_ite(ts, args[0], then, as_formula(ts, args[2]));
    }
    bits_op op = (bits_op)term_data(ts, t);
    if (kind_of(ts, t) != TERM_BITS_OP || (op > BITS_MUL && op != BITS_NOT && op != BITS_NEG))
        return NO_TERM;
    term first = as_formula(ts, args[0]);
    if (op == BITS_NOT || op == BITS_NEG)
        return term_signed(ts, first, op == BITS_NEG);
    term second = as_formula(ts, args[1]);
    if (op == BITS_AND || op == BITS_MUL)
        return term_and(ts, first, second);
    return op == BITS_OR ? term_or(ts, first, second) : term_xor(ts, first, second);
}

/* The side of an equation with a constant of one bit, or NO_TERM. */
static term tested_bit(const term_store *ts, term formula, term *constant)
{
    if (kind_of(ts, formula) != TERM_EQ || term_width(ts, term_arg(ts, formula, 0)) != 1)
        return NO_TERM;
    const term *sides = term_args(ts, formula);
    *constant = sides[!bits_are_known(ts, sides[0])];
    return bits_are_known(ts, *constant) ? sides[bits_are_known(ts, sides[0])] : NO_TERM;
}

term expose_fact(term_store *ts, term fact)
{
    bool is_negated = kind_of(ts, fact) == TERM_NOT;
    term constant, t = is_negated ? term_arg(ts, fact, 0) : fact;
    const term *args = term_args(ts, t);
    term bit = tested_bit(ts, t, &constant);
    if (bit == NO_TERM) {
        for (uint32_t i = 0; i < 2 && kind_of(ts, fact) == TERM_EQ; i++) {
            bit = tested_bit(ts, args[i], &constant);
            if (bit != NO_TERM && kind_of(ts, bit) == TERM_VAR &&
                kind_of(ts, args[1 - i]) != TERM_VAR)
                return term_eq(ts, bit,
                               term_ite(ts, args[1 - i], constant, term_bits_not(ts, constant)));
        }
        return fact;
    }
    constant = is_negated ? term_bits_not(ts, constant) : constant;
    bool is_set = !bits_are_zeros(ts, constant);
    args = term_args(ts, bit);
    if (is_choice_of_constants(ts, bit))
        return term_signed(ts, as_formula(ts, bit), is_set);
    if (term_is_bits_op(ts, bit, BITS_NOT))
        return term_eq(ts, args[0], term_bits_not(ts, constant));
    if (!term_is_bits_op(ts, bit, is_set ? BITS_AND : BITS_OR))
        return term_eq(ts, bit, constant);
    term first = term_eq(ts, args[0], constant);
    return term_and(ts, first, term_eq(ts, args[1], constant));
}

/* ---- Equations ---- */

static term rewrite_equation(bits_rewriter *r, term a, term b, uint32_t depth);

static bool has_few_parts(const term_store *ts, term t)
{
    return term_is_bits_op(ts, t, BITS_CONCAT) && term_arity(ts, t) <= MAX_PIECES;
}

static term equal_by_parts(bits_rewriter *r, term concat, term other, uint32_t depth)
{
    term_store *ts = r->terms;
    term all = TRUE_TERM;
    uint32_t end = term_width(ts, concat);
    for (uint32_t i = 0; i < term_arity(ts, concat) && all != FALSE_TERM; i++) {
        term part = term_arg(ts, concat, i);
        end -= term_width(ts, part);
        term slice = term_extract(ts, other, end, term_width(ts, part));
        all = term_and(ts, all, rewrite_equation(r, part, slice, depth));
    }
    return all;
}

/* NO_TERM if there is no rule. */
static term equal_to_constant(bits_rewriter *r, term a, term constant, uint32_t depth)
{
    term_store *ts = r->terms;
    const term *args = term_args(ts, a);
    if (kind_of(ts, a) == TERM_ITE &&
        (bits_are_known(ts, args[1]) || bits_are_known(ts, args[2]))) {
        term open = bits_are_known(ts, args[1]) ? args[2] : args[1];
        if (kind_of(ts, open) == TERM_ITE && !is_choice_of_constants(ts, open))
            return NO_TERM;
        term then = rewrite_equation(r, args[1], constant, depth);
        return term_ite(ts, args[0], then, rewrite_equation(r, args[2], constant, depth));
    }
    if (has_few_parts(ts, a))
        return equal_by_parts(r, a, constant, depth);
    if (term_is_bits_op(ts, a, BITS_NOT))
        return rewrite_equation(r, args[0], term_bits_not(ts, constant), depth);
    if (term_is_bits_op(ts, a, BITS_XOR) &&
        (bits_are_known(ts, args[1]) || bits_are_zeros(ts, constant)))
        return rewrite_equation(r, args[0], term_bits_op(ts, BITS_XOR, args[1], constant), depth);
    if (!term_is_bits_op(ts, a, BITS_SIGN_EXTEND))
        return NO_TERM;
    term narrow = term_extract(ts, constant, 0, term_width(ts, args[0]));
    if (term_sign_extend(ts, narrow, term_width(ts, a)) != constant)
        return FALSE_TERM;
    return rewrite_equation(r, args[0], narrow, depth);
}

static bool may_be_sum(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_BITS_OP && term_data(ts, t) >= BITS_ADD &&
           term_data(ts, t) <= BITS_MUL;
}

static term rewrite_equation(bits_rewriter *r, term a, term b, uint32_t depth)
{
    term_store *ts = r->terms;
    if (a == b || depth++ == MAX_DEPTH || (bits_are_known(ts, a) && bits_are_known(ts, b)))
        return term_eq(ts, a, b);
    if (term_width(ts, a) == 1) {
        term left = as_formula(ts, a);
        return term_eq(ts, left, as_formula(ts, b));
    }
    term sides[] = {bits_are_known(ts, a) ? b : a, bits_are_known(ts, a) ? a : b};
    term simpler = NO_TERM;
    if (bits_are_known(ts, sides[1]))
        simpler = equal_to_constant(r, sides[0], sides[1], depth);
    else if (has_few_parts(ts, a) && !may_be_sum(ts, b))
        simpler = equal_by_parts(r, a, b, depth);
    else if (has_few_parts(ts, b) && !may_be_sum(ts, a))
        simpler = equal_by_parts(r, b, a, depth);
    if (simpler != NO_TERM)
        return simpler;
    if ((may_be_sum(ts, a) || may_be_sum(ts, b)) && cancel_addends(r, sides))
        return rewrite_equation(r, sides[0], sides[1], depth);
    return term_eq(ts, a, b);
}

/* ---- Operators that only move bits ---- */

static term shifted_right(term_store *ts, term a, uint32_t places, bool is_signed)
{
    uint32_t width = term_width(ts, a);
    if (places >= width && !is_signed)
        return term_bits(ts, width, NUM_ZERO);
    places = places < width ? places : width - 1;
    term kept = term_extract(ts, a, places, width - places);
    return is_signed ? term_sign_extend(ts, kept, width) : term_zero_extend(ts, kept, width);
}

/* Of `a op n`. NO_TERM if it needs gates. */
static term moved_by_constant(term_store *ts, bits_op op, term a, num n)
{
    uint32_t width = term_width(ts, a);
    uint32_t places = num_less(n, num_of(width)) ? (uint32_t)n.top : width;
    if (op == BITS_SHL)
        return shifted_left(ts, a, places);
    if (op == BITS_LSHR || op == BITS_ASHR)
        return shifted_right(ts, a, places, op == BITS_ASHR);
    if ((op != BITS_UDIV && op != BITS_UREM) || num_count_ones(n) != 1)
        return NO_TERM;
    places = num_trailing_zeros(n);
    if (op == BITS_UDIV)
        return shifted_right(ts, a, places, false);
    if (places == 0)
        return term_bits(ts, width, NUM_ZERO);
    return term_zero_extend(ts, term_extract(ts, a, 0, places), width);
}

/* How many bits from `low` on are in one part of a concatenation, and if that is a constant, in one
 * run of zeros or ones. `is_run` says whether it is. */
static uint32_t piece_at(const term_store *ts, term t, uint32_t low, bool *is_run)
{
    if (term_is_bits_op(ts, t, BITS_CONCAT)) {
        const term *part = term_args(ts, t) + term_arity(ts, t) - 1;
        for (; low >= term_width(ts, *part); part--)
            low -= term_width(ts, *part);
        t = *part;
    }
    *is_run = bits_are_known(ts, t);
    if (!*is_run)
        return term_width(ts, t) - low;
    num n = term_number_value(ts, t);
    if (num_bits(n) <= low || num_is_zero(n))
        return term_width(ts, t) - low;
    uint32_t end = low + 1;
    while (end < term_width(ts, t) && num_bit(n, end) == num_bit(n, low))
        end++;
    return end - low;
}

/* A mask, or words that do not overlap, as a concatenation of slices; otherwise NO_TERM. */
static term by_pieces(term_store *ts, bits_op op, term a, term b)
{
    term pieces[MAX_PIECES];
    uint32_t first = MAX_PIECES;
    for (uint32_t low = 0, size = 0; low < term_width(ts, a); low += size) {
        bool a_is_run, b_is_run;
        uint32_t a_size = piece_at(ts, a, low, &a_is_run), b_size = piece_at(ts, b, low, &b_is_run);
        if (first == 0 || (!a_is_run && !b_is_run))
            return NO_TERM;
        size = a_size < b_size ? a_size : b_size;
        term left = term_extract(ts, a, low, size), right = term_extract(ts, b, low, size);
        if (op >= BITS_XOR && !bits_are_zeros(ts, left) && !bits_are_zeros(ts, right))
            return NO_TERM;
        pieces[--first] = term_bits_op(ts, op, left, right);
    }
    return term_bits_concat(ts, pieces + first, MAX_PIECES - first);
}

static bool has_pieces(const term_store *ts, term t)
{
    return bits_are_known(ts, t) || term_is_bits_op(ts, t, BITS_CONCAT);
}

/* ---- By operator ---- */

/* An operator whose only open operand chooses between two constants is itself such a choice. */
static term lift_choice(term_store *ts, term t)
{
    term then[2], otherwise[2], condition = NO_TERM;
    if (term_arity(ts, t) > 2)
        return NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        term operand = then[i] = otherwise[i] = term_arg(ts, t, i);
        if (bits_are_known(ts, operand))
            continue;
        if (!is_choice_of_constants(ts, operand) || condition != NO_TERM)
            return NO_TERM;
        condition = term_arg(ts, operand, 0);
        then[i] = term_arg(ts, operand, 1);
        otherwise[i] = term_arg(ts, operand, 2);
    }
    term first = term_rebuild(ts, t, then);
    return term_ite(ts, condition, first, term_rebuild(ts, t, otherwise));
}

static term rewrite_operator(bits_rewriter *r, term t)
{
    term_store *ts = r->terms;
    bits_op op = (bits_op)term_data(ts, t);
    const term *args = term_args(ts, t);
    term simpler = NO_TERM;
    if (op == BITS_ULE || op == BITS_SLE)
        return rewrite_order(r, t);
    if (op >= BITS_UDIV && op <= BITS_ASHR && bits_are_known(ts, args[1]))
        simpler = moved_by_constant(ts, op, args[0], term_number_value(ts, args[1]));
    else if (op <= BITS_ADD && (has_pieces(ts, args[0]) || has_pieces(ts, args[1])))
        simpler = by_pieces(ts, op, args[0], args[1]);
    if (simpler != NO_TERM)
        return simpler;
    return may_be_sum(ts, t) || op == BITS_NEG ? normalize_sum(r, t) : t;
}

static term rewrite_word(bits_rewriter *r, term t)
{
    term_store *ts = r->terms;
    if (kind_of(ts, t) != TERM_BITS_OP && kind_of(ts, t) != TERM_EXTRACT)
        return t;
    term choice = lift_choice(ts, t);
    if (choice != NO_TERM)
        return choice;
    return kind_of(ts, t) == TERM_BITS_OP ? rewrite_operator(r, t) : t;
}

static term apply_rules(bits_rewriter *r, term t)
{
    term_store *ts = r->terms;
    arena_clear(&r->numbers);
    if (kind_of(ts, t) == TERM_EQ)
        return rewrite_equation(r, term_arg(ts, t, 0), term_arg(ts, t, 1), 0);
    if (kind_of(ts, t) == TERM_SELECT)
        return rewrite_read(r, t);
    term formula = term_width(ts, t) == 1 ? as_connective(ts, t) : NO_TERM;
    return formula != NO_TERM ? as_bit(ts, formula) : rewrite_word(r, t);
}

term rewrite_bits(bits_rewriter *r, term t)
{
    term result = apply_rules(r, t);
    assert(rewrite_keeps_value(r->terms, t, result));
    return result;
}
