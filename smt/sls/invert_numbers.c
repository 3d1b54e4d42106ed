/* What the operands of a sum, product, division or `distinct` must be for it to meet a target. */
#include "smt/sls/internal.h"

#include "base/real.h"

enum {
    MAX_SCANNED = 48,  /* operands of a sum that one inversion looks at */
    MAX_JOINT = 4,     /* operands of a sum that may all be solved for at once */
    FACTOR_TRIES = 24, /* for two factors of a product at once */
    WAKE_ONE_IN = 8,   /* inversions turn to an operand that is a constant for now */
};

static interval hull_at(const sls *s, sls_id id)
{
    return intervals_hull(sls_at(s, id)->reach);
}

/* What the node can be without another branch being chosen, such as by a longer list. */
static interval hull_for_now(const sls *s, sls_id id)
{
    while (sls_at(s, id)->kind == SLS_CHOICE) {
        const sls_node *n = sls_at(s, id);
        sls_id then = n->wires[1].node, otherwise = n->wires[2].node;
        if ((sls_at(s, then)->kind == SLS_CONSTANT) == (sls_at(s, otherwise)->kind == SLS_CONSTANT))
            break;
        id = n->wires[active_branch(s, n)].node;
    }
    return hull_at(s, id);
}

/* The target for an operand x, if `factor * x + rest` is to meet `t`. */
static bool solve_for(sls *s, const sls_target *t, sls_id operand, num factor, num rest,
                      sls_target *inner)
{
    arena *a = &s->values;
    *inner = *t;
    inner->node = operand;
    inner->range = interval_unscaled(a, interval_shifted(a, t->range, num_neg(a, rest)), factor,
                                     sls_at(s, operand)->is_whole);
    inner->range = interval_meet(inner->range, hull_at(s, operand));
    if (interval_is_void(inner->range))
        return false;
    if (num_is_zero(t->modulus))
        return true;
    if (!divide_congruence(a, inner, factor, num_sub(a, t->residue, rest)))
        return false;
    interval steps = interval_shifted(a, inner->range, num_neg(a, inner->residue));
    return !interval_is_void(interval_unscaled(a, steps, inner->modulus, true));
}

/* ---- Sums ---- */

static num rest_of_sum(sls *s, sls_id sum, const sls_wire *w)
{
    arena *a = &s->values;
    return num_sub(a, sls_number(s, sum), num_mul(a, w->factor, sls_number(s, w->node)));
}

static bool move_one_operand(sls *s, const sls_target *t, uint32_t start, bool wakes)
{
    const sls_node *n = sls_at(s, t->node);
    for (uint32_t i = 0; i < n->arity && i < MAX_SCANNED; i++) {
        const sls_wire *w = &n->wires[(start + i) % n->arity];
        sls_target inner;
        s->work += 3;
        if (solve_for(s, t, w->node, w->factor, rest_of_sum(s, t->node, w), &inner) &&
            (wakes || !interval_is_void(interval_meet(inner.range, hull_for_now(s, w->node)))))
            return want(s, inner);
    }
    return false;
}

/* Like writing a number in digits: each operand in turn takes a value that leaves the later ones a
 * chance, from the greatest factor down. */
static bool move_all_operands(sls *s, const sls_target *t)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    const sls_wire *order[MAX_JOINT];
    for (uint32_t i = 0, at; i < n->arity; order[at] = &n->wires[i++])
        for (at = i;
             at > 0 && num_less(num_abs(a, order[at - 1]->factor), num_abs(a, n->wires[i].factor));
             at--)
            order[at] = order[at - 1];
    sls_target picks[MAX_JOINT];
    num so_far = n->constant.number;
    for (uint32_t i = 0; i < n->arity; i++) {
        sls_target loose = {.range = t->range};
        for (uint32_t k = i + 1; k < n->arity; k++) {
            interval later = interval_scaled(a, hull_at(s, order[k]->node), order[k]->factor);
            loose.range = interval_plus(a, loose.range, interval_scaled(a, later, NUM_MINUS_ONE));
            loose.modulus = num_gcd(a, loose.modulus, num_numerator(a, order[k]->factor));
        }
        if (!n->is_whole || !interval_is_point(t->range))
            loose.modulus = NUM_ZERO;
        loose.residue = t->range.low;
        num picked;
        if (!solve_for(s, &loose, order[i]->node, order[i]->factor, so_far, &picks[i]) ||
            !pick_number(s, &picks[i], &picked))
            return false;
        picks[i].range = interval_at(picked);
        so_far = num_add_product(a, so_far, order[i]->factor, picked);
    }
    for (uint32_t i = 0; i < n->arity; i++)
        want_range(s, picks[i].node, picks[i].range);
    return true;
}

