/* Tokens are integers that stand for strings, so that a circuit can compare and test them.
 *
 * The strings are cut into *classes* that no test of the part can tell apart: each literal, and the
 * rest by the patterns they match and, where lengths matter, by length. A class is a run of
 * consecutive tokens. Equal tokens are equal strings, and different tokens different ones.
 */
#ifndef SONDE_SAMPLER_TOKENS_H
#define SONDE_SAMPLER_TOKENS_H

#include "sampler/circuit.h"
#include "sampler/engine.h"
#include "terms/walk.h"
#include "theories/strings/automaton.h"

typedef enum { PURPOSE_SPREAD, PURPOSE_UNIFORM, PURPOSE_LISTING } purpose;

typedef struct {
    span tokens;
    automaton *strings; /* or null for a literal */
    value example;
    uint64_t matches; /* a bit per pattern */
    bool is_whole;    /* it has a token for each of its strings */
    bool is_endless;
} string_class;

typedef struct {
    pool *pool;
    term_store *terms;
    purpose purpose;
    vec(string_class) classes; /* the literals first */
    term_vec literals, patterns;
    term_map index_of; /* of a literal, or of the pattern that an atom tests */
    bool by_length;
    map given, taken; /* in the current row: by token, and by the hash of the string */
    value_vec strings;
} token_table;

/* False if the part does more with strings than compare them, test patterns and take lengths. */
bool tokens_plan(token_table *t, pool *p, const part *of, purpose why, uint32_t max_length);

/* The variable whose pattern an atom tests. */
term tokens_subject(const term_store *ts, term atom);

span tokens_all(const token_table *t);
wide tokens_of_literal(const token_table *t, term constant);
gate_id tokens_test(const token_table *t, circuit *c, term atom, gate_id token);
gate_id tokens_length(const token_table *t, circuit *c, gate_id token);

/* For listing, the string of that rank in its class. Otherwise a random one of the class, the same
 * for the same token until the next row starts. */
void tokens_start_row(token_table *t);
value tokens_read(token_table *t, wide token, rng *random, arena *a);

/* As `automaton_new` over printable text, but a language with a longest string is never cut. */
automaton *language_of(pool *p, term_store *ts, term regex, uint32_t max_length);

/* The same for the solutions of a part that is one string. Null if it is anything else. */
automaton *language_of_part(pool *p, const part *of, uint32_t max_length);

#endif
