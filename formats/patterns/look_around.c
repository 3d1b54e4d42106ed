/* Any mix of anchors and look-arounds, by way of an automaton.
 *
 * The *guide* is an automaton with exactly one path for each string. The state at each position of
 * that path says which look-arounds hold there. It starts as one state, and learns one look-around
 * after the other, the innermost first: a look-behind by a subset construction from left to right,
 * and a look-ahead by one from right to left. This is the idea of a bimachine (Schützenberger,
 * 1961). Along the finished guide, the pattern is an ordinary automaton.
 */
#include "base/sort.h"
#include "formats/patterns/graph.h"

enum { MAX_PLAIN_STATES = 20000 };

/* The derivatives of a plain part. The first is the part itself. */
typedef struct {
    regex_vec states;
    map index_of;
} derivative_list;

typedef struct {
    graph_space space;
    regexes *store;
    vec(derivative_list) plain;
    map plain_of; /* by term */
    uint32_t plain_states;
    subpattern_vec looks; /* that the guide knows */
    letter_graph guide;
} look_compiler;

/* ---- Letters ---- */

static void list_derivatives(look_compiler *c, term t)
{
    pool *p = c->space.pool;
    derivative_list found = {0};
    vec_push(p, &found.states, regex_of_term(c->store, c->space.terms, t));
    map_add(p, &found.index_of, found.states.items[0], 0);
    for (uint32_t next = 0; next < found.states.count; next++) {
        if (++c->plain_states > MAX_PLAIN_STATES || c->store->size > 4 * MAX_GRAPH_ARCS)
            graph_refuse(&c->space);
        uint32_t count;
        const regex_move *moves = regex_moves(c->store, found.states.items[next], &count);
        for (uint32_t i = 0; i < count; i++) {
            vec_push(p, &c->space.starts, move_first(moves, i));
            if (moves[i].target == NO_STRING ||
                map_get(&found.index_of, moves[i].target) != MAP_NONE)
                continue;
            map_add(p, &found.index_of, moves[i].target, found.states.count);
            vec_push(p, &found.states, moves[i].target);
        }
    }
    map_add(p, &c->plain_of, t, c->plain.count);
    vec_push(p, &c->plain, found);
}

static void list_plain_parts(look_compiler *c, const subpattern *p)
{
    if (p->is_plain) {
        if (map_get(&c->plain_of, p->relaxed) == MAP_NONE)
            list_derivatives(c, p->relaxed);
        return;
    }
    if (p->first)
        list_plain_parts(c, p->first);
    if (p->rest)
        list_plain_parts(c, p->rest);
    vec_each (branch, &p->branches)
        list_plain_parts(c, *branch);
}

/* Letters are numbered in the order of their first runs. */
static void split_letters(look_compiler *c, regex state)
{
    graph_space *space = &c->space;
    uint32_t count;
    const regex_move *move = regex_moves(c->store, state, &count);
    map renamed = {0};
    space->letter_count = 0;
    env_charge(space->pool->env, space->starts.count);
    for (uint32_t run = 0; run < space->starts.count; run++) {
        while (move->last < space->starts.items[run])
            move++;
        uint64_t key = map_pair(space->letter_of_run.items[run], move->target);
        if (map_get(&renamed, key) == MAP_NONE)
            map_add(space->pool, &renamed, key, space->letter_count++);
        space->letter_of_run.items[run] = map_get(&renamed, key);
    }
    map_free(space->pool, &renamed);
}

static void find_letters(look_compiler *c, const subpattern *whole)
{
    graph_space *space = &c->space;
    list_plain_parts(c, whole);
    space->starts.count = sort_unique(space->starts.items, space->starts.count);
    for (uint32_t run = 0; run < space->starts.count; run++)
        vec_push(space->pool, &space->letter_of_run, 0);
    vec_each (list, &c->plain)
        vec_each (state, &list->states)
            split_letters(c, *state);
}

/* ---- From parts to automata. Each function adds paths from a state, and returns their end. ----
 */

static uint32_t add_paths(look_compiler *c, letter_graph *g, const subpattern *p, uint32_t from);

static uint32_t fresh_state(look_compiler *c, letter_graph *g)
{
    return graph_add_state(&c->space, g, (graph_state){0});
}

static void link_states(look_compiler *c, letter_graph *g, uint32_t from, uint32_t to)
{
    graph_add_arc(&c->space, g, (graph_arc){from, to, ARC_FREE, 0});
}

