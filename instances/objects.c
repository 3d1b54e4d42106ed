/* The theory of objects: whether some object meets a cube.
 *
 * Keys that an atom names are taken one by one. All other keys fall into *regions*, within which
 * the same atoms on many keys apply. A negated CLAIM_MEMBERS needs a *witness*, a member that
 * breaks it, and a backtracking search finds each one a member to be. Last, *fillers* make up the
 * least size.
 */
#include "instances/internal.h"

#include "base/sort.h"

#define ANY_MEMBER ((fresh_member){CLAIM_TRUE, .inner = PREDICATE_ANY})

typedef struct {
    uint32_t member;
    predicate inner;
} member_demand;

typedef struct {
    instance_search *search;
    claim_store *claims;
    pool *pool;
    object_case *object;
    vec(member_demand) demands; /* on named members, after the first of each */
    index_vec existentials;
    uint32_t present; /* required members and witnesses */
} object_solver;

/* ---- Keys ---- */

static truth applies_to(instance_search *s, claim members, json_key key, value spelling)
{
    const claim_node *node = claim_at(s->claims, members);
    if (claim_excepts_key(node, key))
        return TRUTH_FALSE;
    truth applies = node->keys == CLAIM_TRUE
                        ? TRUTH_TRUE
                        : scalars_string_meets(s->scalars, node->keys, spelling);
    if (applies == TRUTH_UNKNOWN)
        s->doubt = "a pattern for the names of properties cannot be honoured";
    return applies;
}

predicate key_predicate(instance_search *s, const object_case *o, json_key key, value spelling)
{
    predicate all = PREDICATE_ANY;
    vec_each (members, &o->universals)
        if (applies_to(s, *members, key, spelling) != TRUTH_FALSE)
            all = predicate_and(s->claims, all, claim_at(s->claims, *members)->inner);
    return all;
}

predicate member_predicate(instance_search *s, const object_case *o, named_member *m)
{
    if (m->whole == NO_PREDICATE)
        m->whole = predicate_and(s->claims, m->own,
                                 key_predicate(s, o, m->key, s->claims->keys.items[m->key].string));
    return m->whole;
}

named_member *find_named_member(const instance_search *s, const object_case *o, const datum *key)
{
    uint32_t index = map_get(&o->index_of, claims_find_key(s->claims, key->text, key->length));
    return index == MAP_NONE ? NULL : &o->named.items[index];
}

/* Steps through the keys that meet the claim and are not named; `cursor` starts at 0. */
static const datum *next_fresh_key(object_solver *w, claim keys, uint32_t *cursor)
{
    predicate strings = predicate_only(w->claims, JSON_STRING, keys);
    for (;;) {
        const instance_case *key = nth_instance(w->search, strings, (*cursor)++);
        if (!key || !find_named_member(w->search, w->object, &key->example))
            return key ? &key->example : NULL;
    }
}

static bool is_possible(object_solver *w, fresh_member m)
{
    uint32_t cursor = 0;
    return m.keys != CLAIM_FALSE && witness_of(w->search, m.inner) &&
           next_fresh_key(w, m.keys, &cursor);
}

/* ---- Reading the cube ---- */

static named_member *name_key(object_solver *w, json_key key)
{
    object_case *o = w->object;
    uint32_t index = map_get(&o->index_of, key);
    if (index != MAP_NONE)
        return &o->named.items[index];
    map_put(w->pool, &o->index_of, key, o->named.count);
    vec_push(w->pool, &o->named, (named_member){key, .own = PREDICATE_ANY, .whole = NO_PREDICATE});
    return &vec_last(&o->named);
}

static void add_demand(object_solver *w, named_member *m, predicate inner)
{
    if (m->own == PREDICATE_ANY)
        m->own = inner;
    else if (m->own != inner)
        vec_push(w->pool, &w->demands,
                 (member_demand){(uint32_t)(m - w->object->named.items), inner});
}

static int compare_members(const void *a, const void *b, void *context)
{
    (void)context;
    uint32_t x = ((const member_demand *)a)->member, y = ((const member_demand *)b)->member;
    return (x > y) - (x < y);
}

