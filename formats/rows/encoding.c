#include "formats/rows/encoding.h"

#include "formats/rows/escape.h"

static bool is_surrogate_pair(uint32_t high, uint32_t low)
{
    return high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10;
}

static uint32_t join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static void convert_utf16(text *out, const unsigned char *bytes, size_t length, bool big_endian)
{
    for (size_t at = 0; at + 1 < length; at += 2) {
        uint32_t c = (uint32_t)bytes[at + !big_endian] << 8 | bytes[at + big_endian];
        if (at + 3 < length) {
            uint32_t low = (uint32_t)bytes[at + 2 + !big_endian] << 8 | bytes[at + 2 + big_endian];
            if (is_surrogate_pair(c, low)) {
                c = join_surrogates(c, low);
                at += 2;
            }
        }
        add_characters(out, &c, 1);
    }
}

static void convert_windows_1252(text *out, const unsigned char *bytes, size_t length)
{
    static const uint16_t from_0x80[] = {
        0x20ac, 0x81,   0x201a, 0x192,  0x201e, 0x2026, 0x2020, 0x2021, 0x2c6,  0x2030, 0x160,
        0x2039, 0x152,  0x8d,   0x17d,  0x8f,   0x90,   0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
        0x2013, 0x2014, 0x2dc,  0x2122, 0x161,  0x203a, 0x153,  0x9d,   0x17e,  0x178,
    };
    for (size_t at = 0; at < length; at++)
        text_add_utf8(out, bytes[at] >> 5 == 0x80 >> 5 ? from_0x80[bytes[at] - 0x80] : bytes[at]);
}

bool is_utf8(const char *bytes, size_t length)
{
    for (size_t at = 0; at < length;) {
        uint32_t c = (unsigned char)bytes[at];
        size_t size = c < 0x80 ? 1 : next_character(bytes + at, length - at, &c);
        if (size == 1 && c >= 0x80)
            return false;
        at += size;
    }
    return true;
}

static encoding encoding_marked(const unsigned char *raw, size_t length)
{
    if (length >= 2 && ((raw[0] == 0xff && raw[1] == 0xfe) || (raw[0] && !raw[1])))
        return ENCODING_UTF16_LITTLE;
    if (length >= 2 && ((raw[0] == 0xfe && raw[1] == 0xff) || (!raw[0] && raw[1])))
        return ENCODING_UTF16_BIG;
    return length >= 3 && !memcmp(raw, "\xef\xbb\xbf", 3) ? ENCODING_UTF8 : ENCODING_UTF8_SO_FAR;
}

/* Without the last character, if that may go on in the next block. */
static size_t whole_characters(encoding e, const unsigned char *raw, size_t length)
{
    if (e == ENCODING_UTF16_LITTLE || e == ENCODING_UTF16_BIG) {
        length -= length % 2;
        bool is_half = length > 0 && raw[length - 1 - (e == ENCODING_UTF16_BIG)] >> 2 == 0xd8 >> 2;
        return is_half ? length - 2 : length;
    }
    for (size_t back = 1; back <= 3 && back <= length && raw[length - back] >= 0x80; back++)
        if (raw[length - back] >= 0xc0)
            return length - back;
    return length;
}

size_t convert_block(text *out, encoding *e, const char *bytes, size_t length, bool is_last)
{
    const unsigned char *raw = (const unsigned char *)bytes;
    if (*e == ENCODING_UNKNOWN)
        *e = encoding_marked(raw, length);
    if (!is_last)
        length = whole_characters(*e, raw, length);
    if (*e == ENCODING_UTF8_SO_FAR && !is_utf8(bytes, length))
        *e = ENCODING_WINDOWS_1252;
    if (*e == ENCODING_WINDOWS_1252)
        convert_windows_1252(out, raw, length);
    else if (*e == ENCODING_UTF16_LITTLE || *e == ENCODING_UTF16_BIG)
        convert_utf16(out, raw, length, *e == ENCODING_UTF16_BIG);
    else if (length > 0)
        text_add_bytes(out, bytes, length);
    return length;
}

void scanner_move(scanner *s, const char *bytes, size_t length)
{
    s->at = bytes;
    s->end = bytes + length;
    while (s->end > s->at && s->end[-1] == '\x1a') /* the end-of-file mark of DOS */
        s->end--;
}

scanner scanner_of_utf8(const char *bytes, size_t length)
{
    scanner s = {0};
    scanner_move(&s, bytes, length);
    while (scanner_accept(&s, "\xef\xbb\xbf"))
        s.had_mark = true;
    s.where = (place){1, 1};
    return s;
}

scanner scanner_open(pool *p, const char *bytes, size_t length)
{
    encoding e = encoding_marked((const unsigned char *)bytes, length);
    if (e == ENCODING_UTF8 || (e == ENCODING_UTF8_SO_FAR && is_utf8(bytes, length)))
        return scanner_of_utf8(bytes, length);
    text converted = text_in(p);
    convert_block(&converted, &e, bytes, length, true);
    return scanner_of_utf8(text_string(&converted), converted.length);
}

bool scanner_accept(scanner *s, const char *expected)
{
    size_t length = 0;
    for (; expected[length]; length++)
        if (scanner_peek(s, length) != expected[length])
            return false;
    scanner_skip(s, length);
    return true;
}

uint32_t scanner_take_character(scanner *s)
{
    uint32_t c = 0;
    if (s->at < s->end)
        scanner_skip(s, next_character(s->at, (size_t)(s->end - s->at), &c));
    return c;
}

bool scanner_digits(scanner *s, uint32_t base, uint32_t least, uint32_t most, uint32_t *result)
{
    uint32_t count = 0, n = 0;
    for (; count < most; count++) {
        char c = ascii_lower(scanner_peek(s, count));
        if (!is_ascii_digit(c) && (base != 16 || c < 'a' || c > 'f'))
            break;
        n = n * base + (uint32_t)(is_ascii_digit(c) ? c - '0' : c - 'a' + 10);
    }
    if (count < least)
        return false;
    scanner_skip(s, count);
    *result = n;
    return true;
}

static bool read_code(scanner *s, uint32_t *c)
{
    if (scanner_accept(s, "u{") || scanner_accept(s, "x{"))
        return scanner_digits(s, 16, 1, 6, c) && scanner_accept(s, "}");
    if (scanner_accept(s, "x"))
        return scanner_digits(s, 16, 2, 2, c);
    if (!scanner_accept(s, "u") || !scanner_digits(s, 16, 4, 4, c))
        return false;
    scanner further = *s;
    uint32_t low;
    if (scanner_accept(&further, "\\u") && scanner_digits(&further, 16, 4, 4, &low) &&
        is_surrogate_pair(*c, low)) {
        *c = join_surrogates(*c, low);
        *s = further;
    }
    return true;
}

bool scanner_escape(scanner *s, uint32_t *code_point)
{
    static const char letters[] = "ntrfv", meanings[] = "\n\t\r\f\v";
    const char *letter = memchr(letters, scanner_peek(s, 0), sizeof letters - 1);
    scanner after = *s;
    if (letter) {
        *code_point = (uint32_t)meanings[letter - letters];
        scanner_skip(&after, 1);
    } else if (!read_code(&after, code_point)) {
        return false;
    }
    *s = after;
    return true;
}
