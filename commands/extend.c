/* `cover --extend`: reads the rows to keep, which may be partial. */
#include "commands/cover.h"

#include "commands/rows.h"
#include "formats/rows/partial.h"
#include "query/given_conflict.h"

#include <inttypes.h>

typedef struct {
    row_coverage *coverage;
    partial_reader *reader;
    strange_keys strangers;
    uint64_t count, refused;
    exit_status status; /* the gravest so far */
} row_keeper;

/* JSON says that `note?: string` is none by leaving its key out, so that is no gap to fill.
 * Recursion is on the depth of a type. */
static void give_omitted_nones(row_coverage *c, const field *f)
{
    if (f->omits_none && !c->known[f->slot]) {
        c->values[f->slot] = value_bool(false);
        c->known[f->slot] = true;
    } else if (memchr(c->known + f->slot, true, f->slot_count)) {
        for (uint32_t i = 0; i < f->child_count; i++)
            give_omitted_nones(c, &f->children[i]);
    }
}

/* Says whether the row gets a note of its own. */
static bool count_refusal(row_keeper *k, exit_status status)
{
    if (status > k->status)
        k->status = status;
    return k->refused++ < PLACES_SHOWN;
}

/* False if the rules conflict by themselves. */
static bool note_broken_rules(row_keeper *k, place where)
{
    const row_coverage *c = k->coverage;
    session *s = c->session;
    const problem *p = c->problem;
    given_conflict found = find_given_conflict(s->pool, p, c->known, c->values);
    limits_check(s->env);
    if (found.answer == ANSWER_UNSAT && found.slots.count == 0)
        return false;
    text why = text_in(s->pool);
    vec_each (index, &found.slots) {
        cell shown = cell_slot(p, *index, c->values[*index]);
        text_format(&why, "%s%s = ", why.length > 0 ? ", " : " with ", p->slots.items[*index].name);
        cell_write_plain(&why, &shown);
    }
    text_add(&why, found.constraints.count > 0 ? " breaks " : " is part of no valid row");
    vec_each (index, &found.constraints) {
        text_add(&why, index > found.constraints.items ? ", or " : "");
        constraint_write_label(&why, &p->constraints.items[*index]);
    }
    note_at(s, where, "error: row %" PRIu64 "%s", k->count, text_string(&why));
    return true;
}

/* False if the rules have no solution. */
static bool keep_record(row_keeper *k, const datum *record, bool is_json)
{
    row_coverage *c = k->coverage;
    decoder *d = &k->reader->decoder;
    arena_clear(&d->values);
    decode_status status = decode_partial(k->reader, record, c->values, c->known);
    vec_each (stranger, &k->reader->strangers)
        if (strcmp((*stranger)->name, "sonde") != 0 &&
            strncmp((*stranger)->name, "sonde.", strlen("sonde.")) != 0)
            strange_keys_add(&k->strangers, (*stranger)->name);
    if (status != DECODE_OK) {
        bool is_ambiguous = status == DECODE_AMBIGUOUS;
        if (count_refusal(k, is_ambiguous ? STATUS_BAD_INPUT : STATUS_NO_SOLUTION))
            note_at(c->session, d->where, "error: row %" PRIu64 " cannot be read: %s: %s%s",
                    k->count, k->reader->name_at_fault, text_string(&d->message),
                    is_ambiguous ? advice_on_doubt(d->doubt) : "");
        return true;
    }
    if (is_json)
        vec_each (f, &c->problem->fields)
            give_omitted_nones(c, f);
    answer found = cover_suite_keep(c->suite, c->values, c->known);
    limits_check(c->session->env);
    if (found == ANSWER_UNKNOWN && count_refusal(k, STATUS_UNDECIDED))
        note_at(c->session, record->where, "could not decide whether row %" PRIu64 " is valid",
                k->count);
    if (found == ANSWER_UNSAT && count_refusal(k, STATUS_NO_SOLUTION))
        return note_broken_rules(k, record->where);
    return true;
}

static record_reader *open_records(session *s, partial_reader *reader)
{
    reader->decoder.dates = declared_date_order(s);
    reader->decoder.decimal_mark = declared_decimal_mark(s);
    name_vec expected = {0};
    vec_each (path, &reader->table.paths)
        vec_push(s->pool, &expected, path->name);
    record_reader *records = session_records(s, expected.items, expected.count);
    record_reader_keep_empty_rows(records, KEEP_INNER_EMPTY_ROWS);
    record_reader_pass_inner_repeats(records);
    return records;
}

exit_status keep_given_rows(row_coverage *c)
{
    session *s = c->session;
    row_keeper k = {c, partial_reader_new(s->pool, c->problem), .strangers = {.pool = s->pool}};
    record_reader *records = open_records(s, k.reader);
    for (const datum *record; (record = record_reader_next(records));) {
        progress(s, k.count++, 0, "rows read");
        if (!keep_record(&k, record, !record_reader_header(records))) {
            note_conflict(s, c->problem);
            return STATUS_NO_SOLUTION;
        }
    }
    note_skipped(s, record_reader_skipped(records, s->pool));
    vec_each (key, &k.strangers.names)
        note(s, "'%s' names no variable, and is left out", *key);
    if (k.refused > 0)
        note(s, "%" PRIu64 " of %" PRIu64 " given row%s cannot be kept", k.refused, k.count,
             k.count == 1 ? "" : "s");
    return k.status;
}
