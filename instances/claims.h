/* Sets of JSON values, in a form that can be searched.
 *
 * A *claim* is a formula about one value of a known type. Its atoms look only one level deep: "the
 * member `a`, if it is there, meets this predicate". A *predicate* is a claim for each type. That
 * of a schema's node is worked out only when it is looked into, so a large or recursive schema
 * costs what is visited of it.
 *
 * Invariants: equal claims have equal numbers. The parts of CLAIM_ALL ascend, and none is another
 * CLAIM_ALL. Nodes never move.
 */
#ifndef SONDE_INSTANCES_CLAIMS_H
#define SONDE_INSTANCES_CLAIMS_H

#include "formats/schema/schema.h"
#include "terms/value.h"

typedef uint32_t claim; /* twice the index of its node, plus one if it is negated */
typedef uint32_t predicate;
typedef uint32_t json_key;

enum { CLAIM_TRUE, CLAIM_FALSE };
enum { PREDICATE_ANY, PREDICATE_NONE };

#define NO_CLAIM UINT32_MAX
#define NO_PREDICATE UINT32_MAX
#define NO_JSON_KEY UINT32_MAX
#define NOT_AMONG UINT32_MAX

/* Beside each kind are the members of a node that it uses. */
typedef enum {
    CLAIM_ALL, /* parts */
    CLAIM_ANY, /* parts: the cases of a choice, each of which deserves its share of the rows */
    CLAIM_IF,  /* the same for two parts, of which the second is "otherwise" */

    /* The rest are atoms. */
    CLAIM_AMONG,    /* values, count: ascending Booleans, numbers or strings */
    CLAIM_AT_MOST,  /* values[0] */
    CLAIM_BELOW,    /* values[0] */
    CLAIM_MULTIPLE, /* values[0] */
    CLAIM_MATCHES,  /* regex, which is never NO_TERM */
    CLAIM_FORMAT,   /* format */
    CLAIM_HINT,     /* format: it always holds, but values should have the format if they can */
    CLAIM_OPAQUE, /* count: the id of a keyword that sonde cannot honour, so neither sign is safe */
    CLAIM_SIZE,   /* count: at most so many characters, items or members */

    CLAIM_ITEM,  /* inner: holds for the item at index `count`, if there is one; parts: as below */
    CLAIM_ITEMS, /* inner: for each item from index `count` on that meets no predicate in `parts` */
    CLAIM_CONTAINS, /* inner: for at least `count` items */
    CLAIM_UNIQUE,

    CLAIM_HAS,     /* key */
    CLAIM_MEMBER,  /* inner: holds for the value of `key`, if there is one */
    CLAIM_MEMBERS, /* inner: for the value of each key that meets `keys` and is not in `parts` */
} claim_kind;

typedef struct {
    claim_kind kind;
    uint32_t count;
    json_key key;
    claim keys; /* on strings */
    predicate inner;
    term regex;
    const schema_format *format;
    const value *values;
    const uint32_t *parts;
    uint32_t part_count;
} claim_node;

typedef struct {
    const char *text; /* UTF-8; terminated */
    uint32_t length;
    value string;
} key_spelling;

typedef struct {
    const schema_node *node;       /* or null */
    claim claims[JSON_TYPE_COUNT]; /* NO_CLAIM until it is worked out from the node */
    uint32_t named_types;          /* see `predicate_named_types` */
    bool has_named_types;          /* those of the node have been worked out */
} predicate_entry;

typedef struct {
    pool *pool;
    term_store *terms;
    const json_schema *schema;
    const bool *is_ignored; /* by keyword: it counts as not written. May be null */
    arena data;
    vec(const claim_node *) nodes;
    vec(predicate_entry) predicates;
    vec(key_spelling) keys;
    map node_index, predicate_index, key_index; /* by hash */
    predicate *of_node;                         /* by id; PREDICATE_ANY until it is made */
} claim_store;

/* The store lives in `p`, and dies with it. */
claim_store *claims_new(pool *p, const json_schema *schema, const bool *is_ignored);

static inline const claim_node *claim_at(const claim_store *st, claim c)
{
    return st->nodes.items[c >> 1];
}

static inline claim claim_not(claim c)
{
    return c ^ 1;
}

static inline bool claim_is_negated(claim c)
{
    return c & 1;
}

static inline bool claim_is_atom(const claim_store *st, claim c)
{
    return claim_at(st, c)->kind > CLAIM_IF;
}

/* Copies the parts and the values. */
claim claim_atom(claim_store *st, claim_node atom);

claim claim_all(claim_store *st, const claim *parts, uint32_t count);
claim claim_any(claim_store *st, const claim *parts, uint32_t count);
claim claim_exactly_one(claim_store *st, const claim *parts, uint32_t count);
claim claim_and(claim_store *st, claim a, claim b);
claim claim_or(claim_store *st, claim a, claim b);
claim claim_if(claim_store *st, claim condition, claim then, claim otherwise);

/* CLAIM_AT_MOST, CLAIM_BELOW or CLAIM_MULTIPLE. */
claim claim_on_number(claim_store *st, claim_kind kind, num n);

/* `most` may be NO_SIZE_LIMIT. */
claim claim_size(claim_store *st, uint32_t least, uint32_t most);

/* Sorts the values, which are Booleans, numbers or strings. */
claim claim_among(claim_store *st, value *values, uint32_t count);

/* Its index in a CLAIM_AMONG, or NOT_AMONG. */
uint32_t claim_find_value(arena *scratch, const claim_node *set, value v);

/* Whether the key, which may be NO_JSON_KEY, is among the `parts` of a CLAIM_MEMBERS. */
bool claim_excepts_key(const claim_node *members, json_key key);

/* What an atom asks of an item or member that it speaks of. */
predicate test_of_atom(claim_store *st, const claim_node *atom);

json_key claims_key(claim_store *st, const char *name, uint32_t length);

/* NO_JSON_KEY if no claim names it. */
json_key claims_find_key(const claim_store *st, const char *name, uint32_t length);

/* ---- Predicates ---- */

predicate predicate_of_claims(claim_store *st, const claim claims[JSON_TYPE_COUNT]);

/* The values of one type that meet the claim; and the same with all values of other types. */
predicate predicate_only(claim_store *st, json_type type, claim c);
predicate predicate_where(claim_store *st, json_type type, claim c);

predicate predicate_not(claim_store *st, predicate p);
predicate predicate_and(claim_store *st, predicate a, predicate b);
predicate predicate_all(claim_store *st, const predicate *parts, uint32_t count);
predicate predicate_or(claim_store *st, predicate a, predicate b);

/* Whether that is plain without a search. */
bool predicate_is_none(claim_store *st, predicate p);

/* Whether their types or their lists of values show that they share no value. */
bool predicates_are_apart(claim_store *st, predicate a, predicate b);

/* ---- From a schema, in keywords.c ---- */

predicate predicate_of_node(claim_store *st, const schema_node *node);
predicate predicate_of_keyword(claim_store *st, const schema_node *node, uint32_t index);

/* All the node's keywords but one. */
predicate predicate_without(claim_store *st, const schema_node *node, uint32_t index);

predicate predicate_among(claim_store *st, const datum *values, uint32_t count);

/* That each member which the node's `properties` and `patternProperties` do not name meets `inner`.
 */
claim claim_additional_keys(claim_store *st, const schema_node *node, predicate inner);

claim predicate_claim(claim_store *st, predicate p, json_type type);

/* The set of types that some `type` or `enum` in it asks for, rather than merely allows. */
uint32_t predicate_named_types(claim_store *st, predicate p);

#endif
