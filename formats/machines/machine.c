/* The body of a `machine`. Variables and gates are declared before they are used. */
#include "formats/machines/body.h"

#include "terms/build.h"

void body_reject_repeat(machine_body *b, const name_table *table, const lexeme *name)
{
    if (name_find(table, 0, name->text) != NO_INDEX)
        spec_fail(b->spec, name->where, "'%s' is declared twice in %s", name->text, b->name);
}

/* ---- Variables ---- */

static bool is_constant(machine_body *b, term t)
{
    walker *w = &b->parser->walk;
    bool constant = true;
    walker_forget(w);
    walker_add(w, t);
    for (term part; (part = walker_next(w)) != NO_TERM;)
        constant &= kind_of(b->spec->terms, part) != TERM_VAR;
    return constant;
}

static void read_initial_value(machine_body *b, const lexeme *name, const data_type *type)
{
    spec *s = b->spec;
    if (!lexer_accept(b->in, "="))
        lexer_expected(b->in, "'=' and the variable's initial value");
    const expression *e = expression_read(b->in);
    symbolic start = spec_lower_as(s, e, type);
    for (uint32_t i = 0; i < type->width; i++) {
        if (!is_constant(b, start.parts[i]))
            spec_fail(s, e->first->where, "the initial value of '%s' must be a constant",
                      name->text);
        value v = model_eval(b->parser->constants, start.parts[i]);
        sort of = sort_of(s->terms, system_variable(b->sys, b->sys->initial.count));
        vec_push(b->sys->pool, &b->sys->initial, value_to_term(s->terms, of, v));
    }
    if (!model_holds(b->parser->constants,
                     term_and(s->terms, start.defined, symbolic_allowed(s->builder, start))))
        spec_fail(s, e->first->where, "the type of '%s' does not allow this initial value",
                  name->text);
}

static void read_variable(machine_body *b)
{
    spec *s = b->spec;
    const lexeme *name = lexer_expect_name(b->in, "the name of a variable");
    body_reject_repeat(b, &b->variable_names, name);
    lexer_expect(b->in, ":");
    const data_type *type = spec_read_type(s);
    name_add(s->pool, &b->variable_names, 0, name->text, b->variables.count);
    vec_push(s->pool, &b->first_slots, b->sys->state.slots.count);
    symbolic v =
        spec_declare(s, &b->sys->state, qualified_name(s, b->name, name->text), name->where, type);
    vec_push(s->pool, &b->variables, (named_value){name, v});
    read_initial_value(b, name, type);
    spec_bind(s, name->text, name->where, v);
}

/* ---- Gates ---- */

static uint32_t add_gate(machine_body *b, const lexeme *name)
{
    machine_parser *p = b->parser;
    name_add(b->spec->pool, &p->gate_names, 0, name->text, p->gates.count);
    vec_push(b->spec->pool, &p->gates, (shared_gate){.where = name->where});
    vec_push(b->sys->pool, &b->sys->gates,
             (gate){name->text, GATE_INPUT, problem_in(b->sys->pool, b->sys->terms)});
    return p->gates.count - 1;
}

static _Noreturn void fail_on_parameters(machine_body *b, const machine_port *own, place where)
{
    const shared_gate *shared = &b->parser->gates.items[own->gate];
    spec_fail(b->spec, where, "the gate '%s' has %u parameter%s on %s",
              b->sys->gates.items[own->gate].name, shared->parameters.count,
              shared->parameters.count == 1 ? "" : "s",
              spec_line_words(b->spec, shared->where, where));
}

/* The first declaration of a gate makes its variables, and later ones see those in their types. */
static void read_parameter(machine_body *b, machine_port *own, bool is_first)
{
    spec *s = b->spec;
    shared_gate *shared = &b->parser->gates.items[own->gate];
    const lexeme *name = lexer_expect_name(b->in, "the name of a parameter");
    vec_each (other, &own->parameters)
        if (strcmp(other->name->text, name->text) == 0)
            spec_fail(s, name->where, "the gate has two parameters named '%s'", name->text);
    lexer_expect(b->in, ":");
    const data_type *type = spec_read_type(s);
    symbolic v;
    if (is_first) {
        v = spec_declare(s, &b->sys->gates.items[own->gate].parameters, name->text, name->where,
                         type);
        vec_push(s->pool, &shared->parameters, (named_value){name, v});
    } else {
        if (own->parameters.count == shared->parameters.count)
            fail_on_parameters(b, own, name->where);
        v = symbolic_convert(s->builder, shared->parameters.items[own->parameters.count].value,
                             type, name->where);
        own->domain = term_and(s->terms, own->domain, v.defined);
        v.defined = TRUE_TERM;
        builder_note_limits(s->builder, v);
    }
    own->domain = term_and(s->terms, own->domain, symbolic_allowed(s->builder, v));
    vec_push(s->pool, &own->parameters, (named_value){name, v});
}

