/* A sheet writes records that all have the same columns, in any format.
 *
 *     sheet *s = sheet_new(pool, style);
 *     sheet_add_column(s, "name");
 *     sheet_add_note(s, "why");
 *     sheet_write_header(s, &out);
 *     sheet_write(s, &out, (cell[]){cell_text("x"), cell_text("least")});
 *
 * In FORMAT_CSV, a cell that would run as a formula unwinds with FAILURE_INPUT, which leaves part
 * of a line in `out`. So does a string with a lone surrogate, in JSON and any CSV.
 *
 * Writing changes neither the sheet nor a problem, and takes memory only from the pool of `out`. So
 * threads may share a sheet, and their texts may be joined in any order.
 */
#ifndef SONDE_FORMATS_ROWS_SHEET_H
#define SONDE_FORMATS_ROWS_SHEET_H

#include "formats/rows/cell.h"

typedef struct sheet sheet;

/* The sheet lives in `p`, and dies with it. Names are copied. */
sheet *sheet_new(pool *p, row_style style);

void sheet_add_column(sheet *s, const char *name);

/* A column under the reserved name `sonde`. Add the notes together, first or last. */
void sheet_add_note(sheet *s, const char *name);

/* Adds the fields with these indices, or all of the problem's if `chosen` is null. Each takes a
 * `cell_field` or an absent cell. In tables and CSV a record spreads over several columns. The
 * problem must outlive the sheet. */
void sheet_add_fields(sheet *s, const problem *p, const index_vec *chosen);

/* The field that is the only column of a CSV sheet, or null. A lone empty cell needs quotes to be a
 * row, and then a none reads as the empty string. Where the field may be either, `sheet_mark_none`
 * adds a second column that tells them apart. */
const field *sheet_lone_field(const sheet *s);
void sheet_mark_none(sheet *s);

/* Writes nothing in formats that have no header. */
void sheet_write_header(const sheet *s, text *out);

/* One line, from a cell for each column, note and field, in the order in which they were added. */
void sheet_write(const sheet *s, text *out, const cell *cells);

/* The same, but fields come from `row`, which has a value per slot, and `others` has only the cells
 * for the remaining columns. It may be null if there are none. */
void sheet_write_row(const sheet *s, text *out, const value *row, const cell *others);

/* For the cell of a field: a lone surrogate in it that the format cannot hold, or 0. */
uint32_t sheet_unwritable(const sheet *s, pool *p, const cell *c);

#endif
