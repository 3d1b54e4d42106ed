#include "commands/models/lustre_suite.h"

#include <inttypes.h>

enum { NOTE_COLUMNS = 2 };

cell lustre_cell(const lustre_model *m, uint32_t signal, num n)
{
    bool is_truth = signal_wire(m->netlist, signal)->sort == SORT_BOOL;
    return cell_slot(&m->columns, signal, is_truth ? value_bool(!num_is_zero(n)) : value_number(n));
}

suite_writer lustre_start_suite(session *s, const lustre_model *m)
{
    suite_writer w = {.session = s, .model = m, .style = session_row_style(s)};
    w.cells = pool_array(s->pool, cell, NOTE_COLUMNS + m->columns.slots.count);
    w.sheet = sheet_new(s->pool, w.style);
    sheet_add_note(w.sheet, "test");
    sheet_add_note(w.sheet, "step");
    vec_each (column, &m->columns.slots)
        sheet_add_column(w.sheet, column->name);
    sheet_write_header(w.sheet, &s->out);
    output_ready(s);
    return w;
}

static void fill_cells(suite_writer *w, trace *t, uint32_t lane, uint32_t step, cell *cells)
{
    for (uint32_t i = 0; i < w->model->columns.slots.count; i++) {
        const signal_info *shown = &t->netlist->signals.items[i];
        bool is_known = trace_signal_is_known(t, step, i, lane);
        cells[i] = cell_named(shown->name,
                              is_known ? lustre_cell(w->model, i, trace_signal(t, step, i, lane))
                                       : cell_absent());
        w->unknown += !is_known;
    }
}

static void write_object(suite_writer *w, trace *t, uint32_t lane, cell name, const cell *extra,
                         uint32_t extra_count)
{
    session *s = w->session;
    pool *p = pool_new(s->pool);
    uint32_t width = w->model->columns.slots.count;
    uint32_t length = trace_length(t, lane);
    cell *steps = pool_array(p, cell, length + 1);
    for (uint32_t step = 0; step < length; step++) {
        cell *members = pool_array(p, cell, width + 1);
        fill_cells(w, t, lane, step, members);
        steps[step] = cell_object(members, width);
    }
    vec(cell) members = {0};
    vec_push(p, &members, cell_named("test", name));
    vec_push(p, &members, cell_named("steps", cell_list(steps, length)));
    vec_append(p, &members, extra, extra_count);
    cell test = cell_object(members.items, members.count);
    cell_write_json(&s->out, &test, w->style.quote_numbers);
    text_add_char(&s->out, '\n');
    pool_free(p);
}

void lustre_write_test(suite_writer *w, trace *t, uint32_t lane, cell name, const cell *extra,
                       uint32_t extra_count)
{
    if (w->style.format == FORMAT_JSONL) {
        write_object(w, t, lane, name, extra, extra_count);
    } else {
        for (uint32_t step = 0, length = trace_length(t, lane); step < length; step++) {
            w->cells[0] = name;
            w->cells[1] = cell_number(num_of(step + 1));
            fill_cells(w, t, lane, step, w->cells + NOTE_COLUMNS);
            sheet_write(w->sheet, &w->session->out, w->cells);
        }
    }
    output_ready(w->session);
}

void lustre_end_suite(const suite_writer *w)
{
    output_end_table(w->session);
    if (w->unknown)
        note(w->session,
             "values that the model leaves open, and so are neither shown nor compared: %" PRIu64,
             w->unknown);
}
