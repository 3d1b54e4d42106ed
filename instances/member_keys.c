#include "instances/member_keys.h"

#include "instances/json_values.h"

typedef struct {
    const member_key *key;
    vec(datum) used; /* for each row, a value for each path */
    map hashes;
} key_uses;

struct key_memory {
    pool *pool;
    arena data;
    key_uses *uses;
    uint32_t count;
};

key_memory *key_memory_new(pool *p, const member_key *keys, uint32_t count)
{
    key_memory *m = pool_make(p, key_memory);
    *m = (key_memory){p, arena_in(p), pool_array(p, key_uses, count), count};
    for (uint32_t i = 0; i < count; i++)
        m->uses[i].key = &keys[i];
    return m;
}

/* Null if it is missing or null. */
static const datum *follow_path(const datum *d, const property_path *path)
{
    for (uint32_t i = 0; i < path->count && d; i++)
        d = d->kind == DATUM_OBJECT ? datum_exact_member(d, path->items[i]) : NULL;
    return d && d->kind != DATUM_NULL ? d : NULL;
}

/* False if the row lacks a part of the key. */
static bool hash_key(const member_key *key, const datum *row, uint64_t *hash)
{
    *hash = 0;
    vec_each (path, &key->paths) {
        const datum *part = follow_path(row, path);
        if (!part)
            return false;
        *hash = hash_mix(*hash, json_hash(part));
    }
    return true;
}

bool key_memory_admits(key_memory *m, const datum *row)
{
    uint64_t hash;
    for (const key_uses *u = m->uses; u < m->uses + m->count; u++)
        if (hash_key(u->key, row, &hash) && map_get(&u->hashes, hash) != MAP_NONE)
            return false;
    return true;
}

void key_memory_add(key_memory *m, const datum *row)
{
    uint64_t hash;
    for (key_uses *u = m->uses; u < m->uses + m->count; u++) {
        if (!hash_key(u->key, row, &hash))
            continue;
        map_put(m->pool, &u->hashes, hash, 0);
        vec_each (path, &u->key->paths)
            vec_push(m->pool, &u->used, json_copy(&m->data, follow_path(row, path)));
    }
}

/* A claim on objects: the path leads to one of the values. */
static claim path_leads_to(claim_store *st, const property_path *path, const datum *values,
                           uint32_t count)
{
    predicate inner = predicate_among(st, values, count);
    claim result = CLAIM_FALSE;
    for (uint32_t i = path->count; i-- > 0;) {
        json_key name = claims_key(st, path->items[i], (uint32_t)strlen(path->items[i]));
        claim has = claim_atom(st, (claim_node){CLAIM_HAS, .key = name});
        claim meets = claim_atom(st, (claim_node){CLAIM_MEMBER, .key = name, .inner = inner});
        result = claim_and(st, has, meets);
        inner = predicate_only(st, JSON_OBJECT, result);
    }
    return result;
}

/* Rows that differ only in the last part of the key share one claim. */
static void exclude_uses(const key_uses *u, claim_store *st, pool *p, index_vec *parts)
{
    typedef struct {
        claim start;
        vec(datum) ends;
    } key_group;

    const property_path *paths = u->key->paths.items;
    uint32_t last = u->key->paths.count - 1;
    vec(key_group) groups = {0};
    map by_start = {0};
    for (uint32_t at = 0; at < u->used.count; at += last + 1) {
        claim start = CLAIM_TRUE;
        for (uint32_t i = 0; i < last; i++)
            start = claim_and(st, start, path_leads_to(st, &paths[i], &u->used.items[at + i], 1));
        if (map_get(&by_start, start) == MAP_NONE) {
            map_put(p, &by_start, start, groups.count);
            vec_push(p, &groups, (key_group){.start = start});
        }
        key_group *g = &groups.items[map_get(&by_start, start)];
        vec_push(p, &g->ends, u->used.items[at + last]);
    }
    vec_each (g, &groups) {
        claim ends = path_leads_to(st, &paths[last], g->ends.items, g->ends.count);
        vec_push(p, parts, claim_not(claim_and(st, g->start, ends)));
    }
}

predicate key_memory_unused(key_memory *m, claim_store *st)
{
    pool *scratch = pool_new(m->pool);
    index_vec parts = {0};
    for (uint32_t i = 0; i < m->count; i++)
        exclude_uses(&m->uses[i], st, scratch, &parts);
    predicate unused = predicate_where(st, JSON_OBJECT, claim_all(st, parts.items, parts.count));
    pool_free(scratch);
    return unused;
}
