/* A JSON Schema as a graph, the same for every draft.
 *
 * A node is a list of keywords, and a value meets it if it meets them all. Each keyword states one
 * thing, so `required: [a, b]` is two of them. A keyword about one type of value holds for the
 * others. Annotations leave no trace, and references are resolved, dynamic ones too.
 *
 * Invariants: the graph has only what its root can reach. Every cycle passes through a keyword
 * about the items, members or names of a value, and at most SCHEMA_MAX_DEPTH other keywords follow
 * each other on any path.
 */
#ifndef SONDE_FORMATS_SCHEMA_SCHEMA_H
#define SONDE_FORMATS_SCHEMA_SCHEMA_H

#include "formats/rows/datum.h"
#include "terms/term.h"

enum { SCHEMA_MAX_DEPTH = 200 };

#define NO_SIZE_LIMIT UINT32_MAX

typedef enum {
    JSON_NULL,
    JSON_BOOLEAN,
    JSON_NUMBER,
    JSON_STRING,
    JSON_ARRAY,
    JSON_OBJECT,
    JSON_TYPE_COUNT
} json_type;

/* A set of types has the bit `1 << type` of each, and this one for whole numbers. */
enum { JSON_INTEGER_BIT = 1 << JSON_TYPE_COUNT };

/* Beside each kind are the members of a keyword that it uses. */
typedef enum {
    KEYWORD_TYPE, /* count: a set of types; the schema `false` has an empty one */
    KEYWORD_ENUM, /* values, count; also for `const` */

    KEYWORD_MINIMUM, /* number, is_exclusive */
    KEYWORD_MAXIMUM,
    KEYWORD_MULTIPLE_OF, /* number, above 0 */

    KEYWORD_MIN_LENGTH, /* count; each count is cut to NO_SIZE_LIMIT - 1 */
    KEYWORD_MAX_LENGTH,
    KEYWORD_PATTERN, /* name: its text; regex, or NO_TERM if sonde cannot honour it */
    KEYWORD_FORMAT,  /* format; only for those that sonde knows */

    KEYWORD_MIN_ITEMS, /* count */
    KEYWORD_MAX_ITEMS,
    KEYWORD_UNIQUE_ITEMS,
    KEYWORD_PREFIX_ITEM,       /* inner; count: its index */
    KEYWORD_ITEMS,             /* inner; count: the first index to which it applies */
    KEYWORD_CONTAINS,          /* inner; count and most: how many; evaluates_items */
    KEYWORD_UNEVALUATED_ITEMS, /* inner */

    KEYWORD_MIN_PROPERTIES, /* count */
    KEYWORD_MAX_PROPERTIES,
    KEYWORD_REQUIRED,               /* name */
    KEYWORD_PROPERTY,               /* name, inner */
    KEYWORD_PATTERN_PROPERTY,       /* name: the pattern's text; regex, inner */
    KEYWORD_ADDITIONAL_PROPERTIES,  /* inner */
    KEYWORD_UNEVALUATED_PROPERTIES, /* inner */
    KEYWORD_PROPERTY_NAMES,         /* inner */
    KEYWORD_DEPENDENT,              /* name, inner: an object with that key meets it */

    KEYWORD_APPLY,  /* inner: a reference, or one branch of `allOf` */
    KEYWORD_ANY_OF, /* branches, count */
    KEYWORD_ONE_OF,
    KEYWORD_NOT, /* inner */
    KEYWORD_IF,  /* branches: if, then and else; the last two may be null */
} schema_keyword_kind;

typedef struct schema_node schema_node;
typedef struct schema_format schema_format; /* see known_formats.h */

typedef struct {
    schema_keyword_kind kind;
    uint32_t id;         /* in the whole schema, from 0 */
    const char *pointer; /* "#/properties/age/minimum"; in another file, after that file's name */
    place where;

    uint32_t count, most;
    bool is_exclusive, evaluates_items;
    bool wants_bare_integer; /* of KEYWORD_TYPE, in draft 4: 1.0 and 1e2 are no integers */
    num number;
    const char *name; /* UTF-8; terminated, but may hold zeros */
    uint32_t name_length;
    term regex; /* the whole strings in which the search succeeds */
    const schema_format *format;
    const datum *values;
    const schema_node *inner;
    const schema_node *withheld; /* of an empty KEYWORD_TYPE: the schema of a property that this
                                    message leaves out. It has no part in any verdict */
    const schema_node *const *branches;
} schema_keyword;

struct schema_node {
    uint32_t id; /* from 0 */
    const char *pointer;
    const schema_keyword *keywords; /* properties in the order written */
    uint32_t keyword_count;
};

typedef struct {
    term_store *terms;
    const schema_node *root;
    const schema_node *const *nodes; /* by id */
    uint32_t node_count, keyword_count;
    bool asserts_formats; /* otherwise a value that lacks its `format` is valid all the same */
} json_schema;

#endif
