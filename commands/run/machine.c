/* `sonde run` for a machine: online tests, or those of a stored suite. */
#include "commands/models/models.h"
#include "commands/run/exchange.h"
#include "commands/run/machine_link.h"
#include "commands/run/machine_report.h"

#include <inttypes.h>

enum {
    USUAL_STEPS = 1000,
    PLAN_DEPTH = 200,
    MAX_EMPTY_TESTS = 32, /* in a row: the model has nothing more to try */
    MAX_NOTED_OPEN = 3,
    RESTARTS_FOR_SHRINKING = 200,
    FRESH_TRIES = 4,
    FRESH_TRIES_AGAINST_CHANCE = 40,
    KEPT_TESTS = 32,
};

typedef struct {
    test_run *run;
    session *session;
    machine_link *link;
    campaign *campaign;
    suite stored;
    uint64_t most_steps, steps, passed_over;
    uint32_t tests, open_tests;
    text name; /* of the present test */
    failed_test first, least;
    failed_test earlier[KEPT_TESTS]; /* the last that did not fail, as a ring */
    bool system_varies;              /* the same test has had different logs */
    bool is_flaky, needs_earlier_tests;
    text trouble; /* what the link said of the last failure that was not judged in haste */
} machine_run;

static suite_request planning_request(const test_run *r)
{
    value_order order = session_request(r->session, ASK_ANY).order;
    return (suite_request){.values = VALUES_RANDOM,
                           .depth = PLAN_DEPTH,
                           .seed = r->seed,
                           .has_range = true,
                           .range_low = order.low,
                           .range_high = order.high,
                           .max_length = order.max_length,
                           .epsilon = order.epsilon};
}

/* ---- A failure ---- */

static failed_test keep_failure(machine_run *m)
{
    m->trouble.length = 0;
    text_add(&m->trouble, text_string(&m->link->trouble));
    return failed_test_of(m->session->pool, m->campaign->dialogue);
}

static bool begin_afresh(machine_run *m)
{
    sut_stop(m->run->system);
    m->campaign->dialogue->needs_recovery = true;
    return dialogue_begin(m->campaign->dialogue);
}

/* Tries the least failure on a freshly started program, and more often if that varies. */
static retest repeat_afresh(machine_run *m)
{
    dialogue *d = m->campaign->dialogue;
    uint64_t logs[2] = {0};
    for (uint32_t i = 0; i < (m->system_varies ? FRESH_TRIES_AGAINST_CHANCE : FRESH_TRIES); i++) {
        if (!begin_afresh(m))
            return RETEST_STOP;
        bool fails = fails_again(&m->campaign->forecaster, &m->least, i % 2 == 0);
        uint64_t log = hash_of_log(d->sys, &d->log);
        if (fails) {
            m->system_varies |= i > 1 || log != hash_of_log(d->sys, &m->least.log);
            return RETEST_FAILS;
        }
        m->system_varies |= i > 1 && log != logs[i % 2];
        logs[i % 2] = log;
    }
    return RETEST_PASSES;
}

/* Whether a fresh program fails once it gets the tests before the failing one too. */
static bool fails_after_earlier_tests(machine_run *m)
{
    forecaster *f = &m->campaign->forecaster;
    uint32_t count = m->tests - 1;
    if (count == 0 || !begin_afresh(m))
        return false;
    for (uint32_t i = count > KEPT_TESTS ? count - KEPT_TESTS : 0; i < count; i++) {
        play_cues(f, &m->earlier[i % KEPT_TESTS].sent, UINT64_MAX);
        if (!dialogue_begin(f->dialogue))
            return false;
    }
    return fails_again(f, &m->first, true);
}

/* A silence that was judged in haste counts only once the full wait has confirmed it. */
static void shrink_failure(void *argument)
{
    machine_run *m = argument;
    m->link->is_hasty = true;
    retest again = repeat_afresh(m);
    if (again == RETEST_PASSES) {
        m->is_flaky = true;
        m->link->is_hasty = false;
        m->needs_earlier_tests = fails_after_earlier_tests(m);
    }
    if (again != RETEST_FAILS)
        return;
    m->link->most_starts = m->run->system->starts + RESTARTS_FOR_SHRINKING;
    shrink_failed_test(&m->campaign->forecaster, &m->least, m->system_varies);
    m->link->is_hasty = false;
    m->link->most_starts = 0;
    m->least = repeat_afresh(m) == RETEST_FAILS ? keep_failure(m) : m->first;
}

