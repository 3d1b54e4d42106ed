#include "formats/rows/csv.h"

#include "formats/rows/notation.h"
#include "formats/text/common.h"

void csv_expect(csv_reader *r, const char *const *expected, uint32_t expected_count)
{
    r->expected = expected;
    r->expected_count = expected_count;
    for (uint32_t i = 0; i < expected_count; i++)
        map_add(r->pool, &r->expected_index, hash_alike(expected[i]), i);
}

/* The expected name that a heading stands for, or MAP_NONE. */
static uint32_t find_expected(const csv_reader *r, const char *heading)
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

static uint32_t count_expected(const csv_reader *r)
{
    uint32_t matches = 0;
    for (uint32_t i = 0; i < r->cells.count; i++)
        matches += find_expected(r, r->cells.items[i].text) != MAP_NONE;
    return matches < r->expected_count ? matches : r->expected_count;
}

/* Expected names count most, and then the number of columns. */
static uint64_t score_as_header(const csv_reader *r)
{
    return map_pair(count_expected(r), csv_filled_cells(r));
}

/* False if it takes more text, since a quoted cell may go on for any number of lines. */
static bool seek_header(csv_reader *r)
{
    scanner best = r->window->text;
    uint64_t best_score = 0;
    char best_separator = ',';
    scanner line = r->window->text;
    for (int i = 0; i < TITLE_LINES && line.at < line.end; i++, scanner_skip_line(&line)) {
        for (const char *separator = ",;\t|"; *separator; separator++) {
            scanner attempt = line;
            r->separator = *separator;
            csv_read_line(r, &attempt);
            if (window_may_cut(r->window, &attempt))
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
    r->window->text = best;
    r->separator = best_separator;
    return true;
}

static void add_heading(csv_reader *r, datum_vec *headings, uint32_t position, const char *name)
{
    datum heading = r->cells.items[position];
    text copy = text_in(r->pool);
    text_add(&copy, name);
    heading.name = heading.text = text_string(&copy);
    heading.name_length = heading.length = (uint32_t)copy.length;
    vec_push(r->pool, headings, heading);
    vec_push(r->pool, &r->sources, position);
}

static void read_header(csv_reader *r)
{
    place where = r->window->text.where;
    csv_read_line(r, &r->window->text);
    r->pads_cells = r->has_padding;
    bool all_quoted = true;
    uint32_t *positions = pool_array(r->pool, uint32_t, r->expected_count + 1); /* from 1 */
    for (uint32_t i = 0; i < r->cells.count; i++) {
        const datum *cell = &r->cells.items[i];
        all_quoted &= cell->quoted || cell->length == 0;
        r->pads_cells |= !cell->quoted && cell->length > 0 && cell->text[cell->length - 1] == ' ';
        if (!datum_is_blank(cell))
            r->named_width = i + 1;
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

/* A line above the header is a title only if it cannot well be a row: it fills at most half of the
 * columns, or an empty line sets it off. What stands under other headings is never one. */
static void pass_titles(csv_reader *r, scanner line)
{
    place row = {0};
    bool is_under_headings = false;
    while (line.where.line < r->header.where.line) {
        scanner copy = line;
        copy.end = r->window->text.at;
        csv_read_line(r, &copy);
        scanner_skip_line(&line);
        const datum *first = r->cells.items;
        uint32_t filled = csv_filled_cells(r);
        if (filled == 0 && !is_under_headings)
            row.line = 0;
        if (filled == 0 || (r->cells.count <= 2 && strncmp(first->text, "sep=", 4) == 0))
            continue;
        tally_line(&r->skipped->titles, first->where.line);
        if (csv_looks_like_comment(r))
            continue;
        if (is_under_headings)
            refuse(r, first->where,
                   "this row is under another header than the one on line %u, which has more of "
                   "the columns; give each table a file of its own",
                   r->header.where.line);
        is_under_headings = count_expected(r) > 0;
        if (row.line == 0 && 2 * filled > r->named_width)
            row = first->where;
    }
    if (row.line > 0)
        refuse(r, row,
               "this line could be a row, but the header is on line %u; move it below the header "
               "or, if it is a title, put an empty line after it",
               r->header.where.line);
}

static void survey_columns(csv_reader *r)
{
    r->habits = pool_array(r->pool, column_habits, r->header.count);
    for (uint32_t i = 0; i < r->header.count; i++)
        r->habits[i].is_between_commas = r->separator == ',';
    scanner ahead = r->window->text;
    for (int row = 0; row < ROWS_SURVEYED && ahead.at < ahead.end; row++) {
        csv_read_line(r, &ahead);
        if (window_may_cut(r->window, &ahead))
            return;
        if (r->cells.count < r->named_width)
            continue;
        for (uint32_t i = 0; i < r->cells.count && i < r->header.count; i++)
            notation_observe(&r->data, &r->cells.items[i], &r->habits[i]);
    }
}

bool csv_read_opening(csv_reader *r)
{
    scanner top = r->window->text, ahead = top;
    for (int i = 0; i < TITLE_LINES + ROWS_SURVEYED; i++)
        scanner_skip_line(&ahead);
    if (window_may_cut(r->window, &ahead) || !seek_header(r))
        return false;
    read_header(r);
    pass_titles(r, top);
    survey_columns(r);
    return true;
}
