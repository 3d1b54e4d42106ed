/* The assertion stack, and keeping the engine in step with it. */
#include "smt/engine.h"

#include "analysis/ranges/ranges.h"
#include "smt/bridge/descend.h"
#include "smt/flat/flat_solver.h"
#include "smt/nonlinear/nonlinear.h"
#include "smt/sls/solve.h"
#include "terms/build.h"

#include <stdlib.h>

/* A problem counts as having this many more terms, so that a small one never pays for a dive. */
enum { FREE_TERMS = 1 << 13 };

/* Each dive that fails doubles the work before the next, up to this many times. */
enum { MAX_FAILED_DIVES = 20 };

/* A check may take this much before the engine counts as worn, however easy its first check was. */
enum { FREE_STALE_TICKS = 50000 };

/* So many times an engine is made anew, since a later formula needs more integers as bit-vectors.
 */
enum { MAX_CROSSINGS = 16 };

/* An engine that waits for its next turn in a check. */
typedef struct {
    engine *engine;
    uint32_t floor, encoded;
} parked_engine;

typedef struct {
    uint64_t work, conflicts, branches;
} check_effort;

struct solver {
    pool *pool;
    env *env;
    term_store *terms;
    term_vec assertions;
    index_vec scopes; /* lengths of `assertions` */

    engine *engine;
    uint32_t engine_floor; /* it was made in this many scopes, and cannot pop them */
    uint32_t encoded;      /* how many assertions it has */
    bool has_checked;      /* so more checks are likely, and a push keeps the engine up to date */
    bool may_prune;
    uint64_t engine_age; /* how many checks have begun since it was made, or got assertions */
    uint64_t first_work; /* its work in the checks at age 0 */

    bool uses_bridge; /* the engine moves integers into bit-vectors */
    uint32_t crossings;
    bool restates;       /* the next engine is to; only during a check */
    parked_engine rival; /* the one that does the opposite in one of those two ways */

    flat_solver *flat; /* null until a string is read by position */
    bool keeps_words;

    uint64_t work_limit;
    uint32_t failed_dives;
    check_effort at_start; /* of this check */
    int32_t local_luck; /* 1 if the last local search found a model; lower with each that failed */
    uint32_t nonlinear_misses; /* checks in a row in which smt/nonlinear/ had turns in vain */
    rng *random;
    term_vec preferences;

    model *model;
    arena numbers; /* of the last `local_minimum` */
    term_vec assumptions, core;
    literal_vec literals; /* of the assumptions */
    text reason;
};

solver *solver_new(pool *parent, term_store *ts)
{
    pool *p = pool_new(parent);
    solver *s = pool_alloc(p, sizeof *s);
    *s = (solver){
        .pool = p, .env = p->env, .terms = ts, .numbers = arena_in(p), .reason = text_in(p)};
    return s;
}

void solver_free(solver *s)
{
    pool_free(s->pool);
}

/* ---- The engine as a cache ---- */

static void drop_engine(solver *s)
{
    if (s->engine)
        pool_free(s->engine->pool);
    s->engine = NULL;
    s->encoded = 0;
}

static void plan_bridge(solver *s, const term_vec *assumptions)
{
    engine *e = s->engine;
    bool is_new = !e->simplifier.bridge;
    if (is_new)
        e->simplifier.bridge = bridge_new(e->pool, s->terms, &e->simplifier.rewriter);
    term_vec facts = {s->assertions.items, 0, 0};
    if (s->encoded < s->assertions.count)
        facts = (term_vec){facts.items + s->encoded, s->assertions.count - s->encoded, 0};
    if (is_new || facts.count > 0)
        bridge_plan(e->simplifier.bridge, &facts, assumptions);
}

/* `as_asserted` says that all that will be asked is whether the assertions have some model. */
static void catch_up(solver *s, bool as_asserted, const term_vec *assumptions)
{
    uint32_t fresh = s->assertions.count - s->encoded;
    if (s->engine && s->engine->is_pruned && (fresh > 0 || !as_asserted)) {
        drop_engine(s);
        s->may_prune = false;
        fresh = s->assertions.count;
    }
    bool prunes = !s->engine && as_asserted && s->may_prune;
    if (!s->engine) {
        s->engine = engine_new(s->pool, s->terms, solver_model(s));
        s->engine->restates = s->restates;
        s->engine_floor = s->scopes.count;
        s->engine_age = s->first_work = 0;
    }
    if (s->uses_bridge)
        plan_bridge(s, assumptions);
    if (fresh > 0) {
        engine_assert(s->engine, s->assertions.items + s->encoded, fresh, prunes);
        s->engine_age = 0;
    }
    s->encoded = s->assertions.count;
}

