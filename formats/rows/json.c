#include "formats/rows/json.h"

#include "base/escape.h"
#include "base/sort.h"

enum { LARGE_OBJECT = 32 };

typedef struct {
    scanner *text;
    arena *data;
    const char *expected;
    vec(datum) items; /* of all the lists and objects that are open */
    text string;
} json_reader;

void json_skip_space(scanner *s)
{
    for (;;) {
        char c = scanner_peek(s, 0);
        if (c == ' ' || c == '\t' || is_line_end(c)) {
            scanner_skip(s, 1);
        } else if (!scanner_accept(s, "\xef\xbb\xbf") && !scanner_accept(s, "\xc2\xa0")) {
            return;
        }
    }
}

static bool lacks(json_reader *r, const char *what)
{
    r->expected = what;
    return false;
}

static bool read_string(json_reader *r, const char **bytes, uint32_t *length)
{
    scanner *s = r->text;
    r->string.length = 0;
    while (!scanner_accept(s, "\"")) {
        if (s->at == s->end || is_line_end(*s->at))
            return lacks(r, "the '\"' that ends the string");
        uint32_t c = scanner_take_character(s);
        if (c == '\\' && (!scanner_escape(s, &c) || c > 0x10ffff)) {
            c = (uint32_t)scanner_peek(s, 0);
            if (c != '"' && c != '\\' && c != '/' && c != 'b')
                return lacks(r, "an escape such as \\n; a backslash itself is \\\\");
            scanner_skip(s, 1);
            c = c == 'b' ? '\b' : c;
        }
        add_characters(&r->string, &c, 1);
    }
    *length = (uint32_t)r->string.length;
    *bytes = arena_string(r->data, text_string(&r->string), r->string.length);
    return true;
}

static bool read_word(json_reader *r, datum *d)
{
    scanner *s = r->text;
    const char *start = s->at;
    if (scanner_accept(s, "null")) {
        d->kind = DATUM_NULL;
    } else if (scanner_accept(s, "true") || scanner_accept(s, "false")) {
        d->kind = DATUM_BOOL;
    } else if (scanner_accept(s, "NaN") || scanner_accept(s, "Infinity") ||
               scanner_accept(s, "-Infinity")) {
        d->kind = DATUM_NUMBER; /* as Python writes them; the value is refused, not the file */
    } else if (is_ascii_digit(scanner_peek(s, scanner_peek(s, 0) == '-'))) {
        d->kind = DATUM_NUMBER;
        while (s->at < s->end && *s->at && strchr("0123456789+-.eE", *s->at))
            scanner_skip(s, 1);
    } else {
        return lacks(r, "a JSON value");
    }
    d->length = (uint32_t)(s->at - start);
    d->text = arena_string(r->data, start, d->length);
    return true;
}

static bool read_name(json_reader *r, datum *member)
{
    if (!scanner_accept(r->text, "\""))
        return lacks(r, "a name in double quotes");
    if (!read_string(r, &member->name, &member->name_length))
        return false;
    json_skip_space(r->text);
    return scanner_accept(r->text, ":") || lacks(r, "':'");
}

static int compare_keys(const datum *a, const datum *b)
{
    uint32_t common = a->name_length < b->name_length ? a->name_length : b->name_length;
    int order = memcmp(a->name, b->name, common);
    return order ? order : (a->name_length > b->name_length) - (a->name_length < b->name_length);
}

static int compare_names(const void *a, const void *b, void *context)
{
    (void)context;
    return compare_keys(*(const datum *const *)a, *(const datum *const *)b);
}

static void index_members(arena *data, datum *object)
{
    object->by_name = arena_array(data, const datum *, object->count);
    for (uint32_t i = 0; i < object->count; i++)
        object->by_name[i] = &object->items[i];
    sort_items(data->pool, object->by_name, object->count, sizeof(const datum *), compare_names,
               NULL);
}

static const datum *find_repeated_key(const datum *object)
{
    for (uint32_t i = 1; i < object->count; i++) {
        if (object->by_name && compare_keys(object->by_name[i - 1], object->by_name[i]) == 0)
            return object->by_name[i];
        const datum *member = &object->items[i];
        for (const datum *other = object->items; !object->by_name && other < member; other++)
            if (other->name_length == member->name_length && compare_keys(other, member) == 0)
                return member;
    }
    return NULL;
}

static bool read_value(json_reader *r, datum *d, uint32_t depth);

static bool read_items(json_reader *r, datum *d, uint32_t depth)
{
    const char *closer = d->kind == DATUM_LIST ? "]" : "}";
    uint32_t first = r->items.count;
    if (depth > DATUM_MAX_DEPTH)
        return lacks(r, "a value that nests at most 200 deep");
    for (json_skip_space(r->text); !scanner_accept(r->text, closer); json_skip_space(r->text)) {
        datum item = {0};
        if ((d->kind == DATUM_OBJECT && !read_name(r, &item)) || !read_value(r, &item, depth + 1))
            return false;
        vec_push(r->data->pool, &r->items, item);
        json_skip_space(r->text);
        if (!scanner_accept(r->text, ",") && scanner_peek(r->text, 0) != *closer)
            return lacks(r, d->kind == DATUM_LIST ? "',' or ']'" : "',' or '}'");
    }
    d->count = r->items.count - first;
    if (d->count > 0)
        d->items = arena_copy(r->data, r->items.items + first, d->count * sizeof(datum));
    if (d->kind == DATUM_OBJECT && d->count >= LARGE_OBJECT)
        index_members(r->data, d);
    d->repeated = d->kind == DATUM_OBJECT ? find_repeated_key(d) : NULL;
    for (uint32_t i = 0; i < d->count && !d->repeated; i++)
        d->repeated = d->items[i].repeated;
    r->items.count = first;
    return true;
}

static bool read_value(json_reader *r, datum *d, uint32_t depth)
{
    env_charge(r->data->pool->env, 20);
    json_skip_space(r->text);
    d->where = r->text->where;
    d->text = "";
    char c = scanner_peek(r->text, 0);
    if (c != '"' && c != '[' && c != '{')
        return read_word(r, d);
    scanner_skip(r->text, 1);
    d->kind = c == '"' ? DATUM_STRING : c == '[' ? DATUM_LIST : DATUM_OBJECT;
    return c == '"' ? read_string(r, &d->text, &d->length) : read_items(r, d, depth);
}

const datum *json_read(scanner *s, arena *into, const char **expected)
{
    json_reader r = {.text = s, .data = into, .string = text_in(into->pool)};
    datum whole = {0};
    bool is_read = read_value(&r, &whole, 1);
    vec_free(into->pool, &r.items);
    text_free(&r.string);
    *expected = r.expected;
    return is_read ? arena_copy(into, &whole, sizeof whole) : NULL;
}
