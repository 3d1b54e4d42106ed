#include "formats/text/scanner.h"

#include "base/escape.h"

static bool is_surrogate_pair(uint32_t high, uint32_t low)
{
    return high >> 10 == 0xd800 >> 10 && low >> 10 == 0xdc00 >> 10;
}

static uint32_t join_surrogates(uint32_t high, uint32_t low)
{
    return 0x10000 + ((high & 0x3ff) << 10 | (low & 0x3ff));
}

static size_t ascii_prefix(const char *bytes, size_t length)
{
    size_t at = 0;
    for (uint64_t word; length - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if (word & UINT64_C(0x8080808080808080))
            break;
    }
    while (at < length && (unsigned char)bytes[at] < 0x80)
        at++;
    return at;
}

size_t utf8_prefix(const char *bytes, size_t length, bool takes_surrogates)
{
    size_t at = 0;
    while ((at += ascii_prefix(bytes + at, length - at)) < length) {
        uint32_t c;
        size_t size =
            (takes_surrogates ? next_character : utf8_decode)(bytes + at, length - at, &c);
        if (size < 2)
            break;
        at += size;
    }
    return at;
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
    s.where = (place){.line = 1, .column = 1};
    return s;
}

scanner scanner_open(env *e, const char *bytes, size_t length, bool takes_surrogates)
{
    size_t valid = utf8_prefix(bytes, length, takes_surrogates);
    scanner s = scanner_of_utf8(bytes, valid);
    if (valid == length)
        return s;
    scanner_skip(&s, valid);
    env_fail_at(e, FAILURE_INPUT, s.where, "the byte 0x%02X is not UTF-8",
                (unsigned char)bytes[valid]);
}

void scanner_skip_line(scanner *s)
{
    for (uint32_t line = s->where.line; s->at < s->end && s->where.line == line;)
        scanner_skip(s, 1);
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
