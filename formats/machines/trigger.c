/* What follows `on`: a gate, and for each parameter a name, a value that it must have, or `_`.
 *
 * Only a bare name can be either. In release 0.1.0 it always named the parameter, even if that hid
 * a label or constant. So where that release could have read the gate, a name that the transition
 * goes on to use keeps this meaning, and any other gets a warning with its new one.
 */
#include "formats/machines/body.h"

#include "formats/sonde/lower.h"
#include "terms/build.h"

typedef struct {
    const expression *value;
    const lexeme *name; /* if it is nothing but that; otherwise null */
} gate_argument;

typedef struct {
    machine_body *body;
    const machine_port *port;
    vec(gate_argument) arguments;
    bool has_later_syntax;
} trigger;

static bool is_named_between(const lexeme *first, const lexeme *end, const lexeme *name)
{
    for (const lexeme *t = first; t != end; t++)
        if (t != name && t->kind == LEXEME_NAME && strcmp(t->text, name->text) == 0 &&
            !lexeme_is(t - 1, "."))
            return true;
    return false;
}

static bool is_used(const trigger *g, const lexeme *name)
{
    return is_named_between(g->arguments.items[0].value->first, body_transition_end(g->body), name);
}

static bool is_plain_number(const data_type *type)
{
    return type->kind == TYPE_INT || type->kind == TYPE_DECIMAL || type->kind == TYPE_REAL;
}

/* Whether the label or constant is of a type that the parameter could equal. */
static bool could_equal(const meaning *known, symbolic parameter)
{
    const data_type *wanted = symbolic_contents(parameter).type;
    const data_type *found = symbolic_contents(known->value).type;
    if (wanted->kind == TYPE_UNION || found->kind == TYPE_NOTHING)
        return true;
    if (wanted->kind == TYPE_ENUM && (known->kind == MEANING_LABEL || found->kind == TYPE_LABEL))
        return type_find(wanted, found->kind == TYPE_LABEL ? found->name : known->name) <
               wanted->count;
    return found->kind == wanted->kind || (is_plain_number(found) && is_plain_number(wanted));
}

static void warn_of_misspelt_label(const trigger *g, const lexeme *name,
                                   const named_value *parameter)
{
    const data_type *type = symbolic_contents(parameter->value).type;
    if (type->kind != TYPE_ENUM || strcmp(name->text, parameter->name->text) == 0)
        return;
    spelling guess = {.word = name->text};
    for (uint32_t i = 0; i < type->count; i++)
        spelling_consider(&guess, type->names[i]);
    if (spelling_is_slip(&guess) && !is_used(g, name))
        parser_warn(
            g->body->parser, name->where,
            builder_format(g->body->spec->builder,
                           "'%s' is no label, so it stands for any value; did you mean '%s'?",
                           name->text, guess.best));
}

/* Whether a bare name is a value to compare the parameter with. */
static bool names_value(const trigger *g, const lexeme *name, const named_value *parameter)
{
    machine_body *b = g->body;
    bool is_as_declared = strcmp(name->text, parameter->name->text) == 0;
    if (name_find(&b->variable_names, 0, name->text) != NO_INDEX) {
        if (is_as_declared && !g->port->sends)
            spec_fail(b->spec, name->where,
                      "'%s' is a variable of %s; give the parameter a name of its own, or write "
                      "'(%s)' if the two must be equal",
                      name->text, b->name, name->text);
        b->has_later_syntax = true;
        return true;
    }
    if (name_find(&b->constant_names, 0, name->text) != NO_INDEX)
        return true;
    const meaning *known = spec_find(b->spec, name->text);
    if (!known || known->kind == MEANING_TYPE) {
        warn_of_misspelt_label(g, name, parameter);
        return false;
    }
    if (!could_equal(known, parameter->value))
        return g->has_later_syntax && !is_as_declared && !is_used(g, name);
    if (g->has_later_syntax)
        return true;
    if (is_as_declared || is_used(g, name)) {
        parser_warn(b->parser, name->where,
                    builder_format(b->spec->builder,
                                   "'%s' names the parameter here, and hides the %s of line %u; "
                                   "rename it, or write '(%s)' if the two must be equal",
                                   name->text, known->kind == MEANING_LABEL ? "label" : "constant",
                                   known->where.line, name->text));
        return false;
    }
    vec_push(b->spec->pool, &b->compared, name);
    return true;
}

