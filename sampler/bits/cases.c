#include "sampler/bits/cases.h"

#include "sampler/bits/diagram.h"

enum {
    MAX_CASES = 1024,
    SURVEY_ROUNDS = 4,         /* of 64 proposals, to estimate how many a case accepts */
    PICK_TICKS = 4,            /* for each proposal */
    LEAST_CASE_EFFORT = 30000, /* for the diagram of a case that a split has made, */
    CASES_PER_EFFORT = 32,     /* unless this share of the whole effort is more */
    TRIAL_HITS = 12,
};

/* With such a share accepted, a diagram would save little. */
static const double good_acceptance = 0.2;

typedef struct {
    bit_logic *logic;       /* its outputs are the inputs of the whole */
    logic_diagram *diagram; /* or null: it proposes any setting */
    bulk size;              /* how many settings it proposes */
    double acceptance;      /* about what share of them are solutions */
    double ticks;           /* for one proposal */
    double share, up_to;    /* of all proposals: its own, and with the earlier cases */

    uint64_t *words; /* of the proposals at hand */
    uint64_t accepted;
    uint32_t lanes_left;
} bit_case;

struct bit_cases {
    pool *pool;
    vec(bit_case) cases;
};

/* ---- One case ---- */

static void propose(bit_case *c, rng *random)
{
    logic_draw_inputs(c->logic, random, c->words);
    for (uint32_t lane = 0; c->diagram && lane < LOGIC_LANES; lane++)
        logic_diagram_draw(c->diagram, random, c->words, lane);
    c->accepted = logic_simulate(c->logic, c->words);
    c->lanes_left = LOGIC_LANES;
}

static bool is_complete(const bit_case *c)
{
    return c->diagram ? c->diagram->left_out.count == 0 : c->logic->required.count == 0;
}

static void survey(bit_case *c, rng *random)
{
    const env *e = c->logic->pool->env;
    uint64_t start = e->budget.work;
    int hits = 0, rounds = is_complete(c) ? 1 : SURVEY_ROUNDS;
    for (int i = 0; i < rounds; i++) {
        propose(c, random);
        hits += __builtin_popcountll(c->accepted);
    }
    c->acceptance = (double)hits / (rounds * LOGIC_LANES);
    c->ticks = PICK_TICKS + (double)(e->budget.work - start) / (rounds * LOGIC_LANES);
    c->lanes_left = 0;
}

/* The work for each solution is in proportion to this. */
static double work_rank(const bit_case *c)
{
    return bulk_rank(bulk_times(c->size, c->ticks));
}

/* Takes the logic over. A case that has no solution is dropped. */
static void add_case(bit_cases *all, bit_logic *l, uint64_t effort, rng *random)
{
    bit_case plain = {l, .size = {0.5, (int32_t)l->inputs.count + 1},
                      .words = logic_words(l->pool, l)};
    survey(&plain, random);
    bit_case counted = plain;
    if (plain.acceptance < good_acceptance) {
        counted.diagram = logic_diagram_new(l->pool, l, effort);
        counted.size = counted.diagram->size;
        if (counted.size.mantissa == 0) {
            pool_free(l->pool);
            return;
        }
        survey(&counted, random);
    }
    bool is_better = is_complete(&counted) || work_rank(&counted) < work_rank(&plain);
    vec_push(all->pool, &all->cases, is_better ? counted : plain);
}

/* ---- All the cases ---- */

static void weigh_cases(bit_cases *all)
{
    bulk whole = {0};
    vec_each (c, &all->cases)
        whole = bulk_add(whole, c->size);
    double up_to = 0;
    vec_each (c, &all->cases) {
        c->share = bulk_share(c->size, whole);
        c->up_to = up_to += c->share;
    }
    env_charge(all->pool->env, 8 * (uint64_t)all->cases.count);
}

bit_cases *bit_cases_new(pool *parent, const bit_logic *l, uint64_t effort, rng *random)
{
    pool *p = pool_new(parent);
    bit_cases *all = pool_make(p, bit_cases);
    *all = (bit_cases){.pool = p};
    add_case(all, logic_over_inputs(p, l, NET_TRUE), effort, random);
    weigh_cases(all);
    return all;
}

