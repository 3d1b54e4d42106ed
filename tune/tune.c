/* Measures the start, splits the instances, races again and again (irace: López-Ibáñez,
 * Dubois-Lacoste, Pérez Cáceres, Birattari and Stützle, 2016), and last measures the gain. */
#include "tune/tuner.h"

#include "base/random.h"

enum {
    START_SHARE = 5,     /* measuring the start takes at most one part in so many of the budget */
    HELD_OUT_SHARE = 3,  /* one instance in so many is held out */
    NOISE_SHARE = 8,     /* the noise is the mean cost over this */
    FIRST_RACE_LAPS = 8, /* a lap is the work of one setting on all training instances */
    MAX_RUNNERS_UP = 10,
};

/* ---- The instances ---- */

/* Each gets an equal share, and then the unfinished ones share what the others have left. */
static void measure_start(tuner *t)
{
    const tune_request *r = t->request;
    uint32_t unfinished = r->instance_count;
    for (uint64_t cap = 0; unfinished > 0 && !tuner_must_stop(t);) {
        uint64_t allowed = r->budget / START_SHARE;
        uint64_t share = allowed > t->outcome.spent ? (allowed - t->outcome.spent) / unfinished : 0;
        if (share <= 2 * cap)
            break;
        cap = share;
        unfinished = 0;
        for (uint32_t i = 0; i < r->instance_count; i++)
            unfinished += tuner_run(t, &t->start, i, cap).end == RUN_CAPPED;
    }
    for (uint32_t i = 0; i < r->instance_count; i++) {
        run_end end = tuner_recall(t, &t->start, i).end;
        if (end != RUN_DECIDED)
            r->roles[i] = end == RUN_CAPPED ? ROLE_TOO_HARD : ROLE_UNDECIDED;
    }
}

static index_vec instances_with(tuner *t, tune_role role)
{
    index_vec found = {0};
    for (uint32_t i = 0; i < t->request->instance_count; i++)
        if (t->request->roles[i] == role)
            vec_push(t->pool, &found, i);
    return found;
}

/* Holds out one of each few that take about the same work, so that both parts have hard ones. */
static void split_instances(tuner *t)
{
    tune_role *roles = t->request->roles;
    rng random = rng_seeded(t->request->seed, 0);
    index_vec open = instances_with(t, ROLE_OPEN);
    tuner_sort_by_work(t, &t->start, &open);
    vec_each (instance, &open)
        roles[*instance] = ROLE_TRAINING;
    for (uint32_t end = open.count; end >= HELD_OUT_SHARE; end -= HELD_OUT_SHARE)
        roles[open.items[end - 1 - rng_below(&random, HELD_OUT_SHARE)]] = ROLE_HELD_OUT;
    t->training = instances_with(t, ROLE_TRAINING);
    t->held_out = instances_with(t, ROLE_HELD_OUT);
}

static double noise_of(tuner *t)
{
    double sum = 0;
    vec_each (instance, &t->training) {
        tune_run run = tuner_recall(t, &t->start, *instance);
        sum += t->request->aim == AIM_LEAST_WORK ? (double)run.work : run.missed;
    }
    return 1 + sum / t->training.count / NOISE_SHARE;
}

/* ---- The search ---- */

static int32_t best_value(tuner *t, uint32_t index)
{
    return *knob_field(&t->outcome.best, &t->request->knobs->items[index]);
}

static void enter_challenger(tuner *t, challenger_vec *field, uint32_t index, int32_t value)
{
    if (value != best_value(t, index))
        vec_push(t->pool, field, (challenger){.knob = index, .value = value});
}

/* Every other value of each knob that is in use. */
static void enter_everyone(tuner *t, challenger_vec *field)
{
    uint64_t in_use = 0;
    vec_each (instance, &t->training)
        in_use |= tuner_recall(t, &t->outcome.best, *instance).knobs_in_use;
    options usual = options_default();
    field->count = 0;
    for (uint32_t i = 0; i < t->request->knobs->count; i++) {
        const knob *k = &t->request->knobs->items[i];
        if (!(in_use >> i & 1))
            continue;
        enter_challenger(t, field, i, *knob_field(&usual, k));
        for (uint32_t j = 0; j < k->value_count; j++)
            enter_challenger(t, field, i, k->values[j]);
    }
}

static void keep_runners_up(tuner *t, challenger_vec *field)
{
    uint32_t count = field->count;
    field->count = 0;
    for (uint32_t i = 0; i < count && field->count < MAX_RUNNERS_UP; i++) {
        challenger c = field->items[i];
        if (gain_is_worthwhile(t, &c.record))
            enter_challenger(t, field, c.knob, c.value);
    }
}

static uint32_t count_turned_knobs(tuner *t)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < t->request->knobs->count; i++)
        count += best_value(t, i) != *knob_field(&t->start, &t->request->knobs->items[i]);
    return count;
}

/* Keeps back a lap for each turned knob, for `drop_idle_knobs`. */
static race_end race_within(tuner *t, challenger_vec *field, uint64_t allowance, uint64_t limit)
{
    uint64_t lap = tuner_work_on(t, &t->outcome.best, &t->training);
    uint64_t kept = lap * count_turned_knobs(t);
    t->limit = limit > kept ? limit - kept : 0;
    return race_challengers(t, field, allowance);
}

