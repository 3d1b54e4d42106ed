/* Checks the types of a program and lowers it to wires, by running its postfix code on a stack of
 * values. A value is a type and one wire for each of its scalars.
 *
 * A call only makes the variables of a new *instance* of the node. Its equations are lowered
 * later, in turn, so calls need no recursion either.
 */
#ifndef SONDE_FORMATS_LUSTRE_LOWER_H
#define SONDE_FORMATS_LUSTRE_LOWER_H

#include "formats/lustre/syntax.h"

enum { LUS_MAX_CALL_DEPTH = 256 };

typedef struct {
    lus_type *type;
    uint32_t first;  /* of its wires in `parts` */
    lus_token token; /* its place and extent in the source */
    lus_token label; /* within a record expression, the field that it is for */
    lus_range code;  /* that made it */
} lus_value;

typedef struct {
    uint32_t node, caller; /* the caller is an instance, or MAP_NONE */
    uint32_t depth;
    wire_id first; /* of the consecutive wires of its variables */
    wire_id clock;
    wire_id started; /* whether it has run at an earlier step; NO_WIRE until that is needed */
    bool written;
    lus_scope scope; /* has its `const` arguments that are known integers */
    lus_layout layout;
    uint32_t imported; /* the instance with no body that it is or is a contract of, or MAP_NONE */
    wire_id assumed;   /* if it is that instance: its assumptions hold at this step */
    index_vec guarantees;
    wire_id first_free; /* if it has no body: of the consecutive wires that its outputs start as */
} lus_instance;

typedef struct {
    lus_program *program;
    netlist *netlist;
    vec(lus_instance) instances;
    uint32_t instance; /* the one being lowered, or MAP_NONE within a constant */
    uint32_t signal;   /* that the equation being lowered defines */
    bool written;
    lus_scope scope; /* that of the instance, and the indices of the element being defined */
    vec(lus_value) stack;
    index_vec parts;  /* the wires of the values on the stack */
    index_vec result; /* those of the value being made */
    lus_token token;  /* the place and extent of that value */
} lus_lowering;

/* Empties the stack, and leaves on it the value of the code. */
const lus_value *lus_evaluate(lus_lowering *w, lus_range code);

/* Lowers an operator or an access to a part, as `result`, and returns its type. */
lus_type *lus_apply_operator(lus_lowering *w, wire_op op, const lus_value *operands);
lus_type *lus_apply_cast(lus_lowering *w, machine_word to, const lus_value *operand);
lus_type *lus_apply_structure(lus_lowering *w, const lus_instruction *step,
                              const lus_value *operands);

/* Makes the variables of a new instance of the scope's node. The result is valid until the next. */
const lus_instance *lus_instantiate(lus_lowering *w, lus_scope scope, wire_id clock);

void lus_lower_instance(lus_lowering *w, uint32_t index);

/* Defines the outputs of an instance that has no body as free values. */
void lus_free_outputs(lus_lowering *w, lus_instance *called);

/* Once all instances are lowered, adds what is known of those values. */
void lus_constrain_imported(lus_lowering *w);

/* The scope for folding, which is null within a constant. */
static inline const lus_scope *lus_current_scope(const lus_lowering *w)
{
    return w->instance == MAP_NONE ? NULL : &w->scope;
}

/* A wire for the value being made. Its sort follows from the operator and the operands. */
wire_id lus_wire(lus_lowering *w, wire_op op, wire_id a, wire_id b, wire_id c);
wire_id lus_constant_wire(lus_lowering *w, sort s, uint32_t enumeration, num value);

/* `pre` and `->` on the clock of the current instance. Unless it is `partial`, the first starts as
 * 0 or false. */
wire_id lus_previous(lus_lowering *w, wire_id now, bool partial);
wire_id lus_started(lus_lowering *w);

/* A scalar of a value, for use as an operand. */
wire_id lus_take(lus_lowering *w, const lus_value *v, uint32_t part);

/* Adds a wire to `result` as one that the user wrote. */
void lus_yield(lus_lowering *w, wire_id g);

/* Whether a wire is a literal, perhaps negated or named. */
bool lus_known_value(const lus_lowering *w, wire_id g, num *value);

/* The tuple of these members' types; with one member, that type. */
lus_type *lus_tuple(lus_lowering *w, const lus_member *members, uint32_t count);

/* The type of these values taken together. */
lus_type *lus_tuple_of(lus_lowering *w, const lus_value *values, uint32_t count);

/* Fails unless the type is the expected one. `what` and `name` say what has it. */
void lus_require(lus_lowering *w, place where, const lus_type *found, const lus_type *expected,
                 const char *what, const char *name);

#endif
