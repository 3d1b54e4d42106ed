/* `cover --extend`: reads the rows to keep, which may be partial. */
#include "commands/cover.h"

#include "commands/host.h"
#include "commands/partial_rows.h"

#include <inttypes.h>

typedef struct {
    row_printer *printer;
    partial_rows *input;
    uint64_t refused, undecided;
} row_keeper;

/* JSON says that `note?: string` is none by leaving its key out, so that is no gap to fill.
 * Recursion is on the depth of a type. */
static void give_omitted_nones(partial_row *row, const field *f)
{
    if (f->omits_none && !row->is_given[f->slot]) {
        row->values[f->slot] = value_bool(false);
        row->is_given[f->slot] = true;
    } else if (memchr(row->is_given + f->slot, true, f->slot_count)) {
        for (uint32_t i = 0; i < f->child_count; i++)
            give_omitted_nones(row, &f->children[i]);
    }
}

/* False if the rules conflict by themselves. */
static bool report_row(row_keeper *k, const partial_row *row, answer found)
{
    session *s = k->printer->session;
    *(found == ANSWER_UNSAT ? &k->refused : &k->undecided) += 1;
    if (k->refused + k->undecided > PLACES_SHOWN)
        return true;
    text why = text_in(s->pool);
    if (found == ANSWER_UNKNOWN)
        text_add(&why, "it is not known whether any values fit");
    else if (!partial_row_write_conflict(&why, k->printer->problem, row))
        return false;
    limits_check(s->env);
    note(s, "%s:%u: row %" PRIu64 " cannot be kept: %s", s->operands[1]->source.name, row->line,
         row->number + 1, text_string(&why));
    return true;
}

/* False if the rules have no solution. */
static bool keep_row(row_keeper *k, partial_row *row)
{
    row_printer *p = k->printer;
    if (!record_reader_header(k->input->records))
        vec_each (f, &p->problem->fields)
            give_omitted_nones(row, f);
    answer found = cover_suite_keep(p->request.suite, row->values, row->is_given);
    limits_check(p->session->env);
    vec_push(p->session->pool, &p->carried, row->carried);
    return found == ANSWER_SAT || report_row(k, row, found);
}

static exit_status conclude_keeping(const row_keeper *k)
{
    const partial_rows *in = k->input;
    uint64_t bad = k->refused + in->unreadable_count;
    uint64_t lost = bad + k->undecided + in->ambiguous_count;
    if (lost > 0)
        note(in->session, "%" PRIu64 " of %" PRIu64 " given row%s cannot be kept", lost, in->count,
             in->count == 1 ? "" : "s");
    if (in->ambiguous_count > 0)
        return STATUS_BAD_INPUT;
    return bad > 0 ? STATUS_NO_SOLUTION : k->undecided > 0 ? STATUS_UNDECIDED : STATUS_DONE;
}

exit_status keep_given_rows(row_printer *p)
{
    session *s = p->session;
    row_keeper k = {p, .input = partial_rows_open(s, p->problem, printer_fields(p))};
    k.input->drops_notes = true;
    for (partial_row row; partial_rows_next(k.input, &row);)
        if (!keep_row(&k, &row)) {
            note_conflict(s, p->problem);
            return STATUS_NO_SOLUTION;
        }
    partial_rows_close(k.input);
    arena blanks = arena_in(s->pool);
    p->carrier = partial_rows_carrier(k.input);
    p->blank = carrier_load(p->carrier, &blanks, NULL, 0);
    return conclude_keeping(&k);
}
