/* The type of a mention's variable. Its limits come from the keywords that always apply. */
#include "instances/rules/lowering.h"

#include "formats/patterns/pattern.h"
#include "formats/schema/known_formats.h"
#include "formats/schema/property_names.h"
#include "instances/json_values.h"
#include "terms/builder/union.h"
#include "terms/strings.h"

/* An array that the schema limits to so many items gets room for them all. */
enum { FULL_ARRAY = 24 };

typedef struct {
    const mention *mention;
    applicability least;
    uint32_t node, next;
} keyword_cursor;

static keyword_cursor sure_keywords(const mention *m)
{
    return (keyword_cursor){.mention = m, .least = APPLIES_UNLESS_NULL};
}

static keyword_cursor all_keywords(const mention *m)
{
    return (keyword_cursor){.mention = m, .least = APPLIES_PERHAPS};
}

static const schema_keyword *next_keyword(keyword_cursor *c)
{
    for (; c->node < c->mention->nodes.count; c->node++, c->next = 0) {
        applied_node n = c->mention->nodes.items[c->node];
        if (n.applies >= c->least && c->next < n.node->keyword_count)
            return &n.node->keywords[c->next++];
    }
    return NULL;
}

static const schema_keyword *sure_keyword(const mention *m, schema_keyword_kind kind)
{
    keyword_cursor c = sure_keywords(m);
    const schema_keyword *k = next_keyword(&c);
    while (k && k->kind != kind)
        k = next_keyword(&c);
    return k;
}

typedef struct {
    uint32_t least, most;
} size_limits;

/* The kind of the greatest size follows that of the least. */
static size_limits sure_sizes(const mention *m, schema_keyword_kind of_least)
{
    size_limits size = {0, NO_SIZE_LIMIT};
    keyword_cursor c = sure_keywords(m);
    for (const schema_keyword *k; (k = next_keyword(&c));) {
        if (k->kind == of_least && k->count > size.least)
            size.least = k->count;
        if (k->kind == of_least + 1 && k->count < size.most)
            size.most = k->count;
    }
    return size;
}

static type_range range_of_sizes(term_store *ts, size_limits size)
{
    type_range range = {term_int(ts, size.least), NO_TERM};
    if (size.most != NO_SIZE_LIMIT)
        range.high = term_int(ts, size.most);
    return range;
}

/* ---- Numbers ---- */

uint32_t decimal_places(arena *a, num n)
{
    uint32_t places = 0;
    for (; !num_is_int(n) && places <= TYPE_MAX_PLACES; places++)
        n = num_mul(a, n, num_of(10));
    return places;
}

term units_at_most(problem_builder *pb, const data_type *type, num n, bool is_exclusive)
{
    arena *a = &pb->memory;
    if (type->kind == TYPE_REAL)
        return term_number(pb->terms, SORT_REAL, n);
    num units = num_mul(a, n, power_of_ten(pb, type->places));
    return term_number(pb->terms, SORT_INT,
                       is_exclusive ? num_sub(a, num_ceil(a, units), NUM_ONE)
                                    : num_floor(a, units));
}

term units_at_least(problem_builder *pb, const data_type *type, num n, bool is_exclusive)
{
    return term_neg(pb->terms, units_at_most(pb, type, num_neg(&pb->memory, n), is_exclusive));
}

bool format_ends(lowered_rules *l, const schema_format *format, num *low, num *high)
{
    if (!format_has_ends(format) || l->source->drops_formats)
        return false;
    *low = format_end(&l->builder->memory, format, false);
    *high = format_end(&l->builder->memory, format, true);
    return true;
}

bool mention_has_all_places(const mention *m, rule_purpose purpose)
{
    return !(m->types & 1 << JSON_NUMBER) || sure_keyword(m, KEYWORD_MULTIPLE_OF) ||
           sure_keyword(m, KEYWORD_ENUM) || m->room[purpose].places > TYPE_MAX_PLACES;
}

static uint32_t more_places(arena *a, uint32_t places, num n)
{
    uint32_t own = decimal_places(a, n);
    return own > places ? own : places;
}

/* Enough for each number that the schema names. */
static uint32_t number_places(lowered_rules *l, const mention *m)
{
    arena *a = &l->builder->memory;
    const schema_keyword *step = sure_keyword(m, KEYWORD_MULTIPLE_OF);
    if (!(m->types & 1 << JSON_NUMBER))
        return 0;
    if (step)
        return decimal_places(a, step->number);
    uint32_t places = sure_keyword(m, KEYWORD_ENUM) ? 0 : m->room[l->purpose].places;
    keyword_cursor c = all_keywords(m);
    for (const schema_keyword *k; (k = next_keyword(&c));) {
        if (k->kind >= KEYWORD_MINIMUM && k->kind <= KEYWORD_MULTIPLE_OF)
            places = more_places(a, places, k->number);
        for (uint32_t i = 0; k->kind == KEYWORD_ENUM && i < k->count; i++)
            if (k->values[i].kind == DATUM_NUMBER)
                places = more_places(a, places, json_to_scalar(a, &k->values[i]).number);
    }
    return places;
}

