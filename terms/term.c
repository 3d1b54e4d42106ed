/* The store: hash-consing of terms, sorts, and rewinding. */
#include "base/map.h"
#include "terms/bitvectors.h"
#include "terms/build.h"

#include <stdio.h>

enum { FIRST_BUCKETS = 64, FIRST_NODES = 64 };

term_store *terms_new(pool *p)
{
    term_store *ts = pool_alloc(p, sizeof *ts);
    *ts = (term_store){.pool = p, .env = p->env, .data = arena_in(p), .folding = arena_in(p)};
    vec_reserve(p, &ts->nodes, FIRST_NODES);
    vec_extend(p, &ts->buckets, FIRST_BUCKETS);
    for (term t = NO_TERM; t <= TRUE_TERM; t++)
        ts->nodes.items[t] = (term_node){.kind = TERM_BOOL, .data = t == TRUE_TERM};
    ts->nodes.count = TRUE_TERM + 1;
    return ts;
}

/* ---- Hash-consing ---- */

static term *bucket_of(const term_store *ts, uint32_t hash)
{
    return &ts->buckets.items[hash & (ts->buckets.count - 1)];
}

/* Each call of `term_var` makes a new variable, so those are never looked up. */
static bool is_shared(const term_node *node)
{
    return node->kind != TERM_VAR || node->data != 0;
}

static void link_node(term_store *ts, term t)
{
    term_node *node = &ts->nodes.items[t];
    if (!is_shared(node))
        return;
    term *bucket = bucket_of(ts, node->hash);
    node->next = *bucket;
    *bucket = t;
}

static void grow_buckets(term_store *ts)
{
    uint32_t old_count = ts->buckets.count;
    vec_extend(ts->pool, &ts->buckets, 4 * (size_t)old_count);
    memset(ts->buckets.items, 0, old_count * sizeof(term));
    for (term t = TRUE_TERM + 1; t < ts->nodes.count; t++)
        link_node(ts, t);
}

static term add_node(term_store *ts, term_node node)
{
    env_charge(ts->env, 4 + node.arity);
    if (ts->nodes.count >= ts->buckets.count)
        grow_buckets(ts);
    vec_push(ts->pool, &ts->nodes, node);
    link_node(ts, ts->nodes.count - 1);
    return ts->nodes.count - 1;
}

static bool same_head(const term_node *a, const term_node *b)
{
    return a->hash == b->hash && a->kind == b->kind && a->sort == b->sort && a->data == b->data &&
           a->arity == b->arity;
}

static bool same_words(const uint32_t *a, const uint32_t *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i] != b[i])
            return false;
    return true;
}

