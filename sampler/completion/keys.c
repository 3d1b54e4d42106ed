/* Slots that a rule or a key links form a *cluster*. Which values a key can still take depends only
 * on the given values of its cluster, and on the keys of that cluster. Its *exact* listing heeds
 * all of those values. Its *wide* one heeds only those that are part of the key, so that rows which
 * give different values can share it, though not every candidate then fits.
 */
#include "sampler/completion/keys.h"

#include "sampler/completion/completer.h"
#include "sampler/completion/key_listing.h"
#include "sampler/row_set.h"

enum {
    REPEATS_BEFORE_LISTING = 64,
    REPEATS_BEFORE_RELYING = 3000, /* on a list that is not whole, and so is no fair sample */
    LEAST_TICKS_PER_DRAW = 100,
    CANDIDATES_PER_ROW = 8,     /* are worth keeping, */
    SPARE_CANDIDATES = 1 << 16, /* besides these */
    MAX_OPEN_LISTINGS = 64,
};

struct key_keeper {
    pool *pool;
    const problem *problem;
    const unique_key *keys;
    uint32_t key_count;
    sample_request request;
    sampler *plain;
    completer *completer; /* null until it is needed, */
    uint32_t *cluster_of; /* and likewise; by group of its rules */

    row_set *used;     /* by key: in the rows that have been drawn, */
    row_set *reserved; /* and in those that wait */
    bool is_one_open;  /* some row that waits has a key to draw */
    bool *is_own;      /* by key: the row at hand gives it whole */
    bool *none_given;
    uint64_t row_count, draw_count;
    rng random;
    bool has_dropped;

    arena listed; /* in a pool of its own, with the three below */
    row_set contexts;
    vec(key_listing *) listings;
    uint64_t candidate_count, open_count;
    value_vec context;
    arena masks;
};

static void forget_listings(key_keeper *k)
{
    if (k->listed.pool)
        pool_free(k->listed.pool);
    k->listed = arena_in(pool_new(k->pool));
    k->contexts = row_set_in(k->listed.pool);
    k->listings.count = 0;
    k->candidate_count = k->open_count = 0;
}

key_keeper *keeper_new(pool *parent, const problem *p, const unique_key *keys, uint32_t count,
                       const sample_request *request, sampler *plain)
{
    pool *own = pool_new(parent);
    key_keeper *k = pool_make(own, key_keeper);
    *k = (key_keeper){own,
                      p,
                      keys,
                      count,
                      *request,
                      plain,
                      .used = pool_array(own, row_set, count + 1),
                      .reserved = pool_array(own, row_set, count + 1),
                      .is_own = pool_array(own, bool, count + 1),
                      .none_given = pool_array(own, bool, p->slots.count + 1),
                      .random = rng_seeded(request->seed, UINT64_MAX - 2),
                      .masks = arena_in(own)};
    for (uint32_t i = 0; i < count; i++)
        k->used[i] = k->reserved[i] = row_set_in(own);
    forget_listings(k);
    return k;
}

void keeper_free(key_keeper *k)
{
    pool_free(k->pool);
}

static completer *completer_of(key_keeper *k)
{
    if (!k->completer)
        k->completer = completer_new(k->pool, k->problem, &k->request);
    return k->completer;
}

/* ---- The keys of a row ---- */

static bool is_exempt(const unique_key *key, const value *row)
{
    vec_each (flag, &key->presences)
        if (!row[*flag].index)
            return true;
    return false;
}

static bool has_key(row_set *set, const unique_key *key, const value *row)
{
    return row_set_count(set) > 0 && !is_exempt(key, row) &&
           row_set_find(set, row, key->slots.items, key->slots.count) != MAP_NONE;
}

static void add_key(row_set *set, const unique_key *key, const value *row)
{
    if (!is_exempt(key, row))
        row_set_number(set, row, key->slots.items, key->slots.count);
}

static bool is_taken(key_keeper *k, uint32_t key, const value *row)
{
    return has_key(&k->used[key], &k->keys[key], row) ||
           has_key(&k->reserved[key], &k->keys[key], row);
}

