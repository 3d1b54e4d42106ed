/* Linear equations over integers and reals, solved by substitution (Knuth, TAOCP 2, section 4.5.2).
 */
#include "base/sort.h"
#include "checkers/arith/internal.h"

#ifndef NDEBUG

/* A real if there is one, else the least coefficient. */
static form_term easiest_term(arith_checker *ch, checked_form f)
{
    arena *n = &ch->scratch;
    form_term best = f.terms[0];
    for (uint32_t i = 0; i < f.count; i++) {
        if (!checked_var(ch, f.terms[i].var)->is_integer)
            return f.terms[i];
        if (num_less(num_abs(n, f.terms[i].coefficient), num_abs(n, best.coefficient)))
            best = f.terms[i];
    }
    return best;
}

/* What to subtract from the term's variable. That either solves the equation, or is a whole
 * combination of other integers that leaves them smaller coefficients. */
static checked_form substitution_for(arith_checker *ch, checked_form equation, form_term t)
{
    arena *n = &ch->scratch;
    bool is_integer = checked_var(ch, t.var)->is_integer;
    form_begin(ch);
    if (!is_integer || equation.count == 1) {
        form_add(ch, num_div(n, NUM_ONE, t.coefficient), equation);
        ch->is_refuted |= is_integer && !num_is_int(ch->constant);
        return form_end(ch);
    }
    for (uint32_t i = 0; i < equation.count; i++) {
        num ratio = num_div(n, equation.terms[i].coefficient, t.coefficient);
        if (equation.terms[i].var != t.var)
            form_add_variable(ch, num_floor(n, num_add(n, ratio, num_fraction(n, 1, 2))),
                              equation.terms[i].var);
    }
    return form_end(ch);
}

/* Makes the first form zero, and changes the variables of the others to match. */
static void solve_first(arith_checker *ch, checked_form *forms, uint32_t count)
{
    while (forms[0].count > 0 && !ch->is_refuted) {
        form_term t = easiest_term(ch, forms[0]);
        checked_form step = substitution_for(ch, forms[0], t);
        for (uint32_t i = 0; i < count; i++) {
            num present = form_coefficient(forms[i], t.var);
            if (!num_is_zero(present))
                forms[i] = form_combine(ch, forms[i], num_neg(&ch->scratch, present), step);
        }
    }
    ch->is_refuted |= !num_is_zero(forms[0].constant);
}

/* The greatest number of which both are whole multiples, up to its sign. */
static num common_measure(arena *n, num x, num y)
{
    while (!num_is_zero(y)) {
        num rest = num_sub(n, x, num_mul(n, y, num_floor(n, num_div(n, x, y))));
        x = y;
        y = rest;
    }
    return x;
}

/* The subject equals the form, whose variables are free. */
static void confine_subject(arith_checker *ch, checked_form f)
{
    arena *n = &ch->scratch;
    num period = NUM_ZERO;
    for (uint32_t i = 0; i < f.count; i++) {
        if (!checked_var(ch, f.terms[i].var)->is_integer)
            return;
        period = num_abs(n, common_measure(n, period, f.terms[i].coefficient));
    }
    checked_end lower = checked_var(ch, ch->subject)->ends[0];
    if (f.count == 0) {
        end_tighten(ch, ch->subject, false, closed_end(f.constant));
        end_tighten(ch, ch->subject, true, closed_end(f.constant));
    } else if (lower.exists) {
        num steps = num_div(n, num_sub(n, lower.at, f.constant), period);
        steps = lower.is_strict ? num_add(n, num_floor(n, steps), NUM_ONE) : num_ceil(n, steps);
        end_tighten(ch, ch->subject, false,
                    closed_end(num_add_product(n, f.constant, steps, period)));
    }
}

static int by_term_count(const void *x, const void *y, void *context)
{
    (void)context;
    uint32_t first = ((const checked_form *)x)->count, second = ((const checked_form *)y)->count;
    return (first > second) - (first < second);
}

void apply_equations(arith_checker *ch)
{
    if (ch->equations.count == 0)
        return;
    checked_form *forms = arena_array(&ch->scratch, checked_form, ch->equations.count + 1);
    uint32_t count = 0;
    vec_each (var, &ch->equations) {
        if (!ends_meet(ch, *var))
            continue;
        forms[count] = checked_var(ch, *var)->definition;
        forms[count++].constant = num_neg(&ch->scratch, checked_var(ch, *var)->ends[0].at);
    }
    sort_items(ch->pool, forms, count, sizeof *forms, by_term_count, NULL);
    forms[count] =
        ch->subject == NOBODY ? (checked_form){0} : checked_var(ch, ch->subject)->definition;
    for (uint32_t i = 0; i < count; i++)
        solve_first(ch, forms + i, count + 1 - i);
    if (ch->subject != NOBODY)
        confine_subject(ch, forms[count]);
}

#endif
