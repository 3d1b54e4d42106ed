/* Terms are expanded newest first. Every parent is newer than its operands, so by the time a
 * subterm is on top, all of its occurrences are pending and can be added up.
 */
#include "terms/linear.h"

#include "terms/build.h"

void linear_clear(linear *sum)
{
    arena_clear(&sum->numbers);
    sum->constant = NUM_ZERO;
    sum->parts.count = 0;
    sum->pending.count = 0;
}

void linear_add(linear *sum, num factor, term t)
{
    if (kind_of(sum->terms, t) == TERM_NUMBER) {
        num n = term_number_value(sum->terms, t);
        sum->constant = num_add_product(&sum->numbers, sum->constant, factor, n);
        return;
    }
    vec_reserve(sum->pool, &sum->pending, (size_t)sum->pending.count + 1);
    linear_part *queue = sum->pending.items;
    uint32_t at = sum->pending.count++;
    for (; at > 0 && queue[(at - 1) / 2].leaf < t; at = (at - 1) / 2)
        queue[at] = queue[(at - 1) / 2];
    queue[at] = (linear_part){factor, t};
}

static linear_part pop_pending(linear *sum)
{
    linear_part *queue = sum->pending.items;
    linear_part newest = queue[0];
    linear_part last = vec_pop(&sum->pending);
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < sum->pending.count; at = child) {
        child += child + 1 < sum->pending.count && queue[child + 1].leaf > queue[child].leaf;
        if (queue[child].leaf <= last.leaf)
            break;
        queue[at] = queue[child];
    }
    queue[at] = last;
    return newest;
}

static void expand(linear *sum, linear_part part)
{
    const term_store *ts = sum->terms;
    term_kind kind = kind_of(ts, part.leaf);
    const term *args = term_args(ts, part.leaf);
    if (kind == TERM_ADD || kind == TERM_TO_REAL) {
        for (uint32_t i = 0; i < term_arity(ts, part.leaf); i++)
            linear_add(sum, part.coefficient, args[i]);
    } else if (kind == TERM_MUL && kind_of(ts, args[0]) == TERM_NUMBER) {
        num factor = term_number_value(ts, args[0]);
        linear_add(sum, num_mul(&sum->numbers, part.coefficient, factor), args[1]);
    } else {
        vec_push(sum->pool, &sum->parts, part);
    }
}

void linear_finish(linear *sum)
{
    while (sum->pending.count > 0) {
        linear_part part = pop_pending(sum);
        while (sum->pending.count > 0 && sum->pending.items[0].leaf == part.leaf)
            part.coefficient =
                num_add(&sum->numbers, part.coefficient, pop_pending(sum).coefficient);
        if (!num_is_zero(part.coefficient))
            expand(sum, part);
        env_charge(sum->pool->env, 4);
    }
    for (uint32_t low = 0, high = sum->parts.count; low + 1 < high; low++, high--) {
        linear_part newer = sum->parts.items[low];
        sum->parts.items[low] = sum->parts.items[high - 1];
        sum->parts.items[high - 1] = newer;
    }
}

void linear_read(linear *sum, term a, term b)
{
    linear_clear(sum);
    linear_add(sum, NUM_ONE, a);
    if (b != NO_TERM)
        linear_add(sum, NUM_MINUS_ONE, b);
    linear_finish(sum);
}

bool linear_has_int_leaves(const linear *sum)
{
    vec_each (part, &sum->parts)
        if (sort_of(sum->terms, part->leaf) != SORT_INT)
            return false;
    return true;
}

void linear_make_primitive(linear *sum)
{
    arena *numbers = &sum->numbers;
    num gcd = NUM_ZERO;
    num lcm = NUM_ONE;
    vec_each (part, &sum->parts) {
        gcd = num_gcd(numbers, gcd, num_numerator(numbers, part->coefficient));
        if (!num_is_int(part->coefficient))
            lcm = num_lcm(numbers, lcm, num_denominator(numbers, part->coefficient));
    }
    if (num_is_zero(gcd) || num_equal(gcd, lcm))
        return;
    num factor = num_div(numbers, lcm, gcd);
    vec_each (part, &sum->parts)
        part->coefficient = num_mul(numbers, part->coefficient, factor);
    sum->constant = num_mul(numbers, sum->constant, factor);
}

term linear_to_term(const linear *sum, term_store *ts)
{
    term_vec addends = {0};
    vec_each (part, &sum->parts)
        vec_push(sum->pool, &addends, term_scale(ts, part->coefficient, part->leaf));
    if (!num_is_zero(sum->constant)) {
        sort s = num_is_int(sum->constant) ? SORT_INT : SORT_REAL;
        vec_push(sum->pool, &addends, term_number(ts, s, sum->constant));
    }
    term t = term_sum(ts, addends.items, addends.count);
    vec_free(sum->pool, &addends);
    return t;
}
