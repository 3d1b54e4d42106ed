/* Patterns such as /[A-Z]{3}-\d{4}/, as regular-expression terms, for any front end.
 *
 * read.c and classes.c read a pattern into parts (parts.h). Anchors and look-arounds have no
 * operator among the terms, so lower.c restates them with intersection and complement. Where that
 * cannot follow the shape of the pattern, look_around.c goes by way of an automaton.
 */
#ifndef SONDE_FORMATS_PATTERNS_PATTERN_H
#define SONDE_FORMATS_PATTERNS_PATTERN_H

#include "formats/text/scanner.h"
#include "terms/term.h"

enum { PATTERN_MAX_DEPTH = 50, PATTERN_MAX_REPEAT = 100000 };

typedef enum {
    DIALECT_SONDE,
    /* With the flag u. What only that flag forbids, such as `\_` or a lone brace, has the meaning
     * that it has without the flag. */
    DIALECT_ECMASCRIPT,
} pattern_dialect;

typedef struct {
    pattern_dialect dialect;
    bool is_search; /* some part of the string must match, and not the whole */
    bool ignores_case, dot_matches_all, is_multiline;
} pattern_options;

typedef struct {
    term regex;   /* the whole strings that pass */
    term example; /* one of them, or NO_TERM if none was at hand */
} lowered_pattern;

/* Reads all of the text, which has no slashes around it. A mistake, a back-reference or a pattern
 * past a limit unwinds with FAILURE_INPUT and its place. */
lowered_pattern pattern_read(term_store *ts, scanner source, pattern_options options);

#endif
