/* Works out the integers that must be known before the model runs, such as the size of an array. */
#include "formats/lustre/syntax.h"

/* How long a chain of constants may be that are defined by each other. */
enum { MAX_FOLD_DEPTH = 64 };

static lus_folded fold(lus_program *program, lus_range code, const lus_scope *scope,
                       uint32_t depth);

const lus_binding *lus_bound(const lus_scope *scope, lus_symbol name)
{
    for (uint32_t i = scope ? scope->bindings.count : 0; i-- > 0;)
        if (scope->bindings.items[i].name == name)
            return &scope->bindings.items[i];
    return NULL;
}

static lus_folded fold_name(lus_program *program, lus_symbol name, const lus_scope *scope,
                            uint32_t depth)
{
    const lus_binding *bound = lus_bound(scope, name);
    if (bound)
        return (lus_folded){.is_known = true, .uses_scope = true, .value = bound->value};
    bool is_local = scope && lus_find(program, LUS_SPACE_LOCALS + scope->node, name) != MAP_NONE;
    uint32_t found = lus_find(program, LUS_SPACE_CONSTANTS, name);
    if (is_local || found == MAP_NONE || depth == MAX_FOLD_DEPTH)
        return (lus_folded){0};
    lus_constant *constant = &program->constants.items[found];
    if (!constant->folded.is_known)
        constant->folded = fold(program, constant->code, NULL, depth + 1);
    return constant->folded;
}

static lus_folded fold_operator(arena *a, wire_op op, lus_folded x, lus_folded y)
{
    lus_folded result = {.is_known = true, .uses_scope = x.uses_scope || y.uses_scope};
    if (num_is_big(x.value) || num_is_big(y.value) || (op_divides(op) && num_is_zero(y.value)))
        return (lus_folded){0};
    switch (op) {
    case WIRE_NEGATE:
        result.value = num_neg(a, x.value);
        break;
    case WIRE_ADD:
        result.value = num_add(a, x.value, y.value);
        break;
    case WIRE_SUB:
        result.value = num_sub(a, x.value, y.value);
        break;
    case WIRE_MUL:
        result.value = num_mul(a, x.value, y.value);
        break;
    case WIRE_INT_DIV:
        result.value = num_int_div(a, x.value, y.value);
        break;
    case WIRE_MOD:
        result.value = num_mod(a, x.value, y.value);
        break;
    default:
        result.is_known = false;
    }
    return result;
}

static lus_folded fold(lus_program *program, lus_range code, const lus_scope *scope, uint32_t depth)
{
    vec(lus_folded) stack = {0};
    lus_folded top = {0};
    for (uint32_t at = code.start; at < code.end; at++) {
        const lus_instruction *step = &program->code.items[at];
        env_charge(program->pool->env, 1);
        stack.count -= step->count;
        if (step->action == LUS_DO_LITERAL && step->token.symbol == LUS_INTEGER)
            top = (lus_folded){.is_known = true, .value = lus_number(program, step->token)};
        else if (step->action == LUS_DO_NAME)
            top = fold_name(program, step->token.symbol, scope, depth);
        else if (step->action == LUS_DO_OPERATOR)
            top = fold_operator(&program->netlist->data, step->op, stack.items[stack.count], top);
        else if (step->action != LUS_DO_TUPLE || step->count != 1)
            top.is_known = false;
        if (!top.is_known)
            break;
        vec_push(program->pool, &stack, top);
    }
    vec_free(program->pool, &stack);
    return top;
}

lus_folded lus_fold(lus_program *program, lus_range code, const lus_scope *scope)
{
    return fold(program, code, scope, 0);
}

num lus_require_folded(lus_program *program, lus_range code, const lus_scope *scope,
                       const char *what)
{
    lus_folded folded = lus_fold(program, code, scope);
    if (!folded.is_known)
        refuse(program, program->code.items[code.start].token.where,
               "%s must be worked out from integers, constants and the `const` arguments of a call",
               what);
    return folded.value;
}

uint32_t lus_array_length(lus_program *program, lus_range code, const lus_scope *scope)
{
    num length = lus_require_folded(program, code, scope, "the size of an array");
    if (num_sign(length) <= 0 || num_less(num_of(LUS_MAX_TYPE_SIZE), length))
        refuse(program, program->code.items[code.start].token.where,
               "an array has from 1 to %d elements", LUS_MAX_TYPE_SIZE);
    return (uint32_t)length.top;
}