/* All at once, since every branch of a large choice may speak of one key. */
static void join_demands(object_solver *w)
{
    const member_demand *demands = w->demands.items;
    sort_items(w->pool, w->demands.items, w->demands.count, sizeof *demands, compare_members, NULL);
    index_vec group = {0};
    for (uint32_t i = 0; i < w->demands.count; i++) {
        vec_push(w->pool, &group, demands[i].inner);
        if (i + 1 < w->demands.count && demands[i + 1].member == demands[i].member)
            continue;
        named_member *m = &w->object->named.items[demands[i].member];
        vec_push(w->pool, &group, m->own);
        m->own = predicate_all(w->claims, group.items, group.count);
        group.count = 0;
    }
    vec_free(w->pool, &group);
    vec_free(w->pool, &w->demands);
}

/* Returns a key that is both required and forbidden, or NO_JSON_KEY. */
static json_key read_atom(object_solver *w, claim atom)
{
    const claim_node *node = claim_at(w->claims, atom);
    bool holds = !claim_is_negated(atom);
    if (node->kind == CLAIM_SIZE) {
        narrow_size(w->claims, atom, &w->object->least, &w->object->most);
    } else if (node->kind == CLAIM_MEMBERS) {
        index_vec *list = holds ? &w->object->universals : &w->existentials;
        vec_push(w->pool, list, atom);
        for (uint32_t i = 0; i < node->part_count; i++)
            name_key(w, node->parts[i]);
    } else if (node->kind == CLAIM_HAS || !holds) {
        named_member *m = name_key(w, node->key);
        member_presence asked =
            node->kind == CLAIM_HAS && !holds ? MEMBER_FORBIDDEN : MEMBER_REQUIRED;
        if (m->presence != MEMBER_OPTIONAL && m->presence != asked)
            return node->key;
        m->presence = asked;
        if (node->kind == CLAIM_MEMBER)
            add_demand(w, m, predicate_not(w->claims, node->inner));
    }
    return NO_JSON_KEY;
}

/* Returns a key that cannot have a value though it must, or NO_JSON_KEY. */
static json_key read_cube(object_solver *w, const index_vec *cube)
{
    vec_each (atom, cube) {
        const claim_node *node = claim_at(w->claims, *atom);
        if (node->kind == CLAIM_MEMBER && !claim_is_negated(*atom)) {
            named_member *m = name_key(w, node->key);
            m->is_declared = true;
            add_demand(w, m, node->inner);
        }
    }
    vec_each (atom, cube) {
        json_key clash = read_atom(w, *atom);
        if (clash != NO_JSON_KEY)
            return clash;
    }
    join_demands(w);
    vec_each (m, &w->object->named) {
        if (m->presence != MEMBER_REQUIRED)
            continue;
        if (!witness_of(w->search, member_predicate(w->search, w->object, m)))
            return m->key;
        w->present++;
    }
    return NO_JSON_KEY;
}

static void blame_key(object_solver *w, const index_vec *cube, json_key key, index_vec *suspects)
{
    vec_each (atom, cube) {
        const claim_node *node = claim_at(w->claims, *atom);
        bool is_named = (node->kind == CLAIM_HAS || node->kind == CLAIM_MEMBER) && node->key == key;
        if (is_named || (node->kind == CLAIM_MEMBERS && !claim_is_negated(*atom) &&
                         !claim_excepts_key(node, key)))
            vec_push(w->search->pool, suspects, *atom);
    }
}

/* ---- Regions ---- */

typedef struct {
    fresh_member region;
    uint32_t split; /* it lies inside or outside each universal before this one */
} partial_region;

/* A depth-first walk over the regions within a start. There may be exponentially many, but the
 * first few nearly always do. */
typedef vec(partial_region) region_walk;

static void push_region(object_solver *w, region_walk *walk, fresh_member region, uint32_t split)
{
    vec_push(w->pool, walk, (partial_region){region, split});
}

/* The next region that has a key and a value. Those that fewer atoms speak of come first. */
static bool next_region(object_solver *w, region_walk *walk, fresh_member *found)
{
    const index_vec *universals = &w->object->universals;
    while (walk->count > 0 && has_work_left(w->search)) {
        partial_region r = vec_pop(walk);
        if (!is_possible(w, r.region))
            continue;
        if (r.split == universals->count) {
            *found = r.region;
            return true;
        }
        const claim_node *members = claim_at(w->claims, universals->items[r.split]);
        fresh_member inside = {claim_and(w->claims, r.region.keys, members->keys),
                               .inner = predicate_and(w->claims, r.region.inner, members->inner)};
        r.region.keys = claim_and(w->claims, r.region.keys, claim_not(members->keys));
        push_region(w, walk, inside, r.split + 1);
        push_region(w, walk, r.region, r.split + 1);
    }
    return false;
}

