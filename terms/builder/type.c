/* Making types, describing them, and finding the one that two have in common. */
#include "terms/builder/union.h"

#define PLAIN(which, word) [which] = {.kind = (which), .name = (word), .width = 1}

static const data_type plain_types[] = {
    PLAIN(TYPE_BOOL, "bool"),
    PLAIN(TYPE_INT, "int"),
    PLAIN(TYPE_REAL, "real"),
    PLAIN(TYPE_STRING, "string"),
    PLAIN(TYPE_DATE, "date"),
    PLAIN(TYPE_TIME, "time"),
    PLAIN(TYPE_DATETIME, "datetime"),
    PLAIN(TYPE_DAYS, "a number of days"),
    PLAIN(TYPE_SECONDS, "a span of time"),
    PLAIN(TYPE_MONTHS, "a number of months"),
    [TYPE_NOTHING] = {.kind = TYPE_NOTHING, .name = "nothing"},
};

const data_type *type_plain(type_kind kind)
{
    return &plain_types[kind];
}

sort type_sort(const data_type *scalar)
{
    if (scalar->kind == TYPE_BOOL)
        return SORT_BOOL;
    if (scalar->kind == TYPE_STRING)
        return SORT_STRING;
    return scalar->kind == TYPE_REAL ? SORT_REAL : SORT_INT;
}

static void describe(text *out, const data_type *t)
{
    if (t->kind == TYPE_DECIMAL) {
        text_format(out, "decimal(%u)", t->places);
    } else if (t->kind == TYPE_LABEL) {
        text_format(out, "the label '%s'", t->name);
    } else if (!t->element) {
        text_add(out, t->name);
    } else if (t->element->kind == TYPE_NOTHING) {
        text_add(out, t->kind == TYPE_OPTIONAL ? "none" : t->key ? "{}" : "[]");
    } else {
        text_add(out, t->kind == TYPE_OPTIONAL ? "optional " : t->key ? "map of " : "list of ");
        if (t->key) {
            describe(out, t->key);
            text_add(out, " to ");
        }
        describe(out, t->element);
    }
}

const char *type_describe(const data_type *t, arena *storage)
{
    text out = text_in(storage->pool);
    describe(&out, t);
    return text_string(&out);
}

static uint32_t deeper(uint32_t depth, const data_type *part)
{
    return part && part->depth >= depth ? part->depth + 1 : depth;
}

const data_type *type_make(problem_builder *pb, data_type draft, place where)
{
    uint64_t width = draft.kind != TYPE_RECORD;
    draft.depth = deeper(deeper(0, draft.key), draft.element);
    draft.has_union = draft.kind == TYPE_UNION || (draft.key && draft.key->has_union) ||
                      (draft.element && draft.element->has_union);
    if (draft.element)
        width += (uint64_t)type_stride(&draft) * (draft.kind == TYPE_OPTIONAL ? 1 : draft.capacity);
    for (uint32_t i = 0; draft.members && i < draft.count; i++) {
        width += draft.members[i]->width;
        draft.has_union |= draft.members[i]->has_union;
        draft.depth = deeper(draft.depth, draft.members[i]);
    }
    if (draft.depth > TYPE_MAX_DEPTH)
        builder_fail(pb, where, "types may nest at most %d deep", TYPE_MAX_DEPTH);
    if (width > TYPE_MAX_WIDTH)
        builder_fail(pb, where, "this can hold more than %d values; make its lists shorter",
                     TYPE_MAX_WIDTH);
    draft.width = (uint32_t)width;
    return arena_copy(&pb->memory, &draft, sizeof draft);
}

const data_type *type_decimal(problem_builder *pb, uint32_t places)
{
    if (places == 0 || places > TYPE_MAX_PLACES)
        return type_plain(places == 0 ? TYPE_INT : TYPE_REAL);
    return type_make(pb, (data_type){.kind = TYPE_DECIMAL, .places = places}, (place){0});
}

const data_type *type_resized(problem_builder *pb, const data_type *t, uint64_t capacity,
                              place where)
{
    data_type draft = *t;
    draft.capacity = capacity < TYPE_MAX_WIDTH ? (uint32_t)capacity : TYPE_MAX_WIDTH;
    draft.limits = NULL;
    return type_make(pb, draft, where);
}

uint32_t type_find(const data_type *t, const char *name)
{
    map_cursor cursor = map_find(&t->index, hash_bytes(name, strlen(name)));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;)
        if (strcmp(t->names[i], name) == 0)
            return i;
    return t->count;
}

bool name_list_has(const name_list *list, const char *name)
{
    data_type so_far = {
        .count = list->names.count, .names = list->names.items, .index = list->index};
    return type_find(&so_far, name) < so_far.count;
}

void name_list_add(problem_builder *pb, name_list *list, const char *name, place where)
{
    if (name_list_has(list, name))
        builder_fail(pb, where, "'%s' is listed twice", name);
    map_add(pb->pool, &list->index, hash_bytes(name, strlen(name)), list->names.count);
    vec_push(pb->pool, &list->names, name);
}

const data_type *type_enum(problem_builder *pb, const char *name, name_list labels, place where)
{
    data_type draft = {TYPE_ENUM,
                       name,
                       .count = labels.names.count,
                       .names = labels.names.items,
                       .index = labels.index,
                       .takes_strings = labels.has_quoted};
    return type_make(pb, draft, where);
}

