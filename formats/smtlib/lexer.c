/* The tokens of SMT-LIB, read one at a time from a source of bytes. */
#include "formats/smtlib/lexer.h"

#include <inttypes.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef signed char byte_block __attribute__((vector_size(16)));

enum { FIRST_CAPACITY = 1 << 12, USUAL_CAPACITY = 1 << 16, MAX_TOKEN_LENGTH = 1 << 28 };

static size_t read_span(void *user, char *bytes, size_t capacity)
{
    byte_span *span = user;
    size_t count = span->length < capacity ? span->length : capacity;
    if (count == 0)
        return 0;
    memcpy(bytes, span->bytes, count);
    span->bytes += count;
    span->length -= count;
    return count;
}

byte_source source_of_span(byte_span *span)
{
    return (byte_source){read_span, span};
}

smtlib_lexer lex_open(pool *p, byte_source source)
{
    char *buffer = pool_alloc(p, FIRST_CAPACITY);
    memset(buffer, 0, sizeof(byte_block));
    return (smtlib_lexer){.pool = p,
                          .source = source,
                          .buffer = buffer,
                          .at = buffer,
                          .end = buffer,
                          .capacity = FIRST_CAPACITY,
                          .line = 1,
                          .token = {.bytes = buffer},
                          .echo = text_in(p)};
}

/* Reads more, keeping what starts at `l->at`. False at the end of the input. */
static bool refill(smtlib_lexer *l)
{
    if (l->exhausted)
        return false;
    size_t used = (size_t)(l->at - l->buffer);
    size_t kept = (size_t)(l->end - l->at);
    if (kept > MAX_TOKEN_LENGTH)
        env_fail_at(l->pool->env, FAILURE_LIMIT, l->token.where, "a token is too long");
    env_charge(l->pool->env, used / 4);

    size_t capacity = l->capacity;
    if (kept > capacity / 2)
        capacity *= 2;
    if (used + kept > capacity / 2 && capacity < USUAL_CAPACITY)
        capacity = USUAL_CAPACITY;
    if (capacity != l->capacity)
        l->buffer = pool_resize(l->pool, l->buffer, l->capacity, capacity);
    l->capacity = capacity;
    if (used > 0)
        memmove(l->buffer, l->buffer + used, kept);
    l->offset += used;
    l->at = l->buffer;
    l->end = l->buffer + kept;
    *l->end = 0;

    size_t count = l->source.read(l->source.user, l->end, capacity - kept - sizeof(byte_block));
    l->end += count;
    memset(l->end, 0, sizeof(byte_block));
    l->exhausted = count == 0;
    return count > 0;
}

/* The byte `n` places after `l->at`, or -1 past the end of the input. */
static int byte_at(smtlib_lexer *l, size_t n)
{
    if (l->at + n == l->end && !refill(l))
        return -1;
    return (unsigned char)l->at[n];
}

static uint64_t offset_of(const smtlib_lexer *l, size_t n)
{
    return l->offset + (size_t)(l->at - l->buffer) + n;
}

/* Keeps the line and column right across the byte `n` places after `l->at`. */
static void track_place(smtlib_lexer *l, size_t n)
{
    if (l->at[n] == '\n' || l->at[n] == '\r') {
        l->line += l->at[n] == '\r' || !l->follows_return || l->line_start != offset_of(l, n);
        l->follows_return = l->at[n] == '\r';
        l->line_start = offset_of(l, n + 1);
    } else if ((l->at[n] & 0xc0) == 0x80) {
        l->line_start++;
    }
}

/* The position of the first byte that is not zero, or the size of the block. */
static inline size_t first_marked(byte_block marks)
{
#ifdef __SSE2__
    return (size_t)__builtin_ctz((unsigned)_mm_movemask_epi8((__m128i)marks) | 1U << sizeof marks);
#else
    size_t n = 0;
    while (n < sizeof marks && !marks[n])
        n++;
    return n;
#endif
}

