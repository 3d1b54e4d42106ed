/* The goals of a site that fails: the ways in which each keyword can be broken, as narrowly as
 * possible. Keywords that only lead to other nodes are broken at the sites of those.
 */
#include "instances/edges/internal.h"

#include "formats/schema/known_formats.h"

enum {
    PARTS_WITH_ALL_TYPES = 64, /* the later ones get null and the likeliest wrong type */
    LABELS_WITH_NEAR_MISSES = 3,
};

static predicate only(const goal_draft *m, json_type type, claim c)
{
    return predicate_only(m->walk->claims, type, c);
}

static claim multiple_of(const goal_draft *m, num n)
{
    return claim_on_number(m->walk->claims, CLAIM_MULTIPLE, n);
}

static predicate the_string(const goal_draft *m, const char *bytes, size_t length)
{
    datum d = {.kind = DATUM_STRING, .length = (uint32_t)length};
    d.text = arena_string(&m->walk->data, bytes, length);
    return predicate_among(m->walk->claims, &d, 1);
}

/* A value of this type that the whole node accepts. */
static bool valid_example(const goal_draft *m, json_type type, datum *found)
{
    claim_store *st = m->walk->claims;
    predicate node = predicate_of_node(st, m->site->node);
    return edge_example(m->walk, predicate_and(st, node, only(m, type, CLAIM_TRUE)), found);
}

/* ---- Bounds ---- */

static void break_bound(const goal_draft *m, keyword_bound b)
{
    static const char *const words[JSON_TYPE_COUNT][2] = {
        [JSON_NUMBER] = {"is too high", "is too low"},
        [JSON_STRING] = {"is too long", "is too short"},
        [JSON_ARRAY] = {"has too many items", "has too few items"},
        [JSON_OBJECT] = {"has too many members", "has too few members"},
    };
    edge_walk *w = m->walk;
    bool upward = !b.is_lower, is_strict = !b.is_exclusive;
    if (b.type != JSON_NUMBER && b.is_lower && num_is_zero(b.limit))
        return;
    predicate base = schema_goal_base(w, m->site, m->index);
    scale_point past = scale_nearest(w, m->site, base, b.type, b.limit, upward, is_strict);
    if (past.values == PREDICATE_NONE && !past.is_too_large) {
        const schema_keyword *type = schema_site_keyword(m->site, KEYWORD_TYPE);
        predicate within = PREDICATE_ANY;
        if (type && !(type->count & 1U << JSON_NUMBER))
            within = predicate_where(w->claims, JSON_NUMBER, multiple_of(m, NUM_ONE));
        past = scale_nearest(w, NULL, within, b.type, b.limit, upward, is_strict);
    }
    if (past.is_too_large) {
        w->tally.skipped++;
        return;
    }
    schema_goal *g = goal_add(m, AIM_FALLBACK, past.values, words[b.type][b.is_lower]);
    g->wide = PREDICATE_ANY;
    g->is_unproved = !past.is_exact;
}

/* ---- Types ---- */

/* The wrong type that a lenient validator would convert. */
static json_type likeliest_wrong_type(uint32_t types)
{
    static const json_type order[] = {JSON_STRING,  JSON_NUMBER, JSON_ARRAY,
                                      JSON_BOOLEAN, JSON_OBJECT, JSON_NULL};
    if (number_is_allowed(types))
        types |= 1U << JSON_NUMBER;
    size_t i = 0;
    while (i + 1 < sizeof order / sizeof *order && types & 1U << order[i])
        i++;
    return order[i];
}

static void add_wrong_type(const goal_draft *m, json_type type, aim_rank rank)
{
    uint32_t types = m->keyword->count;
    predicate any = only(m, type, CLAIM_TRUE);
    json_type quoted = number_is_allowed(types) ? JSON_NUMBER : JSON_BOOLEAN;
    schema_goal *g = goal_add(m, rank, any, edge_words(m->walk, "is %s", json_type_in_words(type)));
    datum valid;
    if (type == JSON_STRING && (quoted == JSON_NUMBER || types & 1U << quoted) &&
        valid_example(m, quoted, &valid)) {
        g->narrow = the_string(m, valid.text, valid.length);
        g->wide = any;
    }
}

/* Null only if nothing else meets the node. */
static predicate plain_values_of(const goal_draft *m, const schema_node *node)
{
    claim_store *st = m->walk->claims;
    predicate all = predicate_of_node(st, node);
    predicate plain = predicate_and(st, all, predicate_where(st, JSON_NULL, CLAIM_FALSE));
    return edge_exists(m->walk, plain) ? plain : all;
}

