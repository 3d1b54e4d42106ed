/* The table of keywords: which drafts have each, and what reads it. A member of a schema that has
 * no effect, but looks as if it should, gets a warning.
 */
#include "formats/schema/keyword_readers.h"
#include "formats/sonde/token.h"

typedef enum { VOCABULARY_CORE, VOCABULARY_APPLICATOR, VOCABULARY_VALIDATION } keyword_vocabulary;

typedef struct {
    const char *name;
    keyword_reader *read; /* null if the keyword beside it reads it */
    schema_keyword_kind kind;
    keyword_vocabulary vocabulary;
    schema_draft first, last; /* unstated is no limit */
} keyword_row;

#define APPLIES(name, read, kind, ...)                                                             \
    {                                                                                              \
        name, read, kind, VOCABULARY_APPLICATOR, .first = __VA_ARGS__                              \
    }
#define ASSERTS(name, read, kind, ...)                                                             \
    {                                                                                              \
        name, read, kind, VOCABULARY_VALIDATION, .first = __VA_ARGS__                              \
    }

/* The commonest come first. */
static const keyword_row keyword_rows[] = {
    ASSERTS("type", keyword_read_type, KEYWORD_TYPE, DRAFT_4),
    {"$ref", keyword_read_reference, .kind = KEYWORD_APPLY},
    APPLIES("properties", keyword_read_properties, KEYWORD_PROPERTY, DRAFT_4),
    ASSERTS("required", keyword_read_required, KEYWORD_REQUIRED, DRAFT_4),
    ASSERTS("enum", keyword_read_enum, KEYWORD_ENUM, DRAFT_4),
    ASSERTS("const", keyword_read_const, KEYWORD_ENUM, DRAFT_6),
    {"format", keyword_read_format, .kind = KEYWORD_FORMAT},
    {"nullable", keyword_read_nullable, .kind = KEYWORD_TYPE},

    ASSERTS("minimum", keyword_read_bound, KEYWORD_MINIMUM, DRAFT_4),
    ASSERTS("maximum", keyword_read_bound, KEYWORD_MAXIMUM, DRAFT_4),
    ASSERTS("exclusiveMinimum", keyword_read_exclusive_bound, KEYWORD_MINIMUM, DRAFT_4),
    ASSERTS("exclusiveMaximum", keyword_read_exclusive_bound, KEYWORD_MAXIMUM, DRAFT_4),
    ASSERTS("multipleOf", keyword_read_multiple, KEYWORD_MULTIPLE_OF, DRAFT_4),
    ASSERTS("minLength", keyword_read_count, KEYWORD_MIN_LENGTH, DRAFT_4),
    ASSERTS("maxLength", keyword_read_count, KEYWORD_MAX_LENGTH, DRAFT_4),
    ASSERTS("pattern", keyword_read_pattern, KEYWORD_PATTERN, DRAFT_4),

    APPLIES("items", keyword_read_items, KEYWORD_ITEMS, DRAFT_4),
    APPLIES("prefixItems", keyword_read_prefix_items, KEYWORD_PREFIX_ITEM, DRAFT_2020),
    APPLIES("additionalItems", keyword_read_additional_items, KEYWORD_ITEMS, DRAFT_4, DRAFT_2019),
    APPLIES("unevaluatedItems", keyword_read_inner, KEYWORD_UNEVALUATED_ITEMS, DRAFT_2019),
    APPLIES("contains", keyword_read_contains, KEYWORD_CONTAINS, DRAFT_6),
    ASSERTS("minContains", NULL, KEYWORD_CONTAINS, DRAFT_2019),
    ASSERTS("maxContains", NULL, KEYWORD_CONTAINS, DRAFT_2019),
    ASSERTS("minItems", keyword_read_count, KEYWORD_MIN_ITEMS, DRAFT_4),
    ASSERTS("maxItems", keyword_read_count, KEYWORD_MAX_ITEMS, DRAFT_4),
    ASSERTS("uniqueItems", keyword_read_unique, KEYWORD_UNIQUE_ITEMS, DRAFT_4),

    APPLIES("additionalProperties", keyword_read_inner, KEYWORD_ADDITIONAL_PROPERTIES, DRAFT_4),
    APPLIES("patternProperties", keyword_read_properties, KEYWORD_PATTERN_PROPERTY, DRAFT_4),
    APPLIES("unevaluatedProperties", keyword_read_inner, KEYWORD_UNEVALUATED_PROPERTIES,
            DRAFT_2019),
    APPLIES("propertyNames", keyword_read_inner, KEYWORD_PROPERTY_NAMES, DRAFT_6),
    APPLIES("dependencies", keyword_read_dependencies, KEYWORD_DEPENDENT, DRAFT_4, DRAFT_7),
    APPLIES("dependentSchemas", keyword_read_dependencies, KEYWORD_DEPENDENT, DRAFT_2019),
    ASSERTS("dependentRequired", keyword_read_dependencies, KEYWORD_DEPENDENT, DRAFT_2019),
    ASSERTS("minProperties", keyword_read_count, KEYWORD_MIN_PROPERTIES, DRAFT_4),
    ASSERTS("maxProperties", keyword_read_count, KEYWORD_MAX_PROPERTIES, DRAFT_4),

    APPLIES("allOf", keyword_read_all, KEYWORD_APPLY, DRAFT_4),
    APPLIES("anyOf", keyword_read_branches, KEYWORD_ANY_OF, DRAFT_4),
    APPLIES("oneOf", keyword_read_branches, KEYWORD_ONE_OF, DRAFT_4),
    APPLIES("not", keyword_read_inner, KEYWORD_NOT, DRAFT_4),
    APPLIES("if", keyword_read_if, KEYWORD_IF, DRAFT_7),
    APPLIES("then", NULL, KEYWORD_IF, DRAFT_7),
    APPLIES("else", NULL, KEYWORD_IF, DRAFT_7),
    {"$recursiveRef", keyword_read_dynamic_reference, KEYWORD_APPLY, VOCABULARY_CORE, DRAFT_2019,
     DRAFT_2019},
    {"$dynamicRef", keyword_read_dynamic_reference, KEYWORD_APPLY, VOCABULARY_CORE,
     .first = DRAFT_2020},
    {"x-kubernetes-int-or-string", keyword_read_int_or_string, .kind = KEYWORD_TYPE},
    {"x-kubernetes-list-type", keyword_read_list_type, .kind = KEYWORD_UNIQUE_ITEMS},
};

