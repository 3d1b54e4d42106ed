#include "mbt/machines/takers.h"

#include "base/sort.h"

static void list_by_gate(taker_finder *f, uint32_t location_index)
{
    /* A failure may have left some lists unfinished. They are replaced. */
    uint32_t first = f->lists.count;
    vec_each (index, &f->sys->locations.items[location_index].moves) {
        uint64_t key = map_pair(location_index, f->sys->moves.items[*index].gate);
        uint32_t at = map_get(&f->list_at, key);
        if (at == MAP_NONE || at < first) {
            at = f->lists.count;
            vec_push(f->pool, &f->lists, (taker_list){0});
            map_put(f->pool, &f->list_at, key, at);
        }
        vec_push(f->pool, &f->lists.items[at].moves, *index);
    }
    map_put(f->pool, &f->listed, location_index, 0);
}

/* A move neither fires nor overflows without the written guard of its first part. */
static sieve *sieve_of_guards(taker_finder *f, const index_vec *moves)
{
    term_vec guards = {0};
    vec_each (index, moves)
        vec_push(f->pool, &guards, move_part(f->sys, &f->sys->moves.items[*index], 0)->guard);
    sieve *s = sieve_new(f->pool, f->sys->terms, guards.items, guards.count);
    vec_free(f->pool, &guards);
    return s;
}

static void add_changed(taker_finder *f, uint32_t location_index)
{
    const transition *t = &f->sys->transitions.items[f->changed];
    if (t->source != location_index || t->moves.count == 0)
        return;
    vec_each (index, &t->moves)
        if (f->sys->moves.items[*index].parts[0] == f->changed)
            vec_push(f->pool, &f->found, *index);
    if (f->found.count > 1)
        f->found.count = sort_unique(f->found.items, f->found.count);
}

const index_vec *find_takers(taker_finder *f, uint32_t location_index, uint32_t gate_index,
                             model *values)
{
    const index_vec *all = &f->sys->locations.items[location_index].moves;
    if (all->count < SIEVE_MIN_FORMULAS)
        return all;
    if (map_get(&f->listed, location_index) == MAP_NONE)
        list_by_gate(f, location_index);
    f->found.count = 0;
    uint32_t at = map_get(&f->list_at, map_pair(location_index, gate_index));
    if (at == MAP_NONE)
        return &f->found;
    taker_list *list = &f->lists.items[at];
    if (list->moves.count < SIEVE_MIN_FORMULAS)
        return &list->moves;
    if (!list->guards)
        list->guards = sieve_of_guards(f, &list->moves);
    const index_vec *sifted = sieve_in_model(list->guards, values);
    vec_each (i, sifted)
        vec_push(f->pool, &f->found, list->moves.items[*i]);
    if (f->changed != NO_INDEX)
        add_changed(f, location_index);
    return &f->found;
}
