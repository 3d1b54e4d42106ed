/* Resolves, compares and describes types. */
#include "formats/lustre/syntax.h"

static _Noreturn void fail_on_depth(lus_program *program, const lus_type *type)
{
    refuse(program, type->name.where, "this type contains itself, or is more than %d levels deep",
           LUS_MAX_TYPE_DEPTH);
}

static lus_type *resolve(lus_program *program, lus_type *type, uint32_t depth)
{
    if (type->depth)
        return type;
    if (depth > LUS_MAX_TYPE_DEPTH)
        fail_on_depth(program, type);
    if (type->kind == LUS_TYPE_NAMED) {
        uint32_t found = lus_find(program, LUS_SPACE_TYPES, type->name.symbol);
        if (found == MAP_NONE)
            refuse(program, type->name.where, "unknown type `%s`", lus_name(program, type->name));
        lus_member *declared = &program->types.items[found];
        return declared->type = resolve(program, declared->type, depth + 1);
    }
    uint64_t size = type->kind == LUS_TYPE_SCALAR;
    uint32_t below = 0;
    if (type->kind == LUS_TYPE_ARRAY) {
        type->element = resolve(program, type->element, depth + 1);
        size = (uint64_t)type->element->size * type->length;
        below = type->element->depth;
    }
    vec_each (member, &type->members) {
        member->type = resolve(program, member->type, depth + 1);
        size += member->type->size;
        below = member->type->depth > below ? member->type->depth : below;
    }
    if (below == LUS_MAX_TYPE_DEPTH)
        fail_on_depth(program, type);
    if (size > LUS_MAX_TYPE_SIZE)
        env_fail_at(program->pool->env, FAILURE_LIMIT, type->name.where,
                    "a value of this type has more than %d parts", LUS_MAX_TYPE_SIZE);
    type->size = (uint32_t)size;
    type->depth = below + 1;
    return type;
}

lus_type *lus_resolve(lus_program *program, lus_type *type)
{
    return resolve(program, type, 0);
}

bool lus_same_type(const lus_type *a, const lus_type *b)
{
    if (a->kind != b->kind || a->size != b->size)
        return false;
    switch (a->kind) {
    case LUS_TYPE_SCALAR:
        return a->sort == b->sort && a->enumeration == b->enumeration;
    case LUS_TYPE_ARRAY:
        return lus_same_type(a->element, b->element);
    case LUS_TYPE_TUPLE:
        for (uint32_t i = 0; i < a->members.count; i++)
            if (!lus_same_type(a->members.items[i].type, b->members.items[i].type))
                return false;
        return true;
    default:
        return a == b;
    }
}

static void write_type(lus_program *program, const lus_type *type, text *out)
{
    static const char scalars[][5] = {
        [SORT_BOOL] = "bool", [SORT_INT] = "int", [SORT_REAL] = "real"};
    if (type->kind == LUS_TYPE_RECORD || type->enumeration) {
        text_add(out, lus_name(program, type->name));
    } else if (type->kind == LUS_TYPE_SCALAR) {
        text_add(out, scalars[type->sort]);
    } else if (type->kind == LUS_TYPE_ARRAY) {
        write_type(program, type->element, out);
        text_format(out, "[%u]", type->length);
    } else {
        text_add(out, "(");
        for (uint32_t i = 0; i < type->members.count; i++) {
            text_add(out, i ? ", " : "");
            write_type(program, type->members.items[i].type, out);
        }
        text_add(out, ")");
    }
}

const char *lus_type_text(lus_program *program, const lus_type *type)
{
    text out = text_in(program->pool);
    write_type(program, type, &out);
    return text_string(&out);
}
