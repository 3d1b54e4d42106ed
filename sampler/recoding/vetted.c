/* The engine for a part with plug-ins, in any mode. The other formulas are planned as if alone, and
 * a row is drawn again until the plug-ins accept it. So it is exactly uniform if their plan is.
 */
#include "sampler/recoding/repaired.h"
#include "terms/plugin.h"

/* The trials pass a rule that holds in about one row of 1,000, of 16,000 and of 130,000. */
enum { SHORT_TRIAL = 1 << 13, LONG_TRIAL = 1 << 17, LAST_TRIAL = 1 << 20 };

/* The terms that have a plug-in in them. */
static term_map find_plugged(pool *p, const part *of, bool *propagates)
{
    const term_store *ts = of->terms;
    term_map plugged = {0};
    term_vec subterms = part_subterms(p, of);
    vec_each (t, &subterms) {
        bool is_plugged = kind_of(ts, *t) == TERM_PLUGIN;
        *propagates |= is_plugged && plugin_answers(plugin_of(ts, *t), PLUGIN_PROPAGATE);
        for (uint32_t i = 0; i < term_arity(ts, *t); i++)
            is_plugged |= term_map_has(&plugged, term_arg(ts, *t, i));
        if (is_plugged)
            term_map_set(p, &plugged, *t, true);
    }
    return plugged;
}

static preparation prepare_rejection(pool *parent, const part *of, const sample_request *request,
                                     const term_map *plugged, uint32_t trial_draws)
{
    recoding *r = recoding_new(parent, sizeof *r, "rejection by plug-ins", of, request);
    r->checked.count = 0;
    for (uint32_t i = 0; i < of->formula_count; i++) {
        term_vec *list = term_map_has(plugged, of->formulas[i]) ? &r->checked : &r->formulas;
        vec_push(r->pool, list, of->formulas[i]);
    }
    r->trial_draws = trial_draws;
    return recoding_prepare(r);
}

/* Unless a plug-in propagates, the solver finds a rare row by luck too, and its rows then repeat.
 * But it does show that there is none, which spares the long trial. If it gives up, only
 * rejection is left. */
static preparation prepare_for_rare_rows(pool *p, const part *of, const sample_request *request,
                                         const term_map *plugged, bool propagates)
{
    preparation searched = prepare_search(p, of, request);
    if (searched.answer == ANSWER_SAT)
        searched.engine->shortfalls |= SHORTFALL_RARE_RULE;
    if (propagates || searched.answer == ANSWER_UNSAT)
        return searched;
    uint32_t draws = searched.answer == ANSWER_SAT ? LONG_TRIAL : LAST_TRIAL;
    preparation drawn = prepare_rejection(p, of, request, plugged, draws);
    return is_conclusive(drawn) ? drawn : searched;
}

preparation prepare_vetted(pool *p, const part *of, const sample_request *request)
{
    if (!p->env->plugins)
        return UNSUITED;
    pool *scratch = pool_new(p);
    bool propagates = false;
    term_map plugged = find_plugged(scratch, of, &propagates);
    preparation result = UNSUITED;
    if (plugged.cells.count > 0) {
        /* Rejection is exact. But of rows that favour edges, it may keep only those of zeros. */
        bool repairs_first = request->mode != SAMPLE_UNIFORM && !request->needs_exact;
        if (repairs_first)
            result = prepare_repaired(p, of, request, &plugged, SHORT_TRIAL);
        if (!is_conclusive(result))
            result = prepare_rejection(p, of, request, &plugged, SHORT_TRIAL);
        if (!is_conclusive(result) && !repairs_first && !request->needs_exact)
            result = prepare_repaired(p, of, request, &plugged, SHORT_TRIAL);
        if (!is_conclusive(result) && !request->needs_exact)
            result = prepare_for_rare_rows(p, of, request, &plugged, propagates);
    }
    pool_free(scratch);
    return result;
}