static bool gives_whole(const bool *is_given, const unique_key *key)
{
    vec_each (index, &key->slots)
        if (!is_given[*index])
            return false;
    return true;
}

static uint32_t first_repeat(key_keeper *k, const value *row)
{
    for (uint32_t key = 0; key < k->key_count; key++)
        if (!k->is_own[key] && is_taken(k, key, row))
            return key;
    return NO_UNIQUE_KEY;
}

/* A row that repeats a key or breaks the rules has no claim to any. Finding that out takes a draw,
 * which is spared while the rows all give the only key. */
void keeper_reserve(key_keeper *k, const bool *is_given, value *row)
{
    uint32_t whole_count = 0;
    for (uint32_t key = 0; key < k->key_count; key++) {
        if (!gives_whole(is_given, &k->keys[key]))
            continue;
        if (is_taken(k, key, row))
            return;
        whole_count++;
    }
    bool may_matter = k->is_one_open || k->key_count > 1;
    bool has_claim = whole_count > 0 && may_matter &&
                     completer_draw(completer_of(k), is_given, k->draw_count++, row) == ANSWER_SAT;
    for (uint32_t key = 0; key < k->key_count && has_claim; key++)
        if (gives_whole(is_given, &k->keys[key]))
            add_key(&k->reserved[key], &k->keys[key], row);
    k->is_one_open |= whole_count < k->key_count;
}

/* ---- Clusters ---- */

static uint32_t cluster_of_slot(key_keeper *k, uint32_t index)
{
    return k->cluster_of[completer_rules(k->completer)->members.items[index].group];
}

static uint32_t cluster_of_key(key_keeper *k, uint32_t key)
{
    return cluster_of_slot(k, k->keys[key].slots.items[0]);
}

static void find_clusters(key_keeper *k)
{
    const components *rules = completer_rules(completer_of(k));
    k->cluster_of = pool_array(k->pool, uint32_t, rules->groups.count + 1);
    for (uint32_t g = 0; g < rules->groups.count; g++)
        k->cluster_of[g] = g;
    bool *joins = pool_array(k->pool, bool, rules->groups.count + 1);
    for (uint32_t key = 0; key < k->key_count; key++) {
        if (k->keys[key].slots.count == 0)
            continue;
        memset(joins, false, rules->groups.count);
        vec_each (index, &k->keys[key].slots)
            joins[cluster_of_slot(k, *index)] = true;
        uint32_t joined = cluster_of_key(k, key);
        for (uint32_t g = 0; g < rules->groups.count; g++)
            if (joins[k->cluster_of[g]])
                k->cluster_of[g] = joined;
    }
}

/* ---- Listings ---- */

static bool *copy_mask(key_keeper *k, const bool *mask)
{
    return arena_copy(&k->masks, mask, k->problem->slots.count);
}

static key_listing *start_listing(key_keeper *k, uint32_t key, const bool *is_heeded,
                                  const value *row)
{
    pool *scratch = pool_new(k->pool);
    const components *rules = completer_rules(k->completer);
    uint32_t cluster = cluster_of_key(k, key);
    problem_selection chosen = {.values = row};
    bool *is_listed = pool_array(scratch, bool, k->problem->slots.count);
    vec_each (index, &k->keys[key].slots) {
        is_listed[*index] = !is_heeded[*index];
        if (is_listed[*index])
            vec_push(scratch, &chosen.slots, *index);
    }
    uint32_t count = chosen.slots.count;
    for (uint32_t i = 0; i < k->problem->slots.count; i++)
        if (!is_listed[i] && cluster_of_slot(k, i) == cluster)
            vec_push(scratch, is_heeded[i] ? &chosen.replaced : &chosen.slots, i);
    vec_each (g, &rules->groups)
        for (uint32_t i = 0;
             i < g->formula_count && k->cluster_of[g - rules->groups.items] == cluster; i++)
            vec_push(scratch, &chosen.formulas, rules->formulas.items[g->formulas[i]]);
    key_listing *made = key_listing_new(&k->listed, k->problem, &chosen, count, &k->request);
    k->open_count++;
    pool_free(scratch);
    return made;
}

