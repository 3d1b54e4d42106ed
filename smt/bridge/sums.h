/* An integer sum, read as words and a rest. It lives in the bridge's `numbers`. */
#ifndef SONDE_SMT_BRIDGE_SUMS_H
#define SONDE_SMT_BRIDGE_SUMS_H

#include "smt/bridge/bridge.h"

/* Wider results are left to arithmetic. */
enum { MAX_WORD_BITS = 1 << 13 };

/* The value is `2^zeros * rest + constant` plus the multiples of the words. */
typedef struct {
    linear_part *words; /* each leaf is a bit-vector */
    uint32_t count;
    num constant;
    num low, high; /* of all but the rest */
    term rest;     /* or NO_TERM */
    uint32_t zeros;
    bool has_bits; /* a leaf was a word, and not just a term that has a twin */
} word_sum;

/* Of `t - minus`, where `minus` may be NO_TERM. */
word_sum read_word_sum(bit_bridge *b, term t, term minus);

word_sum word_sum_plus(bit_bridge *b, word_sum sum, num addend);

/* The rest, divided by 2^zeros for no more zeros than it has. */
term word_sum_rest(bit_bridge *b, word_sum sum, uint32_t zeros);

/* All but the rest, modulo 2^width. */
term word_sum_bits(bit_bridge *b, word_sum sum, uint32_t width);

/* Whether all but the rest is 0, or at most 0. */
term word_sum_compare(bit_bridge *b, word_sum sum, bool is_equation);

/* The word of a bit-vector that is never above `greatest`, plus an offset. */
term word_with_offset(bit_bridge *b, term bits, num greatest, num offset);

/* A term on bit-vectors that has just been made, after their rewriter. */
term bridge_tidy(bit_bridge *b, term t);

#endif