/* How far an operand can go in the direction that moves the sum up, or down. */
static interval way_of(sls *s, const sls_wire *w, bool upward, bool wakes)
{
    interval way = wakes ? hull_at(s, w->node) : hull_for_now(s, w->node);
    num now = sls_number(s, w->node);
    if (upward == (num_sign(w->factor) > 0))
        return interval_meet(way, (interval){now, now, END_OPEN, END_INFINITE});
    return interval_meet(way, (interval){now, now, END_INFINITE, END_OPEN});
}

/* No operand can do it alone, so one goes at least its share of the way. The more room it has, the
 * more likely it is chosen. */
static bool move_part_of_the_way(sls *s, const sls_target *t, uint32_t start, bool wakes)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    num now = sls_number(s, t->node), aim = interval_clamp(t->range, now);
    bool upward = num_less(now, aim);
    const sls_wire *chosen = NULL;
    double total = 0, gap = fabs(num_to_double(num_sub(a, aim, now)));
    for (uint32_t i = 0, seen = 0; i < n->arity && seen < MAX_SCANNED; i++) {
        const sls_wire *w = &n->wires[(start + i) % n->arity];
        interval way = way_of(s, w, upward, wakes);
        s->work++;
        if (interval_is_void(way))
            continue;
        double room = interval_width(way) * fabs(num_to_double(w->factor));
        room = room < gap ? room : gap;
        total += room;
        seen++;
        if (rng_unit(s->random) * total <= room)
            chosen = w;
    }
    if (!chosen)
        return false;
    interval way = way_of(s, chosen, upward, wakes);
    num own = sls_number(s, chosen->node);
    num enough = num_add(a, own, num_div(a, num_sub(a, aim, now), chosen->factor));
    enum { SHARES = 16 };
    num share = num_fraction(a, gap < total ? (int64_t)(SHARES * gap / total) : SHARES - 1, SHARES);
    num far = interval_clamp(way, enough);
    num near = num_add_product(a, own, share, num_sub(a, far, own));
    if (sls_at(s, chosen->node)->is_whole) {
        near = num_less(own, far) ? num_floor(a, near) : num_ceil(a, near);
        far = num_less(own, far) ? num_ceil(a, far) : num_floor(a, far);
    }
    s->descent->is_partial = true;
    return want_range(s, chosen->node,
                      interval_meet(way, interval_between(num_min(near, far), num_max(near, far))));
}

/* Whether rounding the operands' shares would not swamp them. */
static bool is_far_off(const sls *s, const sls_target *t)
{
    enum { STEPS_EACH = 16 };
    interval_set target = {&t->range, 1};
    return set_distance(target, sls_number(s, t->node)) > STEPS_EACH * sls_at(s, t->node)->arity;
}

/* Every operand goes the same share of its way, which keeps their order and their proportions. */
static bool move_in_proportion(sls *s, const sls_target *t)
{
    enum { SLACK = 4 }; /* an operand may go on by a part of what is left */
    arena *a = &s->values;
    const sls_node *n = sls_at(s, t->node);
    num now = sls_number(s, t->node), aim = interval_clamp(t->range, now);
    bool upward = num_less(now, aim);
    double total = 0, gap = fabs(num_to_double(num_sub(a, aim, now)));
    for (const sls_wire *w = n->wires; w < n->wires + n->arity; w++) {
        interval way = way_of(s, w, upward, false);
        total += interval_is_void(way) ? 0 : interval_width(way) * fabs(num_to_double(w->factor));
    }
    if (!n->is_whole || !(gap < total && total < 0x1p48))
        return false;
    double spare = total - gap < interval_width(t->range) ? total - gap : interval_width(t->range);
    double share = (gap + spare * rng_unit(s->random) / 2) / total;
    for (const sls_wire *w = n->wires; w < n->wires + n->arity; w++) {
        interval way = way_of(s, w, upward, false);
        if (interval_is_void(way))
            continue;
        int64_t sign = way.low_end == END_OPEN ? 1 : -1, room = (int64_t)interval_width(way);
        int64_t least = (int64_t)(share * (double)room + rng_unit(s->random));
        int64_t most = least + (input_behind(s, w->node) == NO_SLS_ID ? (room - least) / SLACK : 0);
        interval steps =
            interval_scaled(a, interval_between(num_of(least), num_of(most)), num_of(sign));
        want_range(s, w->node, interval_shifted(a, steps, sls_number(s, w->node)));
    }
    s->work += 2 * (uint64_t)n->arity;
    s->descent->is_partial = s->descent->is_lenient = true;
    return true;
}

