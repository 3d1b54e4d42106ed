/* Writes the tests of a machine: a record for each test, or a row for each step. */
#include "formats/suites/machine.h"

#include "mbt/report.h"

struct machine_suite_writer {
    const suite *tests;
    const transition_system *sys;
    const goal_set *goals;
    row_format format;
    text *out;
    sheet *sheet;
    describer words;     /* its strings hold the cells of the test being written too */
    name_vec parameters; /* with a null after the last */
};

const char *step_direction(const transition_system *sys, const step *s)
{
    static const char *const names[] = {
        [STEP_UNSPECIFIED] = "unspecified", [STEP_SILENCE] = "silence", [STEP_HIDDEN] = "hidden"};
    if (s->kind != STEP_VISIBLE)
        return names[s->kind];
    return sys->gates.items[s->gate].direction == GATE_INPUT ? "input" : "output";
}

cell step_values_cell(arena *a, const transition_system *sys, const step *s)
{
    if (s->gate == NO_INDEX || s->oversized)
        return cell_absent();
    const problem *p = &sys->gates.items[s->gate].parameters;
    cell *members = arena_array(a, cell, p->fields.count + 1);
    for (uint32_t i = 0; i < p->fields.count; i++)
        members[i] =
            cell_named(p->fields.items[i].name, cell_field(p, &p->fields.items[i], s->row));
    return cell_object(members, p->fields.count);
}

static uint32_t column_of(const name_vec *names, const char *name)
{
    uint32_t i = 0;
    while (i < names->count && strcmp(names->items[i], name) != 0)
        i++;
    return i;
}

name_vec parameter_columns(pool *p, const transition_system *sys)
{
    name_vec names = {0};
    vec_each (g, &sys->gates)
        vec_each (f, &g->parameters.fields)
            if (column_of(&names, f->name) == names.count)
                vec_push(p, &names, f->name);
    return names;
}

machine_suite_writer *machine_suite_start(pool *p, const suite *tests, const goal_set *goals,
                                          row_style style, text *out)
{
    static const char *const nested[] = {"test", "steps", "hidden", "goals", "path", NULL};
    static const char *const table[] = {"test",      "step",  "direction", "event",
                                        "condition", "goals", NULL};
    static const char *const before[] = {"test", "step", "direction", "gate", NULL};
    static const char *const after[] = {"condition", "transition", "goals", "steps", NULL};
    machine_suite_writer *w = pool_make(p, machine_suite_writer);
    *w = (machine_suite_writer){tests,
                                tests->sys,
                                goals,
                                style.format,
                                out,
                                .words = describer_in(p, tests->sys, tests),
                                .parameters = parameter_columns(p, tests->sys)};
    vec_reserve(p, &w->parameters, w->parameters.count + 1);
    w->parameters.items[w->parameters.count] = NULL;
    if (format_is_csv(style.format))
        w->sheet = suite_sheet(p, style, before, w->parameters.items, after, out);
    else
        w->sheet =
            suite_sheet(p, style, NULL, style.format == FORMAT_TABLE ? table : nested, NULL, out);
    return w;
}

static cell *new_cells(machine_suite_writer *w, uint32_t count)
{
    cell *cells = arena_array(&w->words.strings, cell, count + 1);
    memset(cells, 0, count * sizeof *cells);
    return cells;
}

static cell goal_names(machine_suite_writer *w, const milestone *first, uint32_t count)
{
    cell *names = new_cells(w, count);
    for (uint32_t i = 0; i < count; i++)
        names[i] = cell_text(describe_goal(&w->words, w->goals, first[i].goal));
    return cell_list(names, count);
}

static cell condition_cell(machine_suite_writer *w, const step *s)
{
    return cell_text(s->condition == NO_TERM ? NULL : describe_formula(&w->words, s->condition));
}

static cell transition_cell(const machine_suite_writer *w, const step *s)
{
    if (s->move == NO_INDEX)
        return cell_absent();
    return cell_text(move_part(w->sys, &w->sys->moves.items[s->move], 0)->name);
}

/* A hidden step is written only as a hint, where a replay could not work out its values. */
static bool is_written(const machine_suite_writer *w, const step *s)
{
    return s->kind != STEP_HIDDEN || (s->is_free && w->format != FORMAT_TABLE);
}

/* ---- A record for each test ---- */

static cell step_object(machine_suite_writer *w, const step *s, cell hidden)
{
    bool is_unspecified = s->kind == STEP_UNSPECIFIED;
    cell members[] = {
        cell_named("gate", cell_text(w->sys->gates.items[s->gate].name)),
        cell_named("direction", cell_text(is_unspecified ? "input" : step_direction(w->sys, s))),
        cell_named("values", step_values_cell(&w->words.strings, w->sys, s)),
        cell_named("unspecified", is_unspecified ? cell_bool(true) : cell_absent()),
        cell_named("condition", condition_cell(w, s)),
        cell_named("transition", transition_cell(w, s)),
        cell_named("hidden", hidden),
    };
    return cell_object(arena_copy(&w->words.strings, members, sizeof members),
                       sizeof members / sizeof *members);
}

static void write_nested(machine_suite_writer *w, const test *t, cell number)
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

/* `s` is null for a test without steps. */
static void write_row(machine_suite_writer *w, const step *s, cell test_number, cell step_number,
                      cell goals, cell step_count)
{
    enum { FIRST_NOTES = 4, LAST_NOTES = 4 };
    cell direction = cell_text(s ? step_direction(w->sys, s) : NULL);
    cell condition = s ? condition_cell(w, s) : cell_absent();
    if (w->format == FORMAT_TABLE) {
        cell event = cell_text(s ? describe_step(&w->words, s) : NULL);
        sheet_write(w->sheet, w->out,
                    (cell[]){test_number, step_number, direction, event, condition, goals});
        return;
    }
    const gate *g = s ? &w->sys->gates.items[s->gate] : NULL;
    cell first[FIRST_NOTES] = {test_number, step_number, direction, cell_text(g ? g->name : NULL)};
    cell last[LAST_NOTES] = {condition, s ? transition_cell(w, s) : cell_absent(), goals,
                             step_count};
    cell *cells = new_cells(w, FIRST_NOTES + w->parameters.count + LAST_NOTES);
    memcpy(cells, first, sizeof first);
    memcpy(cells + FIRST_NOTES + w->parameters.count, last, sizeof last);
    if (g)
        vec_each (f, &g->parameters.fields)
            cells[FIRST_NOTES + column_of(&w->parameters, f->name)] =
                cell_field(&g->parameters, f, s->row);
    sheet_write(w->sheet, w->out, cells);
}

/* The goals of hidden steps stand with the visible step before them. */
static void write_rows(machine_suite_writer *w, const test *t, cell number)
{
    uint32_t done = 0;
    int64_t shown = 0;
    cell count = cell_number(num_of(test_visible_steps(t)));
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

void machine_suite_write(machine_suite_writer *w, uint32_t index)
{
    arena_clear(&w->words.strings);
    const test *t = &w->tests->tests.items[index];
    if (format_is_csv(w->format) || w->format == FORMAT_TABLE)
        write_rows(w, t, cell_number(num_of(index + 1)));
    else
        write_nested(w, t, cell_number(num_of(index + 1)));
}
