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
} specimen;

typedef vec(specimen) specimen_vec;

typedef struct {
    const netlist *netlist;
    const specimen_vec *corpus;
    rng *random;
    arena *numbers; /* for big ones */
    input_style style;
    bool wide;                        /* numbers may be huge, which slows a whole batch down */
    num_vec *landmarks;               /* by input: constants that it is compared with */
    num_vec constants[SORT_REAL + 1]; /* of the model, by sort */
} drawer;

/* Lives in `p`. The rest must last as long. */
drawer *drawer_new(pool *p, const netlist *c, const specimen_vec *corpus, rng *random,
                   input_style style);

/* A new value for one input of a step. */
num draw_input(drawer *d, sequence s, uint32_t step, uint32_t input);

/* Gives one step new inputs, or changes a few of them. */
void draw_again(drawer *d, sequence s, uint32_t step);

/* Fills a test with the first `kept` steps of the parent, or as many as fit, and then new ones. */
void draw_extension(drawer *d, sequence s, sequence parent, uint32_t kept);

/* Makes a few random edits to a test. */
void draw_edits(drawer *d, sequence s);

#endif
