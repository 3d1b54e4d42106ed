/* Unit propagation with two watched literals (Moskewicz and others, 2001), then the theories. */
#include "sat/internal.h"

#include <assert.h>

bool set_conflict(sat *s, const literal *false_literals, uint32_t count)
{
    s->conflict.count = 0;
    vec_append(s->pool, &s->conflict, false_literals, count);
    return false;
}

bool sat_conflict(sat *s, const literal *reasons, uint32_t count)
{
    set_conflict(s, reasons, count);
    vec_each (l, &s->conflict) {
        assert(sat_truth(s, *l) == TRUTH_TRUE);
        *l = negate(*l);
    }
    s->env->counters.theory_conflicts++;
    s->theory_objected = true;
    return false;
}

/* Visits the clauses that watch a literal which has become false. */
static inline bool visit_watches(sat *s, literal falsified)
{
    const int8_t *truths = s->head.truths;
    watch_list *list = &s->watches.items[falsified.code];
    if (list->count == 0)
        return true;
    watch *next = list->items;
    watch *kept = next;
    const watch *end = next + list->count;
    bool consistent = true;
    s->env->budget.work += list->count;

    while (next != end) {
        watch w = *kept++ = *next++;
        if (truths[w.blocker.code] == TRUTH_TRUE)
            continue;
        if (w.clause == BINARY_CLAUSE) {
            if (truths[w.blocker.code] == TRUTH_UNKNOWN) {
                assign(s, w.blocker, BY_BINARY, falsified.code);
                continue;
            }
            consistent = set_conflict(s, (literal[]){falsified, w.blocker}, 2);
            break;
        }

        clause *c = clause_at(s, w.clause);
        /* One of the first two is `falsified`, so this gives the other without a branch. */
        literal other = {c->literals[0].code ^ c->literals[1].code ^ falsified.code};
        kept[-1].blocker = other;
        if (truths[other.code] == TRUTH_TRUE)
            continue;
        literal *candidate = c->literals + 2;
        const literal *last = c->literals + c->size;
        while (candidate != last && truths[candidate->code] == TRUTH_FALSE)
            candidate++;
        c->literals[0] = other;
        if (candidate != last) {
            literal replacement = c->literals[1] = *candidate;
            *candidate = falsified;
            vec_push(s->pool, &s->watches.items[replacement.code], (watch){other, w.clause});
            kept--;
            continue;
        }
        c->literals[1] = falsified;
        if (truths[other.code] == TRUTH_FALSE) {
            c->last_used = (uint32_t)s->conflicts;
            consistent = set_conflict(s, c->literals, c->size);
            break;
        }
        assign(s, other, BY_CLAUSE, w.clause);
    }

    while (next != end)
        *kept++ = *next++;
    list->count = (uint32_t)(kept - list->items);
    return consistent;
}

static bool propagate_clauses(sat *s)
{
    uint32_t first = s->propagated;
    bool consistent = true;
    while (consistent && s->propagated < s->trail.count)
        consistent = visit_watches(s, negate(s->trail.items[s->propagated++]));
    s->env->counters.propagations += s->propagated - first;
    s->env->budget.work += 2 * (uint64_t)(s->propagated - first);
    return consistent;
}

static bool is_settled(const sat *s)
{
    return s->propagated == s->trail.count && s->waiting.count == 0;
}

void report_objection(const sat *s, theory_id by)
{
    report_theory(s, SAT_EVENT_OBJECTION, by, s->conflict.items, s->conflict.count, 0);
}

static bool note_objection(sat *s, theory_id by)
{
    s->restart.value_conflicts += s->theories[by].methods->choose_phase != NULL;
    report_objection(s, by);
    return false;
}

/* Hands back to the clauses, which are cheaper, as soon as a theory has implied something. */
static bool propagate_theories(sat *s)
{
    if (s->theory_count == 0)
        return true;
    while (s->announced < s->propagated) {
        literal l = s->trail.items[s->announced++];
        theory_id owner = sat_variable_of(s, l)->owner;
        if (owner == NO_OWNER)
            continue;
        const theory *t = &s->theories[owner];
        if (!t->methods->assign(t->self, l, sat_variable_of(s, l)->atom))
            return note_objection(s, owner);
    }
    for (uint32_t i = 0; i < s->theory_count && is_settled(s); i++)
        if (!s->theories[i].methods->propagate(s->theories[i].self))
            return note_objection(s, i);
    return true;
}

bool propagate_all(sat *s)
{
    do {
        if (s->waiting.count > 0 && !add_waiting_clauses(s))
            return false;
        if (!propagate_clauses(s) || !propagate_theories(s))
            return false;
    } while (!is_settled(s));
    return true;
}
