#include "sampler/shapes/census.h"

#include "sampler/plan.h"

enum {
    CENSUS_TICKS = 2000000,   /* for each unit of `sample.plan-effort` */
    WITNESS_TICKS = 12000000, /* for a first shape, before another engine is tried */
    SURVEY_TICKS = 40000000,
    DEFAULT_SIZES = 16, /* how far a root without a greatest size goes past its least */
    REACH_TRIES = 3,
    FIRST_REACH = 8,
    MAX_LEAST_SIZE = 1000,
    FEW_SHAPES = 256,
    FEW_SHAPES_TICKS = 5000000,
};

shape_record shape_remember(pool *p, const narrowing *n)
{
    shape_record shape = {.first_root = n->steps.items[0].hole};
    vec_each (step, &n->steps)
        vec_push(p, &shape.constructors, step->constructor);
    return shape;
}

void shape_replay(narrowing *n, const shape_record *shape)
{
    narrowing_restart(n, shape->first_root);
    vec_each (c, &shape->constructors)
        if (narrowing_step(n, *c) != STEP_TAKEN)
            env_fail(n->pool->env, FAILURE_LIMIT, "a shape could not be built again");
}

/* ---- Counting the solutions of every shape ---- */

typedef struct {
    pool *pool;
    narrowing *narrowing;
    sample_request request;
    work_quota quota;
    shape_census shapes;
    bool is_complete;
} census_taker;

/* False if the shape at hand spoils the census. */
static bool count_shape(census_taker *t, pool *scratch)
{
    arena digits = arena_in(scratch), kept = arena_in(t->pool);
    enumerator *fields = shape_enumerator(scratch, t->narrowing, NULL, &t->request);
    num count;
    if (enumerator_is_empty(fields))
        return true;
    if (enumerator_endless_slot(fields) != NO_SLOT ||
        !enumerator_count_within(fields, t->quota, &digits, &count))
        return false;
    const plan *drawn = shape_plan(scratch, t->narrowing, &t->request);
    if (!drawn || !drawn->is_exact)
        return false;
    shape_record shape = shape_remember(t->pool, t->narrowing);
    num before = t->shapes.count > 0 ? vec_last(&t->shapes).up_to : NUM_ZERO;
    shape.up_to = num_copy(&kept, num_add(&digits, before, count));
    vec_push(t->pool, &t->shapes, shape);
    return true;
}

static void count_shapes(void *argument)
{
    census_taker *t = argument;
    narrowing *n = t->narrowing;
    if (t->request.max_length == 0 && shape_boundless_root(n) != NO_HOLE)
        return;
    shape_listing shapes = shape_listing_of(n, &t->request);
    listing_outcome outcome;
    while ((outcome = shape_listing_next(&shapes, t->quota)) == LISTING_SHAPE) {
        pool *scratch = pool_new(n->pool);
        terms_mark mark = terms_here(n->part.terms);
        bool is_counted = count_shape(t, scratch);
        pool_free(scratch);
        terms_rewind(n->part.terms, mark);
        if (!is_counted)
            return;
    }
    t->is_complete = outcome == LISTING_END;
}

shape_census take_census(pool *p, const part *of, const sample_request *request)
{
    env *e = p->env;
    arena a = arena_in(p);
    census_taker t = {pool_new(p), narrowing_new(p, of, NULL), *request,
                      .quota =
                          quota_of(e, 1 + (uint64_t)e->options.sample_plan_effort * CENSUS_TICKS)};
    request_range(request, &a, &t.request.range_low, &t.request.range_high);
    t.request.has_range = true;
    /* Listing fails on fields that it cannot handle, and the rows are then only approximate. */
    if (!env_protect(e, count_shapes, &t) &&
        (limits_reached(e) || e->failure.kind == FAILURE_MEMORY))
        env_fail_again(e);
    pool_free(t.narrowing->pool);
    if (t.is_complete)
        return t.shapes;
    pool_free(t.pool);
    return (shape_census){0};
}

/* ---- Giving each size its share ---- */

static uint64_t hash_sizes(const narrowing *n)
{
    return hash_bytes(n->sizes.items, n->free_roots * sizeof *n->sizes.items);
}

shape_census list_few_shapes(pool *p, narrowing *n, const sample_request *request)
{
    static const int64_t weight_of_a_size = (int64_t)1 << 40;
    work_quota quota = quota_of(p->env, FEW_SHAPES_TICKS);
    shape_listing listing = shape_listing_of(n, request);
    shape_census shapes = {0};
    uint64_t sizes[FEW_SHAPES];
    listing_outcome outcome;
    while ((outcome = shape_listing_next(&listing, quota)) == LISTING_SHAPE) {
        answer found = narrowing_check(n);
        if (found == ANSWER_UNSAT)
            continue;
        if (found == ANSWER_UNKNOWN || shapes.count == FEW_SHAPES)
            break;
        sizes[shapes.count] = hash_sizes(n);
        vec_push(p, &shapes, shape_remember(p, n));
    }
    if (outcome != LISTING_END)
        return (shape_census){0};
    int64_t total = 0;
    for (uint32_t i = 0; i < shapes.count; i++) {
        int64_t alike = 0;
        for (uint32_t k = 0; k < shapes.count; k++)
            alike += sizes[k] == sizes[i];
        total += weight_of_a_size / alike;
        shapes.items[i].up_to = num_of(total);
    }
    return shapes;
}

