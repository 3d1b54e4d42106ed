#include "formats/lustre/reader.h"
#include "mbt/dataflow/replay.h"
#include "mbt/dataflow/suite.h"
#include "tests/dataflow/toy.h"
#include "tests/support.h"

static netlist *read_model(pool *p, const char *source)
{
    return lustre_read(p, source, strlen(source), NULL);
}

static uint32_t count_steps(const flow_suite *suite)
{
    uint32_t steps = 0;
    vec_each (test, &suite->tests)
        steps += test->length;
    return steps;
}

static uint32_t count_status(const flow_suite *suite, goal_status status)
{
    uint32_t count = 0;
    vec_each (goal, &suite->goals)
        count += goal->status == status;
    return count;
}

typedef struct {
    uint32_t impossible, proved, too_deep, by_chance;
} tally;

static void compare_with_exhaustive_search(const toy *m, const netlist *c, const flow_suite *suite,
                                           flow_criterion criterion, tally *sum)
{
    assert_int_equal(suite->goals.count, toy_goal_count(m, criterion));
    vec_each (goal, &suite->goals) {
        toy_goal same = {criterion, c->origins.items[goal->site].where.line, goal->outcome, false};
        uint32_t shortest = toy_shortest(m, same);
        bool covered = false;
        vec_each (test, &suite->tests) {
            assert_in_range(test->length, 1, suite->depth);
            assert_int_not_equal(toy_covers(m, same, c, *test), -1);
            covered |= toy_covers(m, same, c, *test);
        }
        assert_int_equal(goal->status == GOAL_COVERED, covered);
        assert_int_equal(covered, shortest && shortest <= suite->depth);
        assert_int_not_equal(goal->status, GOAL_OPEN);
        same.by_chance = true;
        bool possible = shortest || toy_shortest(m, same);
        assert_true(goal->status != GOAL_UNREACHABLE || !possible);
        sum->impossible += !possible;
        sum->by_chance += possible && !shortest;
        sum->proved += goal->status == GOAL_UNREACHABLE;
        sum->too_deep += shortest > suite->depth;
    }
}

static void check_toys(pool *parent, uint64_t seed, uint32_t count)
{
    tally sum = {0};
    for (uint32_t i = 0; i < count; i++) {
        pool *p = pool_new(parent);
        rng r = rng_seeded(seed, i);
        toy *m = toy_new(p, &r);
        netlist *c = read_model(p, text_string(&m->source));
        flow_request request = {
            .criterion = i % 5, .depth = i % 3 ? 8 : 2, .style = i / 5 % 5, .seed = i};
        flow_suite suite = flow_generate(c, &request);
        compare_with_exhaustive_search(m, c, &suite, request.criterion, &sum);
        pool_free(p);
    }
    assert_true(sum.too_deep > 0 && sum.by_chance > 0 && sum.impossible > count);
    assert_true(sum.proved * 100 >= sum.impossible * 95);
}

static void goals_agree_with_exhaustive_simulation(void **state)
{
    check_toys(*state, 1, 200);
}

static void the_solver_alone_agrees_with_exhaustive_simulation(void **state)
{
    ((pool *)*state)->env->options.lustre_simulation_work = 0;
    check_toys(*state, 2, 200);
}

/* One step of a mutant, wire by wire, on small numbers. */
static void run_plainly(lane_unit *u, const netlist *c, const flow_mutant *m, const num *row,
                        const bundle *before, bundle *now, bundle *delayed)
{
    for (wire_id id = 0; id < c->wires.count; id++) {
        const wire *w = m && id == m->site ? &m->inner : wire_at(c, id);
        if (w->op == WIRE_CONSTANT || w->op == WIRE_INPUT)
            now[id] =
                bundle_of(u, w->sort, (w->op == WIRE_INPUT ? row : c->constants.items)[w->data]);
        else if (w->op == WIRE_PRE)
            now[id] = before ? before[w->in[0]]
                             : bundle_of(u, w->sort, w->data ? row[w->data - 1] : NUM_ZERO);
        else
            now[id] = bundle_apply(u, w, now);
        if (!m || id != m->site)
            continue;
        num inner = bundle_get(&u->values, w->sort, now[id], 0);
        int64_t twisted[] = {inner.top, inner.top + 1, inner.top - 1,
                             w->sort == SORT_BOOL ? !inner.top : -inner.top,
                             before ? bundle_get(&u->values, w->sort, *delayed, 0).top : 0};
        *delayed = now[id];
        now[id] = bundle_of(u, w->sort, num_of(twisted[m->twist]));
    }
}

