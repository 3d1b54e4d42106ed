/* Lowers constants and nodes, and so a whole program. */
#include "formats/lustre/reader.h"

#include "formats/lustre/lower.h"
#include "mbt/dataflow/cycles.h"
#include "mbt/dataflow/unknown.h"

enum { MAX_SOURCE_BYTES = 1 << 30 };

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
    for (uint32_t i = 0; i < program->nodes.count; i++)
        if (!lus_is_generic(program, i))
            program->nodes.items[i].layout = lus_lay_out(program, &program->nodes.items[i], NULL);
}

/* An uninterpreted function is no candidate unless there is nothing else. */
static uint32_t last_node(const lus_program *program)
{
    for (uint32_t i = program->nodes.count; i-- > 0;)
        if (!program->nodes.items[i].is_function || !program->nodes.items[i].is_imported)
            return i;
    return program->nodes.count - 1;
}

static uint32_t choose_main(lus_program *program, const char *name)
{
    if (!program->nodes.count)
        refuse(program, program->lexer.in.where, "the model has no node");
    if (!name)
        return program->marked_main == MAP_NONE ? last_node(program) : program->marked_main;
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
    if (index == MAP_NONE || depth > LUS_MAX_CALL_DEPTH)
        return 0;
    if (known[index])
        return known[index];
    const lus_node *node = &program->nodes.items[index];
    uint64_t scalars = node->layout.offsets ? node->layout.offsets[node->variables.count] : 0;
    uint64_t count = known[index] = 1 + scalars;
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
    lus_instantiate(w, (lus_scope){.node = node}, TRUE_WIRE);
}

static void lower_instances_from(lus_lowering *w, uint32_t first)
{
    for (uint32_t i = first; i < w->instances.count; i++)
        lus_lower_instance(w, i);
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
    wire_id first = lus_instantiate(w, (lus_scope){.node = contract}, TRUE_WIRE)->first;
    for (uint32_t i = 0; i < node->layout.offsets[node->input_count]; i++)
        w->netlist->wires.items[first + i].in[0] = w->instances.items[0].first + i;
    lower_instances_from(w, instance);
}

/* Each test chooses a `const` input of the main node once: `assume true -> c = pre c`. */
static void hold_constant_inputs(lus_lowering *w)
{
    netlist *c = w->netlist;
    lus_instance top = w->instances.items[0];
    w->instance = 0;
    w->signal = NO_SIGNAL;
    for (uint32_t i = 0; i < w->program->nodes.items[top.node].input_count; i++) {
        if (!top.layout.variables[i].is_constant)
            continue;
        w->token = top.layout.variables[i].name;
        for (uint32_t part = top.layout.offsets[i]; part < top.layout.offsets[i + 1]; part++) {
            wire_id now = top.first + part;
            wire_id same = lus_wire(w, WIRE_EQ, now, lus_previous(w, now, false), NO_WIRE);
            wire_id held = lus_wire(w, WIRE_ARROW, lus_started(w), same, TRUE_WIRE);
            vec_push(c->pool, &c->assertions, (assertion){held, w->token.where, true});
            c->signals.items[part].is_constant = true;
        }
    }
}

/* Finds the mistakes in a node that is never called, and leaves no trace of it. */
static void check_unused(lus_lowering *w, uint32_t node)
{
    netlist *c = w->netlist;
    netlist before = *c;
    start_from(w, node);
    lus_lower_instance(w, 0);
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
    uint32_t contract = lus_parse_contracts(&program, top);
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
    hold_constant_inputs(&w);
    lus_constrain_imported(&w);
    for (uint32_t node = 0; node < program.nodes.count; node++)
        if (!program.nodes.items[node].instances && program.nodes.items[node].layout.offsets)
            check_unused(&w, node);

    const lus_node *node = &program.nodes.items[top];
    c->name =
        arena_string(&c->data, c->source + node->name.start, node->name.end - node->name.start);
    c->input_count = node->layout.offsets[node->input_count];
    c->output_count = node->layout.offsets[node->input_count + node->output_count] - c->input_count;
    netlist_unroll_cycles(c);
    netlist_sort(c);
    netlist_track_unknowns(c);
    pool_free(program.pool);
    return c;
}
