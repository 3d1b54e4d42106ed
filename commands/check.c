/* `sonde check`: which constraints each of a user's own rows breaks. */
#include "commands/command.h"

#include "formats/rows/decode.h"
#include "formats/rows/records.h"
#include "formats/rows/sheet.h"
#include "formats/sonde/token.h"
#include "query/check.h"

#include <inttypes.h>

enum { PLACES_SHOWN = 5, GROWTHS_PER_ROW = 8 };

/* All that depends on how many slots the lists have. */
typedef struct {
    pool *pool;
    const problem *problem;
    decoder decoder;
    judge *judge;
    sheet *sheet;
    value *row;
} layout;

typedef struct {
    session *session;
    row_style style;
    date_order dates;
    char decimal_mark;
    bool is_json, may_be_empty;
    strange_keys strangers;
    index_vec fields;
    name_vec columns; /* of all variables, those of `fields` first */
    layout layout;
    uint32_t spare, refused_spare; /* elements beyond the declared sizes of lists */
    bool shows_all, shows_lines, has_header, has_noted_accents;
    uint64_t rows, bad_rows, ambiguous_rows, undecided_rows, unshown_values;

    /* Of the current row: */
    bool *known;
    vec(cell) breaks, cells;
    text unreadable, label;
} checker;

static void lay_out(checker *c, pool *p, const problem *of)
{
    if (c->layout.pool)
        pool_free(c->layout.pool);
    c->layout = (layout){p,
                         of,
                         decoder_in(p, of),
                         judge_new(p, of),
                         sheet_new(p, c->style),
                         pool_array(p, value, of->slots.count + 1)};
    c->layout.decoder.dates = c->dates;
    c->layout.decoder.decimal_mark = c->decimal_mark;
    c->layout.decoder.strangers = &c->strangers;
    sheet_add_fields(c->layout.sheet, of, &c->fields);
    sheet_add_note(c->layout.sheet, "row");
    if (c->shows_lines)
        sheet_add_note(c->layout.sheet, "line");
    sheet_add_note(c->layout.sheet, "breaks");
    sheet_add_note(c->layout.sheet, "unreadable");
}

typedef struct {
    const session *session;
    pool *pool;
    const problem *result;
} rereading;

static void reread(void *argument)
{
    rereading *r = argument;
    r->result = session_problem_again(r->session, r->pool);
}

/* Lowers the problem again with longer lists, so that a row with too many elements can be judged on
 * its other constraints too. False if that would pass the limit on size. */
static bool make_room(checker *c, uint32_t excess)
{
    session *s = c->session;
    if (excess >= c->refused_spare - c->spare)
        return false;
    s->spare_elements = c->spare + excess;
    rereading r = {s, pool_new(s->pool), NULL};
    if (!env_protect(s->env, reread, &r)) {
        if (s->env->failure.kind != FAILURE_INPUT)
            env_fail_again(s->env);
        pool_free(r.pool);
        c->refused_spare = s->spare_elements;
        return false;
    }
    c->spare = s->spare_elements;
    lay_out(c, r.pool, r.result);
    return true;
}

/* The first slot of an optional or a list is named as in `present(r.note)`. */
static const char *path_at_fault(decoder *d, const field *f)
{
    if (d->slot == f->slot && f->kind != FIELD_RECORD)
        return f->name;
    const char *name = d->problem->slots.items[d->slot].name, *inside = strchr(name, '(');
    bool is_wrapped = inside && name[strlen(name) - 1] == ')';
    return is_wrapped ? arena_string(&d->values, inside + 1, strlen(inside) - 2) : name;
}

static void note_unreadable(checker *c, const field *f, decode_status status)
{
    decoder *d = &c->layout.decoder;
    const char *path = path_at_fault(d, f);
    if (status != DECODE_AMBIGUOUS) {
        vec_push(c->session->pool, &c->breaks, cell_text(f->name));
        text_format(&c->unreadable, "%s%s: %s", c->unreadable.length > 0 ? "; " : "", path,
                    text_string(&d->message));
    } else if (c->ambiguous_rows < PLACES_SHOWN) {
        note_at(c->session, d->where, "error: %s: %s%s", path, text_string(&d->message),
                d->doubt == DOUBT_DATE_ORDER     ? ", or pass --dates dmy or --dates mdy"
                : d->doubt == DOUBT_DECIMAL_MARK ? "; pass --decimal point or --decimal comma"
                                                 : "");
    }
}

