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

predicate key_memory_unused(key_memory *m, claim_store *st)
{
    vec(claim) parts = {0};
    for (const key_uses *u = m->uses; u < m->uses + m->count; u++) {
        const property_path *paths = u->key->paths.items;
        uint32_t width = u->key->paths.count;
        uint32_t rows_at_once = width == 1 ? u->used.count : 1;
        for (uint32_t at = 0; at < u->used.count; at += width * rows_at_once) {
            claim repeats = CLAIM_TRUE;
            for (uint32_t i = 0; i < width; i++)
                repeats =
                    claim_and(st, repeats,
                              path_leads_to(st, &paths[i], &u->used.items[at + i], rows_at_once));
            vec_push(m->pool, &parts, claim_not(repeats));
        }
    }
    predicate unused = predicate_where(st, JSON_OBJECT, claim_all(st, parts.items, parts.count));
    vec_free(m->pool, &parts);
    return unused;
}
