/* Values over whole paths, the statuses of goals, stepping, and the errors of the reader. */
#include "mbt/machines/stepper.h"
#include "tests/machines/support.h"

static const char CHAIN[] = "machine M {\n"
                            "  var a: int = 0\n"
                            "  input first(y0: int), second(y1: int), third\n"
                            "  initial s0\n"
                            "  t0: s0 -> s1 on first(y) when y > 10 do a = y\n"
                            "  t1: s1 -> s2 on second(y) when y < a + 1 do a = y - 1\n"
                            "  t2: s2 -> s3 on third when 10 < a + 2 < 20\n"
                            "}\n";

/* After `go`, a hidden choice decides between an answer and silence. */
static const char FORK[] = "machine M {\n"
                           "  var n: int = 0\n"
                           "  input go(amount: int in 1..9), again(share: real)\n"
                           "  output answer(amount: int)\n"
                           "  initial idle\n"
                           "  start: idle -> deciding on go(a) when a > n do n = a\n"
                           "  speak: deciding -> talking\n"
                           "  sulk: deciding -> quiet\n"
                           "  tell: talking -> idle on answer(a) when n <= a <= n + 1\n"
                           "  wake: quiet -> idle on again(r) when 0 < r < 1\n"
                           "}\n";

static suite cover(pool *p, const char *source, suite_request request, goal_set **goals)
{
    *goals = goals_new(p, &read_machines(p, source)->system, 1U << COVER_TRANSITIONS, NUM_ONE);
    return suite_generate(p, *goals, &request);
}

static int64_t first_value(const suite *s, uint32_t test_index, uint32_t step_index)
{
    return s->tests.items[test_index].steps.items[step_index].row[0].number.top;
}

static void least_values_are_solved_over_the_whole_path(void **state)
{
    goal_set *goals;
    suite s = cover(*state, CHAIN, (suite_request){.values = VALUES_MIN, .depth = 5}, &goals);
    assert_int_equal(s.tests.count, 1);
    assert_int_equal(first_value(&s, 0, 0), 11);
    assert_int_equal(first_value(&s, 0, 1), 10);
    s = cover(*state, CHAIN, (suite_request){.values = VALUES_MAX, .depth = 5}, &goals);
    assert_int_equal(first_value(&s, 0, 0), INT32_MAX);
    assert_int_equal(first_value(&s, 0, 1), 18);
}

static void random_values_reach_every_solution(void **state)
{
    uint32_t seen = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        goal_set *goals;
        suite s = cover(*state, CHAIN,
                        (suite_request){.values = VALUES_RANDOM, .depth = 5, .seed = seed}, &goals);
        assert_in_range(first_value(&s, 0, 1), 10, 18);
        seen |= 1U << (first_value(&s, 0, 1) - 10);
    }
    assert_int_equal(seen, 0x1ff);
}

static void a_deep_goal_is_not_called_unreachable(void **state)
{
    const char *source = "machine M {\n"
                         "  var x: int = 0 var y: int = 0\n"
                         "  initial s\n"
                         "  up: s -> s do x = x + 1, y = y + 1\n"
                         "  deep: s -> s when x == 500\n"
                         "  negative: s -> s when x < 0\n"
                         "  apart: s -> s when x != y\n"
                         "}\n";
    for (uint32_t depth = 500; depth <= 501; depth++) {
        goal_set *goals;
        cover(*state, source, (suite_request){.depth = depth}, &goals);
        assert_int_equal(goals->goals.items[1].status,
                         depth == 501 ? GOAL_COVERED : GOAL_NOT_REACHED);
        assert_int_equal(goals->goals.items[2].status, GOAL_UNREACHABLE);
        assert_int_equal(goals->goals.items[3].status, GOAL_UNREACHABLE);
    }
}

static void a_tour_takes_one_way_transitions_last(void **state)
{
    const char *source = "machine M { initial a\n"
                         "  leave: a -> end  there: a -> b  on_: b -> c  back: c -> a }\n";
    goal_set *goals;
    suite s = cover(*state, source, (suite_request){.tour = true, .depth = 100}, &goals);
    assert_int_equal(s.tests.count, 1);
    assert_int_equal(s.tests.items[0].milestones.count, 4);
}

static bool take(stepper *s, uint32_t gate_index, int64_t n)
{
    value row = value_number(num_of(n));
    return stepper_step(s, gate_index, &row);
}

