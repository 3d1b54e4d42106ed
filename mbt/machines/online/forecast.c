#include "mbt/machines/online/forecast.h"

enum {
    MAX_FORECAST_MOVES = 64,
    MAX_FORECAST_STATES = 4,
    MAX_VALUE_CLASS = 16, /* longer lists and later labels count as one */
};

forecaster forecaster_of(dialogue *d)
{
    forecaster f = {d, .memory = arena_in(d->pool)};
    vec_extend(d->pool, &f.state, d->sys->state.slots.count);
    vec_extend(d->pool, &f.after, d->sys->state.slots.count);
    return f;
}

static uint64_t rough_value(const slot *of, value v)
{
    if (v.kind != VALUE_NUMBER)
        return v.index > 0;
    if (of->kind != SLOT_ENUM && of->kind != SLOT_LENGTH)
        return (uint64_t)num_sign(v.number);
    return v.number.top < MAX_VALUE_CLASS ? (uint64_t)v.number.top : MAX_VALUE_CLASS;
}

static void add_move(forecaster *f, uint32_t move_index)
{
    const dialogue *d = f->dialogue;
    if (move_index == NO_INDEX)
        return;
    vec_push(d->pool, &f->effects, hash_mix(1, map_pair(f->last_move, move_index)));
    if (!move_is_hidden(d->sys, &d->sys->moves.items[move_index]))
        f->last_move = move_index;
}

/* Only what lasts counts, and not the variables that carry a request to its answer. */
static void add_changes(forecaster *f, const value *before, const value *after)
{
    const dialogue *d = f->dialogue;
    model *values = d->tracker->interpreter->values;
    interpreter_load(d->tracker->interpreter, after);
    for (uint32_t i = 0; i < f->state.count; i++) {
        const slot *changed = &d->sys->state.slots.items[i];
        if (value_equal(&f->memory, before[i], after[i]) || tracker_is_dead(d->tracker, after, i) ||
            !model_holds(values, changed->in_use))
            continue;
        f->changes_state = true;
        uint64_t change = hash_mix(2, map_pair(f->last_move, i));
        vec_push(d->pool, &f->effects, hash_mix(change, rough_value(changed, after[i])));
    }
}

static bool may_overflow(tracker *t, const value *state)
{
    state_each_own_move (m, t->sys, state) {
        if (tracker_find_overflow(t, state, m).overflow.variable)
            return true;
    }
    return false;
}

/* The interpreter is left with its row. */
static uint32_t first_own_move(tracker *t, const value *state)
{
    state_each_own_move (m, t->sys, state) {
        interpreter_open(t->interpreter, m);
        if (interpreter_next(t->interpreter))
            return *m_index;
    }
    return NO_INDEX;
}

/* Follows one run of outputs and hidden moves. */
static bool stays_in_bounds(forecaster *f, const value *start, bool keeps_effects)
{
    tracker *t = f->dialogue->tracker;
    size_t size = f->state.count * sizeof(value);
    memcpy(f->state.items, start, size);
    memcpy(f->after.items, start, size);
    for (uint32_t i = 0; i < MAX_FORECAST_MOVES; i++) {
        interpreter_load(t->interpreter, f->state.items);
        if (may_overflow(t, f->state.items))
            return false;
        uint32_t next = first_own_move(t, f->state.items);
        if (next == NO_INDEX)
            break;
        const move *m = &t->sys->moves.items[next];
        interpreter_advance(t->interpreter, m, &f->memory, f->after.items);
        if (keeps_effects)
            add_move(f, next);
        memcpy(f->state.items, f->after.items, size);
    }
    return true;
}

static void mark_served(forecaster *f, const layer *l, bool by_hidden_moves)
{
    const transition_system *sys = f->dialogue->sys;
    vec_each (edge, &l->edges) {
        uint32_t move_index = edge->action.move;
        bool is_hidden =
            move_index != NO_INDEX && move_is_hidden(sys, &sys->moves.items[move_index]);
        if (is_hidden == by_hidden_moves)
            f->is_served.items[edge->from] = true;
    }
}

static bool is_taken_everywhere(forecaster *f, const layer *before, const layer *after)
{
    f->is_served.count = 0;
    vec_extend(f->dialogue->pool, &f->is_served, before->count);
    mark_served(f, before, true);
    mark_served(f, after, false);
    vec_each (is_served, &f->is_served)
        if (!*is_served)
            return false;
    return true;
}

input_risk forecast_input(forecaster *f, const step *input)
{
    dialogue *d = f->dialogue;
    const layer *before = stepper_layer(d->stepper);
    const layer *after = stepper_preview(d->stepper, input);
    arena_clear(&f->memory);
    f->effects.count = 0;
    f->changes_state = false;
    if (after->count == 0)
        return INPUT_REFUSED;
    const layer_edge *first = &after->edges.items[0];
    f->last_move = NO_INDEX;
    add_move(f, first->action.move);
    if (after->doubt.overflow.variable)
        return INPUT_OVERFLOWS;
    for (uint32_t i = 0; i < after->count && i < MAX_FORECAST_STATES; i++) {
        if (!stays_in_bounds(f, layer_state(d->tracker, after, i), i == 0))
            return INPUT_OVERFLOWS;
        if (i == 0)
            add_changes(f, layer_state(d->tracker, before, first->from), f->state.items);
    }
    return is_taken_everywhere(f, before, after) ? INPUT_SAFE : INPUT_UNSURE;
}
