/* Writes sorts, terms and values as SMT-LIB 2.6, recursing only on sorts. The name of a sort in
 * the store is already in its written form, such as `(List Int)`. */
#ifndef SONDE_TERMS_PRINT_H
#define SONDE_TERMS_PRINT_H

#include "terms/value.h"

bool smtlib_is_simple_symbol(const char *name);

/* Between bars unless it is a simple symbol. */
void smtlib_write_symbol(text *out, const char *name);

void smtlib_write_string(text *out, const uint32_t *code_points, uint32_t length);

/* `s` is Int or Real: `(- 3)`, `2.0`, `(/ 1.0 3.0)`. */
void smtlib_write_number(text *out, sort s, num n);

void smtlib_write_sort(text *out, const term_store *ts, sort s);

/* A value of a built-in or declared sort. */
void smtlib_write_scalar(text *out, const term_store *ts, sort s, value v);

/* For a function, the body of its definition, over the parameters `x!0`, `x!1` and so on. */
void smtlib_write_value(text *out, const term_store *ts, sort s, value v);

/* The same, with the escapes that strings had before version 2.6. */
void smtlib_write_old_value(text *out, const term_store *ts, sort s, value v);

/* What stands between the name and the value in a definition: `((x!0 Int)) Bool`. */
void smtlib_write_signature(text *out, const term_store *ts, sort s);

/* `(define-fun NAME (PARAMETERS) SORT VALUE)`, on one line and without a newline. */
void smtlib_write_definition(text *out, const term_store *ts, const char *name, sort s, value v);

/* Shared subterms are written out each time, so the text is cut short with "..." once it is
 * `limit` bytes long. Pass SIZE_MAX for no limit. */
void smtlib_write_term(text *out, const term_store *ts, term t, size_t limit);

#endif
