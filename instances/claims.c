#include "instances/claims.h"

#include "base/sort.h"
#include "instances/json_values.h"

claim_store *claims_new(pool *p, const json_schema *schema, const bool *is_ignored)
{
    claim_store *st = pool_make(p, claim_store);
    *st = (claim_store){.pool = p,
                        .terms = schema->terms,
                        .schema = schema,
                        .is_ignored = is_ignored,
                        .data = arena_in(p),
                        .of_node = pool_array(p, predicate, schema->node_count)};
    claim_atom(st, (claim_node){.kind = CLAIM_ALL}); /* CLAIM_TRUE */
    predicate_where(st, JSON_NULL, CLAIM_TRUE);
    predicate_only(st, JSON_NULL, CLAIM_FALSE);
    return st;
}

/* ---- Nodes ---- */

static uint32_t value_count(const claim_node *n)
{
    return n->kind == CLAIM_AMONG ? n->count : n->values != NULL;
}

static uint64_t hash_node(const claim_node *n)
{
    uint64_t hash = hash_mix(map_pair(n->kind, n->count), map_pair(n->key, n->keys));
    hash = hash_mix(hash, map_pair(n->inner, n->regex));
    if (n->format)
        hash = hash_mix(hash, (uintptr_t)n->format);
    for (uint32_t i = 0; i < n->part_count; i++)
        hash = hash_mix(hash, n->parts[i]);
    for (uint32_t i = 0; i < value_count(n); i++)
        hash = hash_mix(hash, value_hash(n->values[i]));
    return hash;
}

static bool same_node(claim_store *st, const claim_node *a, const claim_node *b)
{
    if (a->kind != b->kind || a->count != b->count || a->key != b->key || a->keys != b->keys ||
        a->inner != b->inner || a->regex != b->regex || a->format != b->format ||
        a->part_count != b->part_count)
        return false;
    for (uint32_t i = 0; i < value_count(a); i++)
        if (a->values[i].kind != b->values[i].kind ||
            !value_equal(&st->data, a->values[i], b->values[i]))
            return false;
    return a->part_count == 0 || memcmp(a->parts, b->parts, a->part_count * sizeof *a->parts) == 0;
}

claim claim_atom(claim_store *st, claim_node atom)
{
    env_charge(st->pool->env, 4 + atom.part_count + value_count(&atom));
    uint64_t hash = hash_node(&atom);
    map_cursor cursor = map_find(&st->node_index, hash);
    for (uint32_t index; (index = map_next(&cursor)) != MAP_NONE;)
        if (same_node(st, st->nodes.items[index], &atom))
            return index << 1;
    atom.parts = atom.part_count > 0
                     ? arena_copy(&st->data, atom.parts, atom.part_count * sizeof *atom.parts)
                     : NULL;
    if (atom.values) {
        value *values = arena_array(&st->data, value, value_count(&atom));
        for (uint32_t i = 0; i < value_count(&atom); i++)
            values[i] = value_copy(&st->data, atom.values[i]);
        atom.values = values;
    }
    const claim_node *kept = arena_copy(&st->data, &atom, sizeof atom);
    vec_push(st->pool, &st->nodes, kept);
    map_add(st->pool, &st->node_index, hash, st->nodes.count - 1);
    return (st->nodes.count - 1) << 1;
}

/* Frees the parts. */
static claim connective(claim_store *st, claim_kind kind, index_vec *parts)
{
    claim result =
        parts->count == 1
            ? parts->items[0]
            : claim_atom(st, (claim_node){kind, .parts = parts->items, .part_count = parts->count});
    vec_free(st->pool, parts);
    return result;
}

