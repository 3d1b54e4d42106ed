#include "mbt/machines/stepper.h"

#include "base/sort.h"
#include "mbt/machines/edges.h"
#include "mbt/machines/tracker.h"
#include "terms/build.h"

/* Draws from each parameter's own range, before the solver is asked for values that fit together.
 */
enum { MAX_DRAWS = 8 };

struct stepper {
    pool *pool;
    const transition_system *sys;
    tracker tracker;
    rng random;
    value_order order;
    vec(layer) ring; /* the history, the present, and a spare for the step being tried */
    uint32_t ring_size, now, history;
    index_vec fireable;
    value_vec row, best;
    arena chosen;
    text reason;

    solver *solver; /* made when a guard first needs it */
    optimizer *optimizer;
    substitution constants;
};

static const layer *present(const stepper *s)
{
    return &s->ring.items[s->now];
}

static value_order order_for(stepper *s, value_choice how)
{
    bool is_random = how == VALUES_BOUNDARY || how == VALUES_RANDOM;
    value_order order = s->order;
    order.greatest = is_random ? rng_flip(&s->random) : how == VALUES_MAX;
    return order;
}

/* ---- Values from the solver ---- */

static bool takes_strings(const stepper *s, const move *m)
{
    for (uint32_t i = 0; i < move_parameter_count(s->sys, m); i++)
        if (sort_of(s->sys->terms, move_parameters(s->sys, m)[i].variable) == SORT_STRING)
            return true;
    return false;
}

static model *solve_asserted(stepper *s, const move *m, term guard, value_choice how)
{
    bool is_ordered = how != VALUES_ANY && how != VALUES_RANDOM;
    bool optimizes = is_ordered || takes_strings(s, m);
    solver_randomize(s->solver, how == VALUES_RANDOM ? &s->random : NULL);
    answer found = optimizes ? optimizer_start(s->optimizer, s->solver, NULL, 0)
                             : solver_check(s->solver, NULL, 0);
    if (found == ANSWER_UNKNOWN)
        env_fail(s->pool->env, FAILURE_LIMIT, "cannot decide the guard of %s: %s",
                 move_part(s->sys, m, 0)->name, solver_reason(s->solver));
    if (found == ANSWER_UNSAT)
        return NULL;
    /* The edges of holes are found in this way, and the ends that the guard lacks without it. */
    if (how == VALUES_BOUNDARY && rng_flip(&s->random))
        hug_edges(s->pool, s->sys->terms, s->optimizer, &(term_vec){.items = &guard, .count = 1},
                  s->order.epsilon, &s->random);
    for (uint32_t i = 0; is_ordered && i < move_parameter_count(s->sys, m); i++) {
        value_order order = order_for(s, how);
        optimizer_settle(s->optimizer, move_parameters(s->sys, m)[i].variable, &order);
    }
    if (!optimizes)
        return solver_model(s->solver);
    optimizer_tidy(s->optimizer);
    return optimizer_model(s->optimizer);
}

static bool solve_row(stepper *s, const value *state, const move *m, value_choice how)
{
    term_store *ts = s->sys->terms;
    if (s->solver && solver_scope_count(s->solver) > 0) {
        /* A failure left it with terms that may have died since. */
        solver_free(s->solver);
        s->solver = NULL;
    }
    s->solver = s->solver ? s->solver : solver_new(s->pool, ts);
    s->optimizer = s->optimizer ? s->optimizer : optimizer_new(s->pool, ts);
    solver_push(s->solver);
    terms_mark mark = terms_here(ts);
    substitution_clear(&s->constants);
    for (uint32_t i = 0; i < s->sys->state.slots.count; i++) {
        term variable = system_variable(s->sys, i);
        substitution_bind(&s->constants, variable,
                          value_to_term(ts, sort_of(ts, variable), state[i]));
    }
    term guard = substitute(&s->constants, m->guard);
    solver_assert(s->solver, guard);
    model *found = solve_asserted(s, m, guard, how);
    vec_extend(s->pool, &s->row, move_parameter_count(s->sys, m) + 1);
    for (uint32_t i = 0; found && i < move_parameter_count(s->sys, m); i++)
        s->row.items[i] =
            value_copy(&s->chosen, model_eval(found, move_parameters(s->sys, m)[i].variable));
    solver_pop(s->solver);
    terms_rewind(ts, mark);
    return found != NULL;
}

static bool decide(void *context, const value *state, const move *m)
{
    stepper *s = context;
    arena_mark mark = arena_here(&s->chosen);
    bool can_fire = solve_row(s, state, m, VALUES_ANY);
    arena_rewind(&s->chosen, mark);
    return can_fire;
}

/* ---- Values read off the guard ---- */

/* The set within the order's range on a side where it has no end, if it has members there. Empty if
 * that range is too wide for spans. */
static spans with_ends(arena *a, spans set, const value_order *order)
{
    span first = set.items[0];
    span last = set.items[set.count - 1];
    int64_t low = first.low;
    int64_t high = last.high;
    if ((low == NO_LOW && !span_end_of(num_ceil(a, order->low), &low)) ||
        (high == NO_HIGH && !span_end_of(num_floor(a, order->high), &high)))
        return (spans){0};
    low = low < first.high ? low : first.high;
    high = high > last.low ? high : last.low;
    return spans_meet(a, set, spans_between(a, low, high));
}

