/* `unevaluatedProperties` and `unevaluatedItems`, restated without annotations.
 *
 * Each keyword that evaluates something has a *guard*: that the branches on the way to it hold.
 * What no keyword with a true guard evaluates must meet the schema. Names and indices can be taken
 * one by one. Patterns and `contains` can overlap, so there is a case for each subset of their
 * guards.
 */
#include "instances/keywords.h"

#include "base/sort.h"

enum { MOST_OVERLAPPING_GUARDS = 10 };

typedef struct {
    uint32_t what; /* a key, an index, a claim on keys, or the predicate of `contains` */
    claim guard;
} evaluation;

typedef vec(evaluation) evaluation_vec;

typedef struct {
    claim_store *store;
    pool *pool;
    const schema_keyword *asking;
    json_type type;
    predicate inner;
    map visited; /* pairs of a node and a guard */
    claim evaluates_all;
    evaluation_vec singles, overlapping;
    map single_index, overlapping_index;
    index_vec exempt; /* the predicates of `contains` in the case in hand */
} evaluation_walk;

static void add_evaluation(evaluation_walk *w, evaluation_vec *to, map *index, uint32_t what,
                           claim guard)
{
    uint32_t at = map_get(index, what);
    if (at == MAP_NONE) {
        map_put(w->pool, index, what, to->count);
        vec_push(w->pool, to, (evaluation){what, guard});
    } else {
        to->items[at].guard = claim_or(w->store, to->items[at].guard, guard);
    }
}

static void note_keyword(evaluation_walk *w, const schema_keyword *k, claim guard)
{
    claim_store *st = w->store;
    bool is_object = w->type == JSON_OBJECT;
    if (k->kind == (is_object ? KEYWORD_ADDITIONAL_PROPERTIES : KEYWORD_ITEMS) ||
        (k->kind == w->asking->kind && k != w->asking))
        w->evaluates_all = claim_or(st, w->evaluates_all, guard);
    else if (is_object && k->kind == KEYWORD_PROPERTY)
        add_evaluation(w, &w->singles, &w->single_index, claims_key(st, k->name, k->name_length),
                       guard);
    else if (!is_object && k->kind == KEYWORD_PREFIX_ITEM)
        add_evaluation(w, &w->singles, &w->single_index, k->count, guard);
    else if (is_object && k->kind == KEYWORD_PATTERN_PROPERTY)
        add_evaluation(w, &w->overlapping, &w->overlapping_index, claim_of_pattern(st, k), guard);
    else if (!is_object && k->kind == KEYWORD_CONTAINS && k->evaluates_items)
        add_evaluation(w, &w->overlapping, &w->overlapping_index, predicate_of_node(st, k->inner),
                       guard);
}

static void visit(evaluation_walk *w, const schema_node *node, claim guard, claim condition)
{
    claim_store *st = w->store;
    guard = claim_and(st, guard, condition);
    if (!node || guard == CLAIM_FALSE ||
        map_get(&w->visited, map_pair(node->id, guard)) != MAP_NONE)
        return;
    map_put(w->pool, &w->visited, map_pair(node->id, guard), 0);
    env_charge(w->pool->env, node->keyword_count);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_APPLY) {
            visit(w, k->inner, guard, CLAIM_TRUE);
        } else if (k->kind == KEYWORD_DEPENDENT && w->type == JSON_OBJECT) {
            visit(w, k->inner, guard, claim_has_key(st, k->name, k->name_length));
        } else if (k->kind == KEYWORD_ANY_OF || k->kind == KEYWORD_ONE_OF) {
            for (uint32_t b = 0; b < k->count; b++)
                visit(w, k->branches[b], guard, claim_of_node(st, k->branches[b], w->type));
        } else if (k->kind == KEYWORD_IF) {
            claim holds = claim_of_node(st, k->branches[0], w->type);
            visit(w, k->branches[0], guard, holds);
            visit(w, k->branches[1], guard, holds);
            visit(w, k->branches[2], guard, claim_not(holds));
        } else {
            note_keyword(w, k, guard);
        }
    }
}

/* ---- Objects ---- */

