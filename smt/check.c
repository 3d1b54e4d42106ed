/* A check by one engine: its encoding, its search, and the dives that interrupt that. */
#include "smt/solver_state.h"

#include "analysis/ranges/ranges.h"
#include "base/trace.h"
#include "terms/build.h"

/* A problem counts as having this many more terms, so that a small one never pays for a dive. */
enum { FREE_TERMS = 1 << 13 };

/* Each dive that fails doubles the work before the next, up to this many times. */
enum { MAX_FAILED_DIVES = 20 };

/* A check may take this much before the engine counts as worn, however easy its first check was. */
enum { FREE_STALE_TICKS = 50000 };

/* So many times an engine is made anew, since a later formula needs more integers as bit-vectors.
 */
enum { MAX_CROSSINGS = 16 };

static void collect_core(solver *s)
{
    map failed = {0};
    vec_each (l, sat_core(s->engine->core))
        map_put(s->pool, &failed, l->code, 0);
    for (uint32_t i = 0; i < s->assumptions.count; i++) {
        if (map_get(&failed, s->literals.items[i].code) != MAP_NONE)
            vec_push(s->pool, &s->core, s->assumptions.items[i]);
        map_remove(&failed, s->literals.items[i].code, 0);
    }
    map_free(s->pool, &failed);
}

bool all_formulas_hold(model *m, const term_vec *formulas)
{
    vec_each (formula, formulas)
        if (!model_holds(m, *formula))
            return false;
    return true;
}

static void steer(solver *s)
{
    engine *e = s->engine;
    literal_vec preferred = {0};
    vec_each (formula, &s->preferences)
        vec_push(e->pool, &preferred, engine_literal(e, *formula));
    if (s->random)
        sat_shuffle(e->core, s->random);
    vec_each (l, &preferred) {
        sat_set_phase(e->core, *l);
        sat_prioritize(e->core, var_of(*l));
    }
    vec_free(e->pool, &preferred);
}

static term encode_objective(engine *e, term objective)
{
    linear_read(&e->sum, objective, NO_TERM);
    bool is_new = !e->arith;
    vec_each (part, &e->sum.parts)
        is_new |= !scoped_has(&e->leaves, part->leaf);
    if (is_new) {
        sat_backtrack_to_root(e->core);
        encode_sum(e, objective, NO_TERM);
        define_pending(e);
    }
    return objective;
}

/* What propagation and a greedy guess can decide. A refutation comes without a core, so it serves
 * only where none is wanted. */
static answer dive(solver *s)
{
    trace_turn(s->env, "dive");
    ranges r = ranges_in(pool_new(s->engine->pool), s->terms);
    vec_each (assertion, &s->assertions)
        ranges_assume(&r, *assertion);
    vec_each (assumption, &s->assumptions)
        ranges_assume(&r, *assumption);
    ranges_list_leaves(&r);
    answer result = ranges_sweep(&r) && !ranges_have_cycle(&r) ? ANSWER_UNKNOWN : ANSWER_UNSAT;
    ranges_mark start = ranges_here(&r);
    for (int turn = 0; turn < 2 && result == ANSWER_UNKNOWN && !r.is_opaque; turn++) {
        ranges_undo(&r, start);
        ranges_give_credit(&r);
        if (!ranges_dive(&r, (dive_aim){.side = LOW, .central = turn > 0}, NO_NODE))
            continue;
        ranges_fill_model(&r, s->model);
        if (all_formulas_hold(s->model, &s->assertions) &&
            all_formulas_hold(s->model, &s->assumptions))
            result = ANSWER_SAT;
    }
    pool_free(r.pool);
    return result == ANSWER_UNSAT && s->assumptions.count > 0 ? ANSWER_UNKNOWN : result;
}

check_effort effort_so_far(const env *e)
{
    const counters *so_far = &e->counters;
    return (check_effort){e->budget.work, so_far->conflicts, so_far->learned_literals,
                          so_far->arith_branches};
}

/* A script whose search has conflicts, and none over fractions or long sums, is hard for its logic.
 * Guessing numbers seldom ends that, so dives and local search wait until they cost little beside
 * it. */
bool is_too_early_to_guess(const solver *s)
{
    enum { SOME_CONFLICTS = 16, LONG_CLAUSE = 100, TICKS_PER_TERM = 1000 };
    check_effort now = effort_so_far(s->env);
    uint64_t conflicts = now.conflicts - s->at_start.conflicts;
    return s->may_prune && conflicts >= SOME_CONFLICTS &&
           now.literals - s->at_start.literals < LONG_CLAUSE * conflicts &&
           now.branches == s->at_start.branches &&
           now.work - s->at_start.work <
               TICKS_PER_TERM * (uint64_t)(FREE_TERMS + terms_count(s->terms));
}

/* The search takes quadratic time over some easy problems, such as long sums and large `distinct`s.
 * So once it has taken several times as long as a dive would, it makes way for one. */
