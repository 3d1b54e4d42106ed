#include "mbt/machines/injector.h"

#include "terms/build.h"

injector *injector_new(pool *p, const transition_system *sys)
{
    injector *in = pool_make(p, injector);
    *in = (injector){p, sys, *sys, substitution_in(p, sys->terms)};
    arena copies = arena_in(p);
    in->faulty.moves.items = arena_copy(&copies, sys->moves.items, sys->moves.count * sizeof(move));
    in->faulty.transitions.items =
        arena_copy(&copies, sys->transitions.items, sys->transitions.count * sizeof(transition));
    return in;
}

/* A program whose test is too lax takes the wrong branch, rather than either branch. */
static void overrule_siblings(transition_system *sys, const mutant *m, const transition *t)
{
    term_store *ts = sys->terms;
    term is_spared = term_or(ts, t->guard, term_not(ts, m->faulty));
    vec_each (index, &sys->locations.items[t->source].leaving) {
        const transition *other = &sys->transitions.items[*index];
        if (other != t && other->gate == t->gate)
            vec_each (k, &other->moves)
                sys->moves.items[*k].guard = term_and(ts, sys->moves.items[*k].guard, is_spared);
    }
}

void injector_apply(injector *in, const mutant *m)
{
    transition_system *sys = &in->faulty;
    transition *t = &sys->transitions.items[m->transition];
    if (m->kind == FAULT_GUARD && !t->sends)
        overrule_siblings(sys, m, t);
    update_vec updates = {0};
    vec_each (u, &t->updates) {
        const field *lost =
            m->kind == FAULT_LOST_UPDATE ? &sys->state.fields.items[m->index] : NULL;
        if (lost && u->slot - lost->slot < lost->slot_count)
            continue;
        bool is_faulty = m->kind == FAULT_UPDATE && u->slot == m->index;
        vec_push(in->pool, &updates, (update){u->slot, is_faulty ? m->faulty : u->value});
    }
    t->updates = updates;
    t->guard = m->kind == FAULT_GUARD ? m->faulty : t->guard;
    t->target = m->kind == FAULT_TARGET ? m->index : t->target;
    vec_each (index, &t->moves)
        system_join(sys, &in->joining, &sys->moves.items[*index]);
}

void injector_remove(injector *in, const mutant *m)
{
    transition_system *sys = &in->faulty;
    transition *t = &sys->transitions.items[m->transition];
    vec_free(in->pool, &t->updates);
    *t = in->sound->transitions.items[m->transition];
    vec_each (index, &t->moves)
        vec_free(in->pool, &sys->moves.items[*index].updates);
    vec_each (other, &sys->locations.items[t->source].leaving)
        vec_each (index, &sys->transitions.items[*other].moves)
            sys->moves.items[*index] = in->sound->moves.items[*index];
}

term mutant_infection(const transition_system *sys, const mutant *m)
{
    term_store *ts = sys->terms;
    const transition *t = &sys->transitions.items[m->transition];
    if (m->kind == FAULT_GUARD)
        return term_xor(ts, t->guard, m->faulty);
    if (m->kind == FAULT_LOST_UPDATE)
        return term_and(ts, t->guard, term_not(ts, m->faulty));
    vec_each (u, &t->updates)
        if (m->kind == FAULT_UPDATE && u->slot == m->index)
            return term_and(ts, t->guard, term_ne(ts, u->value, m->faulty));
    return t->guard;
}
