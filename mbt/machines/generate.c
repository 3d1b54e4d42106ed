/* Cheap work goes first: tests that sweep up whatever goal is near, then a short search for each
 * goal that is left, then proofs, and only then long searches.
 */
#include "mbt/machines/backward.h"
#include "mbt/machines/generator.h"
#include "mbt/machines/invariants.h"

enum {
    SEARCH_GROWTH = 8,     /* each round's searches are this many times as long as the last's */
    INVARIANT_ROUNDS = 2,  /* bounds for each machine, and then for each location */
    LEAD_COST = 8,         /* a step back takes about as long as so many forward */
    MAX_PROOF_LEADS = 500, /* for a search that could only prove a goal unreachable */
};

/* Allowances for dear steps, in ticks for each of the option `search-visits`. */
enum {
    SWEEP_ALLOWANCE = 3, /* for the easy goals together; then concrete walks take over */
    GOAL_ALLOWANCE = 4,  /* for each goal that only refines a transition or an input */
    FINE_ALLOWANCE = 12, /* for all of those */
};

enum { RESCUE_WORK = 100000 /* for each step of a path that a limit interrupted */ };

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

/* Finishes a draft that reaches a goal. If the longer path has no values, the shorter may. */
static void complete_test(generator *g)
{
    uint32_t needed = g->path.count;
    if (!g->goals->purpose)
        draft_extend(g);
    if (!draft_finish(g) && g->path.count > needed) {
        g->path.count = needed;
        draft_finish(g);
    }
}

/* ---- Searches for one goal. Each returns how many visits it took. ---- */

typedef uint32_t (*goal_search)(generator *g, uint32_t index, uint32_t max_visits);

static uint32_t seek_forward(generator *g, uint32_t index, uint32_t max_visits)
{
    if (g->goals->goals.items[index].status == GOAL_NOT_REACHED)
        return 0;
    draft_start(g);
    search_result result = draft_search(g, request_for(g, index, max_visits));
    if (result.outcome == SEARCH_EXHAUSTED)
        set_status(g, index, GOAL_UNREACHABLE);
    if (result.outcome == SEARCH_TOO_DEEP)
        set_status(g, index, GOAL_NOT_REACHED);
    if (result.outcome == SEARCH_FOUND)
        complete_test(g);
    return result.visits;
}

/* A purpose is unreachable if one of its stages is. */
static uint32_t refute_purpose(generator *g, backward_request request)
{
    uint32_t visits = 0;
    vec(way) ways = {0};
    vec_each (s, &g->goals->purpose->stages) {
        ways.count = 0;
        if (s->transition == NO_INDEX)
            vec_push(g->pool, &ways, (way){0, s->location, action_check(s->condition)});
        for (uint32_t i = 0; i < s->transition_count; i++) {
            const transition *t = &g->sys->transitions.items[s->transition + i];
            vec_each (m, &t->moves)
                vec_push(g->pool, &ways, (way){0, t->source, action_move(*m, TRUE_TERM)});
        }
        request.ways = ways.items;
        request.way_count = ways.count;
        search_result result = backward_search(g->space, g->reached, &request, NULL);
        visits += result.visits;
        if (result.outcome == SEARCH_EXHAUSTED)
            set_status(g, 0, GOAL_UNREACHABLE);
    }
    vec_free(g->pool, &ways);
    return visits;
}

static uint32_t seek_backward(generator *g, uint32_t index, uint32_t max_visits)
{
    const goal *wanted = &g->goals->goals.items[index];
    backward_request request = {
        .invariants = g->invariants, .depth = g->request->depth, .max_visits = max_visits};
    bool is_only_proof = g->goals->purpose || wanted->status == GOAL_NOT_REACHED;
    if (is_only_proof && max_visits > MAX_PROOF_LEADS)
        request.max_visits = MAX_PROOF_LEADS;
    if (g->goals->purpose)
        return refute_purpose(g, request);
    request.ways = &g->goals->ways.items[wanted->first_way];
    request.way_count = wanted->way_count;
    action_vec path = {0};
    search_result result =
        backward_search(g->space, g->reached, &request, is_only_proof ? NULL : &path);
    if (result.outcome == SEARCH_EXHAUSTED)
        set_status(g, index, GOAL_UNREACHABLE);
    if (result.outcome == SEARCH_FOUND && draft_follow(g, &path)) {
        g->wanted[index] = false;
        complete_test(g);
    }
    vec_free(g->pool, &path);
    return result.visits;
}

