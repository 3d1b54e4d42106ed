/* Reads the steps of a Lustre model's suite: a value for each input, and any expected values. */
#include "formats/suites/dataflow.h"

#include "formats/text/common.h"

typedef struct {
    pool *pool; /* of the suite */
    suite_file *file;
    const netlist *netlist;
    const problem *columns;
    given_suite suite;
    arena *memory; /* of the suite */
    value *row;
    uint32_t *positions; /* by signal: where it was in the last record, or MAP_NONE */
    bool same_columns;   /* all records are laid out like the last */
    bool has_steps;
} flow_suite_reader;

/* A model may have thousands of signals, so each is first looked for where it was before. */
static const datum *find_member(flow_suite_reader *r, const datum *record, uint32_t signal)
{
    const char *name = r->columns->slots.items[signal].name;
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
    env_charge(r->pool->env, record->count);
    return found;
}

/* Lustre tells `a` from `A`, so a column that has one's very name is not the other's. */
static bool belongs_to_another(const netlist *c, const datum *member, uint32_t signal)
{
    if (!strcmp(member->name, c->signals.items[signal].name))
        return false;
    vec_each (other, &c->signals)
        if (!strcmp(member->name, other->name))
            return true;
    return false;
}

static bool names_column(const flow_suite_reader *r, const char *name)
{
    env_charge(r->pool->env, r->columns->slots.count / 8);
    vec_each (column, &r->columns->slots)
        if (names_alike(column->name, name))
            return true;
    return false;
}

/* `sonde.test` or `sonde.step`. The prefix may be left out, unless that leaves a signal's name. */
static const datum *own_column(const flow_suite_reader *r, const datum *record, const char *name)
{
    const char *plain = name + strlen("sonde.");
    const datum *found = datum_member(record, name);
    return found || names_column(r, plain) ? found : datum_member(record, plain);
}

/* Such a member may be a misspelt output, which would then not be compared. */
static void find_strangers(flow_suite_reader *r, const datum *record)
{
    enum { ENOUGH = 5 };
    strange_keys *strangers = &r->file->strangers;
    for (uint32_t i = 0; i < record->count && strangers->names.count < ENOUGH; i++) {
        const char *name = record->items[i].name;
        bool is_own = !strncmp(name, "sonde", strlen("sonde")) || names_alike(name, "test") ||
                      names_alike(name, "step");
        if (record->items[i].kind < DATUM_LIST && *name && !is_own && !names_column(r, name))
            strange_keys_add(strangers, name);
    }
}

static num decode_signal(flow_suite_reader *r, const datum *given, uint32_t signal)
{
    const field *column = &r->columns->fields.items[signal];
    suite_file_require(r->file, decode_field(&r->file->decoder, column, given, r->row),
                       given->where);
    value found = r->row[signal];
    return found.kind == VALUE_BOOL ? num_of(found.index) : num_copy(r->memory, found.number);
}

static num decode_input(flow_suite_reader *r, const datum *given, uint32_t input)
{
    const signal_info *about = &r->netlist->signals.items[input];
    num n = decode_signal(r, given, input);
    if (!about->bounded || !(num_less(n, about->low) || num_less(about->high, n)))
        return n;
    text range = text_in(r->file->pool);
    num_write(&range, about->low);
    text_add(&range, " to ");
    num_write(&range, about->high);
    refuse(r, given->where, "the input %s must be from %s", about->name, text_string(&range));
}

typedef struct {
    given_step given;
    num inputs[];
} decoded_step;

