/* The meaning of each keyword, as a claim. */
#include "instances/keywords.h"

#include "base/sort.h"
#include "formats/schema/known_formats.h"
#include "instances/json_values.h"

#define NO_KEYWORD UINT32_MAX

/* ---- Constants ---- */

claim claim_has_key(claim_store *st, const char *name, uint32_t length)
{
    return claim_atom(st, (claim_node){CLAIM_HAS, .key = claims_key(st, name, length)});
}

static claim claim_equal_to(claim_store *st, const datum *container)
{
    index_vec parts = {0}, keys = {0};
    for (uint32_t i = 0; i < container->count; i++) {
        const datum *part = &container->items[i];
        claim_node atom = {CLAIM_ITEM, i, .inner = predicate_among(st, part, 1)};
        if (container->kind == DATUM_OBJECT) {
            json_key key = claims_key(st, part->name, part->name_length);
            atom = (claim_node){CLAIM_MEMBER, .key = key, .inner = atom.inner};
            vec_push(st->pool, &keys, key);
            vec_push(st->pool, &parts, claim_atom(st, (claim_node){CLAIM_HAS, .key = key}));
        }
        vec_push(st->pool, &parts, claim_atom(st, atom));
    }
    uint32_t size =
        container->kind == DATUM_LIST ? container->count : sort_unique(keys.items, keys.count);
    vec_push(st->pool, &parts, claim_size(st, container->kind == DATUM_LIST ? size : 0, size));
    claim all = claim_all(st, parts.items, parts.count);
    vec_free(st->pool, &parts);
    vec_free(st->pool, &keys);
    return all;
}

static claim claim_one_of_values(claim_store *st, const datum *values, uint32_t count,
                                 json_type type)
{
    pool *p = pool_new(st->pool);
    arena converted = arena_in(p);
    value_vec scalars = {0};
    index_vec others = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (json_type_of(&values[i]) != type)
            continue;
        if (type == JSON_NULL)
            vec_push(p, &others, CLAIM_TRUE);
        else if (type >= JSON_ARRAY)
            vec_push(p, &others, claim_equal_to(st, &values[i]));
        else
            vec_push(p, &scalars, json_to_scalar(&converted, &values[i]));
    }
    claim result = scalars.count > 0 ? claim_among(st, scalars.items, scalars.count)
                                     : claim_any(st, others.items, others.count);
    pool_free(p);
    return result;
}

predicate predicate_among(claim_store *st, const datum *values, uint32_t count)
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        claims[t] = claim_one_of_values(st, values, count, t);
    return predicate_of_claims(st, claims);
}

/* ---- Keywords about one type ---- */

static claim number_keyword(claim_store *st, const schema_keyword *k)
{
    switch (k->kind) {
    case KEYWORD_MINIMUM:
        return claim_not(
            claim_on_number(st, k->is_exclusive ? CLAIM_AT_MOST : CLAIM_BELOW, k->number));
    case KEYWORD_MAXIMUM:
        return claim_on_number(st, k->is_exclusive ? CLAIM_BELOW : CLAIM_AT_MOST, k->number);
    case KEYWORD_MULTIPLE_OF:
        return claim_on_number(st, CLAIM_MULTIPLE, k->number);
    default:
        return CLAIM_TRUE;
    }
}

claim claim_of_pattern(claim_store *st, const schema_keyword *k)
{
    if (k->regex == NO_TERM)
        return claim_atom(st, (claim_node){CLAIM_OPAQUE, .count = k->id});
    return claim_atom(st, (claim_node){CLAIM_MATCHES, .regex = k->regex});
}

static claim string_keyword(claim_store *st, const schema_keyword *k)
{
    switch (k->kind) {
    case KEYWORD_MIN_LENGTH:
        return claim_size(st, k->count, NO_SIZE_LIMIT);
    case KEYWORD_MAX_LENGTH:
        return claim_size(st, 0, k->count);
    case KEYWORD_PATTERN:
        return claim_of_pattern(st, k);
    default:
        return CLAIM_TRUE;
    }
}

static claim contains_at_least(claim_store *st, const schema_keyword *k, uint32_t count)
{
    if (count == 0)
        return CLAIM_TRUE;
    return claim_atom(
        st, (claim_node){CLAIM_CONTAINS, count, .inner = predicate_of_node(st, k->inner)});
}

