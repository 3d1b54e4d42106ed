/* Cheap work goes first: tests that sweep up whatever goal is near, then a short search for each
 * goal that is left, then proofs, and only then long searches.
 */
#include "mbt/machines/generator.h"
#include "mbt/machines/proof.h"

enum { SEARCH_GROWTH = 8, MAX_TOUR_MISSES = 3 };

static bool is_settled(const goal *wanted)
{
    return wanted->status == GOAL_COVERED || wanted->status == GOAL_UNREACHABLE;
}

static void set_status(generator *g, uint32_t index, goal_status status)
{
    g->goals->goals.items[index].status = status;
    g->wanted[index] = false;
}

static search_request request_for(const generator *g, uint32_t index, uint32_t max_visits)
{
    return (search_request){.max_visits = max_visits,
                            .shortest = g->request->strategy == STRATEGY_SHORTEST,
                            .goal = index,
                            .may_refuse = true};
}

/* Starts a test with the way to one goal. Returns how many visits that took. */
static uint32_t hunt(generator *g, uint32_t index, uint32_t max_visits)
{
    draft_start(g);
    search_result result = draft_search(g, request_for(g, index, max_visits));
    if (result.outcome == SEARCH_EXHAUSTED)
        set_status(g, index, GOAL_UNREACHABLE);
    if (result.outcome == SEARCH_TOO_DEEP)
        set_status(g, index, GOAL_NOT_REACHED);
    if (result.outcome != SEARCH_FOUND)
        return result.visits;
    uint32_t needed = g->path.count;
    if (!g->goals->purpose)
        draft_extend(g);
    if (!draft_finish(g) && g->path.count > needed) {
        g->path.count = needed;
        draft_finish(g);
    }
    return result.visits;
}

static uint32_t count_open(const generator *g)
{
    uint32_t counts[GOAL_STATUS_COUNT];
    goals_count(g->goals, counts);
    return counts[GOAL_OPEN];
}

static uint64_t hunt_all(generator *g, uint32_t max_visits)
{
    uint64_t visits = 0;
    for (uint32_t i = 0; i < g->goals->goals.count; i++)
        if (g->goals->goals.items[i].status == GOAL_OPEN)
            visits += hunt(g, i, max_visits);
    return visits;
}

/* Gives the goals that are still open ever longer searches, within the allowance for all. */
static void hunt_hard(generator *g)
{
    uint64_t left = (uint64_t)g->env->options.search_visits;
    uint64_t each = (uint64_t)g->env->options.goal_visits;
    for (uint32_t open; (open = count_open(g)) > 0 && left / open > each;) {
        each = each * SEARCH_GROWTH < left / open ? each * SEARCH_GROWTH : left / open;
        left -= hunt_all(g, (uint32_t)each);
    }
}

/* ---- Proofs ---- */

static bool stage_is_unreachable(generator *g, const stage *s)
{
    if (s->transition == NO_INDEX)
        return way_is_unreachable(g->space, g->invariants,
                                  &(way){0, s->location, action_check(s->condition)});
    vec_each (m, &g->sys->transitions.items[s->transition].moves)
        if (!way_is_unreachable(g->space, g->invariants,
                                &(way){0, s->location, action_move(*m, TRUE_TERM)}))
            return false;
    return true;
}

static bool is_unreachable(generator *g, const goal *wanted)
{
    if (g->goals->purpose) {
        vec_each (s, &g->goals->purpose->stages)
            if (stage_is_unreachable(g, s))
                return true;
        return false;
    }
    for (uint32_t i = 0; i < wanted->way_count; i++)
        if (!way_is_unreachable(g->space, g->invariants,
                                &g->goals->ways.items[wanted->first_way + i]))
            return false;
    return true;
}

/* Bounds are worked out only once a goal needs them. */
static void prove_all(generator *g, bool by_location)
{
    bool has_bounds = false;
    for (uint32_t i = 0; i < g->goals->goals.count; i++) {
        if (is_settled(&g->goals->goals.items[i]))
            continue;
        if (!has_bounds)
            add_inductive_bounds(g->space, by_location, g->invariants);
        has_bounds = true;
        if (is_unreachable(g, &g->goals->goals.items[i]))
            set_status(g, i, GOAL_UNREACHABLE);
    }
}

/* ---- Tours ---- */

/* Bans the moves after which some machine cannot return to where it is now. */
static void ban_one_way_moves(generator *g, bool *banned)
{
    const transition_system *sys = g->sys;
    pool *p = pool_new(g->pool);
    bool *returns = pool_array(p, bool, sys->locations.count);
    index_vec stack = {0};
    for (uint32_t i = 0; i < sys->machines.count; i++)
        vec_push(p, &stack, region_location(g->space, g->end, i));
    while (stack.count > 0) {
        uint32_t at = vec_pop(&stack);
        if (!returns[at])
            vec_each (index, &sys->locations.items[at].arriving)
                vec_push(p, &stack, sys->transitions.items[*index].source);
        returns[at] = true;
    }
    for (uint32_t i = 0; i < sys->moves.count; i++) {
        const move *m = &sys->moves.items[i];
        banned[i] = !returns[move_part(sys, m, 0)->target] ||
                    !returns[move_part(sys, m, m->part_count - 1)->target];
    }
    pool_free(p);
}

