/* Uniform rows of a small polytope that fills much of its box: points of the box are drawn until
 * one lies inside. A variable that an equation defines is computed. It needs next to no
 * preparation. */
#include "analysis/polytope.h"
#include "sampler/engine.h"

/* It suits if so many of so many trial points lie inside. */
enum { TRIAL_HITS = 2, TRIAL_POINTS = 32 };

typedef struct {
    sampling_engine engine;
    polytope shape;
    whole_range box[];
} polytope_engine;

static bool try_point(polytope_engine *e, rng *random, int64_t *point)
{
    polytope *p = &e->shape;
    for (uint32_t i = 0; i < p->count; i++) {
        whole_range allowed = polytope_range(p, i, point);
        uint64_t size = (uint64_t)e->box[i].high - (uint64_t)e->box[i].low + 1;
        if (p->conditions[i]->is_equation)
            point[i] = allowed.low;
        else
            point[i] = (int64_t)((uint64_t)e->box[i].low + rng_below(random, size));
        if (point[i] < allowed.low || point[i] > allowed.high)
            return false;
    }
    return true;
}

static void draw_inside(sampling_engine *self, rng *random, arena *a, value *values)
{
    polytope_engine *e = (polytope_engine *)self;
    int64_t point[MAX_POLYTOPE_VARIABLES] = {0};
    while (!try_point(e, random, point))
        env_charge(a->pool->env, e->shape.count);
    for (uint32_t i = 0; i < e->shape.count; i++)
        values[i] = polytope_value(&e->shape, i, point[i]);
}

static bool find_box(polytope_engine *e)
{
    for (uint32_t i = 0; i < e->shape.count; i++) {
        e->box[i] = polytope_hull(&e->shape, i, e->box);
        if (!whole_range_is_finite(e->box[i]) || e->box[i].low > e->box[i].high)
            return false;
    }
    return polytope_suits(&e->shape);
}

static bool passes_trial(polytope_engine *e, uint64_t seed)
{
    rng random = rng_seeded(seed, UINT64_MAX);
    int64_t point[MAX_POLYTOPE_VARIABLES] = {0};
    uint32_t hits = 0;
    for (uint32_t i = 0; i < TRIAL_POINTS && hits < TRIAL_HITS; i++)
        hits += try_point(e, &random, point);
    return hits == TRIAL_HITS;
}

preparation prepare_polytope(components *st, const group *g, const sample_request *request)
{
    if (g->member_count > MAX_POLYTOPE_VARIABLES)
        return UNSUITED;
    arena_mark before = arena_here(&st->data);
    polytope_engine *e = arena_alloc(&st->data, sizeof *e + g->member_count * sizeof *e->box);
    e->engine = (sampling_engine){"rejection from a box", .exact = true, .draw = draw_inside};
    polytope *p = &e->shape;
    if (polytope_start(p, st, g, g->members) && polytope_solve_case(p) && !polytope_next_case(p) &&
        !p->is_empty && find_box(e) && passes_trial(e, request->seed))
        return prepared(&e->engine);
    arena_rewind(&st->data, before);
    return UNSUITED;
}
