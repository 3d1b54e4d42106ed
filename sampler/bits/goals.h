/* What the rows of a blasted part should show, in the words of construct/choices.h: the cases of
 * its choices, and its edges. Each is a net, and a case that is rare gets a source of its own.
 */
#ifndef SONDE_SAMPLER_BITS_GOALS_H
#define SONDE_SAMPLER_BITS_GOALS_H

#include "sampler/bits/blasted.h"
#include "sampler/bits/source.h"
#include "sampler/request.h"

typedef struct {
    net condition;
    double share;       /* of the rows, below which it is pursued */
    bit_source *source; /* or null: draws uniformly from the solutions that meet it */
    bool is_impossible;
} bit_goal;

/* Consecutive goals: the cases of one column. */
typedef struct {
    uint32_t first, count;
} bit_choice;

typedef struct {
    vec(bit_goal) cases; /* those of the choices, and then each truth of each condition */
    uint32_t first_condition;
    vec(bit_choice) choices;
    vec(output_run) wide_columns; /* the columns that are no choices */
} bit_goals;

/* Adds gates to the part's logic. `source` draws its solutions. They live in the part's pool. */
bit_goals bit_goals_of(blasted_part *b, bit_source *source, const sample_request *request);

/* Of the value that a column has in lane 0. */
uint64_t column_hash(const blasted_part *b, output_run column, const uint64_t *words);

#endif
