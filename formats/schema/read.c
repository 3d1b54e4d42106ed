/* Makes one node for each schema that the root reaches, in each dynamic scope that differs. */
#include "base/escape.h"
#include "formats/schema/reader.h"

void schema_warn(schema_reader *r, place where, const char *format, ...)
{
    if (!r->warnings)
        return;
    text message = text_in(r->pool);
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&message, format, arguments);
    va_end(arguments);
    escape_controls(&message, 0);
    /* A slip that a generator of schemas makes is made many times. Its first place serves. */
    if (spelt_find(&r->warned, message.bytes, message.length) == MAP_NONE) {
        spelt_add(r->pool, &r->warned, message.bytes, message.length, 0);
        const char *kept = arena_string(&r->data, message.bytes, message.length);
        vec_push(r->lasting, r->warnings, (schema_warning){where, kept});
    }
    text_free(&message);
}

const char *schema_quote(schema_reader *r, const char *bytes, size_t length)
{
    text quoted = text_in(r->pool);
    add_excerpt(&quoted, bytes, length);
    return text_string(&quoted);
}

/* ---- Dynamic scopes ---- */

static schema_location dynamic_anchor_in(const schema_resource *resource, const char *name)
{
    vec_each (anchor, &resource->dynamic_anchors) {
        if (strcmp(anchor->name, name) == 0)
            return anchor->target;
    }
    return (schema_location){0};
}

static schema_location outermost_anchor(const dynamic_scope *scope, const char *name)
{
    schema_location found = {0};
    for (; scope; scope = scope->outer) {
        schema_location here = dynamic_anchor_in(scope->resource, name);
        found = here.value ? here : found;
    }
    return found;
}

schema_location scope_resolve(const dynamic_scope *scope, const char *name, schema_location first)
{
    if (dynamic_anchor_in(first.resource, name).value != first.value)
        return first;
    schema_location outermost = outermost_anchor(scope, name);
    return outermost.value ? outermost : first;
}

static const dynamic_scope *enter_resource(schema_reader *r, const dynamic_scope *outer,
                                           const schema_resource *resource)
{
    if (resource->dynamic_anchors.count == 0)
        return outer;
    map_cursor cursor = map_find(&r->scope_index, hash_mix((uintptr_t)outer, (uintptr_t)resource));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const dynamic_scope *known = r->scopes.items[i];
        if (known->outer == outer && known->resource == resource)
            return known;
    }
    bool adds_anchor = false;
    vec_each (anchor, &resource->dynamic_anchors) {
        env_charge(r->pool->env, 10 + resource->dynamic_anchors.count);
        adds_anchor = adds_anchor || !outermost_anchor(outer, anchor->name).value;
    }
    if (!adds_anchor)
        return outer;
    dynamic_scope *scope = pool_make(r->pool, dynamic_scope);
    *scope = (dynamic_scope){outer, resource};
    map_add(r->pool, &r->scope_index, cursor.key, r->scopes.count);
    vec_push(r->pool, &r->scopes, scope);
    return scope;
}

/* ---- Nodes ---- */

static schema_node *add_source(schema_reader *r, node_source source)
{
    if (r->sources.count == SCHEMA_MAX_NODES)
        refuse(r, r->at, "a schema may reach at most %d other schemas", SCHEMA_MAX_NODES);
    source.node = arena_array(&r->data, schema_node, 1);
    *source.node = (schema_node){r->sources.count, .pointer = source.at.pointer};
    vec_push(r->pool, &r->sources, source);
    return source.node;
}

static const schema_node *find_or_add_source(schema_reader *r, const node_source *from,
                                             node_source source)
{
    bool is_same_resource = from->at.resource == source.at.resource;
    source.scope =
        is_same_resource ? from->scope : enter_resource(r, from->scope, source.at.resource);
    uint64_t hash = hash_mix(hash_mix(0, (uintptr_t)source.at.value), (uintptr_t)source.scope);
    if (r->how.message != MESSAGE_UNSTATED)
        hash = hash_mix(hash, (uintptr_t)source.owner.value);
    map_cursor cursor = map_find(&r->source_index, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        const node_source *known = &r->sources.items[i];
        if (known->at.value == source.at.value && known->scope == source.scope &&
            known->is_inherited == source.is_inherited &&
            (known->owner.value == source.owner.value || r->how.message == MESSAGE_UNSTATED))
            return known->node;
    }
    map_add(r->pool, &r->source_index, hash, r->sources.count);
    return add_source(r, source);
}

