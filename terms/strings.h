/* String and regular-expression terms and their meaning, as in SMT-LIB's theory of strings. */
#ifndef SONDE_TERMS_STRINGS_H
#define SONDE_TERMS_STRINGS_H

#include "terms/model.h"

enum { MAX_CODE_POINT = 0x2ffff };

/* Making a longer string unwinds with FAILURE_LIMIT. */
enum { MAX_STRING_LENGTH = 1 << 24 };

/* Operands are in SMT-LIB's order. */
typedef enum {
    STRING_CONCAT, /* any number of operands */
    STRING_LENGTH,
    STRING_AT,
    STRING_SUBSTR,
    STRING_PREFIX,
    STRING_SUFFIX,
    STRING_CONTAINS,
    STRING_INDEX_OF,
    STRING_REPLACE,
    STRING_REPLACE_ALL,
    STRING_LESS,
    STRING_LESS_EQUAL,
    STRING_IS_DIGIT,
    STRING_TO_CODE,
    STRING_FROM_CODE,
    STRING_TO_INT,
    STRING_FROM_INT,
    STRING_IN_REGEX,
    STRING_REPLACE_REGEX,
    STRING_REPLACE_REGEX_ALL,
    STRING_SAME_REGEX, /* what `term_eq` makes of two regular expressions */
    STRING_OP_COUNT
} string_op;

typedef enum {
    REGEX_NONE,
    REGEX_ALL,
    REGEX_ANY_CHAR,
    REGEX_OF_STRING,
    REGEX_RANGE,  /* of two strings */
    REGEX_CONCAT, /* this and the next two take any number of operands */
    REGEX_UNION,
    REGEX_INTERSECTION,
    REGEX_DIFFERENCE,
    REGEX_COMPLEMENT,
    REGEX_STAR,
    REGEX_PLUS,
    REGEX_OPTION,
    REGEX_LOOP, /* the expression, the least count and, unless unbounded, the greatest: numbers */
    REGEX_OP_COUNT
} regex_op;

/* The last row of each is empty, and marks the end. */
extern const operator_variant string_operators[STRING_OP_COUNT + 1];
extern const operator_variant regex_operators[REGEX_OP_COUNT + 1];

static inline bool string_op_replaces_regex(string_op op)
{
    return op == STRING_REPLACE_REGEX || op == STRING_REPLACE_REGEX_ALL;
}

/* Whether it is `str.replace_all`, `str.replace_re` or `str.replace_re_all`. */
static inline bool term_is_scanning_replacement(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING_OP &&
           (term_data(ts, t) == STRING_REPLACE_ALL || string_op_replaces_regex(term_data(ts, t)));
}

term string_build(term_store *ts, const term_node *head, const term *args);
term term_string_op(term_store *ts, string_op op, const term *args, uint32_t count);
term term_regex_op(term_store *ts, regex_op op, const term *args, uint32_t count);

term term_length(term_store *ts, term string);
term term_in_regex(term_store *ts, term string, term regex);

/* `greatest` may be REGEX_UNBOUNDED. */
term term_regex_loop(term_store *ts, term regex, uint32_t least, uint32_t greatest);

/* Whether it is any one character, less what its second operand matches. */
bool term_is_negated_class(const term_store *ts, term regex);

#define REGEX_UNBOUNDED UINT32_MAX

/* The value of an operator that takes no regular expression. It may point into the operands. */
value string_apply(arena *a, string_op op, const value *args, uint32_t count);

/* Whether the whole string matches an expression without variables. The arena lends space. */
bool regex_matches(arena *a, const term_store *ts, term regex, value string);

/* Where the leftmost match starts, and how long the shortest one there is. */
typedef struct {
    bool found;
    uint32_t start, length;
} first_match;

/* Passes over matches that are shorter than `least`. */
first_match regex_find(arena *a, const term_store *ts, term regex, value string, uint32_t least);

/* The value of `str.replace_re` or `str.replace_re_all`, for an expression without variables. */
value regex_replace(arena *a, const term_store *ts, string_op op, const value *args);

/* The value of a string or regular-expression operator on these operand values, in `m->results`. */
value string_eval(model *m, term t, const value *args);

#endif
