#include "query/effort.h"

#include "smt/sls/solve.h"
#include "terms/strings.h"

enum {
    /* The budget of a first attempt is the sum of three parts, or the work of two valid rows. */
    ATTEMPT_TICKS = 1 << 20,
    ATTEMPT_TICKS_PER_TERM = 256,
    ATTEMPT_TICKS_PER_CHARACTER = 2048,
    ATTEMPT_VALID_ROWS = 2,
    MAX_CHARACTERS = 1 << 14, /* longer strings are handled in runs */

    /* The reserve and the extras are so many ticks, and so many first budgets more. */
    RESERVE_TICKS = 1 << 24,
    RESERVE_BUDGETS = 8,
    EXTRAS_TICKS = 4 << 20,
    EXTRAS_BUDGETS = 2,
    TIDYING_BUDGETS = 16,
    TRAIT_BUDGETS = 32, /* for all checks of typical traits together */

    /* A budget has so many shares. An attempt that takes less than one is cheap. */
    SHARES = 8,
    MAX_DEBT = SHARES / 2,
    EXTRA_SHARES = 2,

    MIN_GROWTH = 2, /* of the budget from one round to the next */
    MAX_GROWTH = 8,
    MAX_ROUNDS = 4,

    /* A minimisation gives one part in so many of its quota to the floor, to the optimiser, and to
     * each target after the optimiser has given up. */
    FLOOR_PARTS = 2,
    DESCENT_PARTS = 4,
    TARGET_PARTS = 8,

    /* Likewise, of a check with products: its first turn, and that of local search. */
    QUICK_PARTS = 32,
    LOCAL_PARTS = 3,
};

/* ---- Rounds and attempts ---- */

/* The greatest count of a repetition in a pattern, or bound on the length of a string. */
static uint64_t longest_stated_string(const term_store *ts)
{
    num longest = NUM_ZERO;
    for (term t = TRUE_TERM; t < terms_count(ts); t++) {
        bool is_loop = kind_of(ts, t) == TERM_REGEX_OP && term_data(ts, t) == REGEX_LOOP;
        if (!is_loop && kind_of(ts, t) != TERM_LE)
            continue;
        term first = term_arg(ts, t, 0), last = term_arg(ts, t, term_arity(ts, t) - 1);
        bool is_length =
            kind_of(ts, first) == TERM_STRING_OP && term_data(ts, first) == STRING_LENGTH;
        if ((is_loop || is_length) && kind_of(ts, last) == TERM_NUMBER &&
            sort_of(ts, last) == SORT_INT)
            longest = num_max(longest, term_number_value(ts, last));
    }
    return (uint64_t)num_min(longest, num_of(MAX_CHARACTERS)).top;
}

effort effort_for(pool *p, const term_store *ts)
{
    uint64_t factor = (uint64_t)p->env->options.opt_effort;
    uint64_t budget = factor * (ATTEMPT_TICKS + (uint64_t)ATTEMPT_TICKS_PER_TERM * terms_count(ts) +
                                ATTEMPT_TICKS_PER_CHARACTER * longest_stated_string(ts));
    return (effort){.pool = p,
                    .first_budget = budget,
                    .budget = budget,
                    .reserve = factor * RESERVE_TICKS + RESERVE_BUDGETS * budget,
                    .extras = factor * EXTRAS_TICKS + EXTRAS_BUDGETS * budget,
                    .for_traits = TRAIT_BUDGETS * budget};
}

void effort_note_valid_row(effort *e, uint64_t ticks)
{
    uint64_t budget = ATTEMPT_VALID_ROWS * ticks;
    if (budget > e->first_budget)
        e->first_budget = e->budget = budget;
}

static uint32_t debt_of(const effort *e, uint64_t family)
{
    uint32_t debt = map_get(&e->debts, family);
    return debt == MAP_NONE ? 0 : debt;
}

static void withdraw(uint64_t *account, uint64_t ticks)
{
    *account = *account > ticks ? *account - ticks : 0;
}

bool effort_is_left(const effort *e)
{
    return !limits_reached(e->pool->env) && (e->round == 0 || e->reserve > 0);
}

