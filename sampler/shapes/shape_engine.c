/* The engine for a part with data: a row draws its shape first, and then a plan for that shape
 * draws the fields. Where shapes can be weighted by their solutions, rows are exactly
 * uniform. Otherwise each size of a root is equally likely.
 *
 * A plan costs far more than a row. So rows are made in batches, in which those of one size share
 * a shape until they have paid for it. Each batch starts afresh, and leaves only its rows behind.
 */
#include "base/sort.h"
#include "sampler/plan.h"
#include "sampler/shapes/census.h"

enum {
    FIRST_BATCH = 16,      /* rows; small, so that a few rows stay cheap */
    TICKS_PER_ROW = 30000, /* more gives more different shapes */
    SIZES_PER_SHAPE = 12,  /* a shape may serve rows that ask for one part in so many more */
    COLD_ONE_IN = 6,       /* of the plans give their first rows */
    WARM_UP_ROWS = 12,
    WARM_UP_TICKS = 10000,
    FRESH_SHAPE_TRIES = 16,
    FRESH_SHAPE_TICKS = 20000000,
};

typedef struct {
    sampling_engine engine;
    pool *pool;
    part part;
    sample_request request;
    shape_census census;
    size_survey sizes;
    bool needs_values; /* see `narrowing` */

    arena batch_data;
    value_vec batch;
    uint32_t used;       /* values of the batch */
    uint32_t block_rows; /* that have been made */
} shape_engine;

/* What a row of a batch asks for. */
typedef struct {
    uint32_t row;
    uint32_t key;      /* the shape's place in the census, or else the sum of the targets */
    uint32_t *targets; /* by root */
} shape_order;

typedef struct {
    shape_engine *engine;
    narrowing *narrowing;
    rng *random;
    arena scratch;
    int64_t credit; /* ticks that rows have paid and shapes have not yet spent */

    /* Of the shape at hand */
    uint32_t key;
    pool *pool;
    terms_mark before_plan;
    plan *plan;
    value *drawn;
} shape_batch;

/* ---- Orders ---- */

static uint32_t draw_from_census(const shape_census *all, rng *random, arena *a)
{
    num rank = rng_num_below(a, random, vec_last(all).up_to);
    uint32_t low = 0, high = all->count - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (num_less(rank, all->items[middle].up_to))
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

static shape_order draw_order(shape_batch *b, uint32_t row)
{
    const shape_engine *e = b->engine;
    if (e->census.count > 0)
        return (shape_order){row, draw_from_census(&e->census, b->random, &b->scratch), NULL};
    shape_order order = {row, 0,
                         pool_array(b->narrowing->pool, uint32_t, b->narrowing->roots.count)};
    for (uint32_t root = 0; root < b->narrowing->roots.count; root++) {
        uint32_t least = e->sizes.least[root], choices = e->sizes.greatest[root] - least + 1;
        order.targets[root] = least + (uint32_t)rng_below(b->random, choices);
        order.key += order.targets[root];
    }
    return order;
}

static int compare_orders(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t x = ((const shape_order *)a)->key, y = ((const shape_order *)b)->key;
    return (x > y) - (x < y);
}

/* ---- Shapes ---- */

static void drop_plan(shape_batch *b)
{
    if (!b->pool)
        return;
    pool_free(b->pool);
    b->pool = NULL;
    terms_rewind(b->narrowing->part.terms, b->before_plan);
}

/* The first rows of a plan aim at its edges. With a few rows from each of many plans, the edges
 * would be too common. */
static void warm_up(shape_batch *b)
{
    work_quota quota = quota_of(b->pool->env, WARM_UP_TICKS);
    for (int rows = 0; rows < WARM_UP_ROWS && !quota_is_spent(b->pool->env, quota); rows++) {
        arena_clear(&b->scratch);
        plan_draw(b->plan, b->random, &b->scratch, b->drawn);
    }
}

static bool plan_fields(shape_batch *b)
{
    b->pool = pool_new(b->narrowing->pool);
    b->before_plan = terms_here(b->narrowing->part.terms);
    b->plan = shape_plan(b->pool, b->narrowing, &b->engine->request);
    if (!b->plan) {
        drop_plan(b);
        return false;
    }
    b->drawn = pool_array(b->pool, value, b->plan->components.members.count + 1);
    plan_restart(b->plan);
    if (b->engine->request.mode == SAMPLE_SPREAD && rng_below(b->random, COLD_ONE_IN) > 0)
        warm_up(b);
    return true;
}

/* Not every size need have a solution, so the later tries are for other sizes. */
static void take_new_shape(shape_batch *b, shape_order order)
{
    const shape_engine *e = b->engine;
    drop_plan(b);
    b->key = order.key;
    work_quota quota = quota_of(e->pool->env, FRESH_SHAPE_TICKS);
    for (int tries = 0; e->census.count == 0 && tries < FRESH_SHAPE_TRIES; tries++) {
        if (shape_grow_solvable(b->narrowing, order.targets, b->random) && plan_fields(b))
            return;
        if (quota_is_spent(e->pool->env, quota))
            break;
        order = draw_order(b, order.row);
    }
    shape_replay(b->narrowing, e->census.count > 0 ? &e->census.items[b->key] : &e->sizes.witness);
    if (!plan_fields(b))
        env_fail(e->pool->env, FAILURE_LIMIT, "no values were found for the fields of a shape");
}

static bool needs_new_shape(const shape_batch *b, shape_order order)
{
    if (!b->pool)
        return true;
    if (b->engine->census.count > 0)
        return order.key != b->key;
    return b->credit >= 0 || order.key > b->key + b->key / SIZES_PER_SHAPE;
}

/* ---- Rows ---- */

/* A function that gives the fields of wrong constructors has a value only if the plan needed it. */
static void draw_row(shape_batch *b, value *row)
{
    shape_engine *e = b->engine;
    const part *of = &b->narrowing->part;
    const components *st = &b->plan->components;
    arena_clear(&b->scratch);
    plan_draw(b->plan, b->random, &b->scratch, b->drawn);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        uint32_t at = term_map_get(&st->member_in, of->variables[i], UINT32_MAX);
        row[i] = at != UINT32_MAX
                     ? b->drawn[at]
                     : value_default(&b->scratch, of->terms, sort_of(of->terms, of->variables[i]));
    }
    shape_read(b->narrowing, b->drawn, &b->scratch, row);
    for (uint32_t i = 0; i < of->variable_count; i++)
        row[i] = value_copy(&e->batch_data, row[i]);
}

