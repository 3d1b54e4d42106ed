#include "smt/question.h"

bool solves_question(const check_question *q, model *m)
{
    const term_vec *formulas[] = {q->assumptions, q->assertions};
    for (int i = 0; i < 2; i++)
        vec_each (formula, formulas[i])
            if (!model_holds(m, *formula))
                return false;
    return true;
}

void take_translated_core(const check_question *q, const solver *other, const term *translated)
{
    pool *scratch = pool_new(q->pool);
    term_map core = {0};
    vec_each (member, solver_core(other))
        term_map_set(scratch, &core, *member, 0);
    for (uint32_t i = 0; i < q->assumptions->count; i++) {
        if (term_map_has(&core, translated[i]))
            vec_push(q->pool, q->core, q->assumptions->items[i]);
        term_map_unset(&core, translated[i]);
    }
    pool_free(scratch);
}
