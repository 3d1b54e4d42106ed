/* Why a schema has no instance. */
#ifndef SONDE_INSTANCES_KEYWORD_CONFLICT_H
#define SONDE_INSTANCES_KEYWORD_CONFLICT_H

#include "formats/schema/property_names.h"
#include "instances/instances.h"

/* Keywords that only lead to others, such as `properties` and `$ref`, are taken for granted. One
 * such as `not` or `oneOf` stands for all that is under it, and so does a reference to a
 * part that those use too. */
typedef struct {
    schema_keyword_vec keywords; /* that cannot hold together, in the order of the text */
    const schema_keyword *loop;  /* if they ask for a value that nests without end: through this */
    bool is_minimal;             /* otherwise fewer may do */
} keyword_conflict;

/* For a schema that is known to have no instance. The result lives in `p`. */
keyword_conflict find_keyword_conflict(pool *p, const json_schema *schema,
                                       const query_request *request);

#endif
