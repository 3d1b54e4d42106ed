/* The strings of a regular expression between two lengths, as a deterministic automaton: to count
 * them, list them in order and draw them at random.
 *
 * Strings are ordered by length and then by code point.
 * An automaton depends on no term once built. Reading it changes nothing, except that the first
 * call that needs counts makes them.
 */
#ifndef SONDE_THEORIES_STRINGS_AUTOMATON_H
#define SONDE_THEORIES_STRINGS_AUTOMATON_H

#include "base/random.h"
#include "theories/strings/alphabet.h"

typedef struct automaton automaton;

/* A string that can be longer than this counts as having no longest form. */
enum { MAX_DECLARED_LENGTH = 1 << 20 };

/* The regular expression for the values of a string variable that make a formula true, or NO_TERM.
 * It reads Boolean combinations of: memberships; equality, order, prefix, suffix and containment
 * against literals; and comparisons of the variable's length with constants. */
term regex_of_formula(pool *p, term_store *ts, term formula, term variable);

/* For an expression without variables. The automaton holds its strings of at most `max_length`
 * characters; if there are none, those of the least length that it has. If the alphabet leaves no
 * string, the next that does is used. It lives in a child of `parent`. Null if it would be too
 * large: ask the solver then. */
automaton *automaton_new(pool *parent, term_store *ts, term regex, uint32_t max_length,
                         alphabet_choice alphabet);

/* The same over printable text. It may be 16 times as large, and nondeterministic where that keeps
 * it small. It is not for uniform draws or for `automaton_count_bits`. */
automaton *automaton_new_unweighed(pool *parent, term_store *ts, term regex, uint32_t max_length);

/* From now on, draws have only the characters that it was built over. */
void automaton_keep_to_alphabet(automaton *a);

void automaton_free(automaton *a);

bool automaton_is_empty(const automaton *a);

/* Whether the expression has longer strings than the automaton holds, and whether it has no
 * longest one. */
bool automaton_is_cut(const automaton *a);
bool automaton_is_endless(const automaton *a);

/* For one that is not empty: a length that has room for each branch of the expression, and for each
 * count that has a greatest. */
uint32_t automaton_stated_length(const automaton *a);

/* The characters that it was built over, as the parts of a set in regex.h. */
const index_vec *automaton_alphabet(const automaton *a);

/* The lengths that its strings have, ascending. */
const index_vec *automaton_lengths(const automaton *a);

/* Whether the exact counts are small enough to be made. The next two functions and
 * `automaton_string` need that. */
bool automaton_can_count(const automaton *a);

/* The numbers last as long as the automaton. */
num automaton_count(automaton *a);
num automaton_count_of_length(automaton *a, uint32_t length);

/* How many bits the count has, or one more; far cheaper than a count that is big. */
uint32_t automaton_count_bits(automaton *a);
uint32_t automaton_count_bits_of_length(automaton *a, uint32_t length);

/* The rest need an automaton that is not empty, and a length that it has. Results and temporaries
 * go in `out`. */
value automaton_least(const automaton *a, arena *out, uint32_t length);
value automaton_greatest(const automaton *a, arena *out, uint32_t length);

/* Fills in the least or greatest way to go on from the first `done` characters. False if there is
 * none. */
bool automaton_complete(const automaton *a, uint32_t *chars, uint32_t done, uint32_t length,
                        bool greatest);

/* The string with `rank` strings before it. */
value automaton_string(automaton *a, arena *out, num rank);

/* Each string is as likely as any other, up to the rounding of weights to 53 bits. */
value automaton_draw_uniform(automaton *a, arena *out, rng *random);

/* Each branch of the expression gets its share, and so does each count and each character of a
 * class. The least and greatest counts come up more often, unless they leave only a few strings.
 * Some strings have characters from outside the alphabet, as the option `strings.alphabet` allows.
 * Needs no counts of strings. */
value automaton_draw_spread(const automaton *a, arena *out, rng *random);

/* The same among the strings of one length. */
value automaton_draw_uniform_of_length(automaton *a, arena *out, rng *random, uint32_t length);
value automaton_draw_spread_of_length(const automaton *a, arena *out, rng *random, uint32_t length);

#endif
