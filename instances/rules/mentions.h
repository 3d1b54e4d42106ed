/* The parts of a JSON value that the rules mention, and what the schema says about each.
 *
 * They form a tree: an object has the members that are mentioned, and an array one mention for all
 * its items. The rest of the schema is never looked at.
 */
#ifndef SONDE_INSTANCES_RULES_MENTIONS_H
#define SONDE_INSTANCES_RULES_MENTIONS_H

#include "formats/schema/schema.h"

typedef enum {
    APPLIES_PERHAPS,     /* under a choice or a condition */
    APPLIES_UNLESS_NULL, /* the one branch of a choice that allows more than null */
    APPLIES_ALWAYS,
} applicability;

typedef struct {
    const schema_node *node;
    applicability applies;
} applied_node;

/* A variable has finitely many digits and items, where JSON has no such limit. So the problem that
 * makes values starts small, and the one that judges values grows with what it meets. */
typedef enum { FOR_MAKING, FOR_JUDGING, RULE_PURPOSE_COUNT } rule_purpose;

typedef struct {
    uint32_t places;        /* of a number; past TYPE_MAX_PLACES it is a real */
    uint32_t second_places; /* of a time */
    uint32_t items;         /* beyond the least that the schema allows */
    bool has_rare_forms;    /* of a format, such as an address with a quoted name */
} mention_room;

typedef struct mention {
    const char *name; /* as a member, or null */
    const char *path; /* such as `lines[].price` */
    place where;      /* in the rules */
    uint32_t arrays_above;
    vec(applied_node) nodes; /* with those that they refer to or choose among */

    /* Those that the schema states for it, as in KEYWORD_TYPE. Any number has JSON_INTEGER_BIT, and
     * one that need not be whole has the other bit too. */
    uint32_t types;
    bool may_be_absent;

    vec(struct mention *) members;
    struct mention *item; /* null unless it may be an array of items that have a type */
    mention_room room[RULE_PURPOSE_COUNT];
} mention;

typedef vec(const char *) property_names;

mention *mention_root(pool *p, const json_schema *schema);

/* Adds a member. Fails at `where` if the schema has none of this name, or gives it no type. */
void mention_add_member(pool *p, const json_schema *schema, mention *owner, const char *name,
                        place where);

/* The names under `properties`, which may repeat. */
property_names mention_property_names(pool *p, const mention *m);

/* The position among the members, or their number. */
uint32_t mention_find_member(const mention *m, const char *name, uint32_t length);

static inline bool mention_allows(const mention *m, json_type type)
{
    return m->types & (type == JSON_NUMBER ? JSON_INTEGER_BIT : 1U << type);
}

/* If so, its members are the variables. Any other root is the variable `it`. */
static inline bool mention_is_root_object(const mention *m)
{
    return *m->path == '\0';
}

/* Each type but null is a case of its variable, in the order of `json_type`. */
uint32_t mention_case_count(const mention *m);
json_type mention_case(const mention *m, uint32_t index);

/* The types that a node's own `type` and `enum` allow, in the form of a mention's. */
uint32_t schema_node_types(pool *p, const schema_node *node);

enum { EVERY_JSON_TYPE = 2 * JSON_INTEGER_BIT - 1 };

/* Whether the keyword's `inner` applies to the member of this name. */
bool keyword_covers_member(pool *p, const json_schema *schema, const schema_node *node,
                           const schema_keyword *k, const char *name);

#endif
