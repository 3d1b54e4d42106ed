/* Says which rules a JSON value breaks, by the evaluator. */
#ifndef SONDE_INSTANCES_RULES_VERDICTS_H
#define SONDE_INSTANCES_RULES_VERDICTS_H

#include "instances/rules/lowering.h"

typedef struct rule_judge rule_judge;

typedef struct {
    const char *const *broken; /* as reports call them */
    uint32_t broken_count;

    /* The path of a part that is missing, or has none of the types that the schema states for it.
     * Rules that read its variable are passed over. Otherwise null. */
    const char *unread;
} rule_verdict;

/* It lives in the source's pool. */
rule_judge *rule_judge_new(const rule_source *source);

/* The result lasts until the next call. */
rule_verdict rules_judge(rule_judge *j, const datum *given);

static inline bool rules_are_met(rule_verdict v)
{
    return v.broken_count == 0 && !v.unread;
}

#endif
