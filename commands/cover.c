/* `sonde cover`: few rows that hold every feasible combination; and what a user's own rows hold. */
#include "commands/cover.h"

#include "formats/rows/paths.h"

#include <inttypes.h>

static void show_progress(void *user, const covering_tally *tally, uint32_t row_count)
{
    if (tally->open > 0)
        progress(user, tally->total - tally->open, tally->total, "combinations");
    else
        progress(user, row_count, 0, "rows cover all; looking for fewer");
}

query_request read_cover_request(session *s)
{
    query_request request = session_request(s, ASK_COVER);
    cover_aim *aim = &request.aim;
    aim->strength = (uint32_t)flag_count(s, "--strength", 1, MAX_STRENGTH, aim->strength);
    aim->effort = (uint32_t)flag_count(s, "--effort", 0, COVER_MAX_EFFORT, aim->effort);
    return request;
}

typedef struct {
    const problem *problem;
    bool *is_marked;
} slot_marks;

static bool is_column_name(const void *context, const char *name)
{
    const slot_marks *marks = context;
    return mark_named_slots(marks->problem, name, marks->is_marked) != NO_FIELD_PATH;
}

void read_combined(session *s, const problem *p, query_request *request)
{
    const char *list = flag_text(s, "--vars");
    if (!list || !strchr(list, '.')) {
        request->fields = session_fields(s, p);
        return;
    }
    slot_marks marks = {p, pool_array(s->pool, bool, p->slots.count + 1)};
    bool *is_combined = pool_array(s->pool, bool, p->slots.count + 1);
    bool *is_listed = pool_array(s->pool, bool, p->fields.count + 1);
    while (list) {
        const char *name = flag_take_name(s, &list, is_column_name, &marks);
        uint32_t index = mark_named_slots(p, name, is_combined);
        if (index == NO_FIELD_PATH) {
            field_path_table table = path_table_of(s->pool, p);
            const char *near = path_near(&table, name);
            env_fail(s->env, FAILURE_INPUT, "--vars: there is no variable or member '%s'%s%s%s",
                     name, near ? "; did you mean '" : "", near ? near : "", near ? "'?" : "");
        }
        if (!is_listed[index])
            vec_push(s->pool, &request->fields, index);
        is_listed[index] = true;
    }
    request->aim.is_combined = is_combined;
}

static cover_suite *watched_suite(session *s, const problem *p, const query_request *request)
{
    cover_suite *suite = cover_suite_new(s->pool, p, request);
    cover_suite_watch(suite, show_progress, s);
    return suite;
}

void note_cover_totals(session *s, covering_tally tally, uint64_t covered)
{
    note_total(s, "combinations", tally.total);
    note_total(s, "covered", covered);
    note_total(s, "missing", tally.covered - covered);
    note_total(s, "infeasible", tally.infeasible);
    note_total(s, "unknown", tally.undecided + tally.open);
}

/* ---- check --strength ---- */

/* The reader may have given lists more slots than the suite's problem has. Recursion is on the
 * depth of a type. */
static void copy_field(row_coverage *c, const field *to, const field *from, const value *row)
{
    if (to->kind != FIELD_RECORD) {
        c->values[to->slot] = row[from->slot];
        c->known[to->slot] = true;
    }
    for (uint32_t i = 0; i < to->child_count; i++)
        copy_field(c, &to->children[i], &from->children[i], row);
}

static void copy_row(row_coverage *c, const given_rows *g)
{
    memset(c->known, false, c->problem->slots.count);
    vec_each (index, &g->fields)
        if (g->known[*index])
            copy_field(c, &c->problem->fields.items[*index],
                       &g->layout.problem->fields.items[*index], g->layout.row);
}

row_coverage *coverage_new(session *s, const problem *p)
{
    query_request request = read_cover_request(s);
    read_combined(s, p, &request);
    request.seed = 0;
    row_coverage *c = pool_make(s->pool, row_coverage);
    *c = (row_coverage){s, p, watched_suite(s, p, &request),
                        pool_array(s->pool, value, p->slots.count + 1),
                        .known = pool_array(s->pool, bool, p->slots.count + 1)};
    return c;
}

void coverage_add(row_coverage *c, const given_rows *g)
{
    copy_row(c, g);
    if (!cover_suite_count(c->suite, c->values, c->known) && c->lone_rows++ < PLACES_SHOWN)
        note_at(c->session, g->record->where,
                "warning: no valid row has these values, so they cover nothing");
}

bool coverage_note(row_coverage *c)
{
    session *s = c->session;
    text lines = text_in(s->pool);
    query_outcome found = cover_suite_measure(c->suite, &lines);
    if (c->lone_rows > PLACES_SHOWN)
        note(s, "%" PRIu64 " rows are part of no valid row", c->lone_rows);
    note_each_line(s, text_string(&lines));
    if (found.answer == ANSWER_UNSAT)
        note(s, "no solution exists, so no combination is feasible");
    else if (found.answer == ANSWER_UNKNOWN)
        note(s, "could not decide whether a solution exists: %s", found.reason);
    else
        note_cover_totals(s, cover_suite_tally(c->suite), cover_suite_given_count(c->suite));
    return !found.reason;
}

/* ---- cover ---- */

static exit_status run_cover(session *s)
{
    if (flag_given(s, "--extend") && s->operand_count < 2)
        env_fail(s->env, FAILURE_INPUT,
                 "the library reads no file: give the rows to extend as the data");
    row_printer *p = printer_new(s, read_cover_request(s));
    read_combined(s, p->problem, &p->request);
    p->request.seed = session_seed(s);
    p->request.suite = watched_suite(s, p->problem, &p->request);
    exit_status kept = s->operand_count == 2 ? keep_given_rows(p) : STATUS_DONE;
    if (kept != STATUS_DONE)
        return kept;
    printer_start(p, print_values);
    exit_status status = printer_finish(p);
    if (query_result(p->query).answer == ANSWER_SAT) {
        covering_tally tally = cover_suite_tally(p->request.suite);
        note_total(s, "rows", p->row_count);
        note_total(s, "least", tally.least_rows);
        note_cover_totals(s, tally, tally.covered);
    }
    return status;
}

static const flag cover_flags[] = {
    {"--strength", "N", "how many columns to combine, from 1 to 6 (default 2: every pair)"},
    {"--effort", "N", "the work spent on making the rows fewer, from 0 to 10 (default 5)"},
    {"--extend", "ROWS", "keep the rows of this file, and add what they lack"},
    DATES_FLAG,
    DECIMAL_FLAG,
    {NULL, NULL, NULL},
};

const command cover_command = {
    .name = "cover",
    .operands = "FILE [ROWS]",
    .summary = "few valid rows that hold every feasible pair of values, or triple, and so on",
    .example = "sonde cover examples/subscription.sonde --seed 1",
    .shared_flags =
        TAKES_SEED | TAKES_VARS | TAKES_RANGE | TAKES_MAX_LENGTH | TAKES_ALPHABET | TAKES_SCHEMA,
    .flags = cover_flags,
    .run = run_cover,
};
