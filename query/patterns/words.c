#include "query/patterns/words.h"

enum { MAX_SHOWN_BYTES = 40, MAX_NAMED_PARTS = 8, MAX_LISTED_MARKS = 8 };

typedef struct {
    uint32_t parts[MAX_NAMED_PARTS]; /* as in regex.h */
    uint32_t count;
    const char *syntax, *noun; /* either may be null */
} named_class;

static const named_class named_classes[] = {
    {{'0', '9' + 1}, 2, "\\d", "digit"},
    {{'A', 'Z' + 1}, 2, NULL, "capital letter"},
    {{'a', 'z' + 1}, 2, NULL, "lower-case letter"},
    {{'A', 'Z' + 1, 'a', 'z' + 1}, 4, NULL, "letter"},
    {{'0', '9' + 1, 'a', 'f' + 1}, 4, NULL, "hex digit"},
    {{'0', '9' + 1, 'A', 'F' + 1}, 4, NULL, "hex digit"},
    {{'0', '9' + 1, 'A', 'F' + 1, 'a', 'f' + 1}, 6, NULL, "hex digit"},
    {{'0', '9' + 1, 'A', 'Z' + 1, '_', '_' + 1, 'a', 'z' + 1}, 8, "\\w", NULL},
    {{'\t', '\r' + 1, ' ', ' ' + 1}, 4, "\\s", "space"},
    {{0, '\t', '\r' + 1, ' ', ' ' + 1, MAX_CODE_POINT + 1}, 6, "\\S", NULL},
    {{0, '\n', '\n' + 1, MAX_CODE_POINT + 1}, 4, ".", "character"},
    {{0, MAX_CODE_POINT + 1}, 2, ".", "character"},
};

static named_class name_of(const pattern_node *n)
{
    for (size_t i = 0; i < sizeof named_classes / sizeof *named_classes; i++) {
        const named_class *known = &named_classes[i];
        if (known->count == n->set.count &&
            memcmp(known->parts, n->set.items, known->count * sizeof *known->parts) == 0)
            return *known;
    }
    return (named_class){0};
}

const char *class_noun(const pattern_node *n)
{
    return name_of(n).noun;
}

bool is_any_run(const pattern_node *n)
{
    if (n->kind != PATTERN_REPEAT || n->least > 0 || n->most != REGEX_UNBOUNDED)
        return false;
    const char *syntax = name_of(n->children.items[0]).syntax;
    return syntax && strcmp(syntax, ".") == 0;
}

bool is_visible_character(uint32_t c)
{
    return (c >= ' ' && c <= '~') || (c > 0xa0 && c < 0x2000) || (c > 0x2070 && c < 0xd7a4) ||
           (c >= 0x10000 && c < 0x1fffe);
}

