/* Deciding numbers. With a step, the candidates are its multiples. Each divisor that they must lack
 * rules out all of them or leaves only short gaps, so a scan ends soon. Without a step, ever finer
 * powers of ten are tried, and one of them succeeds unless the range is a point. */
#include "instances/scalars/internal.h"

static bool divides(arena *a, num divisor, num x)
{
    if (num_is_small_int(divisor) && num_is_small_int(x))
        return x.top % divisor.top == 0;
    return num_is_int(num_div(a, x, divisor));
}

bool number_meets_atom(scalar_store *s, const claim_node *atom, num x)
{
    arena *a = &s->scratch;
    switch (atom->kind) {
    case CLAIM_AT_MOST:
        return !num_less(atom->values[0].number, x);
    case CLAIM_BELOW:
        return num_less(x, atom->values[0].number);
    case CLAIM_MULTIPLE:
        return divides(a, atom->values[0].number, x);
    default:
        return atom->format->bits == 0 ||
               (num_is_int(x) && !num_less(x, format_end(a, atom->format, false)) &&
                !num_less(format_end(a, atom->format, true), x));
    }
}

/* ---- Grids ---- */

number_grid grid_of_case(arena *a, const number_case *n, num step)
{
    number_grid g = {step, .has_low = n->low.exists, .has_high = n->high.exists};
    num low = num_div(a, n->low.at, step), high = num_div(a, n->high.at, step);
    g.low = n->low.is_strict ? num_add(a, num_floor(a, low), NUM_ONE) : num_ceil(a, low);
    g.high = n->high.is_strict ? num_sub(a, num_ceil(a, high), NUM_ONE) : num_floor(a, high);
    return g;
}

bool number_is_left(scalar_store *s, const scalar_case *c, num x, arena *a)
{
    vec_each (nondivisor, &c->numbers.nondivisors)
        if (divides(a, *nondivisor, x))
            return false;
    return c->exclusions.count == 0 || !scalar_is_excluded(s, c, value_number(x));
}

bool grid_scan(scalar_store *s, const scalar_case *c, const number_grid *g, num *index,
               int direction, arena *a)
{
    vec_each (nondivisor, &c->numbers.nondivisors)
        if (divides(a, *nondivisor, g->step))
            return false;
    for (num k = *index;; k = num_add(a, k, num_of(direction))) {
        env_charge(s->pool->env, 8 + 4 * (uint64_t)c->literal_count);
        if ((g->has_low && num_less(k, g->low)) || (g->has_high && num_less(g->high, k)))
            return false;
        if (number_is_left(s, c, num_mul(a, k, g->step), a)) {
            *index = k;
            return true;
        }
    }
}

bool grid_find(scalar_store *s, const scalar_case *c, const number_grid *g, num *index, arena *a)
{
    if (g->has_low)
        *index = num_max(*index, g->low);
    if (g->has_high)
        *index = num_min(*index, g->high);
    return grid_scan(s, c, g, index, 1, a) || grid_scan(s, c, g, index, -1, a);
}

/* ---- Reading the literals ---- */

/* `side` is -1 for a lower bound and 1 for an upper one. */
static void tighten(number_bound *bound, int side, num at, bool is_strict)
{
    int order = bound->exists ? side * num_compare(at, bound->at) : -1;
    if (order < 0 || (order == 0 && is_strict))
        *bound = (number_bound){at, true, is_strict};
}

static void add_divisor(arena *a, number_case *n, num divisor)
{
    if (num_is_zero(n->step))
        n->step = divisor;
    else
        n->step = num_mul(a, n->step, num_numerator(a, num_div(a, divisor, n->step)));
}

static void read_literal(scalar_store *s, number_case *n, claim literal)
{
    const claim_node *atom = claim_at(s->claims, literal);
    bool is_negated = claim_is_negated(literal);
    if (atom->kind == CLAIM_AT_MOST || atom->kind == CLAIM_BELOW) {
        tighten(is_negated ? &n->low : &n->high, is_negated ? -1 : 1, atom->values[0].number,
                (atom->kind == CLAIM_BELOW) != is_negated);
    } else if (atom->kind == CLAIM_MULTIPLE && is_negated) {
        vec_push(s->pool, &n->nondivisors, atom->values[0].number);
    } else if (atom->kind == CLAIM_MULTIPLE) {
        add_divisor(&s->data, n, atom->values[0].number);
    } else if (atom->kind == CLAIM_FORMAT && !is_negated && atom->format->bits > 0) {
        tighten(&n->low, -1, format_end(&s->data, atom->format, false), false);
        tighten(&n->high, 1, format_end(&s->data, atom->format, true), false);
        add_divisor(&s->data, n, NUM_ONE);
    }
}

static number_case read_literals(scalar_store *s, const scalar_case *c)
{
    number_case n = {0};
    for (uint32_t i = 0; i < c->literal_count; i++)
        read_literal(s, &n, c->literals[i]);
    return n;
}

/* ---- Deciding ---- */

static bool find_example(scalar_store *s, scalar_case *c)
{
    const number_case *n = &c->numbers;
    arena *a = &s->data;
    int order = n->low.exists && n->high.exists ? num_compare(n->low.at, n->high.at) : -1;
    if (order > 0)
        return false;
    if (order == 0) {
        c->example = value_number(n->low.at);
        return !n->low.is_strict && !n->high.is_strict && number_is_left(s, c, n->low.at, a) &&
               (num_is_zero(n->step) || divides(a, n->step, n->low.at));
    }
    bool is_dense = num_is_zero(n->step);
    for (num step = is_dense ? NUM_ONE : n->step;; step = num_div(a, step, num_of(10))) {
        number_grid g = grid_of_case(a, n, step);
        num index = NUM_ZERO;
        env_charge(s->pool->env, 20 + num_bits(step));
        if (grid_find(s, c, &g, &index, a)) {
            c->example = value_number(num_mul(a, index, step));
            return true;
        }
        if (!is_dense)
            return false;
    }
}

