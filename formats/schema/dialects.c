/* Which draft a schema follows, by its `$schema` or by the OpenAPI document around it. */
#include "formats/rows/json.h"
#include "formats/schema/reader.h"

static const struct {
    const char *name, *title, *path;
} schema_drafts[] = {
    [DRAFT_4] = {"4", "draft 4", "json-schema.org/draft-04/"},
    [DRAFT_6] = {"6", "draft 6", "json-schema.org/draft-06/"},
    [DRAFT_7] = {"7", "draft 7", "json-schema.org/draft-07/"},
    [DRAFT_2019] = {"2019-09", "draft 2019-09", "json-schema.org/draft/2019-09/"},
    [DRAFT_2020] = {"2020-12", "draft 2020-12", "json-schema.org/draft/2020-12/"},
};

schema_draft schema_draft_named(const char *name)
{
    for (schema_draft draft = DRAFT_4; draft <= DRAFT_2020; draft++) {
        if (strcmp(name, schema_drafts[draft].name) == 0)
            return draft;
    }
    return DRAFT_UNSTATED;
}

const char *dialect_name(schema_dialect dialect)
{
    if (dialect.openapi == OPENAPI_2)
        return "Swagger 2.0";
    if (dialect.openapi == OPENAPI_3_0)
        return "OpenAPI 3.0";
    return schema_drafts[dialect.draft].title;
}

static schema_draft draft_of_uri(const char *uri)
{
    for (schema_draft draft = DRAFT_4; uri && draft <= DRAFT_2020; draft++) {
        if (strstr(uri, schema_drafts[draft].path))
            return draft;
    }
    return uri && strstr(uri, "spec.openapis.org/oas/3.") ? DRAFT_2020 : DRAFT_UNSTATED;
}

static void read_vocabularies(schema_reader *r, const datum *listed, schema_dialect *dialect)
{
    if (!listed || listed->kind != DATUM_OBJECT)
        return;
    dialect->lacks_validation = dialect->lacks_applicators = true;
    for (uint32_t i = 0; i < listed->count; i++) {
        const datum *entry = &listed->items[i];
        if (draft_of_uri(entry->name) == DRAFT_UNSTATED)
            schema_warn(r, entry->where, "sonde does not know the vocabulary %s, and ignores it",
                        schema_quote(r, entry->name, entry->name_length));
        else if (strstr(entry->name, "/vocab/validation"))
            dialect->lacks_validation = false;
        else if (strstr(entry->name, "/vocab/applicator"))
            dialect->lacks_applicators = false;
        else if (strstr(entry->name, "/vocab/format-assertion"))
            r->how.asserts_formats = true;
    }
}

/* Null unless it is JSON: a file that merely has the name must do no harm. */
static const datum *saved_meta_schema(schema_reader *r, const datum *uri)
{
    const loaded_file *file = reference_saved_file(r, uri->where.file, uri->text, uri->where);
    if (!file || file->length > SCHEMA_MAX_BYTES)
        return NULL;
    scanner s = scanner_of_utf8(file->bytes, utf8_prefix(file->bytes, file->length, false));
    s.where.file = file;
    const char *expected;
    json_skip_space(&s);
    return json_read(&s, &r->data, &expected);
}

/* A meta-schema of the user's own counts if it has been saved beside the file. */
static schema_dialect dialect_named(schema_reader *r, const datum *uri, schema_dialect outer)
{
    schema_dialect dialect = {draft_of_uri(uri->text), .openapi = outer.openapi};
    if (dialect.draft != DRAFT_UNSTATED)
        return dialect;
    if (strstr(uri->text, "json-schema.org/schema"))
        return outer;
    if (strstr(uri->text, "json-schema.org/draft-0")) {
        schema_warn(r, uri->where, "sonde does not know this draft, and reads it as draft 4");
        return (schema_dialect){DRAFT_4, .openapi = outer.openapi};
    }
    const datum *meta = saved_meta_schema(r, uri);
    dialect.draft = draft_of_uri(schema_member_text(meta, "$schema"));
    if (dialect.draft != DRAFT_UNSTATED) {
        read_vocabularies(r, schema_member(meta, "$vocabulary"), &dialect);
        return dialect;
    }
    schema_warn(r, uri->where,
                "sonde does not know the meta-schema %s or its vocabularies, and follows %s",
                schema_quote(r, uri->text, uri->length), dialect_name(outer));
    return outer;
}

static openapi_version openapi_version_of(const datum *document)
{
    const datum *swagger = schema_member(document, "swagger");
    const datum *openapi = schema_member(document, "openapi");
    if (swagger && swagger->text[0] == '2')
        return OPENAPI_2;
    if (!openapi || openapi->text[0] != '3')
        return OPENAPI_NONE;
    return openapi->length == 1 || strncmp(openapi->text, "3.0", 3) == 0 ? OPENAPI_3_0
                                                                         : OPENAPI_3_1;
}

schema_dialect dialect_of(schema_reader *r, schema_location at, schema_dialect outer)
{
    openapi_version version = at.resource ? OPENAPI_NONE : openapi_version_of(at.value);
    if (version != OPENAPI_NONE)
        outer = (schema_dialect){version == OPENAPI_3_1 ? DRAFT_2020 : DRAFT_4, .openapi = version};
    const char *kind = at.resource ? NULL : schema_member_text(at.value, "kind");
    if (kind && strcmp(kind, "CustomResourceDefinition") == 0)
        return (schema_dialect){DRAFT_4, OPENAPI_3_0, .is_kubernetes = true};
    const datum *uri =
        schema_member(at.value, version == OPENAPI_NONE ? "$schema" : "jsonSchemaDialect");
    return uri && uri->kind == DATUM_STRING ? dialect_named(r, uri, outer) : outer;
}