static void note_repeatability(machine_run *m)
{
    if (m->needs_earlier_tests) {
        note(m->session, "the reset seems incomplete: a freshly started program fails only after "
                         "the earlier tests, so this log alone does not repeat the failure");
        note_total(m->session, "flaky", 1);
    } else if (m->is_flaky) {
        test_run_note_flaky(m->run);
    }
}

static void handle_failure(machine_run *m)
{
    session *s = m->session;
    dialogue *d = m->campaign->dialogue;
    m->first = keep_failure(m);
    m->least = failed_test_of(s->pool, d);
    bool has_ended = env_protect(s->env, shrink_failure, m);
    if (!has_ended && s->env->failure.kind != FAILURE_LIMIT)
        env_fail_again(s->env);
    limits_pause(s->env, true);
    if (!has_ended && m->first.status == TALK_REJECTED &&
        vec_last(&m->least.log.steps).kind == STEP_SILENCE)
        m->least = m->first;

    note(s, "%s fails at step %" PRIu64 " of the run", text_string(&m->name), m->steps);
    if (m->least.sent.count < m->first.sent.count)
        note(s, "shrunk from %u inputs to %u", m->first.sent.count, m->least.sent.count);
    note_total(s, "inputs", m->least.sent.count);
    /* A limit may have left the tracker of the tests half way through a step. */
    replay r = replay_in(s->pool, d->sys);
    r.tracker.merges_dead_values = true;
    report_machine_failure(m->run, &r, text_string(&m->name), &m->least, text_string(&m->trouble));
    note_repeatability(m);
}

/* ---- The tests ---- */

static void record_open_test(machine_run *m)
{
    const dialogue *d = m->campaign->dialogue;
    text reason = text_in(m->session->pool);
    doubt_write(&reason, d->sys, d->doubt);
    if (m->open_tests++ < MAX_NOTED_OPEN)
        note(m->session, "%s is left open at its step %u: %s", text_string(&m->name),
             d->log.steps.count, text_string(&reason));
    test_run_record(m->run, text_string(&m->name), SUITE_OPEN, text_string(&reason), NULL);
    text_free(&reason);
}

static void show_progress(machine_run *m)
{
    const goal_set *goals = m->campaign->goals;
    uint32_t counts[GOAL_STATUS_COUNT];
    goals_count(goals, counts);
    text unit = text_in(m->session->pool);
    text_format(&unit, "steps, %u of %u goals covered", counts[GOAL_COVERED], goals->goals.count);
    progress(m->session, m->steps, m->most_steps == UINT64_MAX ? 0 : m->most_steps,
             text_string(&unit));
    text_free(&unit);
}

static void run_one_test(machine_run *m, const test *stored)
{
    dialogue *d = m->campaign->dialogue;
    m->name.length = 0;
    if (stored)
        text_format(&m->name, "test %s", stored->name);
    else
        text_format(&m->name, "test %u", m->tests + 1);
    bool has_begun = dialogue_begin(d);
    if (has_begun && stored) {
        campaign_play(m->campaign, stored, m->most_steps - m->steps);
        m->passed_over += m->campaign->passed_over;
    } else if (has_begun) {
        campaign_next_test(m->campaign, m->most_steps - m->steps);
    }
    m->tests++;
    m->steps += d->log.steps.count;
    show_progress(m);
    if (dialogue_has_failed(d)) {
        handle_failure(m);
        return;
    }
    failed_test *kept = &m->earlier[(m->tests - 1) % KEPT_TESTS];
    if (kept->pool)
        pool_free(kept->pool);
    *kept = failed_test_of(m->session->pool, d);
    if (d->status == TALK_OPEN)
        record_open_test(m);
    else
        test_run_record(m->run, text_string(&m->name), SUITE_PASSES, NULL, NULL);
}

