/* The *scope* of a place: the instances that meet a branch which declares it. Labels show, without
 * a search, that a level lies outside a scope. */
#include "instances/listing/columns.h"

typedef struct {
    inspector *inspector;
    vec(const place_column *) path; /* from the place up to a member of the root */
    map known;                      /* by node and step */
} scope_finder;

static claim scope_in_node(scope_finder *f, const schema_node *node, uint32_t step);

static claim objects_of(claim_store *st, const schema_node *node)
{
    return predicate_claim(st, predicate_of_node(st, node), JSON_OBJECT);
}

static bool declares_place(const schema_keyword *k, const place_column *c, const claim_store *st)
{
    const key_spelling *name = &st->keys.items[c->key];
    if (k->kind == KEYWORD_PROPERTY || k->kind == KEYWORD_REQUIRED)
        return k->name_length == name->length && memcmp(k->name, name->text, name->length) == 0;
    vec_each (id, &c->outline->declarations)
        if (*id == k->inner->id)
            return true;
    return false;
}

static claim scope_in_member(scope_finder *f, const schema_keyword *k, uint32_t step)
{
    claim_store *st = f->inspector->claims;
    const place_column *c = f->path.items[step];
    if (!declares_place(k, c, st))
        return CLAIM_FALSE;
    claim inner = step == 0 ? CLAIM_TRUE : scope_in_node(f, k->inner, step - 1);
    if (inner == CLAIM_TRUE || inner == CLAIM_FALSE)
        return inner;
    return claim_has_member(f->inspector, c->key, predicate_only(st, JSON_OBJECT, inner));
}

static claim scope_in_branches(scope_finder *f, const schema_keyword *k, uint32_t step)
{
    claim_store *st = f->inspector->claims;
    index_vec cases = {0};
    bool is_in_all = true;
    for (uint32_t i = 0; i < k->count; i++) {
        claim inside = scope_in_node(f, k->branches[i], step);
        is_in_all &= inside == CLAIM_TRUE;
        if (inside != CLAIM_FALSE)
            vec_push(st->pool, &cases, claim_and(st, objects_of(st, k->branches[i]), inside));
    }
    claim scope = is_in_all ? CLAIM_TRUE : claim_any(st, cases.items, cases.count);
    vec_free(st->pool, &cases);
    return scope;
}

static claim scope_in_keyword(scope_finder *f, const schema_keyword *k, uint32_t step)
{
    claim_store *st = f->inspector->claims;
    switch (k->kind) {
    case KEYWORD_REQUIRED:
    case KEYWORD_PROPERTY:
    case KEYWORD_PATTERN_PROPERTY:
    case KEYWORD_ADDITIONAL_PROPERTIES:
    case KEYWORD_UNEVALUATED_PROPERTIES:
        return scope_in_member(f, k, step);
    case KEYWORD_APPLY:
    case KEYWORD_DEPENDENT:
        return scope_in_node(f, k->inner, step);
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        return scope_in_branches(f, k, step);
    case KEYWORD_IF: {
        claim then = scope_in_node(f, k->branches[1], step);
        claim otherwise = scope_in_node(f, k->branches[2], step);
        return then == otherwise ? then
                                 : claim_if(st, objects_of(st, k->branches[0]), then, otherwise);
    }
    default:
        return CLAIM_FALSE;
    }
}

/* The node may be null. Recursion is on the path and on keywords about the same value, which the
 * schema's depth bounds. */
static claim scope_in_node(scope_finder *f, const schema_node *node, uint32_t step)
{
    inspector *in = f->inspector;
    if (!node)
        return CLAIM_FALSE;
    claim scope = map_get(&f->known, map_pair(node->id, step));
    if (scope != MAP_NONE)
        return scope;
    env_charge(in->env, 1 + node->keyword_count);
    scope = CLAIM_FALSE;
    for (uint32_t i = 0; i < node->keyword_count && scope != CLAIM_TRUE; i++)
        scope = claim_or(in->claims, scope, scope_in_keyword(f, &node->keywords[i], step));
    map_put(in->pool, &f->known, map_pair(node->id, step), scope);
    return scope;
}

predicate place_scope(inspector *in, const place_column *c)
{
    scope_finder f = {.inspector = in};
    for (; c->parent; c = c->parent)
        vec_push(in->pool, &f.path, c);
    claim scope = scope_in_node(&f, in->question->schema->root, f.path.count - 1);
    vec_free(in->pool, &f.path);
    map_free(in->pool, &f.known);
    return predicate_where(in->claims, JSON_OBJECT, scope);
}

/* ---- Labels ---- */

static bool labels_differ_within(inspector *in, predicate a, predicate b, uint32_t levels);

static bool has_conjunct(const claim_store *st, const claim_node *all, claim_kind kind,
                         json_key key)
{
    for (uint32_t i = 0; i < all->part_count; i++) {
        const claim_node *node = claim_at(st, all->parts[i]);
        if (node->kind == kind && node->key == key && !claim_is_negated(all->parts[i]))
            return true;
    }
    return false;
}

static bool members_differ(inspector *in, const claim_node *x, const claim_node *y, uint32_t levels)
{
    const claim_store *st = in->claims;
    for (uint32_t i = 0; i < x->part_count; i++) {
        const claim_node *own = claim_at(st, x->parts[i]);
        if (own->kind != CLAIM_MEMBER || claim_is_negated(x->parts[i]))
            continue;
        env_charge(in->env, y->part_count);
        for (uint32_t j = 0; j < y->part_count; j++) {
            const claim_node *other = claim_at(st, y->parts[j]);
            if (other->kind == CLAIM_MEMBER && other->key == own->key &&
                !claim_is_negated(y->parts[j]) && other->inner != own->inner &&
                (has_conjunct(st, x, CLAIM_HAS, own->key) ||
                 has_conjunct(st, y, CLAIM_HAS, own->key)) &&
                labels_differ_within(in, own->inner, other->inner, levels))
                return true;
        }
    }
    return false;
}

static bool labels_differ_within(inspector *in, predicate a, predicate b, uint32_t levels)
{
    claim_store *st = in->claims;
    if (predicates_are_apart(st, a, b))
        return true;
    for (json_type type = 0; type < JSON_OBJECT; type++)
        if (predicate_claim(st, a, type) != CLAIM_FALSE &&
            predicate_claim(st, b, type) != CLAIM_FALSE)
            return false;
    claim x = predicate_claim(st, a, JSON_OBJECT), y = predicate_claim(st, b, JSON_OBJECT);
    return levels > 0 && claim_at(st, x)->kind == CLAIM_ALL && !claim_is_negated(x) &&
           claim_at(st, y)->kind == CLAIM_ALL && !claim_is_negated(y) &&
           members_differ(in, claim_at(st, x), claim_at(st, y), levels - 1);
}

bool labels_differ(inspector *in, predicate a, predicate b)
{
    return labels_differ_within(in, a, b, DEEPEST_COLUMN);
}
