/* Reads a JSON Schema, or one schema of an OpenAPI document, into the graph of schema.h.
 *
 * Only what the root reaches is read. Other files come from `env->files`, and nothing comes from
 * the network.
 */
#ifndef SONDE_FORMATS_SCHEMA_READ_H
#define SONDE_FORMATS_SCHEMA_READ_H

#include "formats/schema/schema.h"

enum {
    SCHEMA_MAX_BYTES = 64 << 20, /* of one file */
    SCHEMA_MAX_FILES = 1000,
    SCHEMA_MAX_NODES = 500000,
    SCHEMA_MAX_KEYWORDS = 2000000,
    SCHEMA_MAX_POINTER = 4096, /* bytes */
};

typedef enum {
    DRAFT_UNSTATED,
    DRAFT_4,
    DRAFT_6,
    DRAFT_7,
    DRAFT_2019,
    DRAFT_2020,
} schema_draft;

/* In OpenAPI, a request has no property that is `readOnly`, and a response none that is
 * `writeOnly`. */
typedef enum { MESSAGE_UNSTATED, MESSAGE_REQUEST, MESSAGE_RESPONSE } schema_message;

/* All zeros is the default. */
typedef struct {
    const char *fragment;   /* what follows the `#`: a pointer or an anchor; or null */
    schema_draft draft;     /* for a file without `$schema` */
    schema_message message; /* if unstated, the fragment may tell */
    bool asserts_formats;
} schema_options;

/* Something in the schema that sonde does not honour, or that is probably a slip. */
typedef struct {
    place where;
    const char *message; /* without the place */
} schema_warning;

typedef vec(schema_warning) schema_warnings;

/* The text is UTF-8. The graph and the warnings live in the pool, and do not point into the text.
 * `warnings` may be null. A mistake, or a schema past one of these limits, unwinds with
 * FAILURE_INPUT and a place. */
json_schema *schema_read(pool *p, term_store *ts, const char *bytes, size_t length,
                         schema_options how, schema_warnings *warnings);

/* For "4", "6", "7", "2019-09" and "2020-12"; DRAFT_UNSTATED for any other. */
schema_draft schema_draft_named(const char *name);

#endif
