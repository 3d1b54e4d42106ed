#include "commands/run/row_tester.h"

#include "commands/models/models.h"

#include <inttypes.h>

enum { USUAL_RANDOM_ROWS = 1000, PAIRWISE_EFFORT = 1, SENT_PER_PROGRESS = 8 };

static const char *const source_names[] = {"boundary", "invalid", "pairwise", "random", "stored"};

static row_trial row_trial_in(pool *p)
{
    return (row_trial){.row = text_in(p), .came = text_in(p)};
}

row_tester *row_tester_new(test_run *r)
{
    pool *p = r->session->pool;
    row_tester *t = pool_make(p, row_tester);
    *t = (row_tester){r, .notes = text_in(p), .breaks = text_in(p), .last = row_trial_in(p),
                      .candidate = row_trial_in(p)};
    sut_start(r->system);
    return t;
}

/* ---- One row ---- */

static run_fault judge_row_answer(row_tester *t, const datum *answered)
{
    const datum *accepted = datum_exact_member(answered, "accepted");
    if (!accepted || accepted->kind != DATUM_BOOL)
        return (run_fault){.kind = RUN_RUBBISH};
    bool is_right = (strcmp(accepted->text, "true") == 0) == (t->breaks.length == 0);
    return (run_fault){.kind = is_right ? RUN_NO_FAULT : RUN_WRONG_ANSWER};
}

static void try_row(row_tester *t, row_trial *trial)
{
    test_run *r = t->run;
    pool *scratch = pool_new(r->session->pool);
    arena data = arena_in(scratch);
    const datum *answered = NULL;
    trial->fault = test_run_ask(r, text_string(&trial->row), &data, &answered);
    if (trial->fault.kind == RUN_NO_FAULT)
        trial->fault = judge_row_answer(t, answered);
    test_run_end_exchange(r, &trial->fault, &trial->came);
    pool_free(scratch);
}

bool row_tester_wants_more(const row_tester *t)
{
    return t->last.fault.kind == RUN_NO_FAULT && (t->run->count == 0 || t->sent < t->run->count);
}

bool row_tester_fails_on(row_tester *t, const char *json, const char *breaks)
{
    session *s = t->run->session;
    if (breaks && flag_given(s, "--valid-only"))
        return false;
    if (!row_tester_wants_more(t)) {
        t->unsent++;
        return false;
    }
    t->last.row.length = t->breaks.length = 0;
    text_add(&t->last.row, json);
    text_add(&t->breaks, !breaks ? "" : *breaks ? breaks : "the rules");
    t->is_sending = true;
    bool was_paused = limits_pause(s->env, false);
    try_row(t, &t->last);
    limits_pause(s->env, was_paused);
    t->is_sending = false;
    t->sent_from[t->source]++;
    if (t->sent++ % SENT_PER_PROGRESS == 0)
        progress(s, t->sent, t->run->count, "rows");
    return t->last.fault.kind != RUN_NO_FAULT;
}

/* ---- The sources ---- */

query_request row_tester_request(row_tester *t)
{
    static const question questions[] = {ASK_BOUNDARY, ASK_INVALID, ASK_COVER, ASK_SPREAD};
    query_request request = session_request(t->run->session, questions[t->source]);
    request.seed = t->run->seed;
    request.aim.effort = PAIRWISE_EFFORT;
    request.count = t->run->count > 0 ? t->run->count - t->sent : USUAL_RANDOM_ROWS;
    request.advises_flags = false;
    return request;
}

void row_tester_hold_note(void *tester, const char *line)
{
    row_tester *t = tester;
    if (t->source != ROWS_RANDOM)
        t->notes.length = 0; /* the last sums up; the command of that name has the details */
    text_add_bytes(&t->notes, line, strlen(line) + 1);
}

typedef struct {
    answer (*draw)(void *form);
    void *form;
    answer found;
} source_call;