static claim array_keyword(claim_store *st, const schema_node *node, const schema_keyword *k)
{
    switch (k->kind) {
    case KEYWORD_MIN_ITEMS:
        return claim_size(st, k->count, NO_SIZE_LIMIT);
    case KEYWORD_MAX_ITEMS:
        return claim_size(st, 0, k->count);
    case KEYWORD_UNIQUE_ITEMS:
        return claim_atom(st, (claim_node){.kind = CLAIM_UNIQUE});
    case KEYWORD_PREFIX_ITEM:
        return claim_atom(
            st, (claim_node){CLAIM_ITEM, k->count, .inner = predicate_of_node(st, k->inner)});
    case KEYWORD_ITEMS:
        return claim_atom(
            st, (claim_node){CLAIM_ITEMS, k->count, .inner = predicate_of_node(st, k->inner)});
    case KEYWORD_CONTAINS: {
        claim too_many =
            k->most == NO_SIZE_LIMIT ? CLAIM_FALSE : contains_at_least(st, k, k->most + 1);
        return claim_and(st, contains_at_least(st, k, k->count), claim_not(too_many));
    }
    case KEYWORD_UNEVALUATED_ITEMS:
        return claim_of_unevaluated(st, node, k);
    default:
        return CLAIM_TRUE;
    }
}

claim claim_additional_keys(claim_store *st, const schema_node *node, predicate inner)
{
    index_vec names = {0};
    claim keys = CLAIM_TRUE;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_PROPERTY)
            vec_push(st->pool, &names, claims_key(st, k->name, k->name_length));
        if (k->kind == KEYWORD_PATTERN_PROPERTY)
            keys = claim_and(st, keys, claim_not(claim_of_pattern(st, k)));
    }
    names.count = sort_unique(names.items, names.count);
    claim result = claim_atom(st, (claim_node){CLAIM_MEMBERS, .keys = keys, .inner = inner,
                                               .parts = names.items, .part_count = names.count});
    vec_free(st->pool, &names);
    return result;
}

static claim object_keyword(claim_store *st, const schema_node *node, const schema_keyword *k)
{
    switch (k->kind) {
    case KEYWORD_MIN_PROPERTIES:
        return claim_size(st, k->count, NO_SIZE_LIMIT);
    case KEYWORD_MAX_PROPERTIES:
        return claim_size(st, 0, k->count);
    case KEYWORD_REQUIRED:
        return claim_has_key(st, k->name, k->name_length);
    case KEYWORD_PROPERTY: {
        json_key key = claims_key(st, k->name, k->name_length);
        return claim_atom(
            st, (claim_node){CLAIM_MEMBER, .key = key, .inner = predicate_of_node(st, k->inner)});
    }
    case KEYWORD_PATTERN_PROPERTY: {
        claim keys = claim_of_pattern(st, k);
        return claim_atom(st, (claim_node){CLAIM_MEMBERS, .keys = keys,
                                           .inner = predicate_of_node(st, k->inner)});
    }
    case KEYWORD_ADDITIONAL_PROPERTIES:
        return claim_additional_keys(st, node, predicate_of_node(st, k->inner));
    case KEYWORD_UNEVALUATED_PROPERTIES:
        return claim_of_unevaluated(st, node, k);
    case KEYWORD_PROPERTY_NAMES: {
        claim wrong = claim_not(claim_of_node(st, k->inner, JSON_STRING));
        return claim_atom(st, (claim_node){CLAIM_MEMBERS, .keys = wrong, .inner = PREDICATE_NONE});
    }
    case KEYWORD_DEPENDENT: {
        claim has = claim_has_key(st, k->name, k->name_length);
        return claim_if(st, has, claim_of_node(st, k->inner, JSON_OBJECT), CLAIM_TRUE);
    }
    default:
        return CLAIM_TRUE;
    }
}

/* ---- Keywords about all types ---- */

static claim type_keyword(claim_store *st, uint32_t types, json_type type)
{
    if (types & 1U << type)
        return CLAIM_TRUE;
    if (type == JSON_NUMBER && (types & JSON_INTEGER_BIT))
        return claim_on_number(st, CLAIM_MULTIPLE, NUM_ONE);
    return CLAIM_FALSE;
}

static claim branching_keyword(claim_store *st, const schema_keyword *k, json_type type)
{
    uint32_t count = k->count;
    claim *parts = pool_array(st->pool, claim, count + 1), result;
    for (uint32_t i = 0; i < count; i++)
        parts[i] = claim_of_node(st, k->branches[i], type);
    if (k->kind == KEYWORD_IF)
        result = claim_if(st, parts[0], parts[1], parts[2]);
    else if (k->kind == KEYWORD_ANY_OF)
        result = claim_any(st, parts, count);
    else
        result = claim_exactly_one(st, parts, count);
    pool_release(st->pool, parts, (count + 1) * sizeof *parts);
    return result;
}

