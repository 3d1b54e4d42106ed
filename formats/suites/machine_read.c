/* Reads the steps of a machine's suite or log: a gate and its values. */
#include "formats/suites/machine.h"

#include "formats/text/common.h"
#include "mbt/report.h"

#include <strings.h>

/* What tells a test as `sonde tests` planned it from a log of what a system did. */
typedef struct {
    bool looks_planned;
    num stated_steps; /* or zero */
} plan_marks;

typedef struct {
    pool *pool; /* the file's */
    suite_file *file;
    const transition_system *sys;
    suite *suite;
    name_table gates, transitions;
    vec(plan_marks) marks; /* by test */
} machine_suite_reader;

/* What a record says about itself: under `sonde`, or in a log that has no such names, plainly. */
static const datum *note_of(const datum *record, const char *name)
{
    static const size_t prefix = sizeof "sonde." - 1;
    const datum *found =
        datum_member(record, datum_member(record, "sonde.gate") ? name : name + prefix);
    found = found ? found : datum_member(record, name);
    return found && !datum_is_blank(found) ? found : NULL;
}

/* Spreadsheets change the case of words, so that is ignored where only one gate fits. */
static uint32_t find_gate(machine_suite_reader *r, const datum *given)
{
    const char *name = suite_file_word(r->file, given, "the name of a gate");
    uint32_t index = name_find(&r->gates, 0, name);
    uint32_t fitting = 0;
    if (index != NO_INDEX)
        return index;
    for (uint32_t i = 0; i < r->sys->gates.count; i++) {
        if (strcasecmp(r->sys->gates.items[i].name, name) == 0) {
            index = i;
            fitting++;
        }
    }
    if (fitting == 1)
        return index;
    refuse(r, given->where, "%s has no gate '%s'%s", r->sys->name, name,
           name_hint(&r->gates, 0, name, &r->suite->memory));
}

/* `note_of`, unless the member is a parameter that stands in the record itself: the `step` of a
 * counter says nothing about the order of the log. */
static const datum *own_note(machine_suite_reader *r, const datum *record, const char *name)
{
    const datum *found = note_of(record, name);
    const datum *gate_name = note_of(record, "sonde.gate");
    if (!found || !gate_name || datum_member(record, "values"))
        return found;
    vec_each (f, &r->sys->gates.items[find_gate(r, gate_name)].parameters.fields)
        if (datum_member(record, f->name) == found)
            return datum_member(record, name);
    return found;
}

/* The values are in `values`, by name or in order, or else in the record itself. */
static void read_values(machine_suite_reader *r, const gate *g, const datum *record, step *s)
{
    const problem *p = &g->parameters;
    const datum *given = datum_member(record, "sonde.gate") ? NULL : datum_member(record, "values");
    vec_each (f, &p->fields)
        if (given && given->kind != DATUM_OBJECT && strcmp(f->name, "values") == 0)
            given = NULL;
    if (given && given->kind != DATUM_LIST && given->kind != DATUM_OBJECT && !datum_is_blank(given))
        refuse(r, given->where, "expected the values of '%s' as an object or a list", g->name);
    bool in_order = given && given->kind == DATUM_LIST;
    if (given && !datum_is_blank(given) &&
        (in_order ? given->count != p->fields.count : given->count > p->fields.count))
        refuse(r, given->where, "'%s' has %u parameter%s, not %u", g->name, p->fields.count,
               p->fields.count == 1 ? "" : "s", given->count);
    value *row = arena_array(&r->suite->memory, value, p->slots.count + 1);
    decoder *d = &r->file->decoder;
    d->problem = p;
    const datum *holder = given && given->kind == DATUM_OBJECT ? decode_keys(d, given) : record;
    for (uint32_t i = 0; i < p->fields.count; i++) {
        const field *f = &p->fields.items[i];
        decode_status status =
            in_order ? decode_field(d, f, &given->items[i], row) : decode_member(d, f, holder, row);
        if (status == DECODE_TOO_LONG && s->kind == STEP_VISIBLE)
            s->oversized = f;
        else
            suite_file_require(r->file, status, record->where);
    }
    if (!s->oversized) {
        for (uint32_t i = 0; i < p->slots.count; i++)
            row[i] = value_copy(&r->suite->memory, row[i]);
        s->row = row;
    }
    arena_clear(&d->values);
}

