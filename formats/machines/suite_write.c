#include "formats/machines/suite_file.h"

struct suite_writer {
    pool *pool;
    const suite *tests;
    const transition_system *sys;
    const goal_set *goals;
    row_format format;
    text *out;
    sheet *sheet;
    describer words; /* its strings hold the cells of the test being written too */
    column_names parameters;
};

const char *step_direction(const transition_system *sys, const step *s)
{
    static const char *const names[] = {
        [STEP_UNSPECIFIED] = "unspecified", [STEP_SILENCE] = "silence", [STEP_HIDDEN] = "hidden"};
    if (s->kind != STEP_VISIBLE)
        return names[s->kind];
    return sys->gates.items[s->gate].direction == GATE_INPUT ? "input" : "output";
}

static uint32_t column_of(const column_names *names, const char *name)
{
    uint32_t i = 0;
    while (i < names->count && strcmp(names->items[i], name) != 0)
        i++;
    return i;
}

column_names parameter_columns(pool *p, const transition_system *sys)
{
    column_names names = {0};
    vec_each (g, &sys->gates)
        vec_each (f, &g->parameters.fields)
            if (column_of(&names, f->name) == names.count)
                vec_push(p, &names, f->name);
    return names;
}

suite_writer *suite_writer_new(pool *p, const suite *tests, const goal_set *goals, row_style style,
                               text *out)
{
    static const char *const nested[] = {"test", "steps", "hidden", "goals", "path", NULL};
    static const char *const table[] = {"test",      "step",  "direction", "event",
                                        "condition", "goals", NULL};
    static const char *const before[] = {"test", "step", "direction", "gate", NULL};
    static const char *const after[] = {"condition", "transition", "goals", "steps", NULL};
    suite_writer *w = pool_make(p, suite_writer);
    *w = (suite_writer){p,
                        tests,
                        tests->sys,
                        goals,
                        style.format,
                        out,
                        sheet_new(p, style),
                        describer_in(p, tests->sys, tests),
                        parameter_columns(p, tests->sys)};
    if (format_is_csv(style.format)) {
        for (const char *const *name = before; *name; name++)
            sheet_add_note(w->sheet, *name);
        vec_each (name, &w->parameters)
            sheet_add_column(w->sheet, *name);
        for (const char *const *name = after; *name; name++)
            sheet_add_note(w->sheet, *name);
    } else {
        for (const char *const *name = style.format == FORMAT_TABLE ? table : nested; *name; name++)
            sheet_add_column(w->sheet, *name);
    }
    sheet_write_header(w->sheet, out);
    return w;
}

static cell *new_cells(suite_writer *w, uint32_t count)
{
    cell *cells = arena_array(&w->words.strings, cell, count + 1);
    memset(cells, 0, count * sizeof *cells);
    return cells;
}

static cell goal_names(suite_writer *w, const milestone *first, uint32_t count)
{
    cell *names = new_cells(w, count);
    for (uint32_t i = 0; i < count; i++)
        names[i] = cell_text(describe_goal(&w->words, w->goals, first[i].goal));
    return cell_list(names, count);
}

static cell condition_cell(suite_writer *w, const step *s)
{
    return cell_text(s->condition == NO_TERM ? NULL : describe_formula(&w->words, s->condition));
}

static cell transition_cell(const suite_writer *w, const step *s)
{
    if (s->move == NO_INDEX)
        return cell_absent();
    return cell_text(move_part(w->sys, &w->sys->moves.items[s->move], 0)->name);
}

/* A hidden step is written only as a hint, where a replay could not work out its values. */
static bool is_written(const suite_writer *w, const step *s)
{
    return s->kind != STEP_HIDDEN || (s->is_free && w->format != FORMAT_TABLE);
}

/* ---- A record for each test ---- */

static cell step_object(suite_writer *w, const step *s, cell hidden)
{
    const gate *g = &w->sys->gates.items[s->gate];
    cell *values = new_cells(w, g->parameters.fields.count);
    for (uint32_t i = 0; i < g->parameters.fields.count; i++) {
        const field *f = &g->parameters.fields.items[i];
        values[i] = cell_named(f->name, cell_field(&g->parameters, f, s->row));
    }
    bool is_unspecified = s->kind == STEP_UNSPECIFIED;
    cell members[] = {
        cell_named("gate", cell_text(g->name)),
        cell_named("direction", cell_text(is_unspecified ? "input" : step_direction(w->sys, s))),
        cell_named("values", cell_object(values, g->parameters.fields.count)),
        cell_named("unspecified", is_unspecified ? cell_bool(true) : cell_absent()),
        cell_named("condition", condition_cell(w, s)),
        cell_named("transition", transition_cell(w, s)),
        cell_named("hidden", hidden),
    };
    return cell_object(arena_copy(&w->words.strings, members, sizeof members),
                       sizeof members / sizeof *members);
}

