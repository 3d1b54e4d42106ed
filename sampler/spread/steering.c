/* Spread sampling of a circuit. Each row comes from the one before: inputs are drawn afresh, one at
 * a time; a few open goals are pursued by local search; and the solver may be asked for a goal that
 * local search has failed on.
 */
#include "sampler/spread/neighbourhood_search.h"

enum {
    FREE_ROW_WORK = 1000,   /* for each row, besides what the option allows for each wire */
    IDLE_ROWS = 2,          /* after which local search counts as stuck */
    CENTRE_PERIOD = 16,     /* rows between leaps towards the centre */
    MAX_REPAIR_STEPS = 200, /* for one move; more mend more, but a hopeless move costs that much */
};

typedef struct {
    point_source source;
    const sample_space *space;
    env *env;
    local_search search;
    move_direction_vec directions;
    index_vec order; /* of the directions; shuffled as it is used */
    spread_goals goals;
    wide *saved, *centre; /* points */
    bool sought_centre;
    uint32_t repair_steps;
    uint64_t row_work;

    /* Within the block */
    uint32_t row, turn;
    uint32_t idle_rows; /* how many rows running nothing has moved in */
    bool is_gentle;     /* a move that breaks something is taken back at once */
    neighbourhood_search lns;
    restriction kept; /* the goal that this row has reached, which later moves must not lose */
} steering;

static size_t point_size(const steering *s)
{
    return s->space->circuit->gates.count * sizeof(wide);
}

/* Ends a move: mends what it broke, or takes it back. */
static bool finish_move(steering *s, restriction wanted, rng *random)
{
    local_search *ls = &s->search;
    if (!local_search_repair(ls, wanted, s->is_gentle ? 0 : s->repair_steps, random)) {
        local_search_undo(ls);
        return false;
    }
    if (ls->changed.count > 0)
        s->idle_rows = 0;
    return true;
}

/* ---- Drawing inputs afresh ---- */

/* A Fisher-Yates shuffle, one step at a time, so every direction has its turn. */
static move_direction next_direction(steering *s, rng *random)
{
    uint32_t *order = s->order.items, at = s->turn++ % s->order.count;
    uint32_t other = at + (uint32_t)rng_below(random, s->order.count - at), chosen = order[other];
    order[other] = order[at];
    order[at] = chosen;
    return s->directions.items[chosen];
}

static bool move_along(steering *s, move_direction d, span steps, rng *random)
{
    local_search *ls = &s->search;
    int_wire first = d.slopes[0];
    /* One input is drawn for its new value, and anything else for its number of steps. */
    bool is_one_input = d.input_count == 1 && first.factor == 1;
    wide now = is_one_input ? ls->point[first.gate] : 0;
    wide unit = is_one_input ? ls->circuit->gates.items[first.gate].unit : 1;
    wide taken = span_draw_spread(span_shift(steps, now), unit, random) - now;
    local_search_begin(ls);
    local_search_advance(ls, d, taken);
    return finish_move(s, s->kept, random);
}

/* A bold move heeds only the inputs' own limits, and leaves the rest to be mended. */
static void redraw(steering *s, move_direction d, rng *random)
{
    enum { BOLD_ONE_IN = 4 };
    span safe = local_search_segment(&s->search, d);
    bool is_bold = d.count > d.input_count && !s->is_gentle &&
                   (span_is_point(safe) || rng_below(random, BOLD_ONE_IN) == 0);
    move_direction inputs_alone = {d.slopes, d.input_count, d.input_count};
    if (is_bold && move_along(s, d, local_search_segment(&s->search, inputs_alone), random))
        return;
    if (!span_is_point(safe))
        move_along(s, d, safe, random);
}

static void redraw_inputs(steering *s, uint64_t work, rng *random)
{
    uint64_t deadline = s->search.work + work;
    for (uint32_t i = 0; i < s->order.count && s->search.work < deadline; i++)
        redraw(s, next_direction(s, random), random);
}

/* ---- Great magnitudes. Moves along the axes cannot get far out in a narrow cone. ---- */

static const wide *find_centre(steering *s)
{
    if (!s->sought_centre && s->space->spans_word) {
        wide *point = pool_alloc_zero(s->space->pool, point_size(s));
        s->centre = space_centre(s->space, s->space->limits, point) ? point : NULL;
    }
    s->sought_centre = true;
    return s->centre;
}

/* Goes from the anchor towards the centre: all the way, or 1/2, 1/4, ... of it. Stays where it was
 * if that point cannot be mended. */
