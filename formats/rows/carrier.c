#include "formats/rows/carrier.h"

#include "base/escape.h"
#include "formats/rows/columns.h"
#include "formats/rows/write_datum.h"
#include "terms/build.h"

struct carrier {
    pool *pool;
    bool is_json, quotes_numbers;
    sheet *sheet;
    name_vec names;
    problem strings; /* has one slot, so that a carried text is written as any string value is */
    text scratch;
};

carrier *carrier_new(pool *p, row_style style, const problem *of, const index_vec *chosen,
                     const datum *const *columns, uint32_t count)
{
    carrier *c = pool_make(p, carrier);
    *c = (carrier){p,
                   style.format == FORMAT_JSONL,
                   style.quote_numbers,
                   sheet_new(p, style),
                   .strings = problem_in(p, terms_new(p)),
                   .scratch = text_in(p)};
    problem_add_variable(&c->strings, term_var(c->strings.terms, SORT_STRING, "carried"));
    arena kept = arena_in(p);
    for (uint32_t i = 0; i < count && !c->is_json; i++) {
        vec_push(p, &c->names, arena_string(&kept, columns[i]->name, columns[i]->name_length));
        sheet_add_column(c->sheet, columns[i]->name);
    }
    sheet_add_fields(c->sheet, of, chosen);
    return c;
}

sheet *carrier_sheet(const carrier *c)
{
    return c->sheet;
}

static void write_member(text *out, const datum *member, bool quotes_numbers)
{
    datum key = {.kind = DATUM_STRING, .text = member->name, .length = member->name_length};
    datum_write_json(out, &key, false);
    text_add_char(out, ':');
    if (datum_is_blank(member))
        text_add(out, "null");
    else
        datum_write_json(out, member, quotes_numbers);
}

static cell cell_of_datum(carrier *c, arena *a, const datum *d)
{
    if (datum_is_blank(d))
        return cell_null();
    c->scratch.length = 0;
    if (d->kind == DATUM_STRING || d->kind == DATUM_CELL)
        text_add_bytes(&c->scratch, d->text, d->length);
    else
        datum_write_json(&c->scratch, d, false);
    uint32_t *chars = arena_array(a, uint32_t, c->scratch.length + 1), count = 0;
    for (size_t at = 0; at < c->scratch.length;)
        at += next_character(c->scratch.bytes + at, c->scratch.length - at, &chars[count++]);
    return cell_slot(&c->strings, 0, value_string(chars, count));
}

/* A header may have a name twice, so the search starts where the member stands in its row. */
static uint32_t column_of(const carrier *c, const datum *member, uint32_t position)
{
    for (uint32_t i = 0; i < c->names.count; i++)
        if (strcmp(c->names.items[(position + i) % c->names.count], member->name) == 0)
            return (position + i) % c->names.count;
    text excerpt = text_in(c->pool);
    add_excerpt(&excerpt, member->name, member->name_length);
    env_fail_at(c->pool->env, FAILURE_INPUT, member->where,
                "the first row had no %s, so the output has no column for it; give it there too, "
                "or pass --format jsonl",
                text_string(&excerpt));
}

carried_values carrier_load(carrier *c, arena *a, const datum *const *members, uint32_t count)
{
    if (c->is_json) {
        c->scratch.length = 0;
        for (uint32_t i = 0; i < count; i++) {
            write_member(&c->scratch, members[i], c->quotes_numbers);
            text_add_char(&c->scratch, ',');
        }
        size_t length = c->scratch.length;
        return (carried_values){arena_string(a, text_string(&c->scratch), length), length, NULL};
    }
    cell *cells = arena_array(a, cell, c->names.count + 1);
    for (uint32_t i = 0; i < c->names.count; i++)
        cells[i] = cell_absent();
    for (uint32_t i = 0; i < count; i++)
        cells[column_of(c, members[i], i)] = cell_of_datum(c, a, members[i]);
    return (carried_values){.cells = cells};
}

static void write_cells(const carrier *c, text *out, const value *row, const cell *carried,
                        const cell *notes, uint32_t note_count)
{
    if (note_count == 0) {
        sheet_write_row(c->sheet, out, row, carried);
        return;
    }
    vec(cell) all = {0};
    vec_append(c->pool, &all, carried, c->names.count);
    vec_append(c->pool, &all, notes, note_count);
    sheet_write_row(c->sheet, out, row, all.items);
    vec_free(c->pool, &all);
}

void carrier_write(const carrier *c, text *out, const value *row, carried_values beside,
                   const cell *notes, uint32_t note_count)
{
    if (beside.json_length == 0) {
        write_cells(c, out, row, beside.cells, notes, note_count);
        return;
    }
    /* The sheet's opening brace gives way to the last comma, or to a blank if nothing follows. */
    text_add_char(out, '{');
    text_add_bytes(out, beside.json, beside.json_length - 1);
    size_t brace = out->length;
    sheet_write_row(c->sheet, out, row, notes);
    out->bytes[brace] = out->bytes[brace + 1] == '}' ? ' ' : ',';
}