#undef APPLIES
#undef ASSERTS

void keyword_refuse(const written_keyword *w, const char *wanted)
{
    refuse(w->reader, w->at.value->where, "'%s' must be %s", w->at.value->name, wanted);
}

static const keyword_row *keyword_row_named(const datum *member)
{
    for (const keyword_row *row = keyword_rows; row < keyword_rows + COUNT_OF(keyword_rows);
         row++) {
        if (row->name[0] == member->name[0] && strcmp(row->name, member->name) == 0)
            return strlen(row->name) == member->name_length ? row : NULL;
    }
    return NULL;
}

static bool is_annotation(const char *name)
{
    static const char *const names[] = {
        "description", "title",   "default",     "example", "examples", "id",   "$id",
        "$schema",     "$defs",   "definitions", "name",    "readOnly", "xml",  "writeOnly",
        "deprecated",  "$anchor", "$comment",    "in",      "note",     "text", "propertyOrder"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return strncmp(name, "x-", 2) == 0 || *name == '_' || *name == '@';
}

/* Kubernetes and Ajv refuse values by these. */
static bool is_foreign_assertion(const char *name)
{
    static const char *const names[] = {"x-kubernetes-validations",
                                        "x-kubernetes-list-map-keys",
                                        "x-kubernetes-embedded-resource",
                                        "formatMinimum",
                                        "formatMaximum",
                                        "formatExclusiveMinimum",
                                        "formatExclusiveMaximum",
                                        "patternRequired",
                                        "uniqueItemProperties",
                                        "allRequired",
                                        "anyRequired",
                                        "oneRequired",
                                        "prohibited",
                                        "regexp"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0)
            return true;
    }
    return false;
}

static void warn_of_unknown(schema_reader *r, schema_dialect dialect, const datum *member)
{
    const char *name = member->name;
    if (is_foreign_assertion(name)) {
        schema_warn(r, member->where, "sonde does not know the extension '%s', and ignores it",
                    name);
        return;
    }
    if (!r->warnings || is_annotation(name))
        return;
    if (strcmp(name, "discriminator") == 0) {
        if (dialect.openapi == OPENAPI_NONE)
            schema_warn(r, member->where, "'discriminator' is ignored outside an OpenAPI document");
        return;
    }
    if (!strcmp(name, "extends") || !strcmp(name, "disallow") || !strcmp(name, "divisibleBy")) {
        schema_warn(r, member->where, "'%s' belongs to draft 3, and is ignored", name);
        return;
    }
    spelling guess = {.word = name};
    for (size_t i = 0; i < COUNT_OF(keyword_rows); i++)
        spelling_consider(&guess, keyword_rows[i].name);
    const char *hint = spelling_hint(&guess, &r->data);
    if (*hint)
        schema_warn(r, member->where, "%s is no keyword, and is ignored%s",
                    schema_quote(r, name, member->name_length), hint);
}

