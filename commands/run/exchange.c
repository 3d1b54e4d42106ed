#include "commands/run/exchange.h"

#include "base/map.h"

/* In seconds. */
static const double time_for_second_answer = 0.03;
static const double shortest_hang = 0.1;

enum { SLOWEST_TO_HANG = 20, RESTARTS_AFTER_HANG = 40, RESTARTS_AFTER_CRASH = 300 };

run_fault fault_of_event(const sut *system, sut_event event)
{
    static const run_fault_kind kinds[] = {[SUT_OK] = RUN_NO_FAULT,
                                           [SUT_SILENT] = RUN_SILENCE,
                                           [SUT_ENDED] = RUN_CRASH,
                                           [SUT_DEAF] = RUN_DEAFNESS,
                                           [SUT_FLOODED] = RUN_FLOOD};
    return (run_fault){kinds[event], event == SUT_ENDED ? (uint64_t)system->ending : 0};
}

/* An error's text often holds the row's values, so only a first word such as `KeyError` counts. */
static uint64_t error_class(const datum *error)
{
    if (error->kind != DATUM_STRING)
        return 0;
    size_t length = strcspn(error->text, ": (");
    static const char *const endings[] = {"Error", "Exception"};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        size_t size = strlen(endings[i]);
        if (length >= size && memcmp(error->text + length - size, endings[i], size) == 0)
            return hash_bytes(error->text, length);
    }
    return 0;
}

static bool is_null_or_false(const datum *d)
{
    return d->kind == DATUM_NULL || (d->kind == DATUM_BOOL && strcmp(d->text, "false") == 0);
}

run_fault test_run_ask(test_run *r, const char *line, arena *into, const datum **answered)
{
    sut *system = r->system;
    double began = budget_clock();
    sut_event event = sut_send(system, line);
    if (event == SUT_OK)
        event = sut_receive(system, r->hasty_wait > 0 ? r->hasty_wait : system->patience);
    if (event != SUT_OK)
        return fault_of_event(system, event);
    r->exchanges++;
    double taken = budget_clock() - began;
    if (system->lines_received > 1 && taken > r->slowest_answer)
        r->slowest_answer = taken;
    const datum *read = *answered = sut_line_as_json(system, into);
    if (!read || read->kind != DATUM_OBJECT)
        return (run_fault){.kind = RUN_RUBBISH};
    const datum *error = r->error_is_output ? NULL : datum_exact_member(read, "error");
    if (error && !is_null_or_false(error))
        return (run_fault){RUN_ERROR_ANSWER, error_class(error)};
    return (run_fault){.kind = RUN_NO_FAULT};
}

/* A program that ends just after its answer has still answered: the next line meets that. */
static void look_for_second_answer(test_run *r, double wait, run_fault *f, text *came)
{
    sut *system = r->system;
    if (!sut_has_more(system, wait))
        return;
    *f = (run_fault){.kind = RUN_SECOND_ANSWER};
    text_add(came, came->length > 0 ? " and then " : "");
    sut_quote(came, system->line.bytes, system->line.length);
    text_add(came, "; the program prints more lines than it gets");
}

static void close_failed_exchange(test_run *r, run_fault f, text *came)
{
    if (f.kind >= RUN_RUBBISH)
        sut_stop(r->system);
    sut_write_error_tail(r->system, came);
}

void test_run_end_exchange(test_run *r, run_fault *f, text *came)
{
    sut *system = r->system;
    came->length = 0;
    if (f->kind >= RUN_SILENCE)
        text_add(came, text_string(&system->trouble));
    else
        sut_quote(came, system->line.bytes, system->line.length);
    if (f->kind == RUN_RUBBISH)
        text_add(came, " (which is no answer; other text belongs on standard error)");
    if (f->kind == RUN_NO_VERDICT)
        text_add(came, " (which is no answer: \"accepted\" must be true or false)");
    /* A wrong answer may be a second one to an earlier line, with the right one close behind. */
    bool is_suspect = f->kind == RUN_WRONG_ANSWER && !r->is_retesting;
    if (f->kind < RUN_RUBBISH)
        look_for_second_answer(r, is_suspect ? time_for_second_answer : 0, f, came);
    if (f->kind != RUN_NO_FAULT)
        close_failed_exchange(r, *f, came);
}

void test_run_end_last_exchange(test_run *r, run_fault *f, text *came)
{
    sut *system = r->system;
    look_for_second_answer(r, time_for_second_answer, f, came);
    if (system->postponed == SUT_FLOODED ||
        (system->postponed == SUT_ENDED && system->ending != 0)) {
        *f = (run_fault){.kind = RUN_LATE_CRASH};
        text_format(came, " and then %s", text_string(&system->trouble));
    }
    if (f->kind != RUN_NO_FAULT)
        close_failed_exchange(r, *f, came);
}

/* ---- Shrinking ---- */

void test_run_hurry(test_run *r, run_fault f)
{
    double wait = shortest_hang + SLOWEST_TO_HANG * r->slowest_answer;
    if (f.kind == RUN_SILENCE && wait < r->system->patience)
        r->hasty_wait = wait;
    r->most_starts =
        r->system->starts + (f.kind == RUN_SILENCE ? RESTARTS_AFTER_HANG : RESTARTS_AFTER_CRASH);
}

void test_run_calm_down(test_run *r)
{
    r->hasty_wait = 0;
    r->most_starts = 0;
}

typedef struct {
    run_fault (*attempt)(void *user);
    void *user;
    run_fault found;
} retest_call;

static void call_attempt(void *argument)
{
    retest_call *call = argument;
    call->found = call->attempt(call->user);
}

retest test_run_retest(test_run *r, run_fault f, run_fault (*attempt)(void *user), void *user)
{
    env *e = r->session->env;
    if (limits_reached(e) || (r->most_starts > 0 && r->system->starts >= r->most_starts))
        return RETEST_STOP;
    retest_call call = {.attempt = attempt, .user = user};
    r->is_retesting = true;
    bool was_paused = limits_pause(e, false);
    bool has_ended = env_protect(e, call_attempt, &call);
    limits_pause(e, was_paused);
    if (!has_ended && e->failure.kind != FAILURE_LIMIT)
        env_fail_again(e);
    if (!has_ended)
        return RETEST_STOP;
    return call.found.kind == f.kind && call.found.detail == f.detail ? RETEST_FAILS
                                                                      : RETEST_PASSES;
}

/* ---- Notes ---- */

void test_run_note_mismatch(test_run *r, const char *expected, const char *came, text *message,
                            text *details)
{
    size_t length = strcspn(came, "\n");
    note_line(r->session, "  expected: %s", expected);
    note_line(r->session, "  got: %.*s", (int)length, came);
    text_format(message, "expected %s; got: %.*s", expected, (int)length, came);
    text_format(details, "expected: %s\ngot: %s", expected, came);
    for (const char *line = came + length; *line; line += length) {
        length = strcspn(++line, "\n");
        note_line(r->session, "  %.*s", (int)length, line);
    }
}

void test_run_note_shrinking(test_run *r, shrink_tally tally)
{
    note(r->session, "%s in %u %s%s", tally.steps > 0 ? "shrunk" : "found nothing simpler",
         tally.calls, tally.calls == 1 ? "try" : "tries",
         tally.is_least ? "" : ", until a limit ended that");
    note_total(r->session, "tries", tally.calls);
}
