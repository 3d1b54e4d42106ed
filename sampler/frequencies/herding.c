/* The engine for targets with too many cases to give each a plan. Every row decides afresh which
 * targets hold, as in herding (Welling, 2009): each is asked for with its share as the chance, plus
 * something for its *deficit*, the rows that it is still owed. Local search grants what it can, the
 * most urgent first, and then constructs a row of that case.
 *
 * Deficits stay bounded if the shares can be kept at all, so the shares come out right whatever
 * links the targets. Where they cannot, the earlier target wins.
 *
 * A *decision* is a lone target, or a table, of which one entry is asked for. One with a `given`
 * takes that as the row has it, so a share for each element leaves a list's length alone. But
 * the `given` of a type's target is asked for in half of the rows, as it is in a list of cases.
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
    PROOF_TICKS = 50000000, /* for showing which truths no row has */
};

typedef struct {
    double share, deficit;
    double usual_deficit;  /* with which each block starts */
    double lost;           /* rows */
    double weight;         /* of an entry, in the row at hand */
    bool is_impossible[2]; /* by truth */
} herded_target;

typedef struct {
    uint32_t first, end; /* its targets */
    uint32_t stage; /* 0 without a `given`, or by its line: that may rest on the lines before it */
    uint64_t rows;  /* in which it was given */
    bool was_refused;
} herded_decision;

typedef struct {
    herded_decision *decision;
    bool is_wanted, is_urgent;
    double urgency;
} truth_request;

typedef enum { GIVEN_OPEN, GIVEN_FAILS, GIVEN_HOLDS } given_state;

typedef struct {
    sampling_engine engine;
    pool *pool;
    sampling_engine *rows;
    target_list list;
    herded_target *targets;
    vec(herded_decision) decisions;
    truth_request *requests;
    given_state *givens; /* by condition, in the row at hand */
} herding_engine;

static bool is_table(const herding_engine *e, const herded_decision *d)
{
    return e->list.items[d->first].table != NULL;
}

static bool is_plain_decision(const herding_engine *e, const herded_decision *d)
{
    return d->stage == 0 && !is_table(e, d);
}

/* ---- A row ---- */

