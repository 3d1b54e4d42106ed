/* Variables, their values, and undoing them. */
#include "sat/internal.h"
#include "sat/observers.h"

#include <assert.h>

sat *sat_new(pool *p)
{
    sat *s = pool_make(p, sat);
    s->pool = p;
    s->env = p->env;
    s->bump = 1;
    s->last_simplification = p->env->budget.work;
    s->next_reduction = (uint64_t)p->env->options.sat_reduce;
    assign(s, literal_of(sat_new_var(s)), BY_DECISION, 0);
    if (tracer_of(s->env))
        sat_start_trace(s);
#ifndef NDEBUG
    sat_start_checks(s);
#endif
    return s;
}

bool_var sat_new_atom(sat *s, theory_id owner, uint32_t atom)
{
    bool_var v = s->variables.count;
    vec_push(s->pool, &s->variables,
             (sat_variable){.atom = atom, .owner = (uint8_t)owner, .phase = 1, .model_phase = 1});
    vec_push(s->pool, &s->activity, 0);
    for (int sign = 0; sign < 2; sign++) {
        vec_push(s->pool, &s->truths, TRUTH_UNKNOWN);
        vec_push(s->pool, &s->watches, (watch_list){0});
    }
    vec_reserve(s->pool, &s->trail, s->variables.count);
    s->head.truths = s->truths.items;
    s->env->counters.bool_vars++;
    s->env->budget.work += 4;
    return v;
}

bool_var sat_new_var(sat *s)
{
    return sat_new_atom(s, NO_OWNER, 0);
}

uint32_t sat_level_of(const sat *s, bool_var v)
{
    return s->variables.items[v].level;
}

pool *sat_pool(const sat *s)
{
    return s->pool;
}

void sat_imply(sat *s, theory_id by, literal l, uint32_t hint)
{
    assert(sat_truth(s, l) == TRUTH_UNKNOWN);
    s->env->counters.theory_propagations++;
    assign(s, l, BY_THEORY + by, hint);
    report_theory(s, SAT_EVENT_IMPLIED, by, &l, 1, hint);
}

void open_level(sat *s)
{
    vec_push(s->pool, &s->level_starts, s->trail.count);
    s->head.level++;
    for (uint32_t i = 0; i < s->theory_count; i++)
        s->theories[i].methods->open_level(s->theories[i].self);
}

static void unassign(sat *s, literal l)
{
    bool_var id = var_of(l);
    sat_variable *v = &s->variables.items[id];
    s->head.truths[l.code] = s->head.truths[negate(l).code] = TRUTH_UNKNOWN;
    if (!v->insisted)
        v->phase = is_negated(l);
    if (!v->active)
        s->first_idle = id < s->first_idle ? id : s->first_idle;
    else if (!heap_has(&s->order, id))
        heap_set(s->pool, &s->order, id, s->activity.items[id]);
}

void backtrack(sat *s, uint32_t level)
{
    if (level >= s->head.level)
        return;
    for (uint32_t i = 0; i < s->theory_count; i++)
        s->theories[i].methods->backtrack(s->theories[i].self, level);
    uint32_t kept = s->level_starts.items[level];
    for (uint32_t i = kept; i < s->trail.count; i++)
        unassign(s, s->trail.items[i]);
    s->env->budget.work += s->trail.count - kept;
    s->trail.count = kept;
    s->propagated = s->propagated < kept ? s->propagated : kept;
    s->announced = s->announced < kept ? s->announced : kept;
    s->level_starts.count = s->head.level = level;
}

void sat_backtrack_to_root(sat *s)
{
    backtrack(s, 0);
}