static int64_t pick_member(stepper *s, spans set, value_choice how)
{
    if (how == VALUES_RANDOM)
        return spans_member(set, rng_below(&s->random, spans_size(set)));
    if (how == VALUES_BOUNDARY) {
        span piece = set.items[rng_below(&s->random, set.count)];
        return rng_flip(&s->random) ? piece.low : piece.high;
    }
    if (how == VALUES_ANY)
        for (uint32_t i = 0; i < set.count; i++)
            if (set.items[i].high >= 0)
                return set.items[i].low > 0 ? set.items[i].low : 0;
    return how == VALUES_MIN ? set.items[0].low : set.items[set.count - 1].high;
}

/* Picks the parameters one by one. A dead end after the first says nothing about other picks. */
static answer pick_row(stepper *s, const move *m, value_choice how)
{
    interpreter *it = s->tracker.interpreter;
    interpreter_open(it, m);
    for (uint32_t i = 0; i < move_parameter_count(s->sys, m); i++) {
        term variable = move_parameters(s->sys, m)[i].variable;
        sort of = sort_of(s->sys->terms, variable);
        spans set;
        spans_read(&it->reader, it->values, m->guard, variable, &it->open, &set);
        if (set.count == 0)
            return i == 0 ? ANSWER_UNSAT : ANSWER_UNKNOWN;
        bool is_ordered = how == VALUES_MIN || how == VALUES_MAX;
        if (of > SORT_INT && spans_size(set) > (is_ordered ? 1 : it->reader.named.count))
            return ANSWER_UNKNOWN;
        set = with_ends(&it->reader.results, set, &s->order);
        if (set.count == 0)
            return ANSWER_UNKNOWN;
        int64_t member = pick_member(s, set, how);
        s->row.items[i] = value_copy(&s->chosen, span_value(&it->reader, of, member));
        model_set(it->values, variable, s->row.items[i]);
        term_map_unset(&it->open, variable);
    }
    if (model_holds(it->values, m->guard))
        return ANSWER_SAT;
    return move_parameter_count(s->sys, m) == 0 ? ANSWER_UNSAT : ANSWER_UNKNOWN;
}

static bool choose_in(stepper *s, const value *state, const move *m, value_choice how)
{
    interpreter_load(s->tracker.interpreter, state);
    answer picked = pick_row(s, m, how);
    bool is_random = how == VALUES_RANDOM || how == VALUES_BOUNDARY;
    for (uint32_t i = 1; is_random && picked == ANSWER_UNKNOWN && i < MAX_DRAWS; i++)
        picked = pick_row(s, m, how);
    return picked == ANSWER_UNKNOWN ? solve_row(s, state, m, how) : picked == ANSWER_SAT;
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
    uint32_t first = l->count > 1 ? (uint32_t)rng_below(&s->random, l->count) : 0;
    bool found = false;
    for (uint32_t i = 0; i < l->count && (!found || how == VALUES_MIN || how == VALUES_MAX); i++) {
        const value *state = layer_state(&s->tracker, l, (first + i) % l->count);
        if (!state_allows(s->sys, state, m) || !choose_in(s, state, m, how))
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

/* ---- Steps ---- */

static layer *spare_layer(stepper *s)
{
    uint32_t next = (s->now + 1) % s->ring_size;
    vec_extend(s->pool, &s->ring, next + 1);
    return &s->ring.items[next];
}

void stepper_restart(stepper *s)
{
    layer *start = spare_layer(s);
    tracker_start(&s->tracker, (hints){0}, start);
    s->now = (uint32_t)(start - s->ring.items);
    s->history = 0;
}

void stepper_reseed(stepper *s, uint64_t seed)
{
    s->random = rng_seeded(seed, 0);
}

stepper *stepper_new(pool *parent, const transition_system *sys, uint64_t seed)
{
    pool *p = pool_new(parent);
    stepper *s = pool_make(p, stepper);
    *s = (stepper){p,
                   sys,
                   tracker_in(p, sys),
                   rng_seeded(seed, 0),
                   value_order_default(false),
                   .ring_size = (uint32_t)p->env->options.step_history + 2,
                   .chosen = arena_in(p),
                   .reason = text_in(p),
                   .constants = substitution_in(p, sys->terms)};
    s->tracker.decide = decide;
    s->tracker.context = s;
    stepper_restart(s);
    return s;
}

void stepper_set_order(stepper *s, value_order order)
{
    s->order = order;
}

const index_vec *stepper_fireable(stepper *s)
{
    s->fireable.count = 0;
    bool unsure = false;
    for (uint32_t i = 0; i < present(s)->count; i++) {
        const value *state = stepper_state(s, i);
        interpreter_load(s->tracker.interpreter, state);
        state_each_move(m, s->sys, state) if (!move_is_hidden(s->sys, m) &&
                                              tracker_can_fire(&s->tracker, state, m, &unsure))
            vec_push(s->pool, &s->fireable, m->parts[0]);
    }
    if (s->fireable.count > 1)
        s->fireable.count = sort_unique(s->fireable.items, s->fireable.count);
    return &s->fireable;
}

static bool take(stepper *s, step taken)
{
    layer *next = spare_layer(s);
    tracker_step(&s->tracker, present(s), &taken, (hints){0}, next);
    if (next->count == 0) {
        fail_if_in_doubt(s, next->doubt);
        return false;
    }
    s->now = (uint32_t)(next - s->ring.items);
    s->history += s->history + 2 < s->ring_size;
    return true;
}

bool stepper_step(stepper *s, uint32_t gate_index, const value *row)
{
    return s->sys->gates.items[gate_index].direction != GATE_HIDDEN &&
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
