#include "formats/rows/records.h"

#include "formats/rows/csv.h"
#include "formats/rows/json.h"
#include "formats/text/common.h"

#include <inttypes.h>

/* What changes between JSON records. It is copied, since a record may have to be read again. */
typedef struct {
    bool in_array;
    line_tally comments;
} json_progress;

struct record_reader {
    pool *pool;
    text_window window;
    skipped_lines skipped;
    bool is_json, in_array, passes_inner_repeats, takes_any_value;
    arena data; /* of the current JSON record */
    csv_reader csv;
};

/* Comments and Markdown fences may stand between records. */
static void skip_comments(scanner *s, line_tally *comments)
{
    for (json_skip_space(s); s->at < s->end; json_skip_space(s)) {
        if (*s->at != '#' && *s->at != '`' && (*s->at != '/' || scanner_peek(s, 1) != '/'))
            return;
        tally_line(comments, s->where.line);
        scanner_skip_line(s);
    }
}

/* Whether the line starts an array or object, or is one JSON value and nothing else. */
static bool starts_json_value(record_reader *r, scanner s)
{
    const char *expected;
    if (scanner_peek(&s, 0) == '[' || scanner_peek(&s, 0) == '{')
        return true;
    if (!json_read(&s, &r->data, &expected))
        return false;
    while (scanner_accept(&s, " ") || scanner_accept(&s, "\t"))
        continue;
    return s.at == s.end || is_line_end(*s.at);
}

static bool has_whole_line(const text_window *w, scanner s)
{
    while (s.at < s.end && !is_line_end(*s.at))
        s.at++;
    return s.at < s.end || w->is_whole;
}

/* Settles the format, and reads a CSV file's header. False if that takes more text. */
static bool read_opening(record_reader *r)
{
    scanner start = r->window.text;
    line_tally comments = {0};
    skip_comments(&start, &comments);
    if (r->takes_any_value) {
        if (!has_whole_line(&r->window, start))
            return false;
        r->is_json = starts_json_value(r, start);
        if (r->is_json)
            return true;
    }
    bool is_array = scanner_accept(&start, "[");
    skip_comments(&start, &comments);
    char first = scanner_peek(&start, 0);
    bool is_empty = start.at == start.end && comments.count == 0;
    r->is_json = first == '{' || (is_array && first == ']') || is_empty;
    if (first == '{')
        return true;
    if (r->window.is_prompt) { /* the form of CSV is told from a whole block */
        r->window.is_prompt = false;
        if (r->window.bytes.length < WINDOW_BLOCK && !r->window.is_whole)
            return false;
    }
    return !window_may_cut(&r->window, &start) && (r->is_json || csv_read_opening(&r->csv));
}

record_reader *record_reader_of(pool *p, byte_source source)
{
    record_reader *r = pool_make(p, record_reader);
    *r = (record_reader){.pool = p,
                         .window = {.source = source, .bytes = text_in(p), .start = {1, 1, NULL}},
                         .data = arena_in(p),
                         .csv = {.pool = p,
                                 .window = &r->window,
                                 .skipped = &r->skipped,
                                 .data = arena_in(p),
                                 .cell_text = text_in(p)}};
    return r;
}

void record_reader_take_any_value(record_reader *r)
{
    r->takes_any_value = true;
}

void record_reader_start(record_reader *r, const char *const *expected, uint32_t expected_count)
{
    csv_expect(&r->csv, expected, expected_count);
    r->window.is_prompt = true;
    do
        window_widen(&r->window);
    while (!read_opening(r));
}

record_reader *record_reader_new(pool *p, const char *bytes, size_t length,
                                 const char *const *expected, uint32_t expected_count)
{
    record_reader *r = record_reader_of(p, (byte_source){0});
    r->window.text = scanner_open(p->env, length ? bytes : "", length, true);
    r->window.is_whole = true;
    csv_expect(&r->csv, expected, expected_count);
    read_opening(r);
    return r;
}

byte_span record_reader_window(const record_reader *r, place *start)
{
    *start = r->window.start;
    return (byte_span){r->window.bytes.bytes, r->window.bytes.length};
}

const datum *record_reader_header(const record_reader *r)
{
    return r->is_json ? NULL : &r->csv.header;
}

void record_reader_keep_empty_rows(record_reader *r, empty_row_policy which)
{
    r->csv.keeps = which;
}

void record_reader_pass_inner_repeats(record_reader *r)
{
    r->passes_inner_repeats = true;
}

static const datum *read_any_value(record_reader *r, scanner *s, const char **expected)
{
    arena_clear(&r->data);
    *expected = NULL;
    const datum *given = s->at < s->end ? json_read(s, &r->data, expected) : NULL;
    bool may_be_cut =
        given && given->kind == DATUM_NUMBER && s->at == s->end && !r->window.is_whole;
    return may_be_cut ? NULL : given;
}

/* Null at the end, or after a fault, for which it says what was expected. */
static const datum *read_json(record_reader *r, scanner *s, json_progress *p, const char **expected)
{
    skip_comments(s, &p->comments);
    if (scanner_accept(s, ","))
        skip_comments(s, &p->comments);
    if (r->takes_any_value)
        return read_any_value(r, s, expected);
    while (scanner_accept(s, p->in_array ? "]" : "[")) {
        p->in_array = !p->in_array;
        skip_comments(s, &p->comments);
    }
    arena_clear(&r->data);
    *expected = s->at == s->end && !p->in_array ? NULL : "a row as a JSON object";
    return scanner_peek(s, 0) == '{' ? json_read(s, &r->data, expected) : NULL;
}

static void check_repeats(const record_reader *r, const datum *record)
{
    bool is_own = false;
    for (uint32_t i = 0; record->repeated && i < record->count; i++)
        is_own |= record->repeated == &record->items[i];
    if (is_own || (record->repeated && !r->passes_inner_repeats))
        refuse(r, record->repeated->where, "this object has the key '%s' twice",
               record->repeated->name);
}

static const datum *next_json(record_reader *r)
{
    for (;; window_slide(&r->window)) {
        scanner s = r->window.text;
        json_progress progress = {r->in_array, r->skipped.comments};
        const char *expected;
        const datum *record = read_json(r, &s, &progress, &expected);
        if (!record && window_may_cut(&r->window, &s))
            continue;
        if (!record && expected)
            refuse(r, s.where, "expected %s%s", expected,
                   s.at == s.end ? ", but the file ends" : "");
        if (record)
            check_repeats(r, record);
        r->window.text = s;
        r->in_array = progress.in_array;
        r->skipped.comments = progress.comments;
        return record;
    }
}

const datum *record_reader_next(record_reader *r)
{
    return r->is_json ? next_json(r) : csv_next_row(&r->csv);
}

static void describe_tally(text *out, line_tally t, const char *what)
{
    if (t.count > 0)
        text_format(out, "%s%" PRIu64 " %s%s (%sline %u)", out->length > 0 ? ", " : "", t.count,
                    what, t.count == 1 ? "" : "s", t.count == 1 ? "" : "the first on ", t.first);
}

const char *record_reader_skipped(const record_reader *r, pool *p)
{
    text out = text_in(p);
    describe_tally(&out, r->skipped.titles, "title line");
    describe_tally(&out, r->skipped.comments, "comment");
    describe_tally(&out, r->skipped.empty_rows, "empty row");
    describe_tally(&out, r->skipped.unnamed_cells, "unheaded cell");
    return out.length > 0 ? text_string(&out) : NULL;
}
