/* `sonde check`: which constraints each of a user's own rows breaks. */
#include "commands/cover.h"
#include "commands/search_hints.h"
#include "formats/rows/sheet.h"

#include <inttypes.h>

typedef struct {
    session *session;
    row_style style;
    given_rows *given;
    row_coverage *coverage; /* or null */
    search_tally *searches;
    sheet *sheet;          /* it dies with the layout */
    uint32_t layout_count; /* when it was made */
    bool shows_lines, has_header;
    uint64_t bad_rows, undecided_rows, unshown_values;
    vec(cell) cells;
} checker;

static const sheet *current_sheet(checker *c)
{
    const given_rows *g = c->given;
    if (c->sheet && c->layout_count == g->layout_count)
        return c->sheet;
    c->layout_count = g->layout_count;
    c->sheet = sheet_new(g->layout.pool, c->style);
    sheet_add_fields(c->sheet, g->layout.problem, &g->fields);
    sheet_add_note(c->sheet, "row");
    if (c->shows_lines)
        sheet_add_note(c->sheet, "line");
    sheet_add_note(c->sheet, "breaks");
    sheet_add_note(c->sheet, "unreadable");
    return c->sheet;
}

static void write_header(checker *c)
{
    if (!c->has_header)
        sheet_write_header(current_sheet(c), &c->session->out);
    c->has_header = true;
}

/* A value that is not text is judged like any other, but some formats cannot hold it. */
static cell shown_value(checker *c, const field *f)
{
    const given_rows *g = c->given;
    cell given = cell_field(g->layout.problem, f, g->layout.row);
    uint32_t surrogate = sheet_unwritable(current_sheet(c), c->session->pool, &given);
    if (surrogate && c->unshown_values++ < PLACES_SHOWN)
        note_at(c->session, g->record->where,
                "warning: %s holds U+%X, a lone surrogate, which is not text; the row is printed "
                "without it",
                f->name, surrogate);
    return surrogate ? cell_absent() : given;
}

static void write_row(checker *c)
{
    pool *p = c->session->pool;
    given_rows *g = c->given;
    c->cells.count = 0;
    vec_each (index, &g->fields) {
        const field *f = &g->layout.problem->fields.items[*index];
        vec_push(p, &c->cells, g->known[*index] ? shown_value(c, f) : cell_absent());
    }
    vec_push(p, &c->cells, cell_number(num_of((int64_t)g->count)));
    if (c->shows_lines)
        vec_push(p, &c->cells, cell_number(num_of(g->record->where.line)));
    vec_push(p, &c->cells, cell_list(g->breaks.items, g->breaks.count));
    vec_push(p, &c->cells, cell_text(g->unreadable.length ? text_string(&g->unreadable) : NULL));
    write_header(c);
    sheet_write(current_sheet(c), &c->session->out, c->cells.items);
    output_ready(c->session);
}

static exit_status conclude(checker *c)
{
    session *s = c->session;
    if (c->style.format != FORMAT_TABLE)
        write_header(c);
    output_end_table(s);
    given_rows_close(c->given);
    uint64_t ambiguous = c->given->ambiguous_count, checked = c->given->count - ambiguous;
    note(s, "%" PRIu64 " row%s checked, %" PRIu64 " bad", checked, checked == 1 ? "" : "s",
         c->bad_rows);
    note_total(s, "rows", checked);
    note_total(s, "bad", c->bad_rows);
    note_total(s, "undecided", c->undecided_rows);
    if (c->unshown_values > PLACES_SHOWN)
        note(s, "%" PRIu64 " values with a lone surrogate are not printed", c->unshown_values);
    if (c->undecided_rows > 0)
        note(s, "%" PRIu64 " could not be decided", c->undecided_rows);
    text hints = text_in(s->pool);
    search_tally_write_hints(c->searches, &hints);
    note_hints(s, &hints);
    bool is_measured = !c->coverage || coverage_note(c->coverage);
    if (ambiguous > 0) {
        note(s, "%" PRIu64 " left out for an ambiguous value", ambiguous);
        return STATUS_BAD_INPUT;
    }
    if (c->bad_rows > 0)
        return STATUS_NO_SOLUTION;
    if (checked == 0)
        note(s, "the file has no rows, so nothing is known to be good");
    return checked == 0 || c->undecided_rows > 0 || !is_measured ? STATUS_UNDECIDED : STATUS_DONE;
}

static exit_status run_check(session *s)
{
    const problem *p = session_problem(s);
    checker c = {s, session_row_style(s), .shows_lines = flag_given(s, "--lines")};
    if (flag_given(s, "--strength"))
        c.coverage = coverage_new(s, p);
    c.given = given_rows_open(s, p, true);
    c.searches = search_tally_new(s->pool, p);
    bool shows_all = flag_given(s, "--all");
    while (given_rows_next(c.given)) {
        bool is_bad = c.given->breaks.count > 0;
        c.bad_rows += is_bad;
        c.undecided_rows += !is_bad && c.given->faults->undecided.count > 0;
        if (c.coverage && !is_bad && c.given->faults->undecided.count == 0)
            coverage_add(c.coverage, c.given);
        if (c.given->layout.problem == p && c.given->unreadable.length == 0)
            search_tally_add(c.searches, c.given->layout.row, c.given->known, is_bad);
        if (is_bad || shows_all)
            write_row(&c);
    }
    return conclude(&c);
}

static const flag check_flags[] = {
    {"--all", NULL, "print the good rows too"},
    DATES_FLAG,
    DECIMAL_FLAG,
    {"--lines", NULL, "give each row's line in the file, beside its number"},
    {"--strength", "N", "also say which combinations of N columns the good rows cover and lack"},
    {NULL, NULL, NULL},
};

const command check_command = {
    .name = "check",
    .operands = "FILE ROWS",
    .summary = "the constraints that each of your own CSV or JSON Lines rows breaks",
    .example = "sonde check examples/subscription.sonde customers.csv",
    .shared_flags = TAKES_VARS | TAKES_SCHEMA,
    .flags = check_flags,
    .run = run_check,
};
