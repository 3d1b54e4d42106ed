/* The engine for targets with too many cases to give each a plan. Every row decides afresh which
 * targets hold, as in herding (Welling, 2009): each is asked for with its share as the chance, plus
 * something for its *deficit*, the rows that it is still owed. Local search grants what it can, the
 * most urgent first, and then constructs a row of that case.
 *
 * Deficits stay bounded if the shares can be kept at all, so the shares come out right whatever
 * links the targets. Where they cannot, the earlier target wins.
 */
#include "base/sort.h"
#include "sampler/construct/pins.h"
#include "sampler/frequencies/cases.h"

#include <math.h>

enum {
    URGENT_DEFICIT = 5, /* rows; from here on a target is always asked for, and before others */
    MAX_DEFICIT = 10,   /* what goes beyond this is lost */
    TRIAL_ROWS = 512,   /* show where the deficits settle; more find smaller losses */
    LEAST_TRIAL_ROWS = 32,
    TRIAL_TICKS = 20000000,
};

typedef struct {
    double share, deficit;
    double usual_deficit; /* with which each block starts */
    double lost;          /* rows */
} herded_target;

typedef struct {
    uint32_t target;
    bool is_wanted, is_urgent;
    double urgency;
} truth_request;

typedef struct {
    sampling_engine engine;
    pool *pool;
    sampling_engine *rows;
    herded_target *targets;
    truth_request *requests;
    uint32_t count;
} herding_engine;

static truth_request request_for(const herding_engine *e, uint32_t index, rng *random)
{
    const herded_target *t = &e->targets[index];
    double pressure = t->deficit / URGENT_DEFICIT;
    bool is_wanted = rng_unit(random) < t->share + pressure;
    if (fabs(pressure) >= 1 || t->share == 0 || t->share == 1)
        return (truth_request){index, is_wanted, true, 2.0 + e->count - index};
    return (truth_request){index, is_wanted, false, fabs(pressure) + rng_unit(random)};
}

static int most_urgent_first(const void *a, const void *b, void *context)
{
    (void)context;
    double x = ((const truth_request *)a)->urgency, y = ((const truth_request *)b)->urgency;
    return (x < y) - (x > y);
}

static void record_truth(herded_target *t, bool holds)
{
    double owed = t->deficit + t->share - holds;
    t->deficit = owed > MAX_DEFICIT ? MAX_DEFICIT : owed < -MAX_DEFICIT ? -MAX_DEFICIT : owed;
    t->lost += owed - t->deficit;
}

static void pin_a_case(herding_engine *e, rng *random)
{
    for (uint32_t i = 0; i < e->count; i++)
        e->requests[i] = request_for(e, i, random);
    sort_items(e->pool, e->requests, e->count, sizeof *e->requests, most_urgent_first, NULL);
    env_charge(e->pool->env, 16 * (uint64_t)e->count);
    construction_unpin(e->rows, random);
    for (const truth_request *r = e->requests; r < e->requests + e->count; r++)
        record_truth(&e->targets[r->target],
                     construction_pin(e->rows, r->target, r->is_wanted, r->is_urgent));
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    herding_engine *e = (herding_engine *)self;
    pin_a_case(e, random);
    construction_keep_pins(e->rows);
    e->rows->draw(e->rows, random, a, values);
}

static void restart(sampling_engine *self)
{
    herding_engine *e = (herding_engine *)self;
    for (uint32_t i = 0; i < e->count; i++)
        e->targets[i].deficit = e->targets[i].usual_deficit;
    e->rows->restart(e->rows);
}

static void run_trial(herding_engine *e, uint64_t seed, double *reached)
{
    work_quota quota = quota_of(e->pool->env, TRIAL_TICKS);
    rng random = rng_seeded(seed, UINT64_MAX - 1);
    uint32_t rows = 0;
    while (rows < TRIAL_ROWS && (rows < LEAST_TRIAL_ROWS || !quota_is_spent(e->pool->env, quota))) {
        pin_a_case(e, &random);
        rows++;
        /* An average in which the later rows count for more. */
        for (herded_target *t = e->targets; t < e->targets + e->count; t++)
            t->usual_deficit += 2 * (t->deficit - t->usual_deficit) / (rows + 1);
    }
    for (uint32_t i = 0; i < e->count; i++) {
        const herded_target *t = &e->targets[i];
        reached[i] = t->lost == 0 ? t->share : t->share - (t->lost + t->deficit) / rows;
    }
}

preparation prepare_herding(pool *p, const part *of, const target_frequency *targets,
                            uint32_t count, const sample_request *request, double *reached)
{
    term *formulas = pool_array(p, term, count);
    for (uint32_t i = 0; i < count; i++)
        formulas[i] = targets[i].formula;
    preparation rows = prepare_pinnable(p, of, formulas, count, request);
    if (rows.answer != ANSWER_SAT)
        return rows;
    herding_engine *e = pool_make(p, herding_engine);
    *e = (herding_engine){{.name = "construction steered by `usually`",
                           .restart = restart,
                           .draw = draw,
                           .cuts_lengths = rows.engine->cuts_lengths},
                          p,
                          rows.engine,
                          pool_array(p, herded_target, count),
                          pool_array(p, truth_request, count),
                          count};
    for (uint32_t i = 0; i < count; i++)
        e->targets[i].share = targets[i].share;
    run_trial(e, request->seed, reached);
    return prepared(&e->engine);
}
