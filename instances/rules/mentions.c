#include "instances/rules/mentions.h"

#include "formats/sonde/token.h"
#include "instances/json_values.h"
#include "terms/strings.h"

enum { FIRST_PLACES = 2, FIRST_ITEMS = 8, FIRST_INNER_ITEMS = 4 };
enum { NULL_BIT = 1 << JSON_NULL, FRACTION_BIT = 1 << JSON_NUMBER };

/* ---- Types ---- */

static uint32_t types_of_value(pool *p, const datum *given)
{
    if (given->kind != DATUM_NUMBER)
        return 1U << json_type_of(given);
    arena scratch = arena_in(p);
    bool is_whole = num_is_int(json_to_scalar(&scratch, given).number);
    arena_free(&scratch);
    return is_whole ? JSON_INTEGER_BIT : JSON_INTEGER_BIT | FRACTION_BIT;
}

uint32_t schema_node_types(pool *p, const schema_node *node)
{
    uint32_t types = EVERY_JSON_TYPE;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_TYPE)
            types &= k->count & FRACTION_BIT ? k->count | JSON_INTEGER_BIT : k->count;
        if (k->kind != KEYWORD_ENUM)
            continue;
        uint32_t listed = 0;
        for (uint32_t at = 0; at < k->count; at++)
            listed |= types_of_value(p, &k->values[at]);
        types &= listed;
    }
    return types;
}

/* For a schema that leaves `type` out. */
static uint32_t types_of_keyword(const schema_keyword *k)
{
    json_type type = keyword_limited_type(k);
    if (type == JSON_NUMBER)
        return JSON_INTEGER_BIT | FRACTION_BIT;
    return type == JSON_TYPE_COUNT ? 0 : 1U << type;
}

static uint32_t find_types(pool *p, const mention *m)
{
    uint32_t allowed = EVERY_JSON_TYPE, stated = 0, implied = 0;
    vec_each (n, &m->nodes) {
        uint32_t own = schema_node_types(p, n->node);
        if (own != EVERY_JSON_TYPE)
            stated |= own;
        if (n->applies != APPLIES_PERHAPS)
            allowed &= n->applies == APPLIES_ALWAYS ? own : own | NULL_BIT;
        for (uint32_t i = 0; own == EVERY_JSON_TYPE && i < n->node->keyword_count; i++)
            implied |= types_of_keyword(&n->node->keywords[i]);
    }
    return allowed & (stated & ~(uint32_t)NULL_BIT ? stated : stated | implied);
}

uint32_t mention_case_count(const mention *m)
{
    uint32_t count = 0;
    for (json_type type = JSON_BOOLEAN; type < JSON_TYPE_COUNT; type++)
        count += mention_allows(m, type);
    return count;
}

json_type mention_case(const mention *m, uint32_t index)
{
    json_type type = JSON_BOOLEAN;
    while (!mention_allows(m, type) || index-- > 0)
        type++;
    return type;
}

/* ---- The nodes that apply ---- */

typedef struct {
    pool *pool;
    mention *into;
    map position; /* by a node's id */
} node_survey;

static applicability weaker(applicability a, applicability b)
{
    return a < b ? a : b;
}

static void add_node(node_survey *v, const schema_node *node, applicability applies);

static void add_choice(node_survey *v, const schema_keyword *k, applicability applies)
{
    uint32_t open = 0;
    for (uint32_t i = 0; i < k->count; i++)
        open += schema_node_types(v->pool, k->branches[i]) != NULL_BIT;
    for (uint32_t i = 0; i < k->count; i++) {
        bool is_only = open == 1 && schema_node_types(v->pool, k->branches[i]) != NULL_BIT;
        add_node(v, k->branches[i],
                 is_only ? weaker(applies, APPLIES_UNLESS_NULL) : APPLIES_PERHAPS);
    }
}

static void add_node(node_survey *v, const schema_node *node, applicability applies)
{
    uint32_t at = node ? map_get(&v->position, node->id) : MAP_NONE;
    if (!node || (at != MAP_NONE && v->into->nodes.items[at].applies >= applies))
        return;
    env_charge(v->pool->env, node->keyword_count + 1);
    if (at == MAP_NONE) {
        map_put(v->pool, &v->position, node->id, v->into->nodes.count);
        vec_push(v->pool, &v->into->nodes, (applied_node){node, applies});
    } else {
        v->into->nodes.items[at].applies = applies;
    }
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *k = &node->keywords[i];
        if (k->kind == KEYWORD_APPLY) {
            add_node(v, k->inner, applies);
        } else if (k->kind == KEYWORD_ANY_OF || k->kind == KEYWORD_ONE_OF) {
            add_choice(v, k, applies);
        } else if (k->kind == KEYWORD_DEPENDENT) {
            add_node(v, k->inner, APPLIES_PERHAPS);
        } else if (k->kind == KEYWORD_IF) {
            add_node(v, k->branches[1], APPLIES_PERHAPS);
            add_node(v, k->branches[2], APPLIES_PERHAPS);
        }
    }
}

