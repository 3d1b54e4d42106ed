/* The stack machine, with names, literals and calls. */
#include "formats/lustre/lower.h"

static wire_id add_wire(lus_lowering *w, wire g, lus_token at)
{
    wire_id clock = w->instance == MAP_NONE ? TRUE_WIRE : w->instances.items[w->instance].clock;
    return netlist_add(w->netlist, g,
                       (origin){at.where, at.start, at.end, w->signal, clock, false});
}

wire_id lus_wire(lus_lowering *w, wire_op op, wire_id a, wire_id b, wire_id c)
{
    const wire *like = wire_at(w->netlist, op >= WIRE_IF ? b : a);
    wire made = {.op = op, .sort = like->sort, .enumeration = like->enumeration, .in = {a, b, c}};
    made.word = like->word;
    if (op_is_comparison(op) || op == WIRE_FLOOR || op == WIRE_TO_REAL) {
        made.word = (machine_word){0};
        made.sort = op == WIRE_FLOOR ? SORT_INT : op == WIRE_TO_REAL ? SORT_REAL : SORT_BOOL;
        made.enumeration = 0;
    }
    return add_wire(w, made, w->token);
}

wire_id lus_constant_wire(lus_lowering *w, sort s, uint32_t enumeration, num value)
{
    wire made = {.op = WIRE_CONSTANT, .sort = (uint8_t)s, .enumeration = enumeration};
    made.data = netlist_keep(w->netlist, value);
    return add_wire(w, made, w->token);
}

wire_id lus_previous(lus_lowering *w, wire_id now, bool partial)
{
    wire_id held = lus_wire(w, WIRE_PRE, now, NO_WIRE, NO_WIRE);
    w->netlist->wires.items[held].partial = partial;
    wire_id clock = w->instances.items[w->instance].clock;
    if (clock == TRUE_WIRE)
        return held;
    wire_id next = lus_wire(w, WIRE_IF, clock, now, held);
    w->netlist->wires.items[held].in[0] = next;
    return lus_wire(w, WIRE_COPY, held, NO_WIRE, NO_WIRE);
}

wire_id lus_started(lus_lowering *w)
{
    lus_instance *current = &w->instances.items[w->instance];
    if (current->clock == TRUE_WIRE)
        current = &w->instances.items[0];
    if (current->started == NO_WIRE)
        current->started = lus_previous(w, TRUE_WIRE, false);
    return current->started;
}

wire_id lus_take(lus_lowering *w, const lus_value *v, uint32_t part)
{
    wire_id g = w->parts.items[v->first + part];
    wire read = *wire_at(w->netlist, g);
    if (read.op != WIRE_VARIABLE && read.op != WIRE_INPUT)
        return g;
    return add_wire(w,
                    (wire){.op = WIRE_COPY,
                           .sort = read.sort,
                           .written = w->written,
                           .word = read.word,
                           .enumeration = read.enumeration,
                           .in = {g}},
                    v->token);
}

void lus_yield(lus_lowering *w, wire_id g)
{
    w->netlist->wires.items[g].written = w->written;
    vec_push(w->program->pool, &w->result, g);
}

bool lus_known_value(const lus_lowering *w, wire_id g, num *value)
{
    enum { MAX_LINKS = 16 };
    bool negated = false;
    for (uint32_t links = 0; links < MAX_LINKS; links++) {
        const wire *at = wire_at(w->netlist, g);
        if (at->op == WIRE_CONSTANT) {
            num literal = w->netlist->constants.items[at->data];
            *value = negated ? num_neg(&w->netlist->data, literal) : literal;
            return true;
        }
        bool is_named_constant = at->op == WIRE_VARIABLE && at->data == NO_SIGNAL;
        bool is_minus = at->op == WIRE_NEGATE && !at->word.bits;
        if (at->op != WIRE_COPY && !is_minus && !is_named_constant)
            break;
        negated ^= is_minus;
        g = at->in[0];
    }
    return false;
}

lus_type *lus_tuple(lus_lowering *w, const lus_member *members, uint32_t count)
{
    if (count == 1)
        return members->type;
    pool *p = w->program->pool;
    lus_type *tuple = pool_make(p, lus_type);
    *tuple = (lus_type){.kind = LUS_TYPE_TUPLE, .name = w->token};
    for (uint32_t i = 0; i < count; i++) {
        const lus_type *type = members[i].type;
        if (type->kind == LUS_TYPE_TUPLE)
            vec_append(p, &tuple->members, type->members.items, type->members.count);
        else
            vec_push(p, &tuple->members, members[i]);
    }
    env_charge(p->env, tuple->members.count);
    return tuple->members.count == 1 ? tuple->members.items->type : lus_resolve(w->program, tuple);
}