/* For every node whose payload is an array of 32-bit words. */
static term intern_words(term_store *ts, term_node node, const uint32_t *words, uint32_t count)
{
    uint64_t hash = hash_mix(node.kind, map_pair(node.sort, node.data));
    for (uint32_t i = 0; i < count; i++)
        hash = hash_mix(hash, words[i]);
    node.hash = (uint32_t)(hash >> 32);
    for (term t = *bucket_of(ts, node.hash); t != NO_TERM; t = ts->nodes.items[t].next) {
        const term_node *known = &ts->nodes.items[t];
        if (same_head(known, &node) && same_words(known->payload, words, count))
            return t;
    }
    uint32_t *copy = arena_array(&ts->data, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        copy[i] = words[i];
    node.payload = copy;
    return add_node(ts, node);
}

term term_intern(term_store *ts, term_kind kind, sort s, uint32_t data, const term *args,
                 uint32_t count)
{
    term_node node = {.kind = kind, .sort = s, .arity = count, .data = data};
    return intern_words(ts, node, args, count);
}

/* ---- Leaves ---- */

term term_var(term_store *ts, sort s, const char *name)
{
    const char *copy = name ? arena_string(&ts->data, name, strlen(name)) : NULL;
    return add_node(ts, (term_node){.kind = TERM_VAR, .sort = s, .payload = copy});
}

term term_skolem(term_store *ts, sort s, skolem_role role, uint32_t key1, uint32_t key2)
{
    uint32_t keys[] = {key1, key2};
    return intern_words(ts, (term_node){.kind = TERM_VAR, .sort = s, .data = role}, keys, 2);
}

term term_number(term_store *ts, sort s, num n)
{
    term_kind kind = sort_is_numeric(s) ? TERM_NUMBER : TERM_BITS;
    term_node node = {.kind = kind, .sort = s, .hash = (uint32_t)(num_hash(n) >> 32) + s};
    for (term t = *bucket_of(ts, node.hash); t != NO_TERM; t = ts->nodes.items[t].next)
        if (same_head(&ts->nodes.items[t], &node) && num_equal(term_number_value(ts, t), n))
            return t;
    num *copy = arena_array(&ts->data, num, 1);
    *copy = num_copy(&ts->data, n);
    node.payload = copy;
    return add_node(ts, node);
}

term term_int(term_store *ts, int64_t n)
{
    return term_number(ts, SORT_INT, n == INT64_MIN ? num_from_int128(&ts->data, n) : num_of(n));
}

term term_string(term_store *ts, const uint32_t *code_points, uint32_t length)
{
    term_node node = {.kind = TERM_STRING, .sort = SORT_STRING, .data = length};
    return intern_words(ts, node, code_points, length);
}

term term_element(term_store *ts, sort declared, uint32_t index)
{
    return term_intern(ts, TERM_ELEMENT, declared, index, NULL, 0);
}

/* ---- Sorts ---- */

const sort_info *sort_describe(const term_store *ts, sort s)
{
    static const sort_info built_in[] = {
        [SORT_BOOL] = {SORT_KIND_BOOL, .name = "Bool"},
        [SORT_INT] = {SORT_KIND_INT, .name = "Int"},
        [SORT_REAL] = {SORT_KIND_REAL, .name = "Real"},
        [SORT_STRING] = {SORT_KIND_STRING, .name = "String"},
        [SORT_REGEX] = {SORT_KIND_REGEX, .name = "RegLan"},
    };
    return s < FIRST_USER_SORT ? &built_in[s] : &ts->sorts.items[s - FIRST_USER_SORT];
}

sort sort_result(const term_store *ts, sort s)
{
    const sort_info *info = sort_describe(ts, s);
    return info->parts[info->part_count - 1];
}

static sort add_sort(term_store *ts, sort_info info)
{
    vec_push(ts->pool, &ts->sorts, info);
    return FIRST_USER_SORT + ts->sorts.count - 1;
}

sort sort_declare(term_store *ts, sort_kind kind, const char *name)
{
    const char *copy = arena_string(&ts->data, name, strlen(name));
    return add_sort(ts, (sort_info){.kind = kind, .name = copy});
}

static uint64_t hash_sort(const sort_info *info)
{
    if (info->kind == SORT_KIND_BITS)
        return info->width;
    return hash_mix(hash_bytes(info->parts, info->part_count * sizeof(sort)), info->kind);
}

sort sort_compound(term_store *ts, sort_kind kind, const sort *first, uint32_t count, sort last)
{
    arena_mark before = arena_here(&ts->data);
    sort *parts = arena_array(&ts->data, sort, count + 1);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = first[i];
    parts[count] = last;
    sort_info info = {.kind = kind, .part_count = count + 1, .parts = parts};

    map_cursor candidates = map_find(&ts->compound_sorts, hash_sort(&info));
    for (sort s; (s = map_next(&candidates)) != MAP_NONE;) {
        const sort_info *known = sort_describe(ts, s);
        if (known->kind == kind && known->part_count == count + 1 &&
            same_words(known->parts, parts, count + 1)) {
            arena_rewind(&ts->data, before);
            return s;
        }
    }
    sort s = add_sort(ts, info);
    map_add(ts->pool, &ts->compound_sorts, hash_sort(&info), s);
    return s;
}

sort sort_function(term_store *ts, const sort *parameters, uint32_t count, sort result)
{
    return sort_compound(ts, SORT_KIND_FUNCTION, parameters, count, result);
}

sort sort_bits(term_store *ts, uint32_t width)
{
    sort_info info = {.kind = SORT_KIND_BITS, .width = width};
    map_cursor candidates = map_find(&ts->compound_sorts, hash_sort(&info));
    for (sort s; (s = map_next(&candidates)) != MAP_NONE;)
        if (sort_width(ts, s) == width)
            return s;
    char name[sizeof "(_ BitVec 4294967295)"];
    int length = snprintf(name, sizeof name, "(_ BitVec %u)", width);
    info.name = arena_string(&ts->data, name, (size_t)length);
    sort s = add_sort(ts, info);
    map_add(ts->pool, &ts->compound_sorts, hash_sort(&info), s);
    return s;
}

/* ---- Functions with bodies ---- */

void term_define(term_store *ts, term function, const term *parameters, term body)
{
    size_t count = sort_describe(ts, sort_of(ts, function))->part_count - 1;
    const term *copy = arena_copy(&ts->data, parameters, count * sizeof(term));
    vec_push(ts->pool, &ts->definitions, (definition){function, body, copy});
}

const definition *term_definition(const term_store *ts, term function)
{
    vec_each (d, &ts->definitions)
        if (d->function == function)
            return d;
    return NULL;
}

/* ---- Rewinding ---- */

terms_mark terms_here(const term_store *ts)
{
    return (terms_mark){ts->nodes.count, ts->sorts.count, ts->definitions.count,
                        arena_here(&ts->data)};
}

void terms_rewind(term_store *ts, terms_mark mark)
{
    while (ts->nodes.count > mark.terms) {
        const term_node *node = &vec_pop(&ts->nodes);
        if (is_shared(node))
            *bucket_of(ts, node->hash) = node->next;
    }
    while (ts->sorts.count > mark.sorts) {
        const sort_info *info = &vec_pop(&ts->sorts);
        if (info->parts || info->kind == SORT_KIND_BITS)
            map_remove(&ts->compound_sorts, hash_sort(info), FIRST_USER_SORT + ts->sorts.count);
    }
    ts->definitions.count = mark.definitions;
    arena_rewind(&ts->data, mark.data);
}
