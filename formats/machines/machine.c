/* The body of a `machine`. Variables and gates are declared before they are used. */
#include "formats/machines/parser.h"

#include "terms/build.h"

enum { MAX_WEIGHT = 1000000 };

/* A gate as this machine declares it. */
typedef struct {
    uint32_t gate;
    bool sends;
    term domain;
    named_value_vec parameters;
} port;

typedef struct {
    machine_parser *parser;
    spec *spec;
    lexer *in;
    transition_system *sys;
    uint32_t index;
    const char *name;
    named_value_vec variables;
    index_vec first_slots; /* by variable */
    vec(port) ports;
    name_table variable_names, port_names;
    const lexeme *initial;
} body;

static uint32_t location_named(body *b, const lexeme *name)
{
    uint32_t index = name_find(&b->parser->location_names, b->index, name->text);
    if (index != NO_INDEX)
        return index;
    index = b->sys->locations.count;
    name_add(b->spec->pool, &b->parser->location_names, b->index, name->text, index);
    vec_push(b->sys->pool, &b->sys->locations, (location){.name = name->text, .machine = b->index});
    return index;
}

static void reject_repeat(body *b, const name_table *table, uint32_t owner, const lexeme *name)
{
    if (name_find(table, owner, name->text) != NO_INDEX)
        spec_fail(b->spec, name->where, "'%s' is declared twice in %s", name->text, b->name);
}

/* ---- Variables ---- */

static bool is_constant(body *b, term t)
{
    walker *w = &b->parser->walk;
    bool constant = true;
    walker_forget(w);
    walker_add(w, t);
    for (term part; (part = walker_next(w)) != NO_TERM;)
        constant &= kind_of(b->spec->terms, part) != TERM_VAR;
    return constant;
}

static void read_initial_value(body *b, const lexeme *name, const data_type *type)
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

