#include "cli/encoding.h"

#include "formats/text/common.h"
#include "formats/text/scanner.h"

#include <errno.h>

enum { LONGEST_CHARACTER = 4, ROOM_PER_BYTE = 4, SPARE_ROOM = 64 };

/* What the first bytes of a file may declare. Of two that start alike, the longer comes first. */
static const struct {
    const char *bytes;
    size_t length;
    const char *encoding, *refusal;
} signatures[] = {
    {"\xef\xbb\xbf", 3, NULL, NULL},
    {"\xff\xfe\0\0", 4, "UTF-32LE", NULL},
    {"\0\0\xfe\xff", 4, "UTF-32BE", NULL},
    {"\xff\xfe", 2, "UTF-16LE", NULL},
    {"\xfe\xff", 2, "UTF-16BE", NULL},
    {"PK\3\4", 4, NULL, "is a workbook or an archive; if it has rows, save them as CSV"},
    {"\xd0\xcf\x11\xe0", 4, NULL, "is a workbook or a document; if it has rows, save them as CSV"},
    {"\x1f\x8b", 2, NULL, "is compressed; unpack it first"},
};

static iconv_t open_converter(env *e, const char *name)
{
    iconv_t converter = iconv_open("UTF-8", name);
    if ((intptr_t)converter == -1)
        env_fail(e, FAILURE_INPUT, "cannot read the encoding '%s'; 'iconv -l' lists the names",
                 name);
    return converter;
}

void require_encoding(env *e, const char *name)
{
    /* To `iconv`, no name means the locale's, and a suffix such as //IGNORE drops bytes. */
    if (!*name || strchr(name, '/'))
        env_fail(e, FAILURE_INPUT,
                 "expected a name such as windows-1252 after --encoding, found '%s'", name);
    iconv_close(open_converter(e, name));
}

/* False if it takes more bytes to tell. */
static bool read_signature(transcoder *t, bool is_last)
{
    for (size_t i = 0; i < COUNT_OF(signatures) && !t->has_mark; i++) {
        bool is_whole = t->raw.length >= signatures[i].length;
        size_t known = is_whole ? signatures[i].length : t->raw.length;
        if (memcmp(text_string(&t->raw), signatures[i].bytes, known) != 0 || (!is_whole && is_last))
            continue;
        if (!is_whole)
            return false;
        if (signatures[i].refusal)
            env_fail(t->raw.pool->env, FAILURE_INPUT, "%s %s", t->file, signatures[i].refusal);
        t->encoding = signatures[i].encoding;
        t->has_mark = true;
    }
    return true;
}

static void start(transcoder *t)
{
    t->has_started = true;
    if (t->encoding) {
        t->converter = open_converter(t->raw.pool->env, t->encoding);
        t->has_converter = true;
    } else if (t->raw.length >= 2 && memchr(t->raw.bytes, '\0', 2)) {
        refuse(&t->raw, t->where,
               "the file has zero bytes; if it is UTF-16 without a byte-order mark, pass "
               "--encoding %s",
               t->raw.bytes[0] ? "utf-16le" : "utf-16be");
    }
}

/* These two return how many bytes they took, and whether the next can never be decoded. */
static size_t copy_utf8(const transcoder *t, text *out, bool *is_stuck)
{
    size_t taken = utf8_prefix(t->raw.bytes, t->raw.length, t->takes_surrogates);
    text_add_bytes(out, t->raw.bytes, taken);
    size_t left = t->raw.length - taken;
    *is_stuck = left >= LONGEST_CHARACTER;
    for (size_t i = 1; i < left && !*is_stuck; i++)
        *is_stuck = ((unsigned char)t->raw.bytes[taken + i] & 0xc0) != 0x80;
    return taken;
}

static size_t convert(const transcoder *t, text *out, bool is_last, bool *is_stuck)
{
    char *from = t->raw.bytes;
    size_t left = t->raw.length;
    int error;
    do {
        text_grow(out, ROOM_PER_BYTE * left + SPARE_ROOM);
        char *to = out->bytes + out->length;
        size_t room = out->capacity - out->length - 1;
        error = iconv(t->converter, &from, &left, &to, &room) == (size_t)-1 ? errno : 0;
        /* Some encodings hold a letter back, in case an accent follows. */
        if (error == 0 && is_last && iconv(t->converter, NULL, NULL, &to, &room) == (size_t)-1)
            error = errno;
        out->length = (size_t)(to - out->bytes);
    } while (error == E2BIG);
    *is_stuck = error == EILSEQ;
    return t->raw.length - left;
}

static uint32_t count_bytes(const char *bytes, const char *end, char wanted)
{
    uint32_t count = 0;
    for (; (bytes = memchr(bytes, wanted, (size_t)(end - bytes))) != NULL; bytes++)
        count++;
    return count;
}

/* Every byte of a script passes here, so whole lines are counted with `memchr`. */
static void advance_place(transcoder *t, const char *bytes, const char *end)
{
    bool ends_with_return = end[-1] == '\r';
    if (t->follows_return && *bytes == '\n')
        bytes++;
    t->follows_return = ends_with_return;
    const char *last_line = end;
    uint32_t columns = 0;
    for (; last_line > bytes && !is_line_end(last_line[-1]); last_line--)
        columns += ((unsigned char)last_line[-1] & 0xc0) != 0x80;
    t->where.column = (last_line > bytes ? 1 : t->where.column) + columns;
    t->where.line += count_bytes(bytes, end, '\n');
    for (; (bytes = memchr(bytes, '\r', (size_t)(end - bytes))) != NULL; bytes++)
        t->where.line += bytes + 1 == end || bytes[1] != '\n';
}

void transcoder_refuse(const transcoder *t)
{
    unsigned byte = (unsigned char)t->raw.bytes[0];
    const char *encoding = t->encoding ? t->encoding : "UTF-8";
    place where = t->where;
    if (t->has_mark && where.line == 1)
        where.column--;
    if (t->has_mark)
        refuse(&t->raw, where,
               "the byte 0x%02X is not %s, which the file's byte-order mark declares; "
               "mend the byte, or remove the mark and pass --encoding",
               byte, encoding);
    refuse(&t->raw, where,
           "the byte 0x%02X is not %s; save the file as UTF-8, or name its encoding with %s", byte,
           encoding, t->encoding ? "--encoding" : "a flag such as --encoding windows-1252");
}

bool transcode(transcoder *t, text *out, bool is_last)
{
    if (!t->has_started) {
        if (!read_signature(t, is_last))
            return true;
        start(t);
    }
    size_t before = out->length;
    bool is_stuck;
    size_t taken =
        t->has_converter ? convert(t, out, is_last, &is_stuck) : copy_utf8(t, out, &is_stuck);
    t->raw.length -= taken;
    memmove(t->raw.bytes, t->raw.bytes + taken, t->raw.length);
    if (out->length > before)
        advance_place(t, out->bytes + before, out->bytes + out->length);
    return out->length > before || t->raw.length == 0 || !(is_stuck || is_last);
}

void transcoder_close(transcoder *t)
{
    if (t->has_converter)
        iconv_close(t->converter);
    t->has_converter = false;
}
