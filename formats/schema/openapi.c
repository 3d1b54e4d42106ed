/* Finds the schema of an operation, a body or a parameter, and the properties that a request or a
 * response leaves out.
 */
#include "base/escape.h"
#include "formats/schema/reader.h"

static bool is_http_method(const char *name)
{
    static const char *const methods[] = {"get",     "put",  "post",  "delete", "patch",
                                          "options", "head", "trace", "query"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        if (strcmp(name, methods[i]) == 0)
            return true;
    }
    return false;
}

/* ---- Pointers to try ---- */

typedef struct {
    text list;
    uint32_t count;
} pointer_hints;

static void add_hint(pointer_hints *hints, const char *pointer, uint32_t most)
{
    enum { ROOM = 330 }; /* in a message */
    if (hints->count < most && hints->list.length + strlen(pointer) < ROOM)
        text_format(&hints->list, "%s'%s'", hints->count++ > 0 ? ", " : "; try ", pointer);
}

static void hint_at_members(schema_reader *r, pointer_hints *hints, schema_location at,
                            uint32_t most)
{
    for (uint32_t i = 0; at.value && i < at.value->count && hints->count < most; i++)
        add_hint(hints, location_of(r, at, &at.value->items[i]).pointer, most);
}

static const datum *body_parameter(const datum *operation)
{
    const datum *parameters = schema_member(operation, "parameters");
    for (uint32_t i = 0; parameters && i < parameters->count; i++) {
        const char *in = schema_member_text(&parameters->items[i], "in");
        if (in && strcmp(in, "body") == 0)
            return &parameters->items[i];
    }
    return NULL;
}

static _Noreturn void refuse_document(schema_reader *r, schema_location top)
{
    enum { OPERATIONS = 3, ALL = 6 };
    pointer_hints hints = {.list = text_in(r->pool)};
    schema_location paths = location_member(r, top, "paths");
    for (uint32_t i = 0; paths.value && i < paths.value->count && hints.count < OPERATIONS; i++) {
        schema_location path = location_of(r, paths, &paths.value->items[i]);
        for (uint32_t k = 0; k < path.value->count; k++) {
            const datum *operation = &path.value->items[k];
            if (schema_member(operation, "requestBody") || body_parameter(operation))
                add_hint(&hints, location_of(r, path, operation).pointer, OPERATIONS);
        }
    }
    schema_location components = location_member(r, top, "components");
    hint_at_members(r, &hints, location_member(r, components, "schemas"), ALL);
    hint_at_members(r, &hints, location_member(r, top, "definitions"), ALL);
    hint_at_members(r, &hints, paths, hints.count > 0 ? 0 : ALL);
    escape_controls(&hints.list, 0);
    refuse(r, top.value->where,
           "this is an OpenAPI document, so add a pointer to one schema after the file's name%s",
           text_string(&hints.list));
}

static _Noreturn void refuse_part(schema_reader *r, schema_location at, const char *lack,
                                  schema_location choices)
{
    pointer_hints hints = {.list = text_in(r->pool)};
    hint_at_members(r, &hints, choices, 5);
    escape_controls(&hints.list, 0);
    refuse(r, at.value->where, "%s %s%s", at.pointer, lack, text_string(&hints.list));
}

/* ---- From a pointer to a schema ---- */

typedef enum {
    PART_SCHEMA,
    PART_GROUP, /* of parts */
    PART_PATH,
    PART_OPERATION,
    PART_CONTENT,
    PART_CARRIER, /* a body, response, parameter, header or media type */
} openapi_part;

static bool step_is(const char *step, const char *word)
{
    size_t length = strcspn(step, "/");
    return length == strlen(word) && strncmp(step, word, length) == 0;
}

