#include "smt/bridge/descend.h"

#include "base/num_bits.h"
#include "smt/bridge/sums.h"
#include "terms/build.h"

split_objective split_by_words(engine *e, term objective)
{
    bit_bridge *b = e->simplifier.bridge;
    if (!b || sort_of(e->terms, objective) != SORT_INT)
        return (split_objective){NO_TERM, objective};
    arena_clear(&b->numbers);
    word_sum sum = read_word_sum(b, objective, NO_TERM);
    sum = word_sum_plus(b, sum, num_neg(&b->numbers, sum.low));
    if (!sum.has_bits || num_bits(sum.high) > MAX_WORD_BITS)
        return (split_objective){NO_TERM, objective};
    return (split_objective){word_sum_bits(b, sum, num_bits(sum.high)), sum.rest};
}

static term bit_is_clear(engine *e, term bits, uint32_t index)
{
    return term_not(e->terms, term_bit_is_set(e->terms, bits, index));
}

/* For a formula that has been simplified. */
static literal literal_at_root(engine *e, term formula)
{
    sat_backtrack_to_root(e->core);
    literal l = encode_formula(e, formula);
    define_pending(e);
    return l;
}

void descend_by_bits(engine *e, const engine_request *q, split_objective objective, uint64_t ticks)
{
    pool *scratch = pool_new(e->pool);
    model *best = model_new(scratch, e->terms);
    model_copy(best, e->model);
    literal_vec assumed = {0}, clear = {0};
    vec_append(scratch, &assumed, q->assumptions, q->count);
    if (objective.rest != NO_TERM) {
        term now = term_number(e->terms, SORT_INT, model_number(best, objective.rest));
        vec_push(scratch, &assumed, literal_at_root(e, term_eq(e->terms, objective.rest, now)));
    }
    uint32_t width = term_width(e->terms, objective.bits);
    for (uint32_t i = 0; i < width; i++)
        vec_push(scratch, &clear, literal_at_root(e, bit_is_clear(e, objective.bits, i)));
    engine_request trial = *q;
    trial.objective = NO_TERM;
    trial.quota = quota_tighter(q->quota, quota_of(e->env, ticks));
    for (uint32_t i = width; i-- > 0 && !quota_is_spent(e->env, trial.quota);) {
        vec_push(scratch, &assumed, clear.items[i]);
        if (!num_bit(model_number(best, objective.bits), i))
            continue;
        for (uint32_t lower = 0; lower < i; lower++)
            sat_set_phase(e->core, clear.items[lower]);
        trial.assumptions = assumed.items;
        trial.count = assumed.count;
        if (engine_search(e, &trial) == ANSWER_SAT)
            model_copy(best, e->model);
        else
            vec_last(&assumed) = negate(clear.items[i]);
    }
    model_copy(e->model, best);
    pool_free(scratch);
}
