#include "sampler/request.h"

#include "opt/bounds.h"
#include "terms/build.h"
#include "terms/strings.h"

void request_attach(sample_request *request, pool *p, const problem *of)
{
    request->slots = of->slots.items;
    request->slot_of = (map){0};
    for (uint32_t i = 0; i < of->slots.count; i++)
        map_put(p, &request->slot_of, of->slots.items[i].variable, i);
}

void request_range(const sample_request *request, arena *a, num *low, num *high)
{
    int64_t greatest = request_reaches_far(request) ? INT64_MAX : INT32_MAX;
    *high = request->has_range ? request->range_high : num_of(greatest);
    *low = request->has_range ? request->range_low : num_sub(a, NUM_MINUS_ONE, *high);
}

bool request_is_clock(const sample_request *request, term variable)
{
    const slot *of = request_slot(request, variable);
    return of && (of->kind == SLOT_TIME || of->kind == SLOT_DATETIME);
}

num request_end(const sample_request *request, term variable, bool is_high, arena *a)
{
    num low, high;
    request_range(request, a, &low, &high);
    const slot *of = request_slot(request, variable);
    if (!request->has_range || !of || of->kind != SLOT_DECIMAL)
        return is_high ? high : low;
    return num_mul(a, is_high ? high : low, num_power(a, num_of(10), of->places));
}

/* ---- Values that the solver chooses ---- */

enum {
    BOUNDLESS_BITS = 100, /* a number that can pass this many bits is taken to have no bound */
    QUESTION_TICKS = 2000000,
    ALL_QUESTIONS_TICKS = 20000000, /* later numbers stay as free as the rules leave them */
};

typedef struct {
    uint32_t variable;
    bool is_high;
} open_side;

typedef vec(open_side) open_side_vec;

static term stays_within(const part *of, open_side side, num end)
{
    term_store *ts = of->terms;
    term variable = of->variables[side.variable];
    term constant = term_number(ts, num_is_int(end) ? SORT_INT : SORT_REAL, end);
    return side.is_high ? term_le(ts, variable, constant) : term_le(ts, constant, variable);
}

/* A side on which the solver proves no bound counts as open. */
static open_side_vec find_open_sides(solver *s, const part *of, arena *a)
{
    const env *e = a->pool->env;
    num far = num_power(a, num_of(2), num_can_be_big() ? BOUNDLESS_BITS : BOUNDLESS_BITS / 2);
    work_quota quota = quota_of(e, ALL_QUESTIONS_TICKS);
    open_side_vec sides = {0};
    for (uint32_t i = 0; i < of->variable_count && !quota_is_spent(e, quota); i++) {
        if (!sort_is_numeric(sort_of(of->terms, of->variables[i])))
            continue;
        for (int is_high = 0; is_high < 2; is_high++) {
            open_side side = {i, is_high};
            term is_far =
                term_not(of->terms, stays_within(of, side, is_high ? far : num_neg(a, far)));
            if (solver_check(s, &is_far, 1) != ANSWER_UNSAT)
                vec_push(a->pool, &sides, side);
        }
    }
    return sides;
}

/* The end of the range; but if the number is beyond that, the width of the range past it. */
static num end_beyond(const sample_request *request, term variable, bool is_high, num n, arena *a)
{
    num end = request_end(request, variable, is_high, a);
    num outwards = num_sub(a, end, request_end(request, variable, !is_high, a));
    bool is_outside = is_high ? num_less(end, n) : num_less(n, end);
    return is_outside ? num_add(a, n, outwards) : end;
}

term_vec limit_open_numbers(solver *s, const part *of, const sample_request *request, arena *a,
                            value *solution)
{
    solver_limit_work(s, QUESTION_TICKS);
    open_side_vec sides = find_open_sides(s, of, a);
    term_vec limits = {0};
    vec_each (side, &sides) {
        num end = request_end(request, of->variables[side->variable], side->is_high, a);
        vec_push(a->pool, &limits, stays_within(of, *side, end));
    }
    if (limits.count > 0 && solver_check(s, limits.items, limits.count) == ANSWER_SAT)
        part_read_model(of, solver_model(s), a, solution);
    for (uint32_t i = 0; i < sides.count; i++) {
        open_side side = sides.items[i];
        num end = end_beyond(request, of->variables[side.variable], side.is_high,
                             solution[side.variable].number, a);
        limits.items[i] = stays_within(of, side, end);
        solver_assert(s, limits.items[i]);
    }
    solver_limit_work(s, 0);
    return limits;
}

