/* Interval arithmetic for products, squares and quotients. */
#include "analysis/ranges/internal.h"

enum {
    FACTOR_BITS = 128,      /* a longer end of a factor is taken to be further out, */
    SMALL_FACTOR_BITS = 24, /* or without GMP */
    ROOT_STEPS = 1 << 10,   /* the square root of a real is rounded to one in so many */
};

#define OPEN_ZERO ((range_end){.kind = RANGE_OPEN})
#define WHOLE_LINE ((range_pair){{MISSING_END, MISSING_END}})

static int outwards(range_side side)
{
    return side == LOW ? -1 : 1;
}

static int sign_of_end(range_end end, range_side side)
{
    return end.kind == RANGE_ENDLESS ? outwards(side) : num_sign(end.at);
}

static bool holds_zero(range_pair x)
{
    return !are_apart(x.ends, (range_end[]){closed_at(NUM_ZERO), closed_at(NUM_ZERO)});
}

static bool is_empty_pair(range_pair x)
{
    return leaves_nothing(x.ends[LOW], x.ends[HIGH]);
}

/* The same range, or a wider one whose ends are short enough to multiply. */
static range_pair shortened(const range_end ends[2])
{
    uint32_t most = num_can_be_big() ? FACTOR_BITS : SMALL_FACTOR_BITS;
    range_pair x = {{ends[LOW], ends[HIGH]}};
    for (range_side s = LOW; s <= HIGH; s++)
        if (ends[s].kind != RANGE_ENDLESS && num_bits(ends[s].at) > most)
            x.ends[s] = num_sign(ends[s].at) == outwards(s) ? MISSING_END : OPEN_ZERO;
    return x;
}

/* The values of a node on one side of zero. There may be none. */
static range_pair signed_part(const range_node *n, range_side side)
{
    range_pair x = shortened(n->ends);
    range_end inner = n->whole ? closed_at(num_of(outwards(side))) : OPEN_ZERO;
    x.ends[!side] = tighter_end(x.ends[!side], inner, (range_side)!side);
    return x;
}

/* The least range around the pieces that have been added to it. */
typedef struct {
    range_pair all;
    bool has_end[2];
} range_hull;

static void hull_add_end(range_hull *h, range_side side, range_end end)
{
    h->all.ends[side] = h->has_end[side] ? looser_end(h->all.ends[side], end, side) : end;
    h->has_end[side] = true;
}

static void hull_add(range_hull *h, range_pair x)
{
    for (range_side s = LOW; s <= HIGH && !is_empty_pair(x); s++)
        hull_add_end(h, s, x.ends[s]);
}

static void narrow_to_hull(ranges *r, uint32_t node, const range_hull *h)
{
    if (h->has_end[LOW] && h->has_end[HIGH])
        narrow_both(r, node, h->all.ends);
    else
        narrow_both(r, node, (range_end[]){OPEN_ZERO, OPEN_ZERO});
}

static range_pair common_part(range_pair x, const range_end ends[2])
{
    return (range_pair){
        {tighter_end(x.ends[LOW], ends[LOW], LOW), tighter_end(x.ends[HIGH], ends[HIGH], HIGH)}};
}

/* ---- Arithmetic on ranges that are not empty ---- */

static bool is_closed_zero(range_end end)
{
    return end.kind == RANGE_CLOSED && num_is_zero(end.at);
}

/* A product is least and greatest at corners of the box of its factors. */
static range_pair pair_times(arena *a, range_pair x, range_pair y)
{
    range_hull h = {WHOLE_LINE, {false, false}};
    for (uint32_t corner = 0; corner < 4; corner++) {
        range_side x_side = corner & 1, y_side = corner >> 1;
        range_end p = x.ends[x_side], q = y.ends[y_side];
        int sign = sign_of_end(p, x_side) * sign_of_end(q, y_side);
        if (sign != 0 && (p.kind == RANGE_ENDLESS || q.kind == RANGE_ENDLESS)) {
            hull_add_end(&h, sign < 0 ? LOW : HIGH, MISSING_END);
            continue;
        }
        bool is_closed = (p.kind == RANGE_CLOSED && q.kind == RANGE_CLOSED) || is_closed_zero(p) ||
                         is_closed_zero(q);
        range_end end = {sign ? num_mul(a, p.at, q.at) : NUM_ZERO,
                         is_closed ? RANGE_CLOSED : RANGE_OPEN};
        hull_add_end(&h, LOW, end);
        hull_add_end(&h, HIGH, end);
    }
    return h.all;
}

/* The divisor does not hold zero. */
static range_pair pair_over(arena *a, range_pair x, range_pair divisor)
{
    range_pair inverse;
    for (range_side s = LOW; s <= HIGH; s++) {
        range_end end = divisor.ends[!s];
        if (end.kind == RANGE_ENDLESS)
            inverse.ends[s] = OPEN_ZERO;
        else if (num_is_zero(end.at))
            inverse.ends[s] = MISSING_END;
        else
            inverse.ends[s] = (range_end){num_div(a, NUM_ONE, end.at), end.kind};
    }
    return pair_times(a, x, inverse);
}

/* By Newton's method, rounded down. */
static num whole_root(arena *a, num n)
{
    num root = num_power(a, num_of(2), (num_bits(n) + 1) / 2);
    while (num_less(n, num_mul(a, root, root)))
        root = num_int_div(a, num_add(a, root, num_int_div(a, n, root)), num_of(2));
    return root;
}

