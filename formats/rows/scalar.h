/* The text of a cell, before any format has quoted or escaped it. */
#ifndef SONDE_FORMATS_ROWS_SCALAR_H
#define SONDE_FORMATS_ROWS_SCALAR_H

#include "formats/rows/cell.h"
#include "terms/slot_text.h"

/* Any cell; an absent one writes nothing, and a null is the word `none`. */
text_form write_unquoted(text *out, const cell *c);

static inline uint32_t field_length(const field *f, const value *row)
{
    uint32_t capacity = f->kind == FIELD_MAP ? f->child_count / 2 : f->child_count;
    uint64_t length = (uint64_t)row[f->slot].number.top;
    return length < capacity ? (uint32_t)length : capacity;
}

#endif
