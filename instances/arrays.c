/* The theory of arrays: whether some array meets a cube.
 *
 * A *counter* bounds how many items meet a predicate; `contains` gives one, and so does a negated
 * `items`. A backtracking search goes through the indices, and chooses which counters each item
 * counts for. Past the longest tuple all indices are alike, so items that help a counter come
 * first, and the rest is padding.
 */
#include "instances/internal.h"

typedef struct {
    predicate inner;
    uint32_t from, least, most;
    uint32_t count;
} item_counter;

typedef struct {
    instance_search *search;
    claim_store *claims;
    pool *pool;
    array_case *array;
    index_vec base; /* by index: what the item must meet; the last one stands for all after it */
    vec(item_counter) counters;
    uint32_t least;
    map dead_ends;                /* hashes of a length and the counts */
    const instance_case **chosen; /* for unique items: an example of each */
    bool has_clashed;             /* some items could not be made different, or equal */
} array_solver;

/* ---- Reading the cube ---- */

static item_counter *counter_for(array_solver *w, predicate inner, uint32_t from)
{
    vec_each (c, &w->counters)
        if (c->inner == inner && c->from == from)
            return c;
    vec_push(w->pool, &w->counters, (item_counter){inner, from, .most = NO_SIZE_LIMIT});
    return &vec_last(&w->counters);
}

static void read_counter(array_solver *w, predicate inner, uint32_t from, uint32_t count,
                         bool is_reached)
{
    item_counter *c = counter_for(w, inner, from);
    if (is_reached && count > c->least)
        c->least = count;
    if (!is_reached && count - 1 < c->most)
        c->most = count - 1;
}

static void read_atom(array_solver *w, claim atom)
{
    claim_store *st = w->claims;
    const claim_node *node = claim_at(st, atom);
    bool holds = !claim_is_negated(atom);
    if (node->kind == CLAIM_SIZE) {
        narrow_size(st, atom, &w->least, &w->array->most);
        return;
    }
    if (node->kind == CLAIM_UNIQUE) {
        w->array->is_unique |= holds;
        w->array->has_twins |= !holds;
        return;
    }
    if (node->kind == CLAIM_CONTAINS) {
        read_counter(w, node->inner, 0, node->count, holds);
        return;
    }
    predicate inner = holds ? test_of_atom(st, node) : predicate_not(st, test_of_atom(st, node));
    if (node->kind == CLAIM_ITEMS && !holds) {
        read_counter(w, inner, node->count, 1, true);
        return;
    }
    w->array->declares_rest |= node->kind == CLAIM_ITEMS;
    if (!holds && node->count >= w->least)
        w->least = node->count + 1;
    uint32_t end = node->kind == CLAIM_ITEM ? node->count + 1 : w->base.count;
    for (uint32_t i = node->count; i < end; i++)
        w->base.items[i] = predicate_and(st, w->base.items[i], inner);
}

static void read_cube(array_solver *w, const index_vec *cube)
{
    uint32_t tuple = 0;
    vec_each (atom, cube) {
        const claim_node *node = claim_at(w->claims, *atom);
        if (node->kind == CLAIM_ITEM && node->count >= tuple)
            tuple = node->count + 1;
        if (node->kind == CLAIM_ITEMS && node->count > tuple)
            tuple = node->count;
    }
    vec_extend(w->pool, &w->base, (size_t)tuple + 1);
    vec_each (atom, cube)
        read_atom(w, *atom);
}

static uint32_t tuple_length(const array_solver *w)
{
    return w->base.count - 1;
}

static predicate base_at(const array_solver *w, uint32_t index)
{
    return w->base.items[index < tuple_length(w) ? index : tuple_length(w)];
}

/* An item that raises no counter that has a limit, but for `excepted`, which may be null. */
static predicate uncounted_item(array_solver *w, uint32_t index, const item_counter *excepted)
{
    predicate item = base_at(w, index);
    vec_each (c, &w->counters)
        if (c->most != NO_SIZE_LIMIT && c != excepted)
            item = predicate_and(w->claims, item, predicate_not(w->claims, c->inner));
    return item;
}

/* ---- Equal and different items ---- */

