/* The engine for a group with one degree of freedom: a union of intervals, in exact numbers of any
 * size. A piece counts in steps, which are 1 for an integer and a power of a tenth for a real.
 */
#include "sampler/circuit/definitions.h"
#include "sampler/span.h"
#include "smt/sls/draws.h"

enum {
    LEAST_STEPS = 1000000, /* across an interval of reals */
    WIDE_PIECE = 40,       /* steps; spread rows give all such pieces the same share */
    NEW_END_ONE_IN = 4,    /* spread rows have an end that the block lacks, while there is one */
};

typedef struct {
    num low, high;
    num up_to;    /* the weight of the pieces, up to and including this one */
    bool is_lone; /* a single real, which `low` is as it stands */
} line_piece;

typedef struct {
    sampling_engine engine;
    const term_store *terms;
    const member *members;
    const uint32_t *indices;
    uint32_t member_count;
    line_piece *pieces;
    uint32_t count;
    num unit;
    draw_style style;               /* of spread rows */
    uint32_t ends_shown, first_end; /* within the block; two ends to a piece */
} interval_engine;

static const member *member_at(const interval_engine *e, uint32_t i)
{
    return &e->members[e->indices[i]];
}

static bool varies(const member *m)
{
    return !m->constant && !num_is_zero(m->slope);
}

/* ---- Drawing ---- */

static void write_members(const interval_engine *e, const line_piece *of, num steps, arena *a,
                          value *values)
{
    num parameter = steps;
    if (!of->is_lone && !num_is_one(e->unit))
        parameter = num_is_small_int(steps) && num_is_small_int(e->unit)
                        ? wide_fraction(a, steps.top, e->unit.top)
                        : num_div(a, steps, e->unit);
    for (uint32_t i = 0; i < e->member_count; i++)
        values[i] = member_value(a, e->terms, member_at(e, i), parameter);
}

static const line_piece *piece_of_rank(const interval_engine *e, num rank)
{
    uint32_t low = 0, high = e->count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (num_less(rank, e->pieces[middle].up_to))
            high = middle;
        else
            low = middle + 1;
    }
    return &e->pieces[low];
}

static void draw_uniform(sampling_engine *self, rng *random, arena *a, value *values)
{
    const interval_engine *e = (const interval_engine *)self;
    num rank = rng_num_below(a, random, e->pieces[e->count - 1].up_to);
    const line_piece *of = piece_of_rank(e, rank);
    num before = of > e->pieces ? of[-1].up_to : NUM_ZERO;
    write_members(e, of, num_add(a, of->low, num_sub(a, rank, before)), a, values);
}

static void draw_spread(sampling_engine *self, rng *random, arena *a, value *values)
{
    interval_engine *e = (interval_engine *)self;
    uint32_t ends = 2 * e->count;
    if (e->ends_shown < ends && rng_below(random, NEW_END_ONE_IN) == 0) {
        if (e->ends_shown == 0)
            e->first_end = (uint32_t)rng_below(random, ends);
        uint32_t end = (e->first_end + e->ends_shown++) % ends;
        const line_piece *of = &e->pieces[end / 2];
        write_members(e, of, end % 2 ? of->high : of->low, a, values);
        return;
    }
    const line_piece *of =
        piece_of_rank(e, rng_num_below(a, random, e->pieces[e->count - 1].up_to));
    num steps = of->is_lone ? of->low
                            : draw_integer(a, random, interval_between(of->low, of->high), e->unit,
                                           e->style);
    write_members(e, of, steps, a, values);
}

static void restart(sampling_engine *self)
{
    ((interval_engine *)self)->ends_shown = 0;
}

/* ---- Preparing ---- */

/* The values of the parameter that keep every member within the request's range. */
static interval parameter_range(const interval_engine *e, const sample_request *request, arena *a)
{
    interval range = {.low_end = END_CLOSED, .high_end = END_CLOSED};
    request_range(request, a, &range.low, &range.high);
    bool is_first = true;
    for (uint32_t i = 0; i < e->member_count; i++) {
        const member *m = member_at(e, i);
        if (!varies(m))
            continue;
        num x = num_div(a, num_sub(a, request_end(request, m->variable, false, a), m->offset),
                        m->slope);
        num y =
            num_div(a, num_sub(a, request_end(request, m->variable, true, a), m->offset), m->slope);
        range.low = is_first ? num_min(x, y) : num_max(range.low, num_min(x, y));
        range.high = is_first ? num_max(x, y) : num_min(range.high, num_max(x, y));
        is_first = false;
    }
    return range;
}

/* Cuts the line at the range, but an endless interval that starts beyond the range is kept for the
 * width of the range. */