/* The first races are short, so that there is soon a best setting to hand over. Since runs are
 * remembered, a longer race pays only for what a shorter one left out. */
static void search_settings(tuner *t, uint64_t limit)
{
    uint64_t wanted = FIRST_RACE_LAPS * (1 + tuner_work_on(t, &t->start, &t->training));
    uint64_t paid = 0; /* for the last race, if the next one has the same challengers */
    challenger_vec field = {0};
    t->limit = limit;
    for (race_end end = RACE_WON; end != RACE_LOST && !tuner_must_stop(t);) {
        uint64_t affordable = paid + tuner_ticks_left(t) / 2;
        uint64_t allowance = wanted < affordable ? wanted : affordable;
        enter_everyone(t, &field);
        end = race_within(t, &field, allowance, limit);
        for (race_end last = end; last == RACE_WON && !tuner_must_stop(t);) {
            keep_runners_up(t, &field);
            last = race_within(t, &field, allowance, limit);
        }
        paid = end == RACE_CUT ? allowance : 0;
        wanted = end == RACE_CUT ? 2 * allowance : wanted;
        t->has_run_out |= paid > limit || (end == RACE_CUT && tuner_ticks_left(t) < paid / 8);
    }
    t->outcome.wants_more = t->has_run_out;
    t->has_run_out = false;
    t->limit = limit;
}

/* A later winner may do the job of an earlier one (ablation: Fawcett and Hoos, 2016). */
static void drop_idle_knobs(tuner *t)
{
    options *best = &t->outcome.best;
    uint64_t allowed =
        tolerable_work(t, tuner_work_on(t, &t->start, &t->training), t->training.count);
    for (uint32_t i = 0; i < t->request->knobs->count && !tuner_must_stop(t); i++) {
        const knob *k = &t->request->knobs->items[i];
        options without = *best;
        *knob_field(&without, k) = *knob_field(&t->start, k);
        if (*knob_field(&without, k) == best_value(t, i) ||
            compare_settings(t, best, &without, &t->training, allowed).end != RUN_DECIDED)
            continue;
        tune_comparison added = compare_settings(t, &without, best, &t->training, UINT64_MAX);
        tune_comparison rest = compare_settings(t, &t->start, &without, &t->training, UINT64_MAX);
        if (!gain_is_worthwhile(t, &added) && gain_is_worthwhile(t, &rest))
            *best = without;
    }
}

/* ---- The whole ---- */

/* Compares the best setting with the start on the held-out instances. */
static held_out_verdict judge_best(tuner *t, uint64_t usual, uint64_t allowance)
{
    tune_comparison *c = &t->outcome.held_out;
    uint64_t spent_before = t->outcome.spent;
    t->limit = UINT64_MAX;
    t->has_run_out = false;
    *c = compare_settings(t, &t->start, &t->outcome.best, &t->held_out, allowance);
    if (c->end == RUN_UNDECIDED)
        return HELD_OUT_UNDECIDED;
    bool is_work = t->request->aim == AIM_LEAST_WORK;
    bool costs_more = is_work && t->outcome.spent - spent_before > usual;
    if (c->end == RUN_CAPPED)
        return costs_more || !limits_reached(t->env) ? HELD_OUT_TOO_DEAR : HELD_OUT_UNMEASURED;
    bool finds_less = c->after.missed > c->before.missed || c->after.goals < c->before.goals;
    if (costs_more || finds_less)
        return HELD_OUT_LOSS;
    return c->count == 0 || gain_is_worthwhile(t, c) ? HELD_OUT_GAIN : HELD_OUT_SLIGHT;
}

/* Ticks and time are kept back for the instances that are held out. */
static void choose_and_check(tuner *t, double seconds_per_tick)
{
    budget *b = &t->env->budget;
    uint64_t usual = tuner_work_on(t, &t->start, &t->held_out);
    uint64_t kept = tolerable_work(t, usual, t->held_out.count);
    double deadline = b->deadline;
    if (deadline > 0)
        b->deadline -= 2 * seconds_per_tick * (double)usual;
    uint64_t limit = t->request->budget;
    search_settings(t, limit - (kept < limit / 2 ? kept : limit / 2));
    drop_idle_knobs(t);
    b->deadline = deadline;
    if (count_turned_knobs(t) == 0)
        return;

    const options *best = &t->outcome.best;
    t->outcome.training = compare_settings(t, &t->start, best, &t->training, UINT64_MAX);
    stop_reason stopped = b->stopped;
    if (stopped == STOP_TIME)
        b->stopped = STOP_NONE;
    t->outcome.verdict = judge_best(t, usual, kept);
    if (b->stopped == STOP_NONE)
        b->stopped = stopped;
}

tune_outcome tune_settings(pool *parent, const tune_request *request)
{
    pool *p = pool_new(parent);
    tuner t = {p, p->env, request, p->env->options, .limit = request->budget};
    t.outcome.best = t.start;
    double started = budget_clock();
    measure_start(&t);
    split_instances(&t);
    if (t.training.count > 0 && !tuner_must_stop(&t)) {
        t.noise = noise_of(&t);
        choose_and_check(&t, (budget_clock() - started) / (double)(t.outcome.spent + 1));
    }
    t.outcome.settings = t.settings.count;
    pool_free(p);
    return t.outcome;
}
