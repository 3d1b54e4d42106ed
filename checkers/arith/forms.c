/* Linear forms. */
#include "checkers/arith/internal.h"

#ifndef NDEBUG

void form_begin(arith_checker *ch)
{
    vec_each (var, &ch->listed)
        ch->cells.items[*var] = (adder_cell){0};
    ch->listed.count = 0;
    ch->constant = NUM_ZERO;
    vec_extend(ch->pool, &ch->cells, ch->vars.count);
}

void form_add_variable(arith_checker *ch, num factor, uint32_t var)
{
    checked_form definition = checked_var(ch, var)->definition;
    for (uint32_t i = 0; i < definition.count; i++) {
        form_term t = definition.terms[i];
        adder_cell *cell = &ch->cells.items[t.var];
        if (!cell->is_listed)
            vec_push(ch->pool, &ch->listed, t.var);
        cell->is_listed = true;
        cell->coefficient = num_add_product(&ch->scratch, cell->coefficient, factor, t.coefficient);
    }
}

void form_add(arith_checker *ch, num factor, checked_form f)
{
    for (uint32_t i = 0; i < f.count; i++)
        form_add_variable(ch, num_mul(&ch->scratch, factor, f.terms[i].coefficient),
                          f.terms[i].var);
    ch->constant = num_add_product(&ch->scratch, ch->constant, factor, f.constant);
}

checked_form form_end(arith_checker *ch)
{
    form_term *terms = arena_array(&ch->scratch, form_term, ch->listed.count);
    uint32_t count = 0;
    vec_each (var, &ch->listed)
        if (!num_is_zero(ch->cells.items[*var].coefficient))
            terms[count++] = (form_term){ch->cells.items[*var].coefficient, *var};
    return (checked_form){terms, count, ch->constant};
}

checked_form form_combine(arith_checker *ch, checked_form x, num factor, checked_form y)
{
    form_begin(ch);
    form_add(ch, NUM_ONE, x);
    form_add(ch, factor, y);
    return form_end(ch);
}

checked_form form_copy(arena *to, checked_form f)
{
    form_term *terms = arena_array(to, form_term, f.count);
    for (uint32_t i = 0; i < f.count; i++)
        terms[i] = (form_term){num_copy(to, f.terms[i].coefficient), f.terms[i].var};
    return (checked_form){terms, f.count, num_copy(to, f.constant)};
}

num form_coefficient(checked_form f, uint32_t var)
{
    for (uint32_t i = 0; i < f.count; i++)
        if (f.terms[i].var == var)
            return f.terms[i].coefficient;
    return NUM_ZERO;
}

bool form_is_multiple(arith_checker *ch, checked_form f, uint32_t var, num *scale)
{
    if (var == NOBODY)
        return false;
    checked_form definition = checked_var(ch, var)->definition;
    form_term first = definition.terms[0];
    *scale = num_div(&ch->scratch, form_coefficient(f, first.var), first.coefficient);
    return !num_is_zero(*scale) &&
           form_combine(ch, f, num_neg(&ch->scratch, *scale), definition).count == 0;
}

static form_term newest_term(checked_form f)
{
    form_term newest = f.terms[0];
    for (uint32_t i = 1; i < f.count; i++)
        if (f.terms[i].var > newest.var)
            newest = f.terms[i];
    return newest;
}

/* Gaussian elimination, until nothing is left or the newest variable has no equation. */
static checked_form eliminate_newest(arith_checker *ch, checked_form f)
{
    arena *n = &ch->scratch;
    while (f.count > 0) {
        form_term t = newest_term(f);
        checked_form equation = checked_var(ch, t.var)->equation;
        if (equation.count == 0)
            break;
        num factor = num_div(n, t.coefficient, form_coefficient(equation, t.var));
        f = form_combine(ch, f, num_neg(n, factor), equation);
    }
    return f;
}

bool form_vanishes(arith_checker *ch, checked_form f)
{
    form_begin(ch);
    form_add(ch, NUM_ONE, f);
    f = form_end(ch);
    for (; f.count > 0 && ch->zeros.count > 0; ch->zeros.count--) {
        arena_mark mark = arena_here(&ch->scratch);
        checked_form rest = eliminate_newest(ch, checked_var(ch, vec_last(&ch->zeros))->definition);
        if (rest.count > 0)
            checked_var(ch, newest_term(rest).var)->equation = form_copy(&ch->lasting, rest);
        arena_rewind(&ch->scratch, mark);
    }
    return eliminate_newest(ch, f).count == 0;
}

#endif
