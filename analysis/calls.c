#include "analysis/calls.h"

static void append_body(walker *w, term call, term_vec *found)
{
    const definition *called = term_definition(w->terms, term_data(w->terms, call));
    for (uint32_t i = 0; i < term_arity(w->terms, call); i++)
        term_map_set(w->pool, &w->seen, called->parameters[i], 0);
    walker_add(w, called->body);
    for (term t; (t = walker_next(w)) != NO_TERM;)
        vec_push(w->pool, found, t);
}

void append_called_terms(walker *w, term call, term_vec *found)
{
    uint32_t first = found->count;
    append_body(w, call, found);
    for (uint32_t i = first; i < found->count; i++)
        if (is_recursive_call(w->terms, found->items[i]))
            append_body(w, found->items[i], found);
    env_charge(w->terms->env, found->count - first);
}
