/* Aligns what a sheet writes in FORMAT_TABLE: a header, then lines of cells between tabs.
 *
 * The first lines are held back to measure the columns. After that each line passes at once, and a
 * column widens when it must, so memory stays constant. A lone wide row is turned on its side.
 */
#ifndef SONDE_FORMATS_ROWS_TABLE_H
#define SONDE_FORMATS_ROWS_TABLE_H

#include "base/text.h"

typedef struct table_layout table_layout;

/* The layout lives in `p`, and dies with it. */
table_layout *table_layout_new(pool *p);

/* Takes any number of whole lines, and adds to `out` those that are ready. */
void table_layout_add(table_layout *t, text *out, const char *lines, size_t length);

/* Adds the lines held back to `out`. The next line given is the header of a new table. */
void table_layout_finish(table_layout *t, text *out);

#endif
