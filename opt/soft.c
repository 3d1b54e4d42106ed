/* Weighted soft constraints, by cores: maximal resolution (Narodytska and Bacchus, 2014), with
 * heavy constraints first and with disjoint cores gathered before any is relaxed.
 *
 * Invariant: in every model, the penalty is `bound` plus the weights of the softs that fail.
 */
#include "base/sort.h"
#include "opt/internal.h"

typedef struct {
    optimizer *owner;
    pool *pool;
    arena *numbers;
    vec(preference) softs;   /* with different formulas; a weight of 0 marks a spent one */
    vec(preference) waiting; /* relaxations that join once the softs can hold */
    term_map position;       /* of a formula in `softs` */
    index_vec core;
    num bound;
} relaxation;

static void add_soft(relaxation *r, term formula, num weight)
{
    if (num_sign(weight) < 0) {
        r->bound = num_add(r->numbers, r->bound, weight);
        formula = term_not(r->owner->terms, formula);
        weight = num_neg(r->numbers, weight);
    }
    if (formula == FALSE_TERM)
        r->bound = num_add(r->numbers, r->bound, weight);
    if (formula == FALSE_TERM || formula == TRUE_TERM)
        return;
    if (!term_map_has(&r->position, formula)) {
        term_map_set(r->pool, &r->position, formula, r->softs.count);
        vec_push(r->pool, &r->softs, (preference){.formula = formula});
    }
    preference *soft = &r->softs.items[term_map_get(&r->position, formula, 0)];
    soft->weight = num_add(r->numbers, soft->weight, weight);
}

static num penalty_in(relaxation *r, model *m)
{
    num total = r->bound;
    vec_each (soft, &r->softs)
        if (!num_is_zero(soft->weight) && !model_holds(m, soft->formula))
            total = num_add(r->numbers, total, soft->weight);
    return total;
}

/* Half the greatest weight below `limit`, or below no limit if that is 0; 0 if there is none. */
static num next_stratum(relaxation *r, num limit)
{
    num greatest = NUM_ZERO;
    vec_each (soft, &r->softs)
        if (num_is_zero(limit) || num_less(soft->weight, limit))
            greatest = num_max(greatest, soft->weight);
    return num_div(r->numbers, greatest, num_of(2));
}

static void assume_softs(relaxation *r, num least_weight)
{
    vec_each (soft, &r->softs)
        if (!num_is_zero(soft->weight) && !num_less(soft->weight, least_weight))
            optimizer_keep(r->owner, soft->formula);
}

static void shrink_core(optimizer *o)
{
    if (solver_core(o->solver)->count > (uint32_t)o->env->options.opt_core_size)
        return;
    bool paused = limits_pause(o->env, false);
    solver_minimize_core(o->solver);
    limits_pause(o->env, paused);
}

static void add_to_core(relaxation *r, term formula)
{
    uint32_t at = term_map_get(&r->position, formula, UINT32_MAX);
    if (at != UINT32_MAX && !num_is_zero(r->softs.items[at].weight))
        vec_push(r->pool, &r->core, at);
}

/* One member of the core must fail, which costs its least weight for certain. Each further failure
 * makes one of the new softs fail: "this member holds, or all those before it do". */
static void relax_core(relaxation *r)
{
    term_store *ts = r->owner->terms;
    r->core.count = sort_unique(r->core.items, r->core.count);
    num weight = r->softs.items[r->core.items[0]].weight;
    vec_each (at, &r->core)
        weight = num_min(weight, r->softs.items[*at].weight);
    r->bound = num_add(r->numbers, r->bound, weight);

    term all_before = TRUE_TERM;
    vec_each (at, &r->core) {
        preference *soft = &r->softs.items[*at];
        soft->weight = num_sub(r->numbers, soft->weight, weight);
        if (at != r->core.items)
            vec_push(r->pool, &r->waiting,
                     (preference){term_or(ts, soft->formula, all_before), weight});
        all_before = term_and(ts, all_before, soft->formula);
    }
    r->core.count = 0;
    r->owner->env->counters.opt_cores++;
}

/* Returns whether there were any. */
static bool admit_waiting(relaxation *r)
{
    vec_each (soft, &r->waiting)
        add_soft(r, soft->formula, soft->weight);
    bool any = r->waiting.count > 0;
    r->waiting.count = 0;
    return any;
}

static void relax_pair(void *self, term a, term b)
{
    relaxation *r = self;
    add_to_core(r, a);
    add_to_core(r, b);
    if (r->core.count == 2)
        relax_core(r);
    r->core.count = 0;
}

/* Relaxes the cores of one or two softs that propagation finds. */
static void relax_small_cores(relaxation *r)
{
    term_vec formulas = {0};
    vec_each (soft, &r->softs)
        vec_push(r->pool, &formulas, soft->formula);
    propagation_find_conflicts(r->owner, formulas.items, formulas.count, relax_pair, r);
    admit_waiting(r);
}