static bool lacks_value(const datum *record, const field *f)
{
    const datum *member = datum_member(record, f->name);
    return record->kind == DATUM_OBJECT && (!member || datum_is_blank(member));
}

/* DECODE_TOO_LONG if the layout has grown and the row must be read again; DECODE_AMBIGUOUS if it
 * cannot be judged; otherwise DECODE_OK. */
static decode_status decode_row(checker *c, const datum *record, bool may_grow)
{
    layout *l = &c->layout;
    arena_clear(&l->decoder.values);
    c->breaks.count = 0;
    c->unreadable.length = 0;
    if (c->is_json)
        record = decode_keys(&l->decoder, record);
    for (uint32_t i = 0; i < c->fields.count; i++) {
        const field *f = &l->problem->fields.items[c->fields.items[i]];
        if (f->is_auxiliary && lacks_value(record, f)) {
            c->known[c->fields.items[i]] = false;
            continue;
        }
        decode_status status = decode_member(&l->decoder, f, record, l->row);
        if (status == DECODE_TOO_LONG && may_grow && make_room(c, l->decoder.excess))
            return status;
        c->known[c->fields.items[i]] = status == DECODE_OK;
        if (status != DECODE_OK)
            note_unreadable(c, f, status);
        if (status == DECODE_AMBIGUOUS)
            return status;
    }
    return DECODE_OK;
}

static void write_header(checker *c)
{
    if (!c->has_header)
        sheet_write_header(c->layout.sheet, &c->session->out);
    c->has_header = true;
}

/* A value that is not text is judged like any other, but some formats cannot hold it. */
static cell shown_value(checker *c, const field *f, const datum *record)
{
    cell given = cell_field(c->layout.problem, f, c->layout.row);
    uint32_t surrogate = sheet_unwritable(c->layout.sheet, c->session->pool, &given);
    if (surrogate && c->unshown_values++ < PLACES_SHOWN)
        note_at(c->session, record->where,
                "warning: %s holds U+%X, a lone surrogate, which is not text; the row is printed "
                "without it",
                f->name, surrogate);
    return surrogate ? cell_absent() : given;
}

static void write_row(checker *c, const datum *record)
{
    pool *p = c->session->pool;
    const layout *l = &c->layout;
    c->cells.count = 0;
    vec_each (index, &c->fields) {
        const field *f = &l->problem->fields.items[*index];
        vec_push(p, &c->cells, c->known[*index] ? shown_value(c, f, record) : cell_absent());
    }
    vec_push(p, &c->cells, cell_number(num_of((int64_t)c->rows)));
    if (c->shows_lines)
        vec_push(p, &c->cells, cell_number(num_of(record->where.line)));
    vec_push(p, &c->cells, cell_list(c->breaks.items, c->breaks.count));
    vec_push(p, &c->cells, cell_text(c->unreadable.length ? text_string(&c->unreadable) : NULL));
    write_header(c);
    sheet_write(l->sheet, &c->session->out, c->cells.items);
    output_ready(c->session);
}

/* Fills in `breaks`. Null if the row has an ambiguous value. */
static const row_faults *find_breaks(checker *c, const datum *record)
{
    decode_status status = DECODE_TOO_LONG;
    for (int attempt = 0; status == DECODE_TOO_LONG; attempt++)
        status = decode_row(c, record, attempt < GROWTHS_PER_ROW);
    if (status == DECODE_AMBIGUOUS)
        return NULL;
    const row_faults *v = judge_row(c->layout.judge, c->layout.row, c->known);
    for (uint32_t i = 0; i < v->broken.count; i++) {
        const constraint *broken = &c->layout.problem->constraints.items[v->broken.items[i]];
        c->label.length = 0;
        constraint_write_label(&c->label, broken);
        const char *label =
            arena_string(&c->layout.decoder.values, c->label.bytes, c->label.length);
        vec_push(c->session->pool, &c->breaks, cell_text(label));
    }
    return v;
}