/* Says why if it does not. */
static bool keyword_counts(schema_reader *r, const node_source *source, const keyword_row *row,
                           const datum *member)
{
    schema_dialect dialect = source->at.resource->dialect;
    bool is_too_old = row->last != DRAFT_UNSTATED && dialect.draft > row->last;
    if (dialect.draft <= DRAFT_7 && row->read != keyword_read_reference &&
        schema_member_text(source->at.value, "$ref")) {
        schema_warn(r, member->where,
                    "'%s' is ignored beside '$ref' in %s; put the reference in an 'allOf'",
                    row->name, dialect_name(dialect));
    } else if (dialect.draft < row->first || (is_too_old && !dialect.is_assumed)) {
        schema_warn(r, member->where, "'%s' is no keyword of %s, and is ignored", row->name,
                    dialect_name(dialect));
    } else if ((row->vocabulary == VOCABULARY_VALIDATION && dialect.lacks_validation) ||
               (row->vocabulary == VOCABULARY_APPLICATOR && dialect.lacks_applicators)) {
        schema_warn(r, member->where,
                    "'%s' is not in the meta-schema's vocabularies, and is ignored", row->name);
    } else if (member->kind == DATUM_NULL && row->read != keyword_read_const) {
        schema_warn(r, member->where, "'%s' is null, and is ignored", row->name);
    } else if (!row->read) {
        const char *needed = row->kind == KEYWORD_IF ? "if" : "contains";
        if (!schema_member(source->at.value, needed))
            schema_warn(r, member->where, "'%s' is ignored without '%s'", row->name, needed);
    } else {
        return true;
    }
    return false;
}

/* Other annotations, such as `id` and `name`, are as likely to be data. */
static bool marks_a_schema(const char *name)
{
    return *name == '$' || strcmp(name, "title") == 0 || strcmp(name, "description") == 0;
}

void keywords_warn_of_none(schema_reader *r, schema_location root)
{
    enum { POINTERS_SHOWN = 3 };
    const datum *schema = root.value;
    bool has_stranger = false, is_marked = schema->count == 0 || strcmp(root.pointer, "#") != 0;
    for (uint32_t i = 0; i < schema->count; i++) {
        if (keyword_row_named(&schema->items[i]))
            return;
        has_stranger |= !is_annotation(schema->items[i].name);
        is_marked |= marks_a_schema(schema->items[i].name);
    }
    schema_location parts = location_member(r, root, "$defs");
    parts = parts.value ? parts : location_member(r, root, "definitions");
    text advice = text_in(r->pool);
    text_add(&advice, parts.value ? "to choose a definition, add its pointer after the file's name"
                                  : "it may be data, and not a schema");
    for (uint32_t i = 0; parts.value && i < parts.value->count && i < POINTERS_SHOWN; i++)
        text_format(&advice, "%s'%s'", i > 0 ? ", " : "; try ",
                    location_of(r, parts, &parts.value->items[i]).pointer);
    if (parts.value || has_stranger || !is_marked)
        schema_warn(r, schema->where, "%s has no keyword, so every value meets it; %s",
                    root.pointer, text_string(&advice));
}

void keywords_read(schema_reader *r, const node_source *source)
{
    const datum *schema = source->at.value;
    schema_dialect dialect = source->at.resource->dialect;
    if (schema->kind == DATUM_BOOL) {
        if (!datum_is_true(schema))
            keyword_add(r, source->at, (schema_keyword){.kind = KEYWORD_TYPE});
        return;
    }
    if (schema->kind != DATUM_OBJECT)
        refuse(r, schema->where, "%s must be a schema: an object, true or false",
               source->at.pointer);
    for (uint32_t i = 0; i < schema->count; i++) {
        const datum *member = &schema->items[i];
        const keyword_row *row = keyword_row_named(member);
        env_charge(r->pool->env, 50);
        r->at = member->where;
        if (member_is_replaced(schema, member))
            continue;
        if (!row)
            warn_of_unknown(r, dialect, member);
        else if (keyword_counts(r, source, row, member))
            row->read(&(written_keyword){r, source, dialect, location_of(r, source->at, member),
                                         row->kind});
    }
    if (dialect.openapi != OPENAPI_NONE)
        discriminator_add_heirs(r, source);
}
