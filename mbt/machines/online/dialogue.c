#include "mbt/machines/online/dialogue.h"

#include "mbt/machines/online/crossing.h"

/* A model may allow outputs without end. */
enum { MAX_OUTPUTS_IN_A_ROW = 1000, MAX_OUTPUTS_BEFORE_RESET = 100000 };

static const step SILENT_STEP = {STEP_SILENCE, NO_INDEX, .move = NO_INDEX};

dialogue *dialogue_new(pool *p, const transition_system *sys, system_link link, uint64_t seed)
{
    dialogue *d = pool_make(p, dialogue);
    *d = (dialogue){p, sys, link, stepper_new(p, sys, seed), .memory = arena_in(p)};
    d->tracker = stepper_tracker(d->stepper);
    d->tracker->keeps_edges = true;
    d->tracker->exact_states = 0;
    return d;
}

step step_copy(arena *a, const transition_system *sys, step s)
{
    if (!s.row)
        return s;
    value *row = arena_array(a, value, step_width(sys, &s) + 1);
    for (uint32_t i = 0; i < step_width(sys, &s); i++)
        row[i] = value_copy(a, s.row[i]);
    s.row = row;
    return s;
}

bool slots_are_alike(const term_store *ts, const slot *x, const slot *y, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (sort_of(ts, x[i].variable) != sort_of(ts, y[i].variable) || x[i].kind != y[i].kind ||
            x[i].label_count != y[i].label_count || x[i].places != y[i].places)
            return false;
    return true;
}

bool dialogue_begin(dialogue *d)
{
    bool is_ready = !d->needs_recovery || d->link.recover(d->link.context);
    d->needs_recovery = true;
    stepper_restart(d->stepper);
    arena_clear(&d->memory);
    map_clear(&d->states_since_input);
    d->status = is_ready ? TALK_GOES_ON : TALK_TROUBLE;
    d->awaits_reset = !is_ready;
    d->observed.steps.count = d->log.steps.count = d->sent.count = d->outputs_since_input = 0;
    d->has_early_input = d->has_borrowed = false;
    return is_ready;
}

bool layer_may_output(tracker *t, const layer *l)
{
    for (uint32_t i = 0; i < l->count; i++) {
        const value *state = layer_state(t, l, i);
        bool is_loaded = false;
        state_each_own_move (m, t->sys, state) {
            if (move_is_hidden(t->sys, m))
                continue;
            if (!is_loaded)
                interpreter_load(t->interpreter, state);
            is_loaded = true;
            if (!tracker_is_blocked(t, state, m, &(uncertainty){0}))
                return true;
        }
    }
    return doubt_remains(l->doubt);
}

static void follow_log_again(dialogue *d)
{
    stepper_restart(d->stepper);
    vec_each (s, &d->log.steps) {
        stepper_preview(d->stepper, s);
        stepper_commit(d->stepper);
    }
}

static void take_observation(dialogue *d, step seen)
{
    vec_push(d->pool, &d->observed.steps, seen);
    vec_push(d->pool, &d->log.steps, seen);
    const layer *after = stepper_preview(d->stepper, &seen);
    d->doubt = after->doubt;
    if (after->count > 0) {
        stepper_commit(d->stepper);
    } else if (doubt_remains(after->doubt)) {
        d->status = TALK_OPEN;
    } else if (!d->has_early_input) {
        d->status = TALK_REJECTED;
    } else {
        d->status = explain_by_crossing(d);
        if (dialogue_goes_on(d))
            follow_log_again(d);
    }
}

static void take_trouble(dialogue *d)
{
    d->status = d->has_early_input && may_have_crossed(d) ? TALK_CROSSED : TALK_TROUBLE;
}

static heard hear(dialogue *d, awaited what)
{
    step output = {STEP_VISIBLE, NO_INDEX, .move = NO_INDEX};
    heard result = d->link.receive(d->link.context, what, &d->memory, &output);
    if (result == HEARD_TROUBLE) {
        take_trouble(d);
    } else if (result == HEARD_OUTPUT) {
        d->outputs_since_input++;
        take_observation(d, output);
    } else if (result == HEARD_NOTHING && what != AWAIT_NOTHING) {
        take_observation(d, SILENT_STEP);
    }
    return result;
}

static bool has_come_full_circle(dialogue *d)
{
    uint64_t states = layer_hash(d->tracker, stepper_layer(d->stepper));
    bool is_known = map_get(&d->states_since_input, states) != MAP_NONE;
    map_put(d->pool, &d->states_since_input, states, 0);
    return is_known;
}

static bool ends_with_silence(const dialogue *d)
{
    return d->log.steps.count > 0 && vec_last(&d->log.steps).kind == STEP_SILENCE;
}

void dialogue_listen(dialogue *d, uint32_t most)
{
    map_clear(&d->states_since_input);
    for (uint32_t i = 0; i < most && i < MAX_OUTPUTS_IN_A_ROW && dialogue_goes_on(d); i++) {
        if (ends_with_silence(d) || !layer_may_output(d->tracker, stepper_layer(d->stepper))) {
            hear(d, AWAIT_NOTHING);
            return;
        }
        if (most == ALL_OUTPUTS && has_come_full_circle(d))
            return;
        bool may_be_silent = stepper_preview(d->stepper, &SILENT_STEP)->count > 0;
        hear(d, may_be_silent ? AWAIT_OPTIONAL : AWAIT_OUTPUT);
    }
}

void dialogue_send(dialogue *d, const step *input)
{
    const layer *before = stepper_layer(d->stepper);
    bool is_early = !ends_with_silence(d) && layer_may_output(d->tracker, before);
    cue sent = {step_copy(&d->memory, d->sys, *input),
                is_early ? d->outputs_since_input : ALL_OUTPUTS,
                .states = layer_hash(d->tracker, before)};
    const layer *after = stepper_preview(d->stepper, &sent.input);
    if (sent.input.move == NO_INDEX)
        sent.input.move = after->edges.items[0].action.move;
    stepper_commit(d->stepper);
    vec_push(d->pool, &d->sent, sent);
    vec_push(d->pool, &d->observed.steps, sent.input);
    vec_push(d->pool, &d->log.steps, sent.input);
    d->outputs_since_input = 0;
    d->has_early_input |= is_early;
    if (!d->link.send(d->link.context, &sent.input))
        take_trouble(d);
}

void dialogue_end(dialogue *d)
{
    dialogue_listen(d, ALL_OUTPUTS);
    d->awaits_reset = dialogue_goes_on(d);
    if (d->awaits_reset && !d->link.send(d->link.context, NULL))
        take_trouble(d);
    for (uint32_t i = 0; i < MAX_OUTPUTS_BEFORE_RESET && dialogue_goes_on(d); i++) {
        if (hear(d, AWAIT_RESET) == HEARD_RESET) {
            d->status = TALK_PASSED;
            d->needs_recovery = false;
        }
    }
    if (dialogue_goes_on(d))
        d->status = TALK_PASSED;
}
