/* Random instances. A draw picks a type, then one of the cases found for it, and then the parts.
 *
 * Each draw has a random budget of values. Once that is spent, or the value is deep, an array or
 * object takes its witness's case and nothing optional. The parts of a witness have older
 * witnesses, so the draw ends.
 */
#include "instances/internal.h"

enum {
    LEAST_BUDGET = 64,
    MOST_BUDGETED_SIZE = 1 << 14, /* the budget grows with the size of the witness, up to this */
    BUDGET_DOUBLINGS = 4,
    DEEPEST_FREE_CHOICE = 12,
    DEEPEST_FULL_DENSITY = 3, /* below this, optional parts grow rarer */
    SEARCHES_PER_ALTERNATIVE = 8,
    MOST_SEARCHES = 4096,
    USUAL_EXTRA_PARTS = 4,
    MOST_EXTRA_ITEMS = 1000,
    TRIES_FOR_A_NEW_PART = 8,
};

typedef struct {
    instance_search *search;
    rng *random;
    arena *out;
    instance_style style;
    int64_t budget;
    uint32_t depth;
} instance_draw;

static datum draw_value(instance_draw *d, predicate p);

static bool is_lean(const instance_draw *d)
{
    return d->style == INSTANCE_LEAN || d->budget <= 0 || d->depth > DEEPEST_FREE_CHOICE;
}

static bool in_percent(instance_draw *d, uint32_t percent)
{
    return rng_below(d->random, 100) < percent;
}

/* Notes a part that draws leave out though it may have instances. */
static void note_if_undecided(instance_search *s, predicate p)
{
    const schema_node *node = s->claims->predicates.items[p].node;
    if (s->doubt && s->left_out.count++ == 0) {
        s->left_out.reason = s->doubt;
        s->left_out.pointer = node ? node->pointer : NULL;
    }
}

static bool can_draw(instance_search *s, predicate p)
{
    predicate_facts *facts = facts_about(s, p);
    if (facts->witness || facts->is_empty)
        return !facts->is_empty;
    s->doubt = NULL;
    facts->is_empty = !witness_of(s, p);
    note_if_undecided(s, p);
    return !facts->is_empty;
}

/* ---- Types and cases ---- */

static void weigh_types(instance_search *s, predicate p, predicate_facts *facts)
{
    uint32_t weights[JSON_TYPE_COUNT], sum = 0;
    type_weights(s, p, weights);
    for (json_type t = 0; t < JSON_TYPE_COUNT; t++) {
        s->doubt = NULL;
        facts->goals[t] = inhabited_goal(s, t, predicate_claim(s->claims, p, t));
        note_if_undecided(s, p);
        sum += facts->goals[t] ? weights[t] : 0;
        facts->weights[t] = sum;
    }
}

/* A goal's first draws each search for a case, until every alternative has had a turn, or several
 * if that is cheap. Later searches grow with the square root of the draws. */
static bool wants_another_case(const instance_goal *g)
{
    uint64_t known = g->cases.count;
    if (g->choice_count == 0 || known >= MOST_SEARCHES)
        return false;
    if (known < 2 * (uint64_t)g->choice_count)
        return true;
    return !is_costly_goal(g) && (known < (uint64_t)SEARCHES_PER_ALTERNATIVE * g->choice_count ||
                                  known * known < 4 * g->draws);
}

static const instance_case *pick_case(instance_draw *d, instance_goal *g)
{
    g->draws++;
    if (wants_another_case(g))
        search_again(d->search, g);
    else if (g->cases.count > 1)
        return g->cases.items[rng_below(d->random, g->cases.count)];
    return vec_last(&g->cases);
}

