/* The text of a cell, before any format has quoted or escaped it. */
#ifndef SONDE_FORMATS_ROWS_SCALAR_H
#define SONDE_FORMATS_ROWS_SCALAR_H

#include "formats/rows/cell.h"
#include "terms/slot_text.h"

/* What a CSV cell may hold in place of a none, in lower case, up to a null. */
extern const char *const words_for_none[];

/* Any cell; an absent one writes nothing, and a null is the word `none`. */
text_form write_unquoted(text *out, const cell *c);

/* Whether JSON has a string for every value of the union. A cell such as 12 is then one too. */
bool union_has_only_texts(const problem *p, const field *f);

/* Whether the text, bare in the cell of a union, could be JSON, a none or an empty cell. */
bool union_text_is_unclear(const char *bytes, size_t length, bool has_only_texts);

/* Whether JSON leaves out the key of this cell. */
static inline bool cell_is_left_out(const cell *c)
{
    return c->kind == CELL_ABSENT ||
           (c->kind == CELL_FIELD && c->field->omits_none && !c->row[c->field->slot].index);
}

static inline uint32_t field_length(const field *f, const value *row)
{
    uint32_t capacity = f->kind == FIELD_MAP ? f->child_count / 2 : f->child_count;
    uint64_t length = (uint64_t)row[f->slot].number.top;
    return length < capacity ? (uint32_t)length : capacity;
}

#endif
