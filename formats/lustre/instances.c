/* Makes the variables of a call of a node, and lowers its statements. */
#include "formats/lustre/lower.h"

/* Adds a signal and a wire for each scalar of the variable whose name is in `path`. */
static void add_signals(lus_lowering *w, lus_type *type, text *path, wire_op op, origin from)
{
    netlist *c = w->netlist;
    size_t length = path->length;
    if (type->kind == LUS_TYPE_SCALAR) {
        from.signal = c->signals.count;
        wire made = {.op = op,
                     .sort = (uint8_t)type->sort,
                     .word = type->word,
                     .enumeration = type->enumeration,
                     .data = from.signal};
        wire_id g = netlist_add(c, made, from);
        const char *name = arena_string(&c->data, path->bytes, length);
        vec_push(c->pool, &c->signals,
                 (signal_info){name, g, type->bounded, type->low, type->high, false});
    }
    for (uint32_t i = 0; i < type->length; i++) {
        text_format(path, "[%u]", i);
        add_signals(w, type->element, path, op, from);
        path->length = length;
    }
    vec_each (member, &type->members) {
        text_format(path, ".%s", lus_name(w->program, member->name));
        add_signals(w, member->type, path, op, from);
        path->length = length;
    }
}

static uint32_t depth_of_call(lus_lowering *w, uint32_t node)
{
    lus_program *program = w->program;
    uint32_t depth = 0;
    for (uint32_t i = w->instance; i != MAP_NONE; i = w->instances.items[i].caller, depth++)
        if (w->instances.items[i].node == node)
            refuse(program, w->token.where, "the node `%s` calls itself",
                   lus_name(program, program->nodes.items[node].name));
    if (depth > LUS_MAX_CALL_DEPTH)
        env_fail_at(program->pool->env, FAILURE_LIMIT, w->token.where,
                    "calls are nested more than %d deep", LUS_MAX_CALL_DEPTH);
    return depth;
}

const lus_instance *lus_instantiate(lus_lowering *w, lus_scope scope, wire_id clock)
{
    lus_program *program = w->program;
    lus_node *called = &program->nodes.items[scope.node];
    lus_instance made = {.node = scope.node,
                         .caller = w->instance,
                         .clock = clock,
                         .written = w->written,
                         .scope = scope,
                         .imported = called->is_imported ? w->instances.count : MAP_NONE,
                         .assumed = TRUE_WIRE};
    made.depth = depth_of_call(w, scope.node);
    made.layout = called->layout.offsets ? called->layout : lus_lay_out(program, called, &scope);
    if (called->is_contract && made.depth)
        made.imported = w->instances.items[w->instance].imported;
    /* A wire for the call itself, so that the limit on wires also bounds nodes that have none. */
    made.first = lus_wire(w, WIRE_COPY, clock, NO_WIRE, NO_WIRE) + 1;
    vec_push(program->pool, &w->instances, made);
    called->instances++;
    text path = text_in(program->pool);
    for (uint32_t i = 0; i < called->variables.count; i++) {
        const lus_member *variable = &made.layout.variables[i];
        lus_token name = variable->name;
        path.length = 0;
        if (made.depth)
            text_format(&path, "%s~%u.", lus_name(program, called->name), called->instances);
        text_add(&path, lus_name(program, name));
        wire_op op = !made.depth && i < called->input_count ? WIRE_INPUT : WIRE_VARIABLE;
        add_signals(w, variable->type, &path, op,
                    (origin){name.where, name.start, name.end, 0, clock, false});
    }
    text_free(&path);
    return &vec_last(&w->instances);
}

static uint32_t find_variable(lus_lowering *w, uint32_t node, lus_token name)
{
    uint32_t found = lus_find(w->program, LUS_SPACE_LOCALS + node, name.symbol);
    if (found == MAP_NONE)
        refuse(w->program, name.where, "unknown variable `%s`", lus_name(w->program, name));
    return found;
}

static void define_wires(lus_lowering *w, lus_member target, wire_id first, const lus_value *value,
                         uint32_t part)
{
    netlist *c = w->netlist;
    if (wire_at(c, first)->in[0] != NO_WIRE)
        refuse(w->program, target.name.where, "`%s` has a second equation",
               lus_name(w->program, target.name));
    for (wire_id g = first; g < first + target.type->size; g++) {
        wire_id defining = lus_take(w, value, part++);
        c->wires.items[g].in[0] = defining;
        c->origins.items[g].where = target.name.where;
    }
}

/* Lowers `a[i][j] = e` once for each value of the indices from `index` on. */
static void define_elements(lus_lowering *w, const lus_statement *equation, uint32_t index,
                            lus_member target, wire_id first)
{
    lus_program *program = w->program;
    if (index == equation->indices.end) {
        w->signal = wire_at(w->netlist, first)->data;
        const lus_value *value = lus_evaluate(w, equation->code);
        lus_require(w, equation->where, value->type, target.type, "an element of",
                    lus_name(program, target.name));
        define_wires(w, target, first, value, 0);
        return;
    }
    lus_token name = program->targets.items[index];
    const lus_type *array = target.type;
    if (array->kind != LUS_TYPE_ARRAY)
        refuse(program, name.where, "expected an array before `[`, found %s",
               lus_type_text(program, array));
    target.type = array->element;
    for (uint32_t i = 0; i < array->length; i++) {
        vec_push(program->pool, &w->scope.bindings, (lus_binding){name.symbol, num_of(i), true});
        define_elements(w, equation, index + 1, target, first + i * target.type->size);
        w->scope.bindings.count--;
    }
}

