#include "opt/bounds.h"

#include "opt/partition.h"

typedef struct {
    partition parts;
    pool *pool; /* of the result */
    arena numbers;
    uint32_t stretches;
    term_vec formulas; /* of the group, and then the slot's condition of use */
} bounder;

static optimum find_end(bounder *b, term variable, bool greatest)
{
    optimizer *o = b->parts.optimizer;
    term measure = term_measure(o->terms, variable);
    if (greatest && sort_of(o->terms, variable) == SORT_STRING &&
        optimizer_is_endless(o, variable, 0))
        return (optimum){.kind = OPTIMUM_UNBOUNDED};
    return optimum_copy(&b->numbers, optimizer_extreme(o, measure, greatest));
}

static void bound_slot(bounder *b, const slot *s, slot_bounds *out)
{
    optimizer *o = b->parts.optimizer;
    o->assumed.count = 0;
    out->used = model_holds(o->best, s->in_use) ? ANSWER_SAT : optimizer_probe(o, s->in_use);
    if (out->used != ANSWER_SAT)
        return;
    if (s->in_use != TRUE_TERM)
        optimizer_keep(o, s->in_use);
    out->greatest = find_end(b, s->variable, true);
    out->least = find_end(b, s->variable, false);
    if (b->stretches == 0)
        return;
    vec_push(b->parts.pool, &b->formulas, s->in_use);
    term measure = term_measure(o->terms, s->variable);
    out->values = domain_find(b->pool, o, &b->formulas, measure, b->stretches, 0);
    b->formulas.count--;
}

bounds bounds_find(pool *p, const problem *pr, const bool *wanted, uint32_t stretches)
{
    pool *scratch = pool_new(p);
    bounder b = {partition_in(scratch, pr->terms), p, arena_in(p), stretches, {0}};
    structure *st = &b.parts.structure;
    partition_load(&b.parts, pr, false);
    structure_split(st);
    bounds result = {.answer = ANSWER_SAT, .slots = pool_array(p, slot_bounds, pr->slots.count)};
    bool paused = limits_pause(p->env, true);
    vec_each (g, &st->groups) {
        answer found = partition_visit(&b.parts, g, NULL, 0, g == &vec_last(&st->groups));
        if (found != ANSWER_SAT)
            result.answer = found;
        if (found == ANSWER_UNSAT)
            break;
        partition_formulas(&b.parts, g, &b.formulas);
        uint32_t count = found == ANSWER_SAT ? partition_slot_count(&b.parts, g) : 0;
        for (const uint32_t *m = g->members; m < g->members + count; m++)
            if (wanted[*m])
                bound_slot(&b, &pr->slots.items[*m], &result.slots[*m]);
        result.reason = partition_reason(&b.parts, &b.numbers, result.reason);
    }
    limits_pause(p->env, paused);
    pool_free(scratch);
    return result;
}
