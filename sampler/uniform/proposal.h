/* A proposal is a simple set that holds every solution in a box, whose size is known, and from
 * which it is easy to draw uniformly. Drawing from it until a solution comes is exactly uniform.
 *
 * It is stated in a basis of *axes*: linear forms that the solutions keep small, after equations
 * have been solved. The axes are split into blocks. A block is one axis over its range, or a
 * simplex (a weighted sum of axes has a cap, which is what an ordered chain is in the basis of its
 * gaps), or a shuffle (the axes all differ).
 */
#ifndef SONDE_SAMPLER_UNIFORM_PROPOSAL_H
#define SONDE_SAMPLER_UNIFORM_PROPOSAL_H

#include "base/real.h"
#include "sampler/circuit/lattice.h"

typedef struct {
    uint32_t column;
    wide factor;
} affine_addend;

typedef struct {
    wide constant;
    const affine_addend *addends;
    uint32_t count;
} affine;

/* The *slack* of an axis is `earlier`, a function of the columns before its own, plus `step` times
 * its own column. It is in [0, width] at every solution. */
typedef struct {
    affine earlier;
    wide step, width;
    wide weight; /* in a simplex; in a shuffle, the drawn number at which the slack is 0 */
} proposal_axis;

typedef enum { BLOCK_RANGE, BLOCK_SIMPLEX, BLOCK_SHUFFLE } axis_block_kind;

typedef struct {
    axis_block_kind kind;
    uint32_t count;
    const uint32_t *axes;
    wide choices; /* a block draws `count` different numbers below this */
} axis_block;

typedef struct {
    gate_id gate;
    affine value;
} gate_placement;

typedef struct {
    vec(proposal_axis) axes;
    vec(axis_block) blocks;
    vec(gate_placement) inputs;
    vec(gate_placement) quotients; /* gates that are drawn too, and must then come out the same */
    wide *columns, *sorted;        /* scratch space */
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

/* Counts the solutions by formula. False unless they are exactly the set of one proposal. */
bool proposal_count(pool *parent, const circuit *c, const span *spans, arena *a, num *count);

/* For `proposal_for`: splits the axes into blocks, and sets the size. The axes are the lattice's
 * pivots; without a lattice, each is a block of its own. May find the lattice empty. */
void proposal_choose_blocks(pool *own, proposal *p, lattice *l, const span *spans);

#endif