/* The keys that meet `rest.keys`, and no pattern from `from` on whose guard holds. */
static claim members_left(evaluation_walk *w, claim_node rest, uint32_t from)
{
    if (from == w->overlapping.count)
        return claim_atom(w->store, rest);
    evaluation pattern = w->overlapping.items[from];
    claim otherwise = pattern.guard == CLAIM_TRUE ? CLAIM_FALSE : members_left(w, rest, from + 1);
    rest.keys = claim_and(w->store, rest.keys, claim_not(pattern.what));
    return claim_if(w->store, pattern.guard, members_left(w, rest, from + 1), otherwise);
}

static int compare_guards(const void *a, const void *b, void *context)
{
    (void)context;
    claim x = ((const evaluation *)a)->guard, y = ((const evaluation *)b)->guard;
    return (x > y) - (x < y);
}

static claim unevaluated_members(evaluation_walk *w)
{
    claim_store *st = w->store;
    index_vec parts = {0}, names = {0};
    value_vec group = {0};
    sort_items(w->pool, w->singles.items, w->singles.count, sizeof(evaluation), compare_guards,
               NULL);
    for (uint32_t i = 0; i < w->singles.count; i++) {
        evaluation name = w->singles.items[i];
        vec_push(w->pool, &names, name.what);
        vec_push(w->pool, &group, st->keys.items[name.what].string);
        if (i + 1 < w->singles.count && w->singles.items[i + 1].guard == name.guard)
            continue;
        claim_node named = {CLAIM_MEMBERS, .keys = claim_among(st, group.items, group.count),
                            .inner = w->inner};
        vec_push(w->pool, &parts, claim_if(st, name.guard, CLAIM_TRUE, members_left(w, named, 0)));
        group.count = 0;
    }
    names.count = sort_unique(names.items, names.count);
    claim_node unnamed = {CLAIM_MEMBERS, .keys = CLAIM_TRUE, .inner = w->inner,
                          .parts = names.items, .part_count = names.count};
    vec_push(w->pool, &parts, members_left(w, unnamed, 0));
    return claim_all(st, parts.items, parts.count);
}

/* ---- Arrays ---- */

/* Each list of `prefixItems` starts at 0, so the single indices have no gap. */
static claim items_not_exempt(evaluation_walk *w)
{
    claim_store *st = w->store;
    claim_node atom = {CLAIM_ITEMS, w->singles.count, .inner = w->inner, .parts = w->exempt.items,
                       .part_count = w->exempt.count};
    index_vec parts = {0};
    vec_push(w->pool, &parts, claim_atom(st, atom));
    atom.kind = CLAIM_ITEM;
    vec_each (index, &w->singles) {
        atom.count = index->what;
        vec_push(w->pool, &parts, claim_if(st, index->guard, CLAIM_TRUE, claim_atom(st, atom)));
    }
    return claim_all(st, parts.items, parts.count);
}

static claim unevaluated_items(evaluation_walk *w, uint32_t from)
{
    if (from == w->overlapping.count)
        return items_not_exempt(w);
    evaluation contains = w->overlapping.items[from];
    claim otherwise = contains.guard == CLAIM_TRUE ? CLAIM_FALSE : unevaluated_items(w, from + 1);
    vec_push(w->pool, &w->exempt, contains.what);
    claim then = unevaluated_items(w, from + 1);
    w->exempt.count--;
    return claim_if(w->store, contains.guard, then, otherwise);
}

claim claim_of_unevaluated(claim_store *st, const schema_node *node, const schema_keyword *k)
{
    evaluation_walk w = {.store = st,
                         .pool = pool_new(st->pool),
                         .asking = k,
                         .type = k->kind == KEYWORD_UNEVALUATED_ITEMS ? JSON_ARRAY : JSON_OBJECT,
                         .inner = predicate_of_node(st, k->inner),
                         .evaluates_all = CLAIM_FALSE};
    visit(&w, node, CLAIM_TRUE, CLAIM_TRUE);
    uint32_t guarded = 0;
    vec_each (e, &w.overlapping)
        guarded += e->guard != CLAIM_TRUE;
    claim rest;
    if (guarded > MOST_OVERLAPPING_GUARDS || w.overlapping.count > SCHEMA_MAX_DEPTH)
        rest = claim_atom(st, (claim_node){CLAIM_OPAQUE, .count = k->id});
    else
        rest = w.type == JSON_OBJECT ? unevaluated_members(&w) : unevaluated_items(&w, 0);
    pool_free(w.pool);
    return claim_if(st, w.evaluates_all, CLAIM_TRUE, rest);
}
