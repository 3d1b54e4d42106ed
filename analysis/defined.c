#include "analysis/defined.h"

#include "terms/build.h"
#include "terms/datatypes.h"

static term condition_of(const definedness *d, term t)
{
    return term_map_get(&d->conditions, t, TRUE_TERM);
}

static term all_operands_defined(definedness *d, term t)
{
    d->parts.count = 0;
    for (uint32_t i = 0; i < term_arity(d->terms, t); i++)
        vec_push(d->pool, &d->parts, condition_of(d, term_arg(d->terms, t, i)));
    return term_all(d->terms, d->parts.items, d->parts.count);
}

/* One operand that is false settles a conjunction, and one that is true a disjunction. */
static term some_operand_settles(definedness *d, term connective)
{
    term_store *ts = d->terms;
    bool settling = kind_of(ts, connective) == TERM_OR;
    d->parts.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, connective); i++) {
        term operand = term_arg(ts, connective, i);
        term settles = term_signed(ts, operand, settling);
        vec_push(d->pool, &d->parts, term_and(ts, condition_of(d, operand), settles));
    }
    return term_any(ts, d->parts.items, d->parts.count);
}

static term has_field(term_store *ts, term selection)
{
    term whole = term_arg(ts, selection, 0);
    const datatype *type = datatype_of(ts, sort_of(ts, whole));
    uint32_t owner = 0;
    while (!constructor_has_field(&type->constructors[owner], term_data(ts, selection)))
        owner++;
    return term_is(ts, owner, whole);
}

/* The recursive function that says for which arguments another one has a value. */
static term companion_of(definedness *d, term function)
{
    term_store *ts = d->terms;
    const sort_info *signature = sort_describe(ts, sort_of(ts, function));
    sort predicate = sort_function(ts, signature->parts, signature->part_count - 1, SORT_BOOL);
    return term_skolem(ts, predicate, SKOLEM_DEFINED, function, 0);
}

static term call_defined(definedness *d, term call)
{
    term_store *ts = d->terms;
    term function = term_data(ts, call);
    if (term_data(ts, function) == SKOLEM_BY_ZERO)
        return FALSE_TERM;
    if (!term_definition(ts, function))
        return TRUE_TERM;
    vec_push(d->pool, &d->called, function);
    term companion = companion_of(d, function);
    return term_apply(ts, companion, term_args(ts, call));
}

static term is_nonzero(term_store *ts, term number)
{
    return term_ne(ts, number, term_number(ts, sort_of(ts, number), NUM_ZERO));
}

/* What an operator asks of operands that have values. */
static term operator_defined(definedness *d, term t)
{
    term_store *ts = d->terms;
    switch (kind_of(ts, t)) {
    case TERM_DIV:
    case TERM_INT_DIV:
    case TERM_MOD:
        /* A reader guards each division that it makes, or else leaves its result open. */
        return d->variable_in_use ? is_nonzero(ts, term_arg(ts, t, 1)) : TRUE_TERM;
    case TERM_FIELD:
        return has_field(ts, t);
    case TERM_APPLY:
        return call_defined(d, t);
    default:
        return TRUE_TERM;
    }
}

static term node_defined(definedness *d, term t)
{
    term_store *ts = d->terms;
    term_kind kind = kind_of(ts, t);
    if (d->variable_in_use && kind == TERM_VAR)
        return d->variable_in_use(d->context, t);
    if (d->variable_in_use && sort_of(ts, t) == SORT_BOOL)
        return TRUE_TERM;
    if (kind == TERM_ITE) {
        const term *args = term_args(ts, t);
        term branch = term_ite(ts, args[0], condition_of(d, args[1]), condition_of(d, args[2]));
        return d->variable_in_use ? branch : term_and(ts, condition_of(d, args[0]), branch);
    }
    term operands = all_operands_defined(d, t);
    if (operands != TRUE_TERM && (kind == TERM_AND || kind == TERM_OR))
        return term_or(ts, operands, some_operand_settles(d, t));
    return term_and(ts, operands, operator_defined(d, t));
}

static term walk_to(definedness *d, term root)
{
    walker_add(&d->walk, root);
    for (term t; (t = walker_next(&d->walk)) != NO_TERM;)
        term_map_set(d->pool, &d->conditions, t, node_defined(d, t));
    return condition_of(d, root);
}

term defined_when(definedness *d, term t)
{
    term condition = walk_to(d, t);
    while (d->called.count > 0) {
        term function = vec_pop(&d->called);
        term companion = companion_of(d, function);
        if (term_definition(d->terms, companion))
            continue;
        definition original = *term_definition(d->terms, function);
        term_define(d->terms, companion, original.parameters, walk_to(d, original.body));
    }
    return condition;
}

void definedness_forget(definedness *d)
{
    walker_forget(&d->walk);
    term_map_clear(&d->conditions);
    d->called.count = 0;
}
