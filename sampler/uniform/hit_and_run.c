/* Hit-and-run on the integers. A move picks a line through the point, and a solution on it by
 * Neal's slice sampling: it draws from the segment that the linear constraints allow, and shrinks
 * that towards the point after each miss. Lines run along the directions, along sums and
 * differences of two of them, and along the differences between *landmarks*, solutions that spread
 * sampling has found, which link regions that lie apart. Each kind of move keeps the uniform
 * distribution.
 */
#include "sampler/circuit/local_search.h"
#include "sampler/circuit/space.h"

enum {
    LANDMARKS = 32, /* more link more regions, and take longer to find */
    ROWS_PER_LANDMARK = 4,
    WARM_UP_ROWS = 64, /* walked and thrown away at the start of each block */
    MAX_MOVES_PER_SWEEP = 4096,
    TRIAL_ROWS = 8,
    TRIAL_SWEEPS = 3,
    MOBILE_ONE_IN = 3,     /* of the inputs must move from row to row */
    MAX_PRODUCT_DEPTH = 4, /* of products that feed each other */
};

typedef struct {
    point_source source;
    const sample_space *space;
    local_search search;
    move_direction_vec directions;
    wide *landmarks[LANDMARKS];
    wide *slopes; /* by gate; all zeros between moves */
    vec(int_wire) combined;
    bool is_warm;
} hit_and_run;

static void slide(local_search *ls, move_direction d, rng *random)
{
    enum { MAX_MISSES = 128 };
    span steps = local_search_segment(ls, d);
    for (int misses = 0; misses < MAX_MISSES && !span_is_point(steps); misses++) {
        wide drawn = span_draw(steps, random);
        local_search_begin(ls);
        local_search_advance(ls, d, drawn);
        if (ls->broken.count == 0)
            return;
        local_search_undo(ls);
        if (drawn > 0)
            steps.high = drawn - 1;
        else
            steps.low = drawn + 1;
    }
}

/* Moves the nonzero slopes of some gates to `combined`. */
static bool collect(hit_and_run *w, const int_wire *gates, uint32_t count)
{
    bool fits = true;
    for (uint32_t i = 0; i < count; i++) {
        wide *slope = &w->slopes[gates[i].gate];
        fits &= wide_is_short(*slope);
        if (*slope != 0)
            vec_push(w->search.pool, &w->combined, (int_wire){gates[i].gate, (int64_t)*slope});
        *slope = 0;
    }
    return fits;
}

/* Along their sum or difference. A direction that lists only inputs may have other gates that were
 * not worked out, and then the combination cannot list any either. */
static void slide_along_two(hit_and_run *w, move_direction a, move_direction b, rng *random)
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
        slide(&w->search, (move_direction){w->combined.items, input_count, w->combined.count},
              random);
}

/* Moves by the difference between two landmarks, if that gives a solution. */
static void jump(hit_and_run *w, rng *random)
{
    local_search *ls = &w->search;
    const wide *from = w->landmarks[rng_below(random, LANDMARKS)];
    const wide *to = w->landmarks[rng_below(random, LANDMARKS)];
    vec_each (input, &ls->circuit->inputs)
        if (!span_has(ls->limits[*input], ls->point[*input] + to[*input] - from[*input]))
            return;
    local_search_begin(ls);
    vec_each (input, &ls->circuit->inputs)
        local_search_set(ls, *input, ls->point[*input] + to[*input] - from[*input]);
    local_search_flush(ls);
    if (ls->broken.count > 0)
        local_search_undo(ls);
}

static void sweep(hit_and_run *w, rng *random)
{
    enum { JUMPS = 4 };
    const move_direction *directions = w->directions.items;
    uint32_t count = w->directions.count;
    for (uint32_t i = 0; i < count && i < MAX_MOVES_PER_SWEEP; i++) {
        uint64_t start = w->search.work;
        move_direction d = directions[count > MAX_MOVES_PER_SWEEP ? rng_below(random, count) : i];
        slide(&w->search, d, random);
        slide_along_two(w, d, directions[rng_below(random, count)], random);
        env_charge(w->search.pool->env, w->search.work - start);
    }
    for (int i = 0; i < JUMPS; i++)
        jump(w, random);
}

static const wide *next_point(point_source *source, rng *random)
{
    hit_and_run *w = (hit_and_run *)source;
    int64_t sweeps = w->space->pool->env->options.sample_walk_sweeps;
    if (!w->is_warm) {
        local_search_place(&w->search, w->landmarks[rng_below(random, LANDMARKS)]);
        sweeps *= WARM_UP_ROWS;
    }
    w->is_warm = true;
    for (; sweeps > 0; sweeps--)
        sweep(w, random);
    return w->search.point;
}

static void restart(point_source *source)
{
    ((hit_and_run *)source)->is_warm = false;
}

static void find_landmarks(hit_and_run *w, rng *random)
{
    sample_space scouted = *w->space;
    scouted.pool = pool_new(w->space->pool);
    point_source *scout = steering_source(&scouted);
    scout->restart(scout);
    for (int i = 0; i < LANDMARKS; i++) {
        for (int row = 1; row < ROWS_PER_LANDMARK; row++)
            scout->next(scout, random);
        w->landmarks[i] = space_copy_point(w->space, scout->next(scout, random));
    }
    pool_free(scouted.pool);
}

bool hit_and_run_suits(const sample_space *s)
{
    const circuit *c = s->circuit;
    uint32_t *depths = pool_array(s->pool, uint32_t, c->gates.count), deepest = 0;
    for (gate_id id = 0; id < c->gates.count; id++) {
        const int_gate *g = &c->gates.items[id];
        for (uint32_t i = 0; i < g->arity; i++)
            if (depths[g->wires[i].gate] > depths[id])
                depths[id] = depths[g->wires[i].gate];
        depths[id] += g->kind == CIRCUIT_PRODUCT;
        deepest = depths[id] > deepest ? depths[id] : deepest;
    }
    pool_release(s->pool, depths, c->gates.count * sizeof *depths);
    return deepest <= MAX_PRODUCT_DEPTH && !space_has_many_cases(s);
}

/* Whether one row of a short walk differs from the last in enough of the inputs. */
static bool is_mobile(hit_and_run *w, rng *random)
{
    const sample_space *s = w->space;
    wide *last = space_copy_point(s, s->anchor);
    uint64_t open = 0, moved = 0;
    for (int row = 0; row < TRIAL_ROWS; row++) {
        for (int i = 0; i < TRIAL_SWEEPS; i++)
            sweep(w, random);
        vec_each (input, &s->circuit->inputs) {
            open += !span_is_point(s->limits[*input]);
            moved += w->search.point[*input] != last[*input];
            last[*input] = w->search.point[*input];
        }
    }
    return moved * MOBILE_ONE_IN >= open;
}

point_source *hit_and_run_source(const sample_space *s, rng *random)
{
    hit_and_run *w = pool_make(s->pool, hit_and_run);
    w->source = (point_source){.name = "random walk", .restart = restart, .next = next_point};
    w->space = s;
    w->search = local_search_in(s->pool, s->circuit, s->limits);
    w->slopes = pool_array(s->pool, wide, s->circuit->gates.count);
    local_search_place(&w->search, s->anchor);
    w->directions = local_search_directions(&w->search);
    for (int i = 0; i < LANDMARKS; i++)
        w->landmarks[i] = s->anchor;
    if (!is_mobile(w, random))
        return NULL;
    find_landmarks(w, random);
    return &w->source;
}
