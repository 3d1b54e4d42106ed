#include "analysis/conjuncts.h"

static bool is_conjunction(const term_store *ts, signed_term t)
{
    return kind_of(ts, t >> 1) == (t & 1 ? TERM_OR : TERM_AND);
}

void gather_conjuncts(pool *p, const term_store *ts, signed_term whole, uint32_t limit,
                      const scoped_map *closed, index_vec *conjuncts)
{
    uint32_t merged = 0;
    conjuncts->count = 0;
    vec_push(p, conjuncts, whole);
    for (uint32_t i = 0; i < conjuncts->count;) {
        signed_term part = conjuncts->items[i];
        uint32_t arity = term_arity(ts, part >> 1);
        bool worth_merging = merged + arity <= limit && !(closed && scoped_has(closed, part >> 1));
        if (!is_conjunction(ts, part) || (part != whole && !worth_merging)) {
            i++;
            continue;
        }
        const term *args = term_args(ts, part >> 1);
        conjuncts->items[i] = with_sign(ts, args[0], part & 1);
        for (uint32_t k = 1; k < arity; k++)
            vec_push(p, conjuncts, with_sign(ts, args[k], part & 1));
        merged += part == whole ? 0 : arity;
    }
    env_charge(p->env, conjuncts->count);
}

void gather_operands(pool *p, term_store *ts, term t, term_kind kind, uint32_t limit,
                     term_vec *operands)
{
    bool negated = kind == TERM_OR;
    gather_conjuncts(p, ts, with_sign(ts, t, negated), limit, NULL, operands);
    vec_each (part, operands)
        *part = (*part & 1) == negated ? *part >> 1 : term_not(ts, *part >> 1);
}
