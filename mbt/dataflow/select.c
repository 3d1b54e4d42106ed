/* Chooses the suite from the corpus: the greedy method for budgeted set cover (Khuller, Moss and
 * Naor, 1999), where a set is a prefix of a test. */
#include "mbt/dataflow/selection.h"

#include "base/heap.h"

enum { WANTED_CANDIDATES = 512 };

uint32_t selection_add(selection *x, uint32_t lane)
{
    flow_search *s = x->search;
    sequence test = {s->batch[lane].inputs, trace_length(s->trace, lane)};
    candidate made = {.test = sequence_copy(&s->kept, s->netlist, test)};
    uint32_t *starts = pool_array(x->pool, uint32_t, test.length + 2);
    vec_each (one, &x->credits[lane])
        starts[one->steps + 1]++;
    for (uint32_t steps = 1; steps <= test.length; steps++)
        starts[steps] += starts[steps - 1];
    vec_extend(x->pool, &made.credits, x->credits[lane].count);
    vec_each (one, &x->credits[lane])
        made.credits.items[starts[one->steps]++] = *one;
    pool_release(x->pool, starts, (test.length + 2) * sizeof *starts);
    vec_push(x->pool, &x->candidates, made);
    return x->candidates.count - 1;
}

void selection_choose(selection *x, uint32_t index, uint32_t steps)
{
    candidate *c = &x->candidates.items[index];
    vec_each (one, &c->credits)
        x->holders[one->merit] +=
            (uint32_t)(one->steps <= steps) - (uint32_t)(one->steps <= c->chosen);
    x->used += steps - c->chosen;
    c->chosen = steps;
    env_spend(x->search->env, c->credits.count);
}

/* The most weight per added step that a longer prefix offers, and the length of that prefix. */
static double best_rate(selection *x, const candidate *c, uint32_t times, uint32_t *steps)
{
    double best = 0;
    uint64_t gain = 0;
    vec_each (one, &c->credits) {
        if (one->steps <= c->chosen || x->holders[one->merit] >= times)
            continue;
        uint32_t added = one->steps - c->chosen;
        if (added > x->allowed - x->used)
            break;
        gain += merit_weight(x->search, one->merit);
        if ((double)gain / added >= best) {
            best = (double)gain / added;
            *steps = one->steps;
        }
    }
    env_spend(x->search->env, 4 + c->credits.count);
    return best;
}

/* Rates only fall as others are chosen, so each is worked out again only when it is on top. */
void selection_fill(selection *x, uint32_t times)
{
    pool *p = pool_new(x->pool);
    heap queue = {0};
    uint32_t steps = 0;
    for (uint32_t i = 0; x->used < x->allowed && i < x->candidates.count; i++)
        heap_set(p, &queue, i, best_rate(x, &x->candidates.items[i], times, &steps));
    while (!heap_is_empty(&queue) && x->used < x->allowed) {
        uint32_t top = heap_top(&queue);
        double rate = best_rate(x, &x->candidates.items[top], times, &steps);
        if (rate == 0) {
            heap_pop(&queue);
            continue;
        }
        if (rate >= queue.entries.items[0].priority) {
            selection_choose(x, top, steps);
            rate = best_rate(x, &x->candidates.items[top], times, &steps);
        }
        heap_set(p, &queue, top, rate);
    }
    pool_free(p);
}

void selection_trim(selection *x, uint32_t end)
{
    for (uint32_t i = 0; i < x->candidates.count; i++) {
        const candidate *c = &x->candidates.items[i];
        if (!c->chosen)
            continue;
        uint32_t needed = 0;
        vec_each (one, &c->credits)
            if (one->steps <= c->chosen && one->merit < end && x->holders[one->merit] == 1)
                needed = one->steps;
        selection_choose(x, i, needed);
    }
}

static void add_batch(selection *x, uint32_t count)
{
    flow_search *s = x->search;
    trace_run(s->trace, s->batch, count);
    profile_batch(s, x->pool, &x->merits, s->trace->valid.items[0], x->credits);
    for (uint32_t lane = 0; lane < count; lane++)
        selection_add(x, lane);
}

/* Those tests that something depends on, and as many others as there is work for. */
static void add_corpus(selection *x)
{
    flow_search *s = x->search;
    uint64_t end = search_allowance(s, s->env->options.lustre_selection_work);
    uint32_t count = 0;
    for (uint32_t turn = 0; turn < 2 * s->corpus.count; turn++) {
        const specimen *known = &s->corpus.items[s->corpus.count - 1 - turn % s->corpus.count];
        bool is_spare = turn >= s->corpus.count;
        if (known->needed == is_spare ||
            (is_spare && (s->env->budget.work > end || search_stopped(s))))
            continue;
        s->batch[count].length = known->test.length;
        draw_extension(s->drawer, s->batch[count], known->test, known->test.length);
        if (++count == LANE_COUNT) {
            add_batch(x, count);
            count = 0;
        }
    }
    if (count)
        add_batch(x, count);
    while (s->request.hunts && x->candidates.count < WANTED_CANDIDATES &&
           s->env->budget.work < end && !search_stopped(s)) {
        explore_breed(s, 0);
        add_batch(x, LANE_COUNT);
    }
}

static void hand_over(selection *x, pool *p, flow_suite *suite)
{
    const flow_search *s = x->search;
    arena *tests = pool_make(p, arena);
    *tests = arena_in(p);
    vec_each (c, &x->candidates)
        if (c->chosen)
            vec_push(p, &suite->tests,
                     sequence_copy(tests, s->netlist, (sequence){c->test.inputs, c->chosen}));
    suite->goals = s->goals;
    for (uint32_t i = 0; i < s->goals.count; i++) {
        if (s->goals.items[i].status == GOAL_COVERED && !x->holders[i]) {
            suite->goals.items[i].status = GOAL_OPEN;
            suite->left_out++;
        }
    }
    suite->mutants = s->mutants.count;
    for (uint32_t merit = 2 * s->goals.count; merit < merit_count(s); merit++)
        suite->exposed += x->holders[merit] > 0;
}

void select_suite(flow_search *s, pool *p, flow_suite *suite)
{
    selection x = {.search = s, .pool = s->pool};
    x.allowed = s->request.max_steps ? s->request.max_steps : UINT32_MAX;
    x.holders = pool_array(x.pool, uint32_t, merit_count(s));
    for (uint32_t merit = 0; merit < merit_count(s); merit++)
        if (merit_is_known(s, merit))
            vec_push(x.pool, &x.merits, merit);
    add_corpus(&x);

    selection_fill(&x, 1);
    selection_trim(&x, x.used == x.allowed ? s->goals.count : merit_count(s));
    selection_fill(&x, 1);
    selection_trim(&x, merit_count(s));
    selection_fill(&x, 1);
    selection_refine(&x);

    /* A mutant that several tests expose stands for similar faults that the sample lacks. */
    for (int32_t times = 2;
         s->request.hunts && s->request.max_steps && times <= s->env->options.lustre_detections;
         times++)
        selection_fill(&x, (uint32_t)times);
    if (!x.used && x.candidates.count)
        selection_choose(&x, 0,
                         x.candidates.items->test.length < x.allowed
                             ? x.candidates.items->test.length
                             : x.allowed);
    selection_restyle(&x);
    hand_over(&x, p, suite);
}
