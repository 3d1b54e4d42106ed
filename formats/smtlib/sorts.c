/* Reading sorts, and making the instances of parametric ones. */
#include "formats/smtlib/sorts.h"

#include "formats/smtlib/literals.h"
#include "terms/arrays.h"
#include "terms/bitvectors.h"
#include "terms/print.h"

/* These bound the recursion over sorts, here and in every other layer. */
enum { MAX_SORT_DEPTH = 100, MAX_SORT_TEXT = 2000 };

static const sort_family built_in_families[] = {
    {.name = "Bool", .built_in = SORT_BOOL},    {.name = "Int", .built_in = SORT_INT},
    {.name = "Real", .built_in = SORT_REAL},    {.name = "String", .built_in = SORT_STRING},
    {.name = "RegLan", .built_in = SORT_REGEX},
};

static const sort_family bits_family = {.name = "BitVec", .kind = FAMILY_BITS};

enum { MAX_INDICES = 8 };

/* By the number of indices, less one. */
#define ARRAY_FAMILY(indices)                                                                      \
    {                                                                                              \
        .name = "Array", .kind = FAMILY_ARRAY, .arity = (indices) + 1                              \
    }
static const sort_family array_families[MAX_INDICES] = {
    ARRAY_FAMILY(1), ARRAY_FAMILY(2), ARRAY_FAMILY(3), ARRAY_FAMILY(4),
    ARRAY_FAMILY(5), ARRAY_FAMILY(6), ARRAY_FAMILY(7), ARRAY_FAMILY(8),
};

static void add_family(smtlib_reader *r, const sort_family *family)
{
    smtlib_symbol s = {.kind = SYMBOL_FAMILY, .name = family->name, .detail = family};
    s.length = (uint32_t)strlen(family->name);
    symbols_add(r->pool, &r->families, s);
}

void reader_add_sorts(smtlib_reader *r)
{
    for (size_t i = 0; i < sizeof built_in_families / sizeof *built_in_families; i++)
        add_family(r, &built_in_families[i]);
    add_family(r, &array_families[0]);
}

static _Noreturn void fail_too_large(smtlib_reader *r)
{
    env_fail_at(r->env, FAILURE_LIMIT, r->lexer.token.where,
                "a sort may be at most %d deep and %d characters long", MAX_SORT_DEPTH,
                MAX_SORT_TEXT);
}

/* ---- Reading ---- */

sort_family *read_new_family(smtlib_reader *r, family_kind kind)
{
    const char *name = read_new_name(r, &r->families, &r->data).name;
    sort_family *family = arena_array(&r->data, sort_family, 1);
    *family = (sort_family){.name = name, .kind = kind};
    add_family(r, family);
    return family;
}

uint32_t read_sort_parameters(smtlib_reader *r)
{
    lex_require(&r->lexer, LEX_OPEN, "a list of parameters");
    symbols_truncate(r->pool, &r->locals, 0);
    uint32_t count = 0;
    while (lex_next(&r->lexer) != LEX_CLOSE) {
        if (count == MAX_SORT_ARITY)
            env_fail_at(r->env, FAILURE_LIMIT, r->lexer.token.where,
                        "a sort may have at most %d parameters", MAX_SORT_ARITY);
        read_local(r, SYMBOL_PARAMETER)->number = count++;
    }
    reader_reveal_locals(r, 0);
    return count;
}

static _Noreturn void fail_unknown_sort(smtlib_reader *r)
{
    env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                "unknown or unsupported sort '%.*s'", SHOWN(r->lexer.token));
}

static const sort_family *read_family(smtlib_reader *r, bool may_be_new)
{
    const smtlib_token *token = &r->lexer.token;
    lex_require(&r->lexer, LEX_SYMBOL, "a sort");
    const smtlib_symbol *s = symbols_find(&r->families, token->bytes, token->length);
    if (s) {
        const sort_family *family = s->detail;
        r->real_numerals &= family->built_in != SORT_INT;
        return family;
    }
    if (may_be_new) {
        sort_family *family = read_new_family(r, FAMILY_DATATYPE);
        family->arity = r->locals.stack.count;
        return family;
    }
    fail_unknown_sort(r);
}

