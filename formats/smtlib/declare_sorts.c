/* The commands that introduce sorts. */
#include "formats/smtlib/sorts.h"

void state_declare_sort(smtlib_reader *r)
{
    lex_next(&r->lexer);
    sort_family *family = read_new_family(r, FAMILY_DECLARED);
    if (lex_next(&r->lexer) == LEX_CLOSE)
        return;
    family->arity = (uint32_t)lex_numeral(&r->lexer, MAX_SORT_ARITY);
    reader_end_command(r);
}

void state_define_sort(smtlib_reader *r)
{
    lex_next(&r->lexer);
    smtlib_symbol name = read_new_name(r, &r->families, &r->data);
    sort_family family = {.name = name.name, .kind = FAMILY_ALIAS};
    lex_next(&r->lexer);
    family.arity = read_sort_parameters(r);
    lex_next(&r->lexer);
    family.alias = read_sort_pattern(r, &r->data, false);
    reader_end_command(r);
    name.kind = SYMBOL_FAMILY;
    name.detail = arena_copy(&r->data, &family, sizeof family);
    symbols_add(r->pool, &r->families, name);
}

/* ---- Datatypes ---- */

typedef struct {
    sort_family *family;
    bool old_form;
    vec(constructor) constructors;
    vec(field_pattern) fields;
} datatype_draft;

/* Adds the current token as a constructor or field, and returns its name. */
static const char *read_member(smtlib_reader *r, symbol_kind kind, const sort_family *family,
                               uint32_t number)
{
    smtlib_symbol s = read_new_function_name(r, &r->data);
    s.kind = (uint8_t)kind;
    s.detail = family;
    s.number = number;
    reader_add_function(r, s, r->lexer.token.where);
    return s.name;
}

static void read_field(smtlib_reader *r, datatype_draft *draft)
{
    smtlib_lexer *l = &r->lexer;
    lex_require(l, LEX_OPEN, "a field, as (name Sort)");
    lex_next(l);
    const char *name = read_member(r, SYMBOL_FIELD, draft->family, draft->fields.count);
    lex_next(l);
    sort_pattern pattern = read_sort_pattern(r, &r->data, draft->old_form);
    vec_push(r->pool, &draft->fields, (field_pattern){name, pattern});
    lex_expect(l, LEX_CLOSE, "')' after the sort of a field");
}

static void read_constructor(smtlib_reader *r, datatype_draft *draft)
{
    smtlib_lexer *l = &r->lexer;
    bool has_list = l->token.kind == LEX_OPEN;
    if (has_list)
        lex_next(l);
    const char *name = read_member(r, SYMBOL_CONSTRUCTOR, draft->family, draft->constructors.count);
    constructor c = {.name = name, .first_field = draft->fields.count};
    for (; has_list && lex_next(l) != LEX_CLOSE; c.field_count++)
        read_field(r, draft);
    vec_push(r->pool, &draft->constructors, c);
}

/* From the first constructor to the parenthesis after the last. */
static void read_constructors(smtlib_reader *r, sort_family *family, bool old_form)
{
    datatype_draft draft = {.family = family, .old_form = old_form};
    do
        read_constructor(r, &draft);
    while (lex_next(&r->lexer) != LEX_CLOSE);
    family->constructor_count = draft.constructors.count;
    family->constructors = arena_copy(&r->data, draft.constructors.items,
                                      draft.constructors.count * sizeof(constructor));
    family->field_count = draft.fields.count;
    if (draft.fields.count > 0)
        family->fields =
            arena_copy(&r->data, draft.fields.items, draft.fields.count * sizeof(field_pattern));
    vec_free(r->pool, &draft.constructors);
    vec_free(r->pool, &draft.fields);
}

/* `(CONSTRUCTORS)` or `(par (PARAMETERS) (CONSTRUCTORS))` */
static void read_datatype(smtlib_reader *r, sort_family *family, bool arity_is_known)
{
    smtlib_lexer *l = &r->lexer;
    lex_require(l, LEX_OPEN, "a list of constructors");
    symbols_truncate(r->pool, &r->locals, 0);
    bool has_parameters = lex_next(l) == LEX_SYMBOL && lex_is_word(l, "par");
    uint32_t arity = 0;
    if (has_parameters) {
        lex_next(l);
        arity = read_sort_parameters(r);
        lex_expect(l, LEX_OPEN, "a list of constructors");
        lex_next(l);
    }
    if (arity_is_known && arity != family->arity)
        env_fail_at(r->env, FAILURE_INPUT, l->token.where,
                    "'%s' was announced with %u parameters, but has %u", family->name,
                    family->arity, arity);
    family->arity = arity;
    read_constructors(r, family, false);
    if (has_parameters)
        lex_expect(l, LEX_CLOSE, "')' after the constructors");
}

