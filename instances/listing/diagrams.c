/* Builds the diagram of arrays or objects: the states layer by layer, and then their counts from
 * the last back to the first. */
#include "instances/listing/value_sets.h"

#include "base/sort.h"
#include "instances/listing/derivatives.h"

enum {
    MOST_COUNTED_ITEMS = 1000, /* more than an array needs; longer ones are too many to count */
    MOST_UNNAMED_KEYS = 32,
    MOST_DIAGRAM_EDGES = 1 << 22,
};

typedef struct {
    set_builder *builder;
    inspector *inspector;
    value_diagram *diagram;
    const value_set *owner;
    claim claim;
    index_vec atoms;
    map next_layer; /* its states, by hash */
    derivative_vec derivatives;

    index_vec *waiting; /* of an object, by layer: the conjuncts that speak of no earlier key */
    index_vec cells;    /* of an array whose uniqueness matters */
    uint32_t horizon;   /* from this index on, the atoms treat all items alike */
    bool is_endless;
} diagram_maker;

static const set_size endless_size = {MOST_NUMBERED, .is_endless = true};

static set_size size_of_count(uint32_t count)
{
    return (set_size){count, num_of(count), false};
}

static bool is_whole_set(const diagram_maker *m)
{
    return m->builder->window.depth == 0;
}

/* ---- States and edges ---- */

static uint32_t state_for(diagram_maker *m, diagram_state wanted)
{
    value_diagram *d = m->diagram;
    pool *p = m->builder->pool;
    size_t size = wanted.used ? wanted.layer * sizeof *wanted.used : 0;
    uint64_t hash = hash_mix(size > 0 ? hash_bytes(wanted.used, size) : 0, wanted.rest);
    map_cursor cursor = map_find(&m->next_layer, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const diagram_state *known = &d->states.items[i];
        if (known->rest == wanted.rest && !known->used == !wanted.used &&
            (size == 0 || memcmp(known->used, wanted.used, size) == 0))
            return i;
    }
    if (size > 0)
        wanted.used = memcpy(pool_alloc(p, size), wanted.used, size);
    map_add(p, &m->next_layer, hash, d->states.count);
    vec_push(p, &d->states, wanted);
    return d->states.count - 1;
}

static void add_edge(diagram_maker *m, uint32_t from, value_edge edge, diagram_state target)
{
    value_diagram *d = m->diagram;
    if (target.rest == CLAIM_FALSE)
        return;
    if (d->edges.count >= MOST_DIAGRAM_EDGES)
        env_fail(m->inspector->env, FAILURE_LIMIT, "an array or object has too many cases to list");
    env_charge(m->inspector->env, 8);
    target.layer = d->states.items[from].layer + 1;
    edge.target = state_for(m, target);
    d->states.items[edge.target].is_pumped |= target.is_pumped || d->states.items[from].is_pumped;
    vec_push(m->builder->pool, &d->edges, edge);
    d->states.items[from].edge_count++;
}

static const value_set *values_of_cell(diagram_maker *m, predicate cell, uint32_t layer)
{
    outline_store *outlines = m->builder->outlines;
    const place_outline *of = m->owner->outline;
    const place_outline *inner =
        m->diagram->type == JSON_OBJECT
            ? outline_of_member(outlines, of, m->diagram->keys.items[layer])
            : outline_of_item(outlines, of, m->cells.count > 0 ? EVERY_ITEM : layer);
    return value_set_of(m->builder, cell, inner, m->owner->depth + 1);
}

static set_size choices_on_edge(diagram_maker *m, value_edge *edge, uint32_t layer)
{
    if (edge->kind == EDGE_ABSENT)
        return size_of_count(1);
    edge->values = values_of_cell(m, edge->cell, layer);
    if (edge->kind == EDGE_REPEAT)
        return size_of_count(edge->used);
    set_size choices = edge->values->total;
    if (choices.size < MOST_NUMBERED)
        choices.size -= edge->used;
    if (m->builder->counts)
        choices.exact = num_sub(&m->inspector->data, choices.exact, num_of(edge->used));
    return choices;
}

/* Only an edge that leads somewhere gets its set of values. */
static set_size count_paths(diagram_maker *m)
{
    value_diagram *d = m->diagram;
    for (uint32_t i = d->states.count; i-- > 0;) {
        diagram_state *state = &d->states.items[i];
        state->paths = size_of_count(state->accepts);
        for (uint32_t j = 0; j < state->edge_count; j++) {
            value_edge *edge = &d->edges.items[state->first_edge + j];
            set_size paths = d->states.items[edge->target].paths;
            if (paths.size == 0)
                continue;
            paths = set_size_product(m->builder, choices_on_edge(m, edge, state->layer), paths);
            if (paths.is_endless)
                return endless_size;
            edge->paths = paths.size;
            state->paths = set_size_sum(m->builder, state->paths, paths);
        }
    }
    return d->states.items[0].paths;
}

/* ---- Arrays ---- */

