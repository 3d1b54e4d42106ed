/* A box gives each gate of a circuit a span, and narrows the spans by interval propagation.
 *
 * Invariant: every solution that meets the restrictions made so far lies in the box. Propagation
 * stops early where it converges slowly, so a box that is not refuted may still hold no solution.
 */
#ifndef SONDE_SAMPLER_CIRCUIT_BOX_H
#define SONDE_SAMPLER_CIRCUIT_BOX_H

#include "sampler/circuit/circuit.h"

typedef struct {
    pool *pool;
    const circuit *circuit;
    span *spans;
    vec(restriction) trail; /* the spans as they were before each change */
    index_vec queue;
    bool *queued;
} box;

/* Starts from these spans, or if they are null from the needs. Call `box_settle` next. */
box box_in(pool *p, const circuit *c, const span *spans);

/* Both return false if no solution is left. Only `box_undo` may follow then. */
bool box_restrict(box *b, gate_id id, span s);
bool box_settle(box *b);

/* Has the next `box_settle` look at the gate and its users again. */
void box_revisit(box *b, gate_id id);

/* Goes back to when the trail had this length. */
void box_undo(box *b, uint32_t mark);

/* The values that a gate other than an input can have while its operands are in their spans. */
span gate_image(const int_gate *g, const span *spans);

#endif
