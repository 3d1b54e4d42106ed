/* Simulation with feedback, as in coverage-guided fuzzing: a test that does something new joins the
 * corpus, and later tests are variations of those in it. */
#include "mbt/dataflow/search.h"

#include <assert.h>

enum {
    MAX_CORPUS_CELLS = 1 << 23, /* inputs; past this, only needed tests are kept, to save memory */
    WIDE_ONE_IN = 8,            /* batches with huge numbers, which find more and run slower */
    HUNT_ROUNDS = 7,            /* more let a fruitless search for mutants end sooner */
    UNFILTERED_ONE_IN = 8,      /* runs of a mutant in all lanes, and not just the suspect ones */
    WORTHWHILE_ONE_IN = 200,    /* the share of new mutants that earns another round */
};

/* The lanes of a batch that are worth keeping. */
typedef struct {
    lanes kept, needed;
    uint32_t useful[LANE_COUNT];
    uint32_t finds; /* goals and mutants */
} findings;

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
                draw_again(s->source, s->batch[take_lane(&rejected)], step);
            trace_undo_step(t);
            rejected = trace_step(t, s->batch, LANE_COUNT) & ~t->overflowed;
        }
    }
    s->batch_seconds = s->deadline > 0 ? budget_clock() - started : 0;
    s->env->counters.lustre_batches++;
}

/* Keeps one of the lanes, if possible one that is kept anyway. */
static uint32_t keep_one(findings *h, lanes any_of, uint32_t step)
{
    lanes preferred = any_of & h->needed ? h->needed : h->kept;
    uint32_t lane = first_lane(any_of & preferred ? any_of & preferred : any_of);
    h->kept |= lane_bit(lane);
    h->useful[lane] = step >= h->useful[lane] ? step + 1 : h->useful[lane];
    return lane;
}

static void need_one(findings *h, lanes any_of, uint32_t step)
{
    h->needed |= lane_bit(keep_one(h, any_of, step));
    h->finds++;
}

static void find_new_goals(flow_search *s, findings *h)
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

/* Returns the bit of a `value_record` for the value in the first lane of `left`. The lanes whose
 * values have that bit move from `left` to `sharing`. */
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
static void find_new_values(flow_search *s, findings *h, uint32_t step)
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

/* A variable that is observed at a step at which it never was is progress too. Past a depth of 64,
 * neighbouring steps share a bit. */
static void find_new_observations(flow_search *s, findings *h, uint32_t step)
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

static void try_mutant(flow_search *s, findings *h, uint32_t index, lanes among)
{
    lanes shown = mutant_run(s->runner, &s->mutants.items[index], among, MUTANT_BITS, NULL);
    s->env->counters.lustre_mutant_runs++;
    s->records[index].exposed = shown;
    if (shown) {
        s->exposed++;
        need_one(h, shown, mutant_runner_last_step(s->runner));
    } else {
        s->records[index].misses++;
    }
}

/* Many mutants cannot be exposed at all, so each is tried less often the more often it has failed.
 */
static void find_exposed_mutants(flow_search *s, findings *h)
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

