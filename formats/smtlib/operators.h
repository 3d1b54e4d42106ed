/* Applying a name to operands: the built-in operators, and what a script has declared. */
#ifndef SONDE_FORMATS_SMTLIB_OPERATORS_H
#define SONDE_FORMATS_SMTLIB_OPERATORS_H

#include "formats/smtlib/reader.h"

/* What stands at the head of an application. */
typedef struct {
    uint32_t symbol;     /* in the reader's `names` */
    sort as;             /* the sort that `as` asks for, or NO_SORT */
    uint32_t indices[2]; /* of `(_ name 1 2)` */
    uint8_t index_count;
    bool is_tester; /* `(_ is C)` or `is-C`; the symbol is the constructor */
    place where;
} application_head;

typedef struct {
    smtlib_reader *reader;
    const application_head *head;
    term *args; /* may be overwritten */
    uint32_t count;
} application;

term apply(const application *a);

/* The term as one of the sort, or NO_TERM. An Int serves as a Real, a whole constant as an Int,
 * and a Bool as 1 or 0. */
term convert_term(term_store *ts, term t, sort expected);

/* The sort that terms of both can be converted to, if there is one; otherwise the first. */
static inline sort common_sort(sort first, sort second)
{
    if (first == SORT_BOOL && sort_is_numeric(second))
        return second;
    return first == SORT_INT && second == SORT_REAL ? SORT_REAL : first;
}

/* ---- Between apply.c, bitvectors.c, operators.c and overloads.c ---- */

typedef struct builtin {
    const char *name, *signature; /* as in `operator_info` */
    term (*build)(const application *a, const struct builtin *b);
    term_kind kind; /* with `variant`, the operator that it makes, unless one of the next does */
    uint32_t variant;
    term (*unary)(term_store *ts, term a);
    term (*binary)(term_store *ts, term a, term b);
    uint8_t most_indices;
} builtin;

const builtin *make_bits_builtins(pool *p); /* up to one without a name */

uint32_t required_index(const application *a, const builtin *b, uint32_t i);

/* Of the symbols that share the head's name, the one that fits the operands best. */
uint32_t choose_overload(const application *a);

void reader_add_operators(smtlib_reader *r);

/* Whether a script may give the name its own meaning: true of all but the names of Core. */
bool operator_may_be_hidden(const smtlib_symbol *s);

term apply_operator(const application *a);

void require_count(const application *a, uint32_t least, uint32_t greatest);

/* Converts the operand in place. */
void require_sort(const application *a, uint32_t i, sort expected);

_Noreturn void fail_operand(const application *a, uint32_t i, const char *expected);

#endif
