#include "instances/listing/columns.h"

#include "base/sort.h"

enum { MOST_PLACES = 20 * MOST_SCHEMA_COLUMNS };

/* Each question about a level costs time and memory for all the members beside its place. */
enum { MOST_LEVELS_TIMES_MEMBERS = 1 << 20 };

typedef struct {
    inspector *inspector;
    outline_store *outlines;
    const char *const *names;
    uint32_t name_count;
    bool *is_found;             /* by name */
    vec(place_column *) places; /* level by level, from the root */
    place_columns result;
    uint64_t levels_times_members;
    text words;
    const char *first_too_deep, *first_too_many;
} column_finder;

static PRINTF_LIKE(2) const char *phrased(column_finder *f, const char *format, ...)
{
    f->words.length = 0;
    va_list arguments;
    va_start(arguments, format);
    text_format_list(&f->words, format, arguments);
    va_end(arguments);
    return text_string(&f->words);
}

static bool has_room(column_finder *f, const char *name)
{
    if (f->result.columns.count < MOST_SCHEMA_COLUMNS && f->places.count < MOST_PLACES &&
        (f->name_count > 0 || f->levels_times_members < MOST_LEVELS_TIMES_MEMBERS))
        return true;
    if (!f->first_too_many)
        f->first_too_many = name;
    return false;
}

static void offer_column(column_finder *f, place_column *c)
{
    if (c->is_wanted && c->levels.count > 1)
        vec_push(f->inspector->pool, &f->result.columns, c);
}

/* ---- The levels of a place ---- */

static void add_gaps(column_finder *f, place_column *c)
{
    inspector *in = f->inspector;
    claim_store *st = in->claims;
    predicate in_object =
        place_predicate(in, c->parent, predicate_only(st, JSON_OBJECT, CLAIM_TRUE));
    predicate scope = place_scope(in, c);
    c->scope = c->parent->scope;
    if (place_may_occur(in, predicate_and(st, in_object, predicate_not(st, scope))))
        c->scope = predicate_and(st, c->scope, scope);
    predicate has_place = predicate_and(st, in_object, c->scope);
    c->unused = place_column_add_gap(in, c, predicate_not(st, has_place),
                                     phrased(f, "there is no place for %s", c->name));
    claim lacks = claim_not(claim_has_member(in, c->key, PREDICATE_ANY));
    predicate absent = place_predicate(in, c->parent, predicate_only(st, JSON_OBJECT, lacks));
    c->absent = place_column_add_gap(in, c, predicate_and(st, absent, c->scope),
                                     phrased(f, "%s is absent", c->name));
}

/* What no declaration of the place describes is one level. */
static void add_value_levels(column_finder *f, place_column *c)
{
    inspector *in = f->inspector;
    claim_store *st = in->claims;
    predicate declared = c->outline->declarations.count > 0 ? PREDICATE_NONE : PREDICATE_ANY;
    vec_each (id, &c->outline->declarations)
        declared = predicate_or(st, declared, predicate_of_node(st, st->schema->nodes[*id]));
    declared = predicate_and(st, declared, outline_types(f->outlines, c->outline));
    bool uses_all_tests = true;
    for (json_type type = 0; type < JSON_OBJECT; type++)
        uses_all_tests &=
            place_column_add_classes(in, c, type, predicate_claim(st, declared, type));
    if (!uses_all_tests)
        text_format(&f->result.notes, "%s has %d classes, so further tests of it split none\n",
                    c->name, MOST_COLUMN_VALUES);
    if (c->outline->types >> JSON_OBJECT & 1) {
        predicate objects = predicate_only(st, JSON_OBJECT, CLAIM_TRUE);
        c->object = place_column_add(in, c, objects, phrased(f, "%s is an object", c->name));
        declared = predicate_or(st, declared, objects);
    }
    place_column_add(in, c, predicate_not(st, declared),
                     phrased(f, "%s is any other value", c->name));
}

/* ---- Choices ---- */

/* A value counts for the first branch that it meets. */
static void add_choice(column_finder *f, const place_column *owner, const schema_keyword *choice)
{
    inspector *in = f->inspector;
    claim_store *st = in->claims;
    place_column *c = pool_make(in->pool, place_column);
    *c = (place_column){owner->name,
                        owner->parent,
                        owner->key,
                        owner->depth,
                        owner,
                        .absent = NO_PLACE_LEVEL,
                        .object = NO_PLACE_LEVEL,
                        .scope = owner->scope,
                        .is_wanted = true};
    predicate rest = PREDICATE_ANY;
    for (uint32_t i = 0; i < (choice->kind == KEYWORD_IF ? 1 : choice->count); i++) {
        predicate branch = predicate_of_node(st, choice->branches[i]);
        place_column_add(in, c, predicate_and(st, rest, branch),
                         phrased(f, "%s meets %s", c->name, choice->branches[i]->pointer));
        rest = predicate_and(st, rest, predicate_not(st, branch));
    }
    place_column_add(in, c, rest, phrased(f, "%s does not meet %s", c->name, choice->pointer));
    if (c->levels.count < 2)
        return;
    c->unused =
        place_column_add_gap(in, c, predicate_not(st, place_predicate(in, c, PREDICATE_ANY)),
                             phrased(f, "there is no %s", c->name));
    offer_column(f, c);
}

/* Other choices are already told apart by the levels of the value. */
static bool is_among_containers(column_finder *f, const schema_keyword *choice)
{
    claim_store *st = f->inspector->claims;
    for (json_type type = JSON_ARRAY; type < JSON_TYPE_COUNT; type++) {
        uint32_t count = choice->kind == KEYWORD_IF ? 1 : choice->count, possible = 0;
        for (uint32_t i = 0; i < count; i++)
            possible += predicate_claim(st, predicate_of_node(st, choice->branches[i]), type) !=
                        CLAIM_FALSE;
        if (possible > (choice->kind == KEYWORD_IF ? 0 : 1))
            return true;
    }
    return false;
}

