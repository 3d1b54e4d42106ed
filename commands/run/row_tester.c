#include "commands/run/row_tester.h"

#include "base/sort.h"
#include "commands/models/models.h"
#include "sampler/row_set.h"

#include <inttypes.h>

enum { USUAL_RANDOM_ROWS = 1000, PAIRWISE_EFFORT = 1, SENT_PER_PROGRESS = 8 };

static const char *const source_names[] = {"boundary", "invalid", "pairwise",
                                           "related",  "random",  "stored"};

static row_trial row_trial_in(pool *p)
{
    return (row_trial){.row = text_in(p), .came = text_in(p)};
}

row_tester *row_tester_new(test_run *r)
{
    pool *p = r->session->pool;
    row_tester *t = pool_make(p, row_tester);
    *t = (row_tester){r, .plans = arena_in(p), .breaks = text_in(p), .last = row_trial_in(p),
                      .candidate = row_trial_in(p)};
    for (row_source from = 0; from < ROW_SOURCE_COUNT; from++)
        t->yields[from] = (source_yield){.notes = text_in(p), .found = ANSWER_SAT};
    sut_start(r->system);
    return t;
}

/* ---- One row ---- */

static run_fault judge_row_answer(row_tester *t, const datum *answered)
{
    const datum *accepted = datum_exact_member(answered, "accepted");
    if (!accepted || accepted->kind != DATUM_BOOL)
        return (run_fault){.kind = RUN_NO_VERDICT};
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
    if (!row_tester_wants_more(t))
        return false;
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

/* ---- Planned rows ---- */

/* The different pieces between commas, which is near enough to the different values. */
static uint32_t richness_of(row_tester *t, const char *json)
{
    pool *scratch = pool_new(t->run->session->pool);
    row_set pieces = row_set_in(scratch);
    for (json += strspn(json, ",[]{}"); *json; json += strspn(json, ",[]{}")) {
        size_t length = strcspn(json, ",[]{}");
        row_set_number_bytes(&pieces, json, length);
        json += length;
    }
    uint32_t count = row_set_count(&pieces);
    pool_free(scratch);
    return count;
}

void row_tester_plan(row_tester *t, const char *json, const char *breaks, const void *kept)
{
    source_yield *yield = &t->yields[t->source];
    planned_row row = {.json = arena_copy(&t->plans, json, strlen(json) + 1),
                       .breaks = breaks ? arena_copy(&t->plans, breaks, strlen(breaks) + 1) : NULL,
                       .kept = kept,
                       .richness = richness_of(t, json),
                       .number = yield->rows.count};
    vec_push(t->run->session->pool, &yield->rows, row);
}

static int richer_row_first(const void *one, const void *other, void *context)
{
    (void)context;
    const planned_row *x = one, *y = other;
    if (x->richness != y->richness)
        return x->richness > y->richness ? -1 : 1;
    return (x->number > y->number) - (x->number < y->number);
}

/* False if the source has no row left, or none is wanted. */
static bool send_planned_row(row_tester *t, row_source from)
{
    const source_yield *yield = &t->yields[from];
    if (t->sent_from[from] == yield->rows.count || !row_tester_wants_more(t))
        return false;
    const planned_row *row = &yield->rows.items[t->sent_from[from]];
    t->source = from;
    if (row_tester_fails_on(t, row->json, row->breaks))
        t->failed_plan = row->kept;
    return true;
}

static void send_planned_rows(row_tester *t)
{
    for (bool has_sent = true; has_sent;) {
        has_sent = false;
        for (row_source from = 0; from < ROWS_RANDOM; from++)
            if (send_planned_row(t, from))
                has_sent = true;
    }
}

/* ---- The sources ---- */

query_request row_tester_request(row_tester *t)
{
    static const question questions[] = {ASK_BOUNDARY, ASK_INVALID, ASK_COVER, ASK_EVEN,
                                         ASK_SPREAD};
    query_request request = session_request(t->run->session, questions[t->source]);
    request.seed = t->run->seed;
    request.aim.effort = PAIRWISE_EFFORT;
    request.count = t->run->count > 0 ? t->run->count - t->sent : USUAL_RANDOM_ROWS;
    if (t->source == ROWS_RELATED) {
        request.count = ALL_ROWS;
        request.is_unwatched = true;
    }
    request.advises_flags = false;
    return request;
}

void row_tester_hold_note(void *tester, const char *line)
{
    row_tester *t = tester;
    text *notes = &t->yields[t->source].notes;
    if (t->source != ROWS_RANDOM)
        notes->length = 0; /* the last sums up; the command of that name has the details */
    text_add_bytes(notes, line, strlen(line) + 1);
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
static answer draw_source(row_tester *t, row_source from, source_call call)
{
    session *s = t->run->session;
    source_yield *yield = &t->yields[from];
    t->source = from;
    bool is_drawn = env_protect(s->env, call_source, &call);
    if (!is_drawn && (t->is_sending || s->env->failure.kind == FAILURE_MEMORY))
        env_fail_again(s->env);
    if (t->last.fault.kind != RUN_NO_FAULT)
        return ANSWER_SAT;
    if (!is_drawn && (from >= ROWS_RANDOM || limits_reached(s->env)))
        env_fail_again(s->env);
    limits_pause(s->env, false);
    limits_check(s->env);
    if (!is_drawn) {
        note(s, "%s rows are left out: %s", source_names[from], s->env->failure.message);
        yield->notes.length = 0;
    }
    if (yield->rows.count > 1 && from != ROWS_RELATED) /* those come with the most pairs first */
        sort_items(s->pool, yield->rows.items, yield->rows.count, sizeof *yield->rows.items,
                   richer_row_first, NULL);
    yield->found = call.found;
    return call.found;
}

/* Unless a row has failed, notes and records what the source's rows have shown. */
static void conclude_source(row_tester *t, row_source from)
{
    if (t->last.fault.kind != RUN_NO_FAULT)
        return;
    session *s = t->run->session;
    const source_yield *yield = &t->yields[from];
    const text *notes = &yield->notes;
    t->source = from;
    if (yield->rows.count > t->sent_from[from])
        note(s, "-n leaves out %" PRIu64 " of the %s rows", yield->rows.count - t->sent_from[from],
             source_names[from]);
    else
        for (size_t at = 0; at < notes->length; at += strlen(notes->bytes + at) + 1)
            note(s, "%s: %s", source_names[from], notes->bytes + at);
    if (yield->found == ANSWER_UNSAT)
        record_source(t, SUITE_FAILS, "there is no valid row", NULL);
    else if (yield->found == ANSWER_UNKNOWN)
        record_source(t, SUITE_OPEN, "the rows could not be made", NULL);
    else if (t->sent_from[from] > 0)
        record_source(t, SUITE_PASSES, NULL, NULL);
}

/* A source's first row goes at once, so a plain failure does not wait for the later sources. False
 * if there is no valid row. */
static bool draw_planned_sources(row_tester *t, source_call call)
{
    bool may_have_rows = true;
    for (row_source from = 0; from < ROWS_RANDOM && may_have_rows && row_tester_wants_more(t);
         from++) {
        if (from == ROWS_INVALID && flag_given(t->run->session, "--valid-only"))
            continue;
        may_have_rows = draw_source(t, from, call) != ANSWER_UNSAT;
        send_planned_row(t, from);
    }
    send_planned_rows(t);
    for (row_source from = 0; from < ROWS_RANDOM; from++)
        conclude_source(t, from);
    return may_have_rows;
}

void row_tester_draw(row_tester *t, answer (*draw)(void *form), void *form)
{
    test_run *r = t->run;
    session_request(r->session, ASK_ANY); /* a wrong flag is no reason to pass over a source */
    source_call call = {draw, form, ANSWER_SAT};
    if (!r->has_suite && !(draw_planned_sources(t, call) && row_tester_wants_more(t)))
        return;
    row_source last = r->has_suite ? ROWS_STORED : ROWS_RANDOM;
    draw_source(t, last, call);
    conclude_source(t, last);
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
