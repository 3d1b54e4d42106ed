#include "formats/rows/csv.h"

#include "base/escape.h"
#include "formats/text/common.h"

static bool ends_cell(const csv_reader *r, const scanner *s)
{
    return s->at == s->end || *s->at == r->separator || is_line_end(*s->at);
}

static void skip_padding(const csv_reader *r, scanner *s)
{
    while (!ends_cell(r, s) && (*s->at == ' ' || *s->at == '\t'))
        scanner_skip(s, 1);
}

static void read_quoted(csv_reader *r, scanner *s)
{
    while (!scanner_accept(s, "\"") || scanner_peek(s, 0) == '"') {
        r->has_open_quote = s->at == s->end;
        if (r->has_open_quote)
            return;
        text_add_char(&r->cell_text, *s->at);
        scanner_skip(s, 1);
    }
    skip_padding(r, s);
    if (!ends_cell(r, s) && r->after_quote.line == 0)
        r->after_quote = s->where;
}

static datum read_cell(csv_reader *r, scanner *s)
{
    datum cell = {.kind = DATUM_CELL, .where = s->where};
    scanner inside = *s;
    skip_padding(r, &inside);
    r->has_padding |= inside.at > s->at;
    r->cell_text.length = 0;
    /* Spreadsheets take ="007" for a text that keeps its zeros. */
    cell.quoted = scanner_accept(&inside, "\"") || scanner_accept(&inside, "=\"");
    if (cell.quoted)
        read_quoted(r, &inside);
    if (cell.quoted || r->pads_cells)
        *s = inside;
    for (; !ends_cell(r, s); scanner_skip(s, 1))
        text_add_char(&r->cell_text, *s->at);

    const char *bytes = text_string(&r->cell_text);
    size_t length = r->cell_text.length;
    while (!cell.quoted && length > 0 && bytes[length - 1] == ' ' && r->pads_cells)
        length--;
    bool is_guarded = s->had_mark && bytes[0] == '\'' && looks_like_formula(bytes, length);
    cell.length = (uint32_t)length - is_guarded;
    cell.text = arena_string(&r->data, bytes + is_guarded, cell.length);
    cell.quoted &= !r->quotes_everything;
    env_charge(r->pool->env, 10 + length);
    return cell;
}

void csv_read_line(csv_reader *r, scanner *s)
{
    arena_clear(&r->data);
    r->cells.count = 0;
    r->has_padding = r->has_open_quote = false;
    r->after_quote.line = 0;
    do {
        datum cell = read_cell(r, s);
        vec_push(r->pool, &r->cells, cell);
    } while (scanner_accept(s, (char[]){r->separator, '\0'}));
    scanner_skip_line(s);
}

uint32_t csv_filled_cells(const csv_reader *r)
{
    uint32_t filled = 0;
    for (uint32_t i = 0; i < r->cells.count; i++)
        filled += r->cells.items[i].length > strspn(r->cells.items[i].text, " \t");
    return filled;
}

bool csv_looks_like_comment(const csv_reader *r)
{
    const datum *first = r->cells.items;
    bool has_sign = first->text[0] == '#' && (first->length == 1 || first->text[1] == ' ');
    return !first->quoted && (has_sign || strncmp(first->text, "```", 3) == 0);
}

/* False at the end. */
static bool next_line(csv_reader *r)
{
    for (text_window *w = r->window; !w->is_whole || w->text.at < w->text.end; window_slide(w)) {
        scanner s = w->text;
        csv_read_line(r, &s);
        if (!window_may_cut(w, &s)) {
            w->text = s;
            return true;
        }
    }
    return false;
}

/* A quote that is left open would take the rows after it into its cell. */
static void check_quotes(const csv_reader *r)
{
    if (r->has_open_quote)
        refuse(r, vec_last(&r->cells).where, "the quote that opens this cell is never closed");
    if (r->after_quote.line > 0)
        refuse(r, r->after_quote,
               "text follows the quote that closes a cell of the row on line %u; a closing quote "
               "is missing, or a quote within the cell is not doubled",
               r->cells.items->where.line);
}

/* Some programs end each row with a separator, though not the header. An empty cell too many in
 * just some rows is rather a value that has been split. */
