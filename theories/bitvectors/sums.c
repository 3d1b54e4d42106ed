/* Linear sums of bit-vectors. The normal form adds multiples of its leaves from the oldest on, then
 * subtracts others, and adds its constant last. */
#include "base/num_bits.h"
#include "terms/build.h"
#include "theories/bitvectors/rewrite.h"

/* How many operators one reading opens. Each level of a deep sum is read anew. */
enum { MAX_OPENED = 32 };

term shifted_left(term_store *ts, term a, uint32_t places)
{
    uint32_t width = term_width(ts, a);
    if (places == 0)
        return a;
    if (places >= width)
        return term_bits(ts, width, NUM_ZERO);
    term kept = term_extract(ts, a, 0, width - places);
    return term_bits_join(ts, kept, term_bits(ts, places, NUM_ZERO));
}

/* ---- Reading ---- */

/* The number of powers of two that must be added or subtracted to make n (Reitwiesner, 1960). */
static uint32_t weight_of(bits_rewriter *r, num n)
{
    arena *a = &r->numbers;
    if (num_is_small_int(n) && n.top >= -1 && n.top <= 1)
        return n.top != 0;
    n = num_abs(a, n);
    num half = num_shift_right(a, n, 1);
    return num_count_ones(num_bit_xor(a, half, num_add(a, n, half)));
}

/* Coefficients are kept as signed numbers, which are mostly small. */
static num reduced(bits_rewriter *r, num n)
{
    if (num_bits(n) < r->width)
        return n;
    return num_wrap_signed(&r->numbers, n, r->width);
}

static void add_pending(bits_rewriter *r, num factor, term t)
{
    if (kind_of(r->terms, t) == TERM_BITS) {
        num n = reduced(r, term_number_value(r->terms, t));
        r->constant = reduced(r, num_add_product(&r->numbers, r->constant, factor, n));
        return;
    }
    vec_each (part, &r->pending) {
        if (part->leaf == t) {
            part->coefficient = reduced(r, num_add(&r->numbers, part->coefficient, factor));
            return;
        }
    }
    vec_push(r->pool, &r->pending, (linear_part){reduced(r, factor), t});
}

/* The term that `shifted_left` made this one of, or NO_TERM. */
static term unshifted(const term_store *ts, term concat)
{
    term kept = term_arg(ts, concat, 0);
    if (term_arity(ts, concat) != 2 || !bits_are_zeros(ts, term_arg(ts, concat, 1)) ||
        kind_of(ts, kept) != TERM_EXTRACT || term_data(ts, kept) != 0)
        return NO_TERM;
    return sort_of(ts, term_arg(ts, kept, 0)) == sort_of(ts, concat) ? term_arg(ts, kept, 0)
                                                                     : NO_TERM;
}

/* False if the term is a leaf. */
static bool open_part(bits_rewriter *r, linear_part part)
{
    const term_store *ts = r->terms;
    arena *a = &r->numbers;
    if (kind_of(ts, part.leaf) != TERM_BITS_OP)
        return false;
    const term *args = term_args(ts, part.leaf);
    bits_op op = (bits_op)term_data(ts, part.leaf);
    num factor = part.coefficient;
    if (op == BITS_ADD || op == BITS_SUB) {
        add_pending(r, factor, args[0]);
        add_pending(r, op == BITS_SUB ? num_neg(a, factor) : factor, args[1]);
        r->adders++;
    } else if (op == BITS_NEG || op == BITS_NOT) {
        add_pending(r, num_neg(a, factor), args[0]);
        if (op == BITS_NOT)
            r->constant = reduced(r, num_sub(a, r->constant, factor));
        r->adders += op == BITS_NEG;
    } else if (op == BITS_MUL && kind_of(ts, args[1]) == TERM_BITS) {
        num multiple = reduced(r, term_number_value(ts, args[1]));
        add_pending(r, num_mul(a, factor, multiple), args[0]);
        r->adders += weight_of(r, multiple) - (num_sign(multiple) > 0);
    } else if (op == BITS_CONCAT && unshifted(ts, part.leaf) != NO_TERM) {
        add_pending(r, num_shift_left(a, factor, term_width(ts, args[1])),
                    unshifted(ts, part.leaf));
    } else {
        return false;
    }
    return true;
}