lus_type *lus_tuple_of(lus_lowering *w, const lus_value *values, uint32_t count)
{
    lus_members members = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(w->program->pool, &members, (lus_member){.type = values[i].type});
    lus_type *type = lus_tuple(w, members.items, count);
    vec_free(w->program->pool, &members);
    return type;
}

void lus_require(lus_lowering *w, place where, const lus_type *found, const lus_type *expected,
                 const char *what, const char *name)
{
    if (!lus_same_type(found, expected))
        refuse(w->program, where, "expected %s for %s `%s`, found %s",
               lus_type_text(w->program, expected), what, name, lus_type_text(w->program, found));
}

static lus_type *evaluate_literal(lus_lowering *w, lus_token token)
{
    sort s = token.symbol == LUS_INTEGER   ? SORT_INT
             : token.symbol == LUS_DECIMAL ? SORT_REAL
                                           : SORT_BOOL;
    num value = s == SORT_BOOL ? num_of(token.symbol == LUS_TRUE) : lus_number(w->program, token);
    lus_yield(w, lus_constant_wire(w, s, 0, value));
    return &w->program->scalars[s];
}

static lus_type *name_wires(lus_lowering *w, wire_id first, lus_type *type)
{
    for (uint32_t i = 0; i < type->size; i++)
        vec_push(w->program->pool, &w->result, first + i);
    return type;
}

static lus_type *evaluate_name(lus_lowering *w, lus_token name)
{
    lus_program *program = w->program;
    const lus_binding *bound = lus_bound(lus_current_scope(w), name.symbol);
    if (bound && bound->is_index)
        return name_wires(w, lus_constant_wire(w, SORT_INT, 0, bound->value),
                          &program->scalars[SORT_INT]);
    if (w->instance != MAP_NONE) {
        const lus_instance *current = &w->instances.items[w->instance];
        uint32_t local = lus_find(program, LUS_SPACE_LOCALS + current->node, name.symbol);
        if (local != MAP_NONE)
            return name_wires(w, current->first + current->layout.offsets[local],
                              current->layout.variables[local].type);
    }
    uint32_t found = lus_find(program, LUS_SPACE_CONSTANTS, name.symbol);
    if (found == MAP_NONE)
        refuse(program, name.where, "unknown name `%s`", lus_name(program, name));
    const lus_constant *constant = &program->constants.items[found];
    if (constant->first != NO_WIRE)
        return name_wires(w, constant->first, constant->type);
    lus_yield(w,
              lus_constant_wire(w, SORT_INT, constant->type->enumeration, num_of(constant->label)));
    return constant->type;
}

static lus_scope bind_constants(lus_lowering *w, uint32_t callee, const lus_value *arguments,
                                uint32_t count)
{
    const lus_node *node = &w->program->nodes.items[callee];
    lus_scope scope = {.node = callee};
    uint32_t parameter = 0;
    for (uint32_t i = 0; i < count && parameter < node->input_count; i++) {
        const lus_member *formal = &node->variables.items[parameter];
        const lus_type *type = arguments[i].type;
        parameter += type->kind == LUS_TYPE_TUPLE ? type->members.count : 1;
        if (!formal->is_constant)
            continue;
        lus_folded actual = lus_fold(w->program, arguments[i].code, &w->scope);
        if (actual.is_known)
            vec_push(w->program->pool, &scope.bindings,
                     (lus_binding){formal->name.symbol, actual.value, false});
    }
    return scope;
}

/* Connects the arguments to a new instance, and names its outputs in `result`. */
static lus_type *call_node(lus_lowering *w, lus_token name, const lus_value *arguments,
                           uint32_t count, wire_id clock)
{
    lus_program *program = w->program;
    uint32_t callee = lus_find(program, LUS_SPACE_NODES, name.symbol);
    if (callee == MAP_NONE) {
        lus_fail_if_foreign(&program->lexer, name);
        refuse(program, name.where, "unknown node `%s`", lus_name(program, name));
    }
    const lus_node *node = &program->nodes.items[callee];
    const lus_instance *made =
        lus_instantiate(w, bind_constants(w, callee, arguments, count), clock);
    const lus_member *variables = made->layout.variables;
    lus_require(w, name.where, lus_tuple_of(w, arguments, count),
                lus_tuple(w, variables, node->input_count), "the arguments of",
                lus_name(program, name));
    wire_id next = made->first;
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t part = 0; part < arguments[i].type->size; part++) {
            wire_id argument = lus_take(w, &arguments[i], part);
            w->netlist->wires.items[next++].in[0] = argument;
        }
    }
    const lus_member *outputs = node->output_count ? variables + node->input_count : NULL;
    return name_wires(w, next, lus_tuple(w, outputs, node->output_count));
}

