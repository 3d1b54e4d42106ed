/* Reads the keywords that apply other schemas. */
#include "formats/schema/keyword_readers.h"

static bool is_schema(const datum *d)
{
    return d->kind == DATUM_OBJECT || d->kind == DATUM_BOOL;
}

static const schema_node *inner_node(const written_keyword *w, schema_location at)
{
    return at.value ? queue_node(w->reader, w->source, at, false) : NULL;
}

void keyword_read_inner(const written_keyword *w)
{
    keyword_add(w->reader, w->at, (schema_keyword){w->kind, .inner = inner_node(w, w->at)});
}

void keyword_read_reference(const written_keyword *w)
{
    schema_location target = reference_follow(w->reader, w->source->at.resource, w->at.value);
    const schema_node *inner = queue_target(w->reader, w->source, target);
    keyword_add(w->reader, w->at, (schema_keyword){KEYWORD_APPLY, .inner = inner});
}

void keyword_read_dynamic_reference(const written_keyword *w)
{
    schema_location target = reference_follow(w->reader, w->source->at.resource, w->at.value);
    const char *mark = strchr(w->at.value->text, '#');
    target = scope_resolve(w->source->scope, mark ? mark + 1 : "", target);
    keyword_add(w->reader, w->at, (schema_keyword){KEYWORD_APPLY, .inner = inner_node(w, target)});
}

static uint32_t count_listed(const written_keyword *w)
{
    if (w->at.value->kind != DATUM_LIST)
        keyword_refuse(w, "a list of schemas");
    return w->at.value->count;
}

static schema_location listed_at(const written_keyword *w, uint32_t index)
{
    return location_of(w->reader, w->at, &w->at.value->items[index]);
}

void keyword_read_all(const written_keyword *w)
{
    schema_reader *r = w->reader;
    for (uint32_t i = 0, count = count_listed(w); i < count; i++) {
        schema_location part = listed_at(w, i);
        bool is_inherited = discriminator_is_inherited(r, w->source, part);
        const schema_node *inner = queue_part(r, w->source, part, is_inherited);
        keyword_add(r, part, (schema_keyword){KEYWORD_APPLY, .inner = inner});
    }
}

void keyword_read_branches(const written_keyword *w)
{
    schema_reader *r = w->reader;
    uint32_t count = count_listed(w);
    if (discriminator_is_settled(r, w->source, w->at))
        return;
    if (count == 0) {
        keyword_add(r, w->at, (schema_keyword){.kind = KEYWORD_TYPE});
        return;
    }
    const schema_node **branches = arena_array(&r->data, const schema_node *, count);
    for (uint32_t i = 0; i < count; i++)
        branches[i] = discriminated_branch(r, w->source, listed_at(w, i));
    keyword_add(r, w->at, (schema_keyword){w->kind, .count = count, .branches = branches});
}

void keyword_read_if(const written_keyword *w)
{
    static const char *const names[] = {"if", "then", "else"};
    schema_reader *r = w->reader;
    const schema_node **branches = arena_array(&r->data, const schema_node *, 3);
    for (uint32_t i = 0; i < 3; i++)
        branches[i] = inner_node(w, location_of(r, w->source->at, keyword_sibling(w, names[i])));
    keyword_add(r, w->at, (schema_keyword){KEYWORD_IF, .count = 3, .branches = branches});
}

/* ---- Arrays ---- */

void keyword_read_prefix_items(const written_keyword *w)
{
    for (uint32_t i = 0, count = count_listed(w); i < count; i++) {
        schema_location item = listed_at(w, i);
        keyword_add(
            w->reader, item,
            (schema_keyword){KEYWORD_PREFIX_ITEM, .count = i, .inner = inner_node(w, item)});
    }
}

static void add_items_from(const written_keyword *w, uint32_t first)
{
    keyword_add(w->reader, w->at,
                (schema_keyword){KEYWORD_ITEMS, .count = first, .inner = inner_node(w, w->at)});
}

void keyword_read_items(const written_keyword *w)
{
    const datum *prefix = w->dialect.draft == DRAFT_2020 ? keyword_sibling(w, "prefixItems") : NULL;
    if (w->at.value->kind != DATUM_LIST) {
        add_items_from(w, prefix ? prefix->count : 0);
        return;
    }
    if (prefix)
        keyword_refuse(w, "a schema, since 'prefixItems' has the list");
    if (w->dialect.draft == DRAFT_2020 && !w->dialect.is_assumed)
        schema_warn(w->reader, w->at.value->where,
                    "'items' is no list in draft 2020-12; this one is read as 'prefixItems'");
    keyword_read_prefix_items(w);
}