static bool invert_sum(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    uint32_t start = random_below(s, n->arity);
    /* An operand that is an input needs no long descent, so it gets a second chance to be first. */
    if (n->arity > 1 && input_behind(s, n->wires[start].node) == NO_SLS_ID)
        start = random_below(s, n->arity);
    bool wakes = n->arity == 1 || by_chance(s, WAKE_ONE_IN);
    bool is_exact = !num_is_zero(t->modulus) || n->arity == 1;
    if (!is_exact && n->arity > 2 && !s->descent->is_lenient && is_far_off(s, t) &&
        rng_flip(s->random) && move_in_proportion(s, t))
        return true;
    bool splits = !is_exact && s->descent->is_timid && by_chance(s, 4);
    if (!splits && move_one_operand(s, t, start, wakes))
        return true;
    if (is_exact)
        return false;
    if (n->arity <= MAX_JOINT && rng_flip(s->random) && move_all_operands(s, t))
        return true;
    return move_part_of_the_way(s, t, start, wakes) || move_part_of_the_way(s, t, start, true);
}

/* ---- Products ---- */

/* The least integer whose square is at least n, or the greatest whose square is at most n. */
static num whole_root(arena *a, num n, bool rounds_up)
{
    if (num_sign(n) <= 0)
        return NUM_ZERO;
    num whole = num_ceil(a, n), root = num_power(a, num_of(2), (num_bits(whole) + 1) / 2);
    for (;;) {
        num next = num_int_div(a, num_add(a, root, num_int_div(a, whole, root)), num_of(2));
        if (!num_less(next, root))
            break;
        root = next;
    }
    int order = num_compare(num_mul(a, root, root), n);
    return num_add(a, root, num_of(rounds_up ? order < 0 : -(order > 0)));
}

static bool invert_square(sls *s, const sls_target *t, sls_id base)
{
    arena *a = &s->values;
    enum { REAL_STEPS = 1000 }; /* in 1, for the root of a real */
    num unit = num_of(sls_at(s, base)->is_whole ? 1 : REAL_STEPS);
    interval roots = interval_scaled(a, t->range, num_mul(a, unit, unit));
    roots.low = whole_root(a, roots.low, true);
    roots.high = whole_root(a, roots.high, false);
    roots.low_end = END_CLOSED;
    roots.high_end = roots.high_end == END_INFINITE ? END_INFINITE : END_CLOSED;
    if (interval_is_void(roots)) {
        roots = interval_between(roots.high, roots.low);
        s->descent->is_partial = true;
    }
    roots = interval_unscaled(a, roots, unit, false);
    interval negatives = interval_scaled(a, roots, NUM_MINUS_ONE), hull = hull_at(s, base);
    bool is_negative = interval_is_void(interval_meet(roots, hull)) ||
                       (!interval_is_void(interval_meet(negatives, hull)) && rng_flip(s->random));
    return want_range(s, base, is_negative ? negatives : roots);
}

/* A node as `factor * base + constant`. */
typedef struct {
    sls_id base;
    num factor, constant;
} affine_node;

static affine_node affine_of(const sls *s, sls_id id)
{
    const sls_node *n = sls_at(s, id);
    if (n->kind == SLS_SUM && n->arity == 1)
        return (affine_node){n->wires->node, n->wires->factor, n->constant.number};
    return (affine_node){id, NUM_ONE, NUM_ZERO};
}

/* For `n * (n - 1)` and the like: tries some values of the base, and takes the first that meets the
 * target, or else the nearest. */
