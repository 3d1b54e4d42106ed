/* How a variable is laid out in tables and CSV: a record has a column for each member, named
 * `line.sku`, and anything else has one column.
 */
#ifndef SONDE_FORMATS_ROWS_COLUMNS_H
#define SONDE_FORMATS_ROWS_COLUMNS_H

#include "terms/problem.h"

typedef vec(const char *) name_vec;

/* The record whose members are the field's columns, or null if it has just one. An optional record
 * spreads only if it has a cell that is never empty, since empty cells are how a none is written.
 */
const field *field_spread(const field *f);

uint32_t field_column_count(const field *f);

/* Whether all of the field's cells may be empty. */
bool field_may_be_blank(const field *f);

/* Adds the names of the field's columns. They live in `p`. */
void field_column_names(pool *p, const field *f, name_vec *names);

#endif
