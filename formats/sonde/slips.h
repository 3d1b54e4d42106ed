/* The slips that a programmer might make who turns a data file into a validator, each as a small
 * edit of the file's text. An edited text may be refused by the reader, or mean what it did before.
 */
#ifndef SONDE_FORMATS_SONDE_SLIPS_H
#define SONDE_FORMATS_SONDE_SLIPS_H

#include "formats/sonde/token.h"

typedef struct {
    const char *kind;  /* one word, such as "comparison" */
    const char *words; /* "`<` for `<=` in `seats <= 5`" */
    place where;
    const lexeme *first, *end; /* the tokens that are replaced */
    const char *replacement;
    size_t head, tail;    /* within a pattern: how many bytes at its start and its end stay */
    const lexeme *tokens; /* of the file that `where` is in */
} text_slip;

typedef struct {
    vec(text_slip) slips; /* in the order of the text, and then of the files that it imports */
} slip_catalog;

/* The text is one that `spec_read_problem` accepts. All that the result needs lives in `p`. */
slip_catalog slips_of_text(pool *p, const char *bytes, size_t length);

/* The whole text of the file that the slip is in, with it, and without its comments. */
void slip_write_text(text *out, const text_slip *slip);

/* ---- pattern_slips.c ---- */

typedef struct {
    const char *replacement, *words;
    size_t head, tail; /* as in `text_slip` */
    uint32_t offset;   /* of the edit, in characters */
} pattern_slip;

typedef vec(pattern_slip) pattern_slip_vec;

/* For a pattern with its slashes that `pattern_lower` accepts. The result lives in the arena and
 * its pool. */
pattern_slip_vec slips_of_pattern(arena *storage, const char *pattern);

#endif