static void read_variable(body *b)
{
    spec *s = b->spec;
    const lexeme *name = lexer_expect_name(b->in, "the name of a variable");
    reject_repeat(b, &b->variable_names, 0, name);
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

static uint32_t add_gate(body *b, const lexeme *name)
{
    machine_parser *p = b->parser;
    name_add(b->spec->pool, &p->gate_names, 0, name->text, p->gates.count);
    vec_push(b->spec->pool, &p->gates, (shared_gate){.where = name->where});
    vec_push(b->sys->pool, &b->sys->gates,
             (gate){name->text, GATE_INPUT, problem_in(b->sys->pool, b->sys->terms)});
    return p->gates.count - 1;
}

static _Noreturn void fail_on_parameters(body *b, const port *own, place where)
{
    const shared_gate *shared = &b->parser->gates.items[own->gate];
    spec_fail(b->spec, where, "the gate '%s' has %u parameter%s on %s",
              b->sys->gates.items[own->gate].name, shared->parameters.count,
              shared->parameters.count == 1 ? "" : "s",
              spec_line_words(b->spec, shared->where, where));
}

/* The first declaration of a gate makes its variables, and later ones see those in their types. */
static void read_parameter(body *b, port *own, bool is_first)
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

static void read_gate(body *b, bool sends)
{
    spec *s = b->spec;
    const lexeme *name = lexer_expect_name(b->in, "the name of a gate");
    reject_repeat(b, &b->port_names, 0, name);
    port own = {name_find(&b->parser->gate_names, 0, name->text), sends, .domain = TRUE_TERM};
    bool is_first = own.gate == NO_INDEX;
    own.gate = is_first ? add_gate(b, name) : own.gate;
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

/* ---- Transitions ---- */

static bool is_at_transition(const lexer *in)
{
    return in->at->kind == LEXEME_NAME && lexeme_is(lexer_peek(in, 1), ":") &&
           lexeme_is(lexer_peek(in, 3), "->");
}

/* Clauses are not reserved words, so the next transition may be named like one. */
static bool accept_clause(lexer *in, const char *word)
{
    return !is_at_transition(in) && lexer_accept(in, word);
}

static void bind_parameters(body *b, const lexeme *gate_name, const port *own)
{
    uint32_t count = 0;
    if (lexer_accept(b->in, "(") && !lexer_accept(b->in, ")")) {
        const lexeme *first = b->in->at;
        do {
            const lexeme *name = lexer_expect_name(b->in, "a name for the parameter");
            for (const lexeme *other = first; other != name; other += 2)
                if (strcmp(other->text, name->text) == 0 && !lexeme_is(name, "_"))
                    spec_fail(b->spec, name->where, "two parameters are named '%s'", name->text);
            if (name_find(&b->variable_names, 0, name->text) != NO_INDEX)
                spec_fail(b->spec, name->where,
                          "'%s' is a variable of %s; give the parameter a name of its own, and "
                          "compare the two with 'when'",
                          name->text, b->name);
            if (count < own->parameters.count)
                spec_bind(b->spec, name->text, name->where, own->parameters.items[count].value);
            count++;
        } while (lexer_accept(b->in, ","));
        lexer_expect(b->in, ")");
        if (count != own->parameters.count)
            spec_fail(b->spec, gate_name->where, "'%s' has %u parameter%s, not %u", gate_name->text,
                      own->parameters.count, own->parameters.count == 1 ? "" : "s", count);
    }
}

static void read_trigger(body *b, transition *t)
{
    const lexeme *name = lexer_expect_name(b->in, "the name of a gate");
    uint32_t index = name_find(&b->port_names, 0, name->text);
    if (index == NO_INDEX)
        spec_fail(b->spec, name->where, "%s has no input or output '%s'%s", b->name, name->text,
                  name_hint(&b->port_names, 0, name->text, &b->spec->memory));
    const port *own = &b->ports.items[index];
    t->gate = own->gate;
    t->sends = own->sends;
    t->domain = t->unbounded_domain = own->domain;
    bind_parameters(b, name, own);
}

static uint32_t assigned_variable(body *b, const expression *target)
{
    const lexeme *root = expression_root(target);
    uint32_t index = name_find(&b->variable_names, 0, root->text);
    if (index == NO_INDEX)
        spec_fail(b->spec, root->where, "'%s' is not a variable of %s%s", root->text, b->name,
                  name_hint(&b->variable_names, 0, root->text, &b->spec->memory));
    return index;
}

typedef struct {
    uint32_t variable;
    symbolic value;
    bool is_whole;      /* not just a part of it has been assigned */
    bool may_lack_room; /* a list or map in it can overflow */
} pending_update;

/* When an update would be defined if lists and maps could be of any size. */
static term defined_at_any_size(spec *s, symbolic before, const expression *target,
                                const expression *e)
{
    /* The caller lowers this text again, and only that counts against the limit on size. */
    uint64_t steps_left = s->builder->steps_left;
    before.defined = TRUE_TERM;
    s->builder->ignores_capacity = true;
    term defined = spec_lower_update(s, before, target, e).defined;
    s->builder->ignores_capacity = false;
    s->builder->steps_left = steps_left;
    return defined;
}

static void add_assignment(body *b, transition *t, const pending_update *a)
{
    spec *s = b->spec;
    for (uint32_t i = 0; i < a->value.type->width; i++) {
        uint32_t index = b->first_slots.items[a->variable] + i;
        term before = system_variable(b->sys, index);
        term after = term_coerce(s->terms, a->value.parts[i], sort_of(s->terms, before));
        if (after != before)
            vec_push(b->sys->pool, &t->updates, (update){index, after});
    }
    term fits = symbolic_allowed(s->builder, a->value);
    if (a->may_lack_room)
        fits = term_and(s->terms, fits, a->value.defined);
    if (fits == TRUE_TERM)
        return;
    const char *name = qualified_name(s, b->name, b->variables.items[a->variable].name->text);
    vec_push(b->sys->pool, &t->overflows,
             (overflow){name, b->sys->transitions.count, term_not(s->terms, fits),
                        b->first_slots.items[a->variable], a->value.type->width});
}

/* An update that is not defined, such as one past the end of a list, blocks the transition. */
static void read_updates(body *b, transition *t)
{
    spec *s = b->spec;
    vec(pending_update) all = {0};
    do {
        const expression *target = expression_read_target(b->in);
        uint32_t index = assigned_variable(b, target);
        uint32_t i = 0;
        while (i < all.count && all.items[i].variable != index)
            i++;
        if (i < all.count && (all.items[i].is_whole || target->kind == SYNTAX_NAME))
            spec_fail(s, target->first->where,
                      "'%s' is assigned twice, but updates are simultaneous",
                      expression_root(target)->text);
        if (i == all.count)
            vec_push(s->pool, &all,
                     (pending_update){index, b->variables.items[index].value,
                                      .is_whole = target->kind == SYNTAX_NAME});
        lexer_expect(b->in, "=");
        pending_update *a = &all.items[i];
        const expression *e = expression_read(b->in);
        term defined = defined_at_any_size(s, a->value, target, e);
        a->value = spec_lower_update(s, a->value, target, e);
        a->may_lack_room |= a->value.defined != defined;
        t->domain = term_and(s->terms, t->domain, a->value.defined);
        t->unbounded_domain = term_and(s->terms, t->unbounded_domain, defined);
    } while (lexer_accept(b->in, ","));
    vec_each (a, &all)
        add_assignment(b, t, a);
    vec_free(s->pool, &all);
}

static uint32_t read_weight(body *b)
{
    const lexeme *given = lexer_take(b->in);
    if (given->kind != LEXEME_NUMBER || !num_is_small_int(given->number) ||
        given->number.top > MAX_WEIGHT)
        spec_fail(b->spec, given->where, "a weight is a whole number from 0 to %d", MAX_WEIGHT);
    return (uint32_t)given->number.top;
}

static void read_transition(body *b)
{
    spec *s = b->spec;
    lexer *in = b->in;
    const lexeme *name = lexer_take(in);
    reject_repeat(b, &b->parser->transition_names, b->index, name);
    transition t = {qualified_name(s, b->name, name->text),
                    name->where,
                    b->index,
                    .gate = NO_INDEX,
                    .guard = TRUE_TERM,
                    .domain = TRUE_TERM,
                    .unbounded_domain = TRUE_TERM,
                    .weight = 1};
    transition_text written = {0};
    lexer_expect(in, ":");
    t.source = location_named(b, lexer_expect_name(in, "the location that the transition leaves"));
    lexer_expect(in, "->");
    t.target = location_named(b, lexer_expect_name(in, "the location that the transition enters"));
    uint32_t scope = spec_enter_scope(s);
    const lexeme *first = in->at + 1;
    if (accept_clause(in, "on")) {
        read_trigger(b, &t);
        written.trigger = lexer_quote(in, first, in->at);
    }
    first = in->at + 1;
    if (accept_clause(in, "when")) {
        t.guard = spec_lower_condition(s, expression_read(in));
        written.guard = lexer_quote(in, first, in->at);
    }
    first = in->at + 1;
    if (accept_clause(in, "do")) {
        read_updates(b, &t);
        written.updates = lexer_quote(in, first, in->at);
    }
    if (accept_clause(in, "weight"))
        t.weight = read_weight(b);
    spec_leave_scope(s, scope);
    name_add(s->pool, &b->parser->transition_names, b->index, name->text,
             b->sys->transitions.count);
    vec_push(b->sys->pool, &b->sys->transitions, t);
    vec_push(b->sys->pool, &b->parser->file->texts, written);
}

/* ---- The body ---- */

static void read_item(body *b)
{
    lexer *in = b->in;
    const lexeme *first = in->at;
    if (first->kind == LEXEME_NAME && lexeme_is(lexer_peek(in, 1), ":")) {
        read_transition(b);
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
        location_named(b, b->initial);
    } else if (first->kind == LEXEME_NAME && lexeme_is(lexer_peek(in, 1), "->")) {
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
static void add_location_slot(body *b)
{
    problem_add_variable(&b->sys->state, term_var(b->sys->terms, SORT_INT, b->name));
    vec_push(b->sys->pool, &b->sys->initial, NO_TERM);
}

static void close_machine(body *b, const lexeme *name)
{
    transition_system *sys = b->sys;
    machine *m = &sys->machines.items[b->index];
    if (!b->initial)
        spec_fail(b->spec, name->where, "%s has no 'initial' location", b->name);
    uint32_t start = location_named(b, b->initial);
    sys->initial.items[m->slot] = term_int(sys->terms, start);
    m->slot_count = sys->state.slots.count - m->slot;
    m->location_count = sys->locations.count - m->first_location;

    const char **labels = pool_array(sys->pool, const char *, sys->locations.count);
    bool is_left = m->location_count == 1;
    for (uint32_t i = 0; i < sys->locations.count; i++)
        labels[i] = sys->locations.items[i].name;
    slot *own = &sys->state.slots.items[m->slot];
    own->kind = SLOT_ENUM;
    own->labels = labels;
    own->label_count = sys->locations.count;

    vec_each (t, &sys->transitions)
        is_left |= t->source == start || t->target == start;
    if (!is_left) {
        spelling guess = {.word = b->initial->text};
        for (uint32_t i = m->first_location; i < sys->locations.count; i++)
            if (i != start)
                spelling_consider(&guess, labels[i]);
        spec_fail(b->spec, b->initial->where, "no transition has the location '%s'%s",
                  b->initial->text, spelling_hint(&guess, &b->spec->memory));
    }
}

void parse_machine(machine_parser *p)
{
    const lexeme *name = lexer_expect_name(p->in, "the name of the machine");
    transition_system *sys = p->sys;
    body b = {p, p->spec, p->in, sys, sys->machines.count, .name = name->text};
    vec_push(sys->pool, &sys->machines,
             (machine){name->text, sys->state.slots.count, .first_location = sys->locations.count});
    add_location_slot(&b);
    uint32_t scope = spec_enter_scope(p->spec);
    lexer_expect(p->in, "{");
    while (!lexer_accept(p->in, "}"))
        if (!lexer_accept(p->in, ";"))
            read_item(&b);
    spec_leave_scope(p->spec, scope);
    close_machine(&b, name);
    vec_push(p->spec->pool, &p->variables, b.variables);
}