static void read_step(flow_suite_reader *r, const datum *record, uint32_t test_index)
{
    const netlist *c = r->netlist;
    if (record->kind != DATUM_OBJECT)
        refuse(r, record->where, "expected a step, as an object");
    decoded_step *step = arena_alloc(&r->file->memory, sizeof *step + c->input_count * sizeof(num));
    step->given = (given_step){.where = record->where};
    uint32_t members_read = 0;
    for (uint32_t i = 0; i < r->columns->slots.count; i++) {
        const datum *given = find_member(r, record, i);
        if (given)
            members_read++;
        bool is_there = given && !datum_is_blank(given) && !belongs_to_another(c, given, i);
        if (i < c->input_count && !is_there)
            refuse(r, (given ? given : record)->where, "the input %s has no value",
                   c->signals.items[i].name);
        if (i < c->input_count)
            step->inputs[i] = decode_input(r, given, i);
        else if (is_there)
            vec_push(r->pool, &step->given.expected,
                     (expected_value){i, decode_signal(r, given, i), given->where});
    }
    if (members_read < record->count && !(r->same_columns && r->has_steps))
        find_strangers(r, record);
    r->has_steps = true;
    suite_file_add_step(r->file, test_index, record->where, step);
}

static const char *keep_word(flow_suite_reader *r, const datum *given)
{
    const char *word = suite_file_word(r->file, given, "a text or a number");
    return arena_string(r->memory, word, strlen(word));
}

static void read_test(flow_suite_reader *r, const datum *record, const datum *steps)
{
    uint32_t index = suite_file_add_test(r->file, record);
    if (steps->count == 0)
        refuse(r, steps->where, "this test has no steps");
    for (uint32_t i = 0; i < steps->count; i++)
        read_step(r, &steps->items[i], index);
    const datum *criterion = datum_member(record, "cover");
    if (criterion)
        r->suite.criterion = keep_word(r, criterion);
    const datum *goals = datum_member(record, "goals");
    vec_extend(r->pool, &r->suite.tests, index + 1);
    for (uint32_t i = 0; goals && goals->kind == DATUM_LIST && i < goals->count; i++)
        vec_push(r->pool, &r->suite.tests.items[index].claims,
                 (goal_claim){keep_word(r, &goals->items[i]), .where = goals->items[i].where});
}

static void keep_test(flow_suite_reader *r, const filed_test *filed, given_test *kept)
{
    const netlist *c = r->netlist;
    uint32_t length = filed->steps.count;
    sequence inputs = {pool_array(r->pool, num, (size_t)length * c->stimuli.count + 1), length};
    kept->name = arena_string(r->memory, filed->name, strlen(filed->name));
    kept->steps = pool_array(r->pool, given_step, length);
    for (uint32_t i = 0; i < length; i++) {
        const decoded_step *step = filed->steps.items[i].content;
        memcpy(sequence_row(c, inputs, i), step->inputs, c->input_count * sizeof(num));
        kept->steps[i] = step->given;
    }
    vec_push(r->pool, &r->suite.inputs, inputs);
}

given_suite flow_suite_read(pool *p, suite_file *f, const netlist *c, const problem *columns)
{
    flow_suite_reader r = {p, f, c, columns, .memory = pool_make(p, arena)};
    *r.memory = arena_in(p);
    r.row = pool_array(f->pool, value, columns->slots.count + 1);
    r.positions = pool_array(f->pool, uint32_t, columns->slots.count + 1);
    name_vec names = {0};
    vec_push(f->pool, &names, "sonde.test");
    vec_push(f->pool, &names, "sonde.step");
    for (uint32_t i = 0; i < columns->slots.count; i++) {
        r.positions[i] = names.count;
        vec_push(f->pool, &names, columns->slots.items[i].name);
    }
    f->decoder.problem = columns;
    f->counts_steps = true;
    suite_file_start(f, &names);
    r.same_columns = record_reader_header(f->records) != NULL;
    for (const datum *record; (record = record_reader_next(f->records));) {
        const datum *steps = record_steps(f, record);
        if (steps)
            read_test(&r, record, steps);
        else
            read_step(&r, record,
                      suite_file_place_row(f, own_column(&r, record, "sonde.test"),
                                           own_column(&r, record, "sonde.step")));
    }
    suite_file_finish(f);
    vec_extend(p, &r.suite.tests, f->tests.count);
    for (uint32_t i = 0; i < f->tests.count; i++)
        keep_test(&r, &f->tests.items[i], &r.suite.tests.items[i]);
    return r.suite;
}
