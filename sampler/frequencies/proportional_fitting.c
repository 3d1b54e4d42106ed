/* The engine for a part with target frequencies. A row first draws its case, and then the case's
 * plan draws the row. Iterative proportional fitting (Deming and Stephan, 1940) gives the cases the
 * weights of greatest entropy that meet the shares, so target frequencies are independent where
 * they can be.
 */
#include "sampler/frequencies/cases.h"
#include "sampler/recoding/restatement.h"

#include <math.h>

/* Shares that contradict each other never converge, so the fitting has limits. */
enum { LEAST_ROUNDS = 200, MOST_ROUNDS = 20000, FITTING_TICKS = 50000000 };

enum {
    FEW_CASES = 8,         /* more would each get so few spread rows that most of them were edges */
    FEW_TARGETS_APART = 3, /* so few are not worth restating a part for */
};

typedef struct {
    sampling_engine engine;
    case_list list; /* with weights that add up to 1 */
} frequency_engine;

/* ---- Drawing ---- */

static void draw(sampling_engine *self, rng *random, arena *a, value *values)
{
    const frequency_engine *e = (frequency_engine *)self;
    const frequency_case *cases = e->list.cases.items;
    double drawn = rng_unit(random);
    uint32_t i = 0;
    for (; i + 1 < e->list.cases.count && drawn >= cases[i].weight; i++)
        drawn -= cases[i].weight;
    plan_draw(cases[i].plan, random, a, values);
}

static void restart(sampling_engine *self)
{
    vec_each (next, &((frequency_engine *)self)->list.cases)
        plan_restart(next->plan);
}

/* ---- Fitting ---- */

/* Of the cases in which the target applies. */
static void weigh_sides(const case_list *list, const target_list *targets, uint32_t index,
                        double sums[2])
{
    sums[false] = sums[true] = 0;
    vec_each (next, &list->cases)
        if (target_applies(targets, index, next->holds))
            sums[next->holds[index]] += next->weight;
}

/* Gives one target frequency its share, and returns by how much that was off. A share of 0 or 1
 * leaves the other cases a trace of weight, for when another target frequency needs them. */
static double fit_share(case_list *list, const target_list *targets, uint32_t index, double share)
{
    static const double trace = 1e-18, least_weight = 1e-200;
    double sums[2];
    weigh_sides(list, targets, index, sums);
    if (sums[false] == 0 || sums[true] == 0)
        return 0;
    double whole = targets->given_at[index] == ALWAYS_GIVEN ? 1 : sums[false] + sums[true];
    double factors[2] = {whole * (1 - share + trace) / sums[false],
                         whole * (share + trace) / sums[true]};
    vec_each (next, &list->cases)
        if (target_applies(targets, index, next->holds))
            next->weight = next->weight * factors[next->holds[index]] + least_weight;
    return fabs(sums[true] / whole - share);
}

static bool has_same_givens(const target_list *targets, const bool *a, const bool *b)
{
    uint32_t first = targets->count;
    return memcmp(a + first, b + first, targets->conditions.count - first) == 0;
}

/* A longer list has more cases, but should not come more often for that. */
static void set_first_weights(env *e, case_list *list, const target_list *targets)
{
    double total = 0;
    vec_each (next, &list->cases) {
        uint32_t alike = 0;
        if (list->is_listed && targets->conditions.count > targets->count) {
            env_charge(e, list->cases.count);
            vec_each (other, &list->cases)
                alike += has_same_givens(targets, next->holds, other->holds);
        }
        next->weight = alike > 0 ? 1.0 / alike : 1;
        total += next->weight;
    }
    vec_each (next, &list->cases)
        next->weight /= total;
}

/* The entries of a table that some case has divide the shares of the others among them. */
static double *attainable_shares(pool *p, const case_list *list, const target_list *targets)
{
    double *shares = pool_array(p, double, targets->count);
    for (uint32_t first = 0, end; first < targets->count; first = end) {
        const void *table = targets->items[first].table;
        double total = 0;
        for (end = first;
             end == first || (table && end < targets->count && targets->items[end].table == table);
             end++) {
            double sums[2];
            weigh_sides(list, targets, end, sums);
            shares[end] = targets->items[end].share;
            total += sums[true] > 0 ? shares[end] : 0;
        }
        for (uint32_t i = first; table && total > 0 && i < end; i++)
            shares[i] /= total;
    }
    return shares;
}

