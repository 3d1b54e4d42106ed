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

/* The set of characters that an expression asks for by name. A wildcard asks for none, and a
 * negated class for no control character. */
regex named_characters(regexes *s, regex root);

/* An alphabet as a set of characters, given the set of the named ones. */
regex alphabet_characters(regexes *s, alphabet_choice alphabet, regex named);

#endif