void bit_cases_free(bit_cases *all)
{
    pool_free(all->pool);
}

bool bit_cases_are_empty(const bit_cases *all)
{
    return all->cases.count == 0;
}

static double wasted_ticks(const bit_case *c)
{
    return c->share * c->ticks * (1 - c->acceptance);
}

static bool seem_cheap(const bit_cases *all, uint64_t waste_allowed)
{
    double waste = 0, hits = 0;
    vec_each (c, &all->cases) {
        waste += wasted_ticks(c);
        hits += c->share * c->acceptance;
    }
    return waste <= hits * (double)waste_allowed;
}

static bool split_worst_case(bit_cases *all, uint64_t effort, rng *random)
{
    bit_case *worst = all->cases.items;
    vec_each (c, &all->cases)
        if (wasted_ticks(c) > wasted_ticks(worst))
            worst = c;
    bit_logic *l = worst->logic;
    net pivot = logic_pivot(l, worst->diagram ? &worst->diagram->left_out : &l->required);
    if (pivot == NO_NET)
        return false;
    *worst = vec_last(&all->cases);
    all->cases.count--;
    add_case(all, logic_reduced(all->pool, l, pivot), effort, random);
    add_case(all, logic_reduced(all->pool, l, net_not(pivot)), effort, random);
    pool_free(l->pool);
    weigh_cases(all);
    return true;
}

bool bit_cases_refine(bit_cases *all, uint64_t waste, uint64_t effort, rng *random)
{
    const env *e = all->pool->env;
    work_quota quota = quota_of(e, 1 + effort);
    uint64_t each = effort / CASES_PER_EFFORT;
    if (each < LEAST_CASE_EFFORT)
        each = LEAST_CASE_EFFORT;
    while (!seem_cheap(all, waste))
        if (quota_is_spent(e, quota) || all->cases.count == MAX_CASES ||
            !split_worst_case(all, each, random))
            return false;
    return true;
}

const char *bit_cases_name(const bit_cases *all)
{
    if (all->cases.count > 1)
        return "rejection from cases of bits";
    const bit_case *only = all->cases.items;
    return only->diagram && is_complete(only) ? "binary decision diagram" : "rejection from bits";
}

/* ---- Drawing ---- */

void bit_cases_restart(bit_cases *all)
{
    vec_each (c, &all->cases)
        c->lanes_left = 0;
}

static bit_case *pick_case(const bit_cases *all, rng *random)
{
    uint32_t low = 0, high = all->cases.count - 1;
    double drawn = high > 0 ? rng_unit(random) * all->cases.items[high].up_to : 0;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (all->cases.items[middle].up_to <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    return &all->cases.items[low];
}

/* The case of a proposal that is a solution, which is in the lane `lanes_left`; or null. A lone
 * case can pass over all its failures at once. */
static const bit_case *attempt(bit_cases *all, rng *random)
{
    bit_case *c = pick_case(all, random);
    env_charge(all->pool->env, PICK_TICKS);
    if (c->lanes_left == 0)
        propose(c, random);
    uint64_t ahead = c->accepted << (LOGIC_LANES - c->lanes_left);
    if (all->cases.count == 1)
        c->lanes_left = ahead ? c->lanes_left - (uint32_t)__builtin_clzll(ahead) : 1;
    c->lanes_left--;
    return c->accepted >> c->lanes_left & 1 ? c : NULL;
}

bool bit_cases_cost_at_most(bit_cases *all, uint64_t ticks, rng *random)
{
    const env *e = all->pool->env;
    work_quota quota = quota_of(e, TRIAL_HITS * ticks);
    uint32_t hits = 0;
    while (hits < TRIAL_HITS && !quota_is_spent(e, quota))
        hits += attempt(all, random) != NULL;
    return hits == TRIAL_HITS;
}

void bit_cases_draw(bit_cases *all, rng *random, bool *inputs)
{
    const bit_case *c = NULL;
    while (!c)
        c = attempt(all, random);
    for (uint32_t i = 0; i < c->logic->outputs.count; i++)
        inputs[i] = lane_holds(c->words, c->lanes_left, c->logic->outputs.items[i]);
}
