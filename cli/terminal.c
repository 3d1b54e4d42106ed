/* Standard output, and what is said on standard error. */

#include "cli/program.h"

#include "base/escape.h"
#include "base/files.h"
#include "formats/text/scanner.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <unistd.h>

enum { QUOTED_WIDTH = 100 };

static const double progress_delay = 0.5;
static const double progress_interval = 0.1;

/* ---- Data ---- */

void write_bytes(session *s, const char *bytes, size_t length)
{
    program *p = program_of(s);
    if (length > 0 && s->out_is_terminal)
        clear_progress(s);
    if (p->written < OUTPUT_BLOCK / 4 && p->written + length >= OUTPUT_BLOCK / 4)
        widen_pipe(p);
    p->written += length;
    while (length > 0) {
        ssize_t written = write(p->output, bytes, length);
        if (written >= 0) {
            bytes += written;
            length -= (size_t)written;
        } else if (errno == EAGAIN) {
            poll(&(struct pollfd){.fd = p->output, .events = POLLOUT}, 1, -1);
        } else if (errno == EPIPE && p->tested_command) {
            return; /* `run` prints only a failure, whose status and report must not be lost */
        } else if (errno == EPIPE) {
            clear_progress(s);
            _exit(STATUS_DONE);
        } else if (errno != EINTR) {
            note(s, "cannot write the output: %s", strerror(errno));
            _exit(STATUS_BAD_INPUT);
        }
    }
}

/* ---- Notes ---- */

/* Standard error is line-buffered, so each line goes out whole. */
static void put_escaped(FILE *to, const char *message)
{
    for (size_t left = strlen(message), length; left > 0; message += length, left -= length) {
        uint32_t c;
        length = next_character(message, left, &c);
        if (c != '\n' && is_control_code(c))
            fprintf(to, "\\x%02x", c);
        else if (is_surrogate(c))
            fprintf(to, "\\u%04x", c);
        else if (c == REPLACEMENT_CHARACTER)
            fputs("\xef\xbf\xbd", to);
        else
            fwrite(message, 1, length, to);
    }
}

static const char *start_of_line(const source *file, uint32_t line)
{
    place start = {.line = 1, .column = 1};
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
        if (column >= first &&
            (is_control_code(c) || is_surrogate(c) || c == REPLACEMENT_CHARACTER))
            fputc(c == '\t' ? ' ' : '?', to);
        else if (column >= first)
            fwrite(at, 1, length, to);
        at += length;
    }
    int indent = (int)(where.column > first ? where.column - first : 0) + (first > 1 ? 3 : 0);
    fprintf(to, "%s\n      | %*s^\n", at < end ? "..." : "", indent, "");
}

void write_note(session *s, bool continues, place where, const char *message)
{
    FILE *to = program_of(s)->notes;
    clear_progress(s);
    const source *file = s->current;
    source imported;
    if (where.file) {
        imported = (source){where.file->name, where.file->bytes, .length = where.file->length};
        file = &imported;
    }
    if (where.line > 0) {
        put_escaped(to, file->name);
        fprintf(to, ":%u:%u: ", where.line, where.column);
    } else if (!continues) {
        fputs("sonde: ", to);
    }
    put_escaped(to, message);
    fputc('\n', to);
    if (where.line > 0)
        put_quotation(to, file, where);
}

/* ---- Progress ---- */

void clear_progress(session *s)
{
    program *p = program_of(s);
    if (!p->progress_shown)
        return;
    p->progress_shown = false;
    fputs("\r\033[K", p->notes);
    fflush(p->notes);
}

void write_progress(session *s, uint64_t done, uint64_t total, const char *unit)
{
    program *p = program_of(s);
    if (!p->shows_progress)
        return;
    double now = budget_clock();
    if (now < p->started + progress_delay || now < p->next_progress)
        return;
    p->next_progress = now + progress_interval;
    p->progress_shown = true;
    fprintf(p->notes, "\r%" PRIu64, done);
    if (total > 0)
        fprintf(p->notes, " of %" PRIu64, total);
    fprintf(p->notes, " %s, %.0f s\033[K", unit, now - p->started);
    fflush(p->notes);
}
