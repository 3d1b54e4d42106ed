/* Restates OpenAPI's `discriminator` as keywords, so that a value's label fits its schema.
 *
 * Beside `oneOf` or `anyOf`, each branch is joined with its label. Otherwise the schema with the
 * discriminator is a *parent*, and the named schemas that take it in through `allOf` are its
 * *heirs*. A value of a parent is a value of one of its heirs, with that heir's label. An heir
 * takes in a copy of its parent that `is_inherited`, and so lacks this choice.
 */
#include "base/sort.h"
#include "formats/schema/reader.h"

typedef vec(datum) label_vec;

/* The string that names the property; null if the schema has no discriminator. */
static const datum *label_property(schema_location at)
{
    const datum *given = schema_member(at.value, "discriminator");
    if (given && given->kind == DATUM_OBJECT)
        given = schema_member(given, "propertyName");
    bool counts = given && at.resource->dialect.openapi != OPENAPI_NONE;
    return counts && given->kind == DATUM_STRING ? given : NULL;
}

static const datum *label_mapping(schema_location parent)
{
    const datum *mapping = schema_member(schema_member(parent.value, "discriminator"), "mapping");
    return mapping && mapping->kind == DATUM_OBJECT ? mapping : NULL;
}

static schema_location alternatives_of(schema_reader *r, schema_location at)
{
    return location_member(r, at, schema_member(at.value, "oneOf") ? "oneOf" : "anyOf");
}

static schema_location named_schemas(schema_reader *r)
{
    schema_location top = r->resources.items[0]->root;
    if (top.resource->dialect.openapi == OPENAPI_2)
        return location_member(r, top, "definitions");
    return location_member(r, location_member(r, top, "components"), "schemas");
}

static bool is_named_schema(schema_reader *r, const datum *schema)
{
    const datum *top = r->resources.items[0]->root.value;
    const datum *all = schema_member(schema_member(top, "components"), "schemas");
    all = all ? all : schema_member(top, "definitions");
    return schema->name && exact_member(all, schema->name, schema->name_length) == schema;
}

/* An entry of `mapping` is the name of a schema or a reference. None if it leads nowhere. */
static schema_location mapped_schema(schema_reader *r, schema_location parent, const datum *entry)
{
    schema_location all = named_schemas(r);
    const datum *named = exact_member(all.value, entry->text, entry->length);
    if (named)
        return location_of(r, all, named);
    if (entry->text[0] != '#' && strpbrk(entry->text, "./#"))
        return reference_follow(r, parent.resource, entry);
    schema_location target = {0};
    if (entry->text[0] == '#')
        target = fragment_find(r, parent.resource, entry->text + 1);
    if (!target.value)
        schema_warn(r, entry->where, "the mapping to %s leads nowhere, and is ignored",
                    schema_quote(r, entry->text, entry->length));
    return target;
}

/* ---- Labels ---- */

static datum label_of_text(const char *bytes, uint32_t length, place where)
{
    return (datum){DATUM_STRING, where, .text = bytes, .length = length};
}

static bool lists_label(schema_reader *r, const datum *schema, const datum *label)
{
    const datum *only = schema_member(schema, "const");
    const datum *list = schema_member(schema, "enum");
    for (uint32_t i = 0; list && i < list->count; i++) {
        if (exact_equal(&r->data, &list->items[i], label))
            return true;
    }
    return only ? exact_equal(&r->data, only, label) : !list;
}

/* Many documents have no mapping, and give each schema a label of its own by `const` or `enum`. */
static bool allows_label(schema_reader *r, schema_location at, const datum *property,
                         const datum *label)
{
    location_vec parts = openapi_parts(r, at, true);
    bool is_allowed = true;
    vec_each (part, &parts) {
        schema_location properties = location_member(r, *part, "properties");
        const datum *own = exact_member(properties.value, property->text, property->length);
        location_vec rules = openapi_parts(r, location_of(r, properties, own), true);
        vec_each (rule, &rules)
            is_allowed = is_allowed && lists_label(r, rule->value, label);
        vec_free(r->pool, &rules);
    }
    vec_free(r->pool, &parts);
    return is_allowed;
}