static interval_set cut_at_widened_range(interval_set line, interval range, num width, bool whole,
                                         arena *a)
{
    interval first = line.items[0], last = line.items[line.count - 1];
    if (first.high_end != END_INFINITE && !num_less(range.low, first.high))
        range.low = num_sub(a, first.high, width);
    if (last.low_end != END_INFINITE && !num_less(last.low, range.high))
        range.high = num_add(a, last.low, width);
    if (range.low_end != END_INFINITE && range.high_end != END_INFINITE &&
        num_less(range.high, range.low))
        range.high = num_add(a, range.low, width);
    return intervals_intersect(a, line, intervals_of(a, range, whole));
}

static interval_set cut_at_range(const interval_engine *e, const group *g,
                                 const sample_request *request, arena *a)
{
    bool open_below = g->line.items[0].low_end == END_INFINITE;
    bool open_above = g->line.items[g->line.count - 1].high_end == END_INFINITE;
    if (!open_below && !open_above)
        return g->line;
    interval range = parameter_range(e, request, a);
    num width = num_max(num_abs(a, num_sub(a, range.high, range.low)), NUM_ONE);
    range.low_end = open_below ? END_CLOSED : END_INFINITE;
    range.high_end = open_above ? END_CLOSED : END_INFINITE;
    interval_set cut = intervals_intersect(a, g->line, intervals_of(a, range, g->whole));
    bool keeps_every_case = request->mode == SAMPLE_SPREAD && !request->has_range;
    return cut.count > 0 && !keeps_every_case
               ? cut
               : cut_at_widened_range(g->line, range, width, g->whole, a);
}

static bool is_decimal(arena *a, num n)
{
    return num_is_small_int(n) || num_is_one(without_decimal_factors(a, num_denominator(a, n)));
}

/* False if no power of a tenth makes every member a decimal. */
static bool choose_unit(interval_engine *e, interval_set line, arena *a)
{
    for (uint32_t i = 0; i < line.count; i++) {
        double width = num_to_double(num_sub(a, line.items[i].high, line.items[i].low));
        if (num_equal(line.items[i].low, line.items[i].high))
            continue;
        e->unit = num_max(e->unit, num_of(LEAST_STEPS));
        while (width > 0 && width * num_to_double(e->unit) < LEAST_STEPS)
            e->unit = num_mul(a, e->unit, num_of(10));
        if (width == 0)
            return false;
    }
    for (uint32_t i = 0; !num_is_one(e->unit) && i < e->member_count; i++) {
        const member *m = member_at(e, i);
        if (varies(m) && !(is_decimal(a, m->slope) && is_decimal(a, m->offset)))
            return false;
    }
    return true;
}

static void add_piece(interval_engine *e, interval in, bool whole, bool is_uniform, arena *a)
{
    line_piece next = {in.low, in.high, .is_lone = !whole && num_equal(in.low, in.high)};
    if (next.is_lone && is_uniform && !num_is_one(e->unit))
        return;
    if (!whole && !next.is_lone) {
        num low = num_mul(a, in.low, e->unit), high = num_mul(a, in.high, e->unit);
        next.low =
            in.low_end == END_OPEN ? num_add(a, num_floor(a, low), NUM_ONE) : num_ceil(a, low);
        next.high =
            in.high_end == END_OPEN ? num_sub(a, num_ceil(a, high), NUM_ONE) : num_floor(a, high);
    }
    num before = e->count > 0 ? e->pieces[e->count - 1].up_to : NUM_ZERO;
    num steps = num_add(a, num_sub(a, next.high, next.low), NUM_ONE);
    next.up_to = num_add(a, before, is_uniform ? steps : num_min(steps, num_of(WIDE_PIECE)));
    e->pieces[e->count++] = next;
}

preparation prepare_intervals(pool *p, const components *st, const group *g,
                              const sample_request *request)
{
    if (g->line.count == 0)
        return (preparation){.answer = ANSWER_UNSAT};
    bool is_uniform = request->mode != SAMPLE_SPREAD;
    arena a = arena_in(p);
    interval_engine *e = pool_alloc(p, sizeof *e);
    *e = (interval_engine){
        {"intervals", is_uniform, restart, is_uniform ? draw_uniform : draw_spread, false},
        .terms = st->terms,
        .members = st->members.items,
        .indices = g->members,
        .member_count = g->member_count,
        .unit = NUM_ONE,
        .style = DRAW_VARIED};
    for (uint32_t i = 0; i < e->member_count; i++)
        if (varies(member_at(e, i)) && request_is_clock(request, member_at(e, i)->variable))
            e->style = DRAW_EDGED;
    interval_set line = cut_at_range(e, g, request, &a);
    if (line.count == 0 || (!g->whole && !choose_unit(e, line, &a)))
        return UNSUITED;
    e->pieces = pool_alloc(p, line.count * sizeof(line_piece));
    for (uint32_t i = 0; i < line.count; i++)
        add_piece(e, line.items[i], g->whole, is_uniform, &a);
    return prepared(&e->engine);
}
