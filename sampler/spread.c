/* Each row comes from the one before: inputs are drawn afresh, one at a time; a few open goals are
 * pursued by local search; and the solver may be asked for a goal that local search has failed on.
 */
#include "sampler/adviser.h"
#include "sampler/walks.h"

enum {
    FREE_ROW_WORK = 1000,
    IDLE_ROWS = 2,      /* after which local search counts as stuck */
    CENTRE_PERIOD = 16, /* rows between leaps towards the centre */
    MAX_REPAIR_STEPS = 200,
};

typedef struct {
    point_source source;
    const space *space;
    env *env;
    rover rover;
    heading_vec headings;
    index_vec order; /* of the headings; shuffled as it is used */
    goals goals;
    wide *saved, *centre; /* points */
    bool sought_centre;
    uint32_t repair_steps;
    uint64_t row_work;

    /* Within the block */
    uint32_t row, turn;
    uint32_t idle_rows; /* in a row, in which nothing moved */
    bool is_gentle;     /* a move that breaks something is taken back at once */
    adviser adviser;
    restriction kept; /* the goal that this row has reached, which later moves must not lose */
} spreader;

static size_t point_size(const spreader *s)
{
    return s->space->circuit->gates.count * sizeof(wide);
}

/* Ends a move: mends what it broke, or takes it back. */
static bool commit(spreader *s, restriction wanted, rng *random)
{
    rover *r = &s->rover;
    if (!rover_repair(r, wanted.gate, wanted.span, s->is_gentle ? 0 : s->repair_steps, random)) {
        rover_undo(r);
        return false;
    }
    if (r->changed.count > 0)
        s->idle_rows = 0;
    return true;
}

/* ---- Drawing inputs afresh ---- */

static heading next_heading(spreader *s, rng *random)
{
    uint32_t *order = s->order.items, at = s->turn++ % s->order.count;
    uint32_t other = at + (uint32_t)rng_below(random, s->order.count - at), chosen = order[other];
    order[other] = order[at];
    order[at] = chosen;
    return s->headings.items[chosen];
}

static bool move_along(spreader *s, heading h, span steps, rng *random)
{
    rover *r = &s->rover;
    wire first = h.slopes[0];
    wide now = r->point[first.gate], taken;
    if (h.input_count == 1 && first.factor == 1)
        taken = span_draw_spread(span_shift(steps, now), r->circuit->gates.items[first.gate].unit,
                                 random) -
                now;
    else
        taken = span_draw_spread(steps, 1, random);
    rover_begin(r);
    rover_advance(r, h, taken);
    return commit(s, s->kept, random);
}

/* A bold move heeds only the inputs' own limits, and leaves the rest to be mended. */
static void redraw(spreader *s, heading h, rng *random)
{
    enum { BOLD_ONE_IN = 4 };
    span safe = rover_segment(&s->rover, h);
    bool is_bold = h.count > h.input_count && !s->is_gentle &&
                   (span_is_point(safe) || rng_below(random, BOLD_ONE_IN) == 0);
    heading inputs_alone = {h.slopes, h.input_count, h.input_count};
    if (is_bold && move_along(s, h, rover_segment(&s->rover, inputs_alone), random))
        return;
    if (!span_is_point(safe))
        move_along(s, h, safe, random);
}

static void shake(spreader *s, uint64_t work, rng *random)
{
    uint64_t deadline = s->rover.work + work;
    for (uint32_t i = 0; i < s->order.count && s->rover.work < deadline; i++)
        redraw(s, next_heading(s, random), random);
}

/* ---- Great magnitudes. Moves along the axes cannot get far out in a narrow cone. ---- */

static const wide *find_centre(spreader *s)
{
    if (!s->sought_centre && s->space->spans_word) {
        wide *point = pool_alloc_zero(s->space->pool, point_size(s));
        s->centre = space_centre(s->space, s->space->limits, point) ? point : NULL;
    }
    s->sought_centre = true;
    return s->centre;
}

