/* The goals of a site that holds: values that a validator with one slip would refuse. */
#include "instances/edges/internal.h"

#include "formats/schema/known_formats.h"

static predicate only(const goal_draft *m, json_type type, claim c)
{
    return predicate_only(m->walk->claims, type, c);
}

static predicate both(const goal_draft *m, predicate a, predicate b)
{
    return predicate_and(m->walk->claims, a, b);
}

static claim multiple_of(const goal_draft *m, num n)
{
    return claim_on_number(m->walk->claims, CLAIM_MULTIPLE, n);
}

static bool has_keyword(const goal_draft *m, schema_keyword_kind kind)
{
    return schema_site_keyword(m->site, kind) != NULL;
}

/* A server checks a format even where the draft calls it an annotation, so edges keep to it. */
static predicate with_format(const goal_draft *m)
{
    claim_store *st = m->walk->claims;
    const schema_keyword *k = schema_site_keyword(m->site, KEYWORD_FORMAT);
    if (!k || (k->format->bits > 0 && !format_has_ends(k->format)))
        return PREDICATE_ANY;
    claim has_it = claim_atom(st, (claim_node){.kind = CLAIM_FORMAT, .format = k->format});
    predicate p = predicate_where(st, k->format->type, has_it);
    predicate of_type = only(m, k->format->type, has_it);
    of_type = both(m, predicate_of_node(st, m->site->node), of_type);
    return schema_site_check(m->walk, m->site, of_type) == ANSWER_SAT ? p : PREDICATE_ANY;
}

/* ---- Bounds ---- */

static const char *end_in_words(keyword_bound b)
{
    static const char *const words[JSON_TYPE_COUNT][2] = {
        [JSON_NUMBER] = {"greatest", "least"},
        [JSON_STRING] = {"longest", "shortest"},
        [JSON_ARRAY] = {"longest", "shortest"},
        [JSON_OBJECT] = {"largest", "smallest"},
    };
    return words[b.type][b.is_lower];
}

/* A validator may count bytes, or units of UTF-16, in place of characters. */
static void add_wide_characters(const goal_draft *m, predicate longest)
{
    claim_store *st = m->walk->claims;
    if (has_keyword(m, KEYWORD_PATTERN) || has_keyword(m, KEYWORD_FORMAT) ||
        m->walk->env->options.alphabet == REPERTOIRE_ASCII)
        return;
    claim_node wide = {.kind = CLAIM_MATCHES, .regex = strings_beyond_ascii(st->terms, true)};
    goal_add(m, AIM_EXTRA, both(m, longest, only(m, JSON_STRING, claim_atom(st, wide))),
             "at its longest, and not ASCII");
}

static void add_end(const goal_draft *m, keyword_bound b, aim_rank rank, predicate format)
{
    enum { LONGEST_WIDE_STRING = 1024 };
    edge_walk *w = m->walk;
    predicate within = both(m, predicate_of_node(w->claims, m->site->node), format);
    scale_point end =
        scale_nearest(w, m->site, within, b.type, b.limit, b.is_lower, b.is_exclusive);
    if (end.is_too_large) {
        w->tally.skipped++;
        return;
    }
    /* The shortest string of a format, such as the address a@b, is one that servers refuse. */
    if (b.type == JSON_STRING && b.is_lower && format != PREDICATE_ANY && end.is_exact &&
        !num_equal(end.at, b.limit))
        return;
    const char *words = edge_words(w,
                                   end.is_exact || end.values == PREDICATE_NONE
                                       ? "at its %s"
                                       : "as near its %s as could be found",
                                   end_in_words(b));
    goal_add(m, rank, end.values, words)->is_unproved = !end.is_exact;
    if (!end.is_exact)
        return;
    scale_point next = scale_nearest(w, m->site, within, b.type, end.at, b.is_lower, true);
    if (next.is_exact)
        goal_add(m, AIM_EXTRA, next.values, edge_words(w, "next to its %s", end_in_words(b)));
    if (b.type == JSON_STRING && !b.is_lower && end.at.top <= LONGEST_WIDE_STRING)
        add_wide_characters(m, end.values);
}