static findings examine_batch(flow_search *s)
{
    findings h = {0};
    trace_observe(s->trace, s->request.oracle, s->trace->steps);
    find_new_goals(s, &h);
    for (uint32_t step = 0; step < s->trace->steps; step++) {
        find_new_values(s, &h, step);
        find_new_observations(s, &h, step);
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

static void keep_findings(flow_search *s, const findings *h)
{
    uint64_t cells = (uint64_t)s->corpus.count * s->request.depth * s->netlist->stimuli.count;
    bool wants_hints = s->env->options.lustre_feedback && cells < MAX_CORPUS_CELLS;
    for (lanes left = wants_hints ? h->kept : h->needed; left;) {
        uint32_t lane = take_lane(&left);
        sequence test = {s->batch[lane].inputs, trace_length(s->trace, lane)};
        corpus_entry found = {sequence_copy(&s->kept, s->netlist, test), h->useful[lane],
                              h->needed >> lane & 1};
        vec_push(s->pool, &s->corpus, found);
        s->needed += found.needed;
    }
    leave_time(s);
    if (s->request.progress)
        report_progress(s);
}

/* Newer tests have come further, and have had fewer turns. */
static const corpus_entry *choose_parent(flow_search *s)
{
    uint64_t among = s->corpus.count;
    while (among > 1 && rng_flip(&s->random))
        among /= 2;
    return &s->corpus.items[s->corpus.count - 1 - rng_below(&s->random, among)];
}

/* One test in eight is new. The others go on from a parent: from a random step, from the step at
 * which it had been of use, or from its end; and most of those are then edited. */
void explore_breed(flow_search *s, uint32_t first_lane_free)
{
    enum { NEW_TEST, CUT_ANYWHERE, CUT_AT_USE, CUT_AT_USE_MAYBE_EDIT, WAYS = 8 };
    input_source *d = s->source;
    bool has_parents = s->corpus.count > 0 && s->env->options.lustre_feedback;
    d->wide = rng_below(&s->random, WIDE_ONE_IN) == 0;
    for (sequence *child = s->batch + first_lane_free; child < s->batch + LANE_COUNT; child++) {
        uint64_t way = has_parents ? rng_below(&s->random, WAYS) : NEW_TEST;
        const corpus_entry *parent = way == NEW_TEST ? NULL : choose_parent(s);
        sequence prefix = parent ? parent->test : (sequence){0};
        if (way == CUT_ANYWHERE)
            prefix.length = (uint32_t)rng_below(&s->random, prefix.length) + 1;
        else if (way == CUT_AT_USE || way == CUT_AT_USE_MAYBE_EDIT)
            prefix.length = parent->useful;
        draw_extension(d, child, s->request.depth, prefix);
        if (way > CUT_AT_USE_MAYBE_EDIT || (way == CUT_AT_USE_MAYBE_EDIT && rng_flip(&s->random)))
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
    work_quota end = search_allowance(s, s->env->options.lustre_simulation_work);
    for (int32_t idle = 0; idle < s->env->options.lustre_patience;) {
        if (search_must_end(s, end) || (s->corpus.count && all_done(s)))
            return;
        explore_breed(s, 0);
        explore_run(s, 0);
        findings h = examine_batch(s);
        keep_findings(s, &h);
        idle = h.finds > 0 ? 0 : idle + 1;
    }
}

static void try_batch_on_mutants(flow_search *s)
{
    uint32_t lane = 0;
    for (; s->tried_on_mutants < s->corpus.count && lane < LANE_COUNT;
         s->tried_on_mutants++, lane++)
        draw_extension(s->source, &s->batch[lane], s->request.depth,
                       s->corpus.items[s->tried_on_mutants].test);
    explore_breed(s, lane);
    explore_run(s, 0);
    findings h = examine_batch(s);
    find_exposed_mutants(s, &h);
    bool is_up_to_date = s->tried_on_mutants == s->corpus.count;
    keep_findings(s, &h);
    if (is_up_to_date)
        s->tried_on_mutants = s->corpus.count;
}

mutant_rounds rounds_start(const flow_search *s, int32_t millions, uint32_t count)
{
    uint64_t most = (uint64_t)millions * 1000000;
    return (mutant_rounds){s->env->budget.work, most >> (count - 1), most, s->exposed};
}

bool rounds_go_on(flow_search *s, mutant_rounds *rounds)
{
    uint64_t spent = s->env->budget.work - rounds->start;
    if (spent >= rounds->round_end) {
        if ((uint64_t)(s->exposed - rounds->exposed) * WORTHWHILE_ONE_IN <= s->exposed)
            return false;
        rounds->round_end = 2 * spent;
        rounds->exposed = s->exposed;
    }
    return spent < rounds->most && s->exposed < s->mutants.count && !search_stopped(s);
}

void explore_mutants(flow_search *s)
{
    for (mutant_rounds rounds = rounds_start(s, s->env->options.lustre_hunt_work, HUNT_ROUNDS);
         rounds_go_on(s, &rounds);)
        try_batch_on_mutants(s);
}

void explore_witness(flow_search *s, sequence test, uint32_t target)
{
    for (uint32_t lane = 0; lane < LANE_COUNT; lane++) {
        draw_extension(s->source, &s->batch[lane], s->request.depth, test);
        if (lane % 2)
            draw_edits(s->source, s->batch[lane]);
    }
    explore_run(s, test.length);
    findings h = examine_batch(s);
    if (target != NO_MUTANT) {
        try_mutant(s, &h, target, ALL_LANES);
        find_exposed_mutants(s, &h);
    }
    keep_findings(s, &h);
}
