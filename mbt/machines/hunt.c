/* Adds tests for the faults that a suite misses. A test must *reach* a fault, *infect* the state
 * and *propagate* the difference to what the tester sees (Voas, 1992).
 *
 * Cheap work goes first. Batches of random walks run against all survivors at once, and only those
 * that expose something are kept. Proofs then set faults aside. Last, a search finds a way to
 * infect each fault that is left, and further walks go on from there.
 */
#include "mbt/machines/equivalence.h"
#include "mbt/machines/generator.h"
#include "mbt/machines/infections.h"

enum { FIRST_BATCH = 4, FULL_BATCH = 32, AIMS_FOR_A_STEP = 6, MAX_WALK = 200 };

/* Ticks for each mutant and walk, and so many more that the mutants share. */
enum { CREDIT_FOR_A_WALK = 50000, SHARED_CREDIT = 500000 };

/* Once a walk leaves the model in so many possible states, walks get few inputs. */
enum { MANY_STATES = 64, FEW_INPUTS = 5, CANDIDATE_WALKS = 4 };

/* A phase ends after so many batches in a row have exposed nothing. */
enum { EARLY_PATIENCE = 1, LATE_PATIENCE = 24 };

/* In ticks for each of the option `search-visits`. */
enum { EARLY_SHARE = 30, LATE_SHARE = 170 };
enum { SEARCH_DIVISOR = 3 };

/* A walk may start with so many steps of a test. */
typedef struct {
    const suite *from;
    uint32_t test, steps;
    uint32_t mutant; /* that those infect */
} walk_start;

typedef struct {
    generator *generator;
    pool *pool;
    const transition_system *sys;
    mutant_vec *mutants;
    goal_set *infections;
    index_vec mutant_of; /* by goal of those */
    suite found;         /* by the search for them */
    vec(walk_start) starts;
    uint64_t steps_left;
    bool is_crowded; /* long walks are dear, since the model can be in many states at once */
} hunter;

/* ---- Infections as goals ---- */

static bool is_prey(const hunter *h, const mutant *m)
{
    const transition *t = &h->sys->transitions.items[m->transition];
    return mutant_is_open(m) ||
           (!m->exposed && m->proof == PROOF_LAXER && h->generator->goals->has_refusals &&
            direction_of_gate(h->sys, t->gate) == GATE_INPUT);
}

static void list_infections(hunter *h)
{
    h->infections = goals_empty(h->pool, h->sys);
    h->mutant_of.count = 0;
    for (uint32_t i = 0; i < h->mutants->count; i++) {
        if (!is_prey(h, &h->mutants->items[i]))
            continue;
        vec_push(h->pool, &h->mutant_of, i);
        infection_add(h->infections, &h->mutants->items[i], h->generator->goals);
    }
}

static void search_infections(hunter *h)
{
    suite_request request = *h->generator->request;
    request.depth = request.depth < MAX_WALK ? request.depth : MAX_WALK;
    h->found = infections_search(h->pool, h->infections, &request, SEARCH_DIVISOR);
    for (uint32_t i = 0; i < h->found.tests.count; i++)
        vec_each (m, &h->found.tests.items[i].milestones)
            vec_push(h->pool, &h->starts,
                     (walk_start){&h->found, i, m->steps, h->mutant_of.items[m->goal]});
}

/* ---- Walks ---- */

static bool try_to_infect(hunter *h)
{
    generator *g = h->generator;
    uint32_t machine_index = (uint32_t)rng_below(&g->random, h->sys->machines.count);
    uint32_t at = state_location(h->sys, course_state(g->course), machine_index);
    const index_vec *ways = &h->infections->ways_at[at];
    for (uint32_t i = 0; i < AIMS_FOR_A_STEP && i < ways->count; i++) {
        const way *w = &h->infections->ways.items[ways->items[rng_below(&g->random, ways->count)]];
        if (is_prey(h, &h->mutants->items[h->mutant_of.items[w->goal]]) && wander_by_way(g, w))
            return true;
    }
    return false;
}

static bool ends_in_refusal(const course *c)
{
    return c->path.count > 0 && vec_last(&c->path).refused != NO_INDEX;
}

/* From the initial state, from an infection, or from within a test that was kept. */
static void start_walk(hunter *h)
{
    generator *g = h->generator;
    uint64_t chance = rng_below(&g->random, 3);
    while (chance >= 2 && h->starts.count > 0) {
        walk_start *s = &h->starts.items[rng_below(&g->random, h->starts.count)];
        if (is_prey(h, &h->mutants->items[s->mutant])) {
            course_replay(g->course, &s->from->tests.items[s->test], s->steps);
            return;
        }
        *s = vec_last(&h->starts);
        h->starts.count--;
    }
    course_start(g->course);
    if (chance == 1 && g->suite->tests.count > 0) {
        const test *t = &g->suite->tests.items[rng_below(&g->random, g->suite->tests.count)];
        uint32_t most = t->steps.count < MAX_WALK ? t->steps.count : MAX_WALK;
        bool is_whole = rng_flip(&g->random) && most < g->request->depth / 2;
        course_replay(g->course, t, is_whole ? most : (uint32_t)rng_below(&g->random, most + 1));
    }
}

static uint32_t inputs_from(const course *c, uint32_t first)
{
    uint32_t count = 0;
    for (uint32_t i = first; i < c->path.count; i++)
        count += direction_of_gate(c->sys, action_gate(c->sys, c->path.items[i])) == GATE_INPUT;
    return count;
}