static void call_source(void *argument)
{
    source_call *call = argument;
    call->found = call->draw(call->form);
}

static void record_source(row_tester *t, suite_verdict v, const char *message, const char *details)
{
    text name = text_in(t->run->session->pool);
    text_format(&name, "%s rows", source_names[t->source]);
    test_run_record(t->run, text_string(&name), v, message, details);
}

/* A source that cannot take these rules, as when there are too many pairs, leaves it to the rest.
 */
static answer draw_source(row_tester *t, source_call call)
{
    session *s = t->run->session;
    const char *name = source_names[t->source];
    t->notes.length = 0;
    bool is_drawn = env_protect(s->env, call_source, &call);
    if (!is_drawn && (t->is_sending || s->env->failure.kind == FAILURE_MEMORY))
        env_fail_again(s->env);
    if (t->last.fault.kind != RUN_NO_FAULT)
        return ANSWER_SAT;
    if (!is_drawn && (t->source >= ROWS_RANDOM || limits_reached(s->env)))
        env_fail_again(s->env);
    limits_pause(s->env, false);
    limits_check(s->env);
    if (!is_drawn) {
        note(s, "%s rows are left out: %s", name, s->env->failure.message);
        return ANSWER_SAT;
    }
    if (t->unsent > 0)
        note(s, "-n leaves out %" PRIu64 " of the %s rows, and all later kinds", t->unsent, name);
    for (size_t at = 0; t->unsent == 0 && at < t->notes.length;
         at += strlen(t->notes.bytes + at) + 1)
        note(s, "%s: %s", name, t->notes.bytes + at);
    if (call.found == ANSWER_UNSAT)
        record_source(t, SUITE_FAILS, "there is no valid row", NULL);
    else if (call.found == ANSWER_UNKNOWN)
        record_source(t, SUITE_OPEN, "the rows could not be made", NULL);
    else if (t->sent_from[t->source] > 0)
        record_source(t, SUITE_PASSES, NULL, NULL);
    return call.found;
}

void row_tester_draw(row_tester *t, answer (*draw)(void *form), void *form)
{
    test_run *r = t->run;
    session_request(r->session, ASK_ANY); /* a wrong flag is no reason to pass over a source */
    row_source last = r->has_suite ? ROWS_STORED : ROWS_RANDOM;
    for (row_source from = r->has_suite ? ROWS_STORED : ROWS_BOUNDARY;
         from <= last && row_tester_wants_more(t); from++) {
        if (from == ROWS_INVALID && flag_given(r->session, "--valid-only"))
            continue;
        t->source = from;
        if (draw_source(t, (source_call){draw, form, ANSWER_SAT}) == ANSWER_UNSAT)
            break;
    }
}

/* ---- Shrinking ---- */

static run_fault try_candidate(void *tester)
{
    row_tester *t = tester;
    try_row(t, &t->candidate);
    return t->candidate.fault;
}

retest row_tester_retest(row_tester *t, const char *json)
{
    t->candidate.row.length = 0;
    text_add(&t->candidate.row, json);
    retest found = test_run_retest(t->run, t->last.fault, try_candidate, t);
    if (found == RETEST_FAILS) {
        row_trial earlier = t->last;
        t->last = t->candidate;
        t->candidate = earlier;
    }
    return found;
}

static retest repeat_last_row(row_tester *t)
{
    sut_stop(t->run->system);
    return row_tester_retest(t, text_string(&t->last.row));
}

/* Rows are tried in haste on a program that keeps running, so the result is tried once more, on a
 * fresh one. Returns RETEST_PASSES if the failure is flaky. */
