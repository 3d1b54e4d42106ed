/* Products and quotients of variables, by incremental linearisation (Cimatti, Griggio, Irfan,
 * Roveri and Sebastiani, 2018).
 *
 * A quotient is defined through a product. A product is a free variable to linear arithmetic, and
 * each candidate that gets it wrong is ruled out by linear lemmas. The search is first asked to
 * keep one factor where it is, which makes the product linear and usually gives a model at once; a
 * factor with few values thus ends up split into its cases. A product that goes wrong again gets
 * lemmas that cover whole regions. The ranges of the factors give an envelope from the start, which
 * is what bounds a sum of many products.
 */
#include "base/env.h"
#include "terms/build.h"
#include "terms/linear.h"
#include "theories/arith/delta.h"
#include "theories/extension.h"

enum {
    MOST_CHORDS = 64,   /* mistakes after which a square is also treated as any product is */
    SIMPLE_BITS = 24,   /* a fraction up to this long is used as it is, a longer one rounded */
    LONG_BITS = 64,     /* every other time, or always from this length on */
    MOST_BITS = 256,    /* values beyond this are taken to chase an irrational or infinity */
    EXPAND_AT = 4,      /* the mistake at which a product of sums is multiplied out, */
    MOST_EXPANDED = 16, /* if that gives at most this many terms */
};

typedef struct {
    term whole, factors[2];
    uint32_t mistakes;
    bool is_expanded; /* a lemma ties it to the square of its one leaf */
    num value, at[2]; /* in the candidate */
} product;

typedef struct {
    theory_host *host;
    term_store *terms;
    vec(product) all;
    index_vec scopes;
    linear sums[2];
    uint32_t rounds; /* in this check */
    bool has_refined;
} products;

static void *create(theory_host *host)
{
    products *ps = pool_make(host->pool, products);
    ps->host = host;
    ps->terms = host->terms;
    ps->sums[0] = ps->sums[1] = linear_in(host->pool, host->terms);
    return ps;
}

static void add(products *ps, term premise, term conclusion)
{
    ps->has_refined |= ps->host->add_lemma(ps->host, term_implies(ps->terms, premise, conclusion));
}

static term constant(products *ps, num x)
{
    return term_number(ps->terms, num_is_int(x) ? SORT_INT : SORT_REAL, x);
}

/* `x <= y` for a negative sign and `x >= y` for a positive one. */
static term toward(term_store *ts, int sign, term x, term y)
{
    return sign < 0 ? term_le(ts, x, y) : term_ge(ts, x, y);
}

static void define_quotient(products *ps, term t)
{
    term_store *ts = ps->terms;
    term zero = term_int(ts, 0);
    term dividend = term_arg(ts, t, 0);
    term divisor = term_arg(ts, t, 1);
    term by_zero = term_eq(ts, divisor, zero);
    term quotient =
        kind_of(ts, t) == TERM_MOD ? term_divide(ts, TERM_INT_DIV, dividend, divisor) : t;
    term rest = term_sub(ts, dividend, term_mul(ts, divisor, quotient));
    if (kind_of(ts, t) == TERM_MOD) {
        add(ps, TRUE_TERM, term_eq(ts, t, rest));
        return;
    }
    add(ps, by_zero, term_eq(ts, t, zero));
    if (kind_of(ts, t) == TERM_DIV) {
        add(ps, term_not(ts, by_zero), term_eq(ts, rest, zero));
        return;
    }
    add(ps, term_not(ts, by_zero), term_ge(ts, rest, zero));
    add(ps, term_gt(ts, divisor, zero), term_lt(ts, rest, divisor));
    add(ps, term_lt(ts, divisor, zero), term_lt(ts, rest, term_neg(ts, divisor)));
}

static void register_term(void *self, term t)
{
    products *ps = self;
    if (kind_of(ps->terms, t) != TERM_MUL) {
        define_quotient(ps, t);
        return;
    }
    const term *factors = term_args(ps->terms, t);
    vec_push(ps->host->pool, &ps->all, (product){.whole = t, .factors = {factors[0], factors[1]}});
}