static void take_walk(hunter *h, uint64_t inputs)
{
    generator *g = h->generator;
    course *c = g->course;
    uint32_t first = c->path.count;
    uint32_t depth = g->request->depth < MAX_WALK ? g->request->depth : MAX_WALK;
    uint64_t aims_one_in = 2 + rng_below(&g->random, 6);
    c->taste = rng_bits(&g->random);
    c->picker.repeats_values = rng_below(&g->random, h->is_crowded ? 2 : 4) == 0;
    while (c->length < depth && !ends_in_refusal(c) && inputs_from(c, first) < inputs) {
        bool aims = !c->is_eager && rng_below(&g->random, aims_one_in) == 0;
        if (aims && try_to_infect(h))
            c->taste = rng_flip(&g->random) ? c->taste : rng_bits(&g->random);
        else if (!course_wander(c))
            break;
    }
    course_drain(c, g->request->depth);
}

/* Hidden steps multiply the states, so where those are many, the shortest of a few walks is run. */
static void add_walk(hunter *h, suite *batch)
{
    generator *g = h->generator;
    uint64_t inputs = h->is_crowded ? 2 + rng_below(&g->random, FEW_INPUTS - 1) : MAX_WALK;
    g->course->is_eager = rng_below(&g->random, h->is_crowded ? 2 : 4) == 0;
    start_walk(h);
    uint32_t first = g->course->path.count;
    test best = {0};
    for (uint32_t i = 0; i < (h->is_crowded ? CANDIDATE_WALKS : 1); i++) {
        course_cut(g->course, first);
        take_walk(h, inputs);
        if (i > 0 && g->course->length >= best.steps.count)
            continue;
        best.steps.count = 0;
        course_write(g->course, batch, &best);
    }
    vec_push(batch->pool, &batch->tests, best);
}

/* Keeps a walk up to its last exposure, and the outputs that follow at once. */
static bool keep_walk(hunter *h, const test *t, uint32_t steps)
{
    generator *g = h->generator;
    while (steps < t->steps.count &&
           direction_of_gate(h->sys, t->steps.items[steps].gate) != GATE_INPUT)
        steps++;
    if (steps > h->steps_left)
        return false;
    course_replay(g->course, t, steps);
    h->steps_left -= steps;
    return draft_keep_course(g);
}

static bool run_batch(hunter *h, uint32_t size)
{
    pool *p = pool_new(h->pool);
    suite batch = suite_in(p, h->sys);
    for (uint32_t i = 0; i < size; i++)
        add_walk(h, &batch);
    mutant_vec prey = {0};
    index_vec origins = {0};
    for (uint32_t i = 0; i < h->mutants->count; i++) {
        if (is_prey(h, &h->mutants->items[i])) {
            vec_push(p, &prey, h->mutants->items[i]);
            vec_push(p, &origins, i);
        }
    }
    vec_each (m, &prey)
        m->credit += (int64_t)size * (CREDIT_FOR_A_WALK + SHARED_CREDIT / prey.count);
    if (mutants_try(p, h->sys, &batch, &prey) > MANY_STATES)
        h->is_crowded = true;
    for (uint32_t i = 0; i < prey.count; i++)
        h->mutants->items[origins.items[i]].credit = prey.items[i].credit;
    bool gains = false;
    for (uint32_t i = 0; i < size; i++) {
        uint32_t steps = 0;
        vec_each (m, &prey)
            if (m->exposed && m->test == i && m->steps > steps)
                steps = m->steps;
        if (steps == 0 || !keep_walk(h, &batch.tests.items[i], steps))
            continue;
        gains = true;
        for (uint32_t j = 0; j < prey.count; j++)
            if (prey.items[j].exposed && prey.items[j].test == i)
                h->mutants->items[origins.items[j]].exposed = true;
    }
    pool_free(p);
    return gains;
}

static bool has_prey(const hunter *h)
{
    vec_each (m, h->mutants)
        if (is_prey(h, m))
            return true;
    return false;
}

static void run_walks(hunter *h, uint32_t patience, uint64_t share)
{
    env *e = h->pool->env;
    work_quota quota = quota_of(e, share * (uint64_t)e->options.search_visits);
    uint32_t size = FIRST_BATCH;
    for (uint32_t idle = 0; idle < patience && has_prey(h) && !quota_is_spent(e, quota);) {
        idle = run_batch(h, size) ? 0 : idle + 1;
        size = size < FULL_BATCH ? 2 * size : size;
    }
}

void hunt_faults(generator *g)
{
    suite *made = g->suite;
    made->faults = pool_make(made->pool, mutant_vec);
    *made->faults = mutants_of(made->pool, g->sys);
    hunter h = {g, pool_new(g->pool), g->sys, made->faults,
                .steps_left = g->request->max_steps ? g->request->max_steps : UINT64_MAX};
    vec_each (t, &made->tests)
        h.steps_left -= t->steps.count < h.steps_left ? t->steps.count : h.steps_left;
    mutants_judge(h.pool, g->sys, made, h.mutants);
    list_infections(&h);
    run_walks(&h, EARLY_PATIENCE, EARLY_SHARE);
    mutants_prove(h.pool, g->sys, h.mutants);
    list_infections(&h);
    if (has_prey(&h) && h.mutant_of.count <= MAX_SURVIVORS)
        search_infections(&h);
    run_walks(&h, LATE_PATIENCE, LATE_SHARE);
    mutants_judge_crowded(h.pool, g->sys, made, h.mutants);
    pool_free(h.pool);
}
