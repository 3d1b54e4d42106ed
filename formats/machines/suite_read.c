#include "formats/machines/suite_file.h"

#include "base/sort.h"
#include "formats/machines/parser.h"
#include "formats/rows/decode.h"
#include "formats/rows/records.h"
#include "formats/text/common.h"

#include <strings.h>

/* A step that was a record of its own. Such records may have been sorted into any order. */
typedef struct {
    uint32_t test;
    num number;
    step step;
} loose_step;

/* What tells whether the records of a test are still as `sonde tests` wrote them. */
typedef struct {
    bool is_loose;
    bool is_from_suite; /* they have its columns, and each step names its transition */
    num steps;          /* as stated, or zero */
    uint32_t found;
    int64_t in_sequence; /* the steps from 1 to this number are all there */
} tally;

typedef struct {
    pool *pool; /* for as long as the reading takes */
    const transition_system *sys;
    suite *suite;
    decoder decoder;
    name_table gates, transitions, tests;
    vec(loose_step) loose;
    vec(tally) tallies; /* by test */
    uint32_t current;   /* the test that a record without a test's name continues */
    num last_number;
    text digits;
} reading;

/* What a record says about itself: under `sonde`, or in a log that has no such names, plainly. */
static const datum *note_of(const datum *record, const char *name)
{
    static const size_t prefix = sizeof "sonde." - 1;
    const datum *found =
        datum_member(record, datum_member(record, "sonde.gate") ? name : name + prefix);
    found = found ? found : datum_member(record, name);
    return found && !datum_is_blank(found) ? found : NULL;
}

static const char *word_of(reading *r, const datum *d, const char *what)
{
    if (d->kind == DATUM_LIST || d->kind == DATUM_OBJECT)
        refuse(r, d->where, "expected %s", what);
    const char *start = d->text + strspn(d->text, " \t");
    size_t length = strlen(start);
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    return length == d->length ? d->text : arena_string(&r->suite->memory, start, length);
}

/* Spreadsheets change the case of words, so that is ignored where only one gate fits. */
static uint32_t find_gate(reading *r, const datum *given)
{
    const char *name = word_of(r, given, "the name of a gate");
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
    spelling guess = {.word = name};
    name_consider(&r->gates, 0, &guess);
    refuse(r, given->where, "%s has no gate '%s'%s", r->sys->name, name,
           spelling_hint(&guess, &r->suite->memory));
}

/* `note_of`, unless the member is a parameter that stands in the record itself: the `step` of a
 * counter says nothing about the order of the log. */
static const datum *own_note(reading *r, const datum *record, const char *name)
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

/* A number is one name however a spreadsheet has spelt it. Null if the record has none. */
static const char *test_name(reading *r, const datum *record)
{
    const datum *given = own_note(r, record, "sonde.test");
    const char *name = given ? word_of(r, given, "a number or a name for the test") : NULL;
    num number;
    if (!given || decode_number(&r->decoder, given, &number) != DECODE_OK ||
        !num_is_small_int(number))
        return name;
    r->digits.length = 0;
    text_add_int(&r->digits, number.top);
    return text_string(&r->digits);
}

static void check_decoded(reading *r, decode_status status, place fallback)
{
    if (status != DECODE_OK)
        refuse(r, r->decoder.where.line ? r->decoder.where : fallback, "%s",
               text_string(&r->decoder.message));
}

/* The values are in `values`, by name or in order, or else in the record itself. */
static void read_row(reading *r, const gate *g, const datum *record, step *s)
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
    r->decoder.problem = p;
    const datum *holder =
        given && given->kind == DATUM_OBJECT ? decode_keys(&r->decoder, given) : record;
    for (uint32_t i = 0; i < p->fields.count; i++) {
        const field *f = &p->fields.items[i];
        decode_status status = in_order ? decode_field(&r->decoder, f, &given->items[i], row)
                                        : decode_member(&r->decoder, f, holder, row);
        if (status == DECODE_TOO_LONG && s->kind == STEP_VISIBLE)
            s->oversized = f;
        else
            check_decoded(r, status, record->where);
    }
    if (!s->oversized) {
        for (uint32_t i = 0; i < p->slots.count; i++)
            row[i] = value_copy(&r->suite->memory, row[i]);
        s->row = row;
    }
    arena_clear(&r->decoder.values);
}

static bool is_marked_unspecified(reading *r, const datum *record)
{
    const datum *mark = own_note(r, record, "sonde.unspecified");
    if (!mark)
        return false;
    const char *word = word_of(r, mark, "true or false");
    if (strcasecmp(word, "true") != 0 && strcasecmp(word, "false") != 0)
        refuse(r, mark->where, "expected true or false, found '%s'", word);
    return strcasecmp(word, "true") == 0;
}

static step read_step(reading *r, const datum *record)
{
    if (record->kind != DATUM_OBJECT)
        refuse(r, record->where, "expected a step: an object with a gate and its values");
    const datum *direction = own_note(r, record, "sonde.direction");
    const datum *gate_name = note_of(record, "sonde.gate");
    const char *said = direction ? word_of(r, direction, "a direction") : "";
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
    read_row(r, g, record, &s);
    return s;
}

static test *add_test(reading *r, const char *name)
{
    text own = text_in(r->pool);
    if (name)
        text_add(&own, name);
    else
        text_add_int(&own, r->suite->tests.count + 1);
    vec_push(r->suite->pool, &r->suite->tests,
             (test){.name = arena_string(&r->suite->memory, text_string(&own), own.length)});
    text_free(&own);
    return &vec_last(&r->suite->tests);
}

