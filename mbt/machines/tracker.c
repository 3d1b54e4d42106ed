#include "mbt/machines/tracker.h"

#include "mbt/machines/confluence.h"
#include "mbt/machines/liveness.h"
#include "terms/build.h"

/* Few states are cheap, and those who look at them want to see them all. */
enum { USUAL_EXACT_STATES = 64 };

tracker tracker_in(pool *p, const transition_system *sys)
{
    tracker t = {.pool = p,
                 .sys = sys,
                 .interpreter = interpreter_new(p, sys),
                 .follower = follower_in(p, sys),
                 .takers = taker_finder_in(p, sys),
                 .exact_states = USUAL_EXACT_STATES};
    vec_extend(p, &t.state, sys->state.slots.count);
    vec_extend(p, &t.after, sys->state.slots.count);
    return t;
}

tracker tracker_like(pool *p, const tracker *other)
{
    tracker t = tracker_in(p, other->sys);
    t.keeps_edges = other->keeps_edges;
    t.ignores_overflows = other->ignores_overflows;
    t.exact_states = other->exact_states;
    t.merges_dead_values = other->merges_dead_values;
    t.live = other->live;
    t.decide = other->decide;
    t.context = other->context;
    return t;
}

hints hints_at(const test *t, uint32_t position)
{
    uint32_t end = position;
    while (end < t->steps.count && t->steps.items[end].kind == STEP_HIDDEN)
        end++;
    return (hints){end > position ? t->steps.items + position : NULL, end - position};
}

static void find_live_slots(tracker *t)
{
    term_map slot_of = {0};
    for (uint32_t i = 0; i < t->state.count; i++)
        term_map_set(t->pool, &slot_of, system_variable(t->sys, i), i);
    t->live = live_slots(t->sys, facts_new(t->pool, t->sys->terms), &slot_of, &(term_vec){0});
}

static uint64_t state_hash(tracker *t, const value *state)
{
    if (t->merges_dead_values && !t->live)
        find_live_slots(t);
    uint64_t hash = 0;
    vec_each (owner, &t->sys->machines)
        for (uint32_t i = 0; i < owner->slot_count; i++)
            if (!t->merges_dead_values || t->live[state[owner->slot].number.top][i])
                hash = hash_mix(hash, value_hash(state[owner->slot + i]));
    return hash;
}

uint64_t layer_hash(tracker *t, const layer *l)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < l->count; i++)
        sum += state_hash(t, layer_state(t, l, i));
    return sum;
}

bool tracker_is_dead(tracker *t, const value *state, uint32_t slot_index)
{
    if (!t->live)
        find_live_slots(t);
    vec_each (owner, &t->sys->machines)
        if (slot_index - owner->slot < owner->slot_count)
            return !t->live[state[owner->slot].number.top][slot_index - owner->slot];
    return false;
}

static bool states_equal(tracker *t, layer *l, const value *x, const value *y)
{
    bool merges = t->merges_dead_values && l->count >= t->exact_states;
    for (uint32_t i = 0; i < t->state.count; i++)
        if (!value_equal(&l->memory, x[i], y[i]) && !(merges && tracker_is_dead(t, x, i)))
            return false;
    return true;
}

/* The index of `after` in the layer, or NO_INDEX if that is full. Most layers have one state, so
 * the first is not hashed. */
static uint32_t add_state(tracker *t, layer *l)
{
    const value *state = t->after.items;
    if (l->count > 0 && states_equal(t, l, state, layer_state(t, l, 0)))
        return 0;
    uint64_t hash = l->count > 0 ? state_hash(t, state) : 0;
    map_cursor c = map_find(&t->seen, hash);
    for (uint32_t i; (i = map_next(&c)) != MAP_NONE;)
        if (states_equal(t, l, state, layer_state(t, l, i)))
            return i;
    if (l->count == (uint32_t)t->sys->terms->env->options.tracked_states) {
        l->doubt.is_cut_short = true;
        return NO_INDEX;
    }
    if (l->count > 0)
        map_add(t->pool, &t->seen, hash, l->count);
    vec_reserve(t->pool, &l->cells, (size_t)l->cells.count + t->after.count);
    for (uint32_t i = 0; i < t->after.count; i++)
        l->cells.items[l->cells.count++] = value_copy(&l->memory, state[i]);
    return l->count++;
}