/* The keys that are forbidden are left out from the start. */
static region_walk walk_regions(object_solver *w, fresh_member start)
{
    vec_each (members, &w->object->universals) {
        const claim_node *node = claim_at(w->claims, *members);
        if (predicate_is_none(w->claims, node->inner))
            start.keys = claim_and(w->claims, start.keys, claim_not(node->keys));
    }
    region_walk walk = {0};
    push_region(w, &walk, start, 0);
    return walk;
}

/* ---- Witnesses ---- */

static bool is_key_of_witness(const object_case *o, const datum *key)
{
    vec_each (m, &o->witnesses)
        if (m->example_key->length == key->length &&
            memcmp(m->example_key->text, key->text, key->length) == 0)
            return true;
    return false;
}

static claim unnamed_keys(object_solver *w)
{
    value_vec names = {0};
    vec_each (m, &w->object->named)
        vec_push(w->pool, &names, w->claims->keys.items[m->key].string);
    claim named = claim_among(w->claims, names.items, names.count);
    vec_free(w->pool, &names);
    return claim_not(named);
}

/* Gives the witnesses different keys. */
static bool spell_witnesses(object_solver *w)
{
    object_case *o = w->object;
    if (o->witnesses.count == 0)
        return true;
    pool *scratch = pool_new(w->pool);
    claim unnamed = unnamed_keys(w);
    index_vec keys = {0};
    vec_each (m, &o->witnesses) {
        predicate own =
            predicate_only(w->claims, JSON_STRING, claim_and(w->claims, m->keys, unnamed));
        vec_push(scratch, &keys, own);
    }
    const instance_case **chosen = pool_array(scratch, const instance_case *, keys.count);
    bool is_matched = match_different(w->search, &keys, chosen);
    for (uint32_t i = 0; is_matched && i < keys.count; i++)
        o->witnesses.items[i].example_key = &chosen[i]->example;
    pool_free(scratch);
    return is_matched;
}

static bool place_witnesses(object_solver *w, uint32_t index);

/* The part of a region or an earlier witness that would do as this one. */
static fresh_member narrowed(object_solver *w, fresh_member m, const claim_node *broken)
{
    predicate wrong = predicate_not(w->claims, broken->inner);
    return (fresh_member){claim_and(w->claims, m.keys, broken->keys),
                          .inner = predicate_and(w->claims, m.inner, wrong)};
}

static bool place_in_new_key(object_solver *w, uint32_t index, const claim_node *broken)
{
    object_case *o = w->object;
    if (w->present == o->most)
        return false;
    w->present++;
    region_walk walk = walk_regions(w, narrowed(w, ANY_MEMBER, broken));
    for (fresh_member m; next_region(w, &walk, &m);) {
        vec_push(w->pool, &o->witnesses, m);
        if (place_witnesses(w, index + 1))
            return true;
        o->witnesses.count--;
    }
    w->present--;
    return false;
}

/* The values with which a named member would be this witness, or NO_PREDICATE if it has none. */
static predicate breaking_values(object_solver *w, named_member *m, uint32_t index)
{
    instance_search *s = w->search;
    claim broken = w->existentials.items[index];
    if (m->presence == MEMBER_FORBIDDEN ||
        applies_to(s, broken, m->key, w->claims->keys.items[m->key].string) != TRUTH_TRUE)
        return NO_PREDICATE;
    predicate wrong = predicate_not(w->claims, claim_at(w->claims, broken)->inner);
    wrong = predicate_and(w->claims, member_predicate(s, w->object, m), wrong);
    return witness_of(s, wrong) ? wrong : NO_PREDICATE;
}

static bool place_in_named_key(object_solver *w, uint32_t index)
{
    vec_each (m, &w->object->named) {
        uint32_t added = m->presence == MEMBER_OPTIONAL;
        if (w->present + added > w->object->most)
            continue;
        predicate wrong = breaking_values(w, m, index);
        if (wrong == NO_PREDICATE)
            continue;
        named_member before = *m;
        m->presence = MEMBER_REQUIRED;
        m->whole = wrong;
        w->present += added;
        if (place_witnesses(w, index + 1))
            return true;
        w->present -= added;
        *m = before;
    }
    return false;
}

