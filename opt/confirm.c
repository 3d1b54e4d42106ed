#include "opt/confirm.h"

#include "terms/build.h"

static sieve *sieve_of_disjunction(confirmer *c, term_store *ts, term t)
{
    if (map_get(&c->disjunction_at, t) == MAP_NONE) {
        sieve *members = sieve_new(c->pool, ts, term_args(ts, t), term_arity(ts, t));
        vec_push(c->pool, &c->disjunctions, members);
        map_put(c->pool, &c->disjunction_at, t, c->disjunctions.count - 1);
    }
    return c->disjunctions.items[map_get(&c->disjunction_at, t)];
}

static bool holds(confirmer *c, model *m, term formula)
{
    term_store *ts = m->terms;
    if (kind_of(ts, formula) != TERM_OR ||
        !is_worth_sifting(term_arity(ts, formula), m->bindings.count))
        return model_holds(m, formula);
    const index_vec *likely = sieve_in_model(sieve_of_disjunction(c, ts, formula), m);
    vec_each (i, likely)
        if (model_holds(m, term_arg(ts, formula, *i)))
            return true;
    return false;
}

static void sift_failures(confirmer *c, term_store *ts, const term_vec *assertions)
{
    term_vec failures = {0};
    vec_each (assertion, assertions)
        vec_push(c->pool, &failures, term_not(ts, *assertion));
    c->failures = sieve_new(c->pool, ts, failures.items, failures.count);
    c->sifted = failures.count;
    vec_free(c->pool, &failures);
}

bool confirm_model(confirmer *c, model *m, const term_vec *assertions)
{
    if (!c->failures && is_worth_sifting(assertions->count, m->bindings.count))
        sift_failures(c, m->terms, assertions);
    for (uint32_t i = assertions->count; i-- > c->sifted;)
        if (!holds(c, m, assertions->items[i]))
            return false;
    if (!c->failures)
        return true;
    const index_vec *at_risk = sieve_in_model(c->failures, m);
    vec_each (i, at_risk)
        if (!holds(c, m, assertions->items[*i]))
            return false;
    return true;
}
