#include "sat/internal.h"

#include <assert.h>

void sat_observe(sat *s, sat_observer observer, void *self)
{
    assert(s->observer_count < MAX_OBSERVERS);
    s->observers[s->observer_count++] = (observer_entry){observer, self};
}

void tell_observers(const sat *s, sat_event event)
{
    if (event.by != NO_OWNER)
        event.theory = s->theories[event.by].methods;
    for (uint32_t i = 0; i < s->observer_count; i++)
        s->observers[i].observer(s->observers[i].self, s, &event);
}

void tell_reason(sat *s, theory_id by, literal implied)
{
    vec_push(s->pool, &s->explanation, implied);
    report_theory(s, SAT_EVENT_REASON, by, s->explanation.items, s->explanation.count, 0);
    s->explanation.count--;
}

bool sat_find_atom(const sat *s, bool_var v, theory_id owner, uint32_t *atom)
{
    *atom = s->variables.items[v].atom;
    return s->variables.items[v].owner == owner;
}
