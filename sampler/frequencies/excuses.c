/* A value is excused from being typical in the rows where a rule tests it. That is needless where
 * one typical value would do in all those rows, as +447700900123 does for a British number. No row
 * is then kept out by asking for a typical value. */
#include "analysis/typical.h"
#include "sampler/plan.h"
#include "sampler/request.h"
#include "terms/model.h"

enum { TICKS_PER_EXCUSE = 1 << 22, TICKS_PER_TARGET = 1 << 24 };

typedef struct {
    const part *part;
    solver *rules;
    term typical;
    term_vec values; /* the variables that `typical` is about */
    substitution witness;
} excuse_trial;

static void find_values(pool *p, excuse_trial *trial, const sample_request *request)
{
    const term_store *ts = trial->part->terms;
    walker walk = walker_in(p, ts);
    walker_add(&walk, trial->typical);
    for (term t; (t = walker_next(&walk)) != NO_TERM;) {
        const slot *s = kind_of(ts, t) == TERM_VAR ? request_slot(request, t) : NULL;
        if (s && !slot_is_shape(s))
            vec_push(p, &trial->values, t);
    }
}

static bool has_given_value(const excuse_trial *trial, uint32_t free_count)
{
    for (uint32_t i = free_count; i < trial->part->variable_count; i++)
        vec_each (variable, &trial->values)
            if (*variable == trial->part->variables[i])
                return true;
    return false;
}

/* Finds a typical value for one excused row, and then looks for another that it does not fit. */
static bool is_needless(excuse_trial *trial, term excuse)
{
    term_store *ts = trial->part->terms;
    if (solver_check(trial->rules, (term[]){excuse, trial->typical}, 2) != ANSWER_SAT)
        return false;
    model *found = solver_model(trial->rules);
    substitution_clear(&trial->witness);
    vec_each (variable, &trial->values)
        substitution_bind(&trial->witness, *variable,
                          value_to_term(ts, sort_of(ts, *variable), model_eval(found, *variable)));
    term fits = substitute(&trial->witness, term_and(ts, excuse, trial->typical));
    for (uint32_t i = 0; i < trial->part->formula_count; i++) {
        term rule = trial->part->formulas[i], changed = substitute(&trial->witness, rule);
        if (changed != rule)
            fits = term_and(ts, fits, changed);
    }
    return solver_check(trial->rules, (term[]){excuse, term_not(ts, fits)}, 2) == ANSWER_UNSAT;
}

term typical_where_possible(pool *parent, const part *of, uint32_t free_count,
                            const target_frequency *target, const sample_request *request)
{
    if (target->given == NO_TERM || target->given == FALSE_TERM)
        return TRUE_TERM;
    term_store *ts = of->terms;
    pool *p = pool_new(parent);
    term_vec traits = {0}, kept = {0};
    append_traits(&(conjunct_splitter){p, ts, .keeps_negations = true}, target, &traits);
    excuse_trial trial = {of, part_solver(p, of), term_all(ts, traits.items, traits.count),
                          .witness = substitution_in(p, ts)};
    find_values(p, &trial, request);
    if (has_given_value(&trial, free_count)) {
        pool_free(p);
        return TRUE_TERM;
    }
    solver_limit_work(trial.rules, TICKS_PER_EXCUSE);
    work_quota quota = quota_of(p->env, TICKS_PER_TARGET);
    term excused = term_not(ts, target->given);
    bool has_several = kind_of(ts, excused) == TERM_OR;
    uint32_t count = has_several ? term_arity(ts, excused) : 1;
    for (uint32_t i = 0; i < count; i++) {
        term excuse = has_several ? term_arg(ts, excused, i) : excused;
        if (quota_is_spent(p->env, quota) || !is_needless(&trial, excuse))
            vec_push(p, &kept, excuse);
    }
    term needless = term_and(ts, excused, term_not(ts, term_any(ts, kept.items, kept.count)));
    term rule = kept.count < count ? term_implies(ts, needless, trial.typical) : TRUE_TERM;
    pool_free(p);
    return rule;
}
