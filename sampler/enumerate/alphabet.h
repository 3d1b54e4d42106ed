/* A list keeps its wanted strings to the characters that the whole part names. A piece of the part
 * may name fewer, or have no solution without others, and by itself would get another alphabet. So
 * a count by pieces states the alphabet as a formula, wherever it goes through strings.
 *
 * `words` is always the regular expression for the strings over that alphabet.
 */
#ifndef SONDE_SAMPLER_ENUMERATE_ALPHABET_H
#define SONDE_SAMPLER_ENUMERATE_ALPHABET_H

#include "sampler/enumerate/cursor.h"
#include "sampler/recoding/restatement.h"

/* Unlike `preference_words`, it names its characters. NO_TERM for a part without strings. */
term words_of_part(pool *p, const part *of);

/* True only if the cursor lists just those solutions in which the wanted strings are such words. */
bool cursor_keeps_to_words(pool *p, const part_cursor *c, const bool *wanted);

/* True only if the string is one of the words in every solution. */
bool is_confined(const restatement *r, term string, term words);

/* Adds for each wanted string that it is one of the words. */
void confine_strings(restatement *r, term words);

/* As `restate_as_characters`, for wanted strings that are confined. */
bool spell_confined_strings(restatement *r, term words);

#endif
