/* The engine for uniform rows of a part that a circuit could state but for a few operators on
 * strings, or division by a real. The formulas that have those are set aside, and the rest are the
 * recoding. A row is completed by the equations that define strings, and drawn again until what was
 * set aside holds.
 */
#include "sampler/recoding/recoding.h"
#include "sampler/strings/language.h"
#include "sampler/subterms.h"

enum { TRIAL_DRAWS = 400 }; /* more admit parts whose rows cost more draws */

typedef struct {
    uint32_t variable; /* of the part */
    term body;
} derivation;

typedef struct {
    recoding recoding;
    vec(derivation) derivations;
    term_map is_foreign; /* by term: it has a derived variable, or an operator that circuits lack */
} relaxed_engine;

static bool derive_strings(recoding *r, rng *random, arena *a, value *values)
{
    (void)random;
    vec_each (next, &((relaxed_engine *)r)->derivations) {
        values[next->variable] = value_copy(a, model_eval(r->codes, next->body));
        model_set(r->codes, r->part.variables[next->variable], values[next->variable]);
    }
    return true;
}

/* A string is derived only if no definition so far has read it, which rules out cycles. */
static void find_derivations(relaxed_engine *e)
{
    recoding *r = &e->recoding;
    const term_store *ts = r->part.terms;
    term_map index_of = {0};
    for (uint32_t i = 0; i < r->part.variable_count; i++)
        term_map_set(r->pool, &index_of, r->part.variables[i], i);
    walker read = walker_in(r->pool, ts);
    for (uint32_t i = 0; i < r->part.formula_count; i++) {
        term formula = r->part.formulas[i];
        for (uint32_t side = 0; kind_of(ts, formula) == TERM_EQ && side < 2; side++) {
            term variable = term_arg(ts, formula, side), body = term_arg(ts, formula, 1 - side);
            if (kind_of(ts, variable) != TERM_VAR || sort_of(ts, variable) != SORT_STRING ||
                term_is_leaf(ts, body) || term_map_has(&e->is_foreign, variable))
                continue;
            visit_subterms(&read, body);
            if (term_map_has(&read.seen, variable))
                continue;
            uint32_t index = term_map_get(&index_of, variable, 0);
            r->meanings.items[index] = NO_TERM;
            term_map_set(r->pool, &e->is_foreign, variable, true);
            vec_push(r->pool, &e->derivations, (derivation){index, body});
        }
    }
}

static void set_formulas_aside(relaxed_engine *e)
{
    recoding *r = &e->recoding;
    const term_store *ts = r->part.terms;
    term_vec subterms = part_subterms(r->pool, &r->part);
    vec_each (t, &subterms) {
        bool is_foreign =
            kind_of(ts, *t) == TERM_DIV || kind_of(ts, *t) == TERM_APPLY ||
            (kind_of(ts, *t) == TERM_STRING_OP && term_data(ts, *t) != STRING_LENGTH &&
             term_data(ts, *t) != STRING_IN_REGEX);
        for (uint32_t k = 0; k < term_arity(ts, *t); k++)
            is_foreign |= term_map_has(&e->is_foreign, term_arg(ts, *t, k));
        if (is_foreign)
            term_map_set(r->pool, &e->is_foreign, *t, true);
    }
    r->checked.count = 0;
    for (uint32_t i = 0; i < r->part.formula_count; i++) {
        term formula = r->part.formulas[i];
        term_vec *list = term_map_has(&e->is_foreign, formula) ? &r->checked : &r->formulas;
        vec_push(r->pool, list, formula);
    }
}

preparation prepare_relaxed(pool *parent, const part *of, const sample_request *request)
{
    for (uint32_t i = 0; i < of->variable_count; i++)
        if (sort_of(of->terms, of->variables[i]) > SORT_STRING &&
            term_var_name(of->terms, of->variables[i]))
            return UNSUITED;
    relaxed_engine *e = recoding_new(parent, sizeof *e, "rejection from a relaxation", of, request);
    recoding *r = &e->recoding;
    r->finish = derive_strings;
    r->request.needs_exact = true;
    r->trial_draws = TRIAL_DRAWS;
    r->avoid = formula_preference(r->pool, of);
    find_derivations(e);
    set_formulas_aside(e);
    return r->checked.count > 0 ? recoding_prepare(r) : recoding_abandon(r);
}