/* A row that is only "" may be a none, which is written so since readers skip a blank line. */
static bool may_be_lone_none(const checker *c, const datum *record)
{
    return c->may_be_empty && record->count == 1 && record->items->quoted &&
           record->items->length == 0;
}

static bool has_combining_accent(value v)
{
    for (uint32_t i = 0; v.kind == VALUE_STRING && i < v.index; i++)
        if (v.chars[i] >= 0x300 && v.chars[i] <= 0x36f)
            return true;
    return false;
}

/* Some systems save é as e and an accent, which looks the same but is another string. */
static void note_combining_accents(checker *c, const datum *record)
{
    const problem *p = c->layout.problem;
    vec_each (index, &c->fields) {
        const field *f = &p->fields.items[*index];
        for (uint32_t at = f->slot; c->known[*index] && at < f->slot + f->slot_count; at++) {
            if (c->has_noted_accents || !has_combining_accent(c->layout.row[at]))
                continue;
            c->has_noted_accents = true;
            note(c->session,
                 "line %u: %s has an accent as a character of its own, so it differs from the "
                 "accented letter and is longer; if that is not meant, normalise the file to NFC",
                 record->where.line, p->slots.items[at].name);
        }
    }
}

static void check_row(checker *c, const datum *record)
{
    c->rows++;
    const row_faults *v = find_breaks(c, record);
    if (v && c->breaks.count > 0 && may_be_lone_none(c, record)) {
        datum blank = *record->items, as_none = *record;
        blank.quoted = false;
        as_none.items = &blank;
        v = find_breaks(c, &as_none);
    }
    if (!v) {
        c->ambiguous_rows++;
        return;
    }
    note_combining_accents(c, record);
    c->bad_rows += c->breaks.count > 0;
    c->undecided_rows += c->breaks.count == 0 && v->undecided.count > 0;
    if (c->breaks.count > 0 || c->shows_all)
        write_row(c, record);
}

static bool is_among(const name_vec *names, const char *name)
{
    vec_each (other, names)
        if (strcmp(*other, name) == 0)
            return true;
    return false;
}

/* A heading that is some variable's is no misspelling. */
static void require_column(const checker *c, const datum *header, const char *name)
{
    session *s = c->session;
    spelling guess = {.word = name};
    for (uint32_t i = 0; i < header->count; i++)
        if (!is_among(&c->columns, header->items[i].name))
            spelling_consider(&guess, header->items[i].name);
    arena hint = arena_in(s->pool);
    env_fail_at(s->env, FAILURE_INPUT, header->where, "the header has no column '%s'%s", name,
                guess.best && !names_alike(guess.best, name)
                    ? spelling_hint(&guess, &hint)
                    : "; to check only the variables that it has, name them with --vars");
}

/* The reader puts the expected columns first, so they are looked for in step. */
static void check_header(checker *c, const datum *header)
{
    uint32_t at = 0;
    vec_each (index, &c->fields) {
        const field *f = &c->layout.problem->fields.items[*index];
        name_vec names = {0};
        field_column_names(c->session->pool, f, &names);
        vec_each (name, &names) {
            if (at < header->count && strcmp(header->items[at].name, *name) == 0)
                at++;
            else if (!f->is_auxiliary && (!field_spread(f) || !datum_member(header, f->name)))
                require_column(c, header, *name);
        }
    }
}

static record_reader *open_rows(checker *c)
{
    session *s = c->session;
    c->may_be_empty = true;
    bool *is_chosen = pool_array(s->pool, bool, c->layout.problem->fields.count + 1);
    vec_each (index, &c->fields) {
        is_chosen[*index] = true;
        field_column_names(s->pool, &c->layout.problem->fields.items[*index], &c->columns);
        c->may_be_empty &= field_may_be_blank(&c->layout.problem->fields.items[*index]);
    }
    /* A column that is named for another variable must not be taken for one of these. */
    for (uint32_t i = 0; i < c->layout.problem->fields.count; i++)
        if (!is_chosen[i])
            field_column_names(s->pool, &c->layout.problem->fields.items[i], &c->columns);
    record_reader *rows = session_records(s, c->columns.items, c->columns.count);
    record_reader_keep_empty_rows(rows,
                                  c->may_be_empty ? KEEP_ALL_EMPTY_ROWS : KEEP_INNER_EMPTY_ROWS);
    record_reader_pass_inner_repeats(rows);
    c->is_json = !record_reader_header(rows);
    if (!c->is_json)
        check_header(c, record_reader_header(rows));
    return rows;
}

