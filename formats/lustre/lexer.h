/* The tokens of Lustre. Names, keywords and punctuation are all interned as symbols, and those that
 * the language fixes have the numbers below.
 */
#ifndef SONDE_FORMATS_LUSTRE_LEXER_H
#define SONDE_FORMATS_LUSTRE_LEXER_H

#include "base/map.h"
#include "formats/text/scanner.h"

/* clang-format off */
#define LUSTRE_SYMBOLS(X) \
    X(END, "the end of the file") X(INTEGER, "an integer") X(DECIMAL, "a real number") \
    X(STRING, "a string") X(OTHER, "another character") \
    X(MAIN, "--%MAIN") X(PROPERTY, "--%PROPERTY") X(IVC, "--%IVC") X(REALIZABLE, "--%REALIZABLE") \
    X(TYPE, "type") X(CONST, "const") X(NODE, "node") X(FUNCTION, "function") \
    X(RETURNS, "returns") X(VAR, "var") X(LET, "let") X(TEL, "tel") X(ASSERT, "assert") \
    X(STRUCT, "struct") X(ENUM, "enum") X(SUBRANGE, "subrange") X(OF, "of") \
    X(BOOL, "bool") X(INT, "int") X(REAL, "real") X(FLOOR, "floor") X(CONDACT, "condact") \
    X(TRUE, "true") X(FALSE, "false") X(IF, "if") X(THEN, "then") X(ELSE, "else") \
    X(PRE, "pre") X(NOT, "not") X(AND, "and") X(OR, "or") X(XOR, "xor") \
    X(DIV, "div") X(MOD, "mod") X(ARROW, "->") X(IMPLIES, "=>") X(BECOMES, ":=") \
    X(EQ, "=") X(NE, "<>") X(LT, "<") X(LE, "<=") X(GT, ">") X(GE, ">=") \
    X(PLUS, "+") X(MINUS, "-") X(STAR, "*") X(SLASH, "/") \
    X(OPEN, "(") X(CLOSE, ")") X(OPEN_SQUARE, "[") X(CLOSE_SQUARE, "]") \
    X(OPEN_CURLY, "{") X(CLOSE_CURLY, "}") X(COMMA, ",") X(SEMICOLON, ";") X(COLON, ":") X(DOT, ".") \
    X(CARET, "^") X(DOTS, "..") X(COLONS, "::") X(AT, "@") X(BIT_AND, "&&") X(BIT_OR, "||")

enum {
#define X(name, spelling) LUS_##name,
    LUSTRE_SYMBOLS(X)
#undef X
    LUS_FIRST_NAME
};
/* clang-format on */

typedef uint32_t lus_symbol;

typedef struct {
    lus_symbol symbol;
    place where;
    uint32_t start, end; /* offsets in the text */
} lus_token;

typedef vec(lus_token) lus_tokens;

enum { LUS_LOOKAHEAD = 4 };

typedef struct {
    pool *pool;
    arena strings;
    const char *text; /* ends in a zero */
    scanner in;       /* over all of it, or over a stretch of a contract */
    bool in_contract;
    vec(const char *) spellings; /* by symbol */
    map symbols;
    lus_token ahead[LUS_LOOKAHEAD]; /* the first is the current token */
    uint32_t ahead_count;
    lus_token previous;
    lus_tokens contracts; /* the insides of the comments `(*@contract ... *)` that were passed */
} lus_lexer;

void lus_lexer_open(lus_lexer *l, pool *p, const char *source, uint32_t length);

/* Starts again, to read just this stretch of the text. */
void lus_lexer_enter(lus_lexer *l, lus_token stretch);

/* Goes back to where it was when `earlier` was copied from it. */
void lus_lexer_return(lus_lexer *l, const lus_lexer *earlier);

lus_symbol lus_intern(lus_lexer *l, const char *bytes, size_t length);

/* The symbol of the token that many places after the current one. */
lus_symbol lus_peek(lus_lexer *l, uint32_t distance);

lus_token lus_next(lus_lexer *l);
bool lus_accept(lus_lexer *l, lus_symbol wanted);
lus_token lus_expect(lus_lexer *l, lus_symbol wanted);
lus_token lus_expect_name(lus_lexer *l);

/* Takes just the first character of the current token. */
lus_token lus_split(lus_lexer *l);

/* The length of the `.name` or `[digits]` at that offset, or 0. */
uint32_t lus_selector_length(const lus_lexer *l, uint32_t offset);

/* For the keywords of Kind 2, which are plain names elsewhere. */
bool lus_at_word(lus_lexer *l, const char *word);
bool lus_accept_word(lus_lexer *l, const char *word);

/* Passes over tokens and whole brackets, up to the `wanted` one or a `;`. */
void lus_skip_to(lus_lexer *l, lus_symbol wanted);

/* Fails, naming the feature, if the token belongs to a part of Lustre that is not read. */
void lus_fail_if_foreign(const lus_lexer *l, lus_token token);

/* Fails at the current token. */
_Noreturn void lus_fail_expecting(lus_lexer *l, const char *expected);

static inline const char *lus_spelling(const lus_lexer *l, lus_symbol s)
{
    return l->spellings.items[s];
}

#endif