/* From the underscore on. */
static sort_pattern read_indexed_sort(smtlib_reader *r)
{
    lex_expect(&r->lexer, LEX_SYMBOL, "a sort");
    if (!lex_is(&r->lexer, "BitVec"))
        fail_unknown_sort(r);
    return (sort_pattern){.family = &bits_family, .parameter = read_width(r)};
}

static _Noreturn void fail_arity(smtlib_reader *r, const sort_family *family)
{
    env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where, "the sort '%s' takes %u argument%s",
                family->name, family->arity, family->arity == 1 ? "" : "s");
}

static sort_pattern read_sort_name(smtlib_reader *r, arena *a, bool may_be_new)
{
    const smtlib_token *token = &r->lexer.token;
    if (r->locals.stack.count > 0 && token->kind == LEX_SYMBOL) {
        const smtlib_symbol *local = symbols_find(&r->locals, token->bytes, token->length);
        if (local && local->kind == SYMBOL_PARAMETER)
            return (sort_pattern){.parameter = local->number};
    }
    const sort_family *family = read_family(r, may_be_new);
    if (family->arity == 0)
        return (sort_pattern){.family = family};
    if (!may_be_new || family->kind != FAMILY_DATATYPE || family->arity != r->locals.stack.count)
        fail_arity(r, family);
    sort_pattern *args = arena_array(a, sort_pattern, family->arity);
    for (uint32_t i = 0; i < family->arity; i++)
        args[i] = (sort_pattern){.parameter = i};
    return (sort_pattern){.family = family, .args = args};
}

static sort_pattern read_nested(smtlib_reader *r, arena *a, bool may_be_new, uint32_t depth)
{
    smtlib_lexer *l = &r->lexer;
    if (l->token.kind != LEX_OPEN)
        return read_sort_name(r, a, may_be_new);
    if (depth > MAX_SORT_DEPTH)
        fail_too_large(r);
    lex_next(l);
    if (lex_is_word(l, "_"))
        return read_indexed_sort(r);
    if (lex_is(l, "RegEx") && !symbols_find(&r->families, l->token.bytes, l->token.length)) {
        lex_skip_to_depth(l, l->depth - 1); /* Z3's (RegEx String) */
        return (sort_pattern){.family = &built_in_families[SORT_REGEX]};
    }
    const sort_family *family = read_family(r, may_be_new);
    bool is_array = family->kind == FAMILY_ARRAY;
    uint32_t most = is_array ? MAX_INDICES + 1 : family->arity;
    sort_pattern *args = arena_array(a, sort_pattern, most);
    uint32_t count = 0;
    while (lex_next(l) != LEX_CLOSE) {
        if (count == most && is_array)
            env_fail_at(r->env, FAILURE_LIMIT, l->token.where,
                        "an array may have at most %d indices", MAX_INDICES);
        if (count == most)
            fail_arity(r, family);
        args[count++] = read_nested(r, a, may_be_new, depth + 1);
    }
    if (count < family->arity)
        fail_arity(r, family);
    if (is_array)
        family = &array_families[count - 2];
    return (sort_pattern){.family = family, .args = args};
}

sort_pattern read_sort_pattern(smtlib_reader *r, arena *a, bool may_be_new)
{
    return read_nested(r, a, may_be_new, 0);
}

/* ---- Instances ---- */

static sort instantiate(smtlib_reader *r, const sort_instance *instance, uint32_t depth);

static sort fill_in(smtlib_reader *r, sort_pattern pattern, const sort *args, uint32_t depth)
{
    if (!pattern.family)
        return args[pattern.parameter];
    if (pattern.family->kind == FAMILY_BUILT_IN)
        return pattern.family->built_in;
    if (pattern.family->kind == FAMILY_BITS)
        return sort_bits(r->terms, pattern.parameter);
    if (depth > MAX_SORT_DEPTH)
        fail_too_large(r);
    sort_instance instance = {.family = pattern.family};
    for (uint32_t i = 0; i < pattern.family->arity; i++)
        instance.args[i] = fill_in(r, pattern.args[i], args, depth + 1);
    return instantiate(r, &instance, depth + 1);
}

