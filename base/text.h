/* A growing buffer of bytes, and UTF-8. */
#ifndef SONDE_BASE_TEXT_H
#define SONDE_BASE_TEXT_H

#include "base/env.h"
#include "base/vec.h"

#include <stdarg.h>

typedef struct {
    pool *pool;
    char *bytes; /* not terminated; see `text_string` */
    size_t length, capacity;
} text;

static inline text text_in(pool *p)
{
    return (text){.pool = p};
}

void text_grow(text *t, size_t added);

static inline void text_add_bytes(text *t, const char *bytes, size_t length)
{
    if (length >= t->capacity - t->length)
        text_grow(t, length);
    memcpy(t->bytes + t->length, bytes, length);
    t->length += length;
}

static inline void text_add(text *t, const char *string)
{
    text_add_bytes(t, string, strlen(string));
}

static inline void text_add_char(text *t, char c)
{
    text_add_bytes(t, &c, 1);
}

void text_add_int(text *t, int64_t n);
void text_add_utf8(text *t, uint32_t code_point);
void text_format(text *t, const char *format, ...) PRINTF_LIKE(2);
void text_format_list(text *t, const char *format, va_list arguments);

/* As `vsnprintf`, but what does not fit is cut between characters, and ends with "...". */
void format_to_fit(char *room, size_t size, const char *format, va_list arguments);

/* The bytes with a terminating zero, valid until the text changes. */
const char *text_string(text *t);

void text_free(text *t);

/* Reads one code point and returns its length in bytes, or 0 if the bytes are not UTF-8. */
size_t utf8_decode(const char *bytes, size_t available, uint32_t *code_point);

static inline bool is_utf8_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* The C0 and C1 codes, and DEL. */
static inline bool is_control_code(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c < 0xa0);
}

/* Half of a UTF-16 pair. SMT-LIB counts it as a character, but UTF-8 cannot hold it. */
static inline bool is_surrogate(uint32_t c)
{
    return c >= 0xd800 && c <= 0xdfff;
}

#endif
