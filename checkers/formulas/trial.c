/* The evaluator as the judge of a claim: at all its points if they are few, and otherwise at some.
 *
 * A lemma is a clause, and at most points some premise is false, which shows nothing. So a point is
 * steered until it is *tight*: all literals are false but one. Then that one is steered too.
 */
#include "base/env.h"
#include "checkers/formulas/formulas.h"
#include "checkers/formulas/judge.h"
#include "checkers/formulas/point.h"
#include "terms/bitvectors.h"
#include "terms/print.h"

#ifndef NDEBUG

typedef struct {
    uint32_t listed_bits; /* a claim whose variables have so many in all is tried at every point */
    uint32_t points;      /* the least number; while none is tight there are more, up to */
    uint32_t most_points;
    uint32_t sweeps; /* over the literals, for one point */
    uint32_t point_ticks, claim_ticks;
} trial_effort;

static const trial_effort THOROUGH_TRIAL = {8, 24, 64, 3, 100000, 400000};
static const trial_effort BRIEF_TRIAL = {2, 1, 12, 2, 30000, 30000};

enum { MOST_LEVELS = 7, TICKS_PER_TERM = 400 };

typedef struct {
    const formula_claim *claim;
    const trial_effort *effort;
    claim_point point;
    const term *literals;
    uint32_t literal_count;
    claim_outcome outcome;
} claim_trial;

static void note_outcome(claim_trial *t, claim_outcome outcome)
{
    t->outcome = outcome > t->outcome ? outcome : t->outcome;
}

/* ---- Every point ---- */

static uint32_t bits_of_variable(const term_store *ts, term x)
{
    return sort_of(ts, x) == SORT_BOOL ? 1 : term_width(ts, x);
}

static uint64_t bits_of_points(const formula_claim *c)
{
    uint64_t total = 0;
    vec_each (x, &c->variables)
        total += bits_of_variable(c->terms, *x) > 0 ? bits_of_variable(c->terms, *x) : UINT32_MAX;
    return total;
}

static void try_every_point(void *argument)
{
    claim_trial *t = argument;
    const formula_claim *c = t->claim;
    for (uint32_t rank = 0, count = 1U << bits_of_points(c); rank < count; rank++) {
        uint32_t digits = rank;
        vec_each (x, &c->variables)
            model_set(t->point.model, *x,
                      sort_take_digit(&t->point.values, c->terms, sort_of(c->terms, *x), &digits));
        compute_skolems(c, t->point.model);
        if (!model_holds(t->point.model, c->formula)) {
            t->outcome = CLAIM_REFUTED;
            return;
        }
    }
    t->outcome = CLAIM_PROVED;
}

/* ---- Some points ---- */

/* False if the point refutes the claim. */
static bool holds_at_point(claim_trial *t)
{
    uint32_t true_count = 0;
    for (uint32_t i = 0; i < t->literal_count && true_count < 2; i++)
        true_count += model_holds(t->point.model, t->literals[i]);
    note_outcome(t, true_count == 0   ? CLAIM_REFUTED
                    : true_count == 1 ? CLAIM_TESTED
                                      : CLAIM_VACUOUS);
    return true_count > 0;
}

/* The conclusion of a lemma comes last, and is the literal that is most often left true. */
static void try_steered_point(void *argument)
{
    claim_trial *t = argument;
    claim_point *p = &t->point;
    uint32_t count = t->literal_count;
    uint32_t spared = rng_flip(&p->random) ? count - 1 : point_choose(p, count);
    point_draw(p);
    for (uint32_t sweep = 0; sweep < t->effort->sweeps; sweep++) {
        bool is_backwards = rng_flip(&p->random);
        for (uint32_t i = 0; i < count; i++) {
            uint32_t at = is_backwards ? count - 1 - i : i;
            if (at != spared)
                point_steer(p, t->literals[at], value_bool(false));
        }
        if (!holds_at_point(t))
            return;
        point_steer(p, t->literals[spared], value_bool(false));
    }
    holds_at_point(t);
}

/* A point is dropped at a limit: a call may not end there, or a number may be too large. */
static void try_within(claim_trial *t, void (*attempt)(void *), uint64_t ticks)
{
    env *e = t->claim->pool->env;
    budget_start(&e->budget, 0, ticks);
    if (!env_protect(e, attempt, t))
        t->point.regexes = NULL;
}

