#include "commands/partial_rows.h"

#include "base/escape.h"
#include "commands/given_rows.h"
#include "query/given_conflict.h"

#include <inttypes.h>

partial_rows *partial_rows_open(session *s, const problem *p, index_vec shown)
{
    partial_rows *in = pool_make(s->pool, partial_rows);
    *in = (partial_rows){s,
                         p,
                         shown,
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

static void drop_notes(partial_reader *r)
{
    uint32_t kept = 0;
    vec_each (stranger, &r->strangers)
        if (!is_name_of_notes((*stranger)->name))
            r->strangers.items[kept++] = *stranger;
    r->strangers.count = kept;
}

static void make_carrier(partial_rows *in)
{
    in->carrier = carrier_new(in->session->pool, in->style, in->problem, &in->shown,
                              in->reader->strangers.items, in->reader->strangers.count);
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
        if (in->drops_notes)
            drop_notes(r);
        consider_strangers(in, record);
        if (status == DECODE_OK) {
            if (!in->carrier)
                make_carrier(in);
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

carrier *partial_rows_carrier(partial_rows *in)
{
    if (in->carrier)
        return in->carrier;
    const datum *header = record_reader_header(in->records);
    in->reader->strangers.count = 0;
    for (uint32_t i = 0; header && i < header->count; i++)
        if (path_named(&in->reader->table, header->items[i].name) == NO_FIELD_PATH)
            vec_push(in->session->pool, &in->reader->strangers, &header->items[i]);
    if (in->drops_notes)
        drop_notes(in->reader);
    make_carrier(in);
    return in->carrier;
}

void partial_rows_close(partial_rows *in)
{
    note_skipped(in->session, record_reader_skipped(in->records, in->session->pool));
}

/* ---- Conflicts ---- */

static void write_given_values(text *out, const problem *p, const index_vec *slots,
                               const value *row)
{
    vec_each (index, slots) {
        cell shown = cell_slot(p, *index, row[*index]);
        text_format(out, "%s%s = ", index > slots->items ? ", " : "", p->slots.items[*index].name);
        cell_write_plain(out, &shown);
    }
}

bool partial_row_write_conflict(text *out, const problem *p, const partial_row *row)
{
    given_conflict found = find_given_conflict(out->pool, p, row->is_given, row->values);
    if (found.answer != ANSWER_UNSAT) {
        text_add(out, found.answer == ANSWER_SAT ? "nothing fits within --range and --max-length"
                                                 : "the rules in conflict were not found");
        return true;
    }
    write_given_values(out, p, &found.slots, row->values);
    text_add(out, found.slots.count == 1 ? " conflicts with " : " conflict with ");
    vec_each (index, &found.constraints) {
        text_add(out, index > found.constraints.items ? ", " : "");
        const constraint *rule = &p->constraints.items[*index];
        if (rule->declared && rule->text)
            text_add(out, rule->text); /* its name is only that of the variable */
        else
            constraint_write_label(out, rule);
    }
    text_add(out, found.constraints.count == 0 ? "the declared types" : "");
    return found.slots.count > 0;
}
