/* Simulation with feedback, as in coverage-guided fuzzing: a test that does something new joins the
 * corpus, and later tests are variations of those in it. */
#include "mbt/dataflow/search.h"

#include <assert.h>

enum { MAX_CORPUS_CELLS = 1 << 23, WIDE_ONE_IN = 8 };
enum { HUNT_ROUNDS = 7, UNFILTERED_ONE_IN = 8, WORTHWHILE_ONE_IN = 200 };

/* The lanes of a batch that are worth keeping. */
typedef struct {
    lanes kept, needed;
    uint32_t useful[LANE_COUNT];
    uint32_t finds; /* goals and mutants */
} harvest;

void explore_prepare(flow_search *s)
{
    const netlist *c = s->netlist;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        s->batch[lane].inputs =
            pool_array(s->pool, num, (size_t)s->request.depth * c->stimuli.count + 1);
    s->goal_observed = pool_array(s->pool, bool, s->goals.count);
    s->observed_steps = pool_array(s->pool, uint64_t, c->model_wires);
    bool *recorded = pool_array(s->pool, bool, c->model_wires);
    vec_each (r, &c->registers) {
        if (*r >= c->model_wires)
            break;
        wire_id source = wire_source(c, wire_at(c, *r)->in[0]);
        if (wire_at(c, source)->sort != SORT_REAL && !recorded[source])
            vec_push(s->pool, &s->values, (value_record){.source = source});
        recorded[source] = true;
    }
    vec_each (named, &c->signals)
        if (wire_at(c, named->wire)->sort == SORT_BOOL && !recorded[named->wire])
            vec_push(s->pool, &s->values, (value_record){.source = named->wire});
}

void explore_run(flow_search *s, uint32_t frozen)
{
    trace *t = s->trace;
    uint32_t longest = 0;
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++)
        longest = s->batch[lane].length > longest ? s->batch[lane].length : longest;
    double started = s->deadline > 0 ? budget_clock() : 0;
    trace_clear(t);
    for (uint32_t step = 0; step < longest; step++) {
        if (step > 0 && (!vec_last(&t->valid) || env_spend(s->env, 0)))
            break;
        lanes rejected = trace_step(t, s->batch, LANE_COUNT) & ~t->overflowed;
        for (int32_t tries = 0;
             rejected && step >= frozen && tries < s->env->options.lustre_retries; tries++) {
            while (rejected)
                draw_again(s->drawer, s->batch[take_lane(&rejected)], step);
            trace_undo_step(t);
            rejected = trace_step(t, s->batch, LANE_COUNT) & ~t->overflowed;
        }
    }
    s->batch_seconds = s->deadline > 0 ? budget_clock() - started : 0;
    s->env->counters.lustre_batches++;
}

/* Keeps one of the lanes, if possible one that is kept anyway. */
static uint32_t keep_one(harvest *h, lanes any_of, uint32_t step)
{
    uint32_t lane = first_lane(any_of & h->needed ? any_of & h->needed
                               : any_of & h->kept ? any_of & h->kept
                                                  : any_of);
    h->kept |= lane_bit(lane);
    h->useful[lane] = step >= h->useful[lane] ? step + 1 : h->useful[lane];
    return lane;
}

static void need_one(harvest *h, lanes any_of, uint32_t step)
{
    h->needed |= lane_bit(keep_one(h, any_of, step));
    h->finds++;
}

static void harvest_goals(flow_search *s, harvest *h)
{
    const trace *t = s->trace;
    bool must_show = s->request.criterion == CRITERION_OBSERVABLE;
    for (uint32_t i = 0; i < s->goals.count; i++) {
        flow_goal *goal = &s->goals.items[i];
        for (uint32_t step = 0; step < t->steps && !s->goal_observed[i]; step++) {
            lanes met = goal_lanes(t, goal, step);
            lanes shown = met & trace_observed(t, step)[goal->site];
            bool is_new = met && !must_show && goal->status != GOAL_COVERED;
            if (!is_new && !(shown && (must_show || s->env->options.lustre_observe)))
                continue;
            need_one(h, shown ? shown : met, step);
            assert(goal->status != GOAL_UNREACHABLE && goal->status != GOAL_NOT_REACHED);
            goal->status = GOAL_COVERED;
            s->goal_observed[i] = shown;
        }
        env_spend(s->env, s->goal_observed[i] ? 1 : t->steps);
    }
}

/* Returns the bit of a `value_record` for the first lane, and takes all that share it from `left`.
 */
