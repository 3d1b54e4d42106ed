/* Which strings sonde would rather choose, where some constraints leave it the choice.
 *
 * A string's *rank* is the first alphabet that has its characters; lower is better. With the option
 * `strings.avoid-formulas`, a spreadsheet formula has the worst rank, unless the constraints spell
 * it out: then it was asked for.
 */
#ifndef SONDE_THEORIES_STRINGS_PREFERENCE_H
#define SONDE_THEORIES_STRINGS_PREFERENCE_H

#include "theories/strings/alphabet.h"

typedef struct string_preference string_preference;

/* It lives in `p`, and must not outlive the terms of the constraints. */
string_preference *preference_new(pool *p, term_store *ts, const term *constraints, uint32_t count);

/* The first alphabet, as the parts of a set in regex.h. */
const index_vec *preference_characters(const string_preference *p);

/* Whether the string has the best rank whatever the constraints are. */
bool is_plain_string(const env *e, value string);

bool is_unwanted_formula(const string_preference *p, value string);
alphabet_choice preference_rank(const string_preference *p, value string);

/* The regular expression for the strings over the alphabet. */
term preference_words(const string_preference *p, alphabet_choice alphabet);

/* The regular expression for what `is_formula` accepts, and signed numbers with an exponent. */
term spreadsheet_formulas(term_store *ts);

/* That a term has this rank or a better one. It may also rule out some harmless strings that
 * start with a sign. */
term preference_constraint(const string_preference *p, term string, alphabet_choice rank);

#endif
