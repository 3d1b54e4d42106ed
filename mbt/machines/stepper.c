#include "mbt/machines/stepper.h"

#include "base/sort.h"
#include "mbt/machines/tracker.h"
#include "terms/build.h"

/* Draws from each parameter's own range, before the solver is asked for values that fit together.
 */
enum { MAX_DRAWS = 8 };

struct stepper {
    pool *pool;
    const transition_system *sys;
    tracker tracker;
    value_chooser chooser;
    vec(layer) ring; /* the history, the present, and a spare for the step being tried */
    uint32_t ring_size, now, history;
    index_vec fireable;
    value_vec row, best;
    arena chosen;
    text reason;

    solver *solver; /* made when a guard first needs it */
    substitution constants;
};

typedef struct {
    value_choice how;
    const value *near; /* values to keep where possible, or null */
    bool is_optional;  /* a guard that is hard to decide counts as false */
} row_request;

static const layer *present(const stepper *s)
{
    return &s->ring.items[s->now];
}

/* ---- Values from the solver ---- */

static bool assert_if_possible(stepper *s, term formula)
{
    bool is_possible = solver_check(s->solver, &formula, 1) == ANSWER_SAT;
    if (is_possible)
        solver_assert(s->solver, formula);
    return is_possible;
}

static void stay_near(stepper *s, const move *m, const value *wanted)
{
    term_store *ts = s->sys->terms;
    for (uint32_t i = 0; i < move_parameter_count(s->sys, m); i++) {
        term variable = move_parameters(s->sys, m)[i].variable;
        sort of = sort_of(ts, variable);
        term plain = value_to_term(ts, of, value_default(&s->chosen, ts, of));
        if (!assert_if_possible(s, term_eq(ts, variable, value_to_term(ts, of, wanted[i]))) &&
            !assert_if_possible(s, term_eq(ts, variable, plain)) && sort_is_numeric(of))
            assert_if_possible(s, term_le(ts, plain, variable));
    }
}

static bool solve_guard(stepper *s, const move *m, term guard, row_request asked)
{
    value_choice how = asked.how;
    value_request request = {how, move_parameters(s->sys, m), move_parameter_count(s->sys, m),
                             .guards = &guard};
    /* Aiming at the guard finds the edges of holes, and not aiming at it finds the outer ends. */
    if (how == VALUES_BOUNDARY && rng_flip(&s->chooser.random))
        request.guard_count = 1;
    vec_extend(s->pool, &s->row, request.slot_count + 1);
    solver_assert(s->solver, guard);
    solver_randomize(s->solver, how == VALUES_RANDOM ? &s->chooser.random : NULL);
    solver_limit_work(s->solver,
                      asked.is_optional ? (uint64_t)s->pool->env->options.path_check_work : 0);
    if (asked.near && solver_check(s->solver, NULL, 0) == ANSWER_SAT)
        stay_near(s, m, asked.near);
    answer found = choose_values(&s->chooser, s->solver, &request, &s->chosen, s->row.items);
    if (found == ANSWER_UNKNOWN && !asked.is_optional)
        env_fail(s->pool->env, FAILURE_LIMIT, "cannot decide the guard of %s: %s",
                 move_part(s->sys, m, 0)->name, solver_reason(s->solver));
    return found == ANSWER_SAT;
}

static bool solve_row(stepper *s, const value *state, const move *m, row_request asked)
{
    term_store *ts = s->sys->terms;
    if (s->solver && solver_scope_count(s->solver) > 0) {
        /* A failure left it with terms that may have died since. */
        solver_free(s->solver);
        s->solver = NULL;
    }
    s->solver = s->solver ? s->solver : solver_new(s->pool, ts);
    solver_push(s->solver);
    terms_mark mark = terms_here(ts);
    substitution_clear(&s->constants);
    for (uint32_t i = 0; i < s->sys->state.slots.count; i++) {
        term variable = system_variable(s->sys, i);
        substitution_bind(&s->constants, variable,
                          value_to_term(ts, sort_of(ts, variable), state[i]));
    }
    bool found = solve_guard(s, m, substitute(&s->constants, m->guard), asked);
    solver_pop(s->solver);
    terms_rewind(ts, mark);
    return found;
}

static bool decide(void *context, const value *state, const move *m)
{
    stepper *s = context;
    arena_mark mark = arena_here(&s->chosen);
    bool can_fire = solve_row(s, state, m, (row_request){.how = VALUES_ANY});
    arena_rewind(&s->chosen, mark);
    return can_fire;
}

/* ---- Values read off the guard ---- */

/* The set within the order's range on a side where it has no end, if it has members there. Empty if
 * that range has no small ends. */