static bool find_twins(array_solver *w)
{
    index_vec *items = &w->array->required;
    for (uint32_t second = 1; second < items->count; second++)
        for (uint32_t first = second; first-- > 0;) {
            env_charge(w->search->env, 1);
            predicate both = predicate_and(w->claims, items->items[first], items->items[second]);
            if (!witness_of(w->search, both))
                continue;
            items->items[first] = items->items[second] = both;
            w->array->twins[0] = first;
            w->array->twins[1] = second;
            return true;
        }
    return false;
}

static bool relate_items(array_solver *w)
{
    const array_case *a = w->array;
    if (!a->is_unique && !a->has_twins)
        return true;
    if (a->is_unique)
        w->chosen = pool_array(w->pool, const instance_case *, a->required.count + 1);
    if (a->is_unique ? match_different(w->search, &a->required, w->chosen) : find_twins(w))
        return true;
    w->has_clashed = true;
    return false;
}

/* ---- The search ---- */

static bool counters_are_met(const array_solver *w)
{
    vec_each (c, &w->counters)
        if (c->count < c->least)
            return false;
    return true;
}

static bool finish_with_padding(array_solver *w)
{
    index_vec *items = &w->array->required;
    uint32_t length = items->count;
    predicate padding = NO_PREDICATE;
    while (items->count < w->least) {
        env_charge(w->search->env, 1);
        if (padding == NO_PREDICATE || items->count <= tuple_length(w))
            padding = uncounted_item(w, items->count, NULL);
        if (!witness_of(w->search, padding))
            break;
        vec_push(w->pool, items, padding);
    }
    if (items->count >= w->least && relate_items(w))
        return true;
    items->count = length;
    return false;
}

/* The plain way, where it works: each counter gets items of its own. */
static bool finish_with_runs(array_solver *w)
{
    index_vec *items = &w->array->required;
    uint32_t length = items->count;
    bool fits = true;
    for (uint32_t i = 0; i < w->counters.count && fits; i++) {
        const item_counter *c = &w->counters.items[i];
        if (c->count >= c->least)
            continue;
        predicate item = predicate_and(w->claims, uncounted_item(w, length, c), c->inner);
        uint64_t end = (uint64_t)items->count + (c->least - c->count);
        fits = end <= w->array->most && end <= MOST_INSTANCE_VALUES && witness_of(w->search, item);
        while (fits && items->count < end)
            vec_push(w->pool, items, item);
    }
    env_charge(w->search->env, items->count - length);
    if (fits && finish_with_padding(w))
        return true;
    items->count = length;
    return false;
}

static bool extend(array_solver *w);

/* Decides for each counter from this one on whether the next item counts. */
static bool choose_item(array_solver *w, uint32_t counter, predicate item, bool is_useful)
{
    index_vec *items = &w->array->required;
    if (!witness_of(w->search, item))
        return false;
    if (counter == w->counters.count) {
        if (!is_useful)
            return false;
        vec_push(w->pool, items, item);
        bool is_done = extend(w);
        if (!is_done)
            items->count--;
        return is_done;
    }
    if (!may_go_deeper(w->search))
        return false;
    item_counter *c = &w->counters.items[counter];
    bool is_wanted = c->count < c->least && items->count >= c->from;
    bool is_limited = c->most != NO_SIZE_LIMIT, is_done = false;
    for (uint32_t turn = 0; turn < 2 && !is_done; turn++) {
        bool counts = is_wanted == (turn == 0);
        if (!counts) {
            predicate other = is_limited ? predicate_not(w->claims, c->inner) : PREDICATE_ANY;
            is_done = choose_item(w, counter + 1, predicate_and(w->claims, item, other), is_useful);
        } else if ((is_wanted || is_limited) && c->count < c->most) {
            c->count++;
            is_done = choose_item(w, counter + 1, predicate_and(w->claims, item, c->inner),
                                  is_useful || is_wanted);
            if (!is_done)
                c->count--;
        }
    }
    w->search->depth--;
    return is_done;
}

/* After a clash it matters which items there are, though not in what order. */
static bool is_new_state(array_solver *w)
{
    uint64_t hash = hash_mix(1, w->array->required.count);
    vec_each (c, &w->counters)
        hash = hash_mix(hash, c->count);
    for (uint32_t i = 0; w->has_clashed && i < w->array->required.count; i++)
        hash += hash_mix(2, w->array->required.items[i]);
    if (map_get(&w->dead_ends, hash) != MAP_NONE)
        return false;
    map_put(w->pool, &w->dead_ends, hash, 0);
    return true;
}