static uint32_t count_with(const generator *g, goal_status status)
{
    uint32_t counts[GOAL_STATUS_COUNT];
    goals_count(g->goals, counts);
    return counts[status];
}

static uint32_t count_unsettled(const generator *g)
{
    return count_with(g, GOAL_OPEN) + count_with(g, GOAL_NOT_REACHED);
}

static uint64_t visits_allowed(const generator *g)
{
    uint64_t asked = g->request->search_visits;
    return asked > 0 ? asked : (uint64_t)g->env->options.search_visits;
}

static int64_t allowance_of(const generator *g, int64_t share)
{
    return share * (int64_t)visits_allowed(g);
}

/* A search for a state, a transition or a purpose may take dear steps for as long as it has visits.
 * Finer goals are many and often unreachable, so each has an allowance of its own. */
static uint32_t seek_one(generator *g, goal_search seek, uint32_t index, uint32_t max_visits)
{
    criterion c = g->goals->goals.items[index].criterion;
    if (c == COVER_STATES || c == COVER_TRANSITIONS || c == COVER_PURPOSE)
        return seek(g, index, max_visits);
    int64_t *left = &g->allowances[2 * index + (seek == seek_backward)];
    if (*left <= 0)
        return 0;
    space_allow(g->space, *left);
    uint32_t visits = seek(g, index, max_visits);
    *left = g->space->allowance;
    space_allow(g->space, NO_ALLOWANCE);
    return visits;
}

static void share_allowances(generator *g)
{
    int64_t count = count_unsettled(g);
    int64_t shared = allowance_of(g, FINE_ALLOWANCE) / (count > 0 ? count : 1);
    int64_t each = allowance_of(g, GOAL_ALLOWANCE);
    g->allowances = pool_array(g->pool, int64_t, 2 * (size_t)g->goals->goals.count);
    for (uint32_t i = 0; i < 2 * g->goals->goals.count; i++)
        g->allowances[i] = (shared < each ? shared : each) / 2 + 1;
}

/* Gives each goal that is left so many visits, or its share of those that remain for all. */
static void seek_all(generator *g, goal_search seek, uint64_t each)
{
    uint32_t count = count_unsettled(g);
    uint64_t cost = seek == seek_backward ? LEAD_COST : 1;
    if (count > 0 && each > g->visits_left / count)
        each = g->visits_left / count;
    for (uint32_t i = 0; i < g->goals->goals.count && each >= cost; i++) {
        if (is_settled(&g->goals->goals.items[i]))
            continue;
        uint64_t used = cost * seek_one(g, seek, i, (uint32_t)(each / cost));
        g->visits_left -= used < g->visits_left ? used : g->visits_left;
    }
}

/* Each round has stronger invariants or longer searches than the one before. */
static void cover_hard_goals(generator *g)
{
    uint64_t each = (uint64_t)g->env->options.goal_visits;
    share_allowances(g);
    /* Of very many goals, most yield to a short search in one direction or the other. */
    if (each * count_unsettled(g) > g->visits_left / SEARCH_GROWTH) {
        seek_all(g, seek_forward, each / SEARCH_GROWTH);
        seek_all(g, seek_backward, each / SEARCH_GROWTH);
    }
    for (uint32_t round = 0; count_unsettled(g) > 0; round++, each *= SEARCH_GROWTH) {
        bool is_last = round >= INVARIANT_ROUNDS && each * count_unsettled(g) >= g->visits_left;
        seek_all(g, seek_forward, each);
        if (round > 0 && round <= INVARIANT_ROUNDS && count_unsettled(g) > 0)
            add_inductive_bounds(g->space, round == INVARIANT_ROUNDS, g->invariants);
        seek_all(g, seek_backward, each);
        if (round == 0 && !g->goals->purpose && !g->has_wandered)
            wander_for_goals(g);
        if (is_last || (round >= INVARIANT_ROUNDS && count_with(g, GOAL_OPEN) == 0))
            break;
    }
}

