/* Reading UTF-8 text, and keeping track of the place. */
#ifndef SONDE_FORMATS_TEXT_SCANNER_H
#define SONDE_FORMATS_TEXT_SCANNER_H

#include "base/text.h"

/* How many of the bytes are whole characters of UTF-8. The CSV of release 0.1.0 may hold lone
 * surrogates, three bytes each, so a reader of rows lets those through. */
size_t utf8_prefix(const char *bytes, size_t length, bool takes_surrogates);

/* A position in a UTF-8 text. */
typedef struct {
    const char *at, *end;
    place where;
    bool had_mark; /* the file began with a byte-order mark */
} scanner;

/* Refuses a byte that is not UTF-8, with its place. */
scanner scanner_open(env *e, const char *bytes, size_t length, bool takes_surrogates);

/* For a text that has been checked. */
scanner scanner_of_utf8(const char *bytes, size_t length);

/* For when the text from `s->at` on has been moved, and has perhaps grown. */
void scanner_move(scanner *s, const char *bytes, size_t length);

/* The byte so far ahead, or 0 past the end. */
static inline char scanner_peek(const scanner *s, size_t ahead)
{
    return ahead < (size_t)(s->end - s->at) ? s->at[ahead] : '\0';
}

static inline bool is_line_end(char byte)
{
    return byte == '\n' || byte == '\r';
}

static inline bool is_ascii_digit(char byte)
{
    return byte >= '0' && byte <= '9';
}

static inline char ascii_lower(char byte)
{
    return (char)(byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte);
}

/* Moves over bytes, and counts lines however they end. */
static inline void scanner_skip(scanner *s, size_t count)
{
    for (; count > 0 && s->at < s->end; count--) {
        char byte = *s->at++;
        if (byte == '\n' || (byte == '\r' && scanner_peek(s, 0) != '\n'))
            s->where = (place){s->where.line + 1, 1, s->where.file};
        else
            s->where.column += ((unsigned char)byte & 0xc0) != 0x80;
    }
}

/* Moves to the start of the next line. */
void scanner_skip_line(scanner *s);

/* Moves over this text if it comes next. */
bool scanner_accept(scanner *s, const char *expected);

uint32_t scanner_take_character(scanner *s);

/* Reads between `least` and `most` digits in base 10 or 16. Stays put if there are too few. */
bool scanner_digits(scanner *s, uint32_t base, uint32_t least, uint32_t most, uint32_t *result);

/* After a backslash, reads n, t, r, f, v, xHH, uHHHH (or two that are a surrogate pair) or u{H...}.
 * Stays put at anything else. */
bool scanner_escape(scanner *s, uint32_t *code_point);

#endif
