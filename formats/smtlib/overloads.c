/* One name may stand for several functions, which the sorts of their operands or an `as` tell
 * apart. They are the newest symbol of that name and those that it overloads in turn. */
#include "formats/smtlib/operators.h"
#include "formats/smtlib/sorts.h"

typedef struct {
    const sort *parameters; /* valid until the next sort is made */
    uint32_t count;
    sort result;
} signature;

/* Of a symbol that is declared, defined or a label. */
static signature signature_of(smtlib_reader *r, const smtlib_symbol *s)
{
    sort own = sort_of(r->terms, s->number);
    if (s->kind == SYMBOL_MACRO) {
        const macro *m = s->detail;
        sort *parameters = arena_array(&r->temporary, sort, m->parameter_count);
        for (uint32_t i = 0; i < m->parameter_count; i++)
            parameters[i] = sort_of(r->terms, m->parameters[i]);
        return (signature){parameters, m->parameter_count, own};
    }
    if (kind_of_sort(r->terms, own) != SORT_KIND_FUNCTION)
        return (signature){.result = own};
    const sort_info *info = sort_describe(r->terms, own);
    return (signature){info->parts, info->part_count - 1, sort_result(r->terms, own)};
}

static bool is_member(const smtlib_symbol *s)
{
    return s->kind == SYMBOL_CONSTRUCTOR || s->kind == SYMBOL_FIELD;
}

/* ---- Adding ---- */

/* A member's sorts are not known while its datatype is read. If they turn out to be those of
 * another function, each use is ambiguous. */
static bool is_repeated(smtlib_reader *r, const smtlib_symbol *old, const smtlib_symbol *fresh)
{
    if (old->kind == SYMBOL_OPERATOR)
        return false;
    if (is_member(old) || is_member(fresh))
        return old->kind == fresh->kind && old->detail == fresh->detail;
    signature a = signature_of(r, old);
    signature b = signature_of(r, fresh);
    return a.count == b.count && a.result == b.result &&
           (a.count == 0 || memcmp(a.parameters, b.parameters, a.count * sizeof(sort)) == 0);
}

void reader_add_function(smtlib_reader *r, smtlib_symbol s, place where)
{
    const smtlib_symbol *old = symbols_find(&r->names, s.name, s.length);
    s.overloads = old && old->kind != SYMBOL_SYNTAX && !reader_is_lingering(r, old);
    for (; s.overloads && old; old = symbols_overloaded(&r->names, old)) {
        env_charge(r->env, 4);
        if (is_repeated(r, old, &s))
            env_fail_at(r->env, FAILURE_INPUT, where, "'%s' is already defined", s.name);
        if (r->names_are_text && old->kind == SYMBOL_DECLARED && s.kind == SYMBOL_DECLARED)
            env_fail_at(r->env, FAILURE_INPUT, where,
                        "'%s' is declared twice, and a row cannot hold both; rename one", s.name);
    }
    symbols_add(r->pool, &r->names, s);
}

/* ---- Choosing ---- */

/* From worst to best. A built-in operator checks its own operands, once it has been chosen. */
typedef enum { FIT_NONE, FIT_BOOL_AS_NUMBER, FIT_BUILT_IN, FIT_NUMERIC, FIT_EXACT } fit;

static fit worse(fit a, fit b)
{
    return a < b ? a : b;
}

static fit fit_of_operand(term_store *ts, term operand, sort expected)
{
    if (sort_of(ts, operand) == expected)
        return FIT_EXACT;
    if (convert_term(ts, operand, expected) == NO_TERM)
        return FIT_NONE;
    return sort_of(ts, operand) == SORT_BOOL ? FIT_BOOL_AS_NUMBER : FIT_NUMERIC;
}

static fit fit_of_result(const application *a, sort result)
{
    if (a->head->as == NO_SORT || a->head->as == result)
        return FIT_EXACT;
    return result == SORT_INT && a->head->as == SORT_REAL ? FIT_NUMERIC : FIT_NONE;
}

static fit fit_of_constructor(const application *a, const smtlib_symbol *s)
{
    smtlib_reader *r = a->reader;
    const sort_family *family = s->detail;
    const constructor *c = &family->constructors[s->number];
    sort made = a->head->as;
    if (a->count != c->field_count || (made != NO_SORT && family_of_sort(r, made) != family))
        return FIT_NONE;
    if (made == NO_SORT)
        made = infer_instance(r, family, s->number, a->args);
    fit result = FIT_EXACT;
    for (uint32_t i = 0; made != NO_SORT && i < a->count; i++) {
        sort expected = datatype_of(r->terms, made)->fields[c->first_field + i].sort;
        result = worse(result, fit_of_operand(r->terms, a->args[i], expected));
    }
    return result;
}

static fit fit_of(const application *a, const smtlib_symbol *s)
{
    smtlib_reader *r = a->reader;
    bool takes_own_datatype = is_member(s) && a->count == 1 &&
                              family_of_sort(r, sort_of(r->terms, a->args[0])) == s->detail;
    if (a->head->is_tester)
        return s->kind == SYMBOL_CONSTRUCTOR && takes_own_datatype ? FIT_EXACT : FIT_NONE;
    if (s->kind == SYMBOL_OPERATOR)
        return FIT_BUILT_IN;
    if (s->kind == SYMBOL_CONSTRUCTOR)
        return fit_of_constructor(a, s);
    if (s->kind == SYMBOL_FIELD) {
        if (!takes_own_datatype)
            return FIT_NONE;
        const datatype *d = datatype_of(r->terms, sort_of(r->terms, a->args[0]));
        return fit_of_result(a, d->fields[s->number].sort);
    }
    signature wanted = signature_of(r, s);
    if (wanted.count != a->count)
        return FIT_NONE;
    fit result = fit_of_result(a, wanted.result);
    for (uint32_t i = 0; i < a->count; i++)
        result = worse(result, fit_of_operand(r->terms, a->args[i], wanted.parameters[i]));
    return result;
}

uint32_t choose_overload(const application *a)
{
    smtlib_reader *r = a->reader;
    const smtlib_symbol *chosen = symbols_at(&r->names, a->head->symbol);
    fit best = FIT_NONE;
    bool is_tied = false;
    for (const smtlib_symbol *s = chosen; s; s = symbols_overloaded(&r->names, s)) {
        env_charge(r->env, 4 + a->count);
        fit next = fit_of(a, s);
        is_tied = next == best || (is_tied && next < best);
        if (next > best) {
            best = next;
            chosen = s;
        }
    }
    if (best == FIT_NONE)
        env_fail_at(r->env, FAILURE_INPUT, a->head->where,
                    "none of the functions named '%s' has these sorts", chosen->name);
    if (is_tied)
        env_fail_at(r->env, FAILURE_INPUT, a->head->where, "'%s' is ambiguous: write (as %s SORT)",
                    chosen->name, chosen->name);
    return symbols_index(&r->names, chosen);
}
