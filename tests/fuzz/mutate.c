/* Edits that keep the shape of a text, in any of sonde's languages. */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>

typedef enum { NUMBER, WORD, OPERATOR, OPENING, PUNCTUATION } byte_class;

static byte_class class_of(char c)
{
    if (isdigit((unsigned char)c))
        return NUMBER;
    if (isalpha((unsigned char)c) || c == '_' || (unsigned char)c >= 0x80)
        return WORD;
    if (c && strchr("<>=!+-*/", c))
        return OPERATOR;
    return c && strchr("([{", c) ? OPENING : PUNCTUATION;
}

/* Whether the byte at `at` continues the token before it. SMT-LIB has words such as `str.in_re`. */
static bool continues(const char *at, const char *end)
{
    byte_class before = class_of(at[-1]), here = class_of(*at);
    if (*at == '.' || *at == '-')
        return before == WORD && at + 1 < end && class_of(at[1]) == WORD;
    return before == here ? here <= OPERATOR : before == WORD && here == NUMBER;
}

/* A token; for an opening bracket, all up to the one that closes it. */
static piece random_token(rng *r, piece from)
{
    const char *end = from.bytes + from.length;
    const char *start = from.bytes + rng_below(r, from.length);
    while (start > from.bytes && continues(start, end))
        start--;
    const char *at = start + 1;
    for (int depth = class_of(*start) == OPENING; depth > 0 && at < end; at++)
        depth += (class_of(*at) == OPENING) - (*at && strchr(")]}", *at));
    while (at < end && (continues(at, end) || (at > start + 1 && at[-1] == '.')))
        at++;
    return (piece){start, (size_t)(at - start)};
}

/* Tries for a token of the class, or else for any but punctuation. */
static piece random_token_like(rng *r, piece from, byte_class wanted)
{
    enum { TRIES = 30 };
    piece token = random_token(r, from);
    for (int i = 0; i < TRIES; i++) {
        byte_class found = class_of(*token.bytes);
        if (wanted == PUNCTUATION ? found != PUNCTUATION : found == wanted)
            break;
        token = random_token(r, from);
    }
    return token;
}

static piece random_line(rng *r, piece from)
{
    const char *end = from.bytes + from.length;
    const char *start = from.bytes + rng_below(r, from.length);
    const char *newline = memchr(start, '\n', (size_t)(end - start));
    while (start > from.bytes && start[-1] != '\n')
        start--;
    return (piece){start, (size_t)((newline ? newline + 1 : end) - start)};
}

static piece random_number(rng *r)
{
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "7",
                                          "10",
                                          "64",
                                          "255",
                                          "9999",
                                          "65536",
                                          "196607",
                                          "1000000",
                                          "2147483647",
                                          "2147483648",
                                          "4294967295",
                                          "4294967296",
                                          "4611686018427387904",
                                          "9223372036854775807",
                                          "9223372036854775808",
                                          "18446744073709551616",
                                          "340282366920938463463374607431768211457"};
    const char *number = numbers[rng_below(r, rng_flip(r) ? 6 : sizeof numbers / sizeof *numbers)];
    return (piece){number, strlen(number)};
}

void mutate(rng *r, piece original, piece donor, text *out)
{
    if (original.length == 0 || donor.length == 0) {
        text_add_bytes(out, original.length ? original.bytes : donor.bytes,
                       original.length + donor.length);
        return;
    }
    uint64_t edit = rng_below(r, 16);
    piece cut = edit < 5 ? random_line(r, original) : random_token_like(r, original, PUNCTUATION);
    byte_class class = class_of(*cut.bytes);
    piece added = edit < 5                         ? random_line(r, donor)
                  : class == NUMBER && rng_flip(r) ? random_number(r)
                  : edit < 13                      ? random_token_like(r, donor, class)
                                                   : random_token_like(r, donor, PUNCTUATION);
    bool deletes = edit < 2 || edit == 5;
    bool inserts = edit == 2 || edit == 3 || edit == 15;

    text_add_bytes(out, original.bytes, (size_t)(cut.bytes - original.bytes));
    uint64_t copies = deletes ? 0 : inserts && rng_below(r, 16) == 0 ? rng_below(r, 300) : 1;
    for (; copies > 0; copies--) {
        text_add_bytes(out, added.bytes, added.length);
        if (edit == 15)
            text_add_char(out, ' ');
    }
    const char *rest = inserts ? cut.bytes : cut.bytes + cut.length;
    text_add_bytes(out, rest, (size_t)(original.bytes + original.length - rest));
}