static bool is_marked_unspecified(machine_suite_reader *r, const datum *record)
{
    const datum *mark = own_note(r, record, "sonde.unspecified");
    if (!mark)
        return false;
    const char *word = suite_file_word(r->file, mark, "true or false");
    if (strcasecmp(word, "true") != 0 && strcasecmp(word, "false") != 0)
        refuse(r, mark->where, "expected true or false, found '%s'", word);
    return strcasecmp(word, "true") == 0;
}

static step read_step(machine_suite_reader *r, const datum *record)
{
    if (record->kind != DATUM_OBJECT)
        refuse(r, record->where, "expected a step: an object with a gate and its values");
    const datum *direction = own_note(r, record, "sonde.direction");
    const datum *gate_name = note_of(record, "sonde.gate");
    const char *said = direction ? suite_file_word(r->file, direction, "a direction") : "";
    step s = {STEP_SILENCE, NO_INDEX, .move = NO_INDEX, .where = record->where};
    if (strcasecmp(said, "silence") == 0 && !gate_name)
        return s;
    if (!gate_name)
        refuse(r, record->where, "expected a step with a 'gate', or a test with 'steps'");
    s.gate = find_gate(r, gate_name);
    const gate *g = &r->sys->gates.items[s.gate];
    s.kind = g->direction == GATE_HIDDEN ? STEP_HIDDEN : STEP_VISIBLE;
    const char *actual = step_direction(r->sys, &s);
    bool says_unspecified = strcasecmp(said, "unspecified") == 0;
    if (direction ? !says_unspecified && strcasecmp(said, actual) != 0 : s.kind == STEP_HIDDEN)
        refuse(r, (direction ? direction : gate_name)->where, "the direction of '%s' is '%s'%s%s%s",
               g->name, actual, direction ? ", not '" : ": a tester cannot see it", said,
               direction ? "'" : "");
    if (says_unspecified || is_marked_unspecified(r, record)) {
        if (g->direction != GATE_INPUT)
            refuse(r, record->where, "only an input can be unspecified, and '%s' is none", g->name);
        s.kind = STEP_UNSPECIFIED;
    }
    read_values(r, g, record, &s);
    return s;
}

static void add_step(machine_suite_reader *r, uint32_t test_index, step s)
{
    suite_file_add_step(r->file, test_index, s.where, arena_copy(&r->file->memory, &s, sizeof s));
}

static void read_hints(machine_suite_reader *r, const datum *holder, uint32_t test_index)
{
    const datum *hidden = datum_member(holder, "hidden");
    for (uint32_t i = 0; hidden && hidden->kind == DATUM_LIST && i < hidden->count; i++) {
        step s = read_step(r, &hidden->items[i]);
        if (s.kind != STEP_HIDDEN)
            refuse(r, s.where, "expected a step on a hidden gate");
        add_step(r, test_index, s);
    }
}

/* A test that `sonde tests` wrote has a path, and a step for each visible transition on it. A
 * driver may have copied the path into its log, but then not the outputs that never came. */
static bool is_as_planned(const machine_suite_reader *r, const datum *record, const datum *steps)
{
    const datum *path = datum_member(record, "path");
    if (!path || path->kind != DATUM_LIST)
        return false;
    uint32_t planned = 0;
    for (uint32_t i = 0; i < path->count; i++) {
        const datum *name = &path->items[i];
        if (name->kind == DATUM_LIST || name->kind == DATUM_OBJECT || datum_is_blank(name))
            return false;
        uint32_t index = name_find(&r->transitions, 0, name->text);
        uint32_t on = index == NO_INDEX ? NO_INDEX : r->sys->transitions.items[index].gate;
        if (on != NO_INDEX && r->sys->gates.items[on].direction != GATE_HIDDEN)
            planned++;
    }
    return steps->count >= planned;
}