static void run_machine_tests(void *argument)
{
    machine_run *m = argument;
    sut_start(m->run->system);
    uint32_t empty_tests = 0;
    while (m->steps < m->most_steps && m->run->verdict != SUITE_FAILS) {
        if (m->run->has_suite ? m->tests == m->stored.tests.count : empty_tests == MAX_EMPTY_TESTS)
            return;
        uint64_t before = m->steps;
        run_one_test(m, m->run->has_suite ? &m->stored.tests.items[m->tests] : NULL);
        empty_tests = m->steps == before ? empty_tests + 1 : 0;
    }
}

static void note_machine_summary(machine_run *m)
{
    static const char *const labels[] = {"missed", "covered", "proved unreachable", "not reached"};
    session *s = m->session;
    const goal_set *goals = m->campaign->goals;
    suite_summary sum = {m->tests, m->steps, .goals = goals->goals.count};
    goals_count(goals, sum.by_status);
    note_suite_totals(s, &sum);
    note_total(s, "open", m->open_tests);
    if (m->run->verdict == SUITE_FAILS)
        return;
    text open = text_in(s->pool);
    if (m->open_tests > 0)
        text_format(&open, ", %u left open", m->open_tests);
    note(s, "no failure in %" PRIu64 " step%s of %u test%s%s; %u of %u goal%s covered", m->steps,
         plural_ending(m->steps), m->tests, plural_ending(m->tests), text_string(&open),
         sum.by_status[GOAL_COVERED], sum.goals, plural_ending(sum.goals));
    if (m->passed_over > 0)
        note(s,
             "%" PRIu64 " input%s of the suite did not fit what the system chose, and %s not sent",
             m->passed_over, plural_ending(m->passed_over), m->passed_over == 1 ? "was" : "were");
    note_machine_goals(s, goals, labels);
}

static void read_stored_suite(machine_run *m, const transition_system *sys)
{
    session *s = m->session;
    m->stored = session_machine_suite(s, sys);
    replay r = replay_in(s->pool, sys);
    r.tracker.merges_dead_values = true;
    vec_each (t, &m->stored.tests) {
        if (replay_run(&r, t) != VERDICT_NOT_ALLOWED)
            continue;
        /* The log of a failure ends with what the model does not allow, and may be run again. */
        const step *refused = &t->steps.items[r.stopped_at];
        if (refused->kind != STEP_SILENCE && !step_is_output(sys, refused))
            env_fail_at(s->env, FAILURE_INPUT, refused->where,
                        "test %s: the model does not allow this input", t->name);
        if (!t->is_log)
            env_fail_at(s->env, FAILURE_INPUT, refused->where,
                        "test %s: the model does not allow this output, so the suite is not for it",
                        t->name);
    }
}

void run_machine(test_run *r)
{
    session *s = r->session;
    machine_file *file = session_machines(s);
    bool seeks_edges = !flag_given(s, "--cover") && !r->has_suite;
    goal_set *goals =
        session_goals(s, file, seeks_edges ? 1U << COVER_MCDC | 1U << COVER_BOUNDARY : 0);
    if (note_if_vacuous(s, &file->system, NULL) != SUITE_PASSES) {
        test_run_record(r, "model", SUITE_FAILS, "the model has no run", NULL);
        return;
    }
    machine_run m = {r, s, machine_link_new(r, &file->system), .name = text_in(s->pool),
                     .trouble = text_in(s->pool)};
    if (r->has_suite)
        read_stored_suite(&m, &file->system);
    m.most_steps = r->count > 0 ? r->count : r->has_suite ? UINT64_MAX : USUAL_STEPS;
    suite_request request = planning_request(r);
    m.campaign = campaign_new(s->pool, goals, machine_link_methods(m.link), &request);

    bool has_ended = env_protect(s->env, run_machine_tests, &m);
    failure stop = s->env->failure;
    limits_pause(s->env, true);
    if (has_ended || stop.kind == FAILURE_LIMIT)
        note_machine_summary(&m);
    s->env->failure = stop;
    if (!has_ended)
        env_fail_again(s->env);
    if (m.steps == 0 && r->verdict == SUITE_PASSES) {
        note(s, "no step was taken, so nothing is checked");
        test_run_record(r, "steps", SUITE_OPEN, "no step was taken", NULL);
    }
}
