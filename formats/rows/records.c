#include "formats/rows/records.h"

#include "base/map.h"
#include "formats/common.h"
#include "formats/rows/escape.h"
#include "formats/rows/json.h"

enum { TITLE_LINES = 100, ROWS_SURVEYED = 1000, BLOCK_BYTES = 1 << 16 };

typedef vec(datum) datum_vec;

struct record_reader {
    pool *pool;
    byte_source source;
    bool is_whole; /* the window reaches the end of the file */
    text window;   /* the part of the file that is in hand */
    place window_start;
    scanner text; /* in the window */
    arena data;   /* of the current record */
    bool is_json, in_array;

    const char *const *expected;
    uint32_t expected_count;
    map expected_index; /* by `hash_alike` */

    char separator;
    bool quotes_everything, pads_cells, decimal_comma, keeps_empty_rows;
    datum header;      /* the expected columns first, in their order, which makes look-ups quick */
    index_vec sources; /* for each item of the header, its position in a line */
    datum_vec cells;   /* of the current line */
    bool has_padding, has_open_quote;
    text cell_text;
};

/* Whether what has been read up to here may be read differently once more of the file is in hand.
 */
static bool may_be_cut(const record_reader *r, const scanner *s)
{
    enum { LONGEST_LOOK_AHEAD = 16 };
    return !r->is_whole && s->end - s->at < LONGEST_LOOK_AHEAD;
}

static bool ends_cell(const record_reader *r, const scanner *s)
{
    return s->at == s->end || *s->at == r->separator || is_line_end(*s->at);
}

static void skip_padding(const record_reader *r, scanner *s)
{
    while (!ends_cell(r, s) && (*s->at == ' ' || *s->at == '\t'))
        scanner_skip(s, 1);
}

static void read_quoted(record_reader *r, scanner *s)
{
    while (!scanner_accept(s, "\"") || scanner_peek(s, 0) == '"') {
        r->has_open_quote = s->at == s->end;
        if (r->has_open_quote)
            return;
        text_add_char(&r->cell_text, *s->at);
        scanner_skip(s, 1);
    }
    skip_padding(r, s);
}

