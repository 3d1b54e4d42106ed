#include "instances/listing/value_sets.h"

#include "instances/json_values.h"

static uint64_t numbered(uint128 size)
{
    return size < MOST_NUMBERED ? (uint64_t)size : MOST_NUMBERED;
}

set_size set_size_sum(set_builder *b, set_size x, set_size y)
{
    set_size sum = {numbered((uint128)x.size + y.size), .is_endless = x.is_endless || y.is_endless};
    if (b->counts && !sum.is_endless)
        sum.exact = num_add(&b->inspector->data, x.exact, y.exact);
    return sum;
}

set_size set_size_product(set_builder *b, set_size x, set_size y)
{
    set_size product = {.size = numbered((uint128)x.size * y.size)};
    product.is_endless = product.size > 0 && (x.is_endless || y.is_endless);
    if (b->counts && !product.is_endless)
        product.exact = num_mul(&b->inspector->data, x.exact, y.exact);
    return product;
}

static scalar_list *list_of(set_builder *b, json_type type, claim c)
{
    inspector *in = b->inspector;
    uint32_t index = map_get(&b->list_index, map_pair(type, c));
    if (index != MAP_NONE)
        return b->lists.items[index];
    scalar_list *l = scalar_list_new(in, type, c, true);
    map_put(in->pool, &b->list_index, map_pair(type, c), b->lists.count);
    vec_push(in->pool, &b->lists, l);
    b->omits_characters |= l->omits_characters;
    return l;
}

static set_size size_of_list(set_builder *b, scalar_list *l)
{
    uint32_t most = b->window.scalars;
    if (most > 0) {
        uint32_t reach = scalar_list_reach(l, most + 1);
        b->is_cut |= reach > most;
        return (set_size){.size = reach > most ? most : reach};
    }
    int64_t count;
    if (l->is_endless || !num_to_int64(l->count, &count))
        count = (int64_t)MOST_NUMBERED;
    return (set_size){numbered((uint64_t)count), l->count, l->is_endless};
}

static void fill_set(set_builder *b, value_set *set)
{
    set_size total = {0};
    for (json_type type = 0; type < JSON_TYPE_COUNT && !total.is_endless; type++) {
        claim c = predicate_claim(b->inspector->claims, set->predicate, type);
        if (c == CLAIM_FALSE)
            continue;
        set_size size = {0};
        if (type < JSON_ARRAY) {
            set->scalars[type] = list_of(b, type, c);
            size = size_of_list(b, set->scalars[type]);
        } else if (!inspect_exists(b->inspector, predicate_only(b->inspector->claims, type, c))) {
            continue;
        } else if (set->depth < (b->window.depth > 0 ? b->window.depth : DEEPEST_INSTANCE)) {
            size = diagram_build(b, type == JSON_ARRAY ? &set->arrays : &set->objects, type, set);
        } else if (b->window.depth > 0) {
            b->is_cut = true;
        } else {
            size = (set_size){MOST_NUMBERED, .is_endless = true};
        }
        set->size_of[type] = size.size;
        total = set_size_sum(b, total, size);
    }
    set->total = total;
}

const value_set *value_set_of(set_builder *b, predicate p, const place_outline *outline,
                              uint32_t depth)
{
    bool has_window = b->window.depth > 0;
    uint64_t hash = hash_mix(map_pair(p, outline->id), has_window ? depth : 0);
    map_cursor cursor = map_find(&b->set_index, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const value_set *known = b->sets.items[i];
        if (known->predicate == p && known->outline == outline &&
            (!has_window || known->depth == depth))
            return known;
    }
    /* A set that is found within itself is endless. */
    value_set *set = pool_make(b->pool, value_set);
    *set = (value_set){p, outline, depth, .total = {MOST_NUMBERED, .is_endless = true}};
    map_add(b->pool, &b->set_index, hash, b->sets.count);
    vec_push(b->pool, &b->sets, set);
    fill_set(b, set);
    return set;
}

const value_set *value_sets_build(set_builder *b, predicate root, const place_outline *outline,
                                  set_window window)
{
    if (b->pool) {
        vec_free(b->pool, &b->sets);
        map_free(b->pool, &b->set_index);
        pool_free(b->pool);
    }
    b->pool = pool_new(b->inspector->pool);
    b->window = window;
    b->is_cut = false;
    return value_set_of(b, root, outline, 0);
}

/* ---- The value with a number ---- */

/* An item of a path: its cell, and its number there. */
typedef struct {
    predicate cell;
    uint64_t index;
} numbered_item;

static uint64_t nth_repeat(const numbered_item *steps, predicate cell, uint64_t n)
{
    while (steps->cell != cell || n-- > 0)
        steps++;
    return steps->index;
}

static uint64_t nth_fresh(const numbered_item *steps, uint32_t count, predicate cell, uint64_t n)
{
    for (uint64_t index = n;;) {
        uint64_t taken = 0;
        for (uint32_t i = 0; i < count; i++)
            taken += steps[i].cell == cell && steps[i].index <= index;
        if (index == n + taken)
            return index;
        index = n + taken;
    }
}

static datum follow_path(const set_builder *b, const value_diagram *d, uint64_t index, arena *out)
{
    uint32_t most = vec_last(&d->states).layer, count = 0;
    datum *items = arena_array(out, datum, most);
    numbered_item *steps = arena_array(out, numbered_item, most);
    for (const diagram_state *state = d->states.items; !state->accepts || index-- > 0;) {
        const value_edge *edge = d->edges.items + state->first_edge;
        for (; index >= edge->paths; edge++)
            index -= edge->paths;
        uint32_t layer = state->layer;
        state = &d->states.items[edge->target];
        uint64_t choice = index / state->paths.size;
        index %= state->paths.size;
        if (edge->kind == EDGE_ABSENT)
            continue;
        if (edge->kind == EDGE_FRESH)
            choice = nth_fresh(steps, count, edge->cell, choice);
        else if (edge->kind == EDGE_REPEAT)
            choice = nth_repeat(steps, edge->cell, choice);
        steps[count] = (numbered_item){edge->cell, choice};
        items[count] = value_set_at(b, edge->values, choice, out);
        if (d->type == JSON_OBJECT) {
            const key_spelling *name = &b->inspector->claims->keys.items[d->keys.items[layer]];
            items[count] = json_named(items[count], name->text, name->length);
        }
        count++;
    }
    env_charge(b->inspector->env, 1 + most);
    return (datum){d->type == JSON_ARRAY ? DATUM_LIST : DATUM_OBJECT, .items = items,
                   .count = count};
}

datum value_set_at(const set_builder *b, const value_set *set, uint64_t index, arena *out)
{
    json_type type = 0;
    for (; index >= set->size_of[type]; type++)
        index -= set->size_of[type];
    if (type < JSON_ARRAY)
        return scalar_list_at(set->scalars[type], index);
    return follow_path(b, type == JSON_ARRAY ? &set->arrays : &set->objects, index, out);
}