/* `if tick then node(arguments) else (default -> pre result)`, where the node's own memory only
 * moves at a tick. */
static lus_type *evaluate_condact(lus_lowering *w, const lus_instruction *step,
                                  const lus_value *operands)
{
    lus_require(w, operands->token.where, operands->type, &w->program->scalars[SORT_BOOL],
                "the clock of", "condact");
    wire_id tick = lus_take(w, operands, 0);
    wire_id outer = w->instances.items[w->instance].clock;
    wire_id clock = lus_wire(w, WIRE_AND, outer, tick, NO_WIRE);
    lus_type *type = call_node(w, step->token, operands + 1, step->arguments, clock);

    const lus_value *defaults = operands + 1 + step->arguments;
    uint32_t default_count = step->count - 1 - step->arguments;
    lus_require(w, step->token.where, lus_tuple_of(w, defaults, default_count), type,
                "the defaults of", "condact");
    uint32_t done = 0;
    for (uint32_t i = 0; i < default_count; i++) {
        for (uint32_t part = 0; part < defaults[i].type->size; part++, done++) {
            wire_id output = w->result.items[done];
            wire_id initial = lus_take(w, &defaults[i], part);
            wire_id chosen = lus_wire(w, WIRE_IF, tick, output, NO_WIRE);
            wire_id held = lus_previous(w, chosen, false);
            wire_id idle = lus_wire(w, WIRE_ARROW, lus_started(w), held, initial);
            w->netlist->wires.items[chosen].in[2] = idle;
            w->result.items[done] = lus_wire(w, WIRE_COPY, chosen, NO_WIRE, NO_WIRE);
            w->netlist->wires.items[w->result.items[done]].written = w->written;
        }
    }
    return type;
}

static lus_type *evaluate_step(lus_lowering *w, const lus_instruction *step,
                               const lus_value *operands)
{
    if (step->action == LUS_DO_CALL && step->count == 1 &&
        lus_find(w->program, LUS_SPACE_NODES, step->token.symbol) == MAP_NONE) {
        machine_word word = lus_word_named(lus_name(w->program, step->token));
        if (word.bits)
            return lus_apply_cast(w, word, operands);
    }
    bool has_memory = step->action == LUS_DO_CALL || step->action == LUS_DO_CONDACT ||
                      step->op == WIRE_PRE || step->op == WIRE_ARROW;
    if (has_memory && w->instance == MAP_NONE)
        refuse(w->program, step->token.where, "a constant cannot use `%s`",
               lus_name(w->program, step->token));
    switch (step->action) {
    case LUS_DO_LITERAL:
        return evaluate_literal(w, step->token);
    case LUS_DO_NAME:
        return evaluate_name(w, step->token);
    case LUS_DO_OPERATOR:
        if (step->op == WIRE_CAST)
            return lus_apply_cast(w, step->word, operands);
        return lus_apply_operator(w, step->op, operands);
    case LUS_DO_CALL:
        return call_node(w, step->token, operands, step->count,
                         w->instances.items[w->instance].clock);
    case LUS_DO_CONDACT:
        return evaluate_condact(w, step, operands);
    default:
        return lus_apply_structure(w, step, operands);
    }
}

const lus_value *lus_evaluate(lus_lowering *w, lus_range code)
{
    pool *p = w->program->pool;
    w->stack.count = w->parts.count = 0;
    vec_reserve(p, &w->stack, 1);
    for (uint32_t at = code.start; at < code.end; at++) {
        const lus_instruction *step = &w->program->code.items[at];
        if (step->action == LUS_DO_LABEL) {
            vec_last(&w->stack).label = step->token;
            continue;
        }
        const lus_value *operands = w->stack.items + (w->stack.count - step->count);
        w->token = step->token;
        if (step->count && operands->token.start < w->token.start)
            w->token.start = operands->token.start;
        if (step->count && vec_last(&w->stack).token.end > w->token.end)
            w->token.end = vec_last(&w->stack).token.end;
        w->result.count = 0;
        lus_type *type = evaluate_step(w, step, operands);

        lus_range made_by = {step->count ? operands->code.start : at, at + 1};
        w->parts.count = step->count ? operands->first : w->parts.count;
        w->stack.count -= step->count;
        vec_push(
            p, &w->stack,
            (lus_value){.type = type, .first = w->parts.count, .token = w->token, .code = made_by});
        vec_append(p, &w->parts, w->result.items, w->result.count);
        env_charge(p->env, 4 + w->result.count);
    }
    return w->stack.items;
}