/* ---- Types, with the edges that no keyword declares ---- */

static void add_value(const goal_draft *m, aim_rank rank, const datum *d)
{
    goal_add(m, rank, predicate_among(m->walk->claims, d, 1),
             edge_words(m->walk, "is %s", value_in_words(m->walk, d)));
}

static void add_booleans(const goal_draft *m)
{
    for (int i = 0; i < 2; i++) {
        datum d = json_of_scalar(&m->walk->data, value_bool(i == 1));
        add_value(m, AIM_EXTRA, &d);
    }
}

static void add_objects(const goal_draft *m)
{
    static const char key[] = EXTRA_KEY;
    if (!has_keyword(m, KEYWORD_ADDITIONAL_PROPERTIES) &&
        !has_keyword(m, KEYWORD_UNEVALUATED_PROPERTIES))
        goal_add(m, AIM_EXTRA,
                 only(m, JSON_OBJECT, claim_has_key(m->walk->claims, key, sizeof key - 1)),
                 "has an extra key");
}

static void add_numbers(const goal_draft *m)
{
    edge_walk *w = m->walk;
    const value_order *order = &w->question->request.order;
    goal_add(m, AIM_EXTRA, scale_exactly(w, JSON_NUMBER, NUM_ZERO), "is zero");
    if (!has_keyword(m, KEYWORD_MINIMUM))
        goal_add(m, AIM_EXTRA, scale_exactly(w, JSON_NUMBER, order->low),
                 "at the low end of --range");
    if (!has_keyword(m, KEYWORD_MAXIMUM))
        goal_add(m, AIM_EXTRA, scale_exactly(w, JSON_NUMBER, order->high),
                 "at the high end of --range");
    if (m->keyword->count & 1U << JSON_NUMBER)
        goal_add(m, AIM_EXTRA, only(m, JSON_NUMBER, claim_not(multiple_of(m, NUM_ONE))),
                 "has a fraction");
}

static void add_strings(const goal_draft *m, predicate format)
{
    if (!has_keyword(m, KEYWORD_MIN_LENGTH))
        add_end(m, (keyword_bound){JSON_STRING, NUM_ZERO, .is_lower = true}, AIM_EXTRA, format);
    if (has_keyword(m, KEYWORD_MAX_LENGTH) || has_keyword(m, KEYWORD_FORMAT))
        return;
    num longest = num_of(m->walk->question->request.order.max_length);
    goal_add(m, AIM_EXTRA, scale_exactly(m->walk, JSON_STRING, longest), "as long as --max-length");
}

static void add_arrays(const goal_draft *m)
{
    claim_store *st = m->walk->claims;
    if (!has_keyword(m, KEYWORD_MIN_ITEMS))
        goal_add(m, AIM_EXTRA, scale_exactly(m->walk, JSON_ARRAY, NUM_ZERO), "is empty");
    claim unique = claim_atom(st, (claim_node){.kind = CLAIM_UNIQUE});
    if (!has_keyword(m, KEYWORD_UNIQUE_ITEMS))
        goal_add(m, AIM_EXTRA, only(m, JSON_ARRAY, claim_not(unique)), "has two equal items");
}

static void add_types(const goal_draft *m, predicate format)
{
    uint32_t types = m->keyword->count;
    if (number_is_allowed(types))
        types |= 1U << JSON_NUMBER;
    types &= JSON_INTEGER_BIT - 1;
    bool is_listed = has_keyword(m, KEYWORD_ENUM), is_choice = types & (types - 1);
    for (json_type type = 0; type < JSON_TYPE_COUNT && !is_listed; type++) {
        if (!(types & 1U << type))
            continue;
        if (is_choice && type != JSON_BOOLEAN)
            goal_add(m, AIM_EXTRA, only(m, type, CLAIM_TRUE),
                     edge_words(m->walk, "is %s", json_type_in_words(type)));
        if (type == JSON_BOOLEAN)
            add_booleans(m);
        else if (type == JSON_OBJECT)
            add_objects(m);
        else if (type == JSON_NUMBER)
            add_numbers(m);
        else if (type == JSON_STRING)
            add_strings(m, format);
        else if (type == JSON_ARRAY)
            add_arrays(m);
    }
}