static interval_set with_ends(arena *a, interval_set set, const value_order *order)
{
    const interval *first = &set.items[0];
    const interval *last = &set.items[set.count - 1];
    if (first->low_end != END_INFINITE && last->high_end != END_INFINITE)
        return set;
    num low = first->low_end == END_INFINITE ? num_ceil(a, order->low) : first->low;
    num high = last->high_end == END_INFINITE ? num_floor(a, order->high) : last->high;
    if (!is_small_end(a, low) || !is_small_end(a, high))
        return NO_NUMBERS;
    if (first->high_end != END_INFINITE)
        low = num_min(low, first->high);
    if (last->low_end != END_INFINITE)
        high = num_max(high, last->low);
    return intervals_intersect(a, set, integers_between(a, low.top, high.top));
}

static int64_t pick_member(stepper *s, interval_set set, value_choice how)
{
    if (how == VALUES_RANDOM)
        return integers_member(set, rng_below(&s->chooser.random, integers_count(set)));
    if (how == VALUES_BOUNDARY) {
        interval piece = set.items[rng_below(&s->chooser.random, set.count)];
        return rng_flip(&s->chooser.random) ? piece.low.top : piece.high.top;
    }
    if (how == VALUES_ANY)
        for (uint32_t i = 0; i < set.count; i++)
            if (set.items[i].high.top >= 0)
                return set.items[i].low.top > 0 ? set.items[i].low.top : 0;
    return how == VALUES_MIN ? set.items[0].low.top : set.items[set.count - 1].high.top;
}

/* Picks the parameters one by one. A dead end after the first says nothing about other picks. */
static answer pick_row(stepper *s, const move *m, value_choice how)
{
    interpreter *it = s->tracker.interpreter;
    interpreter_open(it, m);
    for (uint32_t i = 0; i < move_parameter_count(s->sys, m); i++) {
        term variable = move_parameters(s->sys, m)[i].variable;
        sort of = sort_of(s->sys->terms, variable);
        interval_set set = guard_solve(&it->reader, m->guard, variable, &it->open);
        if (set.count == 0)
            return i == 0 ? ANSWER_UNSAT : ANSWER_UNKNOWN;
        bool is_ordered = how == VALUES_MIN || how == VALUES_MAX;
        if (of > SORT_INT && integers_count(set) > (is_ordered ? 1 : it->reader.named.count))
            return ANSWER_UNKNOWN;
        set = with_ends(&it->reader.results, set, &s->chooser.order);
        if (set.count == 0)
            return ANSWER_UNKNOWN;
        int64_t member = pick_member(s, set, how);
        s->row.items[i] = value_copy(&s->chosen, guard_value(&it->reader, of, member));
        model_set(it->values, variable, s->row.items[i]);
        term_map_unset(&it->open, variable);
    }
    if (model_holds(it->values, m->guard))
        return ANSWER_SAT;
    return move_parameter_count(s->sys, m) == 0 ? ANSWER_UNSAT : ANSWER_UNKNOWN;
}

static bool choose_in(stepper *s, const value *state, const move *m, row_request asked)
{
    value_choice how = asked.how;
    interpreter_load(s->tracker.interpreter, state);
    answer picked = pick_row(s, m, how);
    bool is_random = how == VALUES_RANDOM || how == VALUES_BOUNDARY;
    for (uint32_t i = 1; is_random && picked == ANSWER_UNKNOWN && i < MAX_DRAWS; i++)
        picked = pick_row(s, m, how);
    return picked == ANSWER_UNKNOWN ? solve_row(s, state, m, asked) : picked == ANSWER_SAT;
}

static bool row_is_better(stepper *s, uint32_t count, value_choice how)
{
    for (uint32_t i = 0; i < count; i++) {
        int order = value_compare(&s->chosen, s->row.items[i], s->best.items[i]);
        if (order != 0)
            return (order > 0) == (how == VALUES_MAX);
    }
    return false;
}

static void fail_if_in_doubt(stepper *s, uncertainty d)
{
    if (!doubt_remains(d))
        return;
    s->reason.length = 0;
    doubt_write(&s->reason, s->sys, d);
    env_fail(s->pool->env, FAILURE_LIMIT, "cannot decide: %s", text_string(&s->reason));
}

bool stepper_choose(stepper *s, uint32_t transition_index, value_choice how, const value **row)
{
    const transition *t = &s->sys->transitions.items[transition_index];
    if (t->moves.count == 0 || move_is_hidden(s->sys, &s->sys->moves.items[t->moves.items[0]]))
        return false;
    const move *m = &s->sys->moves.items[t->moves.items[0]];
    uint32_t count = move_parameter_count(s->sys, m);
    vec_extend(s->pool, &s->row, count + 1);
    vec_extend(s->pool, &s->best, count + 1);
    arena_clear(&s->chosen);
    const layer *l = present(s);
    uint32_t first = l->count > 1 ? (uint32_t)rng_below(&s->chooser.random, l->count) : 0;
    bool found = false;
    for (uint32_t i = 0; i < l->count && (!found || how == VALUES_MIN || how == VALUES_MAX); i++) {
        const value *state = layer_state(&s->tracker, l, (first + i) % l->count);
        if (!state_allows(s->sys, state, m) || !choose_in(s, state, m, (row_request){.how = how}))
            continue;
        if (!found || row_is_better(s, count, how))
            memcpy(s->best.items, s->row.items, count * sizeof(value));
        found = true;
    }
    /* Choices keep within the model's types, so what lies past an overflow is no choice. */
    if (!found)
        fail_if_in_doubt(s, (uncertainty){.is_cut_short = l->doubt.is_cut_short});
    *row = s->best.items;
    return found;
}

