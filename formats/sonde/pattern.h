/* The patterns of a .sonde text: between slashes, with flags, and for the whole string. */
#ifndef SONDE_FORMATS_SONDE_PATTERN_H
#define SONDE_FORMATS_SONDE_PATTERN_H

#include "formats/patterns/pattern.h"
#include "formats/sonde/token.h"

lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern);

#endif