/* How many bytes come before a space, a control or non-ASCII byte, or one of ( ) " ; | */
static inline size_t plain_length(const char *bytes)
{
    for (size_t n = 0;; n += sizeof(byte_block)) {
        byte_block b;
        memcpy(&b, bytes + n, sizeof b);
        size_t stop =
            first_marked((b <= ' ') | ((b | 1) == ')') | (b == '"') | (b == ';') | (b == '|'));
        if (stop < sizeof b)
            return n + stop;
    }
}

static bool is_no_break_space(smtlib_lexer *l, size_t n)
{
    return l->at[n] == '\xc2' && byte_at(l, n + 1) == 0xa0;
}

static inline smtlib_token_kind take_word(smtlib_lexer *l, size_t length)
{
    char first = *l->at;
    l->token.bytes = l->at;
    l->token.length = (uint32_t)length;
    l->at += length;
    if (first >= '0' && first <= '9')
        return LEX_NUMBER;
    return first == ':' ? LEX_KEYWORD : first == '#' ? LEX_BITS : LEX_SYMBOL;
}

static smtlib_token_kind scan_word(smtlib_lexer *l)
{
    size_t n = 0;
    for (;;) {
        n += plain_length(l->at + n);
        if (is_no_break_space(l, n))
            break;
        if (l->at[n] & 0x80)
            track_place(l, n++);
        else if (l->at + n < l->end || !refill(l))
            break;
    }
    return take_word(l, n);
}

static smtlib_token_kind scan_quoted(smtlib_lexer *l, char quote)
{
    size_t n = 1;
    bool has_zero = false;
    for (int c; (c = byte_at(l, n)) != quote || (quote == '"' && byte_at(l, n + 1) == quote);) {
        if (c < 0) {
            l->at = l->end;
            env_fail_at(l->pool->env, FAILURE_INPUT, l->token.where,
                        "expected a closing %c before the end of the input", quote);
        }
        has_zero |= c == 0;
        track_place(l, n);
        n += c == quote ? 2 : 1;
    }
    l->token.quoted = true;
    l->token.bytes = l->at + 1;
    l->token.length = (uint32_t)n - 1;
    l->at += n + 1;
    if (has_zero && quote == '|')
        env_fail_at(l->pool->env, FAILURE_INPUT, l->token.where, "a name cannot hold a zero byte");
    return quote == '"' ? LEX_STRING : LEX_SYMBOL;
}

static smtlib_token_kind scan_single(smtlib_lexer *l, smtlib_token_kind kind)
{
    l->token.bytes = l->at++;
    l->token.length = 1;
    return kind;
}

static void skip_comment(smtlib_lexer *l)
{
    for (int c; (c = byte_at(l, 0)) >= 0 && c != '\n' && c != '\r';)
        l->at++;
}

/* Editors and web pages leave byte-order marks and no-break spaces; both count as blanks. */
static bool skip_wide_blank(smtlib_lexer *l)
{
    int first = byte_at(l, 0);
    size_t length = 0;
    if (first == 0xef && byte_at(l, 1) == 0xbb && byte_at(l, 2) == 0xbf)
        length = 3;
    else if (is_no_break_space(l, 0))
        length = 2;
    l->at += length;
    l->line_start += length == 2 ? 1 : length;
    return length > 0;
}

/* Takes a parenthesis, or a word in ASCII that ends within the buffer: nearly every token. At
 * anything else it notes the place, and returns LEX_END. */
static inline smtlib_token_kind scan_usual(smtlib_lexer *l)
{
    l->at += *l->at == ' ';
    l->token.quoted = false;
    l->token.where =
        (place){.line = l->line, .column = (uint32_t)(offset_of(l, 1) - l->line_start)};
    if (*l->at == '(') {
        l->depth++;
        return scan_single(l, LEX_OPEN);
    }
    if (*l->at == ')') {
        l->depth -= l->depth > 0;
        return scan_single(l, LEX_CLOSE);
    }
    size_t length = plain_length(l->at);
    return length > 0 && (signed char)l->at[length] > 0 ? take_word(l, length) : LEX_END;
}

