/* A problem may have no row only because its variables are too small for the values of JSON. */
#include "instances/rules/rules.h"

#include "instances/rules/row_values.h"
#include "terms/walk.h"

enum {
    MORE_PLACES = 6,
    MOST_PLACES = 12,
    MOST_ITEMS = 40,
    MOST_INNER_ITEMS = 10,
    MILLISECONDS = 3
};

typedef struct {
    const lowered_rules *lowered;
    const walker *used; /* or null */
    bool may_grow;
    map has_grown; /* by the address of a mention's room, since items share theirs */
    pool *pool;
    room_change change;
} room_survey;

static void grow(room_survey *v, uint32_t *room, uint32_t wider)
{
    if (map_get(&v->has_grown, (uintptr_t)room) != MAP_NONE)
        return;
    map_put(v->pool, &v->has_grown, (uintptr_t)room, true);
    *room = wider;
    v->change.has_grown = true;
}

static void widen_slot(room_survey *v, mention *m, const field *f)
{
    const problem *p = &v->lowered->problem;
    problem_builder *pb = v->lowered->builder;
    const slot *s = &p->slots.items[f->slot];
    mention_room *room = &m->room[FOR_MAKING];
    if (v->used && !term_map_has(&v->used->seen, s->variable))
        return;
    if (f->kind == FIELD_LIST && !mention_has_all_items(m, FOR_MAKING)) {
        uint32_t most = m->arrays_above == 0 ? MOST_ITEMS : MOST_INNER_ITEMS;
        if (v->may_grow && room->items < most)
            grow(v, &room->items, most);
        else
            v->change.too_few =
                builder_format(pb, "%s has at most %u items", m->path, f->child_count);
    } else if (s->kind == SLOT_DECIMAL && !mention_has_all_places(m, FOR_MAKING)) {
        if (v->may_grow)
            grow(v, &room->places,
                 room->places < MORE_PLACES   ? MORE_PLACES
                 : room->places < MOST_PLACES ? MOST_PLACES
                                              : TYPE_MAX_PLACES + 1);
        else
            v->change.too_few =
                builder_format(pb, "%s has at most %u decimal places", m->path, s->places);
    } else if (sort_of(p->terms, s->variable) == SORT_STRING &&
               !mention_has_all_forms(m, FOR_MAKING)) {
        if (v->may_grow)
            room->has_rare_forms = v->change.has_grown = true;
        else
            v->change.too_few = builder_format(pb, "%s has a usual form of its format", m->path);
    } else if (s->kind == SLOT_TIME || s->kind == SLOT_DATETIME) {
        if (!v->may_grow)
            v->change.too_few =
                builder_format(pb, "%s is in UTC, with %u places of a second", m->path, s->places);
        else if (s->places < TYPE_MAX_SECOND_PLACES)
            grow(v, &room->second_places,
                 s->places < MILLISECONDS ? MILLISECONDS : TYPE_MAX_SECOND_PLACES);
    }
}

static void widen_field(room_survey *v, mention *m, const field *f)
{
    if (f->kind == FIELD_SCALAR || f->kind == FIELD_LIST)
        widen_slot(v, m, f);
    for (uint32_t i = 0; i < f->child_count; i++) {
        mention *own = f->kind == FIELD_RECORD ? m->members.items[i]
                       : f->kind == FIELD_LIST ? m->item
                                               : m;
        if (own)
            widen_field(v, own, &f->children[i]);
    }
}

static void walk_over(walker *w, term t)
{
    for (walker_add(w, t); walker_next(w) != NO_TERM;)
        continue;
}

room_change rules_widen_room(const lowered_rules *l, const constraint *const *among, uint32_t count,
                             bool may_grow)
{
    pool *scratch = pool_new(l->pool);
    walker used = walker_in(scratch, l->problem.terms);
    for (uint32_t i = 0; i < count; i++)
        walk_over(&used, among[i]->formula);
    /* With too little room, `xs[20] == 1` is plain false, and shows no variable. */
    vec_each (length, &l->builder->overrun_lengths)
        walk_over(&used, *length);
    room_survey v = {l, among ? &used : NULL, may_grow, .pool = scratch};
    widen_field(&v, l->source->root, &l->whole);
    pool_free(scratch);
    return v.change;
}