/* ---- The whole ---- */

static void cover_easy_goals(generator *g)
{
    space_allow(g->space, allowance_of(g, SWEEP_ALLOWANCE));
    if (g->request->tour)
        draft_tour(g);
    if (g->request->strategy == STRATEGY_RANDOM)
        for (int32_t idle = 0; idle < g->env->options.idle_walks && !space_is_spent(g->space);)
            idle = draft_walk(g) && draft_finish(g) ? 0 : idle + 1;
    for (draft_start(g); draft_sweep(g, NULL, false); draft_start(g)) {
        draft_extend(g);
        draft_finish(g);
    }
    bool is_dear = space_is_spent(g->space);
    space_allow(g->space, NO_ALLOWANCE);
    if (is_dear)
        wander_for_goals(g);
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
    g->reached = reached_new(g->space);
    g->searcher = searcher_new(g->space, g->reached, g->goals);
    g->visits_left = visits_allowed(g);
    g->concretizer = concretizer_new(g->space, g->suite, g->request);
    g->interpreter = interpreter_new(p, g->sys);
    g->course = course_new(p, g->sys, g->request);
    g->wanted = pool_array(p, bool, g->goals->goals.count);
    g->last_in = pool_array(p, uint32_t, g->goals->goals.count);
    for (uint32_t i = 0; i < g->goals->goals.count; i++) {
        const goal *each = &g->goals->goals.items[i];
        g->wanted[i] = true;
        if (!wanted && each->way_count == 0)
            set_status(g, i, each->status == GOAL_COVERED ? GOAL_COVERED : GOAL_UNREACHABLE);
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
    cover_hard_goals(g);
}

static void repeat_tests(void *argument)
{
    generator *g = argument;
    uint32_t count = g->suite->tests.count;
    for (uint32_t round = 0; round < g->request->repeats; round++)
        for (uint32_t i = 0; i < count; i++)
            repeat_test(g, i);
}

static void add_walks(void *argument)
{
    wander_for_variety(argument);
}

static void add_fault_tests(void *argument)
{
    hunt_faults(argument);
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

static void finish_in_a_hurry(void *argument)
{
    generator *g = argument;
    g->space->solver = solver_new(g->pool, g->sys->terms);
    space_allow(g->space, RESCUE_WORK);
    concretizer_hurry(g->concretizer, RESCUE_WORK);
    g->interpreter = interpreter_new(g->pool, g->sys);
    draft_finish(g);
}

/* The path that a limit interrupted still becomes a test, with any values. */
static void rescue_draft(generator *g)
{
    if (!g->suite->stopped || g->path.count == 0)
        return;
    bool was_paused = limits_pause(g->env, true);
    bool is_done = env_protect(g->env, finish_in_a_hurry, g);
    limits_pause(g->env, was_paused);
    if (!is_done && g->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(g->env);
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
    rescue_draft(&g);
    uint64_t copies = (uint64_t)request->repeats + 1;
    uint64_t share = request->max_steps / copies;
    suite_reduce(&made, goals, request->max_steps == 0 ? UINT64_MAX : share);
    run_until_limit(&g, repeat_tests);
    if (request->adds_walks)
        run_until_limit(&g, add_walks);
    if (request->hunts_faults)
        run_until_limit(&g, add_fault_tests);
    pool_free(g.pool);
    return made;
}