bool effort_begin(effort *e, optimizer *o, uint64_t family)
{
    if (!effort_is_left(e) || debt_of(e, family) >= MAX_DEBT)
        return false;
    e->family = family;
    e->started = o->env->budget.work;
    bool is_short = e->round > 0 && e->reserve < e->budget;
    o->quota = quota_of(o->env, is_short ? e->reserve : e->budget);
    o->gave_up = false;
    return true;
}

/* A search that cannot be finished leaves its own goal undecided, and not the whole session. */
static void forget_reason(optimizer *o)
{
    o->gave_up |= o->reason != NULL;
    if (!limits_reached(o->env))
        o->reason = NULL;
}

bool effort_end(effort *e, optimizer *o)
{
    forget_reason(o);
    uint64_t spent = o->env->budget.work - e->started;
    uint64_t shares = spent < e->budget ? spent / (e->budget / SHARES) : SHARES;
    if (shares > 0)
        map_put(e->pool, &e->debts, e->family, debt_of(e, e->family) + (uint32_t)shares);
    if (e->round > 0)
        withdraw(&e->reserve, spent);
    o->quota = (work_quota){0};
    return !o->gave_up;
}

bool effort_next_round(effort *e)
{
    if (e->reserve == 0 || e->round + 1 == MAX_ROUNDS || limits_reached(e->pool->env))
        return false;
    uint64_t growth = e->reserve / (e->debts.count + 1) / e->budget;
    e->budget *= growth < MIN_GROWTH ? MIN_GROWTH : growth > MAX_GROWTH ? MAX_GROWTH : growth;
    e->round++;
    map_clear(&e->debts);
    return true;
}

void effort_first_round(effort *e)
{
    e->round = 0;
    e->budget = e->first_budget;
    map_clear(&e->debts);
}

void effort_top_up(effort *e)
{
    if (e->reserve < RESERVE_BUDGETS * e->first_budget)
        e->reserve = RESERVE_BUDGETS * e->first_budget;
}

/* ---- Extras ---- */

extra_work effort_begin_extra(const effort *e, optimizer *o)
{
    extra_work begun = {o->quota, o->env->budget.work, o->gave_up};
    uint64_t ticks = e->extras > 0 ? e->first_budget / SHARES * EXTRA_SHARES : 0;
    o->quota = (work_quota){begun.started + ticks};
    return begun;
}

void effort_end_extra(effort *e, optimizer *o, extra_work begun, bool was_useful)
{
    uint64_t spent = o->env->budget.work - begun.started;
    if (!was_useful || spent > e->first_budget / SHARES)
        withdraw(&e->extras, spent);
    o->quota.end = begun.outer.end ? begun.outer.end + spent : 0;
    forget_reason(o);
    o->gave_up = begun.gave_up;
    e->started += spent;
}

uint64_t effort_tidy(effort *e, optimizer *o)
{
    extra_work begun = effort_begin_extra(e, o);
    o->quota = quota_of(o->env, TIDYING_BUDGETS * e->first_budget);
    uint64_t untidiness = optimizer_tidy(o);
    effort_end_extra(e, o, begun, true);
    return untidiness;
}

static void keep_trait(effort *e, optimizer *o, term trait)
{
    uint64_t extras = e->extras;
    extra_work begun = effort_begin_extra(e, o);
    o->quota = quota_of(o->env, e->first_budget);
    begin_apart(o, true);
    answer found = assume_if_possible(o, trait);
    end_apart(o, true);
    uint64_t spent = o->env->budget.work - begun.started;
    if (found == ANSWER_UNKNOWN || spent > e->first_budget / SHARES)
        withdraw(&e->for_traits, spent);
    effort_end_extra(e, o, begun, true);
    e->extras = extras;
}

void effort_make_typical(effort *e, optimizer *o, const term_vec *traits)
{
    vec_each (trait, traits) {
        if (model_holds(o->best, *trait))
            optimizer_keep(o, *trait);
        else if (e->for_traits > 0 && !limits_reached(o->env))
            keep_trait(e, o, *trait);
    }
}

