#include "commands/rows.h"

#include "base/files.h"
#include "commands/search_hints.h"
#include "query/check.h"

row_printer *printer_new(session *s, query_request request)
{
    row_printer *p = s->state = pool_make(s->pool, row_printer);
    *p = (row_printer){s, session_problem(s), request, .query = query_new(s->pool, s->terms)};
    if (request.question != ASK_COVER)
        p->request.fields = session_fields(s, p->problem);
    return p;
}

static void pass_note_on(void *printer, const char *line)
{
    const row_printer *p = printer;
    note(p->session, "%s", line);
}

void printer_start(row_printer *p, void (*print)(void *printer, const query_row *row))
{
    query_start(p->query, p->problem, &p->request, (query_listener){print, pass_note_on, p});
}

/* ---- Values ---- */

static bool is_extreme(question asked)
{
    return asked == ASK_ANY || asked == ASK_MIN || asked == ASK_MAX;
}

/* Rows of `cover` are whole, whichever columns it combines; but a sampling set hides the rest. */
index_vec printer_fields(const row_printer *p)
{
    pool *own = p->session->pool;
    if (p->request.question != ASK_COVER)
        return fields_or_default(own, p->problem, p->request.fields);
    index_vec shown = fields_or_default(own, p->problem, (index_vec){0});
    vec_each (index, &p->request.fields)
        if (p->problem->fields.items[*index].is_auxiliary)
            vec_push(own, &shown, *index);
    return shown;
}

void print_header(session *s, const problem *p, sheet *columns)
{
    const field *lone = sheet_lone_field(columns);
    if (lone && may_be_none_or_empty(s->pool, p, lone))
        sheet_mark_none(columns);
    sheet_write_header(columns, &s->out);
}

/* The first row decides which notes an extreme has. For those, --vars is an order, not a choice. */
static void open_sheet(row_printer *p, const query_row *first)
{
    session *s = p->session;
    question asked = p->request.question;
    bool shows_all = is_extreme(asked) || asked == ASK_BOUNDARY || asked == ASK_INVALID;
    index_vec shown = printer_fields(p);
    p->sheet = p->carrier ? carrier_sheet(p->carrier) : sheet_new(s->pool, session_row_style(s));
    p->shows_why = first->reason_count > 0 || asked == ASK_BOUNDARY || asked == ASK_INVALID ||
                   (asked == ASK_COVER && p->problem->goals.count > 0);
    p->shows_optimal = first->extreme && first->extreme->reason;
    if (!p->carrier)
        sheet_add_fields(p->sheet, p->problem, shows_all ? NULL : &shown);
    if (asked == ASK_INVALID)
        sheet_add_note(p->sheet, "breaks");
    if (p->shows_why)
        sheet_add_note(p->sheet, "why");
    if (p->shows_optimal)
        sheet_add_note(p->sheet, "optimal");
    if (first->limit)
        sheet_add_note(p->sheet, "bound");
    print_header(s, p->problem, p->sheet);
}

static void write_row(row_printer *p, const value *row, const cell *notes, uint32_t note_count)
{
    text *out = &p->session->out;
    if (!p->carrier) {
        sheet_write_row(p->sheet, out, row, notes);
        return;
    }
    bool is_given = p->row_count < p->carried.count;
    carrier_write(p->carrier, out, row, is_given ? p->carried.items[p->row_count] : p->blank, notes,
                  note_count);
}

static void write_with_notes(row_printer *p, const query_row *row)
{
    pool *scratch = pool_new(p->session->pool);
    vec(cell) notes = {0};
    if (row->constraint) {
        text label = text_in(scratch);
        constraint_write_label(&label, row->constraint);
        vec_push(scratch, &notes, cell_text(text_string(&label)));
    }
    cell *reasons = pool_array(scratch, cell, row->reason_count + 1);
    for (uint32_t i = 0; i < row->reason_count; i++)
        reasons[i] = cell_text(row->reasons[i]);
    if (p->request.question == ASK_BOUNDARY || p->request.question == ASK_COVER)
        vec_push(scratch, &notes, cell_list(reasons, row->reason_count));
    else if (p->shows_why)
        vec_push(scratch, &notes, reasons[0]);
    if (p->shows_optimal)
        vec_push(scratch, &notes, cell_bool(false));
    if (row->limit)
        vec_push(scratch, &notes,
                 row->slot == NO_SLOT
                     ? cell_number(*row->limit)
                     : cell_slot(p->problem, row->slot, value_number(*row->limit)));
    write_row(p, row->values, notes.items, notes.count);
    pool_free(scratch);
}

