/* Tokens are integers that stand for strings, so that a circuit can compare and test them.
 *
 * The strings are cut into *classes* that no test of the part can tell apart: each literal, and the
 * rest by the patterns they match and, where lengths matter, by length. A class is a run of
 * consecutive tokens. Equal tokens are equal strings, and different tokens different ones.
 *
 * Long lengths that no constant sets apart share a class, in which each takes the same number of
 * tokens in turn. So a declared length of thousands needs few classes.
 */
#ifndef SONDE_SAMPLER_STRINGS_TOKENS_H
#define SONDE_SAMPLER_STRINGS_TOKENS_H

#include "sampler/circuit/circuit.h"
#include "sampler/strings/language.h"

typedef struct {
    span tokens;
    automaton *strings; /* or null for a literal */
    value literal;
    uint32_t length;  /* of its first token, or ANY_LENGTH */
    uint32_t stride;  /* from one of its lengths to the next; 0 if it has just one */
    wide per_length;  /* tokens */
    num first_rank;   /* for listing: how many of `strings` come before the class */
    uint64_t matches; /* a bit per pattern */
    bool is_whole;    /* it has a token for each of its strings */
    bool is_endless;  /* its patterns have longer strings than any class */
    bool is_optional; /* its patterns have shorter strings, and no longest one */
} token_class;

typedef struct {
    pool *pool;
    term_store *terms;
    string_purpose purpose;
    vec(token_class) classes; /* the literals first */
    term_vec literals, patterns;
    term_map index_of;     /* of a literal, or of the pattern that an atom tests */
    bool by_length;        /* some length is used, so classes are split by length */
    bool computes_lengths; /* some length is used otherwise than in a comparison with a constant */
    index_vec cuts;        /* those constants, ascending */
    term_map horizon_of;   /* by string: its greatest constant, or ANY_LENGTH if tied to others */
    uint32_t max_length;
    term unlisted; /* for listing: the regular expression for what the alphabets leave out */
    const string_preference *avoid;
    map given, taken; /* in the current row: by token, and by the hash of the string */
    value_vec strings;
} token_table;

/* False if the part does more with strings than compare them, test patterns and take lengths.
 * The purpose is FOR_UNIFORM or FOR_LISTING. */
bool tokens_plan(token_table *t, pool *p, const part *of, string_purpose why, uint32_t max_length);

/* The variable whose pattern an atom tests. */
term tokens_subject(const term_store *ts, term atom);

span tokens_all(const token_table *t);
wide tokens_of_literal(const token_table *t, term constant);
gate_id tokens_test(const token_table *t, circuit *c, term atom, gate_id token);
gate_id tokens_length(const token_table *t, circuit *c, gate_id token);

/* Keeps a variable that has no longest form from growing as long as others are declared to be. */
void tokens_limit_length(const token_table *t, circuit *c, term variable, gate_id token);

/* For listing, the string of that rank in its class. Otherwise a random one of the class, the same
 * for the same token until the next row starts. */
void tokens_start_row(token_table *t);
value tokens_read(token_table *t, wide token, rng *random, arena *a);

#endif
