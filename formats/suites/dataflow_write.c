/* Writes the tests of a Lustre model, with the values that a replay has computed. */
#include "formats/suites/dataflow.h"

#include "terms/build.h"

enum { NOTE_COLUMNS = 2 };

problem flow_columns(pool *p, term_store *ts, const netlist *c, flow_oracle o)
{
    problem columns = problem_in(p, ts);
    for (uint32_t i = 0; i < oracle_end(c, o); i++) {
        const wire *w = signal_wire(c, i);
        problem_add_variable(&columns, term_var(ts, w->sort, c->signals.items[i].name));
        if (w->enumeration) {
            slot *column = &vec_last(&columns.slots);
            column->kind = SLOT_ENUM;
            column->labels = c->enumerations.items[w->enumeration - 1].labels;
            column->label_count = c->enumerations.items[w->enumeration - 1].count;
        }
    }
    return columns;
}

cell flow_value_cell(const problem *columns, uint32_t signal, num n)
{
    bool is_truth = sort_of(columns->terms, columns->slots.items[signal].variable) == SORT_BOOL;
    return cell_slot(columns, signal, is_truth ? value_bool(!num_is_zero(n)) : value_number(n));
}

flow_suite_writer flow_suite_start(pool *p, const problem *columns, row_style style, text *out)
{
    static const char *const nested[] = {"test", "steps", "cover", "goals", NULL};
    static const char *const notes[] = {"test", "step", NULL};
    const char **names = pool_array(p, const char *, columns->slots.count + 1);
    for (uint32_t i = 0; i < columns->slots.count; i++)
        names[i] = columns->slots.items[i].name;
    bool is_nested = style.format == FORMAT_JSONL;
    sheet *table = is_nested ? suite_sheet(p, style, NULL, nested, NULL, out)
                             : suite_sheet(p, style, notes, names, NULL, out);
    return (flow_suite_writer){columns, is_nested, out, table, arena_in(p), 0};
}

/* A cell for each signal, after `spare` cells that are the caller's to fill. */
static cell *step_cells(flow_suite_writer *w, const flow_replay *r, uint32_t step, uint32_t spare)
{
    cell *cells = arena_array(&w->cells, cell, spare + w->columns->slots.count + 1);
    for (uint32_t i = 0; i < w->columns->slots.count; i++) {
        cell shown = cell_absent();
        if (trace_signal_is_known(r->trace, step, i, r->lane))
            shown = flow_value_cell(w->columns, i, trace_signal(r->trace, step, i, r->lane));
        else
            w->unknown++;
        cells[spare + i] = cell_named(w->columns->slots.items[i].name, shown);
    }
    return cells;
}

static cell claims_cell(flow_suite_writer *w, const flow_replay *r)
{
    const index_vec *goals = &r->new_goals[r->lane];
    cell *claims = arena_array(&w->cells, cell, goals->count + 1);
    for (uint32_t i = 0; i < goals->count; i++)
        claims[i] = cell_text(
            goal_describe(&w->cells, r->trace->netlist, &r->goals.items[goals->items[i]]));
    return cell_list(claims, goals->count);
}

static void write_nested(flow_suite_writer *w, const flow_replay *r, cell name,
                         const char *criterion_name)
{
    uint32_t length = trace_length(r->trace, r->lane);
    cell *steps = arena_array(&w->cells, cell, length + 1);
    for (uint32_t step = 0; step < length; step++)
        steps[step] = cell_object(step_cells(w, r, step, 0), w->columns->slots.count);
    sheet_write(w->sheet, w->out,
                (cell[]){name, cell_list(steps, length), cell_text(criterion_name),
                         criterion_name ? claims_cell(w, r) : cell_absent()});
}

static void write_rows(flow_suite_writer *w, const flow_replay *r, cell name)
{
    for (uint32_t step = 0, length = trace_length(r->trace, r->lane); step < length; step++) {
        arena_clear(&w->cells);
        cell *cells = step_cells(w, r, step, NOTE_COLUMNS);
        cells[0] = name;
        cells[1] = cell_number(num_of(step + 1));
        sheet_write(w->sheet, w->out, cells);
    }
}

void flow_suite_write(flow_suite_writer *w, const flow_replay *r, const char *name,
                      const char *criterion_name)
{
    cell name_cell = name ? test_name_cell(&w->cells, name) : cell_number(num_of(r->index + 1));
    if (w->is_nested)
        write_nested(w, r, name_cell, criterion_name);
    else
        write_rows(w, r, name_cell);
    arena_clear(&w->cells);
}
