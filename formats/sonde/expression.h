/* The syntax of expressions. Names are resolved later, by `spec_lower`.
 *
 * A run of operators of one strength is one node, so a tree is never more than EXPRESSION_MAX_DEPTH
 * high, however long a sum is, and functions may recurse on it.
 */
#ifndef SONDE_FORMATS_SONDE_EXPRESSION_H
#define SONDE_FORMATS_SONDE_EXPRESSION_H

#include "formats/sonde/token.h"

enum { EXPRESSION_MAX_DEPTH = 200 };

typedef enum {
    SYNTAX_LITERAL, /* token */
    SYNTAX_NAME,    /* token */
    SYNTAX_IF,      /* conditions and results in turn, then the last result */
    SYNTAX_IMPLIES, /* this and the next seven are runs; see `joint` */
    SYNTAX_OR,
    SYNTAX_AND,
    SYNTAX_COMPARE, /* == != < <= > >= in matches is, and `not` for `not in` */
    SYNTAX_SUM,
    SYNTAX_PRODUCT,
    SYNTAX_BITWISE, /* of |, of ^, of &, or of << and >> */
    SYNTAX_POWER,   /* two operands */
    SYNTAX_NOT,
    SYNTAX_NEGATE,
    SYNTAX_INVERT,
    SYNTAX_UNIT,   /* `3 days`; token: the unit */
    SYNTAX_MEMBER, /* token: the member's name */
    SYNTAX_INDEX,
    SYNTAX_CALL,  /* token: the function */
    SYNTAX_RANGE, /* two operands, null at an open end */
    SYNTAX_LIST,
    SYNTAX_SET,
    SYNTAX_MAP,    /* keys and values in turn */
    SYNTAX_RECORD, /* token: the type; each operand's `joint` is its member's name */
    SYNTAX_EACH,   /* a body, then SYNTAX_FOR clauses and conditions */
    SYNTAX_FOR,    /* one or two names, then what they run over */
} syntax_kind;

typedef struct expression {
    syntax_kind kind;
    uint32_t count, height;
    const lexeme *token;
    const lexeme *first, *end; /* its extent, for `lexer_quote` */
    const lexeme *joint;       /* the operator before it in a run, or null */
    struct expression **operands;
    const char *words;      /* null until they are asked for */
    const char *link_words; /* likewise: the comparison of the operand before it with this one */
} expression;

/* The expression as written. It is quoted once, however often a loop reads it. */
static inline const char *expression_words(const lexer *in, const expression *e)
{
    if (!e->words)
        ((expression *)e)->words = lexer_quote(in, e->first, e->end);
    return e->words;
}

typedef struct {
    const char *name; /* in the singular */
    bool in_months;
    int64_t size; /* in months, or in units of 10^-places seconds */
    uint32_t places;
} time_unit;

typedef enum {
    RULE_REQUIRE,
    RULE_PREFER,
    RULE_USUALLY,
    RULE_MINIMIZE,
    RULE_MAXIMIZE,
    RULE_GOAL
} rule_kind;

/* By `rule_kind`, and null for a goal. Such a word starts a rule, and so ends an open range before
 * it. */
extern const char *const rule_words[];

/* Null unless the token is `day`, `weeks` or the like. */
const time_unit *time_unit_named(const lexeme *t);

/* Whether it is written as {1:10, 2:25}, which is no map. */
static inline bool is_set_of_times(const expression *e)
{
    return e->kind == SYNTAX_SET && e->count > 0 && e->operands[0]->first->kind == LEXEME_TIME;
}

/* Reads as far as an expression can go. Trees live in the lexer's arena. */
expression *expression_read(lexer *in);

/* The same, but a name before this brace starts no record. The brace may be null. */
expression *expression_read_before(lexer *in, const lexeme *brace);

/* Reads the `for` and `if` clauses that come next, as a SYNTAX_EACH. */
expression *expression_read_clauses(lexer *in, expression *body);

/* Reads a sum or a range of sums, as after `in`. */
expression *expression_read_range(lexer *in);

/* The same in a declaration, where a `|` ends it if a type follows. */
typedef bool (*type_start_test)(void *context, const lexeme *t);
expression *expression_read_limits(lexer *in, type_start_test starts_type, void *context);

/* Reads a name with any members and indices, as on the left of an assignment. */
expression *expression_read_target(lexer *in);

#endif
