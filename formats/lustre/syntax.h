/* A Lustre program as parsed. An expression is a run of instructions in postfix order, so nothing
 * that reads it needs to recurse. Only types nest, and no deeper than LUS_MAX_TYPE_DEPTH.
 */
#ifndef SONDE_FORMATS_LUSTRE_SYNTAX_H
#define SONDE_FORMATS_LUSTRE_SYNTAX_H

#include "formats/lustre/lexer.h"
#include "formats/text/common.h"
#include "mbt/dataflow/netlist.h"

enum { LUS_MAX_TYPE_DEPTH = 64, LUS_MAX_TYPE_SIZE = 1 << 16 };

typedef struct {
    uint32_t start, end;
} lus_range;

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
    bool is_constant; /* a `const` parameter */
} lus_member;

typedef vec(lus_member) lus_members;

typedef struct lus_type {
    lus_type_kind kind;
    lus_token name; /* of a record, an enumeration or a named type; else only its place */
    sort sort;
    uint32_t enumeration; /* as in a wire */
    machine_word word;
    bool bounded;
    num low, high;
    struct lus_type *element;
    uint32_t length;
    lus_range written[2]; /* the code of its length, or of `low` and `high`; or empty */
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
    LUS_DO_REPEAT, /* `e ^ n` */
    LUS_DO_SLICE,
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
    lus_token token;   /* the name or literal that it uses, stretched over its brackets */
    machine_word word; /* that a cast gives */
} lus_instruction;

typedef struct {
    bool is_assertion;
    bool is_guarantee; /* an equation for one variable, which a contract promises to be true */
    place where;
    lus_range targets, code;
    lus_range indices; /* also in `targets`: the `i` and `j` of `m[i][j] = e` */
} lus_statement;

/* The variables of a node, with their types resolved. */
typedef struct {
    const lus_member *variables;
    uint32_t *offsets; /* by variable, and one more: the number of scalars before it */
} lus_layout;

typedef struct {
    lus_token name;
    lus_members variables; /* the inputs, then the outputs, then the locals */
    uint32_t input_count, output_count;
    vec(lus_statement) statements;
    lus_range annotated; /* the names in its annotations */
    lus_layout layout;   /* null if its types depend on `const` parameters, and so on the call */
    uint32_t instances;
    lus_tokens contracts; /* the stretches of text that hold its contract's items */
    bool is_contract;     /* made from a contract: its assertions are assumptions */
    bool is_imported;     /* has no body: its statements are made from its contract */
    bool is_function;
    bool has_guarantees; /* imported, or a contract that such a node imports */
} lus_node;

/* An integer that a name has in one call or for one element of an array. */
typedef struct {
    lus_symbol name;
    num value;
    bool is_index;
} lus_binding;

typedef struct {
    uint32_t node;
    vec(lus_binding) bindings; /* later ones hide earlier ones */
} lus_scope;

typedef struct {
    bool is_known, uses_scope;
    num value;
} lus_folded;

typedef struct {
    lus_token name;
    lus_type *type; /* null until it is evaluated, if it was not declared */
    lus_range code; /* empty for a label of an enumeration */
    uint32_t label; /* which label */
    wire_id first;  /* of its consecutive wires, once it is evaluated */
    bool waiting;   /* for constants that it uses */
    lus_folded folded;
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
    uint32_t parsed_node; /* whose variables the expression being parsed can name */
    bool has_words;       /* the text seems to use machine integers, so `!` may be an operator */
    lus_type scalars[3];  /* by sort */
    lus_type *words[2][MAX_MACHINE_BITS + 1]; /* by sign and bits, once they are needed */
} lus_program;

/* Parses the source of `program->netlist`, which is that long. */
void lus_parse(lus_program *program, uint32_t length);

/* Gives each imported node the statements of its contract. If the main node has a body, adds a node
 * that asserts what its contract assumes, and returns that; or else MAP_NONE. */
uint32_t lus_parse_contracts(lus_program *program, uint32_t main_node);

void lus_parse_statement(lus_program *program, lus_node *node);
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

/* A name, which as in JKind may look like a part of a variable: `msg.data[0]`. It is read so if it
 * `declares` one, is called, or was declared so. */
lus_token lus_parse_name(lus_program *program, bool declares);

/* Whether it names a variable of `parsed_node`, or a constant or node that has been parsed. */
bool lus_is_declared(const lus_program *program, lus_symbol name);

/* A name that no model can spell. */
lus_token lus_qualified(lus_program *program, const char *prefix, const char *separator,
                        lus_token name);

/* The type that `int8` to `uint64` stand for if the model does not declare them; or 0 bits. */
machine_word lus_word_named(const char *name);

/* `sint<N>` or `uint<N>`, perhaps with an `@` before the `<`. */
bool lus_at_sized_word(lus_lexer *l);
machine_word lus_parse_sized_word(lus_program *program);

bool lus_mentions_words(const char *source);

/* The value of code that only does arithmetic on integers and on names that stand for them. The
 * scope may be null. */
lus_folded lus_fold(lus_program *program, lus_range code, const lus_scope *scope);
num lus_require_folded(lus_program *program, lus_range code, const lus_scope *scope,
                       const char *what);
uint32_t lus_array_length(lus_program *program, lus_range code, const lus_scope *scope);
const lus_binding *lus_bound(const lus_scope *scope, lus_symbol name);

/* With 0 bits, `int`. */
lus_type *lus_word_type(lus_program *program, machine_word word);

/* Whether a type of the node has a size or bound that mentions one of its variables. */
bool lus_is_generic(const lus_program *program, uint32_t node);

/* The scope is null unless the node is generic. */
lus_layout lus_lay_out(lus_program *program, const lus_node *node, const lus_scope *scope);

/* Replaces the names in a type by what they stand for, and measures it. */
lus_type *lus_resolve(lus_program *program, lus_type *type);

/* A subrange is the same as `int`. */
bool lus_same_type(const lus_type *a, const lus_type *b);

const char *lus_type_text(lus_program *program, const lus_type *type);

#endif