/* ---- Finding the range of sizes ---- */

typedef struct {
    narrowing *narrowing;
    size_survey *found;
    rng random;
    work_quota quota;
    uint32_t *targets;
    uint32_t *reach; /* by root: no target goes beyond this */
} size_surveyor;

/* Looks for a solution in which each root is about this large, and widens the ranges to hold it. */
static bool find_solution(size_surveyor *s, uint32_t target)
{
    narrowing *n = s->narrowing;
    for (uint32_t root = 0; root < n->roots.count; root++)
        s->targets[root] = target < s->reach[root] ? target : s->reach[root];
    if (quota_is_spent(n->pool->env, s->quota) || !shape_grow_solvable(n, s->targets, &s->random))
        return false;
    for (uint32_t root = 0; root < n->roots.count; root++) {
        uint32_t size = n->sizes.items[root];
        if (size < s->found->least[root])
            s->found->least[root] = size;
        if (size > s->found->greatest[root])
            s->found->greatest[root] = size;
    }
    return true;
}

/* Returns the last target with a solution on the way from one that has to one that has not. */
static uint32_t bisect(size_surveyor *s, uint32_t good, uint32_t bad)
{
    while (good + 1 < bad || bad + 1 < good) {
        uint32_t middle = (good + bad) / 2;
        if (find_solution(s, middle))
            good = middle;
        else
            bad = middle;
    }
    return good;
}

static bool find_least_sizes(size_surveyor *s, pool *kept)
{
    uint32_t target = 0;
    for (; !find_solution(s, target); target = 2 * target + 1)
        if (target > MAX_LEAST_SIZE)
            return false;
    s->found->witness = shape_remember(kept, s->narrowing);
    bisect(s, target, target / 2);
    for (target = 0; target < FIRST_REACH && target < s->found->least[0]; target++)
        find_solution(s, target);
    return true;
}

/* The greatest size that a few growths give a root, while the others stay small. */
static uint32_t size_reached(size_surveyor *s, uint32_t root, uint32_t target)
{
    narrowing *n = s->narrowing;
    uint32_t reached = 0;
    memcpy(s->targets, s->found->least, n->roots.count * sizeof *s->targets);
    s->targets[root] = target;
    for (int tries = 0; tries < REACH_TRIES && reached < target; tries++)
        if (shape_grow(n, s->targets, &s->random) && n->sizes.items[root] > reached)
            reached = n->sizes.items[root];
    return reached;
}

/* How large a root can grow if only propagation stops it. Where that fails or takes too long, the
 * last size that it reached must do. */
static uint32_t reach_of(size_surveyor *s, uint32_t root, uint32_t max_length)
{
    uint32_t least = s->found->least[root], reach = least;
    if (root >= s->narrowing->free_roots)
        return least;
    if (max_length > 0)
        return max_length > least ? max_length : least;
    for (uint32_t more = FIRST_REACH; more <= BOUNDLESS_SIZE; more *= 2) {
        if (more > DEFAULT_SIZES && quota_is_spent(s->narrowing->pool->env, s->quota))
            break;
        uint32_t reached = size_reached(s, root, least + more);
        if (reached <= reach)
            return reach;
        reach = reached;
        if (2 * (reach - least) <= more)
            return reach;
    }
    return reach - least >= BOUNDLESS_SIZE ? least + DEFAULT_SIZES : reach;
}

/* The fields may run out of values before propagation sees it, as if they must all differ. */
static void find_greatest_sizes(size_surveyor *s, uint32_t max_length)
{
    uint32_t roots = s->narrowing->roots.count, least = UINT32_MAX, farthest = 0;
    s->quota = quota_of(s->narrowing->pool->env, SURVEY_TICKS);
    for (uint32_t root = 0; root < roots; root++) {
        s->reach[root] = reach_of(s, root, max_length);
        least = s->found->least[root] < least ? s->found->least[root] : least;
        farthest = s->reach[root] > farthest ? s->reach[root] : farthest;
    }
    s->quota = quota_of(s->narrowing->pool->env, SURVEY_TICKS);
    uint32_t most = find_solution(s, farthest) ? farthest : bisect(s, least, farthest);
    for (uint32_t root = 0; root < roots; root++) {
        uint32_t greatest = most < s->reach[root] ? most : s->reach[root];
        s->found->greatest[root] =
            greatest > s->found->least[root] ? greatest : s->found->least[root];
    }
}

bool survey_sizes(pool *p, narrowing *n, const sample_request *request, size_survey *found)
{
    uint32_t roots = n->roots.count;
    *found = (size_survey){.least = pool_array(p, uint32_t, roots),
                           .greatest = pool_array(p, uint32_t, roots)};
    size_surveyor s = {n,
                       found,
                       rng_seeded(request->seed, UINT64_MAX),
                       quota_of(p->env, WITNESS_TICKS),
                       pool_array(n->pool, uint32_t, roots),
                       pool_array(n->pool, uint32_t, roots)};
    for (uint32_t root = 0; root < roots; root++)
        found->least[root] = s.reach[root] = UINT32_MAX;
    if (n->is_refuted || !find_least_sizes(&s, p))
        return false;
    find_greatest_sizes(&s, request->max_length);
    return true;
}
