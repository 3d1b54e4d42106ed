/* What the parts of the reader share.
 *
 * documents.c parses files and finds their identifiers, and references.c follows references. read.c
 * keeps a queue of nodes, and read_keywords.c fills one at a time, so nothing recurses along
 * references. openapi.c and discriminators.c add what OpenAPI has beyond JSON Schema.
 */
#ifndef SONDE_FORMATS_SCHEMA_READER_H
#define SONDE_FORMATS_SCHEMA_READER_H

#include "base/files.h"
#include "base/map.h"
#include "formats/schema/exact.h"
#include "formats/schema/read.h"
#include "formats/text/common.h"

typedef enum { OPENAPI_NONE, OPENAPI_2, OPENAPI_3_0, OPENAPI_3_1 } openapi_version;

typedef struct {
    schema_draft draft;
    openapi_version openapi;
    bool is_kubernetes; /* a CustomResourceDefinition, whose schemas are those of OpenAPI 3.0 */
    bool is_assumed;    /* nothing names the draft, so the forms of older ones count too */
    bool lacks_validation, lacks_applicators; /* its meta-schema leaves these vocabularies out */
} schema_dialect;

typedef struct schema_resource schema_resource;

/* A value in a document. All zeros is none. */
typedef struct {
    const datum *value;
    schema_resource *resource; /* the innermost that holds it */
    const char *pointer;
} schema_location;

typedef struct {
    const char *name; /* empty for `$recursiveAnchor` */
    schema_location target;
} schema_anchor;

/* A document, or a schema in one that has an identifier of its own. */
struct schema_resource {
    const char *uri;
    schema_location root;
    schema_resource *document; /* the outermost resource of its file */
    const loaded_file *file;   /* null in the main text */
    const char *stands_for;    /* the URL in place of which the file was read, or null */
    schema_dialect dialect;
    vec(schema_anchor) dynamic_anchors;
};

/* The resources on the way to a node that each brought a new dynamic anchor. Null is none. */
typedef struct dynamic_scope {
    const struct dynamic_scope *outer;
    const schema_resource *resource;
} dynamic_scope;

/* A node, and what it is read from. */
typedef struct {
    schema_node *node;
    schema_location at;
    schema_location whole; /* the schema of whose `allOf` it is a branch, or else `at` */
    schema_location owner; /* the schema whose parts say which properties a message leaves out */
    const dynamic_scope *scope;
    bool is_inherited; /* by a schema that settles the discriminator; see discriminators.c */
} node_source;

typedef vec(schema_location) location_vec;
typedef vec(schema_keyword) keyword_vec;

/* A table from texts to indices. It copies the texts. */
typedef struct {
    map by_hash;
    vec(struct spelt_entry) entries;
} spelt_table;

typedef struct {
    pool *pool; /* for what dies with the reader */
    pool *lasting;
    arena data; /* in `lasting` */
    term_store *terms;
    schema_options how;
    schema_warnings *warnings;
    place at; /* for a limit that is met */
    text scratch;

    vec(schema_resource *) resources; /* the main document is the first */
    map resource_index;               /* by the address of its root */
    location_vec identified;
    spelt_table identifiers; /* URIs and anchors: indices in `identified` */
    spelt_table file_names;  /* indices in `resources` */
    uint32_t file_count;

    vec(node_source) sources; /* by the node's id; one that is made up has no value */
    map source_index;
    vec(const dynamic_scope *) scopes;
    map scope_index;
    keyword_vec keywords; /* of the node in hand */
    uint32_t keyword_count;
    spelt_table patterns; /* indices in `regexes` */
    vec(term) regexes;
    spelt_table warned;

    location_vec parameters; /* if there are any, the root is an object of these */

    bool knows_heirs;
    location_vec heirs; /* the named schemas that have or inherit a discriminator */
    map heir_index;     /* by the address of each schema that they take in */
} schema_reader;

static inline const datum *schema_member(const datum *object, const char *name)
{
    return exact_member(object, name, strlen(name));
}

/* Null unless the member is a string. */
static inline const char *schema_member_text(const datum *object, const char *name)
{
    const datum *member = schema_member(object, name);
    return member && member->kind == DATUM_STRING ? member->text : NULL;
}

static inline bool datum_is_true(const datum *d)
{
    return d && d->kind == DATUM_BOOL && d->text[0] == 't';
}

/* Whether a later member has the same key, and so takes its place. */
static inline bool member_is_replaced(const datum *object, const datum *member)
{
    return object->repeated && exact_member(object, member->name, member->name_length) != member;
}

/* ---- documents.c ---- */

/* MAP_NONE if it is not there. */
uint32_t spelt_find(const spelt_table *table, const char *bytes, size_t length);
void spelt_add(pool *p, spelt_table *table, const char *bytes, size_t length, uint32_t index);

/* The name may be null. */
bool has_yaml_ending(const char *name);

