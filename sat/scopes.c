/* Push and pop. Whatever mentions a variable of a scope was stored after its push, so a pop looks
 * only at the end of the clause store and at the watch lists that lead there.
 */
#include "base/sort.h"
#include "sat/internal.h"

#include <assert.h>

theory_id sat_add_theory(sat *s, const theory_methods *methods, void *self)
{
    assert(s->head.level == 0 && s->theory_count < MAX_THEORIES);
    s->theories[s->theory_count] = (theory){methods, self};
    for (uint32_t i = 0; i < s->scopes.count; i++)
        methods->push(self);
    return s->theory_count++;
}

static void propagate_root(sat *s)
{
    backtrack(s, 0);
    s->searching = true;
    s->inconsistent = s->inconsistent || !propagate_all(s);
    s->searching = false;
}

void sat_push(sat *s)
{
    propagate_root(s);
    vec_push(s->pool, &s->scopes,
             (sat_scope){s->variables.count, s->trail.count, s->clauses.count});
    for (uint32_t i = 0; i < s->theory_count; i++)
        s->theories[i].methods->push(s->theories[i].self);
    report_event(s, SAT_EVENT_PUSHED, NULL, 0, 0);
}

static bool survives(const sat_scope *scope, literal l)
{
    return var_of(l) < scope->variables;
}

static void note_stale_list(sat *s, const sat_scope *scope, literal watched)
{
    if (survives(scope, watched))
        vec_push(s->pool, &s->pending, watched);
}

/* Removes every watch of a clause that is stored after the push or has a variable of the scope. */
static void unwatch_scope(sat *s, const sat_scope *scope)
{
    s->pending.count = 0;
    for (clause_ref ref = scope->clauses; ref < s->clauses.count; ref = clause_after(s, ref)) {
        note_stale_list(s, scope, clause_at(s, ref)->literals[0]);
        note_stale_list(s, scope, clause_at(s, ref)->literals[1]);
    }
    for (literal l = literal_of(scope->variables); l.code < s->watches.count; l.code++) {
        vec_each (w, &s->watches.items[l.code])
            if (w->clause == BINARY_CLAUSE)
                note_stale_list(s, scope, w->blocker);
        vec_free(s->pool, &s->watches.items[l.code]);
    }
    s->pending.count = sort_unique((uint32_t *)s->pending.items, s->pending.count);
    vec_each (l, &s->pending) {
        watch_list *list = &s->watches.items[l->code];
        uint32_t kept = 0;
        vec_each (w, list)
            if (w->clause == BINARY_CLAUSE ? survives(scope, w->blocker)
                                           : w->clause < scope->clauses)
                list->items[kept++] = *w;
        s->env->budget.work += list->count;
        list->count = kept;
    }
}

static bool clause_survives(const sat_scope *scope, const clause *c)
{
    for (uint32_t i = 0; i < c->size; i++)
        if (!survives(scope, c->literals[i]))
            return false;
    return true;
}

static void keep_older_clauses(sat *s, const sat_scope *scope)
{
    clause_ref to = scope->clauses;
    for (clause_ref ref = to, next = to; ref < s->clauses.count; ref = next) {
        next = clause_after(s, ref);
        if (!clause_survives(scope, clause_at(s, ref)))
            continue;
        memmove(s->clauses.items + to, s->clauses.items + ref, (next - ref) * sizeof(literal));
        watch_clause(s, to);
        to += next - ref;
    }
    s->clauses.count = to;
}

static void remove_variables(sat *s, const sat_scope *scope)
{
    uint32_t kept = scope->trail;
    for (uint32_t i = kept; i < s->trail.count; i++)
        if (survives(scope, s->trail.items[i]))
            s->trail.items[kept++] = s->trail.items[i];
    s->trail.count = kept;
    s->propagated = s->announced = scope->trail;
    if (s->simplified_trail > scope->trail)
        s->simplified_trail = scope->trail;

    for (bool_var v = scope->variables; v < s->variables.count; v++)
        heap_remove(&s->order, v);
    s->variables.count = s->activity.count = scope->variables;
    s->truths.count = s->watches.count = 2 * scope->variables;
    if (s->first_idle > scope->variables)
        s->first_idle = scope->variables;
}

void sat_pop(sat *s)
{
    backtrack(s, 0);
    if (!add_waiting_clauses(s))
        s->waiting.count = s->waiting_done = 0;
    sat_scope scope = vec_pop(&s->scopes);
    for (uint32_t i = s->theory_count; i-- > 0;)
        s->theories[i].methods->pop(s->theories[i].self);
    unwatch_scope(s, &scope);
    keep_older_clauses(s, &scope);
    remove_variables(s, &scope);
    s->assumptions.count = 0;
    report_event(s, SAT_EVENT_POPPED, NULL, 0, scope.variables);
}