/* Adds the state after an action, for which the interpreter has been given the state and row.
 * Returns its index, as `add_state` does. */
static uint32_t add_outcome(tracker *t, const value *state, layer_edge edge, layer *to)
{
    memcpy(t->after.items, state, t->after.count * sizeof *state);
    if (edge.action.move != NO_INDEX)
        interpreter_advance(t->interpreter, &t->sys->moves.items[edge.action.move], &to->memory,
                            t->after.items);
    edge.to = add_state(t, to);
    if (!t->keeps_edges || edge.to == NO_INDEX)
        return edge.to;
    uint32_t count = gate_width(t->sys, action_gate(t->sys, edge.action));
    value *row = arena_array(&to->memory, value, count);
    for (uint32_t i = 0; i < count; i++)
        row[i] = value_copy(&to->memory, edge.row[i]);
    edge.row = row;
    vec_push(t->pool, &to->edges, edge);
    return edge.to;
}

uncertainty tracker_find_overflow(tracker *t, const value *state, const move *m)
{
    uncertainty found = {0};
    move unbounded = *m;
    vec_each (past, &m->overflows) {
        if (t->ignores_overflows || found.overflow.variable)
            break;
        unbounded.guard = past->condition;
        if (tracker_can_fire(t, state, &unbounded, &found.is_cut_short))
            found.overflow = *past;
    }
    return found;
}

static void go_past_bound(tracker *t, const value *state, const move *m, const step *taken,
                          overflow cause, layer *to)
{
    partial_fire(&t->follower, (partial_state){state, NULL, cause}, m, taken, &to->partial,
                 &to->memory);
}

/* Adds the outcomes of a move with every row, from a state of the same layer. */
static void fire_freely(tracker *t, uint32_t from, uint32_t move_index, hints next, layer *l)
{
    interpreter *it = t->interpreter;
    const move *m = &t->sys->moves.items[move_index];
    layer_edge edge = {from, NO_INDEX, action_move(move_index, TRUE_TERM), NULL};
    for (uint32_t i = 0; i < next.count && m->gate != NO_INDEX; i++) {
        if (next.steps[i].gate != m->gate)
            continue;
        edge.row = next.steps[i].row;
        interpreter_give(it, m->gate, edge.row);
        if (model_holds(it->values, m->guard))
            add_outcome(t, t->state.items, edge, l);
    }
    interpreter_open(it, m);
    while ((edge.row = interpreter_next(it)))
        add_outcome(t, t->state.items, edge, l);
    l->doubt.is_cut_short |= it->incomplete;
    uncertainty past = tracker_find_overflow(t, t->state.items, m);
    l->doubt.is_cut_short |= past.is_cut_short;
    if (past.overflow.variable)
        go_past_bound(t, t->state.items, m, NULL, past.overflow, l);
}

/* Takes a confluent move from the loaded state. False if the other moves are needed too: there is
 * none, or it closes a circle of such moves, which would put the others off for ever. */
static bool take_confluent_move(tracker *t, uint32_t from, layer *l)
{
    uint32_t move_index = confluent_move(t->interpreter, t->state.items);
    if (move_index == NO_INDEX)
        return false;
    layer_edge edge = {from, NO_INDEX, action_move(move_index, TRUE_TERM), NULL};
    uint32_t successor = add_outcome(t, t->state.items, edge, l);
    uint32_t end = successor;
    for (; end < from; end = t->only_successor.items[end])
        env_charge(t->pool->env, 1);
    if (end == from)
        return false;
    t->only_successor.items[from] = successor;
    l->is_reduced = true;
    return true;
}

