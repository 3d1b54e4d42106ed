/* What must stay valid while one keyword is broken.
 *
 * A value may meet one keyword along two paths: two branches of `allOf` take in the same base, or
 * the heirs of a discriminator take in their parent. Such a *restated* keyword is left out of the
 * rest, since otherwise it could never be broken alone.
 */
#include "instances/edges/internal.h"

/* ---- Restated keywords ---- */

/* Each copy of a node has its own stand-in for a property that the message leaves out. */
static bool is_withheld(const schema_node *node)
{
    return node && node->keyword_count == 1 && node->keywords[0].withheld;
}

static bool is_stated_in(const schema_node *node, const schema_keyword *k)
{
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *own = &node->keywords[i];
        bool has_same_inner =
            own->inner == k->inner || (is_withheld(own->inner) && is_withheld(k->inner));
        if (own->kind == k->kind && has_same_inner && own->branches == k->branches &&
            own->name_length == k->name_length && strcmp(own->pointer, k->pointer) == 0 &&
            (k->name_length == 0 || memcmp(own->name, k->name, k->name_length) == 0))
            return true;
    }
    return false;
}

static predicate node_apart_from(edge_walk *w, const schema_node *node, const schema_node *stated);

/* Like the next, it gives NO_PREDICATE if nothing is restated. */
static predicate keyword_apart_from(edge_walk *w, const schema_keyword *k,
                                    const schema_node *stated)
{
    if (k->kind == KEYWORD_APPLY)
        return node_apart_from(w, k->inner, stated);
    bool differs = false;
    if (k->kind == KEYWORD_ANY_OF || k->kind == KEYWORD_ONE_OF)
        for (uint32_t i = 0; i < k->count; i++)
            differs |= node_apart_from(w, k->branches[i], stated) != NO_PREDICATE;
    if (!differs)
        return NO_PREDICATE;
    claim_store *st = w->claims;
    claim claims[JSON_TYPE_COUNT], *parts = pool_array(w->pool, claim, k->count);
    for (json_type type = 0; type < JSON_TYPE_COUNT; type++) {
        for (uint32_t i = 0; i < k->count; i++) {
            predicate p = node_apart_from(w, k->branches[i], stated);
            if (p == NO_PREDICATE)
                p = predicate_of_node(st, k->branches[i]);
            parts[i] = predicate_claim(st, p, type);
        }
        claims[type] = k->kind == KEYWORD_ANY_OF ? claim_any(st, parts, k->count)
                                                 : claim_exactly_one(st, parts, k->count);
    }
    pool_release(w->pool, parts, sizeof(claim) * k->count);
    return predicate_of_claims(st, claims);
}

/* The node without its keyword at the index `but`, and without what it restates of `stated`. */
static predicate keywords_apart_from(edge_walk *w, const schema_node *node, uint32_t but,
                                     const schema_node *stated)
{
    predicate *parts = pool_array(w->pool, predicate, node->keyword_count + 1);
    bool differs = false;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        env_charge(w->env, 1);
        if (i == but || (node != stated && is_stated_in(stated, k)))
            parts[i] = PREDICATE_ANY;
        else
            parts[i] = keyword_apart_from(w, k, stated);
        differs |= i != but && parts[i] != NO_PREDICATE;
    }
    for (uint32_t i = 0; differs && i < node->keyword_count; i++)
        if (parts[i] == NO_PREDICATE)
            parts[i] = predicate_of_keyword(w->claims, node, i);
    predicate all = differs ? edge_all(w, parts, node->keyword_count) : NO_PREDICATE;
    pool_release(w->pool, parts, sizeof(predicate) * (node->keyword_count + 1));
    return all;
}

/* The recursion follows keywords about one value, so SCHEMA_MAX_DEPTH bounds it. */
static predicate node_apart_from(edge_walk *w, const schema_node *node, const schema_node *stated)
{
    if (node == stated)
        return PREDICATE_ANY;
    uint64_t key = map_pair(node->id, stated->id);
    uint32_t known = map_get(&w->nodes_apart, key);
    if (known == MAP_NONE) {
        predicate p = keywords_apart_from(w, node, NO_OWN_KEYWORD, stated);
        known = p == NO_PREDICATE ? 0 : p + 1;
        map_put(w->pool, &w->nodes_apart, key, known);
    }
    return known == 0 ? NO_PREDICATE : known - 1;
}