static const instance_case *pick_type_and_case(instance_draw *d, predicate p)
{
    predicate_facts *facts = facts_about(d->search, p);
    if (d->style == INSTANCE_LEAN || (is_lean(d) && facts->witness->type >= JSON_ARRAY))
        return facts->witness;
    if (facts->weights[JSON_OBJECT] == 0)
        weigh_types(d->search, p, facts);
    uint64_t at = rng_below(d->random, facts->weights[is_lean(d) ? JSON_STRING : JSON_OBJECT]);
    json_type type = 0;
    while (facts->weights[type] <= at)
        type++;
    return pick_case(d, facts->goals[type]);
}

/* ---- Arrays ---- */

/* Mostly a few, and now and then any number that a declared limit allows. */
static uint32_t pick_length(instance_draw *d, const array_case *a)
{
    uint32_t least = a->required.count, room = a->most - least, tuple = a->optional.count - 1;
    if (is_lean(d) || room == 0)
        return least;
    if (least < tuple && in_percent(d, 40))
        return least +
               (uint32_t)rng_below(d->random, tuple - least < room ? tuple - least : room + 1);
    uint32_t start = least > tuple ? least : tuple;
    if (start >= a->most || (tuple > 0 && !a->declares_rest && in_percent(d, 90)))
        return start < a->most ? start : a->most;
    room = a->most - start;
    if (room <= MOST_EXTRA_ITEMS && room > USUAL_EXTRA_PARTS && d->budget > LEAST_BUDGET / 2 &&
        in_percent(d, 10))
        return in_percent(d, 25) ? a->most : start + (uint32_t)rng_below(d->random, room + 1);
    uint32_t usual = d->depth > DEEPEST_FULL_DENSITY ? USUAL_EXTRA_PARTS / 2 : USUAL_EXTRA_PARTS;
    return start + (uint32_t)rng_below(d->random, (room < usual ? room : usual) + 1);
}

static bool draw_new_item(instance_draw *d, predicate p, uint64_t tries, pool *scratch, map *taken,
                          datum *item)
{
    for (uint64_t i = 0; i < tries; i++) {
        *item = draw_value(d, p);
        uint64_t hash = json_hash(item);
        if (map_get(taken, hash) == MAP_NONE) {
            map_put(scratch, taken, hash, 0);
            return true;
        }
    }
    return false;
}

static void shuffle_items(instance_draw *d, datum *items, uint32_t from, uint32_t count)
{
    for (uint32_t i = from; i + 1 < count && from < count; i++) {
        uint32_t other = i + (uint32_t)rng_below(d->random, count - i);
        datum moved = items[i];
        items[i] = items[other];
        items[other] = moved;
    }
}

/* NO_PREDICATE if the array must end. `used` counts the items of each kind of spare. */
static predicate pick_optional_item(instance_draw *d, const array_case *a, uint32_t index,
                                    uint32_t *used)
{
    uint32_t tuple = a->optional.count - 1;
    predicate plain = a->optional.items[index < tuple ? index : tuple];
    bool has_plain = can_draw(d->search, plain);
    for (uint32_t i = 0; index >= tuple && i < a->spares.count; i++) {
        spare_items spare = a->spares.items[i];
        if (used[i] < spare.room && (!has_plain || rng_flip(d->random)) &&
            can_draw(d->search, spare.item)) {
            used[i]++;
            return spare.item;
        }
    }
    return has_plain ? plain : NO_PREDICATE;
}

static datum draw_array(instance_draw *d, const instance_case *c)
{
    const array_case *a = c->array;
    uint32_t length = pick_length(d, a), count = 0;
    datum *items = arena_array(d->out, datum, length);
    uint32_t *used_spares = arena_array(d->out, uint32_t, a->spares.count);
    for (uint32_t i = 0; i < a->spares.count; i++)
        used_spares[i] = 0;
    map taken = {0};
    d->budget -= length;
    for (; count < length; count++) {
        predicate p = count < a->required.count ? a->required.items[count]
                                                : pick_optional_item(d, a, count, used_spares);
        if (p == NO_PREDICATE)
            break;
        uint64_t tries = TRIES_FOR_A_NEW_PART + 4 * (uint64_t)count;
        if (a->has_twins && count == a->twins[1])
            items[count] = items[a->twins[0]];
        else if (!a->is_unique)
            items[count] = draw_value(d, p);
        else if (!draw_new_item(d, p, tries, d->search->pool, &taken, &items[count]))
            break;
    }
    map_free(d->search->pool, &taken);
    if (count < a->required.count) {
        count = a->required.count;
        memcpy(items, c->example.items, count * sizeof *items);
    }
    shuffle_items(d, items, a->first_movable, count);
    return (datum){DATUM_LIST, .count = count, .items = items};
}

