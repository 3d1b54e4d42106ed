/* `sonde run` for rules. */
#include "commands/given_rows.h"
#include "commands/host.h"
#include "commands/rows.h"
#include "commands/run/row_tester.h"
#include "formats/rows/write_datum.h"
#include "query/shrink/coincidences.h"

typedef struct {
    const problem *problem;
    const value *values;
} kept_values;

typedef struct {
    session *session;
    row_tester *tester;
    const problem *valid; /* as the file states it */

    /* Of the rows that are being sent. Its lists may have spare elements. */
    const problem *problem;
    sheet *sheet;
    coincidences *changes; /* to related and random rows, or null */

    text json, label;
    arena memory;
    const kept_values *failed; /* or null */
    const value *shrunk;
} rules_run;

static sheet *sheet_of_variables(rules_run *u, row_style style)
{
    pool *p = u->session->pool;
    sheet *made = sheet_new(p, style);
    index_vec shown = fields_or_default(p, u->problem, (index_vec){0});
    sheet_add_fields(made, u->problem, &shown);
    return made;
}

static void send_rows_of(rules_run *u, const problem *of)
{
    u->problem = of;
    u->sheet = sheet_of_variables(u, test_run_line_style(u->tester->run));
}

static const char *row_as_line(rules_run *u, const value *row)
{
    u->json.length = 0;
    sheet_write_row(u->sheet, &u->json, row, NULL);
    u->json.length--; /* the newline */
    return text_string(&u->json);
}

static const kept_values *keep_values(rules_run *u, const value *row)
{
    value *values = arena_array(&u->memory, value, u->problem->slots.count + 1);
    for (uint32_t i = 0; i < u->problem->slots.count; i++)
        values[i] = value_copy(&u->memory, row[i]);
    kept_values kept = {u->problem, values};
    return arena_copy(&u->memory, &kept, sizeof kept);
}

static void send_values(rules_run *u, const value *row, const char *breaks)
{
    if (row_tester_is_planning(u->tester))
        row_tester_plan(u->tester, row_as_line(u, row), breaks, keep_values(u, row));
    else if (row_tester_fails_on(u->tester, row_as_line(u, row), breaks))
        u->failed = keep_values(u, row);
}

/* ---- Rows that are made ---- */

static void send_query_row(void *form, const query_row *row)
{
    rules_run *u = form;
    u->label.length = 0;
    if (row->constraint)
        constraint_write_label(&u->label, row->constraint);
    const value *values = row->values;
    if (u->tester->source == ROWS_RELATED)
        values = with_due_coincidences(u->changes, values);
    else if (u->changes)
        values = with_random_coincidences(u->changes, values);
    if (values)
        send_values(u, values, row->constraint ? text_string(&u->label) : NULL);
}

static void hold_query_note(void *form, const char *line)
{
    row_tester_hold_note(((rules_run *)form)->tester, line);
}

static bool is_row_due(const rules_run *u)
{
    if (u->tester->source == ROWS_RELATED)
        return u->changes && coincidences_are_due(u->changes);
    return row_tester_wants_more(u->tester);
}

static answer send_made_rows(void *form)
{
    rules_run *u = form;
    session *s = u->session;
    query_request request = row_tester_request(u->tester);
    bool are_invalid = request.question == ASK_INVALID;
    s->spare_elements = are_invalid ? SPARE_ELEMENTS_FOR_INVALID : 0;
    send_rows_of(u, are_invalid ? session_problem_again(s, s->pool) : u->valid);
    bool are_related = u->tester->source == ROWS_RELATED;
    bool is_confined = request.has_range || request.has_max_length; /* repairs know only rules */
    bool are_changed = u->tester->source >= ROWS_RELATED && !is_confined;
    u->changes = are_changed ? coincidences_new(s->pool, u->problem, request.seed) : NULL;
    if (!is_row_due(u))
        return ANSWER_SAT;
    query *q = query_new(s->pool, u->problem->terms);
    query_start(q, u->problem, &request,
                (query_listener){send_query_row, are_related ? NULL : hold_query_note, u});
    while (is_row_due(u) && query_step(q))
        continue;
    query_finish(q);
    query_outcome found = query_result(q);
    if (found.answer == ANSWER_UNSAT)
        note_conflict(s, u->problem);
    else if (found.answer == ANSWER_UNKNOWN)
        note(s, "could not decide whether a solution exists: %s", found.reason);
    query_free(q);
    return found.answer;
}

