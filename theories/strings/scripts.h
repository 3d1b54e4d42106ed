/* Accents, other scripts, emoji and control characters for strings that were drawn from ASCII.
 *
 * A *twin* of a script is an ASCII character that no class or word of an expression tells from the
 * characters of that script. Putting one in the place of its twin keeps a string in the language
 * and at its length, so the automaton needs no edges for them.
 */
#ifndef SONDE_THEORIES_STRINGS_SCRIPTS_H
#define SONDE_THEORIES_STRINGS_SCRIPTS_H

#include "base/random.h"
#include "terms/strings/regex.h"

typedef struct script_twins script_twins;

/* For the scripts of the repertoire. It lives in `p`. Null if none of them has a twin. */
script_twins *twins_find(pool *p, regexes *store, regex r, repertoire allowed);

/* The characters of the scripts of everyday text, by index. False past the last. */
bool familiar_script(uint32_t index, char_range *range);

/* Leaves most strings as they are. The others get some characters of one script. */
void mix_in_scripts(const script_twins *twins, uint32_t *chars, uint32_t length, rng *random);

#endif