/* ---- Searches under a quota ---- */

static uint64_t ticks_left(const optimizer *o)
{
    return o->quota.end > o->env->budget.work ? o->quota.end - o->env->budget.work : 0;
}

static bool move_locally(optimizer *o, term formula, uint64_t ticks)
{
    pool *scratch = pool_new(o->pool);
    const term_vec *assertions = solver_assertions(o->solver);
    term_vec formulas = {0};
    vec_append(scratch, &formulas, assertions->items, assertions->count);
    vec_append(scratch, &formulas, o->assumed.items, o->assumed.count);
    vec_push(scratch, &formulas, formula);
    model *near = model_new(scratch, o->terms);
    model_copy(near, o->best);
    rng random = rng_seeded(formula, ticks);
    bool is_found = sls_solve(scratch, &formulas, near, &random, ticks) == SLS_SOLVED;
    vec_each (each, &formulas)
        is_found = is_found && model_holds(near, *each);
    if (is_found)
        optimizer_return_to(o, near);
    pool_free(scratch);
    return is_found;
}

static answer move_by_check(optimizer *o, term formula, uint64_t ticks)
{
    answer found = optimizer_check(o, formula, ticks);
    if (found == ANSWER_SAT)
        optimizer_adopt(o);
    return found;
}

/* Most goals lie a few changes away from the row at hand. With products, the complete searches can
 * take long to see that, so after a short turn they make way for local search from that row. */
answer move_near(optimizer *o, term formula, uint64_t ticks)
{
    uint64_t allowed = ticks > 0 ? ticks : ticks_left(o);
    if (allowed < QUICK_PARTS || !propagation_is_nonlinear(o))
        return move_by_check(o, formula, ticks);
    answer found = move_by_check(o, formula, allowed / QUICK_PARTS);
    if (found != ANSWER_UNKNOWN || optimizer_must_stop(o))
        return found;
    if (!quota_is_spent(o->env, o->quota) && move_locally(o, formula, allowed / LOCAL_PARTS))
        return ANSWER_SAT;
    return move_by_check(o, formula, ticks - ticks / LOCAL_PARTS);
}

answer assume_if_possible(optimizer *o, term formula)
{
    answer found = model_holds(o->best, formula) ? ANSWER_SAT : move_near(o, formula, 0);
    if (found == ANSWER_SAT)
        optimizer_keep(o, formula);
    return found;
}

answer assume_with_hint(optimizer *o, term formula, term hint)
{
    uint32_t kept = o->assumed.count;
    if (hint != NO_TERM)
        assume_if_possible(o, term_and(o->terms, formula, hint));
    o->assumed.count = kept;
    return assume_if_possible(o, formula);
}

/* A minimisation of a term whose values are `stride` apart. No model is below `floor`. */
typedef struct {
    optimizer *owner;
    term term;
    num floor, stride;
    uint64_t ticks; /* that it began with, or 0 for no limit */
} descent;

static num stride_of(optimizer *o, term t)
{
    linear_read(&o->sum, t, NO_TERM);
    num stride = NUM_ZERO;
    vec_each (part, &o->sum.parts) {
        if (sort_of(o->terms, part->leaf) != SORT_INT || !num_is_int(part->coefficient))
            return NUM_ZERO;
        stride = num_gcd(&o->numbers, stride, part->coefficient);
    }
    return num_copy(&o->numbers, stride);
}

static num steps_above_floor(const descent *d)
{
    arena *a = &d->owner->numbers;
    return num_int_div(a, num_sub(a, optimizer_value(d->owner, d->term), d->floor), d->stride);
}

/* Looks for a model at most so many strides above the floor. A refutation raises the floor. */
static answer aim_at(descent *d, num steps, uint64_t ticks)
{
    optimizer *o = d->owner;
    num target = num_add_product(&o->numbers, d->floor, steps, d->stride);
    term reached = term_at_most(o->terms, d->term, target);
    answer found = move_near(o, reached, ticks);
    if (found == ANSWER_UNSAT)
        d->floor = num_add(&o->numbers, target, d->stride);
    return found;
}