static bool names_member(pool *p, const json_schema *schema, const schema_keyword *k,
                         const char *name)
{
    if (k->kind == KEYWORD_PROPERTY)
        return k->name_length == strlen(name) && strcmp(k->name, name) == 0;
    if (k->kind != KEYWORD_PATTERN_PROPERTY || k->regex == NO_TERM)
        return false;
    arena scratch = arena_in(p);
    datum key = {DATUM_STRING, .text = name, .length = (uint32_t)strlen(name)};
    bool matches = regex_matches(&scratch, schema->terms, k->regex, json_to_scalar(&scratch, &key));
    arena_free(&scratch);
    return matches;
}

bool keyword_covers_member(pool *p, const json_schema *schema, const schema_node *node,
                           const schema_keyword *k, const char *name)
{
    if (k->kind != KEYWORD_ADDITIONAL_PROPERTIES)
        return names_member(p, schema, k, name);
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        const schema_keyword *other = &node->keywords[i];
        bool is_opaque = other->kind == KEYWORD_PATTERN_PROPERTY && other->regex == NO_TERM;
        if (is_opaque || names_member(p, schema, other, name))
            return false;
    }
    return true;
}

/* ---- The tree ---- */

static node_survey start_mention(pool *p, const mention *owner, const char *name, place where)
{
    mention *m = pool_make(p, mention);
    text path = text_in(p);
    if (owner)
        text_format(&path, "%s%s", owner->path, !name ? "[]" : *owner->path ? "." : "");
    text_add(&path, name ? name : "");
    *m = (mention){name, text_string(&path), where,
                   .arrays_above = owner ? owner->arrays_above + !name : 0};
    uint32_t items = m->arrays_above == 0   ? FIRST_ITEMS
                     : m->arrays_above == 1 ? FIRST_INNER_ITEMS
                                            : 1;
    for (rule_purpose purpose = 0; purpose < RULE_PURPOSE_COUNT; purpose++)
        m->room[purpose] = (mention_room){.places = FIRST_PLACES, .items = items};
    return (node_survey){.pool = p, .into = m};
}

/* What holds for an object or array holds for its parts, and a null has none. */
static applicability applies_inside(applicability applies)
{
    return applies == APPLIES_PERHAPS ? APPLIES_PERHAPS : APPLIES_ALWAYS;
}

/* Whether some keyword can fail just because a value has the type that its neighbours state. */
static bool may_need_other_types(const mention *m)
{
    vec_each (n, &m->nodes) {
        for (uint32_t i = 0; i < n->node->keyword_count; i++) {
            schema_keyword_kind kind = n->node->keywords[i].kind;
            if (kind == KEYWORD_NOT || kind == KEYWORD_ONE_OF || kind == KEYWORD_IF ||
                kind == KEYWORD_CONTAINS)
                return true;
        }
    }
    return false;
}

static bool states_type(pool *p, const mention *m)
{
    vec_each (n, &m->nodes)
        if (n->applies != APPLIES_PERHAPS && schema_node_types(p, n->node) != EVERY_JSON_TYPE)
            return true;
    return false;
}

/* The items of a tuple share one type. That is too narrow for an item that has none of its own,
 * if the schema may want it to differ from the others. */
static bool has_unlike_item(pool *p, const mention *array)
{
    bool is_tuple = false, has_rest = false, is_picky = may_need_other_types(array);
    vec_each (n, &array->nodes) {
        for (uint32_t i = 0; i < n->node->keyword_count; i++) {
            const schema_keyword *k = &n->node->keywords[i];
            if (k->kind != KEYWORD_ITEMS && k->kind != KEYWORD_PREFIX_ITEM)
                continue;
            is_tuple |= k->kind == KEYWORD_PREFIX_ITEM;
            has_rest |= k->kind == KEYWORD_ITEMS;
            if (k->kind == KEYWORD_ITEMS && k->count == 0)
                continue;
            node_survey own = start_mention(p, array, NULL, array->where);
            add_node(&own, k->inner, APPLIES_ALWAYS);
            if (!states_type(p, own.into) && (is_picky || may_need_other_types(own.into)))
                return true;
        }
    }
    return is_tuple && !has_rest && is_picky;
}

/* Whole numbers stay whole, as `mod` needs them, unless not even a string may be unlike enough. */
static uint32_t types_of_unlike_item(pool *p, const mention *item)
{
    vec_each (n, &item->nodes) {
        for (uint32_t i = 0; i < n->node->keyword_count; i++) {
            const schema_keyword *k = &n->node->keywords[i];
            if (k->kind == KEYWORD_NOT && schema_node_types(p, k->inner) & 1 << JSON_STRING)
                return EVERY_JSON_TYPE;
        }
    }
    return mention_allows(item, JSON_NUMBER) ? EVERY_JSON_TYPE & ~FRACTION_BIT : EVERY_JSON_TYPE;
}

