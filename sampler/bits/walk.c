#include "sampler/bits/walk.h"

#include "base/real.h"

enum {
    MAX_PATIENCE_BITS = 4, /* doublings, while steps fail or lead nowhere */
    MAX_ATTEMPTS = 8,      /* after which the walk stays where it is */
    FLIPS_PER_INPUT = 2,   /* proposals between two rows of a chain, */
    MAX_FLIPPED = 3,       /* of so many inputs each, */
    MAX_FLIP_ROUNDS = 32,  /* in at most so many simulations for each row */
    TICKS_PER_ROW = 60000, /* a row that takes more gets no further steps, */
    DEAR_STEP_ONE_IN = 3,  /* and only one of so many gets any, if flips keep it moving */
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
                    finder_patience(l),
                    .steps = 1,
                    .chains = pool_array(p, uint64_t, l->inputs.count),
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
    w->rows = 0;
    w->stale = 0;
    for (uint32_t i = 0; i < w->logic->inputs.count; i++)
        w->chains[i] = w->anchor[i] ? UINT64_MAX : 0;
    memcpy(w->position, w->anchor, w->logic->inputs.count * sizeof(bool));
}

/* Whether it has led to another solution. */
static bool try_step(bit_walk *w, uint64_t patience, rng *random)
{
    bit_finder *f = w->finder;
    const env *e = w->pool->env;
    uint64_t start = e->budget.work;
    logic_draw_inputs(w->logic, random, f->aim);
    f->demands.count = 0;
    for (uint32_t i = 0; w->freed < 1 && i < w->logic->inputs.count; i++)
        if (rng_unit(random) >= w->freed)
            vec_push(f->pool, &f->demands, net_not_if(logic_input(i), !w->position[i]));
    bool is_found = finder_solve(f, random, quota_of(e, patience)) == ANSWER_SAT;
    bool has_moved = f->demands.count == 0;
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

/* Flips a few inputs in each chain, and keeps the result if it is a solution. That leaves uniform
 * rows uniform, and brings any others closer (Metropolis and others, 1953). */
static void flip_inputs(bit_walk *w, rng *random)
{
    uint32_t count = w->logic->inputs.count;
    uint64_t *words = w->finder->aim;
    memcpy(words + 1, w->chains, count * sizeof *words);
    for (uint32_t lane = 0; lane < LOGIC_LANES; lane++)
        for (uint64_t flips = 1 + rng_below(random, MAX_FLIPPED); flips > 0; flips--)
            words[1 + rng_below(random, count)] ^= (uint64_t)1 << lane;
    env_charge(w->pool->env, 4 * (uint64_t)LOGIC_LANES);
    uint64_t solutions = logic_simulate(w->logic, words);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t changed = (words[i + 1] ^ w->chains[i]) & solutions;
        w->chains[i] ^= changed;
        w->stale &= ~changed;
    }
}

/* A fresh solution that took d decisions comes with a chance of about 2^-d. So one of a few is
 * kept, with a weight of 2^d (Gogate and Dechter, 2008). Of steps that are not fresh, the last is
 * kept. */
static void renew_chain(bit_walk *w, uint64_t lane_bit, rng *random)
{
    bulk total = {0};
    for (uint32_t step = 0; step == 0 || (step < w->steps && w->spare_ticks > 0); step++) {
        take_step(w, random);
        bulk weight = {0.5, (int32_t)w->finder->decisions};
        total = w->finder->demands.count > 0 ? weight : bulk_add(total, weight);
        if (rng_unit(random) >= bulk_share(weight, total))
            continue;
        for (uint32_t i = 0; i < w->logic->inputs.count; i++)
            w->chains[i] = w->position[i] ? w->chains[i] | lane_bit : w->chains[i] & ~lane_bit;
    }
    w->stale &= ~lane_bit;
}

/* A chain is renewed after it has given its row, so that it gets the flips of a whole turn. In the
 * first turn it has only those of its own row. */
void bit_walk_draw(bit_walk *w, rng *random, bool *inputs)
{
    uint32_t count = w->logic->inputs.count;
    uint64_t lane_bit = (uint64_t)1 << w->rows % LOGIC_LANES;
    bool is_first_turn = w->rows++ < LOGIC_LANES;
    if (!w->finder)
        w->finder = finder_new(w->pool, w->logic);
    w->spare_ticks += TICKS_PER_ROW;
    if (is_first_turn || (w->stale & lane_bit))
        renew_chain(w, lane_bit, random);
    uint64_t rounds = (uint64_t)FLIPS_PER_INPUT * w->steps * count;
    if (!is_first_turn)
        rounds = 1 + rounds / LOGIC_LANES;
    for (uint64_t round = 0; round < rounds && round < MAX_FLIP_ROUNDS; round++)
        flip_inputs(w, random);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = w->chains[i] & lane_bit;
    w->stale |= lane_bit;
    if (w->spare_ticks > 0 || rng_below(random, DEAR_STEP_ONE_IN) == 0)
        renew_chain(w, lane_bit, random);
}

uint64_t bit_walk_cost(bit_walk *w, rng *random)
{
    enum { TRIAL_ROWS = 8, TRIAL_TICKS = 10000000 };
    const env *e = w->pool->env;
    uint64_t start = e->budget.work, rows = 0;
    bool *inputs = pool_array(w->pool, bool, w->logic->inputs.count);
    do
        bit_walk_draw(w, random, inputs);
    while (++rows < TRIAL_ROWS && e->budget.work - start < TRIAL_TICKS);
    bit_walk_restart(w);
    return (e->budget.work - start) / rows;
}