static truth_request request_for(const herding_engine *e, herded_decision *d, rng *random)
{
    const herded_target *t = &e->targets[d->first];
    bool is_wanted = rng_unit(random) < t->share + t->deficit / URGENT_DEFICIT;
    if (t->is_impossible[is_wanted])
        is_wanted = !is_wanted;
    double pressure = 0;
    for (const herded_target *each = t; each < e->targets + d->end; each++) {
        double owed = is_table(e, d) ? each->deficit : fabs(each->deficit);
        if (!each->is_impossible[each->deficit > 0] && owed / URGENT_DEFICIT > pressure)
            pressure = owed / URGENT_DEFICIT;
    }
    bool is_certain = t->share == 0 || t->share == 1;
    if (pressure >= 1 || (is_certain && is_plain_decision(e, d)))
        return (truth_request){d, is_wanted, true, 2.0 + e->list.count - d->first};
    return (truth_request){d, is_wanted, is_certain, pressure + rng_unit(random) - 2.0 * d->stage};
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

static bool is_given(herding_engine *e, const herded_decision *d, rng *random)
{
    uint32_t given = e->list.given_at[d->first];
    if (given == ALWAYS_GIVEN)
        return true;
    if (e->givens[given] == GIVEN_OPEN) {
        bool holds = e->list.items[d->first].is_declared
                         ? construction_pin(e->rows, given, rng_below(random, 2), true)
                         : construction_pin_as_is(e->rows, given);
        e->givens[given] = holds ? GIVEN_HOLDS : GIVEN_FAILS;
    }
    return e->givens[given] == GIVEN_HOLDS;
}

/* By their weights. `d->end` if none has any. */
static uint32_t draw_entry(const herding_engine *e, const herded_decision *d, rng *random)
{
    double total = 0;
    for (uint32_t i = d->first; i < d->end; i++)
        total += e->targets[i].weight;
    double drawn = rng_unit(random) * total;
    uint32_t chosen = d->end;
    for (uint32_t i = d->first; i < d->end && drawn >= 0; i++) {
        if (e->targets[i].weight > 0)
            chosen = i;
        drawn -= e->targets[i].weight;
    }
    return chosen;
}

/* A deficit scales the share. Added to a small share, it would make the entries take turns. */
static void pin_an_entry(herding_engine *e, const truth_request *r, rng *random)
{
    herded_decision *d = r->decision;
    for (herded_target *t = e->targets + d->first; t < e->targets + d->end; t++) {
        double factor = t->deficit >= 0 ? 1 + t->deficit : 1 / (1 - t->deficit);
        t->weight = t->is_impossible[true] ? 0 : t->share * factor * factor;
    }
    uint32_t entry;
    while ((entry = draw_entry(e, d, random)) < d->end &&
           !construction_pin(e->rows, entry, true, r->is_urgent)) {
        e->targets[entry].weight = 0;
        d->was_refused = true;
    }
    for (uint32_t i = d->first; i < d->end; i++) {
        bool is_left = entry == d->end && e->targets[i].share == 0;
        record_truth(&e->targets[i], is_left ? construction_pin_as_is(e->rows, i) : i == entry);
    }
}

static void pin_a_case(herding_engine *e, rng *random)
{
    uint32_t count = e->decisions.count;
    for (uint32_t i = 0; i < count; i++)
        e->requests[i] = request_for(e, &e->decisions.items[i], random);
    sort_items(e->pool, e->requests, count, sizeof *e->requests, most_urgent_first, NULL);
    env_charge(e->pool->env, 15 * (uint64_t)count + e->list.count);
    construction_unpin(e->rows, random);
    for (uint32_t i = e->list.count; i < e->list.conditions.count; i++)
        e->givens[i] = GIVEN_OPEN;
    for (const truth_request *r = e->requests; r < e->requests + count; r++) {
        herded_decision *d = r->decision;
        if (!is_given(e, d, random))
            continue;
        d->rows++;
        if (is_table(e, d)) {
            pin_an_entry(e, r, random);
        } else {
            bool holds = construction_pin(e->rows, d->first, r->is_wanted, r->is_urgent);
            d->was_refused |= holds != r->is_wanted;
            record_truth(&e->targets[d->first], holds);
        }
    }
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
    for (uint32_t i = 0; i < e->list.count; i++)
        e->targets[i].deficit = e->targets[i].usual_deficit;
    e->rows->restart(e->rows);
}

/* ---- Preparing ---- */

static void list_decisions(herding_engine *e)
{
    const target_frequency *targets = e->list.items;
    map stage_of = {0}; /* by the address of a line's text */
    uint32_t stages = 0;
    for (uint32_t first = 0, end = 1; first < e->list.count; first = end++) {
        while (end < e->list.count && targets[end].table &&
               targets[end].table == targets[first].table)
            end++;
        herded_decision d = {.first = first, .end = end};
        if (e->list.given_at[first] != ALWAYS_GIVEN) {
            uint64_t line = (uintptr_t)targets[first].text;
            if (map_get(&stage_of, line) == MAP_NONE)
                map_add(e->pool, &stage_of, line, ++stages);
            d.stage = map_get(&stage_of, line);
        }
        vec_push(e->pool, &e->decisions, d);
    }
    map_free(e->pool, &stage_of);
}

typedef struct {
    pool *pool;
    const part *part;
    solver *solver; /* or null until local search fails */
    work_quota quota;
} truth_prover;

static bool is_impossible_truth(herding_engine *e, truth_prover *prover, uint32_t target,
                                bool truth)
{
    uint32_t given = e->list.given_at[target];
    if (quota_is_spent(e->pool->env, prover->quota) ||
        construction_can_meet(e->rows, target, truth, given == ALWAYS_GIVEN ? NULL : &given))
        return false;
    if (!prover->solver) {
        prover->solver = part_solver(prover->pool, prover->part);
        solver_limit_work(prover->solver, PROOF_TICKS / 8);
    }
    const term *conditions = e->list.conditions.items;
    term asked[] = {given == ALWAYS_GIVEN ? TRUE_TERM : conditions[given],
                    term_signed(prover->part->terms, conditions[target], truth)};
    return solver_check(prover->solver, asked, 2) == ANSWER_UNSAT &&
           solver_check(prover->solver, asked, 1) != ANSWER_UNSAT;
}

/* Asking for those in every row and for every element would take long, and a trial is too short to
 * miss a rare entry. */
static void find_impossible_truths(herding_engine *e, const part *of, rng *random)
{
    truth_prover prover = {pool_new(e->pool), of, NULL, quota_of(e->pool->env, PROOF_TICKS)};
    vec_each (d, &e->decisions) {
        if (is_plain_decision(e, d))
            continue;
        construction_unpin(e->rows, random);
        for (uint32_t i = d->first; i < d->end; i++) {
            herded_target *t = &e->targets[i];
            t->is_impossible[true] = t->share > 0 && is_impossible_truth(e, &prover, i, true);
            t->is_impossible[false] = !is_table(e, d) && is_impossible_truth(e, &prover, i, false);
        }
    }
    pool_free(prover.pool);
}

static double share_reached(const herding_engine *e, const herded_decision *d, uint32_t target)
{
    const herded_target *t = &e->targets[target];
    if (t->is_impossible[true] || t->is_impossible[false])
        return t->is_impossible[true] ? 0 : 1;
    double possible = 0;
    bool lacks_entry = false;
    for (uint32_t i = d->first; i < d->end; i++) {
        lacks_entry |= e->targets[i].is_impossible[true];
        possible += e->targets[i].is_impossible[true] ? 0 : e->targets[i].share;
    }
    if (lacks_entry && possible > 0 && !d->was_refused)
        return t->share / possible;
    return t->lost == 0 ? t->share : t->share - (t->lost + t->deficit) / (double)d->rows;
}

static void run_trial(herding_engine *e, rng *random, double *reached)
{
    work_quota quota = quota_of(e->pool->env, TRIAL_TICKS);
    uint32_t rows = 0;
    while (rows < TRIAL_ROWS && (rows < LEAST_TRIAL_ROWS || !quota_is_spent(e->pool->env, quota))) {
        pin_a_case(e, random);
        rows++;
        /* An average in which the later rows count for more. */
        for (herded_target *t = e->targets; t < e->targets + e->list.count; t++)
            t->usual_deficit += 2 * (t->deficit - t->usual_deficit) / (rows + 1);
    }
    vec_each (d, &e->decisions) {
        for (uint32_t i = d->first; i < d->end; i++) {
            reached[i] = share_reached(e, d, i);
            if (!d->was_refused && !is_plain_decision(e, d))
                e->targets[i].usual_deficit = 0; /* it is only noise */
        }
    }
}

preparation prepare_herding(pool *p, const part *of, const target_list *targets,
                            const sample_request *request, double *reached)
{
    const term_vec *conditions = &targets->conditions;
    preparation rows = prepare_pinnable(p, of, conditions->items, conditions->count, request);
    if (rows.answer != ANSWER_SAT)
        return rows;
    herding_engine *e = pool_make(p, herding_engine);
    *e = (herding_engine){.engine = {.name = "construction steered by `usually`",
                                     .restart = restart,
                                     .draw = draw,
                                     .shortfalls = rows.engine->shortfalls},
                          .pool = p,
                          .rows = rows.engine,
                          .list = *targets};
    e->targets = pool_array(p, herded_target, targets->count);
    e->requests = pool_array(p, truth_request, targets->count);
    e->givens = pool_array(p, given_state, conditions->count);
    for (uint32_t i = 0; i < targets->count; i++)
        e->targets[i].share = targets->items[i].share;
    list_decisions(e);
    rng random = rng_seeded(request->seed, UINT64_MAX - 1);
    find_impossible_truths(e, of, &random);
    run_trial(e, &random, reached);
    return prepared(&e->engine);
}
