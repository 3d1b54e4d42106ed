/* The automata of the store, and the least and greatest strings, which are read from them. */
#include "instances/scalars_internal.h"
#include "theories/strings/regular.h"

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