static void break_type(const goal_draft *m)
{
    uint32_t types = m->keyword->count;
    if (types == 0) {
        bool is_part = m->site->owner->parent && !m->site->condition;
        schema_goal *g =
            goal_add(m, AIM_FALLBACK, only(m, JSON_STRING, CLAIM_TRUE),
                     is_part ? "is not allowed" : "meets a schema that allows nothing");
        g->wide = PREDICATE_ANY;
        if (m->keyword->withheld)
            g->narrow = plain_values_of(m, m->keyword->withheld);
        return;
    }
    json_type likeliest = likeliest_wrong_type(types);
    if (!m->site->is_brief && !m->site->condition) {
        /* Null is too common a slip to leave out where it must break `enum` as well. */
        bool is_listed = schema_site_keyword(m->site, KEYWORD_ENUM) != NULL;
        bool has_all = m->walk->types_broken++ < PARTS_WITH_ALL_TYPES;
        for (json_type type = 0; type < JSON_TYPE_COUNT; type++) {
            bool is_wrong = type == JSON_NUMBER ? !number_is_allowed(types) : !(types & 1U << type);
            if (is_wrong && (has_all || type == JSON_NULL || type == likeliest))
                add_wrong_type(m, type, is_listed && type == JSON_NULL ? AIM_NEEDED : AIM_EXTRA);
        }
    }
    if (!m->site->is_brief && types & JSON_INTEGER_BIT) {
        claim half = multiple_of(m, num_fraction(&m->walk->data, 1, 2));
        goal_add(m, AIM_EXTRA, only(m, JSON_NUMBER, half), "is not a whole number")->wide =
            only(m, JSON_NUMBER, CLAIM_TRUE);
    }
    add_wrong_type(m, likeliest, AIM_FALLBACK);
    vec_last(m->goals).wide = PREDICATE_ANY;
    vec_last(m->goals).words = edge_words(m->walk, "%s has the wrong type", m->site->name);
}

/* ---- Labels and formats ---- */

static void add_misspelling(const goal_draft *m, const text *wrong, const datum *right)
{
    edge_walk *w = m->walk;
    datum d = {.kind = DATUM_STRING, .text = wrong->bytes, .length = (uint32_t)wrong->length};
    const char *said = value_in_words(w, &d), *meant = value_in_words(w, right);
    goal_add(m, AIM_EXTRA, the_string(m, wrong->bytes, wrong->length),
             edge_words(w, "is %s instead of %s", said, meant));
}

/* With a character more, with one less, and with its first letter in the other case. */
static void add_misspellings(const goal_draft *m, const datum *right, bool has_all)
{
    text wrong = text_in(m->walk->pool);
    text_add_bytes(&wrong, right->text, right->length);
    text_add_char(&wrong, 'x');
    add_misspelling(m, &wrong, right);
    wrong.length--;
    for (size_t i = 0; has_all && i < wrong.length; i++) {
        char lower = (char)(wrong.bytes[i] | ('a' - 'A'));
        if (lower >= 'a' && lower <= 'z') {
            wrong.bytes[i] ^= 'a' - 'A';
            add_misspelling(m, &wrong, right);
            wrong.bytes[i] ^= 'a' - 'A';
            break;
        }
    }
    if (has_all && wrong.length > 0) {
        do
            wrong.length--;
        while (wrong.length > 0 && (wrong.bytes[wrong.length] & 0xc0) == 0x80);
        add_misspelling(m, &wrong, right);
    }
    text_free(&wrong);
}

static void add_neighbours(const goal_draft *m, const datum *label)
{
    edge_walk *w = m->walk;
    num n = json_to_scalar(&w->data, label).number;
    for (int step = -1; step <= 1; step += 2)
        goal_add(m, AIM_EXTRA, scale_exactly(w, JSON_NUMBER, num_add(&w->data, n, num_of(step))),
                 edge_words(w, "is one %s than %s", step < 0 ? "less" : "more", label->text));
}

static void break_enum(const goal_draft *m)
{
    const schema_keyword *k = m->keyword;
    for (uint32_t i = 0; i < k->count && !m->site->is_brief; i++) {
        if (i + 1 >= LABELS_WITH_NEAR_MISSES && i + 1 < k->count)
            continue;
        if (k->values[i].kind == DATUM_STRING)
            add_misspellings(m, &k->values[i], i == 0);
        else if (k->values[i].kind == DATUM_NUMBER)
            add_neighbours(m, &k->values[i]);
    }
    if (!m->site->is_brief)
        goal_add(m, AIM_EXTRA, only(m, JSON_NULL, CLAIM_TRUE), "is null");
    json_type type = k->count > 0 ? json_type_of(&k->values[0]) : JSON_STRING;
    schema_goal *g = goal_add(m, AIM_FALLBACK, only(m, type, CLAIM_TRUE), "is no allowed value");
    g->wide = PREDICATE_ANY;
}

static void break_format(const goal_draft *m)
{
    const schema_format *format = m->keyword->format;
    if (!m->walk->question->schema->asserts_formats) {
        m->walk->skips_formats = true;
        return;
    }
    goals_of_format_slips(m);
    goals_of_format_width(m);
    datum valid;
    if (format->type == JSON_STRING && valid_example(m, JSON_STRING, &valid))
        add_misspellings(m, &valid, true);
    goal_add(m, AIM_NEEDED, PREDICATE_ANY,
             edge_words(m->walk, "does not have the format %s", format->name));
}

