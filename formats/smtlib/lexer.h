/* The tokens of SMT-LIB, read from a stream in constant memory.
 *
 * There is no lookahead: a parenthesis is a token as soon as it has arrived, so a client at the
 * other end of a pipe gets its reply without sending more. The buffer holds the current token, and
 * ends with a zero byte and enough room to be scanned sixteen bytes at a time.
 */
#ifndef SONDE_FORMATS_SMTLIB_LEXER_H
#define SONDE_FORMATS_SMTLIB_LEXER_H

#include "base/text.h"

/* `read` waits for at least one byte, and returns 0 at the end. */
typedef struct {
    size_t (*read)(void *user, char *bytes, size_t capacity);
    void *user;
} byte_source;

typedef struct {
    const char *bytes;
    size_t length;
} byte_span;

/* A source that uses the span up. */
byte_source source_of_span(byte_span *span);

typedef enum {
    LEX_END,
    LEX_OPEN,
    LEX_CLOSE,
    LEX_SYMBOL,
    LEX_KEYWORD,
    LEX_NUMBER, /* anything that starts with a digit */
    LEX_BITS,   /* #x... or #b... */
    LEX_STRING,
} smtlib_token_kind;

typedef struct {
    smtlib_token_kind kind;
    bool quoted;       /* a string, or a symbol between bars */
    const char *bytes; /* without those quotes; valid until the next token */
    uint32_t length;
    place where;
} smtlib_token;

typedef struct {
    pool *pool;
    byte_source source;
    char *buffer, *at, *end;
    size_t capacity;
    bool exhausted;
    uint64_t offset;     /* of the buffer in the stream */
    uint64_t line_start; /* an offset, moved on by each byte that continues a code point */
    uint32_t line;
    bool follows_return; /* the last line ended with a carriage return */
    uint32_t depth;      /* parentheses that are open after the current token */
    smtlib_token token;
    text echo;
    size_t echo_limit; /* 0 unless tokens are being echoed */
} smtlib_lexer;

smtlib_lexer lex_open(pool *p, byte_source source);

/* Moves on, and returns the kind of the new token. */
smtlib_token_kind lex_next(smtlib_lexer *l);

/* Fails with "expected WHAT, found TOKEN". */
_Noreturn void lex_unexpected(smtlib_lexer *l, const char *what);

static inline void lex_require(smtlib_lexer *l, smtlib_token_kind kind, const char *what)
{
    if (l->token.kind != kind)
        lex_unexpected(l, what);
}

static inline void lex_expect(smtlib_lexer *l, smtlib_token_kind kind, const char *what)
{
    lex_next(l);
    lex_require(l, kind, what);
}

static inline bool lex_is(const smtlib_lexer *l, const char *word)
{
    return l->token.length == strlen(word) && memcmp(l->token.bytes, word, l->token.length) == 0;
}

/* For reserved words, which are plain names between bars. */
static inline bool lex_is_word(const smtlib_lexer *l, const char *word)
{
    return !l->token.quoted && lex_is(l, word);
}

static inline bool lex_starts_with(const smtlib_lexer *l, const char *prefix)
{
    return l->token.length >= strlen(prefix) && memcmp(l->token.bytes, prefix, strlen(prefix)) == 0;
}

/* The current token as a whole number. */
uint64_t lex_numeral(smtlib_lexer *l, uint64_t greatest);

/* Moves on until only `depth` parentheses are open, or the input ends. */
void lex_skip_to_depth(smtlib_lexer *l, uint32_t depth);

/* Moves to the last token of the expression that starts at the current one. */
void lex_skip_expression(smtlib_lexer *l);

/* Collects the tokens from the current one on, as written but on one line. The text is cut short
 * with "..." after about `limit` bytes, and lasts until the next start. */
void lex_start_echo(smtlib_lexer *l, size_t limit);
const char *lex_finish_echo(smtlib_lexer *l);

/* For "%.*s" in messages: enough of the token to recognise it. */
enum { SHOWN_LENGTH = 80 };
#define SHOWN(token)                                                                               \
    (int)((token).length < SHOWN_LENGTH ? (token).length : SHOWN_LENGTH), (token).bytes

#endif
