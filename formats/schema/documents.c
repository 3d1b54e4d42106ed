/* Parses each file, and finds the schemas in it that have an identifier or an anchor. */
#include "formats/rows/json.h"
#include "formats/schema/reader.h"
#include "formats/schema/uri.h"

struct spelt_entry {
    const char *bytes;
    size_t length;
    uint32_t index;
};

uint32_t spelt_find(const spelt_table *table, const char *bytes, size_t length)
{
    map_cursor cursor = map_find(&table->by_hash, hash_bytes(bytes, length));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const struct spelt_entry *entry = &table->entries.items[i];
        if (entry->length == length && memcmp(entry->bytes, bytes, length) == 0)
            return entry->index;
    }
    return MAP_NONE;
}

void spelt_add(pool *p, spelt_table *table, const char *bytes, size_t length, uint32_t index)
{
    const char *copy = memcpy(pool_alloc(p, length + 1), bytes, length);
    map_add(p, &table->by_hash, hash_bytes(bytes, length), table->entries.count);
    vec_push(p, &table->entries, (struct spelt_entry){copy, length, index});
}

/* ---- Parsing ---- */

bool has_yaml_ending(const char *name)
{
    const char *dot = name ? strrchr(name, '.') : NULL;
    return dot && (names_alike(dot, ".yaml") || names_alike(dot, ".yml"));
}

/* It starts with a comment, a directive, `---` or `key:`. */
static bool looks_like_yaml(scanner s)
{
    char first = scanner_peek(&s, 0);
    if (first == '#' || first == '%' || scanner_accept(&s, "---"))
        return true;
    if (first == '{' || first == '[' || first == '/')
        return false;
    while (s.at < s.end && !is_line_end(*s.at) && *s.at != ':')
        s.at++;
    return scanner_peek(&s, 0) == ':';
}

static _Noreturn void refuse_yaml(schema_reader *r, const char *name, place where)
{
    /* The command is there to be pasted, so it shows no name that a shell would act on. */
    bool is_plain = has_yaml_ending(name) && *name != '-';
    for (const char *c = name; is_plain && *c; c++)
        is_plain = is_ascii_digit(*c) || (ascii_lower(*c) >= 'a' && ascii_lower(*c) <= 'z') ||
                   strchr("._-/", *c);
    name = is_plain && strlen(name) < 100 ? name : "FILE.yaml";
    refuse(r, where,
           "this is YAML, and sonde reads JSON; convert it as YAML 1.2, as with "
           "github.com/mikefarah/yq: yq -o=json . %s > %.*s.json",
           name, (int)(strrchr(name, '.') - name), name);
}

static const char *hint_at_stray_byte(char byte)
{
    if (byte == '/' || byte == '#')
        return "; JSON has no comments";
    return byte == '`' ? "; remove the Markdown fence" : "";
}

const datum *document_parse(schema_reader *r, const loaded_file *file, const char *bytes,
                            size_t length)
{
    env *e = r->pool->env;
    const char *name = file ? file->name : files_main_name(e);
    place start = {1, 1, file};
    if (length > SCHEMA_MAX_BYTES)
        refuse(r, start, "a schema's file may have at most %d MB", SCHEMA_MAX_BYTES >> 20);
    scanner s = scanner_of_utf8(bytes, utf8_prefix(bytes, length, false));
    s.where.file = file;
    if (s.end != bytes + length) {
        scanner_skip(&s, length);
        refuse(r, s.where, "this is not UTF-8");
    }
    json_skip_space(&s);
    scanner first = s;
    const char *expected;
    const datum *root = json_read(&s, &r->data, &expected);
    if (root)
        json_skip_space(&s);
    if (!root || s.at < s.end) {
        if (has_yaml_ending(name) || looks_like_yaml(first))
            refuse_yaml(r, name, start);
        refuse(r, s.where, "expected %s%s", root ? "the end of the file" : expected,
               hint_at_stray_byte(scanner_peek(&s, 0)));
    }
    if (root->repeated)
        schema_warn(r, root->repeated->where, "the key %s is there twice, and the last one counts",
                    schema_quote(r, root->repeated->name, root->repeated->name_length));
    return root;
}

/* ---- Locations ---- */

static void add_step(text *pointer, const datum *parent, const datum *child)
{
    if (parent->kind == DATUM_LIST)
        text_format(pointer, "/%u", (uint32_t)(child - parent->items));
    else
        pointer_add_step(pointer, child->name, child->name_length);
}

