/* Different instances of one predicate, and a different one for each of several.
 *
 * Draws find most of them. When they only repeat themselves, a search with the known ones excluded
 * finds another, or proves that there is none.
 */
#include "instances/internal.h"

typedef struct instance_list {
    vec(const instance_case *) found; /* only their examples, sizes and depths count */
    map hashes;
} instance_list;

static void measure(const datum *d, instance_case *into)
{
    *into = (instance_case){json_type_of(d), *d, .size = 1};
    for (uint32_t i = 0; into->type >= JSON_ARRAY && i < d->count; i++) {
        instance_case part;
        measure(&d->items[i], &part);
        count_example_part(into, &part);
    }
}

static const instance_case *draw_another(instance_search *s, predicate p, const instance_list *list)
{
    const instance_case *first = list->found.items[0], *kept = NULL;
    uint64_t tries = first->type < JSON_ARRAY ? 8 + 4 * (uint64_t)list->found.count : 4;
    pool *scratch = pool_new(s->pool);
    arena drawn = arena_in(scratch);
    for (uint64_t i = 0; i < tries && !kept; i++) {
        arena_clear(&drawn);
        datum d = instances_draw(s, p, INSTANCE_LEAN, &drawn);
        if (map_get(&list->hashes, json_hash(&d)) != MAP_NONE)
            continue;
        instance_case *copy = arena_array(&s->data, instance_case, 1);
        d = json_copy(&s->data, &d);
        measure(&d, copy);
        kept = copy;
    }
    pool_free(scratch);
    return kept;
}

static const instance_case *search_another(instance_search *s, predicate p,
                                           const instance_list *list)
{
    datum *known = pool_array(s->pool, datum, list->found.count);
    for (uint32_t i = 0; i < list->found.count; i++)
        known[i] = list->found.items[i]->example;
    predicate others =
        predicate_not(s->claims, predicate_among(s->claims, known, list->found.count));
    pool_release(s->pool, known, list->found.count * sizeof *known);
    return witness_of(s, predicate_and(s->claims, p, others));
}

const instance_case *nth_instance(instance_search *s, predicate p, uint32_t index)
{
    predicate_facts *facts = facts_about(s, p);
    if (!facts->listed)
        facts->listed = pool_make(s->pool, instance_list);
    instance_list *list = facts->listed;
    while (list->found.count <= index) {
        uint32_t before = list->found.count;
        if (!has_work_left(s))
            return NULL;
        const instance_case *next = before == 0 ? witness_of(s, p) : draw_another(s, p, list);
        if (!next && before > 0)
            next = search_another(s, p, list);
        /* A recursive predicate may have added to the list meanwhile. */
        if (list->found.count > before)
            continue;
        if (!next)
            return NULL;
        vec_push(s->pool, &list->found, next);
        map_put(s->pool, &list->hashes, json_hash(&next->example), 0);
    }
    return list->found.items[index];
}

/* ---- A matching, by Kuhn's augmenting paths ---- */

typedef struct {
    instance_search *search;
    pool *pool;
    const index_vec *predicates;
    const instance_case **chosen;
    map owner; /* by the hash of an instance: the position that has it */
    map taken; /* by predicate: how many of its first instances are known to have owners */
    uint32_t *visited_in, round;
} instance_matching;

static void give_to(instance_matching *m, uint32_t position, const instance_case *c)
{
    m->chosen[position] = c;
    map_put(m->pool, &m->owner, json_hash(&c->example), position);
}

static uint32_t count_taken(const instance_matching *m, predicate p)
{
    uint32_t count = map_get(&m->taken, p);
    return count == MAP_NONE ? 0 : count;
}

static bool take_free(instance_matching *m, uint32_t position)
{
    predicate p = m->predicates->items[position];
    uint32_t index = count_taken(m, p);
    for (const instance_case *c; (c = nth_instance(m->search, p, index)); index++) {
        map_put(m->pool, &m->taken, p, index + 1);
        if (map_get(&m->owner, json_hash(&c->example)) == MAP_NONE) {
            give_to(m, position, c);
            return true;
        }
    }
    return false;
}

static bool augment(instance_matching *m, uint32_t position)
{
    predicate p = m->predicates->items[position];
    m->visited_in[position] = m->round;
    if (take_free(m, position))
        return true;
    if (!may_go_deeper(m->search))
        return false;
    bool is_done = false;
    for (uint32_t index = 0; index < count_taken(m, p) && !is_done; index++) {
        const instance_case *c = nth_instance(m->search, p, index);
        uint32_t owner = map_get(&m->owner, json_hash(&c->example));
        if (m->visited_in[owner] == m->round || m->predicates->items[owner] == p ||
            !augment(m, owner))
            continue;
        give_to(m, position, c);
        is_done = true;
    }
    m->search->depth--;
    return is_done;
}

bool match_different(instance_search *s, const index_vec *predicates, const instance_case **chosen)
{
    instance_matching m = {s, pool_new(s->pool), predicates, .chosen = chosen};
    m.visited_in = pool_array(m.pool, uint32_t, predicates->count + 1);
    bool is_matched = true;
    for (uint32_t i = 0; i < predicates->count && is_matched; i++) {
        m.round++;
        is_matched = augment(&m, i);
    }
    pool_free(m.pool);
    return is_matched;
}
