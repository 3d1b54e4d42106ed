#include "mbt/machines/partial.h"

enum { MAX_PARTIAL_STATES = 64 };

follower follower_in(pool *p, const transition_system *sys)
{
    return (follower){p, sys, interpreter_new(p, sys),
                      .row = pool_array(p, value, sys->state.slots.count),
                      .is_unknown = pool_array(p, bool, sys->state.slots.count)};
}

static bool is_unknown(partial_state state, uint32_t slot_index)
{
    return state.is_unknown && state.is_unknown[slot_index];
}

static bool are_alike(const follower *f, arena *a, partial_state x, partial_state y)
{
    for (uint32_t i = 0; i < f->sys->state.slots.count; i++) {
        if (is_unknown(x, i) != is_unknown(y, i))
            return false;
        if (!is_unknown(x, i) && !value_equal(a, x.row[i], y.row[i]))
            return false;
    }
    return true;
}

void partial_add(follower *f, partial_state state, partial_set *to, arena *a)
{
    uint32_t width = f->sys->state.slots.count;
    vec_each (other, &to->states)
        if (are_alike(f, a, state, *other))
            return;
    if (to->states.count == MAX_PARTIAL_STATES) {
        to->is_full = true;
        return;
    }
    value *row = arena_array(a, value, width);
    bool *unknown = arena_array(a, bool, width);
    for (uint32_t i = 0; i < width; i++) {
        row[i] = value_copy(a, state.row[i]);
        unknown[i] = is_unknown(state, i);
    }
    vec_push(f->pool, &to->states, (partial_state){row, unknown, state.cause});
}

static void load(follower *f, partial_state state, const move *m, const step *taken)
{
    interpreter_load(f->interpreter, state.row);
    term_map_clear(&f->unknown);
    for (uint32_t i = 0; i < f->sys->state.slots.count; i++)
        if (is_unknown(state, i))
            term_map_set(f->pool, &f->unknown, system_variable(f->sys, i), 0);
    if (taken && !taken->oversized) {
        interpreter_give(f->interpreter, m->gate, taken->row);
        return;
    }
    for (uint32_t i = 0; i < move_parameter_count(f->sys, m); i++)
        term_map_set(f->pool, &f->unknown, move_parameters(f->sys, m)[i].variable, 0);
}

static bool may_hold(follower *f, term formula)
{
    return guard_solve(&f->interpreter->reader, formula, NO_TERM, &f->unknown).count > 0;
}

/* Whether a guard may admit a parameter with more elements than its type has room for. */
static bool may_admit_oversized(follower *f, const transition *t, const field *parameter)
{
    const slot *slots = f->sys->gates.items[t->gate].parameters.slots.items + parameter->slot;
    for (uint32_t i = 1; i < parameter->slot_count; i++)
        if (slots[i].kind == SLOT_LENGTH)
            return true; /* any of several lists may be the long one */
    interval_set lengths =
        guard_solve(&f->interpreter->reader, t->guard, slots[0].variable, &f->unknown);
    uint32_t room = parameter->child_count / (parameter->kind == FIELD_MAP ? 2 : 1);
    if (lengths.count == 0)
        return false;
    interval range = intervals_hull(lengths);
    return range.high_end == END_INFINITE || range.high.top > room;
}

static bool may_fire(follower *f, const move *m, const step *taken)
{
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *t = move_part(f->sys, m, i);
        if (!may_hold(f, t->guard) || !may_hold(f, t->unbounded_domain))
            return false;
        if (taken && taken->oversized && !may_admit_oversized(f, t, taken->oversized))
            return false;
    }
    return true;
}

void partial_fire(follower *f, partial_state from, const move *m, const step *taken,
                  partial_set *to, arena *a)
{
    if (to->is_full)
        return;
    interpreter *it = f->interpreter;
    arena_clear(&it->reader.results);
    load(f, from, m, taken);
    if (!may_fire(f, m, taken))
        return;
    for (uint32_t i = 0; i < f->sys->state.slots.count; i++) {
        f->row[i] = from.row[i];
        f->is_unknown[i] = is_unknown(from, i);
    }
    vec_each (u, &m->updates) {
        f->is_unknown[u->slot] = guard_depends(&it->reader, u->value, &f->unknown);
        if (!f->is_unknown[u->slot])
            f->row[u->slot] = model_eval(it->values, u->value);
    }
    vec_each (past, &m->overflows)
        if (may_hold(f, past->condition))
            memset(f->is_unknown + past->first_slot, true, past->slot_count * sizeof(bool));
    partial_add(f, (partial_state){f->row, f->is_unknown, from.cause}, to, a);
}

void partial_step(follower *f, const partial_set *from, const step *taken, partial_set *to,
                  arena *a)
{
    if (from->is_full) {
        partial_add(f, from->states.items[0], to, a);
        to->is_full = true;
        return;
    }
    vec_each (state, &from->states) {
        if (taken->kind != STEP_VISIBLE) {
            partial_add(f, *state, to, a);
            continue;
        }
        state_each_move (m, f->sys, state->row) {
            if (m->gate == taken->gate)
                partial_fire(f, *state, m, taken, to, a);
        }
    }
}

void partial_close_under_hidden_moves(follower *f, partial_set *set, arena *a)
{
    for (uint32_t i = 0; i < set->states.count; i++) {
        partial_state state = set->states.items[i];
        state_each_own_move (m, f->sys, state.row) {
            if (move_is_hidden(f->sys, m))
                partial_fire(f, state, m, NULL, set, a);
        }
    }
}