static void leap_to_centre(steering *s, rng *random)
{
    enum { WORD_BITS = 63 };
    local_search *ls = &s->search;
    const wide *anchor = s->space->anchor;
    int halvings = rng_flip(random) ? 0 : (int)rng_below(random, WORD_BITS);
    memcpy(s->saved, ls->point, point_size(s));
    vec_each (input, &ls->circuit->inputs)
        ls->point[*input] = anchor[*input] + ((s->centre[*input] - anchor[*input]) >> halvings);
    local_search_place(ls, ls->point);
    if (!local_search_repair(ls, NO_RESTRICTION, s->repair_steps, random))
        local_search_place(ls, s->saved);
}

/* ---- Goals ---- */

static bool reach_goal(steering *s, restriction wanted, rng *random)
{
    local_search_begin(&s->search);
    bool is_reached = finish_move(s, wanted, random);
    if (is_reached)
        s->kept = wanted;
    return is_reached;
}

static void pursue(steering *s, spread_goal *wanted, rng *random)
{
    span target = spread_goals_aim(&s->goals, wanted, s->search.point, false, random);
    if (span_is_empty(target))
        return;
    if (reach_goal(s, (restriction){wanted->gate, target}, random))
        wanted->failures = 0;
    else if (wanted->failures < HARD_FAILURES)
        wanted->failures++;
}

static void pursue_goals(steering *s, uint64_t work, rng *random)
{
    enum {
        GOALS_PER_ATTEMPT = 16,
        REVISIT_ONE_IN = 3, /* a revisit aims at any goal, open or not */
    };
    uint64_t deadline = s->search.work + work;
    if (rng_below(random, REVISIT_ONE_IN) == 0)
        reach_goal(s, spread_goals_any(&s->goals, s->search.point, random), random);
    uint32_t attempts = (s->goals.open_count + GOALS_PER_ATTEMPT - 1) / GOALS_PER_ATTEMPT;
    for (; attempts > 0 && s->search.work < deadline; attempts--)
        pursue(s, spread_goals_pick(&s->goals, random), random);
}

/* ---- Rows ---- */

static void make_row(steering *s, rng *random)
{
    if (s->row % CENTRE_PERIOD == CENTRE_PERIOD - 1 && find_centre(s))
        leap_to_centre(s, random);
    s->idle_rows++;
    redraw_inputs(s, s->row == 0 ? 8 * s->row_work : s->row_work / 2, random);
    if (s->row > 0)
        pursue_goals(s, s->row_work / 2, random);
    /* Inputs that have only now come into play still have the values they were pinned to. */
    s->is_gentle = true;
    redraw_inputs(s, FREE_ROW_WORK, random);
    s->is_gentle = false;
    s->kept = NO_RESTRICTION;
    lns_step(&s->lns, &s->goals, &s->search, s->idle_rows >= IDLE_ROWS, random);
}

static const wide *next_point(point_source *source, rng *random)
{
    steering *s = (steering *)source;
    local_search *ls = &s->search;
    if (s->order.count == 0)
        return ls->point;
    uint64_t start = ls->work;
    if (s->row > 0)
        spread_goals_observe(&s->goals, ls->point);
    make_row(s, random);
    s->row++;
    env_charge(s->env, ls->work - start + ls->circuit->gates.count);
    return ls->point;
}

static void restart(point_source *source)
{
    steering *s = (steering *)source;
    s->row = s->turn = s->idle_rows = 0;
    for (uint32_t i = 0; i < s->order.count; i++)
        s->order.items[i] = i;
    s->kept = NO_RESTRICTION;
    lns_restart(&s->lns);
    local_search_place(&s->search, s->space->anchor);
    spread_goals_reopen(&s->goals);
}

point_source *steering_source(const sample_space *of)
{
    enum { FREE_REPAIR_STEPS = 8 };
    const circuit *c = of->circuit;
    steering *s = pool_make(of->pool, steering);
    *s = (steering){
        .space = of, .env = of->pool->env, .goals = spread_goals_of(of), .lns.space = of};
    s->source =
        (point_source){.name = "steered local search", .restart = restart, .next = next_point};
    s->search = local_search_in(of->pool, c, of->limits);
    local_search_place(&s->search, of->anchor);
    s->directions = local_search_directions(&s->search);
    vec_extend(of->pool, &s->order, s->directions.count);
    s->saved = pool_alloc_zero(of->pool, point_size(s));
    s->repair_steps = (uint32_t)wide_min(FREE_REPAIR_STEPS + 2 * c->inputs.count, MAX_REPAIR_STEPS);
    s->row_work = FREE_ROW_WORK + (uint64_t)s->env->options.sample_row_effort * c->size;
    return &s->source;
}