/* Runs work on the engine. If it fails, the engine is dropped and the result is false. */
static bool with_engine(solver *s, void (*work)(void *), void *argument)
{
    if (env_protect(s->env, work, argument))
        return true;
    drop_engine(s);
    return false;
}

static void pass_on_lack_of_memory(solver *s)
{
    if (s->env->failure.kind == FAILURE_MEMORY)
        env_fail_again(s->env);
}

/* ---- The stack ---- */

void solver_assert(solver *s, term formula)
{
    vec_push(s->pool, &s->assertions, formula);
}

static void push_engine(void *self)
{
    solver *s = self;
    catch_up(s, false, &(term_vec){0});
    engine_push(s->engine);
}

void solver_push(solver *s)
{
    vec_reserve(s->pool, &s->scopes, (size_t)s->scopes.count + 1);
    if (s->has_checked && (s->engine || !s->flat) && !with_engine(s, push_engine, s))
        pass_on_lack_of_memory(s);
    if (s->flat)
        flat_solver_push(s->flat, s->assertions.count);
    vec_push(s->pool, &s->scopes, s->assertions.count);
}

static void pop_engine(void *self)
{
    engine_pop(((solver *)self)->engine);
}

void solver_pop(solver *s)
{
    s->assertions.count = vec_pop(&s->scopes);
    s->preferences.count = s->core.count = 0;
    if (s->model)
        model_clear(s->model);
    if (s->flat)
        flat_solver_pop(s->flat);
    if (!s->engine || s->scopes.count < s->engine_floor)
        drop_engine(s);
    else if (with_engine(s, pop_engine, s))
        s->encoded = s->assertions.count;
}

uint32_t solver_scope_count(const solver *s)
{
    return s->scopes.count;
}

const term_vec *solver_assertions(const solver *s)
{
    return &s->assertions;
}

/* ---- Checks ---- */

typedef struct {
    solver *solver;
    term objective;
    engine_request request;
    answer answer;
    split_objective split; /* the objective, as the engine has it */
    uint32_t rounds;       /* of turns between the engine and its rival */
    work_quota turn;       /* of the engine in such a round */
    bool has_given_up;     /* one of the two */
    bool crosses_bridge;   /* that is how they differ; otherwise one of them restates */
} check_call;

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

static bool all_hold(model *m, const term_vec *formulas)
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
        if (all_hold(s->model, &s->assertions) && all_hold(s->model, &s->assumptions))
            result = ANSWER_SAT;
    }
    pool_free(r.pool);
    return result == ANSWER_UNSAT && s->assumptions.count > 0 ? ANSWER_UNKNOWN : result;
}

static check_effort effort_so_far(const env *e)
{
    return (check_effort){e->budget.work, e->counters.conflicts, e->counters.arith_branches};
}

/* A script whose search has conflicts, and none over fractions, is hard for its logic. Guessing
 * numbers seldom ends that, so dives and local search wait until they cost little beside it. */
static bool is_too_early_to_guess(const solver *s)
{
    enum { SOME_CONFLICTS = 16, TICKS_PER_TERM = 1000 };
    check_effort now = effort_so_far(s->env);
    return s->may_prune && now.conflicts - s->at_start.conflicts >= SOME_CONFLICTS &&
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
        !s->engine->simplifier.has_met_functions && !s->engine->bits && !has_plugins(s->engine);
    if (q->objective != NO_TERM || q->random || s->preferences.count > 0 ||
        (ticks > 0 && !is_plain))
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
    catch_up(s, as_asserted, &s->assumptions);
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
static void encode_check(check_call *c)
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
    if (c->answer == ANSWER_SAT &&
        !(all_hold(s->model, &s->assertions) && all_hold(s->model, &s->assumptions))) {
        c->answer = ANSWER_UNKNOWN;
        c->request.reason = "incomplete: the model found did not pass its check";
    }
}

