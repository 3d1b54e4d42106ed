/* An instance of a machine, such as `left: Buffer(2, put = send)`. Its arguments give values to the
 * machine's constants, by position or by name, and other names to its gates.
 */
#include "formats/machines/body.h"

#include "formats/sonde/lower.h"
#include "terms/build.h"

enum { MAX_ARGUMENTS = 1000 };

typedef struct instance_argument {
    const lexeme *name; /* null if it goes by position */
    const expression *value;
    bool is_used;
} instance_argument;

static instance_argument *argument_named(const machine_instance *instance, const char *name)
{
    for (uint32_t i = 0; i < instance->argument_count; i++) {
        instance_argument *given = &instance->arguments[i];
        if (given->name && strcmp(given->name->text, name) == 0)
            return given;
    }
    return NULL;
}

static void read_instance_arguments(machine_instance *made)
{
    spec *s = made->home;
    vec(instance_argument) all = {0};
    while (!lexeme_is(s->in.at, ")")) {
        instance_argument given = {0};
        place where = s->in.at->where;
        if (lexeme_is(lexer_peek(&s->in, 1), ":"))
            spec_fail(s, where, "write '%s = ...', with '=' in place of ':'", s->in.at->text);
        if (lexeme_is(lexer_peek(&s->in, 1), "=")) {
            given.name = lexer_expect_name(&s->in, "the name of a constant or gate");
            lexer_take(&s->in);
            if (argument_named(made, given.name->text))
                spec_fail(s, where, "'%s' is given twice", given.name->text);
        } else if (all.count > 0 && vec_last(&all).name) {
            spec_fail(s, where, "values without a name go before those with one");
        }
        if (all.count == MAX_ARGUMENTS)
            spec_fail(s, where, "an instance has at most %d arguments", MAX_ARGUMENTS);
        given.value = expression_read(&s->in);
        vec_push(s->pool, &all, given);
        made->arguments = all.items;
        made->argument_count = all.count;
        if (!lexer_accept(&s->in, ","))
            break;
    }
    lexer_expect(&s->in, ")");
}

machine_instance parse_instance(spec *home)
{
    machine_instance made = {.home = home};
    made.name = made.of = lexer_expect_name(&home->in, "the name of a machine");
    if (lexer_accept(&home->in, ":"))
        made.of = lexer_expect_name(&home->in, "the name of a machine");
    if (lexer_accept(&home->in, "("))
        read_instance_arguments(&made);
    return made;
}

bool machine_needs_arguments(const lexeme *name)
{
    uint32_t depth = 0;
    bool has_default = true;
    for (const lexeme *t = name + 1; depth > 0 || (t == name + 1 && lexeme_is(t, "(")); t++) {
        bool opens = lexeme_is(t, "(") || lexeme_is(t, "[") || lexeme_is(t, "{");
        bool closes = lexeme_is(t, ")") || lexeme_is(t, "]") || lexeme_is(t, "}");
        if (t->kind == LEXEME_END || (depth == 1 && !has_default && (closes || lexeme_is(t, ","))))
            return t->kind != LEXEME_END;
        if (depth == 1 && lexeme_is(t, "="))
            has_default = true;
        if (depth == 1 && t->kind == LEXEME_NAME && (t == name + 2 || lexeme_is(t - 1, ",")))
            has_default = false;
        depth += (uint32_t)opens - (uint32_t)closes;
    }
    return false;
}

/* An argument sees the names of the system's file, and none of the machine's constants. */
static symbolic lower_argument(machine_body *b, uint32_t scope, const expression *e)
{
    meaning_span unseen = b->spec->unseen;
    b->spec->unseen = (meaning_span){scope, spec_enter_scope(b->spec)};
    symbolic v = spec_lower(b->instance->home, e);
    b->spec->unseen = unseen;
    return v;
}

static void bind_constant(machine_body *b, uint32_t scope, uint32_t position)
{
    spec *s = b->spec;
    const machine_instance *instance = b->instance;
    const lexeme *name = lexer_expect_name(b->in, "the name of a constant");
    body_reject_repeat(b, &b->constant_names, name);
    const data_type *type = lexer_accept(b->in, ":") ? spec_read_type(s) : NULL;
    const expression *e = lexer_accept(b->in, "=") ? expression_read(b->in) : NULL;
    instance_argument *given = argument_named(instance, name->text);
    if (position < instance->argument_count && !instance->arguments[position].name) {
        if (given)
            spec_fail(s, given->name->where, "'%s' is given twice", name->text);
        given = &instance->arguments[position];
    }
    if (!given && !e)
        spec_fail(s, instance->of->where,
                  "%s needs a value for '%s', as in 'system S = first: %s(%s = ...)'",
                  instance->of->text, name->text, instance->of->text, name->text);
    if (given) {
        given->is_used = true;
        e = given->value;
    }
    symbolic v = given ? lower_argument(b, scope, e) : spec_lower(s, e);
    if (type)
        v = symbolic_fit(s->builder, v, type, e->first->where);
    term is_allowed = type ? symbolic_allowed(s->builder, v) : TRUE_TERM;
    if (!model_holds(b->parser->constants, term_and(s->terms, v.defined, is_allowed)))
        spec_fail(s, e->first->where,
                  type ? "the type of '%s' does not allow this value" : "this gives '%s' no value",
                  name->text);
    name_add(s->pool, &b->constant_names, 0, name->text, position);
    spec_bind(s, name->text, name->where, v);
}

void instance_bind_constants(machine_body *b)
{
    if (!lexer_accept(b->in, "("))
        return;
    b->has_later_syntax = true;
    uint32_t scope = spec_enter_scope(b->spec);
    for (uint32_t position = 0; !lexeme_is(b->in->at, ")"); position++) {
        bind_constant(b, scope, position);
        if (!lexer_accept(b->in, ","))
            break;
    }
    lexer_expect(b->in, ")");
}

const lexeme *instance_gate_name(machine_body *b, const lexeme *declared)
{
    instance_argument *given = argument_named(b->instance, declared->text);
    if (!given || given->is_used)
        return declared;
    if (given->value->kind != SYNTAX_NAME)
        spec_fail(b->spec, given->value->first->where,
                  "'%s' is a gate, so expected its name in the system", declared->text);
    given->is_used = true;
    return given->value->token;
}

void instance_refuse_unused(machine_body *b)
{
    const machine_instance *instance = b->instance;
    arena *memory = &b->spec->memory;
    for (uint32_t i = 0; i < instance->argument_count; i++) {
        const instance_argument *given = &instance->arguments[i];
        if (given->is_used)
            continue;
        if (!given->name)
            spec_fail(b->spec, given->value->first->where,
                      "%s has %u constant%s, so this is one too many", instance->of->text, i,
                      i == 1 ? "" : "s");
        const char *hint = name_hint(&b->constant_names, 0, given->name->text, memory);
        spec_fail(b->spec, given->name->where, "%s has no gate '%s', and takes no such constant%s",
                  instance->of->text, given->name->text,
                  *hint ? hint : name_hint(&b->port_names, 0, given->name->text, memory));
    }
}
