/* `sonde invalid`. */
#include "query/invalid/invalid.h"

#include "commands/conflict.h"
#include "commands/extremes.h"
#include "formats/rows/sheet.h"
#include "query/reasons.h"

typedef struct {
    session *session;
    const problem *problem;
    wording words;
    sheet *sheet; /* made for the first row */
    text name, why;
} printer;

static void open_sheet(printer *p)
{
    p->sheet = sheet_new(p->session->pool, session_row_style(p->session));
    sheet_add_fields(p->sheet, p->problem, NULL);
    sheet_add_note(p->sheet, "breaks");
    sheet_add_note(p->sheet, "why");
    sheet_write_header(p->sheet, &p->session->out);
}

static void print_breach(void *context, const breach *b)
{
    printer *p = context;
    p->name.length = p->why.length = 0;
    constraint_write_label(&p->name, &p->problem->constraints.items[b->constraint]);
    if (!b->row && b->kind == BREACH_WHOLE) {
        note(p->session, "implied by the others: %s", text_string(&p->name));
        return;
    }
    breach_write(&p->why, &p->words, b);
    if (!b->row) {
        note(p->session, "implied by the others: one side of %s (%s)", text_string(&p->name),
             text_string(&p->why));
        return;
    }
    if (!p->sheet)
        open_sheet(p);
    cell notes[] = {cell_text(text_string(&p->name)), cell_text(text_string(&p->why))};
    sheet_write_row(p->sheet, &p->session->out, b->row, notes);
    output_ready(p->session);
}

static exit_status run_invalid(session *s)
{
    value_order order = session_order(s, false);
    s->spare_elements = 1;
    printer p = {.session = s,
                 .problem = session_problem(s),
                 .name = text_in(s->pool),
                 .why = text_in(s->pool)};
    p.words = wording_for(s->pool, p.problem);
    const char *reason;
    answer found = invalid_find(s->pool, p.problem, &order, print_breach, &p, &reason);
    if (found != ANSWER_SAT)
        return report_no_row(s, p.problem, found, reason);
    if (reason)
        note(s, "%s: some rows may be missing, or not the narrowest", reason);
    else if (!p.sheet)
        note(s, "no constraint can be broken alone");
    if (!p.sheet)
        open_sheet(&p);
    return reason ? STATUS_UNDECIDED : STATUS_DONE;
}

static const flag invalid_flags[] = {EPSILON_FLAG, {NULL, NULL, NULL}};

const command invalid_command = {
    .name = "invalid",
    .operands = "FILE",
    .summary = "rows that break exactly one constraint, as narrowly as possible",
    .example = "sonde invalid examples/subscription.sonde",
    .shared_flags = TAKES_MAX_LENGTH,
    .flags = invalid_flags,
    .run = run_invalid,
};
