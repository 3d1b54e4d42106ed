/* Seeded random machines against explicit-state search. `test-machines-random FIRST COUNT` runs
 * other seeds.
 */
#include "mbt/machines/backward.h"
#include "mbt/machines/invariants.h"
#include "tests/machines/support.h"
#include "tests/machines/toy.h"

static uint64_t first_seed = 1, seed_count = 25;

typedef struct {
    uint64_t seed;
    pool *pool;
    toy toy;
    const char *source;
    machine_file *file;
    transition_system *sys;
} trial;

#define expect(t, condition)                                                                       \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("seed %llu: %s\n%s", (unsigned long long)(t)->seed, #condition, (t)->source); \
    } while (0)

static void each_trial(void **state, void (*check)(trial *))
{
    for (uint64_t seed = first_seed; seed < first_seed + seed_count; seed++) {
        trial t = {seed, pool_new(*state), .toy = toy_new(seed)};
        text source = text_in(t.pool);
        toy_write(&t.toy, &source);
        t.source = text_string(&source);
        t.file = read_machines(t.pool, t.source);
        t.sys = &t.file->system;
        check(&t);
        pool_free(t.pool);
    }
}

static suite_request varied_request(const trial *t)
{
    static const uint32_t depths[] = {2, 3, 5, 200, 200, 200, 200};
    return (suite_request){.strategy = (strategy)(t->seed % 3),
                           .values = (value_choice)(t->seed % 5),
                           .tour = t->seed % 11 == 0,
                           .depth = depths[t->seed % 7],
                           .seed = t->seed};
}

/* The suite replays from a file, within the depth, and reaches the goals that it claims. */
static void check_replay(trial *t, const suite *made, goal_set *goals, uint32_t depth)
{
    suite read = through_file(t->pool, made, goals, t->seed % 2 ? FORMAT_JSONL : FORMAT_CSV);
    expect(t, read.tests.count == made->tests.count && !made->stopped);
    goal_set again = *goals;
    again.goals.items = pool_array(t->pool, goal, goals->goals.count);
    replay r = replay_in(t->pool, t->sys);
    for (uint32_t i = 0; i < read.tests.count; i++) {
        expect(t, made->tests.items[i].steps.count <= depth);
        expect(t, replay_run(&r, &read.tests.items[i]) == VERDICT_ALLOWED);
        replay_cover(&r, &again);
    }
    for (uint32_t i = 0; i < goals->goals.count; i++) {
        bool is_replayed = again.goals.items[i].status == GOAL_COVERED;
        expect(t, is_replayed || goals->goals.items[i].status != GOAL_COVERED);
        expect(t, !is_replayed || goals->goals.items[i].status != GOAL_UNREACHABLE);
    }
}

static void check_status(trial *t, goal_status status, uint32_t distance, uint32_t depth)
{
    expect(t, (status == GOAL_COVERED) == (distance <= depth));
    expect(t, status != GOAL_UNREACHABLE || distance == TOY_NEVER);
    expect(t, status != GOAL_OPEN);
}

static void check_transitions(trial *t)
{
    int distances[TOY_MACHINES][TOY_TRANSITIONS];
    toy_distances(&t->toy, distances);
    suite_request request = varied_request(t);
    goal_set *goals = goals_new(t->pool, t->sys, 1U << COVER_TRANSITIONS, NUM_ONE);
    suite made = suite_generate(t->pool, goals, &request);
    vec_each (g, &goals->goals) {
        int distance = distances[g->transition / TOY_TRANSITIONS][g->transition % TOY_TRANSITIONS];
        check_status(t, g->status, (uint32_t)distance, request.depth);
    }
    check_replay(t, &made, goals, request.depth);
}

static void check_purpose(trial *t)
{
    uint32_t length = (uint32_t)toy_purpose_length(&t->toy);
    suite_request request = varied_request(t);
    request.strategy = t->seed % 4 ? STRATEGY_SHORTEST : STRATEGY_BEST;
    goal_set *goals = goals_of_purpose(t->pool, t->sys, machine_file_purpose(t->file, "aim"));
    suite made = suite_generate(t->pool, goals, &request);
    check_status(t, goals->goals.items[0].status, length, request.depth);
    if (length <= request.depth && request.strategy == STRATEGY_SHORTEST)
        expect(t, made.tests.count == 1 && made.tests.items[0].steps.count == length);
    check_replay(t, &made, goals, request.depth);
}

/* Forward search settles most goals of such small machines, so the proofs are tried on their own.
 */
static void check_induction(trial *t)
{
    int distances[TOY_MACHINES][TOY_TRANSITIONS];
    toy_distances(&t->toy, distances);
    goal_set *goals = goals_new(t->pool, t->sys, 1U << COVER_TRANSITIONS, NUM_ONE);
    space *sp = space_new(t->pool, t->sys, &(term_vec){0});
    term invariants[TOY_MACHINES * TOY_LOCATIONS];
    for (uint32_t i = 0; i < t->sys->locations.count; i++)
        invariants[i] = TRUE_TERM;
    add_inductive_bounds(sp, false, invariants);
    add_inductive_bounds(sp, true, invariants);
    reached_states *known = reached_new(sp);
    vec_each (g, &goals->goals) {
        int distance = distances[g->transition / TOY_TRANSITIONS][g->transition % TOY_TRANSITIONS];
        backward_request request = {goals->ways.items + g->first_way, g->way_count, invariants, 50,
                                    100};
        action_vec path = {0};
        search_outcome outcome = backward_search(sp, known, &request, &path).outcome;
        expect(t, outcome != SEARCH_EXHAUSTED || distance == TOY_NEVER);
        expect(t, outcome != SEARCH_FOUND || path.count >= (uint32_t)distance);
        region_id at = INITIAL_REGION;
        vec_each (a, &path) {
            expect(t, region_allows(sp, at, &t->sys->moves.items[a->move]));
            at = space_step(sp, at, a->move, a->condition);
            expect(t, at != NO_REGION);
        }
    }
}

