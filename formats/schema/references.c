/* Follows references, within a document and to the files beside it. */
#include "formats/schema/reader.h"
#include "formats/schema/uri.h"
#include "formats/sonde/token.h"

static const datum *child_named(const datum *parent, text *name)
{
    const char *bytes = text_string(name);
    if (parent->kind != DATUM_LIST)
        return exact_member(parent, bytes, name->length);
    uint32_t index = 0;
    if (name->length == 0 || name->length > 9 || strspn(bytes, "0123456789") < name->length)
        return NULL;
    for (; *bytes; bytes++)
        index = index * 10 + (uint32_t)(*bytes - '0');
    return index < parent->count ? &parent->items[index] : NULL;
}

/* Goes as far as the pointer leads. If that is not to its end, `step` is the name that lacks. */
static bool walk_pointer(schema_reader *r, schema_location *at, text *pointer, text *step)
{
    for (size_t start = 1, end; start <= pointer->length; start = end + 1) {
        for (end = start; end < pointer->length && pointer->bytes[end] != '/';)
            end++;
        step->length = 0;
        pointer_decode_step(step, pointer->bytes + start, end - start);
        const datum *child = child_named(at->value, step);
        if (!child)
            return false;
        *at = location_of(r, *at, child);
    }
    return true;
}

schema_location fragment_find(schema_reader *r, schema_resource *in, const char *fragment)
{
    text decoded = text_in(r->pool), step = text_in(r->pool);
    uri_decode(&decoded, fragment, strlen(fragment));
    schema_location at = in->root;
    if (decoded.length > 0 && decoded.bytes[0] != '/')
        at = identifier_find(r, in->uri, text_string(&decoded));
    else if (!walk_pointer(r, &at, &decoded, &step) && strcmp(fragment, "/") != 0)
        at = (schema_location){0};
    text_free(&decoded);
    text_free(&step);
    return at;
}

void fragment_refuse(schema_reader *r, schema_resource *in, const char *fragment, place where)
{
    text decoded = text_in(r->pool), step = text_in(r->pool);
    uri_decode(&decoded, fragment, strlen(fragment));
    if (decoded.length > 0 && decoded.bytes[0] != '/')
        refuse(r, where, "no schema has the anchor %s; a pointer starts with '#/'",
               schema_quote(r, decoded.bytes, decoded.length));
    schema_location at = in->root;
    walk_pointer(r, &at, &decoded, &step);
    spelling guess = {.word = text_string(&step)};
    for (uint32_t i = 0; at.value->kind == DATUM_OBJECT && i < at.value->count; i++)
        spelling_consider(&guess, at.value->items[i].name);
    const char *hint = strcmp(at.value->name ? at.value->name : "", "paths") == 0 && !step.length
                           ? "; in a pointer, a path such as /pets is written ~1pets"
                           : spelling_hint(&guess, &r->data);
    refuse(r, where, "%s has no %s%s", at.pointer, schema_quote(r, step.bytes, step.length), hint);
}

/* ---- Other files ---- */

typedef struct {
    env *env;
    const char *name;
    place where;
    const loaded_file *file;
} load_attempt;

static void attempt_load(void *argument)
{
    load_attempt *attempt = argument;
    attempt->file = files_load(attempt->env, attempt->name, attempt->where);
}

/* Null if it cannot be had. A fault inside the file is an error all the same. */
static const loaded_file *load_if_there(env *e, const char *name, place where)
{
    load_attempt attempt = {e, name, where, NULL};
    if (!env_protect(e, attempt_load, &attempt) &&
        (e->failure.kind != FAILURE_INPUT || e->failure.where.file != where.file))
        env_fail_again(e);
    return attempt.file;
}

/* The last part of a URL, ending in .json. The drafts' own files would all be schema.json, so
 * theirs is the whole path: draft-07-schema.json. */
