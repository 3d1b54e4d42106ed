/* Drawing numbers: a point of a grid, tested against what the case rules out.
 *
 * A case with a step has one grid. A dense one has several, with few or more places, so that most
 * of its values are short decimals.
 */
#include "instances/scalars/internal.h"

enum {
    MOST_GRIDS = 5,
    MOST_TRIES = 8,          /* at random, before a scan */
    EDGE_ODDS = 12,          /* one value in so many is an edge */
    ROOMY_STEPS = 100,       /* a grid with fewer is drawn evenly, if there is no finer one */
    EVEN_BITS = 16,          /* a wider declared range has some values of a random magnitude */
    ORDINARY_BITS = 16,      /* of most values on a side without a bound */
    LEAST_BITS = 4,          /* of a magnitude */
    LARGE_ODDS = 8,          /* one of those in so many may have 31 bits, */
    HUGE_ODDS = 40,          /* or be as large as it likes */
    UNIFORM_STEPS = 1000000, /* that a dense range has at least, in the modes even and uniform */
};

/* A double holds whole numbers up to the first, and decimals with no more digits than the second.
 */
#define GREATEST_SAFE_INTEGER ((INT64_C(1) << 53) - 1)
#define GREATEST_SAFE_DIGITS INT64_C(999999999999999)

typedef struct {
    number_grid points; /* with both ends */
    num origin;         /* the index that is nearest to 0 */
    num count;
    bool is_declared;   /* the schema or the request gave both ends */
    uint32_t unit_bits; /* of the steps in 1 */
    num edges[8];
    uint32_t edge_count;
} draw_grid;

typedef struct number_plan {
    draw_grid grids[MOST_GRIDS]; /* by ascending places */
    uint32_t grid_count;         /* 0 if the example is all there is */
} number_plan;

/* ---- The plan ---- */

static num points_in(arena *a, const number_grid *g)
{
    return num_add(a, num_sub(a, g->high, g->low), NUM_ONE);
}

static bool has_fewer(arena *a, const number_grid *g, int64_t count)
{
    return g->has_low && g->has_high && num_less(points_in(a, g), num_of(count));
}

/* Keeps the grid within two indices, unless that leaves it no value or fewer than `room` points. */
static void confine(scalar_store *s, const scalar_case *c, number_grid *g, num low, num high,
                    int64_t room)
{
    number_grid less = {g->step, g->has_low ? num_max(g->low, low) : low,
                        g->has_high ? num_min(g->high, high) : high, true, true};
    num index = NUM_ZERO;
    if (!has_fewer(&s->data, &less, room) && grid_find(s, c, &less, &index, &s->data))
        *g = less;
}

static void confine_to_values(scalar_store *s, const scalar_case *c, number_grid *g, num low,
                              num high)
{
    arena *a = &s->data;
    confine(s, c, g, num_ceil(a, num_div(a, low, g->step)), num_floor(a, num_div(a, high, g->step)),
            1);
}

static num greatest_safe_index(arena *a, num step)
{
    num digits = step;
    while (!num_is_int(digits))
        digits = num_mul(a, digits, num_of(10));
    int64_t greatest = num_is_int(step) ? GREATEST_SAFE_INTEGER : GREATEST_SAFE_DIGITS;
    return num_int_div(a, num_of(greatest), digits);
}

static void add_edge(draw_grid *d, num index)
{
    if (num_less(index, d->points.low) || num_less(d->points.high, index))
        return;
    for (uint32_t i = 0; i < d->edge_count; i++)
        if (num_equal(d->edges[i], index))
            return;
    d->edges[d->edge_count++] = index;
}

static void list_edges(arena *a, draw_grid *d, const number_grid *stated)
{
    for (int64_t offset = 0; offset <= 1; offset++) {
        if (stated->has_low)
            add_edge(d, num_add(a, stated->low, num_of(offset)));
        if (stated->has_high)
            add_edge(d, num_sub(a, stated->high, num_of(offset)));
    }
    for (int64_t index = -1; index <= 1; index++)
        add_edge(d, num_of(index));
}

/* Gives the grid the ends that it lacks, so far from 0, or else from its other end. */
static void close_ends(scalar_store *s, const scalar_case *c, draw_grid *d, num reach)
{
    arena *a = &s->data;
    number_grid *g = &d->points;
    num some = NUM_ZERO;
    grid_find(s, c, g, &some, a);
    reach = num_max(reach, num_of(ROOMY_STEPS));
    num half = num_int_div(a, reach, num_of(2));
    if (!g->has_low)
        g->low = num_min(num_neg(a, reach), num_sub(a, some, half));
    if (!g->has_high)
        g->high = num_max(reach, num_add(a, some, half));
    g->has_low = g->has_high = true;
}