/* Null if there is none, unless `may_start`. */
static key_listing *listing_for(key_keeper *k, uint32_t key, const bool *is_heeded,
                                const value *row, bool may_start)
{
    value_vec *context = &k->context;
    context->count = 0;
    vec_push(k->pool, context, value_element(key));
    for (uint32_t i = 0; i < k->problem->slots.count; i++) {
        if (!is_heeded[i])
            continue;
        vec_push(k->pool, context, value_element(i));
        vec_push(k->pool, context, row[i]);
    }
    uint32_t index = row_set_find(&k->contexts, context->items, NULL, context->count);
    if (index != MAP_NONE || !may_start)
        return index == MAP_NONE ? NULL : k->listings.items[index];
    row_set_number(&k->contexts, context->items, NULL, context->count);
    key_listing *made = start_listing(k, key, is_heeded, row);
    made->credit = (int64_t)REPEATS_BEFORE_LISTING * LEAST_TICKS_PER_DRAW;
    vec_push(k->pool, &k->listings, made);
    return made;
}

static uint64_t most_candidates(const key_keeper *k)
{
    return SPARE_CANDIDATES + CANDIDATES_PER_ROW * k->row_count;
}

/* Spends the listing's credit. One that is relied on goes on until it has a candidate. */
static void extend_listing(key_keeper *k, uint32_t key, key_listing *l, value *row)
{
    const env *e = k->pool->env;
    while (!key_listing_is_whole(l) &&
           ((l->credit > 0 && key_listing_count(l) < most_candidates(k)) ||
            (l->is_relied_on && key_listing_count(l) == 0))) {
        uint64_t start = e->budget.work;
        if (!key_listing_advance(l, row)) {
            k->open_count--;
        } else if (!is_taken(k, key, row)) {
            key_listing_keep(l, row);
            k->candidate_count++;
        }
        l->credit -= 1 + (int64_t)(e->budget.work - start);
    }
}

/* ---- Drawing ---- */

static key_outcome draw_fresh(key_keeper *k, const bool *is_given, value *row);

/* Given values may lie beyond the range, the length and the alphabet of a listing. So may the keys
 * that fit them, which a wide listing then lacks. */
static bool may_lack_values(const key_keeper *k, const key_listing *l)
{
    return k->request.has_range || k->request.max_length > 0 || l->is_endless || l->omission;
}

/* Completes the row from a random candidate. False if that settles nothing. Calls nest once for
 * each key at most. */
static bool try_candidates(key_keeper *k, uint32_t key, key_listing *l, bool is_exact,
                           const bool *is_given, value *row, key_outcome *result)
{
    bool *with_key = copy_mask(k, is_given);
    vec_each (index, &l->slots)
        with_key[*index] = true;
    for (;;) {
        extend_listing(k, key, l, row);
        if (!key_listing_is_whole(l) && !l->is_relied_on)
            return false;
        if (key_listing_count(l) == 0) {
            *result = (key_outcome){ANSWER_UNSAT, key, .needs_longer_strings = l->is_endless,
                                    .omission = l->omission};
            return is_exact || !may_lack_values(k, l);
        }
        uint32_t index = (uint32_t)rng_below(&k->random, key_listing_count(l));
        key_listing_load(l, index, row);
        if (!is_taken(k, key, row)) {
            *result = draw_fresh(k, with_key, row);
            if (result->answer != ANSWER_UNSAT ||
                (result->key != NO_UNIQUE_KEY &&
                 cluster_of_key(k, result->key) != cluster_of_key(k, key)))
                return true;
            if (!is_exact)
                return false;
        }
        key_listing_remove(l, index);
        k->candidate_count--;
    }
}