static bool exposes_plainly(pool *parent, const netlist *c, const flow_mutant *m, sequence test,
                            flow_oracle o)
{
    pool *p = pool_new(parent);
    lane_unit u = {.values = arena_in(p), .max_bits = REPLAY_BITS, .live = ALL_LANES};
    bundle *frames[2] = {NULL, NULL};
    bundle delayed = {0};
    bool differs = false;
    for (uint32_t step = 0; step < test.length; step++) {
        for (uint32_t faulty = 0; faulty < 2; faulty++) {
            bundle *now = pool_array(p, bundle, c->wires.count);
            run_plainly(&u, c, faulty ? m : NULL, sequence_row(c, test, step), frames[faulty], now,
                        &delayed);
            frames[faulty] = now;
        }
        for (uint32_t i = c->input_count; i < oracle_end(c, o); i++) {
            wire_id seen = c->signals.items[i].wire;
            differs |=
                bundle_differences(wire_at(c, seen)->sort, frames[0][seen], frames[1][seen]) &&
                frame_known(c, frames[0], seen);
        }
    }
    pool_free(p);
    return differs;
}

static void mutants_are_exposed_just_when_a_full_run_differs(void **state)
{
    uint32_t counts[2] = {0, 0};
    for (uint32_t i = 0; i < 30; i++) {
        rng r = rng_seeded(3, i);
        netlist *c = read_model(*state, text_string(&toy_new(*state, &r)->source));
        flow_oracle o = i % 2;
        flow_suite suite =
            flow_generate(c, &(flow_request){.criterion = CRITERION_MCDC, .depth = 6, .seed = i});
        flow_mutant_vec mutants = flow_mutants(*state, c, &r, NULL, 100);
        const bool *exposed = replay_mutants(*state, c, &suite.tests, &mutants, o);
        for (uint32_t k = 0; k < mutants.count; k++) {
            bool expected = false;
            vec_each (test, &suite.tests)
                expected |= exposes_plainly(*state, c, &mutants.items[k], *test, o);
            assert_int_equal(exposed[k], expected);
            counts[expected]++;
        }
    }
    assert_true(counts[0] > 100 && counts[1] > 100);
}

static const char lock[] = "node lock(a, b : int) returns (open : bool); var near : bool; let\n"
                           "near = 7 * a + 3 * b = 123457 and a > b;\n"
                           "open = false -> pre near and a - pre b = 5000; tel";

static void the_solver_exposes_mutants_that_simulation_misses(void **state)
{
    options *o = &((pool *)*state)->env->options;
    flow_request request = {.criterion = CRITERION_BRANCH, .depth = 4, .aims_at_mutants = true};
    o->lustre_hunt_work = 8;
    flow_suite solved = flow_generate(read_model(*state, lock), &request);
    o->lustre_miter_work = 0;
    flow_suite simulated = flow_generate(read_model(*state, lock), &request);
    assert_true(simulated.exposed < simulated.mutants / 2);
    assert_true(solved.exposed > solved.mutants * 9 / 10);
}

static const char counter[] =
    "node counter(up, reset : bool; free : int) returns (full : bool); var n : int; let\n"
    "n = if reset then 0 else if up then (0 -> pre n) + 1 else (0 -> pre n);\n"
    "full = n = 4 or n < 0 or n = 100; tel";