static void tighten_end(term_store *ts, term *end, term other, bool is_upper)
{
    if (*end == NO_TERM || (is_upper ? term_lt : term_gt)(ts, other, *end) == TRUE_TERM)
        *end = other;
}

static const data_type *number_type(lowered_rules *l, const mention *m)
{
    problem_builder *pb = l->builder;
    const data_type *type = type_decimal(pb, number_places(l, m));
    type_range range = {NO_TERM, NO_TERM};
    keyword_cursor c = sure_keywords(m);
    for (const schema_keyword *k; (k = next_keyword(&c));) {
        num low = k->number, high = k->number;
        bool has_both = k->kind == KEYWORD_FORMAT && format_ends(l, k->format, &low, &high);
        if (has_both || k->kind == KEYWORD_MINIMUM)
            tighten_end(pb->terms, &range.low, units_at_least(pb, type, low, k->is_exclusive),
                        false);
        if (has_both || k->kind == KEYWORD_MAXIMUM)
            tighten_end(pb->terms, &range.high, units_at_most(pb, type, high, k->is_exclusive),
                        true);
    }
    bool is_empty = range.low != NO_TERM && range.high != NO_TERM &&
                    term_lt(pb->terms, range.high, range.low) == TRUE_TERM;
    if (is_empty || type->kind == TYPE_REAL || (range.low == NO_TERM && range.high == NO_TERM))
        return type;
    type_limits limits = {arena_copy(&pb->memory, &range, sizeof range), 1,
                          .text = " in the schema's range", .where = m->where};
    return type_limited(pb, type, limits);
}

/* ---- Strings ---- */

static const schema_keyword *own_keyword(const schema_node *node, schema_keyword_kind kind)
{
    for (uint32_t i = 0; i < node->keyword_count; i++)
        if (node->keywords[i].kind == kind)
            return &node->keywords[i];
    return NULL;
}

/* A keyword of this kind that is sure to apply, or else one from each node that states strings. */
static schema_keyword_vec keywords_of_all_strings(pool *p, const mention *m,
                                                  schema_keyword_kind kind)
{
    schema_keyword_vec found = {0};
    if (sure_keyword(m, kind)) {
        vec_push(p, &found, sure_keyword(m, kind));
        return found;
    }
    vec_each (n, &m->nodes) {
        uint32_t types = schema_node_types(p, n->node);
        if (types == EVERY_JSON_TYPE || !(types & 1 << JSON_STRING))
            continue;
        if (!own_keyword(n->node, kind))
            return (schema_keyword_vec){0};
        vec_push(p, &found, own_keyword(n->node, kind));
    }
    return found;
}

static bool has_same_labels(const data_type *type, const name_list *labels)
{
    bool is_same = type->count == labels->names.count;
    for (uint32_t i = 0; is_same && i < type->count; i++)
        is_same = strcmp(type->names[i], labels->names.items[i]) == 0;
    return is_same;
}

/* Null unless the schema lists the strings. Equal lists are one type, so that they compare. */
static const data_type *label_type(lowered_rules *l, const mention *m)
{
    schema_keyword_vec lists = keywords_of_all_strings(l->pool, m, KEYWORD_ENUM);
    name_list labels = {.has_quoted = true};
    vec_each (k, &lists) {
        for (const datum *label = (*k)->values; label < (*k)->values + (*k)->count; label++) {
            if (label->kind != DATUM_STRING || name_list_has(&labels, label->text))
                continue;
            if (strlen(label->text) != label->length)
                return NULL;
            name_list_add(l->builder, &labels, label->text, m->where);
        }
    }
    if (labels.names.count == 0)
        return NULL;
    vec_each (known, &l->enums)
        if (has_same_labels(*known, &labels))
            return *known;
    const data_type *type = type_enum(l->builder, m->path, labels, m->where);
    vec_push(l->pool, &l->enums, type);
    return type;
}

static uint32_t places_in_time(const datum *spelled)
{
    const char *point = spelled->kind == DATUM_STRING ? strchr(spelled->text, '.') : NULL;
    return point ? (uint32_t)strspn(point + 1, "0123456789") : 0;
}