/* ---- Stored rows ---- */

/* For a row with a value that is not of its type, and so has no slots. */
static const char *record_as_line(rules_run *u, const datum *record)
{
    datum bare = *record;
    datum *members = pool_array(u->session->pool, datum, record->count + 1);
    if (record->kind == DATUM_OBJECT) {
        bare = (datum){.kind = DATUM_OBJECT, .items = members};
        for (uint32_t i = 0; i < record->count; i++)
            if (!is_name_of_notes(record->items[i].name))
                members[bare.count++] = record->items[i];
    }
    u->json.length = 0;
    datum_write_json(&u->json, &bare, false);
    return text_string(&u->json);
}

static void send_stored_row(rules_run *u, const given_rows *g)
{
    u->label.length = 0;
    vec_each (name, &g->breaks)
        text_format(&u->label, "%s%s", u->label.length > 0 ? "; " : "", name->text);
    const char *breaks = g->breaks.count > 0 ? text_string(&u->label) : NULL;
    bool is_whole = true;
    vec_each (index, &g->fields)
        is_whole = is_whole && g->known[*index];
    if (!breaks && g->faults->undecided.count + g->faults->out_of_room.count > 0)
        u->tester->undecided++;
    else if (is_whole)
        send_values(u, g->layout.row, breaks);
    else
        row_tester_fails_on(u->tester,
                            breaks ? record_as_line(u, g->record) : row_as_line(u, g->layout.row),
                            breaks);
}

static answer send_stored_rows(void *form)
{
    rules_run *u = form;
    given_rows *g = given_rows_open(u->session, u->valid, true);
    for (uint32_t layout = 0; row_tester_wants_more(u->tester) && given_rows_next(g);) {
        if (layout != g->layout_count)
            send_rows_of(u, g->layout.problem);
        layout = g->layout_count;
        send_stored_row(u, g);
    }
    given_rows_close(g);
    u->tester->undecided += g->ambiguous_count;
    return ANSWER_SAT;
}

/* ---- The failing row ---- */

static retest retest_values(void *form, const value *row)
{
    rules_run *u = form;
    return row_tester_retest(u->tester, row_as_line(u, row));
}

static shrink_tally shrink_values(void *form)
{
    rules_run *u = form;
    shrink_request request = {.test = retest_values, .user = u};
    shrunk_row least = shrink_row(u->session->pool, u->problem, u->failed->values, &request);
    u->shrunk = least.row;
    return least.tally;
}

static void print_failing_values(void *form, bool is_shrunk)
{
    rules_run *u = form;
    session *s = u->session;
    sheet *columns = sheet_of_variables(u, session_row_style(s));
    print_header(s, u->problem, columns);
    sheet_write_row(columns, &s->out, is_shrunk ? u->shrunk : u->failed->values, NULL);
}

void run_rules(test_run *r)
{
    session *s = r->session;
    rules_run u = {s, .valid = session_problem(s), .json = text_in(s->pool),
                   .label = text_in(s->pool), .memory = arena_in(s->pool)};
    u.tester = row_tester_new(r);
    row_tester_draw(u.tester, r->has_suite ? send_stored_rows : send_made_rows, &u);
    if (u.tester->failed_plan) {
        u.failed = u.tester->failed_plan;
        send_rows_of(&u, u.failed->problem);
    }
    row_tester_finish(u.tester,
                      (failing_row){shrink_values, print_failing_values, u.failed ? &u : NULL});
}