/* The instance as it is written. */
static const char *instance_name(smtlib_reader *r, const sort_instance *instance)
{
    text *name = &r->scratch;
    uint32_t arity = instance->family->arity;
    name->length = 0;
    text_add(name, arity ? "(" : "");
    smtlib_write_symbol(name, instance->family->name);
    for (uint32_t i = 0; i < arity; i++) {
        text_add_char(name, ' ');
        smtlib_write_sort(name, r->terms, instance->args[i]);
    }
    text_add(name, arity ? ")" : "");
    if (arity && name->length > MAX_SORT_TEXT)
        fail_too_large(r);
    return text_string(name);
}

static sort declare_instance(smtlib_reader *r, const sort_instance *instance, sort_kind kind,
                             const char *name)
{
    sort s = sort_declare(r->terms, kind, name);
    vec_extend(r->pool, &r->origins, (size_t)s + 1);
    r->origins.items[s] = instance;
    return s;
}

/* Several indices become the fields of one datatype, named by their sorts as written. */
static sort index_sort(smtlib_reader *r, const sort_instance *array)
{
    static const char *const positions[MAX_INDICES] = {"1", "2", "3", "4", "5", "6", "7", "8"};
    uint32_t count = array->family->arity - 1;
    if (count == 1)
        return array->args[0];
    datatype_field fields[MAX_INDICES];
    r->scratch.length = 0;
    for (uint32_t i = 0; i < count; i++) {
        fields[i] = (datatype_field){positions[i], array->args[i]};
        text_add(&r->scratch, i > 0 ? " " : "");
        smtlib_write_sort(&r->scratch, r->terms, array->args[i]);
    }
    sort s = declare_instance(r, array, SORT_KIND_DATATYPE, text_string(&r->scratch));
    datatype list = {.constructor_count = 1,
                     .field_count = count,
                     .constructors = &(constructor){.name = "indices", .field_count = count},
                     .fields = fields,
                     .is_index_list = true};
    if (!datatypes_define(r->terms, &s, &list, 1))
        env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                    "a datatype cannot be recursive through an array");
    return s;
}

static sort make_sort(smtlib_reader *r, const sort_instance *instance, uint32_t depth)
{
    const sort_family *family = instance->family;
    if (family->kind == FAMILY_ALIAS)
        return fill_in(r, family->alias, instance->args, depth);
    for (uint32_t i = 0; i < family->arity; i++)
        if (instance->args[i] == SORT_REGEX)
            env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                        "unsupported sort: '%s' of RegLan", family->name);
    const char *name = instance_name(r, instance);
    if (family->kind == FAMILY_ARRAY)
        return sort_array(r->terms, index_sort(r, instance), instance->args[family->arity - 1]);

    bool is_datatype = family->kind == FAMILY_DATATYPE;
    sort s =
        declare_instance(r, instance, is_datatype ? SORT_KIND_DATATYPE : SORT_KIND_DECLARED, name);
    if (is_datatype)
        vec_push(r->pool, &r->unfinished, s);
    return s;
}

static sort instantiate(smtlib_reader *r, const sort_instance *instance, uint32_t depth)
{
    const smtlib_symbol *known =
        symbols_find(&r->instances, (const char *)instance, sizeof *instance);
    if (known)
        return known->number;
    env_charge(r->env, sizeof *instance);
    const sort_instance *kept = arena_copy(&r->data, instance, sizeof *instance);
    smtlib_symbol s = {.kind = SYMBOL_INSTANCE, .name = (const char *)kept, .length = sizeof *kept};
    s.number = make_sort(r, kept, depth);
    symbols_add(r->pool, &r->instances, s);
    return s.number;
}

static datatype datatype_body(smtlib_reader *r, const sort_instance *instance)
{
    const sort_family *family = instance->family;
    datatype_field *fields = arena_array(&r->temporary, datatype_field, family->field_count);
    for (uint32_t i = 0; i < family->field_count; i++) {
        fields[i].name = family->fields[i].name;
        fields[i].sort = fill_in(r, family->fields[i].pattern, instance->args, 0);
        if (fields[i].sort == SORT_REGEX)
            env_fail_at(r->env, FAILURE_UNSUPPORTED, r->lexer.token.where,
                        "unsupported sort: the field '%s' is a RegLan", fields[i].name);
    }
    return (datatype){.constructor_count = family->constructor_count,
                      .field_count = family->field_count,
                      .constructors = family->constructors,
                      .fields = fields};
}