static optimum minimize_penalty(relaxation *r)
{
    optimizer *o = r->owner;
    uint32_t kept = o->assumed.count;
    num best = penalty_in(r, o->best);
    if (r->softs.count >= (uint32_t)o->env->options.opt_large)
        relax_small_cores(r);
    num stratum = next_stratum(r, NUM_ZERO);
    while (num_less(r->bound, best)) {
        assume_softs(r, stratum);
        uint32_t count = o->assumed.count;
        o->assumed.count = kept;
        answer result = optimizer_solve(o, count, 0, NO_TERM, NULL);
        if (result == ANSWER_UNKNOWN)
            return (optimum){OPTIMUM_UNPROVED, best, .has_bound = true, .bound = r->bound};
        if (result == ANSWER_UNSAT) {
            shrink_core(o);
            vec_each (formula, solver_core(o->solver))
                add_to_core(r, *formula);
            relax_core(r);
            continue;
        }
        if (!admit_waiting(r))
            stratum = next_stratum(r, stratum);
        num penalty = penalty_in(r, solver_model(o->solver));
        if (num_less(penalty, best)) {
            best = penalty;
            optimizer_adopt(o);
        }
    }
    admit_waiting(r);
    assume_softs(r, NUM_ZERO);
    return (optimum){.kind = OPTIMUM_ATTAINED, .value = best};
}

static relaxation relaxation_for(optimizer *o)
{
    return (relaxation){.owner = o, .pool = pool_new(o->pool), .numbers = &o->numbers};
}

/* At a limit, keeps at least the softs that hold, so that later steps do not make things worse. */
static optimum finish(relaxation *r)
{
    optimum result = minimize_penalty(r);
    if (result.kind == OPTIMUM_UNPROVED) {
        admit_waiting(r);
        vec_each (soft, &r->softs)
            if (!num_is_zero(soft->weight) && model_holds(r->owner->best, soft->formula))
                optimizer_keep(r->owner, soft->formula);
    }
    pool_free(r->pool);
    return result;
}

optimum optimizer_satisfy(optimizer *o, const preference *preferences, uint32_t count)
{
    relaxation r = relaxation_for(o);
    for (uint32_t i = 0; i < count; i++)
        add_soft(&r, preferences[i].formula, preferences[i].weight);
    return finish(&r);
}

/* What an assertion says that a variable is equal to, or NO_TERM. */
static term definition_of(optimizer *o, term variable)
{
    const term_store *ts = o->terms;
    const term_vec *assertions = solver_assertions(o->solver);
    for (; o->definitions_read < assertions->count; o->definitions_read++) {
        term formula = assertions->items[o->definitions_read];
        for (uint32_t i = 0; i < 2 && kind_of(ts, formula) == TERM_EQ; i++)
            if (!term_map_has(&o->definitions, term_arg(ts, formula, i)))
                term_map_set(o->pool, &o->definitions, term_arg(ts, formula, i),
                             term_arg(ts, formula, !i));
    }
    return term_map_get(&o->definitions, variable, NO_TERM);
}

static bool is_choice_of_numbers(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_ITE && kind_of(ts, term_arg(ts, t, 1)) == TERM_NUMBER &&
           kind_of(ts, term_arg(ts, t, 2)) == TERM_NUMBER;
}

bool optimizer_satisfy_sum(optimizer *o, term t, optimum *result)
{
    term_store *ts = o->terms;
    linear *sum = &o->sum;
    if (!o->env->options.opt_count_by_cores)
        return false;
    linear_read(sum, t, NO_TERM);
    if (sum->parts.count == 1 && kind_of(ts, sum->parts.items[0].leaf) == TERM_VAR) {
        linear_part only = sum->parts.items[0];
        term defined = definition_of(o, only.leaf);
        if (!defined)
            return false;
        num factor = num_copy(&o->numbers, only.coefficient);
        linear_read(sum, term_add(ts, t, term_scale(ts, factor, term_sub(ts, defined, only.leaf))),
                    NO_TERM);
    }
    vec_each (part, &sum->parts)
        if (!is_choice_of_numbers(ts, part->leaf))
            return false;

    relaxation r = relaxation_for(o);
    r.bound = num_copy(r.numbers, sum->constant);
    vec_each (part, &sum->parts) {
        const term *args = term_args(ts, part->leaf);
        num factor = num_copy(r.numbers, part->coefficient);
        num then = num_mul(r.numbers, factor, term_number_value(ts, args[1]));
        num otherwise = num_mul(r.numbers, factor, term_number_value(ts, args[2]));
        r.bound = num_add(r.numbers, r.bound, then);
        add_soft(&r, args[0], num_sub(r.numbers, otherwise, then));
    }
    *result = finish(&r);
    return true;
}
