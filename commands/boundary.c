/* `sonde boundary`. */
#include "query/boundary/boundary.h"

#include "commands/conflict.h"
#include "commands/extremes.h"
#include "formats/rows/sheet.h"
#include "query/reasons.h"

typedef struct {
    session *session;
    const problem *problem;
    wording words;
} printer;

static const char *describe(const printer *p, const edge *e)
{
    text out = text_in(p->session->pool);
    edge_write(&out, &p->words, e);
    return text_string(&out);
}

static void print_rows(const printer *p, const boundary *found)
{
    session *s = p->session;
    typedef vec(cell) cell_vec;
    cell_vec *reasons = pool_array(s->pool, cell_vec, found->rows.count);
    vec_each (e, &found->edges)
        if (e->met == ANSWER_SAT)
            vec_push(s->pool, &reasons[e->row], cell_text(describe(p, e)));

    sheet *out = sheet_new(s->pool, session_row_style(s));
    sheet_add_fields(out, p->problem, NULL);
    sheet_add_note(out, "why");
    sheet_write_header(out, &s->out);
    for (uint32_t i = 0; i < found->rows.count; i++) {
        if (reasons[i].count == 0)
            vec_push(s->pool, &reasons[i], cell_text("a valid row"));
        cell why = cell_list(reasons[i].items, reasons[i].count);
        sheet_write_row(out, &s->out, found->rows.items[i], &why);
        output_ready(s);
    }
    output_end_table(s);
}

static void report_goals(const printer *p, const boundary *found)
{
    uint32_t met = 0;
    vec_each (e, &found->edges) {
        met += e->met == ANSWER_SAT;
        if (e->met == ANSWER_UNSAT)
            note(p->session, "cannot be met: %s", describe(p, e));
        else if (e->met == ANSWER_UNKNOWN && !limits_reached(p->session->env))
            note(p->session, "not decided: %s", describe(p, e));
    }
    vec_each (index, &found->many_holes)
        note(p->session, "%s may have more holes than the rows touch; see `sonde bounds --domains`",
             p->problem->slots.items[*index].name);
    note(p->session, "%u of %u goals met in %u %s", met, found->edges.count, found->rows.count,
         found->rows.count == 1 ? "row" : "rows");
    if (found->reason)
        note(p->session, "%s: some goals may be missing", found->reason);
}

static exit_status run_boundary(session *s)
{
    value_order order = session_order(s, false);
    printer p = {.session = s, .problem = session_problem(s)};
    boundary found = boundary_find(s->pool, p.problem, &order);
    if (found.answer != ANSWER_SAT)
        return report_no_row(s, p.problem, found.answer, found.reason);
    limits_pause(s->env, true);
    p.words = wording_for(s->pool, p.problem);
    print_rows(&p, &found);
    report_goals(&p, &found);
    return found.reason ? STATUS_UNDECIDED : STATUS_DONE;
}

static const flag boundary_flags[] = {EPSILON_FLAG, {NULL, NULL, NULL}};

const command boundary_command = {
    .name = "boundary",
    .operands = "FILE",
    .summary = "a few valid rows that together touch every edge",
    .example = "sonde boundary examples/subscription.sonde",
    .shared_flags = TAKES_RANGE | TAKES_MAX_LENGTH,
    .flags = boundary_flags,
    .run = run_boundary,
};
