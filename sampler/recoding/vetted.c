/* The engine for a part with plug-ins, in any mode. The other formulas are planned as if alone, and
 * a row is drawn again until the plug-ins accept it. So it is exactly uniform if their plan is.
 */
#include "sampler/recoding/recoding.h"

/* A rule that holds in about one row of a thousand passes. Rarer ones are left to the solver. */
enum { TRIAL_DRAWS = 8192 };

preparation prepare_vetted(pool *parent, const part *of, const sample_request *request)
{
    if (!parent->env->plugins)
        return UNSUITED;
    recoding *r = recoding_new(parent, sizeof *r, "rejection by plug-ins", of, request);
    const term_store *ts = of->terms;
    term_map has_plugin = {0};
    term_vec subterms = part_subterms(r->pool, of);
    vec_each (t, &subterms) {
        bool is_plugged = kind_of(ts, *t) == TERM_PLUGIN;
        for (uint32_t i = 0; i < term_arity(ts, *t); i++)
            is_plugged |= term_map_has(&has_plugin, term_arg(ts, *t, i));
        if (is_plugged)
            term_map_set(r->pool, &has_plugin, *t, true);
    }
    r->checked.count = 0;
    for (uint32_t i = 0; i < of->formula_count; i++) {
        term_vec *list = term_map_has(&has_plugin, of->formulas[i]) ? &r->checked : &r->formulas;
        vec_push(r->pool, list, of->formulas[i]);
    }
    if (r->checked.count == 0)
        return recoding_abandon(r);
    r->trial_draws = TRIAL_DRAWS;
    preparation result = recoding_prepare(r);
    return is_conclusive(result) || request->needs_exact ? result
                                                         : prepare_search(parent, of, request);
}