static answer search_or_dive(solver *s, engine_request *q)
{
    uint64_t ticks = (uint64_t)s->env->options.dive_after * (FREE_TERMS + terms_count(s->terms));
    bool is_plain =
        !s->engine->simplifier.has_met_functions && !s->engine->bits && !has_extensions(s->engine);
    if (q->objective != NO_TERM || q->random || s->preferences.count > 0 ||
        (ticks > 0 && !is_plain) || s->engine->plugged.count > 0)
        return engine_search(s->engine, q);
    if (ticks > 0) {
        work_quota whole = q->quota;
        work_quota turn = quota_of(s->env, ticks << s->failed_dives);
        q->quota = quota_tighter(whole, turn);
        answer searched = engine_search(s->engine, q);
        q->quota = whole;
        if (searched != ANSWER_UNKNOWN || limits_reached(s->env) || !quota_is_spent(s->env, turn) ||
            quota_is_spent(s->env, whole))
            return searched;
    }
    if (is_too_early_to_guess(s))
        return engine_search(s->engine, q);
    answer guessed = dive(s);
    if (guessed != ANSWER_UNKNOWN)
        return guessed;
    s->failed_dives += s->failed_dives < MAX_FAILED_DIVES;
    return engine_search(s->engine, q);
}

static void encode_for_engine(check_call *c)
{
    solver *s = c->solver;
    uint64_t began = s->env->budget.work;
    bool as_asserted = s->assumptions.count == 0 && s->preferences.count == 0 && !s->random &&
                       c->objective == NO_TERM;
    catch_up_engine(s, as_asserted, &s->assumptions);
    s->literals.count = 0;
    vec_each (assumption, &s->assumptions)
        vec_push(s->pool, &s->literals, engine_literal(s->engine, *assumption));
    c->request.assumptions = s->literals.items;
    c->request.count = s->literals.count;
    c->request.formulas[0] = &s->assertions;
    c->request.formulas[1] = &s->assumptions;
    if (c->objective != NO_TERM) {
        c->split = split_by_words(s->engine, simplified(&s->engine->simplifier, c->objective));
        c->request.objective = c->split.rest ? encode_objective(s->engine, c->split.rest) : NO_TERM;
    }
    steer(s);
    if (s->engine_age == 0)
        s->first_work += s->env->budget.work - began;
}

static bool needs_new_bridge(const solver *s)
{
    const simplifier *seen = &s->engine->simplifier;
    if (s->crossings == MAX_CROSSINGS || s->rival.engine)
        return false;
    if (seen->bridge)
        return seen->bridge->has_missed;
    return seen->bit_use == BIT_USE_CONVERSION && s->crossings == 0;
}

/* Only the encoding shows that a problem has bit operators, so others pay nothing for the bridge.
 */
void encode_check(check_call *c)
{
    solver *s = c->solver;
    encode_for_engine(c);
    if (!needs_new_bridge(s))
        return;
    s->crossings++;
    s->uses_bridge = true;
    drop_engine(s);
    encode_for_engine(c);
    s->engine->simplifier.bridge->has_missed = false;
}

static void lower_words(check_call *c, uint64_t search_ticks)
{
    enum { FREE_DESCENT_TICKS = 1 << 20, DESCENT_SHARE = 16 };
    solver *s = c->solver;
    descend_by_bits(s->engine, &c->request, c->split,
                    FREE_DESCENT_TICKS + DESCENT_SHARE * search_ticks);
    c->request.minimum.reached = num_copy(&s->numbers, model_number(s->model, c->objective));
}

static void search_encoded(check_call *c)
{
    solver *s = c->solver;
    uint64_t began = s->env->budget.work;
    c->answer = search_or_dive(s, &c->request);
    if (c->answer == ANSWER_SAT && c->split.bits != NO_TERM && !c->request.minimum.unbounded)
        lower_words(c, s->env->budget.work - began);
    if (s->engine_age == 0)
        s->first_work += s->env->budget.work - began;
    if (c->answer == ANSWER_UNSAT && s->assumptions.count > 0)
        collect_core(s);
    if (c->answer == ANSWER_SAT && !(all_formulas_hold(s->model, &s->assertions) &&
                                     all_formulas_hold(s->model, &s->assumptions))) {
        c->answer = ANSWER_UNKNOWN;
        c->request.reason = "incomplete: the model found did not pass its check";
    }
}

/* Earlier checks leave atoms about strings behind, which each candidate has to get right although
 * nothing depends on them. So an engine that takes much longer than it first did is made anew. */
void search_or_renew(check_call *c)
{
    solver *s = c->solver;
    if (s->engine_age > 0 && (s->engine->extensions[EXTENSION_STRINGS].methods || s->keeps_words)) {
        work_quota whole = c->request.quota;
        work_quota turn = quota_of(s->env, 2 * s->first_work + FREE_STALE_TICKS);
        c->request.quota = quota_tighter(whole, turn);
        search_encoded(c);
        c->request.quota = whole;
        if (c->answer != ANSWER_UNKNOWN || limits_reached(s->env) ||
            !quota_is_spent(s->env, turn) || quota_is_spent(s->env, whole))
            return;
        drop_engine(s);
        encode_check(c);
    }
    search_encoded(c);
}
