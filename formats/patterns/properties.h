/* The characters that have a Unicode property. */
#ifndef SONDE_FORMATS_PATTERNS_PROPERTIES_H
#define SONDE_FORMATS_PATTERNS_PROPERTIES_H

#include "terms/strings/regex.h"

typedef vec(char_range) char_set;

/* For what stands in the braces of `\p{Lu}` or `\p{Script=Greek}`. Case, spaces, hyphens and
 * underscores do not count. Appends ranges in no order. False if the property is unknown. */
bool unicode_property_add(pool *p, const char *name, const char *end, char_set *members);

#endif
