/* One race of challengers against the best setting so far.
 *
 * They take the instances together, and drop out once they are seen to be worse (F-race: Birattari,
 * Stützle, Paquete and Varrentrapp, 2002). A run is stopped once its setting is far behind
 * (adaptive capping in ParamILS: Hutter, Hoos, Leyton-Brown and Stützle, 2009). Cheap instances
 * come first, so that only the most promising challengers get to the dear ones.
 */
#include "tune/tuner.h"

#include "base/real.h"
#include "base/sort.h"

/* A gain counts as seen when it is so many standard errors from none. A gain on one instance alone
 * comes to 1, however large it is. */
static const double ERRORS_TO_WIN = 1.5;
static const double ERRORS_TO_WIN_ON_FEW = 2; /* if it is better on at most half of the instances */
static const double ERRORS_TO_WIN_FAULTS = 2.5; /* they vary with the seed more than with a knob */
static const double ERRORS_TO_LOSE = 1;

/* A setting that loses a little on the cheapest instances may yet win on the others. */
static const double LEAST_WEIGHT_TO_LOSE = 2;

/* A challenger is capped at this many times the work of the best setting so far. */
enum { CAPPING_FACTOR = 2 };

/* ---- Comparing two settings ---- */

static void totals_add(tune_totals *sum, tune_run run)
{
    sum->work += run.work;
    sum->faults += run.faults;
    sum->missed += run.missed;
    sum->goals += run.goals;
}

/* The gain on an instance is the difference of the costs over their mean. It is close to the
 * logarithm of their ratio, but bounded, so that one lucky run decides nothing. An instance that
 * costs less than the noise weighs less. */
static void comparison_add(const tuner *t, tune_comparison *c, tune_run before, tune_run after)
{
    bool is_work = t->request->aim == AIM_LEAST_WORK;
    double old_cost = is_work ? (double)before.work : before.missed;
    double new_cost = is_work ? (double)after.work : after.missed;
    double mean = (old_cost + new_cost) / 2;
    double gain = (old_cost - new_cost) / (mean + t->noise);
    c->count++;
    c->wins += new_cost < old_cost;
    c->losses += new_cost > old_cost;
    totals_add(&c->before, before);
    totals_add(&c->after, after);
    c->gains += gain;
    c->squared_gains += gain * gain;
    c->weights += mean / (mean + t->noise);
}

static double mean_gain(const tune_comparison *c)
{
    return c->weights > 0 ? c->gains / c->weights : 0;
}

/* The sum of the gains, moved by so many of its standard errors. */
static double gain_bound(const tune_comparison *c, double errors)
{
    if (c->count < 2)
        return c->gains;
    double variance = (c->squared_gains - c->gains * c->gains / c->count) / (c->count - 1);
    return c->gains + errors * real_sqrt(variance * c->count);
}

/* The missed faults include those that no test can expose, so a smaller share of them will do. */
bool gain_is_worthwhile(const tuner *t, const tune_comparison *c)
{
    if (c->end != RUN_DECIDED || c->after.goals < c->before.goals)
        return false;
    if (t->request->aim == AIM_LEAST_WORK)
        return mean_gain(c) >= 0.03 && c->after.work < c->before.work;
    return mean_gain(c) >= 0.01 && c->after.missed < c->before.missed;
}

static bool gain_is_seen(const tuner *t, const tune_comparison *c)
{
    double errors = 2 * c->wins > c->count ? ERRORS_TO_WIN : ERRORS_TO_WIN_ON_FEW;
    if (t->request->aim == AIM_FEWEST_MISSED)
        errors = ERRORS_TO_WIN_FAULTS;
    return gain_is_worthwhile(t, c) && gain_bound(c, -errors) > 0;
}

uint64_t tolerable_work(const tuner *t, uint64_t usual, uint32_t instance_count)
{
    enum { FACTOR = 3, UNNOTICED_TICKS = 10000000 };
    bool is_work = t->request->aim == AIM_LEAST_WORK;
    return FACTOR * usual + (is_work ? 0 : (uint64_t)UNNOTICED_TICKS * instance_count);
}

static uint64_t what_is_left(uint64_t allowed, uint64_t spent)
{
    return allowed > spent ? allowed - spent : 0;
}

tune_comparison compare_settings(tuner *t, const options *before, const options *after,
                                 const index_vec *instances, uint64_t allowance)
{
    tune_comparison c = {.end = RUN_DECIDED};
    for (uint32_t i = 0; i < instances->count && c.end == RUN_DECIDED; i++) {
        c.last_instance = instances->items[i];
        tune_run run = tuner_run(t, after, c.last_instance, what_is_left(allowance, c.after.work));
        c.end = run.end;
        if (c.end == RUN_DECIDED)
            comparison_add(t, &c, tuner_recall(t, before, c.last_instance), run);
    }
    return c;
}

/* ---- The race ---- */

typedef struct {
    tuner *tuner;
    challenger_vec *field;
    uint64_t allowance; /* what is left of it */
    uint64_t lap;       /* the work of the best setting on all the instances, */
    uint64_t lap_left;  /* and on those that are still to come */
    bool is_cut;
} race;

static options setting_of(const tuner *t, const challenger *c)
{
    options setting = t->outcome.best;
    *knob_field(&setting, &t->request->knobs->items[c->knob]) = c->value;
    return setting;
}

