/* A circuit is a dataflow model with its calls inlined and its records and arrays taken apart: one
 * gate for each scalar operation. Unlike terms, gates are neither shared nor folded, since goals
 * and faults belong to places in the source.
 *
 * Invariants, once sorted: operands come before their gate, except that of a GATE_PRE, which is
 * read a step later. Only a variable is used by more than one written expression, and each such
 * use goes through a GATE_COPY of its own.
 */
#ifndef SONDE_MBT_DATAFLOW_CIRCUIT_H
#define SONDE_MBT_DATAFLOW_CIRCUIT_H

#include "terms/term.h"

typedef uint32_t gate_id;

enum { NO_GATE, TRUE_GATE };

typedef enum {
    GATE_CONSTANT, /* data: its index in `constants`; a Boolean is 0 or 1 */
    GATE_INPUT,    /* data: its index in `signals` */

    GATE_VARIABLE, /* data: likewise, or NO_SIGNAL for a named constant */
    GATE_COPY,
    GATE_PRE, /* 0 or false at the first step */
    GATE_NOT,
    GATE_NEGATE,
    GATE_FLOOR,
    GATE_TO_REAL,

    GATE_AND,
    GATE_OR,
    GATE_XOR,
    GATE_IMPLIES,
    GATE_EQ,
    GATE_NE,
    GATE_LT,
    GATE_LE,
    GATE_GT,
    GATE_GE,
    GATE_ADD,
    GATE_SUB,
    GATE_MUL,
    GATE_DIV, /* as for terms, a zero divisor gives 0, 0 and the dividend */
    GATE_INT_DIV,
    GATE_MOD,

    GATE_IF,
    GATE_ARROW, /* an `if` on whether the first step is over; the first step's value comes last */
} gate_op;

typedef struct {
    uint8_t op;           /* a gate_op */
    uint8_t sort;         /* SORT_BOOL, SORT_INT or SORT_REAL */
    bool written;         /* the user wrote it, in an equation: it has goals and faults */
    bool fixed;           /* has the same value at every step; set by `circuit_sort` */
    uint32_t enumeration; /* its index in `enumerations` plus one, or 0 */
    gate_id in[3];
    uint32_t data;
} gate;

#define NO_SIGNAL UINT32_MAX

/* Where a gate came from. */
typedef struct {
    place where;
    uint32_t start, end; /* of its expression in the source */
    uint32_t signal;     /* whose equation it is part of, or NO_SIGNAL */
    gate_id clock;       /* true at the steps at which its node runs */
} origin;

typedef struct {
    const char *const *labels;
    uint32_t count;
} enumeration;

/* A scalar variable, or a scalar part of one. */
typedef struct {
    const char *name; /* such as `p.x`, `a[0]` or, inside a called node, `counter~2.n` */
    gate_id gate;
    bool bounded; /* only inputs are held to their bounds */
    num low, high;
} signal_info;

typedef struct {
    gate_id gate;
    place where;
} assertion;

typedef struct {
    pool *pool;
    arena data;
    const char *name, *source;
    vec(gate) gates;
    vec(origin) origins; /* by gate */
    vec(num) constants;
    vec(enumeration) enumerations;
    vec(signal_info) signals; /* the inputs, then the outputs, then the rest */
    uint32_t input_count, output_count;
    vec(assertion) assertions;

    /* Set by `circuit_sort`. */
    uint32_t model_gates; /* later gates only compute goals */
    index_vec registers;  /* the GATE_PRE gates */
    index_vec users;      /* those of gate g start at `first_user[g]` */
    index_vec first_user;
} circuit;

/* Which variables a test compares with their expected values. */
typedef enum { ORACLE_OUTPUTS, ORACLE_ALL } oracle;

/* The signals that an oracle sees are those from `input_count` up to this. */
static inline uint32_t oracle_end(const circuit *c, oracle o)
{
    return o == ORACLE_ALL ? c->signals.count : c->input_count + c->output_count;
}

static inline uint32_t gate_arity(gate_op op)
{
    return op >= GATE_IF ? 3 : op >= GATE_AND ? 2 : op >= GATE_VARIABLE;
}

static inline bool op_is_comparison(gate_op op)
{
    return op >= GATE_EQ && op <= GATE_GE;
}

static inline const gate *gate_at(const circuit *c, gate_id g)
{
    return &c->gates.items[g];
}

static inline const gate *signal_gate(const circuit *c, uint32_t signal)
{
    return gate_at(c, c->signals.items[signal].gate);
}

/* A condition on one step: that `control` has the value `truth`. */
typedef struct {
    gate_id control;
    bool truth;
} passage;

/* When an operand is not masked, so that its value has a part in that of the gate. */
static inline passage gate_passage(const gate *g, uint32_t operand)
{
    switch (g->op) {
    case GATE_AND:
        return (passage){g->in[1 - operand], true};
    case GATE_OR:
        return (passage){g->in[1 - operand], false};
    case GATE_IMPLIES:
        return (passage){g->in[1 - operand], operand == 1};
    case GATE_IF:
    case GATE_ARROW:
        return operand ? (passage){g->in[0], operand == 1} : (passage){TRUE_GATE, true};
    default:
        return (passage){TRUE_GATE, true};
    }
}

/* Lives in `p`, and dies with it. */
circuit *circuit_new(pool *p);

gate_id circuit_add(circuit *c, gate g, origin from);

/* Keeps `value`, and returns the `data` of a constant gate that has it. */
uint32_t circuit_keep(circuit *c, num value);

/* Puts the gates in order, and drops those that no signal or assertion depends on. Fails, naming
 * the variables, if one depends on itself within a step. */
void circuit_sort(circuit *c);

/* As written in Lustre. */
const char *gate_op_name(gate_op op);

/* Writes a gate's expression on one line, shortened if it is long. */
void circuit_quote(const circuit *c, gate_id g, text *out);

#endif
