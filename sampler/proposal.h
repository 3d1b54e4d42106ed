/* A proposal is a simple set that holds every solution in a box, whose size is known, and from
 * which it is easy to draw uniformly. Drawing from it until a solution comes is exactly uniform.
 *
 * It is stated in a basis of *axes*: linear forms that the solutions keep small, after equations
 * have been solved. The axes are split into blocks. A block is one axis over its range, or a
 * simplex (a weighted sum of axes has a cap, which is what an ordered chain is in the basis of its
 * gaps), or a shuffle (the axes all differ).
 */
#ifndef SONDE_SAMPLER_PROPOSAL_H
#define SONDE_SAMPLER_PROPOSAL_H

#include "base/real.h"
#include "sampler/circuit.h"

typedef struct {
    uint32_t column;
    wide factor;
} addend;

typedef struct {
    wide constant;
    const addend *addends;
    uint32_t count;
} affine;

/* Its *slack*, `earlier + step * its own column`, is in [0, width] at every solution. */
typedef struct {
    affine earlier;
    wide step, width;
    wide weight; /* in a simplex; in a shuffle, the drawn number at which the slack is 0 */
} axis;

typedef enum { BLOCK_RANGE, BLOCK_SIMPLEX, BLOCK_SHUFFLE } block_kind;

typedef struct {
    block_kind kind;
    uint32_t count;
    const uint32_t *axes;
    wide choices; /* a block draws `count` different numbers below this */
} block;

typedef struct {
    gate_id gate;
    affine value;
} placement;

typedef struct {
    vec(axis) axes;
    vec(block) blocks;
    vec(placement) inputs;
    vec(placement) quotients; /* gates that are drawn too, and must then come out the same */
    wide *columns, *sorted;   /* scratch space */
    bulk size;
    uint32_t flat_reals; /* by how much its dimension falls short of the number of reals */
    uint32_t cost;       /* of a draw, in ticks */
    bool is_tight;       /* every draw meets every linear constraint */
    bool has_lattice, has_simplex, has_shuffle;
} proposal;

/* In a pool of its own. For settled, finite spans. Null if they are seen to hold no solution. */
proposal *proposal_for(pool *own, const circuit *c, const span *spans);

/* Draws a point, each of the set with probability 1 / size, and evaluates it. Returns a gate that
 * is outside `limits` or does not match its draw, or else NO_GATE. */
gate_id proposal_draw(const proposal *p, const circuit *c, const span *limits, rng *random,
                      wide *point);

/* The number of solutions, if they are all of one proposal's set and nothing else. */
bool proposal_count(pool *parent, const circuit *c, const span *spans, arena *a, num *count);

#endif
