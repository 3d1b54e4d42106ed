#include "formats/patterns/graph.h"

#include "base/sort.h"
#include "formats/text/common.h"

enum { MAX_FOLLOWING_TICKS = 1 << 25 };

_Noreturn void graph_refuse(const graph_space *space)
{
    refuse(space, space->where,
           "the look-arounds from here on need too many states; use smaller counts, or state a "
           "part as a rule of its own");
}

uint32_t graph_add_state(const graph_space *space, letter_graph *g, graph_state state)
{
    if (g->states.count == MAX_GRAPH_ARCS)
        graph_refuse(space);
    vec_push(space->pool, &g->states, state);
    return g->states.count - 1;
}

void graph_add_arc(const graph_space *space, letter_graph *g, graph_arc arc)
{
    env_charge(space->pool->env, 2);
    if (g->arcs.count == MAX_GRAPH_ARCS)
        graph_refuse(space);
    vec_push(space->pool, &g->arcs, arc);
}

void graph_reverse(letter_graph *g)
{
    vec_each (state, &g->states)
        *state = (graph_state){state->is_final, state->is_initial, state->seen};
    vec_each (arc, &g->arcs)
        *arc = (graph_arc){arc->to, arc->from, arc->kind, arc->label};
}

letter_graph graph_of_all_strings(const graph_space *space)
{
    letter_graph g = {0};
    graph_add_state(space, &g, (graph_state){true, true, 0});
    for (uint32_t letter = 0; letter < space->letter_count; letter++)
        graph_add_arc(space, &g, (graph_arc){0, 0, ARC_LETTER, letter});
    return g;
}

/* ---- The subset construction ---- */

/* The arcs that leave each state, as lists that end with MAP_NONE. */
typedef struct {
    uint32_t *first, *next;
} arc_lists;

static arc_lists list_arcs(pool *p, const letter_graph *g)
{
    arc_lists lists = {pool_array(p, uint32_t, g->states.count + 1),
                       pool_array(p, uint32_t, g->arcs.count + 1)};
    for (uint32_t i = 0; i < g->states.count; i++)
        lists.first[i] = MAP_NONE;
    for (uint32_t i = g->arcs.count; i-- > 0;) {
        lists.next[i] = lists.first[g->arcs.items[i].from];
        lists.first[g->arcs.items[i].from] = i;
    }
    return lists;
}

typedef struct {
    uint32_t guide_state, count;
    const uint32_t *members; /* ascending states of the matcher */
} guided_subset;

typedef struct {
    const graph_space *space;
    arena scratch;
    const letter_graph *guide, *matcher;
    arc_lists matcher_arcs;
    uint64_t mark;
    letter_graph result;
    vec(guided_subset) subsets; /* by state of the result */
    map by_hash;
    index_vec initial, members; /* the second is the set in the making */
    bool *is_member;
    work_quota quota;
} graph_follower;

static void add_to_subset(graph_follower *f, uint32_t state)
{
    if (!f->is_member[state])
        vec_push(f->scratch.pool, &f->members, state);
    f->is_member[state] = true;
}

/* Adds the states that free arcs lead to, and says whether any member is final. */
static bool close_subset(graph_follower *f, uint64_t seen)
{
    bool has_final = false;
    for (uint32_t i = 0; i < f->members.count; i++) {
        uint32_t state = f->members.items[i];
        has_final |= f->matcher->states.items[state].is_final;
        for (uint32_t k = f->matcher_arcs.first[state]; k != MAP_NONE;
             k = f->matcher_arcs.next[k]) {
            graph_arc arc = f->matcher->arcs.items[k];
            env_charge(f->scratch.pool->env, 1);
            if (arc.kind == ARC_FREE ||
                (arc.kind != ARC_LETTER && (seen >> arc.label & 1) == (arc.kind == ARC_IF_SEEN)))
                add_to_subset(f, arc.to);
        }
    }
    vec_each (state, &f->members)
        f->is_member[*state] = false;
    return has_final;
}

/* The state for the set in the making, which it empties. */
static uint32_t take_subset(graph_follower *f, uint32_t guide_state, bool is_initial)
{
    for (uint32_t i = 0; (is_initial || f->mark) && i < f->initial.count; i++)
        add_to_subset(f, f->initial.items[i]);
    graph_state state = f->guide->states.items[guide_state];
    bool has_match = close_subset(f, state.seen);
    if (quota_is_spent(f->scratch.pool->env, f->quota))
        graph_refuse(f->space);
    guided_subset made = {guide_state, sort_unique(f->members.items, f->members.count), NULL};
    size_t size = made.count * sizeof(uint32_t);
    f->members.count = 0;
    uint64_t hash = hash_mix(hash_bytes(f->members.items, size), guide_state);
    map_cursor cursor = map_find(&f->by_hash, hash);
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        guided_subset known = f->subsets.items[i];
        if (known.guide_state == guide_state && known.count == made.count &&
            (size == 0 || memcmp(known.members, f->members.items, size) == 0))
            return i;
    }
    made.members = size ? arena_copy(&f->scratch, f->members.items, size) : NULL;
    map_add(f->scratch.pool, &f->by_hash, hash, f->subsets.count);
    vec_push(f->scratch.pool, &f->subsets, made);
    state.is_initial = is_initial;
    state.is_final &= has_match || f->mark != 0;
    if (has_match)
        state.seen |= f->mark;
    return graph_add_state(f->space, &f->result, state);
}

static void step_subset(graph_follower *f, guided_subset from, uint32_t letter)
{
    const arc_lists *lists = &f->matcher_arcs;
    for (uint32_t i = 0; i < from.count; i++) {
        for (uint32_t k = lists->first[from.members[i]]; k != MAP_NONE; k = lists->next[k]) {
            graph_arc arc = f->matcher->arcs.items[k];
            env_charge(f->scratch.pool->env, 1);
            if (arc.kind == ARC_LETTER && arc.label == letter)
                add_to_subset(f, arc.to);
        }
    }
}

letter_graph graph_follow(const graph_space *space, const letter_graph *guide,
                          const letter_graph *matcher, uint64_t mark)
{
    pool *p = pool_new(space->pool);
    graph_follower f = {space, arena_in(p), guide, matcher, list_arcs(p, matcher), .mark = mark};
    f.is_member = pool_array(p, bool, matcher->states.count + 1);
    f.quota = quota_of(p->env, MAX_FOLLOWING_TICKS);
    vec_reserve(p, &f.members, matcher->states.count + 1);
    for (uint32_t i = 0; i < matcher->states.count; i++)
        if (matcher->states.items[i].is_initial)
            vec_push(p, &f.initial, i);
    for (uint32_t i = 0; i < guide->states.count; i++)
        if (guide->states.items[i].is_initial)
            take_subset(&f, i, true);
    arc_lists guide_arcs = list_arcs(p, guide);
    for (uint32_t i = 0; i < f.subsets.count; i++) {
        guided_subset from = f.subsets.items[i];
        for (uint32_t k = guide_arcs.first[from.guide_state]; k != MAP_NONE;
             k = guide_arcs.next[k]) {
            graph_arc arc = guide->arcs.items[k];
            step_subset(&f, from, arc.label);
            uint32_t to = take_subset(&f, arc.to, false);
            graph_add_arc(space, &f.result, (graph_arc){i, to, ARC_LETTER, arc.label});
        }
    }
    pool_free(p);
    return f.result;
}
