/* String predicates that are regular: those that compare one string with a literal. */
#ifndef SONDE_THEORIES_STRINGS_REGULAR_H
#define SONDE_THEORIES_STRINGS_REGULAR_H

#include "terms/strings.h"

/* The strings that, as `*subject`, make a Bool-valued string operator true; or NO_TERM. */
term regex_of_predicate(term_store *ts, term predicate, term *subject);

term regex_of_digits(term_store *ts, char low, char high);

#endif
