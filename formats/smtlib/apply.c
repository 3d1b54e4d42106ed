/* Checks operands, and applies the functions that a script has declared or defined. */
#include "formats/smtlib/operators.h"
#include "formats/smtlib/sorts.h"
#include "terms/build.h"

/* Definitions that call each other can double in size at each step. One command may expand to this
 * many terms, and this many more for each byte that has been read. */
enum { EXPANSION_ALLOWANCE = 1 << 20, EXPANSION_PER_BYTE = 16 };

static const smtlib_symbol *symbol_of(const application *a)
{
    return symbols_at(&a->reader->names, a->head->symbol);
}

term convert_term(term_store *ts, term t, sort expected)
{
    sort s = sort_of(ts, t);
    if (s == expected)
        return t;
    if (s == SORT_BOOL && sort_is_numeric(expected)) {
        term zero = term_number(ts, expected, NUM_ZERO);
        return term_ite(ts, t, term_number(ts, expected, NUM_ONE), zero);
    }
    if (s == SORT_INT && expected == SORT_REAL)
        return term_coerce(ts, t, expected);
    if (expected == SORT_INT && kind_of(ts, t) == TERM_NUMBER &&
        num_is_int(term_number_value(ts, t)))
        return term_number(ts, SORT_INT, term_number_value(ts, t));
    return NO_TERM;
}

void require_count(const application *a, uint32_t least, uint32_t greatest)
{
    if (a->count >= least && a->count <= greatest)
        return;
    uint32_t bound = a->count < least ? least : greatest;
    const char *kind = least == greatest ? "" : a->count < least ? "at least " : "at most ";
    env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where, "'%s' takes %s%u operand%s, not %u",
                symbol_of(a)->name, kind, bound, bound == 1 ? "" : "s", a->count);
}

void fail_operand(const application *a, uint32_t i, const char *expected)
{
    smtlib_reader *r = a->reader;
    env_fail_at(r->env, FAILURE_INPUT, a->head->where,
                "expected %s as operand %u of '%s', found %s", expected, i + 1, symbol_of(a)->name,
                sort_text(r, sort_of(r->terms, a->args[i])));
}

void require_sort(const application *a, uint32_t i, sort expected)
{
    term converted = convert_term(a->reader->terms, a->args[i], expected);
    if (converted == NO_TERM)
        fail_operand(a, i, sort_text(a->reader, expected));
    a->args[i] = converted;
}

static term apply_function(const application *a, term function)
{
    term_store *ts = a->reader->terms;
    sort s = sort_of(ts, function);
    if (kind_of_sort(ts, s) != SORT_KIND_FUNCTION) {
        require_count(a, 0, 0);
        return function;
    }
    sort_info signature = *sort_describe(ts, s);
    require_count(a, signature.part_count - 1, signature.part_count - 1);
    for (uint32_t i = 0; i < a->count; i++)
        require_sort(a, i, signature.parts[i]);
    return term_apply(ts, function, a->args);
}

static term apply_macro(const application *a, const macro *m, term body)
{
    smtlib_reader *r = a->reader;
    require_count(a, m->parameter_count, m->parameter_count);
    substitution_clear(&r->expansion);
    for (uint32_t i = 0; i < a->count; i++) {
        require_sort(a, i, sort_of(r->terms, m->parameters[i]));
        substitution_bind(&r->expansion, m->parameters[i], a->args[i]);
    }
    uint32_t before = terms_count(r->terms);
    term result = substitute(&r->expansion, body);
    r->expanded += terms_count(r->terms) - before;
    if (r->expanded > EXPANSION_ALLOWANCE + EXPANSION_PER_BYTE * r->lexer.offset)
        env_fail_at(r->env, FAILURE_LIMIT, a->head->where,
                    "the definition of '%s' expands to too many terms", symbol_of(a)->name);
    return result;
}

static term apply_constructor(const application *a, const sort_family *family, uint32_t index)
{
    smtlib_reader *r = a->reader;
    const constructor *c = &family->constructors[index];
    require_count(a, c->field_count, c->field_count);
    bool is_given = a->head->as != NO_SORT && family_of_sort(r, a->head->as) == family;
    sort s = is_given ? a->head->as : infer_instance(r, family, index, a->args);
    if (s == NO_SORT)
        env_fail_at(r->env, FAILURE_INPUT, a->head->where,
                    "the sort of '%s' is ambiguous: write (as %s SORT)", c->name, c->name);
    const datatype *d = sort_describe(r->terms, s)->datatype;
    for (uint32_t i = 0; i < a->count; i++)
        require_sort(a, i, d->fields[c->first_field + i].sort);
    return term_construct(r->terms, s, index, a->args);
}

/* The number of a field or constructor, which must belong to the datatype of the one operand. */
static uint32_t member_for_operand(const application *a)
{
    smtlib_reader *r = a->reader;
    require_count(a, 1, 1);
    const sort_family *family = symbol_of(a)->detail;
    if (family_of_sort(r, sort_of(r->terms, a->args[0])) != family)
        fail_operand(a, 0, family->name);
    return symbol_of(a)->number;
}

static term apply_symbol(const application *a)
{
    term_store *ts = a->reader->terms;
    const smtlib_symbol *s = symbol_of(a);
    switch (s->kind) {
    case SYMBOL_OPERATOR:
        return apply_operator(a);
    case SYMBOL_MACRO:
        return apply_macro(a, s->detail, s->number);
    case SYMBOL_CONSTRUCTOR:
        if (!a->head->is_tester)
            return apply_constructor(a, s->detail, s->number);
        return term_is(ts, member_for_operand(a), a->args[0]);
    case SYMBOL_FIELD:
        return term_field(ts, member_for_operand(a), a->args[0]);
    case SYMBOL_SYNTAX:
        env_fail_at(a->reader->env, FAILURE_INPUT, a->head->where,
                    "expected a term, found the reserved word '%s'", s->name);
    default:
        return apply_function(a, s->number);
    }
}

term apply(const application *a)
{
    smtlib_reader *r = a->reader;
    env_charge(r->env, 4 + a->count);
    application_head head = *a->head;
    if (symbol_of(a)->overloads)
        head.symbol = choose_overload(a);
    term t = apply_symbol(&(application){r, &head, a->args, a->count});
    if (a->head->as == NO_SORT)
        return t;
    term converted = convert_term(r->terms, t, a->head->as);
    if (converted == NO_TERM)
        env_fail_at(r->env, FAILURE_INPUT, a->head->where, "'%s' is of sort %s, not %s",
                    symbol_of(a)->name, sort_text(r, sort_of(r->terms, t)),
                    sort_text(r, a->head->as));
    return converted;
}