/* False if the case has no multiple of the step. */
static bool plan_grid(scalar_store *s, const scalar_case *c, num step, draw_grid *d)
{
    arena *a = &s->data;
    const number_case *n = &c->numbers;
    *d = (draw_grid){.points = grid_of_case(a, n, step)};
    number_grid *g = &d->points;
    if (!grid_find(s, c, g, &d->origin, a))
        return false;
    if (s->has_range)
        confine_to_values(s, c, g, n->low.exists ? n->low.at : s->order.low,
                          n->high.exists ? n->high.at : s->order.high);
    d->is_declared = g->has_low && g->has_high;
    if (format_has_ends(c->format))
        confine_to_values(s, c, g, format_end(a, c->format, false), format_end(a, c->format, true));
    number_grid stated = *g;
    num safe = greatest_safe_index(a, step);
    num usual = num_floor(a, num_div(a, num_of(INT32_MAX), step));
    if (s->mode != SAMPLE_SPREAD && !d->is_declared)
        confine(s, c, g, n->low.exists ? g->low : num_neg(a, usual),
                n->high.exists ? g->high : usual, ROOMY_STEPS);
    close_ends(s, c, d, s->mode == SAMPLE_SPREAD ? safe : usual);
    confine(s, c, g, num_neg(a, safe), safe, ROOMY_STEPS);
    d->origin = num_min(num_max(NUM_ZERO, g->low), g->high);
    d->count = points_in(a, g);
    d->unit_bits = num_bits(num_ceil(a, num_div(a, NUM_ONE, step))) - 1;
    list_edges(a, d, &stated);
    return true;
}

/* Far from 0, a double tells only coarser steps apart. */
static num coarsened(scalar_store *s, const scalar_case *c, num step)
{
    arena *a = &s->data;
    num size = num_abs(a, c->example.number);
    while (num_less(num_of(GREATEST_SAFE_INTEGER), size) &&
           num_less(num_of(GREATEST_SAFE_DIGITS / 1000), num_div(a, size, step))) {
        number_grid g = grid_of_case(a, &c->numbers, num_mul(a, step, num_of(10)));
        num index = NUM_ZERO;
        if (has_fewer(a, &g, ROOMY_STEPS) || !grid_find(s, c, &g, &index, a))
            break;
        step = g.step;
    }
    return step;
}

static void plan_dense(scalar_store *s, const scalar_case *c, number_plan *plan)
{
    static const uint32_t added_places[MOST_GRIDS] = {0, 1, 2, 3, 6};
    arena *a = &s->data;
    number_case within = c->numbers;
    if (within.low.exists && within.high.exists && num_equal(within.low.at, within.high.at))
        return;
    if (s->has_range && !within.low.exists)
        within.low = (number_bound){s->order.low, true, false};
    if (s->has_range && !within.high.exists)
        within.high = (number_bound){s->order.high, true, false};
    if (!num_less(within.low.at, within.high.at))
        within = c->numbers;
    bool is_spread = s->mode == SAMPLE_SPREAD;
    num step = coarsened(s, c, is_spread ? NUM_ONE : num_fraction(a, 1, 100));
    for (;; step = num_div(a, step, num_of(10))) {
        number_grid g = grid_of_case(a, &within, step);
        if (!has_fewer(a, &g, is_spread ? ROOMY_STEPS / 2 : UNIFORM_STEPS) &&
            plan_grid(s, c, step, &plan->grids[0]))
            break;
    }
    plan->grid_count = 1;
    for (uint32_t i = 1; is_spread && i < MOST_GRIDS; i++) {
        num finer = num_div(a, step, num_power(a, num_of(10), added_places[i]));
        draw_grid *d = &plan->grids[plan->grid_count];
        if (!plan_grid(s, c, finer, d) ||
            num_less(num_of(GREATEST_SAFE_DIGITS), num_abs(a, d->origin)))
            break;
        plan->grid_count++;
    }
}

static number_plan *plan_numbers(scalar_store *s, const scalar_case *c)
{
    number_plan *plan = pool_make(s->pool, number_plan);
    num step = c->numbers.step;
    bool is_whole = c->format && c->format->bits > 0;
    if (!num_is_zero(step))
        plan->grid_count = plan_grid(s, c, coarsened(s, c, step), &plan->grids[0]);
    else if (is_whole && plan_grid(s, c, NUM_ONE, &plan->grids[0]))
        plan->grid_count = 1;
    else
        plan_dense(s, c, plan);
    return plan;
}