/* Whether a further item could be anything but padding. */
static bool has_room_in_counter(const array_solver *w)
{
    vec_each (c, &w->counters)
        if (c->most != NO_SIZE_LIMIT && c->count < c->most)
            return true;
    return false;
}

static bool extend(array_solver *w)
{
    uint32_t length = w->array->required.count;
    if (w->has_clashed && w->array->is_unique && !relate_items(w))
        return false;
    bool is_met = counters_are_met(w);
    if (is_met ? finish_with_padding(w) : length == tuple_length(w) && finish_with_runs(w))
        return true;
    uint32_t enough = tuple_length(w) + (w->array->has_twins ? 2 : 0);
    bool needs_more = length < enough || (is_met && length < w->least && has_room_in_counter(w));
    if (length == w->array->most || (is_met && !needs_more) || !is_new_state(w) ||
        !may_go_deeper(w->search))
        return false;
    bool is_done = choose_item(w, 0, base_at(w, length), needs_more);
    w->search->depth--;
    return is_done;
}

/* ---- Refutations that need no search ---- */

static bool can_count(array_solver *w, const item_counter *c)
{
    for (uint32_t i = tuple_length(w) + 1; i-- > c->from;)
        if (witness_of(w->search, predicate_and(w->claims, base_at(w, i), c->inner)))
            return true;
    return false;
}

static bool can_share_item(array_solver *w, const item_counter *a, const item_counter *b)
{
    item_counter both = {predicate_and(w->claims, a->inner, b->inner), .from = a->from};
    return can_count(w, &both);
}

/* Whether counters that can share no item need more items than there is room for. */
static bool are_counters_crowded(array_solver *w)
{
    uint64_t needed = 0;
    vec_each (c, &w->counters)
        needed += c->least;
    if (needed <= w->array->most)
        return false;
    vec(const item_counter *) apart = {0};
    needed = 0;
    vec_each (c, &w->counters) {
        bool is_apart = c->least > 0;
        for (uint32_t i = 0; i < apart.count && is_apart; i++)
            is_apart = !can_share_item(w, c, apart.items[i]);
        if (is_apart) {
            vec_push(w->pool, &apart, c);
            needed += c->least;
        }
    }
    return needed > w->array->most;
}

/* ---- The result ---- */

static void make_case(array_solver *w, instance_case *result)
{
    instance_search *s = w->search;
    array_case *a = result->array = w->array;
    for (uint32_t i = 0; i <= tuple_length(w); i++)
        vec_push(w->pool, &a->optional, uncounted_item(w, i, NULL));
    vec_each (c, &w->counters) {
        uint32_t count = c->count > c->least ? c->count : c->least;
        if (c->most == NO_SIZE_LIMIT || count == c->most)
            continue;
        predicate item = predicate_and(w->claims, uncounted_item(w, tuple_length(w), c), c->inner);
        vec_push(w->pool, &a->spares, (spare_items){item, c->most - count});
    }
    a->first_movable = w->counters.count > 0 || a->is_unique ? tuple_length(w) : NO_SIZE_LIMIT;
    datum *items = arena_array(&s->data, datum, a->required.count);
    for (uint32_t i = 0; i < a->required.count; i++) {
        const instance_case *part =
            a->is_unique ? w->chosen[i] : witness_of(s, a->required.items[i]);
        items[i] = part->example;
        count_example_part(result, part);
    }
    result->example = (datum){DATUM_LIST, .count = a->required.count, .items = items};
}

bool solve_array(instance_search *s, pool *p, const index_vec *cube, instance_case *result)
{
    array_solver w = {s, s->claims, p, .array = pool_make(p, array_case)};
    w.array->most = NO_SIZE_LIMIT;
    read_cube(&w, cube);
    if (w.least > w.array->most)
        return false;
    vec_each (c, &w.counters)
        if (c->least > c->most || c->least > w.array->most || (c->least > 0 && !can_count(&w, c)))
            return false;
    if (are_counters_crowded(&w))
        return false;
    if (w.least > MOST_INSTANCE_VALUES) {
        s->doubt = "an array would be too long";
        return false;
    }
    if (!extend(&w))
        return false;
    if (result)
        make_case(&w, result);
    return true;
}