const schema_node *queue_node(schema_reader *r, const node_source *from, schema_location at,
                              bool is_inherited)
{
    return find_or_add_source(r, from, (node_source){NULL, at, at, at, NULL, is_inherited});
}

const schema_node *queue_part(schema_reader *r, const node_source *from, schema_location at,
                              bool is_inherited)
{
    return find_or_add_source(
        r, from, (node_source){NULL, at, from->whole, from->owner, NULL, is_inherited});
}

const schema_node *queue_target(schema_reader *r, const node_source *from, schema_location at)
{
    schema_location owner = openapi_owner_matters(r, from->owner, at) ? from->owner : at;
    return find_or_add_source(r, from,
                              (node_source){NULL, at, at, owner, NULL, from->is_inherited});
}

void keyword_add(schema_reader *r, schema_location at, schema_keyword keyword)
{
    if (r->keyword_count + r->keywords.count >= SCHEMA_MAX_KEYWORDS)
        refuse(r, at.value->where, "a schema may reach at most %d keywords", SCHEMA_MAX_KEYWORDS);
    keyword.pointer = at.pointer;
    keyword.where = at.value->where;
    if (keyword.kind != KEYWORD_PATTERN && keyword.kind != KEYWORD_PATTERN_PROPERTY)
        keyword.regex = NO_TERM;
    vec_push(r->pool, &r->keywords, keyword);
}

static void take_keywords(schema_reader *r, schema_node *node, uint32_t first)
{
    node->keyword_count = r->keywords.count - first;
    schema_keyword *keywords = arena_array(&r->data, schema_keyword, node->keyword_count);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        keywords[i] = r->keywords.items[first + i];
        keywords[i].id = r->keyword_count++;
    }
    node->keywords = keywords;
    r->keywords.count = first;
}

const schema_node *node_made_up(schema_reader *r, const char *pointer, uint32_t first)
{
    schema_node *node = add_source(r, (node_source){.at.pointer = pointer});
    take_keywords(r, node, first);
    return node;
}

/* ---- The whole ---- */

typedef struct {
    schema_reader reader;
    const char *bytes;
    size_t length;
} schema_reading;

static schema_location find_root(schema_reader *r, const char *bytes, size_t length)
{
    bool is_assumed = r->how.draft == DRAFT_UNSTATED;
    schema_dialect dialect = {is_assumed ? DRAFT_2020 : r->how.draft, .is_assumed = is_assumed};
    schema_resource *document =
        document_add(r, NULL, document_parse(r, NULL, bytes, length), dialect);
    const char *fragment = r->how.fragment ? r->how.fragment : "";
    schema_location at = fragment_find(r, document, fragment);
    if (!at.value)
        fragment_refuse(r, document, fragment, document->root.value->where);
    return document->dialect.openapi == OPENAPI_NONE ? at : openapi_find_schema(r, at);
}

static void read_nodes(void *argument)
{
    schema_reading *reading = argument;
    schema_reader *r = &reading->reader;
    queue_node(r, &(node_source){0}, find_root(r, reading->bytes, reading->length), false);
    for (uint32_t i = 0; i < r->sources.count; i++) {
        node_source source = r->sources.items[i];
        if (!source.at.value)
            continue;
        r->at = source.at.value->where;
        if (i == 0 && r->parameters.count > 0)
            openapi_read_parameters(r, &source);
        else
            keywords_read(r, &source);
        take_keywords(r, source.node, 0);
    }
    if (r->keyword_count == 0)
        keywords_warn_of_none(r, r->sources.items[0].at);
    if (r->warnings)
        slips_warn(r);
}

json_schema *schema_read(pool *p, term_store *ts, const char *bytes, size_t length,
                         schema_options how, schema_warnings *warnings)
{
    pool *own = pool_new(p);
    schema_reading reading = {
        {own, p, arena_in(p), ts, how, warnings, {1, 1, NULL}, .scratch = text_in(own)},
        bytes,
        length};
    schema_reader *r = &reading.reader;
    env_locate(p->env, read_nodes, &reading, &r->at);

    const schema_node **nodes = arena_array(&r->data, const schema_node *, r->sources.count);
    for (uint32_t i = 0; i < r->sources.count; i++)
        nodes[i] = r->sources.items[i].node;
    json_schema *schema = pool_make(p, json_schema);
    *schema = (json_schema){
        ts, nodes[0], nodes, r->sources.count, r->keyword_count, r->how.asserts_formats};
    loops_refuse(own, schema);
    pool_free(own);
    return schema;
}
