#include "mbt/machines/liveness.h"

typedef struct {
    const transition_system *sys;
    facts *facts;
    const term_map *slot_of;
    bool **live;
    index_vec pending; /* a location and then a slot that has become live there */
} liveness;

static void make_live(liveness *a, uint32_t at, uint32_t slot_index)
{
    const machine *owner = &a->sys->machines.items[a->sys->locations.items[at].machine];
    uint32_t offset = slot_index - owner->slot;
    if (offset >= owner->slot_count || a->live[at][offset])
        return;
    a->live[at][offset] = true;
    vec_push(a->facts->pool, &a->pending, at);
    vec_push(a->facts->pool, &a->pending, slot_index);
}

static void read_at(liveness *a, uint32_t at, term t)
{
    support s = facts_support(a->facts, t);
    for (uint32_t i = 0; i < s.count; i++)
        make_live(a, at, term_map_get(a->slot_of, s.variables[i], NO_INDEX));
}

static void pass_back(liveness *a, const transition *t, uint32_t slot_index)
{
    env_charge(a->sys->terms->env, t->updates.count + 1);
    vec_each (u, &t->updates) {
        if (u->slot == slot_index) {
            read_at(a, t->source, u->value);
            return;
        }
    }
    make_live(a, t->source, slot_index);
}

bool **live_slots(const transition_system *sys, facts *f, const term_map *slot_of,
                  const term_vec *watched)
{
    liveness a = {sys, f, slot_of, pool_array(f->pool, bool *, sys->locations.count), {0}};
    for (uint32_t at = 0; at < sys->locations.count; at++) {
        const machine *owner = &sys->machines.items[sys->locations.items[at].machine];
        a.live[at] = pool_array(f->pool, bool, owner->slot_count);
        a.live[at][0] = true;
        vec_each (formula, watched)
            read_at(&a, at, *formula);
    }
    vec_each (t, &sys->transitions) {
        read_at(&a, t->source, t->guard);
        vec_each (index, &t->moves) {
            read_at(&a, t->source, sys->moves.items[*index].guard);
            vec_each (past, &sys->moves.items[*index].overflows)
                read_at(&a, t->source, past->condition);
        }
    }
    while (a.pending.count > 0) {
        uint32_t slot_index = vec_pop(&a.pending);
        const location *at = &sys->locations.items[vec_pop(&a.pending)];
        vec_each (index, &at->arriving)
            pass_back(&a, &sys->transitions.items[*index], slot_index);
    }
    vec_free(f->pool, &a.pending);
    return a.live;
}