static void add_mapped_labels(schema_reader *r, label_vec *labels, schema_location parent,
                              const datum *schema)
{
    const datum *mapping = label_mapping(parent);
    for (uint32_t i = 0; mapping && i < mapping->count; i++) {
        const datum *entry = &mapping->items[i];
        /* Following every entry for every branch would take quadratic time. */
        const char *last = strrchr(entry->text, '/');
        env_charge(r->pool->env, 5);
        if (schema->name && last && !strpbrk(last, "%~#") && strcmp(last + 1, schema->name) != 0)
            continue;
        if (mapped_schema(r, parent, entry).value == schema)
            vec_push(r->pool, labels, label_of_text(entry->name, entry->name_length, entry->where));
    }
}

/* The label that a schema has by its name. A choice among further schemas has none. */
static void add_own_label(schema_reader *r, label_vec *labels, schema_location parent,
                          schema_location at)
{
    const datum *schema = at.value;
    const datum *stated = schema_member(schema, "x-discriminator-value");
    stated = stated ? stated : schema_member(schema, "x-ms-discriminator-value");
    if (stated && stated->kind == DATUM_STRING) {
        vec_push(r->pool, labels, *stated);
    } else if (schema->name && !alternatives_of(r, at).value) {
        datum label = label_of_text(schema->name, schema->name_length, schema->where);
        if (allows_label(r, at, label_property(parent), &label))
            vec_push(r->pool, labels, label);
    }
}

/* A schema that only adds to a mapped one, as a response adds an id, is sent under that label. */
static void add_ancestor_labels(schema_reader *r, label_vec *labels, schema_location parent,
                                schema_location at)
{
    location_vec parts = openapi_parts(r, at, false);
    for (uint32_t i = 1, had = labels->count; i < parts.count && labels->count == had; i++) {
        if (parts.items[i].value != parent.value)
            add_mapped_labels(r, labels, parent, parts.items[i].value);
    }
    vec_free(r->pool, &parts);
}

/* Adds keywords by which the property is there, and has one of the labels of `at`; unless the
 * message leaves it out. */
static void require_label(schema_reader *r, schema_location parent, schema_location at)
{
    const datum *property = label_property(parent);
    if (openapi_omits_name(r, parent, property) || openapi_omits_name(r, at, property))
        return;
    schema_location where = location_member(r, parent, "discriminator");
    schema_keyword named = {KEYWORD_REQUIRED, .name = property->text,
                            .name_length = property->length};
    keyword_add(r, where, named);
    label_vec labels = {0};
    add_mapped_labels(r, &labels, parent, at.value);
    if (labels.count == 0) {
        add_own_label(r, &labels, parent, at);
        if (labels.count == 0 || !alternatives_of(r, parent).value)
            add_ancestor_labels(r, &labels, parent, at);
    }
    if (labels.count == 0)
        return;
    const datum *values = arena_copy(&r->data, labels.items, labels.count * sizeof(datum));
    keyword_add(r, where, (schema_keyword){KEYWORD_ENUM, .count = labels.count, .values = values});
    named.kind = KEYWORD_PROPERTY;
    named.inner = node_made_up(r, where.pointer, r->keywords.count - 1);
    keyword_add(r, where, named);
    vec_free(r->pool, &labels);
}

/* ---- Parents and heirs ---- */

static bool takes_in(schema_reader *r, schema_location heir, const datum *ancestor)
{
    location_vec parts = openapi_parts(r, heir, false);
    bool is_found = false;
    vec_each (part, &parts)
        is_found = is_found || part->value == ancestor;
    vec_free(r->pool, &parts);
    return is_found;
}

/* Whether the heir is one of the parent's branches, or takes one in. */
static bool is_alternative(schema_reader *r, schema_location parent, schema_location heir)
{
    schema_location branches = alternatives_of(r, parent);
    for (uint32_t i = 0; i < branches.value->count; i++) {
        const char *reference = schema_member_text(&branches.value->items[i], "$ref");
        if (reference && *reference == '#' &&
            takes_in(r, heir, fragment_find(r, parent.resource, reference + 1).value))
            return true;
    }
    return false;
}

/* The nearest schema among the parts of `at` that is a parent of `heir`; or none. */
static schema_location parent_among(schema_reader *r, schema_location at, schema_location heir)
{
    location_vec parts = openapi_parts(r, at, false);
    schema_location parent = {0};
    vec_each (part, &parts) {
        if (!parent.value && label_property(*part) &&
            (!alternatives_of(r, *part).value || is_alternative(r, *part, heir)))
            parent = *part;
    }
    vec_free(r->pool, &parts);
    return parent;
}

