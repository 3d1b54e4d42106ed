#include "commands/models/lustre.h"
#include "commands/models/machine_session.h"

enum {
    DEFAULT_DEPTH = 50,
    DEFAULT_TOUR_DEPTH = 100000,
    MAX_DEPTH = 100000000,
    MAX_REPEATS = 1000000
};

static suite_request read_request(session *s)
{
    suite_request r = {.tour = flag_given(s, "--tour"), .has_range = true};
    r.strategy = (strategy)flag_choice(
        s, "--strategy", flag_given(s, "--purpose") ? STRATEGY_SHORTEST : STRATEGY_BEST);
    r.repeats = (uint32_t)flag_count(s, "--repeat", 1, MAX_REPEATS, 1) - 1;
    r.values = flag_given(s, "--values")
                   ? (value_choice)(VALUES_MIN + flag_choice(s, "--values", 0))
               : r.repeats > 0 ? VALUES_RANDOM
                               : VALUES_ANY;
    r.depth = (uint32_t)flag_count(s, "--depth", 0, MAX_DEPTH,
                                   r.tour ? DEFAULT_TOUR_DEPTH : DEFAULT_DEPTH);
    r.max_steps = flag_count(s, "--max-steps", 1, UINT64_MAX, 0);
    r.epsilon = session_order(s, false).epsilon;
    r.max_length = session_max_length(s);
    session_range(s, &r.range_low, &r.range_high);
    if (r.repeats > 0 && r.values < VALUES_BOUNDARY)
        env_fail(s->env, FAILURE_INPUT, "--repeat needs --values random or boundary");
    return r;
}

static bool has_visible_gate(const transition_system *sys)
{
    vec_each (g, &sys->gates)
        if (g->direction != GATE_HIDDEN)
            return true;
    return false;
}

static exit_status report(session *s, const suite *made, const goal_set *goals, uint32_t depth)
{
    static const char *const labels[] = {"left open", "covered", "proved unreachable",
                                         "not reached"};
    uint64_t steps = 0;
    uint64_t hidden = 0;
    vec_each (t, &made->tests)
        vec_each (next, &t->steps)
            ++*(next->kind == STEP_HIDDEN ? &hidden : &steps);
    note(s, "%u test%s, %llu visible and %llu hidden steps", made->tests.count,
         plural_ending(made->tests.count), (unsigned long long)steps, (unsigned long long)hidden);
    uint32_t counts[GOAL_STATUS_COUNT];
    goals_count(goals, counts);
    note_goals(s, counts, depth);
    note_each_goal(s, goals, labels);
    if (goals->left_out > 0)
        note(s, "--unspecified adds %u goal%s that only an input without a transition reaches",
             goals->left_out, plural_ending(goals->left_out));
    if (made->cut_goals > 0)
        note(s, "%u goal%s did not fit in --max-steps", made->cut_goals,
             plural_ending(made->cut_goals));
    if (made->stopped)
        note(s, "stopped early: %s", made->stopped);
    else if (counts[GOAL_OPEN] > made->cut_goals)
        note(s, "the search gave up; '--option search-visits=N' allows more than %d states",
             s->env->options.search_visits);
    if (made->stopped)
        return STATUS_UNDECIDED;
    if (counts[GOAL_COVERED] == goals->goals.count)
        return STATUS_DONE;
    if (!goals->purpose) {
        if (steps > 0 || !has_visible_gate(goals->sys))
            return STATUS_DONE;
        note(s, "no test has an input or an output, so the suite checks nothing");
    }
    return counts[GOAL_OPEN] + counts[GOAL_NOT_REACHED] > 0 ? STATUS_UNDECIDED : STATUS_NO_SOLUTION;
}

static exit_status run_tests(session *s)
{
    if (session_is_lustre(s))
        return lustre_tests(s);
    suite_request request = read_request(s);
    row_style style = session_row_style(s);
    machine_file *file = session_machines(s);
    goal_set *goals = session_goals(s, file, 0);
    exit_status status = note_if_vacuous(s, &file->system, NULL);
    if (status != STATUS_DONE)
        return status;
    if (request.strategy == STRATEGY_RANDOM || request.values >= VALUES_BOUNDARY)
        request.seed = session_seed(s);
    suite made = suite_generate(s->pool, goals, &request);

    limits_pause(s->env, true);
    suite_writer *writer = suite_writer_new(s->pool, &made, goals, style, &s->out);
    for (uint32_t i = 0; i < made.tests.count; i++) {
        suite_write_test(writer, i);
        output_ready(s);
    }
    output_end_table(s);
    return report(s, &made, goals, request.depth);
}

static const flag tests_flags[] = {
    COVER_FLAG,
    {"--purpose", "NAME", "find the shortest test for this purpose"},
    {"--strategy", "best|shortest|random",
     "head for each goal (default), go by length, or walk at random by weights"},
    {"--values", "min|max|boundary|random", "how to fill in each path; by default with any values"},
    {"--depth", "N", "the most steps in a test, hidden ones included (default 50; Lustre 15)"},
    {"--max-steps", "N", "the most steps in the whole suite"},
    {"--tour", NULL, "one long test, where the machine allows it"},
    {"--unspecified", NULL, "also send inputs for which the state has no transition"},
    {"--repeat", "N", "make N tests of each path, with different values"},
    {"--goals", NULL, "list every goal with its status"},
    EPSILON_FLAG,
    MAIN_FLAG,
    ORACLE_FLAG,
    {"--faults", NULL, "Lustre: search for likely faults even without --max-steps"},
    {0},
};

const command tests_command = {
    .name = "tests",
    .operands = "MODEL",
    .summary = "a test suite for a state machine or a Lustre model",
    .example = "sonde tests examples/vending.sonde --cover boundary --values min > suite.jsonl",
    .shared_flags = TAKES_SEED | TAKES_RANGE | TAKES_MAX_LENGTH,
    .flags = tests_flags,
    .run = run_tests,
};