/* The fewest with which the pattern matches an ordinary time, or else 0. */
static uint32_t places_for_pattern(lowered_rules *l, term regex, bool has_date)
{
    problem_builder *pb = l->builder;
    for (uint32_t places = 0; places <= TYPE_MAX_SECOND_PLACES; places++) {
        const char *time = builder_format(pb, "%s10:30:15%.*sZ", has_date ? "2024-01-15T" : "",
                                          places > 0 ? (int)places + 1 : 0, ".123456789");
        datum spelled = {DATUM_STRING, .text = time, .length = (uint32_t)strlen(time)};
        if (regex_matches(&pb->memory, pb->terms, regex, json_to_scalar(&pb->memory, &spelled)))
            return places;
    }
    return 0;
}

/* Enough for each time that the schema lists, and for a pattern that asks for a fraction. */
static uint32_t second_places(lowered_rules *l, const mention *m, bool has_date)
{
    uint32_t places = m->room[l->purpose].second_places;
    keyword_cursor c = all_keywords(m);
    for (const schema_keyword *k; (k = next_keyword(&c));) {
        uint32_t own = 0;
        if (k->kind == KEYWORD_PATTERN && k->regex != NO_TERM)
            own = places_for_pattern(l, k->regex, has_date);
        for (uint32_t i = 0; k->kind == KEYWORD_ENUM && i < k->count; i++)
            if (places_in_time(&k->values[i]) > own)
                own = places_in_time(&k->values[i]);
        if (own > places)
            places = own;
    }
    return places < TYPE_MAX_SECOND_PLACES ? places : TYPE_MAX_SECOND_PLACES;
}

/* Null unless each string is a date, or each a time, or each both. */
static const data_type *moment_type(lowered_rules *l, const mention *m)
{
    static const char *const names[] = {"date", "time", "date-time"};
    schema_keyword_vec formats = keywords_of_all_strings(l->pool, m, KEYWORD_FORMAT);
    for (uint32_t i = 0; i < 3 && formats.count > 0; i++) {
        bool fits = true;
        vec_each (k, &formats)
            fits &= strcmp((*k)->format->name, names[i]) == 0;
        if (fits)
            return type_timed(l->builder, TYPE_DATE + i, i == 0 ? 0 : second_places(l, m, i == 2));
    }
    return NULL;
}

typedef struct {
    term_store *terms;
    term strings;
} typical_strings;

static term strings_of_pattern(lowered_rules *l, const char *pattern)
{
    term known = map_get(&l->patterns, (uintptr_t)pattern);
    if (known != MAP_NONE)
        return known;
    pattern_options options = {.dialect = DIALECT_ECMASCRIPT, .dot_matches_all = true};
    term read =
        pattern_read(l->problem.terms, scanner_of_utf8(pattern, strlen(pattern)), options).regex;
    map_put(l->pool, &l->patterns, (uintptr_t)pattern, read);
    return read;
}

term format_strings(lowered_rules *l, const mention *m, const schema_format *format)
{
    if (format->type != JSON_STRING || !format->certain || l->source->drops_formats)
        return NO_TERM;
    bool is_wide = format->possible && m->room[l->purpose].has_rare_forms;
    return strings_of_pattern(l, is_wide ? format->possible : format->certain);
}

bool mention_has_all_forms(const mention *m, rule_purpose purpose)
{
    keyword_cursor c = all_keywords(m);
    for (const schema_keyword *k; (k = next_keyword(&c));)
        if (k->kind == KEYWORD_FORMAT && k->format->possible)
            return m->room[purpose].has_rare_forms;
    return true;
}

static term lower_typical(const type_clause *clause, const data_type *type, const term *parts,
                          const char *path, const char **words)
{
    (void)type;
    (void)path;
    const typical_strings *typical = clause->closure;
    *words = clause->name;
    return term_in_regex(typical->terms, *parts, typical->strings);
}

static const data_type *with_typical_strings(lowered_rules *l, const mention *m,
                                             const data_type *type, const char *pattern)
{
    arena *a = &l->builder->memory;
    typical_strings typical = {l->problem.terms, strings_of_pattern(l, pattern)};
    type_clause clause = {lower_typical, arena_copy(a, &typical, sizeof typical), "format",
                          .is_typical = true, .where = m->where};
    data_type draft = *type;
    draft.clauses = arena_copy(a, &clause, sizeof clause);
    return type_make(l->builder, draft, m->where);
}

