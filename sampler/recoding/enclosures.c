#include "sampler/recoding/enclosures.h"

#include "terms/build.h"

void enclosures_set(enclosures *all, term formula, enclosure e)
{
    term_map_set(all->pool, &all->surely, formula, e.surely);
    term_map_set(all->pool, &all->possibly, formula, e.possibly);
}

enclosure enclosures_get(const enclosures *all, term formula)
{
    return (enclosure){term_map_get(&all->surely, formula, FALSE_TERM),
                       term_map_get(&all->possibly, formula, TRUE_TERM)};
}

static enclosure enclose_negation(term_store *ts, enclosure e)
{
    return (enclosure){term_not(ts, e.possibly), term_not(ts, e.surely)};
}

static enclosure enclose_choice(term_store *ts, enclosure test, enclosure then, enclosure otherwise)
{
    if (test.surely == test.possibly)
        return (enclosure){term_ite(ts, test.surely, then.surely, otherwise.surely),
                           term_ite(ts, test.surely, then.possibly, otherwise.possibly)};
    enclosure fails = enclose_negation(ts, test);
    return (enclosure){term_or(ts, term_and(ts, test.surely, then.surely),
                               term_and(ts, fails.surely, otherwise.surely)),
                       term_or(ts, term_and(ts, test.possibly, then.possibly),
                               term_and(ts, fails.possibly, otherwise.possibly))};
}

/* A conjunction or disjunction of one side of each operand. */
static term rebuild_junction(enclosures *all, term t, const term_map *side)
{
    all->operands.count = 0;
    for (uint32_t i = 0; i < term_arity(all->terms, t); i++)
        vec_push(all->pool, &all->operands, term_map_get(side, term_arg(all->terms, t, i), 0));
    return term_rebuild(all->terms, t, all->operands.items);
}

bool enclosures_combine(enclosures *all, term t)
{
    term_store *ts = all->terms;
    term_kind kind = kind_of(ts, t);
    if ((operator_of(ts, t)->role != OPERATOR_CONNECTIVE && kind != TERM_EQ) ||
        sort_of(ts, term_arg(ts, t, kind == TERM_ITE ? 1 : 0)) != SORT_BOOL)
        return false;
    const term *args = term_args(ts, t);
    enclosure first = enclosures_get(all, args[0]), whole;
    if (kind == TERM_NOT) {
        whole = enclose_negation(ts, first);
    } else if (kind == TERM_AND || kind == TERM_OR) {
        whole.surely = rebuild_junction(all, t, &all->surely);
        whole.possibly = rebuild_junction(all, t, &all->possibly);
    } else {
        enclosure second = enclosures_get(all, args[1]);
        enclosure third =
            kind == TERM_ITE ? enclosures_get(all, args[2]) : enclose_negation(ts, second);
        whole = enclose_choice(ts, first, second, third);
    }
    enclosures_set(all, t, whole);
    return true;
}