/* The factor that seems to have fewer values: an integer before a real, then the smaller one. */
static int factor_to_fix(products *ps, const product *p)
{
    arena *n = ps->host->values;
    sort first = sort_of(ps->terms, p->factors[0]);
    if (first != sort_of(ps->terms, p->factors[1]))
        return first != SORT_INT;
    if (num_bits(p->at[0]) != num_bits(p->at[1]))
        return num_bits(p->at[0]) > num_bits(p->at[1]);
    return num_less(num_abs(n, p->at[1]), num_abs(n, p->at[0]));
}

static num round_to(arena *n, num x, num grid)
{
    return num_mul(n, grid, nearest_integer(n, num_div(n, x, grid)));
}

static void fix_factor(products *ps, const product *p)
{
    term_store *ts = ps->terms;
    int i = factor_to_fix(ps, p);
    num at = p->at[i];
    if (!num_is_int(at) && num_bits(at) > SIMPLE_BITS &&
        (p->mistakes % 2 || num_bits(at) > LONG_BITS)) {
        arena *n = ps->host->values;
        at = round_to(n, at, num_fraction(n, 1, 1 << (SIMPLE_BITS / 2)));
    }
    term is_there = term_eq(ts, p->factors[i], constant(ps, at));
    ps->has_refined |= ps->host->split(ps->host, is_there);
    add(ps, is_there, term_eq(ts, p->whole, term_scale(ts, at, p->factors[!i])));
}

/* If the candidate has the sign wrong, says what it is. */
static bool correct_sign(products *ps, const product *p)
{
    term_store *ts = ps->terms;
    int signs[2] = {num_sign(p->at[0]), num_sign(p->at[1])};
    if (num_sign(p->value) == signs[0] * signs[1])
        return false;
    term zero = term_int(ts, 0);
    if (!signs[0] || !signs[1]) {
        add(ps, term_eq(ts, p->factors[signs[0] != 0], zero), term_eq(ts, p->whole, zero));
        return true;
    }
    term on_an_axis = term_or(ts, toward(ts, -signs[0], p->factors[0], zero),
                              toward(ts, -signs[1], p->factors[1], zero));
    add(ps, toward(ts, -signs[0] * signs[1], p->whole, zero), on_an_axis);
    return true;
}

/* `(x - a) * (y - b)` has the sign of its quadrant, and is linear in x, y and their product. Adds
 * that for a quadrant in which the candidate breaks it, if there is one. */
static bool add_tangent(products *ps, const product *p, num a, num b)
{
    arena *n = ps->host->values;
    term_store *ts = ps->terms;
    num plane =
        num_sub(n, num_add_product(n, num_mul(n, b, p->at[0]), a, p->at[1]), num_mul(n, a, b));
    int wanted = num_less(p->value, plane) ? 1 : -1;
    int x_side = num_sign(num_sub(n, p->at[0], a));
    int y_side = num_sign(num_sub(n, p->at[1], b));
    if (num_equal(p->value, plane) || x_side * y_side == -wanted)
        return false;
    term parts[] = {term_scale(ts, b, p->factors[0]), term_scale(ts, a, p->factors[1]),
                    constant(ps, num_neg(n, num_mul(n, a, b)))};
    term conclusion = toward(ts, wanted, p->whole, term_sum(ts, parts, 3));
    for (int sign = -1; sign <= 1; sign += 2)
        add(ps,
            term_and(ts, toward(ts, sign, p->factors[0], constant(ps, a)),
                     toward(ts, sign * wanted, p->factors[1], constant(ps, b))),
            conclusion);
    return true;
}

/* A factor of size 1 or more makes the product at least as large as the other, and so on. */
static bool correct_size(products *ps, const product *p)
{
    return add_tangent(ps, p, NUM_ZERO, num_of(num_sign(p->at[1]))) ||
           add_tangent(ps, p, num_of(num_sign(p->at[0])), NUM_ZERO);
}