static void coverage_comes_first_when_steps_are_few(void **state)
{
    env *e = ((pool *)*state)->env;
    e->options.lustre_hunt_work = e->options.lustre_miter_work = e->options.lustre_refine_work = 8;
    for (uint32_t steps = 1; steps <= 7; steps++) {
        flow_request request = {
            .criterion = CRITERION_MCDC, .depth = 15, .max_steps = steps, .aims_at_mutants = true};
        flow_suite suite = flow_generate(read_model(*state, counter), &request);
        assert_in_range(count_steps(&suite), 1, steps);
        assert_int_equal(count_status(&suite, GOAL_COVERED) == 8, steps >= 6);
    }
}

static void a_deep_goal_is_not_called_unreachable(void **state)
{
    flow_suite suite = flow_generate(read_model(*state, counter),
                                     &(flow_request){.criterion = CRITERION_MCDC, .depth = 15});
    assert_int_equal(count_status(&suite, GOAL_UNREACHABLE), 1);
    assert_int_equal(count_status(&suite, GOAL_NOT_REACHED), 1);
}

static void free_inputs_vary_in_tests_from_the_solver(void **state)
{
    ((pool *)*state)->env->options.lustre_simulation_work = 0;
    netlist *c = read_model(*state, counter);
    flow_suite suite = flow_generate(c, &(flow_request){.criterion = CRITERION_MCDC, .depth = 15});
    uint32_t nonzero = 0;
    vec_each (test, &suite.tests)
        for (uint32_t step = 0; step < test->length; step++)
            nonzero += !num_is_zero(sequence_row(c, *test, step)[2]);
    assert_true(2 * nonzero >= count_steps(&suite));
}

static void tests_go_on_until_the_condition_shows(void **state)
{
    const char *delay =
        "node delay(a, b : bool) returns (o : bool); let o = pre pre pre (a and b); tel";
    flow_request request = {.criterion = CRITERION_MCDC, .depth = 4};
    flow_suite extended = flow_generate(read_model(*state, delay), &request);
    assert_int_equal(count_steps(&extended), 3 * 4);
    ((pool *)*state)->env->options.lustre_observe = 0;
    flow_suite plain = flow_generate(read_model(*state, delay), &request);
    assert_int_equal(count_steps(&plain), 3);
}

static void extreme_values_stop_at_the_edge_of_the_goal(void **state)
{
    const char *window = "node w(x : subrange [-500, 100000] of int) returns (o : int); let o = if "
                         "x > 1234 then 1 else 0; tel";
    static const int64_t sums[] = {[INPUTS_MIN] = -500 + 1235, [INPUTS_MAX] = 1234 + 100000};
    for (input_style style = INPUTS_MIN; style <= INPUTS_MAX; style++) {
        flow_suite suite =
            flow_generate(read_model(*state, window), &(flow_request){.depth = 1, .style = style});
        assert_int_equal(suite.tests.count, 2);
        assert_int_equal(suite.tests.items[0].inputs->top + suite.tests.items[1].inputs->top,
                         sums[style]);
    }
}

static void a_model_without_goals_gets_a_test(void **state)
{
    netlist *c = read_model(*state, "node add(a, b : real) returns (o : real); let o = a + b; tel");
    assert_int_equal(flow_generate(c, &(flow_request){.depth = 3}).tests.count, 1);
}

static void goals_under_a_clock_count_only_at_its_ticks(void **state)
{
    netlist *c = read_model(
        *state, "node sign(a : bool) returns (); var o : int; let o = if a then 1 else 0; tel\n"
                "node main(a : bool) returns (); let () = condact(a, sign(a)); tel");
    flow_suite suite = flow_generate(c, &(flow_request){.depth = 3});
    assert_int_equal(count_status(&suite, GOAL_COVERED), 3);
    assert_int_equal(suite.goals.items[1].status, GOAL_UNREACHABLE);
}

static void a_condition_that_is_remembered_but_never_shown_is_unobservable(void **state)
{
    netlist *c = read_model(
        *state, "node n(a : bool) returns (ok : bool); var k : int; held : bool; let\n"
                "held = a and (true -> pre held); k = 1 -> pre k + 1; ok = held or k > 0; tel");
    flow_suite suite =
        flow_generate(c, &(flow_request){.criterion = CRITERION_OBSERVABLE, .depth = 4});
    assert_int_equal(count_status(&suite, GOAL_COVERED), 1);
    assert_int_equal(count_status(&suite, GOAL_UNREACHABLE), suite.goals.count - 1);
}

