/* Tendencies. Each way in which they can turn out is a *case* with a plan of its own, and a row
 * first draws its case. The cases are weighted as if the tendencies were independent; where some
 * are impossible, iterative proportional fitting brings the shares back as far as it can.
 */
#include "sampler/plan.h"
#include "terms/build.h"

enum { MAX_EXHAUSTIVE = 8, FITTING_ROUNDS = 200 };

typedef struct {
    plan *plan;
    const bool *holds; /* by tendency */
    double weight;
} outcome;

typedef struct {
    engine engine;
    vec(outcome) cases;
    double total;
} tendency_engine;

typedef struct {
    pool *pool;
    const part *part;
    const tendency *tendencies;
    uint32_t count;
    const sample_request *request;
    tendency_engine *engine;
    const char *reason;
} case_finder;

static void draw(engine *self, rng *random, arena *a, value *values)
{
    tendency_engine *e = (tendency_engine *)self;
    double drawn = rng_unit(random) * e->total;
    uint32_t i = 0;
    while (i + 1 < e->cases.count && (drawn -= e->cases.items[i].weight) >= 0)
        i++;
    plan_draw(e->cases.items[i].plan, random, a, values);
}

static void restart(engine *self)
{
    vec_each (next, &((tendency_engine *)self)->cases)
        plan_restart(next->plan);
}

/* Prepares the case in which the first `decided` tendencies turn out as given. */
static bool add_case(case_finder *f, const bool *holds, uint32_t decided, double weight)
{
    term_store *ts = f->part->terms;
    pool *p = pool_new(f->pool);
    plan *of = pool_make(p, plan);
    of->structure = structure_in(p, ts);
    for (uint32_t i = 0; i < f->part->variable_count; i++)
        structure_add_variable(&of->structure, f->part->variables[i]);
    for (uint32_t i = 0; i < f->part->formula_count; i++)
        structure_add_formula(&of->structure, f->part->formulas[i]);
    for (uint32_t i = 0; i < decided; i++) {
        term formula = f->tendencies[i].formula;
        structure_add_conjuncts(&of->structure, holds[i] ? formula : term_not(ts, formula));
    }
    answer found = plan_prepare(of, ts, NULL, 0, f->request);
    if (found == ANSWER_UNKNOWN) {
        arena kept = arena_in(f->pool);
        f->reason = arena_string(&kept, of->reason, strlen(of->reason));
    }
    if (found != ANSWER_SAT) {
        pool_free(p);
        return false;
    }
    for (uint32_t i = 0; i < of->structure.groups.count; i++)
        f->engine->engine.exact &= of->engines[i]->exact;
    bool *copy = memcpy(pool_array(p, bool, f->count), holds, f->count);
    vec_push(f->pool, &f->engine->cases, (outcome){of, copy, weight});
    return true;
}

/* A share of 0 or 1 still leaves the other cases a trace of weight, for when only they exist. */
static double chance(const tendency *t, bool holds)
{
    static const double trace = 1e-18;
    return trace + (holds ? t->share : 1 - t->share);
}

static void add_every_case(case_finder *f, bool *holds)
{
    for (uint32_t bits = 0; bits < 1U << f->count; bits++) {
        double weight = 1;
        for (uint32_t i = 0; i < f->count; i++) {
            holds[i] = bits >> i & 1;
            weight *= chance(&f->tendencies[i], holds[i]);
        }
        add_case(f, holds, f->count, weight);
    }
}

/* Too many to list: takes a random sample of cases, each with as many tendencies as it can meet. */
static void add_some_cases(case_finder *f, bool *holds)
{
    rng random = rng_seeded(f->request->seed, UINT64_MAX - 1);
    f->engine->engine.exact = false;
    for (uint32_t n = 0; n < 1U << MAX_EXHAUSTIVE; n++) {
        for (uint32_t i = 0; i < f->count; i++)
            holds[i] = rng_unit(&random) < f->tendencies[i].share;
        uint32_t decided = f->count;
        while (!add_case(f, holds, decided, 1)) {
            if (decided == 0)
                return;
            decided = decided * 3 / 4;
        }
    }
}

static void fit_share(tendency_engine *e, uint32_t index, const tendency *t)
{
    double sums[2] = {0, 0};
    vec_each (next, &e->cases)
        sums[next->holds[index]] += next->weight;
    if (sums[0] == 0 || sums[1] == 0)
        return;
    vec_each (next, &e->cases)
        next->weight *= chance(t, next->holds[index]) / sums[next->holds[index]];
}

preparation prepare_tendencies(pool *p, const part *of, const tendency *tendencies, uint32_t count,
                               const sample_request *request)
{
    tendency_engine *e = pool_make(p, tendency_engine);
    e->engine = (engine){"cases weighted by `usually`", true, restart, draw};
    case_finder f = {p, of, tendencies, count, request, e, NULL};
    bool *holds = pool_array(p, bool, count);
    if (count <= MAX_EXHAUSTIVE)
        add_every_case(&f, holds);
    else
        add_some_cases(&f, holds);
    if (e->cases.count == 0)
        return (preparation){f.reason ? ANSWER_UNKNOWN : ANSWER_UNSAT, NULL, f.reason};
    e->engine.exact &= !f.reason;
    for (uint32_t round = 0; round < FITTING_ROUNDS; round++)
        for (uint32_t i = count; i-- > 0;)
            fit_share(e, i, &tendencies[i]);
    vec_each (next, &e->cases)
        e->total += next->weight;
    return prepared(&e->engine);
}