uint32_t claim_find_value(arena *scratch, const claim_node *set, value v)
{
    uint32_t low = 0, high = set->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        int order = value_compare(scratch, set->values[middle], v);
        if (order == 0)
            return middle;
        if (order < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return NOT_AMONG;
}

/* Marks the values of `set` that a signed CLAIM_AMONG rules out. */
static void strike_values(claim_store *st, const claim_node *set, claim other, bool *is_struck)
{
    const claim_node *n = claim_at(st, other);
    if (claim_is_negated(other) && n->count < set->count) {
        env_charge(st->pool->env, 4 * (uint64_t)n->count);
        for (uint32_t i = 0; i < n->count; i++) {
            uint32_t at = claim_find_value(&st->data, set, n->values[i]);
            if (at != NOT_AMONG)
                is_struck[at] = true;
        }
        return;
    }
    env_charge(st->pool->env, 4 * (uint64_t)set->count);
    for (uint32_t i = 0; i < set->count; i++) {
        bool is_there = claim_find_value(&st->data, n, set->values[i]) != NOT_AMONG;
        is_struck[i] |= is_there == claim_is_negated(other);
    }
}

/* Where one part lists the values, the other lists only thin it out. So the label of one branch
 * stays the same claim, however many other branches it is told from. */
static void merge_sets(claim_store *st, index_vec *parts)
{
    const claim_node *least = NULL;
    uint32_t set_count = 0, kept = 0;
    vec_each (part, parts) {
        const claim_node *n = claim_at(st, *part);
        set_count += n->kind == CLAIM_AMONG;
        if (n->kind == CLAIM_AMONG && !claim_is_negated(*part) &&
            (!least || n->count < least->count))
            least = n;
    }
    if (!least || set_count < 2)
        return;
    bool *is_struck = pool_array(st->pool, bool, least->count);
    vec_each (part, parts) {
        if (claim_at(st, *part)->kind != CLAIM_AMONG)
            parts->items[kept++] = *part;
        else if (claim_at(st, *part) != least || claim_is_negated(*part))
            strike_values(st, least, *part, is_struck);
    }
    value_vec left = {0};
    for (uint32_t i = 0; i < least->count; i++)
        if (!is_struck[i])
            vec_push(st->pool, &left, least->values[i]);
    pool_release(st->pool, is_struck, least->count * sizeof *is_struck);
    parts->items[kept] = CLAIM_FALSE;
    if (left.count > 0)
        parts->items[kept] =
            claim_atom(st, (claim_node){CLAIM_AMONG, left.count, .values = left.items});
    parts->count = kept + 1;
    vec_free(st->pool, &left);
}

claim claim_all(claim_store *st, const claim *parts, uint32_t count)
{
    index_vec flat = {0};
    for (uint32_t i = 0; i < count; i++) {
        const claim_node *n = claim_at(st, parts[i]);
        if (n->kind == CLAIM_ALL && !claim_is_negated(parts[i]))
            vec_append(st->pool, &flat, n->parts, n->part_count);
        else
            vec_push(st->pool, &flat, parts[i]);
    }
    merge_sets(st, &flat);
    flat.count = sort_unique(flat.items, flat.count);
    for (uint32_t i = 0; i < flat.count; i++)
        if (flat.items[i] == CLAIM_FALSE ||
            (i > 0 && flat.items[i] == claim_not(flat.items[i - 1]))) {
            vec_free(st->pool, &flat);
            return CLAIM_FALSE;
        }
    return connective(st, CLAIM_ALL, &flat);
}

static claim choice_of(claim_store *st, claim_kind kind, const claim *parts, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (parts[i] == CLAIM_TRUE)
            return CLAIM_TRUE;
    index_vec possible = {0};
    for (uint32_t i = 0; i < count; i++)
        if (parts[i] != CLAIM_FALSE)
            vec_push(st->pool, &possible, parts[i]);
    if (kind == CLAIM_ANY)
        possible.count = sort_unique(possible.items, possible.count);
    return possible.count == 0 ? CLAIM_FALSE : connective(st, kind, &possible);
}

claim claim_any(claim_store *st, const claim *parts, uint32_t count)
{
    return choice_of(st, CLAIM_ANY, parts, count);
}

claim claim_and(claim_store *st, claim a, claim b)
{
    if (a == b || b == CLAIM_TRUE || a == CLAIM_FALSE)
        return a;
    return a == CLAIM_TRUE || b == CLAIM_FALSE ? b : claim_all(st, (claim[]){a, b}, 2);
}

claim claim_or(claim_store *st, claim a, claim b)
{
    return claim_any(st, (claim[]){a, b}, 2);
}

claim claim_if(claim_store *st, claim condition, claim then, claim otherwise)
{
    if (then == otherwise)
        return then;
    claim parts[] = {claim_and(st, condition, then),
                     claim_and(st, claim_not(condition), otherwise)};
    return choice_of(st, CLAIM_IF, parts, 2);
}

/* By halves, so that it takes neither quadratic space nor a deep nest. */
static claim at_most_one(claim_store *st, const claim *parts, uint32_t count)
{
    if (count < 2)
        return CLAIM_TRUE;
    uint32_t half = count / 2;
    claim in_first = claim_any(st, parts, half);
    claim in_second = claim_any(st, parts + half, count - half);
    claim rules[3];
    rules[0] = claim_not(claim_and(st, in_first, in_second));
    rules[1] = at_most_one(st, parts, half);
    rules[2] = at_most_one(st, parts + half, count - half);
    return claim_all(st, rules, 3);
}

claim claim_exactly_one(claim_store *st, const claim *parts, uint32_t count)
{
    claim some = claim_any(st, parts, count);
    return claim_and(st, some, at_most_one(st, parts, count));
}

claim claim_on_number(claim_store *st, claim_kind kind, num n)
{
    value bound = value_number(n);
    return claim_atom(st, (claim_node){kind, .values = &bound});
}

claim claim_size(claim_store *st, uint32_t least, uint32_t most)
{
    claim too_few =
        least > 0 ? claim_atom(st, (claim_node){CLAIM_SIZE, .count = least - 1}) : CLAIM_FALSE;
    claim fits =
        most < NO_SIZE_LIMIT ? claim_atom(st, (claim_node){CLAIM_SIZE, .count = most}) : CLAIM_TRUE;
    return claim_and(st, claim_not(too_few), fits);
}

claim claim_among(claim_store *st, value *values, uint32_t count)
{
    if (count == 0)
        return CLAIM_FALSE;
    values_sort(&st->data, values, count);
    uint32_t different = 1;
    for (uint32_t i = 1; i < count; i++)
        if (!value_equal(&st->data, values[i], values[different - 1]))
            values[different++] = values[i];
    return claim_atom(st, (claim_node){CLAIM_AMONG, different, .values = values});
}

predicate test_of_atom(claim_store *st, const claim_node *atom)
{
    predicate test = atom->inner;
    for (uint32_t i = 0; atom->kind != CLAIM_MEMBERS && i < atom->part_count; i++)
        test = predicate_or(st, test, atom->parts[i]);
    return test;
}

/* ---- Keys ---- */

bool claim_excepts_key(const claim_node *members, json_key key)
{
    uint32_t low = 0, high = key == NO_JSON_KEY ? 0 : members->part_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (members->parts[middle] == key)
            return true;
        if (members->parts[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

json_key claims_find_key(const claim_store *st, const char *name, uint32_t length)
{
    map_cursor cursor = map_find(&st->key_index, hash_bytes(name, length));
    for (json_key key; (key = map_next(&cursor)) != MAP_NONE;)
        if (st->keys.items[key].length == length &&
            memcmp(st->keys.items[key].text, name, length) == 0)
            return key;
    return NO_JSON_KEY;
}

json_key claims_key(claim_store *st, const char *name, uint32_t length)
{
    json_key key = claims_find_key(st, name, length);
    if (key != NO_JSON_KEY)
        return key;
    datum spelt = {DATUM_STRING, .text = arena_string(&st->data, name, length), .length = length};
    vec_push(st->pool, &st->keys,
             (key_spelling){spelt.text, length, json_to_scalar(&st->data, &spelt)});
    map_add(st->pool, &st->key_index, hash_bytes(name, length), st->keys.count - 1);
    return st->keys.count - 1;
}

/* ---- Predicates ---- */

predicate predicate_of_claims(claim_store *st, const claim claims[JSON_TYPE_COUNT])
{
    predicate_entry entry = {0};
    memcpy(entry.claims, claims, sizeof entry.claims);
    uint64_t hash = hash_bytes(entry.claims, sizeof entry.claims);
    map_cursor cursor = map_find(&st->predicate_index, hash);
    for (predicate p; (p = map_next(&cursor)) != MAP_NONE;)
        if (memcmp(st->predicates.items[p].claims, claims, sizeof entry.claims) == 0)
            return p;
    vec_push(st->pool, &st->predicates, entry);
    map_add(st->pool, &st->predicate_index, hash, st->predicates.count - 1);
    return st->predicates.count - 1;
}

static predicate predicate_with(claim_store *st, json_type type, claim c, claim others)
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        claims[t] = t == type ? c : others;
    return predicate_of_claims(st, claims);
}

predicate predicate_only(claim_store *st, json_type type, claim c)
{
    return predicate_with(st, type, c, CLAIM_FALSE);
}

predicate predicate_where(claim_store *st, json_type type, claim c)
{
    return predicate_with(st, type, c, CLAIM_TRUE);
}

predicate predicate_not(claim_store *st, predicate p)
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        claims[t] = claim_not(predicate_claim(st, p, t));
    return predicate_of_claims(st, claims);
}

static predicate combine(claim_store *st, predicate a, predicate b,
                         claim (*join)(claim_store *, claim, claim))
{
    claim claims[JSON_TYPE_COUNT];
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++) {
        claim first = predicate_claim(st, a, t);
        claims[t] = join(st, first, predicate_claim(st, b, t));
    }
    predicate both = predicate_of_claims(st, claims);
    uint32_t named = predicate_named_types(st, a);
    named |= predicate_named_types(st, b);
    st->predicates.items[both].named_types |= named;
    return both;
}

predicate predicate_all(claim_store *st, const predicate *parts, uint32_t count)
{
    claim claims[JSON_TYPE_COUNT];
    index_vec of_type = {0};
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++) {
        of_type.count = 0;
        for (uint32_t i = 0; i < count; i++) {
            claim part = predicate_claim(st, parts[i], t);
            vec_push(st->pool, &of_type, part);
        }
        claims[t] = claim_all(st, of_type.items, of_type.count);
    }
    vec_free(st->pool, &of_type);
    predicate all = predicate_of_claims(st, claims);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t named = predicate_named_types(st, parts[i]);
        st->predicates.items[all].named_types |= named;
    }
    return all;
}