static bool is_alphanumeric(uint32_t c)
{
    return (c >= '0' && c <= '9') || (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z');
}

static void write_character(text *out, uint32_t c, const char *escaped)
{
    if (!is_visible_character(c)) {
        text_format(out, "\\u{%x}", c);
        return;
    }
    if (c <= '~' && strchr(escaped, (int)c))
        text_add_char(out, '\\');
    text_add_utf8(out, c);
}

typedef struct {
    text *out;
    size_t end; /* once the text is this long, nothing more is added */
    bool is_cut;
} pattern_writer;

static bool has_room(pattern_writer *w)
{
    if (!w->is_cut && w->out->length >= w->end) {
        text_add(w->out, "...");
        w->is_cut = true;
    }
    return !w->is_cut;
}

static void add(pattern_writer *w, const char *piece)
{
    if (!w->is_cut)
        text_add(w->out, piece);
}

/* A few marks are written out, since nobody knows what lies between `#` and `%`. */
static void write_range(pattern_writer *w, uint32_t first, uint32_t last)
{
    bool are_marks = first >= ' ' && last <= '~' && last - first < MAX_LISTED_MARKS &&
                     !(is_alphanumeric(first) && is_alphanumeric(last));
    for (uint32_t c = first; c <= last; c++) {
        if (c > first && c < last && !are_marks) {
            add(w, "-");
            c = last;
        }
        write_character(w->out, c, "\\]^-");
    }
}

static void write_class(pattern_writer *w, const pattern_node *n)
{
    if (name_of(n).syntax) {
        add(w, name_of(n).syntax);
        return;
    }
    bool is_negated = n->set.items[0] == 0 && pattern_class_has(n, MAX_CODE_POINT);
    add(w, is_negated ? "[^" : "[");
    for (uint32_t i = is_negated; i + 1 < n->set.count && has_room(w); i += 2) {
        if (!is_negated && n->set.count > 2 && is_rare_case_variant(n, i))
            continue;
        write_range(w, n->set.items[i], n->set.items[i + 1] - 1);
    }
    add(w, "]");
}

static void write_node(pattern_writer *w, const pattern_node *n);

static void write_grouped(pattern_writer *w, const pattern_node *n, bool needs_group)
{
    add(w, needs_group ? "(" : "");
    write_node(w, n);
    add(w, needs_group ? ")" : "");
}

static void write_repeat(pattern_writer *w, const pattern_node *n)
{
    const pattern_node *body = n->children.items[0];
    write_grouped(w, body, body->kind != PATTERN_CLASS && body->word.count != 1);
    if (w->is_cut)
        return;
    if (n->most == REGEX_UNBOUNDED && n->least <= 1)
        add(w, n->least == 0 ? "*" : "+");
    else if (n->least == 0 && n->most == 1)
        add(w, "?");
    else if (n->most == REGEX_UNBOUNDED)
        text_format(w->out, "{%u,}", n->least);
    else if (n->least == n->most)
        text_format(w->out, "{%u}", n->least);
    else
        text_format(w->out, "{%u,%u}", n->least, n->most);
}

/* Without the `.*` that the reader puts at the end of a look-ahead. */
static void write_members(pattern_writer *w, const pattern_node *n, bool is_open_ended)
{
    if (n->kind != PATTERN_SEQUENCE && n->kind != PATTERN_CHOICE) {
        write_node(w, n);
        return;
    }
    for (uint32_t i = 0; i < n->children.count && has_room(w); i++) {
        const pattern_node *member = n->children.items[i];
        if (n->kind == PATTERN_CHOICE) {
            add(w, i > 0 ? "|" : "");
            write_members(w, member, is_open_ended);
        } else if (!is_open_ended || i + 1 < n->children.count || !is_any_run(member)) {
            write_grouped(w, member, member->kind == PATTERN_CHOICE);
        }
    }
}

/* The reader puts "any characters" before a look-behind, and after a look-ahead. */
static bool is_look_behind_body(const pattern_node *n)
{
    return n->kind == PATTERN_SEQUENCE && is_any_run(n->children.items[0]) &&
           pattern_is_length(n->children.items[0]) && !is_any_run(vec_last(&n->children));
}

static void write_condition(pattern_writer *w, const pattern_node *n)
{
    bool is_negative = n->kind == PATTERN_NONE_OF;
    const pattern_node *sought = is_negative ? n->children.items[0] : n;
    if (is_look_behind_body(sought)) {
        add(w, is_negative ? "(?<!" : "(?<=");
        for (uint32_t i = 1; i < sought->children.count; i++)
            write_grouped(w, sought->children.items[i],
                          sought->children.items[i]->kind == PATTERN_CHOICE);
    } else {
        add(w, is_negative ? "(?!" : "(?=");
        write_members(w, sought, true);
    }
    add(w, ")");
}

static void write_node(pattern_writer *w, const pattern_node *n)
{
    if (!has_room(w))
        return;
    switch (n->kind) {
    case PATTERN_CLASS:
        write_class(w, n);
        break;
    case PATTERN_WORD:
        for (uint32_t i = 0; i < n->word.count && has_room(w); i++)
            write_character(w->out, n->word.items[i], "\\.*+?()[]{}|^$");
        break;
    case PATTERN_SEQUENCE:
    case PATTERN_CHOICE:
        write_members(w, n, false);
        break;
    case PATTERN_REPEAT:
        write_repeat(w, n);
        break;
    case PATTERN_ALL_OF:
        for (uint32_t i = 0; i + 1 < n->children.count && has_room(w); i++)
            write_condition(w, n->children.items[i]);
        write_node(w, vec_last(&n->children));
        break;
    case PATTERN_NONE_OF:
        write_condition(w, n);
        break;
    default:
        add(w, "...");
    }
}

void write_pattern(text *out, const pattern_node *n)
{
    write_node(&(pattern_writer){.out = out, .end = out->length + MAX_SHOWN_BYTES}, n);
}

void write_look_ahead(text *out, const pattern_node *n)
{
    write_condition(&(pattern_writer){.out = out, .end = out->length + MAX_SHOWN_BYTES}, n);
}

void write_quoted_characters(text *out, const uint32_t *chars, uint32_t count)
{
    pattern_writer w = {.out = out, .end = out->length + MAX_SHOWN_BYTES};
    text_add_char(out, '\'');
    for (uint32_t i = 0; i < count && has_room(&w); i++)
        write_character(out, chars[i], "");
    text_add_char(out, '\'');
}
