/* What a schema declares about one place in a value: its likely types, and the names of its members
 * in the order written.
 *
 * An outline gathers the nodes that may apply to the place, through references, branches, `then`
 * and `else`. It says what users expect to see there. Only predicates say what is valid.
 */
#ifndef SONDE_INSTANCES_LISTING_OUTLINE_H
#define SONDE_INSTANCES_LISTING_OUTLINE_H

#include "instances/listing/inspector.h"

#define EVERY_ITEM UINT32_MAX

typedef struct {
    uint32_t id;
    index_vec declarations;              /* the nodes that name the place, by id */
    index_vec keys;                      /* of `properties`, and then of `required` */
    map nodes_of_key;                    /* under `properties` */
    vec(const schema_keyword *) wide;    /* the other keywords with a node for members or items */
    vec(const schema_keyword *) choices; /* `anyOf`, `oneOf` and `if` */
    uint32_t types;                      /* that are stated or that keywords speak of; else all */
    bool is_recursive;                   /* its nodes nest without end */
} place_outline;

typedef struct {
    inspector *inspector;
    vec(place_outline *) all; /* equal outlines are one */
    map index;
    uint32_t *seen_by; /* by node: one more than the id of the last outline that had it */
    bool *has_height;  /* by node: no cycle can be reached from it */
} outline_store;

outline_store *outlines_new(inspector *in);

const place_outline *outline_of_node(outline_store *s, const schema_node *node);
const place_outline *outline_of_member(outline_store *s, const place_outline *of, json_key key);

/* The index may be EVERY_ITEM. */
const place_outline *outline_of_item(outline_store *s, const place_outline *of, uint32_t index);

/* The values of the outline's types. */
predicate outline_types(outline_store *s, const place_outline *of);

#endif
