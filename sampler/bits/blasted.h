/* A part as a logic.
 *
 * Variables that an equation defines are left out, and small arrays and bounded integers become
 * bit-vectors. What is left are the *codes*. Their bits are the inputs, and each variable of the
 * part is a term over them.
 */
#ifndef SONDE_SAMPLER_BITS_BLASTED_H
#define SONDE_SAMPLER_BITS_BLASTED_H

#include "sampler/bits/logic.h"
#include "sampler/part.h"

/* Consecutive outputs of the logic. Of a number, the least significant bit comes first. */
typedef struct {
    uint32_t first, width;
} output_run;

typedef struct {
    pool *pool; /* its own */
    part part;
    bit_logic *logic; /* it has been reduced */
    term_vec codes, meanings;
    vec(output_run) code_bits;
    model *model;

    /* What rows may aim at, if that was asked for */
    vec(output_run) columns; /* the variables that have bits */
    output_run conditions;   /* the truths of comparisons */
    output_run thresholds;   /* that the sides of a comparison are equal, or one apart */
} blasted_part;

typedef struct {
    const bool *wanted; /* a flag per variable, or null for all */
    bool has_goals;
    bool has_quotients; /* in place of the words that are divided; all variables must be wanted */
} blast_request;

/* In a child pool of `parent`. Null if the part has more than bits can state, or has no word to
 * make the quotients of that are asked for. */
blasted_part *blast_part(pool *parent, const part *of, blast_request request);

static inline const net *output_nets(const blasted_part *b, output_run run)
{
    return b->logic->outputs.items + run.first;
}

/* Writes a value per variable, from lane 0 of a simulation. */
void blasted_read(blasted_part *b, const uint64_t *words, arena *a, value *values);

#endif
