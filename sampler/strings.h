/* Drawing one string from a language. */
#ifndef SONDE_SAMPLER_STRINGS_H
#define SONDE_SAMPLER_STRINGS_H

#include "sampler/engine.h"
#include "theories/strings/automaton.h"
#include "theories/strings/preference.h"

typedef enum { PURPOSE_SPREAD, PURPOSE_UNIFORM, PURPOSE_LISTING } purpose;

#define ANY_LENGTH UINT32_MAX

/* As `automaton_new` over printable text, but a language with a longest string is cut only if its
 * tables would be too large. One for PURPOSE_SPREAD has no weights. */
automaton *language_of(pool *p, term_store *ts, term regex, uint32_t max_length, purpose why);

/* The same for the solutions of a part that is one string. Null if it is anything else. */
automaton *language_of_part(pool *p, const part *of, uint32_t max_length, purpose why);

/* The regular expression for the strings that have a character outside the automaton's alphabet. */
term outside_alphabet(term_store *ts, const automaton *strings);

/* What the part's constraints ask for by name. Null if formulas need not be avoided. */
const string_preference *formula_preference(pool *p, const part *of);

/* With a preference, a formula comes only where the language seems to have nothing else. */
value draw_string(automaton *strings, uint32_t length, purpose why, const string_preference *avoid,
                  rng *random, arena *a);

#endif
