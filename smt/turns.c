/* Which searches take turns in a check, and for how long. */
#include "smt/solver_state.h"

#include "base/trace.h"
#include "smt/nonlinear/nonlinear.h"
#include "smt/sls/solve.h"

#include <stdlib.h>

/* The turns share these rounds. If each had its own, the last would repeat them all, on a tableau
 * that the others have filled with lemmas. */
static void allow_product_rounds(check_call *c)
{
    const env *e = c->solver->env;
    c->request.last_product_round =
        e->counters.arith_product_rounds + (uint64_t)e->options.arith_product_rounds + 1;
}

static check_question question_of(solver *s)
{
    return (check_question){&s->assertions, &s->assumptions, solver_model(s), &s->core, s->pool};
}

/* For a model that was not minimised. */
static void note_objective_reached(check_call *c)
{
    solver *s = c->solver;
    if (c->objective != NO_TERM)
        c->request.minimum =
            (local_minimum){.reached = num_copy(&s->numbers, model_number(s->model, c->objective))};
}

/* ---- Words and characters ---- */

static void search_words(void *call)
{
    encode_check(call);
    search_or_renew(call);
}

/* The turn of the engine, beside a flat solver. */
static answer take_word_turn(void *call, work_quota quota)
{
    check_call *c = call;
    solver *s = c->solver;
    c->request.quota = quota;
    if (with_engine(s, search_words, c))
        return c->answer;
    pass_on_lack_of_memory(s);
    c->request.reason = s->env->failure.message;
    return ANSWER_UNKNOWN;
}

static void search_words_and_characters(check_call *c)
{
    solver *s = c->solver;
    flat_question question = {question_of(s), &s->preferences, .random = s->random};
    c->answer = flat_solver_race(s->flat, &question, c->request.quota, take_word_turn, c);
    if (c->answer == ANSWER_UNKNOWN && (!c->request.reason || limits_reached(s->env)))
        c->request.reason = limits_reason(s->env);
    if (c->answer == ANSWER_SAT && question.is_answered)
        note_objective_reached(c);
}

/* ---- Two engines ---- */

static void swap_engines(check_call *c)
{
    solver *s = c->solver;
    parked_engine next = s->rival;
    s->rival = (parked_engine){s->engine, s->engine_floor, s->encoded};
    s->engine = next.engine;
    s->engine_floor = next.floor;
    s->encoded = next.encoded;
    if (c->crosses_bridge) {
        s->uses_bridge = !s->uses_bridge;
        s->crossings += s->crossings == 0;
    } else {
        s->restates = !s->rival.engine->restates;
        s->rival.engine->restating_ticks = 0; /* if it wins, later checks need no rival */
    }
    encode_check(c);
}

static work_quota next_turn(check_call *c)
{
    enum { FREE_TURN_TICKS = 50000, TICKS_PER_TERM = 50, BRIDGE_SHARE = 16, MAX_DOUBLINGS = 24 };
    enum { RESTATED_SHARE = 4, ARITHMETIC_SHARE = 4 };
    const solver *s = c->solver;
    uint64_t ticks = FREE_TURN_TICKS + TICKS_PER_TERM * (uint64_t)terms_count(s->terms);
    ticks += s->engine->restating_ticks;
    uint32_t doublings = c->rounds++ / 2;
    ticks <<= doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS;
    /* Counts mostly pay in a long search. Congruences end it at once or not at all. */
    if (s->engine->restates)
        ticks = s->engine->has_counts ? ticks * RESTATED_SHARE : ticks / RESTATED_SHARE;
    /* A mask without a conversion is often plain arithmetic, such as an alignment. */
    if (s->uses_bridge && s->engine->simplifier.bit_use == BIT_USE_CONVERSION)
        ticks *= BRIDGE_SHARE;
    else if (s->uses_bridge)
        ticks /= ARITHMETIC_SHARE;
    return quota_of(s->env, ticks);
}

/* Bit-vectors are far better at a hash, and arithmetic at many linear rules with a mask among them.
 * Likewise counts and congruences end some searches at once, and make others far longer. So an
 * engine of each kind takes ever longer turns, and the one that answers is kept. */