/* ---- Plain records ---- */

/* Whether nothing above the site can ask for a member that its node does not require. */
static bool is_left_alone(const edge_walk *w, const schema_site *s)
{
    return !s->has_overlaps && !s->is_compared && !s->condition && !w->question->rules;
}

/* The keywords that bear on a value with only the required members. False unless the node is a
 * plain record, which can be valid with no others. */
static bool list_required_part(edge_walk *w, const schema_node *node, index_vec *out)
{
    map required = {0};
    uint32_t undeclared = 0;
    bool is_plain = true;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_REQUIRED) {
            map_put(w->pool, &required, claims_key(w->claims, k->name, k->name_length), 0);
            undeclared++;
        }
    }
    for (uint32_t i = 0; i < node->keyword_count && is_plain; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_TYPE || k->kind == KEYWORD_REQUIRED) {
            vec_push(w->pool, out, i);
        } else if (k->kind != KEYWORD_PROPERTY) {
            is_plain = k->kind == KEYWORD_ADDITIONAL_PROPERTIES;
        } else if (map_get(&required, claims_key(w->claims, k->name, k->name_length)) != MAP_NONE) {
            vec_push(w->pool, out, i);
            undeclared--;
        }
    }
    map_free(w->pool, &required);
    return is_plain && undeclared == 0;
}

/* A row has no optional member but the broken one, so its cost need not grow with their number.
 * NO_PREDICATE if the node is no plain record. */
static predicate rest_of_record(edge_walk *w, const schema_node *node, uint32_t keyword)
{
    if (map_get(&w->record_index, node->id) == MAP_NONE) {
        plain_record found = {0};
        found.is_plain = list_required_part(w, node, &found.keywords);
        map_put(w->pool, &w->record_index, node->id, w->records.count);
        vec_push(w->pool, &w->records, found);
    }
    plain_record record = w->records.items[map_get(&w->record_index, node->id)];
    if (!record.is_plain)
        return NO_PREDICATE;
    /* Members are printed in the order in which their claims were first made. */
    predicate_claim(w->claims, predicate_of_node(w->claims, node), JSON_OBJECT);
    predicate_vec parts = {0};
    vec_each (index, &record.keywords)
        if (*index != keyword)
            vec_push(w->pool, &parts, predicate_of_keyword(w->claims, node, *index));
    predicate all = edge_all(w, parts.items, parts.count);
    vec_free(w->pool, &parts);
    return all;
}

/* ---- The rest ---- */

static predicate plain_rest(edge_walk *w, const schema_node *node, uint32_t keyword)
{
    uint32_t id = node->keywords[keyword].id;
    if (map_get(&w->plain_rests, id) == MAP_NONE)
        map_put(w->pool, &w->plain_rests, id, predicate_without(w->claims, node, keyword));
    return map_get(&w->plain_rests, id);
}

predicate schema_site_rest(edge_walk *w, const schema_site *s, uint32_t keyword,
                           const schema_site *last)
{
    if (s->holds)
        return predicate_of_node(w->claims, s->node);
    if (last->condition)
        last = s;
    uint64_t key = map_pair(s->node->keywords[keyword].id, last->id);
    predicate rest = map_get(&w->rests, key);
    if (rest != MAP_NONE)
        return rest;
    rest = NO_PREDICATE;
    if (is_left_alone(w, s) && s->node->keywords[keyword].kind == KEYWORD_PROPERTY)
        rest = rest_of_record(w, s->node, keyword);
    else if (s->has_overlaps && !s->condition)
        rest = keywords_apart_from(w, s->node, keyword, last->node);
    if (rest == NO_PREDICATE)
        rest = plain_rest(w, s->node, keyword);
    map_put(w->pool, &w->rests, key, rest);
    return rest;
}