void body_warn_of_changed_names(machine_body *b)
{
    for (uint32_t i = 0; i < b->compared.count && !b->has_later_syntax; i++) {
        const lexeme *name = b->compared.items[i];
        parser_warn(
            b->parser, name->where,
            builder_format(b->spec->builder,
                           "the parameter must equal '%s', where sonde 0.1.0 took any value; "
                           "write '(%s)' if it must, or '_' for any value",
                           name->text, name->text));
    }
}

static term lower_equality(spec *s, const named_value *parameter, const expression *e)
{
    symbolic wanted = spec_lower(s, e);
    term holds = symbolic_compare(s->builder, "==", parameter->value, wanted, e->first->where);
    const char *words =
        builder_format(s->builder, "%s == %s", parameter->name->text, expression_words(&s->in, e));
    spec_note_comparison(s, holds, words, symbolic_contents(wanted).type->kind == TYPE_BOOL);
    return holds;
}

/* The names come first, so that a value may use any of them: `on pair(n + 1, n)`. */
static term match_arguments(const trigger *g)
{
    spec *s = g->body->spec;
    const named_value *parameters = g->port->parameters.items;
    uint32_t count = g->arguments.count;
    bool *is_value = arena_array(&s->memory, bool, count);
    for (uint32_t i = 0; i < count; i++) {
        const lexeme *name = g->arguments.items[i].name;
        is_value[i] = !name || (!lexeme_is(name, "_") && names_value(g, name, &parameters[i]));
    }
    for (uint32_t i = 0; i < count; i++) {
        const lexeme *name = g->arguments.items[i].name;
        if (is_value[i])
            continue;
        for (uint32_t j = 0; j < i && !lexeme_is(name, "_"); j++)
            if (!is_value[j] && strcmp(g->arguments.items[j].name->text, name->text) == 0)
                spec_fail(s, name->where, "two parameters are named '%s'", name->text);
        spec_bind(s, name->text, name->where, parameters[i].value);
    }
    term all = TRUE_TERM;
    for (uint32_t i = 0; i < count; i++)
        if (is_value[i])
            all = term_and(s->terms, all,
                           lower_equality(s, &parameters[i], g->arguments.items[i].value));
    return all;
}

/* Release 0.1.0 refused `on pair(ok, ok)`. */
static bool repeats_name(const trigger *g, const lexeme *name)
{
    vec_each (earlier, &g->arguments)
        if (earlier->name && strcmp(earlier->name->text, name->text) == 0)
            return !lexeme_is(name, "_");
    return false;
}

void body_read_trigger(machine_body *b, transition *t)
{
    spec *s = b->spec;
    const lexeme *name = lexer_expect_name(b->in, "the name of a gate");
    uint32_t index = name_find(&b->port_names, 0, name->text);
    if (index == NO_INDEX)
        spec_fail(s, name->where, "%s has no input or output '%s'%s", b->name, name->text,
                  name_hint(&b->port_names, 0, name->text, &s->memory));
    trigger g = {b, .port = &b->ports.items[index]};
    t->gate = g.port->gate;
    t->sends = g.port->sends;
    t->domain = t->unbounded_domain = g.port->domain;
    if (!lexer_accept(b->in, "(") || lexer_accept(b->in, ")"))
        return;
    do {
        const lexeme *first = b->in->at;
        const expression *e = expression_read(b->in);
        bool is_bare = first->kind == LEXEME_NAME && b->in->at == first + 1;
        g.has_later_syntax |= !is_bare || repeats_name(&g, first);
        vec_push(s->pool, &g.arguments, (gate_argument){e, is_bare ? first : NULL});
    } while (lexer_accept(b->in, ","));
    lexer_expect(b->in, ")");
    uint32_t count = g.port->parameters.count;
    if (g.arguments.count != count)
        spec_fail(s, name->where, "'%s' has %u parameter%s, not %u", name->text, count,
                  count == 1 ? "" : "s", g.arguments.count);
    b->has_later_syntax |= g.has_later_syntax;
    t->guard = match_arguments(&g);
    vec_free(s->pool, &g.arguments);
}
