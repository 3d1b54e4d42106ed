/* The settings of a logic's inputs that meet some or all of its requirements, as a binary decision
 * diagram that counts them and draws them uniformly. */
#ifndef SONDE_SAMPLER_BITS_DIAGRAM_H
#define SONDE_SAMPLER_BITS_DIAGRAM_H

#include "base/real.h"
#include "sampler/bits/bdd.h"
#include "sampler/bits/logic.h"

typedef struct {
    uint32_t input;
    uint32_t children[2];
    double high_chance; /* the share of the node's settings in which the input is true */
} logic_diagram_node;

typedef struct {
    pool *pool;                    /* its own */
    vec(logic_diagram_node) nodes; /* the first two are the ends, as BDD_TRUE and BDD_FALSE */
    uint32_t root;
    const uint32_t *order; /* the inputs, from the top down */
    bulk size;             /* how many settings it has */
    net_vec left_out;      /* the requirements that they may break */
} logic_diagram;

/* Of as many requirements as `effort` ticks allow, in the order of inputs that leaves the fewest
 * settings. With no effort, it leaves them all out. It lives in a child pool of `parent`. */
logic_diagram *logic_diagram_new(pool *parent, const bit_logic *l, uint64_t effort);

/* Sets the inputs on a random path. The others must be random already. */
void logic_diagram_draw(const logic_diagram *d, rng *random, uint64_t *words, uint32_t lane);

/* Of the shown inputs of the solutions. Null if that would take more than `effort` ticks. */
logic_diagram *logic_diagram_of_shown(pool *parent, const bit_logic *l, uint64_t effort);

/* The number of solutions. False if a diagram of them would take more than `effort` ticks. */
bool logic_count_by_diagram(const bit_logic *l, uint64_t effort, arena *a, num *total);

#endif