const value *stepper_choose_for(stepper *s, const value *state, const move *m, value_choice how)
{
    vec_extend(s->pool, &s->row, move_parameter_count(s->sys, m) + 1);
    arena_clear(&s->chosen);
    return choose_in(s, state, m, (row_request){how, NULL, true}) ? s->row.items : NULL;
}

const value *stepper_choose_near(stepper *s, const value *state, const move *m, const value *wanted)
{
    arena_clear(&s->chosen);
    return solve_row(s, state, m, (row_request){VALUES_MIN, wanted, true}) ? s->row.items : NULL;
}

/* ---- Steps ---- */

static layer *spare_layer(stepper *s)
{
    uint32_t next = (s->now + 1) % s->ring_size;
    vec_extend(s->pool, &s->ring, next + 1);
    return &s->ring.items[next];
}

void stepper_restart(stepper *s)
{
    tracker_start(&s->tracker, (hints){0}, spare_layer(s));
    stepper_commit(s);
    s->history = 0;
}

void stepper_reseed(stepper *s, uint64_t seed)
{
    s->chooser.random = rng_seeded(seed, 0);
}

stepper *stepper_new(pool *parent, const transition_system *sys, uint64_t seed)
{
    pool *p = pool_new(parent);
    stepper *s = pool_make(p, stepper);
    *s = (stepper){p,
                   sys,
                   tracker_in(p, sys),
                   {p, sys->terms, rng_seeded(seed, 0), .order = value_order_default(false)},
                   .ring_size = (uint32_t)p->env->options.step_history + 2,
                   .chosen = arena_in(p),
                   .reason = text_in(p),
                   .constants = substitution_in(p, sys->terms)};
    s->tracker.merges_dead_values = true;
    s->tracker.decide = decide;
    s->tracker.context = s;
    stepper_restart(s);
    return s;
}

void stepper_set_order(stepper *s, value_order order)
{
    s->chooser.order = order;
}

const index_vec *stepper_fireable(stepper *s)
{
    s->fireable.count = 0;
    bool unsure = false;
    for (uint32_t i = 0; i < present(s)->count; i++) {
        const value *state = stepper_state(s, i);
        interpreter_load(s->tracker.interpreter, state);
        state_each_move (m, s->sys, state)
            if (!move_is_hidden(s->sys, m) && tracker_can_fire(&s->tracker, state, m, &unsure))
                vec_push(s->pool, &s->fireable, m->parts[0]);
    }
    if (s->fireable.count > 1)
        s->fireable.count = sort_unique(s->fireable.items, s->fireable.count);
    return &s->fireable;
}

tracker *stepper_tracker(stepper *s)
{
    return &s->tracker;
}

const layer *stepper_layer(stepper *s)
{
    /* The ring must not move when the spare is first used. */
    spare_layer(s);
    return present(s);
}

const layer *stepper_preview(stepper *s, const step *next)
{
    layer *after = spare_layer(s);
    tracker_step(&s->tracker, present(s), next, (hints){0}, after);
    return after;
}

void stepper_commit(stepper *s)
{
    s->now = (s->now + 1) % s->ring_size;
    if (s->history + 2 < s->ring_size)
        s->history++;
}

static bool take(stepper *s, step taken)
{
    const layer *next = stepper_preview(s, &taken);
    if (next->count == 0) {
        fail_if_in_doubt(s, next->doubt);
        return false;
    }
    stepper_commit(s);
    return true;
}

bool stepper_step(stepper *s, uint32_t gate_index, const value *row)
{
    return direction_of_gate(s->sys, gate_index) != GATE_HIDDEN &&
           take(s, (step){STEP_VISIBLE, gate_index, .row = row});
}

void stepper_doubt_oversized(stepper *s, uint32_t gate_index, const field *parameter)
{
    take(s, (step){STEP_VISIBLE, gate_index, .oversized = parameter});
}

bool stepper_silence(stepper *s)
{
    return take(s, (step){STEP_SILENCE, .gate = NO_INDEX});
}

bool stepper_back(stepper *s)
{
    if (s->history == 0)
        return false;
    s->history--;
    s->now = (s->now + s->ring_size - 1) % s->ring_size;
    return true;
}

uint32_t stepper_state_count(const stepper *s)
{
    return present(s)->count;
}

const value *stepper_state(const stepper *s, uint32_t index)
{
    return layer_state(&s->tracker, present(s), index);
}
