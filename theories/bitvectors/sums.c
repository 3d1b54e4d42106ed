/* Sums of bit-vectors. A constant is moved to the outside, and a sum that equals an earlier one
 * becomes that one. Otherwise it keeps its shape, since other terms often read its partial sums. */
#include "base/num_bits.h"
#include "base/sort.h"
#include "terms/build.h"
#include "theories/bitvectors/rewrite.h"

/* How many operators one reading opens. Each level of a deep sum is read anew. */
enum { MAX_OPENED = 64, MAX_FACTORS = 8 };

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

/* A narrow one needs no big number, which a build may lack. */
static num times(bits_rewriter *r, num x, num y)
{
    arena *a = &r->numbers;
    return reduced(r, r->width < 64 ? bits_compute(a, BITS_MUL, r->width, x, y) : num_mul(a, x, y));
}

static void add_part(bits_rewriter *r, bits_part_vec *parts, linear_part added)
{
    vec_each (part, parts) {
        if (part->leaf != added.leaf)
            continue;
        part->coefficient = reduced(r, num_add(&r->numbers, part->coefficient, added.coefficient));
        if (num_is_zero(part->coefficient))
            *part = vec_pop(parts);
        return;
    }
    added.coefficient = reduced(r, added.coefficient);
    if (!num_is_zero(added.coefficient))
        vec_push(r->pool, parts, added);
}

static void add_pending(bits_rewriter *r, num factor, term t)
{
    if (kind_of(r->terms, t) == TERM_BITS) {
        num n = reduced(r, term_number_value(r->terms, t));
        r->constant = reduced(r, num_add(&r->numbers, r->constant, times(r, factor, n)));
        return;
    }
    add_part(r, &r->pending, (linear_part){factor, t});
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
        add_pending(r, times(r, factor, multiple), args[0]);
        r->adders += weight_of(r, multiple) - (num_sign(multiple) > 0);
    } else if (op == BITS_CONCAT && unshifted(ts, part.leaf) != NO_TERM) {
        num multiple = num_shift_left(a, NUM_ONE, term_width(ts, args[1]));
        add_pending(r, times(r, factor, multiple), unshifted(ts, part.leaf));
    } else {
        return false;
    }
    return true;
}

/* Multiplies out one factor that is a sum, or else sorts the factors. False if there is no change.
 */
static bool open_product(bits_rewriter *r, linear_part part)
{
    term_store *ts = r->terms;
    term factors[MAX_FACTORS] = {part.leaf};
    uint32_t count = 1;
    for (uint32_t i = 0; i < count; i++) {
        while (count < MAX_FACTORS && term_is_bits_op(ts, factors[i], BITS_MUL)) {
            factors[count++] = term_arg(ts, factors[i], 1);
            factors[i] = term_arg(ts, factors[i], 0);
        }
    }
    sort_indices(factors, count);
    term rest = term_bits(ts, r->width, NUM_ONE), sum = NO_TERM;
    for (const term *f = factors; f < factors + count; f++) {
        if (kind_of(ts, *f) == TERM_BITS)
            part.coefficient = times(r, part.coefficient, term_number_value(ts, *f));
        else if (!sum && (term_is_bits_op(ts, *f, BITS_ADD) || term_is_bits_op(ts, *f, BITS_SUB)))
            sum = *f;
        else
            rest = term_bits_op(ts, BITS_MUL, rest, *f);
    }
    if (!sum && rest != part.leaf)
        add_pending(r, part.coefficient, rest);
    for (uint32_t i = 0; sum && i < 2; i++) {
        bool subtracts = i == 1 && term_data(ts, sum) == BITS_SUB;
        add_pending(r, subtracts ? num_neg(&r->numbers, part.coefficient) : part.coefficient,
                    term_bits_op(ts, BITS_MUL, rest, term_arg(ts, sum, i)));
    }
    return rest != part.leaf;
}

