/* The regular languages of a search: matching strings, and drawing them from automata. */
#include "smt/sls/internal.h"

#include "terms/build.h"

enum {
    MAX_AUTOMATA = 128,        /* that are kept for targets; then all of them go */
    MAX_DRAWS = 64,            /* in search of a string that no spreadsheet would run */
    MAX_LENGTH = 1 << 16,      /* that a target can ask for beyond the domain's automaton */
    MAX_DERIVATIVES = 1 << 16, /* words of them, before the matcher starts afresh */
};

typedef struct {
    pool *pool;
    map positions; /* by regular expression */
    vec(automaton *) items;
} automaton_cache;

typedef struct sls_strings {
    regexes *matcher;
    uint64_t matcher_floor; /* the part of its size that the patterns themselves take */
    automaton_cache domains, targets;
    const string_preference *avoid; /* or null */
} sls_strings;

static automaton *automaton_of(sls *s, automaton_cache *cache, term pattern, uint32_t max_length)
{
    if (!cache->pool)
        cache->pool = pool_new(s->pool);
    uint32_t at = map_get(&cache->positions, pattern);
    if (at != MAP_NONE)
        return cache->items.items[at];
    automaton *made = s->settings.language(cache->pool, s->graph->terms, pattern, max_length);
    map_put(cache->pool, &cache->positions, pattern, cache->items.count);
    vec_push(cache->pool, &cache->items, made);
    return made;
}

static automaton *target_automaton(sls *s, term pattern, uint32_t max_length)
{
    automaton_cache *cache = &s->strings->targets;
    if (cache->items.count >= MAX_AUTOMATA) {
        pool_free(cache->pool);
        *cache = (automaton_cache){0};
    }
    s->work += 32;
    return automaton_of(s, cache, pattern, max_length);
}

void sls_prepare_strings(sls *s)
{
    sls_graph *g = s->graph;
    s->strings = pool_make(s->pool, sls_strings);
    bool has_strings = false;
    for (uint32_t i = 0; i < g->inputs.count; i++) {
        term language = g->inputs.items[i].language;
        if (language != NO_TERM)
            s->inputs[i].strings =
                automaton_of(s, &s->strings->domains, language, s->settings.max_length);
    }
    vec_each (n, &g->nodes)
        has_strings |= n->is_string;
    if (has_strings && s->pool->env->options.avoids_formulas)
        s->strings->avoid = preference_new(s->pool, g->terms, g->formulas.items, g->formulas.count);
}

bool sls_can_draw_strings(const sls *s)
{
    for (uint32_t i = 0; i < s->graph->inputs.count; i++)
        if (s->graph->inputs.items[i].language != NO_TERM &&
            (!s->inputs[i].strings || automaton_is_empty(s->inputs[i].strings)))
            return false;
    return true;
}

bool sls_is_unwanted(const sls *s, value string)
{
    return s->strings->avoid && is_unwanted_formula(s->strings->avoid, string);
}

bool sls_matches(sls *s, term pattern, value string)
{
    sls_strings *t = s->strings;
    if (t->matcher && t->matcher->size > MAX_DERIVATIVES + 4 * t->matcher_floor) {
        pool_free(t->matcher->pool);
        t->matcher = NULL;
        t->matcher_floor = 0;
    }
    if (!t->matcher)
        t->matcher = regexes_new(pool_new(s->pool));
    uint64_t before = t->matcher->size;
    regex r = regex_of_term(t->matcher, s->graph->terms, pattern);
    t->matcher_floor += t->matcher->size - before;
    return regex_accepts(t->matcher, r, string);
}

/* The first of the automaton's lengths that is not below this one. */
static uint32_t position_of_length(const index_vec *lengths, int64_t length)
{
    uint32_t first = 0, end = lengths->count;
    while (first < end) {
        uint32_t middle = (first + end) / 2;
        if (lengths->items[middle] < length)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

bool sls_draw_string(sls *s, term pattern, automaton *strings, uint32_t length, value *drawn)
{
    if (!strings)
        strings = target_automaton(s, pattern, s->settings.max_length);
    if (!strings || automaton_is_empty(strings))
        return false;
    const index_vec *lengths = automaton_lengths(strings);
    uint32_t at =
        length == ANY_STRING_LENGTH ? lengths->count : position_of_length(lengths, length);
    bool has_length = at < lengths->count && lengths->items[at] == length;
    for (uint32_t draws = 0; draws < MAX_DRAWS; draws++) {
        *drawn = has_length
                     ? automaton_draw_spread_of_length(strings, &s->values, s->random, length)
                     : automaton_draw_spread(strings, &s->values, s->random);
        s->work += 4 + drawn->index;
        if (!sls_is_unwanted(s, *drawn))
            break;
    }
    return true;
}

/* Past the lengths that the domain's automaton was made for. */
static bool draw_longer(sls *s, term language, interval lengths, value *drawn)
{
    term_store *ts = s->graph->terms;
    if (!num_less(lengths.low, num_of(MAX_LENGTH)))
        return false;
    uint32_t least = (uint32_t)lengths.low.top;
    uint32_t most = (uint32_t)interval_clamp(lengths, num_of(least + s->settings.max_length)).top;
    term any = term_regex_op(ts, REGEX_ANY_CHAR, NULL, 0);
    term both[] = {language, term_regex_loop(ts, any, least, most)};
    term pattern = term_regex_op(ts, REGEX_INTERSECTION, both, 2);
    automaton *strings = target_automaton(s, pattern, most);
    return strings && sls_draw_string(s, pattern, strings, ANY_STRING_LENGTH, drawn);
}

bool sls_draw_of_length(sls *s, uint32_t input, interval lengths, value *drawn)
{
    automaton *strings = s->inputs[input].strings;
    term language = s->graph->inputs.items[input].language;
    lengths = interval_meet(lengths, interval_between(NUM_ZERO, num_of(MAX_STRING_LENGTH)));
    if (interval_is_void(lengths) || !strings)
        return false;
    const index_vec *all = automaton_lengths(strings);
    uint32_t first = position_of_length(all, lengths.low.top);
    uint32_t end = position_of_length(all, lengths.high.top + 1);
    if (first == all->count && automaton_is_cut(strings))
        return draw_longer(s, language, lengths, drawn);
    return first < end && sls_draw_string(s, language, strings,
                                          all->items[first + random_below(s, end - first)], drawn);
}
