/* Reads a suite: records that are steps, as in CSV, or that are whole tests, as in JSON Lines. */
#include "commands/models/lustre_suite.h"

#include "base/map.h"
#include "base/sort.h"
#include "formats/rows/decode.h"
#include "formats/rows/records.h"

enum { MAX_STRANGERS = 5 };

typedef struct {
    uint32_t test;
    num number; /* as given; it only orders the steps of a test */
    bool is_numbered;
    num *inputs;
    step_notes notes;
} given_step;

typedef struct {
    session *session;
    const lustre_model *model;
    decoder decoder;
    value *row;
    uint32_t *positions; /* by signal: where it was in the last record, or MAP_NONE */
    bool same_columns;   /* all records are laid out like the last */
    given_suite suite;
    map named; /* tests, by the hash of their names */
    vec(given_step) steps;
    name_vec strangers; /* members that were not read */
} suite_reader;

static const datum *find_member(suite_reader *r, const datum *record, uint32_t signal)
{
    const char *name = r->model->columns.slots.items[signal].name;
    uint32_t at = r->positions[signal];
    if (at < record->count && !strcmp(record->items[at].name, name))
        return &record->items[at];
    if (at == MAP_NONE && r->same_columns)
        return NULL;
    const datum *found = datum_member(record, name);
    r->positions[signal] = found ? 0 : MAP_NONE;
    for (uint32_t i = 0; found && i < record->count; i++)
        if (found == &record->items[i])
            r->positions[signal] = i;
    env_charge(r->session->env, record->count);
    return found;
}

/* Lustre tells `a` from `A`, so a column that has one's very name is not the other's. */
static bool belongs_to_another(const suite_reader *r, const datum *member, uint32_t signal)
{
    const netlist *c = r->model->netlist;
    if (!strcmp(member->name, c->signals.items[signal].name))
        return false;
    vec_each (other, &c->signals)
        if (!strcmp(member->name, other->name))
            return true;
    return false;
}

static num decode_signal(suite_reader *r, const datum *given, uint32_t signal)
{
    decoder *d = &r->decoder;
    if (decode_field(d, &r->model->columns.fields.items[signal], given, r->row) != DECODE_OK)
        env_fail_at(r->session->env, FAILURE_INPUT, d->where, "%s", text_string(&d->message));
    value found = r->row[signal];
    return found.kind == VALUE_BOOL ? num_of(found.index) : found.number;
}

static num decode_input(suite_reader *r, const datum *given, uint32_t input)
{
    const signal_info *about = &r->model->netlist->signals.items[input];
    num n = decode_signal(r, given, input);
    if (!about->bounded || !(num_less(n, about->low) || num_less(about->high, n)))
        return n;
    text range = text_in(r->session->pool);
    num_write(&range, about->low);
    text_add(&range, " to ");
    num_write(&range, about->high);
    env_fail_at(r->session->env, FAILURE_INPUT, given->where, "the input %s must be from %s",
                about->name, text_string(&range));
}

/* `sonde.test` or `sonde.step`. The prefix may be left out, unless that leaves a signal's name. */
static const datum *own_column(const suite_reader *r, const datum *record, const char *name)
{
    const datum *found = datum_member(record, name);
    if (found)
        return found;
    const char *plain = name + strlen("sonde.");
    vec_each (signal, &r->model->columns.slots)
        if (names_alike(signal->name, plain))
            return NULL;
    return datum_member(record, plain);
}

static bool is_known_member(const suite_reader *r, const datum *member)
{
    if (member->kind >= DATUM_LIST || !*member->name || !strncmp(member->name, "sonde", 5) ||
        names_alike(member->name, "test") || names_alike(member->name, "step"))
        return true;
    vec_each (signal, &r->model->columns.slots)
        if (names_alike(signal->name, member->name))
            return true;
    vec_each (noted, &r->strangers)
        if (!strcmp(*noted, member->name))
            return true;
    return false;
}

/* Such a member may be a misspelt output, which would then not be compared. */
static void note_strangers(suite_reader *r, const datum *record)
{
    for (uint32_t i = 0; i < record->count && r->strangers.count < MAX_STRANGERS; i++) {
        const datum *member = &record->items[i];
        env_charge(r->session->env, r->model->columns.slots.count);
        if (is_known_member(r, member))
            continue;
        const char *name = arena_string(&r->decoder.values, member->name, strlen(member->name));
        vec_push(r->session->pool, &r->strangers, name);
        note(r->session, "'%s' is no input or compared output, and is ignored", name);
    }
}

