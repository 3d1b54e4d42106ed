/* From a solution over the reals to one in whole numbers. */
#include "theories/arith/internal.h"

static bool is_fractional(const variable *x)
{
    return x->is_integer && !x->is_slack && !delta_is_int(x->value);
}

arith_var integers_find_fraction(arith *a)
{
    for (arith_var v = 0; v < a->vars.count; v++)
        if (is_fractional(variable_at(a, v)))
            return v;
    return NO_VAR;
}

final_result integers_check(arith *a)
{
    arith_var v = integers_find_fraction(a);
    if (v == NO_VAR)
        return FINAL_DONE;
    num below = delta_floor(&a->numbers, simplex_value(a, v));
    literal l = atoms_literal(a, v, below, false);
    sat_set_phase(a->core, num_sign(below) >= 0 ? l : negate(l));
    a->env->counters.arith_branches++;
    return FINAL_CONTINUE;
}
