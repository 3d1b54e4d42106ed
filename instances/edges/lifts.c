/* Restates a predicate on the part of a site as one on a larger part of the value. */
#include "instances/edges/internal.h"

/* How many references and branches of `allOf` are followed to look for a keyword. */
enum { MOST_APPLIED_NODES = 32 };

static claim has_key(claim_store *st, json_key key)
{
    return claim_atom(st, (claim_node){.kind = CLAIM_HAS, .key = key});
}

static claim has_no_key_in(claim_store *st, claim keys)
{
    return claim_atom(st,
                      (claim_node){.kind = CLAIM_MEMBERS, .keys = keys, .inner = PREDICATE_NONE});
}

static predicate with_key_among(claim_store *st, const schema_site *s, predicate p)
{
    claim sought = predicate_claim(st, p, JSON_STRING);
    claim valid = predicate_claim(st, predicate_of_node(st, s->node), JSON_STRING);
    claim others = has_no_key_in(st, claim_not(claim_or(st, sought, valid)));
    return predicate_only(st, JSON_OBJECT,
                          claim_and(st, claim_not(has_no_key_in(st, sought)), others));
}

static predicate one_step_up(claim_store *st, const schema_site *s, predicate p)
{
    switch (s->step) {
    case STEP_MEMBER: {
        claim member = claim_atom(st, (claim_node){.kind = CLAIM_MEMBER, .key = s->at, .inner = p});
        return predicate_only(st, JSON_OBJECT, claim_and(st, has_key(st, s->at), member));
    }
    case STEP_ITEM: {
        claim item = claim_atom(st, (claim_node){.kind = CLAIM_ITEM, .count = s->at, .inner = p});
        claim is_there = claim_size(st, s->at + 1, NO_SIZE_LIMIT);
        return predicate_only(st, JSON_ARRAY, claim_and(st, is_there, item));
    }
    case STEP_KEY:
        return with_key_among(st, s, p);
    case STEP_IN_PLACE:
        break;
    }
    return p;
}

predicate schema_site_demand(edge_walk *w, const schema_site *s, predicate p, bool is_preferred)
{
    claim_store *st = w->claims;
    predicate demand = predicate_and(st, one_step_up(st, s, p), s->beside);
    if (!is_preferred || s->preferred == PREDICATE_ANY)
        return demand;
    predicate better = predicate_and(st, demand, s->preferred);
    predicate rest = schema_site_rest(w, s->parent, s->via, last_for_parent(s, s));
    return edge_exists(w, predicate_and(st, better, rest)) ? better : demand;
}

predicate schema_site_lift(edge_walk *w, const schema_site *from, const schema_site *to,
                           predicate p, bool is_preferred)
{
    for (const schema_site *s = from, *last = from; s != to && s->parent; s = s->parent) {
        last = last_for_parent(s, last);
        p = predicate_and(w->claims, schema_site_demand(w, s, p, is_preferred),
                          schema_site_rest(w, s->parent, s->via, last));
    }
    return p;
}

answer schema_site_check(edge_walk *w, const schema_site *s, predicate p)
{
    return edge_check(w, schema_site_lift(w, s, s->scope, p, false));
}

const schema_keyword *schema_site_keyword(const schema_site *s, schema_keyword_kind kind)
{
    const schema_node *nodes[MOST_APPLIED_NODES];
    uint32_t count = 0;
    for (const schema_site *up = s; count < MOST_APPLIED_NODES; up = up->parent) {
        nodes[count++] = up->node;
        if (up == s->owner)
            break;
    }
    for (uint32_t next = 0; next < count; next++) {
        for (uint32_t i = 0; i < nodes[next]->keyword_count; i++) {
            const schema_keyword *k = &nodes[next]->keywords[i];
            if (k->kind == kind)
                return k;
            if (k->kind == KEYWORD_APPLY && count < MOST_APPLIED_NODES)
                nodes[count++] = k->inner;
        }
    }
    return NULL;
}
