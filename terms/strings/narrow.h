/* A class such as \p{L} has hundreds of ranges, and each gives every derivative another move. But
 * an expression tells only a few kinds of characters apart: its *minterms* (D'Antoni and Veanes,
 * 2014). A search for one string needs just one range of each.
 */
#ifndef SONDE_TERMS_STRINGS_NARROW_H
#define SONDE_TERMS_STRINGS_NARROW_H

#include "terms/strings/regex.h"

/* Some of the expression's strings, and of every length that it has. Of each minterm, the first
 * range with the least `rank` is kept. An expression without a broad class stays as it is. */
regex regex_narrowed(regexes *s, regex r, uint32_t (*rank)(char_range range));

#endif