/* A remainder is the dividend less a multiple of the divisor, also if that is zero. */
static bool open_remainder(bits_rewriter *r, linear_part part)
{
    term_store *ts = r->terms;
    bool is_signed = term_is_bits_op(ts, part.leaf, BITS_SREM);
    if (!is_signed && !term_is_bits_op(ts, part.leaf, BITS_UREM))
        return false;
    const term *args = term_args(ts, part.leaf);
    term quotient = term_bits_op(ts, is_signed ? BITS_SDIV : BITS_UDIV, args[0], args[1]);
    add_pending(r, part.coefficient, args[0]);
    add_pending(r, num_neg(&r->numbers, part.coefficient),
                term_bits_op(ts, BITS_MUL, quotient, args[1]));
    return true;
}

static bool open_any(bits_rewriter *r, linear_part part, bool multiplies_out)
{
    if (multiplies_out && term_is_bits_op(r->terms, part.leaf, BITS_MUL))
        return open_product(r, part);
    return open_part(r, part) || (multiplies_out && open_remainder(r, part));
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

/* a - b, or a. Terms are opened newest first, so each is met once. `parts` ends with the oldest,
 * unless it `multiplies_out`. */
static void read_sum(bits_rewriter *r, term a, term b, bool multiplies_out)
{
    r->width = term_width(r->terms, a);
    r->parts.count = r->pending.count = r->adders = 0;
    r->constant = NUM_ZERO;
    add_pending(r, NUM_ONE, a);
    if (b != NO_TERM)
        add_pending(r, NUM_MINUS_ONE, b);
    for (uint32_t opened = 0; r->pending.count > 0;) {
        linear_part part = take_newest(r);
        env_charge(r->pool->env, 4 + r->pending.count / 4);
        if (opened < MAX_OPENED && open_any(r, part, multiplies_out))
            opened++;
        else if (multiplies_out)
            add_part(r, &r->parts, part);
        else
            vec_push(r->pool, &r->parts, part);
    }
}

/* ---- Writing ---- */

static uint32_t count_addends(bits_rewriter *r)
{
    uint32_t count = 0;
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

/* The sum that was read, from its parts. */
static term rebuilt_sum(bits_rewriter *r)
{
    term zero = term_bits(r->terms, r->width, NUM_ZERO);
    term added = fold_parts(r, zero, BITS_ADD, 1);
    if (added != zero)
        return plus_constant(r, fold_parts(r, added, BITS_SUB, -1), r->constant);
    /* c - x is (not x) + (c + 1), which spares an adder. */
    term flipped = term_bits_not(r->terms, fold_parts(r, zero, BITS_ADD, -1));
    return plus_constant(r, flipped, num_add(&r->numbers, r->constant, NUM_ONE));
}

/* ---- The normal form ---- */

term without_offset(const term_store *ts, term t, num *offset)
{
    bool has_offset =
        term_is_bits_op(ts, t, BITS_ADD) && kind_of(ts, term_arg(ts, t, 1)) == TERM_BITS;
    term constant = has_offset ? term_arg(ts, t, 1) : t;
    *offset = kind_of(ts, constant) == TERM_BITS ? term_number_value(ts, constant) : NUM_ZERO;
    if (has_offset)
        return term_arg(ts, t, 0);
    return kind_of(ts, t) == TERM_BITS ? NO_TERM : t;
}

/* The operator of `t` on its operands without their offsets, and the offset that they add up to. */
static term move_offsets_out(bits_rewriter *r, term t, num *offset)
{
    term_store *ts = r->terms;
    bits_op op = (bits_op)term_data(ts, t);
    term bases[2] = {NO_TERM, NO_TERM}, zero = term_bits(ts, term_width(ts, t), NUM_ZERO);
    num offsets[2] = {NUM_ZERO, NUM_ZERO};
    for (uint32_t i = 0; i < term_arity(ts, t); i++) {
        uint32_t side = op == BITS_NEG ? 1 : i;
        bases[side] = without_offset(ts, term_arg(ts, t, i), &offsets[side]);
    }
    op = op == BITS_NEG ? BITS_SUB : op;
    if (op == BITS_MUL && bases[1] != NO_TERM) {
        *offset = NUM_ZERO;
        return t;
    }
    *offset = bits_compute(&r->numbers, op, term_width(ts, t), offsets[0], offsets[1]);
    if (op == BITS_MUL)
        return term_bits_op(ts, op, bases[0], term_arg(ts, t, 1));
    return term_bits_op(ts, op, bases[0] ? bases[0] : zero, bases[1] ? bases[1] : zero);
}

/* An earlier sum that differs from the one just read only by `r->constant`; or else that one, which
 * is remembered. */
static term first_of_its_kind(bits_rewriter *r, term sum)
{
    uint64_t hash = 0;
    vec_each (part, &r->parts)
        hash = hash_mix(hash_mix(hash, part->leaf), num_hash(part->coefficient));
    term earlier = map_get(&r->sums, hash);
    if (earlier == MAP_NONE) {
        map_add(r->pool, &r->sums, hash, sum);
        vec_push(r->pool, &r->hashes, hash);
    } else if (earlier != sum && sort_of(r->terms, earlier) == sort_of(r->terms, sum)) {
        read_sum(r, sum, earlier, false);
        if (r->parts.count == 0)
            return earlier;
    }
    r->constant = NUM_ZERO;
    return sum;
}

term normalize_sum(bits_rewriter *r, term t)
{
    num offset;
    term sum = move_offsets_out(r, t, &offset);
    read_sum(r, sum, NO_TERM, false);
    bool has_shrunk = count_addends(r) <= r->adders || r->parts.count == 1;
    if (has_shrunk && r->parts.count <= (uint32_t)r->pool->env->options.bits_sum) {
        r->constant = num_add(&r->numbers, r->constant, offset);
        term whole = rebuilt_sum(r);
        sum = without_offset(r->terms, whole, &offset);
        if (sum == NO_TERM)
            return whole;
        read_sum(r, sum, NO_TERM, false);
    }
    sum = first_of_its_kind(r, sum);
    return plus_constant(r, sum, num_add(&r->numbers, offset, r->constant));
}

bool cancel_addends(bits_rewriter *r, term sides[2])
{
    read_sum(r, sides[0], sides[1], false);
    bool has_product = false;
    vec_each (part, &r->parts)
        has_product |= term_is_bits_op(r->terms, part->leaf, BITS_MUL) ||
                       term_is_bits_op(r->terms, part->leaf, BITS_UREM) ||
                       term_is_bits_op(r->terms, part->leaf, BITS_SREM);
    uint32_t addends = count_addends(r) + !num_is_zero(r->constant);
    if (r->parts.count > 0 && (addends >= r->adders + 2 || addends > 3)) {
        if (has_product)
            read_sum(r, sides[0], sides[1], true);
        if (r->parts.count > 0)
            return false;
    }
    term zero = term_bits(r->terms, r->width, NUM_ZERO);
    sides[0] = fold_parts(r, zero, BITS_ADD, 1);
    sides[1] = fold_parts(r, zero, BITS_ADD, -1);
    if (sides[0] == zero)
        sides[0] = plus_constant(r, zero, r->constant);
    else
        sides[1] = plus_constant(r, sides[1], num_neg(&r->numbers, r->constant));
    return true;
}

void bits_rewriter_push(bits_rewriter *r)
{
    vec_push(r->pool, &r->scopes, r->hashes.count);
    vec_push(r->pool, &r->scopes, r->opened_entries);
}

void bits_rewriter_pop(bits_rewriter *r)
{
    r->opened_entries = vec_pop(&r->scopes);
    for (uint32_t kept = vec_pop(&r->scopes); r->hashes.count > kept;) {
        uint64_t hash = vec_pop(&r->hashes);
        map_remove(&r->sums, hash, map_get(&r->sums, hash));
    }
}
