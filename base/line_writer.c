#include "base/line_writer.h"

#include <string.h>

void line_writer_flush(line_writer *w)
{
    if (w->length > 0)
        w->write(w->user, w->bytes, w->length);
    w->length = 0;
}

void line_writer_add_bytes(line_writer *w, const char *bytes, size_t length)
{
    if (length > LINE_WRITER_BYTES - w->length)
        line_writer_flush(w);
    if (length > LINE_WRITER_BYTES) {
        w->write(w->user, bytes, length);
        return;
    }
    memcpy(w->bytes + w->length, bytes, length);
    w->length += length;
}

void line_writer_add(line_writer *w, const char *string)
{
    line_writer_add_bytes(w, string, strlen(string));
}

void line_writer_add_int(line_writer *w, int64_t n)
{
    char digits[sizeof "-9223372036854775808"];
    size_t first = sizeof digits;
    uint64_t rest = n < 0 ? -(uint64_t)n : (uint64_t)n;
    do {
        digits[--first] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (n < 0)
        digits[--first] = '-';
    line_writer_add_bytes(w, digits + first, sizeof digits - first);
}

void line_writer_end_line(line_writer *w)
{
    line_writer_add(w, "\n");
    if (w->length > LINE_WRITER_BYTES / 2)
        line_writer_flush(w);
}
