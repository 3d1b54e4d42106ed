#include "mbt/machines/course.h"

#include "terms/build.h"

/* A machine that talks for ever is listened to for this many steps. */
enum { MAX_OWED_STEPS = 48 };

enum { EAGERNESS = 1000 };

course *course_new(pool *p, const transition_system *sys, const suite_request *request)
{
    course *c = pool_make(p, course);
    *c = (course){p, sys, picker_in(p, sys, sampling_for(request)), .memory = arena_in(p)};
    return c;
}

void course_start(course *c)
{
    arena_clear(&c->memory);
    c->path.count = c->rows.count = c->states.count = c->length = 0;
    value *state = arena_array(&c->memory, value, c->sys->initial.count);
    for (uint32_t i = 0; i < c->sys->initial.count; i++)
        state[i] =
            value_copy(&c->memory, value_of_constant(c->sys->terms, c->sys->initial.items[i]));
    vec_push(c->pool, &c->states, state);
}

void course_cut(course *c, uint32_t count)
{
    while (c->path.count > count)
        c->length -= action_is_step(vec_pop(&c->path));
    c->rows.count = c->path.count;
    c->states.count = c->path.count + 1;
}

static const value *copy_row(const transition_system *sys, action a, const value *row, arena *to)
{
    uint32_t count = gate_width(sys, action_gate(sys, a));
    value *copy = arena_array(to, value, count + 1);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = value_copy(to, row[i]);
    return copy;
}

bool course_take(course *c, action a, const value *row)
{
    interpreter *it = c->picker.interpreter;
    const move *m = a.move == NO_INDEX ? NULL : &c->sys->moves.items[a.move];
    term needed = term_and(c->sys->terms, m ? m->guard : TRUE_TERM, a.condition);
    const value *state = course_state(c);
    if (row) {
        interpreter_load(it, state);
        interpreter_give(it, action_gate(c->sys, a), row);
    } else {
        row = picker_draw(&c->picker, state, action_gate(c->sys, a), needed);
    }
    if (!row || !model_holds(it->values, needed))
        return false;
    if (m) {
        value *after = arena_copy(&c->memory, state, c->sys->state.slots.count * sizeof *state);
        interpreter_advance(it, m, &c->memory, after);
        state = after;
    }
    vec_push(c->pool, &c->rows, copy_row(c->sys, a, row, &c->memory));
    vec_push(c->pool, &c->states, state);
    vec_push(c->pool, &c->path, a);
    c->length += action_is_step(a);
    return true;
}

/* A walk that favours a few moves gets further than one that treats all alike (swarm testing;
 * Groce and others, 2012). */
static uint64_t weight_of(const course *c, uint32_t index)
{
    static const uint64_t likings[] = {1, 4, 4, 32};
    const move *m = &c->sys->moves.items[index];
    uint64_t liking = c->taste ? likings[hash_mix(c->taste, index) >> 20 & 3] : 1;
    uint64_t weight = liking * move_weight(c->sys, m);
    return c->is_eager && move_is_input(c->sys, m) ? weight * EAGERNESS : weight;
}

static bool take_listed(course *c)
{
    while (c->moves.count > 0) {
        uint32_t *chosen = NULL;
        uint64_t total = 0;
        env_charge(c->pool->env, c->moves.count);
        vec_each (index, &c->moves) {
            uint64_t weight = weight_of(c, *index);
            total += weight;
            if (weight > 0 && rng_below(&c->picker.random, total) < weight)
                chosen = index;
        }
        if (!chosen)
            return false;
        if (course_take(c, action_move(*chosen, TRUE_TERM), NULL))
            return true;
        *chosen = vec_last(&c->moves);
        c->moves.count--;
    }
    return false;
}

bool course_wander(course *c)
{
    c->moves.count = 0;
    state_each_move (m, c->sys, course_state(c))
        vec_push(c->pool, &c->moves, *m_index);
    return take_listed(c);
}

void course_drain(course *c, uint32_t depth)
{
    uint32_t observed = c->path.count;
    if (observed > 0 && vec_last(&c->path).refused != NO_INDEX)
        return;
    for (uint32_t n = 0; n < MAX_OWED_STEPS && c->length < depth; n++) {
        c->moves.count = 0;
        state_each_own_move (m, c->sys, course_state(c))
            vec_push(c->pool, &c->moves, *m_index);
        if (!take_listed(c))
            break;
        if (!move_is_hidden(c->sys, &c->sys->moves.items[vec_last(&c->path).move]))
            observed = c->path.count;
    }
    course_cut(c, observed);
}

void course_replay(course *c, const test *t, uint32_t steps)
{
    course_start(c);
    for (uint32_t i = 0; i < steps; i++) {
        const step *s = &t->steps.items[i];
        course_take(c, (action){s->move, s->move == NO_INDEX ? s->gate : NO_INDEX, TRUE_TERM},
                    s->row);
    }
}

void course_write(const course *c, suite *s, test *t)
{
    for (uint32_t i = 0; i < c->path.count; i++) {
        action a = c->path.items[i];
        if (!action_is_step(a))
            continue;
        step next = {STEP_UNSPECIFIED, action_gate(c->sys, a),
                     copy_row(c->sys, a, c->rows.items[i], &s->memory), .move = a.move};
        if (a.move != NO_INDEX)
            next.kind =
                move_is_hidden(c->sys, &c->sys->moves.items[a.move]) ? STEP_HIDDEN : STEP_VISIBLE;
        vec_push(s->pool, &t->steps, next);
    }
}