/* Earlier checks leave atoms about strings behind, which each candidate has to get right although
 * nothing depends on them. So an engine that takes much longer than it first did is made anew. */
static void search_or_renew(check_call *c)
{
    solver *s = c->solver;
    if (s->engine_age > 0 && (s->engine->plugins[EXTENSION_STRINGS].methods || s->keeps_words)) {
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
    flat_question question = {.assertions = &s->assertions,
                              .assumptions = &s->assumptions,
                              .preferences = &s->preferences,
                              .random = s->random,
                              .model = solver_model(s),
                              .core = &s->core,
                              .pool = s->pool};
    c->answer = flat_solver_race(s->flat, &question, c->request.quota, take_word_turn, c);
    if (c->answer == ANSWER_UNKNOWN && (!c->request.reason || limits_reached(s->env)))
        c->request.reason = limits_reason(s->env);
    if (c->answer == ANSWER_SAT && c->objective != NO_TERM && question.is_answered)
        c->request.minimum.reached = num_copy(&s->numbers, model_number(s->model, c->objective));
}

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
    const solver *s = c->solver;
    uint64_t ticks = FREE_TURN_TICKS + TICKS_PER_TERM * (uint64_t)terms_count(s->terms);
    ticks += s->engine->restating_ticks;
    uint32_t doublings = c->rounds++ / 2;
    ticks <<= doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS;
    bool is_favoured = s->uses_bridge && s->engine->simplifier.bit_use == BIT_USE_CONVERSION;
    return quota_of(s->env, is_favoured ? BRIDGE_SHARE * ticks : ticks);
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

static sls_outcome search_locally(check_call *c, uint64_t ticks)
{
    enum { MAX_BAD_LUCK = 6 };
    solver *s = c->solver;
    pool *scratch = pool_new(s->pool);
    term_vec formulas = {0};
    vec_append(scratch, &formulas, s->assertions.items, s->assertions.count);
    vec_append(scratch, &formulas, s->assumptions.items, s->assumptions.count);
    rng own = rng_seeded(s->engine_age, ticks);
    work_quota turn = quota_tighter(c->request.quota, quota_of(s->env, ticks));
    sls_outcome outcome =
        sls_solve(scratch, &formulas, solver_model(s), s->random ? s->random : &own,
                  quota_is_spent(s->env, turn) ? 1 : turn.end - s->env->budget.work);
    if (outcome == SLS_SOLVED && !all_hold(s->model, &formulas))
        outcome = SLS_STUCK;
    pool_free(scratch);
    if (outcome != SLS_SOLVED) {
        s->local_luck = s->local_luck > 0 ? 0 : s->local_luck - (s->local_luck > -MAX_BAD_LUCK);
        return outcome;
    }
    s->local_luck = 1;
    s->env->counters.local_models++;
    c->answer = ANSWER_SAT;
    if (c->objective != NO_TERM)
        c->request.minimum =
            (local_minimum){.reached = num_copy(&s->numbers, model_number(s->model, c->objective))};
    return outcome;
}

/* Whether integers have become a wide product or division of bit-vectors. */
static bool has_moved_products(const solver *s)
{
    const engine *e = s->engine;
    return e->simplifier.bridge && e->simplifier.bridge->has_moved && e->bits &&
           e->bits->blaster.postponed.count > 0;
}

typedef answer (*nonlinear_search)(const nonlinear_question *q, work_quota quota);

/* Returns whether a longer turn might answer. */
static bool search_nonlinearly(check_call *c, nonlinear_search search, uint64_t ticks)
{
    solver *s = c->solver;
    work_quota turn = quota_tighter(c->request.quota, quota_of(s->env, ticks + 1));
    if (c->answer != ANSWER_UNKNOWN || quota_is_spent(s->env, turn))
        return false;
    nonlinear_question question = {.assertions = &s->assertions,
                                   .assumptions = &s->assumptions,
                                   .model = solver_model(s),
                                   .core = &s->core,
                                   .pool = s->pool};
    c->answer = search(&question, turn);
    if (c->answer != ANSWER_UNKNOWN)
        s->nonlinear_misses = 0;
    if (c->answer == ANSWER_SAT && c->objective != NO_TERM)
        c->request.minimum =
            (local_minimum){.reached = num_copy(&s->numbers, model_number(s->model, c->objective))};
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
        s->engine && (s->engine->plugins[EXTENSION_PRODUCTS].methods || has_moved_products(s));
    bool is_plain = s->engine && s->engine->distincts.count == 0 && !has_products &&
                    !s->engine->plugins[EXTENSION_STRINGS].methods && !s->flat;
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

static void run_check(void *argument)
{
    check_call *c = argument;
    solver *s = c->solver;
    if (!s->flat) {
        encode_check(c);
        if (s->engine->simplifier.has_met_positions && !s->keeps_words && s->env->options.flat_turn)
            s->flat = flat_solver_new(s->pool, s->terms);
    }
    c->request.quota = quota_of(s->env, s->work_limit);
    search_in_turns(c);
}

answer solver_check_minimizing(solver *s, const term *assumptions, uint32_t count, term objective,
                               local_minimum *result)
{
    s->env->counters.checks++;
    s->has_checked = true;
    s->at_start = effort_so_far(s->env);
    s->engine_age++;
    s->assumptions.count = 0;
    vec_append(s->pool, &s->assumptions, assumptions, count);
    s->core.count = 0;
    arena_clear(&s->numbers);

    check_call c = {
        s, objective, {.random = s->random, .numbers = &s->numbers}, .answer = ANSWER_UNKNOWN};
    if (env_spend(s->env, 0)) /* so that callers in a loop do not build an engine each time */
        c.request.reason = limits_reason(s->env);
    bool finished = c.request.reason || with_engine(s, run_check, &c);
    s->preferences.count = 0;
    if (s->rival.engine)
        pool_free(s->rival.engine->pool);
    s->rival = (parked_engine){0};
    s->restates = false;
    if (!finished) {
        pass_on_lack_of_memory(s);
        c.answer = ANSWER_UNKNOWN;
        c.request.reason = s->env->failure.message;
    }
    if (c.answer == ANSWER_UNKNOWN) {
        s->reason.length = 0;
        text_add(&s->reason, c.request.reason);
        text_string(&s->reason);
    }
    if (result)
        *result = c.request.minimum;
    return c.answer;
}

answer solver_check(solver *s, const term *assumptions, uint32_t count)
{
    return solver_check_minimizing(s, assumptions, count, NO_TERM, NULL);
}

const char *solver_reason(const solver *s)
{
    return s->reason.bytes ? s->reason.bytes : "";
}

model *solver_model(solver *s)
{
    if (!s->model)
        s->model = model_new(s->pool, s->terms);
    return s->model;
}

const term_vec *solver_core(const solver *s)
{
    return &s->core;
}

/* By deletion. The first `needed` members cannot be left out, so every smaller core starts with
 * them too. */
bool solver_minimize_core(solver *s)
{
    term_vec kept = {0};
    term_vec trial = {0};
    vec_append(s->pool, &kept, s->core.items, s->core.count);
    bool minimal = true;
    for (uint32_t needed = 0; needed < kept.count && !limits_reached(s->env);) {
        trial.count = 0;
        for (uint32_t i = 0; i < kept.count; i++)
            if (i != needed)
                vec_push(s->pool, &trial, kept.items[i]);
        answer without = solver_check(s, trial.items, trial.count);
        minimal &= without != ANSWER_UNKNOWN;
        if (without == ANSWER_UNSAT) {
            kept.count = 0;
            vec_append(s->pool, &kept, s->core.items, s->core.count);
        } else {
            needed++;
        }
    }
    vec_free(s->pool, &trial);
    vec_free(s->pool, &s->core);
    s->core = kept;
    return minimal && !limits_reached(s->env);
}

/* ---- Steering ---- */

void solver_allow_pruning(solver *s)
{
    s->may_prune = true;
}

void solver_keep_words(solver *s)
{
    s->keeps_words = true;
}

void solver_limit_work(solver *s, uint64_t ticks)
{
    s->work_limit = ticks;
}

void solver_prefer(solver *s, term formula)
{
    vec_push(s->pool, &s->preferences, formula);
}

void solver_randomize(solver *s, rng *random)
{
    s->random = random;
}
