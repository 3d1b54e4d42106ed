#include "formats/schema/uri.h"

#include "formats/text/scanner.h"

static size_t scheme_length(const char *uri)
{
    size_t length = strcspn(uri, ":/?#");
    return length > 0 && uri[length] == ':' ? length + 1 : 0;
}

size_t uri_origin_length(const char *uri)
{
    size_t length = scheme_length(uri);
    if (uri[length] == '/' && uri[length + 1] == '/')
        length += 2 + strcspn(uri + length + 2, "/?#");
    return length;
}

/* For a `..`, in a path that starts at `root` and ends with a slash. False if it must stay. */
static bool leave_folder(text *out, size_t root)
{
    if (out->length == root)
        return false;
    if (out->length == root + 1)
        return true;
    size_t start = out->length - 1;
    while (start > root && out->bytes[start - 1] != '/')
        start--;
    if (out->length - start == 3 && memcmp(out->bytes + start, "../", 3) == 0)
        return false;
    out->length = start;
    return true;
}

static void add_segments(text *out, size_t root, const char *path, size_t length)
{
    for (size_t at = 0, size; at < length; at += size) {
        size_t name = strcspn(path + at, "/#");
        size = name + (path[at + name] == '/');
        bool is_here = name == 1 && path[at] == '.';
        bool is_up = name == 2 && path[at] == '.' && path[at + 1] == '.';
        if (!is_here && !(is_up && leave_folder(out, root)))
            text_add_bytes(out, path + at, size);
    }
}

static size_t folder_length(const char *uri)
{
    size_t length = strcspn(uri, "?");
    while (length > 0 && uri[length - 1] != '/')
        length--;
    return length;
}

void uri_resolve(text *out, const char *base, const char *reference)
{
    size_t length = strcspn(reference, "#");
    size_t origin = uri_origin_length(reference);
    if (length == 0 || *reference == '?') {
        text_add_bytes(out, base, strcspn(base, length == 0 ? "#" : "?"));
        text_add_bytes(out, reference, length);
        return;
    }
    size_t base_origin = uri_origin_length(base);
    if (scheme_length(reference) == 0)
        text_add_bytes(out, base, origin > 0 ? scheme_length(base) : base_origin);
    text_add_bytes(out, reference, origin);
    size_t root = out->length;
    if (origin == 0 && *reference != '/') {
        if (base_origin > scheme_length(base) && base[base_origin] != '/')
            text_add_char(out, '/');
        text_add_bytes(out, base + base_origin, folder_length(base + base_origin));
    }
    add_segments(out, root, reference + origin, length - origin);
}

bool uri_relative_path(text *out, const char *from, const char *to)
{
    size_t origin = uri_origin_length(from);
    if (origin != uri_origin_length(to) || strncmp(from, to, origin) != 0 ||
        (from[origin] == '/') != (to[origin] == '/') || (origin > 0 && to[origin] != '/'))
        return false;
    size_t shared = origin;
    for (size_t i = origin; from[i] && from[i] == to[i]; i++) {
        if (from[i] == '/')
            shared = i + 1;
    }
    for (const char *c = from + shared; *c; c++) {
        if (*c == '/')
            text_add(out, "../");
    }
    uri_decode(out, to + shared, strlen(to + shared));
    return true;
}

void uri_decode(text *out, const char *bytes, size_t length)
{
    for (scanner s = {.at = bytes, .end = bytes + length}; s.at < s.end;) {
        uint32_t byte = (unsigned char)*s.at++;
        uint32_t escaped;
        if (byte == '%' && scanner_digits(&s, 16, 2, 2, &escaped))
            byte = escaped;
        text_add_char(out, (char)byte);
    }
}

void pointer_add_step(text *out, const char *name, size_t length)
{
    text_add_char(out, '/');
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '~' || name[i] == '/')
            text_add(out, name[i] == '~' ? "~0" : "~1");
        else if ((unsigned char)name[i] < ' ')
            text_format(out, "%%%02X", (unsigned)name[i]);
        else
            text_add_char(out, name[i]);
    }
}

void pointer_decode_step(text *out, const char *step, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (step[i] == '~' && i + 1 < length && (step[i + 1] == '0' || step[i + 1] == '1'))
            text_add_char(out, step[++i] == '0' ? '~' : '/');
        else
            text_add_char(out, step[i]);
    }
}