/* An end for the size of a number, from the same end of its square, which is not negative. */
static range_end root_of_end(arena *a, range_end end, range_side side, bool whole)
{
    if (end.kind == RANGE_ENDLESS)
        return end;
    num steps = num_of(whole ? 1 : ROOT_STEPS);
    num scaled = num_mul(a, end.at, num_mul(a, steps, steps));
    num root = whole_root(a, num_floor(a, scaled));
    if (num_equal(num_mul(a, root, root), scaled))
        return (range_end){num_div(a, root, steps), end.kind};
    return (range_end){num_div(a, num_add(a, root, num_of(side == HIGH)), steps), RANGE_OPEN};
}

/* ---- Products ---- */

static bool is_square(const ranges *r, const range_node *n)
{
    return part_of_node(r, n, 0) == part_of_node(r, n, 1);
}

void narrow_product_node(ranges *r, uint32_t node)
{
    const range_node *n = range_node_at(r, node);
    range_pair x = shortened(ends_of_part(r, n, 0));
    if (!is_square(r, n) || !holds_zero(x)) {
        narrow_both(r, node, pair_times(&r->numbers, x, shortened(ends_of_part(r, n, 1))).ends);
        return;
    }
    range_hull h = {{{closed_at(NUM_ZERO), closed_at(NUM_ZERO)}}, {true, true}};
    for (range_side s = LOW; s <= HIGH; s++) {
        range_pair half = signed_part(part_of_node(r, n, 0), s);
        if (!is_empty_pair(half))
            hull_add(&h, pair_times(&r->numbers, half, half));
    }
    narrow_to_hull(r, node, &h);
}

static void narrow_root(ranges *r, uint32_t node, range_pair square)
{
    const range_node *n = range_node_at(r, node);
    range_pair positive, negative;
    square.ends[LOW] = tighter_end(square.ends[LOW], closed_at(NUM_ZERO), LOW);
    if (is_empty_pair(square))
        return;
    for (range_side s = LOW; s <= HIGH; s++) {
        positive.ends[s] = root_of_end(&r->numbers, square.ends[s], s, n->whole);
        negative.ends[!s] = positive.ends[s];
        negative.ends[!s].at = num_neg(&r->numbers, positive.ends[s].at);
    }
    range_hull h = {0};
    hull_add(&h, common_part(negative, n->ends));
    hull_add(&h, common_part(positive, n->ends));
    narrow_to_hull(r, node, &h);
}

void narrow_multiplied(ranges *r, const range_link *link)
{
    const range_node *n = range_node_at(r, link->owner);
    const range_node *own = range_node_at(r, link->part);
    const range_node *other = part_of_node(r, n, !place_of_link(r, link));
    range_pair whole = shortened(n->ends);
    if (own == other) {
        narrow_root(r, link->part, whole);
        return;
    }
    if (is_single(own->ends) || (holds_zero(whole) && holds_zero(shortened(other->ends))))
        return;
    range_hull h = {0};
    for (range_side s = LOW; s <= HIGH; s++) {
        range_pair divisor = signed_part(other, s);
        if (!is_empty_pair(divisor))
            hull_add(&h, common_part(pair_over(&r->numbers, whole, divisor), own->ends));
    }
    narrow_to_hull(r, link->part, &h);
}

/* ---- Quotients, which are 0 where the divisor is ---- */

/* The range with the end at one side moved out by anything less than 1. */
static range_pair nearly_one_wider(arena *a, range_pair x, range_side side)
{
    if (x.ends[side].kind != RANGE_ENDLESS)
        x.ends[side] = (range_end){num_add(a, x.ends[side].at, num_of(outwards(side))), RANGE_OPEN};
    return x;
}

/* A whole quotient is the ratio rounded down for a positive divisor, and up for a negative one. */
void narrow_quotient_node(ranges *r, uint32_t node)
{
    const range_node *n = range_node_at(r, node);
    range_hull h = {0};
    if (holds_zero(shortened(ends_of_part(r, n, 1))))
        hull_add(&h, (range_pair){{closed_at(NUM_ZERO), closed_at(NUM_ZERO)}});
    for (range_side s = LOW; s <= HIGH; s++) {
        range_pair divisor = signed_part(part_of_node(r, n, 1), s);
        if (is_empty_pair(divisor))
            continue;
        range_pair ratio = pair_over(&r->numbers, shortened(ends_of_part(r, n, 0)), divisor);
        hull_add(&h, n->whole ? nearly_one_wider(&r->numbers, ratio, (range_side)!s) : ratio);
    }
    narrow_to_hull(r, node, &h);
}

void narrow_divided(ranges *r, const range_link *link)
{
    arena *a = &r->numbers;
    const range_node *n = range_node_at(r, link->owner);
    range_pair divisor = shortened(ends_of_part(r, n, 1));
    if (holds_zero(divisor))
        return;
    range_pair ratio = shortened(n->ends);
    if (n->whole)
        ratio = nearly_one_wider(a, ratio, sign_of_end(divisor.ends[HIGH], HIGH) > 0 ? HIGH : LOW);
    if (place_of_link(r, link) == 0)
        narrow_both(r, link->part, pair_times(a, ratio, divisor).ends);
    else if (!holds_zero(ratio))
        narrow_both(r, link->part, pair_over(a, shortened(ends_of_part(r, n, 0)), ratio).ends);
}