/* ---- Places ---- */

/* False if --vars names neither the place, nor one around it, nor one inside it. */
static bool match_names(column_finder *f, place_column *c)
{
    bool leads_to_name = false;
    size_t length = strlen(c->name);
    for (uint32_t i = 0; i < f->name_count; i++) {
        if (strncmp(f->names[i], c->name, length) != 0)
            continue;
        if (f->names[i][length] == '\0')
            c->is_wanted = f->is_found[i] = true;
        leads_to_name |= f->names[i][length] == '.';
    }
    return c->is_wanted || leads_to_name;
}

static void add_place(column_finder *f, place_column draft)
{
    inspector *in = f->inspector;
    place_column *c = pool_make(in->pool, place_column);
    *c = draft;
    c->unused = c->absent = c->object = NO_PLACE_LEVEL;
    vec_push(in->pool, &f->places, c);
    if (c->parent)
        add_gaps(f, c);
    add_value_levels(f, c);
    if (c->parent)
        f->levels_times_members += (uint64_t)c->levels.count * c->parent->outline->keys.count;
    offer_column(f, c);
    bool has_containers = c->outline->types >> JSON_ARRAY != 0;
    vec_each (choice, &c->outline->choices)
        if (c->is_wanted && has_containers && is_among_containers(f, *choice) &&
            has_room(f, c->name))
            add_choice(f, c, *choice);
}

static index_vec tests_of_member(inspector *in, const index_vec *atoms, json_key key)
{
    index_vec tests = {0};
    env_charge(in->env, atoms->count);
    vec_each (atom, atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if ((node->kind == CLAIM_MEMBER && node->key == key) ||
            (node->kind == CLAIM_MEMBERS && inspect_applies_to_key(in, node, key)))
            vec_push(in->pool, &tests, node->inner);
    }
    tests.count = sort_unique(tests.items, tests.count);
    return tests;
}

static bool is_too_deep(const place_column *c)
{
    for (const place_column *above = c->parent; above; above = above->parent)
        if (above->outline == c->outline)
            return true;
    return c->depth >= DEEPEST_COLUMN;
}

static void add_members(column_finder *f, const place_column *parent)
{
    inspector *in = f->inspector;
    index_vec atoms = {0};
    vec_each (test, &parent->tests)
        claim_collect_atoms(in, predicate_claim(in->claims, *test, JSON_OBJECT), &atoms);
    vec_each (key, &parent->outline->keys) {
        const char *name = in->claims->keys.items[*key].text;
        if (parent->parent)
            name = phrased(f, "%s.%s", parent->name, name);
        place_column c = {arena_string(&in->data, name, strlen(name)), parent, *key,
                          parent->depth + 1, .is_wanted = parent->is_wanted};
        if (!match_names(f, &c) || !has_room(f, c.name))
            continue;
        c.outline = outline_of_member(f->outlines, parent->outline, *key);
        c.tests = tests_of_member(in, &atoms, *key);
        add_place(f, c);
    }
    vec_free(in->pool, &atoms);
}

place_columns place_columns_of(inspector *in, const char *const *names, uint32_t name_count)
{
    column_finder f = {in,
                       outlines_new(in),
                       names,
                       name_count,
                       pool_array(in->pool, bool, name_count + 1),
                       .result = {.notes = text_in(in->pool)},
                       .words = text_in(in->pool)};
    place_column root = {"the value", .is_wanted = name_count == 0,
                         .outline = outline_of_node(f.outlines, in->question->schema->root)};
    vec_push(in->pool, &root.tests, in->question->root);
    add_place(&f, root);
    for (uint32_t i = 0; i < f.places.count; i++) {
        const place_column *c = f.places.items[i];
        if (c->object == NO_PLACE_LEVEL || c->outline->keys.count == 0)
            continue;
        if (!c->is_wanted || !is_too_deep(c))
            add_members(&f, c);
        else if (!f.first_too_deep)
            f.first_too_deep = c->name;
    }
    for (uint32_t i = 0; i < name_count && !f.first_too_many; i++)
        if (!f.is_found[i])
            env_fail(in->env, FAILURE_INPUT, "--vars: the schema has no property '%s'", names[i]);
    if (f.first_too_deep)
        text_format(&f.result.notes,
                    "members are no columns beyond depth %d, or where the schema repeats itself, "
                    "as in %s; --vars can name them\n",
                    DEEPEST_COLUMN, f.first_too_deep);
    if (f.first_too_many)
        text_format(&f.result.notes,
                    "only the first %u columns take part, up to %s; --vars can name others\n",
                    f.result.columns.count, f.first_too_many);
    return f.result;
}

/* Null if the instance has no value there. Recursion is on the depth of the place. */
static const datum *value_at(const inspector *in, const place_column *c, const datum *instance)
{
    if (!c->parent)
        return instance;
    const datum *around = value_at(in, c->parent, instance);
    return around ? member_with_key(in, around, c->key) : NULL;
}

uint32_t place_column_level(inspector *in, const place_column *c, const datum *instance)
{
    if (!inspect_predicate(in, c->scope, instance))
        return c->unused;
    const datum *given = value_at(in, c, instance);
    if (!given) {
        const datum *around = value_at(in, c->parent, instance);
        return !c->owner && around && around->kind == DATUM_OBJECT ? c->absent : c->unused;
    }
    for (uint32_t i = 0; i < c->levels.count; i++) {
        predicate local = c->levels.items[i].local;
        if (local != NO_PREDICATE && inspect_predicate(in, local, given))
            return i;
    }
    return NO_PLACE_LEVEL;
}