/* ---- The other criteria, against a search of the interpreter's states ---- */

typedef struct {
    trial *trial;
    goal_set *goals;
    interpreter *it;
    uint32_t *distances; /* by goal */
    value_vec states;
    index_vec depths;
    map seen;
} concrete_search;

static void add_state(concrete_search *c, const value *state, uint32_t depth)
{
    uint32_t width = c->goals->sys->state.slots.count;
    uint64_t key = 0;
    for (uint32_t i = 0; i < width; i++)
        key = key * 16 + (uint64_t)(state[i].number.top + 1);
    if (map_get(&c->seen, key) != MAP_NONE)
        return;
    map_put(c->trial->pool, &c->seen, key, 0);
    vec_append(c->trial->pool, &c->states, state, width);
    vec_push(c->trial->pool, &c->depths, depth);
}

static void note_reached(concrete_search *c, const value *state, action a, uint32_t depth)
{
    index_vec reached = {0};
    goals_reached(c->goals, c->it->values, state, a, c->trial->pool, &reached);
    vec_each (g, &reached)
        c->distances[*g] = depth < c->distances[*g] ? depth : c->distances[*g];
    vec_free(c->trial->pool, &reached);
}

static void try_value(concrete_search *c, const value *state, value parameter, uint32_t depth)
{
    const transition_system *sys = c->goals->sys;
    arena unused = arena_in(c->trial->pool);
    for (uint32_t i = 0; i < sys->gates.count; i++) {
        interpreter_give(c->it, i, &parameter);
        note_reached(c, state, (action){NO_INDEX, i, TRUE_TERM}, depth);
    }
    state_each_move (m, sys, state) {
        if (!model_holds(c->it->values, m->guard))
            continue;
        value after[4 * TOY_MACHINES];
        memcpy(after, state, sys->state.slots.count * sizeof *state);
        note_reached(c, state, action_move(*m_index, TRUE_TERM), depth);
        interpreter_advance(c->it, m, &unused, after);
        add_state(c, after, depth);
    }
}

static uint32_t *goal_distances(trial *t, goal_set *goals)
{
    concrete_search c = {t, goals, interpreter_new(t->pool, t->sys),
                         .distances = pool_array(t->pool, uint32_t, goals->goals.count)};
    uint32_t width = t->sys->state.slots.count;
    value state[4 * TOY_MACHINES] = {0};
    for (uint32_t i = 0; i < goals->goals.count; i++)
        c.distances[i] = TOY_NEVER;
    for (uint32_t i = 0; i < width; i++)
        state[i] = value_of_constant(t->sys->terms, t->sys->initial.items[i]);
    add_state(&c, state, 0);
    for (uint32_t i = 0; i < c.depths.count; i++) {
        memcpy(state, c.states.items + (size_t)i * width, width * sizeof *state);
        interpreter_load(c.it, state);
        note_reached(&c, state, action_check(TRUE_TERM), c.depths.items[i]);
        for (int p = 0; p < TOY_VALUES; p++)
            try_value(&c, state, value_number(num_of(p)), c.depths.items[i] + 1);
    }
    return c.distances;
}

static void check_criteria(trial *t)
{
    static const unsigned criteria[] = {1U << COVER_STATES | 1U << COVER_PAIRS, 1U << COVER_MCDC,
                                        1U << COVER_BOUNDARY | 1U << COVER_UNSPECIFIED,
                                        1U << COVER_MCDC | 1U << COVER_UNSPECIFIED};
    suite_request request = varied_request(t);
    goal_set *goals = goals_new(t->pool, t->sys, criteria[t->seed % 4], NUM_ONE);
    const uint32_t *distances = goal_distances(t, goals);
    suite made = suite_generate(t->pool, goals, &request);
    for (uint32_t i = 0; i < goals->goals.count; i++)
        check_status(t, goals->goals.items[i].status, distances[i], request.depth);
    check_replay(t, &made, goals, request.depth);
}

static void transitions_are_covered_exactly_if_reachable(void **state)
{
    each_trial(state, check_transitions);
}

static void purposes_get_their_shortest_tests(void **state)
{
    each_trial(state, check_purpose);
}

static void backward_search_proves_and_finds_only_what_is_so(void **state)
{
    each_trial(state, check_induction);
}

static void goals_of_every_criterion_are_covered_exactly_if_reachable(void **state)
{
    each_trial(state, check_criteria);
}

int main(int argc, char **argv)
{
    if (argc == 3) {
        first_seed = strtoull(argv[1], NULL, 10);
        seed_count = strtoull(argv[2], NULL, 10);
    }
    const struct CMUnitTest tests[] = {
        pool_test(transitions_are_covered_exactly_if_reachable),
        pool_test(purposes_get_their_shortest_tests),
        pool_test(backward_search_proves_and_finds_only_what_is_so),
        pool_test(goals_of_every_criterion_are_covered_exactly_if_reachable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