static wire_id first_wire_of(lus_lowering *w, const lus_instance *current, lus_token name)
{
    return current->first + current->layout.offsets[find_variable(w, current->node, name)];
}

static lus_members list_targets(lus_lowering *w, const lus_instance *current,
                                const lus_statement *equation)
{
    lus_program *program = w->program;
    lus_members targets = {0};
    for (uint32_t i = equation->targets.start; i < equation->targets.end; i++) {
        lus_token name = program->targets.items[i];
        uint32_t variable = find_variable(w, current->node, name);
        if (variable < program->nodes.items[current->node].input_count)
            refuse(program, name.where, "`%s` is an input, so it cannot have an equation",
                   lus_name(program, name));
        vec_push(program->pool, &targets,
                 (lus_member){.name = name, .type = current->layout.variables[variable].type});
    }
    return targets;
}

static void lower_equation(lus_lowering *w, const lus_instance *current,
                           const lus_statement *equation)
{
    lus_program *program = w->program;
    lus_members targets = list_targets(w, current, equation);
    wire_id first = targets.count ? first_wire_of(w, current, targets.items->name) : NO_WIRE;
    if (targets.count && equation->indices.start < equation->indices.end) {
        define_elements(w, equation, equation->indices.start, *targets.items, first);
    } else {
        w->signal = targets.count ? wire_at(w->netlist, first)->data : NO_SIGNAL;
        const lus_value *value = lus_evaluate(w, equation->code);
        lus_require(w, equation->where, value->type, lus_tuple(w, targets.items, targets.count),
                    "the equation of",
                    targets.count ? lus_name(program, targets.items->name) : "()");
        uint32_t part = 0;
        vec_each (target, &targets) {
            define_wires(w, *target, first_wire_of(w, current, target->name), value, part);
            part += target->type->size;
        }
    }
    if (equation->is_guarantee && current->imported != MAP_NONE)
        vec_push(program->pool, &w->instances.items[current->imported].guarantees, first);
    vec_free(program->pool, &targets);
}

/* As in JKind and Kind 2, only those of the main node limit its inputs. An assumption of a called
 * node that has no body says when its guarantees are owed. */
static void lower_assertion(lus_lowering *w, const lus_instance *current,
                            const lus_statement *statement)
{
    netlist *c = w->netlist;
    const lus_node *node = &w->program->nodes.items[current->node];
    bool is_assumption = node->is_contract || node->is_imported;
    const lus_value *value = lus_evaluate(w, statement->code);
    lus_require(w, statement->where, value->type, &w->program->scalars[SORT_BOOL],
                "the condition of", is_assumption ? "assume" : "assert");
    if (current->imported != MAP_NONE && current->imported > 0) {
        wire_id *assumed = &w->instances.items[current->imported].assumed;
        *assumed = lus_wire(w, WIRE_AND, *assumed, lus_take(w, value, 0), NO_WIRE);
    } else if (is_assumption || current->caller == MAP_NONE) {
        vec_push(c->pool, &c->assertions,
                 (assertion){lus_take(w, value, 0), statement->where, is_assumption});
    } else if (!c->ignored_assertion.line) {
        c->ignored_assertion = statement->where;
    }
}

void lus_lower_instance(lus_lowering *w, uint32_t index)
{
    lus_program *program = w->program;
    lus_instance current = w->instances.items[index];
    const lus_node *node = &program->nodes.items[current.node];
    w->instance = index;
    w->scope.node = current.node;
    w->scope.bindings.count = 0;
    vec_each (bound, &current.scope.bindings)
        vec_push(program->pool, &w->scope.bindings, *bound);
    if (node->is_imported)
        lus_free_outputs(w, &w->instances.items[index]);
    vec_each (statement, &node->statements) {
        w->signal = NO_SIGNAL;
        w->written = current.written && !statement->is_assertion;
        if (statement->is_assertion)
            lower_assertion(w, &current, statement);
        else
            lower_equation(w, &current, statement);
    }
    for (uint32_t i = node->input_count; i < node->variables.count; i++) {
        lus_token name = node->variables.items[i].name;
        if (wire_at(w->netlist, current.first + current.layout.offsets[i])->in[0] == NO_WIRE)
            refuse(program, name.where, "`%s` has no equation", lus_name(program, name));
    }
    for (uint32_t i = node->annotated.start; i < node->annotated.end; i++)
        if (lus_find(program, LUS_SPACE_CONSTANTS, program->annotated.items[i].symbol) == MAP_NONE)
            find_variable(w, current.node, program->annotated.items[i]);
}
