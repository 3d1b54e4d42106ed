/* Running one check apart from the solver, within limits of its own, and counting its outcome. */
#ifndef SONDE_CHECKERS_FORMULAS_JUDGE_H
#define SONDE_CHECKERS_FORMULAS_JUDGE_H

#include "base/env.h"
#include "terms/term.h"

typedef enum {
    CLAIM_UNCHECKED, /* too large, or it has no value that the evaluator can reach */
    CLAIM_VACUOUS,   /* true at each point tried, but none came close to making it false */
    CLAIM_TESTED,
    CLAIM_PROVED,
    CLAIM_REFUTED,
} claim_outcome;

/* A check is *thorough* while the checks so far have cost little beside the solver's own work. */
typedef claim_outcome (*claim_check)(pool *scratch, bool is_thorough, const void *argument);

/* False if it is refuted. A check that meets a limit counts as CLAIM_UNCHECKED. */
bool judge_claim(env *watched, claim_check check, const void *argument);

/* For a statement that is about to fail its assertion. */
void report_refuted(pool *scratch, const term_store *ts, term t, const char *why);

#endif
