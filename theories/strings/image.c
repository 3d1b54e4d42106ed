/* The image is read off an automaton whose states say what the rest of the subject may be. A step
 * either copies a character at which no match starts, or skips a shortest match and writes the
 * replacement. The states are then eliminated one by one (Brzozowski and McCluskey, 1963).
 */
#include "theories/strings/image.h"

#include "base/env.h"

enum {
    MAX_IMAGE_STATES = 24,  /* the expression can grow exponentially with them */
    MAX_MATCH_STATES = 200, /* pairs of derivatives in the search for the ends of a match */
};

/* The last column of `labels` leads to acceptance. */
enum { IMAGE_END = MAX_IMAGE_STATES };

typedef struct {
    regexes *store;
    pool *pool;
    regex pattern, replacement;
    bool repeats;
    bool is_too_large;
    uint32_t count;
    regex states[MAX_IMAGE_STATES];
    regex labels[MAX_IMAGE_STATES][MAX_IMAGE_STATES + 1];
} image_automaton;

static void add_label(image_automaton *a, uint32_t from, uint32_t to, regex label)
{
    a->labels[from][to] = regex_or(a->store, a->labels[from][to], label);
}

static void add_step(image_automaton *a, uint32_t from, regex label, regex rest)
{
    if (rest == NO_STRING)
        return;
    uint32_t to = 0;
    while (to < a->count && a->states[to] != rest)
        to++;
    if (to == MAX_IMAGE_STATES) {
        a->is_too_large = true;
        return;
    }
    if (to == a->count)
        a->states[a->count++] = rest;
    add_label(a, from, to, label);
}

static void add_copies(image_automaton *a, uint32_t from)
{
    regexes *store = a->store;
    regex matches_here = regex_concat(store, a->pattern, ANY_STRING);
    regex rest = regex_and(store, a->states[from], regex_not(store, matches_here));
    if (regex_at(store, rest)->nullable)
        add_label(a, from, IMAGE_END, EMPTY_STRING);
    uint32_t count;
    const regex_move *moves = regex_moves(store, rest, &count);
    for (uint32_t i = 0; i < count; i++)
        add_step(a, from, regex_range(store, move_first(moves, i), moves[i].last), moves[i].target);
}

typedef struct {
    regex subject, pattern;
} match_state;

typedef struct {
    vec(match_state) states;
    map seen;
} match_search;

static void reach(image_automaton *a, match_search *search, regex subject, regex pattern)
{
    uint64_t key = map_pair(subject, pattern);
    if (subject == NO_STRING || pattern == NO_STRING || map_get(&search->seen, key) != MAP_NONE)
        return;
    map_add(a->pool, &search->seen, key, 0);
    vec_push(a->pool, &search->states, (match_state){subject, pattern});
    a->is_too_large |= search->states.count > MAX_MATCH_STATES;
}

static void read_character(image_automaton *a, match_search *search, match_state at)
{
    uint32_t count;
    const regex_move *subject = regex_moves(a->store, at.subject, &count);
    const regex_move *pattern = regex_moves(a->store, at.pattern, &count);
    for (;;) {
        env_charge(a->pool->env, 4);
        reach(a, search, subject->target, pattern->target);
        uint32_t last = subject->last < pattern->last ? subject->last : pattern->last;
        if (last == MAX_CODE_POINT)
            return;
        if (subject->last == last)
            subject++;
        if (pattern->last == last)
            pattern++;
    }
}

static void add_matches(image_automaton *a, uint32_t from)
{
    match_search search = {0};
    reach(a, &search, a->states[from], a->pattern);
    for (uint32_t i = 0; i < search.states.count && !a->is_too_large; i++) {
        match_state at = search.states.items[i];
        if (!regex_at(a->store, at.pattern)->nullable)
            read_character(a, &search, at);
        else if (a->repeats)
            add_step(a, from, a->replacement, at.subject);
        else
            add_label(a, from, IMAGE_END, regex_concat(a->store, a->replacement, at.subject));
    }
}

/* Makes the steps into state `last` lead past it, to earlier states or to the end. */
static void eliminate_state(image_automaton *a, uint32_t last)
{
    regexes *store = a->store;
    regex loops = regex_loop(store, a->labels[last][last], 0, REGEX_UNBOUNDED);
    for (uint32_t to = 0; to <= IMAGE_END; to++) {
        if ((to >= last && to != IMAGE_END) || a->labels[last][to] == NO_STRING)
            continue;
        a->labels[last][to] = regex_concat(store, loops, a->labels[last][to]);
        env_charge(a->pool->env, last);
        for (uint32_t from = 0; from < last; from++)
            add_label(a, from, to, regex_concat(store, a->labels[from][last], a->labels[last][to]));
    }
}

/* NO_REGEX if there are too many states. */
static regex find_image(image_automaton *a, regex subject)
{
    memset(a->labels, 0, sizeof a->labels);
    a->is_too_large = false;
    a->states[0] = subject;
    a->count = 1;
    for (uint32_t i = 0; i < a->count; i++) {
        add_copies(a, i);
        add_matches(a, i);
        if (a->is_too_large)
            return NO_REGEX;
    }
    for (uint32_t i = a->count; i-- > 0;)
        eliminate_state(a, i);
    return a->labels[0][IMAGE_END];
}

regex replacement_image(regexes *store, regex subject, regex pattern, regex replacement,
                        bool repeats)
{
    if (repeats && regex_at(store, pattern)->nullable)
        pattern = regex_and(store, pattern, regex_loop(store, ANY_CHAR, 1, REGEX_UNBOUNDED));
    image_automaton a = {.store = store,
                         .pool = pool_new(store->pool),
                         .pattern = pattern,
                         .replacement = replacement,
                         .repeats = repeats};
    regex image = find_image(&a, subject);
    if (image == NO_REGEX && subject != ANY_STRING)
        image = find_image(&a, ANY_STRING);
    pool_free(a.pool);
    return image == NO_REGEX ? ANY_STRING : image;
}