static void add_item(pool *p, mention *m)
{
    enum { DEEPEST_ARRAY = 4 }; /* an array may hold its own like */
    if (!mention_allows(m, JSON_ARRAY) || m->arrays_above >= DEEPEST_ARRAY)
        return;
    node_survey v = start_mention(p, m, NULL, m->where);
    vec_each (n, &m->nodes) {
        for (uint32_t i = 0; i < n->node->keyword_count; i++) {
            const schema_keyword *k = &n->node->keywords[i];
            if (k->kind == KEYWORD_ITEMS && k->count == 0)
                add_node(&v, k->inner, applies_inside(n->applies));
            else if (k->kind == KEYWORD_ITEMS || k->kind == KEYWORD_PREFIX_ITEM)
                add_node(&v, k->inner, APPLIES_PERHAPS);
        }
    }
    v.into->types = find_types(p, v.into);
    if (mention_case_count(v.into) > 0 && !states_type(p, v.into) && has_unlike_item(p, m))
        v.into->types |= types_of_unlike_item(p, v.into);
    add_item(p, v.into);
    if (mention_case_count(v.into) > 0)
        m->item = v.into;
}

mention *mention_root(pool *p, const json_schema *schema)
{
    node_survey v = start_mention(p, NULL, NULL, (place){0});
    mention *m = v.into;
    add_node(&v, schema->root, APPLIES_ALWAYS);
    m->types = find_types(p, m);
    if ((m->types & ~(uint32_t)NULL_BIT) == 1 << JSON_OBJECT)
        m->types = 1 << JSON_OBJECT;
    else
        m->path = "it";
    add_item(p, m);
    return m;
}

property_names mention_property_names(pool *p, const mention *m)
{
    property_names names = {0};
    vec_each (n, &m->nodes)
        for (uint32_t i = 0; i < n->node->keyword_count; i++)
            if (n->node->keywords[i].kind == KEYWORD_PROPERTY)
                vec_push(p, &names, n->node->keywords[i].name);
    return names;
}

uint32_t mention_find_member(const mention *m, const char *name, uint32_t length)
{
    uint32_t i = 0;
    while (i < m->members.count && (strlen(m->members.items[i]->name) != length ||
                                    memcmp(m->members.items[i]->name, name, length) != 0))
        i++;
    return i;
}

static void refuse_unknown_property(pool *p, const mention *owner, const char *name, place where)
{
    property_names names = mention_property_names(p, owner);
    spelling guess = {.word = name};
    const char *longer = NULL;
    vec_each (known, &names) {
        if (strcmp(*known, name) == 0)
            return;
        spelling_consider(&guess, *known);
        if (strncmp(*known, name, strlen(name)) == 0 && strchr("-./: ", (*known)[strlen(name)]))
            longer = *known;
    }
    const char *whose = *owner->path ? owner->path : "the schema";
    if (longer)
        env_fail_at(p->env, FAILURE_INPUT, where,
                    "%s has no property '%s'; did you mean `%s`, with the backquotes?", whose, name,
                    longer);
    if (strcmp(name, "null") == 0)
        guess.best = "none";
    arena words = arena_in(p);
    env_fail_at(p->env, FAILURE_INPUT, where, "%s has no property '%s'%s", whose, name,
                spelling_hint(&guess, &words));
}

void mention_add_member(pool *p, const json_schema *schema, mention *owner, const char *name,
                        place where)
{
    refuse_unknown_property(p, owner, name, where);
    size_t size = strlen(name) + 1;
    node_survey v = start_mention(p, owner, memcpy(pool_alloc(p, size), name, size), where);
    mention *m = v.into;
    m->may_be_absent = true;
    vec_each (n, &owner->nodes) {
        for (uint32_t i = 0; i < n->node->keyword_count; i++) {
            const schema_keyword *k = &n->node->keywords[i];
            if (keyword_covers_member(p, schema, n->node, k, name))
                add_node(&v, k->inner, applies_inside(n->applies));
            if (k->kind == KEYWORD_REQUIRED && n->applies != APPLIES_PERHAPS &&
                k->name_length + 1 == size && strcmp(k->name, name) == 0)
                m->may_be_absent = false;
        }
    }
    m->types = find_types(p, m);
    bool is_limited = false;
    vec_each (n, &m->nodes)
        is_limited |=
            n->applies == APPLIES_ALWAYS && schema_node_types(p, n->node) != EVERY_JSON_TYPE;
    if (mention_case_count(m) == 0 && is_limited)
        env_fail_at(p->env, FAILURE_INPUT, where,
                    "the schema lets %s have no value that a rule could use", m->path);
    if (mention_case_count(m) == 0)
        env_fail_at(p->env, FAILURE_INPUT, where,
                    "the schema gives %s no type that a rule could use; state its \"type\" at %s",
                    m->path, m->nodes.count > 0 ? m->nodes.items[0].node->pointer : "#");
    add_item(p, m);
    vec_push(p, &owner->members, m);
}