/* ---- Draws ---- */

static num draw_below(arena *a, rng *random, num bound)
{
    if (num_is_small_int(bound))
        return num_of((int64_t)rng_below(random, (uint64_t)bound.top));
    return rng_num_below(a, random, bound);
}

static num draw_evenly(const draw_grid *d, rng *random, arena *a)
{
    return num_add(a, d->points.low, draw_below(a, random, d->count));
}

/* Fewer than 2^bits steps from the origin, and mostly upwards. */
static num draw_near_origin(const draw_grid *d, uint32_t bits, bool goes_down, rng *random,
                            arena *a)
{
    num above = num_sub(a, d->points.high, d->origin), below = num_sub(a, d->origin, d->points.low);
    num roomy = num_of(ROOMY_STEPS);
    if (num_less(above, roomy) != num_less(below, roomy))
        goes_down = num_less(above, below);
    num room = num_add(a, goes_down ? below : above, NUM_ONE);
    if (bits < 63)
        room = num_min(room, num_of(INT64_C(1) << bits));
    num offset = draw_below(a, random, room);
    return goes_down ? num_sub(a, d->origin, offset) : num_add(a, d->origin, offset);
}

static num draw_spread(const draw_grid *d, rng *random, arena *a)
{
    if (num_less(d->count, num_of(ROOMY_STEPS / 4)))
        return draw_evenly(d, random, a);
    if (d->edge_count > 0 && scalar_one_in(random, EDGE_ODDS))
        return d->edges[rng_below(random, d->edge_count)];
    uint32_t all_bits = num_bits(d->count), ordinary = ORDINARY_BITS + d->unit_bits;
    if (d->is_declared && (all_bits <= EVEN_BITS + d->unit_bits || rng_flip(random)))
        return draw_evenly(d, random, a);
    uint32_t most = ordinary;
    if (d->is_declared || scalar_one_in(random, HUGE_ODDS))
        most = all_bits > ordinary ? all_bits : ordinary;
    else if (scalar_one_in(random, LARGE_ODDS))
        most = 31 + d->unit_bits;
    uint32_t least = LEAST_BITS + d->unit_bits / 2;
    uint32_t bits = least + (uint32_t)rng_below(random, most - least + 1);
    return draw_near_origin(d, bits, scalar_one_in(random, 4), random, a);
}

/* Small, and no edge where there is room. A few are larger, for lists that need many. */
static num draw_plain(const draw_grid *d, rng *random, arena *a)
{
    enum { PLAIN_BITS = 7, MORE_BITS = 3, MORE_ODDS = 12, MOST_REDRAWS = 4 };
    uint32_t bits = PLAIN_BITS;
    while (scalar_one_in(random, MORE_ODDS))
        bits += MORE_BITS;
    for (uint32_t draws = 0;; draws++) {
        num index = draw_near_origin(d, bits, false, random, a);
        bool is_edge = false;
        for (uint32_t i = 0; i < d->edge_count; i++)
            is_edge |= num_equal(d->edges[i], index);
        if (!is_edge || draws == MOST_REDRAWS)
            return index;
    }
}

static const draw_grid *pick_grid(const number_plan *plan, scalar_style style, rng *random)
{
    static const uint8_t shares[] = {0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 4};
    if (plan->grid_count == 1 || style != SCALAR_VARIED)
        return &plan->grids[0];
    uint32_t at = shares[rng_below(random, sizeof shares)];
    return &plan->grids[at < plan->grid_count ? at : plan->grid_count - 1];
}

num numbers_draw(scalar_store *s, scalar_case *c, scalar_style style, rng *random, arena *out)
{
    if (!c->numbers.plan)
        c->numbers.plan = plan_numbers(s, c);
    if (c->numbers.plan->grid_count == 0)
        return c->example.number;
    const draw_grid *d = pick_grid(c->numbers.plan, style, random);
    uint32_t most_tries = s->mode == SAMPLE_SPREAD ? MOST_TRIES : 8 * MOST_TRIES;
    num index = NUM_ZERO;
    for (uint32_t tries = 0; tries < most_tries; tries++) {
        env_charge(s->pool->env, 20);
        if (style != SCALAR_VARIED)
            index = draw_plain(d, random, out);
        else if (s->mode == SAMPLE_SPREAD)
            index = draw_spread(d, random, out);
        else
            index = draw_evenly(d, random, out);
        num x = num_mul(out, index, d->points.step);
        if (number_is_left(s, c, x, out))
            return x;
    }
    grid_find(s, c, &d->points, &index, out);
    return num_mul(out, index, d->points.step);
}
