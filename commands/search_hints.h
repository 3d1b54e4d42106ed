/* Hints for a pattern that was meant as a search, as in most validators, while here the whole
 * string must match. Each hint is a line of text.
 */
#ifndef SONDE_COMMANDS_SEARCH_HINTS_H
#define SONDE_COMMANDS_SEARCH_HINTS_H

#include "terms/problem.h"

struct session;

/* For the patterns whose form gives them away, such as /^https?:/. */
void write_plain_search_hints(pool *p, const problem *of, text *out);

/* For a problem without a solution: the other patterns that give it one if they are searches. */
void write_conflict_search_hints(pool *p, const problem *of, text *out);

/* Counts the user's rows in which a pattern is found but does not match, and a rule fails for that.
 */
typedef struct search_tally search_tally;

/* It lives in `p`. */
search_tally *search_tally_new(pool *p, const problem *of);

/* `known` says which fields have a value in the row. */
void search_tally_add(search_tally *t, const value *row, const bool *known, bool is_bad);

/* For the patterns where most of the first rows are such, and bad. */
void search_tally_write_hints(const search_tally *t, text *out);

/* A note for each line. */
void note_hints(struct session *s, text *lines);

#endif
