#include "instances/listing/outline.h"

#include "base/sort.h"
#include "instances/json_values.h"
#include "terms/strings.h"

static uint32_t branch_count(const schema_keyword *k)
{
    return k->branches ? k->count : 0;
}

static bool parts_have_height(const outline_store *s, const schema_node *node)
{
    for (const schema_keyword *k = node->keywords; k < node->keywords + node->keyword_count; k++) {
        if (k->inner && !s->has_height[k->inner->id])
            return false;
        for (uint32_t i = 0; i < branch_count(k); i++)
            if (k->branches[i] && !s->has_height[k->branches[i]->id])
                return false;
    }
    return true;
}

outline_store *outlines_new(inspector *in)
{
    const json_schema *schema = in->claims->schema;
    outline_store *s = pool_make(in->pool, outline_store);
    s->inspector = in;
    s->seen_by = pool_array(in->pool, uint32_t, schema->node_count);
    s->has_height = pool_array(in->pool, bool, schema->node_count);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        env_charge(in->env, schema->node_count);
        for (uint32_t id = schema->node_count; id-- > 0;)
            if (!s->has_height[id] && parts_have_height(s, schema->nodes[id]))
                s->has_height[id] = has_changed = true;
    }
    return s;
}

/* Recursion is on keywords about the same value, which the schema's depth bounds. */
static void gather(outline_store *s, place_outline *o, const schema_node *node, index_vec *required)
{
    inspector *in = s->inspector;
    if (!node || s->seen_by[node->id] == o->id + 1)
        return;
    s->seen_by[node->id] = o->id + 1;
    o->is_recursive |= !s->has_height[node->id];
    env_charge(in->env, 1 + node->keyword_count);
    uint32_t stated = 0, spoken_of = 0;
    for (const schema_keyword *k = node->keywords; k < node->keywords + node->keyword_count; k++) {
        stated |= keyword_stated_types(k);
        if (keyword_limited_type(k) != JSON_TYPE_COUNT)
            spoken_of |= 1U << keyword_limited_type(k);
        if (k->kind == KEYWORD_PROPERTY) {
            json_key key = claims_key(in->claims, k->name, k->name_length);
            if (map_get(&o->nodes_of_key, key) == MAP_NONE)
                vec_push(in->pool, &o->keys, key);
            map_add(in->pool, &o->nodes_of_key, key, k->inner->id);
        } else if (k->kind == KEYWORD_REQUIRED) {
            vec_push(in->pool, required, claims_key(in->claims, k->name, k->name_length));
        } else if (k->kind == KEYWORD_APPLY || k->kind == KEYWORD_DEPENDENT) {
            gather(s, o, k->inner, required);
        } else if (branch_count(k) > 0) {
            vec_push(in->pool, &o->choices, k);
            for (uint32_t i = k->kind == KEYWORD_IF ? 1 : 0; i < branch_count(k); i++)
                gather(s, o, k->branches[i], required);
        } else if (k->inner) {
            vec_push(in->pool, &o->wide, k);
        }
    }
    o->types |= stated ? stated : spoken_of;
}

/* Takes the vector over. */
static const place_outline *outline_of(outline_store *s, index_vec nodes)
{
    pool *p = s->inspector->pool;
    size_t size = nodes.count * sizeof *nodes.items;
    uint64_t hash = size > 0 ? hash_bytes(nodes.items, size) : 0;
    map_cursor cursor = map_find(&s->index, hash);
    for (uint32_t id; (id = map_next(&cursor)) != MAP_NONE;) {
        const index_vec *known = &s->all.items[id]->declarations;
        if (known->count == nodes.count && (!size || !memcmp(known->items, nodes.items, size))) {
            vec_free(p, &nodes);
            return s->all.items[id];
        }
    }
    place_outline *o = pool_make(p, place_outline);
    *o = (place_outline){.id = s->all.count, .declarations = nodes};
    vec_push(p, &s->all, o);
    map_add(p, &s->index, hash, o->id);
    index_vec required = {0};
    vec_each (id, &nodes)
        gather(s, o, s->inspector->claims->schema->nodes[*id], &required);
    map added = {0};
    vec_each (key, &required)
        if (map_get(&o->nodes_of_key, *key) == MAP_NONE && map_get(&added, *key) == MAP_NONE) {
            map_put(p, &added, *key, 0);
            vec_push(p, &o->keys, *key);
        }
    map_free(p, &added);
    vec_free(p, &required);
    if (o->types == 0)
        o->types = ALL_JSON_TYPES;
    return o;
}

const place_outline *outline_of_node(outline_store *s, const schema_node *node)
{
    index_vec nodes = {0};
    vec_push(s->inspector->pool, &nodes, node->id);
    return outline_of(s, nodes);
}

static void add_all_of_kind(pool *p, const place_outline *of, schema_keyword_kind kind,
                            index_vec *nodes)
{
    vec_each (k, &of->wide)
        if ((*k)->kind == kind)
            vec_push(p, nodes, (*k)->inner->id);
}

const place_outline *outline_of_member(outline_store *s, const place_outline *of, json_key key)
{
    inspector *in = s->inspector;
    index_vec nodes = {0};
    map_cursor cursor = map_find(&of->nodes_of_key, key);
    for (uint32_t id; (id = map_next(&cursor)) != MAP_NONE;)
        vec_push(in->pool, &nodes, id);
    sort_indices(nodes.items, nodes.count);
    value name = in->claims->keys.items[key].string;
    vec_each (k, &of->wide)
        if ((*k)->kind == KEYWORD_PATTERN_PROPERTY && (*k)->regex != NO_TERM &&
            regex_matches(&in->data, in->claims->terms, (*k)->regex, name))
            vec_push(in->pool, &nodes, (*k)->inner->id);
    if (nodes.count == 0) {
        add_all_of_kind(in->pool, of, KEYWORD_ADDITIONAL_PROPERTIES, &nodes);
        add_all_of_kind(in->pool, of, KEYWORD_UNEVALUATED_PROPERTIES, &nodes);
    }
    return outline_of(s, nodes);
}

const place_outline *outline_of_item(outline_store *s, const place_outline *of, uint32_t index)
{
    pool *p = s->inspector->pool;
    index_vec nodes = {0};
    vec_each (k, &of->wide)
        if (((*k)->kind == KEYWORD_PREFIX_ITEM && (index == (*k)->count || index == EVERY_ITEM)) ||
            ((*k)->kind == KEYWORD_ITEMS && index >= (*k)->count))
            vec_push(p, &nodes, (*k)->inner->id);
    if (nodes.count == 0)
        add_all_of_kind(p, of, KEYWORD_UNEVALUATED_ITEMS, &nodes);
    add_all_of_kind(p, of, KEYWORD_CONTAINS, &nodes);
    return outline_of(s, nodes);
}

predicate outline_types(outline_store *s, const place_outline *of)
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type type = 0; type < JSON_TYPE_COUNT; type++)
        claims[type] = of->types >> type & 1 ? CLAIM_TRUE : CLAIM_FALSE;
    return predicate_of_claims(s->inspector->claims, claims);
}
