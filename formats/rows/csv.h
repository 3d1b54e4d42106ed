/* CSV as spreadsheets save it, for records.c: csv_header.c finds the header and the dialect, and
 * csv.c reads cells and rows.
 *
 * Every line is the header, a row, a blank line that cannot be a row, or counted in `skipped`.
 */
#ifndef SONDE_FORMATS_ROWS_CSV_H
#define SONDE_FORMATS_ROWS_CSV_H

#include "base/map.h"
#include "formats/rows/records.h"
#include "formats/text/window.h"

/* The header is among the first TITLE_LINES lines. The rows after it are read ahead, to learn how
 * each column writes its numbers and dates. */
enum { TITLE_LINES = 100, ROWS_SURVEYED = 1000 };

typedef struct {
    uint64_t count;
    uint32_t first; /* its line */
} line_tally;

typedef struct {
    line_tally titles, comments, empty_rows, unnamed_cells;
} skipped_lines;

static inline void tally_line(line_tally *t, uint32_t line)
{
    if (t->count++ == 0)
        t->first = line;
}

typedef vec(datum) datum_vec;

typedef struct {
    pool *pool;
    text_window *window;
    skipped_lines *skipped;
    empty_row_policy keeps;

    const char *const *expected;
    uint32_t expected_count;
    map expected_index; /* by `hash_alike` */

    char separator;
    bool quotes_everything, pads_cells;
    datum header;          /* the expected columns first, in their order, for quick look-ups */
    index_vec sources;     /* for each item of the header, its position in a line */
    uint32_t named_width;  /* up to the last heading that is not empty */
    column_habits *habits; /* by position */
    uint32_t first_width;  /* the cells of the first row, or 0 before it */

    /* The lines of the empty rows since the last other one, which wait to see if they are padding.
     */
    index_vec held;
    uint32_t held_given;     /* how many of them have been handed out */
    const datum *after_held; /* the row that showed that they are not, or null */
    datum *empty_row;

    /* Of the current line: */
    arena data;
    datum_vec cells;
    bool has_padding, has_open_quote;
    place after_quote; /* of the first text that follows a closing quote; line 0 if none does */
    text cell_text;
} csv_reader;

/* ---- csv.c ---- */

/* Fills `cells`. A quoted cell may go on over several lines. */
void csv_read_line(csv_reader *r, scanner *s);

uint32_t csv_filled_cells(const csv_reader *r);

/* Whether the line starts as a comment or a Markdown fence does, unlike #N/A or #1234. */
bool csv_looks_like_comment(const csv_reader *r);

/* Null at the end. */
const datum *csv_next_row(csv_reader *r);

/* ---- csv_header.c ---- */

void csv_expect(csv_reader *r, const char *const *expected, uint32_t expected_count);

/* Reads up to the first row. False, with the window unmoved, if that takes more text. */
bool csv_read_opening(csv_reader *r);

#endif