static void check_width(csv_reader *r)
{
    uint32_t count = r->cells.count, width = r->header.count;
    if (count < r->named_width)
        refuse(r, vec_last(&r->cells).where,
               "this row has %u cell%s, but the header has %u; an empty cell needs its '%c' too",
               count, count == 1 ? "" : "s", r->named_width, r->separator);
    for (uint32_t i = width; i < count; i++)
        if (r->cells.items[i].length > 0)
            refuse(r, r->cells.items[i].where,
                   "this row has %u cells, but the header has %u; a value with a '%c' in it%s "
                   "is ambiguous without quotes",
                   count, width, r->separator, r->separator == ',' ? ", such as 1,234," : "");
    for (uint32_t i = r->named_width; i < count; i++)
        if (!datum_is_blank(&r->cells.items[i]))
            refuse(r, r->cells.items[i].where,
                   "this cell is past the last heading; give its column a name or, if a value has "
                   "a '%c' in it, put that in quotes",
                   r->separator);
    if (r->first_width == 0)
        r->first_width = count;
    if (count != r->first_width && (count > width || r->first_width > width))
        refuse(r, vec_last(&r->cells).where,
               "this row has %u cell%s, the first row %u and the header %u; a value with a '%c' in "
               "it is ambiguous without quotes",
               count, count == 1 ? "" : "s", r->first_width, width, r->separator);
}

/* Counts the line if it is not a row, but might have been meant as one. */
static bool is_row(csv_reader *r)
{
    uint32_t line = r->cells.items->where.line;
    bool is_lone = r->cells.count == 1 && r->header.count > 1;
    if (is_lone && csv_looks_like_comment(r) && r->named_width > 1) {
        tally_line(&r->skipped->comments, line);
        return false;
    }
    for (uint32_t i = 0; i < r->cells.count; i++)
        if (!datum_is_blank(&r->cells.items[i]))
            return true;
    if (is_lone)
        return false;
    if (r->keeps == KEEP_ALL_EMPTY_ROWS)
        return true;
    if (r->keeps == KEEP_INNER_EMPTY_ROWS)
        vec_push(r->pool, &r->held, line);
    else
        tally_line(&r->skipped->empty_rows, line);
    return false;
}

/* Fills in a record and the members after it. Cells that are not given are empty. */
static const datum *make_record(csv_reader *r, datum *record, const datum *cells, uint32_t count)
{
    datum *members = record + 1;
    *record = r->header;
    record->where = cells->where;
    record->items = members;
    for (uint32_t i = 0; i < r->header.count; i++) {
        uint32_t position = r->sources.items[i];
        datum absent = {.kind = DATUM_CELL, .where = cells[count - 1].where, .text = ""};
        members[i] = position < count ? cells[position] : absent;
        members[i].name = r->header.items[i].name;
        members[i].name_length = r->header.items[i].name_length;
        members[i].column = &r->habits[position];
        if (members[i].name_length == 0 && !datum_is_blank(&members[i]))
            tally_line(&r->skipped->unnamed_cells, members[i].where.line);
    }
    return record;
}

static const datum *read_row(csv_reader *r)
{
    do {
        if (!next_line(r))
            return NULL;
        check_quotes(r);
    } while (!is_row(r));
    check_width(r);
    datum *record = arena_array(&r->data, datum, r->header.count + 1);
    return make_record(r, record, r->cells.items, r->cells.count);
}

const datum *csv_next_row(csv_reader *r)
{
    const datum *row = r->after_held ? r->after_held : read_row(r);
    if (row && r->held_given < r->held.count) {
        if (!r->empty_row)
            r->empty_row = pool_array(r->pool, datum, r->header.count + 1);
        r->after_held = row;
        datum blank = {DATUM_CELL, {r->held.items[r->held_given++], 1, NULL}, .text = ""};
        return make_record(r, r->empty_row, &blank, 1);
    }
    for (uint32_t i = r->held_given; i < r->held.count; i++)
        tally_line(&r->skipped->empty_rows, r->held.items[i]);
    r->held.count = r->held_given = 0;
    r->after_held = NULL;
    return row;
}