static bool speaks_of_uniqueness(diagram_maker *m, claim c)
{
    return m->cells.count > 0 && derive_by_repeat(m->inspector, c) != c;
}

static void expand_unique_item(diagram_maker *m, uint32_t from, predicate cell, claim rest)
{
    diagram_state state = m->diagram->states.items[from];
    pool *p = m->builder->pool;
    value_edge edge = {EDGE_FRESH, .cell = cell};
    for (uint32_t i = 0; i < state.layer; i++)
        edge.used += state.used[i] == cell;
    set_size room = values_of_cell(m, cell, state.layer)->total;
    if (room.size > edge.used) {
        index_vec used = {0};
        vec_append(p, &used, state.used, state.layer);
        vec_push(p, &used, cell);
        sort_indices(used.items, used.count);
        diagram_state target = {rest, .is_pumped = room.is_endless};
        if (speaks_of_uniqueness(m, rest))
            target.used = used.items;
        add_edge(m, from, edge, target);
        vec_free(p, &used);
    }
    edge.kind = EDGE_REPEAT;
    if (edge.used > 0)
        add_edge(m, from, edge, (diagram_state){.rest = derive_by_repeat(m->inspector, rest)});
}

static void expand_item(diagram_maker *m, uint32_t from)
{
    diagram_state state = m->diagram->states.items[from];
    if (speaks_of_uniqueness(m, state.rest)) {
        vec_each (cell, &m->cells) {
            m->derivatives.count = 0;
            derive_by_item(m->inspector, state.rest, state.layer, *cell, &m->derivatives);
            if (m->derivatives.count > 0)
                expand_unique_item(m, from, *cell, m->derivatives.items[0].rest);
        }
        return;
    }
    m->derivatives.count = 0;
    derive_by_item(m->inspector, state.rest, state.layer, PREDICATE_ANY, &m->derivatives);
    vec_each (next, &m->derivatives) {
        bool is_loop = next->rest == state.rest && state.layer >= m->horizon;
        add_edge(m, from, (value_edge){EDGE_ANY, .cell = next->cell},
                 (diagram_state){next->rest, .is_pumped = is_loop});
    }
}

/* Returns the last layer. */
static uint32_t prepare_array(diagram_maker *m)
{
    inspector *in = m->inspector;
    vec_each (atom, &m->atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind == CLAIM_UNIQUE)
            split_item_values(in, &m->atoms, &m->cells);
        else if (node->kind != CLAIM_CONTAINS && node->count >= m->horizon)
            m->horizon = node->count + 1;
    }
    const datum *some = inspect_witness(in, predicate_only(in->claims, JSON_ARRAY, m->claim));
    return (some ? some->count : 0) +
           (is_whole_set(m) ? MOST_COUNTED_ITEMS : m->builder->window.items);
}

static void leave_longer_arrays_out(diagram_maker *m, uint32_t length)
{
    claim_store *st = m->inspector->claims;
    claim longer = claim_and(st, m->claim, claim_size(st, length + 1, NO_SIZE_LIMIT));
    if (instances_exist(m->inspector->question->search, predicate_only(st, JSON_ARRAY, longer)) ==
        ANSWER_UNSAT)
        return;
    m->builder->is_cut = true;
    m->is_endless = is_whole_set(m);
}

/* ---- Objects ---- */

static void list_key(diagram_maker *m, map *layer_of, json_key key)
{
    if (map_get(layer_of, key) != MAP_NONE)
        return;
    map_put(m->builder->pool, layer_of, key, m->diagram->keys.count);
    vec_push(m->builder->pool, &m->diagram->keys, key);
}

static predicate objects_with_keys(diagram_maker *m, bool are_listed)
{
    claim_store *st = m->inspector->claims;
    claim only = claim_only_keys(m->inspector, &m->diagram->keys);
    return predicate_only(st, JSON_OBJECT,
                          claim_and(st, m->claim, are_listed ? only : claim_not(only)));
}

static void list_keys_of(diagram_maker *m, map *layer_of, const datum *object)
{
    for (uint32_t i = 0; object && i < object->count; i++)
        list_key(
            m, layer_of,
            claims_key(m->inspector->claims, object->items[i].name, object->items[i].name_length));
}

/* Keys that only a pattern or `propertyNames` allows are listed if they are few. If no object can
 * do without such keys, some are listed in any case. */
static void list_unnamed_keys(diagram_maker *m, map *layer_of)
{
    inspector *in = m->inspector;
    index_vec *keys = &m->diagram->keys;
    bool may_be_few = false;
    vec_each (atom, &m->atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        may_be_few |= node->kind == CLAIM_MEMBERS && node->keys != CLAIM_TRUE;
    }
    uint32_t named = keys->count;
    for (const datum *other; (other = inspect_witness(in, objects_with_keys(m, false)));) {
        if (may_be_few && keys->count - named < MOST_UNNAMED_KEYS) {
            list_keys_of(m, layer_of, other);
            continue;
        }
        while (keys->count > named) {
            json_key dropped = vec_pop(keys);
            map_remove(layer_of, dropped, keys->count);
        }
        m->builder->omits_members = true;
        if (!inspect_exists(in, objects_with_keys(m, true)))
            list_keys_of(m, layer_of, inspect_witness(in, objects_with_keys(m, false)));
        return;
    }
}

