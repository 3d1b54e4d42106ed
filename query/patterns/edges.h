/* The edges of a pattern: strings on which a validator with one slip in the pattern goes wrong.
 *
 * A slip that narrows the pattern needs a match that uses what it lost: a branch, an end of a count
 * or an end of a class. A slip that widens it needs a *near miss*, a string that would match but
 * for one place: a count that is off by one, a character just outside its class, a wrong word, one
 * look-ahead that fails, or something before or after the whole.
 *
 * An edge is a set of strings, so that the solver can pick one that suits the other rules. It may
 * be empty, though those that plainly are get dropped.
 */
#ifndef SONDE_QUERY_PATTERNS_EDGES_H
#define SONDE_QUERY_PATTERNS_EDGES_H

#include "base/map.h"
#include "terms/strings.h"

typedef struct {
    term strings;      /* those of them that match the pattern, or those that do not */
    const char *words; /* to follow the name of the string: "has one digit too few" */
    term example;      /* a short one of them, or NO_TERM if none was easy to find */
} pattern_edge;

typedef vec(pattern_edge) pattern_edge_vec;

/* Remembers the edges of each pattern. All zeros but the first two members is a new one. */
typedef struct {
    pool *pool; /* also of the words */
    term_store *terms;
    map index_of; /* by twice a pattern, plus one for its matches */
    vec(pattern_edge_vec) known;
} pattern_edge_table;

static inline bool is_pattern_test(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_IN_REGEX;
}

/* The edges at which the test of a pattern has this truth value. There are a few dozen at most, and
 * the most telling come first. */
pattern_edge_vec pattern_edges(pattern_edge_table *table, term atom, bool truth);

/* The same for the pattern itself: its matches, or else its near misses. */
pattern_edge_vec pattern_edges_of_regex(pattern_edge_table *table, term pattern, bool matches);

/* That the atom has that truth value at that edge. */
term pattern_edge_formula(term_store *ts, term atom, bool truth, const pattern_edge *edge);

/* That the tested string is the edge's example, or NO_TERM. Where the other rules allow it, that is
 * quick to check and easy to read, while the solver would keep the length of an earlier goal. */
term pattern_edge_hint(term_store *ts, term atom, const pattern_edge *edge);

/* False if a short search shows that no string matches both. */
bool patterns_may_overlap(pool *p, term_store *ts, term a, term b);

/* The strings with a character that takes several bytes in UTF-8, and for `is_astral` two units in
 * UTF-16 as well. */
term strings_beyond_ascii(term_store *ts, bool is_astral);

#endif