static sort_family *family_at(const smtlib_reader *r, uint32_t index)
{
    return (sort_family *)symbols_at(&r->families, index)->detail;
}

/* Makes the sorts that have no parameters, so that faults in them show at once. */
static void finish_command(smtlib_reader *r)
{
    reader_end_command(r);
    symbols_truncate(r->pool, &r->locals, 0);
    for (uint32_t i = r->command.families; i < r->families.stack.count; i++)
        if (family_at(r, i)->constructor_count == 0)
            env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                        "unknown or unsupported sort '%s'", family_at(r, i)->name);
    for (uint32_t i = r->command.families; i < r->families.stack.count; i++)
        if (family_at(r, i)->arity == 0)
            sort_instantiate(r, &(sort_instance){.family = family_at(r, i)});
}

void state_declare_datatype(smtlib_reader *r)
{
    lex_next(&r->lexer);
    sort_family *family = read_new_family(r, FAMILY_DATATYPE);
    lex_next(&r->lexer);
    read_datatype(r, family, false);
    finish_command(r);
}

/* `((List 1) (Tree 0)) (DATATYPE DATATYPE)`, from the second parenthesis on. */
static void read_announced_datatypes(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    do {
        lex_require(l, LEX_OPEN, "a name and its number of parameters");
        lex_next(l);
        sort_family *family = read_new_family(r, FAMILY_DATATYPE);
        lex_next(l);
        family->arity = (uint32_t)lex_numeral(l, MAX_SORT_ARITY);
        lex_expect(l, LEX_CLOSE, "')' after the number of parameters");
    } while (lex_next(l) != LEX_CLOSE);

    lex_expect(l, LEX_OPEN, "a list of datatypes");
    for (uint32_t i = r->command.families; i < r->families.stack.count; i++) {
        lex_next(l);
        read_datatype(r, family_at(r, i), true);
    }
    lex_expect(l, LEX_CLOSE, "')' after the last datatype");
}

/* The datatype that the current token names: a new one, or one that a field has mentioned. */
static sort_family *read_old_name(smtlib_reader *r)
{
    const smtlib_token *token = &r->lexer.token;
    const smtlib_symbol *s = symbols_find(&r->families, token->bytes, token->length);
    sort_family *family = s ? (sort_family *)s->detail : NULL;
    if (family && family->kind == FAMILY_DATATYPE && family->constructor_count == 0)
        return family;
    family = read_new_family(r, FAMILY_DATATYPE);
    family->arity = r->locals.stack.count;
    return family;
}

/* Before version 2.6: `(A B) ((NAME CONSTRUCTORS) ...)`, from the first parameter on. */
static void read_old_datatypes(smtlib_reader *r)
{
    smtlib_lexer *l = &r->lexer;
    for (uint32_t count = 0; l->token.kind != LEX_CLOSE; lex_next(l)) {
        if (count == MAX_SORT_ARITY)
            lex_unexpected(l, "no more parameters");
        read_local(r, SYMBOL_PARAMETER)->number = count++;
    }
    reader_reveal_locals(r, 0);
    lex_expect(l, LEX_OPEN, "a list of datatypes");
    while (lex_next(l) != LEX_CLOSE) {
        lex_require(l, LEX_OPEN, "a datatype");
        lex_expect(l, LEX_SYMBOL, "the name of a datatype");
        sort_family *family = read_old_name(r);
        lex_next(l);
        read_constructors(r, family, true);
    }
}

void state_declare_datatypes(smtlib_reader *r)
{
    lex_expect(&r->lexer, LEX_OPEN, "a list of sorts");
    if (lex_next(&r->lexer) == LEX_OPEN)
        read_announced_datatypes(r);
    else
        read_old_datatypes(r);
    finish_command(r);
}