/* Bisects, first on the number of bits, and takes a target that it cannot reach for impossible. The
 * optimiser cannot do that, since it must prove each step. */
static void approach_floor(descent *d)
{
    optimizer *o = d->owner;
    arena *a = &o->numbers;
    num low = NUM_ONE; /* nearer targets have been missed */
    for (num high; num_less(low, high = steps_above_floor(d));) {
        if (quota_is_spent(o->env, o->quota) || limits_reached(o->env))
            return;
        num steps = num_int_div(a, num_add(a, low, high), num_of(2));
        if (num_bits(high) > num_bits(low) + 2)
            steps = num_power(a, num_of(2), (num_bits(low) + num_bits(high)) / 2 - 1);
        answer found = aim_at(d, steps, d->ticks / TARGET_PARTS);
        if (found != ANSWER_SAT)
            low = found == ANSWER_UNSAT ? NUM_ZERO : num_add(a, steps, NUM_ONE);
    }
}

static optimum descend_from_best(optimizer *o, term t)
{
    return optimizer_descend(o, t, optimizer_value(o, t));
}

static optimum descend_to_floor(descent *d)
{
    optimizer *o = d->owner;
    if (!num_is_zero(steps_above_floor(d)))
        aim_at(d, NUM_ZERO, d->ticks / FLOOR_PARTS);
    if (!num_is_zero(steps_above_floor(d))) {
        work_quota whole = o->quota;
        o->quota = quota_tighter(whole, quota_of(o->env, d->ticks / DESCENT_PARTS));
        optimum least = descend_from_best(o, d->term);
        o->quota = whole;
        if (least.kind != OPTIMUM_UNPROVED)
            return least;
        approach_floor(d);
    }
    bool is_proved = num_is_zero(steps_above_floor(d));
    return (optimum){.kind = is_proved ? OPTIMUM_ATTAINED : OPTIMUM_UNPROVED,
                     .value = optimizer_value(o, d->term)};
}

static optimum find_least(optimizer *o, term t, const num *floor)
{
    num stride = floor ? stride_of(o, t) : NUM_ZERO;
    if (num_is_zero(stride))
        return descend_from_best(o, t);
    optimum least = {.kind = OPTIMUM_ATTAINED, .value = optimizer_value(o, t)};
    if (num_equal(least.value, *floor) || propagation_minimize(o, t, least.value, &least))
        return least;
    return descend_to_floor(&(descent){o, t, *floor, stride, ticks_left(o)});
}

optimum hold_least(optimizer *o, term t, const num *floor, num epsilon)
{
    bool gave_up = o->gave_up;
    optimum least = find_least(o, t, floor);
    o->gave_up = gave_up || least.kind == OPTIMUM_UNPROVED;
    optimizer_hold(o, t, least, epsilon);
    return least;
}

bool least_possible_slack(optimizer *o, term side, term slack, num *least)
{
    num stride = stride_of(o, slack);
    if (num_is_zero(stride) || !num_is_int(o->sum.constant))
        return false;
    *least = num_copy(&o->numbers, num_mod(&o->numbers, o->sum.constant, stride));
    bool is_strict = kind_of(o->terms, side) == TERM_NOT;
    if (is_strict && num_is_zero(*least))
        *least = stride;
    return true;
}

optimum hold_least_slack(optimizer *o, term side, term slack, num epsilon)
{
    num floor;
    return hold_least(o, slack, least_possible_slack(o, side, slack, &floor) ? &floor : NULL,
                      epsilon);
}

term slack_at_floor(optimizer *o, term side, term slack)
{
    num floor;
    if (!slack || !least_possible_slack(o, side, slack, &floor))
        return TRUE_TERM;
    return term_at_most(o->terms, slack, floor);
}

void try_floor(optimizer *o, term formula, term side, term slack)
{
    term narrow = slack_at_floor(o, side, slack);
    if (narrow == TRUE_TERM || model_holds(o->best, formula))
        return;
    term both = term_and(o->terms, formula, narrow);
    move_near(o, both, ticks_left(o) / FLOOR_PARTS);
}