static const char *keep_pointer(schema_reader *r, text *pointer, place where)
{
    if (pointer->length > SCHEMA_MAX_POINTER)
        refuse(r, where, "the pointer to a keyword may have at most %d bytes", SCHEMA_MAX_POINTER);
    env_charge(r->pool->env, 10 + pointer->length / 8);
    return arena_string(&r->data, pointer->bytes, pointer->length);
}

schema_location location_of(schema_reader *r, schema_location parent, const datum *child)
{
    if (!child)
        return (schema_location){0};
    uint32_t index = map_get(&r->resource_index, (uintptr_t)child);
    if (index != MAP_NONE)
        return r->resources.items[index]->root;
    r->scratch.length = 0;
    text_add(&r->scratch, parent.pointer);
    add_step(&r->scratch, parent.value, child);
    return (schema_location){child, parent.resource, keep_pointer(r, &r->scratch, child->where)};
}

schema_location location_member(schema_reader *r, schema_location parent, const char *name)
{
    return location_of(r, parent, schema_member(parent.value, name));
}

/* ---- Identifiers ---- */

static uint32_t spell_identifier(schema_reader *r, const char *uri, const char *anchor)
{
    r->scratch.length = 0;
    text_format(&r->scratch, "%s#%s", uri, anchor ? anchor : "");
    return spelt_find(&r->identifiers, r->scratch.bytes, r->scratch.length);
}

void identifier_add(schema_reader *r, const char *uri, const char *anchor, schema_location at)
{
    if (spell_identifier(r, uri, anchor) != MAP_NONE)
        return;
    spelt_add(r->pool, &r->identifiers, r->scratch.bytes, r->scratch.length, r->identified.count);
    vec_push(r->pool, &r->identified, at);
}

schema_location identifier_find(schema_reader *r, const char *uri, const char *anchor)
{
    uint32_t index = spell_identifier(r, uri, anchor);
    return index == MAP_NONE ? (schema_location){0} : r->identified.items[index];
}

/* Null if it has none that counts. Up to draft 7, a `$ref` hides the identifier beside it. */
static const char *identifier_of(const datum *schema, schema_dialect dialect, bool is_document)
{
    if (dialect.openapi == OPENAPI_2 || dialect.openapi == OPENAPI_3_0 ||
        (dialect.draft <= DRAFT_7 && !is_document && schema_member(schema, "$ref")))
        return NULL;
    const char *id = schema_member_text(schema, dialect.draft == DRAFT_4 ? "id" : "$id");
    if (id || !dialect.is_assumed)
        return id;
    id = schema_member_text(schema, "id");
    return id && (is_document || *id == '#') ? id : NULL;
}

static schema_resource *add_resource(schema_reader *r, schema_resource model, const char *id)
{
    text uri = text_in(r->pool);
    uri_resolve(&uri, model.uri, id ? id : "");
    if (uri.length > SCHEMA_MAX_POINTER)
        refuse(r, model.root.value->where, "an identifier may have at most %d bytes",
               SCHEMA_MAX_POINTER);
    schema_resource *resource = pool_make(r->pool, schema_resource);
    *resource = model;
    resource->uri = text_string(&uri);
    resource->root.resource = resource;
    map_put(r->pool, &r->resource_index, (uintptr_t)model.root.value, r->resources.count);
    vec_push(r->pool, &r->resources, resource);
    identifier_add(r, resource->uri, NULL, resource->root);
    return resource;
}

static void add_anchors(schema_reader *r, schema_location at, const char *id)
{
    schema_resource *in = at.resource;
    const char *fragment = id ? strchr(id, '#') : NULL;
    const char *plain = schema_member_text(at.value, "$anchor");
    const char *dynamic = schema_member_text(at.value, "$dynamicAnchor");
    if (fragment && fragment[1] && fragment[1] != '/')
        identifier_add(r, in->uri, fragment + 1, at);
    if (plain && *plain)
        identifier_add(r, in->uri, plain, at);
    if (dynamic && *dynamic) {
        identifier_add(r, in->uri, dynamic, at);
        vec_push(r->pool, &in->dynamic_anchors, (schema_anchor){dynamic, at});
    }
    if (at.value == in->root.value && datum_is_true(schema_member(at.value, "$recursiveAnchor")))
        vec_push(r->pool, &in->dynamic_anchors, (schema_anchor){"", at});
}

static bool is_among_words(const char *name, const char *const *words)
{
    while (*words && strcmp(*words, name) != 0)
        words++;
    return *words != NULL;
}

static void index_schema(schema_reader *r, schema_resource *in, const datum *schema, text *pointer);

