/* `sonde run`: picks the form, and does what comes before and after any of them. */
#include "commands/run/run.h"

#include "commands/given_rows.h"
#include "commands/host.h"
#include "commands/logs.h"
#include "commands/models/models.h"
#include "commands/schemas/forms.h"
#include "formats/sonde/read.h"

#include <inttypes.h>

/* In seconds. Whoever gives --wait wants to hear of a hang soon. */
enum { USUAL_PATIENCE = 5, USUAL_STARTUP = 30, STARTUP_WITH_WAIT = 3 };

static const char *kept_words(test_run *r, const char *words)
{
    return words ? arena_string(&r->words, words, strlen(words)) : NULL;
}

void test_run_record(test_run *r, const char *name, suite_verdict v, const char *message,
                     const char *details)
{
    if (v > r->verdict)
        r->verdict = v;
    if (!flag_given(r->session, "--junit"))
        return;
    double now = budget_clock();
    run_case c = {kept_words(r, name), v, kept_words(r, message), kept_words(r, details),
                  now - r->case_began};
    vec_push(r->session->pool, &r->cases, c);
    r->case_began = now;
}

row_style test_run_line_style(test_run *r)
{
    return (row_style){.format = FORMAT_JSONL,
                       .quote_numbers = flag_choice(r->session, "--numbers", 0) == 1,
                       .names_cases = r->session->names_cases};
}

void test_run_note_flaky(test_run *r)
{
    note(r->session, "the failure is flaky: it did not come again after a fresh start, so it may "
                     "depend on earlier tests, on time or on chance");
    note_total(r->session, "flaky", 1);
}

void test_run_refuse_flags(test_run *r, const char *const *names, const char *only_for)
{
    for (; *names; names++)
        if (flag_given(r->session, *names))
            env_fail(r->session->env, FAILURE_INPUT, "%s is only for %s", *names, only_for);
}

static bool operand_is_machine(session *s)
{
    const source *file = session_read(s, 0);
    return session_language(s) == LANGUAGE_SONDE &&
           (flag_given(s, "--main") || spec_has_machine(s->pool, file->bytes, file->length));
}

static void run_form(void *argument)
{
    static const char *const for_models[] = {"--cover", "--main", "--oracle", NULL};
    static const char *const for_rows[] = {"--valid-only", "--dates", "--decimal", NULL};
    test_run *r = argument;
    session *s = r->session;
    bool has_text = s->operands[0] && !s->form;
    bool is_lustre = has_text && session_language(s) == LANGUAGE_LUSTRE;
    if (is_lustre || (has_text && operand_is_machine(s))) {
        test_run_refuse_flags(r, for_rows, "rules and schemas");
        (session_is_lustre(s) ? run_lustre : run_machine)(r);
    } else {
        test_run_refuse_flags(r, for_models, "machines and Lustre models");
        (s->form ? run_schema : run_rules)(r);
    }
}

static void note_how_to_repeat(test_run *r)
{
    session *s = r->session;
    if (!s->host->system->write_repeat) {
        note(s, "to repeat it, use the seed %" PRIu64, r->seed);
        return;
    }
    text line = text_in(s->pool);
    s->host->system->write_repeat(s, r->seed, &line);
    note(s, "to repeat it:");
    s->host->note(s, true, (place){0}, text_string(&line)); /* `note_line` would cut a long one */
    vec_each (c, &r->cases) {
        if (c->verdict != SUITE_FAILS)
            continue;
        text details = text_in(s->pool);
        text_format(&details, "%s\nto repeat it:\n%s", c->details ? c->details : "",
                    text_string(&line));
        c->details = text_string(&details);
    }
}

static void keep_junit(test_run *r, const char *stopped)
{
    session *s = r->session;
    if (!flag_given(s, "--junit"))
        return;
    text xml = text_in(s->pool);
    write_junit(r, stopped, &xml);
    s->host->system->keep_report(s, text_string(&xml), xml.length);
    text_free(&xml);
}