static void try_points(claim_trial *t)
{
    const trial_effort *effort = t->effort;
    const formula_claim *c = t->claim;
    env *e = c->pool->env;
    uint64_t ticks = effort->point_ticks + (uint64_t)TICKS_PER_TERM * terms_count(c->terms);
    work_quota quota = quota_of(e, effort->claim_ticks);
    if (bits_of_points(c) <= effort->listed_bits)
        try_within(t, try_every_point, ticks + effort->claim_ticks);
    for (uint32_t i = 0; t->outcome < CLAIM_PROVED; i++) {
        if (i >= (t->outcome == CLAIM_TESTED ? effort->points : effort->most_points) ||
            (i > 0 && quota_is_spent(e, quota)))
            return;
        try_within(t, try_steered_point, ticks);
    }
}

/* ---- Claims ---- */

/* A lemma that holds only under an assumption of a bounded search says nothing without it. */
static bool is_only_assumed(const claim_trial *t)
{
    const term_store *ts = t->claim->terms;
    for (uint32_t i = 0; i < t->literal_count; i++)
        if (kind_of(ts, t->literals[i]) == TERM_NOT &&
            term_arg(ts, t->literals[i], 0) == FALSE_TERM)
            return true;
    return false;
}

static void report_point(claim_trial *t)
{
    const formula_claim *c = t->claim;
    budget_start(&c->pool->env->budget, 0, 0);
    text out = text_in(c->pool);
    text_add(&out, "is false");
    vec_each (x, &c->variables) {
        text_add(&out, x == c->variables.items ? " at " : ", ");
        smtlib_write_term(&out, c->terms, *x, SIZE_MAX);
        text_add(&out, " = ");
        smtlib_write_value(&out, c->terms, sort_of(c->terms, *x), point_value(&t->point, *x));
    }
    report_refuted(c->pool, c->terms, c->formula, text_string(&out));
}

/* A false point may only show that the source looked below the cut, so the claim then grows. */
static claim_outcome try_statement(pool *scratch, bool is_thorough, const void *argument)
{
    budget *limits = &scratch->env->budget;
    uint64_t copying_ticks = limits->work_limit - limits->work;
    for (uint32_t level = 0; level < MOST_LEVELS; level++) {
        budget_start(limits, 0, copying_ticks);
        const formula_claim *c = claim_new(scratch, argument, level);
        bool is_clause = kind_of(c->terms, c->formula) == TERM_OR;
        claim_trial t = {.claim = c,
                         .effort = is_thorough ? &THOROUGH_TRIAL : &BRIEF_TRIAL,
                         .point = claim_point_for(c, limits->work),
                         .literals = is_clause ? term_args(c->terms, c->formula) : &c->formula,
                         .literal_count = is_clause ? term_arity(c->terms, c->formula) : 1};
        if (is_only_assumed(&t))
            return CLAIM_PROVED;
        try_points(&t);
        if (t.outcome != CLAIM_REFUTED)
            return t.outcome;
        if (!c->is_cut) {
            report_point(&t);
            return CLAIM_REFUTED;
        }
    }
    return CLAIM_UNCHECKED;
}

static bool judge_statement(solver_statement statement)
{
    return judge_claim(statement.terms->env, try_statement, &statement);
}

static claim_side conjunction_side(const term *formulas, uint32_t count)
{
    return (claim_side){TERM_AND, 0, formulas, count};
}

bool string_lemma_is_valid(const term_store *ts, term lemma, const regexes *states,
                           uint32_t first_state)
{
    return judge_statement((solver_statement){ts, conjunction_side(NULL, 0),
                                              conjunction_side(&lemma, 1), .is_implication = true,
                                              .is_lemma = true, states, first_state});
}

bool lemma_is_valid(const term_store *ts, term lemma)
{
    return string_lemma_is_valid(ts, lemma, NULL, 0);
}

bool fact_is_implied(const term_store *ts, term premise, term conclusion)
{
    return judge_statement((solver_statement){ts, conjunction_side(&premise, 1),
                                              conjunction_side(&conclusion, 1),
                                              .is_implication = true});
}

bool facts_are_equivalent(const term_store *ts, const term *before, uint32_t before_count,
                          const term *after, uint32_t after_count)
{
    return judge_statement((solver_statement){
        .terms = ts, conjunction_side(before, before_count), conjunction_side(after, after_count)});
}

bool rewrite_keeps_value(const term_store *ts, term before, term after)
{
    return before == after || facts_are_equivalent(ts, &before, 1, &after, 1);
}

bool builder_keeps_value(const term_store *ts, term_kind kind, uint32_t data, const term *args,
                         uint32_t count, term after)
{
    bool is_unchanged = kind_of(ts, after) == kind && term_data(ts, after) == data &&
                        term_arity(ts, after) == count &&
                        memcmp(term_args(ts, after), args, count * sizeof *args) == 0;
    return is_unchanged ||
           judge_statement((solver_statement){
               .terms = ts, (claim_side){kind, data, args, count}, conjunction_side(&after, 1)});
}

#endif
