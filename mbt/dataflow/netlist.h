/* A netlist is a dataflow model with its calls inlined and its records and arrays taken apart: one
 * wire for each scalar operation. Unlike terms, wires are neither shared nor folded, since goals
 * and faults belong to places in the source.
 *
 * Invariants, once sorted: operands come before their wire, except that of a WIRE_PRE, which is
 * read a step later. Only a variable is used by more than one written expression, and each such
 * use goes through a WIRE_COPY of its own.
 */
#ifndef SONDE_MBT_DATAFLOW_NETLIST_H
#define SONDE_MBT_DATAFLOW_NETLIST_H

#include "terms/term.h"

typedef uint32_t wire_id;

enum { NO_WIRE, TRUE_WIRE };

typedef enum {
    WIRE_CONSTANT, /* data: its index in `constants`; a Boolean is 0 or 1 */
    WIRE_INPUT,    /* data: its index in `signals` */
    WIRE_FREE,     /* always unknown; runs as the stimulus `data - 1`, or as 0 if `data` is 0 */

    WIRE_VARIABLE, /* data: its index in `signals`, or NO_SIGNAL for a named constant */
    WIRE_COPY,
    WIRE_PRE, /* starts as the stimulus `data - 1`, or as 0 or false if `data` is 0 */
    WIRE_NOT,
    WIRE_NEGATE,
    WIRE_FLOOR,
    WIRE_TO_REAL,
    WIRE_CAST, /* from one type of integers to another */
    WIRE_BIT_NOT,

    WIRE_AND,
    WIRE_OR,
    WIRE_XOR,
    WIRE_IMPLIES,
    WIRE_EQ,
    WIRE_NE,
    WIRE_LT,
    WIRE_LE,
    WIRE_GT,
    WIRE_GE,
    WIRE_ADD,
    WIRE_SUB,
    WIRE_MUL,
    WIRE_DIV, /* a zero divisor makes these three unknown, and they run on as terms do */
    WIRE_INT_DIV,
    WIRE_MOD,
    WIRE_BIT_AND,
    WIRE_BIT_OR,
    WIRE_SHIFT_LEFT,
    WIRE_SHIFT_RIGHT,

    WIRE_IF,
    WIRE_ARROW, /* an `if` on whether the first step is over; the first step's value comes last */
} wire_op;

enum { MAX_MACHINE_BITS = 64 };

/* The type of a machine integer. Its wire has the sort of integers, and each result is wrapped into
 * the type's range. Signed division rounds towards zero. */
typedef struct {
    uint8_t bits; /* 0 for any other type */
    bool is_signed;
} machine_word;

typedef struct {
    uint8_t op;           /* a wire_op */
    uint8_t sort;         /* SORT_BOOL, SORT_INT or SORT_REAL */
    uint8_t operand_sort; /* of the first operand; set by `netlist_sort` */
    bool written;         /* the user wrote it, in an equation: it has goals and faults */
    bool fixed;           /* has the same value at every step; set by `netlist_sort` */
    bool partial;         /* free, an unguarded `pre`, or a division whose divisor may be zero */
    machine_word word;
    uint32_t enumeration; /* its index in `enumerations` plus one, or 0 */
    wire_id in[3];
    uint32_t data;
    wire_id unknown; /* true while the model leaves the value open; see unknown.h */
} wire;

#define NO_SIGNAL UINT32_MAX

/* Where a wire came from. */
typedef struct {
    place where;
    uint32_t start, end; /* of its expression in the source */
    uint32_t signal;     /* whose equation it is part of, or NO_SIGNAL */
    wire_id clock;       /* when its node runs: TRUE_WIRE, or the caller's clock `and` a tick */
    bool in_cycle;       /* it depends on itself within a step */
} origin;

typedef struct {
    const char *const *labels;
    uint32_t count;
} label_set;

/* A scalar variable, or a scalar part of one. */
typedef struct {
    const char *name; /* such as `p.x`, `a[0]` or, inside a called node, `counter~2.n` */
    wire_id wire;
    bool bounded; /* only inputs are held to their bounds */
    num low, high;
    bool is_constant; /* an input that keeps its first value */
} signal_info;

static inline num held_to_bounds(const signal_info *input, num n)
{
    return input->bounded ? num_max(input->low, num_min(n, input->high)) : n;
}

typedef struct {
    wire_id wire;
    place where;
    bool is_assumption; /* of a contract */
} assertion;

