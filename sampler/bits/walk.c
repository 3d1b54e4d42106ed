#include "sampler/bits/walk.h"

#include "base/real.h"

enum {
    LEAST_SEARCH_TICKS = 100000, /* ticks, */
    SEARCH_TICKS_PER_GATE = 100, /* besides this */
    MAX_PATIENCE_BITS = 4,       /* doublings, while steps fail or lead nowhere */
    MAX_ATTEMPTS = 8,            /* after which the walk stays where it is */
    FLIPS_PER_INPUT = 2,         /* proposals after each step, */
    MAX_FLIPPED = 3,             /* of so many inputs each, */
    MAX_FLIP_ROUNDS = 32,        /* in so many simulations */
    TICKS_PER_ROW = 60000,       /* a row that takes more gets no further steps */
};

/* What a step that was easy, and one that failed, do to the share that is freed. */
static const double after_success = 1.1, after_failure = 0.8;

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
                    LEAST_SEARCH_TICKS + SEARCH_TICKS_PER_GATE * (uint64_t)logic_size(l),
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
    for (uint32_t i = 0; w->freed < 1 && i < w->logic->inputs.count; i++)
        if (rng_unit(random) >= w->freed)
            vec_push(f->pool, &f->wishes, net_not_if(logic_input(i), !w->position[i]));
    bool is_found = finder_solve(f, random, quota_of(e, patience)) == ANSWER_SAT;
    bool has_moved = f->wishes.count == 0;
    w->spare_ticks -= (int64_t)(e->budget.work - start);
    for (uint32_t i = 0; i < w->logic->inputs.count; i++)
        has_moved |= w->position[i] != finder_holds(f, logic_input(i));
    w->freed *= is_found ? after_success : after_failure;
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

/* Flips a few inputs at a time, and keeps the result if it is a solution. That leaves uniform rows
 * uniform, and brings any others closer (Metropolis and others, 1953). Each lane has a proposal;
 * those before the first solution count as turned down. */
static void flip_inputs(bit_walk *w, rng *random, bool *inputs)
{
    uint32_t count = w->logic->inputs.count;
    uint64_t *words = w->finder->aim;
    int64_t left = (int64_t)FLIPS_PER_INPUT * w->steps * count;
    for (int round = 0; left > 0 && round < MAX_FLIP_ROUNDS; round++) {
        for (uint32_t i = 0; i < count; i++)
            words[i + 1] = inputs[i] ? UINT64_MAX : 0;
        for (uint32_t lane = 0; lane < LOGIC_LANES; lane++)
            for (uint64_t flips = 1 + rng_below(random, MAX_FLIPPED); flips > 0; flips--)
                words[1 + rng_below(random, count)] ^= (uint64_t)1 << lane;
        env_charge(w->pool->env, 4 * (uint64_t)LOGIC_LANES);
        uint64_t lanes = logic_simulate(w->logic, words);
        uint32_t first = lanes ? (uint32_t)__builtin_ctzll(lanes) : LOGIC_LANES - 1;
        left -= first + 1;
        for (uint32_t i = 0; lanes && left >= 0 && i < count; i++)
            inputs[i] = lane_holds(words, first, logic_input(i));
    }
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
    flip_inputs(w, random, inputs);
}