/* ---- The other keywords ---- */

/* Each way is a multiple of a step that a slip might have. */
static void break_multiple(const goal_draft *m)
{
    edge_walk *w = m->walk;
    num step = m->keyword->number;
    num half = num_div(&w->data, step, num_of(2));
    goal_add(m, AIM_EXTRA, only(m, JSON_NUMBER, multiple_of(m, half)),
             "is halfway between two multiples");
    num unit = num_div(&w->data, NUM_ONE, num_denominator(&w->data, step));
    if (num_equal(unit, step))
        unit = num_div(&w->data, step, num_of(10));
    claim near = claim_and(w->claims, multiple_of(m, unit), claim_not(multiple_of(m, half)));
    goal_add(m, AIM_EXTRA, only(m, JSON_NUMBER, near), "is not a multiple of its step");
    goal_add(m, AIM_FALLBACK, PREDICATE_ANY, "is not a multiple of its step");
}

static void break_count(const goal_draft *m, uint32_t count, const char *way, aim_rank rank)
{
    edge_walk *w = m->walk;
    if (count > LARGEST_EDGE_COLLECTION)
        w->tally.skipped++;
    else
        goal_add(m, rank, containing_exactly(m, count),
                 edge_words(w, "has too %s items that meet %s", way, m->keyword->inner->pointer));
}

static void break_contains(const goal_draft *m)
{
    const schema_keyword *k = m->keyword;
    if (k->count > 0)
        break_count(m, k->count - 1, "few", AIM_FALLBACK);
    if (k->most != NO_SIZE_LIMIT)
        break_count(m, k->most + 1, "many", AIM_NEEDED);
}

static void break_choice(const goal_draft *m)
{
    claim_store *st = m->walk->claims;
    const schema_keyword *k = m->keyword;
    predicate *failures = arena_array(&m->walk->data, predicate, k->count + 1);
    for (uint32_t i = 0; i < k->count; i++)
        failures[i] = predicate_not(st, predicate_of_node(st, k->branches[i]));
    goal_add(m, AIM_FALLBACK, edge_all(m->walk, failures, k->count), "meets no branch");
    if (k->kind == KEYWORD_ONE_OF)
        goals_of_branch_pairs(m);
}

static void break_required(const goal_draft *m)
{
    edge_walk *w = m->walk;
    const char *name = member_in_words(w, m->site, m->keyword->name, m->keyword->name_length);
    const char *words = edge_words(w, "%s is missing", name);
    if (m->site->parent && keyword_into(m->site)->kind == KEYWORD_DEPENDENT) {
        const schema_keyword *cause = keyword_into(m->site);
        words = edge_words(w, "%s, but %s is given", words,
                           member_in_words(w, m->site, cause->name, cause->name_length));
    }
    goal_add(m, AIM_FALLBACK, PREDICATE_ANY, "")->words = words;
}

/* For a brief site: `type`, or else the first that leads to no other node. */
static uint32_t plainest_keyword(const schema_node *node)
{
    uint32_t first = NO_OWN_KEYWORD;
    for (uint32_t i = 0; i < node->keyword_count; i++) {
        if (node->keywords[i].kind == KEYWORD_TYPE)
            return i;
        if (first == NO_OWN_KEYWORD && !node->keywords[i].inner)
            first = i;
    }
    return first;
}

void failing_goals(const goal_draft *m)
{
    const schema_keyword *k = m->keyword;
    keyword_bound bound;
    if (m->site->is_brief && m->index != plainest_keyword(m->site->node))
        return;
    if (bound_of_keyword(k, &bound)) {
        break_bound(m, bound);
        return;
    }
    switch (k->kind) {
    case KEYWORD_TYPE:
        break_type(m);
        break;
    case KEYWORD_ENUM:
        break_enum(m);
        break;
    case KEYWORD_MULTIPLE_OF:
        break_multiple(m);
        break;
    case KEYWORD_PATTERN:
        goals_of_pattern(m);
        break;
    case KEYWORD_FORMAT:
        break_format(m);
        break;
    case KEYWORD_UNIQUE_ITEMS:
        goal_add(m, AIM_FALLBACK, PREDICATE_ANY, "has two equal items");
        break;
    case KEYWORD_CONTAINS:
        break_contains(m);
        break;
    case KEYWORD_REQUIRED:
        break_required(m);
        break;
    case KEYWORD_ANY_OF:
    case KEYWORD_ONE_OF:
        break_choice(m);
        break;
    case KEYWORD_NOT:
        goal_add(m, AIM_FALLBACK, PREDICATE_ANY, "is of the forbidden kind");
        break;
    default:
        break;
    }
}