void limit_open_lengths(solver *s, const part *of, const sample_request *request, pool *p,
                        const value *solution, term_vec *limits)
{
    term_store *ts = of->terms;
    work_quota quota = quota_of(p->env, ALL_QUESTIONS_TICKS);
    solver_limit_work(s, QUESTION_TICKS);
    for (uint32_t i = 0; i < of->variable_count && !quota_is_spent(p->env, quota); i++) {
        if (sort_of(ts, of->variables[i]) != SORT_STRING)
            continue;
        /* The solver builds no string of this length, but it does see a bound below that. */
        term length = term_length(ts, of->variables[i]);
        term is_far = term_gt(ts, length, term_int(ts, MAX_STRING_LENGTH));
        if (solver_check(s, &is_far, 1) == ANSWER_UNSAT)
            continue;
        int64_t most = request_max_length(request);
        if (solution[i].index > most)
            most += solution[i].index;
        vec_push(p, limits, term_le(ts, length, term_int(ts, most)));
    }
    solver_limit_work(s, 0);
}

/* ---- Numbers that are not always in use ---- */

static bool idles_outside(const term_store *ts, const sample_request *request, const slot *of,
                          arena *a)
{
    if (of->idle == NO_TERM || kind_of(ts, of->idle) != TERM_NUMBER ||
        (of->kind != SLOT_PLAIN && of->kind != SLOT_DECIMAL))
        return false;
    num idle = term_number_value(ts, of->idle);
    return num_less(idle, request_end(request, of->variable, false, a)) ||
           num_less(request_end(request, of->variable, true, a), idle);
}

static term limit_open_sides(term_store *ts, const sample_request *request, const slot *of,
                             const slot_bounds *found, arena *a)
{
    term low = term_number(ts, SORT_REAL, request_end(request, of->variable, false, a));
    term high = term_number(ts, SORT_REAL, request_end(request, of->variable, true, a)),
         within = TRUE_TERM;
    if (found->least.kind == OPTIMUM_UNBOUNDED)
        within = term_le(ts, low, of->variable);
    if (found->greatest.kind == OPTIMUM_UNBOUNDED)
        within = term_and(ts, within, term_le(ts, of->variable, high));
    return term_implies(ts, of->in_use, within);
}

/* If the limits leave none they are dropped, and the engines widen the range to take one in. */
static bool leaves_solutions(pool *scratch, const problem *of, term limits)
{
    solver *s = solver_new(scratch, of->terms);
    vec_each (next, &of->constraints)
        solver_assert(s, next->formula);
    return solver_check(s, &limits, 1) == ANSWER_SAT;
}

static term find_limits(pool *scratch, const problem *of, const sample_request *request)
{
    arena a = arena_in(scratch);
    bool *wanted = pool_array(scratch, bool, of->slots.count), wants_any = false;
    for (uint32_t i = 0; i < of->slots.count; i++) {
        wanted[i] = idles_outside(of->terms, request, &of->slots.items[i], &a);
        wants_any |= wanted[i];
    }
    if (!wants_any)
        return TRUE_TERM;
    bounds found = bounds_find(scratch, of, wanted, 0);
    term limits = TRUE_TERM;
    for (uint32_t i = 0; found.answer == ANSWER_SAT && i < of->slots.count; i++)
        if (wanted[i] && found.slots[i].used == ANSWER_SAT)
            limits = term_and(
                of->terms, limits,
                limit_open_sides(of->terms, request, &of->slots.items[i], &found.slots[i], &a));
    return limits == TRUE_TERM || leaves_solutions(scratch, of, limits) ? limits : TRUE_TERM;
}

void bound_optional_numbers(components *st, const problem *of, const sample_request *request)
{
    if (!request->has_range)
        return;
    pool *scratch = pool_new(st->pool);
    term limits = find_limits(scratch, of, request);
    pool_free(scratch);
    if (limits != TRUE_TERM)
        components_add_conjuncts(st, limits);
}
