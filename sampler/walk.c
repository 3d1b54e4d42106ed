/* Hit-and-run on the integers. A move picks a line through the point, and a solution on it by
 * Neal's slice sampling: it draws from the segment that the linear constraints allow, and shrinks
 * that towards the point after each miss. Lines run along the headings, along sums and differences
 * of two of them, and along the differences between *landmarks*, solutions that spread sampling has
 * found, which link regions that lie apart. Each kind of move keeps the uniform distribution.
 */
#include "sampler/rover.h"
#include "sampler/walks.h"

enum { LANDMARKS = 32, ROWS_PER_LANDMARK = 4, WARM_UP_ROWS = 64, MAX_MOVES_PER_SWEEP = 4096 };

typedef struct {
    point_source source;
    const space *space;
    rover rover;
    heading_vec headings;
    wide *landmarks[LANDMARKS];
    wide *slopes; /* by gate; all zeros between moves */
    vec(wire) combined;
    bool is_warm;
} walk;

static void slide(rover *r, heading h, rng *random)
{
    enum { MAX_MISSES = 128 };
    span steps = rover_segment(r, h);
    for (int misses = 0; misses < MAX_MISSES && !span_is_point(steps); misses++) {
        wide drawn = span_draw(steps, random);
        rover_begin(r);
        rover_advance(r, h, drawn);
        if (r->broken.count == 0)
            return;
        rover_undo(r);
        if (drawn > 0)
            steps.high = drawn - 1;
        else
            steps.low = drawn + 1;
    }
}

/* Moves the nonzero slopes of some gates to `combined`. */
static bool collect(walk *w, const wire *gates, uint32_t count)
{
    bool fits = true;
    for (uint32_t i = 0; i < count; i++) {
        wide *slope = &w->slopes[gates[i].gate];
        fits &= wide_is_short(*slope);
        if (*slope != 0)
            vec_push(w->rover.pool, &w->combined, (wire){gates[i].gate, (int64_t)*slope});
        *slope = 0;
    }
    return fits;
}

/* A heading that has only its inputs may have been spared the search for its other gates. */
static void slide_along_two(walk *w, heading a, heading b, rng *random)
{
    int sign = rng_flip(random) ? 1 : -1;
    if (a.count == a.input_count || b.count == b.input_count) {
        a.count = a.input_count;
        b.count = b.input_count;
    }
    for (uint32_t i = 0; i < a.count; i++)
        w->slopes[a.slopes[i].gate] += a.slopes[i].factor;
    for (uint32_t i = 0; i < b.count; i++)
        w->slopes[b.slopes[i].gate] += (wide)sign * b.slopes[i].factor;
    w->combined.count = 0;
    bool fits = collect(w, a.slopes, a.input_count);
    fits &= collect(w, b.slopes, b.input_count);
    uint32_t input_count = w->combined.count;
    fits &= collect(w, a.slopes, a.count);
    fits &= collect(w, b.slopes, b.count);
    if (fits && input_count > 0)
        slide(&w->rover, (heading){w->combined.items, input_count, w->combined.count}, random);
}

static void jump(walk *w, rng *random)
{
    rover *r = &w->rover;
    const wide *from = w->landmarks[rng_below(random, LANDMARKS)];
    const wide *to = w->landmarks[rng_below(random, LANDMARKS)];
    vec_each (input, &r->circuit->inputs)
        if (!span_has(r->limits[*input], r->point[*input] + to[*input] - from[*input]))
            return;
    rover_begin(r);
    vec_each (input, &r->circuit->inputs)
        rover_set(r, *input, r->point[*input] + to[*input] - from[*input]);
    rover_flush(r);
    if (r->broken.count > 0)
        rover_undo(r);
}

static void sweep(walk *w, rng *random)
{
    enum { JUMPS = 4 };
    const heading *headings = w->headings.items;
    uint32_t count = w->headings.count;
    for (uint32_t i = 0; i < count && i < MAX_MOVES_PER_SWEEP; i++) {
        uint64_t start = w->rover.work;
        heading h = headings[count > MAX_MOVES_PER_SWEEP ? rng_below(random, count) : i];
        slide(&w->rover, h, random);
        slide_along_two(w, h, headings[rng_below(random, count)], random);
        env_charge(w->rover.pool->env, w->rover.work - start);
    }
    for (int i = 0; i < JUMPS; i++)
        jump(w, random);
}

static const wide *next_point(point_source *source, rng *random)
{
    walk *w = (walk *)source;
    int64_t sweeps = w->space->pool->env->options.sample_walk_sweeps;
    if (!w->is_warm) {
        rover_place(&w->rover, w->landmarks[rng_below(random, LANDMARKS)]);
        sweeps *= WARM_UP_ROWS;
    }
    w->is_warm = true;
    for (; sweeps > 0; sweeps--)
        sweep(w, random);
    return w->rover.point;
}

static void restart(point_source *source)
{
    ((walk *)source)->is_warm = false;
}

static void find_landmarks(walk *w, rng *random)
{
    space scouted = *w->space;
    scouted.pool = pool_new(w->space->pool);
    point_source *scout = spread_source(&scouted);
    scout->restart(scout);
    size_t size = scouted.circuit->gates.count * sizeof(wide);
    for (int i = 0; i < LANDMARKS; i++) {
        for (int row = 1; row < ROWS_PER_LANDMARK; row++)
            scout->next(scout, random);
        w->landmarks[i] =
            memcpy(pool_alloc(w->space->pool, size), scout->next(scout, random), size);
    }
    pool_free(scouted.pool);
}

point_source *walk_source(const space *s, rng *random)
{
    walk *w = pool_make(s->pool, walk);
    w->source = (point_source){.name = "random walk", .restart = restart, .next = next_point};
    w->space = s;
    w->rover = rover_in(s->pool, s->circuit, s->limits);
    w->slopes = pool_array(s->pool, wide, s->circuit->gates.count);
    rover_place(&w->rover, s->anchor);
    w->headings = rover_headings(&w->rover);
    find_landmarks(w, random);
    return &w->source;
}
