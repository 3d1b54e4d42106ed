/* The main loop: DPLL(T) (Nieuwenhuis, Oliveras and Tinelli, 2006) under assumptions (Eén and
 * Sörensson, 2003). Assumption k is the decision of level k + 1.
 */
#include "sat/internal.h"

bool sat_is_overdue(const sat *s)
{
    return quota_is_spent(s->env, s->quota);
}

static void restart(sat *s)
{
    s->env->counters.restarts++;
    if (s->head.level > s->assumptions.count)
        backtrack(s, reusable_level(s, s->assumptions.count));
    report_event(s, SAT_EVENT_RESTARTED, NULL, 0, 0);
}

static final_result ask_theories(sat *s)
{
    for (uint32_t i = 0; i < s->theory_count; i++) {
        final_result result = s->theories[i].methods->final_check(s->theories[i].self);
        if (s->theory_objected)
            report_objection(s, i);
        if (result != FINAL_DONE)
            return result;
    }
    bool changed = s->waiting.count > 0 || s->trail.count < s->variables.count;
    return changed ? FINAL_CONTINUE : FINAL_DONE;
}

static void decide(sat *s, literal l)
{
    open_level(s);
    if (sat_truth(s, l) == TRUTH_UNKNOWN)
        assign(s, l, BY_DECISION, 0);
}

static answer run_cdcl(sat *s)
{
    while (!s->inconsistent) {
        if (!propagate_all(s)) {
            learn_from_conflict(s);
            continue;
        }
        if (env_spend(s->env, 1) || sat_is_overdue(s))
            return ANSWER_UNKNOWN;
        if (restart_is_due(s)) {
            restart(s);
            continue;
        }
        simplify_if_due(s);
        reduce_if_due(s);

        if (s->head.level < s->assumptions.count) {
            literal assumption = s->assumptions.items[s->head.level];
            if (sat_truth(s, assumption) == TRUTH_FALSE) {
                explain_failed_assumption(s, assumption);
                return ANSWER_UNSAT;
            }
            decide(s, assumption);
            continue;
        }
        literal decision = pick_decision(s);
        if (literal_exists(decision)) {
            s->env->counters.decisions++;
            decide(s, decision);
            report_event(s, SAT_EVENT_DECIDED, &decision, 1, 0);
            continue;
        }

        s->theory_objected = false;
        final_result result = ask_theories(s);
        if (s->theory_objected)
            learn_from_conflict(s);
        else if (result != FINAL_CONTINUE)
            return result == FINAL_DONE && !limits_reached(s->env) ? ANSWER_SAT : ANSWER_UNKNOWN;
    }
    return ANSWER_UNSAT;
}

answer sat_solve(sat *s, const literal *assumptions, uint32_t count)
{
    uint32_t shared = 0;
    while (shared < count && shared < s->assumptions.count &&
           same_literal(assumptions[shared], s->assumptions.items[shared]))
        shared++;
    backtrack(s, shared);
    s->assumptions.count = 0;
    vec_append(s->pool, &s->assumptions, assumptions, count);
    if (!s->restart.is_paused)
        reset_restarts(s);
    s->core.count = 0;
    s->searching = true;
    answer result = run_cdcl(s);
    s->searching = false;
    s->restart.is_paused = result == ANSWER_UNKNOWN;
    if (result == ANSWER_SAT)
        save_model_phases(s);
    if (result == ANSWER_UNSAT)
        report_event(s, SAT_EVENT_REFUTED, s->core.items, s->core.count, 0);
    return result;
}

const literal_vec *sat_core(const sat *s)
{
    return &s->core;
}

void sat_limit_work(sat *s, work_quota quota)
{
    s->quota = quota;
}
