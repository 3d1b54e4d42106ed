/* Judges JSON values against a schema. It shares no logic with the search in instances/. */
#ifndef SONDE_FORMATS_SCHEMA_VALIDATE_H
#define SONDE_FORMATS_SCHEMA_VALIDATE_H

#include "formats/schema/schema.h"

/* How many schemas may apply within each other to one value. More unwind with FAILURE_LIMIT. */
enum { SCHEMA_MAX_NESTING = 400 };

typedef enum {
    SCHEMA_BROKEN,
    SCHEMA_MET,
    SCHEMA_UNDECIDED, /* it depends on a keyword that sonde cannot honour */
} schema_verdict;

/* A keyword that a value breaks, or that cannot be decided for it. */
typedef struct {
    const schema_keyword *keyword;
    const datum *value;  /* the part that the keyword is about */
    const char *path;    /* of that part, as a JSON Pointer; empty for the whole */
    const char *message; /* "17 is below the minimum of 18" */
    uint32_t level;      /* 0, or one more than that of the `anyOf` or `oneOf` that it explains */
    bool is_undecided;
} schema_fault;

typedef struct {
    schema_verdict verdict;
    const schema_fault *faults; /* the causes in the nearest branch follow their `anyOf` */
    uint32_t count;
} schema_report;

typedef struct schema_validator schema_validator;

/* It keeps indexes and caches in the pool, so make one and use it for every value. */
schema_validator *schema_validator_new(pool *p, const json_schema *schema);

/* Of a datum it reads `kind`, `text`, `length`, `name`, `name_length`, `count`, `items` and
 * `by_name`, which may be null. The text of a Boolean is "true" or "false". The node is
 * `schema->root` or any other. A limit on time or work unwinds. */
schema_verdict schema_validate(schema_validator *v, const schema_node *node, const datum *given);

/* The same, with the reasons. They last until the next call. A keyword that only applies other
 * schemas, such as `properties`, `allOf` or `then`, is not listed: what is broken inside it is. If
 * that is the schema `false`, the keyword that applies it is listed. */
schema_report schema_explain(schema_validator *v, const schema_node *node, const datum *given);

#endif