/* Up to the end of the block, once the rows so far show that many are wanted. */
static uint32_t next_batch_size(const shape_engine *e)
{
    uint32_t made = e->block_rows;
    return made == 0             ? FIRST_BATCH
           : made == FIRST_BATCH ? 7 * FIRST_BATCH
                                 : SAMPLE_BLOCK_ROWS - made % SAMPLE_BLOCK_ROWS;
}

static void make_batch(shape_engine *e, rng *random)
{
    const budget *spent = &e->pool->env->budget;
    uint32_t count = next_batch_size(e), width = e->part.variable_count;
    narrowing *n = narrowing_new(e->pool, &e->part, NULL);
    n->needs_values = e->needs_values;
    shape_batch b = {e, n, random, .scratch = arena_in(n->pool)};
    arena_clear(&e->batch_data);
    e->batch.count = e->used = 0;
    vec_extend(e->pool, &e->batch, (size_t)count * width);
    shape_order *orders = pool_array(n->pool, shape_order, count);
    for (uint32_t row = 0; row < count; row++)
        orders[row] = draw_order(&b, row);
    sort_items(n->pool, orders, count, sizeof *orders, compare_orders, NULL);
    for (const shape_order *order = orders; order < orders + count; order++) {
        uint64_t start = spent->work;
        b.credit += TICKS_PER_ROW;
        if (needs_new_shape(&b, *order)) {
            take_new_shape(&b, *order);
            b.credit -= (int64_t)(spent->work - start);
        }
        draw_row(&b, e->batch.items + (size_t)order->row * width);
    }
    e->block_rows += count;
    pool_free(n->pool);
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    (void)a;
    shape_engine *e = (shape_engine *)self;
    if (e->used == e->batch.count)
        make_batch(e, random);
    memcpy(values, e->batch.items + e->used, e->part.variable_count * sizeof *values);
    e->used += e->part.variable_count;
}

static void restart(sampling_engine *self)
{
    shape_engine *e = (shape_engine *)self;
    e->batch.count = e->used = e->block_rows = 0;
}

static bool find_shapes(shape_engine *e, narrowing *n, bool needs_values)
{
    e->needs_values = n->needs_values = needs_values;
    e->census = list_few_shapes(e->pool, n, &e->request);
    return e->census.count > 0 || survey_sizes(e->pool, n, &e->request, &e->sizes);
}

preparation prepare_shapes(pool *p, const part *of, const sample_request *request)
{
    narrowing *n = narrowing_new(p, of, NULL);
    if (!n)
        return UNSUITED;
    shape_engine *e = pool_make(p, shape_engine);
    *e = (shape_engine){{.name = "shapes", .restart = restart, .draw = draw},
                        p,
                        *of,
                        *request,
                        .batch_data = arena_in(p)};
    e->request.slot_of = (map){0}; /* its keys are terms of another store */
    if (request->mode == SAMPLE_UNIFORM)
        e->census = take_census(p, of, &e->request);
    e->engine.exact = e->census.count > 0;
    bool has_shapes = e->engine.exact || find_shapes(e, n, true) ||
                      (n->has_lacked_value && find_shapes(e, n, false));
    pool_free(n->pool);
    return has_shapes ? prepared(&e->engine) : UNSUITED;
}