static void close_under_hidden_moves(tracker *t, hints next, layer *l)
{
    uint32_t limit = (uint32_t)t->sys->terms->env->options.tracked_states;
    t->only_successor.count = 0;
    for (uint32_t i = 0; i < l->count && !(l->count == limit && l->doubt.is_cut_short); i++) {
        vec_push(t->pool, &t->only_successor, NO_INDEX);
        memcpy(t->state.items, layer_state(t, l, i), t->state.count * sizeof(value));
        bool reduces = t->sys->machines.count > 1 && l->count >= t->exact_states;
        if (reduces) {
            interpreter_load(t->interpreter, t->state.items);
            if (take_confluent_move(t, i, l))
                continue;
        }
        bool is_loaded = reduces;
        state_each_own_move (m, t->sys, t->state.items) {
            if (!move_is_hidden(t->sys, m))
                continue;
            if (!is_loaded)
                interpreter_load(t->interpreter, t->state.items);
            is_loaded = true;
            fire_freely(t, i, *m_index, next, l);
        }
    }
    partial_close_under_hidden_moves(&t->follower, &l->partial, &l->memory);
    if (l->partial.states.count > 0)
        l->doubt.overflow = l->partial.states.items[0].cause;
}

static void empty_layer(tracker *t, layer *l)
{
    if (!l->memory.pool)
        l->memory = arena_in(t->pool);
    arena_clear(&l->memory);
    l->count = l->cells.count = l->edges.count = l->partial.states.count = 0;
    l->partial.is_full = l->is_reduced = false;
    l->doubt = (uncertainty){0};
    if (t->seen.count > 0)
        map_free(t->pool, &t->seen);
}

void tracker_start(tracker *t, hints next, layer *to)
{
    empty_layer(t, to);
    for (uint32_t i = 0; i < t->after.count; i++)
        t->after.items[i] = value_of_constant(t->sys->terms, t->sys->initial.items[i]);
    add_state(t, to);
    close_under_hidden_moves(t, next, to);
}

void tracker_listen(tracker *t, const value *state, uint32_t max_edges, layer *to)
{
    empty_layer(t, to);
    memcpy(t->after.items, state, t->after.count * sizeof *state);
    add_state(t, to);
    for (uint32_t i = 0; i < to->count && !doubt_remains(to->doubt); i++) {
        memcpy(t->state.items, layer_state(t, to, i), t->state.count * sizeof(value));
        interpreter_load(t->interpreter, t->state.items);
        state_each_own_move (m, t->sys, t->state.items) {
            const transition *first = move_part(t->sys, m, 0);
            bool changes_nothing =
                m->part_count == 1 && first->source == first->target && first->updates.count == 0;
            if (!changes_nothing)
                fire_freely(t, i, *m_index, (hints){0}, to);
        }
        to->doubt.is_cut_short |= to->edges.count > max_edges || to->partial.states.count > 0;
    }
}

bool tracker_can_fire(tracker *t, const value *state, const move *m, bool *unsure)
{
    interpreter_open(t->interpreter, m);
    if (interpreter_next(t->interpreter))
        return true;
    if (t->interpreter->incomplete && t->decide)
        return t->decide(t->context, state, m);
    *unsure |= t->interpreter->incomplete;
    return false;
}

static void add_doubt(uncertainty *all, uncertainty more)
{
    all->is_cut_short |= more.is_cut_short;
    if (!all->overflow.variable)
        all->overflow = more.overflow;
}

bool tracker_is_blocked(tracker *t, const value *state, const move *m, uncertainty *why)
{
    uncertainty own = {0};
    if (tracker_can_fire(t, state, m, &own.is_cut_short))
        return false;
    add_doubt(&own, tracker_find_overflow(t, state, m));
    add_doubt(why, own);
    return !doubt_remains(own);
}

