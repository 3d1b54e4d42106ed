/* Lowers operators and casts. */
#include "formats/lustre/lower.h"

#include "base/num_bits.h"

static lus_type *scalar_type(lus_lowering *w, sort s)
{
    return &w->program->scalars[s];
}

static void require_operand(lus_lowering *w, wire_op op, const lus_value *v, const lus_type *type)
{
    lus_require(w, v->token.where, v->type, type, "an operand of", wire_op_name(op));
}

/* The type that the operands of a scalar operator must have, given that of the first. */
static lus_type *operand_type(lus_lowering *w, wire_op op, const lus_value *first)
{
    if (op == WIRE_NOT || (op >= WIRE_AND && op <= WIRE_IMPLIES))
        return scalar_type(w, SORT_BOOL);
    if (first->type->word.bits && op != WIRE_TO_REAL && op != WIRE_FLOOR && op != WIRE_DIV)
        return first->type;
    if (op == WIRE_BIT_NOT || op >= WIRE_BIT_AND)
        refuse(w->program, first->token.where,
               "expected a machine integer for an operand of `%s`, found %s", wire_op_name(op),
               lus_type_text(w->program, first->type));
    if (op == WIRE_TO_REAL || op == WIRE_INT_DIV || op == WIRE_MOD)
        return scalar_type(w, SORT_INT);
    if (op == WIRE_FLOOR || op == WIRE_DIV)
        return scalar_type(w, SORT_REAL);
    const lus_type *type = first->type;
    if (type->kind != LUS_TYPE_SCALAR || type->sort == SORT_BOOL || type->enumeration)
        refuse(w->program, first->token.where,
               "expected int or real for an operand of `%s`, found %s", wire_op_name(op),
               lus_type_text(w->program, type));
    return scalar_type(w, type->sort);
}

/* A literal zero is a mistake, but the position in `a[i] = if i = 0 then 0 else x div i` is not. */
static bool may_be_zero(lus_lowering *w, const lus_value *divisor)
{
    num known;
    if (!lus_known_value(w, w->parts.items[divisor->first], &known))
        return true;
    if (num_is_zero(known) && !lus_fold(w->program, divisor->code, lus_current_scope(w)).uses_scope)
        refuse(w->program, w->token.where, "division by zero");
    return num_is_zero(known);
}

static lus_type *apply_scalar(lus_lowering *w, wire_op op, const lus_value *operands)
{
    lus_type *type = operand_type(w, op, operands);
    wire_id in[2] = {NO_WIRE, NO_WIRE};
    for (uint32_t i = 0; i < 2 && i < wire_arity(op); i++) {
        if (i == 1 && (op == WIRE_SHIFT_LEFT || op == WIRE_SHIFT_RIGHT))
            type = lus_word_type(w->program, (machine_word){type->word.bits, false});
        require_operand(w, op, &operands[i], type);
        in[i] = lus_take(w, &operands[i], 0);
    }
    bool partial = op_divides(op) && may_be_zero(w, &operands[1]);
    wire_id made = lus_wire(w, op, in[0], in[1], NO_WIRE);
    w->netlist->wires.items[made].partial = partial;
    lus_yield(w, made);
    const wire *result = wire_at(w->netlist, made);
    return result->word.bits ? operands->type : scalar_type(w, result->sort);
}

/* A cast of a literal is how a machine integer is written, so it gives a literal. */
lus_type *lus_apply_cast(lus_lowering *w, machine_word to, const lus_value *operand)
{
    const lus_type *from = operand->type;
    if (!to.bits && lus_same_type(from, scalar_type(w, SORT_REAL)))
        return apply_scalar(w, WIRE_FLOOR, operand);
    if (from->kind != LUS_TYPE_SCALAR || from->sort != SORT_INT || from->enumeration)
        refuse(w->program, operand->token.where, "expected an integer in a cast, found %s",
               lus_type_text(w->program, from));
    lus_type *type = lus_word_type(w->program, to);
    num literal;
    wire_id made;
    if (to.bits && lus_known_value(w, w->parts.items[operand->first], &literal)) {
        arena *a = &w->netlist->data;
        if (num_less(literal, type->low) || num_less(type->high, literal))
            literal =
                to.is_signed ? num_wrap_signed(a, literal, to.bits) : num_wrap(a, literal, to.bits);
        made = lus_constant_wire(w, SORT_INT, 0, literal);
    } else {
        made = lus_wire(w, WIRE_CAST, lus_take(w, operand, 0), NO_WIRE, NO_WIRE);
    }
    w->netlist->wires.items[made].word = to;
    lus_yield(w, made);
    return type;
}

/* A comparison of structures is one condition, so its parts do not count as written. */
static lus_type *apply_equality(lus_lowering *w, wire_op op, const lus_value *operands)
{
    require_operand(w, op, &operands[1], operands->type);
    bool is_scalar = operands->type->kind == LUS_TYPE_SCALAR;
    wire_id all = TRUE_WIRE;
    for (uint32_t i = 0; i < operands->type->size; i++) {
        wire_id left = lus_take(w, &operands[0], i);
        wire_id right = lus_take(w, &operands[1], i);
        wire_id same = lus_wire(w, is_scalar ? op : WIRE_EQ, left, right, NO_WIRE);
        all = i ? lus_wire(w, WIRE_AND, all, same, NO_WIRE) : same;
    }
    if (!is_scalar && op == WIRE_NE)
        all = lus_wire(w, WIRE_NOT, all, NO_WIRE, NO_WIRE);
    lus_yield(w, is_scalar ? all : lus_wire(w, WIRE_COPY, all, NO_WIRE, NO_WIRE));
    return scalar_type(w, SORT_BOOL);
}

static lus_type *choose(lus_lowering *w, wire_op op, wire_id control, const lus_value *then,
                        const lus_value *otherwise)
{
    for (uint32_t i = 0; i < then->type->size; i++) {
        wire_id a = lus_take(w, then, i);
        wire_id b = lus_take(w, otherwise, i);
        lus_yield(w, lus_wire(w, op, control, a, b));
    }
    return then->type;
}

lus_type *lus_apply_operator(lus_lowering *w, wire_op op, const lus_value *operands)
{
    switch (op) {
    case WIRE_PRE:
        for (uint32_t i = 0; i < operands->type->size; i++)
            lus_yield(w, lus_previous(w, lus_take(w, operands, i), true));
        return operands->type;
    case WIRE_ARROW:
        require_operand(w, op, &operands[1], operands->type);
        return choose(w, op, lus_started(w), &operands[1], &operands[0]);
    case WIRE_IF:
        lus_require(w, operands->token.where, operands->type, scalar_type(w, SORT_BOOL),
                    "the condition of", "if");
        lus_require(w, operands[2].token.where, operands[2].type, operands[1].type,
                    "the value after", "else");
        return choose(w, op, lus_take(w, operands, 0), &operands[1], &operands[2]);
    case WIRE_EQ:
    case WIRE_NE:
        return apply_equality(w, op, operands);
    default:
        return apply_scalar(w, op, operands);
    }
}
