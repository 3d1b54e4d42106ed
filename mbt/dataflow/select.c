/* Chooses the suite from the corpus: the greedy method for budgeted set cover (Khuller, Moss and
 * Naor, 1999), where a set is a prefix of a test. */
#include "mbt/dataflow/selection.h"

#include "base/heap.h"

/* When mutants count, the corpus is padded to this many tests. More give the choice more to work
 * with, and each must be run against every mutant. */
enum { WANTED_CANDIDATES = 512 };

/* The hits are put in order by a counting sort. */
uint32_t selection_add(selection *x, uint32_t lane)
{
    flow_search *s = x->search;
    sequence test = {s->batch[lane].inputs, trace_length(s->trace, lane)};
    candidate_test made = {.test = sequence_copy(&s->kept, s->netlist, test)};
    uint32_t *starts = pool_array(x->pool, uint32_t, test.length + 2);
    vec_each (one, &x->hits[lane])
        starts[one->steps + 1]++;
    for (uint32_t steps = 1; steps <= test.length; steps++)
        starts[steps] += starts[steps - 1];
    vec_extend(x->pool, &made.hits, x->hits[lane].count);
    vec_each (one, &x->hits[lane])
        made.hits.items[starts[one->steps]++] = *one;
    pool_release(x->pool, starts, (test.length + 2) * sizeof *starts);
    vec_push(x->pool, &x->candidates, made);
    return x->candidates.count - 1;
}

void selection_choose(selection *x, uint32_t index, uint32_t steps)
{
    candidate_test *c = &x->candidates.items[index];
    vec_each (one, &c->hits) {
        if (one->steps <= c->chosen)
            x->times_met[one->requirement]--;
        if (one->steps <= steps)
            x->times_met[one->requirement]++;
    }
    x->used += steps - c->chosen;
    c->chosen = steps;
    env_spend(x->search->env, c->hits.count);
}

/* The most weight per added step that a longer prefix offers, and the length of that prefix. */
static double best_rate(selection *x, const candidate_test *c, uint32_t times, uint32_t *steps)
{
    double best = 0;
    uint64_t gain = 0;
    vec_each (one, &c->hits) {
        if (one->steps <= c->chosen || x->times_met[one->requirement] >= times)
            continue;
        uint32_t added = one->steps - c->chosen;
        if (added > x->allowed - x->used)
            break;
        gain += requirement_weight(x->search, one->requirement);
        if ((double)gain / added >= best) {
            best = (double)gain / added;
            *steps = one->steps;
        }
    }
    env_spend(x->search->env, 4 + c->hits.count);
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
        const candidate_test *c = &x->candidates.items[i];
        if (!c->chosen)
            continue;
        uint32_t needed = 0;
        vec_each (one, &c->hits)
            if (one->steps <= c->chosen && one->requirement < end &&
                x->times_met[one->requirement] == 1)
                needed = one->steps;
        selection_choose(x, i, needed);
    }
}

static void add_batch(selection *x, uint32_t count)
{
    flow_search *s = x->search;
    trace_run(s->trace, s->batch, count);
    selection_profile(x, &x->requirements, s->trace->valid.items[0]);
    for (uint32_t lane = 0; lane < count; lane++)
        selection_add(x, lane);
}

/* Those tests that something depends on, and then as many others as there is work for. */
static void add_corpus(selection *x)
{
    flow_search *s = x->search;
    work_quota end = search_allowance(s, s->env->options.lustre_selection_work);
    uint32_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = s->corpus.count; i-- > 0;) {
            const corpus_entry *known = &s->corpus.items[i];
            if (pass == 0 ? !known->needed : known->needed || search_must_end(s, end))
                continue;
            draw_extension(s->source, &s->batch[count], known->test.length, known->test);
            if (++count == LANE_COUNT) {
                add_batch(x, count);
                count = 0;
            }
        }
    }
    if (count > 0)
        add_batch(x, count);
    while (s->request.aims_at_mutants && x->candidates.count < WANTED_CANDIDATES &&
           !search_must_end(s, end)) {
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
        if (s->goals.items[i].status == GOAL_COVERED && !x->times_met[i]) {
            suite->goals.items[i].status = GOAL_OPEN;
            suite->left_out++;
        }
    }
    suite->mutants = s->mutants.count;
    for (uint32_t requirement = 2 * s->goals.count; requirement < requirement_count(s);
         requirement++)
        suite->exposed += x->times_met[requirement] > 0;
}

/* Whether a test of the corpus meets it. */
static bool requirement_is_known(const flow_search *s, uint32_t requirement)
{
    uint32_t goals = s->goals.count;
    if (requirement < goals)
        return s->goals.items[requirement].status == GOAL_COVERED;
    if (requirement < 2 * goals)
        return s->request.criterion != CRITERION_OBSERVABLE && s->env->options.lustre_observe &&
               s->goal_observed[requirement - goals];
    return s->records[requirement - 2 * goals].exposed;
}

void select_suite(flow_search *s, pool *p, flow_suite *suite)
{
    selection x = {.search = s, .pool = s->pool};
    x.allowed = s->request.max_steps ? s->request.max_steps : UINT32_MAX;
    x.times_met = pool_array(x.pool, uint32_t, requirement_count(s));
    for (uint32_t requirement = 0; requirement < requirement_count(s); requirement++)
        if (requirement_is_known(s, requirement))
            vec_push(x.pool, &x.requirements, requirement);
    add_corpus(&x);

    selection_fill(&x, 1);
    selection_trim(&x, x.used == x.allowed ? s->goals.count : requirement_count(s));
    selection_fill(&x, 1);
    selection_trim(&x, requirement_count(s));
    selection_fill(&x, 1);
    selection_refine(&x);

    /* A mutant that several tests expose stands for similar faults that the sample lacks. */
    for (int32_t times = 2; s->request.aims_at_mutants && s->request.max_steps &&
                            times <= s->env->options.lustre_detections;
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