/* The first target frequency is fitted last, so it wins where the shares contradict each other. */
static void fit_shares(pool *p, case_list *list, const target_list *targets)
{
    static const double tolerance = 1e-5;
    env *e = p->env;
    set_first_weights(e, list, targets);
    work_quota quota = quota_of(e, FITTING_TICKS);
    const double *shares = attainable_shares(p, list, targets);
    for (uint32_t round = 0; round < MOST_ROUNDS; round++) {
        double error = 0;
        for (uint32_t i = targets->count; i-- > 0;) {
            error += fit_share(list, targets, i, shares[i]);
            env_charge(e, list->cases.count);
        }
        if (error < tolerance || (round >= LEAST_ROUNDS && quota_is_spent(e, quota)))
            return;
    }
}

static preparation weigh_cases(pool *p, case_list found, const target_list *targets,
                               double *reached)
{
    if (found.cases.count == 0)
        return (preparation){found.reason ? ANSWER_UNKNOWN : ANSWER_UNSAT, NULL, found.reason};
    frequency_engine *e = pool_make(p, frequency_engine);
    *e = (frequency_engine){{"cases weighted by `usually`", found.is_complete, restart, draw, 0},
                            found};
    fit_shares(p, &e->list, targets);
    for (uint32_t i = 0; i < targets->count; i++) {
        double sums[2];
        weigh_sides(&e->list, targets, i, sums);
        double whole = sums[false] + sums[true];
        reached[i] = whole > 0 ? sums[true] / whole : targets->items[i].share;
    }
    vec_each (next, &e->list.cases) {
        e->engine.exact &= next->plan->is_exact;
        e->engine.shortfalls |= next->plan->shortfalls;
    }
    return prepared(&e->engine);
}

/* ---- Choosing the engine ---- */

/* The elements of a list whose length is fixed are linked only through that length. Without it,
 * they are parts of their own, each with few cases. */
static preparation prepare_apart(pool *p, const part *of, const target_frequency *targets,
                                 uint32_t count, const sample_request *request, double *reached)
{
    recoding *r = recoding_new(p, sizeof *r, "cases weighted by `usually`", of, request);
    restatement apart = restatement_of(r->pool, of);
    for (uint32_t i = 0; i < count; i++)
        vec_push(r->pool, &apart.meanings, targets[i].formula);
    for (uint32_t i = 0; i < count; i++)
        vec_push(r->pool, &apart.meanings, targets[i].given ? targets[i].given : TRUE_TERM);
    restate_with_bounds(&apart);
    if (apart.variables.count == of->variable_count)
        return recoding_abandon(r);
    vec_append(r->pool, &r->targets, targets, count);
    for (uint32_t i = 0; i < count; i++) {
        term given = apart.meanings.items[of->variable_count + count + i];
        r->targets.items[i].formula = apart.meanings.items[of->variable_count + i];
        r->targets.items[i].given = given == TRUE_TERM ? NO_TERM : given;
    }
    apart.meanings.count = of->variable_count;
    preparation result = recoding_prepare_exactly(r, &apart);
    if (result.answer == ANSWER_SAT)
        memcpy(reached, r->plan.shares, count * sizeof *reached);
    return result;
}

preparation prepare_frequencies(pool *p, const part *of, const target_frequency *targets,
                                uint32_t count, const sample_request *request, double *reached)
{
    bool is_uniform = request->mode == SAMPLE_UNIFORM;
    preparation result = UNSUITED;
    if (is_uniform && count > FEW_TARGETS_APART)
        result = prepare_apart(p, of, targets, count, request, reached);
    if (result.answer != ANSWER_UNKNOWN)
        return result;
    uint32_t most = is_uniform || of->variable_count == 1 ? most_cases_for(count) : FEW_CASES;
    target_list list = target_list_of(p, targets, count);
    case_list found = find_every_case(p, of, &list, most, request);
    if (found.is_listed)
        return weigh_cases(p, found, &list, reached);
    if (request->needs_exact)
        return UNSUITED;
    result = prepare_herding(p, of, &list, request, reached);
    if (result.answer != ANSWER_UNKNOWN)
        return result;
    return weigh_cases(p, find_some_cases(p, of, &list, request), &list, reached);
}