/* For a row that has repeated a key so many times, the last at the cost of `ticks`. */
static bool try_listings(key_keeper *k, uint32_t key, uint32_t repeats, uint64_t ticks,
                         const bool *is_given, value *row, key_outcome *result)
{
    bool may_start = repeats >= REPEATS_BEFORE_LISTING;
    if (!k->cluster_of && !may_start)
        return false;
    if (!k->cluster_of)
        find_clusters(k);
    bool *wide = copy_mask(k, k->none_given), *exact = copy_mask(k, is_given);
    vec_each (index, &k->keys[key].slots)
        wide[*index] = is_given[*index];
    for (uint32_t i = 0; i < k->problem->slots.count; i++)
        exact[i] &= cluster_of_slot(k, i) == cluster_of_key(k, key);
    bool are_same = memcmp(wide, exact, k->problem->slots.count) == 0;
    for (int is_exact = are_same; is_exact < 2; is_exact++) {
        key_listing *l = listing_for(k, key, is_exact ? exact : wide, row, may_start);
        if (!l)
            continue;
        l->credit += (int64_t)ticks;
        l->is_relied_on |= is_exact && repeats >= REPEATS_BEFORE_RELYING;
        if (try_candidates(k, key, l, is_exact, is_given, row, result))
            return true;
    }
    return false;
}

static key_outcome draw_any(key_keeper *k, const bool *is_given, uint64_t number, value *row)
{
    if (k->plain && is_given == k->none_given) {
        memcpy(row, sampler_draw(k->plain), k->problem->slots.count * sizeof *row);
        return (key_outcome){ANSWER_SAT, .key = NO_UNIQUE_KEY};
    }
    answer found = completer_draw(completer_of(k), is_given, number, row);
    return (key_outcome){found, NO_UNIQUE_KEY, .reason = completer_reason(k->completer)};
}

static key_outcome draw_fresh(key_keeper *k, const bool *is_given, value *row)
{
    const env *e = k->pool->env;
    for (uint32_t repeats = 1;; repeats++) {
        uint64_t start = e->budget.work;
        key_outcome result = draw_any(k, is_given, k->draw_count++, row);
        uint32_t key = result.answer == ANSWER_SAT ? first_repeat(k, row) : NO_UNIQUE_KEY;
        if (key == NO_UNIQUE_KEY)
            return result;
        k->has_dropped = true;
        if (gives_whole(is_given, &k->keys[key]))
            return (key_outcome){ANSWER_UNSAT, .key = key};
        uint64_t ticks = LEAST_TICKS_PER_DRAW + e->budget.work - start;
        arena_mark mark = arena_here(&k->masks);
        bool is_settled = try_listings(k, key, repeats, ticks, is_given, row, &result);
        arena_rewind(&k->masks, mark);
        if (is_settled)
            return result;
    }
}

key_outcome keeper_draw(key_keeper *k, const bool *is_given, uint64_t number, value *row)
{
    const bool *given = is_given ? is_given : k->none_given;
    if (k->key_count == 0)
        return draw_any(k, given, number, row);
    if (k->open_count > MAX_OPEN_LISTINGS ||
        k->candidate_count > (k->key_count + 1) * most_candidates(k))
        forget_listings(k);
    k->is_one_open = false;
    for (uint32_t key = 0; key < k->key_count; key++) {
        k->is_own[key] = is_given && gives_whole(is_given, &k->keys[key]);
        if (k->is_own[key] && has_key(&k->used[key], &k->keys[key], row))
            return (key_outcome){ANSWER_UNSAT, key, .is_repeat = true};
    }
    key_outcome result = draw_fresh(k, given, row);
    for (uint32_t key = 0; key < k->key_count && result.answer == ANSWER_SAT; key++)
        add_key(&k->used[key], &k->keys[key], row);
    k->row_count += result.answer == ANSWER_SAT;
    return result;
}

bool keeper_has_dropped(const key_keeper *k)
{
    return k->has_dropped;
}

const char *keeper_warnings(key_keeper *k)
{
    return k->completer ? completer_warnings(k->completer) : "";
}