static void find_heirs(schema_reader *r)
{
    schema_location all = named_schemas(r);
    for (uint32_t i = 0; !r->knows_heirs && all.value && i < all.value->count; i++) {
        if (!schema_member(&all.value->items[i], "allOf"))
            continue;
        schema_location at = location_of(r, all, &all.value->items[i]);
        if (!parent_among(r, at, at).value)
            continue;
        location_vec parts = openapi_parts(r, at, false);
        for (uint32_t k = 1; k < parts.count; k++)
            map_add(r->pool, &r->heir_index, (uintptr_t)parts.items[k].value, r->heirs.count);
        vec_push(r->pool, &r->heirs, at);
        vec_free(r->pool, &parts);
    }
    r->knows_heirs = true;
}

bool discriminator_is_inherited(schema_reader *r, const node_source *source, schema_location branch)
{
    if (source->at.resource->dialect.openapi == OPENAPI_NONE)
        return false;
    return (source->is_inherited || is_named_schema(r, source->at.value)) &&
           parent_among(r, branch, source->whole).value;
}

bool discriminator_is_settled(schema_reader *r, const node_source *source, schema_location branches)
{
    if (!source->is_inherited || !label_property(source->at))
        return false;
    for (uint32_t i = 0; i < branches.value->count; i++) {
        if (takes_in(r, location_of(r, branches, &branches.value->items[i]), source->at.value))
            return true;
    }
    return false;
}

static bool is_listed(const location_vec *list, const datum *schema)
{
    vec_each (at, list) {
        if (at->value == schema)
            return true;
    }
    return false;
}

/* The schemas whose label a value of `at` may have. A parent is abstract unless it is mapped. */
static location_vec concrete_schemas(schema_reader *r, schema_location parent, schema_location at)
{
    location_vec found = {0};
    const datum *mapping = at.value == parent.value ? label_mapping(parent) : NULL;
    if (at.value != parent.value)
        vec_push(r->pool, &found, at);
    for (uint32_t i = 0; mapping && i < mapping->count; i++) {
        schema_location target = mapped_schema(r, parent, &mapping->items[i]);
        if (target.value && !is_listed(&found, target.value))
            vec_push(r->pool, &found, target);
    }
    find_heirs(r);
    index_vec below = {0};
    map_cursor cursor = map_find(&r->heir_index, (uintptr_t)at.value);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;)
        vec_push(r->pool, &below, i);
    sort_indices(below.items, below.count);
    vec_each (index, &below) {
        env_charge(r->pool->env, found.count);
        if (!is_listed(&found, r->heirs.items[*index].value))
            vec_push(r->pool, &found, r->heirs.items[*index]);
    }
    vec_free(r->pool, &below);
    return found;
}

void discriminator_add_heirs(schema_reader *r, const node_source *source)
{
    schema_location at = source->at;
    bool may_be_heir = schema_member(at.value, "allOf") && is_named_schema(r, at.value);
    if (source->is_inherited || alternatives_of(r, at).value ||
        (!may_be_heir && !label_property(at)))
        return;
    schema_location parent = parent_among(r, at, at);
    if (!parent.value)
        return;
    location_vec heirs = concrete_schemas(r, parent, at);
    const schema_node **branches = arena_array(&r->data, const schema_node *, heirs.count);
    for (uint32_t i = 0; i < heirs.count; i++) {
        schema_location heir = heirs.items[i];
        uint32_t first = r->keywords.count;
        require_label(r, parent, heir);
        bool is_inherited = !alternatives_of(r, heir).value;
        if (heir.value != at.value)
            keyword_add(r, heir,
                        (schema_keyword){KEYWORD_APPLY,
                                         .inner = queue_node(r, source, heir, is_inherited)});
        branches[i] = node_made_up(r, heir.pointer, first);
    }
    schema_keyword choice = {KEYWORD_ANY_OF, .count = heirs.count, .branches = branches};
    if (heirs.count == 1)
        choice = (schema_keyword){KEYWORD_APPLY, .inner = branches[0]};
    if (heirs.count > 0)
        keyword_add(r, location_member(r, parent, "discriminator"), choice);
    vec_free(r->pool, &heirs);
}

const schema_node *discriminated_branch(schema_reader *r, const node_source *source,
                                        schema_location branch)
{
    const schema_node *plain = queue_node(r, source, branch, false);
    const datum *reference = schema_member(branch.value, "$ref");
    if (!reference || !label_property(source->at))
        return plain;
    uint32_t first = r->keywords.count;
    require_label(r, source->at, reference_follow(r, branch.resource, reference));
    keyword_add(r, branch, (schema_keyword){KEYWORD_APPLY, .inner = plain});
    return node_made_up(r, branch.pointer, first);
}
