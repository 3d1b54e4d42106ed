/* String predicates that are regular: those that compare one string with a literal. */
#ifndef SONDE_THEORIES_STRINGS_REGULAR_H
#define SONDE_THEORIES_STRINGS_REGULAR_H

#include "terms/build.h"
#include "terms/strings.h"

/* The strings that, as `*subject`, make a Bool-valued string operator true; or NO_TERM. */
term regex_of_predicate(term_store *ts, term predicate, term *subject);

/* Short ways to build the expressions. */

static inline term term_regex_constant(term_store *ts, regex_op op)
{
    return term_regex_op(ts, op, NULL, 0);
}

static inline term term_regex_unary(term_store *ts, regex_op op, term a)
{
    return term_regex_op(ts, op, &a, 1);
}

static inline term term_regex_binary(term_store *ts, regex_op op, term a, term b)
{
    return term_regex_op(ts, op, (term[]){a, b}, 2);
}

static inline term term_regex_range(term_store *ts, uint32_t low, uint32_t high)
{
    term ends[] = {term_string(ts, &low, 1), term_string(ts, &high, 1)};
    return term_regex_op(ts, REGEX_RANGE, ends, 2);
}

#endif
