#include "checkers/formulas/judge.h"

#include "terms/print.h"

#include <stdio.h>

#ifndef NDEBUG

/* What the checks of a context may cost: some ticks, and a percentage of the solver's work. */
typedef struct {
    uint64_t ticks, percent;
} check_allowance;

#ifdef HAS_ADDRESS_SANITIZER
static const check_allowance FOR_THOROUGH_CHECKS = {20000, 2};
static const check_allowance FOR_ALL_CHECKS = {2000000, 300};
#else
static const check_allowance FOR_THOROUGH_CHECKS = {5000000, 200};
static const check_allowance FOR_ALL_CHECKS = {200000000, 3000};
#endif

enum { MOST_CHECK_TICKS = 2000000, MOST_REPORTED_BYTES = 4000 };

typedef struct {
    claim_check check;
    const void *argument;
    pool *scratch;
    bool is_thorough;
    claim_outcome outcome;
} running_check;

static void run_guarded(void *argument)
{
    running_check *run = argument;
    run->outcome = run->check(run->scratch, run->is_thorough, run->argument);
}

static void count_outcome(counters *c, claim_outcome outcome)
{
    c->checks_proved += outcome == CLAIM_PROVED;
    c->checks_tested += outcome == CLAIM_TESTED;
    c->checks_vacuous += outcome == CLAIM_VACUOUS;
    c->checks_missed += outcome == CLAIM_UNCHECKED;
}

static bool is_within(check_allowance allowed, const env *own, const env *watched)
{
    return own->budget.work < allowed.ticks + watched->budget.work / 100 * allowed.percent;
}

bool judge_claim(env *watched, claim_check check, const void *argument)
{
    pool *annex = pool_annex(watched->root);
    env *own = annex->env;
    if (!is_within(FOR_ALL_CHECKS, own, watched)) {
        count_outcome(&watched->counters, CLAIM_UNCHECKED);
        return true;
    }
    bool is_thorough = is_within(FOR_THOROUGH_CHECKS, own, watched);
    running_check run = {check, argument, pool_new(annex), is_thorough, CLAIM_UNCHECKED};
    budget_start(&own->budget, 0, MOST_CHECK_TICKS);
    env_protect(own, run_guarded, &run);
    budget_start(&own->budget, 0, 0);
    pool_free(run.scratch);
    count_outcome(&watched->counters, run.outcome);
    return run.outcome != CLAIM_REFUTED;
}

void report_refuted(pool *scratch, const term_store *ts, term t, const char *why)
{
    budget_start(&scratch->env->budget, 0, 0);
    text out = text_in(scratch);
    smtlib_write_term(&out, ts, t, MOST_REPORTED_BYTES);
    (void)fprintf(stderr, "%s\n%s\n", text_string(&out), why);
}

#endif
