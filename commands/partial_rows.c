#include "commands/partial_rows.h"

#include "base/escape.h"
#include "commands/given_rows.h"

#include <inttypes.h>

partial_rows *partial_rows_open(session *s, const problem *p)
{
    partial_rows *in = pool_make(s->pool, partial_rows);
    *in = (partial_rows){s,
                         p,
                         fields_or_default(s->pool, p, session_fields(s, p)),
                         .style = session_row_style(s),
                         .reader = partial_reader_new(s->pool, p),
                         .strangers = {.pool = s->pool}};
    in->reader->decoder.dates = declared_date_order(s);
    in->reader->decoder.decimal_mark = declared_decimal_mark(s);
    name_vec expected = {0};
    vec_each (path, &in->reader->table.paths)
        vec_push(s->pool, &expected, path->name);
    in->records = session_records(s, expected.items, expected.count);
    record_reader_keep_empty_rows(in->records, KEEP_INNER_EMPTY_ROWS);
    record_reader_pass_inner_repeats(in->records);
    return in;
}

static void start_output(partial_rows *in)
{
    session *s = in->session;
    in->carrier = carrier_new(s->pool, in->style, in->problem, &in->shown,
                              in->reader->strangers.items, in->reader->strangers.count);
    sheet *columns = carrier_sheet(in->carrier);
    const field *lone = sheet_lone_field(columns);
    if (lone && may_be_none_or_empty(s->pool, in->problem, lone))
        sheet_mark_none(columns);
    sheet_write_header(columns, &s->out);
    output_ready(s);
}

/* A column that is nearly the name of one that the row lacks was probably meant for that. */
static void warn_of_misspelling(partial_rows *in, const datum *record, const datum *stranger)
{
    uint32_t known = in->strangers.names.count;
    const field_path_table *table = &in->reader->table;
    const char *near = path_near(table, stranger->name);
    if (!near || datum_member(record, near))
        return;
    strange_keys_add(&in->strangers, stranger->name);
    if (in->strangers.names.count == known)
        return;
    text name = text_in(in->session->pool);
    add_excerpt(&name, stranger->name, stranger->name_length);
    note_at(in->session, stranger->where,
            "warning: %s names no variable, so it is only copied; did you mean '%s'?",
            text_string(&name), near);
}

/* Most rows have the strangers of the row before. */
static void consider_strangers(partial_rows *in, const datum *record)
{
    uint64_t hash = 0;
    vec_each (stranger, &in->reader->strangers)
        hash = hash_mix(hash, hash_bytes((*stranger)->name, (*stranger)->name_length));
    if (hash == in->strangers_hash)
        return;
    in->strangers_hash = hash;
    vec_each (stranger, &in->reader->strangers)
        warn_of_misspelling(in, record, *stranger);
}

static void note_unreadable_row(partial_rows *in, decode_status status)
{
    decoder *d = &in->reader->decoder;
    *(status == DECODE_AMBIGUOUS ? &in->ambiguous_count : &in->unreadable_count) += 1;
    note_at(in->session, d->where, "row %" PRIu64 " cannot be read: %s: %s%s", in->count,
            in->reader->name_at_fault, text_string(&d->message),
            status == DECODE_AMBIGUOUS ? advice_on_doubt(d->doubt) : "");
}

bool partial_rows_next(partial_rows *in, partial_row *row)
{
    enum { ROWS_PER_PROGRESS = 1024 };
    partial_reader *r = in->reader;
    arena *a = &r->decoder.values;
    for (const datum *record; (record = record_reader_next(in->records));) {
        arena_mark mark = arena_here(a);
        uint32_t slot_count = in->problem->slots.count;
        *row = (partial_row){in->count++, record->where.line, arena_array(a, bool, slot_count + 1),
                             .values = arena_array(a, value, slot_count + 1)};
        if (in->count % ROWS_PER_PROGRESS == 0)
            progress(in->session, in->count, 0, "rows");
        decode_status status = decode_partial(r, record, row->values, row->is_given);
        consider_strangers(in, record);
        if (status == DECODE_OK) {
            if (!in->carrier)
                start_output(in);
            row->carried = carrier_load(in->carrier, a, r->strangers.items, r->strangers.count);
            return true;
        }
        note_unreadable_row(in, status);
        arena_rewind(a, mark);
    }
    return false;
}

void partial_rows_release(partial_rows *in)
{
    arena_clear(&in->reader->decoder.values);
}

void partial_rows_close(partial_rows *in)
{
    session *s = in->session;
    const datum *header = record_reader_header(in->records);
    if (!in->carrier) {
        in->reader->strangers.count = 0;
        for (uint32_t i = 0; header && i < header->count; i++)
            if (path_named(&in->reader->table, header->items[i].name) == NO_FIELD_PATH)
                vec_push(s->pool, &in->reader->strangers, &header->items[i]);
        start_output(in);
    }
    output_end_table(s);
    note_skipped(s, record_reader_skipped(in->records, s->pool));
}
