/* The encodings in which editors and spreadsheets save text. */
#ifndef SONDE_FORMATS_ROWS_ENCODING_H
#define SONDE_FORMATS_ROWS_ENCODING_H

#include "base/text.h"

typedef enum {
    ENCODING_UNKNOWN, /* before the first block */
    ENCODING_UTF8,    /* by its byte-order mark */
    ENCODING_UTF8_SO_FAR,
    ENCODING_UTF16_LITTLE,
    ENCODING_UTF16_BIG,
    ENCODING_WINDOWS_1252,
} encoding;

bool is_utf8(const char *bytes, size_t length);

/* Appends a block of a file as UTF-8, and returns how many of its bytes it took. The rest are the
 * start of a character, and must open the next block. */
size_t convert_block(text *out, encoding *e, const char *bytes, size_t length, bool is_last);

/* A position in a UTF-8 text. */
typedef struct {
    const char *at, *end;
    place where;
    bool had_mark; /* the file began with a byte-order mark */
} scanner;

/* Takes UTF-8, UTF-16 or, failing those, Windows-1252. A converted copy lives in `p`. */
scanner scanner_open(pool *p, const char *bytes, size_t length);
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
            s->where = (place){s->where.line + 1, 1};
        else
            s->where.column += ((unsigned char)byte & 0xc0) != 0x80;
    }
}

/* Moves over this text if it comes next. */
bool scanner_accept(scanner *s, const char *expected);

uint32_t scanner_take_character(scanner *s);

/* Reads between `least` and `most` digits in base 10 or 16. Stays put if there are too few. */
bool scanner_digits(scanner *s, uint32_t base, uint32_t least, uint32_t most, uint32_t *result);

/* After a backslash, reads n, t, r, f, v, xHH, uHHHH (or two that are a surrogate pair) or u{H...}.
 * Stays put at anything else. */
bool scanner_escape(scanner *s, uint32_t *code_point);

#endif
