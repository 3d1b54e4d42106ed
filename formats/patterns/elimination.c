/* From an automaton to an expression: equal states are merged (Moore, 1956), and then the states
 * are taken out one by one (Brzozowski and McCluskey, 1963).
 *
 * Taking the last state first nests the expression to the right, so that its derivatives are much
 * like the states. If that makes it too large, the state with the fewest paths goes first.
 */
#include "formats/patterns/graph.h"

enum { MAX_BYPASSES = 20000, MAX_DERIVATIVES = 20000, MAX_DERIVED_WORDS = 8 * MAX_GRAPH_ARCS };

typedef enum { LAST_STATE_FIRST, CHEAPEST_STATE_FIRST } elimination_order;

typedef struct {
    const graph_space *space;
    uint32_t size;                /* the merged states, then a start and an end of its own */
    term *paths;                  /* for each pair of states, or NO_TERM */
    uint32_t *entering, *leaving; /* how many other states each has paths with */
    uint32_t bypasses;
} state_paths;

/* Gives each state its block, in the order of their first states, and returns their count. */
static uint32_t merge_states(const graph_space *space, const letter_graph *g, uint32_t *block)
{
    pool *p = space->pool;
    uint32_t *finer = pool_array(p, uint32_t, g->states.count), count = 0, before;
    for (uint32_t i = 0; i < g->states.count; i++)
        block[i] = g->states.items[i].is_final;
    do {
        before = count;
        for (uint32_t letter = 0; letter < space->letter_count; letter++) {
            map renamed = {0};
            count = 0;
            env_charge(p->env, 4 * (uint64_t)g->states.count);
            for (uint32_t i = 0; i < g->states.count; i++) {
                uint32_t to = g->arcs.items[i * space->letter_count + letter].to;
                uint64_t key = map_pair(block[i], block[to]);
                if (map_get(&renamed, key) == MAP_NONE)
                    map_add(p, &renamed, key, count++);
                finer[i] = map_get(&renamed, key);
            }
            memcpy(block, finer, g->states.count * sizeof *block);
            map_free(p, &renamed);
        }
        if (count > MAX_MINIMAL_STATES)
            graph_refuse(space);
    } while (count > before);
    return count;
}

static term *path_between(const state_paths *t, uint32_t from, uint32_t to)
{
    return &t->paths[(size_t)from * t->size + to];
}

static void add_path(state_paths *t, uint32_t from, uint32_t to, term strings)
{
    term *path = path_between(t, from, to);
    if (!*path && from != to) {
        t->leaving[from]++;
        t->entering[to]++;
    }
    *path = *path ? regex_term_pair(t->space->terms, REGEX_UNION, *path, strings) : strings;
}

/* As all characters but the others, so that the class asks for none by name. */
static term class_leading_to(const graph_space *space, const graph_arc *arcs, const uint32_t *block,
                             uint32_t to)
{
    char_set others = {0};
    env_charge(space->pool->env, space->starts.count);
    for (uint32_t run = 0; run < space->starts.count; run++) {
        if (block[arcs[space->letter_of_run.items[run]].to] == to)
            continue;
        bool is_last = run + 1 == space->starts.count;
        char_range range = {space->starts.items[run],
                            is_last ? MAX_CODE_POINT : space->starts.items[run + 1] - 1};
        if (others.count > 0 && vec_last(&others).high + 1 == range.low)
            vec_last(&others).high = range.high;
        else
            vec_push(space->pool, &others, range);
    }
    term class = term_regex_op(space->terms, REGEX_ANY_CHAR, NULL, 0);
    if (others.count > 0)
        class = regex_term_pair(space->terms, REGEX_DIFFERENCE, class,
                                regex_term_of_ranges(space->pool, space->terms, &others));
    vec_free(space->pool, &others);
    return class;
}

static void fill_paths(state_paths *t, const letter_graph *g, const uint32_t *block)
{
    const graph_space *space = t->space;
    term empty = regex_term_empty(space->terms);
    add_path(t, t->size - 2, 0, empty);
    for (uint32_t i = 0, from = 0; i < g->states.count; i++) {
        if (block[i] != from)
            continue;
        const graph_arc *arcs = g->arcs.items + (size_t)i * space->letter_count;
        for (uint32_t letter = 0; letter < space->letter_count; letter++) {
            uint32_t to = block[arcs[letter].to];
            if (!*path_between(t, from, to))
                add_path(t, from, to, class_leading_to(space, arcs, block, to));
        }
        if (g->states.items[i].is_final)
            add_path(t, from, t->size - 1, empty);
        from++;
    }
}