static void read_step(suite_reader *r, const datum *record, uint32_t test, num number)
{
    session *s = r->session;
    const netlist *c = r->model->netlist;
    if (record->kind != DATUM_OBJECT)
        env_fail_at(s->env, FAILURE_INPUT, record->where, "expected a step, as an object");
    given_step step = {.test = test,
                       .number = number,
                       .inputs = pool_array(s->pool, num, c->input_count + 1),
                       .notes = {.where = record->where}};
    uint32_t members_read = 0;
    for (uint32_t i = 0; i < r->model->columns.slots.count; i++) {
        const datum *given = find_member(r, record, i);
        if (given)
            members_read++;
        bool is_there = given && !datum_is_blank(given) && !belongs_to_another(r, given, i);
        if (i < c->input_count && !is_there)
            env_fail_at(s->env, FAILURE_INPUT, (given ? given : record)->where,
                        "the input %s has no value", c->signals.items[i].name);
        if (i < c->input_count)
            step.inputs[i] = decode_input(r, given, i);
        else if (is_there)
            vec_push(s->pool, &step.notes.expected,
                     (expectation){i, decode_signal(r, given, i), given->where});
    }
    if (members_read < record->count && (!r->same_columns || r->steps.count == 0))
        note_strangers(r, record);
    vec_push(s->pool, &r->steps, step);
}

static const char *keep_text(suite_reader *r, const datum *given)
{
    if (given->kind == DATUM_NULL || given->kind >= DATUM_LIST)
        env_fail_at(r->session->env, FAILURE_INPUT, given->where, "expected a text or a number");
    return arena_string(&r->decoder.values, given->text, given->length);
}

/* A test with no name gets its position. 1 and 1.0 are the same name. */
static const char *name_test(suite_reader *r, const datum *given)
{
    num number = num_of(r->suite.notes.count + 1);
    if (given && !datum_is_blank(given) &&
        (decode_number(&r->decoder, given, &number) != DECODE_OK || !num_is_int(number)))
        return keep_text(r, given);
    text name = text_in(r->session->pool);
    num_write(&name, number);
    return text_string(&name);
}

static uint32_t add_test(suite_reader *r, const char *name)
{
    map_add(r->session->pool, &r->named, hash_bytes(name, strlen(name)), r->suite.notes.count);
    vec_push(r->session->pool, &r->suite.notes, (test_notes){.name = name});
    return r->suite.notes.count - 1;
}

static uint32_t find_test(suite_reader *r, const char *name)
{
    map_cursor candidates = map_find(&r->named, hash_bytes(name, strlen(name)));
    for (uint32_t test; (test = map_next(&candidates)) != MAP_NONE;)
        if (!strcmp(r->suite.notes.items[test].name, name))
            return test;
    return add_test(r, name);
}

/* A row that names no test goes on with the one before, unless its step number goes back. */
static void read_row(suite_reader *r, const datum *record)
{
    const datum *test = own_column(r, record, "sonde.test");
    const datum *step = own_column(r, record, "sonde.step");
    const given_step *last = r->steps.count ? &vec_last(&r->steps) : NULL;
    bool is_named = test && !datum_is_blank(test);
    uint32_t index = is_named ? find_test(r, name_test(r, test)) : last ? last->test : MAP_NONE;
    num number = last && last->test == index ? last->number : NUM_ZERO;
    if (step && !datum_is_blank(step) && decode_number(&r->decoder, step, &number) != DECODE_OK)
        env_fail_at(r->session->env, FAILURE_INPUT, step->where, "expected the number of a step");
    bool restarts = last && step && !datum_is_blank(step) && !num_less(last->number, number);
    if (!is_named && (!last || restarts))
        index = add_test(r, name_test(r, NULL));
    read_step(r, record, index, number);
    vec_last(&r->steps).is_numbered = step && !datum_is_blank(step);
}

