/* Remembers the keys of a schema's rows, for --unique-by. */
#ifndef SONDE_INSTANCES_MEMBER_KEYS_H
#define SONDE_INSTANCES_MEMBER_KEYS_H

#include "instances/claims.h"

/* A member, or a member of a member, and so on. */
typedef vec(const char *) property_path;

/* Members that no two rows share together. As in SQL, a row in which one of them is missing or null
 * repeats no other. */
typedef struct {
    vec(property_path) paths;
} member_key;

typedef struct key_memory key_memory;

/* It lives in `p`, and the keys must last as long. */
key_memory *key_memory_new(pool *p, const member_key *keys, uint32_t count);

bool key_memory_admits(key_memory *m, const datum *row);
void key_memory_add(key_memory *m, const datum *row);

/* The values that it admits now. */
predicate key_memory_unused(key_memory *m, claim_store *st);

#endif