/* A power of two whose square is at most an eighth of `error`, and not much less. */
static num grid_for(arena *n, num error)
{
    int top = (int)num_bits(num_numerator(n, error));
    int bottom = (int)num_bits(num_denominator(n, error));
    int exponent = top - bottom - 4;
    if (exponent >= 0)
        return num_power(n, num_of(2), (uint32_t)exponent / 2);
    return num_power(n, num_fraction(n, 1, 2), (uint32_t)(1 - exponent) / 2);
}

/* Tangents at round points on either side of the candidate, as far off as still rules it out. */
static void add_wide_tangents(products *ps, const product *p)
{
    arena *n = ps->host->values;
    num error = num_sub(n, num_mul(n, p->at[0], p->at[1]), p->value);
    num grid = grid_for(n, num_abs(n, error));
    if (sort_of(ps->terms, p->whole) == SORT_INT && !num_is_int(grid)) {
        add_tangent(ps, p, p->at[0], p->at[1]);
        return;
    }
    for (int sign = -1; sign <= 1; sign += 2) {
        num a = num_add_product(n, p->at[0], num_of(sign), grid);
        num b = num_add_product(n, p->at[1], num_of((int64_t)sign * num_sign(error)), grid);
        add_tangent(ps, p, round_to(n, a, grid), round_to(n, b, grid));
    }
}

static term times_sign(term_store *ts, int sign, term t)
{
    return sign < 0 ? term_neg(ts, t) : t;
}

/* Larger factors make a larger product, and a strictly larger one unless a factor is 0. Adds that,
 * in the candidate's signs, if it is broken. */
static bool correct_order(products *ps, const product *low, const product *high, int swapped)
{
    arena *n = ps->host->values;
    term_store *ts = ps->terms;
    int low_signs[2];
    int high_signs[2];
    int growing = -1;
    for (int i = 0; i < 2; i++) {
        int order = num_compare(num_abs(n, low->at[i]), num_abs(n, high->at[i ^ swapped]));
        if (order > 0)
            return false;
        if (order < 0 && !num_is_zero(high->at[!i ^ swapped]))
            growing = i;
        low_signs[i] = num_sign(low->at[i]) < 0 ? -1 : 1;
        high_signs[i] = num_sign(high->at[i ^ swapped]) < 0 ? -1 : 1;
    }
    int low_sign = low_signs[0] * low_signs[1];
    int high_sign = high_signs[0] * high_signs[1];
    int order = num_compare(num_mul(n, num_of(low_sign), low->value),
                            num_mul(n, num_of(high_sign), high->value));
    if (order < 0 || (order == 0 && growing < 0))
        return false;
    bool is_strict = order == 0;
    term zero = term_int(ts, 0);
    term premise = TRUE_TERM;
    for (int i = 0; i < 2; i++) {
        term small = times_sign(ts, low_signs[i], low->factors[i]);
        term large = times_sign(ts, high_signs[i], high->factors[i ^ swapped]);
        term parts[] = {premise, term_ge(ts, small, zero), term_le(ts, small, large),
                        is_strict ? term_gt(ts, large, i == growing ? small : zero) : TRUE_TERM};
        premise = term_all(ts, parts, 4);
    }
    term small = times_sign(ts, low_sign, low->whole);
    term large = times_sign(ts, high_sign, high->whole);
    add(ps, premise, is_strict ? term_lt(ts, small, large) : term_le(ts, small, large));
    return true;
}

static void compare_with_others(products *ps, const product *p)
{
    env_spend(ps->terms->env, ps->all.count);
    vec_each (other, &ps->all)
        for (int swapped = 0; swapped < 2 && other != p; swapped++)
            if (correct_order(ps, p, other, swapped) || correct_order(ps, other, p, swapped))
                return;
}