static void search_with_rival(check_call *c)
{
    solver *s = c->solver;
    work_quota whole = c->request.quota;
    if (c->rounds == 0) {
        c->crosses_bridge = s->uses_bridge || s->engine->simplifier.bit_use != BIT_USE_NONE;
        c->turn = next_turn(c);
    }
    for (;;) {
        bool has_rival =
            !s->uses_bridge || s->engine->simplifier.bridge->has_moved || s->rival.engine;
        c->request.quota = has_rival ? quota_tighter(whole, c->turn) : whole;
        search_or_renew(c);
        c->request.quota = whole;
        if (c->answer != ANSWER_UNKNOWN || !has_rival || limits_reached(s->env) ||
            quota_is_spent(s->env, whole))
            return;
        bool has_given_up = !quota_is_spent(s->env, c->turn);
        if (has_given_up && c->has_given_up)
            return;
        c->has_given_up |= has_given_up;
        if (has_given_up)
            allow_product_rounds(c);
        swap_engines(c);
        c->turn = c->has_given_up ? (work_quota){0} : next_turn(c);
    }
}

static bool may_have_rival(const engine *e)
{
    return e->simplifier.bit_use != BIT_USE_NONE || e->restates || e->restating_ticks > 0;
}

static void search_completely(check_call *c)
{
    if (c->solver->flat)
        search_words_and_characters(c);
    else if (c->solver->rival.engine || may_have_rival(c->solver->engine))
        search_with_rival(c);
    else
        search_or_renew(c);
}

/* ---- Searches without an engine ---- */

static sls_outcome search_locally(check_call *c, uint64_t ticks)
{
    enum { MAX_BAD_LUCK = 6 };
    solver *s = c->solver;
    trace_turn(s->env, "local search");
    pool *scratch = pool_new(s->pool);
    term_vec formulas = {0};
    vec_append(scratch, &formulas, s->assertions.items, s->assertions.count);
    vec_append(scratch, &formulas, s->assumptions.items, s->assumptions.count);
    rng own = rng_seeded(s->engine_age, ticks);
    work_quota turn = quota_tighter(c->request.quota, quota_of(s->env, ticks));
    sls_outcome outcome =
        sls_solve(scratch, &formulas, solver_model(s), s->random ? s->random : &own,
                  quota_is_spent(s->env, turn) ? 1 : turn.end - s->env->budget.work);
    if (outcome == SLS_SOLVED && !all_formulas_hold(s->model, &formulas))
        outcome = SLS_STUCK;
    pool_free(scratch);
    if (outcome != SLS_SOLVED) {
        s->local_luck = s->local_luck > 0 ? 0 : s->local_luck - (s->local_luck > -MAX_BAD_LUCK);
        return outcome;
    }
    s->local_luck = 1;
    s->env->counters.local_models++;
    c->answer = ANSWER_SAT;
    note_objective_reached(c);
    return outcome;
}

/* Whether integers have become a wide product or division of bit-vectors. */
static bool has_moved_products(const solver *s)
{
    const engine *e = s->engine;
    return e->simplifier.bridge && e->simplifier.bridge->has_moved && e->bits &&
           e->bits->blaster.postponed.count > 0;
}

typedef answer (*nonlinear_search)(const check_question *q, work_quota quota);

/* Returns whether a longer turn might answer. */
static bool search_nonlinearly(check_call *c, nonlinear_search search, uint64_t ticks)
{
    solver *s = c->solver;
    work_quota turn = quota_tighter(c->request.quota, quota_of(s->env, ticks + 1));
    if (c->answer != ANSWER_UNKNOWN || quota_is_spent(s->env, turn))
        return false;
    check_question question = question_of(s);
    trace_turn(s->env, search == check_by_algebra ? "algebra" : "bisection");
    c->answer = search(&question, turn);
    if (c->answer != ANSWER_UNKNOWN)
        s->nonlinear_misses = 0;
    if (c->answer == ANSWER_SAT)
        note_objective_reached(c);
    return quota_is_spent(s->env, turn);
}