static const data_type *string_type(lowered_rules *l, const mention *m)
{
    term_store *ts = l->problem.terms;
    const data_type *special = moment_type(l, m);
    special = special ? special : label_type(l, m);
    if (special)
        return special;
    size_limits size = sure_sizes(m, KEYWORD_MIN_LENGTH);
    const schema_keyword *format =
        l->source->drops_formats ? NULL : sure_keyword(m, KEYWORD_FORMAT);
    if (format && format->format->longest > 0 && format->format->longest < size.most)
        size.most = format->format->longest;
    type_limits limits = {.length = range_of_sizes(ts, size), .where = m->where};
    limits.text = " as the schema limits it";
    keyword_cursor c = sure_keywords(m);
    for (const schema_keyword *k; (k = next_keyword(&c));) {
        term strings = k->kind == KEYWORD_PATTERN  ? k->regex
                       : k->kind == KEYWORD_FORMAT ? format_strings(l, m, k->format)
                                                   : NO_TERM;
        if (strings != NO_TERM && limits.pattern != NO_TERM)
            strings = term_regex_op(ts, REGEX_INTERSECTION, (term[]){limits.pattern, strings}, 2);
        if (strings != NO_TERM)
            limits.pattern = strings;
    }
    if (size.least == 0)
        limits.length.low = NO_TERM;
    if (limits.pattern == NO_TERM)
        limits.example = builder_string(l->builder, "");
    const data_type *type = type_limited(l->builder, type_plain(TYPE_STRING), limits);
    if (l->purpose == FOR_JUDGING || !format || !format->format->typical)
        return type;
    return with_typical_strings(l, m, type, format->format->typical);
}

/* ---- Arrays and objects ---- */

static uint32_t array_capacity(const mention *m, rule_purpose purpose)
{
    size_limits size = sure_sizes(m, KEYWORD_MIN_ITEMS);
    uint64_t capacity = (uint64_t)size.least + m->room[purpose].items;
    if (purpose == FOR_MAKING && (size.most <= FULL_ARRAY || size.most < capacity))
        capacity = size.most;
    return capacity < TYPE_MAX_WIDTH ? (uint32_t)capacity : TYPE_MAX_WIDTH;
}

bool mention_has_all_items(const mention *m, rule_purpose purpose)
{
    return array_capacity(m, purpose) >= sure_sizes(m, KEYWORD_MIN_ITEMS).most;
}

static const data_type *record_type(lowered_rules *l, const mention *m, const char *name)
{
    problem_builder *pb = l->builder;
    uint32_t count = m ? m->members.count : 0;
    const data_type **members = arena_array(&pb->memory, const data_type *, count + 1);
    name_list names = {0};
    for (uint32_t i = 0; i < count; i++) {
        name_list_add(pb, &names, m->members.items[i]->name, m->members.items[i]->where);
        members[i] = mention_type(l, m->members.items[i]);
    }
    if (l->marks_rest) {
        name_list_add(pb, &names, REST_OF_OBJECT, pb->latest);
        members[count] = type_plain(TYPE_BOOL);
    }
    return type_record(pb, name, names, members, m ? m->where : pb->latest);
}

static const data_type *array_type(lowered_rules *l, const mention *m)
{
    problem_builder *pb = l->builder;
    type_range size = range_of_sizes(pb->terms, sure_sizes(m, KEYWORD_MIN_ITEMS));
    type_limits limits = {arena_copy(&pb->memory, &size, sizeof size), 1,
                          .text = "the schema's range", .where = m->where};
    data_type draft = {TYPE_LIST, .capacity = array_capacity(m, l->purpose)};
    draft.element =
        m->item ? mention_type(l, m->item) : record_type(l, NULL, "an item with no type");
    draft.limits = arena_copy(&pb->memory, &limits, sizeof limits);
    return type_make(pb, draft, m->where);
}

const data_type *mention_type(lowered_rules *l, const mention *m)
{
    problem_builder *pb = l->builder;
    union_case cases[JSON_TYPE_COUNT] = {0};
    uint32_t count = mention_case_count(m);
    for (uint32_t i = 0; i < count; i++) {
        json_type type = mention_case(m, i);
        cases[i].type = type == JSON_BOOLEAN  ? type_plain(TYPE_BOOL)
                        : type == JSON_NUMBER ? number_type(l, m)
                        : type == JSON_STRING ? string_type(l, m)
                        : type == JSON_ARRAY  ? array_type(l, m)
                                              : record_type(l, m, m->path);
    }
    const data_type *type = count == 1 ? cases->type : type_union(pb, cases, count, m->where);
    if (m->may_be_absent)
        return type_omissible(pb, type, m->where);
    return mention_allows(m, JSON_NULL) ? type_optional(pb, type, m->where) : type;
}
