/* The levels of a place's value: each value if there are few, and else the *classes* into which the
 * schema's keywords cut them. Arrays go by their lengths. */
#include "instances/listing/columns.h"

#include "base/sort.h"
#include "formats/rows/write_datum.h"
#include "formats/schema/known_formats.h"
#include "instances/json_values.h"
#include "instances/listing/scalar_lists.h"

typedef struct {
    claim claim;
    const char *facts; /* in words, after a space; or empty */
} value_class;

typedef struct {
    inspector *inspector;
    place_column *column;
    json_type type;
    vec(value_class) classes;
    text words;
    bool has_unused_tests;
} class_splitter;

predicate place_predicate(inspector *in, const place_column *c, predicate local)
{
    predicate scope = c->scope;
    for (; c->parent; c = c->parent)
        local = predicate_only(in->claims, JSON_OBJECT, claim_has_member(in, c->key, local));
    return predicate_and(in->claims, local, scope);
}

bool place_may_occur(inspector *in, predicate whole)
{
    const instance_question *q = in->question;
    return instances_exist(q->search, predicate_and(in->claims, q->root, whole)) != ANSWER_UNSAT;
}

static uint32_t add_level(inspector *in, place_column *c, place_level level)
{
    if (!place_may_occur(in, level.whole))
        return NO_PLACE_LEVEL;
    level.words = arena_string(&in->data, level.words, strlen(level.words));
    vec_push(in->pool, &c->levels, level);
    return c->levels.count - 1;
}

uint32_t place_column_add(inspector *in, place_column *c, predicate local, const char *words)
{
    return add_level(in, c, (place_level){local, place_predicate(in, c, local), words});
}

uint32_t place_column_add_gap(inspector *in, place_column *c, predicate whole, const char *words)
{
    return add_level(in, c, (place_level){NO_PREDICATE, whole, words});
}

/* ---- Words ---- */

static void write_constant_json(inspector *in, text *out, value v)
{
    datum d = json_of_scalar(&in->data, v);
    datum_write_json(out, &d, false);
}

static const char *text_of_pattern(const json_schema *schema, term regex)
{
    for (uint32_t i = 0; i < schema->node_count; i++)
        for (uint32_t j = 0; j < schema->nodes[i]->keyword_count; j++) {
            const schema_keyword *k = &schema->nodes[i]->keywords[j];
            if (k->kind == KEYWORD_PATTERN && k->regex == regex)
                return k->name;
        }
    return "...";
}

static void write_literal(inspector *in, text *out, const claim_node *atom, bool holds)
{
    if (atom->kind == CLAIM_SIZE) {
        text_format(out, "of length %s %u", holds ? "<=" : ">", atom->count);
    } else if (atom->kind == CLAIM_AT_MOST) {
        text_add(out, holds ? "<= " : "> ");
    } else if (atom->kind == CLAIM_BELOW) {
        text_add(out, holds ? "< " : ">= ");
    } else {
        text_add(out, holds ? "" : "not ");
    }
    if (atom->kind == CLAIM_MATCHES)
        text_format(out, "matching /%s/", text_of_pattern(in->claims->schema, atom->regex));
    else if (atom->kind == CLAIM_FORMAT)
        text_format(out, "of the format %s", atom->format->name);
    else if (atom->kind == CLAIM_MULTIPLE)
        text_add(out, "a multiple of ");
    if (atom->kind == CLAIM_AMONG && atom->count > 1)
        text_format(out, "one of %u listed values", atom->count);
    else if (atom->values)
        write_constant_json(in, out, atom->values[0]);
}

static value_class narrowed(class_splitter *s, value_class wide, claim atom, bool holds)
{
    inspector *in = s->inspector;
    s->words.length = 0;
    text_format(&s->words, "%s%s", wide.facts, *wide.facts ? " and " : " ");
    write_literal(in, &s->words, claim_at(in->claims, atom), holds);
    return (value_class){claim_and(in->claims, wide.claim, holds ? atom : claim_not(atom)),
                         arena_string(&in->data, s->words.bytes, s->words.length)};
}

/* ---- Classes ---- */

static predicate values_of(const class_splitter *s, claim c)
{
    return predicate_only(s->inspector->claims, s->type, c);
}

static bool class_may_occur(class_splitter *s, claim c)
{
    inspector *in = s->inspector;
    return instances_exist(in->question->search, values_of(s, c)) != ANSWER_UNSAT &&
           place_may_occur(in, place_predicate(in, s->column, values_of(s, c)));
}

