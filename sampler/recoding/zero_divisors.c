/* SMT-LIB leaves a division by zero open, as a function of the dividend. Local search and circuits
 * have no functions, so here those keep their default, which gives 0. A part that needs another
 * result is left to the solver.
 */
#include "sampler/recoding/recoding.h"
#include "terms/build.h"

static bool is_result_at_zero(term_store *ts, term function)
{
    static const term_kind divisions[] = {TERM_DIV, TERM_INT_DIV, TERM_MOD};
    sort of = sort_of(ts, function);
    if (kind_of_sort(ts, of) != SORT_KIND_FUNCTION || term_var_name(ts, function))
        return false;
    for (size_t i = 0; i < sizeof divisions / sizeof *divisions; i++)
        if (function == term_skolem(ts, of, SKOLEM_BY_ZERO, divisions[i], 0))
            return true;
    return false;
}

preparation prepare_total_divisions(pool *parent, const part *of, const sample_request *request)
{
    term_store *ts = of->terms;
    recoding *r = recoding_new(parent, sizeof *r, "total divisions", of, request);
    bool has_division = false;
    vec_each (meaning, &r->meanings) {
        if (is_result_at_zero(ts, *meaning)) {
            *meaning = NO_TERM;
            has_division = true;
        }
    }
    if (!has_division)
        return recoding_abandon(r);
    substitution zeros = substitution_in(r->pool, ts);
    term_vec subterms = part_subterms(r->pool, of);
    vec_each (t, &subterms)
        if (kind_of(ts, *t) == TERM_APPLY && is_result_at_zero(ts, term_data(ts, *t)))
            substitution_bind(&zeros, *t, term_number(ts, sort_of(ts, *t), NUM_ZERO));
    for (uint32_t i = 0; i < of->formula_count; i++)
        vec_push(r->pool, &r->formulas, substitute(&zeros, of->formulas[i]));
    r->checked.count = 0;
    return recoding_prepare(r);
}