/* What a pointer leads to, by its steps alone. It also tells a request from a response. */
static openapi_part part_at(const char *pointer, schema_message *message)
{
    openapi_part part = PART_GROUP;
    openapi_part member = PART_GROUP; /* what each member is, if their names are the user's */
    for (const char *step = strchr(pointer, '/'); step; step = strchr(step, '/')) {
        step++;
        if (member != PART_GROUP || part == PART_PATH) {
            bool is_parameters = part == PART_PATH && step_is(step, "parameters");
            part = part != PART_PATH ? member : is_parameters ? PART_GROUP : PART_OPERATION;
            member = is_parameters ? PART_CARRIER : PART_GROUP;
        } else if (step_is(step, "schemas") || step_is(step, "definitions")) {
            member = PART_SCHEMA;
        } else if (step_is(step, "paths") || step_is(step, "webhooks") ||
                   step_is(step, "pathItems")) {
            member = PART_PATH;
        } else if (step_is(step, "requestBody")) {
            part = PART_CARRIER;
            *message = MESSAGE_REQUEST;
        } else if (step_is(step, "content") || step_is(step, "headers")) {
            part = step_is(step, "content") ? PART_CONTENT : PART_GROUP;
            member = PART_CARRIER;
        } else if (step_is(step, "responses") || step_is(step, "requestBodies") ||
                   step_is(step, "parameters")) {
            part = PART_GROUP;
            member = PART_CARRIER;
            *message = step_is(step, "responses") ? MESSAGE_RESPONSE : MESSAGE_REQUEST;
        } else if (!step_is(step, "components")) {
            part = PART_SCHEMA;
        }
        if (part == PART_SCHEMA)
            break;
    }
    return part;
}

static schema_location past_references(schema_reader *r, schema_location at)
{
    const datum *reference;
    for (uint32_t i = 0; (reference = schema_member(at.value, "$ref")) != NULL; i++) {
        if (i == SCHEMA_MAX_DEPTH)
            refuse(r, reference->where, "this reference leads only to other references");
        at = reference_follow(r, at.resource, reference);
    }
    return at;
}

static schema_location only_operation(schema_reader *r, schema_location path)
{
    const datum *found = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; path.value->kind == DATUM_OBJECT && i < path.value->count; i++) {
        if (is_http_method(path.value->items[i].name)) {
            found = &path.value->items[i];
            count++;
        }
    }
    if (count != 1)
        refuse_part(r, path, "is not one operation", path);
    return location_of(r, path, found);
}

/* Empty if it is missing. */
static const char *parameter_text(schema_location parameter, const char *key)
{
    const char *given = schema_member_text(parameter.value, key);
    return given ? given : "";
}

static bool parameters_agree(schema_location a, schema_location b, const char *key)
{
    return strcmp(parameter_text(a, key), parameter_text(b, key)) == 0;
}

/* Those of a path item or an operation. Each replaces an earlier one of its name and place. */
static void gather_parameters(schema_reader *r, schema_location owner, location_vec *all)
{
    schema_location list = location_member(r, owner, "parameters");
    for (uint32_t i = 0; list.value && i < list.value->count; i++) {
        schema_location own = past_references(r, location_of(r, list, &list.value->items[i]));
        uint32_t at = 0;
        env_charge(r->pool->env, 40 * (uint64_t)all->count);
        while (at < all->count && !(parameters_agree(own, all->items[at], "name") &&
                                    parameters_agree(own, all->items[at], "in")))
            at++;
        if (at == all->count)
            vec_push(r->pool, all, own);
        all->items[at] = own;
    }
}

/* Puts all but Swagger's body into `r->parameters`, and returns that body or none. */
static schema_location take_parameters(schema_reader *r, schema_location outer,
                                       schema_location inner)
{
    location_vec all = {0};
    schema_location body = {0};
    gather_parameters(r, outer, &all);
    gather_parameters(r, inner, &all);
    vec_each (parameter, &all) {
        if (strcmp(parameter_text(*parameter, "in"), "body") == 0)
            body = *parameter;
        else
            vec_push(r->pool, &r->parameters, *parameter);
    }
    return body;
}

/* Its body, or else itself for its parameters. */
static schema_location request_of(schema_reader *r, schema_location path, schema_location operation)
{
    schema_location body = location_member(r, operation, "requestBody");
    if (!body.value)
        body = take_parameters(r, path, operation);
    if (body.value)
        r->parameters.count = 0;
    else if (r->parameters.count == 0)
        refuse_part(r, operation, "has no request body and no parameters",
                    location_member(r, operation, "responses"));
    return body.value ? body : operation;
}

