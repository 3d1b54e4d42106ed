/* Lowers the making and taking apart of tuples, arrays and records. */
#include "formats/lustre/lower.h"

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

static lus_type *array_type(lus_lowering *w, lus_type *element, uint32_t length)
{
    if (element->kind == LUS_TYPE_TUPLE)
        refuse(w->program, w->token.where, "an array cannot hold tuples");
    lus_type *type = pool_make(w->program->pool, lus_type);
    *type =
        (lus_type){.kind = LUS_TYPE_ARRAY, .name = w->token, .element = element, .length = length};
    return lus_resolve(w->program, type);
}

static lus_type *make_array(lus_lowering *w, const lus_value *elements, uint32_t count)
{
    lus_type *type = array_type(w, elements->type, count);
    for (uint32_t i = 0; i < count; i++) {
        lus_require(w, elements[i].token.where, elements[i].type, elements->type, "an element in",
                    "[...]");
        take_parts(w, &elements[i]);
    }
    return type;
}

static lus_type *repeat_value(lus_lowering *w, const lus_value *element, const lus_value *length)
{
    lus_type *type = array_type(w, element->type,
                                lus_array_length(w->program, length->code, lus_current_scope(w)));
    take_parts(w, element);
    for (uint32_t i = element->type->size; i < type->size; i++) {
        wire_id same = w->result.items[i - element->type->size];
        vec_push(w->program->pool, &w->result, same);
    }
    return type;
}

static void require_array(lus_lowering *w, const lus_value *array)
{
    if (array->type->kind != LUS_TYPE_ARRAY)
        refuse(w->program, w->token.where, "expected an array before `[`, found %s",
               lus_type_text(w->program, array->type));
}

static bool is_within(const lus_value *array, num position)
{
    return num_sign(position) >= 0 && num_less(position, num_of(array->type->length));
}

static lus_type *slice_array(lus_lowering *w, const lus_value *array, const lus_value *ends)
{
    require_array(w, array);
    num first =
        lus_require_folded(w->program, ends[0].code, lus_current_scope(w), "a slice's start");
    num last = lus_require_folded(w->program, ends[1].code, lus_current_scope(w), "a slice's end");
    if (!is_within(array, first) || !is_within(array, last) || num_less(last, first))
        refuse(w->program, ends->token.where, "a slice must run upwards, within 0 to %u",
               array->type->length - 1);
    lus_type *type = array_type(w, array->type->element, (uint32_t)(last.top - first.top) + 1);
    keep_parts(w, array, (uint32_t)first.top * type->element->size, type->size);
    return type;
}

/* The position that an index names, or MAP_NONE if it is only known at run time. */
static uint32_t known_position(lus_lowering *w, const lus_value *array, const lus_value *index)
{
    require_array(w, array);
    lus_require(w, index->token.where, index->type, &w->program->scalars[SORT_INT], "the index in",
                "[...]");
    num position;
    if (!lus_known_value(w, w->parts.items[index->first], &position))
        return MAP_NONE;
    if (!is_within(array, position))
        refuse(w->program, index->token.where, "this index is not from 0 to %u",
               array->type->length - 1);
    return (uint32_t)position.top;
}

static wire_id index_is(lus_lowering *w, wire_id index, uint32_t position)
{
    return lus_wire(w, WIRE_EQ, index, lus_constant_wire(w, SORT_INT, 0, num_of(position)),
                    NO_WIRE);
}

/* An index such as the `i - 1` of `a[i] = if i = 0 then 0 else a[i - 1]` is known for each element,
 * and is outside the array in a branch that is not taken. As in Kind 2, that reads any value. */
static lus_type *get_folded_element(lus_lowering *w, const lus_value *array, num position)
{
    uint32_t size = array->type->element->size;
    if (is_within(array, position)) {
        keep_parts(w, array, (uint32_t)position.top * size, size);
        return array->type->element;
    }
    for (uint32_t i = 0; i < size; i++) {
        wire any = free_wire_like(wire_at(w->netlist, w->parts.items[array->first + i]));
        vec_push(w->program->pool, &w->result,
                 netlist_add(w->netlist, any, w->netlist->origins.items[NO_WIRE]));
    }
    return array->type->element;
}

/* As in JKind, an index outside the array reads the last element. */
static lus_type *get_element(lus_lowering *w, const lus_value *array, const lus_value *index)
{
    require_array(w, array);
    lus_folded folded = lus_fold(w->program, index->code, lus_current_scope(w));
    if (folded.is_known && folded.uses_scope)
        return get_folded_element(w, array, folded.value);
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
    case LUS_DO_REPEAT:
        return repeat_value(w, &operands[0], &operands[1]);
    case LUS_DO_SLICE:
        return slice_array(w, &operands[0], &operands[1]);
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
