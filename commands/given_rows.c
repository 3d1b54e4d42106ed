#include "commands/given_rows.h"

#include "commands/cover.h"
#include "formats/sonde/token.h"

#include <inttypes.h>

enum { GROWTHS_PER_ROW = 8, ROWS_PER_PROGRESS = 1024 };

static void lay_out(given_rows *g, pool *p, const problem *of)
{
    if (g->layout.pool)
        pool_free(g->layout.pool);
    g->layout = (row_layout){p, of, decoder_in(p, of), judge_new(p, of),
                             pool_array(p, value, of->slots.count + 1)};
    g->layout_count++;
    g->layout.decoder.dates = g->dates;
    g->layout.decoder.decimal_mark = g->decimal_mark;
    g->layout.decoder.strangers = &g->strangers;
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

/* Lowers the problem again, as the session now says. False if that would pass a limit on size. */
static bool lay_out_again(given_rows *g)
{
    session *s = g->session;
    rereading r = {s, pool_new(s->pool), NULL};
    if (!env_protect(s->env, reread, &r)) {
        if (s->env->failure.kind != FAILURE_INPUT)
            env_fail_again(s->env);
        pool_free(r.pool);
        return false;
    }
    lay_out(g, r.pool, r.result);
    return true;
}

/* Makes lists longer, so that a row with too many elements can be judged on its other constraints
 * too. */
static bool make_room(given_rows *g, uint32_t excess)
{
    session *s = g->session;
    if (excess >= g->refused_spare - g->spare)
        return false;
    s->spare_elements = g->spare + excess;
    if (!lay_out_again(g)) {
        g->refused_spare = s->spare_elements;
        s->spare_elements = g->spare;
        return false;
    }
    g->spare = s->spare_elements;
    return true;
}

/* Likewise for the operands of bit operators. The room grows in few steps, as each is costly. */
static bool widen_operators(given_rows *g, uint32_t wanted)
{
    session *s = g->session;
    uint32_t before = g->layout.problem->room, room = before;
    while (room < wanted)
        room *= 2;
    if (room == before || room >= g->refused_room)
        return false;
    s->room = room;
    if (lay_out_again(g))
        return true;
    g->refused_room = room;
    s->room = before;
    return false;
}

/* The first slot of an optional or a list is named as in `present(r.note)`. */
static const char *path_at_fault(decoder *d, const field *f)
{
    if (d->slot == f->slot && f->kind != FIELD_RECORD)
        return f->name;
    const char *name = d->problem->slots.items[d->slot].name, *inside = strchr(name, '(');
    const slot *s = &d->problem->slots.items[d->slot];
    bool is_wrapped = s->kind == SLOT_LENGTH || s->kind == SLOT_PRESENCE || s->is_case;
    return is_wrapped ? arena_string(&d->values, inside + 1, strlen(inside) - 2) : name;
}

bool is_name_of_notes(const char *name)
{
    return strcmp(name, "sonde") == 0 || strncmp(name, "sonde.", strlen("sonde.")) == 0;
}

const char *advice_on_doubt(doubt which)
{
    if (which == DOUBT_DATE_ORDER)
        return ", or pass --dates dmy or --dates mdy";
    return which == DOUBT_DECIMAL_MARK ? "; pass --decimal point or --decimal comma" : "";
}

static void note_unreadable(given_rows *g, const field *f, decode_status status)
{
    decoder *d = &g->layout.decoder;
    const char *path = path_at_fault(d, f);
    if (status != DECODE_AMBIGUOUS) {
        vec_push(g->session->pool, &g->breaks, cell_text(f->name));
        text_format(&g->unreadable, "%s%s: %s", g->unreadable.length > 0 ? "; " : "", path,
                    text_string(&d->message));
    } else if (g->ambiguous_count < PLACES_SHOWN) {
        note_at(g->session, d->where, "error: %s: %s%s", path, text_string(&d->message),
                advice_on_doubt(d->doubt));
    }
}

static bool lacks_value(const datum *record, const field *f)
{
    const datum *member = datum_member(record, f->name);
    return record->kind == DATUM_OBJECT && (!member || datum_is_blank(member));
}

/* DECODE_TOO_LONG if the layout has grown and the row must be read again; DECODE_AMBIGUOUS if it
 * cannot be judged; otherwise DECODE_OK. */
static decode_status decode_row(given_rows *g, const datum *record, bool may_grow)
{
    row_layout *l = &g->layout;
    arena_clear(&l->decoder.values);
    g->breaks.count = 0;
    g->unreadable.length = 0;
    if (g->is_json)
        record = decode_keys(&l->decoder, record);
    for (uint32_t i = 0; i < g->fields.count; i++) {
        const field *f = &l->problem->fields.items[g->fields.items[i]];
        if (f->is_auxiliary && lacks_value(record, f)) {
            g->known[g->fields.items[i]] = false;
            continue;
        }
        decode_status status = decode_member(&l->decoder, f, record, l->row);
        if (status == DECODE_TOO_LONG && may_grow && make_room(g, l->decoder.excess))
            return status;
        g->known[g->fields.items[i]] = status == DECODE_OK;
        if (status != DECODE_OK)
            note_unreadable(g, f, status);
        if (status == DECODE_AMBIGUOUS)
            return status;
    }
    return DECODE_OK;
}

/* Null if the row has an ambiguous value. */
static const row_faults *decode_and_judge(given_rows *g, const datum *record)
{
    decode_status status = DECODE_TOO_LONG;
    for (int attempt = 0; status == DECODE_TOO_LONG; attempt++)
        status = decode_row(g, record, attempt < GROWTHS_PER_ROW);
    return status == DECODE_AMBIGUOUS ? NULL : judge_row(g->layout.judge, g->layout.row, g->known);
}

static const char *label_of_constraint(given_rows *g, uint32_t index)
{
    g->label.length = 0;
    constraint_write_label(&g->label, &g->layout.problem->constraints.items[index]);
    return arena_string(&g->layout.decoder.values, g->label.bytes, g->label.length);
}

/* Fills in `breaks`. Null if the row has an ambiguous value. */
static const row_faults *find_breaks(given_rows *g, const datum *record)
{
    const row_faults *v = decode_and_judge(g, record);
    while (v && widen_operators(g, v->wanted_room))
        v = decode_and_judge(g, record);
    if (!v)
        return NULL;
    vec_each (broken, &v->broken)
        vec_push(g->session->pool, &g->breaks, cell_text(label_of_constraint(g, *broken)));
    vec_each (rule, &v->out_of_room)
        if (g->unjudged_count++ < PLACES_SHOWN)
            note_at(g->session, record->where,
                    "warning: a value is too far outside its range to judge %s",
                    label_of_constraint(g, *rule));
    return v;
}

/* A row that is only "" may be a none, which is written so since readers skip a blank line. */
static bool may_be_lone_none(const given_rows *g, const datum *record)
{
    return g->may_be_empty && record->count == 1 && record->items->quoted &&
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
static void note_combining_accents(given_rows *g, const datum *record)
{
    const problem *p = g->layout.problem;
    vec_each (index, &g->fields) {
        const field *f = &p->fields.items[*index];
        for (uint32_t at = f->slot; g->known[*index] && at < f->slot + f->slot_count; at++) {
            if (g->has_noted_accents || !has_combining_accent(g->layout.row[at]))
                continue;
            g->has_noted_accents = true;
            note(g->session,
                 "line %u: %s has an accent as a character of its own, so it differs from the "
                 "accented letter and is longer; if that is not meant, normalise the file to NFC",
                 record->where.line, p->slots.items[at].name);
        }
    }
}

static bool judge_record(given_rows *g, const datum *record)
{
    g->faults = find_breaks(g, record);
    if (g->faults && g->breaks.count > 0 && may_be_lone_none(g, record)) {
        datum blank = *record->items, as_none = *record;
        blank.quoted = false;
        as_none.items = &blank;
        g->faults = find_breaks(g, &as_none);
    }
    return g->faults != NULL;
}

bool given_rows_next(given_rows *g)
{
    while ((g->record = record_reader_next(g->reader)) != NULL) {
        if (++g->count % ROWS_PER_PROGRESS == 0)
            progress(g->session, g->count, 0, "rows");
        if (judge_record(g, g->record)) {
            note_combining_accents(g, g->record);
            return true;
        }
        g->ambiguous_count++;
    }
    return false;
}

/* ---- Opening and closing ---- */

static bool is_among(const name_vec *names, const char *name)
{
    vec_each (other, names)
        if (strcmp(*other, name) == 0)
            return true;
    return false;
}

/* A heading that is some variable's is no misspelling. */
static void require_column(const given_rows *g, const datum *header, const char *name)
{
    session *s = g->session;
    spelling guess = {.word = name};
    for (uint32_t i = 0; i < header->count; i++)
        if (!is_among(&g->columns, header->items[i].name))
            spelling_consider(&guess, header->items[i].name);
    arena hint = arena_in(s->pool);
    env_fail_at(s->env, FAILURE_INPUT, header->where, "the header has no column '%s'%s", name,
                guess.best && !names_alike(guess.best, name)
                    ? spelling_hint(&guess, &hint)
                    : "; to check only the variables that it has, name them with --vars");
}

/* The reader puts the expected columns first, so they are looked for in step. */
static void check_header(given_rows *g, const datum *header)
{
    uint32_t at = 0;
    vec_each (index, &g->fields) {
        const field *f = &g->layout.problem->fields.items[*index];
        name_vec names = {0};
        field_column_names(g->session->pool, f, &names);
        vec_each (name, &names) {
            if (at < header->count && strcmp(header->items[at].name, *name) == 0)
                at++;
            else if (!f->is_auxiliary && (!field_spread(f) || !datum_member(header, f->name)))
                require_column(g, header, *name);
        }
    }
}

static record_reader *open_rows(given_rows *g)
{
    session *s = g->session;
    g->may_be_empty = true;
    bool *is_chosen = pool_array(s->pool, bool, g->layout.problem->fields.count + 1);
    vec_each (index, &g->fields) {
        is_chosen[*index] = true;
        field_column_names(s->pool, &g->layout.problem->fields.items[*index], &g->columns);
        g->may_be_empty &= field_may_be_blank(&g->layout.problem->fields.items[*index]);
    }
    /* A column that is named for another variable must not be taken for one of these. */
    for (uint32_t i = 0; i < g->layout.problem->fields.count; i++)
        if (!is_chosen[i])
            field_column_names(s->pool, &g->layout.problem->fields.items[i], &g->columns);
    record_reader *rows = session_records(s, g->columns.items, g->columns.count);
    record_reader_keep_empty_rows(rows,
                                  g->may_be_empty ? KEEP_ALL_EMPTY_ROWS : KEEP_INNER_EMPTY_ROWS);
    record_reader_pass_inner_repeats(rows);
    g->is_json = !record_reader_header(rows);
    if (!g->is_json)
        check_header(g, record_reader_header(rows));
    return rows;
}

date_order declared_date_order(session *s)
{
    return flag_given(s, "--dates") ? DATES_DAY_FIRST + flag_choice(s, "--dates", 0)
                                    : DATES_UNKNOWN;
}

char declared_decimal_mark(session *s)
{
    if (!flag_given(s, "--decimal"))
        return '\0';
    return flag_choice(s, "--decimal", 0) == 0 ? '.' : ',';
}

/* Rows may have the variables outside a sampling set, or leave them out. */
static index_vec fields_to_check(session *s, const problem *p)
{
    query_request asked = {0};
    if (flag_given(s, "--strength"))
        read_combined(s, p, &asked);
    else
        asked.fields = session_fields(s, p);
    index_vec fields = fields_or_default(s->pool, p, asked.fields);
    for (uint32_t i = 0; i < p->fields.count && !flag_given(s, "--vars"); i++)
        if (p->fields.items[i].is_auxiliary)
            vec_push(s->pool, &fields, i);
    return fields;
}

static bool trusts_a_range(const problem *p)
{
    vec_each (c, &p->constraints)
        if (c->is_trusted)
            return true;
    return false;
}

given_rows *given_rows_open(session *s, const problem *p, bool may_grow)
{
    given_rows *g = pool_make(s->pool, given_rows);
    *g = (given_rows){.session = s,
                      .fields = fields_to_check(s, p),
                      .spare = s->spare_elements,
                      .known = pool_array(s->pool, bool, p->fields.count + 1),
                      .unreadable = text_in(s->pool),
                      .strangers = {.pool = s->pool},
                      .refused_spare = may_grow ? UINT32_MAX : s->spare_elements,
                      .refused_room = may_grow ? UINT32_MAX : 0,
                      .label = text_in(s->pool)};
    g->dates = declared_date_order(s);
    g->decimal_mark = declared_decimal_mark(s);
    lay_out(g, pool_new(s->pool), p);
    if (g->spare == 0 && trusts_a_range(p))
        make_room(g, 1);
    g->reader = open_rows(g);
    return g;
}

void given_rows_close(given_rows *g)
{
    session *s = g->session;
    note_skipped(s, record_reader_skipped(g->reader, s->pool));
    if (g->unjudged_count > PLACES_SHOWN)
        note(s, "%" PRIu64 " times, a value was too far outside its range to judge a rule",
             g->unjudged_count);
    vec_each (key, &g->strangers.names)
        note(s, "the key '%s' names no variable, and is ignored", *key);
}