static smtlib_token_kind scan(smtlib_lexer *l)
{
    for (;;) {
        smtlib_token_kind kind = scan_usual(l);
        if (kind != LEX_END)
            return kind;
        unsigned char c = (unsigned char)*l->at;
        if (c == '"' || c == '|')
            return scan_quoted(l, (char)c);
        if (c == ';') {
            skip_comment(l);
        } else if (c > ' ') {
            if (c < 0x80 || !skip_wide_blank(l))
                return scan_word(l);
        } else if (c == ' ' || (c >= '\t' && c <= '\r')) {
            track_place(l, 0);
            l->at++;
        } else if (l->at < l->end) {
            l->at++;
            env_fail_at(l->pool->env, FAILURE_INPUT, l->token.where,
                        "expected text, found the control byte 0x%02x", c);
        } else if (!refill(l)) {
            l->token.bytes = l->at;
            l->token.length = 0;
            return LEX_END;
        }
    }
}

static void echo_token(smtlib_lexer *l)
{
    text *echo = &l->echo;
    if (echo->length > 0 && echo->bytes[echo->length - 1] != '(' && l->token.kind != LEX_CLOSE)
        text_add_char(echo, ' ');
    size_t quote = l->token.quoted;
    size_t length = l->token.length + 2 * quote;
    if (echo->length + length <= l->echo_limit) {
        text_add_bytes(echo, l->token.bytes - quote, length);
    } else {
        text_add(echo, "...");
        l->echo_limit = 0;
    }
}

/* Kept apart, so that the usual case needs no stack frame. */
static __attribute__((noinline)) smtlib_token_kind next_slowly(smtlib_lexer *l)
{
    l->token.kind = scan(l);
    if (l->echo_limit)
        echo_token(l);
    return l->token.kind;
}

smtlib_token_kind lex_next(smtlib_lexer *l)
{
    l->token.kind = l->echo_limit ? LEX_END : scan_usual(l);
    return l->token.kind == LEX_END ? next_slowly(l) : l->token.kind;
}

void lex_start_echo(smtlib_lexer *l, size_t limit)
{
    l->echo.length = 0;
    l->echo_limit = limit;
    echo_token(l);
}

const char *lex_finish_echo(smtlib_lexer *l)
{
    l->echo_limit = 0;
    return text_string(&l->echo);
}

void lex_unexpected(smtlib_lexer *l, const char *what)
{
    env *e = l->pool->env;
    place where = l->token.where;
    if (l->token.kind == LEX_END)
        env_fail_at(e, FAILURE_INPUT, where, "expected %s, found the end of the input", what);
    env_fail_at(e, FAILURE_INPUT, where, "expected %s, found %s'%.*s'", what,
                l->token.kind == LEX_STRING ? "the string " : "", SHOWN(l->token));
}

uint64_t lex_numeral(smtlib_lexer *l, uint64_t greatest)
{
    lex_require(l, LEX_NUMBER, "a whole number");
    uint64_t n = 0;
    for (uint32_t i = 0; i < l->token.length; i++) {
        unsigned digit = (unsigned)(l->token.bytes[i] - '0');
        if (digit > 9)
            lex_unexpected(l, "a whole number");
        if (digit > greatest || n > (greatest - digit) / 10)
            env_fail_at(l->pool->env, FAILURE_LIMIT, l->token.where,
                        "%.*s is too large: the limit here is %" PRIu64, SHOWN(l->token), greatest);
        n = 10 * n + digit;
    }
    return n;
}

void lex_skip_to_depth(smtlib_lexer *l, uint32_t depth)
{
    while (l->depth > depth && lex_next(l) != LEX_END)
        continue;
}

void lex_skip_expression(smtlib_lexer *l)
{
    if (l->token.kind == LEX_OPEN)
        lex_skip_to_depth(l, l->depth - 1);
}