const datum *document_parse(schema_reader *r, const loaded_file *file, const char *bytes,
                            size_t length);

/* The dialect is for a document that names none. */
schema_resource *document_add(schema_reader *r, const loaded_file *file, const datum *root,
                              schema_dialect dialect);

/* The first schema to be given an identifier keeps it. The anchor may be null. */
void identifier_add(schema_reader *r, const char *uri, const char *anchor, schema_location at);
schema_location identifier_find(schema_reader *r, const char *uri, const char *anchor);

/* One step down, to an item or member. None if that is null. */
schema_location location_of(schema_reader *r, schema_location parent, const datum *child);
schema_location location_member(schema_reader *r, schema_location parent, const char *name);

/* ---- dialects.c ---- */

schema_dialect dialect_of(schema_reader *r, schema_location at, schema_dialect outer);
const char *dialect_name(schema_dialect dialect);

/* ---- references.c ---- */

/* Where a pointer or an anchor, still percent-encoded, leads in a resource; or none. */
schema_location fragment_find(schema_reader *r, schema_resource *in, const char *fragment);
_Noreturn void fragment_refuse(schema_reader *r, schema_resource *in, const char *fragment,
                               place where);

/* The reference is a string in that resource. One that leads nowhere is an error. */
schema_location reference_follow(schema_reader *r, schema_resource *from, const datum *reference);

/* The file that has been saved in place of a URL, or null. */
const loaded_file *reference_saved_file(schema_reader *r, const loaded_file *beside,
                                        const char *url, place where);

/* ---- read.c ---- */

void schema_warn(schema_reader *r, place where, const char *format, ...) PRINTF_LIKE(3);

/* A user's text in quotes, for a message. */
const char *schema_quote(schema_reader *r, const char *bytes, size_t length);

/* The node of a schema that `from` applies. Its keywords are read later. */
const schema_node *queue_node(schema_reader *r, const node_source *from, schema_location at,
                              bool is_inherited);

/* The same for a branch of `allOf`. */
const schema_node *queue_part(schema_reader *r, const node_source *from, schema_location at,
                              bool is_inherited);

/* The same for the target of `$ref`. */
const schema_node *queue_target(schema_reader *r, const node_source *from, schema_location at);

/* A node that no schema spells out. It takes the keywords in hand from `first` on. */
const schema_node *node_made_up(schema_reader *r, const char *pointer, uint32_t first);

/* Adds to the keywords in hand. */
void keyword_add(schema_reader *r, schema_location at, schema_keyword keyword);

/* Where a dynamic reference to this anchor leads; `first` is where a plain one would. */
schema_location scope_resolve(const dynamic_scope *scope, const char *name, schema_location first);

/* ---- read_keywords.c ---- */

void keywords_read(schema_reader *r, const node_source *source);

/* For a root that states nothing: it may be a set of definitions, or no schema at all. */
void keywords_warn_of_none(schema_reader *r, schema_location root);

/* ---- slips.c ---- */

/* Once all nodes are read. */
void slips_warn(schema_reader *r);

/* ---- loops.c ---- */

/* Refuses a cycle or a long chain of keywords that all apply to the same value. */
void loops_refuse(pool *p, const json_schema *schema);

/* ---- openapi.c ---- */

/* From what the fragment points to, such as an operation, to its schema. */
schema_location openapi_find_schema(schema_reader *r, schema_location at);

/* In place of `keywords_read`, for a root that stands for `r->parameters`. */
void openapi_read_parameters(schema_reader *r, const node_source *root);

/* The schema, and those that it applies through `$ref` and `allOf`, up to a limit. References to
 * other files count only if `may_load`. The caller frees the vector. */
location_vec openapi_parts(schema_reader *r, schema_location at, bool may_load);

/* Whether the message in hand leaves out a property that has this schema; or this name. */
bool openapi_omits(schema_reader *r, schema_location property);
bool openapi_omits_name(schema_reader *r, schema_location owner, const datum *name);

/* Whether the part requires a property that only the owner's other parts leave out. */
bool openapi_owner_matters(schema_reader *r, schema_location owner, schema_location part);

/* ---- discriminators.c ---- */

/* The node for a branch of `oneOf` or `anyOf`, with the label that it must have, if any. */
const schema_node *discriminated_branch(schema_reader *r, const node_source *source,
                                        schema_location branch);

/* Whether a branch of `allOf` names a parent from which the schema inherits a discriminator. */
bool discriminator_is_inherited(schema_reader *r, const node_source *source,
                                schema_location branch);

/* Whether these branches are the heirs of an inherited schema, so that one is chosen already. */
bool discriminator_is_settled(schema_reader *r, const node_source *source,
                              schema_location branches);

/* For a schema that has heirs, or is one: adds the choice among them. */
void discriminator_add_heirs(schema_reader *r, const node_source *source);

#endif
