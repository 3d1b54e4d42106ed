#include "mbt/machines/confluence.h"

/* With some values, whatever the other machines do meanwhile. */
static bool may_be_enabled(interpreter *it, const transition *t)
{
    if (t->moves.count == 0)
        return false;
    interpreter_open(it, &it->sys->moves.items[t->moves.items[0]]);
    return guard_solve(&it->reader, t->guard, NO_TERM, &it->open).count > 0;
}

static uint32_t only_move_at(interpreter *it, const location *at)
{
    const transition_system *sys = it->sys;
    const move *only = NULL;
    vec_each (index, &at->own_moves) {
        const move *m = &sys->moves.items[*index];
        if (!only && m->gate == NO_INDEX && model_holds(it->values, m->guard))
            only = m;
    }
    if (!only)
        return NO_INDEX;
    vec_each (index, &at->leaving)
        if (*index != only->parts[0] && may_be_enabled(it, &sys->transitions.items[*index]))
            return NO_INDEX;
    return (uint32_t)(only - sys->moves.items);
}

uint32_t confluent_move(interpreter *it, const value *state)
{
    const transition_system *sys = it->sys;
    uint32_t found = NO_INDEX;
    for (uint32_t i = 0; i < sys->machines.count && found == NO_INDEX; i++)
        found = only_move_at(it, &sys->locations.items[state_location(sys, state, i)]);
    return found;
}