static void read_gate(machine_body *b, bool sends)
{
    spec *s = b->spec;
    const lexeme *name = lexer_expect_name(b->in, "the name of a gate");
    body_reject_repeat(b, &b->port_names, name);
    const lexeme *outer = instance_gate_name(b, name);
    machine_port own = {name_find(&b->parser->gate_names, 0, outer->text), sends,
                        .domain = TRUE_TERM};
    bool is_first = own.gate == NO_INDEX;
    own.gate = is_first ? add_gate(b, outer) : own.gate;
    for (uint32_t i = 0; b->instance->argument_count > 0 && i < b->ports.count; i++)
        if (b->ports.items[i].gate == own.gate)
            spec_fail(s, b->instance->name->where, "%s would have two gates named '%s'", b->name,
                      outer->text);
    if (lexer_accept(b->in, "(") && !lexer_accept(b->in, ")")) {
        do
            read_parameter(b, &own, is_first);
        while (lexer_accept(b->in, ",") && !lexeme_is(b->in->at, ")"));
        lexer_expect(b->in, ")");
    }
    shared_gate *shared = &b->parser->gates.items[own.gate];
    gate *g = &b->sys->gates.items[own.gate];
    if (own.parameters.count != shared->parameters.count)
        fail_on_parameters(b, &own, name->where);
    vec_each (c, &g->parameters.constraints)
        if (c->structural)
            own.domain = term_and(s->terms, own.domain, c->formula);
    *(sends ? &shared->is_output : &shared->is_input) = true;
    g->direction = !shared->is_output ? GATE_INPUT : shared->is_input ? GATE_HIDDEN : GATE_OUTPUT;
    if (!sends)
        vec_push(b->sys->pool, &b->sys->machines.items[b->index].inputs, own.gate);
    name_add(s->pool, &b->port_names, 0, name->text, b->ports.count);
    vec_push(s->pool, &b->ports, own);
}

/* ---- The body ---- */

static void read_item(machine_body *b)
{
    lexer *in = b->in;
    const lexeme *first = in->at;
    if (first->kind == LEXEME_NAME && lexeme_is(lexer_peek(in, 1), ":")) {
        body_read_transition(b);
    } else if (lexer_accept(in, "var")) {
        read_variable(b);
    } else if (lexer_accept(in, "input") || lexer_accept(in, "output")) {
        do
            read_gate(b, lexeme_is(first, "output"));
        while (lexer_accept(in, ","));
    } else if (lexer_accept(in, "initial")) {
        if (b->initial)
            spec_fail(b->spec, first->where, "%s already has an initial location", b->name);
        b->initial = lexer_expect_name(in, "the initial location");
        b->start = body_location(b, b->initial);
    } else if (lexeme_is(lexer_peek(in, 1), "->")) {
        spec_fail(b->spec, first->where, "a transition needs a name, as in 'go: %s -> ...'",
                  first->text);
    } else if (lexeme_is(first, "on") || lexeme_is(first, "when") || lexeme_is(first, "do")) {
        spec_fail(b->spec, first->where,
                  "the parts of a transition go in the order 'on', 'when', 'do', 'weight'");
    } else if (!spec_read_definition(b->spec)) {
        lexer_expected(in, "'var', 'input', 'output', 'initial', a transition or '}'");
    }
}

/* The location is the first variable, and prints as a label. */
static void add_location_slot(machine_body *b)
{
    problem_add_variable(&b->sys->state, term_var(b->sys->terms, SORT_INT, b->name));
    vec_push(b->sys->pool, &b->sys->initial, NO_TERM);
}

static void close_machine(machine_body *b, const lexeme *name)
{
    transition_system *sys = b->sys;
    machine *m = &sys->machines.items[b->index];
    if (!b->initial)
        spec_fail(b->spec, name->where, "%s has no 'initial' location", b->name);
    uint32_t start = b->start;
    sys->initial.items[m->slot] = term_int(sys->terms, start);
    m->slot_count = sys->state.slots.count - m->slot;
    m->location_count = sys->locations.count - m->first_location;
    uint32_t first_transition = sys->transitions.count;
    body_add_transitions(b);

    const char **labels = pool_array(sys->pool, const char *, sys->locations.count);
    bool is_left = m->location_count == 1;
    for (uint32_t i = 0; i < sys->locations.count; i++)
        labels[i] = sys->locations.items[i].name;
    slot *own = &sys->state.slots.items[m->slot];
    own->kind = SLOT_ENUM;
    own->labels = labels;
    own->label_count = sys->locations.count;

    for (uint32_t i = first_transition; i < sys->transitions.count; i++)
        is_left |=
            sys->transitions.items[i].source == start || sys->transitions.items[i].target == start;
    if (!is_left) {
        spelling guess = {.word = b->initial->text};
        for (uint32_t i = m->first_location; i < sys->locations.count; i++)
            if (i != start)
                spelling_consider(&guess, labels[i]);
        spec_fail(b->spec, b->initial->where, "no transition has the location '%s'%s",
                  b->initial->text, spelling_hint(&guess, &b->spec->memory));
    }
    body_warn_of_locations(b, first_transition);
    body_warn_of_changed_names(b);
}

void parse_machine(machine_parser *p, machine_instance *instance)
{
    const lexeme *name = lexer_expect_name(p->in, "the name of the machine");
    transition_system *sys = p->sys;
    machine_body b = {
        p, p->spec, p->in, sys, sys->machines.count, instance->name->text, .instance = instance};
    vec_push(sys->pool, &sys->machines,
             (machine){b.name, sys->state.slots.count, .first_location = sys->locations.count});
    add_location_slot(&b);
    uint32_t scope = spec_enter_scope(p->spec);
    instance_bind_constants(&b);
    lexer_expect(p->in, "{");
    while (!lexer_accept(p->in, "}"))
        if (!lexer_accept(p->in, ";"))
            read_item(&b);
    spec_leave_scope(p->spec, scope);
    instance_refuse_unused(&b);
    close_machine(&b, name);
    vec_push(p->spec->pool, &p->variables, b.variables);
}
