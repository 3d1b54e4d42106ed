#include "opt/partition.h"

void partition_load(partition *pt, const problem *p, bool loose)
{
    components *st = &pt->components;
    pt->problem = p;
    components_clear(st);
    vec_each (s, &p->slots) {
        components_add_variable(st, s->variable);
        if (s->in_use != TRUE_TERM)
            components_link(st, s->variable, s->in_use);
    }
    vec_each (c, &p->constraints) {
        if (loose && constraint_is_rule(pt->terms, c) && c->formula != FALSE_TERM)
            components_link(st, c->formula, c->formula);
        else
            components_add_conjuncts(st, c->formula);
    }
}

answer partition_visit(partition *pt, const group *g, const term *assumptions, uint32_t count,
                       bool last)
{
    if (!pt->optimizer)
        pt->optimizer = optimizer_new(pt->pool, pt->terms);
    if (pt->solver)
        solver_pop(pt->solver);
    else
        pt->solver = solver_new(pt->pool, pt->terms);
    if (!last)
        solver_push(pt->solver);
    for (uint32_t i = 0; i < g->formula_count; i++)
        solver_assert(pt->solver, pt->components.formulas.items[g->formulas[i]]);
    return optimizer_start_coreless(pt->optimizer, pt->solver, assumptions, count);
}

void partition_hint_use(partition *pt, const group *g)
{
    for (uint32_t i = partition_slot_count(pt, g); i-- > 0;) {
        term in_use = pt->problem->slots.items[g->members[i]].in_use;
        if (in_use != TRUE_TERM)
            vec_push(pt->optimizer->pool, &pt->optimizer->aim.hints, in_use);
    }
}

void partition_leave(partition *pt)
{
    if (pt->solver)
        solver_free(pt->solver);
    pt->solver = NULL;
}

uint32_t partition_slot_count(const partition *pt, const group *g)
{
    uint32_t count = g->member_count;
    while (count > 0 && g->members[count - 1] >= pt->problem->slots.count)
        count--;
    return count;
}

void partition_formulas(const partition *pt, const group *g, term_vec *out)
{
    out->count = 0;
    for (uint32_t i = 0; i < g->formula_count; i++)
        vec_push(pt->pool, out, pt->components.formulas.items[g->formulas[i]]);
}

void partition_read(partition *pt, const group *g, arena *a, value *row)
{
    for (uint32_t i = 0, count = partition_slot_count(pt, g); i < count; i++) {
        term variable = pt->problem->slots.items[g->members[i]].variable;
        row[g->members[i]] = value_copy(a, model_eval(pt->optimizer->best, variable));
    }
}

const char *partition_reason(const partition *pt, arena *a, const char *earlier)
{
    const char *reason = pt->optimizer->reason;
    return reason && !earlier ? arena_string(a, reason, strlen(reason)) : earlier;
}
