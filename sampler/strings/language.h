/* The language of a string as an automaton, and draws of one string from it. */
#ifndef SONDE_SAMPLER_STRINGS_LANGUAGE_H
#define SONDE_SAMPLER_STRINGS_LANGUAGE_H

#include "sampler/engine.h"
#include "theories/strings/automaton.h"
#include "theories/strings/preference.h"

/* Spread needs no counts of strings, uniform rows need rough ones, and a listing exact ones. */
typedef enum { FOR_SPREAD, FOR_UNIFORM, FOR_LISTING } string_purpose;

#define ANY_LENGTH UINT32_MAX

static inline bool is_string_length(const term_store *ts, term t)
{
    return kind_of(ts, t) == TERM_STRING_OP && term_data(ts, t) == STRING_LENGTH;
}

/* As `automaton_new` over printable text, but a language with a longest string is cut only if its
 * tables would be too large. One for FOR_SPREAD has no weights. */
automaton *language_automaton(pool *p, term_store *ts, term regex, uint32_t max_length,
                              string_purpose why);

/* The same for spread rows, where `max_length` is only the default. An endless language then gets
 * the length that its branches and counts need: /[a-z]+|[0-9]{100}/ has strings of digits too. */
automaton *roomy_automaton(pool *p, term_store *ts, term regex, uint32_t max_length);

/* The same for the solutions of a part that is one string. Null if it is anything else. */
automaton *part_automaton(pool *p, const part *of, const sample_request *request,
                          string_purpose why);

/* The regular expression for the strings that have a character outside the automaton's alphabet. */
term outside_alphabet(term_store *ts, const automaton *strings);

/* For keeping out strings that a spreadsheet would run as formulas, unless the constraints ask for
 * them. Null if they need not be kept out. */
const string_preference *formula_preference(pool *p, const part *of);

/* With `avoid`, a spreadsheet formula comes only where the language seems to have nothing else. */
value draw_string(automaton *strings, uint32_t length, string_purpose why,
                  const string_preference *avoid, rng *random, arena *a);

#endif
