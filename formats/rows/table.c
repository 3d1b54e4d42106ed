#include "formats/rows/table.h"

#include "base/escape.h"

enum {
    MEASURED_LINES = 200,
    GAP = 2,
    WIDEST_LONE_ROW = 100,
};

typedef struct {
    size_t width;
    bool has_number, has_other;
} table_column;

struct table_layout {
    pool *pool;
    text held;
    uint32_t line_count; /* up to MEASURED_LINES */
    vec(table_column) columns;
};

typedef struct {
    const char *start, *end;
} excerpt;

table_layout *table_layout_new(pool *p)
{
    table_layout *t = pool_make(p, table_layout);
    t->pool = p;
    t->held = text_in(p);
    return t;
}

/* The part of `rest` before the delimiter. After the last part, `rest->start` is null. */
static excerpt cut(excerpt *rest, char delimiter)
{
    const char *found = memchr(rest->start, delimiter, (size_t)(rest->end - rest->start));
    excerpt part = {rest->start, found ? found : rest->end};
    rest->start = found ? found + 1 : NULL;
    return part;
}

static bool has_line(excerpt rest)
{
    return rest.start && rest.start < rest.end;
}

/* The main blocks of combining marks and of double-width characters. */
static size_t character_width(uint32_t c)
{
    static const struct {
        uint32_t first, last, width;
    } blocks[] = {
        {0x300, 0x36f, 0},   {0x1100, 0x115f, 2},   {0x200b, 0x200f, 0},   {0x2e80, 0xa4cf, 2},
        {0xac00, 0xd7a3, 2}, {0xf900, 0xfaff, 2},   {0xfe00, 0xfe0f, 0},   {0xff01, 0xff60, 2},
        {0xffe0, 0xffe6, 2}, {0x1f300, 0x1faff, 2}, {0x20000, 0x3ffff, 2},
    };
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks && c >= blocks[i].first; i++)
        if (c <= blocks[i].last)
            return blocks[i].width;
    return 1;
}

static size_t display_width(excerpt s)
{
    size_t width = 0;
    for (uint32_t c; s.start < s.end; width += character_width(c))
        s.start += next_character(s.start, (size_t)(s.end - s.start), &c);
    return width;
}

static bool is_number(excerpt s)
{
    for (const char *at = s.start; at < s.end; at++)
        if ((*at < '0' || *at > '9') && *at != '.' && *at != '/' && (*at != '-' || at > s.start))
            return false;
    return true;
}

static void measure(table_layout *t, excerpt line)
{
    for (uint32_t i = 0; line.start; i++) {
        excerpt s = cut(&line, '\t');
        vec_extend(t->pool, &t->columns, (size_t)i + 1);
        table_column *c = &t->columns.items[i];
        size_t width = display_width(s);
        c->width = width > c->width ? width : c->width;
        bool is_blank = width == 0 || (s.end - s.start == 4 && memcmp(s.start, "none", 4) == 0);
        if (t->line_count > 0 && t->line_count < MEASURED_LINES && !is_blank)
            *(is_number(s) ? &c->has_number : &c->has_other) = true;
    }
}

static void add_padded(text *out, size_t spaces, excerpt s)
{
    for (size_t i = 0; i < spaces; i++)
        text_add_char(out, ' ');
    text_add_bytes(out, s.start, (size_t)(s.end - s.start));
}

static void write_aligned(const table_layout *t, text *out, excerpt line)
{
    size_t owed = 0;
    for (const table_column *c = t->columns.items; line.start; c++) {
        excerpt s = cut(&line, '\t');
        size_t slack = c->width - display_width(s);
        size_t before = c->has_number && !c->has_other ? slack : 0;
        if (s.start < s.end) {
            add_padded(out, owed + before, s);
            owed = slack - before + GAP;
        } else {
            owed += slack + GAP;
        }
    }
    text_add_char(out, '\n');
}

static excerpt held_lines(table_layout *t)
{
    const char *bytes = text_string(&t->held);
    return (excerpt){bytes, bytes + t->held.length};
}

static void write_held(table_layout *t, text *out)
{
    for (excerpt rest = held_lines(t); has_line(rest);)
        write_aligned(t, out, cut(&rest, '\n'));
    t->held.length = 0;
}

static void write_sideways(table_layout *t, text *out)
{
    excerpt rest = held_lines(t);
    excerpt names = cut(&rest, '\n');
    excerpt values = cut(&rest, '\n');
    size_t widest = 0;
    for (excerpt left = names; left.start;) {
        size_t width = display_width(cut(&left, '\t'));
        widest = width > widest ? width : widest;
    }
    while (names.start && values.start) {
        excerpt name = cut(&names, '\t');
        excerpt content = cut(&values, '\t');
        if (content.start == content.end)
            continue;
        add_padded(out, 0, name);
        add_padded(out, widest - display_width(name) + GAP, content);
        text_add_char(out, '\n');
    }
}

void table_layout_add(table_layout *t, text *out, const char *lines, size_t length)
{
    if (length == 0)
        return;
    for (excerpt rest = {lines, lines + length}; has_line(rest);) {
        excerpt line = cut(&rest, '\n');
        measure(t, line);
        if (t->line_count == MEASURED_LINES) {
            write_aligned(t, out, line);
            continue;
        }
        add_padded(&t->held, 0, line);
        text_add_char(&t->held, '\n');
        if (++t->line_count == MEASURED_LINES)
            write_held(t, out);
    }
}

void table_layout_finish(table_layout *t, text *out)
{
    size_t width = 0;
    vec_each (c, &t->columns)
        width += c->width + GAP;
    if (t->line_count == 2 && width > WIDEST_LONE_ROW)
        write_sideways(t, out);
    else
        write_held(t, out);
    t->held.length = t->line_count = t->columns.count = 0;
}