static bool continue_tour(generator *g, const bool *banned, uint8_t *misses)
{
    if (draft_sweep(g, banned, false))
        return true;
    for (uint32_t i = 0; i < g->goals->goals.count; i++) {
        if (!g->wanted[i] || misses[i] == MAX_TOUR_MISSES)
            continue;
        search_request request =
            request_for(g, i, (uint32_t)g->env->options.goal_visits * SEARCH_GROWTH);
        request.banned = banned;
        request.may_refuse = false;
        search_outcome outcome = draft_search(g, request).outcome;
        if (outcome == SEARCH_FOUND)
            return true;
        misses[i] += outcome == SEARCH_GAVE_UP;
    }
    return false;
}

/* Leaves a part of the machine for good only when nothing more can be covered there. */
static void make_tour(generator *g)
{
    bool *banned = pool_array(g->pool, bool, g->sys->moves.count);
    uint8_t *misses = pool_array(g->pool, uint8_t, g->goals->goals.count);
    draft_start(g);
    do {
        ban_one_way_moves(g, banned);
        while (continue_tour(g, banned, misses))
            ;
    } while (continue_tour(g, NULL, misses));
    draft_extend(g);
    draft_finish(g);
}

/* ---- The whole ---- */

static void cover_easy_goals(generator *g)
{
    if (g->request->tour)
        make_tour(g);
    if (g->request->strategy == STRATEGY_RANDOM)
        for (int32_t idle = 0; idle < g->env->options.idle_walks;)
            idle = draft_walk(g) && draft_finish(g) ? 0 : idle + 1;
    for (draft_start(g); draft_sweep(g, NULL, false); draft_start(g)) {
        draft_extend(g);
        draft_finish(g);
    }
}

static void open_generator(generator *g)
{
    pool *p = g->pool;
    const purpose *wanted = g->goals->purpose;
    term_vec watched = {0};
    vec_push(p, &watched, wanted ? wanted->avoided : TRUE_TERM);
    for (uint32_t i = 0; wanted && i < wanted->stages.count; i++)
        vec_push(p, &watched, wanted->stages.items[i].condition);
    g->space = space_new(p, g->sys, &watched);
    g->searcher = searcher_new(g->space, g->goals);
    g->filler = filler_new(g->space, g->suite, g->request);
    g->interpreter = interpreter_new(p, g->sys);
    g->wanted = pool_array(p, bool, g->goals->goals.count);
    g->last_in = pool_array(p, uint32_t, g->goals->goals.count);
    for (uint32_t i = 0; i < g->goals->goals.count; i++) {
        g->wanted[i] = true;
        if (!wanted && g->goals->goals.items[i].way_count == 0)
            set_status(g, i, GOAL_UNREACHABLE);
    }
    g->invariants = pool_array(p, term, g->sys->locations.count);
    for (uint32_t i = 0; i < g->sys->locations.count; i++)
        g->invariants[i] = TRUE_TERM;
}

static void cover_goals(void *argument)
{
    generator *g = argument;
    open_generator(g);
    if (!g->goals->purpose)
        cover_easy_goals(g);
    hunt_all(g, (uint32_t)g->env->options.goal_visits);
    prove_all(g, false);
    hunt_all(g, (uint32_t)g->env->options.goal_visits * SEARCH_GROWTH);
    prove_all(g, true);
    hunt_hard(g);
}

static void repeat_tests(void *argument)
{
    generator *g = argument;
    uint32_t count = g->suite->tests.count;
    for (uint32_t round = 0; round < g->request->repeats; round++)
        for (uint32_t i = 0; i < count; i++)
            repeat_test(g, i);
}

static void run_until_limit(generator *g, void (*work)(void *))
{
    if (g->suite->stopped || env_protect(g->env, work, g))
        return;
    if (g->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(g->env);
    const char *reason = g->env->failure.message;
    g->suite->stopped = arena_string(&g->suite->memory, reason, strlen(reason));
}

suite suite_generate(pool *p, goal_set *goals, const suite_request *request)
{
    suite made = suite_in(p, goals->sys);
    generator g = {pool_new(p),
                   p->env,
                   goals->sys,
                   request,
                   goals,
                   &made,
                   .random = rng_seeded(request->seed, 0)};
    run_until_limit(&g, cover_goals);
    uint64_t copies = (uint64_t)request->repeats + 1;
    uint64_t share = request->max_steps / copies;
    suite_reduce(&made, goals, request->max_steps == 0 ? UINT64_MAX : share);
    run_until_limit(&g, repeat_tests);
    pool_free(g.pool);
    return made;
}
