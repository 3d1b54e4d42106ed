/* How each format keeps a text apart from its own syntax, and from a terminal's.
 *
 * Each function rewrites in place what has been added to `out` since `start`, and costs one look at
 * each byte when there is nothing to do. Texts are UTF-8, extended to the surrogates that SMT-LIB
 * strings may hold.
 */
#ifndef SONDE_BASE_ESCAPE_H
#define SONDE_BASE_ESCAPE_H

#include "base/text.h"

enum { REPLACEMENT_CHARACTER = 0xfffd };

/* Returns the length of the first character. A stray byte is a REPLACEMENT_CHARACTER. */
size_t next_character(const char *bytes, size_t available, uint32_t *code_point);

void add_characters(text *out, const uint32_t *code_points, uint32_t count);

/* Escapes what could steer a terminal or reorder a line. */
void escape_controls(text *out, size_t start);

/* Adds the start of a user's text in single quotes, for a message. It is cut between characters,
 * and its controls and surrogates are escaped. */
void add_excerpt(text *out, const char *bytes, size_t length);

/* Escapes the inside of a JSON string. */
void escape_json(text *out, size_t start);

/* Makes it a JSON string only if it could not be told from its surroundings otherwise. */
void escape_plain(text *out, size_t start, bool may_be_none);

/* Quotes a cell if RFC 4180 asks for that, or a reader would trim it or find a formula in it. */
void escape_csv(text *out, size_t start);

/* Whether the text, less any leading apostrophes, starts as a formula may: csv-excel guards it. */
bool looks_like_formula(const char *bytes, size_t length);

/* Whether the text is what a spreadsheet shows for a formula that failed, such as #N/A. */
bool is_spreadsheet_error(const char *bytes, size_t length);

void insert_byte(text *out, size_t at, char byte);

#endif