/* Ties a product of sums to the products of their leaves, so that identities become linear. */
static void multiply_out(products *ps, const product *p)
{
    term_store *ts = ps->terms;
    for (int i = 0; i < 2; i++) {
        linear *sum = &ps->sums[i];
        linear_read(sum, p->factors[i], NO_TERM);
        if (!num_is_zero(sum->constant))
            vec_push(sum->pool, &sum->parts, (linear_part){sum->constant, term_int(ts, 1)});
    }
    if ((uint64_t)ps->sums[0].parts.count * ps->sums[1].parts.count > MOST_EXPANDED)
        return;
    term total = term_int(ts, 0);
    vec_each (x, &ps->sums[0].parts) {
        vec_each (y, &ps->sums[1].parts) {
            term leaves =
                x->leaf < y->leaf ? term_mul(ts, x->leaf, y->leaf) : term_mul(ts, y->leaf, x->leaf);
            num factor = num_mul(ps->host->values, x->coefficient, y->coefficient);
            total = term_add(ts, total, term_scale(ts, factor, leaves));
        }
    }
    add(ps, TRUE_TERM, term_eq(ts, p->whole, total));
}

/* ---- Envelopes over the box of the factors' bounds (McCormick, 1976) ---- */

typedef struct {
    num ends[2][2]; /* by factor, the lower and the upper */
    bool has_end[2][2];
} factor_box;

static factor_box box_of(products *ps, const product *p, bool latest)
{
    factor_box box;
    for (int i = 0; i < 2; i++)
        for (int upper = 0; upper < 2; upper++)
            box.has_end[i][upper] =
                ps->host->end_of(ps->host, p->factors[i], upper, latest, &box.ends[i][upper]) &&
                num_bits(box.ends[i][upper]) <= (num_can_be_big() ? MOST_BITS : SIMPLE_BITS);
    return box;
}

static term between(products *ps, term t, num low, num high)
{
    term above = term_le(ps->terms, constant(ps, low), t);
    return term_and(ps->terms, above, term_le(ps->terms, t, constant(ps, high)));
}

static void add_envelope(products *ps, const product *p)
{
    factor_box box = box_of(ps, p, false);
    for (int corner = 0; corner < 4; corner++)
        if (box.has_end[0][corner & 1] && box.has_end[1][corner >> 1])
            add_tangent(ps, p, box.ends[0][corner & 1], box.ends[1][corner >> 1]);
}

/* ---- Squares of integers, whose lemmas need no cases ---- */

/* The line through the squares of `a` and `b`. */
static term secant(products *ps, const product *p, num a, num b)
{
    arena *n = ps->host->values;
    term slope = term_scale(ps->terms, num_add(n, a, b), p->factors[0]);
    return term_sub(ps->terms, slope, constant(ps, num_mul(n, a, b)));
}

/* No integer lies between two neighbours, so no square is below their secant. */
static void add_supports(products *ps, const product *p)
{
    for (int step = -1; step <= 1; step += 2) {
        num next = num_add(ps->host->values, p->at[0], num_of(step));
        add(ps, TRUE_TERM, term_le(ps->terms, secant(ps, p, p->at[0], next), p->whole));
    }
}

/* Between the candidate's value and each of its bounds, a square is below their secant. */
static bool add_chords(products *ps, const product *p)
{
    factor_box box = box_of(ps, p, true);
    for (int upper = 0; upper < 2; upper++) {
        num end = box.has_end[0][upper] ? box.ends[0][upper] : p->at[0];
        term inside = between(ps, p->factors[0], num_min(end, p->at[0]), num_max(end, p->at[0]));
        add(ps, inside, term_le(ps->terms, p->whole, secant(ps, p, end, p->at[0])));
    }
    return box.has_end[0][0] && box.has_end[0][1];
}

