#include "checkers/formulas/judge.h"

#include "terms/print.h"

#include <stdio.h>

#ifndef NDEBUG

/* Checks are thorough for so many ticks, and for this percentage of the solver's work on top. */
#ifdef HAS_ADDRESS_SANITIZER
enum { FREE_TICKS = 20000, WORK_PERCENT = 2 };
#else
enum { FREE_TICKS = 5000000, WORK_PERCENT = 200 };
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

bool judge_claim(env *watched, claim_check check, const void *argument)
{
    pool *annex = pool_annex(watched->root);
    env *own = annex->env;
    bool is_thorough = own->budget.work < FREE_TICKS + watched->budget.work / 100 * WORK_PERCENT;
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