static bool invert_quadratic(sls *s, const sls_target *t, affine_node x, affine_node y)
{
    arena *a = &s->values;
    bool whole = sls_at(s, x.base)->is_whole;
    num now = sls_number(s, x.base), best = now;
    interval_set target = {&t->range, 1};
    double least = set_distance(target, sls_number(s, t->node));
    for (uint32_t i = 0; i < FACTOR_TRIES && least > 0; i++) {
        num next = draw_near(a, s->random, hull_at(s, x.base), whole, best);
        num product = num_mul(a, num_add_product(a, x.constant, x.factor, next),
                              num_add_product(a, y.constant, y.factor, next));
        double distance = set_distance(target, product);
        s->work += 2;
        if (distance < least) {
            least = distance;
            best = next;
        }
    }
    s->descent->is_partial |= least > 0;
    return !num_equal(best, now) && want_range(s, x.base, interval_at(best));
}

/* Draws one factor, until the other can make up the product. Small ones divide more numbers. */
static bool move_both_factors(sls *s, const sls_target *t, sls_id drawn, sls_id solved)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, drawn);
    interval from = draw_interval(s->random, n->reach, n->is_whole, DRAW_VARIED);
    interval useful = interval_meet(from, interval_over(a, t->range, hull_at(s, solved)));
    useful = n->is_whole ? interval_rounded(a, useful) : useful;
    from = interval_is_void(useful) ? from : useful;
    s->work += 16;
    for (uint32_t i = 0; i < FACTOR_TRIES / 2; i++) {
        num factor =
            draw_near(a, s->random, from, n->is_whole, i % 2 ? sls_number(s, drawn) : NUM_ZERO);
        sls_target inner;
        s->work += 8;
        if (num_is_zero(factor) && interval_has(&t->range, factor))
            return want_range(s, drawn, interval_at(factor));
        if (!num_is_zero(factor) && solve_for(s, t, solved, factor, NUM_ZERO, &inner))
            return want_range(s, drawn, interval_at(factor)) && want(s, inner);
    }
    return false;
}

static bool invert_product(sls *s, const sls_target *t)
{
    const sls_wire *w = sls_at(s, t->node)->wires;
    if (w[0].node == w[1].node)
        return num_is_zero(t->modulus) && invert_square(s, t, w[0].node);
    affine_node x = affine_of(s, w[0].node), y = affine_of(s, w[1].node);
    if (x.base == y.base)
        return invert_quadratic(s, t, x, y);
    uint32_t side = rng_flip(s->random);
    for (uint32_t i = 0; i < 2 && !by_chance(s, WAKE_ONE_IN); i++, side ^= 1) {
        num other = sls_number(s, w[!side].node);
        sls_target inner;
        if (!num_is_zero(other) && solve_for(s, t, w[side].node, other, NUM_ZERO, &inner))
            return want(s, inner);
    }
    return move_both_factors(s, t, w[side].node, w[!side].node) ||
           move_both_factors(s, t, w[!side].node, w[side].node);
}

/* ---- Divisions ---- */

static bool invert_divisor(sls *s, const sls_target *t)
{
    arena *a = &s->values;
    const sls_wire *w = sls_at(s, t->node)->wires;
    interval ratios = t->range;
    if (sls_at(s, t->node)->kind == SLS_QUOTIENT)
        ratios = interval_plus(a, ratios, interval_between(NUM_ZERO, NUM_ONE));
    interval divisors = interval_over(a, interval_at(sls_number(s, w[0].node)), ratios);
    if (sls_at(s, t->node)->kind == SLS_REMAINDER || divisors.low_end == END_INFINITE)
        return want_other(s, w[1].node);
    return want_range(s, w[1].node, divisors);
}

static bool invert_quotient(sls *s, const sls_target *t, sls_id dividend, num divisor)
{
    arena *a = &s->values;
    interval quotients = t->range;
    num picked, size = num_abs(a, divisor);
    bool keeps_remainder = !num_is_zero(t->modulus) || by_chance(s, 3);
    if (!keeps_remainder) {
        interval rests = interval_between(NUM_ZERO, num_sub(a, size, NUM_ONE));
        return want_range(s, dividend,
                          interval_plus(a, interval_scaled(a, quotients, divisor), rests));
    }
    if (!pick_number(s, t, &picked))
        return false;
    num exact = num_add_product(a, num_mod(a, sls_number(s, dividend), size), picked, divisor);
    return want_range(s, dividend, interval_at(exact));
}

