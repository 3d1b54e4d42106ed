/* Terms that may have no value: quotients, and parts of a variable that may be absent. As in the
 * .sonde language, a test of such a term is false where it has none.
 */
#include "api/context.h"

#include "terms/build.h"

static term variable_in_use(void *context, term variable)
{
    const sonde *s = context;
    uint32_t index = api_slot_of(s, variable);
    if (index == NO_SLOT)
        return TRUE_TERM;
    const slot *found = &s->stated.problem.slots.items[index];
    return found->kind == SLOT_PRESENCE ? TRUE_TERM : found->in_use;
}

void api_note_partial(sonde *s)
{
    if (s->has_partial_terms)
        return;
    s->has_partial_terms = true;
    s->defined = definedness_in(s->pool, s->terms);
    s->defined.variable_in_use = variable_in_use;
    s->defined.context = s;
}

term api_defined_when(sonde *s, term t)
{
    return s->has_partial_terms ? defined_when(&s->defined, t) : TRUE_TERM;
}

/* A product with 0 folds to a constant, which no longer shows what it was made of. */
static bool has_lost_operands(const term_store *ts, term result)
{
    return kind_of(ts, result) == TERM_NUMBER || kind_of(ts, result) == TERM_BITS;
}

term api_only_where(sonde *s, term defined, term t)
{
    term_store *ts = s->terms;
    if (defined == TRUE_TERM)
        return t;
    api_note_partial(s);
    term zero = term_int(ts, 0);
    term no_value = term_divide_open(ts, TERM_INT_DIV, zero, zero);
    if (term_width(ts, t) > 0)
        no_value = term_bits_from_int(ts, no_value, term_width(ts, t));
    return term_ite(ts, defined, t, term_coerce(ts, no_value, sort_of(ts, t)));
}

term api_require_operands(sonde *s, term result, const term *operands, uint32_t count)
{
    term_store *ts = s->terms;
    bool is_test = sort_of(ts, result) == SORT_BOOL;
    if (!is_test && !has_lost_operands(ts, result))
        return result;
    term_vec conditions = {0};
    for (uint32_t i = 0; i < count; i++)
        vec_push(s->pool, &conditions, api_defined_when(s, operands[i]));
    term defined = term_all(ts, conditions.items, count);
    vec_free(s->pool, &conditions);
    return is_test ? term_and(ts, defined, result) : api_only_where(s, defined, result);
}
