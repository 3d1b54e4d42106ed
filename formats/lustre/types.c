/* Resolves, compares and describes types. */
#include "formats/lustre/syntax.h"

static _Noreturn void fail_on_depth(lus_program *program, const lus_type *type)
{
    refuse(program, type->name.where, "this type contains itself, or is more than %d levels deep",
           LUS_MAX_TYPE_DEPTH);
}

lus_type *lus_word_type(lus_program *program, machine_word word)
{
    if (!word.bits)
        return &program->scalars[SORT_INT];
    lus_type **known = &program->words[word.is_signed][word.bits];
    if (!*known) {
        *known = pool_make(program->pool, lus_type);
        **known = program->scalars[SORT_INT];
        (*known)->word = word;
        (*known)->bounded = true;
        (*known)->low = word_low(&program->netlist->data, word);
        (*known)->high = word_high(&program->netlist->data, word);
    }
    return *known;
}

/* Works out the length or the bounds. What a scope gives holds for one call, so it goes in a copy.
 */
static lus_type *fold_written(lus_program *program, lus_type *type, const lus_scope *scope)
{
    if (type->written[0].start == type->written[0].end)
        return type;
    if (scope) {
        lus_type *copy = pool_make(program->pool, lus_type);
        *copy = *type;
        type = copy;
    }
    if (type->kind == LUS_TYPE_ARRAY) {
        type->length = lus_array_length(program, type->written[0], scope);
        return type;
    }
    type->low = lus_require_folded(program, type->written[0], scope, "a bound of a subrange");
    type->high = lus_require_folded(program, type->written[1], scope, "a bound of a subrange");
    if (num_less(type->high, type->low))
        refuse(program, type->name.where, "this subrange is empty");
    return type;
}

static lus_type *resolve(lus_program *program, lus_type *type, const lus_scope *scope,
                         uint32_t depth)
{
    if (type->depth)
        return type;
    if (depth > LUS_MAX_TYPE_DEPTH)
        fail_on_depth(program, type);
    if (type->kind == LUS_TYPE_NAMED) {
        uint32_t found = lus_find(program, LUS_SPACE_TYPES, type->name.symbol);
        machine_word word = lus_word_named(lus_name(program, type->name));
        if (found == MAP_NONE && word.bits)
            return lus_word_type(program, word);
        if (found == MAP_NONE)
            refuse(program, type->name.where, "unknown type `%s`", lus_name(program, type->name));
        lus_member *declared = &program->types.items[found];
        return declared->type = resolve(program, declared->type, NULL, depth + 1);
    }
    type = fold_written(program, type, scope);
    uint64_t size = type->kind == LUS_TYPE_SCALAR;
    uint32_t below = 0;
    if (type->kind == LUS_TYPE_ARRAY) {
        type->element = resolve(program, type->element, scope, depth + 1);
        size = (uint64_t)type->element->size * type->length;
        below = type->element->depth;
    }
    vec_each (member, &type->members) {
        member->type = resolve(program, member->type, NULL, depth + 1);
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
    return resolve(program, type, NULL, 0);
}

static bool mentions_variable(const lus_program *program, lus_range code, uint32_t node)
{
    for (uint32_t at = code.start; at < code.end; at++) {
        lus_symbol name = program->code.items[at].token.symbol;
        if (lus_find(program, LUS_SPACE_LOCALS + node, name) != MAP_NONE)
            return true;
    }
    return false;
}

bool lus_is_generic(const lus_program *program, uint32_t node)
{
    vec_each (variable, &program->nodes.items[node].variables) {
        for (const lus_type *type = variable->type; type && !type->depth; type = type->element) {
            env_charge(program->pool->env, 1);
            if (mentions_variable(program, type->written[0], node) ||
                mentions_variable(program, type->written[1], node))
                return true;
        }
    }
    return false;
}

lus_layout lus_lay_out(lus_program *program, const lus_node *node, const lus_scope *scope)
{
    uint32_t count = node->variables.count;
    lus_member *variables = pool_array(program->pool, lus_member, count + 1);
    uint32_t *offsets = pool_array(program->pool, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        variables[i] = node->variables.items[i];
        variables[i].type = resolve(program, variables[i].type, scope, 0);
        offsets[i + 1] = offsets[i] + variables[i].type->size;
    }
    return (lus_layout){variables, offsets};
}

bool lus_same_type(const lus_type *a, const lus_type *b)
{
    if (a->kind != b->kind || a->size != b->size)
        return false;
    switch (a->kind) {
    case LUS_TYPE_SCALAR:
        return a->sort == b->sort && a->enumeration == b->enumeration &&
               a->word.bits == b->word.bits && a->word.is_signed == b->word.is_signed;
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
    } else if (type->word.bits) {
        text_format(out, "%sint<%u>", type->word.is_signed ? "s" : "u", type->word.bits);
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
