/* Lowers constants and nodes, and so a whole program. */
#include "formats/lustre/reader.h"

#include "formats/lustre/lower.h"
#include "mbt/dataflow/unknown.h"

enum { MAX_CALL_DEPTH = 256, MAX_SOURCE_BYTES = 1 << 30 };

/* Adds a signal and a wire for each scalar of the variable whose name is in `path`. */
static void add_signals(lus_lowering *w, lus_type *type, text *path, wire_op op, origin from)
{
    netlist *c = w->netlist;
    size_t length = path->length;
    if (type->kind == LUS_TYPE_SCALAR) {
        from.signal = c->signals.count;
        wire made = {.op = op,
                     .sort = (uint8_t)type->sort,
                     .enumeration = type->enumeration,
                     .data = from.signal};
        wire_id g = netlist_add(c, made, from);
        const char *name = arena_string(&c->data, path->bytes, length);
        vec_push(c->pool, &c->signals,
                 (signal_info){name, g, type->bounded, type->low, type->high});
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
    if (depth > MAX_CALL_DEPTH)
        env_fail_at(program->pool->env, FAILURE_LIMIT, w->token.where,
                    "calls are nested more than %d deep", MAX_CALL_DEPTH);
    return depth;
}

wire_id lus_instantiate(lus_lowering *w, uint32_t node, wire_id clock)
{
    lus_program *program = w->program;
    lus_node *called = &program->nodes.items[node];
    lus_instance made = {
        .node = node, .caller = w->instance, .clock = clock, .written = w->written};
    made.depth = depth_of_call(w, node);
    /* A wire for the call itself, so that the limit on wires also bounds nodes that have none. */
    made.first = lus_wire(w, WIRE_COPY, clock, NO_WIRE, NO_WIRE) + 1;
    vec_push(program->pool, &w->instances, made);
    called->instances++;
    text path = text_in(program->pool);
    for (uint32_t i = 0; i < called->variables.count; i++) {
        const lus_member *variable = &called->variables.items[i];
        lus_token name = variable->name;
        path.length = 0;
        if (made.depth)
            text_format(&path, "%s~%u.", lus_name(program, called->name), called->instances);
        text_add(&path, lus_name(program, name));
        wire_op op = !made.depth && i < called->input_count ? WIRE_INPUT : WIRE_VARIABLE;
        add_signals(w, variable->type, &path, op,
                    (origin){name.where, name.start, name.end, 0, clock});
    }
    text_free(&path);
    return made.first;
}

static uint32_t find_variable(lus_lowering *w, uint32_t node, lus_token name)
{
    uint32_t found = lus_find(w->program, LUS_SPACE_LOCALS + node, name.symbol);
    if (found == MAP_NONE)
        refuse(w->program, name.where, "unknown variable `%s`", lus_name(w->program, name));
    return found;
}

static void lower_equation(lus_lowering *w, lus_instance current, const lus_statement *equation)
{
    lus_program *program = w->program;
    netlist *c = w->netlist;
    const lus_node *node = &program->nodes.items[current.node];
    lus_members targets = {0};
    for (uint32_t i = equation->targets.start; i < equation->targets.end; i++) {
        lus_token name = program->targets.items[i];
        uint32_t variable = find_variable(w, current.node, name);
        if (variable < node->input_count)
            refuse(program, name.where, "`%s` is an input, so it cannot have an equation",
                   lus_name(program, name));
        if (!targets.count)
            w->signal = wire_at(c, current.first + node->offsets[variable])->data;
        vec_push(program->pool, &targets, (lus_member){name, node->variables.items[variable].type});
    }
    const lus_value *value = lus_evaluate(w, equation->code);
    lus_require(w, equation->where, value->type, lus_tuple(w, targets.items, targets.count),
                "the equation of", targets.count ? lus_name(program, targets.items->name) : "()");
    uint32_t part = 0;
    vec_each (target, &targets) {
        wire_id first = current.first + node->offsets[find_variable(w, current.node, target->name)];
        if (wire_at(c, first)->in[0] != NO_WIRE)
            refuse(program, target->name.where, "`%s` has a second equation",
                   lus_name(program, target->name));
        for (wire_id g = first; g < first + target->type->size; g++) {
            wire_id defining = lus_take(w, value, part++);
            c->wires.items[g].in[0] = defining;
            c->origins.items[g].where = target->name.where;
        }
    }
    vec_free(program->pool, &targets);
}

/* As in JKind, that of a called node is checked for its types and limits nothing. */
static void lower_assertion(lus_lowering *w, lus_instance current, const lus_statement *statement)
{
    netlist *c = w->netlist;
    bool is_assumption = w->program->nodes.items[current.node].is_contract;
    const lus_value *value = lus_evaluate(w, statement->code);
    lus_require(w, statement->where, value->type, &w->program->scalars[SORT_BOOL],
                "the condition of", is_assumption ? "assume" : "assert");
    if (is_assumption || current.caller == MAP_NONE)
        vec_push(c->pool, &c->assertions,
                 (assertion){lus_take(w, value, 0), statement->where, is_assumption});
    else if (!c->ignored_assertion.line)
        c->ignored_assertion = statement->where;
}

static void lower_instance(lus_lowering *w, uint32_t index)
{
    lus_program *program = w->program;
    lus_instance current = w->instances.items[index];
    const lus_node *node = &program->nodes.items[current.node];
    w->instance = index;
    vec_each (statement, &node->statements) {
        w->signal = NO_SIGNAL;
        w->written = current.written && !statement->is_assertion;
        if (statement->is_assertion)
            lower_assertion(w, current, statement);
        else
            lower_equation(w, current, statement);
    }
    for (uint32_t i = node->input_count; i < node->variables.count; i++) {
        lus_token name = node->variables.items[i].name;
        if (wire_at(w->netlist, current.first + node->offsets[i])->in[0] == NO_WIRE)
            refuse(program, name.where, "`%s` has no equation", lus_name(program, name));
    }
    for (uint32_t i = node->annotated.start; i < node->annotated.end; i++)
        find_variable(w, current.node, program->annotated.items[i]);
}

static void lower_constant(lus_lowering *w, lus_constant *constant)
{
    const lus_value *value = lus_evaluate(w, constant->code);
    if (constant->type)
        lus_require(w, constant->name.where, value->type, lus_resolve(w->program, constant->type),
                    "the constant", lus_name(w->program, constant->name));
    constant->type = value->type;
    constant->first = w->netlist->wires.count;
    for (uint32_t i = 0; i < value->type->size; i++) {
        wire_id g = lus_wire(w, WIRE_VARIABLE, w->parts.items[i], NO_WIRE, NO_WIRE);
        w->netlist->wires.items[g].data = NO_SIGNAL;
    }
}

static bool is_ready(const lus_constant *constant)
{
    return constant->first != NO_WIRE || constant->code.start == constant->code.end;
}

/* Constants may come in any order, so each waits on a stack for those that it uses. */
static void lower_constants(lus_lowering *w)
{
    lus_program *program = w->program;
    index_vec stack = {0};
    for (uint32_t i = program->constants.count; i-- > 0;)
        vec_push(program->pool, &stack, i);
    while (stack.count) {
        lus_constant *top = &program->constants.items[vec_last(&stack)];
        if (is_ready(top) || top->waiting) {
            if (!is_ready(top))
                lower_constant(w, top);
            stack.count--;
            continue;
        }
        top->waiting = true;
        for (uint32_t at = top->code.start; at < top->code.end; at++) {
            const lus_instruction *step = &program->code.items[at];
            uint32_t used = lus_find(program, LUS_SPACE_CONSTANTS, step->token.symbol);
            if (step->action != LUS_DO_NAME || used == MAP_NONE ||
                is_ready(&program->constants.items[used]))
                continue;
            if (program->constants.items[used].waiting)
                refuse(program, step->token.where, "the constant `%s` depends on itself",
                       lus_name(program, step->token));
            vec_push(program->pool, &stack, used);
        }
    }
}

static void resolve_declarations(lus_program *program)
{
    vec_each (declared, &program->types)
        declared->type = lus_resolve(program, declared->type);
    vec_each (node, &program->nodes) {
        node->offsets = pool_array(program->pool, uint32_t, node->variables.count + 1);
        for (uint32_t i = 0; i < node->variables.count; i++) {
            lus_member *variable = &node->variables.items[i];
            variable->type = lus_resolve(program, variable->type);
            node->offsets[i + 1] = node->offsets[i] + variable->type->size;
        }
    }
}

static uint32_t choose_main(lus_program *program, const char *name)
{
    if (!program->nodes.count)
        refuse(program, program->lexer.in.where, "the model has no node");
    if (!name)
        return program->marked_main == MAP_NONE ? program->nodes.count - 1 : program->marked_main;
    uint32_t node =
        lus_find(program, LUS_SPACE_NODES, lus_intern(&program->lexer, name, strlen(name)));
    if (node != MAP_NONE)
        return node;
    text names = text_in(program->pool);
    vec_each (known, &program->nodes)
        text_format(&names, "%s%s", names.length ? ", " : "", lus_name(program, known->name));
    env_fail(program->pool->env, FAILURE_INPUT, "there is no node `%s`; the nodes are %s", name,
             text_string(&names));
}

/* At least how many wires a call makes, so that a model that is far too large is refused before it
 * is expanded. `known` is by node. Faulty calls count as nothing: the lowering reports them. */
static uint64_t count_wires(lus_program *program, uint32_t index, uint32_t depth, uint64_t *known)
{
    if (index == MAP_NONE || depth > MAX_CALL_DEPTH)
        return 0;
    if (known[index])
        return known[index];
    const lus_node *node = &program->nodes.items[index];
    uint64_t count = known[index] = 1 + (uint64_t)node->offsets[node->variables.count];
    vec_each (statement, &node->statements) {
        for (uint32_t at = statement->code.start; at < statement->code.end; at++) {
            const lus_instruction *step = &program->code.items[at];
            if (step->action != LUS_DO_CALL && step->action != LUS_DO_CONDACT)
                continue;
            uint32_t callee = lus_find(program, LUS_SPACE_NODES, step->token.symbol);
            count += count_wires(program, callee, depth + 1, known);
            netlist_require_room(program->netlist, count, step->token.where);
        }
    }
    return known[index] = count;
}

static void start_from(lus_lowering *w, uint32_t node)
{
    w->instances.count = 0;
    w->instance = MAP_NONE;
    w->written = true;
    lus_instantiate(w, node, TRUE_WIRE);
}

static void lower_instances_from(lus_lowering *w, uint32_t first)
{
    for (uint32_t i = first; i < w->instances.count; i++)
        lower_instance(w, i);
}

/* Calls the node that was made from the main node's contract, on its inputs and outputs. */
static void lower_assumptions(lus_lowering *w, uint32_t contract)
{
    const lus_node *node = &w->program->nodes.items[contract];
    uint32_t instance = w->instances.count;
    w->instance = 0;
    w->signal = NO_SIGNAL;
    w->written = false;
    w->token = node->name;
    wire_id first = lus_instantiate(w, contract, TRUE_WIRE);
    for (uint32_t i = 0; i < node->offsets[node->input_count]; i++)
        w->netlist->wires.items[first + i].in[0] = w->instances.items[0].first + i;
    lower_instances_from(w, instance);
}

/* Finds the mistakes in a node that is never called, and leaves no trace of it. */
static void check_unused(lus_lowering *w, uint32_t node)
{
    netlist *c = w->netlist;
    netlist before = *c;
    start_from(w, node);
    lower_instance(w, 0);
    for (uint32_t i = 1; i < w->instances.count; i++)
        w->program->nodes.items[w->instances.items[i].node].instances--;
    c->wires.count = c->origins.count = before.wires.count;
    c->constants.count = before.constants.count;
    c->signals.count = before.signals.count;
    c->assertions.count = before.assertions.count;
}

netlist *lustre_read(pool *p, const char *bytes, size_t length, const char *main_node)
{
    if (length > MAX_SOURCE_BYTES)
        env_fail(p->env, FAILURE_LIMIT, "the model is larger than %d bytes", MAX_SOURCE_BYTES);
    netlist *c = netlist_new(p);
    c->source = arena_string(&c->data, bytes, length);
    lus_program program = {.pool = pool_new(p), .netlist = c};
    lus_parse(&program, (uint32_t)length);
    uint32_t top = choose_main(&program, main_node);
    uint32_t contract = lus_parse_assumptions(&program, top);
    resolve_declarations(&program);

    lus_lowering w = {.program = &program, .netlist = c, .instance = MAP_NONE, .signal = NO_SIGNAL};
    lower_constants(&w);
    uint64_t *sizes = pool_array(program.pool, uint64_t, program.nodes.count);
    count_wires(&program, top, 0, sizes);
    count_wires(&program, contract, 0, sizes);
    start_from(&w, top);
    lower_instances_from(&w, 0);
    c->model_signals = c->signals.count;
    if (contract != MAP_NONE)
        lower_assumptions(&w, contract);
    for (uint32_t node = 0; node < program.nodes.count; node++)
        if (!program.nodes.items[node].instances)
            check_unused(&w, node);

    const lus_node *node = &program.nodes.items[top];
    c->name =
        arena_string(&c->data, c->source + node->name.start, node->name.end - node->name.start);
    c->input_count = node->offsets[node->input_count];
    c->output_count = node->offsets[node->input_count + node->output_count] - c->input_count;
    netlist_sort(c);
    netlist_track_unknowns(c);
    pool_free(program.pool);
    return c;
}
