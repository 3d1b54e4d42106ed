#include "analysis/conjuncts.h"

bool push_conjuncts(pool *p, term_store *ts, term formula, term_vec *stack)
{
    signed_term whole = with_sign(ts, formula, false);
    if (!is_conjunction(ts, whole))
        return false;
    for (uint32_t i = term_arity(ts, whole >> 1); i-- > 0;)
        vec_push(p, stack, term_signed(ts, term_arg(ts, whole >> 1, i), !(whole & 1)));
    return true;
}

uint64_t append_conjuncts(conjunct_splitter *s, term formula, term_vec *conjuncts)
{
    uint64_t steps = 0;
    s->stack.count = 0;
    for (term t = formula;; t = vec_pop(&s->stack)) {
        steps++;
        if (t != TRUE_TERM && !term_map_has(&s->seen, t)) {
            term_map_set(s->pool, &s->seen, t, 0);
            bool stays_whole = s->keeps_negations && kind_of(s->terms, t) != TERM_AND;
            if (stays_whole || !push_conjuncts(s->pool, s->terms, t, &s->stack))
                vec_push(s->pool, conjuncts, t);
        }
        if (s->stack.count == 0)
            return steps;
    }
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