/* ---- Keys that no atom names ---- */

typedef struct {
    const object_case *object;
    datum *members;
    uint32_t count;
    uint32_t first_fresh;
    map fresh_keys; /* by hash */
} object_draft;

/* An object whose schema lists its properties gets further ones only if the schema speaks of those.
 */
static void find_key_sources(instance_search *s, object_case *o)
{
    claim_store *st = s->claims;
    claim allowed = CLAIM_TRUE;
    bool has_declared = o->named.count > 0 && o->named.items[0].is_declared, has_rule = false;
    vec_each (members, &o->universals)
        if (predicate_is_none(st, claim_at(st, *members)->inner))
            allowed = claim_and(st, allowed, claim_not(claim_at(st, *members)->keys));
    vec_each (members, &o->universals) {
        const claim_node *node = claim_at(st, *members);
        predicate keys = predicate_only(st, JSON_STRING, claim_and(st, allowed, node->keys));
        if (can_draw(s, node->inner) && can_draw(s, keys)) {
            vec_push(s->pool, &o->key_sources, keys);
            has_rule |= predicate_claim(st, node->inner, JSON_NULL) != CLAIM_TRUE ||
                        node->keys != CLAIM_TRUE;
        }
    }
    if (has_declared)
        o->extra_percent = o->key_sources.count == 0 ? 0 : has_rule ? 35 : 10;
    else
        o->extra_percent = 85;
    if (o->key_sources.count == 0 && can_draw(s, predicate_only(st, JSON_STRING, allowed)))
        vec_push(s->pool, &o->key_sources, predicate_only(st, JSON_STRING, allowed));
    o->has_sources = true;
}

static bool is_unused(const instance_draw *d, const object_draft *draft, const datum *key)
{
    return map_get(&draft->fresh_keys, hash_bytes(key->text, key->length)) == MAP_NONE &&
           !find_named_member(d->search, draft->object, key);
}

/* Whether the claim gives keys a pattern, a format or a greatest length, within so many levels. */
static bool describes_keys(const claim_store *st, claim c, uint32_t levels)
{
    const claim_node *node = claim_at(st, c);
    if (claim_is_atom(st, c))
        return !claim_is_negated(c) && (node->kind == CLAIM_MATCHES || node->kind == CLAIM_SIZE ||
                                        node->kind == CLAIM_FORMAT || node->kind == CLAIM_HINT);
    for (uint32_t i = 0; levels > 0 && i < node->part_count; i++) {
        claim part = claim_is_negated(c) ? claim_not(node->parts[i]) : node->parts[i];
        if (describes_keys(st, part, levels - 1))
            return true;
    }
    return false;
}

/* Keys are plain words, unless the schema says what they look like. */
static scalar_style key_style(const instance_draw *d, predicate keys)
{
    enum { LEVELS = 3 };
    claim_store *st = d->search->claims;
    bool is_described = describes_keys(st, predicate_claim(st, keys, JSON_STRING), LEVELS);
    return is_described && d->style == INSTANCE_VARIED ? SCALAR_VARIED : SCALAR_KEY;
}