/* Goes to the anchor plus a random power of a half of the way to the centre, or else stays. */
static void leap(spreader *s, rng *random)
{
    enum { WORD_BITS = 63 };
    rover *r = &s->rover;
    const wide *anchor = s->space->anchor;
    int halvings = rng_flip(random) ? 0 : (int)rng_below(random, WORD_BITS);
    memcpy(s->saved, r->point, point_size(s));
    vec_each (input, &r->circuit->inputs)
        r->point[*input] = anchor[*input] + ((s->centre[*input] - anchor[*input]) >> halvings);
    rover_place(r, r->point);
    if (!rover_repair(r, NO_GATE, EVERYTHING, s->repair_steps, random))
        rover_place(r, s->saved);
}

/* ---- Goals ---- */

static bool reach(spreader *s, restriction wanted, rng *random)
{
    rover_begin(&s->rover);
    bool is_reached = commit(s, wanted, random);
    if (is_reached)
        s->kept = wanted;
    return is_reached;
}

static void pursue(spreader *s, goal *wanted, rng *random)
{
    span target = goals_aim(&s->goals, wanted, s->rover.point, false, random);
    if (span_is_empty(target))
        return;
    if (reach(s, (restriction){wanted->gate, target}, random))
        wanted->failures = 0;
    else if (wanted->failures < HARD_FAILURES)
        wanted->failures++;
}

static void pursue_goals(spreader *s, uint64_t work, rng *random)
{
    enum { GOALS_PER_ATTEMPT = 16, REVISIT_ONE_IN = 3 };
    uint64_t deadline = s->rover.work + work;
    if (rng_below(random, REVISIT_ONE_IN) == 0)
        reach(s, goals_any(&s->goals, s->rover.point, random), random);
    uint32_t attempts = (s->goals.open_count + GOALS_PER_ATTEMPT - 1) / GOALS_PER_ATTEMPT;
    for (; attempts > 0 && s->rover.work < deadline; attempts--)
        pursue(s, goals_pick(&s->goals, random), random);
}

/* ---- Rows ---- */

static void make_row(spreader *s, rng *random)
{
    if (s->row % CENTRE_PERIOD == CENTRE_PERIOD - 1 && find_centre(s))
        leap(s, random);
    s->idle_rows++;
    shake(s, s->row == 0 ? 8 * s->row_work : s->row_work / 2, random);
    if (s->row > 0)
        pursue_goals(s, s->row_work / 2, random);
    /* Inputs that have only now come into play still have the values they were pinned to. */
    s->is_gentle = true;
    shake(s, FREE_ROW_WORK, random);
    s->is_gentle = false;
    s->kept.gate = NO_GATE;
    adviser_consult(&s->adviser, &s->goals, &s->rover, s->idle_rows >= IDLE_ROWS, random);
}

static const wide *next_point(point_source *source, rng *random)
{
    spreader *s = (spreader *)source;
    rover *r = &s->rover;
    if (s->order.count == 0)
        return r->point;
    uint64_t start = r->work;
    if (s->row > 0)
        goals_observe(&s->goals, r->point);
    make_row(s, random);
    s->row++;
    env_charge(s->env, r->work - start + r->circuit->gates.count);
    return r->point;
}

static void restart(point_source *source)
{
    spreader *s = (spreader *)source;
    s->row = s->turn = s->idle_rows = 0;
    for (uint32_t i = 0; i < s->order.count; i++)
        s->order.items[i] = i;
    s->kept.gate = NO_GATE;
    adviser_restart(&s->adviser);
    rover_place(&s->rover, s->space->anchor);
    goals_reopen(&s->goals);
}

point_source *spread_source(const space *of)
{
    enum { FREE_REPAIR_STEPS = 8 };
    const circuit *c = of->circuit;
    spreader *s = pool_make(of->pool, spreader);
    *s = (spreader){.space = of, .env = of->pool->env, .goals = goals_of(of), .adviser.space = of};
    s->source =
        (point_source){.name = "steered local search", .restart = restart, .next = next_point};
    s->rover = rover_in(of->pool, c, of->limits);
    rover_place(&s->rover, of->anchor);
    s->headings = rover_headings(&s->rover);
    vec_extend(of->pool, &s->order, s->headings.count);
    s->saved = pool_alloc_zero(of->pool, point_size(s));
    s->repair_steps = (uint32_t)wide_min(FREE_REPAIR_STEPS + 2 * c->inputs.count, MAX_REPAIR_STEPS);
    s->row_work = FREE_ROW_WORK + (uint64_t)s->env->options.sample_row_effort * c->size;
    return &s->source;
}