static linear_part take_newest(bits_rewriter *r)
{
    linear_part *newest = r->pending.items;
    vec_each (part, &r->pending)
        newest = part->leaf > newest->leaf ? part : newest;
    linear_part taken = *newest;
    *newest = vec_pop(&r->pending);
    return taken;
}

/* a - b, or a. Terms are opened newest first, so each is met once. `parts` ends with the oldest. */
static void read_sum(bits_rewriter *r, term a, term b)
{
    r->width = term_width(r->terms, a);
    r->parts.count = r->pending.count = r->adders = 0;
    r->constant = NUM_ZERO;
    add_pending(r, NUM_ONE, a);
    if (b != NO_TERM)
        add_pending(r, NUM_MINUS_ONE, b);
    for (uint32_t opened = 0; r->pending.count > 0;) {
        linear_part part = take_newest(r);
        env_charge(r->pool->env, 4);
        if (num_is_zero(part.coefficient))
            continue;
        if (opened < MAX_OPENED && open_part(r, part))
            opened++;
        else
            vec_push(r->pool, &r->parts, part);
    }
}

/* ---- Writing ---- */

static uint32_t count_addends(bits_rewriter *r)
{
    uint32_t count = !num_is_zero(r->constant);
    vec_each (part, &r->parts)
        count += weight_of(r, part->coefficient);
    return count;
}

static term multiple_of(bits_rewriter *r, linear_part part)
{
    num size = num_abs(&r->numbers, part.coefficient);
    if (num_count_ones(size) == 1)
        return shifted_left(r->terms, part.leaf, num_trailing_zeros(size));
    return term_bits_op(r->terms, BITS_MUL, part.leaf, term_bits(r->terms, r->width, size));
}

/* Applies `op` to the total and each multiple whose coefficient has the sign. */
static term fold_parts(bits_rewriter *r, term total, bits_op op, int sign)
{
    for (uint32_t i = r->parts.count; i-- > 0;)
        if (num_sign(r->parts.items[i].coefficient) == sign)
            total = term_bits_op(r->terms, op, total, multiple_of(r, r->parts.items[i]));
    return total;
}

static term plus_constant(bits_rewriter *r, term t, num n)
{
    return term_bits_op(r->terms, BITS_ADD, t, term_bits(r->terms, r->width, n));
}

term normalize_sum(bits_rewriter *r, term t)
{
    term_store *ts = r->terms;
    read_sum(r, t, NO_TERM);
    if (r->parts.count > (uint32_t)r->pool->env->options.bits_sum ||
        count_addends(r) > r->adders + 1)
        return t;
    term zero = term_bits(ts, r->width, NUM_ZERO);
    term added = fold_parts(r, zero, BITS_ADD, 1);
    if (added != zero)
        return plus_constant(r, fold_parts(r, added, BITS_SUB, -1), r->constant);
    /* c - x is (not x) + (c + 1), which spares an adder. */
    term flipped = term_bits_not(ts, fold_parts(r, zero, BITS_ADD, -1));
    return plus_constant(r, flipped, num_add(&r->numbers, r->constant, NUM_ONE));
}

bool cancel_addends(bits_rewriter *r, term sides[2])
{
    read_sum(r, sides[0], sides[1]);
    uint32_t addends = count_addends(r);
    if (r->parts.count > 0 &&
        (addends >= r->adders + 2 || (addends > 2 && 2 * addends > r->adders + 2)))
        return false;
    term zero = term_bits(r->terms, r->width, NUM_ZERO);
    sides[0] = fold_parts(r, zero, BITS_ADD, 1);
    sides[1] = fold_parts(r, zero, BITS_ADD, -1);
    if (sides[0] == zero)
        sides[0] = plus_constant(r, zero, r->constant);
    else
        sides[1] = plus_constant(r, sides[1], num_neg(&r->numbers, r->constant));
    return true;
}