static const char *saved_name(schema_reader *r, const char *url)
{
    const char *drafts = strstr(url, "//json-schema.org/");
    const char *start = drafts ? strchr(drafts + 2, '/') + 1 : url;
    const char *end = start + strcspn(start, "?#");
    for (const char *c = start; !drafts && c + 1 < end; c++) {
        if (*c == '/' || *c == ':')
            start = c + 1;
    }
    text name = text_in(r->pool);
    uri_decode(&name, start, (size_t)(end - start));
    for (size_t i = 0; i < name.length; i++) {
        if (name.bytes[i] == '/' || (unsigned char)name.bytes[i] < ' ')
            name.bytes[i] = '-';
    }
    if (name.length < 5 || strcmp(text_string(&name) + name.length - 5, ".json") != 0)
        text_add(&name, ".json");
    return text_string(&name);
}

const loaded_file *reference_saved_file(schema_reader *r, const loaded_file *beside,
                                        const char *url, place where)
{
    const char *name = files_resolve(r->pool, beside, saved_name(r, url));
    const char *own = beside ? beside->name : files_main_name(r->pool->env);
    return own && strcmp(own, name) == 0 ? NULL : load_if_there(r->pool->env, name, where);
}

/* Null if there is no such file. */
static schema_resource *document_at(schema_reader *r, const schema_resource *from, const char *path,
                                    place where)
{
    const char *name = files_resolve(r->pool, from->file, path);
    uint32_t known = spelt_find(&r->file_names, name, strlen(name));
    if (known != MAP_NONE)
        return r->resources.items[known];
    if (r->file_count + 1 >= SCHEMA_MAX_FILES)
        refuse(r, where, "a schema may span at most %d files", SCHEMA_MAX_FILES);
    const loaded_file *file = load_if_there(r->pool->env, name, where);
    if (!file)
        return NULL;
    r->file_count++;
    return document_add(r, file, document_parse(r, file, file->bytes, file->length), from->dialect);
}

/* The path of the file, if files lie as their URIs do. Null if the URI is of another site. */
static const char *mirrored_path(schema_reader *r, const schema_resource *from, const char *written,
                                 const char *uri)
{
    text path = text_in(r->pool);
    bool is_relative = uri_origin_length(written) == 0 && *written != '/';
    if ((is_relative && from == from->document) ||
        !uri_relative_path(&path, from->document->uri, uri)) {
        if (uri_origin_length(written) > 0)
            return NULL;
        uri_decode(&path, written, strcspn(written, "#"));
    }
    return text_string(&path);
}

/* Many URLs end alike, so a file stands in for only one, and never for one that it refers to. */
static schema_resource *saved_document(schema_reader *r, const schema_resource *from,
                                       const char *uri, place where)
{
    schema_resource *document = document_at(r, from, saved_name(r, uri), where);
    if (!document || strcmp(document->uri, uri) == 0)
        return document;
    if (!document->file || document == from->document || document->stands_for)
        refuse(r, where,
               "sonde fetches nothing, and %s is another schema than %s; save that under a new "
               "name, and refer to it by that name",
               saved_name(r, uri), uri);
    document->stands_for = uri;
    schema_warn(r, where, "%s is read in place of %s", document->file->name, uri);
    return document;
}

/* The file that a YAML file has been converted to, so that references need not change; or null. */
static schema_resource *converted_document(schema_reader *r, const schema_resource *from,
                                           const char *path, place where)
{
    if (!has_yaml_ending(path))
        return NULL;
    text twin = text_in(r->pool);
    text_format(&twin, "%.*s.json", (int)(strrchr(path, '.') - path), path);
    schema_resource *document = document_at(r, from, text_string(&twin), where);
    if (document)
        schema_warn(r, where, "%s is read in place of %s", text_string(&twin), path);
    return document;
}

