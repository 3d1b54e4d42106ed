#include "sampler/bits/walk.h"

#include "base/real.h"

enum {
    LEAST_PATIENCE = 100000, /* ticks, */
    PATIENCE_PER_GATE = 100, /* besides this */
    MAX_PATIENCE_BITS = 4,   /* doublings, while steps fail or lead nowhere */
    MAX_ATTEMPTS = 8,        /* after which the walk stays where it is */
    TICKS_PER_ROW = 60000,   /* a row that takes more gets no further steps */
};

/* What a step that was easy, and one that failed, do to the share that is freed. */
static const double widening = 1.1, narrowing = 0.8;

static void read_inputs(const bit_finder *f, bool *inputs)
{
    for (uint32_t i = 0; i < f->logic->inputs.count; i++)
        inputs[i] = finder_holds(f, logic_input(i));
}

answer bit_walk_prepare(bit_walk *w, pool *p, const bit_logic *l, uint64_t effort, rng *random)
{
    *w = (bit_walk){p,
                    l,
                    pool_array(p, bool, l->inputs.count),
                    LEAST_PATIENCE + PATIENCE_PER_GATE * (uint64_t)logic_size(l),
                    .steps = 1,
                    .position = pool_array(p, bool, l->inputs.count)};
    bit_finder *f = finder_new(p, l);
    logic_draw_inputs(l, random, f->aim);
    answer found = finder_solve(f, NULL, quota_of(p->env, effort));
    read_inputs(f, w->anchor);
    pool_free(f->pool);
    bit_walk_restart(w);
    return found;
}

void bit_walk_restart(bit_walk *w)
{
    if (w->finder)
        pool_free(w->finder->pool);
    w->finder = NULL;
    w->freed = 1;
    w->spare_ticks = 0;
    memcpy(w->position, w->anchor, w->logic->inputs.count * sizeof(bool));
}

/* Whether it has led to another solution. */
static bool try_step(bit_walk *w, uint64_t patience, rng *random)
{
    bit_finder *f = w->finder;
    const env *e = w->pool->env;
    uint64_t start = e->budget.work;
    logic_draw_inputs(w->logic, random, f->aim);
    f->wishes.count = 0;
    for (uint32_t i = 0; w->freed < 1 && i < w->logic->inputs.count; i++) {
        if (rng_unit(random) < w->freed)
            continue;
        f->aim[i + 1] = w->position[i];
        vec_push(f->pool, &f->wishes, net_not_if(logic_input(i), !w->position[i]));
    }
    bool is_found = finder_solve(f, random, quota_of(e, patience)) == ANSWER_SAT;
    bool has_moved = f->wishes.count == 0;
    w->spare_ticks -= (int64_t)(e->budget.work - start);
    for (uint32_t i = 0; i < w->logic->inputs.count; i++)
        has_moved |= w->position[i] != finder_holds(f, logic_input(i));
    w->freed *= is_found ? widening : narrowing;
    if (w->freed > 1)
        w->freed = 1;
    if (is_found)
        read_inputs(f, w->position);
    return is_found && has_moved;
}

static void take_step(bit_walk *w, rng *random)
{
    for (int i = 0; i < MAX_ATTEMPTS; i++)
        if (try_step(w, w->patience << (i < MAX_PATIENCE_BITS ? i : MAX_PATIENCE_BITS), random))
            return;
}

/* A fresh solution that took d decisions comes with a chance of about 2^-d. So one of a few is
 * kept, with a weight of 2^d (Gogate and Dechter, 2008). Of steps that are not fresh, the last is
 * kept. */
void bit_walk_draw(bit_walk *w, rng *random, bool *inputs)
{
    if (!w->finder)
        w->finder = finder_new(w->pool, w->logic);
    w->spare_ticks += TICKS_PER_ROW;
    bulk total = {0};
    for (uint32_t step = 0; step == 0 || (step < w->steps && w->spare_ticks > 0); step++) {
        take_step(w, random);
        bulk weight = {0.5, (int32_t)w->finder->freedom};
        total = w->finder->wishes.count > 0 ? weight : bulk_add(total, weight);
        if (rng_unit(random) < bulk_share(weight, total))
            memcpy(inputs, w->position, w->logic->inputs.count * sizeof(bool));
    }
}