static bool place_in_earlier_witness(object_solver *w, uint32_t index, const claim_node *broken)
{
    object_case *o = w->object;
    for (uint32_t i = 0; i < o->witnesses.count; i++) {
        fresh_member before = o->witnesses.items[i], both = narrowed(w, before, broken);
        if (!is_possible(w, both))
            continue;
        o->witnesses.items[i] = both;
        if (place_witnesses(w, index + 1))
            return true;
        o->witnesses.items[i] = before;
    }
    return false;
}

static bool place_witnesses(object_solver *w, uint32_t index)
{
    if (index == w->existentials.count)
        return spell_witnesses(w);
    if (!may_go_deeper(w->search))
        return false;
    const claim_node *broken = claim_at(w->claims, w->existentials.items[index]);
    bool is_placed = place_in_new_key(w, index, broken) || place_in_named_key(w, index) ||
                     place_in_earlier_witness(w, index, broken);
    w->search->depth--;
    return is_placed;
}

static bool has_place_alone(object_solver *w, uint32_t index)
{
    const claim_node *broken = claim_at(w->claims, w->existentials.items[index]);
    region_walk walk = walk_regions(w, narrowed(w, ANY_MEMBER, broken));
    fresh_member region;
    if (next_region(w, &walk, &region))
        return true;
    vec_each (m, &w->object->named)
        if (breaking_values(w, m, index) != NO_PREDICATE)
            return true;
    return false;
}

/* One that has no place at all must not fail anew for each way to place those before it. */
static bool find_witnesses(object_solver *w)
{
    for (uint32_t i = 1; i < w->existentials.count; i++)
        if (!has_place_alone(w, i))
            return false;
    return place_witnesses(w, 0);
}

/* ---- Size ---- */

/* Any key that can have a value will do, so this does not depend on where the witnesses went. */
static bool add_fillers(object_solver *w)
{
    instance_search *s = w->search;
    object_case *o = w->object;
    if (o->least > MOST_INSTANCE_VALUES) {
        s->doubt = "an object would be too large";
        return false;
    }
    for (uint32_t i = 0; i < o->named.count && w->present < o->least; i++) {
        named_member *m = &o->named.items[i];
        m->is_filler = m->presence == MEMBER_OPTIONAL && witness_of(s, member_predicate(s, o, m));
        w->present += m->is_filler;
    }
    if (w->present >= o->least)
        return true;
    region_walk walk = walk_regions(w, ANY_MEMBER);
    for (fresh_member m; w->present < o->least && next_region(w, &walk, &m);) {
        for (uint32_t cursor = 0;
             w->present < o->least && (m.example_key = next_fresh_key(w, m.keys, &cursor));)
            if (!is_key_of_witness(o, m.example_key)) {
                vec_push(w->pool, &o->fillers, m);
                w->present++;
            }
    }
    return w->present >= o->least;
}

static void add_to_example(instance_search *s, instance_case *result, predicate inner,
                           const char *name, uint32_t length)
{
    const instance_case *part = witness_of(s, inner);
    ((datum *)result->example.items)[result->example.count++] =
        json_named(part->example, name, length);
    count_example_part(result, part);
}

static void make_example(object_solver *w, instance_case *result)
{
    instance_search *s = w->search;
    const object_case *o = result->object = w->object;
    result->example = (datum){DATUM_OBJECT, .items = arena_array(&s->data, datum, w->present)};
    vec_each (m, &o->named) {
        key_spelling key = w->claims->keys.items[m->key];
        if (m->presence == MEMBER_REQUIRED || m->is_filler)
            add_to_example(s, result, m->whole, key.text, key.length);
    }
    vec_each (m, &o->witnesses)
        add_to_example(s, result, m->inner, m->example_key->text, m->example_key->length);
    vec_each (m, &o->fillers)
        add_to_example(s, result, m->inner, m->example_key->text, m->example_key->length);
}

bool solve_object(instance_search *s, pool *p, const index_vec *cube, instance_case *result,
                  index_vec *suspects)
{
    object_solver w = {s, s->claims, p, .object = pool_make(p, object_case)};
    w.object->most = NO_SIZE_LIMIT;
    json_key stuck = read_cube(&w, cube);
    if (stuck != NO_JSON_KEY) {
        if (suspects)
            blame_key(&w, cube, stuck, suspects);
        return false;
    }
    if (w.present > w.object->most || w.object->least > w.object->most || !find_witnesses(&w) ||
        !add_fillers(&w))
        return false;
    if (result)
        make_example(&w, result);
    return true;
}
