#include "sampler/frequencies/cases.h"

#include "base/sort.h"
#include "terms/build.h"

#include <math.h>

enum {
    FEW_TARGETS = 8,         /* whose every combination is simply tried */
    LEAST_SELECTED = 32,     /* however much their plans cost, */
    SELECTED_PER_TARGET = 4, /* and so many more */
    CHECK_TICKS = 20000000,
    PLANNING_TICKS = 200000000, /* for a selection; hard plans make it smaller */
};

typedef struct {
    pool *pool, *scratch;
    const part *part;
    const target_list *targets;
    uint32_t count; /* of the conditions */
    const sample_request *request;
    case_list found;
    map by_hash; /* of the cases that were found */
    solver *solver;
    bool *holds; /* the case at hand */
    term_vec literals;
} case_search;

static term side_of(const case_search *f, uint32_t i, bool holds)
{
    return term_signed(f->part->terms, f->targets->conditions.items[i], holds);
}

static bool is_known(const case_search *f, const bool *holds)
{
    map_cursor candidates = map_find(&f->by_hash, hash_bytes(holds, f->count));
    for (uint32_t i; (i = map_next(&candidates)) != MAP_NONE;)
        if (memcmp(f->found.cases.items[i].holds, holds, f->count) == 0)
            return true;
    return false;
}

static bool is_of_type(const case_search *f, uint32_t condition)
{
    return condition < f->targets->count && f->targets->items[condition].is_declared;
}

/* A target's formula implies its `given`. Planning a case that denies this could take long. */
static bool contradicts_a_given(const case_search *f, const bool *holds)
{
    for (uint32_t i = 0; i < f->targets->count; i++)
        if (holds[i] && !target_applies(f->targets, i, holds))
            return true;
    return false;
}

/* False if the case has no rows, or none were found. */
static bool add_case(case_search *f, const bool *holds)
{
    if (is_known(f, holds))
        return true;
    if (contradicts_a_given(f, holds))
        return false;
    pool *p = pool_new(f->pool);
    plan *of = pool_make(p, plan);
    of->components = part_components(p, f->part);
    /* A case that misses a type's target gets rows only if it cannot meet it, so that need not be
     * said. The complement of a pattern would be costly. */
    for (uint32_t i = 0; i < f->count; i++)
        if (holds[i] || !is_of_type(f, i))
            components_add_conjuncts(&of->components, side_of(f, i, holds[i]));
    answer found = plan_prepare(of, NULL, 0, f->request);
    if (found == ANSWER_UNKNOWN) {
        arena kept = arena_in(f->pool);
        const char *why = of->reason ? of->reason : "no exact engine was found";
        f->found.reason = arena_string(&kept, why, strlen(why));
    }
    if (found != ANSWER_SAT) {
        pool_free(p);
        return false;
    }
    /* These have a cell for every term, which is too much for each of thousands of cases. */
    vec_free(p, &of->components.member_in.cells);
    vec_free(p, &of->components.splitter.seen.cells);
    map_add(f->scratch, &f->by_hash, hash_bytes(holds, f->count), f->found.cases.count);
    bool *copy = memcpy(pool_array(p, bool, f->count), holds, f->count);
    vec_push(f->pool, &f->found.cases, (frequency_case){of, copy, 1});
    return true;
}

/* Whether a known case differs from the one at hand only in meeting one more target of a type. */
static bool has_more_typical_twin(case_search *f)
{
    bool has_twin = false;
    for (uint32_t i = 0; i < f->count && !has_twin; i++) {
        if (!is_of_type(f, i) || f->holds[i])
            continue;
        f->holds[i] = true;
        has_twin = is_known(f, f->holds);
        f->holds[i] = false;
    }
    return has_twin;
}

/* The typical cases come first, since they make the others needless. */
static void try_every_combination(case_search *f)
{
    for (uint32_t bits = 0; bits < 1U << f->count; bits++) {
        for (uint32_t i = 0; i < f->count; i++)
            f->holds[i] = (bits >> i & 1) != is_of_type(f, i);
        if (!has_more_typical_twin(f))
            add_case(f, f->holds);
    }
}

/* ---- Listing with the solver ---- */

static answer find_case(case_search *f, const term *assumptions, uint32_t count)
{
    f->pool->env->counters.sample_solver_calls++;
    answer found = solver_check(f->solver, assumptions, count);
    for (uint32_t i = 0; found == ANSWER_SAT && i < f->count; i++)
        f->holds[i] = model_holds(solver_model(f->solver), f->targets->conditions.items[i]);
    return found;
}

static void block_case(case_search *f)
{
    f->literals.count = 0;
    for (uint32_t i = 0; i < f->count; i++)
        vec_push(f->scratch, &f->literals, side_of(f, i, !f->holds[i]));
    solver_assert(f->solver, term_any(f->part->terms, f->literals.items, f->count));
}

