/* The patterns of a .sonde text: between slashes, with flags, and for the whole string. */
#ifndef SONDE_FORMATS_SONDE_PATTERN_H
#define SONDE_FORMATS_SONDE_PATTERN_H

#include "formats/patterns/pattern.h"
#include "formats/sonde/token.h"
#include "terms/problem.h"

/* Unless `phrased` is null, it gets a PHRASE_PATTERN. Different patterns may have one expression,
 * so that is the phrase's `meaning`, and its formula is the text as an expression of one string. */
lowered_pattern pattern_lower(term_store *ts, const lexeme *pattern, problem *phrased);

/* The end of a group such as (?i) that starts here, or else `at`. */
const char *pattern_after_flags(const char *at);

/* ---- For hints. Validators often search for their patterns. `written` has its slashes. ---- */

/* The strings in which the pattern is found. NO_TERM if that is past a limit. */
term pattern_as_search(term_store *ts, const char *written);

/* Whether it has an anchor at each end, so that a search would be no different. */
bool pattern_is_anchored(const char *written);

/* Whether nobody would write it so for a whole string: it has an anchor at one end and no `.*` at
 * the other, or it only looks around. `whole` is what `pattern_lower` made of it. */
bool pattern_is_plainly_search(term_store *ts, const char *written, term whole);

/* Writes it with `.*` at each end that has no anchor. */
void pattern_write_as_search(text *out, const char *written);

#endif