const data_type *type_record(problem_builder *pb, const char *name, name_list names,
                             const data_type *const *members, place where)
{
    data_type draft = {TYPE_RECORD,
                       name,
                       .count = names.names.count,
                       .names = names.names.items,
                       .index = names.index,
                       .members = members};
    uint32_t *offsets = arena_array(&pb->memory, uint32_t, draft.count);
    for (uint32_t i = 0; i < draft.count; i++)
        offsets[i] = i == 0 ? 0 : offsets[i - 1] + members[i - 1]->width;
    draft.offsets = offsets;
    return type_make(pb, draft, where);
}

const data_type *type_optional(problem_builder *pb, const data_type *element, place where)
{
    if (element->kind == TYPE_OPTIONAL)
        builder_fail(pb, where, "this is optional already");
    return type_make(pb, (data_type){.kind = TYPE_OPTIONAL, .element = element}, where);
}

const data_type *type_omissible(problem_builder *pb, const data_type *type, place where)
{
    const data_type *element = type->kind == TYPE_OPTIONAL ? type->element : type;
    return type_make(pb, (data_type){TYPE_OPTIONAL, .element = element, .omits_none = true}, where);
}

/* How many different keys of a type there can be, where that is plain. */
static uint64_t key_count(const data_type *key)
{
    return key->kind == TYPE_ENUM ? key->count : key->kind == TYPE_BOOL ? 2 : UINT32_MAX;
}

const data_type *type_collection(problem_builder *pb, const data_type *key,
                                 const data_type *element, type_limits size, place where)
{
    num most = num_min(term_number_value(pb->terms, size.length.high), num_of(TYPE_MAX_WIDTH));
    uint64_t capacity = (uint64_t)most.top + pb->spare_elements;
    if (key && capacity > key_count(key))
        capacity = key_count(key);
    type_limits limits = {.range_count = 1, .text = size.text, .where = size.where};
    limits.ranges = arena_copy(&pb->memory, &size.length, sizeof size.length);
    data_type draft = {key ? TYPE_MAP : TYPE_LIST, .key = key, .element = element};
    draft.capacity = capacity < TYPE_MAX_WIDTH ? (uint32_t)capacity : TYPE_MAX_WIDTH;
    draft.limits = arena_copy(&pb->memory, &limits, sizeof limits);
    return type_make(pb, draft, where);
}

const data_type *type_limited(problem_builder *pb, const data_type *scalar, type_limits limits)
{
    const term_store *ts = pb->terms;
    if (limits.range_count > 0)
        limits.example = limits.ranges->low != NO_TERM ? limits.ranges->low : limits.ranges->high;
    num length = num_of(limits.example != NO_TERM ? term_data(ts, limits.example) : 0);
    type_range allowed = limits.length;
    if ((allowed.low != NO_TERM && num_less(length, term_number_value(ts, allowed.low))) ||
        (allowed.high != NO_TERM && num_less(term_number_value(ts, allowed.high), length)))
        limits.example = NO_TERM;
    data_type draft = *scalar;
    draft.limits = arena_copy(&pb->memory, &limits, sizeof limits);
    return type_make(pb, draft, limits.where);
}

bool type_has_label_none(const data_type *t)
{
    return t->kind == TYPE_ENUM && type_find(t, "none") < t->count;
}

static const data_type *common_container(problem_builder *pb, const data_type *a,
                                         const data_type *b, place where)
{
    data_type draft = {.kind = a->kind, .element = type_common(pb, a->element, b->element, where)};
    draft.capacity = a->capacity > b->capacity ? a->capacity : b->capacity;
    draft.key = a->key ? type_common(pb, a->key, b->key, where) : NULL;
    if (!draft.element || (a->key && !draft.key))
        return NULL;
    if (draft.element == a->element && draft.key == a->key && draft.capacity == a->capacity)
        return a;
    return type_make(pb, draft, where);
}

static const data_type *common_optional(problem_builder *pb, const data_type *optional,
                                        const data_type *other, place where)
{
    if (optional->element->kind == TYPE_NOTHING && type_has_label_none(other))
        return other;
    const data_type *element = type_common(pb, optional->element, other, where);
    if (!element || element == optional->element)
        return element ? optional : NULL;
    return type_optional(pb, element, where);
}

/* `b` is of a later kind than `a`. */
static const data_type *common_of_kinds(problem_builder *pb, const data_type *a, const data_type *b,
                                        place where)
{
    if (b->kind == TYPE_OPTIONAL)
        return common_optional(pb, b, a, where);
    if (a->kind == TYPE_OPTIONAL)
        return common_optional(pb, a, b, where);
    if (b->kind == TYPE_UNION)
        return union_common(pb, b, a, where);
    if (a->takes_strings && b->kind == TYPE_STRING)
        return a;
    if (type_is_number(a) && (type_is_number(b) || b->kind == TYPE_DAYS))
        return b->kind == TYPE_DAYS ? a : b;
    if (a->kind == TYPE_ENUM && b->kind == TYPE_LABEL)
        return type_find(a, b->name) < a->count ? a : NULL;
    bool widens = (a->kind == TYPE_DATE && b->kind == TYPE_DATETIME) ||
                  (a->kind == TYPE_DAYS && b->kind == TYPE_SECONDS);
    return widens ? b : NULL;
}

const data_type *type_common(problem_builder *pb, const data_type *a, const data_type *b,
                             place where)
{
    if (a == b || b->kind == TYPE_NOTHING)
        return a;
    if (a->kind == TYPE_NOTHING)
        return b;
    if (a->kind != b->kind)
        return a->kind < b->kind ? common_of_kinds(pb, a, b, where)
                                 : common_of_kinds(pb, b, a, where);
    if (a->element)
        return common_container(pb, a, b, where);
    if (a->kind == TYPE_UNION)
        return union_common(pb, a, b, where);
    if (a->names != b->names || a->kind == TYPE_LABEL)
        return NULL;
    return a->places >= b->places ? a : b;
}