/* Where the user's pointer leads without its last steps; or none. */
static schema_location above_pointer(schema_reader *r, schema_resource *in, uint32_t steps)
{
    const char *fragment = r->how.fragment;
    size_t length = strlen(fragment);
    while (length > 0 && steps > 0) {
        if (fragment[--length] == '/')
            steps--;
    }
    if (length == 0)
        return (schema_location){0};
    return fragment_find(r, in->document, arena_string(&r->data, fragment, length));
}

/* JSON if there is a choice. The fields of a form are described as an object too. */
static schema_location media_type(schema_reader *r, schema_location content)
{
    const datum *types = content.value;
    const datum *chosen = schema_member(types, "application/json");
    if (types->kind != DATUM_OBJECT || types->count == 0)
        refuse_part(r, content, "has no schema", (schema_location){0});
    for (uint32_t i = 0; !chosen && i < types->count; i++) {
        if (strstr(types->items[i].name, "json"))
            chosen = &types->items[i];
    }
    return location_of(r, content, chosen ? chosen : &types->items[0]);
}

static schema_location carried_schema(schema_reader *r, schema_location carrier)
{
    carrier = past_references(r, carrier);
    if (schema_member(carrier.value, "content"))
        carrier = media_type(r, location_member(r, carrier, "content"));
    if (schema_member(carrier.value, "schema"))
        return location_member(r, carrier, "schema");
    /* In Swagger, a parameter or header has the keywords of a schema itself. */
    if (!schema_member(carrier.value, "type"))
        refuse_part(r, carrier, "has no schema", (schema_location){0});
    return carrier;
}

/* That of the version which Kubernetes stores, or else of the last. */
static schema_location custom_resource_schema(schema_reader *r, schema_location top)
{
    schema_location versions = location_member(r, location_member(r, top, "spec"), "versions");
    const datum *chosen = NULL;
    for (uint32_t i = 0; versions.value && i < versions.value->count; i++) {
        if (!datum_is_true(schema_member(chosen, "storage")))
            chosen = &versions.value->items[i];
    }
    schema_location holder = location_member(r, location_of(r, versions, chosen), "schema");
    schema_location schema = location_member(r, holder, "openAPIV3Schema");
    if (!schema.value)
        refuse(r, top.value->where,
               "this custom resource has no 'openAPIV3Schema' in 'spec.versions'; add a pointer to "
               "a schema after the file's name");
    return schema;
}

schema_location openapi_find_schema(schema_reader *r, schema_location at)
{
    schema_message message = MESSAGE_UNSTATED;
    openapi_part part = part_at(at.pointer, &message);
    bool is_document = at.value == at.resource->document->root.value;
    if (is_document && at.resource->dialect.is_kubernetes)
        return custom_resource_schema(r, at);
    if (is_document)
        refuse_document(r, at);
    if (part == PART_GROUP && at.value->kind == DATUM_LIST) {
        take_parameters(r, above_pointer(r, at.resource, 2), above_pointer(r, at.resource, 1));
        message = MESSAGE_REQUEST;
    }
    if (part == PART_GROUP && r->parameters.count == 0)
        refuse_part(r, at, "is not one schema", at);
    if (part == PART_PATH || part == PART_OPERATION) {
        schema_location path =
            part == PART_PATH ? past_references(r, at) : above_pointer(r, at.resource, 1);
        at = request_of(r, path, part == PART_PATH ? only_operation(r, path) : at);
        message = MESSAGE_REQUEST;
    }
    if (part == PART_CONTENT)
        at = media_type(r, at);
    if (r->how.message == MESSAGE_UNSTATED)
        r->how.message = message;
    return part == PART_SCHEMA || r->parameters.count > 0 ? at : carried_schema(r, at);
}

/* Parameters that share a name are told apart by their places, as in `query:id`. */
static const char *parameter_key(schema_reader *r, schema_location own)
{
    const char *name = schema_member_text(own.value, "name");
    if (!name)
        refuse(r, own.value->where, "a parameter must have a 'name'");
    vec_each (other, &r->parameters) {
        if (other->value != own.value && parameters_agree(own, *other, "name")) {
            r->scratch.length = 0;
            text_format(&r->scratch, "%s:%s", parameter_text(own, "in"), name);
            return arena_string(&r->data, r->scratch.bytes, r->scratch.length);
        }
    }
    return name;
}

