/* `sonde tests`: makes a suite for a machine or a Lustre model, and says what it covers. */
#include "commands/models/models.h"

enum { DEFAULT_DEPTH = 50, DEFAULT_TOUR_DEPTH = 100000, MAX_DEPTH = 100000000 };
enum { DEFAULT_LUSTRE_DEPTH = 15, MAX_LUSTRE_DEPTH = 10000 };
enum { MAX_REPEATS = 1000000 };

static void note_goal_counts(session *s, const suite_summary *sum, uint32_t depth)
{
    const uint32_t *counts = sum->by_status;
    text open = text_in(s->pool);
    if (counts[GOAL_OPEN] > 0)
        text_format(&open, ", %u left open by a limit", counts[GOAL_OPEN]);
    note(s, "%u goal%s: %u covered, %u proved unreachable, %u not reached within depth %u%s",
         sum->goals, plural_ending(sum->goals), counts[GOAL_COVERED], counts[GOAL_UNREACHABLE],
         counts[GOAL_NOT_REACHED], depth, text_string(&open));
    note_suite_totals(s, sum);
    note_total(s, "unreachable", counts[GOAL_UNREACHABLE]);
}

/* ---- Machines ---- */

suite_request session_suite_request(session *s)
{
    suite_request r = {.tour = flag_given(s, "--tour"), .has_range = true};
    r.strategy = (strategy)flag_choice(
        s, "--strategy", flag_given(s, "--purpose") ? STRATEGY_SHORTEST : STRATEGY_BEST);
    r.hunts_faults = flag_given(s, "--faults");
    if (r.hunts_faults && flag_given(s, "--purpose"))
        env_fail(s->env, FAILURE_INPUT, "--faults cannot go with --purpose, which makes one test");
    r.repeats = (uint32_t)flag_count(s, "--repeat", 1, MAX_REPEATS, 1) - 1;
    r.values = flag_given(s, "--values")
                   ? (value_choice)(VALUES_MIN + flag_choice(s, "--values", 0))
               : r.repeats > 0 ? VALUES_RANDOM
                               : VALUES_ANY;
    r.depth = (uint32_t)flag_count(s, "--depth", 0, MAX_DEPTH,
                                   r.tour ? DEFAULT_TOUR_DEPTH : DEFAULT_DEPTH);
    r.max_steps = flag_count(s, "--max-steps", 1, UINT64_MAX, 0);
    r.adds_walks = r.strategy == STRATEGY_BEST && r.values == VALUES_ANY && !r.tour &&
                   !r.hunts_faults && r.max_steps == 0 && !flag_given(s, "--purpose");
    value_order order = session_request(s, ASK_ANY).order;
    r.epsilon = order.epsilon;
    r.max_length = order.max_length;
    r.range_low = order.low;
    r.range_high = order.high;
    if (r.repeats > 0 && r.values < VALUES_BOUNDARY)
        env_fail(s->env, FAILURE_INPUT, "--repeat needs --values random or boundary");
    return r;
}

static suite_verdict report_machine_suite(session *s, const suite *made, const goal_set *goals,
                                          uint32_t depth)
{
    static const char *const labels[] = {"left open", "covered", "proved unreachable",
                                         "not reached"};
    suite_summary sum = summarize_machine_suite(made, goals);
    note(s, "%u test%s, %ju visible and %ju hidden steps", sum.tests, plural_ending(sum.tests),
         (uintmax_t)sum.steps, (uintmax_t)sum.hidden_steps);
    note_goal_counts(s, &sum, depth);
    note_machine_goals(s, goals, labels);
    if (made->faults && made->faults->count > 0) {
        fault_score score = mutants_score(made->faults);
        note(s, "the suite exposes %u of %u fault%s", score.exposed, made->faults->count,
             plural_ending(made->faults->count));
        note_fault_proofs(s, score);
    }
    if (goals->left_out > 0)
        note(s, "--unspecified adds %u goal%s that only an input without a transition reaches",
             goals->left_out, plural_ending(goals->left_out));
    if (made->cut_goals > 0)
        note(s, "%u goal%s did not fit in --max-steps", made->cut_goals,
             plural_ending(made->cut_goals));
    if (made->stopped)
        note(s, "stopped early: %s", made->stopped);
    else if (sum.by_status[GOAL_OPEN] > made->cut_goals)
        note(s, "the search gave up; '--option search-visits=N' allows more than %d states",
             s->env->options.search_visits);
    if (sum.checks_nothing)
        note(s, "no test has an input or an output, so the suite checks nothing");
    return sum.verdict;
}

static suite_verdict make_machine_suite(session *s)
{
    suite_request request = session_suite_request(s);
    row_style style = session_row_style(s);
    machine_file *file = session_machines(s);
    goal_set *goals = session_goals(s, file, 0);
    suite_verdict v = note_if_vacuous(s, &file->system, NULL);
    if (v != SUITE_PASSES)
        return v;
    bool is_seed_chosen = flag_given(s, "--seed") || !s->must_tell_seed;
    if (request.strategy == STRATEGY_RANDOM || request.values >= VALUES_BOUNDARY || is_seed_chosen)
        request.seed = session_seed(s);
    suite made = suite_generate(s->pool, goals, &request);

    limits_pause(s->env, true);
    machine_suite_writer *writer = machine_suite_start(s->pool, &made, goals, style, &s->out);
    for (uint32_t i = 0; i < made.tests.count; i++) {
        machine_suite_write(writer, i);
        output_ready(s);
    }
    output_end_table(s);
    return report_machine_suite(s, &made, goals, request.depth);
}