static void stepping_tracks_every_possible_state(void **state)
{
    const transition_system *sys = &read_machines(*state, FORK)->system;
    uint32_t go = gate_named(sys, "go");
    uint32_t reply = gate_named(sys, "answer");
    stepper *s = stepper_new(*state, sys, 1);
    assert_false(stepper_back(s));
    assert_false(take(s, go, 10));
    assert_true(take(s, go, 4));
    assert_int_equal(stepper_state_count(s), 3);
    assert_int_equal(stepper_fireable(s)->count, 2);
    assert_false(take(s, reply, 6));
    assert_true(stepper_silence(s));
    assert_int_equal(stepper_state_count(s), 1);
    assert_false(take(s, reply, 5));
    const value *row;
    assert_true(stepper_choose(s, transition_named(sys, "wake"), VALUES_RANDOM, &row));
    assert_true(num_sign(row->number) > 0 && num_less(row->number, NUM_ONE));
    assert_true(stepper_back(s));
    assert_true(take(s, reply, 5));
    assert_true(stepper_choose(s, transition_named(sys, "start"), VALUES_MIN, &row));
    assert_int_equal(row->number.top, 5);
    assert_false(stepper_choose(s, transition_named(sys, "tell"), VALUES_ANY, &row));
}

static void stepping_takes_no_more_memory_once_its_history_is_full(void **state)
{
    pool *p = *state;
    p->env->options.step_history = 10;
    const transition_system *sys = &read_machines(p, FORK)->system;
    stepper *s = stepper_new(p, sys, 1);
    size_t used = 0;
    for (int i = 0; i < 2000; i++) {
        used = i == 100 ? p->env->memory.used : used;
        assert_true(stepper_silence(s));
    }
    assert_int_equal(p->env->memory.used, used);
    for (int i = 0; i < 10; i++)
        assert_true(stepper_back(s));
    assert_false(stepper_back(s));
}

typedef struct {
    pool *pool;
    const char *source, *message;
    uint32_t line;
} bad_file;

static void read_bad_file(void *argument)
{
    bad_file *f = argument;
    machine_file_read(f->pool, terms_new(f->pool), f->source, strlen(f->source), NULL);
}

static void mistakes_are_reported_with_their_lines(void **state)
{
    pool *p = *state;
    bad_file files[] = {
        {p, "\n", "has no machine", 1},
        {p, "machine M {\n t: a -> b }", "no 'initial'", 1},
        {p, "machine M { initial idel\n t: idle -> b }", "did you mean 'idle'", 1},
        {p, "machine M { input coin initial a\n t: a -> a on coins }", "did you mean 'coin'", 2},
        {p, "machine M { input g(a: int) initial a\n t: a -> a on g(x, y) }", "not 2", 2},
        {p, "machine M {\n var x: int in 1..3 = 0 initial a }", "initial value", 2},
        {p, "machine M { var x: int = 0 initial a\n t: a -> a do x = 1, x = 2 }", "twice", 2},
        {p, "machine M { initial a t: a -> a\n t: a -> a }", "twice", 2},
        {p, "machine M { initial a }\nmachine N { initial a }", "several machines", 2},
        {p, "machine M { initial a }\nsystem S = M | S", "twice", 2},
        {p,
         "machine M { input g initial a }\nmachine N { output g(n: int) initial a } system S = M | "
         "N",
         "0 parameters", 2},
        {p, "machine M { initial a open: a -> a }\npurpose p { reach M.opne }",
         "did you mean 'M.open'", 2},
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        assert_false(env_protect(p->env, read_bad_file, &files[i]));
        if (!strstr(p->env->failure.message, files[i].message) ||
            p->env->failure.where.line != files[i].line)
            fail_msg("%s\nline %u: %s", files[i].source, p->env->failure.where.line,
                     p->env->failure.message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        pool_test(least_values_are_solved_over_the_whole_path),
        pool_test(random_values_reach_every_solution),
        pool_test(a_deep_goal_is_not_called_unreachable),
        pool_test(a_tour_takes_one_way_transitions_last),
        pool_test(stepping_tracks_every_possible_state),
        pool_test(stepping_takes_no_more_memory_once_its_history_is_full),
        pool_test(mistakes_are_reported_with_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