void openapi_read_parameters(schema_reader *r, const node_source *root)
{
    keyword_add(r, root->at, (schema_keyword){KEYWORD_TYPE, .count = 1 << JSON_OBJECT});
    vec_each (parameter, &r->parameters) {
        const char *key = parameter_key(r, *parameter);
        schema_keyword named = {KEYWORD_PROPERTY, .name = key,
                                .name_length = (uint32_t)strlen(key)};
        named.inner = queue_node(r, root, carried_schema(r, *parameter), false);
        keyword_add(r, *parameter, named);
        schema_location flag = location_member(r, *parameter, "required");
        if (datum_is_true(flag.value) || strcmp(parameter_text(*parameter, "in"), "path") == 0)
            keyword_add(
                r, flag.value ? flag : location_member(r, *parameter, "in"),
                (schema_keyword){KEYWORD_REQUIRED, .name = key, .name_length = named.name_length});
    }
}

/* ---- readOnly and writeOnly ---- */

static void add_schema_part(schema_reader *r, location_vec *parts, schema_location at)
{
    enum { MAX_PARTS = 256 };
    if (!at.value || parts->count == MAX_PARTS)
        return;
    vec_each (known, parts) {
        if (known->value == at.value)
            return;
    }
    vec_push(r->pool, parts, at);
}

location_vec openapi_parts(schema_reader *r, schema_location at, bool may_load)
{
    location_vec parts = {0};
    add_schema_part(r, &parts, at);
    for (uint32_t i = 0; i < parts.count; i++) {
        at = parts.items[i];
        const char *reference = schema_member_text(at.value, "$ref");
        if (reference && may_load)
            add_schema_part(r, &parts,
                            reference_follow(r, at.resource, schema_member(at.value, "$ref")));
        else if (reference && *reference == '#')
            add_schema_part(r, &parts, fragment_find(r, at.resource, reference + 1));
        schema_location all = location_member(r, at, "allOf");
        for (uint32_t k = 0; all.value && k < all.value->count; k++)
            add_schema_part(r, &parts, location_of(r, all, &all.value->items[k]));
    }
    return parts;
}

bool openapi_omits(schema_reader *r, schema_location property)
{
    if (r->how.message == MESSAGE_UNSTATED)
        return false;
    const char *flag = r->how.message == MESSAGE_REQUEST ? "readOnly" : "writeOnly";
    location_vec parts = openapi_parts(r, property, true);
    bool is_omitted = false;
    vec_each (part, &parts)
        is_omitted = is_omitted || datum_is_true(schema_member(part->value, flag));
    vec_free(r->pool, &parts);
    return is_omitted;
}

bool openapi_omits_name(schema_reader *r, schema_location owner, const datum *name)
{
    if (r->how.message == MESSAGE_UNSTATED)
        return false;
    location_vec parts = openapi_parts(r, owner, true);
    bool is_omitted = false;
    for (uint32_t i = 0; i < parts.count && !is_omitted; i++) {
        schema_location properties = location_member(r, parts.items[i], "properties");
        const datum *property = exact_member(properties.value, name->text, name->length);
        is_omitted = property && openapi_omits(r, location_of(r, properties, property));
    }
    vec_free(r->pool, &parts);
    return is_omitted;
}

bool openapi_owner_matters(schema_reader *r, schema_location owner, schema_location part)
{
    if (r->how.message == MESSAGE_UNSTATED ||
        (!schema_member(owner.value, "allOf") && !schema_member(owner.value, "properties")))
        return false;
    location_vec parts = openapi_parts(r, part, true);
    bool matters = false;
    vec_each (inner, &parts) {
        const datum *names = schema_member(inner->value, "required");
        for (uint32_t i = 0; names && i < names->count && !matters; i++)
            matters = openapi_omits_name(r, owner, &names->items[i]) &&
                      !openapi_omits_name(r, part, &names->items[i]);
    }
    vec_free(r->pool, &parts);
    return matters;
}