/* False if that takes too many paths. */
static bool bypass_state(state_paths *t, uint32_t state)
{
    term_store *ts = t->space->terms;
    term loop = *path_between(t, state, state);
    loop = loop ? term_regex_op(ts, REGEX_STAR, &loop, 1) : regex_term_empty(ts);
    *path_between(t, state, state) = NO_TERM;
    for (uint32_t from = 0; from < t->size; from++) {
        term into = *path_between(t, from, state);
        if (!into)
            continue;
        env_charge(ts->env, t->size);
        *path_between(t, from, state) = NO_TERM;
        t->leaving[from]--;
        for (uint32_t to = 0; to < t->size; to++) {
            term onward = *path_between(t, state, to);
            if (!onward)
                continue;
            if (++t->bypasses > MAX_BYPASSES)
                return false;
            add_path(t, from, to, term_regex_op(ts, REGEX_CONCAT, (term[]){into, loop, onward}, 3));
        }
    }
    for (uint32_t to = 0; to < t->size; to++) {
        if (*path_between(t, state, to))
            t->entering[to]--;
        *path_between(t, state, to) = NO_TERM;
    }
    return true;
}

/* Of equals the last, so that a chain nests to the right, where derivatives share its tails. */
static uint32_t cheapest_state(const state_paths *t, const bool *is_gone)
{
    uint32_t best = 0, least = UINT32_MAX;
    for (uint32_t i = 0; i + 2 < t->size; i++) {
        if (!is_gone[i] && t->entering[i] * t->leaving[i] <= least) {
            least = t->entering[i] * t->leaving[i];
            best = i;
        }
    }
    return best;
}

typedef struct {
    regexes *store;
    const term_store *terms;
    term strings;
    regex_vec found;
} derivative_count;

static void count_derivatives(void *argument)
{
    derivative_count *d = argument;
    regexes *s = d->store;
    map known = {0};
    vec_push(s->pool, &d->found, regex_of_term(s, d->terms, d->strings));
    for (uint32_t next = 0; next < d->found.count && d->found.count <= MAX_DERIVATIVES; next++) {
        uint32_t count;
        const regex_move *moves = regex_moves(s, d->found.items[next], &count);
        for (uint32_t i = 0; i < count; i++) {
            if (map_get(&known, moves[i].target) != MAP_NONE)
                continue;
            map_add(s->pool, &known, moves[i].target, 0);
            vec_push(s->pool, &d->found, moves[i].target);
        }
    }
}

/* The expression may have far more derivatives than the automaton had states, and a single one may
 * be huge. That is better found here, with a place, than in some later search. */
static bool has_few_derivatives(const graph_space *space, term strings)
{
    pool *p = pool_new(space->pool);
    derivative_count d = {regexes_new(p), space->terms, .strings = strings};
    d.store->size_limit = MAX_DERIVED_WORDS;
    bool is_counted = env_protect(p->env, count_derivatives, &d);
    if (!is_counted && d.store->size <= MAX_DERIVED_WORDS)
        env_fail_again(p->env);
    pool_free(p);
    return is_counted && d.found.count <= MAX_DERIVATIVES;
}

/* NO_TERM if the expression is too large. */
static term eliminate_states(const graph_space *space, const letter_graph *g, const uint32_t *block,
                             uint32_t count, elimination_order order)
{
    pool *p = space->pool;
    uint32_t size = count + 2;
    state_paths t = {.space = space, .size = size};
    t.paths = pool_array(p, term, (size_t)size * size);
    t.entering = pool_array(p, uint32_t, size);
    t.leaving = pool_array(p, uint32_t, size);
    fill_paths(&t, g, block);
    bool *is_gone = pool_array(p, bool, size);
    for (uint32_t left = count; left > 0; left--) {
        uint32_t state = order == LAST_STATE_FIRST ? left - 1 : cheapest_state(&t, is_gone);
        if (!bypass_state(&t, state))
            return NO_TERM;
        is_gone[state] = true;
    }
    term strings = *path_between(&t, count, count + 1);
    if (!strings)
        return term_regex_op(space->terms, REGEX_NONE, NULL, 0);
    return has_few_derivatives(space, strings) ? strings : NO_TERM;
}

term graph_to_regex(const graph_space *space, const letter_graph *g)
{
    uint32_t *block = pool_array(space->pool, uint32_t, g->states.count);
    uint32_t count = merge_states(space, g, block);
    term strings = eliminate_states(space, g, block, count, LAST_STATE_FIRST);
    if (!strings)
        strings = eliminate_states(space, g, block, count, CHEAPEST_STATE_FIRST);
    if (!strings)
        graph_refuse(space);
    return strings;
}
