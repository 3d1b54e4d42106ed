/* Standard output, and what is said on standard error. */

#include "cli/program.h"

#include "base/escape.h"
#include "formats/rows/table.h"
#include "formats/text/scanner.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { OUTPUT_BLOCK = 1 << 16, QUOTED_WIDTH = 100 };

static const double longest_wait = 0.05;
static const double progress_delay = 0.5;
static const double progress_interval = 0.1;

/* ---- Data ---- */

void write_bytes(session *s, const char *bytes, size_t length)
{
    if (length > 0 && s->out_is_terminal)
        clear_progress(s);
    if (s->written < OUTPUT_BLOCK / 4 && s->written + length >= OUTPUT_BLOCK / 4)
        widen_pipe(s);
    s->written += length;
    while (length > 0) {
        ssize_t written = write(s->output, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = s->output, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE) {
            clear_progress(s);
            _exit(STATUS_DONE);
        } else if (errno != EINTR) {
            note(s, "cannot write the output: %s", strerror(errno));
            _exit(STATUS_BAD_INPUT);
        }
    }
}

/* Null bytes end the table. One in which memory ran out is half done, and prints no more. */
static void write_aligned(session *s, const char *bytes, size_t length)
{
    if (s->table_is_broken)
        return;
    s->table_is_broken = true;
    s->aligned.length = 0;
    if (bytes)
        table_layout_add(s->table, &s->aligned, bytes, length);
    else
        table_layout_finish(s->table, &s->aligned);
    s->table_is_broken = false;
    write_bytes(s, s->aligned.bytes, s->aligned.length);
}

static void write_rows(session *s, const char *bytes, size_t length)
{
    if (!s->table)
        write_bytes(s, bytes, length);
    else if (length > 0)
        write_aligned(s, bytes, length);
}

void output_flush(session *s)
{
    size_t length = s->out.length;
    s->out.length = s->ready = 0;
    write_rows(s, s->out.bytes, length);
}

void output_ready(session *s)
{
    s->ready = s->out.length;
    if (s->out.length < OUTPUT_BLOCK && budget_clock() < s->next_write)
        return;
    output_flush(s);
    limits_poll_soon(s->env); /* a long row may have taken few ticks */
    s->next_write = s->out_is_terminal ? 0 : budget_clock() + longest_wait;
}

void output_write(session *s, const char *bytes, size_t length)
{
    output_flush(s);
    write_rows(s, bytes, length);
}

void output_end_table(session *s)
{
    output_flush(s);
    if (s->table)
        write_aligned(s, NULL, 0);
}

/* ---- Notes ---- */

static bool is_control(uint32_t c)
{
    return c < ' ' || (c >= 0x7f && c < 0xa0);
}

/* Standard error is line-buffered, so each line goes out whole. */
static void put_escaped(FILE *to, const char *message)
{
    for (size_t left = strlen(message), length; left > 0; message += length, left -= length) {
        uint32_t c;
        length = next_character(message, left, &c);
        if (c != '\n' && is_control(c))
            fprintf(to, "\\x%02x", c);
        else if (is_surrogate(c))
            fprintf(to, "\\u%04x", c);
        else if (c == REPLACEMENT_CHARACTER)
            fputs("\xef\xbf\xbd", to);
        else
            fwrite(message, 1, length, to);
    }
}

static void put_message(FILE *to, const char *format, va_list arguments)
{
    char message[8 * FAILURE_MESSAGE_SIZE];
    if (vsnprintf(message, sizeof message, format, arguments) >= (int)sizeof message)
        memcpy(message + sizeof message - sizeof "...", "...", sizeof "...");
    put_escaped(to, message);
    fputc('\n', to);
}

static const char *start_of_line(const source *file, uint32_t line)
{
    place start = {1, 1};
    byte_span known = file->rows ? record_reader_window(file->rows, &start)
                                 : (byte_span){file->bytes, file->length};
    if (!known.bytes || (start.line == line && start.column > 1))
        return NULL;
    scanner at = {known.bytes, known.bytes + known.length, start, false};
    scanner_accept(&at, "\xef\xbb\xbf");
    while (at.where.line < line && at.at < at.end)
        scanner_skip(&at, 1);
    return at.where.line == line ? at.at : NULL;
}

/* Of a long line, only the part around the column. */
static void put_quotation(FILE *to, const source *file, place where)
{
    const char *at = start_of_line(file, where.line);
    if (!at)
        return;
    const char *end = at + strcspn(at, "\r\n");
    uint32_t first = where.column > QUOTED_WIDTH ? where.column - QUOTED_WIDTH / 2 : 1;
    fprintf(to, "%5u | %s", where.line, first > 1 ? "..." : "");
    for (uint32_t column = 1; at < end && column < first + QUOTED_WIDTH + 20; column++) {
        uint32_t c;
        size_t length = next_character(at, (size_t)(end - at), &c);
        if (column >= first && (is_control(c) || is_surrogate(c) || c == REPLACEMENT_CHARACTER))
            fputc(c == '\t' ? ' ' : '?', to);
        else if (column >= first)
            fwrite(at, 1, length, to);
        at += length;
    }
    int indent = (int)(where.column > first ? where.column - first : 0) + (first > 1 ? 3 : 0);
    fprintf(to, "%s\n      | %*s^\n", at < end ? "..." : "", indent, "");
}

void note(session *s, const char *format, ...)
{
    clear_progress(s);
    fputs("sonde: ", s->notes);
    va_list arguments;
    va_start(arguments, format);
    put_message(s->notes, format, arguments);
    va_end(arguments);
}

void note_line(session *s, const char *format, ...)
{
    clear_progress(s);
    va_list arguments;
    va_start(arguments, format);
    put_message(s->notes, format, arguments);
    va_end(arguments);
}

void note_at(session *s, place where, const char *format, ...)
{
    clear_progress(s);
    bool has_place = where.line > 0 && s->current;
    put_escaped(s->notes, has_place ? s->current->name : "sonde");
    if (has_place)
        fprintf(s->notes, ":%u:%u", where.line, where.column);
    fputs(": ", s->notes);
    va_list arguments;
    va_start(arguments, format);
    put_message(s->notes, format, arguments);
    va_end(arguments);
    if (has_place)
        put_quotation(s->notes, s->current, where);
}

void report_failure(session *s, const failure *f)
{
    note_at(s, f->where, "%s%s", f->where.line > 0 ? "error: " : "", f->message);
}

/* ---- Progress ---- */

void clear_progress(session *s)
{
    if (!s->progress_shown)
        return;
    s->progress_shown = false;
    fputs("\r\033[K", s->notes);
    fflush(s->notes);
}

void progress(session *s, uint64_t done, uint64_t total, const char *unit)
{
    if (!s->shows_progress)
        return;
    double now = budget_clock();
    if (now < s->started + progress_delay || now < s->next_progress)
        return;
    s->next_progress = now + progress_interval;
    s->progress_shown = true;
    fprintf(s->notes, "\r%" PRIu64, done);
    if (total > 0)
        fprintf(s->notes, " of %" PRIu64, total);
    fprintf(s->notes, " %s, %.0f s\033[K", unit, now - s->started);
    fflush(s->notes);
}
