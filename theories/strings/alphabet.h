/* The characters from which sonde makes strings where the choice is its own. */
#ifndef SONDE_THEORIES_STRINGS_ALPHABET_H
#define SONDE_THEORIES_STRINGS_ALPHABET_H

#include "terms/strings/regex.h"

/* Each has the characters of those before it. A wider one is used only where they leave no string.
 */
typedef enum {
    ALPHABET_PRINTABLE, /* printable ASCII, and the named characters but for rare case variants */
    ALPHABET_NAMED,     /* all the named characters */
    ALPHABET_TEXT,      /* all but controls and surrogates */
    ALPHABET_UNICODE,   /* all but surrogates */
    ALPHABET_FULL,
} alphabet_choice;

/* The characters that some terms ask for by name. All zeros but the store is none. */
typedef struct {
    regexes *store;
    regex_vec literals, ranges; /* sets of characters */
    map seen;                   /* twice a term, plus one if it was negated */
} character_names;

/* Adds those of a string literal, or of the literals and ranges of a regular expression that stand
 * under an even number of complements. A wildcard names none. Nor does a negated class, unless it
 * has no printable ASCII: then it asks for other text. */
void names_add(character_names *names, const term_store *ts, term t);

/* An alphabet as a set of characters. */
regex alphabet_characters(const character_names *names, alphabet_choice alphabet);

/* The expression for all strings over a set of characters, given as its parts in regex.h. */
term words_over(term_store *ts, const index_vec *set);

#endif
