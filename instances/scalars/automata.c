/* The templates and automata of the store, and the least and greatest strings. */
#include "instances/scalars/internal.h"
#include "theories/strings/regular.h"

/* ---- Templates ---- */

typedef struct {
    scalar_store *store;
    term language;
    const pattern_node *root;
} template_order;

static void read_template(void *argument)
{
    template_order *o = argument;
    pattern_tree tree = {o->store->pool, o->store->terms, .store = o->store->regexes};
    o->root = pattern_tree_read(&tree, o->language);
}

const pattern_node *template_of_text(scalar_store *s, const char *pattern)
{
    uint32_t known = map_get(&s->template_index, (uintptr_t)pattern);
    if (known != MAP_NONE)
        return s->templates.items[known];
    template_order order = {s, language_of_text(s, pattern), NULL};
    with_regexes(s, read_template, &order);
    vec_push(s->pool, &s->templates, order.root);
    map_add(s->pool, &s->template_index, (uintptr_t)pattern, s->templates.count - 1);
    return order.root;
}

static uint32_t *fill_class(const index_vec *set, uint32_t count, uint32_t *chars, rng *random)
{
    uint32_t size = 0;
    for (uint32_t i = 0; i < set->count; i += 2)
        size += set->items[i + 1] - set->items[i];
    for (; count > 0; count--) {
        uint32_t c = set->items[0] + (uint32_t)rng_below(random, size);
        for (uint32_t i = 2; i < set->count; i += 2)
            c += c >= set->items[i - 1] ? set->items[i] - set->items[i - 1] : 0;
        *chars++ = c;
    }
    return chars;
}

/* Returns the end of what it wrote. */
static uint32_t *fill_part(const pattern_node *n, uint32_t *chars, rng *random)
{
    if (n->kind == PATTERN_CLASS)
        return fill_class(&n->set, 1, chars, random);
    if (n->kind == PATTERN_CHOICE)
        return fill_part(n->children.items[rng_below(random, n->children.count)], chars, random);
    if (n->kind == PATTERN_REPEAT) {
        const pattern_node *body = n->children.items[0];
        uint32_t count = n->least + (uint32_t)rng_below(random, n->most - n->least + 1);
        if (body->kind == PATTERN_CLASS)
            return fill_class(&body->set, count, chars, random);
        for (; count > 0; count--)
            chars = fill_part(body, chars, random);
        return chars;
    }
    vec_each (c, &n->word)
        *chars++ = *c;
    vec_each (member, &n->children)
        chars = fill_part(*member, chars, random);
    return chars;
}

value template_draw(const pattern_node *root, rng *random, arena *out)
{
    uint32_t *chars = arena_array(out, uint32_t, root->longest);
    return value_string(chars, (uint32_t)(fill_part(root, chars, random) - chars));
}

/* ---- Automata ---- */

typedef struct {
    scalar_store *store;
    pool *pool;
    term language;
    uint32_t length;
    string_purpose purpose;
    automaton *built;
} automaton_order;

static void build_automaton(void *argument)
{
    automaton_order *o = argument;
    term_store *ts = o->store->terms;
    if (o->purpose == FOR_SPREAD && !o->store->has_max_length)
        o->built = roomy_automaton(o->pool, ts, o->language, o->length);
    else
        o->built = language_automaton(o->pool, ts, o->language, o->length, o->purpose);
}

automaton *automaton_of_language(scalar_store *s, term language, uint32_t length,
                                 string_purpose why)
{
    if (language == NO_TERM)
        language = term_regex_constant(s->terms, REGEX_ALL);
    uint64_t key = map_pair(language, 2 * length + (why == FOR_SPREAD));
    uint32_t known = map_get(&s->automaton_index, key);
    if (known != MAP_NONE)
        return s->automata.items[known];
    automaton_order order = {s, pool_new(s->pool), language, length, why, NULL};
    if (with_regexes(s, build_automaton, &order) && order.built &&
        !automaton_is_empty(order.built)) {
        automaton_keep_to_alphabet(order.built);
    } else {
        pool_free(order.pool);
        order.built = NULL;
    }
    vec_push(s->pool, &s->automata, order.built);
    map_add(s->pool, &s->automaton_index, key, s->automata.count - 1);
    return order.built;
}

/* ---- Extremes ---- */

/* Of the strings that have the case's format, if there are any. */
static automaton *ordered_strings(scalar_store *s, const scalar_case *c, term all, uint32_t length)
{
    if (!c->format)
        return automaton_of_language(s, all, length, FOR_UNIFORM);
    const char *forms[] = {c->format->roomy, c->format->certain};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++) {
        if (!forms[i])
            continue;
        term part = language_and(s, all, language_of_format(s, c->format, forms[i]));
        automaton *strings = automaton_of_language(s, part, length, FOR_UNIFORM);
        if (strings)
            return strings;
    }
    return automaton_of_language(s, all, length, FOR_UNIFORM);
}

value strings_extreme(scalar_store *s, scalar_case *c, bool greatest, arena *out, bool *is_limited)
{
    const string_case *t = &c->strings;
    regex_path path = t->path;
    term all = t->language == NO_TERM ? NO_TERM : agreed_language(s, c, &path);
    uint32_t most = t->most > MAX_DECLARED_LENGTH ? NO_SIZE_LIMIT : t->most;
    all = language_and(s, all, language_of_lengths(s, t->least, most));
    all = language_and(s, all, language_not_excluded(s, c));
    automaton *strings = ordered_strings(s, c, all, greatest ? s->order.max_length : 0);
    if (!strings || vec_last(automaton_lengths(strings)) > t->most) {
        *is_limited = true;
        return string_of_path(path, out);
    }
    if (!greatest)
        return automaton_least(strings, out, automaton_lengths(strings)->items[0]);
    if (automaton_is_cut(strings))
        *is_limited = true;
    return automaton_greatest(strings, out, vec_last(automaton_lengths(strings)));
}