static exit_status conclude(checker *c, const record_reader *rows)
{
    session *s = c->session;
    if (c->style.format != FORMAT_TABLE)
        write_header(c);
    output_end_table(s);
    note_skipped(s, record_reader_skipped(rows, s->pool));
    vec_each (key, &c->strangers.names)
        note(s, "the key '%s' names no variable, and is ignored", *key);
    note(s, "%" PRIu64 " row%s checked, %" PRIu64 " bad", c->rows - c->ambiguous_rows,
         c->rows - c->ambiguous_rows == 1 ? "" : "s", c->bad_rows);
    note_total(s, "rows", c->rows - c->ambiguous_rows);
    note_total(s, "bad", c->bad_rows);
    note_total(s, "undecided", c->undecided_rows);
    if (c->unshown_values > PLACES_SHOWN)
        note(s, "%" PRIu64 " values with a lone surrogate are not printed", c->unshown_values);
    if (c->undecided_rows > 0)
        note(s, "%" PRIu64 " could not be decided", c->undecided_rows);
    if (c->ambiguous_rows > 0) {
        note(s, "%" PRIu64 " left out for an ambiguous value", c->ambiguous_rows);
        return STATUS_BAD_INPUT;
    }
    if (c->bad_rows > 0)
        return STATUS_NO_SOLUTION;
    if (c->rows == 0)
        note(s, "the file has no rows, so nothing is known to be good");
    return c->rows == 0 || c->undecided_rows > 0 ? STATUS_UNDECIDED : STATUS_DONE;
}

static char declared_decimal_mark(session *s)
{
    if (!flag_given(s, "--decimal"))
        return '\0';
    return flag_choice(s, "--decimal", 0) == 0 ? '.' : ',';
}

/* Rows may have the variables outside a sampling set, or leave them out. */
static index_vec fields_to_check(session *s, const problem *p)
{
    index_vec fields = fields_or_default(s->pool, p, session_fields(s, p));
    for (uint32_t i = 0; i < p->fields.count && !flag_given(s, "--vars"); i++)
        if (p->fields.items[i].is_auxiliary)
            vec_push(s->pool, &fields, i);
    return fields;
}

static exit_status run_check(session *s)
{
    const problem *p = session_problem(s);
    checker c = {.session = s,
                 .style = session_row_style(s),
                 .fields = fields_to_check(s, p),
                 .dates = flag_given(s, "--dates") ? DATES_DAY_FIRST + flag_choice(s, "--dates", 0)
                                                   : DATES_UNKNOWN,
                 .decimal_mark = declared_decimal_mark(s),
                 .strangers = {.pool = s->pool},
                 .refused_spare = UINT32_MAX,
                 .shows_all = flag_given(s, "--all"),
                 .shows_lines = flag_given(s, "--lines"),
                 .known = pool_array(s->pool, bool, p->fields.count + 1),
                 .unreadable = text_in(s->pool),
                 .label = text_in(s->pool)};
    lay_out(&c, pool_new(s->pool), p);
    record_reader *rows = open_rows(&c);
    for (const datum *record; (record = record_reader_next(rows)) != NULL;) {
        check_row(&c, record);
        if (c.rows % 1024 == 0)
            progress(s, c.rows, 0, "rows");
    }
    return conclude(&c, rows);
}

static const flag check_flags[] = {
    {"--all", NULL, "print the good rows too"},
    {"--dates", "dmy|mdy", "whether the day or the month comes first in 01/02/2026"},
    {"--decimal", "point|comma", "which mark sets off the decimal places, for 1.234 and 1,234"},
    {"--lines", NULL, "give each row's line in the file, beside its number"},
    {NULL, NULL, NULL},
};

const command check_command = {
    .name = "check",
    .operands = "FILE ROWS",
    .summary = "the constraints that each of your own CSV or JSON Lines rows breaks",
    .example = "sonde check examples/subscription.sonde customers.csv",
    .shared_flags = TAKES_VARS,
    .flags = check_flags,
    .run = run_check,
};
