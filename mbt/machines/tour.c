/* A tour is one test that goes from goal to goal, and puts off those that it cannot come back from.
 */
#include "mbt/machines/generator.h"

/* A tour gives a goal up after so many searches, and takes one part in so many of all visits. */
enum { MAX_MISSES = 3, SHARE_OF_VISITS = 8 };

typedef struct {
    generator *generator;
    bool *banned;        /* by move */
    uint8_t *misses;     /* by goal: searches for it that gave up */
    int64_t visits_left; /* for searches for single goals */
    index_vec deferred;  /* goals at dead ends */
} tour;

/* Bans the moves after which some machine cannot return to where it is now. */
static void ban_one_way_moves(generator *g, bool *banned)
{
    const transition_system *sys = g->sys;
    memset(banned, false, sys->moves.count * sizeof *banned);
    for (uint32_t i = 0; i < sys->machines.count; i++) {
        const uint32_t *way_back = distances_to(g->searcher, region_location(g->space, g->end, i));
        vec_each (t, &sys->transitions)
            if (t->machine == i && way_back[t->target] == NO_PATH)
                vec_each (m, &t->moves)
                    banned[*m] = true;
    }
}

static bool add_leg(tour *t, const bool *banned, uint32_t *reached)
{
    generator *g = t->generator;
    search_request request = {.max_visits = (uint32_t)g->env->options.sweep_visits,
                              .shortest = true,
                              .goal = NO_INDEX,
                              .banned = banned};
    search_result result = draft_search(g, request);
    request.max_visits = (uint32_t)g->env->options.goal_visits;
    request.shortest = false;
    for (uint32_t i = 0;
         i < g->goals->goals.count && result.outcome == SEARCH_GAVE_UP && t->visits_left > 0; i++) {
        if (!g->wanted[i] || t->misses[i] == MAX_MISSES)
            continue;
        request.goal = i;
        search_result one = draft_search(g, request);
        t->visits_left -= one.visits;
        t->misses[i] += one.outcome == SEARCH_GAVE_UP;
        result = one.outcome == SEARCH_FOUND ? one : result;
    }
    *reached = result.goal;
    return result.outcome == SEARCH_FOUND;
}

/* Adds a leg after which the variables still let the machine go on. */
static bool add_open_leg(tour *t, const bool *banned)
{
    generator *g = t->generator;
    draft_mark before = draft_here(g);
    for (uint32_t reached; add_leg(t, banned, &reached);) {
        if (draft_can_go_on(g))
            return true;
        vec_push(g->pool, &t->deferred, reached);
        draft_rewind(g, before);
    }
    return false;
}

static bool add_last_resort(tour *t)
{
    while (t->deferred.count > 0)
        t->generator->wanted[vec_pop(&t->deferred)] = true;
    uint32_t reached;
    return add_leg(t, NULL, &reached);
}

void draft_tour(generator *g)
{
    tour t = {g, pool_array(g->pool, bool, g->sys->moves.count),
              .misses = pool_array(g->pool, uint8_t, g->goals->goals.count),
              .visits_left = g->env->options.search_visits / SHARE_OF_VISITS};
    draft_start(g);
    do {
        ban_one_way_moves(g, t.banned);
        while (add_open_leg(&t, t.banned))
            ;
    } while (add_open_leg(&t, NULL) || add_last_resort(&t));
    draft_extend(g);
    if (!space_is_spent(g->space))
        draft_finish(g);
    for (uint32_t i = 0; i < g->goals->goals.count; i++)
        g->wanted[i] = g->goals->goals.items[i].status == GOAL_OPEN;

    /* The tests for what is left should not repeat the tour to get there. */
    g->reached = reached_new(g->space);
    g->searcher = searcher_new(g->space, g->reached, g->goals);
}