/* Says whether the square needs no other lemma. */
static bool refine_square(products *ps, const product *p)
{
    if (p->factors[0] != p->factors[1] || sort_of(ps->terms, p->whole) != SORT_INT)
        return false;
    factor_box box = box_of(ps, p, false);
    bool is_bounded = box.has_end[0][0] && box.has_end[0][1];
    if (is_bounded)
        add(ps, between(ps, p->factors[0], box.ends[0][0], box.ends[0][1]),
            term_le(ps->terms, p->whole, secant(ps, p, box.ends[0][0], box.ends[0][1])));
    if (num_less(num_mul(ps->host->values, p->at[0], p->at[0]), p->value))
        return add_chords(ps, p) && is_bounded && p->mistakes < MOST_CHORDS;
    add_supports(ps, p);
    return is_bounded && p->mistakes < MOST_CHORDS;
}

/* Whether both factors are linear in one and the same leaf, and are not just that leaf. */
static bool is_hidden_square(products *ps, const product *p)
{
    for (int i = 0; i < 2; i++) {
        linear_read(&ps->sums[i], p->factors[i], NO_TERM);
        if (ps->sums[i].parts.count != 1)
            return false;
    }
    return p->factors[0] != p->factors[1] &&
           ps->sums[0].parts.items[0].leaf == ps->sums[1].parts.items[0].leaf;
}

/* ---- Candidates ---- */

static void refine_product(products *ps, product *p)
{
    p->mistakes++;
    if (p->mistakes == 1 && is_hidden_square(ps, p)) {
        multiply_out(ps, p);
        p->is_expanded = true;
    }
    if (p->is_expanded || refine_square(ps, p))
        return;
    fix_factor(ps, p);
    if (p->factors[0] != p->factors[1] || sort_of(ps->terms, p->whole) != SORT_INT)
        add_envelope(ps, p);
    if (p->mistakes == EXPAND_AT)
        multiply_out(ps, p);
    if (p->mistakes < (uint32_t)ps->terms->env->options.arith_tangents_after && ps->has_refined)
        return;
    if (!correct_sign(ps, p) && !correct_size(ps, p))
        add_wide_tangents(ps, p);
    if (p->mistakes >= EXPAND_AT)
        compare_with_others(ps, p);
}

static bool is_wrong(products *ps, const product *p)
{
    return !num_equal(p->value, num_mul(ps->host->values, p->at[0], p->at[1]));
}

/* Reads the candidate, and says whether any product is wrong. */
static bool read_candidate(products *ps, uint32_t *longest)
{
    theory_host *host = ps->host;
    bool any = false;
    vec_each (p, &ps->all) {
        p->value = host->value_of(host, p->whole).number;
        for (int i = 0; i < 2; i++)
            p->at[i] = host->value_of(host, p->factors[i]).number;
        if (!is_wrong(ps, p))
            continue;
        any = true;
        for (int i = 0; i < 2; i++)
            *longest = num_bits(p->at[i]) > *longest ? num_bits(p->at[i]) : *longest;
    }
    return any;
}

static void check_classes(void *self)
{
    products *ps = self;
    env *e = ps->terms->env;
    uint32_t longest = 0;
    if (!read_candidate(ps, &longest))
        return;
    ps->has_refined = false;
    bool is_hopeless = ps->rounds > EXPAND_AT && longest > MOST_BITS;
    if (ps->rounds++ < (uint32_t)e->options.arith_product_rounds && !is_hopeless)
        vec_each (p, &ps->all)
            if (is_wrong(ps, p) && !env_spend(e, 1))
                refine_product(ps, p);
    e->counters.arith_product_rounds++;
    if (!ps->has_refined)
        ps->host->give_up(ps->host, "nonlinear arithmetic: the lemmas did not converge");
}

static void begin_check(void *self)
{
    ((products *)self)->rounds = 0;
}

static void push(void *self)
{
    products *ps = self;
    vec_push(ps->host->pool, &ps->scopes, ps->all.count);
}

static void pop(void *self)
{
    products *ps = self;
    ps->all.count = vec_pop(&ps->scopes);
    vec_each (p, &ps->all) {
        p->mistakes = 0;
        p->is_expanded = false;
    }
}

const extension product_extension = {
    .create = create,
    .register_term = register_term,
    .check_classes = check_classes,
    .begin_check = begin_check,
    .push = push,
    .pop = pop,
};