/* A side that cannot occur is dropped. */
static void split_classes(class_splitter *s, claim atom)
{
    claim_store *st = s->inspector->claims;
    for (uint32_t i = 0, count = s->classes.count; i < count; i++) {
        value_class wide = s->classes.items[i];
        claim inside = claim_and(st, wide.claim, atom);
        claim outside = claim_and(st, wide.claim, claim_not(atom));
        if (!class_may_occur(s, outside)) {
            s->classes.items[i].claim = inside;
        } else if (!class_may_occur(s, inside)) {
            s->classes.items[i].claim = outside;
        } else if (s->classes.count < MOST_COLUMN_VALUES) {
            s->classes.items[i] = narrowed(s, wide, atom, true);
            value_class other = narrowed(s, wide, atom, false);
            vec_push(s->inspector->pool, &s->classes, other);
        } else {
            s->has_unused_tests = true;
        }
    }
}

static void split_by_tests(class_splitter *s)
{
    inspector *in = s->inspector;
    index_vec atoms = {0};
    vec_each (test, &s->column->tests)
        claim_collect_atoms(in, predicate_claim(in->claims, *test, s->type), &atoms);
    for (uint32_t length = 0; s->type == JSON_ARRAY && length < 2; length++)
        vec_push(in->pool, &atoms, claim_size(in->claims, 0, length));
    atoms.count = sort_unique(atoms.items, atoms.count);
    vec_each (atom, &atoms) {
        const claim_node *node = claim_at(in->claims, *atom);
        if (node->kind == CLAIM_AMONG && node->count <= MOST_COLUMN_VALUES) {
            for (uint32_t i = 0; i < node->count; i++)
                split_classes(s, claim_atom(in->claims, (claim_node){CLAIM_AMONG, 1,
                                                                     .values = node->values + i}));
        } else if (node->kind < CLAIM_HINT || node->kind == CLAIM_SIZE) {
            split_classes(s, *atom);
        }
    }
    vec_free(in->pool, &atoms);
}

static void add_class(class_splitter *s, value_class c)
{
    static const char *const nouns[] = {"null", "a Boolean", "a number", "a string", "an array"};
    s->words.length = 0;
    text_format(&s->words, "%s is %s%s", s->column->name, nouns[s->type], c.facts);
    place_column_add(s->inspector, s->column, values_of(s, c.claim), text_string(&s->words));
}

/* ---- Single values ---- */

/* False, with none added, if the classes have too many. */
static bool add_values(class_splitter *s)
{
    inspector *in = s->inspector;
    vec(datum) values = {0};
    vec_each (c, &s->classes) {
        scalar_list *l = scalar_list_new(in, s->type, c->claim, false);
        if (l->is_endless || l->omits_characters || l->is_unproved ||
            num_less(num_of(MOST_COLUMN_VALUES - values.count), l->count)) {
            vec_free(in->pool, &values);
            return false;
        }
        for (int64_t i = 0; i < l->count.top; i++)
            vec_push(in->pool, &values, scalar_list_at(l, (uint64_t)i));
    }
    vec_each (v, &values) {
        s->words.length = 0;
        text_format(&s->words, "%s is ", s->column->name);
        datum_write_json(&s->words, v, false);
        place_column_add(in, s->column, predicate_among(in->claims, v, 1), text_string(&s->words));
    }
    vec_free(in->pool, &values);
    return true;
}

static bool add_lengths(class_splitter *s, claim declared)
{
    claim_store *st = s->inspector->claims;
    if (class_may_occur(s,
                        claim_and(st, declared, claim_size(st, MOST_COLUMN_VALUES, NO_SIZE_LIMIT))))
        return false;
    for (uint32_t length = 0; length < MOST_COLUMN_VALUES; length++) {
        if (!class_may_occur(s, claim_and(st, declared, claim_size(st, length, NO_SIZE_LIMIT))))
            break;
        s->words.length = 0;
        text_format(&s->words, "%s has %u item%s", s->column->name, length, length == 1 ? "" : "s");
        place_column_add(s->inspector, s->column,
                         values_of(s, claim_and(st, declared, claim_size(st, length, length))),
                         text_string(&s->words));
    }
    return true;
}

bool place_column_add_classes(inspector *in, place_column *c, json_type type, claim declared)
{
    class_splitter s = {in, c, type, .words = text_in(in->pool)};
    if (!class_may_occur(&s, declared))
        return true;
    vec_push(in->pool, &s.classes, (value_class){declared, ""});
    if (type == JSON_ARRAY ? !add_lengths(&s, declared) : !add_values(&s)) {
        split_by_tests(&s);
        bool is_narrower = s.classes.items[0].claim != declared;
        if (type == JSON_ARRAY || !is_narrower || !add_values(&s))
            vec_each (each, &s.classes)
                add_class(&s, *each);
    }
    vec_free(in->pool, &s.classes);
    text_free(&s.words);
    return !s.has_unused_tests;
}
