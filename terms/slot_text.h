/* The text of a single value, before any format has quoted or escaped it. */
#ifndef SONDE_TERMS_SLOT_TEXT_H
#define SONDE_TERMS_SLOT_TEXT_H

#include "terms/problem.h"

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

/* For a message: no control characters, and quotes where they are needed. */
void write_slot_plain(text *out, const problem *p, uint32_t index, value v);

#endif