/* One that has had few runs gets the benefit of the doubt. */
static double promise_of(const challenger *c)
{
    return mean_gain(&c->record) + 0.1 / (1 + c->runs);
}

static int compare_by_promise(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (promise_of(a) < promise_of(b)) - (promise_of(a) > promise_of(b));
}

static int compare_by_sure_gain(const void *a, const void *b, void *unused)
{
    (void)unused;
    double first = gain_bound(&((const challenger *)a)->record, -ERRORS_TO_WIN);
    double second = gain_bound(&((const challenger *)b)->record, -ERRORS_TO_WIN);
    return (first < second) - (first > second);
}

static void sort_field(race *r, compare_fn compare)
{
    sort_items(r->tuner->pool, r->field->items, r->field->count, sizeof(challenger), compare, NULL);
}

/* How many may run on the instance at this position. Each instance gets the same share of the
 * allowance, but the field shrinks no faster than by halves. A winner must be able to finish. */
static uint64_t places_at(const race *r, uint32_t position, uint64_t work)
{
    const tuner *t = r->tuner;
    uint64_t places = r->allowance / (t->training.count - position) / (work + 1);
    uint64_t halved = position < 32 ? r->field->count >> position : 0;
    uint64_t affordable = what_is_left(tuner_ticks_left(t), 2 * r->lap_left) / (work + 1);
    places = places > halved ? places : halved;
    places = places < affordable ? places : affordable;
    return places > 1 ? places : 1;
}

static uint64_t cap_for(const race *r, const challenger *c, uint32_t instance, tune_run best)
{
    tuner *t = r->tuner;
    if (t->request->aim != AIM_LEAST_WORK)
        return tolerable_work(t, tuner_recall(t, &t->start, instance).work, 1);
    uint64_t allowed = CAPPING_FACTOR * (c->record.before.work + best.work) + (uint64_t)t->noise;
    return what_is_left(allowed < r->lap ? allowed : r->lap, c->record.after.work);
}

static void run_challenger(race *r, challenger *c, uint32_t instance, tune_run best)
{
    options setting = setting_of(r->tuner, c);
    tune_run run = tuner_run(r->tuner, &setting, instance, cap_for(r, c, instance, best));
    r->allowance = what_is_left(r->allowance, run.work);
    c->runs++;
    c->record.end = run.end;
    if (run.end == RUN_DECIDED)
        comparison_add(r->tuner, &c->record, best, run);
    c->is_out = run.end != RUN_DECIDED || (c->record.weights >= LEAST_WEIGHT_TO_LOSE &&
                                           gain_bound(&c->record, ERRORS_TO_LOSE) < 0);
}

/* Where its knob is not in use, a challenger is taken to do as the best setting does. */
static void run_heat(race *r, uint32_t position)
{
    tuner *t = r->tuner;
    uint32_t instance = t->training.items[position];
    tune_run best = tuner_recall(t, &t->outcome.best, instance);
    r->lap_left -= best.work;
    uint64_t places = places_at(r, position, best.work);
    sort_field(r, compare_by_promise);
    vec_each (c, r->field) {
        if (c->is_out)
            continue;
        if (!(best.knobs_in_use >> c->knob & 1)) {
            comparison_add(t, &c->record, best, best);
        } else if (places > 0) {
            places--;
            run_challenger(r, c, instance, best);
        } else {
            c->is_out = r->is_cut = true;
        }
    }
}

/* Whether the setting still saves work without the instance on which it saves most. The work on a
 * hard instance varies widely with any change, and one such may outweigh all the others. */
static bool saving_is_shared(tuner *t, const options *setting)
{
    int64_t sum = 0;
    int64_t most = 0;
    vec_each (instance, &t->training) {
        int64_t saved = (int64_t)tuner_recall(t, &t->outcome.best, *instance).work -
                        (int64_t)tuner_recall(t, setting, *instance).work;
        sum += saved;
        most = saved > most ? saved : most;
    }
    return t->training.count == 1 || sum > most;
}

/* Makes the runs that were only assumed. */
static bool confirm_winner(race *r, const challenger *c)
{
    tuner *t = r->tuner;
    options setting = setting_of(t, c);
    uint64_t allowed =
        tolerable_work(t, tuner_work_on(t, &t->start, &t->training), t->training.count);
    tune_comparison whole = compare_settings(t, &t->outcome.best, &setting, &t->training, allowed);
    if (!gain_is_seen(t, &whole))
        return false;
    if (t->request->aim == AIM_LEAST_WORK && !saving_is_shared(t, &setting))
        return false;
    t->outcome.best = setting;
    return true;
}

race_end race_challengers(tuner *t, challenger_vec *field, uint64_t allowance)
{
    tuner_sort_by_work(t, &t->outcome.best, &t->training);
    uint64_t lap = tuner_work_on(t, &t->outcome.best, &t->training);
    race r = {t, field, allowance, lap, .lap_left = lap};
    for (uint32_t i = 0; i < t->training.count && !tuner_must_stop(t); i++)
        run_heat(&r, i);
    sort_field(&r, compare_by_sure_gain);
    bool is_won = false;
    vec_each (c, field)
        is_won = is_won || (!c->is_out && gain_is_seen(t, &c->record) && confirm_winner(&r, c));
    sort_field(&r, compare_by_promise);
    return is_won ? RACE_WON : r.is_cut ? RACE_CUT : RACE_LOST;
}
