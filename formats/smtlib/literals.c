/* Numerals, decimals, bit-vectors, strings with their escapes, and indices. */
#include "formats/smtlib/literals.h"

#include "base/num_bits.h"
#include "terms/bits_names.h"
#include "terms/build.h"
#include "terms/strings.h"

term read_numeral(smtlib_reader *r)
{
    enum { SAFE_DIGITS = 18 };
    const smtlib_token *token = &r->lexer.token;
    sort whole = r->real_numerals ? SORT_REAL : SORT_INT;
    int64_t small = 0;
    uint32_t i = 0;
    for (; i < token->length && i < SAFE_DIGITS && (unsigned)(token->bytes[i] - '0') <= 9; i++)
        small = 10 * small + (token->bytes[i] - '0');
    if (i == token->length && i > 0)
        return term_number(r->terms, whole, num_of(small));

    const char *point = memchr(token->bytes, '.', token->length);
    bool ends_at_point = point && point + 1 == token->bytes + token->length;
    num n;
    if (memchr(token->bytes, '/', token->length) ||
        !num_parse(&r->temporary, token->bytes, token->length - ends_at_point, &n))
        return NO_TERM;
    return term_number(r->terms, point ? SORT_REAL : whole, n);
}

/* Reads at most `most` hexadecimal digits, and returns how many there were. */
static size_t read_hex(const char *at, const char *end, size_t most, uint32_t *result)
{
    size_t count = 0;
    for (*result = 0; count < most && at + count < end; count++) {
        unsigned digit = (unsigned)(at[count] - '0');
        unsigned letter = (unsigned)((at[count] | ' ') - 'a');
        if (digit > 9 && letter > 5)
            break;
        *result = *result << 4 | (digit <= 9 ? digit : letter + 10);
    }
    return count;
}

term read_bits_literal(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    const char *expected = "a bit-vector such as #b101 or #x1f";
    if (token->length < 3 || (token->bytes[1] != 'x' && token->bytes[1] != 'b'))
        lex_unexpected(&r->lexer, expected);
    uint32_t step = token->bytes[1] == 'x' ? 4 : 1;
    uint32_t width = checked_bits_width(r->env, token->where, (uint64_t)step * (token->length - 2));
    uint32_t count = width / 64 + 1;
    uint64_t *words = arena_array(&r->temporary, uint64_t, count);
    memset(words, 0, count * sizeof *words);
    const char *digit = token->bytes + token->length - 1;
    for (uint32_t at = 0; at < width; at += step, digit--) {
        uint32_t bits = 0;
        if (read_hex(digit, digit + 1, 1, &bits) == 0 || bits >> step != 0)
            lex_unexpected(&r->lexer, expected);
        words[at / 64] |= (uint64_t)bits << at % 64;
    }
    return term_bits(r->terms, width, num_from_words(&r->temporary, words, count));
}

uint32_t read_width(smtlib_reader *r)
{
    lex_next(&r->lexer);
    place where = r->lexer.token.where;
    uint32_t width = checked_bits_width(r->env, where, lex_numeral(&r->lexer, INT64_MAX));
    lex_expect(&r->lexer, LEX_CLOSE, "')' after the width");
    return width;
}

term read_bits_numeral(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    if (token->kind != LEX_SYMBOL || token->length < 3 || !lex_starts_with(&r->lexer, "bv"))
        return NO_TERM;
    for (uint32_t i = 2; i < token->length; i++)
        if ((unsigned)(token->bytes[i] - '0') > 9)
            return NO_TERM;
    num n;
    num_parse(&r->temporary, token->bytes + 2, token->length - 2, &n);
    return term_bits(r->terms, read_width(r), n);
}

/* The length of the \uXXXX or \u{X} at `at`, or 0. */
static size_t unicode_escape(const char *at, const char *end, uint32_t *code_point)
{
    if (end - at < 3 || at[1] != 'u')
        return 0;
    if (at[2] != '{')
        return read_hex(at + 2, end, 4, code_point) == 4 ? 6 : 0;
    size_t digits = read_hex(at + 3, end, 5, code_point);
    bool is_closed = at + 3 + digits < end && at[3 + digits] == '}';
    return digits > 0 && is_closed && *code_point <= MAX_CODE_POINT ? digits + 4 : 0;
}

/* The length of the \xXX, \n or the like at `at`, or 0. */
static size_t old_escape(const char *at, const char *end, uint32_t *code_point)
{
    static const char letters[] = "abefnrtv\\";
    static const char meanings[] = "\a\b\033\f\n\r\t\v\\";
    if (end - at < 2)
        return 0;
    if (at[1] == 'x')
        return read_hex(at + 2, end, 2, code_point) == 2 ? 4 : 0;
    const char *letter = memchr(letters, at[1], sizeof letters - 1);
    if (!letter)
        return 0;
    *code_point = (uint32_t)meanings[letter - letters];
    return 2;
}

static size_t read_character(smtlib_reader *r, const char *at, const char *end,
                             uint32_t *code_point)
{
    size_t length = 0;
    if (*at == '\\')
        length = unicode_escape(at, end, code_point);
    if (*at == '\\' && length == 0 && r->old_strings)
        length = old_escape(at, end, code_point);
    if (length > 0)
        return length;
    length = utf8_decode(at, (size_t)(end - at), code_point);
    if (length == 0 || *code_point > MAX_CODE_POINT)
        env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where,
                    "expected a string in UTF-8, with code points up to U+%X", MAX_CODE_POINT);
    return *at == '"' ? 2 : length;
}

term read_string_literal(smtlib_reader *r)
{
    const char *at = r->lexer.token.bytes;
    const char *end = at + r->lexer.token.length;
    r->code_points.count = 0;
    while (at < end) {
        uint32_t code_point = 0;
        at += read_character(r, at, end, &code_point);
        vec_push(r->pool, &r->code_points, code_point);
    }
    return term_string(r->terms, r->code_points.items, r->code_points.count);
}

uint32_t read_index(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    if (token->kind != LEX_BITS)
        return (uint32_t)lex_numeral(&r->lexer, UINT32_MAX);
    uint32_t index = 0;
    if (token->length < 3 || token->bytes[1] != 'x' ||
        read_hex(token->bytes + 2, token->bytes + token->length, 8, &index) != token->length - 2)
        lex_unexpected(&r->lexer, "an index");
    return index;
}