static void read_hints(reading *r, const datum *holder, test *t)
{
    const datum *hidden = datum_member(holder, "hidden");
    for (uint32_t i = 0; hidden && hidden->kind == DATUM_LIST && i < hidden->count; i++) {
        step s = read_step(r, &hidden->items[i]);
        if (s.kind != STEP_HIDDEN)
            refuse(r, s.where, "expected a step on a hidden gate");
        vec_push(r->suite->pool, &t->steps, s);
    }
}

/* A test that `sonde tests` wrote has a path, and a step for each visible transition on it. A
 * driver may have copied the path into its log, but then not the outputs that never came. */
static bool is_as_planned(const reading *r, const datum *record, const datum *steps)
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

static void read_test(reading *r, const datum *record, const datum *steps)
{
    test *t = add_test(r, test_name(r, record));
    t->is_log = !is_as_planned(r, record, steps);
    for (uint32_t i = 0; i < steps->count; i++) {
        step s = read_step(r, &steps->items[i]);
        read_hints(r, &steps->items[i], t);
        vec_push(r->suite->pool, &t->steps, s);
    }
    read_hints(r, record, t);
    r->current = NO_INDEX;
}

static tally start_tally(reading *r, const datum *record)
{
    tally p = {.is_loose = true, .is_from_suite = datum_member(record, "sonde.goals") != NULL};
    const datum *count = datum_member(record, "sonde.steps");
    if (count && !datum_is_blank(count)) {
        check_decoded(r, decode_number(&r->decoder, count, &p.steps), count->where);
        p.steps = num_copy(&r->suite->memory, p.steps);
    }
    return p;
}

static void read_loose_step(reading *r, const datum *record)
{
    const char *name = test_name(r, record);
    uint32_t index = name ? name_find(&r->tests, 0, name) : r->current;
    if (index == NO_INDEX) {
        index = r->suite->tests.count;
        vec_extend(r->pool, &r->tallies, index + 1);
        r->tallies.items[index] = start_tally(r, record);
        name_add(r->pool, &r->tests, 0, add_test(r, name)->name, index);
    }
    if (index != r->current)
        r->last_number = NUM_ZERO;
    r->current = index;
    const datum *number = own_note(r, record, "sonde.step");
    if (name && !number && !note_of(record, "sonde.gate") && !note_of(record, "sonde.direction") &&
        (datum_member(record, "sonde.gate") || datum_member(record, "gate")))
        return;
    if (number) {
        check_decoded(r, decode_number(&r->decoder, number, &r->last_number), number->where);
        r->last_number = num_copy(&r->suite->memory, r->last_number);
    }
    step s = read_step(r, record);
    tally *so_far = &r->tallies.items[index];
    if (s.kind != STEP_HIDDEN)
        so_far->found++;
    if (s.kind == STEP_VISIBLE && !note_of(record, "sonde.transition"))
        so_far->is_from_suite = false;
    vec_push(r->pool, &r->loose, (loose_step){index, r->last_number, s});
}

static int compare_steps(const void *a, const void *b, void *context)
{
    (void)context;
    const loose_step *x = a;
    const loose_step *y = b;
    return num_compare(x->number, y->number);
}

/* Steps that do not start at 1 are numbered in some other way, such as by time. */
static void gather_step(reading *r, const loose_step *next)
{
    test *t = &r->suite->tests.items[next->test];
    tally *own = &r->tallies.items[next->test];
    vec_push(r->suite->pool, &t->steps, next->step);
    int64_t due = own->in_sequence + 1;
    if (num_equal(next->number, num_of(due)))
        own->in_sequence = due;
    else if (due > 1 && num_less(num_of(due), next->number))
        t->missing_step = due;
}

static void judge_tally(test *t, const tally *own)
{
    bool is_cut = num_less(num_of(own->found), own->steps);
    t->is_log = !own->is_from_suite || is_cut;
    if (is_cut && t->missing_step == 0)
        t->missing_step = own->in_sequence + 1;
}

suite suite_read(pool *p, const transition_system *sys, const char *bytes, size_t length)
{
    static const char *const notes[] = {"sonde.test", "sonde.step", "sonde.direction",
                                        "sonde.gate", "gate",       "direction"};
    suite read = suite_in(p, sys);
    pool *scratch = pool_new(p);
    reading r = {scratch,
                 sys,
                 &read,
                 decoder_in(scratch, &sys->state),
                 .current = NO_INDEX,
                 .digits = text_in(scratch)};
    for (uint32_t i = 0; i < sys->gates.count; i++)
        name_add(scratch, &r.gates, 0, sys->gates.items[i].name, i);
    for (uint32_t i = 0; i < sys->transitions.count; i++)
        name_add(scratch, &r.transitions, 0, sys->transitions.items[i].name, i);
    column_names expected = parameter_columns(scratch, sys);
    vec_append(scratch, &expected, notes, COUNT_OF(notes));
    record_reader *records =
        record_reader_new(scratch, bytes, length, expected.items, expected.count);
    for (const datum *record; (record = record_reader_next(records));) {
        const datum *steps = note_of(record, "sonde.gate") ? NULL : datum_member(record, "steps");
        if (steps && steps->kind == DATUM_LIST)
            read_test(&r, record, steps);
        else
            read_loose_step(&r, record);
    }
    read.skipped = record_reader_skipped(records, p);
    if (r.loose.count > 0)
        sort_items(scratch, r.loose.items, r.loose.count, sizeof(loose_step), compare_steps, NULL);
    vec_each (s, &r.loose)
        gather_step(&r, s);
    for (uint32_t i = 0; i < r.tallies.count; i++)
        if (r.tallies.items[i].is_loose)
            judge_tally(&read.tests.items[i], &r.tallies.items[i]);
    pool_free(scratch);
    return read;
}