typedef bool (*piece_visitor)(scalar_store *s, scalar_case *c, void *user);

/* A number lacks a format by being too great, too small or not whole. For the negated formats from
 * the literal `first` on, this narrows the case to each such *piece* that has a value, and stops at
 * the first for which `visit` is null or true. */
static bool visit_pieces(scalar_store *s, scalar_case *c, uint32_t first, piece_visitor visit,
                         void *user)
{
    while (first < c->literal_count &&
           !(claim_is_negated(c->literals[first]) &&
             claim_at(s->claims, c->literals[first])->kind == CLAIM_FORMAT))
        first++;
    if (first == c->literal_count)
        return find_example(s, c) && (!visit || visit(s, c, user));
    const schema_format *format = claim_at(s->claims, c->literals[first])->format;
    if (format->bits == 0)
        return false;
    number_case *n = &c->numbers;
    for (int side = 1; side >= -1; side -= 2) {
        number_bound *bound = side > 0 ? &n->low : &n->high;
        number_bound before = *bound;
        tighten(bound, -side, format_end(&s->data, format, side > 0), true);
        if (visit_pieces(s, c, first + 1, visit, user))
            return true;
        *bound = before;
    }
    vec_push(s->pool, &n->nondivisors, NUM_ONE);
    if (visit_pieces(s, c, first + 1, visit, user))
        return true;
    n->nondivisors.count--;
    return false;
}

answer numbers_decide(scalar_store *s, scalar_case *c)
{
    c->numbers = read_literals(s, c);
    return visit_pieces(s, c, 0, NULL, NULL) ? ANSWER_SAT : ANSWER_UNSAT;
}

/* ---- Extremes ---- */

static bool is_within(const number_case *n, num x)
{
    return (!n->low.exists || num_compare(x, n->low.at) > (n->low.is_strict ? 0 : -1)) &&
           (!n->high.exists || num_compare(x, n->high.at) < (n->high.is_strict ? 0 : 1));
}

static bool is_decimal(arena *a, num x)
{
    num bottom = num_denominator(a, x);
    for (num shared; !num_is_one(shared = num_gcd(a, bottom, num_of(10)));)
        bottom = num_int_div(a, bottom, shared);
    return num_is_one(bottom);
}

/* The end itself if it is valid. Otherwise as far inside as `--epsilon` says, or nearer. */
static num dense_extreme(scalar_store *s, scalar_case *c, num end, int inwards, arena *a)
{
    const number_case *n = &c->numbers;
    num inside = num_add(a, end, num_mul(a, s->order.epsilon, num_of(inwards)));
    num candidates[] = {end, inside};
    for (size_t i = 0; i < 2; i++)
        if (is_within(n, candidates[i]) && number_is_left(s, c, candidates[i], a) &&
            is_decimal(a, candidates[i]))
            return candidates[i];
    for (num step = NUM_ONE;; step = num_div(a, step, num_of(10))) {
        number_grid g = grid_of_case(a, n, step);
        num index = num_floor(a, num_div(a, end, step));
        if (!num_less(s->order.epsilon, step) && grid_find(s, c, &g, &index, a))
            return num_mul(a, index, step);
    }
}

static num piece_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out,
                         bool *is_limited)
{
    const number_case *n = &c->numbers;
    const number_bound *bound = greatest ? &n->high : &n->low;
    const number_bound *other = greatest ? &n->low : &n->high;
    num end = bound->at;
    if (!bound->exists) {
        *is_limited = true;
        end = greatest ? s->order.high : s->order.low;
        if (format_has_ends(c->format))
            end = num_min(num_max(end, format_end(out, c->format, false)),
                          format_end(out, c->format, true));
        if (other->exists)
            end = greatest ? num_max(end, other->at) : num_min(end, other->at);
    }
    int inwards = greatest ? -1 : 1;
    if (num_is_zero(n->step))
        return dense_extreme(s, c, end, inwards, out);
    number_grid g = grid_of_case(out, n, n->step);
    num steps = num_div(out, end, n->step);
    num index = greatest ? num_floor(out, steps) : num_ceil(out, steps);
    if (!grid_scan(s, c, &g, &index, inwards, out))
        grid_find(s, c, &g, &index, out);
    return num_mul(out, index, n->step);
}

typedef struct {
    bool greatest, is_found, is_limited;
    arena *out;
    num best;
} extreme_number;

static bool keep_better_extreme(scalar_store *s, scalar_case *c, void *user)
{
    extreme_number *x = user;
    bool is_limited = false;
    num end = piece_extreme(s, c, x->greatest, x->out, &is_limited);
    if (!x->is_found || (x->greatest ? num_less(x->best, end) : num_less(end, x->best)))
        x->best = end;
    x->is_found = true;
    x->is_limited |= is_limited;
    return false;
}

num numbers_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out, bool *is_limited)
{
    scalar_case whole = *c;
    whole.numbers = read_literals(s, c);
    extreme_number x = {greatest, .out = out};
    visit_pieces(s, &whole, 0, keep_better_extreme, &x);
    vec_free(s->pool, &whole.numbers.nondivisors);
    *is_limited |= x.is_limited;
    return x.best;
}
