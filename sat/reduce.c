/* Deleting clauses: learned ones that have gone unused, in three tiers by glue (Oh, 2015), and any
 * that hold at the root.
 */
#include "base/real.h"
#include "base/sort.h"
#include "sat/internal.h"

/* ---- Compacting the clause store, in order ---- */

static void plan_moves(sat *s, index_vec *saved_uses)
{
    clause_ref to = 0;
    uint32_t scope = 0;
    for (clause_ref ref = 0;; ref = clause_after(s, ref)) {
        for (; scope < s->scopes.count && s->scopes.items[scope].clauses == ref; scope++)
            s->scopes.items[scope].clauses = to;
        if (ref == s->clauses.count)
            return;
        clause *c = clause_at(s, ref);
        if (c->garbage)
            continue;
        vec_push(s->pool, saved_uses, c->last_used);
        c->last_used = to;
        to += CLAUSE_HEADER_WORDS + c->size;
    }
}

static void redirect_watches(sat *s, literal watched)
{
    watch_list *list = &s->watches.items[watched.code];
    uint32_t kept = 0;
    bool settled = is_root_literal(s, watched);
    vec_each (w, list) {
        if (w->clause == BINARY_CLAUSE) {
            if (!settled && !is_root_literal(s, w->blocker))
                list->items[kept++] = *w;
        } else if (!clause_at(s, w->clause)->garbage) {
            list->items[kept++] = (watch){w->blocker, clause_at(s, w->clause)->last_used};
        }
    }
    s->env->budget.work += 1 + list->count;
    list->count = kept;
    if (kept == 0)
        vec_free(s->pool, list);
}

static void report_deletion(const sat *s, const clause *c)
{
    if (c->glue == 0)
        return;
    s->env->counters.deleted_clauses++;
    report_event(s, SAT_EVENT_DELETED, c->literals, c->size, 0);
}

static void collect_garbage(sat *s)
{
    index_vec saved_uses = {0};
    plan_moves(s, &saved_uses);
    for (literal l = LITERAL_TRUE; l.code < s->watches.count; l.code++)
        redirect_watches(s, l);
    vec_each (l, &s->trail) {
        sat_variable *v = sat_variable_of(s, *l);
        if (v->level > 0 && v->cause == BY_CLAUSE)
            v->reason = clause_at(s, v->reason)->last_used;
    }

    clause_ref to = 0;
    for (clause_ref ref = 0, next = 0, moved = 0; ref < s->clauses.count; ref = next) {
        next = clause_after(s, ref);
        if (clause_at(s, ref)->garbage) {
            report_deletion(s, clause_at(s, ref));
            continue;
        }
        clause_at(s, ref)->last_used = saved_uses.items[moved++];
        memmove(s->clauses.items + to, s->clauses.items + ref, (next - ref) * sizeof(literal));
        to += next - ref;
    }
    s->clauses.count = to;
    vec_free(s->pool, &saved_uses);
}

/* ---- Thinning the learned clauses ---- */

static bool is_reason(const sat *s, clause_ref ref)
{
    literal implied = clause_at(s, ref)->literals[0];
    const sat_variable *v = sat_variable_of(s, implied);
    return sat_truth(s, implied) == TRUTH_TRUE && v->cause == BY_CLAUSE && v->reason == ref;
}

static int longest_unused_first(const void *a, const void *b, void *context)
{
    const sat *s = context;
    uint32_t x = (uint32_t)s->conflicts - clause_at(s, *(const clause_ref *)a)->last_used;
    uint32_t y = (uint32_t)s->conflicts - clause_at(s, *(const clause_ref *)b)->last_used;
    return (x < y) - (x > y);
}

void reduce_if_due(sat *s)
{
    const options *o = &s->env->options;
    if (s->conflicts < s->next_reduction)
        return;
    s->next_reduction =
        s->conflicts + (uint64_t)(o->sat_reduce * real_sqrt((double)++s->reductions));

    index_vec candidates = {0};
    for (clause_ref ref = 0; ref < s->clauses.count; ref = clause_after(s, ref)) {
        clause *c = clause_at(s, ref);
        if (c->glue <= o->sat_keep_glue || is_reason(s, ref))
            continue;
        if (c->credit > 0)
            c->credit--;
        else
            vec_push(s->pool, &candidates, ref);
    }
    sort_items(s->pool, candidates.items, candidates.count, sizeof(clause_ref),
               longest_unused_first, s);
    for (uint32_t i = 0; i < candidates.count / 2; i++)
        clause_at(s, candidates.items[i])->garbage = true;
    vec_free(s->pool, &candidates);
    collect_garbage(s);
}

/* ---- Clauses that hold at the root ---- */

void simplify_if_due(sat *s)
{
    enum { WORK_BETWEEN_PASSES = 16 }; /* in multiples of the cost of one */
    if (s->head.level > 0 || s->trail.count <= s->simplified_trail)
        return;
    uint64_t cost = (uint64_t)s->clauses.count + s->watches.count;
    if (s->env->budget.work < s->last_simplification + WORK_BETWEEN_PASSES * cost)
        return;
    for (clause_ref ref = 0; ref < s->clauses.count; ref = clause_after(s, ref)) {
        clause *c = clause_at(s, ref);
        for (uint32_t i = 0; i < c->size && !c->garbage; i++)
            c->garbage = sat_truth(s, c->literals[i]) == TRUTH_TRUE;
    }
    collect_garbage(s);
    s->simplified_trail = s->trail.count;
    s->last_simplification = s->env->budget.work;
}