static void read_test(machine_suite_reader *r, const datum *record, const datum *steps)
{
    uint32_t index = suite_file_add_test(r->file, record);
    vec_push(r->pool, &r->marks, (plan_marks){is_as_planned(r, record, steps), NUM_ZERO});
    for (uint32_t i = 0; i < steps->count; i++) {
        step s = read_step(r, &steps->items[i]);
        read_hints(r, &steps->items[i], index);
        add_step(r, index, s);
    }
    read_hints(r, record, index);
}

/* From the first row of a test. */
static plan_marks read_marks(suite_file *f, const datum *row)
{
    num stated = NUM_ZERO;
    const datum *count = datum_member(row, "sonde.steps");
    if (count && !datum_is_blank(count))
        suite_file_require(f, decode_number(&f->decoder, count, &stated), count->where);
    return (plan_marks){datum_member(row, "sonde.goals") != NULL, num_copy(&f->memory, stated)};
}

static void read_row(machine_suite_reader *r, const datum *row)
{
    const datum *name = own_note(r, row, "sonde.test");
    const datum *number = own_note(r, row, "sonde.step");
    uint32_t index = suite_file_place_row(r->file, name, number);
    if (index == r->marks.count)
        vec_push(r->pool, &r->marks, read_marks(r->file, row));
    bool is_test_without_steps = name && !number && !note_of(row, "sonde.gate") &&
                                 !note_of(row, "sonde.direction") &&
                                 (datum_member(row, "sonde.gate") || datum_member(row, "gate"));
    if (is_test_without_steps)
        return;
    step s = read_step(r, row);
    if (s.kind == STEP_VISIBLE && !note_of(row, "sonde.transition"))
        r->marks.items[index].looks_planned = false;
    add_step(r, index, s);
}

static void keep_test(suite *into, filed_test *filed, plan_marks marks)
{
    test t = {.name = arena_string(&into->memory, filed->name, strlen(filed->name))};
    vec_each (next, &filed->steps)
        vec_push(into->pool, &t.steps, *(const step *)next->content);
    bool is_cut = num_less(num_of(test_visible_steps(&t)), marks.stated_steps);
    t.is_log = !marks.looks_planned || is_cut;
    if (is_cut && filed->missing_step == 0)
        filed->missing_step = filed->counted + 1;
    vec_push(into->pool, &into->tests, t);
}

suite machine_suite_read(pool *p, suite_file *f, const transition_system *sys)
{
    static const char *const notes[] = {"sonde.test", "sonde.step", "sonde.direction",
                                        "sonde.gate", "gate",       "direction"};
    suite read = suite_in(p, sys);
    machine_suite_reader r = {f->pool, f, sys, .suite = &read};
    for (uint32_t i = 0; i < sys->gates.count; i++)
        name_add(f->pool, &r.gates, 0, sys->gates.items[i].name, i);
    for (uint32_t i = 0; i < sys->transitions.count; i++)
        name_add(f->pool, &r.transitions, 0, sys->transitions.items[i].name, i);
    name_vec columns = parameter_columns(f->pool, sys);
    vec_append(f->pool, &columns, notes, COUNT_OF(notes));
    f->decoder.problem = &sys->state;
    suite_file_start(f, &columns);
    for (const datum *record; (record = record_reader_next(f->records));) {
        const datum *steps = record_steps(f, record);
        if (steps && !note_of(record, "sonde.gate"))
            read_test(&r, record, steps);
        else
            read_row(&r, record);
    }
    suite_file_finish(f);
    for (uint32_t i = 0; i < r.marks.count; i++)
        keep_test(&read, &f->tests.items[i], r.marks.items[i]);
    return read;
}