predicate predicate_and(claim_store *st, predicate a, predicate b)
{
    if (a == b || b == PREDICATE_ANY)
        return a;
    return a == PREDICATE_ANY ? b : combine(st, a, b, claim_and);
}

predicate predicate_or(claim_store *st, predicate a, predicate b)
{
    if (a == b || b == PREDICATE_NONE)
        return a;
    return a == PREDICATE_NONE ? b : combine(st, a, b, claim_or);
}

static bool claims_are_apart(claim_store *st, claim a, claim b)
{
    const claim_node *x = claim_at(st, a), *y = claim_at(st, b);
    if (a == CLAIM_FALSE || b == CLAIM_FALSE)
        return true;
    if (x->kind != CLAIM_AMONG || y->kind != CLAIM_AMONG || claim_is_negated(a) ||
        claim_is_negated(b))
        return false;
    for (uint32_t i = 0; i < x->count; i++)
        if (claim_find_value(&st->data, y, x->values[i]) != NOT_AMONG)
            return false;
    return true;
}

bool predicates_are_apart(claim_store *st, predicate a, predicate b)
{
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++) {
        claim first = predicate_claim(st, a, t);
        if (!claims_are_apart(st, first, predicate_claim(st, b, t)))
            return false;
    }
    return true;
}

bool predicate_is_none(claim_store *st, predicate p)
{
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++)
        if (predicate_claim(st, p, t) != CLAIM_FALSE)
            return false;
    return true;
}