/* False, with no case added, if there are too many or the solver cannot list them. */
static bool list_every_case(case_search *f, uint32_t most)
{
    vec(bool) listed = {0};
    answer found = ANSWER_SAT;
    work_quota quota = quota_of(f->pool->env, CHECK_TICKS);
    solver_push(f->solver);
    for (uint32_t n = 0; n <= most && !quota_is_spent(f->pool->env, quota) &&
                         (found = find_case(f, NULL, 0)) == ANSWER_SAT;
         n++) {
        vec_append(f->scratch, &listed, f->holds, f->count);
        block_case(f);
    }
    solver_pop(f->solver);
    for (uint32_t at = 0; found == ANSWER_UNSAT && at < listed.count; at += f->count)
        add_case(f, listed.items + at);
    return found == ANSWER_UNSAT;
}

/* ---- Selecting. As in herding (Welling, 2009), each case makes up for those before it. ---- */

typedef struct {
    uint32_t condition;
    bool holds;
    double urgency;
} wanted_truth;

static int by_falling_urgency(const void *a, const void *b, void *context)
{
    (void)context;
    double x = ((const wanted_truth *)a)->urgency, y = ((const wanted_truth *)b)->urgency;
    return (x < y) - (x > y);
}

/* Gives up the least urgent member of the solver's core, which has the order of the literals. */
static void drop_one_of_core(case_search *f)
{
    term dropped = vec_last(solver_core(f->solver));
    uint32_t kept = 0;
    vec_each (literal, &f->literals)
        if (*literal != dropped)
            f->literals.items[kept++] = *literal;
    f->literals.count = kept;
}

/* Sets `holds` to a case near the one that is asked for. If the solver cannot tell, that is the
 * one asked for, and its plan must decide. */
static void find_nearest(case_search *f, const wanted_truth *asked)
{
    f->literals.count = 0;
    for (uint32_t i = 0; i < f->count; i++) {
        f->holds[asked[i].condition] = asked[i].holds;
        vec_push(f->scratch, &f->literals, side_of(f, asked[i].condition, asked[i].holds));
    }
    while (find_case(f, f->literals.items, f->literals.count) == ANSWER_UNSAT &&
           solver_core(f->solver)->count > 0)
        drop_one_of_core(f);
}

/* Asks for a random number of the first ones, as a list of a random length has its elements. */
static void ask_for_givens(case_search *f, wanted_truth *asked, rng *random)
{
    uint32_t first = f->targets->count;
    uint64_t holding = f->count > first ? rng_below(random, f->count - first + 1) : 0;
    for (uint32_t i = first; i < f->count; i++) {
        f->holds[i] = i - first < holding;
        asked[i] = (wanted_truth){i, f->holds[i], 1 + rng_unit(random)};
    }
}

static void select_cases(case_search *f)
{
    const target_list *targets = f->targets;
    static const double gain = 0.25; /* of a deficit of one case, on the next one's chance */
    const env *e = f->pool->env;
    work_quota quota = quota_of(e, PLANNING_TICKS);
    uint32_t least = LEAST_SELECTED + SELECTED_PER_TARGET * f->count;
    rng random = rng_seeded(f->request->seed, UINT64_MAX - 1);
    double *deficits = pool_array(f->scratch, double, f->count);
    wanted_truth *asked = pool_array(f->scratch, wanted_truth, f->count);
    for (uint32_t n = 0; n < most_cases_for(f->count) && (n < least || !quota_is_spent(e, quota));
         n++) {
        ask_for_givens(f, asked, &random);
        for (uint32_t i = 0; i < targets->count; i++) {
            bool holds = rng_unit(&random) < targets->items[i].share + gain * deficits[i] &&
                         target_applies(targets, i, f->holds);
            asked[i] = (wanted_truth){i, holds, gain * fabs(deficits[i]) + rng_unit(&random)};
        }
        sort_items(f->scratch, asked, f->count, sizeof *asked, by_falling_urgency, NULL);
        find_nearest(f, asked);
        if (!add_case(f, f->holds))
            continue;
        for (uint32_t i = 0; i < targets->count; i++)
            if (target_applies(targets, i, f->holds))
                deficits[i] += targets->items[i].share - f->holds[i];
    }
}

static case_search start_search(pool *p, const part *of, const target_list *targets,
                                const sample_request *request)
{
    uint32_t count = targets->conditions.count;
    case_search f = {p, pool_new(p), of, targets, count, .request = request};
    f.holds = pool_array(f.scratch, bool, count);
    f.solver = part_solver(f.scratch, of);
    solver_limit_work(f.solver, CHECK_TICKS);
    return f;
}

case_list find_every_case(pool *p, const part *of, const target_list *targets, uint32_t most,
                          const sample_request *request)
{
    case_search f = start_search(p, of, targets, request);
    f.found.is_listed = f.count <= FEW_TARGETS && 1U << f.count <= most;
    if (f.found.is_listed)
        try_every_combination(&f);
    else
        f.found.is_listed = list_every_case(&f, most);
    f.found.is_complete = f.found.is_listed && !f.found.reason;
    pool_free(f.scratch);
    return f.found;
}

case_list find_some_cases(pool *p, const part *of, const target_list *targets,
                          const sample_request *request)
{
    case_search f = start_search(p, of, targets, request);
    select_cases(&f);
    if (f.found.cases.count == 0 && !f.found.reason)
        f.found.reason = "no case of `usually` that was tried has a solution";
    pool_free(f.scratch);
    return f.found;
}