static uint64_t take_value(sort s, bundle x, lanes *left, lanes *sharing)
{
    uint32_t lane = first_lane(*left);
    int64_t n;
    if (s == SORT_BOOL) {
        n = (int64_t)(x.bits >> lane & 1);
        *sharing = *left & lanes_where(x, n);
    } else {
        const sliced *number = x.integer;
        lanes sign = number->planes[number->width - 1];
        lanes far = 0;
        for (uint32_t i = VALUE_PLANES - 1; i < number->width; i++)
            far |= number->planes[i] ^ sign;
        *sharing = *left;
        n = VALUE_OFFSET;
        for (uint32_t i = 0; i < VALUE_PLANES; i++) {
            lanes plane =
                i + 1 < VALUE_PLANES ? (sliced_plane(number, i) & ~far) | (~sign & far) : sign;
            bool set = plane >> lane & 1;
            *sharing &= set ? plane : ~plane;
            n ^= (int64_t)set << i;
        }
        n -= VALUE_OFFSET;
    }
    *left &= ~*sharing;
    return (uint64_t)1 << (n + VALUE_OFFSET);
}

/* A new value in a register is a step towards goals that no test has come near. */
static void harvest_values(flow_search *s, harvest *h, uint32_t step)
{
    const trace *t = s->trace;
    vec_each (record, &s->values) {
        sort kind = wire_at(s->netlist, record->source)->sort;
        for (lanes left = t->valid.items[step], sharing; left; env_spend(s->env, VALUE_PLANES)) {
            uint64_t bit = take_value(kind, trace_frame(t, step)[record->source], &left, &sharing);
            lanes shown = sharing & trace_observed(t, step)[record->source];
            if (shown && !(record->observed & bit))
                keep_one(h, shown, step);
            else if (!(record->any & bit))
                keep_one(h, sharing, step);
            record->any |= bit;
            record->observed |= shown ? bit : 0;
        }
    }
}

/* So is a variable that is observed at a step at which it never was. */
static void harvest_observations(flow_search *s, harvest *h, uint32_t step)
{
    uint64_t bit =
        (uint64_t)1 << ((uint64_t)step * 64 / (s->request.depth > 64 ? s->request.depth : 64));
    vec_each (record, &s->values) {
        lanes shown = trace_observed(s->trace, step)[record->source];
        if (shown && !(s->observed_steps[record->source] & bit)) {
            keep_one(h, shown, step);
            s->observed_steps[record->source] |= bit;
        }
    }
}

static void try_mutant(flow_search *s, harvest *h, uint32_t index, lanes among)
{
    lanes shown = mutant_run(s->runner, &s->mutants.items[index], among, MUTANT_BITS, NULL);
    s->env->counters.lustre_mutant_runs++;
    s->records[index].exposed = shown;
    s->records[index].misses += !shown;
    s->exposed += shown != 0;
    if (shown)
        need_one(h, shown, mutant_runner_last_step(s->runner));
}

/* Many mutants cannot be exposed at all, so each is tried less often the more often it has failed.
 */
static void harvest_mutants(flow_search *s, harvest *h)
{
    uint64_t patience = (uint64_t)s->env->options.lustre_mutant_patience;
    for (uint32_t i = 0; i < s->mutants.count && !search_stopped(s); i++) {
        mutant_record *record = &s->records[i];
        if (record->exposed ||
            (record->misses > patience && rng_below(&s->random, record->misses) > patience))
            continue;
        bool filters = rng_below(&s->random, UNFILTERED_ONE_IN * ((uint64_t)record->misses + 1));
        lanes suspects = filters ? mutant_suspects(s->runner, &s->mutants.items[i]) : ALL_LANES;
        if (suspects)
            try_mutant(s, h, i, suspects);
    }
}

static harvest examine_batch(flow_search *s)
{
    harvest h = {0};
    trace_observe(s->trace, s->request.oracle, s->trace->steps);
    harvest_goals(s, &h);
    for (uint32_t step = 0; step < s->trace->steps; step++) {
        harvest_values(s, &h, step);
        harvest_observations(s, &h, step);
    }
    lanes valid = s->trace->valid.items[0];
    if (!s->corpus.count && !h.needed && valid) /* a model without goals still gets a test */
        h.needed = lane_bit(keep_one(&h, valid, 0));
    return h;
}

static void report_progress(const flow_search *s)
{
    uint32_t settled = 0;
    vec_each (goal, &s->goals)
        settled += goal->status != GOAL_OPEN;
    if (s->mutants.count)
        s->request.progress(s->request.user, s->exposed, s->mutants.count, "mutants");
    else
        s->request.progress(s->request.user, settled, s->goals.count, "goals");
}

/* Choosing the suite and writing it both run the needed tests again. The search ends early enough
 * for that to fit before the deadline. */
static void leave_time(flow_search *s)
{
    enum { RUNS_OF_A_BATCH = 8 }; /* as long as all that takes, by measurement */
    uint32_t batches = s->needed / LANE_COUNT + 1;
    double latest = s->deadline - RUNS_OF_A_BATCH * s->batch_seconds * batches;
    if (s->deadline > 0)
        s->env->budget.deadline = latest > 0 ? latest : budget_clock();
}