static bool draw_key(instance_draw *d, const object_draft *draft, predicate keys, value *spelling,
                     datum *key)
{
    for (uint32_t i = 0; i < TRIES_FOR_A_NEW_PART; i++) {
        const instance_case *c = pick_type_and_case(d, keys);
        *spelling =
            scalar_draw(d->search->scalars, c->scalar, key_style(d, keys), d->random, d->out);
        *key = json_of_scalar(d->out, *spelling);
        if (is_unused(d, draft, key))
            return true;
    }
    return false;
}

static void add_member(instance_draw *d, object_draft *draft, const datum *key, predicate inner)
{
    map_put(d->search->pool, &draft->fresh_keys, hash_bytes(key->text, key->length), 0);
    draft->members[draft->count++] = json_named(draw_value(d, inner), key->text, key->length);
}

/* Each gets a random key, unless that fails for one; then all take the keys of the example. */
static void add_witnesses(instance_draw *d, object_draft *draft)
{
    const object_case *o = draft->object;
    vec_each (m, &o->witnesses) {
        value spelling;
        datum key;
        if (!draw_key(d, draft, predicate_only(d->search->claims, JSON_STRING, m->keys), &spelling,
                      &key))
            break;
        add_member(d, draft, &key, m->inner);
    }
    if (draft->count == draft->first_fresh + o->witnesses.count)
        return;
    draft->count = draft->first_fresh;
    map_clear(&draft->fresh_keys);
    vec_each (m, &o->witnesses)
        add_member(d, draft, m->example_key, m->inner);
}

static void add_extra_member(instance_draw *d, object_draft *draft)
{
    const object_case *o = draft->object;
    value spelling;
    datum key;
    if (o->key_sources.count == 0 ||
        !draw_key(d, draft, o->key_sources.items[rng_below(d->random, o->key_sources.count)],
                  &spelling, &key))
        return;
    predicate inner = key_predicate(d->search, o, NO_JSON_KEY, spelling);
    d->budget--;
    if (can_draw(d->search, inner))
        add_member(d, draft, &key, inner);
}

/* ---- Objects ---- */

/* The chance of each optional member, in percent. It varies, so that both bare and full objects
 * appear. */
static uint32_t pick_density(instance_draw *d, const object_case *o)
{
    static const uint32_t densities[] = {0,  100, 25, 25, 50, 50, 50, 50,
                                         50, 50,  50, 50, 50, 75, 75, 75};
    uint64_t density = densities[rng_below(d->random, sizeof densities / sizeof *densities)];
    if (d->depth > DEEPEST_FULL_DENSITY)
        density = density * DEEPEST_FULL_DENSITY / d->depth;
    uint64_t affordable = 1 + 100 * ((uint64_t)d->budget + LEAST_BUDGET / 4) / (o->named.count + 1);
    return (uint32_t)(density < affordable ? density : affordable);
}

/* Marks further declared members, each with this chance, until there are `most`. */
static void mark_optional(instance_draw *d, object_case *o, bool *is_chosen, uint32_t *count,
                          uint32_t percent, uint32_t most)
{
    uint32_t total = o->named.count, at = total > 0 ? (uint32_t)rng_below(d->random, total) : 0;
    for (uint32_t i = 0; i < total && *count < most; i++, at = at + 1 < total ? at + 1 : 0) {
        named_member *m = &o->named.items[at];
        if (is_chosen[at] || m->presence != MEMBER_OPTIONAL || !m->is_declared ||
            !in_percent(d, percent) || !can_draw(d->search, member_predicate(d->search, o, m)))
            continue;
        is_chosen[at] = true;
        ++*count;
    }
}

/* Returns how many members are marked, the witnesses included. */
static uint32_t mark_named(instance_draw *d, object_case *o, bool *is_chosen, bool is_bare)
{
    uint32_t count = o->witnesses.count;
    for (uint32_t i = 0; i < o->named.count; i++) {
        is_chosen[i] = o->named.items[i].presence == MEMBER_REQUIRED;
        count += is_chosen[i];
    }
    if (!is_bare) {
        mark_optional(d, o, is_chosen, &count, pick_density(d, o), o->most);
        mark_optional(d, o, is_chosen, &count, 50, o->least);
        mark_optional(d, o, is_chosen, &count, 100, o->least);
    }
    for (uint32_t i = 0; i < o->named.count && count < o->least; i++)
        if (o->named.items[i].is_filler && !is_chosen[i]) {
            is_chosen[i] = true;
            count++;
        }
    return count;
}