void print_values(void *printer, const query_row *row)
{
    row_printer *p = printer;
    if (!p->sheet)
        open_sheet(p, row);
    if (p->shows_why || p->shows_optimal)
        write_with_notes(p, row);
    else
        write_row(p, row->values, NULL, 0);
    p->row_count++;
    output_ready(p->session);
}

/* ---- Conflicts ---- */

typedef struct {
    text lines;  /* for the notes; each ends with a zero byte */
    text labels; /* for the session */
    uint32_t member_count;
} conflict_report;

static void add_conflict_line(void *report, const query_row *row)
{
    conflict_report *r = report;
    const constraint *c = row->constraint;
    const char *words = c->text ? c->text : "";
    bool repeats = c->name && strncmp(words, c->name, strlen(c->name)) == 0 &&
                   (words[strlen(c->name)] == ':' ||
                    strncmp(words + strlen(c->name), " in ", strlen(" in ")) == 0);
    const char *name = c->name && !repeats ? c->name : "";
    text_add(&r->lines, row->is_given ? "  given " : "  ");
    if (c->where.line > 0) {
        place_write_line(&r->lines, c->where);
        text_add(&r->lines, ": ");
    }
    text_format(&r->lines, "%s%s%s", name, *name && *words ? ": " : "", words);
    text_add_char(&r->lines, '\0');
    if (row->is_given)
        return;
    text_add(&r->labels, r->member_count++ > 0 ? "\n" : "");
    constraint_write_label(&r->labels, c);
}

void note_conflict(session *s, const problem *p)
{
    query *q = query_new(s->pool, p->terms);
    conflict_report r = {.lines = text_in(s->pool), .labels = text_in(s->pool)};
    query_start(q, p, &(query_request){.question = ASK_CONFLICT},
                (query_listener){.row = add_conflict_line, .user = &r});
    query_outcome found = query_result(q);
    s->conflict = text_string(&r.labels);
    if (found.answer == ANSWER_SAT)
        note(s, "there are solutions, but none within --range and --max-length");
    else if (found.answer == ANSWER_UNKNOWN)
        note(s, "no solution exists; %s", found.reason);
    else if (r.member_count == 0)
        note(s, "no solution exists");
    else
        note(s, "no solution exists: %s%s:",
             r.member_count == 1 ? "this constraint cannot hold"
                                 : "these constraints cannot hold together",
             found.reason ? " (a limit ended the search for fewer)" : "");
    for (size_t at = 0; at < r.lines.length; at += strlen(r.lines.bytes + at) + 1)
        note_line(s, "%s", r.lines.bytes + at);
    text hints = text_in(s->pool);
    if (found.answer == ANSWER_UNSAT)
        write_conflict_search_hints(s->pool, p, &hints);
    note_hints(s, &hints);
}

/* ---- The end ---- */

exit_status printer_finish(row_printer *p)
{
    session *s = p->session;
    output_end_table(s);
    query_finish(p->query);
    query_outcome found = query_result(p->query);
    if (found.answer == ANSWER_UNSAT) {
        note_conflict(s, p->problem);
        return STATUS_NO_SOLUTION;
    }
    if (found.answer == ANSWER_UNKNOWN)
        note(s, "could not decide whether a solution exists: %s", found.reason);
    return found.answer == ANSWER_SAT && !found.reason ? STATUS_DONE : STATUS_UNDECIDED;
}

/* A table without rows still has its header. */
static exit_status finish_values(row_printer *p)
{
    if (!p->sheet && query_result(p->query).answer == ANSWER_SAT)
        open_sheet(p, &(query_row){0});
    return printer_finish(p);
}

exit_status print_answer(session *s, query_request request)
{
    row_printer *p = printer_new(s, request);
    printer_start(p, print_values);
    return finish_values(p);
}

exit_status print_next_row(session *s)
{
    enum { ROWS_PER_PROGRESS = 32 };
    row_printer *p = s->state;
    if (!query_step(p->query))
        return finish_values(p);
    if (p->row_count % ROWS_PER_PROGRESS == 1)
        progress(s, p->row_count, p->request.count == ALL_ROWS ? 0 : p->request.count, "rows");
    return STATUS_UNFINISHED;
}