static bool invert_remainder(sls *s, const sls_target *t, sls_id dividend, num divisor)
{
    arena *a = &s->values;
    sls_target rests = *t, inner = {dividend, TARGET_RANGE, .range = ALL_NUMBERS};
    inner.modulus = num_abs(a, divisor);
    rests.range =
        interval_meet(t->range, interval_between(NUM_ZERO, num_sub(a, inner.modulus, NUM_ONE)));
    if (!pick_number(s, &rests, &inner.residue))
        return false;
    if (rng_flip(s->random))
        return want(s, inner);
    /* Within the same quotient, such as another hour of the same day. */
    num start = num_sub(a, sls_number(s, dividend), sls_number(s, t->node));
    interval left = num_is_zero(t->modulus) ? rests.range : interval_at(inner.residue);
    return want_range(s, dividend, interval_shifted(a, left, start));
}

static bool invert_division(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    sls_id dividend = n->wires[0].node;
    num divisor = sls_number(s, n->wires[1].node);
    if (!sls_is_fixed(s, n->wires[1].node) &&
        (num_is_zero(divisor) || sls_is_fixed(s, dividend) || by_chance(s, 3)))
        return invert_divisor(s, t);
    if (num_is_zero(divisor))
        return false;
    if (n->kind == SLS_RATIO)
        return want_range(s, dividend, interval_scaled(&s->values, t->range, divisor));
    return (n->kind == SLS_QUOTIENT ? invert_quotient : invert_remainder)(s, t, dividend, divisor);
}

static bool invert_floor(sls *s, const sls_target *t)
{
    interval wholes = t->range, fractions = {NUM_ZERO, NUM_ONE, END_CLOSED, END_OPEN};
    num picked;
    if (!num_is_zero(t->modulus)) {
        if (!pick_number(s, t, &picked))
            return false;
        wholes = interval_at(picked);
    }
    return want_range(s, sls_at(s, t->node)->wires[0].node,
                      interval_plus(&s->values, wholes, fractions));
}

bool invert_arithmetic(sls *s, const sls_target *t)
{
    switch (sls_at(s, t->node)->kind) {
    case SLS_SUM:
        return invert_sum(s, t);
    case SLS_PRODUCT:
        return invert_product(s, t);
    case SLS_FLOOR:
        return invert_floor(s, t);
    default:
        return invert_division(s, t);
    }
}

/* ---- Distinct operands ---- */

/* A value that no operand has, if the scan from a random one meets any. */
static bool want_unused(sls *s, sls_id clashes, sls_id operand)
{
    arena *a = &s->values;
    const sls_node *n = sls_at(s, operand);
    if (n->is_string || !n->is_whole || by_chance(s, WAKE_ONE_IN))
        return want_other(s, operand);
    interval from = hull_for_now(s, operand);
    num next = draw_number(a, s->random, from, true, DRAW_EVEN, sls_number(s, operand));
    for (uint32_t i = 0; i < 2 * sls_at(s, clashes)->arity; i++) {
        s->work++;
        if (sls_occurrences(s, clashes, value_number(next)) == 0 && set_holds(n->reach, next))
            return want_range(s, operand, interval_at(next));
        next = num_add(a, next, NUM_ONE);
        if (interval_is_below(&from, next) && from.low_end != END_INFINITE)
            next = from.low;
    }
    return want_other(s, operand);
}

bool invert_clashes(sls *s, const sls_target *t)
{
    const sls_node *n = sls_at(s, t->node);
    uint32_t start = random_below(s, n->arity);
    if (interval_is_above(&t->range, sls_number(s, t->node))) {
        uint32_t other = (start + 1 + random_below(s, n->arity - 1)) % n->arity;
        return want_value(s, n->wires[start].node, sls_value(s, n->wires[other].node));
    }
    for (uint32_t i = 0; i < n->arity; i++) {
        sls_id operand = n->wires[(start + i) % n->arity].node;
        s->work++;
        if (sls_occurrences(s, t->node, sls_value(s, operand)) > 1 &&
            !interval_is_point(hull_at(s, operand)))
            return want_unused(s, t->node, operand);
    }
    return false;
}
