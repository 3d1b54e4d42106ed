/* What validate.c, which gives verdicts, shares with explain.c, which gives their reasons. */
#ifndef SONDE_FORMATS_SCHEMA_VALIDATOR_H
#define SONDE_FORMATS_SCHEMA_VALIDATOR_H

#include "base/map.h"
#include "formats/schema/exact.h"
#include "formats/schema/validate.h"

/* Whether a keyword has evaluated an item or member, as `unevaluated*` must know. */
typedef enum { MARK_NO, MARK_PERHAPS, MARK_YES } evaluation_mark;

typedef struct {
    const char *name;
    uint32_t length;
    uint32_t required_index;       /* MAP_NONE if it is optional */
    const schema_keyword *keyword; /* its KEYWORD_PROPERTY, or null */
} planned_property;

/* A node's keywords, sorted for one pass over an object's members. */
typedef struct {
    bool has_inner, looks_at_members;
    vec(const schema_keyword *) direct; /* those that are judged one by one */
    vec(const schema_keyword *) patterns;
    const schema_keyword *additional, *unevaluated_properties, *unevaluated_items;
    vec(planned_property) properties;
    map property_index; /* by the hash of the name */
    uint32_t required_count;
} validation_plan;

typedef struct {
    const schema_node *node;
    const datum *given;
    schema_verdict verdict;
    const uint8_t *marks; /* null if they were not asked for */
} past_verdict;

struct schema_validator {
    pool *pool;
    env *env;
    const json_schema *schema;
    validation_plan **plans; /* by node; null until it is needed */
    map enum_index;          /* for long lists: a keyword's values, by its id and their hash */
    bool *is_indexed;        /* by keyword */
    index_vec chars;

    /* Of the value in hand. */
    arena scratch;
    uint32_t depth;
    uint64_t steps;
    vec(past_verdict) past;
    map past_index;
    bool is_thorough; /* a broken keyword does not end the visit of its node, so marks are whole */
    vec(schema_fault) faults;
};

static inline schema_verdict verdict_of(bool is_met)
{
    return is_met ? SCHEMA_MET : SCHEMA_BROKEN;
}

static inline schema_verdict verdict_both(schema_verdict a, schema_verdict b)
{
    return a == SCHEMA_MET || b == SCHEMA_BROKEN ? b : a;
}

static inline schema_verdict verdict_not(schema_verdict verdict)
{
    return verdict == SCHEMA_UNDECIDED ? verdict : verdict_of(verdict == SCHEMA_BROKEN);
}

static inline schema_verdict verdict_unmarked(evaluation_mark mark)
{
    return mark == MARK_PERHAPS ? SCHEMA_UNDECIDED : verdict_of(mark == MARK_NO);
}

/* The `unevaluated*` for this type of value, or null. */
static inline const schema_keyword *plan_unevaluated(const validation_plan *plan,
                                                     const datum *given)
{
    if (given->kind == DATUM_OBJECT)
        return plan->unevaluated_properties;
    return given->kind == DATUM_LIST ? plan->unevaluated_items : NULL;
}

/* A schema that is only a reference counts as its target, and so takes no room on the stack. */
static inline const schema_node *node_past_references(const schema_node *node)
{
    while (node->keyword_count == 1 && node->keywords[0].kind == KEYWORD_APPLY)
        node = node->keywords[0].inner;
    return node;
}

/* ---- validate.c ---- */

void validator_start(schema_validator *v, bool is_thorough);

/* Refuses to recurse further than SCHEMA_MAX_NESTING. The caller lowers `depth` again. */
void validator_descend(schema_validator *v, const datum *given);

const validation_plan *validator_plan(schema_validator *v, const schema_node *node);
const planned_property *validator_property(const validation_plan *plan, const datum *member);

/* `marks` is null, or has an `evaluation_mark` for each item or member, which it may raise. */
schema_verdict validator_node(schema_validator *v, const schema_node *node, const datum *given,
                              uint8_t *marks);

/* SCHEMA_MET for `*properties` and `unevaluatedItems`, which are judged with their node. */
schema_verdict validator_keyword(schema_validator *v, const schema_keyword *k, const datum *given,
                                 uint8_t *marks);

/* What the node's keywords evaluate, apart from its own `unevaluated*`. */
const uint8_t *validator_marks(schema_validator *v, const schema_node *node, const datum *given);

/* A member's name as a string, at an address of its own. */
const datum *validator_name(schema_validator *v, const datum *member);

/* ---- validate_assertions.c ---- */

/* For a keyword that holds no schema. */
schema_verdict validator_assertion(schema_validator *v, const schema_keyword *k,
                                   const datum *given);

schema_verdict validator_search(schema_validator *v, term regex, const char *bytes,
                                uint32_t length);

/* The index of the first item that equals an earlier one, and of that one; false if all differ. */
bool validator_find_repeat(schema_validator *v, const datum *list, uint32_t pair[2]);

/* Its characters, items or members. */
uint32_t validator_size(const datum *given);

#endif
