#include "mbt/machines/tracker.h"

#include "terms/build.h"

tracker tracker_in(pool *p, const transition_system *sys)
{
    tracker t = {.pool = p, .sys = sys, .interpreter = interpreter_new(p, sys)};
    vec_extend(p, &t.state, sys->state.slots.count);
    vec_extend(p, &t.after, sys->state.slots.count);
    return t;
}

hints hints_at(const test *t, uint32_t position)
{
    uint32_t end = position;
    while (end < t->steps.count && t->steps.items[end].kind == STEP_HIDDEN)
        end++;
    return (hints){end > position ? t->steps.items + position : NULL, end - position};
}

static uint64_t state_hash(const tracker *t, const value *state)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < t->state.count; i++)
        hash = hash_mix(hash, value_hash(state[i]));
    return hash;
}

static bool states_equal(const tracker *t, arena *a, const value *x, const value *y)
{
    for (uint32_t i = 0; i < t->state.count; i++)
        if (!value_equal(a, x[i], y[i]))
            return false;
    return true;
}

/* The index of `after` in the layer, or NO_INDEX if that is full. Most layers have one state, so
 * the first is not hashed. */
static uint32_t add_state(tracker *t, layer *l)
{
    const value *state = t->after.items;
    if (l->count > 0 && states_equal(t, &l->memory, state, layer_state(t, l, 0)))
        return 0;
    uint64_t hash = l->count > 0 ? state_hash(t, state) : 0;
    map_cursor c = map_find(&t->seen, hash);
    for (uint32_t i; (i = map_next(&c)) != MAP_NONE;)
        if (states_equal(t, &l->memory, state, layer_state(t, l, i)))
            return i;
    if (l->count == (uint32_t)t->sys->terms->env->options.tracked_states) {
        l->incomplete = true;
        return NO_INDEX;
    }
    if (l->count > 0)
        map_add(t->pool, &t->seen, hash, l->count);
    vec_reserve(t->pool, &l->cells, (size_t)l->cells.count + t->after.count);
    for (uint32_t i = 0; i < t->after.count; i++)
        l->cells.items[l->cells.count++] = value_copy(&l->memory, state[i]);
    return l->count++;
}

/* Adds the state after an action, for which the interpreter has been given the state and row. */
static void add_outcome(tracker *t, const value *state, layer_edge edge, layer *to)
{
    memcpy(t->after.items, state, t->after.count * sizeof *state);
    if (edge.action.move != NO_INDEX)
        interpreter_advance(t->interpreter, &t->sys->moves.items[edge.action.move], &to->memory,
                            t->after.items);
    edge.to = add_state(t, to);
    if (!t->keeps_edges || edge.to == NO_INDEX)
        return;
    uint32_t gate_index = action_gate(t->sys, edge.action);
    uint32_t count =
        gate_index == NO_INDEX ? 0 : t->sys->gates.items[gate_index].parameters.slots.count;
    value *row = arena_array(&to->memory, value, count);
    for (uint32_t i = 0; i < count; i++)
        row[i] = value_copy(&to->memory, edge.row[i]);
    edge.row = row;
    vec_push(t->pool, &to->edges, edge);
}

static void fire_hidden(tracker *t, uint32_t from, uint32_t move_index, hints next, layer *l)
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
    l->incomplete |= it->incomplete;
}

static void close_under_hidden_moves(tracker *t, hints next, layer *l)
{
    uint32_t limit = (uint32_t)t->sys->terms->env->options.tracked_states;
    for (uint32_t i = 0; i < l->count && !(l->count == limit && l->incomplete); i++) {
        bool is_loaded = false;
        memcpy(t->state.items, layer_state(t, l, i), t->state.count * sizeof(value));
        state_each_move(m, t->sys, t->state.items)
        {
            if (!move_is_hidden(t->sys, m))
                continue;
            if (!is_loaded)
                interpreter_load(t->interpreter, t->state.items);
            is_loaded = true;
            fire_hidden(t, i, *m_index, next, l);
        }
    }
}

static void empty_layer(tracker *t, layer *l)
{
    if (!l->memory.pool)
        l->memory = arena_in(t->pool);
    arena_clear(&l->memory);
    l->count = l->cells.count = l->edges.count = 0;
    l->incomplete = false;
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

static bool is_quiescent(tracker *t, const value *state, bool *unsure)
{
    bool is_doubtful = false;
    state_each_move(m, t->sys, state) if ((m->gate == NO_INDEX ||
                                           t->sys->gates.items[m->gate].direction != GATE_INPUT) &&
                                          tracker_can_fire(t, state, m, &is_doubtful)) return false;
    *unsure |= is_doubtful;
    return !is_doubtful;
}

static void step_from(tracker *t, const value *state, uint32_t index, const step *taken, layer *to)
{
    interpreter *it = t->interpreter;
    interpreter_load(it, state);
    if (taken->kind == STEP_SILENCE) {
        if (is_quiescent(t, state, &to->incomplete))
            add_outcome(t, state, (layer_edge){index, 0, action_check(TRUE_TERM), NULL}, to);
        return;
    }
    interpreter_give(it, taken->gate, taken->row);
    state_each_move(m, t->sys, state)
    {
        if (m->gate != taken->gate || !model_holds(it->values, m->guard))
            continue;
        if (taken->kind == STEP_UNSPECIFIED)
            return;
        add_outcome(t, state, (layer_edge){index, 0, action_move(*m_index, TRUE_TERM), taken->row},
                    to);
    }
    action refusal = {NO_INDEX, taken->gate, TRUE_TERM};
    if (taken->kind == STEP_UNSPECIFIED)
        add_outcome(t, state, (layer_edge){index, 0, refusal, taken->row}, to);
}

void tracker_step(tracker *t, const layer *from, const step *taken, hints next, layer *to)
{
    empty_layer(t, to);
    to->incomplete = from->incomplete;
    for (uint32_t i = 0; i < from->count; i++)
        step_from(t, layer_state(t, from, i), i, taken, to);
    close_under_hidden_moves(t, next, to);
}
