#include "formats/rows/write_datum.h"

#include "base/escape.h"

/* Printable ASCII, which most texts are, is escaped as it is copied. */
static void write_quoted(text *out, const char *bytes, size_t length)
{
    size_t room = 2 * length + 2;
    if (room >= out->capacity - out->length)
        text_grow(out, room);
    char *to = out->bytes + out->length;
    const char *end = bytes + length;
    *to++ = '"';
    for (char c; bytes < end && (c = *bytes) >= ' ' && c <= '~'; bytes++) {
        if (c == '"' || c == '\\')
            *to++ = '\\';
        *to++ = c;
    }
    out->length = (size_t)(to - out->bytes);
    if (bytes < end) {
        size_t start = out->length;
        text_add_bytes(out, bytes, (size_t)(end - bytes));
        escape_json(out, start);
    }
    text_add_char(out, '"');
}

static void write_parts(text *out, const datum *d, bool quote_numbers)
{
    bool is_object = d->kind == DATUM_OBJECT;
    text_add_char(out, is_object ? '{' : '[');
    for (uint32_t i = 0; i < d->count; i++) {
        if (i > 0)
            text_add_char(out, ',');
        if (is_object) {
            write_quoted(out, d->items[i].name, d->items[i].name_length);
            text_add_char(out, ':');
        }
        datum_write_json(out, &d->items[i], quote_numbers);
    }
    text_add_char(out, is_object ? '}' : ']');
}

void datum_write_json(text *out, const datum *d, bool quote_numbers)
{
    if (d->kind == DATUM_LIST || d->kind == DATUM_OBJECT)
        write_parts(out, d, quote_numbers);
    else if (d->kind == DATUM_NULL)
        text_add(out, "null");
    else if (d->kind == DATUM_BOOL || (d->kind == DATUM_NUMBER && !quote_numbers))
        text_add_bytes(out, d->text, d->length);
    else
        write_quoted(out, d->text, d->length);
}