typedef struct {
    pool *pool;
    arena data;
    const char *name, *source;
    vec(wire) wires;
    vec(origin) origins; /* by wire */
    vec(num) constants;
    vec(label_set) enumerations;
    vec(signal_info) signals; /* the inputs, then the outputs, then the rest */
    uint32_t input_count, output_count;
    uint32_t model_signals; /* later ones belong to the contract */
    vec(assertion) assertions;
    place ignored_assertion; /* the first in a called node, or line 0 */
    place first_guarantee;   /* or mode, in a contract that is read; or line 0 */
    uint32_t cyclic_signal;  /* the first that depends on itself within a step, or NO_SIGNAL */
    uint32_t longest_test;   /* beyond so many steps it may allow more than the model does; or 0 */

    /* Set by `netlist_sort`. */
    uint32_t model_wires; /* later wires only compute goals, and what is unknown */
    index_vec registers;  /* the WIRE_PRE wires */
    index_vec users;      /* those of wire g start at `first_user[g]` */
    index_vec first_user;

    /* What a test chooses at a step: the inputs, then the free wires and then the first values of
     * the registers that an assertion depends on. Only inputs are shown: the others are the
     * evidence that the test can meet the assertions. Set by `netlist_track_unknowns`. */
    uint32_t step_stimuli; /* later ones count at the first step only */
    vec(signal_info) stimuli;
} netlist;

/* Which variables a test compares with their expected values. */
typedef enum { ORACLE_OUTPUTS, ORACLE_ALL } flow_oracle;

/* The signals that an oracle sees are those from `input_count` up to this. */
static inline uint32_t oracle_end(const netlist *c, flow_oracle o)
{
    return o == ORACLE_ALL ? c->model_signals : c->input_count + c->output_count;
}

/* That many steps, or as many as a test may have. */
static inline uint32_t allowed_steps(const netlist *c, uint32_t steps)
{
    return c->longest_test && c->longest_test < steps ? c->longest_test : steps;
}

static inline uint32_t wire_arity(wire_op op)
{
    return op >= WIRE_IF ? 3 : op >= WIRE_AND ? 2 : op >= WIRE_VARIABLE;
}

static inline bool op_is_comparison(wire_op op)
{
    return op >= WIRE_EQ && op <= WIRE_GE;
}

static inline bool op_divides(wire_op op)
{
    return op >= WIRE_DIV && op <= WIRE_MOD;
}

/* Any value of the same type. If its origin has a signal, it stays within that signal's bounds. */
static inline wire free_wire_like(const wire *w)
{
    return (wire){.op = WIRE_FREE,
                  .sort = w->sort,
                  .partial = true,
                  .word = w->word,
                  .enumeration = w->enumeration};
}

static inline const wire *wire_at(const netlist *c, wire_id g)
{
    return &c->wires.items[g];
}

static inline const wire *signal_wire(const netlist *c, uint32_t signal)
{
    return wire_at(c, c->signals.items[signal].wire);
}

static inline sort stimulus_sort(const netlist *c, uint32_t stimulus)
{
    return wire_at(c, c->stimuli.items[stimulus].wire)->sort;
}

/* The wire that a wire only repeats, or else itself. */
static inline wire_id wire_source(const netlist *c, wire_id w)
{
    while (wire_at(c, w)->op == WIRE_COPY)
        w = wire_at(c, w)->in[0];
    return w;
}

/* A condition on one step: that `control` has the value `outcome`. */
typedef struct {
    wire_id control;
    bool outcome;
} sensitizer;

/* When the path through an operand is sensitized: it is not masked, and has a part in the value. */
static inline sensitizer wire_sensitizer(const wire *g, uint32_t operand)
{
    switch (g->op) {
    case WIRE_AND:
        return (sensitizer){g->in[1 - operand], true};
    case WIRE_OR:
        return (sensitizer){g->in[1 - operand], false};
    case WIRE_IMPLIES:
        return (sensitizer){g->in[1 - operand], operand == 1};
    case WIRE_IF:
    case WIRE_ARROW:
        return operand ? (sensitizer){g->in[0], operand == 1} : (sensitizer){TRUE_WIRE, true};
    default:
        return (sensitizer){TRUE_WIRE, true};
    }
}

/* The least and the greatest value of the type. */
num word_low(arena *a, machine_word word);
num word_high(arena *a, machine_word word);

/* Lives in `p`, and dies with it. */
netlist *netlist_new(pool *p);

wire_id netlist_add(netlist *c, wire g, origin from);

/* Unwinds if so many more wires would pass the limit on size. */
void netlist_require_room(const netlist *c, uint64_t wires, place where);

/* Keeps `value`, and returns the `data` of a constant wire that has it. */
uint32_t netlist_keep(netlist *c, num value);

/* Puts the wires in order, and drops those that no signal or assertion depends on. There is no
 * cycle without a `pre`; see cycles.h. */
void netlist_sort(netlist *c);

/* As written in Lustre. */
const char *wire_op_name(wire_op op);

/* Writes a wire's place, variable and expression on one line: "12:7 in alarm: `level > 3`". */
void netlist_describe(const netlist *c, wire_id g, text *out);

/* For `sort_items`: the order of the source, for structures whose first member is a wire. */
int compare_in_source(const void *a, const void *b, void *of_netlist);

/* By wire: whether its value can ever have a part in that of a root. Lives in `p`, as do the roots,
 * which it uses up. */
bool *netlist_cone(pool *p, const netlist *c, index_vec *roots);

/* The same for what the oracle sees. */
bool *netlist_influence(pool *p, const netlist *c, flow_oracle o);

#endif