static datum read_cell(record_reader *r, scanner *s)
{
    datum cell = {.kind = DATUM_CELL, .where = s->where, .decimal_comma = r->decimal_comma};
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

static void skip_line(scanner *s)
{
    for (uint32_t line = s->where.line; s->at < s->end && s->where.line == line;)
        scanner_skip(s, 1);
}

static void read_line(record_reader *r, scanner *s)
{
    arena_clear(&r->data);
    r->cells.count = 0;
    r->has_padding = r->has_open_quote = false;
    do {
        datum cell = read_cell(r, s);
        vec_push(r->pool, &r->cells, cell);
    } while (scanner_accept(s, (char[]){r->separator, '\0'}));
    skip_line(s);
}

/* The expected name that a heading stands for, or MAP_NONE. */
static uint32_t find_expected(const record_reader *r, const char *heading)
{
    uint32_t found = MAP_NONE, alike = 0;
    map_cursor cursor = map_find(&r->expected_index, hash_alike(heading));
    for (uint32_t i; (i = map_next(&cursor)) != MAP_NONE;) {
        if (strcmp(r->expected[i], heading) == 0)
            return i;
        if (names_alike(r->expected[i], heading) && alike++ == 0)
            found = i;
    }
    return alike == 1 ? found : MAP_NONE;
}

/* Expected names count most, and then the number of columns. */
static uint64_t score_as_header(const record_reader *r)
{
    uint32_t matches = 0, filled = 0;
    for (uint32_t i = 0; i < r->cells.count; i++) {
        matches += find_expected(r, r->cells.items[i].text) != MAP_NONE;
        filled += r->cells.items[i].length > 0;
    }
    return map_pair(matches < r->expected_count ? matches : r->expected_count, filled);
}

/* False if it takes more text, since a quoted cell may go on for any number of lines. */
static bool seek_header(record_reader *r)
{
    scanner best = r->text;
    uint64_t best_score = 0;
    char best_separator = ',';
    scanner line = r->text;
    for (int i = 0; i < TITLE_LINES && line.at < line.end; i++, skip_line(&line)) {
        for (const char *separator = ",;\t|"; *separator; separator++) {
            scanner attempt = line;
            r->separator = *separator;
            read_line(r, &attempt);
            if (may_be_cut(r, &attempt))
                return false;
            uint64_t score = r->has_open_quote ? 0 : score_as_header(r);
            bool may_move = best_score == 0 || best.at == line.at || score >> 32 > best_score >> 32;
            if (score > best_score && may_move) {
                best = line;
                best_score = score;
                best_separator = *separator;
            }
        }
        if (best_score > 0 && best_score >> 32 == r->expected_count)
            break;
    }
    r->text = best;
    r->separator = best_separator;
    return true;
}

static void add_heading(record_reader *r, datum_vec *headings, uint32_t position, const char *name)
{
    datum heading = r->cells.items[position];
    text copy = text_in(r->pool);
    text_add(&copy, name);
    heading.name = heading.text = text_string(&copy);
    heading.name_length = heading.length = (uint32_t)copy.length;
    vec_push(r->pool, headings, heading);
    vec_push(r->pool, &r->sources, position);
}

static void read_header(record_reader *r)
{
    place where = r->text.where;
    read_line(r, &r->text);
    r->pads_cells = r->has_padding;
    bool all_quoted = true;
    uint32_t *positions = pool_array(r->pool, uint32_t, r->expected_count + 1); /* from 1 */
    for (uint32_t i = 0; i < r->cells.count; i++) {
        const datum *cell = &r->cells.items[i];
        all_quoted &= cell->quoted || cell->length == 0;
        r->pads_cells |= !cell->quoted && cell->length > 0 && cell->text[cell->length - 1] == ' ';
        uint32_t index = find_expected(r, cell->text);
        if (index != MAP_NONE && positions[index] > 0)
            refuse(r, cell->where, "columns %u and %u are both named '%s'", positions[index], i + 1,
                   r->expected[index]);
        if (index != MAP_NONE)
            positions[index] = i + 1;
    }
    r->quotes_everything = all_quoted && r->cells.count > 1;
    datum_vec headings = {0};
    for (uint32_t i = 0; i < r->expected_count; i++)
        if (positions[i] > 0)
            add_heading(r, &headings, positions[i] - 1, r->expected[i]);
    for (uint32_t i = 0; i < r->cells.count; i++)
        if (find_expected(r, r->cells.items[i].text) == MAP_NONE)
            add_heading(r, &headings, i, r->cells.items[i].text);
    r->header = (datum){
        .kind = DATUM_OBJECT, .where = where, .count = headings.count, .items = headings.items};
}

/* Such as 12,5 or 0,125, where the comma cannot be one between thousands. */
static bool shows_decimal_comma(const char *cell)
{
    cell += strspn(cell, " -");
    size_t whole = strspn(cell, "0123456789");
    if (whole == 0 || cell[whole] != ',')
        return false;
    size_t places = strspn(cell + whole + 1, "0123456789");
    return places > 0 && !cell[whole + 1 + places] && (places != 3 || whole > 3 || cell[0] == '0');
}

static void survey_numbers(record_reader *r)
{
    scanner ahead = r->text;
    for (int row = 0; row < ROWS_SURVEYED && ahead.at < ahead.end && !r->decimal_comma; row++) {
        read_line(r, &ahead);
        if (may_be_cut(r, &ahead))
            return;
        vec_each (cell, &r->cells)
            r->decimal_comma |= shows_decimal_comma(cell->text);
    }
}

/* The window stays terminated, since the source may fail and have its line quoted. */
static void read_block(record_reader *r)
{
    text *w = &r->window;
    text_grow(w, BLOCK_BYTES);
    for (size_t end = w->length + BLOCK_BYTES; w->length < end && !r->is_whole;) {
        w->bytes[w->length] = '\0';
        size_t count = r->source.read(r->source.user, w->bytes + w->length, end - w->length);
        w->length += count;
        r->is_whole = count == 0;
        env_charge(r->pool->env, count / 4);
    }
}

/* Drops the text before the scanner, and at least doubles the rest. */
static void slide_window(record_reader *r)
{
    size_t kept = r->window.length - (size_t)(r->text.at - r->window.bytes);
    memmove(r->window.bytes, r->text.at, kept);
    r->window.length = kept;
    r->window_start = r->text.where;
    do
        read_block(r);
    while (!r->is_whole && r->window.length < 2 * kept);
    scanner_move(&r->text, text_string(&r->window), r->window.length);
}

/* Settles the format, and moves to a CSV file's header. False if that takes more text. */
static bool read_opening(record_reader *r)
{
    scanner start = r->text;
    json_skip_space(&start);
    r->in_array = scanner_accept(&start, "[");
    json_skip_space(&start);
    char first = scanner_peek(&start, 0);
    bool is_empty = start.at == start.end && scanner_peek(&r->text, 0) != '#';
    r->is_json = first == '{' || (r->in_array && first == ']') || is_empty;
    if (r->is_json)
        r->text = start;
    for (int i = 0; !r->is_json && i < TITLE_LINES + ROWS_SURVEYED; i++)
        skip_line(&start);
    return !may_be_cut(r, &start) && (r->is_json || seek_header(r));
}

record_reader *record_reader_of(pool *p, byte_source source)
{
    record_reader *r = pool_make(p, record_reader);
    *r = (record_reader){.pool = p,
                         .source = source,
                         .window = text_in(p),
                         .window_start = {1, 1},
                         .data = arena_in(p),
                         .cell_text = text_in(p)};
    return r;
}

static void expect_names(record_reader *r, const char *const *expected, uint32_t expected_count)
{
    r->expected = expected;
    r->expected_count = expected_count;
    for (uint32_t i = 0; i < expected_count; i++)
        map_add(r->pool, &r->expected_index, hash_alike(expected[i]), i);
}

static void find_columns(record_reader *r)
{
    if (r->is_json)
        return;
    read_header(r);
    if (r->separator != ',')
        survey_numbers(r);
}

void record_reader_start(record_reader *r, const char *const *expected, uint32_t expected_count)
{
    expect_names(r, expected, expected_count);
    do {
        for (size_t had = r->window.length; !r->is_whole && r->window.length <= 2 * had;)
            read_block(r);
        r->text = scanner_of_utf8(text_string(&r->window), r->window.length);
    } while (!read_opening(r));
    find_columns(r);
}

record_reader *record_reader_new(pool *p, const char *bytes, size_t length,
                                 const char *const *expected, uint32_t expected_count)
{
    record_reader *r = record_reader_of(p, (byte_source){0});
    r->text = scanner_open(p->env, length ? bytes : "", length, true);
    r->is_whole = true;
    expect_names(r, expected, expected_count);
    read_opening(r);
    find_columns(r);
    return r;
}

byte_span record_reader_window(const record_reader *r, place *start)
{
    *start = r->window_start;
    return (byte_span){r->window.bytes, r->window.length};
}

const datum *record_reader_header(const record_reader *r)
{
    return r->is_json ? NULL : &r->header;
}

void record_reader_keep_empty_rows(record_reader *r)
{
    r->keeps_empty_rows = true;
}

/* Null at the end, or after a fault, for which it says what was expected. */
static const datum *read_json(record_reader *r, scanner *s, bool *in_array, const char **expected)
{
    json_skip_space(s);
    if (scanner_accept(s, ","))
        json_skip_space(s);
    if (*in_array && scanner_accept(s, "]")) {
        *in_array = false;
        json_skip_space(s);
    }
    arena_clear(&r->data);
    *expected = s->at == s->end && !*in_array ? NULL : "a row as a JSON object";
    return scanner_peek(s, 0) == '{' ? json_read(s, &r->data, expected) : NULL;
}

static const datum *next_json(record_reader *r)
{
    for (;; slide_window(r)) {
        scanner s = r->text;
        bool in_array = r->in_array;
        const char *expected;
        const datum *record = read_json(r, &s, &in_array, &expected);
        if (may_be_cut(r, &s))
            continue;
        if (!record && expected)
            refuse(r, s.where, "expected %s%s", expected,
                   s.at == s.end ? ", but the file ends" : "");
        r->text = s;
        r->in_array = in_array;
        return record;
    }
}

/* False at the end. */
static bool next_line(record_reader *r)
{
    for (; !r->is_whole || r->text.at < r->text.end; slide_window(r)) {
        scanner s = r->text;
        read_line(r, &s);
        if (!may_be_cut(r, &s)) {
            r->text = s;
            return true;
        }
    }
    return false;
}

static bool is_data_line(const record_reader *r)
{
    const datum *cells = r->cells.items;
    bool may_be_remark = cells->text[0] == '#' || strcmp(cells->text, "```") == 0;
    if (may_be_remark && !cells->quoted && r->cells.count < r->header.count)
        return false;
    for (uint32_t i = 0; i < r->cells.count; i++)
        if (!datum_is_blank(&cells[i]))
            return true;
    return r->keeps_empty_rows && r->cells.count == r->header.count;
}

static void check_line(const record_reader *r)
{
    if (r->has_open_quote)
        refuse(r, vec_last(&r->cells).where, "the quote that opens this cell is never closed");
    for (uint32_t i = r->header.count; i < r->cells.count; i++)
        if (r->cells.items[i].length > 0)
            refuse(r, r->cells.items[i].where,
                   "this row has %u cells, but the header has %u; a value with a '%c' in it%s "
                   "is ambiguous without quotes",
                   r->cells.count, r->header.count, r->separator,
                   r->separator == ',' ? ", such as 1,234," : "");
}

const datum *record_reader_next(record_reader *r)
{
    if (r->is_json)
        return next_json(r);
    do {
        if (!next_line(r))
            return NULL;
        check_line(r);
    } while (!is_data_line(r));
    datum *record = arena_array(&r->data, datum, r->header.count + 1), *members = record + 1;
    *record = r->header;
    record->where = r->cells.items->where;
    record->items = members;
    for (uint32_t i = 0; i < r->header.count; i++) {
        uint32_t position = r->sources.items[i];
        datum missing = {.kind = DATUM_CELL, .where = vec_last(&r->cells).where, .text = ""};
        members[i] = position < r->cells.count ? r->cells.items[position] : missing;
        members[i].name = r->header.items[i].name;
        members[i].name_length = r->header.items[i].name_length;
    }
    return record;
}
