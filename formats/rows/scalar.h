/* The text of a single value, before any format has quoted or escaped it. */
#ifndef SONDE_FORMATS_ROWS_SCALAR_H
#define SONDE_FORMATS_ROWS_SCALAR_H

#include "formats/rows/cell.h"

typedef enum {
    FORM_WORD,   /* true or false */
    FORM_NUMBER, /* digits, perhaps with a sign and a point */
    FORM_CODE,   /* a fraction, a date or a time: a string in JSON, but never in need of escapes */
    FORM_TEXT,
    FORM_JSON, /* a compound value */
} text_form;

/* Whether a slot holds an array, a function or a constructor with fields. */
static inline bool value_is_compound(value v)
{
    return v.kind == VALUE_TABLE || (v.kind == VALUE_DATA && v.part_count > 0);
}

/* These two are for values that are not compound. */
text_form write_scalar(text *out, const term_store *ts, sort s, value v);
text_form write_slot(text *out, const problem *p, uint32_t index, value v);

text_form write_number(text *out, num n);

/* Any cell; an absent one writes nothing, and a null is the word `none`. */
text_form write_unquoted(text *out, const cell *c);

static inline uint32_t field_length(const field *f, const value *row)
{
    uint32_t capacity = f->kind == FIELD_MAP ? f->child_count / 2 : f->child_count;
    uint64_t length = (uint64_t)row[f->slot].number.top;
    return length < capacity ? (uint32_t)length : capacity;
}

#endif
