/* The engine for a part with target frequencies. A row first draws its case, and then the case's
 * plan draws the row. Iterative proportional fitting (Deming and Stephan, 1940) gives the cases the
 * weights of greatest entropy that meet the shares, so target frequencies are independent where
 * they can be.
 */
#include "sampler/frequencies/cases.h"

#include <math.h>

/* Shares that contradict each other never converge, so the fitting has limits. */
enum { LEAST_ROUNDS = 200, MOST_ROUNDS = 20000, FITTING_TICKS = 50000000 };

typedef struct {
    sampling_engine engine;
    case_list list; /* with weights that add up to 1 */
    uint32_t width;
    crossover *crossover; /* if some cases are not in the list */
    value *mate;
} frequency_engine;

/* ---- Drawing ---- */

static void draw_from_a_case(const frequency_engine *e, rng *random, arena *a, value *values)
{
    const frequency_case *cases = e->list.cases.items;
    double drawn = rng_unit(random);
    uint32_t i = 0;
    for (; i + 1 < e->list.cases.count && drawn >= cases[i].weight; i++)
        drawn -= cases[i].weight;
    plan_draw(cases[i].plan, random, a, values);
}

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    frequency_engine *e = (frequency_engine *)self;
    draw_from_a_case(e, random, a, values);
    if (!e->crossover)
        return;
    for (uint32_t i = 0; i < e->width; i++)
        values[i] = value_copy(a, values[i]); /* the next draw may be from the same plan */
    draw_from_a_case(e, random, a, e->mate);
    crossover_mix(e->crossover, (value *[]){values, e->mate}, random);
    if (rng_flip(random))
        memcpy(values, e->mate, e->width * sizeof *values);
}

static void restart(sampling_engine *self)
{
    vec_each (next, &((frequency_engine *)self)->list.cases)
        plan_restart(next->plan);
}

/* ---- Fitting ---- */

static void weigh_sides(const case_list *list, uint32_t index, double sums[2])
{
    sums[false] = sums[true] = 0;
    vec_each (next, &list->cases)
        sums[next->holds[index]] += next->weight;
}

/* Gives one target frequency its share, and returns by how much that was off. A share of 0 or 1
 * leaves the other cases a trace of weight, for when another target frequency needs them. */
static double fit_share(case_list *list, uint32_t index, double share)
{
    static const double trace = 1e-18, least_weight = 1e-200;
    double sums[2];
    weigh_sides(list, index, sums);
    if (sums[false] == 0 || sums[true] == 0)
        return 0;
    double factors[2] = {(1 - share + trace) / sums[false], (share + trace) / sums[true]};
    vec_each (next, &list->cases)
        next->weight = next->weight * factors[next->holds[index]] + least_weight;
    return fabs(sums[true] - share);
}

/* The first target frequency is fitted last, so it wins where the shares contradict each other. */
static void fit_shares(env *e, case_list *list, const target_frequency *targets, uint32_t count)
{
    static const double tolerance = 1e-5;
    work_quota quota = quota_of(e, FITTING_TICKS);
    vec_each (next, &list->cases)
        next->weight = 1.0 / list->cases.count;
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        double error = 0;
        for (uint32_t i = count; i-- > 0;) {
            error += fit_share(list, i, targets[i].share);
            env_charge(e, list->cases.count);
        }
        if (error < tolerance || (round >= LEAST_ROUNDS && quota_is_spent(e, quota)))
            return;
    }
}

preparation prepare_frequencies(pool *p, const part *of, const target_frequency *targets,
                                uint32_t count, const sample_request *request, double *reached)
{
    frequency_engine *e = pool_make(p, frequency_engine);
    case_list *list = &e->list;
    *list = find_cases(p, of, targets, count, request);
    if (list->cases.count == 0)
        return (preparation){list->reason ? ANSWER_UNKNOWN : ANSWER_UNSAT, NULL, list->reason};
    fit_shares(p->env, list, targets, count);
    for (uint32_t i = 0; i < count; i++) {
        double sums[2];
        weigh_sides(list, i, sums);
        reached[i] = sums[true];
    }
    e->engine =
        (sampling_engine){"cases weighted by `usually`", list->is_complete, restart, draw, false};
    vec_each (next, &list->cases) {
        e->engine.exact &= next->plan->is_exact;
        e->engine.cuts_lengths |= next->plan->cuts_lengths;
    }
    if (!list->is_complete) {
        e->width = of->variable_count;
        e->crossover = crossover_new(p, of, targets, count);
        e->mate = pool_array(p, value, e->width);
    }
    return prepared(&e->engine);
}
