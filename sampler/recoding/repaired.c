/* Where a plug-in makes one variable a function of others, it accepts hardly any row. But if it
 * says so in a lemma, such as `p == 5 implies c == 7`, the row is *repaired*: `c` gets that value,
 * and all formulas are checked again. Such rows need not be uniform.
 */
#include "sampler/recoding/repaired.h"

#include "terms/linear.h"
#include "terms/plugin.h"

/* If none of so many rows is repaired, the plug-ins have no such lemmas. */
enum { REPAIR_PROBES = 64 };

typedef struct {
    recoding base;
    term_vec rules; /* the formulas that are plug-ins */
    term_vec lemmas;
    value_vec operands;
    linear sum;
    uint32_t probes; /* rows before the first repair */
    bool has_repaired;
} repairer;

/* The one equation of a clause that is not negated, or NO_TERM. */
static term concluded_equation(const term_store *ts, term lemma)
{
    if (kind_of(ts, lemma) != TERM_OR)
        return kind_of(ts, lemma) == TERM_EQ ? lemma : NO_TERM;
    term found = NO_TERM;
    for (uint32_t i = 0; i < term_arity(ts, lemma); i++) {
        if (kind_of(ts, term_arg(ts, lemma, i)) != TERM_EQ)
            continue;
        if (found != NO_TERM)
            return NO_TERM;
        found = term_arg(ts, lemma, i);
    }
    return found;
}

/* Returns the one term to which the equation gives a value, or NO_TERM. */
static term solve_for_one_term(repairer *r, term equation, arena *a, value *solution)
{
    term_store *ts = r->base.part.terms;
    term left = term_arg(ts, equation, 0), right = term_arg(ts, equation, 1);
    if (!sort_is_numeric(sort_of(ts, left))) {
        term constant = term_is_constant(ts, left) ? left : right;
        if (!term_is_constant(ts, constant))
            return NO_TERM;
        *solution = value_copy(a, value_of_constant(ts, constant));
        return constant == left ? right : left;
    }
    linear_read(&r->sum, left, right);
    if (r->sum.parts.count != 1)
        return NO_TERM;
    linear_part only = r->sum.parts.items[0];
    num root = num_div(a, num_neg(a, r->sum.constant), only.coefficient);
    *solution = value_copy(a, value_number(root));
    return sort_of(ts, only.leaf) == SORT_REAL || num_is_int(root) ? only.leaf : NO_TERM;
}

static bool follow_lemma(repairer *r, term lemma, arena *a, value *values)
{
    const part *of = &r->base.part;
    term equation = concluded_equation(of->terms, lemma);
    if (equation == NO_TERM || model_holds(r->base.decoded, lemma))
        return false;
    value solution = {0};
    term unknown = solve_for_one_term(r, equation, a, &solution);
    for (uint32_t i = 0; i < of->variable_count; i++) {
        if (of->variables[i] == unknown) {
            values[i] = solution;
            return true;
        }
    }
    return false;
}

/* Returns whether a value has changed. */
static bool repair_for_rule(repairer *r, term rule, arena *a, value *values)
{
    const part *of = &r->base.part;
    term_store *ts = of->terms;
    model *row = r->base.decoded;
    model_clear(row);
    for (uint32_t i = 0; i < of->variable_count; i++)
        model_set(row, of->variables[i], values[i]);
    r->operands.count = r->lemmas.count = 0;
    for (uint32_t i = 0; i < term_arity(ts, rule); i++) {
        value operand = model_eval(row, term_arg(ts, rule, i));
        vec_push(r->base.pool, &r->operands, operand);
    }
    terms_mark mark = terms_here(ts);
    plugin_host *host = ts->env->plugins;
    plugin_call call = {PLUGIN_ACCEPTS,      ts,
                        term_args(ts, rule), r->operands.count,
                        r->operands.items,   .takes_lemmas = true};
    const plugin_reply *reply = host->call(host, term_data(ts, rule), &call);
    if (reply->lemmas_reject) /* evaluating one may call another plug-in, which ends the reply */
        vec_append(r->base.pool, &r->lemmas, reply->lemmas.items, reply->lemmas.count);
    bool has_changed = false;
    vec_each (lemma, &r->lemmas)
        has_changed |= follow_lemma(r, *lemma, a, values);
    model_clear(row);
    terms_rewind(ts, mark);
    return has_changed;
}

/* One rule may read what another repairs, so a chain takes a pass for each of its links. */
static bool repair_row(recoding *self, rng *random, arena *a, value *values)
{
    repairer *r = (repairer *)self;
    (void)random;
    if (!r->has_repaired && ++r->probes > REPAIR_PROBES)
        return false;
    bool has_changed = true;
    for (uint32_t pass = 0; has_changed && pass < r->rules.count; pass++) {
        has_changed = false;
        vec_each (rule, &r->rules)
            has_changed |= repair_for_rule(r, *rule, a, values);
        r->has_repaired |= has_changed;
    }
    return true;
}

preparation prepare_repaired(pool *parent, const part *of, const sample_request *request,
                             const term_map *plugged, uint32_t trial_draws)
{
    const term_store *ts = of->terms;
    repairer *r = recoding_new(parent, sizeof *r, "repair by plug-ins", of, request);
    r->sum = linear_in(r->base.pool, ts);
    for (const term *t = of->formulas; t < of->formulas + of->formula_count; t++) {
        if (!term_map_has(plugged, *t))
            vec_push(r->base.pool, &r->base.formulas, *t);
        else if (kind_of(ts, *t) == TERM_PLUGIN && !term_is_heuristic(ts, *t))
            vec_push(r->base.pool, &r->rules, *t);
    }
    if (r->rules.count == 0)
        return recoding_abandon(&r->base);
    r->base.finish = repair_row;
    r->base.engine.exact = false;
    r->base.trial_draws = trial_draws;
    preparation result = recoding_prepare(&r->base);
    return is_conclusive(result) && !r->has_repaired ? recoding_abandon(&r->base) : result;
}
