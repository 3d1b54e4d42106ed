#include "mbt/system.h"

#include "smt/solver.h"
#include "terms/build.h"

/* Each sender pairs with each receiver, so moves can be quadratic in the size of a model. */
enum { MAX_MOVES = 1 << 22 };

term declared_ranges(const problem *p)
{
    term all = TRUE_TERM;
    vec_each (c, &p->constraints)
        all = term_and(p->terms, all, c->formula);
    return all;
}

term system_is_at(const transition_system *sys, uint32_t location_index)
{
    const machine *owner = &sys->machines.items[sys->locations.items[location_index].machine];
    return term_eq(sys->terms, system_variable(sys, owner->slot),
                   term_int(sys->terms, location_index));
}

term fires_or_overflows(term_store *ts, const move *m)
{
    term either = m->guard;
    vec_each (past, &m->overflows)
        either = term_or(ts, either, past->condition);
    return either;
}

static void bind_updates(const transition_system *sys, substitution *s, const move *m)
{
    substitution_clear(s);
    vec_each (u, &m->updates)
        substitution_bind(s, system_variable(sys, u->slot), u->value);
}

term system_before(const transition_system *sys, substitution *s, const move *m, term after)
{
    bind_updates(sys, s, m);
    return substitute(s, after);
}

void system_join(const transition_system *sys, substitution *s, move *m)
{
    term_store *ts = sys->terms;
    term_vec needs = {0};
    m->updates = (update_vec){0};
    for (uint32_t i = 0; i < m->part_count; i++) {
        const transition *t = move_part(sys, m, i);
        vec_push(s->pool, &needs, t->domain);
        vec_push(s->pool, &needs, t->guard);
        vec_append(s->pool, &m->updates, t->updates.items, t->updates.count);
        update arrival = {sys->machines.items[t->machine].slot, term_int(ts, t->target)};
        vec_push(s->pool, &m->updates, arrival);
    }
    bind_updates(sys, s, m);
    env_charge(ts->env, sys->state.constraints.count);
    vec_each (range, &sys->state.constraints) {
        term kept = substitute(s, range->formula);
        if (kept != range->formula)
            vec_push(s->pool, &needs, kept);
    }
    m->guard = term_all(ts, needs.items, needs.count);
    vec_free(s->pool, &needs);
}

static void join_overflows(const transition_system *sys, move *m)
{
    term_store *ts = sys->terms;
    for (uint32_t i = 0; i < m->part_count; i++) {
        vec_each (own, &move_part(sys, m, i)->overflows) {
            overflow joined = *own;
            for (uint32_t j = 0; j < m->part_count; j++) {
                const transition *t = move_part(sys, m, j);
                joined.condition =
                    term_all(ts, (term[]){joined.condition, t->unbounded_domain, t->guard}, 3);
            }
            if (joined.condition != FALSE_TERM)
                vec_push(sys->pool, &m->overflows, joined);
        }
    }
}

static void add_move(transition_system *sys, substitution *s, move m)
{
    if (sys->moves.count == MAX_MOVES)
        env_fail(sys->terms->env, FAILURE_LIMIT, "the system has over %d ways to move", MAX_MOVES);
    system_join(sys, s, &m);
    join_overflows(sys, &m);
    uint32_t index = sys->moves.count;
    vec_push(sys->pool, &sys->moves, m);
    location *source = &sys->locations.items[move_part(sys, &m, 0)->source];
    vec_push(sys->pool, &source->moves, index);
    if (!move_is_input(sys, &m))
        vec_push(sys->pool, &source->own_moves, index);
    for (uint32_t i = 0; i < m.part_count; i++)
        vec_push(sys->pool, &sys->transitions.items[m.parts[i]].moves, index);
}

void system_compose(transition_system *sys)
{
    index_vec *receivers = pool_array(sys->pool, index_vec, sys->gates.count);
    for (uint32_t i = 0; i < sys->transitions.count; i++) {
        const transition *t = &sys->transitions.items[i];
        vec_push(sys->pool, &sys->locations.items[t->source].leaving, i);
        vec_push(sys->pool, &sys->locations.items[t->target].arriving, i);
        if (t->gate != NO_INDEX && !t->sends)
            vec_push(sys->pool, &receivers[t->gate], i);
    }
    substitution s = substitution_in(sys->pool, sys->terms);
    for (uint32_t i = 0; i < sys->transitions.count; i++) {
        const transition *t = &sys->transitions.items[i];
        if (t->gate == NO_INDEX || direction_of_gate(sys, t->gate) != GATE_HIDDEN)
            add_move(sys, &s, (move){.gate = t->gate, .part_count = 1, .parts = {i}});
        else if (t->sends)
            vec_each (other, &receivers[t->gate])
                add_move(sys, &s, (move){.gate = t->gate, .part_count = 2, .parts = {i, *other}});
    }
}

void system_bind(const transition_system *sys, substitution *s, const term *state, const move *m,
                 const term *parameters)
{
    substitution_clear(s);
    for (uint32_t i = 0; i < sys->state.slots.count; i++)
        substitution_bind(s, system_variable(sys, i), state[i]);
    for (uint32_t i = 0; m && i < move_parameter_count(sys, m); i++)
        substitution_bind(s, move_parameters(sys, m)[i].variable, parameters[i]);
}

void system_advance(substitution *s, const move *m, term *state)
{
    vec_each (u, &m->updates)
        state[u->slot] = substitute(s, u->value);
}

bool system_has_run(pool *p, const transition_system *sys)
{
    term_store *ts = sys->terms;
    pool *scratch = pool_new(p);
    substitution start = substitution_in(scratch, ts);
    system_bind(sys, &start, sys->initial.items, NULL, NULL);
    solver *s = solver_new(scratch, ts);
    solver_limit_work(s, (uint64_t)ts->env->options.path_check_work);
    bool can_fire = false;
    for (uint32_t i = 0; i < sys->moves.count && !can_fire; i++) {
        const move *m = &sys->moves.items[i];
        term is_in_place = TRUE_TERM;
        for (uint32_t j = 0; j < m->part_count; j++)
            is_in_place =
                term_and(ts, is_in_place, system_is_at(sys, move_part(sys, m, j)->source));
        if (substitute(&start, is_in_place) == FALSE_TERM)
            continue;
        term guard = substitute(&start, m->guard);
        can_fire = solver_check(s, &guard, 1) != ANSWER_UNSAT;
    }
    pool_free(scratch);
    return can_fire;
}
