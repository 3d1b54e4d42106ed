#include "mbt/machines/interpreter.h"

/* The values being tried for one parameter. */
typedef struct choice {
    uint32_t slot;
    interval_set members; /* finite */
    const value *named;   /* what they stand for, unless they are numbers */
    uint64_t next;
} choice;

interpreter *interpreter_new(pool *p, const transition_system *sys)
{
    interpreter *it = pool_make(p, interpreter);
    model *values = model_new(p, sys->terms);
    *it = (interpreter){p, sys, values, .reader = guard_reader_in(p, values)};
    return it;
}

void interpreter_load(interpreter *it, const value *state)
{
    env_charge(it->sys->terms->env, it->sys->state.slots.count);
    model_clear(it->values);
    for (uint32_t i = 0; i < it->sys->state.slots.count; i++)
        model_set(it->values, system_variable(it->sys, i), state[i]);
}

void interpreter_give(interpreter *it, uint32_t gate_index, const value *row)
{
    if (gate_index != NO_INDEX)
        vec_each (parameter, &it->sys->gates.items[gate_index].parameters.slots)
            model_set(it->values, parameter->variable, *row++);
}

void interpreter_advance(interpreter *it, const move *m, arena *a, value *state)
{
    vec_each (u, &m->updates)
        state[u->slot] = value_copy(a, model_eval(it->values, u->value));
}

void interpreter_open(interpreter *it, const move *m)
{
    uint32_t count = move_parameter_count(it->sys, m);
    it->move = m;
    it->started = it->incomplete = false;
    it->tries_left = (uint32_t)it->sys->terms->env->options.tracked_states + count;
    it->choices.count = 0;
    vec_extend(it->pool, &it->row, count + 1);
    arena_clear(&it->reader.results);
    term_map_clear(&it->open);
    for (uint32_t i = 0; i < count; i++)
        term_map_set(it->pool, &it->open, move_parameters(it->sys, m)[i].variable, 0);
}

/* One member of each interval: an end, or zero if it has none. */
static interval_set representatives(arena *a, interval_set set)
{
    interval *items = arena_array(a, interval, set.count);
    for (uint32_t i = 0; i < set.count; i++) {
        interval piece = set.items[i];
        num end = piece.low_end != END_INFINITE    ? piece.low
                  : piece.high_end != END_INFINITE ? piece.high
                                                   : NUM_ZERO;
        items[i] = (interval){.low = end, .high = end};
    }
    return (interval_set){items, set.count};
}

/* Makes the choice one among the values that the guard names, and the default for all others. */
static void list_named(interpreter *it, choice *c, sort s)
{
    arena *a = &it->reader.results;
    uint32_t count = it->reader.named.count;
    value *named = arena_array(a, value, count + 1);
    for (uint32_t i = 0; i < count; i++)
        named[i] = value_copy(a, it->reader.named.items[i]);
    named[count] = value_default(a, it->sys->terms, s);
    c->named = named;
    c->members = intervals_intersect(a, c->members, integers_between(a, 0, count));
}

/* Opens a choice for the parameter that has the fewest possible values. */
static void open_choice(interpreter *it)
{
    const slot *parameters = move_parameters(it->sys, it->move);
    choice best = {.slot = NO_INDEX};
    uint64_t best_size = UINT64_MAX;
    for (uint32_t i = 0; i < move_parameter_count(it->sys, it->move) && best_size > 1; i++) {
        term variable = parameters[i].variable;
        if (!term_map_has(&it->open, variable))
            continue;
        choice c = {i, .members = guard_solve(&it->reader, it->move->guard, variable, &it->open)};
        uint64_t size = integers_count(c.members);
        if (best.slot != NO_INDEX && size >= best_size)
            continue;
        if (sort_of(it->sys->terms, variable) > SORT_INT)
            list_named(it, &c, sort_of(it->sys->terms, variable));
        best = c;
        best_size = size;
    }
    if (best_size > (uint64_t)it->sys->terms->env->options.tracked_states) {
        it->incomplete = true;
        if (!best.named)
            best.members = representatives(&it->reader.results, best.members);
    }
    term_map_unset(&it->open, parameters[best.slot].variable);
    vec_push(it->pool, &it->choices, best);
}

/* Moves the newest choice that has any on to its next value. */
static bool try_next_value(interpreter *it)
{
    while (it->choices.count > 0) {
        choice *c = &vec_last(&it->choices);
        term variable = move_parameters(it->sys, it->move)[c->slot].variable;
        if (c->next == integers_count(c->members)) {
            term_map_set(it->pool, &it->open, variable, 0);
            it->choices.count--;
            continue;
        }
        if (it->tries_left == 0) {
            it->incomplete = true;
            return false;
        }
        it->tries_left--;
        int64_t member = integers_member(c->members, c->next++);
        it->row.items[c->slot] =
            c->named ? c->named[member]
                     : guard_value(&it->reader, sort_of(it->sys->terms, variable), member);
        model_set(it->values, variable, it->row.items[c->slot]);
        return true;
    }
    return false;
}

const value *interpreter_next(interpreter *it)
{
    bool has_values = !it->started || try_next_value(it);
    it->started = true;
    for (; has_values; has_values = try_next_value(it)) {
        env_charge(it->sys->terms->env, 10);
        if (it->choices.count < move_parameter_count(it->sys, it->move))
            open_choice(it);
        else if (model_holds(it->values, it->move->guard))
            return it->row.items;
    }
    return NULL;
}