static void index_each(schema_reader *r, schema_resource *in, const datum *group, text *pointer)
{
    size_t length = pointer->length;
    for (uint32_t i = 0; i < group->count; i++, pointer->length = length) {
        add_step(pointer, group, &group->items[i]);
        index_schema(r, in, &group->items[i], pointer);
    }
}

/* Looks only where schemas stand: an `$id` in an example or an `enum` identifies nothing. */
static void index_inner_schemas(schema_reader *r, schema_resource *in, const datum *schema,
                                text *pointer)
{
    static const char *const with_named[] = {
        "properties",       "patternProperties", "definitions",  "$defs",
        "dependentSchemas", "schemas",           "dependencies", NULL};
    static const char *const with_unnamed[] = {"items",
                                               "prefixItems",
                                               "additionalItems",
                                               "unevaluatedItems",
                                               "contains",
                                               "allOf",
                                               "anyOf",
                                               "oneOf",
                                               "not",
                                               "if",
                                               "then",
                                               "else",
                                               "additionalProperties",
                                               "unevaluatedProperties",
                                               "propertyNames",
                                               "contentSchema",
                                               "components",
                                               NULL};
    size_t length = pointer->length;
    for (uint32_t i = 0; i < schema->count; i++, pointer->length = length) {
        const datum *member = &schema->items[i];
        bool has_names = member->count > 0 && is_among_words(member->name, with_named);
        if (!has_names && (member->count == 0 || !is_among_words(member->name, with_unnamed)))
            continue;
        add_step(pointer, schema, member);
        if (has_names || member->kind == DATUM_LIST)
            index_each(r, in, member, pointer);
        else
            index_schema(r, in, member, pointer);
    }
}

static bool may_be_identified(const datum *schema)
{
    for (uint32_t i = 0; i < schema->count; i++) {
        const char *name = schema->items[i].name;
        if (strcmp(name, "id") == 0 || (*name == '$' && strcmp(name, "$ref") != 0))
            return true;
    }
    return false;
}

/* It recurses as deep as the data nest. */
static void index_schema(schema_reader *r, schema_resource *in, const datum *schema, text *pointer)
{
    if (schema->kind != DATUM_OBJECT)
        return;
    env_charge(r->pool->env, 10 + schema->count);
    if (may_be_identified(schema)) {
        schema_location at = {schema, in, keep_pointer(r, pointer, schema->where)};
        schema_dialect dialect = dialect_of(r, at, in->dialect);
        const char *id = identifier_of(schema, dialect, false);
        bool has_uri = id && *id && *id != '#';
        if (has_uri) {
            schema_resource inner = {in->uri, at, in->document, in->file, .dialect = dialect};
            in = add_resource(r, inner, id);
            at = in->root;
        }
        add_anchors(r, at, id);
    }
    index_inner_schemas(r, in, schema, pointer);
}

/* The schemas of bodies, parameters and headers. It recurses as deep as the data nest. */
static void index_openapi_part(schema_reader *r, schema_resource *in, const datum *part,
                               text *pointer)
{
    static const char *const skipped[] = {"schemas", "example", "examples", NULL};
    size_t length = pointer->length;
    env_charge(r->pool->env, 10 + part->count);
    for (uint32_t i = 0; i < part->count; i++, pointer->length = length) {
        const datum *inner = &part->items[i];
        const char *name = part->kind == DATUM_OBJECT ? inner->name : "";
        if (inner->count == 0 || is_among_words(name, skipped))
            continue;
        add_step(pointer, part, inner);
        if (strcmp(name, "schema") == 0)
            index_schema(r, in, inner, pointer);
        else
            index_openapi_part(r, in, inner, pointer);
    }
}

schema_resource *document_add(schema_reader *r, const loaded_file *file, const datum *root,
                              schema_dialect dialect)
{
    const char *name = file ? file->name : files_main_name(r->pool->env);
    name = name ? name : "";
    text pointer = text_in(r->pool);
    text_format(&pointer, "%s#", file ? name : "");
    schema_resource model = {name, .root = {root, NULL, keep_pointer(r, &pointer, root->where)}};
    model.file = file;
    model.dialect = dialect_of(r, model.root, dialect);
    const char *id = identifier_of(root, model.dialect, true);
    spelt_add(r->pool, &r->file_names, name, strlen(name), r->resources.count);
    schema_resource *document = add_resource(r, model, id);
    document->document = document;
    add_anchors(r, document->root, id);
    if (root->kind == DATUM_OBJECT)
        index_inner_schemas(r, document, root, &pointer);
    if (document->dialect.openapi == OPENAPI_3_1 && schema_member(root, "openapi"))
        index_openapi_part(r, document, root, &pointer);
    text_free(&pointer);
    return document;
}