static uint32_t add_plain_paths(look_compiler *c, letter_graph *g, term t, uint32_t from)
{
    const graph_space *space = &c->space;
    const derivative_list *list = &c->plain.items[map_get(&c->plain_of, t)];
    uint32_t end = fresh_state(c, g), first = end + 1;
    link_states(c, g, from, first);
    vec_each (derivative, &list->states) {
        uint32_t state = fresh_state(c, g), count, letter = 0;
        const regex_move *move = regex_moves(c->store, *derivative, &count);
        if (regex_at(c->store, *derivative)->nullable)
            link_states(c, g, state, end);
        for (uint32_t run = 0; letter < space->letter_count; run++) {
            if (space->letter_of_run.items[run] != letter)
                continue;
            while (move->last < space->starts.items[run])
                move++;
            if (move->target != NO_STRING) {
                uint32_t to = first + map_get(&list->index_of, move->target);
                graph_add_arc(space, g, (graph_arc){state, to, ARC_LETTER, letter});
            }
            letter++;
        }
    }
    return end;
}

static uint32_t add_repeated_paths(look_compiler *c, letter_graph *g, const subpattern *p,
                                   uint32_t from)
{
    uint32_t end = fresh_state(c, g);
    bool is_endless = p->most == REGEX_UNBOUNDED;
    for (uint32_t round = 0; round < (is_endless ? p->least : p->most); round++) {
        if (round >= p->least)
            link_states(c, g, from, end);
        from = add_paths(c, g, p->first, from);
    }
    link_states(c, g, from, end);
    if (is_endless)
        link_states(c, g, add_paths(c, g, p->first, end), end);
    return end;
}

static letter_graph matcher_of(look_compiler *c, const subpattern *p, bool is_open_ended)
{
    letter_graph g = {0};
    uint32_t start = graph_add_state(&c->space, &g, (graph_state){.is_initial = true});
    uint32_t end = graph_add_state(&c->space, &g, (graph_state){.is_final = true});
    link_states(c, &g, add_paths(c, &g, p, start), end);
    for (uint32_t letter = 0; is_open_ended && letter < c->space.letter_count; letter++)
        graph_add_arc(&c->space, &g, (graph_arc){end, end, ARC_LETTER, letter});
    return g;
}

static bool is_same_look(const subpattern *a, const subpattern *b)
{
    return a == b || (a->kind == b->kind && a->first->is_plain && b->first->is_plain &&
                      a->first->relaxed == b->first->relaxed);
}

/* Teaches it to the guide if it is new. */
static uint32_t index_of_look(look_compiler *c, const subpattern *look)
{
    for (uint32_t i = 0; i < c->looks.count; i++)
        if (is_same_look(c->looks.items[i], look))
            return i;
    letter_graph matcher = matcher_of(c, look->first, false);
    if (c->looks.count == MAX_LOOKS)
        graph_refuse(&c->space);
    if (look->kind == SUBPATTERN_AHEAD) {
        graph_reverse(&matcher);
        graph_reverse(&c->guide);
    }
    letter_graph before = c->guide;
    c->guide = graph_follow(&c->space, &before, &matcher, (uint64_t)1 << c->looks.count);
    vec_free(c->space.pool, &before.arcs);
    vec_free(c->space.pool, &matcher.arcs);
    if (look->kind == SUBPATTERN_AHEAD)
        graph_reverse(&c->guide);
    vec_push(c->space.pool, &c->looks, look);
    return c->looks.count - 1;
}

/* No arc that it adds leads back to `from`. */
static uint32_t add_paths(look_compiler *c, letter_graph *g, const subpattern *p, uint32_t from)
{
    if (p->is_plain)
        return add_plain_paths(c, g, p->relaxed, from);
    if (p->kind == SUBPATTERN_PAIR)
        return add_paths(c, g, p->rest, add_paths(c, g, p->first, from));
    if (p->kind == SUBPATTERN_REPEAT)
        return add_repeated_paths(c, g, p, from);
    uint32_t end = fresh_state(c, g);
    vec_each (branch, &p->branches)
        link_states(c, g, add_paths(c, g, *branch, from), end);
    if (p->kind != SUBPATTERN_CHOICE) {
        arc_kind kind = p->is_negative ? ARC_IF_UNSEEN : ARC_IF_SEEN;
        graph_add_arc(&c->space, g, (graph_arc){from, end, kind, index_of_look(c, p)});
    }
    return end;
}

term subpattern_lower_by_automaton(subpattern_maker *m, const subpattern *whole, bool is_open_ended)
{
    pool *p = pool_new(m->pool);
    look_compiler c = {.space = {.pool = p, .terms = m->terms, .where = whole->where},
                       .store = regexes_new(p)};
    find_letters(&c, whole);
    c.guide = graph_of_all_strings(&c.space);
    letter_graph matcher = matcher_of(&c, whole, is_open_ended);
    letter_graph matches = graph_follow(&c.space, &c.guide, &matcher, 0);
    letter_graph all = graph_of_all_strings(&c.space);
    letter_graph deterministic = graph_follow(&c.space, &all, &matches, 0);
    term strings = graph_to_regex(&c.space, &deterministic);
    pool_free(p);
    return strings;
}