static bool is_quiescent(tracker *t, const value *state, uncertainty *why)
{
    uncertainty all = {0};
    state_each_own_move (m, t->sys, state) {
        uncertainty own = {0};
        if (!tracker_is_blocked(t, state, m, &own) && !doubt_remains(own))
            return false;
        add_doubt(&all, own);
    }
    add_doubt(why, all);
    return !doubt_remains(all);
}

static void keep_silent(tracker *t, const value *state, uint32_t index, layer *to)
{
    uncertainty why = {0};
    if (is_quiescent(t, state, &why))
        add_outcome(t, state, (layer_edge){index, 0, action_check(TRUE_TERM), NULL}, to);
    to->doubt.is_cut_short |= why.is_cut_short;
    if (why.overflow.variable)
        partial_add(&t->follower, (partial_state){state, NULL, why.overflow}, &to->partial,
                    &to->memory);
}

static void take_oversized(tracker *t, const value *state, const step *taken, layer *to)
{
    state_each_move (m, t->sys, state) {
        overflow cause = {taken->oversized->name, m->parts[0], .condition = TRUE_TERM};
        if (m->gate == taken->gate)
            go_past_bound(t, state, m, taken, cause, to);
    }
}

/* Whether the move fires with the given row. If it overflows instead, `to` gets what may follow. */
static bool takes_step(tracker *t, const value *state, const move *m, const step *taken, layer *to)
{
    if (m->gate != taken->gate || !state_allows(t->sys, state, m))
        return false;
    if (model_holds(t->interpreter->values, m->guard))
        return true;
    vec_each (past, &m->overflows)
        if (taken->kind == STEP_VISIBLE && !t->ignores_overflows &&
            model_holds(t->interpreter->values, past->condition))
            go_past_bound(t, state, m, taken, *past, to);
    return false;
}

static void step_from(tracker *t, const value *state, uint32_t index, const step *taken, layer *to)
{
    interpreter *it = t->interpreter;
    interpreter_load(it, state);
    if (taken->kind == STEP_SILENCE) {
        keep_silent(t, state, index, to);
        return;
    }
    if (taken->oversized) {
        take_oversized(t, state, taken, to);
        return;
    }
    interpreter_give(it, taken->gate, taken->row);
    vec_each (owner, &t->sys->machines) {
        uint32_t at = (uint32_t)state[owner->slot].number.top;
        const index_vec *takers = find_takers(&t->takers, at, taken->gate, it->values);
        vec_each (taker, takers) {
            if (!takes_step(t, state, &t->sys->moves.items[*taker], taken, to))
                continue;
            if (taken->kind == STEP_UNSPECIFIED)
                return;
            layer_edge edge = {index, 0, action_move(*taker, TRUE_TERM), taken->row};
            add_outcome(t, state, edge, to);
        }
    }
    action refusal = {NO_INDEX, taken->gate, TRUE_TERM};
    if (taken->kind == STEP_UNSPECIFIED)
        add_outcome(t, state, (layer_edge){index, 0, refusal, taken->row}, to);
}

void tracker_step(tracker *t, const layer *from, const step *taken, hints next, layer *to)
{
    empty_layer(t, to);
    to->doubt.is_cut_short = from->doubt.is_cut_short;
    to->is_reduced = from->is_reduced;
    partial_step(&t->follower, &from->partial, taken, &to->partial, &to->memory);
    for (uint32_t i = 0; i < from->count; i++)
        step_from(t, layer_state(t, from, i), i, taken, to);
    close_under_hidden_moves(t, next, to);
}

void doubt_write(text *out, const transition_system *sys, uncertainty d)
{
    if (d.overflow.variable)
        text_format(out, "%s would take %s past the bounds of its type",
                    sys->transitions.items[d.overflow.transition].name, d.overflow.variable);
    else
        text_format(out,
                    "there are more states or values to try than the option tracked-states "
                    "allows (%d)",
                    sys->terms->env->options.tracked_states);
}
