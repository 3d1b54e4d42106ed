/* The tokens of a .sonde file, all read at once, and a cursor over them.
 *
 * Line ends are white space, though a few rules look at `starts_line`. Keywords are ordinary names,
 * so `date`, `count` and `weight` can be variables; only the words of expressions are reserved.
 */
#ifndef SONDE_FORMATS_SONDE_TOKEN_H
#define SONDE_FORMATS_SONDE_TOKEN_H

#include "base/num.h"
#include "formats/text/spelling.h"

/* For a message about {1:10}. */
#define MAP_SPACING_ADVICE "in a map, put a space after each colon, as in {1: 10}"

typedef enum {
    LEXEME_END,
    LEXEME_NAME,
    LEXEME_RESERVED, /* and or not implies if then else for in matches div mod true false none */
    LEXEME_SYMBOL,   /* == != <= >= -> .. << >> ** and single punctuation marks */
    LEXEME_NUMBER,   /* number; places: the digits after its point */
    LEXEME_DATE,     /* number, for these three, as in terms/calendar.h; places, of a second */
    LEXEME_TIME,
    LEXEME_DATETIME,
    LEXEME_STRING,  /* chars, char_count */
    LEXEME_PATTERN, /* after `matches`; the text includes the slashes and flags */
} lexeme_kind;

typedef struct {
    lexeme_kind kind;
    bool starts_line, follows_space;
    place where;
    const char *text;   /* as written, and terminated; of a name in quotes, the name itself */
    const char *quoted; /* such a name as written; otherwise null */
    uint32_t places, char_count;
    union {
        num number;
        const uint32_t *chars;
    };
} lexeme;

typedef struct {
    env *env;
    arena *memory;
    const lexeme *at; /* in an array that ends with LEXEME_END; save and restore it to go back */
} lexer;

/* Tokens live in `p` and in `storage`; the bytes need not last. */
lexer lexer_open(pool *p, arena *storage, const char *bytes, size_t length);

static inline const char *lexeme_written(const lexeme *t)
{
    return t->quoted ? t->quoted : t->text;
}

/* Whether the token is this name, reserved word or symbol, without quotes. */
bool lexeme_is(const lexeme *t, const char *written);

/* The token `ahead` places on, or the end. */
const lexeme *lexer_peek(const lexer *in, uint32_t ahead);

/* Returns the current token and moves past it, unless it is the end. */
const lexeme *lexer_take(lexer *in);

bool lexer_accept(lexer *in, const char *written);
const lexeme *lexer_expect(lexer *in, const char *written);

/* `what` completes "expected ...", as in "the name of a gate". */
const lexeme *lexer_expect_name(lexer *in, const char *what);
_Noreturn void lexer_expected(const lexer *in, const char *what);

/* The same where a string is a name too. The token becomes one, as by `lexeme_make_name`. */
const lexeme *lexer_expect_any_name(lexer *in, const char *what);
void lexeme_make_name(lexeme *string, arena *storage);

/* Whether `:`, `?:` or `?,` follows the token. */
bool lexeme_is_declared(const lexeme *t);

/* The source from `first` up to but without `end`, on one line, shortened if it is long. */
const char *lexer_quote(const lexer *in, const lexeme *first, const lexeme *end);

#endif
