/* A Lustre program as parsed. An expression is a run of instructions in postfix order, so nothing
 * that reads it needs to recurse. Only types nest, and no deeper than LUS_MAX_TYPE_DEPTH.
 */
#ifndef SONDE_FORMATS_LUSTRE_SYNTAX_H
#define SONDE_FORMATS_LUSTRE_SYNTAX_H

#include "formats/lustre/lexer.h"
#include "formats/text/common.h"
#include "mbt/dataflow/netlist.h"

enum { LUS_MAX_TYPE_DEPTH = 64, LUS_MAX_TYPE_SIZE = 1 << 16 };

typedef enum {
    LUS_TYPE_SCALAR,
    LUS_TYPE_RECORD,
    LUS_TYPE_ARRAY,
    LUS_TYPE_TUPLE, /* never holds another tuple, and never has exactly one member */
    LUS_TYPE_NAMED, /* until it is resolved */
} lus_type_kind;

typedef struct {
    lus_token name;
    struct lus_type *type;
} lus_member;

typedef vec(lus_member) lus_members;

typedef struct lus_type {
    lus_type_kind kind;
    lus_token name; /* of a record, an enumeration or a named type; else only its place */
    sort sort;
    uint32_t enumeration; /* as in a wire */
    bool bounded;
    num low, high;
    struct lus_type *element;
    uint32_t length;
    lus_members members;
    uint32_t size, depth; /* its number of scalars and its nesting; both 0 until resolved */
} lus_type;

typedef enum {
    LUS_DO_LITERAL,
    LUS_DO_NAME,
    LUS_DO_OPERATOR, /* `op`; an `if`, a `pre` and a cast are operators too */
    LUS_DO_CALL,
    LUS_DO_CONDACT, /* takes the clock, `arguments` values for the node, then the defaults */
    LUS_DO_TUPLE,
    LUS_DO_ARRAY,
    LUS_DO_ELEMENT,
    LUS_DO_SET_ELEMENT,
    LUS_DO_LABEL, /* names the field that the value on top is for */
    LUS_DO_RECORD,
    LUS_DO_FIELD,
    LUS_DO_SET_FIELD,
} lus_action;

typedef struct {
    lus_action action;
    wire_op op;
    uint32_t count; /* of the values that it takes from the stack */
    uint32_t arguments;
    lus_token token; /* the name or literal that it uses, stretched over its brackets */
} lus_instruction;

typedef struct {
    uint32_t start, end;
} lus_range;

typedef struct {
    bool is_assertion;
    place where;
    lus_range targets, code;
} lus_statement;

typedef struct {
    lus_token name;
    lus_members variables; /* the inputs, then the outputs, then the locals */
    uint32_t input_count, output_count;
    vec(lus_statement) statements;
    lus_range annotated; /* the names in its annotations */
    uint32_t *offsets;   /* by variable, and one more: the number of scalars before it */
    uint32_t instances;
    lus_tokens contracts; /* the stretches of text that hold its contract's items */
    bool is_contract;     /* made from a contract: its assertions are assumptions */
} lus_node;

typedef struct {
    lus_token name;
    lus_type *type; /* null until it is evaluated, if it was not declared */
    lus_range code; /* empty for a label of an enumeration */
    uint32_t label; /* which label */
    wire_id first;  /* of its consecutive wires, once it is evaluated */
    bool waiting;   /* for constants that it uses */
} lus_constant;

enum {
    LUS_SPACE_TYPES,
    LUS_SPACE_CONSTANTS,
    LUS_SPACE_NODES,
    LUS_SPACE_CONTRACTS,
    LUS_SPACE_LOCALS
};

typedef struct {
    pool *pool;
    lus_lexer lexer;
    netlist *netlist;
    lus_members types;
    vec(lus_constant) constants;
    vec(lus_node) nodes;
    vec(lus_node) contracts;   /* those declared with `contract` */
    uint32_t contracts_placed; /* how many of the lexer's have been given to a node */
    map names; /* by space and symbol; the variables of node n are in LUS_SPACE_LOCALS + n */
    vec(lus_instruction) code;
    vec(lus_token) targets, annotated;
    uint32_t marked_main; /* a node, or MAP_NONE */
    lus_type scalars[3];  /* by sort */
} lus_program;

/* Parses the source of `program->netlist`, which is that long. */
void lus_parse(lus_program *program, uint32_t length);

/* Adds a node that asserts what the contract of this one assumes, and returns it; or MAP_NONE. */
uint32_t lus_parse_assumptions(lus_program *program, uint32_t node);

lus_range lus_parse_expression(lus_program *program);
lus_type *lus_parse_type(lus_program *program);

/* What follows the name of a constant, with its `;`. */
void lus_parse_constant(lus_program *program, lus_token name);

/* Fails if the space already has that name. */
void lus_declare(lus_program *program, uint32_t space, lus_token name, uint32_t index);

/* The value of an integer or decimal token. */
num lus_number(lus_program *program, lus_token token);

static inline uint32_t lus_find(const lus_program *program, uint32_t space, lus_symbol name)
{
    return map_get(&program->names, map_pair(space, name));
}

static inline const char *lus_name(const lus_program *program, lus_token token)
{
    return lus_spelling(&program->lexer, token.symbol);
}

/* Replaces the names in a type by what they stand for, and measures it. */
lus_type *lus_resolve(lus_program *program, lus_type *type);

/* A subrange is the same as `int`. */
bool lus_same_type(const lus_type *a, const lus_type *b);

const char *lus_type_text(lus_program *program, const lus_type *type);

#endif
