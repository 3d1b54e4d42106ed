/* Draws inputs, and makes new tests by varying old ones. */
#ifndef SONDE_MBT_DATAFLOW_DRAW_H
#define SONDE_MBT_DATAFLOW_DRAW_H

#include "base/random.h"
#include "mbt/dataflow/suite.h"

typedef vec(num) num_vec;

/* A test that was the first to do something. */
typedef struct {
    sequence test;
    uint32_t useful; /* it had done so after this many steps */
    bool needed;     /* for a goal or a mutant */
} corpus_entry;

typedef vec(corpus_entry) corpus_vec;

typedef struct {
    const netlist *netlist;
    const corpus_vec *corpus;
    rng *random;
    arena *numbers; /* for big ones */
    input_style style;
    bool wide;                        /* numbers may be huge, which slows a whole batch down */
    num_vec *thresholds;              /* by input: constants that it is compared with */
    num_vec constants[SORT_REAL + 1]; /* of the model, by sort */
} input_source;

/* Lives in `p`. The rest must last as long. */
input_source *input_source_new(pool *p, const netlist *c, const corpus_vec *corpus, rng *random,
                               input_style style);

/* A new value for one input of a step. */
num draw_input(input_source *d, sequence s, uint32_t step, uint32_t input);

/* Gives each `const` input its first value at every step. The functions below do this too. */
void draw_hold_constants(const input_source *d, sequence s);

/* Gives one step new inputs, or changes a few of them. */
void draw_again(input_source *d, sequence s, uint32_t step);

/* Makes a test of this length: the steps of the prefix, or as many as fit, and then new ones. */
void draw_extension(input_source *d, sequence *s, uint32_t length, sequence prefix);

/* Makes a few random edits to a test. */
void draw_edits(input_source *d, sequence s);

#endif
