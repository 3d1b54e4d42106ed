#include "query/room_limits.h"

#include "terms/build.h"

bool room_limit_was_seen(const walker *w, const room_limit *limit)
{
    term t = limit->holds;
    return term_map_has(&w->seen, kind_of(w->terms, t) == TERM_NOT ? term_arg(w->terms, t, 0) : t);
}

term_map room_of_variables(pool *p, const problem *of)
{
    term_store *ts = of->terms;
    term_map rooms = {0};
    if (of->room_limits.count == 0)
        return rooms;
    pool *scratch = pool_new(p);
    walker stated = walker_in(scratch, ts), within = walker_in(scratch, ts);
    vec_each (c, &of->constraints)
        for (walker_add(&stated, c->formula); walker_next(&stated) != NO_TERM;)
            continue;
    vec_each (limit, &of->room_limits) {
        if (!room_limit_was_seen(&stated, limit))
            continue;
        walker_forget(&within);
        walker_add(&within, limit->holds);
        for (term t; (t = walker_next(&within)) != NO_TERM;)
            if (kind_of(ts, t) == TERM_VAR)
                term_map_set(p, &rooms, t,
                             term_and(ts, term_map_get(&rooms, t, TRUE_TERM), limit->holds));
    }
    pool_free(scratch);
    return rooms;
}

term room_of_formula(walker *w, const problem *of, const term_map *of_variables, term formula)
{
    term room = TRUE_TERM;
    if (of->room_limits.count == 0)
        return room;
    walker_forget(w);
    walker_add(w, formula);
    for (term t; (t = walker_next(w)) != NO_TERM;)
        if (term_map_has(of_variables, t))
            room = term_and(of->terms, room, term_map_get(of_variables, t, TRUE_TERM));
    return room;
}