/* ---- Lustre ---- */

static void note_unguarded_pre(session *s, const netlist *c)
{
    const origin *first = NULL;
    vec_each (r, &c->registers)
        if (wire_at(c, *r)->partial && (!first || c->origins.items[*r].start < first->start))
            first = &c->origins.items[*r];
    if (first)
        note_at(s, first->where,
                "no `->` guards this `pre`, so its first value is unknown; what depends on that is "
                "not expected of a test and covers no goal");
}

static void show_progress(void *s, uint64_t done, uint64_t total, const char *unit)
{
    progress(s, done, total, unit);
}

flow_request session_flow_request(session *s)
{
    static const char *const styles[] = {"mixed", "min", "max", "boundary", "random", NULL};
    const char *style = flag_text(s, "--values");
    flow_request r = {
        .criterion = session_criterion(s, NULL), .progress = show_progress, .user = s};
    r.style =
        style ? choose_word(s, "for a Lustre model, --values is", style, styles) : INPUTS_MIXED;
    r.depth = (uint32_t)flag_count(s, "--depth", 1, MAX_LUSTRE_DEPTH, DEFAULT_LUSTRE_DEPTH);
    r.max_steps = (uint32_t)flag_count(s, "--max-steps", 1, UINT32_MAX, 0);
    r.aims_at_mutants =
        (r.max_steps > 0 || flag_given(s, "--faults")) && s->env->options.lustre_mutants > 0;
    return r;
}

static void write_lustre_suite(session *s, const lustre_model *m, const flow_suite *made,
                               flow_criterion cover)
{
    flow_suite_writer writer =
        flow_suite_start(s->pool, &m->columns, session_row_style(s), &s->out);
    output_ready(s);
    flow_replay *r = flow_replay_new(s->pool, m->netlist, made->tests, m->oracle, &made->goals,
                                     cover == CRITERION_OBSERVABLE);
    while (flow_replay_next(r)) {
        flow_suite_write(&writer, r, NULL, criterion_name(cover));
        output_ready(s);
    }
    end_lustre_suite(s, &writer);
}

static suite_verdict report_lustre_suite(session *s, const netlist *c, const flow_suite *made,
                                         bool is_stopped)
{
    static const char *const labels[] = {"open", "covered", "unreachable", "not reached"};
    suite_summary sum = summarize_flow_suite(&made->tests, &made->goals, is_stopped);
    note_lustre_goals(s, c, &made->goals, labels);
    note(s, "tests: %u, steps: %ju", sum.tests, (uintmax_t)sum.steps);
    note_goal_counts(s, &sum, made->depth);
    if (made->left_out > 0)
        note(s, "%u of the open goals have tests that do not fit in --max-steps", made->left_out);
    if (is_stopped)
        note(s, "%s: this is the best suite so far", limits_reason(s->env));
    else if (made->mutants > 0)
        note(s, "the suite exposes %u of the %u mutants that it was made for", made->exposed,
             made->mutants);
    if (sum.checks_nothing)
        note(s, "found no first step that the model allows, and no proof that there is none");
    return sum.verdict;
}

static suite_verdict make_lustre_suite(session *s)
{
    flow_request request = session_flow_request(s);
    lustre_model *m = session_lustre(s);
    request.oracle = m->oracle;
    request.seed = session_seed(s);
    flow_suite made = flow_generate(m->netlist, &request);

    bool is_stopped = limits_reached(s->env);
    limits_pause(s->env, true);
    if (made.has_no_run) {
        note_at(s, m->netlist->assertions.items->where,
                "the model has no run: no first step meets all of its assertions and assumptions");
        return SUITE_FAILS;
    }
    note_unguarded_pre(s, m->netlist);
    write_lustre_suite(s, m, &made, request.criterion);
    return report_lustre_suite(s, m->netlist, &made, is_stopped);
}

static exit_status run_tests(session *s)
{
    return status_of_verdict(session_is_lustre(s) ? make_lustre_suite(s) : make_machine_suite(s));
}

static const flag tests_flags[] = {
    COVER_FLAG,
    {"--purpose", "NAME", "find the shortest test for this purpose"},
    {"--strategy", "best|shortest|random",
     "head for each goal (default), go by length, or walk at random by weights"},
    {"--values", "min|max|boundary|random",
     "how to fill in each path; by default with varied values"},
    {"--depth", "N", "the most steps in a test, hidden ones included (default 50; Lustre 15)"},
    {"--max-steps", "N", "the most steps in the whole suite"},
    {"--tour", NULL, "one long test, where the machine allows it"},
    {"--unspecified", NULL, "also send inputs for which the state has no transition"},
    {"--repeat", "N", "make N tests of each path, with different values"},
    {"--goals", NULL, "list every goal with its status"},
    EPSILON_FLAG,
    MAIN_FLAG,
    ORACLE_FLAG,
    {"--faults", NULL, "add tests for the likely faults that the goals miss"},
    {0},
};

const command tests_command = {
    .name = "tests",
    .operands = "MODEL",
    .summary = "a test suite for a state machine or a Lustre model",
    .example = "sonde tests examples/vending.sonde --cover boundary --values min > suite.jsonl",
    .shared_flags = TAKES_SEED | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_ALPHABET,
    .flags = tests_flags,
    .run = run_tests,
};