static uint32_t first_layer_of(diagram_maker *m, const map *layer_of, claim c)
{
    index_vec atoms = {0};
    claim_collect_atoms(m->inspector, c, &atoms);
    uint32_t first = m->diagram->keys.count;
    vec_each (atom, &atoms) {
        const claim_node *node = claim_at(m->inspector->claims, *atom);
        bool has_key = node->kind == CLAIM_HAS || node->kind == CLAIM_MEMBER;
        uint32_t layer = has_key ? map_get(layer_of, node->key) : 0;
        if (layer < first)
            first = layer;
    }
    vec_free(m->inspector->pool, &atoms);
    return first;
}

/* A conjunct joins the states only at its first key, so they stay small. Returns the last layer. */
static uint32_t prepare_object(diagram_maker *m)
{
    inspector *in = m->inspector;
    pool *p = m->builder->pool;
    map layer_of = {0};
    vec_each (key, &m->owner->outline->keys)
        list_key(m, &layer_of, *key);
    vec_each (atom, &m->atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind == CLAIM_HAS || node->kind == CLAIM_MEMBER)
            list_key(m, &layer_of, node->key);
    }
    list_unnamed_keys(m, &layer_of);
    m->waiting = pool_array(p, index_vec, m->diagram->keys.count + 1);
    index_vec conjuncts = {0};
    claim_collect_conjuncts(in, m->claim, &conjuncts);
    vec_each (c, &conjuncts) {
        index_vec *waiting = &m->waiting[first_layer_of(m, &layer_of, *c)];
        vec_push(p, waiting, *c);
    }
    vec_free(in->pool, &conjuncts);
    map_free(p, &layer_of);
    return m->diagram->keys.count;
}

static claim with_waiting(diagram_maker *m, claim rest, uint32_t layer)
{
    claim_store *st = m->inspector->claims;
    return claim_and(st, rest, claim_all(st, m->waiting[layer].items, m->waiting[layer].count));
}

static void expand_member(diagram_maker *m, uint32_t from)
{
    diagram_state state = m->diagram->states.items[from];
    json_key key = m->diagram->keys.items[state.layer];
    claim rest = derive_by_absence(m->inspector, state.rest, key);
    add_edge(m, from, (value_edge){.kind = EDGE_ABSENT},
             (diagram_state){.rest = with_waiting(m, rest, state.layer + 1)});
    m->derivatives.count = 0;
    derive_by_member(m->inspector, state.rest, key, &m->derivatives);
    vec_each (next, &m->derivatives)
        add_edge(m, from, (value_edge){EDGE_ANY, .cell = next->cell},
                 (diagram_state){.rest = with_waiting(m, next->rest, state.layer + 1)});
}

/* ---- Both ---- */

static void add_layers(diagram_maker *m, uint32_t last)
{
    value_diagram *d = m->diagram;
    bool is_array = d->type == JSON_ARRAY;
    for (uint32_t i = 0; i < d->states.count && !m->is_endless; i++) {
        diagram_state *state = &d->states.items[i];
        bool starts_layer = i > 0 && state[-1].layer < state->layer;
        if (starts_layer)
            map_clear(&m->next_layer);
        state->first_edge = d->edges.count;
        state->accepts =
            (is_array || state->layer == last) && derivative_accepts(m->inspector, state->rest);
        if (state->accepts && state->is_pumped && is_whole_set(m))
            m->is_endless = true;
        else if (state->layer < last && is_array)
            expand_item(m, i);
        else if (state->layer < last)
            expand_member(m, i);
        else if (is_array && starts_layer)
            leave_longer_arrays_out(m, last);
    }
}

set_size diagram_build(set_builder *b, value_diagram *d, json_type type, const value_set *owner)
{
    inspector *in = b->inspector;
    diagram_maker m = {b, in, d, owner,
                       .claim = predicate_claim(in->claims, owner->predicate, type)};
    d->type = type;
    claim_collect_atoms(in, m.claim, &m.atoms);
    uint32_t last = type == JSON_ARRAY ? prepare_array(&m) : prepare_object(&m);
    claim start = type == JSON_ARRAY ? m.claim : with_waiting(&m, CLAIM_TRUE, 0);
    vec_push(b->pool, &d->states, (diagram_state){.rest = start});
    add_layers(&m, last);
    vec_free(in->pool, &m.atoms);
    vec_free(in->pool, &m.cells);
    vec_free(in->pool, &m.derivatives);
    map_free(b->pool, &m.next_layer);
    return m.is_endless ? endless_size : count_paths(&m);
}