static test_run *test_run_new(session *s)
{
    test_run *r = pool_make(s->pool, test_run);
    s->must_tell_seed = false; /* the line that repeats a failure has it */
    *r = (test_run){.session = s,
                    .system = pool_make(s->pool, sut),
                    .seed = session_seed(s),
                    .count = flag_count(s, "-n", 1, ALL_ROWS, 0),
                    .wait = flag_seconds(s, "--wait"),
                    .has_suite = s->operand_count > 1,
                    .words = arena_in(s->pool),
                    .case_began = budget_clock()};
    if (flag_given(s, "--wait") && r->wait == 0)
        env_fail(s->env, FAILURE_INPUT, "expected more than 0 seconds after --wait");
    if (flag_given(s, "--suite") && !r->has_suite)
        env_fail(s->env, FAILURE_INPUT, "in the library, give the suite as the command's data");
    for (uint32_t i = 0; i < s->operand_count && flag_given(s, "--junit"); i++) {
        const char *name = s->operands[i] ? s->operands[i]->file_name : NULL;
        if (name && strcmp(name, flag_text(s, "--junit")) == 0)
            env_fail(s->env, FAILURE_INPUT, "--junit would overwrite %s, which is to be read",
                     name);
    }
    refuse_name_of_problem(s, "--junit");
    *r->system = (sut){.session = s,
                       .patience = r->wait > 0 ? r->wait : USUAL_PATIENCE,
                       .startup = r->wait > 0 ? STARTUP_WITH_WAIT : USUAL_STARTUP,
                       .line = text_in(s->pool),
                       .trouble = text_in(s->pool),
                       .error_tail = text_in(s->pool)};
    return r;
}

static exit_status run_tests_on_system(session *s)
{
    test_run *r = test_run_new(s);
    /* A bad path is then refused at once, and no older report can pass for that of this run. */
    keep_junit(r, "the run has not ended");
    bool has_ended = env_protect(s->env, run_form, r);
    failure f = s->env->failure;
    sut_stop(r->system);
    limits_pause(s->env, true);
    if (r->verdict == SUITE_FAILS && !s->conflict)
        note_how_to_repeat(r);
    if (!has_ended && r->verdict != SUITE_FAILS && f.kind == FAILURE_LIMIT && r->exchanges > 0)
        note(s, "open: a limit came after %" PRIu64 " answer%s, with --seed %" PRIu64, r->exchanges,
             plural_ending(r->exchanges), r->seed);
    keep_junit(r, has_ended ? NULL : f.message);
    s->env->failure = f;
    if (!has_ended && (r->verdict != SUITE_FAILS || f.kind != FAILURE_LIMIT))
        env_fail_again(s->env);
    return status_of_verdict(r->verdict);
}

static const flag run_flags[] = {
    {"-n", "COUNT", "how many rows or steps to send"},
    {"--wait", "SECONDS", "for an answer (default 5); for a machine, no output so long is silence"},
    {"--valid-only", NULL, "send no invalid rows"},
    {"--suite", "FILE", "send these stored rows or tests"},
    {"--junit", "FILE", "write a JUnit report"},
    COVER_FLAG,
    MAIN_FLAG,
    ORACLE_FLAG,
    EPSILON_FLAG,
    DATES_FLAG,
    DECIMAL_FLAG,
    {NULL, NULL, NULL},
};

const command run_command = {
    .name = "run",
    .operands = "FILE [SUITE] -- COMMAND...",
    .summary = "the shrunk row or log on which a running program fails, if there is one",
    .example = "sonde run examples/cabin.sonde -- python3 examples/cabin.py",
    .shared_flags = TAKES_SEED | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_ALPHABET | TAKES_SCHEMA,
    .flags = run_flags,
    .run = run_tests_on_system,
};

const schema_form run_for_schemas = {
    .command = "run",
    .flags = "-n --wait --valid-only --suite --junit --seed --range --max-length --alphabet "
             "--epsilon --decimal --rules",
    .run = run_tests_on_system,
};
