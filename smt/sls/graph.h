/* Formulas compiled for local search: *inputs* that can be given any value of their domain, and
 * nodes that are computed from them.
 *
 * A variable that the formulas define, such as a total, is no input but the node of its definition.
 * A truth value is the number 0 or 1, and a bit-vector its unsigned number. A *condition* says that
 * a node's value lies in a set, so a comparison needs no node of its own, and `low <= x` and
 * `x <= high` become one condition.
 *
 * Invariants: the inputs are the first nodes, and the operands of a node come before it. Whatever
 * values the inputs have, a number is within its `reach`. If every `need` is met, the variables'
 * values satisfy the formulas.
 */
#ifndef SONDE_SMT_SLS_GRAPH_H
#define SONDE_SMT_SLS_GRAPH_H

#include "smt/sls/interval.h"
#include "smt/sls/strides.h"
#include "terms/bitvectors.h"
#include "terms/build.h"
#include "terms/strings.h"

/* Whether it is the function that gives SMT-LIB's result of a division by zero, or a call of it. In
 * a graph that result is always 0. */
static inline bool is_by_zero(const term_store *ts, term t)
{
    term function = kind_of(ts, t) == TERM_APPLY ? term_data(ts, t) : t;
    return kind_of(ts, function) == TERM_VAR && term_data(ts, function) == SKOLEM_BY_ZERO;
}

typedef uint32_t sls_id;

#define NO_SLS_ID UINT32_MAX

typedef enum {
    SLS_INPUT,
    SLS_CONSTANT,
    SLS_SUM,     /* `constant` plus multiples of the operands */
    SLS_ALL,     /* whether all its wires hold as conditions */
    SLS_CHOICE,  /* wires: a condition and two branches */
    SLS_PRODUCT, /* of two */
    SLS_RATIO,   /* this and the next two are the three divisions of terms */
    SLS_QUOTIENT,
    SLS_REMAINDER,
    SLS_FLOOR,
    SLS_SLICE,   /* some neighbouring bits of an integer */
    SLS_ONES,    /* how many of such bits are set */
    SLS_BITWISE, /* an operator of bit-vectors that is not plain arithmetic */
    SLS_CLASHES, /* how many operands repeat an earlier one */
    SLS_SAME,    /* whether two strings are equal */
    SLS_MATCH,   /* whether a string is in `pattern` */
    SLS_STRING_OP,
} sls_kind;

/* An operand. It has a `factor` in a sum, and a `set` if it is a condition. */
typedef struct {
    sls_id node;
    bool negated; /* the condition holds outside the set */
    union {
        num factor;
        interval_set set;
    };
} sls_wire;

typedef struct {
    sls_kind kind;
    bool is_string, is_whole;
    uint32_t arity;
    const sls_wire *wires;
    interval_set reach; /* of a number; for an input, its domain */
    union {
        value constant;
        struct {
            string_op op;
            term pattern; /* of a match or a replacement; it is no operand */
        };
        struct {
            bits_op op;
            uint32_t low, width;
        } bits;
        uint32_t input; /* its position among the inputs */
    };
} sls_node;

typedef struct {
    sls_id node;
    uint32_t variable;    /* that it serves */
    term meaning;         /* its value, in terms of the variables */
    term language;        /* of a string: the regular expression for its domain */
    number_stride stride; /* of an integer: on which its value lies in every solution */
} sls_input;

typedef struct {
    term variable; /* in the graph's store */
    bool is_truth, is_function;
    sls_id node;
    sls_id own;    /* the input whose value it has unless some guard says otherwise, or NO_SLS_ID */
    sls_id length; /* of a string */
    const sls_id *words; /* of a string from a short list: a node that tests for each */
    uint32_t word_count;
    interval hull; /* of a number, in every solution */
} sls_variable;

/* A value of a number at which some comparison changes its truth. */
typedef struct {
    sls_id node;
    num at;
} sls_edge;

typedef struct {
    pool *pool;
    term_store *terms; /* its own, so it outlives the terms that it was made from */
    arena data;
    vec(sls_node) nodes;
    vec(sls_input) inputs;
    vec(sls_variable) variables;
    const bool *is_given; /* by variable, or null: it is an input, whose value the caller sets */
    term_vec formulas;
    vec(sls_wire) needs; /* conditions that are not negated, at most one on each node */
    vec(sls_edge) edges;
    vec(sls_wire) watched; /* the conditions for the formulas of that name */
    uint64_t size;         /* nodes and wires */
} sls_graph;

typedef struct {
    const term_store *terms;
    const term *variables; /* all that the formulas have */
    const term *formulas;
    const term *watched; /* formulas that need not hold, but whose truth is wanted */
    uint32_t variable_count, formula_count, watched_count;
    const bool *is_given; /* by variable, or null */
} sls_problem;

/* In a child pool of `parent`. Null if the formulas have more than numbers, bit-vectors, Booleans
 * and strings, or if it is plain that they cannot hold. */
sls_graph *sls_compile(pool *parent, const sls_problem *of);

/* Frees the terms of a graph that has no strings. Only `sls_adopt` would need them. */
void sls_drop_terms(sls_graph *g);

static inline const sls_node *sls_node_at(const sls_graph *g, sls_id id)
{
    return &g->nodes.items[id];
}

static inline bool condition_holds(const sls_wire *condition, num n)
{
    return set_holds(condition->set, n) != condition->negated;
}

/* The values of its node for which a condition has the given truth. */
interval_set condition_values(const sls_graph *g, arena *a, const sls_wire *condition, bool truth);

/* The value of a node that is no input, sum, conjunction, choice or count of clashes, and that
 * has no pattern. */
value sls_apply(arena *a, const sls_node *n, const value *operands);

#endif