typedef struct {
    bool bisects, multiplies; /* these searches may still answer */
    uint32_t misses;          /* before this check */
} nonlinear_turns;

/* The turns halve with each check that they do not answer. The models are not random, so a check
 * that should be gets them only as a last resort. */
static void take_nonlinear_turns(check_call *c, nonlinear_turns *turns, uint64_t ticks,
                                 bool is_last)
{
    enum { LAST_TURN_TICKS = 1 << 25, MAX_MISSES = 6 };
    solver *s = c->solver;
    if (s->random && !is_last)
        return;
    uint64_t share = (is_last ? ticks + LAST_TURN_TICKS : ticks) >> turns->misses;
    s->nonlinear_misses = turns->misses + (turns->misses < MAX_MISSES);
    turns->bisects = turns->bisects && search_nonlinearly(c, check_by_bisection, share / 2);
    turns->multiplies = turns->multiplies && search_nonlinearly(c, check_by_algebra, share);
}

/* Products, rounding, `distinct` and strings often have models that local search finds far sooner.
 * So the two searches take ever longer turns, and the one that answered last goes first. Beside
 * products, smt/nonlinear/ has turns too. */
static void search_in_turns(check_call *c)
{
    enum { FREE_TERMS_FOR_TURN = 1000, TURN_GROWTH = 4 };
    solver *s = c->solver;
    work_quota whole = c->request.quota;
    uint64_t ticks =
        (uint64_t)s->env->options.local_after * (FREE_TERMS_FOR_TURN + terms_count(s->terms));
    bool has_products =
        s->engine && (s->engine->extensions[EXTENSION_PRODUCTS].methods || has_moved_products(s));
    bool is_plain = s->engine && s->engine->distincts.count == 0 && !has_products &&
                    !s->engine->extensions[EXTENSION_STRINGS].methods && !s->flat;
    if (s->engine && s->engine->bits && !has_moved_products(s))
        ticks = 0;
    if (is_plain && s->local_luck <= 0 && (c->objective != NO_TERM || s->preferences.count > 0))
        ticks = 0;
    /* A caller that takes turns of its own may allow less than the first turn here. */
    if (has_products && s->work_limit > 0 && ticks > s->work_limit / 2)
        ticks = s->work_limit / 2;
    if (ticks > 0 && s->local_luck > 0 && search_locally(c, ticks) == SLS_SOLVED)
        return;
    bool tries_locally = true;
    nonlinear_turns nonlinear = {has_products, has_products, s->nonlinear_misses};
    for (; ticks > 0 && (tries_locally || nonlinear.bisects || nonlinear.multiplies);
         ticks *= TURN_GROWTH) {
        work_quota turn = quota_of(s->env, ticks);
        c->request.quota = quota_tighter(whole, turn);
        search_completely(c);
        c->request.quota = whole;
        if (c->answer != ANSWER_UNKNOWN || limits_reached(s->env) || quota_is_spent(s->env, whole))
            return;
        bool has_given_up = !quota_is_spent(s->env, turn);
        if (is_plain && !has_given_up && is_too_early_to_guess(s))
            continue;
        uint64_t local_ticks = 2 * ticks / (uint64_t)(2 + abs(s->local_luck));
        tries_locally = tries_locally && search_locally(c, local_ticks) != SLS_UNSUITED;
        if (has_products && c->answer == ANSWER_UNKNOWN)
            take_nonlinear_turns(c, &nonlinear, ticks, has_given_up);
        if (c->answer != ANSWER_UNKNOWN || has_given_up)
            return;
    }
    search_completely(c);
}

void run_check_in_turns(void *argument)
{
    check_call *c = argument;
    solver *s = c->solver;
    if (!s->flat) {
        encode_check(c);
        if (s->engine->simplifier.has_met_positions && !s->keeps_words && s->env->options.flat_turn)
            s->flat = flat_solver_new(s->pool, s->terms);
    }
    c->request.quota = quota_of(s->env, s->work_limit);
    allow_product_rounds(c);
    search_in_turns(c);
}
