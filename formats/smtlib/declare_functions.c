/* The commands that introduce constants and functions. */
#include "formats/smtlib/sorts.h"
#include "terms/build.h"

typedef struct {
    smtlib_symbol symbol;
    place where;
} new_name;

static new_name read_function_name(smtlib_reader *r, arena *a)
{
    lex_next(&r->lexer);
    return (new_name){read_new_function_name(r, a), r->lexer.token.where};
}

static sort read_next_sort(smtlib_reader *r)
{
    lex_next(&r->lexer);
    return read_sort(r);
}

/* The sort of a symbol whose parameter sorts are in `operands`. */
static sort signature_of(smtlib_reader *r, sort result)
{
    if (r->operands.count == 0)
        return result;
    bool has_regex = result == SORT_REGEX;
    vec_each (parameter, &r->operands)
        has_regex |= *parameter == SORT_REGEX;
    if (has_regex)
        env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                    "unsupported sort: RegLan in a declared or recursive function");
    sort s = sort_function(r->terms, r->operands.items, r->operands.count, result);
    r->operands.count = 0;
    return s;
}

/* The symbol shares its name with the variable. */
static term add_variable(smtlib_reader *r, new_name name, symbol_kind kind, sort s)
{
    term variable = term_var(r->terms, s, name.symbol.name);
    name.symbol.kind = (uint8_t)kind;
    name.symbol.number = variable;
    name.symbol.name = term_var_name(r->terms, variable);
    reader_add_function(r, name.symbol, name.where);
    return variable;
}

void state_declare_const(smtlib_reader *r)
{
    new_name name = read_function_name(r, &r->temporary);
    sort s = read_next_sort(r);
    reader_end_command(r);
    add_variable(r, name, SYMBOL_DECLARED, s);
}

void state_declare_fun(smtlib_reader *r)
{
    new_name name = read_function_name(r, &r->temporary);
    lex_expect(&r->lexer, LEX_OPEN, "a list of sorts");
    while (lex_next(&r->lexer) != LEX_CLOSE) {
        sort parameter = read_sort(r);
        vec_push(r->pool, &r->operands, parameter);
    }
    sort s = signature_of(r, read_next_sort(r));
    reader_end_command(r);
    add_variable(r, name, SYMBOL_DECLARED, s);
}

/* Stages `((x Int) (y Real))` as locals, each a new variable. Returns them. */
static const macro *read_parameters(smtlib_reader *r, arena *a)
{
    smtlib_lexer *l = &r->lexer;
    uint32_t first = r->locals.stack.count;
    lex_expect(l, LEX_OPEN, "a list of parameters");
    while (lex_next(l) != LEX_CLOSE) {
        lex_require(l, LEX_OPEN, "a parameter, as (name Sort)");
        lex_next(l);
        smtlib_symbol *local = read_local(r, SYMBOL_TERM);
        local->number = term_var(r->terms, read_next_sort(r), NULL);
        lex_expect(l, LEX_CLOSE, "')' after the sort of a parameter");
    }
    uint32_t count = r->locals.stack.count - first;
    macro *m = arena_alloc(a, sizeof *m + count * sizeof(term));
    m->parameter_count = count;
    for (uint32_t i = 0; i < count; i++)
        m->parameters[i] = symbols_at(&r->locals, first + i)->number;
    return m;
}

static term read_body(smtlib_reader *r, sort result)
{
    reader_reveal_locals(r, 0);
    r->has_parameters = r->locals.stack.count > 0;
    lex_next(&r->lexer);
    term body = read_term_of(r, result);
    symbols_truncate(r->pool, &r->locals, 0);
    return body;
}

static void define(smtlib_reader *r, new_name name, const macro *m)
{
    name.symbol.number = read_body(r, read_next_sort(r));
    reader_end_command(r);
    name.symbol.kind = m && m->parameter_count > 0 ? SYMBOL_MACRO : SYMBOL_TERM;
    name.symbol.detail = m;
    reader_add_function(r, name.symbol, name.where);
}

void state_define_const(smtlib_reader *r)
{
    define(r, read_function_name(r, &r->data), NULL);
}

void state_define_fun(smtlib_reader *r)
{
    new_name name = read_function_name(r, &r->data);
    define(r, name, read_parameters(r, &r->data));
}

/* ---- Recursive definitions ---- */

/* A function whose heading has been read, and whose body comes later. */
typedef struct function_heading {
    term function;
    uint32_t symbol;
    sort result;
    const macro *parameters;
    smtlib_symbol *locals;
    struct function_heading *next;
} function_heading;

static function_heading *read_heading(smtlib_reader *r)
{
    new_name name = read_function_name(r, &r->temporary);
    function_heading *h = arena_array(&r->temporary, function_heading, 1);
    *h = (function_heading){.parameters = read_parameters(r, &r->temporary)};
    h->result = read_next_sort(r);
    uint32_t count = h->parameters->parameter_count;
    h->locals = arena_array(&r->temporary, smtlib_symbol, count);
    for (uint32_t i = 0; i < count; i++) {
        h->locals[i] = *symbols_at(&r->locals, i);
        vec_push(r->pool, &r->operands, sort_of(r->terms, h->locals[i].number));
    }
    symbols_truncate(r->pool, &r->locals, 0);
    h->function = add_variable(r, name, SYMBOL_RECURSIVE, signature_of(r, h->result));
    h->symbol = r->names.stack.count - 1;
    return h;
}

static void read_recursive_body(smtlib_reader *r, const function_heading *h)
{
    for (uint32_t i = 0; i < h->parameters->parameter_count; i++)
        symbols_stage(r->pool, &r->locals, h->locals[i]);
    term body = read_body(r, h->result);
    if (h->parameters->parameter_count > 0) {
        term_define(r->terms, h->function, h->parameters->parameters, body);
        return;
    }
    /* Only earlier mentions need the equation, which may die before the name does. */
    symbols_at(&r->names, h->symbol)->number = body;
    constraint equation = {.formula = term_eq(r->terms, h->function, body), .structural = true};
    vec_push(r->pool, &r->constraints, equation);
}

void state_define_fun_rec(smtlib_reader *r)
{
    read_recursive_body(r, read_heading(r));
    reader_end_command(r);
}

void state_define_funs_rec(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    function_heading *first = NULL;
    lex_expect(l, LEX_OPEN, "a list of functions");
    for (function_heading **last = &first; lex_next(l) != LEX_CLOSE; last = &(*last)->next) {
        lex_require(l, LEX_OPEN, "a function, as (name (PARAMETERS) Sort)");
        *last = read_heading(r);
        lex_expect(l, LEX_CLOSE, "')' after the sort of a function");
    }
    lex_expect(l, LEX_OPEN, "a list of bodies");
    for (const function_heading *h = first; h; h = h->next)
        read_recursive_body(r, h);
    lex_expect(l, LEX_CLOSE, "')' after the last body");
    reader_end_command(r);
}