void keyword_read_additional_items(const written_keyword *w)
{
    const datum *items = keyword_sibling(w, "items");
    if (items && items->kind == DATUM_LIST)
        add_items_from(w, items->count);
    else if (!datum_is_true(w->at.value))
        schema_warn(w->reader, w->at.value->where,
                    "'additionalItems' is ignored unless 'items' is a list");
}

void keyword_read_contains(const written_keyword *w)
{
    schema_reader *r = w->reader;
    bool has_counts = w->dialect.draft >= DRAFT_2019 && !w->dialect.lacks_validation;
    const datum *least = has_counts ? keyword_sibling(w, "minContains") : NULL;
    const datum *most = has_counts ? keyword_sibling(w, "maxContains") : NULL;
    schema_keyword contains = {KEYWORD_CONTAINS, .inner = inner_node(w, w->at)};
    contains.count = least ? keyword_count_in(r, least, true) : 1;
    contains.most = most ? keyword_count_in(r, most, false) : NO_SIZE_LIMIT;
    contains.evaluates_items = w->dialect.draft == DRAFT_2020;
    keyword_add(r, w->at, contains);
}

/* ---- Objects ---- */

/* None for a member that a later one replaces. */
static schema_location named_at(const written_keyword *w, uint32_t index)
{
    const datum *member = &w->at.value->items[index];
    return location_of(w->reader, w->at, member_is_replaced(w->at.value, member) ? NULL : member);
}

/* PHP writes an empty object as an empty list. */
static uint32_t count_named(const written_keyword *w)
{
    const datum *given = w->at.value;
    if (given->kind != DATUM_OBJECT && (given->kind != DATUM_LIST || given->count > 0))
        keyword_refuse(w, "an object");
    return given->count;
}

static const schema_node *property_node(const written_keyword *w, schema_location at)
{
    schema_reader *r = w->reader;
    const schema_node *written = inner_node(w, at);
    if (w->kind != KEYWORD_PROPERTY || !openapi_omits(r, at))
        return written;
    uint32_t first = r->keywords.count;
    keyword_add(r, at, (schema_keyword){.kind = KEYWORD_TYPE, .withheld = written});
    return node_made_up(r, at.pointer, first);
}

void keyword_read_properties(const written_keyword *w)
{
    schema_reader *r = w->reader;
    for (uint32_t i = 0, count = count_named(w); i < count; i++) {
        schema_location at = named_at(w, i);
        const datum *member = at.value;
        if (!member)
            continue;
        if (!is_schema(member)) {
            schema_warn(r, member->where, "%s in '%s' is no schema, and is ignored",
                        schema_quote(r, member->name, member->name_length), w->at.value->name);
            continue;
        }
        schema_keyword property = {w->kind, .name = member->name,
                                   .name_length = member->name_length};
        if (w->kind == KEYWORD_PATTERN_PROPERTY)
            property.regex = keyword_regex(r, member->name, member->name_length, member->where);
        property.inner = property_node(w, at);
        keyword_add(r, at, property);
    }
}

static const schema_node *dependent_node(const written_keyword *w, schema_location at)
{
    schema_reader *r = w->reader;
    uint32_t first = r->keywords.count;
    if (at.value->kind == DATUM_LIST)
        keyword_require_each(w, at);
    else if (at.value->kind == DATUM_STRING)
        keyword_add(r, at,
                    (schema_keyword){KEYWORD_REQUIRED, .name = at.value->text,
                                     .name_length = at.value->length});
    else
        return inner_node(w, at);
    return node_made_up(r, at.pointer, first);
}

void keyword_read_dependencies(const written_keyword *w)
{
    for (uint32_t i = 0, count = count_named(w); i < count; i++) {
        schema_location at = named_at(w, i);
        if (!at.value)
            continue;
        const schema_node *inner = dependent_node(w, at);
        keyword_add(w->reader, at,
                    (schema_keyword){KEYWORD_DEPENDENT, .name = at.value->name,
                                     .name_length = at.value->name_length, .inner = inner});
    }
}