static retest shrink_failing_row(row_tester *t, failing_row kept, shrink_tally *tally)
{
    test_run *r = t->run;
    row_trial first = row_trial_in(r->session->pool);
    first.fault = t->last.fault;
    text_add(&first.row, text_string(&t->last.row));
    text_add(&first.came, text_string(&t->last.came));
    test_run_hurry(r, first.fault);
    retest again = repeat_last_row(t);
    if (again == RETEST_FAILS && kept.form)
        *tally = kept.shrink(kept.form);
    test_run_calm_down(r);
    if (again == RETEST_FAILS && (tally->steps > 0 || first.fault.kind == RUN_SILENCE))
        again = repeat_last_row(t);
    if (again == RETEST_FAILS || (again == RETEST_STOP && first.fault.kind != RUN_SILENCE))
        return again;
    t->last = first;
    bool was_shrunk = tally->steps > 0;
    *tally = (shrink_tally){0};
    return was_shrunk ? repeat_last_row(t) : again;
}

/* ---- The end ---- */

static void report_failing_row(row_tester *t, failing_row kept)
{
    test_run *r = t->run;
    session *s = r->session;
    shrink_tally tally = {0};
    bool is_flaky =
        fault_is_shrinkable(t->last.fault) && shrink_failing_row(t, kept, &tally) == RETEST_PASSES;
    limits_pause(s->env, true);
    if (kept.form)
        kept.print(kept.form, tally.steps > 0);
    else
        text_format(&s->out, "%s\n", text_string(&t->last.row));
    output_end_table(s);

    text expected = text_in(s->pool);
    if (t->breaks.length == 0)
        text_add(&expected, "{\"accepted\":true}, since the row is valid");
    else
        text_format(&expected, "{\"accepted\":false}, since the row breaks %s",
                    text_string(&t->breaks));
    note(s, "fail at row %" PRIu64 ", among the %s rows", t->sent, source_names[t->source]);
    text message = text_in(s->pool), details = text_in(s->pool);
    text_format(&details, "%s\n", text_string(&t->last.row));
    test_run_note_mismatch(r, text_string(&expected), text_string(&t->last.came), &message,
                           &details);
    if (is_flaky)
        test_run_note_flaky(r);
    else if (tally.calls > 0)
        test_run_note_shrinking(r, tally);
    record_source(t, SUITE_FAILS, text_string(&message), text_string(&details));
}

static void report_passed_rows(row_tester *t)
{
    test_run *r = t->run;
    session *s = r->session;
    if (t->undecided > 0 || (t->sent == 0 && r->verdict == SUITE_PASSES)) {
        text why = text_in(s->pool);
        if (t->undecided > 0)
            text_format(&why, "stored rows that could not be judged, and are not sent: %" PRIu64,
                        t->undecided);
        else
            text_add(&why, "no row was sent, so nothing is checked");
        note(s, "%s", text_string(&why));
        test_run_record(r, "unsent rows", SUITE_OPEN, text_string(&why), NULL);
    }
    if (t->sent == 0)
        return;
    text counts = text_in(s->pool);
    for (row_source from = 0; from < ROW_SOURCE_COUNT; from++)
        if (t->sent_from[from] > 0)
            text_format(&counts, "%s%" PRIu64 " %s", counts.length > 0 ? ", " : "",
                        t->sent_from[from], source_names[from]);
    note(s, "%s: %" PRIu64 " row%s (%s), with --seed %" PRIu64,
         r->verdict == SUITE_PASSES ? "pass" : "open", t->sent, plural_ending(t->sent),
         text_string(&counts), r->seed);
}

void row_tester_finish(row_tester *t, failing_row kept)
{
    session *s = t->run->session;
    if (t->sent > 0 && t->last.fault.kind == RUN_NO_FAULT)
        test_run_end_last_exchange(t->run, &t->last.fault, &t->last.came);
    note_total(s, "rows", t->sent);
    for (row_source from = 0; from < ROW_SOURCE_COUNT; from++)
        note_total(s, source_names[from], t->sent_from[from]);
    if (t->last.fault.kind == RUN_NO_FAULT)
        report_passed_rows(t);
    else
        report_failing_row(t, kept);
}
