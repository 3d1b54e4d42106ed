#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>

enum { FIRST_CAPACITY = 128 };

void text_grow(text *t, size_t added)
{
    size_t capacity = t->capacity ? t->capacity : FIRST_CAPACITY;
    while (capacity <= t->length + added)
        capacity *= 2;
    if (capacity == t->capacity)
        return;
    t->bytes = pool_resize(t->pool, t->bytes, t->capacity, capacity);
    t->capacity = capacity;
}

void text_add_int(text *t, int64_t n)
{
    char digits[20];
    char *end = digits + sizeof digits;
    char *first = end;
    uint64_t rest = n < 0 ? -(uint64_t)n : (uint64_t)n;
    do {
        *--first = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (n < 0)
        *--first = '-';
    text_add_bytes(t, first, (size_t)(end - first));
}

void text_add_utf8(text *t, uint32_t code_point)
{
    if (code_point < 0x80) {
        text_add_char(t, (char)code_point);
        return;
    }
    int followers = 1 + (code_point >= 0x800) + (code_point >= 0x10000);
    text_add_char(t, (char)(0xff80U >> followers | code_point >> 6 * followers));
    while (followers-- > 0)
        text_add_char(t, (char)(0x80 | (code_point >> 6 * followers & 0x3f)));
}

void text_format_list(text *t, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length <= 0)
        return;
    text_grow(t, (size_t)length);
    (void)vsnprintf(t->bytes + t->length, (size_t)length + 1, format, arguments);
    t->length += (size_t)length;
}

void text_format(text *t, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_format_list(t, format, arguments);
    va_end(arguments);
}

void format_to_fit(char *room, size_t size, const char *format, va_list arguments)
{
    if (vsnprintf(room, size, format, arguments) < (int)size)
        return;
    size_t end = size - sizeof "...";
    while (end > 0 && is_utf8_continuation(room[end]))
        end--;
    memcpy(room + end, "...", sizeof "...");
}

const char *text_string(text *t)
{
    text_grow(t, 0);
    t->bytes[t->length] = '\0';
    return t->bytes;
}

void text_free(text *t)
{
    pool_release(t->pool, t->bytes, t->capacity);
    *t = text_in(t->pool);
}

size_t utf8_decode(const char *bytes, size_t available, uint32_t *code_point)
{
    static const uint32_t least_of_length[] = {0, 0, 0x80, 0x800, 0x10000};
    if (available == 0)
        return 0;
    uint32_t c = (unsigned char)bytes[0];
    if (c < 0x80) {
        *code_point = c;
        return 1;
    }
    size_t length = 2 + (c >= 0xe0) + (c >= 0xf0);
    if (c < 0xc0 || c >= 0xf8 || length > available)
        return 0;
    c &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if (!is_utf8_continuation(bytes[i]))
            return 0;
        c = c << 6 | (bytes[i] & 0x3f);
    }
    if (c < least_of_length[length] || c > 0x10ffff || is_surrogate(c))
        return 0;
    *code_point = c;
    return length;
}