/* They are drawn from a random start, so that the budget does not always run out at the same ones.
 */
static void draw_named(instance_draw *d, object_draft *draft, const bool *is_chosen, uint32_t count)
{
    const object_case *o = draft->object;
    uint32_t start = count > 1 ? (uint32_t)rng_below(d->random, count) : 0;
    for (uint32_t pass = 0; pass < 2; pass++)
        for (uint32_t i = 0, at = 0; at < (pass == 0 ? count : start); i++) {
            if (!is_chosen[i])
                continue;
            if (pass == 1 || at >= start) {
                datum drawn = draw_value(d, o->named.items[i].whole);
                const key_spelling *key = &d->search->claims->keys.items[o->named.items[i].key];
                draft->members[at] = json_named(drawn, key->text, key->length);
            }
            at++;
        }
    draft->count = draft->first_fresh = count;
}

static datum draw_object(instance_draw *d, const instance_case *c)
{
    object_case *o = c->object;
    bool is_bare = is_lean(d);
    if (!is_bare && !o->has_sources)
        find_key_sources(d->search, o);
    bool *is_chosen = arena_array(d->out, bool, o->named.count);
    uint32_t count = mark_named(d, o, is_chosen, is_bare),
             wanted = count > o->least ? count : o->least;
    if (!is_bare && o->extra_percent > 0 && in_percent(d, o->extra_percent))
        wanted += (uint32_t)rng_below(d->random, USUAL_EXTRA_PARTS) + (wanted == count ? 1 : 0);
    if (wanted > o->most)
        wanted = o->most;
    object_draft draft = {o, .members = arena_array(d->out, datum, wanted)};
    d->budget -= count;
    draw_named(d, &draft, is_chosen, count - o->witnesses.count);
    add_witnesses(d, &draft);
    for (uint32_t i = count; i < wanted && !is_bare; i++)
        add_extra_member(d, &draft);
    for (uint32_t i = 0; i < o->fillers.count && draft.count < o->least; i++)
        if (is_unused(d, &draft, o->fillers.items[i].example_key))
            add_member(d, &draft, o->fillers.items[i].example_key, o->fillers.items[i].inner);
    map_free(d->search->pool, &draft.fresh_keys);
    if (draft.count < o->least)
        return c->example;
    return (datum){DATUM_OBJECT, .count = draft.count, .items = draft.members};
}

/* ---- Values ---- */

static datum draw_value(instance_draw *d, predicate p)
{
    instance_search *s = d->search;
    env_charge(s->env, 8);
    const instance_case *c = pick_type_and_case(d, p);
    if (c->type == JSON_NULL)
        return json_null();
    if (c->type < JSON_ARRAY) {
        scalar_style style = d->style == INSTANCE_LEAN ? SCALAR_PLAIN : SCALAR_VARIED;
        return json_of_scalar(d->out, scalar_draw(s->scalars, c->scalar, style, d->random, d->out));
    }
    d->depth++;
    datum container = c->type == JSON_ARRAY ? draw_array(d, c) : draw_object(d, c);
    d->depth--;
    return container;
}

datum instances_draw(instance_search *s, predicate p, instance_style style, arena *out)
{
    uint32_t needed = witness_of(s, p)->size;
    int64_t values = LEAST_BUDGET + (needed < MOST_BUDGETED_SIZE ? needed : MOST_BUDGETED_SIZE);
    values <<= rng_below(&s->random, BUDGET_DOUBLINGS);
    instance_draw d = {s, &s->random, out, style, .budget = values};
    return draw_value(&d, p);
}