/* Defines the new datatypes together with all that their fields bring in. */
static void finish_datatypes(smtlib_reader *r)
{
    enum { MAX_DATATYPES_AT_ONCE = 10000 };
    if (r->unfinished.count == 0)
        return;
    vec(datatype) bodies = {0};
    while (bodies.count < r->unfinished.count) {
        if (bodies.count == MAX_DATATYPES_AT_ONCE)
            fail_too_large(r);
        datatype body = datatype_body(r, r->origins.items[r->unfinished.items[bodies.count]]);
        vec_push(r->pool, &bodies, body);
    }
    bool inhabited = datatypes_define(r->terms, r->unfinished.items, bodies.items, bodies.count);
    vec_free(r->pool, &bodies);
    if (!inhabited)
        env_fail_at(r->env, FAILURE_INPUT, r->lexer.token.where,
                    "the datatype %s, or one that it uses, has no finite value",
                    sort_text(r, r->unfinished.items[0]));
    r->unfinished.count = 0;
}

sort sort_instantiate(smtlib_reader *r, const sort_instance *instance)
{
    sort s = instantiate(r, instance, 0);
    finish_datatypes(r);
    return s;
}

sort read_sort(smtlib_reader *r)
{
    static const sort no_args[MAX_SORT_ARITY];
    sort s = fill_in(r, read_sort_pattern(r, &r->temporary, false), no_args, 0);
    finish_datatypes(r);
    return s;
}

const sort_family *family_of_sort(const smtlib_reader *r, sort s)
{
    sort_kind kind = kind_of_sort(r->terms, s);
    if ((kind != SORT_KIND_DECLARED && kind != SORT_KIND_DATATYPE) || s >= r->origins.count)
        return NULL;
    return r->origins.items[s] ? r->origins.items[s]->family : NULL;
}

/* Learns the parameters that make a pattern equal to a sort. Mismatches show later, as operands of
 * the wrong sort. A Real overrules an Int, which can be converted. */
static void match_pattern(const smtlib_reader *r, sort_pattern pattern, sort s, sort *args)
{
    if (!pattern.family) {
        sort *arg = &args[pattern.parameter];
        if (*arg == NO_SORT || (*arg == SORT_INT && s == SORT_REAL))
            *arg = s;
        return;
    }
    const sort *parts = NULL;
    if (pattern.family->kind == FAMILY_ARRAY && kind_of_sort(r->terms, s) == SORT_KIND_ARRAY) {
        parts = pattern.family->arity == 2 ? sort_describe(r->terms, s)->parts : NULL;
        s = sort_describe(r->terms, s)->parts[0]; /* a list of indices has the array's origin */
    }
    if (!parts && pattern.family == family_of_sort(r, s))
        parts = r->origins.items[s]->args;
    for (uint32_t i = 0; parts && i < pattern.family->arity; i++)
        match_pattern(r, pattern.args[i], parts[i], args);
}

/* As in Z3, `nil` needs no `as` while there is only one kind of list. */
static sort only_instance(const smtlib_reader *r, const sort_family *family)
{
    sort found = NO_SORT;
    env_charge(r->env, r->instances.stack.count);
    vec_each (s, &r->instances.stack) {
        if (((const sort_instance *)(const void *)s->name)->family != family)
            continue;
        if (found != NO_SORT)
            return NO_SORT;
        found = s->number;
    }
    return found;
}

sort infer_instance(smtlib_reader *r, const sort_family *family, uint32_t constructor_index,
                    const term *args)
{
    sort_instance instance = {.family = family};
    for (uint32_t i = 0; i < family->arity; i++)
        instance.args[i] = NO_SORT;
    const constructor *c = &family->constructors[constructor_index];
    for (uint32_t i = 0; family->arity > 0 && i < c->field_count; i++)
        match_pattern(r, family->fields[c->first_field + i].pattern, sort_of(r->terms, args[i]),
                      instance.args);
    for (uint32_t i = 0; i < family->arity; i++)
        if (instance.args[i] == NO_SORT)
            return only_instance(r, family);
    return sort_instantiate(r, &instance);
}

const char *sort_text(smtlib_reader *r, sort s)
{
    r->scratch.length = 0;
    smtlib_write_sort(&r->scratch, r->terms, s);
    return arena_string(&r->temporary, r->scratch.bytes, r->scratch.length);
}