static schema_resource *load_document(schema_reader *r, const schema_resource *from,
                                      const datum *reference, const char *uri)
{
    place where = reference->where;
    const char *path = mirrored_path(r, from, reference->text, uri);
    schema_resource *document = converted_document(r, from, path, where);
    if (path && !document)
        document = document_at(r, from, path, where);
    if (path && !document) {
        text longer = text_in(r->pool);
        text_format(&longer, "%s.json", path);
        document = document_at(r, from, text_string(&longer), where);
    }
    text full = text_in(r->pool);
    uri_resolve(&full, from->document->stands_for ? from->document->stands_for : "",
                reference->text);
    const char *url = uri_origin_length(uri) > 0 ? uri : text_string(&full);
    if (!document && uri_origin_length(url) > 0) {
        document = saved_document(r, from, url, where);
        if (!document)
            refuse(r, where, "sonde fetches nothing; save %s beside this file as %s", url,
                   saved_name(r, url));
    }
    if (!document) {
        /* This fails, and says why. */
        files_load(r->pool->env, files_resolve(r->pool, from->file, path), where);
        refuse(r, where, "cannot read %s", path);
    }
    identifier_add(r, uri, NULL, document->root);
    return document;
}

static bool is_meta_schema(const char *uri)
{
    size_t length = strlen(uri), ending = strlen("/schema");
    return strstr(uri, "//json-schema.org/") && strcmp(uri + length - ending, "/schema") == 0;
}

/* {"type": ["object", "boolean"]}, at the place of the reference. Draft 4 has only objects. */
static schema_location meta_schema_outline(schema_reader *r, schema_resource *from,
                                           const datum *reference, const char *uri)
{
    bool has_booleans = !strstr(uri, "/draft-04/");
    place where = reference->where;
    schema_warn(r, where,
                "sonde takes any object%s for a schema here; to have its keywords checked, save %s "
                "beside this file as %s",
                has_booleans ? " or Boolean" : "", uri, saved_name(r, uri));
    datum *made = arena_array(&r->data, datum, 4);
    made[0] = (datum){DATUM_OBJECT, where, .text = "", .count = 1, .items = &made[1]};
    made[1] =
        (datum){DATUM_LIST, where, "type", "", 4, .count = has_booleans ? 2 : 1, .items = &made[2]};
    made[2] = (datum){DATUM_STRING, where, .text = "object", .length = 6};
    made[3] = (datum){DATUM_STRING, where, .text = "boolean", .length = 7};
    text pointer = text_in(r->pool);
    text_format(&pointer, "%s#", uri);
    return (schema_location){made, from, arena_string(&r->data, pointer.bytes, pointer.length)};
}

schema_location reference_follow(schema_reader *r, schema_resource *from, const datum *reference)
{
    if (reference->kind != DATUM_STRING)
        refuse(r, reference->where, "a reference must be a string");
    if (strlen(reference->text) < reference->length)
        refuse(r, reference->where, "a reference may not hold the character U+0000");
    const char *mark = strchr(reference->text, '#');
    const char *fragment = mark ? mark + 1 : "";
    schema_resource *in = from;
    if (reference->length > 0 && mark != reference->text) {
        text uri = text_in(r->pool);
        uri_resolve(&uri, from->uri, reference->text);
        in = identifier_find(r, text_string(&uri), NULL).resource;
        if (in)
            text_free(&uri);
        else if (!*fragment && is_meta_schema(text_string(&uri)) &&
                 !reference_saved_file(r, from->file, text_string(&uri), reference->where))
            return meta_schema_outline(r, from, reference, text_string(&uri));
        else
            in = load_document(r, from, reference, text_string(&uri));
    }
    schema_location target = fragment_find(r, in, fragment);
    /* Many schemas use `id` as a mere label, and mean their pointers to start at the top. */
    if (!target.value && mark == reference->text)
        target = fragment_find(r, from->document, fragment);
    if (!target.value)
        fragment_refuse(r, in, fragment, reference->where);
    return target;
}