static claim claim_of_keyword(claim_store *st, const schema_node *node, const schema_keyword *k,
                              json_type type)
{
    switch (k->kind) {
    case KEYWORD_TYPE:
        return type_keyword(st, k->count, type);
    case KEYWORD_ENUM:
        return claim_one_of_values(st, k->values, k->count, type);
    case KEYWORD_FORMAT:
        if (k->format->type != type)
            return CLAIM_TRUE;
        return claim_atom(st, (claim_node){st->schema->asserts_formats ? CLAIM_FORMAT : CLAIM_HINT,
                                           .format = k->format});
    case KEYWORD_APPLY:
        return claim_of_node(st, k->inner, type);
    case KEYWORD_NOT:
        return claim_not(claim_of_node(st, k->inner, type));
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
    case KEYWORD_IF:
        return branching_keyword(st, k, type);
    default:
        break;
    }
    switch (type) {
    case JSON_NUMBER:
        return number_keyword(st, k);
    case JSON_STRING:
        return string_keyword(st, k);
    case JSON_ARRAY:
        return array_keyword(st, node, k);
    case JSON_OBJECT:
        return object_keyword(st, node, k);
    default:
        return CLAIM_TRUE;
    }
}

/* ---- Nodes ---- */

static claim claim_of_keywords(claim_store *st, const schema_node *node, json_type type,
                               uint32_t left_out)
{
    index_vec parts = {0};
    env_charge(st->pool->env, node->keyword_count);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        if (i == left_out || keyword_is_ignored(st, &node->keywords[i]))
            continue;
        claim part = claim_of_keyword(st, node, &node->keywords[i], type);
        vec_push(st->pool, &parts, part);
        if (part == CLAIM_FALSE)
            break;
    }
    claim all = claim_all(st, parts.items, parts.count);
    vec_free(st->pool, &parts);
    return all;
}

predicate predicate_of_node(claim_store *st, const schema_node *node)
{
    if (st->of_node[node->id] != PREDICATE_ANY)
        return st->of_node[node->id];
    predicate_entry entry = {.node = node};
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        entry.claims[t] = NO_CLAIM;
    vec_push(st->pool, &st->predicates, entry);
    return st->of_node[node->id] = st->predicates.count - 1;
}

claim predicate_claim(claim_store *st, predicate p, json_type type)
{
    if (st->predicates.items[p].claims[type] == NO_CLAIM) {
        claim c = claim_of_keywords(st, st->predicates.items[p].node, type, NO_KEYWORD);
        st->predicates.items[p].claims[type] = c;
    }
    return st->predicates.items[p].claims[type];
}

claim claim_of_node(claim_store *st, const schema_node *node, json_type type)
{
    return node ? predicate_claim(st, predicate_of_node(st, node), type) : CLAIM_TRUE;
}

static uint32_t types_of_node(claim_store *st, const schema_node *node)
{
    return node ? predicate_named_types(st, predicate_of_node(st, node)) : 0;
}

static uint32_t types_of_keyword(claim_store *st, const schema_keyword *k)
{
    if (k->kind == KEYWORD_APPLY)
        return types_of_node(st, k->inner);
    uint32_t types = keyword_stated_types(k);
    for (uint32_t i = 0; k->branches && i < k->count; i++)
        types |= types_of_node(st, k->branches[i]);
    return types;
}

uint32_t predicate_named_types(claim_store *st, predicate p)
{
    const schema_node *node = st->predicates.items[p].node;
    if (node && !st->predicates.items[p].has_named_types) {
        uint32_t types = 0;
        for (uint32_t i = 0; i < node->keyword_count; i++)
            types |= types_of_keyword(st, &node->keywords[i]);
        st->predicates.items[p].named_types = types;
        st->predicates.items[p].has_named_types = true;
    }
    return st->predicates.items[p].named_types;
}

predicate predicate_of_keyword(claim_store *st, const schema_node *node, uint32_t index)
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        claims[t] = claim_of_keyword(st, node, &node->keywords[index], t);
    return predicate_of_claims(st, claims);
}

predicate predicate_without(claim_store *st, const schema_node *node, uint32_t index)
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        claims[t] = claim_of_keywords(st, node, t, index);
    return predicate_of_claims(st, claims);
}
