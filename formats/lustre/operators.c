/* Lowers operators, and the making and taking apart of tuples, arrays and records. */
#include "formats/lustre/lower.h"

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

static lus_type *apply_scalar(lus_lowering *w, wire_op op, const lus_value *operands)
{
    lus_type *type = operand_type(w, op, operands);
    wire_id in[2] = {NO_WIRE, NO_WIRE};
    for (uint32_t i = 0; i < 2 && i < wire_arity(op); i++) {
        require_operand(w, op, &operands[i], type);
        in[i] = lus_take(w, &operands[i], 0);
    }
    num divisor;
    bool divides_by_literal = op >= WIRE_DIV && lus_known_value(w, in[1], &divisor);
    if (divides_by_literal && num_is_zero(divisor))
        refuse(w->program, w->token.where, "division by zero");
    wire_id made = lus_wire(w, op, in[0], in[1], NO_WIRE);
    w->netlist->wires.items[made].partial = op >= WIRE_DIV && !divides_by_literal;
    lus_yield(w, made);
    return scalar_type(w, wire_at(w->netlist, made)->sort);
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

/* Passes parts of a value on as they are, so that a use of `r.x` is one read. */
static void keep_parts(lus_lowering *w, const lus_value *v, uint32_t from, uint32_t count)
{
    vec_append(w->program->pool, &w->result, w->parts.items + v->first + from, count);
}

static void take_parts(lus_lowering *w, const lus_value *v)
{
    for (uint32_t i = 0; i < v->type->size; i++)
        vec_push(w->program->pool, &w->result, lus_take(w, v, i));
}

static lus_type *make_array(lus_lowering *w, const lus_value *elements, uint32_t count)
{
    if (elements->type->kind == LUS_TYPE_TUPLE)
        refuse(w->program, elements->token.where, "an array cannot hold tuples");
    for (uint32_t i = 0; i < count; i++) {
        lus_require(w, elements[i].token.where, elements[i].type, elements->type, "an element in",
                    "[...]");
        take_parts(w, &elements[i]);
    }
    lus_type *type = pool_make(w->program->pool, lus_type);
    *type = (lus_type){
        .kind = LUS_TYPE_ARRAY, .name = w->token, .element = elements->type, .length = count};
    return lus_resolve(w->program, type);
}

/* The position that an index names, or MAP_NONE if it is only known at run time. */
static uint32_t known_position(lus_lowering *w, const lus_value *array, const lus_value *index)
{
    if (array->type->kind != LUS_TYPE_ARRAY)
        refuse(w->program, w->token.where, "expected an array before `[`, found %s",
               lus_type_text(w->program, array->type));
    lus_require(w, index->token.where, index->type, scalar_type(w, SORT_INT), "the index in",
                "[...]");
    num position;
    if (!lus_known_value(w, w->parts.items[index->first], &position))
        return MAP_NONE;
    if (num_sign(position) < 0 || !num_less(position, num_of(array->type->length)))
        refuse(w->program, index->token.where, "this index is not from 0 to %u",
               array->type->length - 1);
    return (uint32_t)position.top;
}

static wire_id index_is(lus_lowering *w, wire_id index, uint32_t position)
{
    return lus_wire(w, WIRE_EQ, index, lus_constant_wire(w, SORT_INT, 0, num_of(position)),
                    NO_WIRE);
}

/* As in JKind, an index outside the array reads the last element. */
static lus_type *get_element(lus_lowering *w, const lus_value *array, const lus_value *index)
{
    uint32_t position = known_position(w, array, index);
    uint32_t size = array->type->element->size;
    if (position != MAP_NONE) {
        keep_parts(w, array, position * size, size);
        return array->type->element;
    }
    uint32_t last = array->type->length - 1;
    keep_parts(w, array, last * size, size);
    wire_id at = lus_take(w, index, 0);
    for (position = 0; position <= last; position++) {
        wire_id here = index_is(w, at, position);
        for (uint32_t i = 0; i < size; i++) {
            wire_id part = w->parts.items[array->first + position * size + i];
            w->result.items[i] = lus_wire(w, WIRE_IF, here, part, w->result.items[i]);
        }
    }
    w->result.count = 0;
    for (uint32_t i = 0; i < size; i++)
        lus_yield(w, lus_wire(w, WIRE_COPY, w->result.items[i], NO_WIRE, NO_WIRE));
    return array->type->element;
}

/* Outside the array, nothing changes. */
static lus_type *set_element(lus_lowering *w, const lus_value *operands)
{
    const lus_value *array = &operands[0];
    const lus_value *element = &operands[2];
    uint32_t position = known_position(w, array, &operands[1]);
    lus_require(w, element->token.where, element->type, array->type->element, "the value after",
                ":=");
    uint32_t size = element->type->size;
    take_parts(w, array);
    wire_id *parts = w->result.items;
    if (position != MAP_NONE) {
        for (uint32_t i = 0; i < size; i++)
            parts[position * size + i] = lus_take(w, element, i);
        return array->type;
    }
    wire_id at = lus_take(w, &operands[1], 0);
    for (uint32_t i = 0; i < size; i++)
        w->parts.items[element->first + i] = lus_take(w, element, i);
    for (position = 0; position < array->type->length; position++) {
        wire_id here = index_is(w, at, position);
        for (uint32_t i = 0; i < size; i++, parts++)
            *parts = lus_wire(w, WIRE_IF, here, w->parts.items[element->first + i], *parts);
    }
    return array->type;
}

/* Also gives the number of scalars before the field. */
static lus_type *find_field(lus_lowering *w, lus_type *record, lus_token name, uint32_t *offset)
{
    *offset = 0;
    env_charge(w->program->pool->env, record->members.count);
    vec_each (member, &record->members) {
        if (record->kind == LUS_TYPE_RECORD && member->name.symbol == name.symbol)
            return member->type;
        *offset += member->type->size;
    }
    refuse(w->program, name.where, "%s has no field `%s`", lus_type_text(w->program, record),
           lus_name(w->program, name));
}

/* Puts a value in its field of `result`, and returns the wire that was first there. */
static wire_id set_field(lus_lowering *w, lus_type *record, lus_token name, const lus_value *v)
{
    uint32_t offset;
    lus_require(w, v->token.where, v->type, find_field(w, record, name, &offset), "the field",
                lus_name(w->program, name));
    wire_id replaced = w->result.items[offset];
    for (uint32_t i = 0; i < v->type->size; i++)
        w->result.items[offset + i] = lus_take(w, v, i);
    return replaced;
}

static lus_type *make_record(lus_lowering *w, lus_token name, const lus_value *fields,
                             uint32_t count)
{
    lus_program *program = w->program;
    lus_type named = {.kind = LUS_TYPE_NAMED, .name = name};
    lus_type *record = lus_resolve(program, &named);
    vec_extend(program->pool, &w->result, record->size);
    for (const lus_value *v = fields; v < fields + count; v++)
        if (set_field(w, record, v->label, v) != NO_WIRE)
            refuse(program, v->label.where, "the field `%s` is given twice",
                   lus_name(program, v->label));
    uint32_t offset = 0;
    vec_each (member, &record->members) {
        if (w->result.items[offset] == NO_WIRE)
            refuse(program, name.where, "the field `%s` has no value",
                   lus_name(program, member->name));
        offset += member->type->size;
    }
    return record;
}

lus_type *lus_apply_structure(lus_lowering *w, const lus_instruction *step,
                              const lus_value *operands)
{
    switch (step->action) {
    case LUS_DO_TUPLE:
        if (step->count == 1) {
            w->token.where = operands->token.where;
            keep_parts(w, operands, 0, operands->type->size);
            return operands->type;
        }
        for (uint32_t i = 0; i < step->count; i++)
            take_parts(w, &operands[i]);
        return lus_tuple_of(w, operands, step->count);
    case LUS_DO_ARRAY:
        return make_array(w, operands, step->count);
    case LUS_DO_ELEMENT:
        return get_element(w, &operands[0], &operands[1]);
    case LUS_DO_SET_ELEMENT:
        return set_element(w, operands);
    case LUS_DO_RECORD:
        return make_record(w, step->token, operands, step->count);
    case LUS_DO_SET_FIELD:
        take_parts(w, operands);
        set_field(w, operands->type, step->token, &operands[1]);
        return operands->type;
    default: {
        uint32_t offset;
        lus_type *type = find_field(w, operands->type, step->token, &offset);
        keep_parts(w, operands, offset, type->size);
        return type;
    }
    }
}
