/* Lines on their way to a file beside the output: a trace or a proof. Writing them allocates
 * nothing, counts no work and never unwinds, so it is safe anywhere in a search. */
#ifndef SONDE_BASE_LINE_WRITER_H
#define SONDE_BASE_LINE_WRITER_H

#include <stddef.h>
#include <stdint.h>

enum { LINE_WRITER_BYTES = 1 << 16 };

/* It hands on whole lines, unless one takes more than half of its room. */
typedef struct {
    void (*write)(void *user, const char *bytes, size_t length); /* never 0 of them */
    void *user;
    size_t length;
    char bytes[LINE_WRITER_BYTES];
} line_writer;

void line_writer_add_bytes(line_writer *w, const char *bytes, size_t length);
void line_writer_add(line_writer *w, const char *string);
void line_writer_add_int(line_writer *w, int64_t n);
void line_writer_end_line(line_writer *w);
void line_writer_flush(line_writer *w);

#endif
