/* Restates Booleans, bit-vectors and bounded integers as the first two alone. The solver's bridge
 * (smt/bridge/) translates the arithmetic. */
#ifndef SONDE_SAMPLER_BITS_WORDS_H
#define SONDE_SAMPLER_BITS_WORDS_H

#include "sampler/recoding/restatement.h"
#include "smt/bridge/bridge.h"

typedef struct {
    pool *pool;
    term_store *terms;
    bits_rewriter rewriter;
    bit_bridge *bridge;
    walker walk;
    term_map images;
    term_vec operands;
} word_translator;

/* Replaces each integer variable by the number that a new bit-vector spells, and starts the
 * translator, which must not move afterwards. False if a variable has no bounds or another sort.
 * `hidden` is the restatement's own, and grows in its pool. */
bool restate_as_words(restatement *r, term_map *hidden, word_translator *w);

/* An equal term with as little arithmetic as can be, and without `distinct`. */
term word_translate(word_translator *w, term t);

/* A formula or bit-vector that determines a term; for an integer, one that grows with it. NO_TERM
 * if there is none. */
term word_bits_of(word_translator *w, term t);

#endif