/* ---- The other keywords ---- */

/* One that a coarser step would miss. */
static void add_multiple(const goal_draft *m)
{
    static const int factors[] = {2, 3, 5};
    arena *a = &m->walk->data;
    num step = m->keyword->number;
    claim c = claim_not(multiple_of(m, num_add(a, step, NUM_ONE)));
    for (size_t i = 0; i < sizeof factors / sizeof *factors; i++)
        c = claim_and(m->walk->claims, c,
                      claim_not(multiple_of(m, num_mul(a, step, num_of(factors[i])))));
    goal_add(m, AIM_EXTRA, only(m, JSON_NUMBER, c), "is an odd multiple of its step");
}

static void add_contained(const goal_draft *m, uint32_t count, const char *end)
{
    if (count > LARGEST_EDGE_COLLECTION)
        m->walk->tally.skipped++;
    else
        goal_add(
            m, AIM_NEEDED, containing_exactly(m, count),
            edge_words(m->walk, "has the %s items that meet %s", end, m->keyword->inner->pointer));
}

static void add_absence(const goal_draft *m)
{
    edge_walk *w = m->walk;
    const schema_keyword *k = m->keyword;
    predicate p =
        only(m, JSON_OBJECT, claim_not(claim_has_key(w->claims, k->name, k->name_length)));
    const char *name = member_in_words(w, m->site, k->name, k->name_length);
    if (k->kind == KEYWORD_PROPERTY) {
        goal_add(m, AIM_EXTRA, p, "")->words = edge_words(w, "%s is absent", name);
        return;
    }
    p = both(m, p, predicate_not(w->claims, predicate_of_node(w->claims, k->inner)));
    goal_add(m, AIM_EXTRA, p, "")->words =
        edge_words(w, "%s is absent, and so is what it needs", name);
}

static void add_goals_of_keyword(const goal_draft *m, predicate format)
{
    const schema_keyword *k = m->keyword;
    keyword_bound bound;
    if (bound_of_keyword(k, &bound)) {
        add_end(m, bound, AIM_NEEDED, format);
        return;
    }
    switch (k->kind) {
    case KEYWORD_TYPE:
        add_types(m, format);
        break;
    case KEYWORD_MULTIPLE_OF:
        add_multiple(m);
        break;
    case KEYWORD_PATTERN:
        goals_of_pattern(m);
        break;
    case KEYWORD_FORMAT:
        goals_of_format_width(m);
        break;
    case KEYWORD_UNIQUE_ITEMS:
        goal_add(m, AIM_EXTRA, scale_side(m->walk, JSON_ARRAY, NUM_ONE, true, true),
                 "has several different items");
        break;
    case KEYWORD_CONTAINS:
        add_contained(m, k->count, "fewest");
        if (k->most != NO_SIZE_LIMIT)
            add_contained(m, k->most, "most");
        break;
    default:
        break;
    }
}

void holding_goals(const goal_draft *m)
{
    const schema_keyword *k = m->keyword;
    if (k->kind == KEYWORD_ENUM) {
        for (uint32_t i = 0; i < k->count; i++)
            add_value(m, AIM_NEEDED, &k->values[i]);
    } else if (k->kind == KEYWORD_PROPERTY || k->kind == KEYWORD_DEPENDENT) {
        add_absence(m);
    } else if (k->kind == KEYWORD_ANY_OF) {
        goals_of_branch_pairs(m);
    } else if (k->kind != KEYWORD_REQUIRED && k->kind != KEYWORD_APPLY) {
        predicate format = with_format(m);
        uint32_t first = m->goals->count;
        add_goals_of_keyword(m, format);
        for (schema_goal *g = m->goals->items; first < m->goals->count; first++) {
            g[first].narrow = both(m, g[first].narrow, format);
            if (g[first].wide != NO_PREDICATE)
                g[first].wide = both(m, g[first].wide, format);
        }
    }
}
