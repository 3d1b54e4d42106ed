#include "query/covering_array/sums.h"

#include "terms/linear.h"

#include <float.h>

/* For rounding. The coefficients are whole, so a real miss is nearly always far greater. */
#define SUM_TOLERANCE 1e-6

static bool add_summand(tabulator *t, level_sum *sum, linear_part part)
{
    if (!tabulator_find_factors(t, part.leaf) || t->factors.count != 1)
        return false;
    uint32_t f = t->factors.items[0], count = t->space->factors[f].level_count;
    double *amounts = pool_array(t->pool, double, count);
    for (uint32_t i = 0; i < count; i++) {
        tabulator_set_level(t, t->space->first[f] + i);
        amounts[i] =
            num_to_double(part.coefficient) * num_to_double(model_number(t->model, part.leaf));
    }
    vec_each (earlier, &sum->parts)
        if (earlier->factor == f) {
            for (uint32_t i = 0; i < count; i++)
                amounts[i] += earlier->amounts[i];
            earlier->amounts = amounts;
            return true;
        }
    vec_push(t->pool, &sum->parts, (level_summand){f, amounts});
    return true;
}

const level_sum *level_sum_of(tabulator *t, term rule)
{
    const term_store *ts = t->terms;
    bool negated = kind_of(ts, rule) == TERM_NOT;
    term atom = negated ? term_arg(ts, rule, 0) : rule;
    bool is_equation =
        kind_of(ts, rule) == TERM_EQ && sort_is_numeric(sort_of(ts, term_arg(ts, rule, 0)));
    if (kind_of(ts, atom) != TERM_LE && !is_equation)
        return NULL;
    linear difference = linear_in(t->pool, ts);
    linear_read(&difference, term_arg(ts, atom, 0), term_arg(ts, atom, 1));
    linear_make_primitive(&difference);
    level_sum *sum = pool_make(t->pool, level_sum);
    vec_each (part, &difference.parts)
        if (!add_summand(t, sum, *part))
            return NULL;
    double bound = -num_to_double(difference.constant);
    sum->low = is_equation ? bound - SUM_TOLERANCE : -DBL_MAX;
    sum->high = negated ? DBL_MAX : bound + SUM_TOLERANCE;
    if (negated)
        sum->low = bound + SUM_TOLERANCE;
    return sum;
}
