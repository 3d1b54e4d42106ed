/* A circuit states a group's constraints over integers alone, with six kinds of gate.
 *
 * Truth values are 0 and 1, so a negation is the sum 1 - x, and a conjunction or disjunction is a
 * test on a sum. A constraint is a *need*: a span in which a gate's value must lie. A *point* is an
 * array with each gate's value; it is a solution if it meets every need.
 *
 * Invariants: a gate's operands come before it. Equal gates are shared. Evaluation does not check
 * for overflow, so inputs must stay within spans for which `circuit_fits` holds.
 */
#ifndef SONDE_SAMPLER_CIRCUIT_CIRCUIT_H
#define SONDE_SAMPLER_CIRCUIT_CIRCUIT_H

#include "base/map.h"
#include "sampler/span.h"

typedef uint32_t gate_id;

#define NO_GATE UINT32_MAX

typedef enum {
    CIRCUIT_INPUT,
    CIRCUIT_SUM,      /* `constant` plus multiples of the operands */
    CIRCUIT_TEST,     /* whether the operand is in `window` */
    CIRCUIT_CHOICE,   /* if-then-else */
    CIRCUIT_PRODUCT,  /* of two */
    CIRCUIT_QUOTIENT, /* SMT-LIB's `div`, and 0 for a divisor of 0 */
} int_gate_kind;

typedef struct {
    gate_id gate;
    int64_t factor; /* in a sum */
} int_wire;

/* That a gate's value lies in a span. */
typedef struct {
    gate_id gate;
    span span;
} restriction;

#define NO_RESTRICTION ((restriction){.gate = NO_GATE})

typedef struct {
    int_gate_kind kind;
    uint32_t arity;
    const int_wire *wires;
    union {
        wide constant;
        span window;
        wide unit; /* of an input: above 1 for a real, which counts steps of 1 / unit */
    };
    span need;
    bool is_truth;     /* 0 or 1 at every point */
    int64_t remainder; /* if positive, the gate is in [0, remainder) at every point */
} int_gate;

typedef struct {
    pool *pool;
    arena wires;
    vec(int_gate) gates;
    index_vec inputs;
    index_vec outputs; /* the gates that the builder wants to read */
    bool too_big;      /* a number did not fit, and the circuit is useless */
    uint32_t size;     /* gates and wires: the cost of one evaluation */

    /* While building */
    map shared;
    vec(int_wire) parts; /* the pending sum */
    wide constant;

    /* Once finished: the users of gate g are uses[first_use[g]] up to uses[first_use[g + 1]]. */
    uint32_t *first_use;
    int_wire *uses;
} circuit;

static inline circuit circuit_in(pool *p)
{
    return (circuit){.pool = p, .wires = arena_in(p)};
}

gate_id circuit_input(circuit *c, span need, wide unit);
gate_id circuit_constant(circuit *c, wide n);

/* Add to the pending sum, which one of the two functions after them then takes. */
void circuit_add_part(circuit *c, gate_id id, wide factor);
void circuit_add_constant(circuit *c, wide n);
gate_id circuit_take_sum(circuit *c);
gate_id circuit_take_test(circuit *c, span window);

gate_id circuit_test(circuit *c, gate_id g, span window);
gate_id circuit_not(circuit *c, gate_id truth);
gate_id circuit_choice(circuit *c, gate_id condition, gate_id then, gate_id otherwise);
gate_id circuit_product(circuit *c, gate_id a, gate_id b);
gate_id circuit_quotient(circuit *c, gate_id a, gate_id b);
gate_id circuit_remainder(circuit *c, gate_id a, gate_id b);
void circuit_require(circuit *c, gate_id id, span need);

/* Drops the gates that no need or output depends on, renumbers the rest, and indexes their uses. */
void circuit_finish(circuit *c);

/* Whether no gate can overflow while each input stays in its span. */
bool circuit_fits(const circuit *c, const span *spans);

static inline bool gate_is_constant(const int_gate *g)
{
    return g->kind == CIRCUIT_SUM && g->arity == 0;
}

/* The value of a gate other than an input, from those of its operands. */
static inline wide gate_value(const int_gate *g, const wide *point)
{
    const int_wire *w = g->wires;
    switch (g->kind) {
    case CIRCUIT_TEST:
        return span_has(g->window, point[w[0].gate]);
    case CIRCUIT_CHOICE:
        return point[w[0].gate] ? point[w[1].gate] : point[w[2].gate];
    case CIRCUIT_PRODUCT:
        return point[w[0].gate] * point[w[1].gate];
    case CIRCUIT_QUOTIENT:
        return wide_int_div(point[w[0].gate], point[w[1].gate]);
    default:
        break;
    }
    wide sum = g->constant;
    for (uint32_t i = 0; i < g->arity; i++)
        sum += w[i].factor * point[w[i].gate];
    return sum;
}

/* Completes a point from its inputs, up to the first gate that leaves its span. Returns that gate,
 * or NO_GATE. */
gate_id circuit_evaluate(const circuit *c, const span *spans, wide *point);

#endif