static void read_test(suite_reader *r, const datum *record, const datum *steps)
{
    uint32_t test = add_test(r, name_test(r, datum_member(record, "test")));
    if (!steps->count)
        env_fail_at(r->session->env, FAILURE_INPUT, steps->where, "this test has no steps");
    for (uint32_t i = 0; i < steps->count; i++)
        read_step(r, &steps->items[i], test, NUM_ZERO);
    const datum *criterion = datum_member(record, "cover");
    if (criterion)
        r->suite.criterion = keep_text(r, criterion);
    const datum *goals = datum_member(record, "goals");
    for (uint32_t i = 0; goals && goals->kind == DATUM_LIST && i < goals->count; i++)
        vec_push(r->session->pool, &r->suite.notes.items[test].claims,
                 (claim){keep_text(r, &goals->items[i]), goals->items[i].where});
}

static int compare_steps(const void *a, const void *b, void *unused)
{
    (void)unused;
    const given_step *x = a;
    const given_step *y = b;
    return x->test != y->test ? (x->test > y->test) - (x->test < y->test)
                              : num_compare(x->number, y->number);
}

static void check_numbers(suite_reader *r, const given_step *steps, uint32_t count)
{
    const char *name = r->suite.notes.items[steps->test].name;
    bool is_counted = num_equal(steps->number, NUM_ONE);
    if (num_less(NUM_ONE, steps->number))
        note_at(r->session, steps->notes.where, "test %s has no step 1, so it starts here", name);
    for (uint32_t i = 1; i < count && steps[i].is_numbered; i++) {
        if (num_equal(steps[i].number, steps[i - 1].number))
            env_fail_at(r->session->env, FAILURE_INPUT, steps[i].notes.where,
                        "test %s has a step with this number already, on line %u", name,
                        steps[i - 1].notes.where.line);
        if (is_counted && !num_equal(steps[i].number, num_of(i + 1))) {
            note_at(r->session, steps[i].notes.where,
                    "test %s has no step %u, so this one takes its place", name, i + 1);
            is_counted = false;
        }
    }
}

/* A spreadsheet may have sorted the rows by any column. */
static void gather_tests(suite_reader *r)
{
    pool *p = r->session->pool;
    const netlist *c = r->model->netlist;
    sort_items(p, r->steps.items, r->steps.count, sizeof *r->steps.items, compare_steps, NULL);
    vec_extend(p, &r->suite.tests, r->suite.notes.count);
    vec_each (step, &r->steps)
        r->suite.tests.items[step->test].length++;
    for (uint32_t i = 0, at = 0; i < r->suite.tests.count; i++) {
        sequence *test = &r->suite.tests.items[i];
        test->inputs = pool_array(p, num, (size_t)test->length * c->stimuli.count + 1);
        r->suite.notes.items[i].steps = pool_array(p, step_notes, test->length + 1);
        if (test->length > 0)
            check_numbers(r, &r->steps.items[at], test->length);
        for (uint32_t step = 0; step < test->length; step++, at++) {
            memcpy(sequence_row(c, *test, step), r->steps.items[at].inputs,
                   c->input_count * sizeof(num));
            r->suite.notes.items[i].steps[step] = r->steps.items[at].notes;
        }
    }
}

given_suite lustre_read_suite(session *s, const lustre_model *m)
{
    suite_reader r = {.session = s, .model = m, .decoder = decoder_in(s->pool, &m->columns)};
    r.row = pool_array(s->pool, value, m->columns.slots.count + 1);
    r.positions = pool_array(s->pool, uint32_t, m->columns.slots.count + 1);
    name_vec names = {0};
    vec_push(s->pool, &names, "sonde.test");
    vec_push(s->pool, &names, "sonde.step");
    for (uint32_t i = 0; i < m->columns.slots.count; i++) {
        r.positions[i] = names.count;
        vec_push(s->pool, &names, m->columns.slots.items[i].name);
    }
    const source *file = session_read(s, 1);
    record_reader *records =
        record_reader_new(s->pool, file->bytes, file->length, names.items, names.count);
    r.same_columns = record_reader_header(records) != NULL;
    for (const datum *record; (record = record_reader_next(records));) {
        const datum *steps = r.same_columns ? NULL : datum_member(record, "steps");
        if (steps && steps->kind == DATUM_LIST)
            read_test(&r, record, steps);
        else
            read_row(&r, record);
    }
    note_skipped(s, record_reader_skipped(records, s->pool));
    if (!r.steps.count)
        env_fail(s->env, FAILURE_INPUT, "%s has no steps", file->name);
    gather_tests(&r);
    return r.suite;
}