static flow_suite branches_of(pool *p, const char *equations)
{
    text source = text_in(p);
    text_format(&source,
                "node late(i : int) returns (o : int); let o = pre i; tel\n"
                "node n(x : subrange [1, 5] of int; y : int) returns (o : int); let %s tel",
                equations);
    return flow_generate(read_model(p, text_string(&source)), &(flow_request){.depth = 4});
}

static void an_unknown_value_neither_covers_a_goal_nor_rules_it_out(void **state)
{
    static const struct {
        const char *equations;
        uint32_t covered, unreachable;
    } cases[] = {
        {"o = if pre o = 7 then 7 else 0;", 0, 0},
        {"o = if (pre y = 7 -> false) then 1 else 0;", 1, 0},
        {"o = if pre x = 0 then 1 else 0;", 1, 1},
        {"o = if y = 0 and x div y = 9 then 1 else 0;", 1, 0},
        {"o = if y = 0 and x mod y = x then 1 else 0;", 1, 0},
        {"o = if y > 0 and x div y = 9 then 1 else 0;", 1, 1},
        {"o = if condact(false -> y > 0, late(1), 1) = 9 then 1 else 0;", 3, 0},
        {"assert y = pre y + 1000003; o = if y > 0 -> false then 1 else 0;", 2, 0},
        {"assert x > pre x; o = if x = 1 then 1 else 0;", 1, 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        flow_suite suite = branches_of(*state, cases[i].equations);
        if (count_status(&suite, GOAL_COVERED) != cases[i].covered ||
            count_status(&suite, GOAL_UNREACHABLE) != cases[i].unreachable)
            fail_msg("wrong goals for %s", cases[i].equations);
    }
}

static void the_solver_settles_whether_there_is_a_run(void **state)
{
    flow_suite rare = branches_of(*state, "assert 7 * y + x = 1234567; o = y;");
    assert_true(rare.tests.count == 1 && !rare.has_no_run);
    assert_true(branches_of(*state, "assert x > 5; o = y;").has_no_run);
    assert_true(branches_of(*state, "assert y > pre y and y < pre y; o = y;").has_no_run);
}

static void a_limit_leaves_a_sound_suite(void **state)
{
    env *e = ((pool *)*state)->env;
    for (uint64_t ticks = 1000; ticks < 4000000; ticks *= 3) {
        netlist *c = read_model(*state, counter);
        budget_start(&e->budget, 0, ticks);
        flow_suite suite = flow_generate(
            c, &(flow_request){.criterion = CRITERION_MCDC, .depth = 15, .aims_at_mutants = true});
        budget_start(&e->budget, 0, 0);
        assert_in_range(count_status(&suite, GOAL_UNREACHABLE), 0, 1);
        assert_int_equal(count_status(&suite, GOAL_COVERED) > 0, suite.tests.count > 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(goals_agree_with_exhaustive_simulation),
        pool_test(the_solver_alone_agrees_with_exhaustive_simulation),
        pool_test(mutants_are_exposed_just_when_a_full_run_differs),
        pool_test(the_solver_exposes_mutants_that_simulation_misses),
        pool_test(coverage_comes_first_when_steps_are_few),
        pool_test(a_deep_goal_is_not_called_unreachable),
        pool_test(free_inputs_vary_in_tests_from_the_solver),
        pool_test(tests_go_on_until_the_condition_shows),
        pool_test(extreme_values_stop_at_the_edge_of_the_goal),
        pool_test(a_model_without_goals_gets_a_test),
        pool_test(goals_under_a_clock_count_only_at_its_ticks),
        pool_test(a_condition_that_is_remembered_but_never_shown_is_unobservable),
        pool_test(an_unknown_value_neither_covers_a_goal_nor_rules_it_out),
        pool_test(the_solver_settles_whether_there_is_a_run),
        pool_test(a_limit_leaves_a_sound_suite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