static void keep_harvest(flow_search *s, const harvest *h)
{
    uint64_t cells = (uint64_t)s->corpus.count * s->request.depth * s->netlist->stimuli.count;
    bool wants_hints = s->env->options.lustre_feedback && cells < MAX_CORPUS_CELLS;
    for (lanes left = wants_hints ? h->kept : h->needed; left;) {
        uint32_t lane = take_lane(&left);
        sequence test = {s->batch[lane].inputs, trace_length(s->trace, lane)};
        specimen found = {sequence_copy(&s->kept, s->netlist, test), h->useful[lane],
                          h->needed >> lane & 1};
        vec_push(s->pool, &s->corpus, found);
        s->needed += found.needed;
    }
    leave_time(s);
    if (s->request.progress)
        report_progress(s);
}

/* Newer tests have come further, and have had fewer turns. */
static const specimen *choose_parent(flow_search *s)
{
    uint64_t among = s->corpus.count;
    while (among > 1 && rng_flip(&s->random))
        among /= 2;
    return &s->corpus.items[s->corpus.count - 1 - rng_below(&s->random, among)];
}

void explore_breed(flow_search *s, uint32_t first_lane_free)
{
    drawer *d = s->drawer;
    d->wide = !rng_below(&s->random, WIDE_ONE_IN);
    for (sequence *child = s->batch + first_lane_free; child < s->batch + LANE_COUNT; child++) {
        child->length = s->request.depth;
        uint64_t way =
            s->corpus.count && s->env->options.lustre_feedback ? rng_below(&s->random, 8) : 0;
        if (way == 0) {
            draw_extension(d, *child, *child, 0);
            continue;
        }
        const specimen *parent = choose_parent(s);
        uint32_t kept = way == 1   ? (uint32_t)rng_below(&s->random, parent->test.length) + 1
                        : way <= 3 ? parent->useful
                                   : parent->test.length;
        draw_extension(d, *child, parent->test, kept);
        if (way > 3 || (way == 3 && rng_flip(&s->random)))
            draw_edits(d, *child);
    }
}

static bool all_done(const flow_search *s)
{
    for (uint32_t i = 0; i < s->goals.count; i++) {
        goal_status status = s->goals.items[i].status;
        bool may_show =
            status == GOAL_COVERED && s->env->options.lustre_observe && !s->goal_observed[i];
        if (status == GOAL_OPEN || may_show)
            return false;
    }
    return true;
}

void explore_goals(flow_search *s)
{
    uint64_t end = search_allowance(s, s->env->options.lustre_simulation_work);
    for (int32_t idle = 0; idle < s->env->options.lustre_patience; idle++) {
        if (s->env->budget.work >= end || search_stopped(s) || (s->corpus.count && all_done(s)))
            return;
        explore_breed(s, 0);
        explore_run(s, 0);
        harvest h = examine_batch(s);
        keep_harvest(s, &h);
        idle = h.finds ? -1 : idle;
    }
}

static void hunt(flow_search *s)
{
    uint32_t lane = 0;
    for (; s->hunted < s->corpus.count && lane < LANE_COUNT; s->hunted++, lane++) {
        sequence known = s->corpus.items[s->hunted].test;
        s->batch[lane].length = s->request.depth;
        draw_extension(s->drawer, s->batch[lane], known, known.length);
    }
    explore_breed(s, lane);
    explore_run(s, 0);
    harvest h = examine_batch(s);
    harvest_mutants(s, &h);
    bool is_up_to_date = s->hunted == s->corpus.count;
    keep_harvest(s, &h);
    if (is_up_to_date)
        s->hunted = s->corpus.count;
}

campaign campaign_start(const flow_search *s, int32_t millions, uint32_t rounds)
{
    uint64_t most = (uint64_t)millions * 1000000;
    return (campaign){s->env->budget.work, most >> (rounds - 1), most, s->exposed};
}

bool campaign_goes_on(flow_search *s, campaign *effort)
{
    uint64_t spent = s->env->budget.work - effort->start;
    if (spent >= effort->round_end) {
        if ((uint64_t)(s->exposed - effort->exposed) * WORTHWHILE_ONE_IN <= s->exposed)
            return false;
        effort->round_end = 2 * spent;
        effort->exposed = s->exposed;
    }
    return spent < effort->most && s->exposed < s->mutants.count && !search_stopped(s);
}

void explore_mutants(flow_search *s)
{
    for (campaign effort = campaign_start(s, s->env->options.lustre_hunt_work, HUNT_ROUNDS);
         campaign_goes_on(s, &effort);)
        hunt(s);
}

void explore_witness(flow_search *s, sequence test, uint32_t target)
{
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        s->batch[lane].length = s->request.depth;
        draw_extension(s->drawer, s->batch[lane], test, test.length);
        if (lane % 2)
            draw_edits(s->drawer, s->batch[lane]);
    }
    explore_run(s, test.length);
    harvest h = examine_batch(s);
    if (target != NO_MUTANT) {
        try_mutant(s, &h, target, ALL_LANES);
        harvest_mutants(s, &h);
    }
    keep_harvest(s, &h);
}