static void write_nested(suite_writer *w, const test *t, cell number)
{
    cell *visible = new_cells(w, t->steps.count);
    cell *path = new_cells(w, 2 * t->steps.count);
    cell *hidden = new_cells(w, t->steps.count);
    uint32_t visible_count = 0;
    uint32_t path_count = 0;
    uint32_t hidden_count = 0;
    vec_each (s, &t->steps) {
        const move *m = s->move == NO_INDEX ? NULL : &w->sys->moves.items[s->move];
        for (uint32_t i = 0; m && i < m->part_count; i++)
            path[path_count++] = cell_text(move_part(w->sys, m, i)->name);
        if (s->kind != STEP_HIDDEN) {
            visible[visible_count++] =
                step_object(w, s, hidden_count ? cell_list(hidden, hidden_count) : cell_absent());
            hidden += hidden_count;
            hidden_count = 0;
        } else if (is_written(w, s)) {
            hidden[hidden_count++] = step_object(w, s, cell_absent());
        }
    }
    cell cells[] = {number, cell_list(visible, visible_count),
                    hidden_count ? cell_list(hidden, hidden_count) : cell_absent(),
                    goal_names(w, t->milestones.items, t->milestones.count),
                    cell_list(path, path_count)};
    sheet_write(w->sheet, w->out, cells);
}

/* ---- A record for each step. A test without visible steps is one record without a step. ---- */

static uint32_t count_visible(const test *t)
{
    uint32_t count = 0;
    vec_each (s, &t->steps)
        if (s->kind != STEP_HIDDEN)
            count++;
    return count;
}

static void write_row(suite_writer *w, const step *s, cell test_number, cell step_number,
                      cell goals, cell step_count)
{
    enum { FIRST_PARAMETER = 4, LAST_NOTES = 4, TABLE_COLUMNS = 6 };
    uint32_t notes = FIRST_PARAMETER + w->parameters.count;
    cell *cells = new_cells(w, notes + LAST_NOTES);
    cells[0] = test_number;
    if (w->format == FORMAT_TABLE) {
        cells[TABLE_COLUMNS - 1] = goals;
    } else {
        cells[notes + 2] = goals;
        cells[notes + 3] = step_count;
    }
    if (s) {
        cells[1] = step_number;
        cells[2] = cell_text(step_direction(w->sys, s));
    }
    if (s && w->format == FORMAT_TABLE) {
        cells[3] = cell_text(describe_step(&w->words, s));
        cells[4] = condition_cell(w, s);
    } else if (s) {
        const gate *g = &w->sys->gates.items[s->gate];
        cells[3] = cell_text(g->name);
        vec_each (f, &g->parameters.fields)
            cells[FIRST_PARAMETER + column_of(&w->parameters, f->name)] =
                cell_field(&g->parameters, f, s->row);
        cells[notes] = condition_cell(w, s);
        cells[notes + 1] = transition_cell(w, s);
    }
    sheet_write(w->sheet, w->out, cells);
}

/* The goals of hidden steps stand with the visible step before them. */
static void write_rows(suite_writer *w, const test *t, cell number)
{
    uint32_t done = 0;
    int64_t shown = 0;
    cell count = cell_number(num_of(count_visible(t)));
    for (uint32_t i = 0; i < t->steps.count; i++) {
        const step *s = &t->steps.items[i];
        if (s->kind == STEP_HIDDEN) {
            if (is_written(w, s))
                write_row(w, s, number, cell_number(num_of(shown + 1)), cell_absent(), count);
            continue;
        }
        uint32_t end = i + 1;
        while (end < t->steps.count && t->steps.items[end].kind == STEP_HIDDEN)
            end++;
        uint32_t first = done;
        while (done < t->milestones.count && t->milestones.items[done].steps <= end)
            done++;
        cell goals =
            done > first ? goal_names(w, t->milestones.items + first, done - first) : cell_absent();
        write_row(w, s, number, cell_number(num_of(++shown)), goals, count);
    }
    if (shown == 0)
        write_row(w, NULL, number, cell_absent(),
                  goal_names(w, t->milestones.items, t->milestones.count), count);
}

void suite_write_test(suite_writer *w, uint32_t index)
{
    arena_clear(&w->words.strings);
    bool is_flat = format_is_csv(w->format) || w->format == FORMAT_TABLE;
    (is_flat ? write_rows : write_nested)(w, &w->tests->tests.items[index],
                                          cell_number(num_of(index + 1)));
}
