/* Random shapes of a given size. Each hole has a *budget*: the size that its value should have. A
 * constructor shares its hole's budget among its own holes, and what a hole cannot use passes to
 * the next. Budgets only order the constructors, so the search still finds shapes of other sizes.
 */
#include "sampler/shapes/narrowing.h"
#include "terms/datatypes.h"

enum {
    MAX_SIZE = 4096,       /* of a root that an equation defines */
    LEAST_RETREATS = 64,   /* steps that may be undone, */
    RETREATS_PER_SIZE = 4, /* and more for larger targets */
    GROWTH_TICKS = 10000000,
    SOLVABLE_TRIES = 4,
    LOOSE_EXCESS = 8, /* a loose growth may reach twice its target, and this much more */
};

/* What is kept for each step, and for the one to come. */
typedef struct {
    uint32_t rotation; /* the constructor that goes first among equals */
    uint32_t tried;    /* of the two passes over the constructors */
} growth_choice;

typedef struct {
    narrowing *narrowing;
    pool *pool;
    rng *random;
    const uint32_t *targets;
    bool is_loose;
    index_vec ends; /* by hole: the size that its root should have once it is filled */
    vec(growth_choice) choices;
    bool is_balanced; /* budgets are shared evenly, as trees with a rule on heights need */
} growth;

static uint32_t budget_of(const growth *g, uint32_t hole)
{
    const narrowing *n = g->narrowing;
    uint32_t size = n->sizes.items[n->holes.items[hole].root];
    return g->ends.items[hole] > size ? g->ends.items[hole] - size : 0;
}

/* The part of a budget that goes to the first of so many holes. */
static uint32_t first_share(growth *g, uint32_t budget, uint32_t holes)
{
    if (g->is_balanced)
        return (budget + (uint32_t)rng_below(g->random, holes)) / holes;
    uint32_t share = budget;
    for (uint32_t i = 1; i < holes; i++) {
        uint32_t cut = (uint32_t)rng_below(g->random, budget + 1);
        share = cut < share ? cut : share;
    }
    return share;
}

static void share_budget(growth *g, const shape_step *step)
{
    narrowing *n = g->narrowing;
    uint32_t left = budget_of(g, step->hole), end = g->ends.items[step->hole] - left;
    uint32_t branches =
        narrowing_branches(n, narrowing_hole_type(n, step->hole), step->constructor);
    g->ends.count = step->before.holes;
    for (uint32_t hole = step->before.holes; hole < n->holes.count; hole++) {
        if (narrowing_is_recursive(n, sort_of(n->part.terms, n->holes.items[hole].variable))) {
            uint32_t share = first_share(g, left, branches--);
            end += share;
            left -= share;
        }
        vec_push(g->pool, &g->ends, end);
    }
}

static bool is_full_grown(const growth *g, uint32_t root)
{
    uint32_t most = g->is_loose ? 2 * g->targets[root] + LOOSE_EXCESS : g->targets[root];
    return g->narrowing->sizes.items[root] >= (root < g->narrowing->free_roots ? most : MAX_SIZE);
}

/* Tries the constructors that suit the budget of the first hole, and then the others. */
static bool take_a_step(growth *g)
{
    narrowing *n = g->narrowing;
    const datatype *d = narrowing_hole_type(n, n->first_hole);
    uint32_t count = d->constructor_count;
    if (g->choices.count == n->steps.count)
        vec_push(g->pool, &g->choices, (growth_choice){(uint32_t)rng_below(g->random, count), 0});
    growth_choice *choice = &vec_last(&g->choices);
    bool should_grow = budget_of(g, n->first_hole) > 0;
    bool is_full = is_full_grown(g, n->holes.items[n->first_hole].root);
    while (choice->tried < 2 * count) {
        bool is_first_pass = choice->tried < count;
        uint32_t c = (choice->rotation + choice->tried++) % count;
        bool grows = narrowing_branches(n, d, c) > 0;
        if ((grows == should_grow) == is_first_pass && !(grows && is_full) &&
            narrowing_step(n, c) == STEP_TAKEN) {
            share_budget(g, &vec_last(&n->steps));
            return true;
        }
    }
    g->choices.count--;
    return false;
}

static bool grow(narrowing *n, const uint32_t *targets, bool is_loose, rng *random)
{
    growth g = {n,       pool_new(n->pool), random,
                targets, is_loose,          .is_balanced = rng_below(random, 3) == 0};
    narrowing_restart(n, (uint32_t)rng_below(random, n->free_roots));
    vec_append(g.pool, &g.ends, targets, n->roots.count);
    uint64_t retreats = LEAST_RETREATS;
    vec_each (target, &g.ends)
        retreats += RETREATS_PER_SIZE * (uint64_t)*target;
    work_quota quota = quota_of(n->pool->env, GROWTH_TICKS);
    while (n->first_hole != NO_HOLE && !quota_is_spent(n->pool->env, quota)) {
        if (take_a_step(&g))
            continue;
        if (n->steps.count == 0 || retreats-- == 0)
            break;
        narrowing_undo(n);
    }
    pool_free(g.pool);
    return n->first_hole == NO_HOLE;
}

bool shape_grow(narrowing *n, const uint32_t *targets, rng *random)
{
    return grow(n, targets, true, random);
}

bool shape_grow_solvable(narrowing *n, const uint32_t *targets, rng *random)
{
    work_quota quota = quota_of(n->pool->env, GROWTH_TICKS);
    for (int tries = 0; tries < SOLVABLE_TRIES && !quota_is_spent(n->pool->env, quota); tries++)
        if (grow(n, targets, tries >= SOLVABLE_TRIES / 2, random) &&
            narrowing_check(n) == ANSWER_SAT)
            return true;
    return false;
}
