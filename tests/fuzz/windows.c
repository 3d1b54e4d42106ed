/* Rows are read through a window. Where its edge falls must make no difference. */
#include "tests/fuzz/fuzz.h"

#include "formats/rows/records.h"
#include "formats/text/scanner.h"

/* The reader's first window, and enough lines for it to be content with that. */
enum { WINDOW_BYTES = 1 << 16, OPENING_LINES = 1200 };

typedef struct {
    pool *pool;
    byte_span file;
    bool streams;
    text account;
} reading;

static void describe(text *out, const datum *d)
{
    text_format(out, "%u:%u %d%d %s=%s [", d->where.line, d->where.column, d->kind, d->quoted,
                d->name ? d->name : "", d->text ? d->text : "");
    for (uint32_t i = 0; i < d->count; i++)
        describe(out, &d->items[i]);
    text_add(out, "]\n");
}

static void read_all(void *argument)
{
    reading *r = argument;
    record_reader *records =
        r->streams ? record_reader_of(r->pool, source_of_span(&r->file))
                   : record_reader_new(r->pool, r->file.bytes, r->file.length, NULL, 0);
    if (r->streams)
        record_reader_start(records, NULL, 0);
    for (const datum *record; (record = record_reader_next(records));)
        describe(&r->account, record);
}

static const char *account_of(trial *t, const text *file, bool streams)
{
    reading r = {t->pool, {file->bytes, file->length}, streams, text_in(t->pool)};
    const failure *f = &t->pool->env->failure;
    if (!env_protect(t->pool->env, read_all, &r))
        text_format(&r.account, "%u:%u %s\n", f->where.line, f->where.column, f->message);
    text_format(&t->log, "%s:\n%s", streams ? "streamed" : "whole", text_string(&r.account));
    return text_string(&r.account);
}

void expect_same_in_any_window(trial *t, piece rows)
{
    const char *newline = memchr(rows.bytes, '\n', rows.length);
    /* A stream is checked by its source. */
    if (!newline || utf8_prefix(rows.bytes, rows.length, true) < rows.length)
        return;
    piece rest = {newline, (size_t)(rows.bytes + rows.length - newline)};
    text file = text_in(t->pool);
    text_add_bytes(&file, rows.bytes, rows.length - rest.length);
    for (int i = 0; i < OPENING_LINES; i++)
        text_add_char(&file, '\n');
    for (size_t before = rng_below(&t->random, rest.length); file.length + before < WINDOW_BYTES;)
        text_add_char(&file, ' ');
    text_add_bytes(&file, rest.bytes, rest.length);
    trial_expect(t, strcmp(account_of(t, &file, false), account_of(t, &file, true)) == 0,
                 "rows read the same from a stream as from memory");
}
