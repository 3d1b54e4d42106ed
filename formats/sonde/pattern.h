/* Patterns such as /[A-Z]{3}-\d{4}/, as regular-expression terms. */
#ifndef SONDE_FORMATS_SONDE_PATTERN_H
#define SONDE_FORMATS_SONDE_PATTERN_H

#include "formats/sonde/token.h"
#include "terms/term.h"

enum { PATTERN_MAX_DEPTH = 50, PATTERN_MAX_REPEAT = 100000 };

typedef struct {
    term regex;
    term example; /* a string that matches, or NO_TERM if none was at hand */
} lowered_pattern;

lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern);

#endif
