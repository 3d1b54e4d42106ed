/* Asking the plug-ins about a model that the theories accept. If a verdict differs from the truth
 * that the search gave the plug-in's formula, a lemma says so for the values that it read.
 */
#include "smt/encode/traced.h"
#include "smt/engine.h"
#include "terms/build.h"
#include "terms/plugin.h"

static bool is_continuous(engine *e, term t)
{
    if (sort_of(e->terms, t) != SORT_REAL)
        return false;
    linear_read(&e->sum, t, NO_TERM);
    return !linear_has_int_leaves(&e->sum);
}

static term has_its_value(engine *e, term t)
{
    value v = model_eval(e->model, t);
    if (v.kind == VALUE_BOOL)
        return term_signed(e->terms, t, v.index);
    return term_eq(e->terms, t, value_to_term(e->terms, sort_of(e->terms, t), v));
}

static const plugin_reply *ask_for_verdict(engine *e, term formula)
{
    term_store *ts = e->terms;
    uint32_t count = term_arity(ts, formula);
    value *values = arena_array(&e->values, value, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = model_eval(e->model, term_arg(ts, formula, i));
    plugin_call call = {PLUGIN_ACCEPTS, ts,     term_args(ts, formula),
                        count,          values, .takes_lemmas = true};
    return e->env->plugins->call(e->env->plugins, term_data(ts, formula), &call);
}

/* Ruling out one point moves a search only to the next, so it may never leave a line on which all
 * are rejected. Now and then an operand is sent away, by a distance of any magnitude so far. */
static void jump_away(engine *e, term operand, rng *random, uint32_t jumps)
{
    enum { MAX_JUMP_BITS = 20 };
    term_store *ts = e->terms;
    if (!sort_is_numeric(sort_of(ts, operand))) {
        sat_shuffle(e->core, random);
        return;
    }
    uint64_t bits = 1 + rng_below(random, jumps < MAX_JUMP_BITS ? jumps : MAX_JUMP_BITS);
    int64_t distance = 1 + (int64_t)rng_below(random, (uint64_t)1 << bits);
    bool upwards = rng_flip(random);
    num target = num_add(&e->values, model_number(e->model, operand),
                         num_of(upwards ? distance : -distance));
    term limit = term_number(ts, sort_of(ts, operand), target);
    request_split(e, upwards ? term_ge(ts, operand, limit) : term_le(ts, operand, limit));
}

/* Points are far dearer to rule out among the reals, and that seldom gets anywhere. */
static void count_rejection(engine *e, engine_request *q, const term_vec *read)
{
    enum { REJECTIONS_PER_JUMP = 16, WEIGHT_OF_REALS = 8 };
    uint64_t limit = (uint64_t)e->env->options.plugin_rejections, weight = 1;
    vec_each (operand, read)
        if (is_continuous(e, *operand))
            weight = WEIGHT_OF_REALS;
    if (++q->rejections * weight >= limit && limit > 0)
        e->gave_up = "a plug-in rejected too many solutions: state more of its rule as constraints "
                     "or lemmas, or raise smt.plugin-rejections";
    if (q->rejections % REJECTIONS_PER_JUMP > 0 || read->count == 0)
        return;
    rng random = rng_seeded(q->rejections, 0);
    jump_away(e, read->items[rng_below(&random, read->count)], &random,
              q->rejections / REJECTIONS_PER_JUMP);
}

static bool teach_lemma(engine *e, term lemma)
{
    bool is_new = request_lemma(e, lemma);
    if (is_new)
        trace_lemma(e, "plug-ins", lemma);
    return is_new;
}

/* After `p == 5 implies c == 7`, a search that moves `p` is as far from a solution as before. */
static void try_premises_first(engine *e, term lemma)
{
    const term_store *ts = e->terms;
    for (uint32_t i = 0; kind_of(ts, lemma) == TERM_OR && i < term_arity(ts, lemma); i++)
        if (kind_of(ts, term_arg(ts, lemma, i)) == TERM_NOT)
            request_split(e, term_arg(ts, term_arg(ts, lemma, i), 0));
}

/* Returns whether one of them is new. */
static bool teach_own_lemmas(engine *e, term formula, const plugin_reply *reply)
{
    bool has_new = false;
    vec_each (lemma, &reply->lemmas) {
        if (!teach_lemma(e, term_implies(e->terms, formula, *lemma)))
            continue;
        has_new = true;
        if (reply->lemmas_reject)
            try_premises_first(e, *lemma);
    }
    return has_new;
}

/* Returns whether the search has learned something. The reply is used up first, since evaluating
 * an operand may call another plug-in. */
static bool teach_verdict(engine *e, engine_request *q, term formula, const plugin_reply *reply)
{
    term_store *ts = e->terms;
    term verdict = term_signed(ts, formula, reply->accepts);
    bool has_learned = teach_own_lemmas(e, formula, reply);
    bool is_ruled_out = has_learned && reply->lemmas_reject;
    term_vec read = {0}, clause = {0};
    for (uint32_t i = 0; !is_ruled_out && i < reply->read.count; i++)
        if (!term_is_constant(ts, term_arg(ts, formula, reply->read.items[i])))
            vec_push(e->pool, &read, term_arg(ts, formula, reply->read.items[i]));
    vec_each (operand, &read) {
        term differs = term_not(ts, has_its_value(e, *operand));
        vec_push(e->pool, &clause, differs);
    }
    vec_push(e->pool, &clause, verdict);
    if (!is_ruled_out)
        has_learned |= teach_lemma(e, term_any(ts, clause.items, clause.count));
    if (has_learned)
        count_rejection(e, q, &read);
    vec_free(e->pool, &read);
    vec_free(e->pool, &clause);
    return has_learned;
}

/* An operand may have a plug-in in it. The model then has its true value, and the search another,
 * with which it meets the outer plug-in's lemma. So a wrong verdict that teaches nothing is passed
 * over: that of the innermost wrong plug-in does. */
literal find_wrong_verdict(engine *e, engine_request *q)
{
    literal known_wrong = NO_LITERAL;
    vec_each (formula, &e->plugged) {
        if (term_is_heuristic(e->terms, *formula))
            continue;
        const plugin_reply *reply = ask_for_verdict(e, *formula);
        if (reply->accepts != (assigned_truth(e, *formula) == TRUTH_TRUE)) {
            if (teach_verdict(e, q, *formula, reply))
                return known_literal(e, *formula);
            known_wrong = known_literal(e, *formula);
        } else if (q->minimum.unbounded) {
            teach_own_lemmas(e, *formula, reply); /* one of them may be the bound */
        }
    }
    if (literal_exists(known_wrong))
        e->gave_up = "incomplete: values that a plug-in has judged came back";
    return known_wrong;
}

void pin_judged_operands(engine *e, literal_vec *assumptions)
{
    const term_store *ts = e->terms;
    sat_backtrack_to_root(e->core);
    for (uint32_t k = 0; k < e->plugged.count; k++) {
        term formula = e->plugged.items[k];
        for (uint32_t i = 0; !term_is_heuristic(ts, formula) && i < term_arity(ts, formula); i++) {
            literal stays = encode_formula(e, has_its_value(e, term_arg(ts, formula, i)));
            vec_push(e->pool, assumptions, stays);
        }
    }
    define_pending(e);
}
